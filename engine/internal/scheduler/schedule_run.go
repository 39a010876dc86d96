package scheduler

import "slices"

// visitDirtyRuns schedules each dirty running run that no backfill job owns, in order. The runs of a paused DAG are
// only updated.
func (d *dag) visitDirtyRuns() {
	runs, isPaused := d.dirtyRuns, d.paused
	d.dirtyRuns = d.dirtyRunsBuffer[:0]
	if len(runs) > 1 {
		slices.SortStableFunc(runs, d.sim.compareRuns)
	}
	for _, run := range runs {
		run.isDirty = false
		switch {
		case run.State != RunRunning || d.sim.belongsToBackfillJob(run):
		case isPaused:
			d.updatePausedRun(run)
		default:
			d.scheduleDagRun(run)
		}
	}
	d.dirtyRunsBuffer = runs
}

// scheduleDagRun applies dagrun_timeout to a running run of an unpaused DAG, updates its state and schedules its ready
// instances.
func (d *dag) scheduleDagRun(run *DagRun) {
	s := d.sim
	if timeout := d.dagVersion.timeout; timeout > 0 && run.StartedAt+timeout <= s.instant && !s.isWarmingUp() {
		d.timeOutRun(run)
		return
	}
	if !s.isDue(run.LogicalDate) {
		return
	}
	if run.verifiedVersion != d.dagVersion {
		d.verifyIntegrity(run, ByEdit)
	}
	if run.Tasks == nil {
		s.sequence++
		run.startSequence = s.sequence
	}
	readyInstances, outcome := d.updateRunState(run)
	if outcome != RunRunning {
		d.endRun(run, outcome)
	}
	for _, ti := range readyInstances {
		if node := ti.currentNode(); node.Operator != nil && node.isEmpty() {
			ti.setState(TaskSuccess, ByScheduler)
		} else {
			ti.markScheduled(ByScheduler)
		}
	}
}

// updatePausedRun updates the state of a run of a paused DAG, without scheduling any instance.
func (d *dag) updatePausedRun(run *DagRun) {
	if run.Tasks == nil {
		return
	}
	if run.Version != d.dagVersion {
		d.applyDagVersion(run)
	}
	if _, outcome := d.updateRunState(run); outcome != RunRunning {
		d.setRunState(run, outcome)
	}
}

func (ti *TaskInstance) markScheduled(cause Cause) {
	if ti.State != TaskUpForReschedule {
		ti.tryNumber++
	}
	ti.setState(TaskScheduled, cause)
}

func (d *dag) timeOutRun(run *DagRun) {
	for i := range run.Tasks {
		if ti := &run.Tasks[i]; ti.State.IsUnfinished() &&
			(ti.State != TaskNoStatus || d.sim.release.TimeoutSkipsEveryTask) {
			ti.setState(TaskSkipped, ByTimeout)
		}
	}
	run.isExternallyChanged = true
	d.endRun(run, RunFailed)
	run.Failure = TimedOut
}

// updateRunState finishes the instances of run that can no longer execute. It returns the ready instances, valid until
// the next call, and the run's new state.
func (d *dag) updateRunState(run *DagRun) (readyInstances []*TaskInstance, outcome RunState) {
	if run.unfinishedCount == 0 {
		return nil, run.computeFinalState()
	}
	readyInstances, isChanged := d.findReadyInstances(run)
	if len(readyInstances) > 0 || isChanged || run.deadlockExemptCount > 0 ||
		run.inProgressCount > 0 && !run.isExternallyChanged {
		return readyInstances, RunRunning
	}
	switch isRunnable := d.hasRunnableInstance(run); {
	case run.unfinishedCount == 0:
		return nil, run.computeFinalState()
	case !isRunnable:
		run.Failure = Deadlocked
		return nil, RunFailed
	}
	return nil, RunRunning
}

// computeFinalState returns RunFailed if a leaf task is in a failed state, and otherwise RunSuccess.
func (r *DagRun) computeFinalState() RunState {
	for _, node := range r.Version.Graph.leaves {
		if r.Tasks[node.Index].State.IsFailedState() {
			r.Failure = LeafFailed
			return RunFailed
		}
	}
	return RunSuccess
}

type stateChange struct {
	instance *TaskInstance
	verdict  depVerdict
}

// applyStateChanges is called after all instances are evaluated, so that a failure propagates one level per iteration.
// It reports whether changes is not empty.
func applyStateChanges(changes []stateChange) bool {
	for _, change := range changes {
		change.instance.setState(change.verdict.newState, change.verdict.getCause())
	}
	return len(changes) > 0
}

func (d *dag) findReadyInstances(run *DagRun) (readyInstances []*TaskInstance, isChanged bool) {
	s := d.sim
	var changes []stateChange
	readyInstances = s.readyBuffer[:0]
	for position := run.firstPending; position > 0; {
		ti := &run.Tasks[position-1]
		position, ti.isPending = ti.nextPending, false
		if !ti.State.isSchedulable() {
			continue
		}
		switch verdict := ti.checkDeps(stageSchedule, false); {
		case verdict.newState != TaskAbsent:
			changes = append(changes, stateChange{ti, verdict})
		case verdict.isMet():
			readyInstances = append(readyInstances, ti)
		}
	}
	run.firstPending, run.lastPending, s.readyBuffer = 0, 0, readyInstances
	return readyInstances, applyStateChanges(changes)
}

// hasRunnableInstance implements Airflow's deadlock check. It applies the trigger rules of all unfinished instances up
// to the first whose dependencies are met.
func (d *dag) hasRunnableInstance(run *DagRun) (isMet bool) {
	var changes []stateChange
	for i := 0; i < len(run.Tasks) && !isMet; i++ {
		if ti := &run.Tasks[i]; ti.State.IsUnfinished() {
			verdict := ti.checkDeps(stageDeadlock, false)
			isMet = verdict.isMet()
			if verdict.newState != TaskAbsent {
				changes = append(changes, stateChange{ti, verdict})
			}
		}
	}
	applyStateChanges(changes)
	return isMet
}

// endRun sets the final state of run. For a scheduled run it updates atMaxActiveRuns; for any other, the next parse
// does.
func (d *dag) endRun(run *DagRun, state RunState) {
	d.setRunState(run, state)
	switch {
	case d.sim.release.KeepsNextDagRunAtMaxActiveRuns:
		d.atMaxActiveRuns = d.hasMaxActiveRuns()
	case run.Type == Scheduled:
		d.calculateDagRunDateFields(run.Interval)
	}
}
