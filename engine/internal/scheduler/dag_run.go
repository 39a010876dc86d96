package scheduler

import (
	"github.com/dagtime/dagtime/engine/internal/timetable"
	"github.com/dagtime/dagtime/engine/internal/tz"
)

// RunType is Airflow's run_type.
type RunType string

// The run types.
const (
	Scheduled         RunType = "scheduled"
	Manual            RunType = "manual"
	Backfill          RunType = "backfill"
	DatasetTriggered  RunType = "dataset_triggered"
	AssetTriggered    RunType = "asset_triggered"
	OperatorTriggered RunType = "operator_triggered"
)

// RunState is the state of a run. It is empty for a skipped interval.
type RunState string

// The states of a run.
const (
	RunQueued  RunState = "queued"
	RunRunning RunState = "running"
	RunSuccess RunState = "success"
	RunFailed  RunState = "failed"
)

// Reason is the cause of a run's creation time, or of an interval being skipped.
type Reason string

// The values of Reason.
const (
	OnTime  Reason = "on_time"
	CatchUp Reason = "catch_up"
	// Late marks an overdue run that is not a catch-up run: the latest missed one with catchup=False, or that of @once.
	Late       Reason = "late"
	Triggered  Reason = "manual"
	Backfilled Reason = "backfill"
	AssetReady Reason = "asset"

	SkippedWithoutCatchup Reason = "skipped_catchup"
	SkippedByDynamicStart Reason = "skipped_moving_start"
	SkippedDuplicateDate  Reason = "skipped_date_taken"
	// SkippedAfterManualRun marks an interval that catchup omits because planning resumed from a manual run's interval.
	SkippedAfterManualRun Reason = "skipped_after_manual_run"
)

// Failure is the cause of a run's failed state.
type Failure string

// The values of Failure.
const (
	LeafFailed Failure = "leaf_failed"
	TimedOut   Failure = "timed_out"
	Deadlocked Failure = "deadlocked"
)

// RunAttempt is one execution of a run, from queued to its end, in whole seconds. Clearing a finished run starts
// another.
type RunAttempt struct {
	State                        RunState
	Failure                      Failure
	QueuedAt, StartedAt, EndedAt tz.Instant
	// startDateShift is the duration that an Airflow 2 backfill has added to StartedAt.
	startDateShift tz.Instant
}

// DagRun is a DAG run at the end of the simulation. An instant that Airflow leaves null is tz.Unset. An instant with a
// fraction of a second comes from the scheduler's clock: its whole seconds are exact, and its fraction is a
// placeholder.
type DagRun struct {
	// Version is the DAG version last applied to the run.
	Version     *DagVersion
	Type        RunType
	Reason      Reason
	LogicalDate tz.Instant
	Interval    timetable.DataInterval
	RunAfter    tz.Instant
	CreatedAt   tz.Instant
	RunAttempt
	// Tasks is indexed as History.TaskIDs is. It is nil for a run of a DAG without tasks, and for a past run
	// until History.WithTasks is called.
	Tasks []TaskInstance
	// RerunAt is when a clear, a mark or a backfill last made it run again, if IsRerun.
	RerunAt    tz.Instant
	RerunCause Cause
	// IsTriggeredFromUI is true for a manual run from the UI or the REST API.
	IsTriggeredFromUI bool

	// IsTriggeredByOperator is true if a TriggerDagRunOperator created the run, whatever its Type.
	IsTriggeredByOperator bool

	isPast, isModified bool
	// isFirstInBackfill makes the first run of an Airflow 3 backfill ignore depends_on_past.
	isFirstInBackfill bool
	// partitioned is the timetable that gave the run its partitionDate, or nil.
	partitioned   *timetable.Partitioned
	partitionDate tz.Instant
	// prototype supplies the task instances of a past run in a span.
	prototype *DagRun
	// originalReason is set once a backfill has replaced Reason.
	originalReason Reason

	// The run_id is explicitID if set. Otherwise it is formatted from idType, the original run type, and idDate.
	explicitID string
	idType     RunType
	idDate     tz.Instant
	// These values of Simulation.sequence order the changes within one instant.
	startSequence, endSequence, changeSequence int
	index                                      int32
	previousAttempts                           []RunAttempt

	taskCounters
	// verifiedVersion is the last DAG version for which verifyIntegrity has run.
	verifiedVersion *DagVersion
	group           *runGroup
	// ordinal is the run's index in an Airflow 3 backfill.
	ordinal      int
	backfilledAt tz.Instant
}

// AttemptAt returns the run's attempt as of t. Its State is empty if t is before the run was created.
func (r *DagRun) AttemptAt(t tz.Instant) RunAttempt {
	attempt := r.RunAttempt
	for i := len(r.previousAttempts) - 1; i >= 0 && attempt.QueuedAt > t; i-- {
		attempt = r.previousAttempts[i]
	}
	switch {
	case attempt.QueuedAt > t || attempt.State == "":
		return RunAttempt{QueuedAt: tz.Unset, StartedAt: tz.Unset, EndedAt: tz.Unset}
	case attempt.EndedAt.IsSet() && attempt.EndedAt <= t:
		return attempt
	case attempt.State == RunQueued || attempt.StartedAt-attempt.startDateShift > t:
		return RunAttempt{State: RunQueued, QueuedAt: attempt.QueuedAt, StartedAt: tz.Unset, EndedAt: tz.Unset}
	}
	return RunAttempt{
		State:     RunRunning,
		QueuedAt:  attempt.QueuedAt,
		StartedAt: attempt.StartedAt - attempt.startDateShift,
		EndedAt:   tz.Unset,
	}
}

// TypeAt returns the run's type at t. It differs from Type before a backfill converts the run.
func (r *DagRun) TypeAt(t tz.Instant) RunType {
	if r.Type == Backfill && t < r.backfilledAt {
		return r.idType
	}
	return r.Type
}

// TaskStateAt returns the state at t of the instance with taskIndex.
func (r *DagRun) TaskStateAt(taskIndex int, t tz.Instant) TaskState {
	if r.prototype != nil && taskIndex < len(r.prototype.Tasks) {
		return r.prototype.Tasks[taskIndex].StateAt(min(t, r.EndedAt) - r.CreatedAt + r.prototype.CreatedAt)
	}
	if r.Tasks == nil {
		return TaskAbsent
	}
	return r.Tasks[taskIndex].StateAt(t)
}

// ID returns the run_id. Characters that Airflow takes from its clock or generates randomly are "?", and exact is then
// false.
func (r *DagRun) ID() (id string, exact bool) {
	text, exact := r.AppendID(make([]byte, 0, 48))
	return string(text), exact
}

// AppendID appends the result of ID to text.
func (r *DagRun) AppendID(text []byte) (_ []byte, exact bool) {
	if r.explicitID != "" {
		return append(text, r.explicitID...), true
	}
	text = tz.Wall(r.idDate).Append(append(append(text, r.idType...), "__"...))
	exact = r.idDate%tz.Second == 0
	if !exact {
		text = append(text, ".??????"...)
	}
	text = append(text, "+00:00"...)
	partition, hasPartition := r.GetPartition()
	switch {
	case hasPartition:
		return append(append(append(text, "__"...), partition.Key...), "__????????"...), false
	case r.idType == Manual && r.Version.IsPartitioned():
		return append(text, "__????????"...), false
	case !r.LogicalDate.IsSet() && (r.idType == AssetTriggered || r.Version.Scenario.Airflow.DatelessRunIDHasSuffix):
		return append(text, "_????????"...), false
	}
	return text, exact
}

// IsActive reports whether the run is queued or running.
func (a RunAttempt) IsActive() bool { return a.State == RunQueued || a.State == RunRunning }

// Date returns the logical date or, for a run without one, run_after, in whole seconds.
func (r *DagRun) Date() tz.Instant { return truncateToSecond(r.getReferenceDate()) }

func (r *DagRun) getReferenceDate() tz.Instant {
	if r.LogicalDate.IsSet() {
		return r.LogicalDate
	}
	return r.RunAfter
}

func (r *DagRun) isAutomated() bool { return r.Type == Scheduled || r.Type == Backfill }

// truncateToSecond rounds t down to a whole second. It preserves tz.Unset.
func truncateToSecond(t tz.Instant) tz.Instant {
	if !t.IsSet() {
		return t
	}
	return tz.Floor(t, tz.Second)
}
