package scheduler

// TaskState is the state of a task instance.
type TaskState uint8

// The states. Those from TaskSuccess on are finished.
const (
	TaskAbsent TaskState = iota // the run has no instance of the task
	TaskNoStatus
	TaskScheduled
	TaskQueued
	TaskRunning
	TaskUpForRetry
	TaskUpForReschedule
	TaskDeferred
	TaskSuccess
	TaskFailed
	TaskUpstreamFailed
	TaskSkipped
	TaskRemoved
)

var taskStateNames = [...]string{
	"",
	"",
	"scheduled",
	"queued",
	"running",
	"up_for_retry",
	"up_for_reschedule",
	"deferred",
	"success",
	"failed",
	"upstream_failed",
	"skipped",
	"removed",
}

// String returns Airflow's name for the state, or "" for None.
func (s TaskState) String() string { return taskStateNames[s] }

// IsUnfinished reports whether the instance exists and has not finished.
func (s TaskState) IsUnfinished() bool { return s != TaskAbsent && s < TaskSuccess }

// IsFailedState reports whether the state is failed or upstream_failed.
func (s TaskState) IsFailedState() bool { return s == TaskFailed || s == TaskUpstreamFailed }

func (s TaskState) isSuccessState() bool { return s == TaskSuccess || s == TaskSkipped }

func (s TaskState) isSchedulable() bool {
	return s == TaskNoStatus || s == TaskUpForRetry || s == TaskUpForReschedule
}

func (s TaskState) holdsSlot() bool { return s == TaskQueued || s == TaskRunning }

// TaskInstance is one task in one run, with its state history.
type TaskInstance struct {
	// Node is the task as of the creation or last clear of the instance. It determines the pool and priority.
	Node  *Node
	State TaskState

	// isPending is true while the instance is in its run's pending list. nextPending is then its successor, as
	// taskCounters.firstPending is encoded.
	isPending bool
	// blockerOffset is where findUnmetInstance last found an instance, and where it searches first.
	blockerOffset uint16
	nextPending   int32
	run           *DagRun
	executor      *executor
	// operatorTry is the last try that executed a sensor or a trigger, or nil.
	operatorTry *operatorTry
	upstream    upstreamTIStates
	// lastChange is one more than the index of its last change in the run's log.
	lastChange                           int32
	tryNumber, maxTries, startedTryCount int32
}

// Run returns the run that the instance belongs to.
func (ti *TaskInstance) Run() *DagRun { return ti.run }

// currentNode returns the task in the run's DAG version, or nil if an edit has removed it.
func (ti *TaskInstance) currentNode() *Node { return ti.run.Version.Graph.Nodes[ti.Node.Index] }

// History returns the history of the instance's DAG.
func (ti *TaskInstance) History() *History { return ti.run.dag.History }
