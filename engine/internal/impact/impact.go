// Package impact reports what a change does to a project's running DAGs: an upgrade of Airflow, or the deployment of
// new DAG files. It compares simulations and findings, and contains no scheduler rule. See docs/guide/comparing.md.
package impact

import (
	"cmp"
	"slices"

	"github.com/dagtime/dagtime/engine/internal/explain"
	"github.com/dagtime/dagtime/engine/internal/findings"
	"github.com/dagtime/dagtime/engine/internal/job"
	"github.com/dagtime/dagtime/engine/internal/message"
	"github.com/dagtime/dagtime/engine/internal/scheduler"
	"github.com/dagtime/dagtime/engine/internal/trial"
	"github.com/dagtime/dagtime/engine/internal/tz"
	"github.com/dagtime/dagtime/engine/scenario"
)

// Deployment is one side of a change.
type Deployment struct {
	// Scenario supplies the release, the configuration and the DAGs, which are taken as already running, and need not
	// be valid. The change happens at the From of the newer side. Events are ignored.
	Scenario     *scenario.Scenario
	ImportErrors []ImportError
	// IsComplete means that Scenario and ImportErrors contain every DAG. PartialFiles lists the files that may define
	// other DAGs.
	IsComplete   bool
	PartialFiles []string
}

// ImportError is the first error of a file that Airflow does not load.
type ImportError struct {
	File    string
	Line    int
	Message message.Message
}

// Options configures AnalyzeUpgrade and DiffDeployments.
type Options struct {
	Workers job.Workers
	// Zone is the zone in which messages format times. If it is nil, each DAG's own applies.
	Zone *tz.Zone
	// IsIgnored selects the diagnostics to remove, and IsSelected the files that an upgrade analyzes. Both can be nil.
	IsIgnored  func(findings.Diagnostic) bool
	IsSelected func(file string) bool
}

func (o Options) removeIgnored(diagnostics []findings.Diagnostic) []findings.Diagnostic {
	if o.IsIgnored == nil {
		return diagnostics
	}
	return slices.DeleteFunc(diagnostics, o.IsIgnored)
}

func (o Options) isSelected(file string) bool { return o.IsSelected == nil || o.IsSelected(file) }

// newRunningProject returns the DAGs of s as already running at now, without events.
func newRunningProject(s *scenario.Scenario, now tz.Instant, isComplete bool) *findings.Project {
	s = trial.CopyScenario(s)
	s.From, s.Until, s.Events, s.Templates = now, now, nil, nil
	for i := range s.DAGs {
		s.DAGs[i].AlreadyRunning = true
	}
	project := findings.NewProject(s)
	project.IsComplete = isComplete
	return project
}

// listBrokenFiles returns the set of files that do not load.
func (d Deployment) listBrokenFiles() map[string]bool {
	isBroken := map[string]bool{}
	for _, importError := range d.ImportErrors {
		isBroken[importError.File] = true
	}
	return isBroken
}

// listNewImportErrors returns a diagnostic for each file that loads in older and not in newer.
func listNewImportErrors(older, newer Deployment) (diagnostics []findings.Diagnostic) {
	wasBroken, dagIDsByFile := older.listBrokenFiles(), map[string][]string{}
	for i := range older.Scenario.DAGs {
		dag := &older.Scenario.DAGs[i]
		dagIDsByFile[dag.File] = append(dagIDsByFile[dag.File], dag.ID)
	}
	for _, importError := range newer.ImportErrors {
		if wasBroken[importError.File] {
			continue
		}
		d := findings.Diagnostic{
			ID: "import-error", Severity: findings.Error, File: importError.File, Line: importError.Line,
			Title:   message.New("impact.import_error.title", "version", newer.Scenario.Airflow.Name),
			Details: []message.Message{importError.Message},
		}
		ids := dagIDsByFile[importError.File]
		if len(ids) == 1 {
			d.DagID = ids[0]
		} else if len(ids) > 1 {
			d.Details = append(d.Details, message.New("impact.import_error.dags", "dags", findings.DescribeIDs(ids)))
		}
		diagnostics = append(diagnostics, d)
	}
	return diagnostics
}

// change is a replacement of one project by another.
type change struct {
	older, newer *findings.Project
	// transition is newer with the past runs of older.
	transition *findings.Project
	zone       *tz.Zone
	// isRescheduled contains the DAGs of newer whose schedule or release may give other runs than in older.
	isRescheduled map[string]bool
}

// dagChange collects the diagnostics of one DAG of a change. before is nil for a DAG that is added.
type dagChange struct {
	*change
	yield         job.YieldFunc
	before, after *scenario.DAG
	findsFixes    bool
	diagnostics   []findings.Diagnostic
}

// addDiagnostic returns the new diagnostic, which is valid until the next call.
func (c *dagChange) addDiagnostic(
	id string, severity findings.Severity, title message.Message, details ...message.Message,
) *findings.Diagnostic {
	dag := cmp.Or(c.after, c.before)
	c.diagnostics = append(c.diagnostics, findings.Diagnostic{
		ID: id, DagID: dag.ID, Severity: severity, File: dag.File, Line: dag.Line, Title: title, Details: details,
	})
	return &c.diagnostics[len(c.diagnostics)-1]
}

// addNotAnalyzed adds the note that the DAG's runs are not compared, unless it has such a note.
func (c *dagChange) addNotAnalyzed(reason message.Message) {
	if !slices.ContainsFunc(c.diagnostics, func(d findings.Diagnostic) bool { return d.ID == findings.NotAnalyzed }) {
		c.addDiagnostic(findings.NotAnalyzed, findings.Note, message.New("impact.not_compared"), reason)
	}
}

// locateTask makes d refer to task taskID of the newer DAG.
func (c *dagChange) locateTask(d *findings.Diagnostic, taskID string) {
	d.TaskID = taskID
	d.File, d.Line = findings.LocateTask(c.after, taskID)
}

// describeInstant formats t in the display zone of run's DAG.
func (c *dagChange) describeInstant(h *scheduler.History, t tz.Instant) message.Message {
	return trial.DescribeInstant(t, cmp.Or(c.zone, explain.DisplayTimezone(h)))
}

// findUnknownKey returns a key that the runs of dag depend on and that its file does not determine, or "".
func findUnknownKey(dag *scenario.DAG, otherKeys ...string) string {
	keys := []string{"schedule"}
	if kind := dag.Schedule.Kind; kind != scenario.NoSchedule && kind != scenario.AssetTriggered {
		keys = append(append(keys, "start_date", "timezone"), otherKeys...)
	}
	if index := slices.IndexFunc(keys, dag.IsUnknown); index >= 0 {
		return keys[index]
	}
	return ""
}

// countDAGs returns the number of distinct DAGs that have a diagnostic that matches.
func countDAGs(diagnostics []findings.Diagnostic, matches func(*findings.Diagnostic) bool) int {
	ids := map[string]bool{}
	for i := range diagnostics {
		if d := &diagnostics[i]; d.DagID != "" && matches(d) {
			ids[d.DagID] = true
		}
	}
	return len(ids)
}
