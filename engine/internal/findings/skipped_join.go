package findings

import (
	"slices"

	"github.com/dagtime/dagtime/engine/internal/message"
	"github.com/dagtime/dagtime/engine/internal/scheduler"
	"github.com/dagtime/dagtime/engine/internal/tz"
	"github.com/dagtime/dagtime/engine/scenario"
)

// maxJoinTaskInstances limits the simulation that checks joins, so it covers less than a year of a large DAG.
const maxJoinTaskInstances = 10_000

func isBranch(node *scheduler.Node) bool {
	class := node.GetClass()
	return class == scenario.BranchPythonOperator || class == scenario.BranchDayOfWeekOperator ||
		class == scenario.BranchDateTimeOperator
}

// checkSkippedJoin reports the first task after a branch that its trigger rule skips in every run.
func checkSkippedJoin(rc *ruleContext) *Finding {
	nodes := rc.getLastVersion().Graph.Order
	if !slices.ContainsFunc(nodes, isBranch) {
		return nil
	}
	joins := slices.DeleteFunc(slices.Clone(nodes), func(node *scheduler.Node) bool {
		return len(node.Upstream) < 2 || node.TriggerRule != scenario.AllSuccess || !hasAncestor(node, isBranch) ||
			hasAncestor(node, func(other *scheduler.Node) bool { return hasAssumedOutcome(rc.History, other) })
	})
	if len(joins) == 0 {
		return nil
	}
	h := rc.simulateTaskYear()
	for _, join := range joins {
		f := rc.checkJoin(h, join)
		if f != nil {
			return f
		}
	}
	return nil
}

// simulateTaskYear is simulateAlone for operatorPeriod, or up to maxJoinTaskInstances.
func (rc *ruleContext) simulateTaskYear() *scheduler.History {
	runs, start := rc.getScheduleHistory().Runs, rc.getYearStart()
	until := start + operatorPeriod
	if last := runs.Search(start) + maxJoinTaskInstances/len(rc.getLastVersion().Graph.Order); last < runs.Len() {
		until = min(until, runs.At(last).RunAfter)
	}
	return rc.simulateAlone(start, until)
}

// listFinishedInstances returns the instances of task taskID in the finished runs of h, which may be nil.
func listFinishedInstances(h *scheduler.History, taskID string) (instances []*scheduler.TaskInstance) {
	if h == nil {
		return nil
	}
	for _, run := range h.ListRunsWithTasks() {
		index := slices.IndexFunc(run.Tasks, func(ti scheduler.TaskInstance) bool {
			return ti.Node != nil && ti.Node.ID == taskID
		})
		if index >= 0 && !run.IsActive() && !run.IsPast() {
			instances = append(instances, &run.Tasks[index])
		}
	}
	return instances
}

// findParent returns the id of a direct upstream task of ti that has state, or "".
func findParent(ti *scheduler.TaskInstance, state scheduler.TaskState) string {
	for _, parent := range ti.Node.Parents {
		if ti.Run().Tasks[parent.Index].State == state {
			return parent.ID
		}
	}
	return ""
}

func (rc *ruleContext) checkJoin(h *scheduler.History, join *scheduler.Node) *Finding {
	instances := listFinishedInstances(h, join.ID)
	index := slices.IndexFunc(instances, func(ti *scheduler.TaskInstance) bool {
		return findParent(ti, scheduler.TaskSuccess) != "" && findParent(ti, scheduler.TaskSkipped) != ""
	})
	isNotSkipped := func(ti *scheduler.TaskInstance) bool { return ti.StateAt(tz.MaxInstant) != scheduler.TaskSkipped }
	if index < 0 || slices.ContainsFunc(instances, isNotSkipped) ||
		hasAncestor(join, func(other *scheduler.Node) bool { return hasAssumedOutcome(h, other) }) {
		return nil
	}
	example := instances[index]
	args := []any{
		"task", join.ID, "count", len(instances), "when", rc.describeInstant(example.Run().RunAfter),
		"last", rc.describeDay(rc.displayZone, instances[len(instances)-1].Run().RunAfter),
		"skipped", findParent(example, scheduler.TaskSkipped), "succeeded", findParent(example, scheduler.TaskSuccess),
	}
	f := newFinding(Error, message.New("findings.skipped_join.title", args...),
		message.New("findings.skipped_join.detail", args...))
	f.TaskID = join.ID
	// A later join can still be skipped after the fix of this one.
	f.check = func(after *ruleContext) *Finding {
		if slices.ContainsFunc(listFinishedInstances(after.simulateTaskYear(), join.ID), isNotSkipped) {
			return nil
		}
		return f
	}
	argument := `trigger_rule="` + string(scenario.NoneFailedMinOneSuccess) + `"`
	return f.setRemedies(remedy{
		label:    message.New("findings.fix.argument", "argument", argument),
		argument: argument + ",",
		apply: func(s *scenario.Scenario) {
			changeTask(s, rc.ID, join.ID, func(task *scenario.Task) {
				task.TriggerRule = scenario.NoneFailedMinOneSuccess
			})
		},
	})
}
