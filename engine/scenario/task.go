package scenario

import (
	"encoding/json"

	"github.com/dagtime/dagtime/engine/internal/tz"
)

// Task contains the arguments of an operator and its simulated behaviour. Durations are in seconds.
type Task struct {
	ID                               string
	Upstream                         []string
	Duration                         int
	DependsOnPast, WaitForDownstream bool
	PriorityWeight                   int
	WeightRule                       WeightRule
	Pool                             string
	PoolSlots                        int
	TriggerRule                      TriggerRule
	Retries, RetryDelay              int
	MaxActiveTIsPerDAG               *int
	Outlets                          []string
	Fails                            []Failure

	// StartDate and EndDate are the task's own, or those of default_args. They are in the DAG's Timezone.
	StartDate, EndDate *Date
	MaxRetryDelay      *int
	// ExecutionTimeout is not simulated. See DAG.ListCaveats.
	ExecutionTimeout *int

	// Operator is nil for a plain task.
	Operator *Operator
	// Assume is the outcome that the user selected for runs in which the operator's function cannot be evaluated:
	// AssumeRun alone, AssumeSkip alone, or the ids that a branch follows. If it is empty, no task is skipped.
	Assume []string
	// MappedCount is the number of instances of a mapped task, or nil if the task is not mapped.
	MappedCount *int
	// OnFailureFailDagrun applies to a teardown task, whose TriggerRule is normally AllDoneSetupSuccess.
	IsSetup, IsTeardown, OnFailureFailDagrun bool

	// Templates are the Jinja sources among the operator's arguments.
	Templates []string
	// Params and Attributes are JSON objects that may contain UnknownMarker. Templates read Attributes as task.NAME.
	Params, Attributes json.RawMessage
	// ContextKeys are the context keys that the task's Python callable reads.
	ContextKeys []string
	// ContextUses locate the reads of those ContextKeys that some release lacks.
	ContextUses []SourceName

	// File and Line locate the definition of an imported task. File is empty for the DAG's own file.
	File string
	Line int
}

// DefaultPool is the name of Airflow's built-in pool.
const DefaultPool = "default_pool"

// NewTask returns a task with the given id and default values.
func NewTask(id string) Task {
	return Task{
		ID: id, Duration: 60, PriorityWeight: 1, WeightRule: Downstream, Pool: DefaultPool, PoolSlots: 1,
		TriggerRule: AllSuccess, RetryDelay: 300,
	}
}

func (t *Task) getDefaultTriggerRule() TriggerRule {
	if t.IsTeardown {
		return AllDoneSetupSuccess
	}
	return AllSuccess
}

// CountTaskInstances returns the number of task instances in one run of tasks. An empty mapping has one instance.
func CountTaskInstances(tasks []Task) (count int) {
	for i := range tasks {
		count += max(ValueOr(tasks[i].MappedCount, 1), 1)
	}
	return count
}

// Failure selects the tries of a task that fail: those that start in [From, Until) or, if LogicalDate is set, the first
// Tries tries in that run (all if Tries is nil).
type Failure struct {
	From, Until tz.Instant
	LogicalDate *tz.Instant
	Tries       *int
}

// WeightRule selects the tasks whose priority_weight is added to that of a task.
type WeightRule string

// Airflow's weight rules.
const (
	Downstream WeightRule = "downstream"
	Upstream   WeightRule = "upstream"
	Absolute   WeightRule = "absolute"
)

// TriggerRule is the condition on upstream task states under which a task runs.
type TriggerRule string

// Airflow's trigger rules.
const (
	AllSuccess              TriggerRule = "all_success"
	AllFailed               TriggerRule = "all_failed"
	AllDone                 TriggerRule = "all_done"
	AllSkipped              TriggerRule = "all_skipped"
	AllDoneMinOneSuccess    TriggerRule = "all_done_min_one_success"
	AllDoneSetupSuccess     TriggerRule = "all_done_setup_success"
	Always                  TriggerRule = "always"
	OneSuccess              TriggerRule = "one_success"
	OneFailed               TriggerRule = "one_failed"
	OneDone                 TriggerRule = "one_done"
	NoneFailed              TriggerRule = "none_failed"
	NoneFailedMinOneSuccess TriggerRule = "none_failed_min_one_success"
	NoneSkipped             TriggerRule = "none_skipped"
)

// The valid values of a task's enumerated fields.
var (
	WeightRules  = []WeightRule{Downstream, Upstream, Absolute}
	TriggerRules = []TriggerRule{
		AllSuccess, AllFailed, AllDone, AllSkipped, AllDoneMinOneSuccess, Always,
		OneSuccess, OneFailed, OneDone, NoneFailed, NoneFailedMinOneSuccess, NoneSkipped, AllDoneSetupSuccess,
	}
	// RenamedTriggerRules maps the deprecated names that Airflow 2 accepts to their replacements.
	RenamedTriggerRules = map[string]TriggerRule{"dummy": Always, "none_failed_or_skipped": NoneFailedMinOneSuccess}
)
