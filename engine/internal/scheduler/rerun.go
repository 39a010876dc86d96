package scheduler

import "cmp"

// BackfillSummary counts what one accepted backfill did with its logical dates.
type BackfillSummary struct {
	// EventIndex is an index into the scenario's events.
	EventIndex int
	DateCount  int
	// CreatedCount counts new runs, and RerunCount existing runs that it cleared or started a task in.
	CreatedCount, RerunCount int

	counted map[*DagRun]bool
}

func newBackfillSummary(event, dateCount int) *BackfillSummary {
	return &BackfillSummary{EventIndex: event, DateCount: dateCount, counted: map[*DagRun]bool{}}
}

func (b *BackfillSummary) recordCreated(run *DagRun) {
	b.counted[run] = true
	b.CreatedCount++
}

func (b *BackfillSummary) recordRerun(run *DagRun) {
	if b.counted[run] {
		return
	}
	b.counted[run] = true
	b.RerunCount++
	run.recordRerun(ByBackfill)
	run.originalReason, run.Reason = cmp.Or(run.originalReason, run.Reason), Backfilled
}

func (r *DagRun) recordRerun(cause Cause) {
	r.RerunCause, r.RerunAt, r.isModified = cause, r.dag.sim.instant, true
}

// IsRerun reports whether a clear, a mark or a backfill has made the run, or some of its tasks, run again.
func (r *DagRun) IsRerun() bool { return r.RerunCause != ByScheduler }

// FirstAttempt returns the run with the Type, Reason and RunAttempt that it had before any clear, mark or backfill.
func (r *DagRun) FirstAttempt() DagRun {
	first := *r
	first.Type, first.Reason = r.idType, cmp.Or(r.originalReason, r.Reason)
	if len(r.previousAttempts) > 0 {
		first.RunAttempt = r.previousAttempts[0]
	}
	first.StartedAt, first.startDateShift = first.StartedAt-first.startDateShift, 0
	first.previousAttempts, first.RerunCause, first.RerunAt = nil, ByScheduler, 0
	return first
}

// FirstAttempts returns Runs, with the same indices, with each run replaced by its FirstAttempt.
func (h *History) FirstAttempts() *Runs {
	if h.firstAttempts == nil {
		h.firstAttempts = &Runs{segments: make([]segment, 0, len(h.Runs.segments))}
		for _, s := range h.Runs.segments {
			if s.run != nil && s.run.isModified {
				s.run = new(s.run.FirstAttempt())
			}
			h.firstAttempts.appendSegment(s)
		}
	}
	return h.firstAttempts
}

// GetExecutedRun returns the run at index as it last executed. An Airflow 2 backfill rewrites the type and the
// timestamps of the runs in its range even if it reruns none of their tasks; those runs keep their first attempt.
func GetExecutedRun(runs *Runs, index int) DagRun {
	run := runs.At(index)
	if run.Reason != Backfilled && !run.IsRerun() {
		return run.FirstAttempt()
	}
	return run
}
