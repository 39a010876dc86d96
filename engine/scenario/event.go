package scenario

import (
	"cmp"
	"slices"

	"github.com/dagtime/dagtime/engine/internal/tz"
)

// Action is the type of an event.
type Action string

// The values of Action.
const (
	Pause       Action = "pause"
	Unpause     Action = "unpause"
	Drain       Action = "drain"
	Trigger     Action = "trigger"
	Edit        Action = "edit"
	Clear       Action = "clear"
	MarkSuccess Action = "mark_success"
	MarkFailed  Action = "mark_failed"
	Backfill    Action = "backfill"
)

// Via is the interface through which a run is triggered.
type Via string

// The values of Via.
const (
	ViaCLI Via = "cli"
	ViaUI  Via = "ui" // the UI and the REST API
)

// Event is a user operation on a DAG. Action determines which other fields apply.
type Event struct {
	At     tz.Instant
	Action Action
	DagID  string

	// LogicalDate and RunID are the arguments of a trigger, or select the run to clear or mark.
	LogicalDate *tz.Instant
	RunID       string
	TaskID      string
	// Via is empty if it is omitted, which means ViaCLI.
	Via Via
	// ExcludeDownstream is "downstream": false.
	ExcludeDownstream bool

	// EditedDAG is the complete DAG after this edit and all earlier edits. EditedKeys are the keys of "set".
	EditedDAG  *DAG
	EditedKeys []string

	Backfill BackfillOptions
}

// BackfillOptions are the flags of a backfill command.
type BackfillOptions struct {
	StartDate, EndDate             tz.Instant
	RunBackwards                   bool
	ResetDagruns, RerunFailedTasks bool
	// Reprocess is empty if the flag is omitted.
	Reprocess     ReprocessBehavior
	MaxActiveRuns *int
}

// ReprocessBehavior selects the existing runs that a backfill reruns.
type ReprocessBehavior string

// The values of --reprocess-behavior.
const (
	ReprocessNone      ReprocessBehavior = "none"
	ReprocessFailed    ReprocessBehavior = "failed"
	ReprocessCompleted ReprocessBehavior = "completed"
)

// The valid values of an event's enumerated fields.
var (
	Actions            = []Action{Pause, Unpause, Trigger, Edit, Clear, MarkSuccess, MarkFailed, Backfill, Drain}
	Vias               = []Via{ViaCLI, ViaUI}
	ReprocessBehaviors = []ReprocessBehavior{ReprocessNone, ReprocessFailed, ReprocessCompleted}
)

// Keys returns the JSON keys that an event with this action accepts in addition to at, do and dag_id.
func (a Action) Keys() []string { return actionKeys[a] }

var actionKeys = map[Action][]string{
	Trigger:     {"logical_date", "run_id", "via"},
	Edit:        {"set"},
	Clear:       {"logical_date", "run_id", "task_id", "downstream"},
	MarkSuccess: {"logical_date", "run_id", "task_id"},
	MarkFailed:  {"logical_date", "run_id", "task_id"},
	Backfill: {
		"start_date", "end_date", "run_backwards", "reset_dagruns", "rerun_failed_tasks", "reprocess_behavior",
		"max_active_runs",
	},
}

// SortEditIndices returns the indices of the edit events in chronological order.
func SortEditIndices(events []Event) []int {
	var order []int
	for i := range events {
		if events[i].Action == Edit {
			order = append(order, i)
		}
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(events[a].At, events[b].At) })
	return order
}
