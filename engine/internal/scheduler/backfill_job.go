package scheduler

import (
	"slices"

	"github.com/dagtime/dagtime/engine/internal/message"
	"github.com/dagtime/dagtime/engine/internal/timetable"
	"github.com/dagtime/dagtime/engine/internal/tz"
	"github.com/dagtime/dagtime/engine/scenario"
)

// backfillJob is Airflow 2's backfill: a process that runs beside the scheduler, with its own executor. It processes
// its dates in batches, limited by max_active_runs.
type backfillJob struct {
	dag     *dag
	summary *BackfillSummary
	options *scenario.BackfillOptions
	// remaining are the unfinished intervals, in processing order.
	remaining []timetable.DataInterval
	doneDates map[tz.Instant]bool
	batch     *backfillBatch
	// runs are the claimed runs that have not ended.
	runs      []*DagRun
	executor  executor
	startedAt tz.Instant
	endedAt   tz.Instant
	// claimedAt and claimSequence are Simulation.instant and Simulation.sequence at the last claimBatch.
	claimedAt     tz.Instant
	claimSequence int
}

// belongsToBackfillJob reports whether the scheduler ignores run because a backfill job, active or ended, owns it.
func (s *Simulation) belongsToBackfillJob(run *DagRun) bool {
	return !s.release.SchedulerRunsBackfills && run.Type == Backfill
}

func (d *dag) startBackfillJob(
	options *scenario.BackfillOptions, intervals []timetable.DataInterval, summary *BackfillSummary,
) message.Message {
	s := d.sim
	if options.ResetDagruns { // The command clears runs before it validates its options.
		d.resetDagRuns(options, summary)
	}
	isConflicting := func(run *DagRun) bool {
		return run.Type != Backfill && options.StartDate <= run.LogicalDate && run.LogicalDate <= options.EndDate
	}
	switch {
	case options.RunBackwards && d.dagVersion.Graph.dependsOnPast:
		return message.New("scheduler.backfill_backwards")
	case len(intervals) == 0:
		return message.New("scheduler.backfill_empty")
	case slices.ContainsFunc(d.defaultGroup().running, isConflicting):
		return message.New("scheduler.backfill_meets_running_run")
	case options.RunBackwards:
		slices.Reverse(intervals)
	}
	job := &backfillJob{
		dag: d, summary: summary, options: options, remaining: intervals, doneDates: map[tz.Instant]bool{},
		startedAt: s.instant, endedAt: tz.MaxInstant,
	}
	s.backfillJobs, d.backfillJobs = append(s.backfillJobs, job), append(d.backfillJobs, job)
	job.runIteration()
	return message.Message{}
}

// resetDagRuns implements --reset-dagruns: it clears every run in the date range of options.
func (d *dag) resetDagRuns(options *scenario.BackfillOptions, summary *BackfillSummary) {
	run, found := d.store.findFirstFrom(options.StartDate)
	for found && run.LogicalDate <= options.EndDate && d.sim.err == nil {
		cleared := d.loadMutableRun(run.LogicalDate)
		d.clearRun(cleared, ByBackfill)
		summary.recordRerun(cleared)
		run, found = d.store.findFirstFrom(run.LogicalDate + 1)
	}
}

func (job *backfillJob) isActiveAt(t tz.Instant) bool { return job.startedAt <= t && t < job.endedAt }

func (job *backfillJob) hasEnded() bool { return job.endedAt != tz.MaxInstant }

// runIteration executes one iteration of the job's loop. The scheduler executes one pass between two iterations.
func (job *backfillJob) runIteration() {
	if job.batch == nil {
		job.claimBatch()
		if job.batch == nil {
			return
		}
	} else if job.batch.isFinished() {
		job.endBatch()
		return
	}
	job.processBatch()
}

func (job *backfillJob) claimBatch() {
	d, s := job.dag, job.dag.sim
	job.claimedAt, job.claimSequence = s.instant, s.sequence
	freeCount := d.dagVersion.MaxActiveRuns
	running := map[tz.Instant]bool{}
	for _, run := range d.defaultGroup().running {
		if run.idType != Manual {
			freeCount--
		}
		if !job.doneDates[run.LogicalDate] && job.options.StartDate <= run.LogicalDate &&
			run.LogicalDate <= job.options.EndDate {
			running[run.LogicalDate] = true
		}
	}
	for i := 0; i < len(job.remaining) && (freeCount > 0 || len(running) > 0) && s.err == nil; i++ {
		interval := job.remaining[i]
		switch {
		case job.doneDates[interval.Start]:
		case running[interval.Start]: // It already counts towards max_active_runs.
			delete(running, interval.Start)
			job.claimRun(interval)
		case freeCount > 0:
			if job.claimRun(interval).idType != Manual {
				freeCount--
			}
		}
	}
}

// claimRun creates the run of interval, or converts the existing run with that date, in any state.
func (job *backfillJob) claimRun(interval timetable.DataInterval) *DagRun {
	d := job.dag
	run := d.loadMutableRun(interval.Start)
	if run == nil {
		run = d.addRun(d.newBackfillRun(interval), d.defaultGroup())
		job.summary.recordCreated(run)
	}
	d.convertToBackfill(run)
	d.setRunState(run, RunRunning)
	d.verifyIntegrity(run, ByBackfill)
	if job.batch == nil {
		job.batch = newBackfillBatch(d.dagVersion)
	}
	if !slices.Contains(job.runs, run) {
		job.runs = append(job.runs, run)
	}
	job.batch.addRun(run)
	return run
}

func (job *backfillJob) endBatch() {
	for len(job.remaining) > 0 && job.doneDates[job.remaining[0].Start] {
		job.remaining = job.remaining[1:]
	}
	switch b := job.batch; {
	case b.deadlocked:
		job.endJob(message.New("scheduler.backfill_deadlocked"))
	case b.firstFailure != nil:
		id, _ := b.firstFailure.run.ID()
		job.endJob(message.New("scheduler.backfill_failed", "task", b.firstFailure.Node.ID, "run", id))
	case len(job.remaining) == 0:
		job.endJob(message.Message{})
	}
	job.batch, job.dag.sim.changed = nil, true
}

func (job *backfillJob) endJob(rejection message.Message) {
	s := job.dag.sim
	job.endedAt = s.instant
	if !rejection.IsZero() {
		s.RejectedEvents = append(s.RejectedEvents, RejectedEvent{job.summary.EventIndex, rejection})
	}
	job.setUnclaimedStartDates()
}

// setUnclaimedStartDates sets StartedAt on the existing runs that the last claimBatch could not claim. Airflow does so
// in every iteration; doing it once has the same result and avoids quadratic time.
func (job *backfillJob) setUnclaimedStartDates() {
	for _, interval := range job.remaining {
		run := job.dag.loadMutableRun(interval.Start)
		if run != nil && run.CreatedAt <= job.claimedAt && run.startSequence <= job.claimSequence &&
			(run.State != RunQueued || run.changeSequence <= job.claimSequence) && !job.doneDates[interval.Start] {
			if run.State != RunQueued {
				run.startDateShift += job.claimedAt - run.StartedAt
			}
			run.StartedAt, run.isModified = job.claimedAt, true
		}
	}
}
