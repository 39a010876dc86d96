package scheduler

// failTry ends the try of ti with a failure, and applies fail_fast if it is the last.
func (ti *TaskInstance) failTry(canRetry bool) {
	if canRetry {
		ti.handleFailure(ByTry)
	} else {
		ti.setState(TaskFailed, ByTry)
	}
	if ti.State == TaskFailed && ti.run.Version.DAG.FailFast {
		ti.run.stopOtherTasks()
	}
}

// stopOtherTasks implements fail_fast: running instances fail, and all others that are not success or failed are
// skipped. It leaves teardown tasks alone.
func (r *DagRun) stopOtherTasks() {
	r.isExternallyChanged = true
	for i := range r.Tasks {
		if node := r.Version.Graph.Nodes[i]; node != nil && node.IsTeardown {
			continue
		}
		switch ti := &r.Tasks[i]; ti.State {
		case TaskAbsent, TaskSuccess, TaskFailed:
		case TaskRunning:
			ti.setState(TaskFailed, ByFailFast)
		default:
			ti.setState(TaskSkipped, ByFailFast)
		}
	}
}

// pauseAfterFailures implements max_consecutive_failed_dag_runs. It checks the runs with the latest logical dates, of
// any type and state.
func (d *dag) pauseAfterFailures() {
	limit, listed := d.dagVersion.DAG.MaxConsecutiveFailedDagRuns, d.store.listed
	if limit == 0 || limit > len(listed) || d.paused || d.sim.isWarmingUp() {
		return
	}
	latest := listed[len(listed)-limit:]
	if spans := d.store.spans; len(spans) > 0 && spans[len(spans)-1].lastInterval().Start > latest[0].LogicalDate {
		return // A run in a span has succeeded.
	}
	for _, run := range latest {
		if run.State != RunFailed {
			return
		}
	}
	d.pause(PausedByFailures)
}
