package scheduler

import (
	"slices"

	"github.com/dagtime/dagtime/engine/internal/tz"
)

// prevDagRunDep implements depends_on_past and wait_for_downstream.
type prevDagRunDep struct{}

func (*prevDagRunDep) appliesTo(node *Node) bool { return node.HasPastDependency() }

func (*prevDagRunDep) evaluate(c depContext) depVerdict {
	return depVerdict{failure: checkPreviousRun(c).Kind}
}

func (*prevDagRunDep) addReason(c depContext, status *DepStatus) {
	reason := checkPreviousRun(c)
	status.BlockingRun, status.Blocker = reason.BlockingRun, reason.Blocker
}

// checkPreviousRun returns the unmet dependency of c.ti on the previous run, or the zero DepStatus.
func checkPreviousRun(c depContext) DepStatus {
	h, run, node, t := c.ti.History(), c.ti.run, c.node, c.getInstant()
	if c.ignoresPast || run.isFirstInBackfill && run.backfilledAt <= t {
		return DepStatus{}
	}
	dagVersion := h.VersionAt(t)
	previous := h.store.findLastBefore(run.LogicalDate, func(other *DagRun) bool {
		return other.CreatedAt <= t && (!dagVersion.Catchup || other.TypeAt(t) != Manual)
	})
	start, _ := dagVersion.ResolveTaskDates(node, t)
	if previous == nil || dagVersion.Catchup && previous.LogicalDate < start {
		return DepStatus{}
	}
	if previous.prototype != nil && previous.TaskStateAt(node.Index, tz.MaxInstant) != TaskAbsent {
		return DepStatus{} // A past run has succeeded.
	}
	hadTask := func(other *DagRun) bool {
		return slices.ContainsFunc(node.listInstances(), func(instance *Node) bool {
			return other.TaskStateAt(instance.Index, t) != TaskAbsent
		})
	}
	if !hadTask(previous) {
		if dagVersion.Scenario.Airflow.NewTaskIgnoresPast && h.store.findLastBefore(run.LogicalDate, hadTask) == nil {
			return DepStatus{}
		}
		return DepStatus{Kind: PreviousInstanceMissing, BlockingRun: h.WithTasks(previous)}
	}
	if blocker := c.findUnmetInstance(previous, node.listInstances()); blocker != nil {
		return DepStatus{Kind: DependsOnPast, BlockingRun: previous, Blocker: blocker}
	}
	if !node.WaitForDownstream {
		return DepStatus{}
	}
	if blocker := c.findUnmetInstance(previous, node.Children); blocker != nil {
		return DepStatus{Kind: WaitForDownstream, BlockingRun: previous, Blocker: blocker}
	}
	return DepStatus{}
}

// findUnmetInstance returns an instance of nodes in previous that has not succeeded, or nil. A Snapshot gets the first.
// The loop resumes its last search, because each of nodes that ends makes it search again.
func (c depContext) findUnmetInstance(previous *DagRun, nodes []*Node) *TaskInstance {
	t, start := c.getInstant(), 0
	if c.snapshot == nil {
		start = int(c.ti.blockerOffset)
	}
	for i := range nodes {
		offset := (start + i) % len(nodes)
		index := nodes[offset].Index
		if state := previous.TaskStateAt(index, t); state != TaskAbsent && !state.isSuccessState() {
			c.ti.blockerOffset = uint16(offset)
			return &previous.Tasks[index]
		}
	}
	return nil
}
