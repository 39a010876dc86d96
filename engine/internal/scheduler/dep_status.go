package scheduler

import "github.com/dagtime/dagtime/engine/internal/tz"

// DepKind identifies an unmet dependency. Its value is part of a message id.
type DepKind string

// Dependencies of the whole run. Each comment names the fields of DepStatus that are set.
const (
	DAGPaused         DepKind = "paused"
	FutureLogicalDate DepKind = "date_to_come"    // Until
	MaxActiveRuns     DepKind = "max_active_runs" // Limit, BlockingRun, Blocker
	// BackfillJobEnded means that the run belongs to an ended Airflow 2 backfill job, so the scheduler ignores it.
	BackfillJobEnded DepKind = "backfill_gone"
	// BackfillBatch means that an Airflow 2 backfill job has not yet processed the run or the task.
	BackfillBatch DepKind = "backfill_batch"
	RunEnded      DepKind = "run_ended"
)

// Dependencies of a task instance.
const (
	UpstreamTask            DepKind = "upstream"              // BlockingRun, Blocker
	DependsOnPast           DepKind = "depends_on_past"       // BlockingRun, Blocker
	WaitForDownstream       DepKind = "wait_for_downstream"   // BlockingRun, Blocker
	PreviousInstanceMissing DepKind = "past_instance_missing" // BlockingRun, which has no instance of the task
	RetryDelay              DepKind = "retry_delay"           // Until
	// AfterEndDate means that an Airflow 2 backfill created the instance for a date after the task's end_date.
	AfterEndDate DepKind = "after_end_date"
	// TriggerRuleUnmet means that the trigger rule fails although no upstream instance is unfinished.
	TriggerRuleUnmet DepKind = "rule_unmet"
	// taskRemoved means that an edit has removed the task. Snapshot does not report it.
	taskRemoved DepKind = "removed"
	// These finish the instance, so Snapshot does not report them either.
	previouslySkipped DepKind = "previously_skipped"
	setupUnsuccessful DepKind = "setup_unsuccessful"
	mappingEmpty      DepKind = "mapping_empty"
)

// Concurrency limits of a scheduled instance. Blocker, if set, occupies the slot.
const (
	PoolMissing        DepKind = "pool_missing"
	PoolTooSmall       DepKind = "pool_too_small"
	PoolFull           DepKind = "pool_full"
	Parallelism        DepKind = "parallelism"
	MaxActiveTasks     DepKind = "max_active_tasks"
	MaxActiveTIsPerDAG DepKind = "max_active_tis_per_dag"
	// Starved means that, in Airflow 3, BlockingRun is at max_active_tasks and fills the scheduler's query result.
	Starved DepKind = "starved"
)

// DepStatus is the unmet dependency of Instance, like Airflow's TIDepStatus. The zero value means that there is none.
type DepStatus struct {
	Kind        DepKind
	Instance    *TaskInstance
	BlockingRun *DagRun
	Blocker     *TaskInstance
	// Target is the DAG that a sensor or a trigger waits for.
	Target *History
	Until  tz.Instant
	Limit  int
	// BlockerQueuedFirst is true if Blocker got its slot while Instance was already waiting for one.
	BlockerQueuedFirst bool
	// IsTied is true if both had the same priority and logical date. The database then decides the order,
	// so real Airflow may differ.
	IsTied bool
	// IsOutOfOrder is true if Instance preceded Blocker by priority and logical date.
	IsOutOfOrder bool
}
