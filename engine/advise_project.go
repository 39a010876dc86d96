package engine

import (
	"context"
	"slices"
	"time"

	"github.com/dagtime/dagtime/engine/internal/dagimport"
	"github.com/dagtime/dagtime/engine/internal/findings"
	"github.com/dagtime/dagtime/engine/internal/job"
	"github.com/dagtime/dagtime/engine/scenario"
)

// Deployment is a project whose DAGs are running.
type Deployment struct {
	// Scenario need not be valid: an invalid DAG gets the diagnostic "not-analyzed". Its From is the present.
	Scenario     *scenario.Scenario
	ImportErrors []ImportError
	// IsComplete means that the project has no other DAGs. Only then is a sensor on an absent DAG reported.
	IsComplete bool
	// PartialFiles lists the files that may define DAGs that Scenario lacks.
	PartialFiles []string
}

// NewDeployment returns the imported DAGs as already running at now.
func (r *ImportResult) NewDeployment(now time.Time) Deployment {
	d := Deployment{Scenario: r.NewScenario(now, now)}
	for i := range d.Scenario.DAGs {
		dag := &d.Scenario.DAGs[i]
		dag.AlreadyRunning = true
		if dag.IsUnknown("dag_id") {
			d.PartialFiles = append(d.PartialFiles, dag.File)
		}
	}
	for _, note := range r.Notes {
		if note.DAG == nil && note.Level == string(dagimport.LevelWarning) {
			d.PartialFiles = append(d.PartialFiles, note.File)
		}
	}
	slices.Sort(d.PartialFiles)
	d.PartialFiles = slices.Compact(d.PartialFiles)
	if r.Project != nil {
		d.ImportErrors = r.Project.ImportErrors
		d.IsComplete = len(d.PartialFiles)+len(d.ImportErrors) == 0
	}
	return d
}

// AnalysisOptions configures CheckProject, AnalyzeUpgrade and DiffDeployments.
type AnalysisOptions struct {
	// Zone is the zone of the times in the effects of an upgrade or a deployment. If it is nil, and in findings, each
	// DAG's own zone applies.
	Zone *scenario.Zone
	// WorkerCount is the number of DAGs that are analyzed in parallel. The result does not depend on it.
	// With 0 or 1, no goroutine is started.
	WorkerCount int
	// OnProgress, if not nil, is called on the caller's goroutine after each DAG.
	OnProgress func(doneCount, totalCount int)
	// DagIDs and SkipFixes apply only to CheckProject. DagIDs, unless it is empty, selects the DAGs to check. SkipFixes
	// omits the search for fixes and replacements, which takes about a third of the time.
	DagIDs    []string
	SkipFixes bool
	// IsIgnored, if not nil, selects the diagnostics that an upgrade or a deployment neither lists nor counts. It is
	// called on the caller's goroutine.
	IsIgnored func(Diagnostic) bool
	// IsSelected, if not nil, limits an upgrade to the DAGs of some files. The others are only their upstream DAGs.
	IsSelected func(file string) bool
}

func (o AnalysisOptions) newWorkers(yield job.YieldFunc) job.Workers {
	return job.Workers{Count: o.WorkerCount, Yield: yield, OnProgress: o.OnProgress}
}

// Diagnostic is a finding in a project, or an effect of an upgrade or a deployment.
type Diagnostic struct {
	// Severity is "error" if runs or tasks are missing or fail, "warning" if that may be deliberate, or "note".
	ID, Severity string
	// DagID is empty for a diagnostic about a file. TaskID, File and Line are zero where they do not apply.
	DagID, TaskID, File string
	Line                int
	Title, Details      Text
	// FixLabel describes a verified fix, and Code contains the lines to write. Either can be empty.
	FixLabel Text
	Code     string
	// IsPrevented means that the diagnostic does not occur with UpgradeReport.Config.
	IsPrevented bool
}

// DiagnosticGroup contains the diagnostics with one id, worst first. Severity is that of the first.
type DiagnosticGroup struct {
	ID, Severity string
	// Note is a sentence on the whole group, or is empty.
	Title, Note Text
	Diagnostics []Diagnostic
}

// Rule is a kind of finding.
type Rule struct {
	ID    string
	Title Text
}

// ListRules returns every kind of finding, the most serious first.
func (e *Engine) ListRules() (rules []Rule) {
	for _, id := range findings.RuleIDs {
		rules = append(rules, Rule{id, e.localizeText(findings.DescribeKind(id))})
	}
	return rules
}

// CheckProject returns the findings of a year of each DAG, grouped by kind, worst first. The only error is that of ctx.
func (e *Engine) CheckProject(ctx context.Context, d Deployment, options AnalysisOptions) ([]DiagnosticGroup, error) {
	var diagnostics []findings.Diagnostic
	err := job.Run(ctx, func(yield job.YieldFunc) {
		diagnostics = findings.CheckProject(d.Scenario, findings.ProjectOptions{
			Workers: options.newWorkers(yield), IsComplete: d.IsComplete,
			DagIDs: options.DagIDs, SkipFixes: options.SkipFixes,
		})
	})
	return e.convertGroups(findings.GroupDiagnostics(diagnostics)), err
}

func (e *Engine) convertGroups(groups []findings.Group) (converted []DiagnosticGroup) {
	for _, group := range groups {
		converted = append(converted, DiagnosticGroup{
			ID: group.ID, Severity: string(group.Severity), Title: e.localizeText(group.Title),
			Note: e.localizeText(group.Note), Diagnostics: e.convertDiagnostics(group.Diagnostics),
		})
	}
	return converted
}

func (e *Engine) convertDiagnostics(diagnostics []findings.Diagnostic) []Diagnostic {
	converted := make([]Diagnostic, len(diagnostics))
	for i, d := range diagnostics {
		converted[i] = Diagnostic{
			ID: d.ID, Severity: string(d.Severity), DagID: d.DagID, TaskID: d.TaskID, File: d.File, Line: d.Line,
			Title: e.localizeText(d.Title), Details: e.localizeText(d.Details...), FixLabel: e.localizeText(d.FixLabel),
			Code: d.Code, IsPrevented: d.IsPrevented,
		}
	}
	return converted
}
