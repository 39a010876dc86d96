package scheduler

import (
	"github.com/dagtime/dagtime/engine/internal/tz"
)

// applyDagVersion sets the Version of run to the current one and recomputes its counters. In an active run, instances
// of removed tasks become TaskRemoved.
func (d *dag) applyDagVersion(run *DagRun) {
	if run.Tasks == nil && len(d.dagVersion.Graph.Order) > 0 {
		d.allocateTasks(run)
	}
	for i := 0; i < len(run.Tasks) && run.IsActive(); i++ {
		if ti := &run.Tasks[i]; ti.State != TaskAbsent && d.dagVersion.Graph.Nodes[i] == nil {
			ti.setState(TaskRemoved, ByEdit)
		}
	}
	for i := range run.Tasks {
		if ti := &run.Tasks[i]; ti.State != TaskAbsent {
			ti.updateCounters(ti.currentNode(), ti.State, TaskAbsent)
			ti.updateCounters(d.dagVersion.Graph.Nodes[i], TaskAbsent, ti.State)
		}
	}
	run.Version = d.dagVersion
	for _, node := range d.dagVersion.Graph.Order {
		run.Tasks[node.Index].upstream = run.countUpstreamStates(node, tz.MaxInstant)
	}
	run.invalidateAllDeps()
}

func (d *dag) allocateTasks(run *DagRun) {
	s := d.sim
	run.Tasks, run.log = make([]TaskInstance, len(d.TaskIDs)), make([]logEntry, 0, 3*len(d.dagVersion.Graph.Order))
	for i := range run.Tasks {
		run.Tasks[i].run = run
	}
	s.taskInstanceCount += len(run.Tasks)
	s.checkSizeLimits()
}

// shouldCreateInstance reports whether run gets an instance of node: in a backfill, or within the task's dates.
func (d *dag) shouldCreateInstance(run *DagRun, node *Node) bool {
	return run.Type == Backfill || d.dagVersion.coversDate(node, run.LogicalDate, d.parsedAt)
}

// createTaskInstances creates the instances of a new run. Their initial state is not logged.
func (d *dag) createTaskInstances(run *DagRun) {
	if len(d.dagVersion.Graph.Order) == 0 {
		return
	}
	d.allocateTasks(run)
	nodes, isCreated := d.dagVersion.Graph.Order, false
	for i, node := range nodes {
		if i == 0 || node.StartDate != nodes[i-1].StartDate || node.EndDate != nodes[i-1].EndDate {
			isCreated = d.shouldCreateInstance(run, node)
		}
		if !isCreated {
			continue
		}
		ti := &run.Tasks[node.Index]
		ti.Node, ti.State, ti.maxTries = node, TaskNoStatus, int32(node.Retries)
		ti.updateCounters(node, TaskAbsent, TaskNoStatus)
	}
}

// verifyIntegrity creates the missing instances of run, and restores the removed ones whose task exists again.
func (d *dag) verifyIntegrity(run *DagRun, cause Cause) {
	d.applyDagVersion(run)
	for _, node := range d.dagVersion.Graph.Order {
		ti := &run.Tasks[node.Index]
		if ti.State == TaskAbsent && d.shouldCreateInstance(run, node) {
			ti.Node, ti.maxTries = node, int32(node.Retries)
			ti.setState(TaskNoStatus, cause)
		} else if ti.State == TaskRemoved {
			ti.setState(TaskNoStatus, cause)
		}
	}
	run.verifiedVersion, run.isExternallyChanged = d.dagVersion, true
}
