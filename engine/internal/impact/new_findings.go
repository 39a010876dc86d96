package impact

import (
	"slices"
	"strings"

	"github.com/dagtime/dagtime/engine/internal/compare"
	"github.com/dagtime/dagtime/engine/internal/findings"
	"github.com/dagtime/dagtime/engine/internal/message"
	"github.com/dagtime/dagtime/engine/internal/scheduler"
	"github.com/dagtime/dagtime/engine/internal/trial"
	"github.com/dagtime/dagtime/engine/scenario"
)

// maxCutoverRuns is the most runs of a sensor that a cutover, or the position of the checked year, accounts for.
const maxCutoverRuns = 3

// buildTransition sets c.transition. Each rescheduled DAG starts with its old timetable, and an edit replaces it.
func (c *change) buildTransition() {
	s := trial.CopyScenario(c.newer.Scenario)
	for i := range s.DAGs {
		dag := &s.DAGs[i]
		switch before := c.older.FindDAG(dag.ID); {
		case !c.isRescheduled[dag.ID]:
		case before == nil:
			dag.AlreadyRunning = false
		default:
			s.Events = append(s.Events, scenario.Event{
				At: s.From, Action: scenario.Edit, DagID: dag.ID, EditedDAG: c.newer.FindDAG(dag.ID),
				EditedKeys: []string{"tasks"},
			})
			*dag = compare.PinDefaults(
				c.older.Scenario,
				scheduler.CopyWithoutTasks(c.older.IsolateDAG(dag.ID), dag.ID).DAGs[0],
			)
			if dag.StartDate == nil { // Airflow 3 rejects catchup without start_date.
				dag.Catchup = nil
			}
		}
	}
	c.transition = findings.NewProject(s)
}

func isSensorDateFinding(f *findings.Finding) bool {
	return f.ID == "sensor-misses" || f.ID == "sensor-times-out"
}

// findCounterpart returns the element of others that has the cause of f, or nil.
func findCounterpart(f *findings.Finding, others []*findings.Finding) *findings.Finding {
	// The other findings name only the first of several tasks.
	isPerTask := strings.HasPrefix(f.ID, "sensor-") || strings.HasPrefix(f.ID, "missing-") ||
		f.ID == "trigger-takes-date"
	for _, other := range others {
		if other.ID == f.ID && (!isPerTask || other.TaskID == f.TaskID) {
			return other
		}
	}
	return nil
}

// isRegression reports whether f is not among oldFindings, or is worse than there.
func isRegression(f *findings.Finding, oldFindings []*findings.Finding) bool {
	old := findCounterpart(f, oldFindings)
	return old == nil || f.Severity.GetRank() < old.Severity.GetRank() || f.RunCount > old.RunCount+maxCutoverRuns
}

// hasRescheduledSensor reports whether the DAG has an ExternalTaskSensor of which either side is rescheduled.
func (c *dagChange) hasRescheduledSensor() bool {
	return slices.ContainsFunc(c.after.Tasks, func(task scenario.Task) bool {
		return task.GetClass() == scenario.ExternalTaskSensor &&
			(c.isRescheduled[c.after.ID] || c.isRescheduled[task.Operator.ExternalDagID])
	})
}

// addNewFindings adds the errors and warnings that the change introduces or makes worse.
func (c *dagChange) addNewFindings() {
	steadyFindings := c.newer.FindInDAG(c.yield, c.after.ID)
	if f := findCounterpart(&findings.Finding{ID: findings.NotAnalyzed}, steadyFindings); f != nil {
		c.addNotAnalyzed(f.Details[0])
	}
	found, cutoverFindings := steadyFindings, []*findings.Finding(nil)
	if c.hasRescheduledSensor() {
		found, cutoverFindings = c.applyTransition(steadyFindings)
	}
	found = slices.DeleteFunc(found, func(f *findings.Finding) bool { return f.Severity == findings.Note })
	if len(found)+len(cutoverFindings) == 0 {
		return
	}
	var oldFindings []*findings.Finding
	if c.before != nil {
		oldFindings = c.older.FindInDAG(c.yield, c.before.ID)
	}
	found = slices.DeleteFunc(found, func(f *findings.Finding) bool { return !isRegression(f, oldFindings) })
	if c.findsFixes {
		findings.FindFixes(found)
	}
	c.diagnostics = append(c.diagnostics, findings.ListDiagnostics(found)...)
	for _, f := range cutoverFindings {
		if !isRegression(f, oldFindings) {
			continue
		}
		d := f.ToDiagnostic()
		if f.RunCount <= maxCutoverRuns && f.ID == "sensor-misses" {
			d.ID, d.Severity = "cutover-sensor", findings.Warning
			d.Title = message.New(
				"impact.cutover_sensor.title", "task", f.TaskID, "dag", f.Title.GetArg("dag"), "count", f.RunCount,
			)
			d.Details = d.Details[:1]
		}
		c.diagnostics = append(c.diagnostics, d)
	}
}

// applyTransition checks the sensors with the past runs of the older side, on which the dates of a delta and those
// around the cutover depend. It returns steady without the findings that this refutes, and the findings that steady
// lacks.
func (c *dagChange) applyTransition(steadyFindings []*findings.Finding) (confirmed, additional []*findings.Finding) {
	actual := c.transition.FindInDAG(c.yield, c.after.ID)
	if findCounterpart(&findings.Finding{ID: findings.NotAnalyzed}, actual) != nil {
		return steadyFindings, nil
	}
	for _, f := range actual {
		if isSensorDateFinding(f) && f.Severity != findings.Note && findCounterpart(f, steadyFindings) == nil {
			additional = append(additional, f)
		}
	}
	return slices.DeleteFunc(steadyFindings, func(f *findings.Finding) bool {
		return isSensorDateFinding(f) && findCounterpart(f, actual) == nil
	}), additional
}
