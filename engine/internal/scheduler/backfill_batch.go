package scheduler

import (
	"cmp"
	"slices"

	"github.com/dagtime/dagtime/engine/internal/message"
)

// backfillBatch is a backfill job's in-memory state of the claimed instances. It lags behind the database.
type backfillBatch struct {
	// order is the order in which tasks are processed. toRun contains the instances to start, by task index.
	order        []*Node
	toRun        [][]*TaskInstance
	waitingCount int
	// running are submitted to the executor. queued is the subset that has no executor slot yet.
	running, queued []*TaskInstance
	firstFailure    *TaskInstance
	deadlocked      bool
	// idleSequence is Simulation.sequence at the last iteration that changed nothing.
	idleSequence int
}

func newBackfillBatch(dagVersion *DagVersion) *backfillBatch {
	g := dagVersion.Graph
	// Airflow iterates over the file's tasks repeatedly, emitting each task whose upstream tasks are emitted.
	pass := make([]int, len(g.Nodes))
	for _, node := range g.Order {
		for _, parent := range node.Parents {
			pass[node.Index] = max(pass[node.Index], pass[parent.Index])
			if parent.fileIndex > node.fileIndex {
				pass[node.Index] = max(pass[node.Index], pass[parent.Index]+1)
			}
		}
	}
	order := slices.Clone(g.Order)
	slices.SortFunc(order, func(a, b *Node) int { return cmp.Or(pass[a.Index]-pass[b.Index], a.fileIndex-b.fileIndex) })
	return &backfillBatch{order: order, toRun: make([][]*TaskInstance, len(g.Nodes))}
}

func (b *backfillBatch) isFinished() bool {
	return b.deadlocked || b.waitingCount == 0 && len(b.running) == 0
}

func (b *backfillBatch) addRun(run *DagRun) {
	for i := range run.Tasks {
		if ti := &run.Tasks[i]; ti.State == TaskScheduled || ti.State == TaskQueued {
			ti.setState(TaskNoStatus, ByBackfill)
		}
	}
	readyInstances, _ := run.dag.findReadyInstances(run)
	for _, ti := range readyInstances {
		ti.markScheduled(ByBackfill)
	}
	for _, node := range b.order {
		b.addInstance(&run.Tasks[node.Index])
	}
}

func (b *backfillBatch) addInstance(ti *TaskInstance) {
	b.toRun[ti.Node.Index] = append(b.toRun[ti.Node.Index], ti)
	b.waitingCount++
}

// processBatch starts the ready instances, collects the ended ones, and updates the states of the runs.
func (job *backfillJob) processBatch() {
	b, s := job.batch, job.dag.sim
	if b.idleSequence == s.sequence {
		return
	}
	sequence, waiting, running := s.sequence, b.waitingCount, len(b.running)
	blockedCount := job.startReadyInstances()
	job.fillExecutor()
	b.deadlocked = blockedCount > 0 && blockedCount == b.waitingCount && len(b.running) == 0
	b.running = slices.DeleteFunc(b.running, b.handleInstanceEnd)
	job.runs = slices.DeleteFunc(job.runs, job.updateRunState)
	if s.sequence != sequence || b.waitingCount != waiting || len(b.running) != running || b.isFinished() {
		s.changed = true
	} else {
		b.idleSequence = sequence
	}
}

// startReadyInstances starts instances until one exceeds a concurrency limit. It returns the number that are blocked.
func (job *backfillJob) startReadyInstances() (blockedCount int) {
	b := job.batch
	for _, node := range b.order {
		list, keptCount := b.toRun[node.Index], 0
		for i, ti := range list {
			if kind := ti.checkDeps(stageQueue, false).failure; kind != "" {
				if kind == PoolMissing {
					job.endJob(message.New("scheduler.backfill_pool_missing", "pool", ti.Node.Pool().Name))
				}
				b.toRun[node.Index] = append(list[:keptCount], list[i:]...)
				return blockedCount
			}
			if !job.tryStartInstance(ti) {
				b.waitingCount--
				continue
			}
			list[keptCount], keptCount = ti, keptCount+1
			if ti.State != TaskUpForRetry && !ti.State.isSuspended() {
				blockedCount++
			}
		}
		b.toRun[node.Index] = list[:keptCount]
	}
	return blockedCount
}

// tryStartInstance queues ti if its dependencies are met, and reports whether it is still waiting.
func (job *backfillJob) tryStartInstance(ti *TaskInstance) (isWaiting bool) {
	b := job.batch
	if ti.State.IsFailedState() && job.options.RerunFailedTasks {
		ti.markScheduled(ByBackfill)
		job.reopenRun(ti.run)
	}
	if !ti.State.IsUnfinished() {
		return !b.handleInstanceEnd(ti)
	}
	switch verdict := ti.checkDeps(stageBackfill, job.ignoresPast(ti.run)); {
	case verdict.newState != TaskAbsent:
		// The job collects upstream_failed in this iteration, but skipped only in the next.
		ti.setState(verdict.newState, verdict.getCause())
		return verdict.newState == TaskSkipped || !b.handleInstanceEnd(ti)
	case !verdict.isMet() || ti.State.holdsSlot() || ti.run.State != RunRunning:
		return true
	case ti.State != TaskScheduled && ti.State != TaskUpForReschedule:
		ti.tryNumber++
	}
	ti.setState(TaskQueued, ByBackfill)
	job.summary.recordRerun(ti.run)
	b.running, b.queued = append(b.running, ti), append(b.queued, ti)
	return false
}

// reopenRun resumes a run that ended while a concurrency limit delayed the rerun of its failed tasks.
func (job *backfillJob) reopenRun(run *DagRun) {
	if slices.Contains(job.runs, run) {
		return
	}
	job.runs = append(job.runs, run)
	if !run.IsActive() {
		attempt := run.RunAttempt
		job.dag.setRunState(run, RunRunning)
		run.previousAttempts = run.previousAttempts[:len(run.previousAttempts)-1]
		run.QueuedAt, run.StartedAt = attempt.QueuedAt, attempt.StartedAt
	}
}

func (job *backfillJob) ignoresPast(run *DagRun) bool {
	return run.LogicalDate == job.options.StartDate
}

func (job *backfillJob) fillExecutor() {
	b, s := job.batch, job.dag.sim
	slices.SortStableFunc(b.queued, func(a, b *TaskInstance) int {
		return cmp.Compare(b.Node.Priority, a.Node.Priority)
	})
	for ; len(b.queued) > 0 && job.executor.runningCount < s.parallelism(); b.queued = b.queued[1:] {
		if ti := b.queued[0]; ti.State == TaskQueued {
			s.startTry(ti, &job.executor, job.ignoresPast(ti.run))
		}
	}
}

// handleInstanceEnd reports whether ti has left the executor. If ti must run again, it is appended to toRun.
func (b *backfillBatch) handleInstanceEnd(ti *TaskInstance) bool {
	switch {
	case ti.State.holdsSlot():
		return false
	case ti.State == TaskNoStatus:
		ti.markScheduled(ByBackfill)
		b.addInstance(ti)
	case ti.State.IsUnfinished():
		b.addInstance(ti)
	case ti.State.IsFailedState() && b.firstFailure == nil:
		b.firstFailure = ti
	}
	return true
}

// updateRunState updates the state of run, and reports whether it has ended.
func (job *backfillJob) updateRunState(run *DagRun) bool {
	d := job.dag
	_, outcome := d.updateRunState(run)
	// A run without tasks is modeled as having one task that is blocked or ends immediately.
	isRunnable := checkLogicalDate(run, d.restriction.Latest, d.sim.instant) == ""
	if run.Tasks == nil && len(run.previousAttempts) == 0 && !isRunnable {
		outcome, job.batch.deadlocked = RunRunning, true
	}
	if outcome != run.State {
		d.setRunState(run, outcome)
	}
	job.doneDates[run.LogicalDate] = job.doneDates[run.LogicalDate] || outcome != RunRunning
	return outcome != RunRunning
}
