package scheduler

import (
	"cmp"
	"slices"

	"github.com/dagtime/dagtime/engine/internal/timetable"
	"github.com/dagtime/dagtime/engine/internal/tz"
)

// History is the simulation result for one DAG.
type History struct {
	ID string
	// Runs are in the order of run_after, then of run_id.
	Runs *Runs
	// RunningSince is when an already_running DAG was unpaused, and otherwise tz.Unset. FirstIndex is then
	// the index of the first run that is due at or after the scenario's From, and otherwise 0.
	RunningSince tz.Instant
	FirstIndex   int
	// Versions contains the first deployed version, then one for each edit.
	Versions []*DagVersion
	// TaskKeys contains the task instances of the first version in file order, then those that edits add. TaskIDs
	// contains the result of TaskKey.String for each.
	TaskKeys []TaskKey
	TaskIDs  []string
	Pauses   []Pause
	// Drains are the periods in which the DAG was draining.
	Drains           []Pause
	SchedulingErrors []SchedulingError
	OperatorCaveats  []OperatorCaveat
	// NextRunInfo is the next run at the end of the simulation, or the reason for none. It is stale if AtMaxActiveRuns
	// is true.
	NextRunInfo     timetable.DagRunInfo
	AtMaxActiveRuns bool

	store             runStore
	gaps              []gap
	duplicateDateRuns map[timetable.DataInterval]*DagRun
	skipped           *Runs
	// past is nil unless the DAG is already running.
	past          *pastRuns
	firstAttempts *Runs
	// spansDisabled is set for a DAG that an operator triggers, and lets tests compare spans with stepwise simulation.
	spansDisabled bool
}

// Pause is a period in which the DAG was paused. Until is tz.MaxInstant if it is never unpaused.
type Pause struct {
	From, Until tz.Instant
	Cause       PauseCause
}

// PauseCause is the reason why a DAG was paused.
type PauseCause uint8

// The causes of a pause.
const (
	PausedByEvent    PauseCause = iota
	PausedByFailures            // max_consecutive_failed_dag_runs
	PausedByDrain               // the last run of a draining DAG has finished
	Draining                    // the cause of each element of History.Drains
)

// SchedulingError is an Airflow error that stops the DAG's scheduling, temporarily or permanently.
type SchedulingError struct {
	Kind SchedulingErrorKind
	At   tz.Instant
	// LogicalDate is the date that the timetable returns repeatedly, for TimetableStalls.
	LogicalDate tz.Instant
}

// SchedulingErrorKind classifies a SchedulingError.
type SchedulingErrorKind string

// The values of SchedulingErrorKind.
const (
	TimetableStalls SchedulingErrorKind = "stalls" // it repeats a logical date that has a run
	TimetableRaises SchedulingErrorKind = "raises"
	RunIDRejected   SchedulingErrorKind = "run_id" // the partition key has a character that a run id cannot have
)

// VersionAt returns the version that is deployed at t, or the first version if t is earlier.
func (h *History) VersionAt(t tz.Instant) *DagVersion {
	index := len(h.Versions) - 1
	for index > 0 && h.Versions[index].DeployedAt > t {
		index--
	}
	return h.Versions[index]
}

// IsPausedAt reports whether the DAG is paused after the events at t are applied.
func (h *History) IsPausedAt(t tz.Instant) bool {
	return slices.ContainsFunc(h.Pauses, func(p Pause) bool { return p.From <= t && t < p.Until })
}

// FindRun returns the run with logicalDate.
func (h *History) FindRun(logicalDate tz.Instant) (DagRun, bool) { return h.store.findRun(logicalDate) }

// FindPreviousSuccess returns the source of the prev_*_success values, or nil: the run with the latest earlier logical
// date among those that had succeeded at run.ExecutionStart.
func (h *History) FindPreviousSuccess(run *DagRun) *DagRun {
	executionStart := run.ExecutionStart()
	return h.store.findLastBefore(run.LogicalDate, func(other *DagRun) bool {
		return other.State == RunSuccess &&
			(other.EndedAt < executionStart ||
				other.EndedAt == executionStart && other.endSequence <= run.startSequence)
	})
}

// ExecutionStart returns the instant at which templates are rendered: the later of StartedAt and the logical date. It
// returns tz.Unset if the run has not started.
func (r *DagRun) ExecutionStart() tz.Instant {
	if !r.StartedAt.IsSet() {
		return tz.Unset
	}
	return max(r.StartedAt, truncateToSecond(r.LogicalDate))
}

// FindFirstFrom returns the run with the earliest logical date at or after logicalDate.
func (h *History) FindFirstFrom(logicalDate tz.Instant) (DagRun, bool) {
	return h.store.findFirstFrom(logicalDate)
}

// FindLastBefore returns the accepted run with the latest logical date before logicalDate, or nil.
func (h *History) FindLastBefore(logicalDate tz.Instant, accept func(*DagRun) bool) *DagRun {
	return h.store.findLastBefore(logicalDate, accept)
}

// ListRunsWithTasks lists the runs that have task instances, by Date.
func (h *History) ListRunsWithTasks() []*DagRun {
	runs := slices.DeleteFunc(slices.Clone(h.store.listed), func(run *DagRun) bool { return run.Tasks == nil })
	slices.SortStableFunc(runs, func(a, b *DagRun) int { return cmp.Compare(a.Date(), b.Date()) })
	return runs
}
