package scheduler

import (
	"slices"

	"github.com/dagtime/dagtime/engine/internal/message"
	"github.com/dagtime/dagtime/engine/internal/tz"
	"github.com/dagtime/dagtime/engine/scenario"
)

// clearOrMark applies a clear, mark_success or mark_failed event. It returns the reason for a rejection.
func (d *dag) clearOrMark(event *scenario.Event) message.Message {
	graph := d.dagVersion.Graph
	nodes := slices.Clip(graph.instancesByID[event.TaskID])
	if nodes == nil && (event.TaskID != "" || event.Action != scenario.Clear) {
		return message.New("scheduler.no_such_task", "task", event.TaskID)
	}
	run := d.findEventRun(event)
	if run == nil {
		return message.New("scheduler.no_such_run")
	}
	if nodes == nil {
		d.clearRun(run, ByClear)
		return message.Message{}
	}
	d.applyDagVersion(run)
	descendants := nodes[0].listRelatives(scenario.Downstream)
	if run.Tasks[nodes[0].Index].State == TaskAbsent && (event.Action != scenario.Clear || event.ExcludeDownstream) {
		return message.New("scheduler.no_such_instance", "task", event.TaskID)
	}
	run.isModified = true
	switch {
	case event.Action == scenario.Clear && event.ExcludeDownstream:
		d.clearInstances(run, graph.addSetupsAndTeardowns(nodes), ByClear)
		return message.Message{}
	case event.Action == scenario.Clear:
		d.clearInstances(run, graph.addSetupsAndTeardowns(append(descendants, nodes...)), ByClear)
		return message.Message{}
	case event.Action == scenario.MarkSuccess:
		run.markInstances(nodes, TaskSuccess)
	default:
		run.markInstances(nodes, TaskFailed)
	}
	// Only clearing requeues a finished run, so marking a failed leaf leaves its run failed.
	failedNodes := slices.DeleteFunc(slices.Clone(descendants), func(n *Node) bool {
		return !run.Tasks[n.Index].State.IsFailedState()
	})
	if d.sim.release.MarkComputesPriorityInSubDAG {
		failedNodes = recomputePriorities(failedNodes, append(descendants, nodes...))
	}
	d.clearInstances(run, failedNodes, ByMark)
	return message.Message{}
}

func (r *DagRun) markInstances(nodes []*Node, state TaskState) {
	for _, node := range nodes {
		if ti := &r.Tasks[node.Index]; ti.State != TaskAbsent {
			ti.setState(state, ByMark)
		}
	}
}

// findEventRun returns the run that event identifies, or nil. Logical dates are compared in whole seconds.
func (d *dag) findEventRun(event *scenario.Event) *DagRun {
	if event.RunID == "" {
		date := scenario.ValueOr(event.LogicalDate, tz.Unset)
		if run, found := d.store.findFirstFrom(date); found && truncateToSecond(run.LogicalDate) == date {
			return d.loadMutableRun(run.LogicalDate)
		}
		return nil
	}
	hasID := func(run *DagRun) bool {
		id, _ := run.ID()
		return id == event.RunID
	}
	if index := slices.IndexFunc(d.store.listed, hasID); index >= 0 {
		return d.store.listed[index]
	}
	for i := range d.store.spans {
		if run, found := d.store.spans[i].findRunByID(event.RunID); found {
			return d.loadMutableRun(run.LogicalDate)
		}
	}
	return nil
}

func (d *dag) clearRun(run *DagRun, cause Cause) {
	d.applyDagVersion(run)
	run.isModified = true
	if run.Tasks == nil && !run.IsActive() {
		run.recordRerun(cause)
		d.setRunState(run, RunQueued)
	}
	d.clearInstances(run, d.dagVersion.Graph.Order, cause)
}

// clearInstances resets the instances of nodes in run. If any exists, a finished run is queued again.
func (d *dag) clearInstances(run *DagRun, nodes []*Node, cause Cause) {
	run.isExternallyChanged = true
	for _, node := range nodes {
		ti := &run.Tasks[node.Index]
		if ti.State == TaskAbsent {
			continue
		}
		if ti.State != TaskNoStatus || !run.IsActive() {
			run.recordRerun(cause)
		}
		if ti.State == TaskRunning && d.sim.release.ClearedTryStaysRestarting {
			d.addOperatorCaveat(node.ID, message.New("releases.cleared_while_running", "task", node.ID))
		}
		switch {
		case ti.State == TaskRunning && d.sim.release.ClearedTryWaitsForRetry:
			ti.setState(TaskUpForRetry, cause)
		default:
			ti.setState(TaskNoStatus, cause)
			ti.Node, ti.maxTries = node, int32(min(int(ti.tryNumber)+node.Retries, scenario.MaxNumber))
		}
		if !run.IsActive() {
			d.setRunState(run, RunQueued)
		}
	}
}
