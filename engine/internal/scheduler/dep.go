package scheduler

import (
	"math/bits"

	"github.com/dagtime/dagtime/engine/internal/tz"
)

// taskDep is one dependency of a task instance, like a class in Airflow's ti_deps. To add one, write a dep_*.go file
// and add a row to taskDeps. The scheduler loop and Snapshot both evaluate that list.
//
// The loop evaluates an instance again only after invalidateDeps, so a dependency on anything but the states of
// upstream tasks must call it, or set a timer, when its inputs change.
type taskDep interface {
	// appliesTo reports whether the dependency can ever fail for node. It is called once for each Graph.
	appliesTo(node *Node) bool
	// evaluate returns the verdict at c.getInstant().
	evaluate(c depContext) depVerdict
	// addReason completes the status of a failed verdict. Only Snapshot calls it, so it may be slow.
	addReason(c depContext, status *DepStatus)
}

// depStage is a point at which Airflow evaluates dependencies.
type depStage uint8

const (
	stageSchedule depStage = iota // the scheduler moves an instance to scheduled
	stageDeadlock                 // the scheduler checks a run for a deadlock
	stageBackfill                 // an Airflow 2 backfill job queues an instance
	stageWorker                   // a worker starts a try, if Release.WorkerChecksDependencies
	stageQueue                    // an instance requests a slot
	stageCount
)

// taskDeps lists every dependency in the order of evaluation. The first that fails is the reported one.
var taskDeps = [...]struct {
	dep    taskDep
	stages []depStage
}{
	{&previouslySkippedDep{}, []depStage{stageSchedule, stageDeadlock, stageBackfill}},
	{&setupResultDep{}, []depStage{stageSchedule, stageDeadlock, stageBackfill, stageWorker}},
	{&triggerRuleDep{}, []depStage{stageSchedule, stageDeadlock, stageBackfill, stageWorker}},
	{&setupScopeDep{}, []depStage{stageSchedule, stageDeadlock, stageBackfill, stageWorker}},
	{&prevDagRunDep{}, []depStage{stageSchedule, stageDeadlock, stageBackfill, stageWorker}},
	{&runnableDateDep{}, []depStage{stageBackfill, stageWorker}},
	{&retryPeriodDep{}, []depStage{stageSchedule, stageBackfill}},
	{&suspendedDep{}, []depStage{stageSchedule, stageBackfill}},
	{&emptyMappingDep{}, []depStage{stageSchedule, stageBackfill}},
	{&concurrencyDep{}, []depStage{stageQueue}},
}

// depMasks contains, for each stage, one bit for each index in taskDeps.
type depMasks [stageCount]uint32

// resumptionDep is a taskDep that an instance without a state always meets. Skipping it saves a call for most
// instances.
type resumptionDep interface{ isResumptionDep() }

// selectDeps returns the dependencies that apply to node, and the mask of those that are a resumptionDep.
func selectDeps(node *Node) (masks depMasks, resumptionMask uint32) {
	for i, row := range taskDeps {
		if !row.dep.appliesTo(node) {
			continue
		}
		if _, isResumption := row.dep.(resumptionDep); isResumption {
			resumptionMask |= 1 << i
		}
		for _, stage := range row.stages {
			masks[stage] |= 1 << i
		}
	}
	return masks, resumptionMask
}

// depContext is the input of a dependency. It is passed by value, because a pointer would escape to the heap.
// The compiler keeps a struct in registers only up to four fields.
type depContext struct {
	// ti has the State, Node and upstream counts at getInstant. In a Snapshot it is a copy.
	ti *TaskInstance
	// node is the task's definition at getInstant. At stageQueue it is ti.Node.
	node *Node
	// snapshot is nil in the scheduler loop.
	snapshot *Snapshot
	// ignoresPast is Airflow's ignore_depends_on_past.
	ignoresPast bool
}

// getInstant returns the instant at which the dependency is evaluated.
func (c depContext) getInstant() tz.Instant {
	if c.snapshot != nil {
		return c.snapshot.At
	}
	return c.ti.run.dag.sim.instant
}

// depVerdict is the result of evaluating dependencies.
type depVerdict struct {
	// failure is empty if they are met.
	failure DepKind
	// newState is the finished state that the instance must get, or TaskAbsent. It is independent of failure.
	newState TaskState
}

func (v depVerdict) isMet() bool { return v.failure == "" }

// getCause returns the Cause of the change to v.newState.
func (v depVerdict) getCause() Cause {
	switch v.failure {
	case previouslySkipped:
		return ByOperator
	case setupUnsuccessful:
		return BySetup
	case mappingEmpty:
		return ByEmptyMapping
	}
	return ByTriggerRule
}

// evaluateDeps evaluates the dependencies of stage up to the first that fails, whose index in taskDeps it returns.
func (c depContext) evaluateDeps(stage depStage) (verdict depVerdict, failedIndex int) {
	newState := TaskAbsent
	mask := c.node.deps[stage]
	if c.ti.State == TaskNoStatus {
		mask &^= c.node.resumptionDeps
	}
	for ; mask != 0; mask &= mask - 1 {
		index := bits.TrailingZeros32(mask)
		result := taskDeps[index].dep.evaluate(c)
		if newState == TaskAbsent {
			newState = result.newState
		}
		if !result.isMet() {
			return depVerdict{result.failure, newState}, index
		}
	}
	return depVerdict{newState: newState}, -1
}

// checkDeps evaluates the dependencies of stage in the scheduler loop.
func (ti *TaskInstance) checkDeps(stage depStage, ignoresPast bool) depVerdict {
	c := depContext{ti: ti, node: ti.Node, ignoresPast: ignoresPast}
	if stage != stageQueue {
		c.node = ti.currentNode()
	}
	if c.node == nil {
		return depVerdict{taskRemoved, TaskRemoved}
	}
	verdict, _ := c.evaluateDeps(stage)
	return verdict
}

// checkDeps evaluates the dependencies of stage for ti as it was at snap.At, and adds the reason of a failure.
func (snap *Snapshot) checkDeps(ti *TaskInstance, stage depStage) DepStatus {
	copied := snap.copyInstanceAsOf(ti)
	c := depContext{ti: copied, node: copied.Node, snapshot: snap, ignoresPast: snap.ignoresPast(ti.run)}
	if stage != stageQueue {
		c.node = snap.FindNode(ti)
		if c.node == nil {
			return DepStatus{}
		}
		copied.upstream = ti.run.countUpstreamStates(c.node, snap.At)
	}
	verdict, failedIndex := c.evaluateDeps(stage)
	if verdict.isMet() {
		return DepStatus{}
	}
	status := DepStatus{Kind: verdict.failure, Instance: ti}
	taskDeps[failedIndex].dep.addReason(c, &status)
	return status
}
