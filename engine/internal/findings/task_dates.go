package findings

import (
	"slices"
	"sort"

	"github.com/dagtime/dagtime/engine/internal/message"
	"github.com/dagtime/dagtime/engine/internal/scheduler"
	"github.com/dagtime/dagtime/engine/internal/tz"
	"github.com/dagtime/dagtime/engine/scenario"
)

// checkTaskDates reports a run that fails because a task's own dates exclude it and other tasks wait for that task.
func checkTaskDates(rc *ruleContext) *Finding {
	f := rc.findExcludedTask(rc.History)
	if f != nil || !rc.getDAG().IsImported() || !rc.IsAlreadyRunning() || !hasOwnDates(rc.getDAG()) {
		return f
	}
	// A project is checked without a period of its own, so simulate the first run of the year that may fail.
	version, runs := rc.getLastVersion(), rc.getScheduleHistory().Runs
	excludesTask := func(index int) bool {
		run := runs.At(index)
		return slices.ContainsFunc(version.Graph.Order, func(node *scheduler.Node) bool {
			return findExcludingKey(version, node, &run) != ""
		})
	}
	index, end := runs.Search(rc.scenario.Until+1), runs.Search(rc.getYearStart()+operatorPeriod)
	if index < end && !excludesTask(index) { // Only an end_date can then exclude a later run, and all after it.
		index += sort.Search(end-index, func(offset int) bool { return excludesTask(index + offset) })
	}
	if index >= end {
		return nil
	}
	runAfter := runs.At(index).RunAfter
	if h := rc.simulateAlone(runAfter, runAfter+tz.Day); h != nil {
		return rc.findExcludedTask(h)
	}
	return nil
}

// hasOwnDates reports whether the tasks of dag differ in start_date or end_date.
func hasOwnDates(dag *scenario.DAG) bool {
	getDates := func(task scenario.Task) [2]scenario.Date {
		return [2]scenario.Date{
			scenario.ValueOr(task.StartDate, scenario.Date{}), scenario.ValueOr(task.EndDate, scenario.Date{}),
		}
	}
	return slices.ContainsFunc(
		dag.Tasks,
		func(task scenario.Task) bool { return getDates(task) != getDates(dag.Tasks[0]) },
	)
}

// findExcludingKey returns "start_date" or "end_date" if that date of node excludes run and node has downstream tasks.
func findExcludingKey(version *scheduler.DagVersion, node *scheduler.Node, run *scheduler.DagRun) string {
	start, end := version.ResolveTaskDates(node, run.CreatedAt)
	switch {
	case len(node.Children) == 0:
	case node.StartDate != nil && run.LogicalDate < start:
		return "start_date"
	case node.EndDate != nil && end.IsSet() && run.LogicalDate > end:
		return "end_date"
	}
	return ""
}

func (rc *ruleContext) findExcludedTask(h *scheduler.History) *Finding {
	for _, run := range h.ListRunsWithTasks() {
		if run.Failure != scheduler.Deadlocked || !run.LogicalDate.IsSet() {
			continue
		}
		for _, node := range run.Version.Graph.Order {
			switch key := findExcludingKey(run.Version, node, run); key {
			case "start_date":
				return rc.describeExcludedTask(run, node, key, func(task *scenario.Task) { task.StartDate = nil })
			case "end_date":
				return rc.describeExcludedTask(run, node, key, func(task *scenario.Task) { task.EndDate = nil })
			}
		}
	}
	return nil
}

func (rc *ruleContext) describeExcludedTask(
	run *scheduler.DagRun, node *scheduler.Node, key string, removeDate func(*scenario.Task),
) *Finding {
	args := []any{"task", node.ID, "key", key, "run", getRunID(run), "downstream", node.Children[0].ID}
	f := newFinding(Error, message.New("findings.task_dates.title", args...))
	f.addDetail(message.New("findings.task_dates.detail", args...))
	f.TaskID = node.ID
	return f.setRemedies(remedy{
		label: message.New("findings.fix.task_date", args...),
		apply: func(s *scenario.Scenario) { changeTask(s, rc.ID, node.ID, removeDate) },
	})
}
