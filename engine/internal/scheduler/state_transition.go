package scheduler

import "github.com/dagtime/dagtime/engine/internal/tz"

// taskCounters aggregates the task instances of a run, so that an iteration need not visit all of them.
type taskCounters struct {
	dag *dag
	log []logEntry
	// skipDecisions is in chronological order.
	skipDecisions []skipDecision
	// firstPending and lastPending are the ends of a linked list of the instances whose dependencies may have changed
	// since their last evaluation. Each is one more than a task index, or 0.
	firstPending, lastPending int32
	// These count unfinished instances: all, those with a state, those that hold a slot, and those that may wait for
	// other runs, which disables Airflow's deadlock check.
	unfinishedCount, inProgressCount, slotHolderCount, deadlockExemptCount int32
	// isExternallyChanged is true once an event or a timeout has changed a state. An instance may then be in progress
	// with unmet dependencies.
	isExternallyChanged bool
	// isDirty is true while the run is in dag.dirtyRuns.
	isDirty bool
}

// setState logs a change to state, and updates the counters, queues and timers that depend on it.
func (ti *TaskInstance) setState(state TaskState, cause Cause) {
	run, from := ti.run, ti.State
	d, s := run.dag, run.dag.sim
	if state == from {
		return
	}
	s.sequence++
	s.appendChange(ti, state, cause)
	node := ti.currentNode()
	ti.updateCounters(node, from, state)

	if from == TaskRunning {
		s.stoppedExecutors = append(s.stoppedExecutors, ti.executor)
	}
	switch {
	case state == TaskScheduled:
		ti.Node.queue.addInstance(ti)
	case node == nil:
	case state == TaskUpForRetry:
		s.setTaskTimer(s.instant+secondsToDuration(node.RetryDelay), ti)
	}
	if !from.IsUnfinished() || !state.IsUnfinished() {
		d.notifyDependents(ti, node, from)
	}
	if len(d.waiters) > 0 {
		d.notifyWaiters(run.LogicalDate, ti.Node.ID)
	}
	ti.invalidateDeps()
	// An instance in progress keeps its run running, so the scheduler has nothing to update.
	if state != TaskScheduled && state != TaskRunning || node == nil || run.isExternallyChanged {
		run.markDirty()
	}
	s.changed, s.slotsChanged = true, true
}

func secondsToDuration(count int) tz.Instant { return tz.Instant(count) * tz.Second }

// updateCounters moves the instance, whose currentNode is node, between the counters of two states. TaskAbsent has
// none.
func (ti *TaskInstance) updateCounters(node *Node, from, to TaskState) {
	run, d := ti.run, ti.run.dag
	if change := countIf(to.holdsSlot()) - countIf(from.holdsSlot()); change != 0 {
		ti.Node.pool.usedSlots += int(change) * ti.Node.PoolSlots
		d.slotHolderCount += int(change)
		d.slotHolderCountByTask[ti.Node.firstIndex] += int(change)
		run.slotHolderCount += change
	}
	if (from == TaskDeferred) != (to == TaskDeferred) && d.sim.release.DeferredCountsPerTask {
		d.slotHolderCountByTask[ti.Node.firstIndex] += int(countIf(to == TaskDeferred) - countIf(from == TaskDeferred))
	}
	if node == nil {
		return
	}
	change := countIf(to.IsUnfinished()) - countIf(from.IsUnfinished())
	run.unfinishedCount += change
	run.inProgressCount += change - countIf(to == TaskNoStatus) + countIf(from == TaskNoStatus)
	if node.isDeadlockExempt {
		run.deadlockExemptCount += change
	}
}

func countIf(condition bool) int32 {
	if condition {
		return 1
	}
	return 0
}

// notifyDependents invalidates the instances that depend on ti, in its run and in the next runs. node is
// ti.currentNode().
func (d *dag) notifyDependents(ti *TaskInstance, node *Node, from TaskState) {
	if node == nil {
		return
	}
	for _, child := range node.Children {
		dependent := &ti.run.Tasks[child.Index]
		dependent.upstream.add(from, -1)
		dependent.upstream.add(ti.State, +1)
		dependent.invalidateDeps()
	}
	for _, dependent := range node.indirectDependents {
		ti.run.Tasks[dependent.Index].invalidateDeps()
	}
	node = d.dagVersion.Graph.Nodes[node.Index]
	if node == nil || node.nextRunDependents == nil {
		return
	}
	for _, next := range d.store.listNextRuns(ti.run) {
		for i := 0; i < len(node.nextRunDependents) && next.Tasks != nil; i++ {
			next.Tasks[node.nextRunDependents[i].Index].invalidateDeps()
		}
	}
}

func (ti *TaskInstance) invalidateDeps() {
	if !ti.isPending && ti.State.isSchedulable() {
		ti.run.appendPending(ti)
	}
}

func (r *DagRun) appendPending(ti *TaskInstance) {
	position := int32(ti.Node.Index + 1)
	if r.lastPending == 0 {
		r.firstPending = position
	} else {
		r.Tasks[r.lastPending-1].nextPending = position
	}
	r.lastPending, ti.isPending, ti.nextPending = position, true, 0
	r.markDirty()
}

// markDirty adds the run to those that the next iteration schedules.
func (r *DagRun) markDirty() {
	if !r.isDirty {
		r.isDirty, r.dag.dirtyRuns = true, append(r.dag.dirtyRuns, r)
		r.dag.markActive()
	}
}

func (r *DagRun) invalidateAllDeps() {
	for i := range r.Tasks {
		r.Tasks[i].invalidateDeps()
	}
	r.markDirty()
}
