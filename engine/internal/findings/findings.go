// Package findings detects probably unintended behaviour of a DAG, and explains why no run starts at an instant. Each
// rule inspects simulations and may propose remedies. A remedy is offered only if a simulation verifies it.
package findings

import (
	"slices"
	"strings"

	"github.com/dagtime/dagtime/engine/internal/job"
	"github.com/dagtime/dagtime/engine/internal/message"
	"github.com/dagtime/dagtime/engine/internal/scheduler"
	"github.com/dagtime/dagtime/engine/internal/trial"
	"github.com/dagtime/dagtime/engine/internal/tz"
	"github.com/dagtime/dagtime/engine/scenario"
)

// Severity is the sort key of findings.
type Severity string

// The severities, in descending order.
const (
	Error   Severity = "error" // Runs are missing or fail.
	Warning Severity = "warning"
	Note    Severity = "note"
)

var severities = []Severity{Error, Warning, Note}

// GetRank returns 0 for the highest severity, and larger numbers for lower ones.
func (s Severity) GetRank() int { return slices.Index(severities, s) }

// Finding is one diagnostic about one DAG.
type Finding struct {
	ID, DagID string
	// TaskID is the first task that the finding is about, or empty.
	TaskID string
	// File and Line locate the cause in an imported DAG.
	File string
	Line int
	// RunCount is the number of runs in a year that a finding about a sensor affects.
	RunCount int
	Severity Severity
	Title    message.Message
	// Details contains complete sentences.
	Details []message.Message
	// Code is an expression to copy, or empty.
	Code string
	// Redundant means that the headline or another finding reports the same cause, so the page may omit this one.
	Redundant bool
	// DisplayOnly means that the finding explains a value on the page and indicates no defect in the scenario.
	DisplayOnly bool
	// Fix is the scenario without the finding, or nil. FixLabel describes the change.
	Fix      *scenario.Scenario
	FixLabel message.Message
	// Previews contains the user's templates, rendered before and after Fix.
	Previews []trial.Preview
	// EditedSources contains the sources in which Fix replaces removed variables.
	EditedSources []string

	// fixCode contains the Python lines of Fix.
	fixCode string
	// check detects the finding in a variant of the scenario. The default is the rule's check.
	check        func(*ruleContext) *Finding
	context      *ruleContext
	listRemedies func() []remedy
	// previewRun is the run to preview, or nil for the next run.
	previewRun *trial.Sample
}

func newFinding(severity Severity, title message.Message, details ...message.Message) *Finding {
	return &Finding{Severity: severity, Title: title, Details: details}
}

func (f *Finding) addDetail(detail message.Message) { f.Details = append(f.Details, detail) }

// setRemedies sets the remedies to simulate, in order of preference, and returns f.
func (f *Finding) setRemedies(remedies ...remedy) *Finding {
	f.listRemedies = func() []remedy { return remedies }
	return f
}

type rule struct {
	id    string
	check func(*ruleContext) *Finding
	// requiredKeys lists the DAG keys, besides schedule, that the rule depends on. It is skipped if one is unknown.
	requiredKeys string
}

// listSourceRules returns the rules that also apply to a DAG whose schedule is unknown.
func (rc *ruleContext) listSourceRules() []rule {
	rules := []rule{
		{"removed-variable", checkRemovedVariables, ""},
		{"removed-variable", checkRemovedContextKeys, ""},
		{"ignored-default-args", checkIgnoredDefaultArgs, ""},
	}
	for _, task := range rc.getLastVersion().DAG.Tasks {
		if task.GetLinkedDagID() != "" {
			rules = append(rules, newTaskRule("missing-dag", task.ID, checkMissingDAG))
		}
		if task.GetClass() == scenario.ExternalTaskSensor {
			rules = append(rules, newTaskRule("missing-task", task.ID, checkMissingTask))
		}
	}
	return rules
}

// listRules returns the rules in the order in which findings of one severity are listed.
func (rc *ruleContext) listRules() []rule {
	if rc.getDAG().HasUnknownSchedule() {
		return rc.listSourceRules()
	}
	rules := []rule{
		{"deadlock", checkDeadlock, "tasks max_active_runs dagrun_timeout"},
		{"task-dates", checkTaskDates, "tasks"},
		{"never-runs", checkNeverRuns, "catchup end_date max_active_runs"},
		{"scheduler-stalls", checkSchedulingErrors, "catchup"},
		{"manual-run-skips-dates", checkDatesSkippedByManualRun, "catchup"},
	}
	rules = append(append(rules, rc.listSourceRules()...), []rule{
		{"moving-start-date", checkDynamicStartDate, "catchup end_date"},
		{"logical-date-taken", checkLogicalDateConflict, ""},
		{"empty-interval", checkEmptyInterval, ""},
		{"catchup-flood", checkCatchupSize, "catchup end_date"},
		{"manual-interval", checkManualInterval, ""},
		{"day-or-weekday", checkDayOrWeekday, ""},
	}...)
	rules = append(rules, rc.listOperatorRules()...)
	for _, z := range rc.listLocalZones() {
		check := func(rc *ruleContext) *Finding { return checkLocalDate(rc, z) }
		rules = append(rules, rule{"ds-not-local-date", check, "timezone"})
	}
	return append(rules,
		rule{"ds-repeats", checkDuplicateDS, ""},
		rule{"dst-shift", checkDSTShift, "catchup"},
		rule{"delta-drift", checkDeltaDrift, "catchup"},
		rule{"run-on-switch-on", checkRunOnUnpause, "catchup end_date"},
	)
}

// Find returns the findings of a finished simulation, sorted by severity. zones are the displayed time zones, besides
// each DAG's own. It calls yield about once for each scheduler iteration.
func Find(yield job.YieldFunc, sim *scheduler.Simulation, zones []*tz.Zone) (findings []*Finding) {
	budget, fullPools := &iterationBudget{yield: yield}, map[*scheduler.Pool]*fullPool{}
	project := NewProject(sim.Scenario)
	for index := range sim.DAGs {
		rc := newRuleContext(project, sim, index, zones, budget)
		rc.fullPools = fullPools
		findings = append(findings, rc.applyRules()...)
	}
	sortBySeverity(findings)
	findFixes(findings, true)
	return findings
}

// applyRules returns the findings of the DAG, without fixes.
func (rc *ruleContext) applyRules() (findings []*Finding) {
	abortedCount := rc.budget.abortedCount
	for _, rule := range rc.listRules() {
		rc.budget.yieldAndCheckBudget()
		if slices.ContainsFunc(strings.Fields(rule.requiredKeys), rc.getDAG().IsUnknown) {
			continue
		}
		f := rule.check(rc)
		if f == nil {
			continue
		}
		f.ID, f.DagID, f.context = rule.id, rc.ID, rc
		if f.check == nil {
			f.check = rule.check
		}
		if f.Line == 0 {
			f.File, f.Line = LocateTask(rc.getDAG(), f.TaskID)
		}
		findings = append(findings, f)
	}
	if rc.budget.abortedCount > abortedCount {
		findings = append(findings, newPartlyAnalyzed(rc.getDAG(), message.New("findings.not_analyzed.year")))
	}
	return findings
}

// LocateTask returns the file and line of task taskID, or those of dag if they are not known.
func LocateTask(dag *scenario.DAG, taskID string) (file string, line int) {
	for i := range dag.Tasks {
		if task := &dag.Tasks[i]; task.ID == taskID {
			return dag.Locate(task.File, task.Line)
		}
	}
	return dag.File, dag.Line
}

func sortBySeverity(findings []*Finding) {
	slices.SortStableFunc(findings, func(a, b *Finding) int { return a.Severity.GetRank() - b.Severity.GetRank() })
}
