package scheduler

import (
	"slices"

	"github.com/dagtime/dagtime/engine/internal/message"
	"github.com/dagtime/dagtime/engine/internal/tz"
	"github.com/dagtime/dagtime/engine/scenario"
)

// OperatorOutcome is how a try of a sensor or a TriggerDagRunOperator ended. Its value is part of a message id.
type OperatorOutcome string

// The values of OperatorOutcome. It is empty if the operator has not executed, or if its try was ended externally.
const (
	OperatorWaiting  OperatorOutcome = "waiting"
	SensorPassed     OperatorOutcome = "passed"
	SensorTimedOut   OperatorOutcome = "timed_out"
	SensorSawFailure OperatorOutcome = "failed_states"
	SensorSawSkip    OperatorOutcome = "skipped_states"
	// OperatorRaised means that an argument raised an exception, or that Airflow rejected the triggered run.
	OperatorRaised OperatorOutcome = "raised"
	// OperatorAssumed means that the task succeeded after its duration, because its condition cannot be computed.
	OperatorAssumed OperatorOutcome = "assumed"
	RunTriggered    OperatorOutcome = "triggered"
	RunReset        OperatorOutcome = "reset"
	RunExists       OperatorOutcome = "exists"
	ChildSucceeded  OperatorOutcome = "child_succeeded"
	ChildFailed     OperatorOutcome = "child_failed"
)

// OperatorResult describes one try of a sensor or a TriggerDagRunOperator.
type OperatorResult struct {
	Outcome OperatorOutcome
	// Target is the sensed or triggered DAG, or nil if there is none in the scenario.
	Target *History
	// Dates are the requested logical dates of Target.
	Dates []tz.Instant
	// Run is the triggered, reset or conflicting run.
	Run *DagRun
	// Until is the instant that a sensor waits for, or tz.Unset. Deadline is its timeout, or tz.MaxInstant.
	Until, Deadline tz.Instant
	// At is when the try ended, or tz.MaxInstant.
	At tz.Instant
	// Reason is the cause of OperatorRaised.
	Reason message.Message
}

// OperatorCaveat is an assumption that the simulation made about a task.
type OperatorCaveat struct {
	TaskID  string
	Message message.Message
}

// OperatorResultAt returns the state at t of the last try that had started by then. Past runs that were not simulated
// have none.
func (ti *TaskInstance) OperatorResultAt(t tz.Instant) OperatorResult {
	try := ti.findOperatorTry(t)
	if try == nil {
		return OperatorResult{Until: tz.Unset, Deadline: tz.MaxInstant, At: tz.MaxInstant}
	}
	result := try.OperatorResult
	if t < result.At || result.At == tz.MaxInstant {
		result.Outcome, result.At = OperatorWaiting, tz.MaxInstant
		if try.isInterruptedAt(t) {
			result.Outcome = ""
		}
	}
	return result
}

func (ti *TaskInstance) findOperatorTry(t tz.Instant) *operatorTry {
	try := ti.operatorTry
	for try != nil && try.startedAt > t {
		try = try.previous
	}
	return try
}

// isInterruptedAt reports whether the instance has left the states of a try between the start of try and t.
func (try *operatorTry) isInterruptedAt(t tz.Instant) bool {
	run := try.ti.run
	for index := try.ti.lastChange; index > try.firstChange; index = run.log[index-1].previous {
		if change := run.getChange(index); change.At <= t && !change.To.continuesTry() {
			return true
		}
	}
	return false
}

// continuesTry reports whether a change to the state leaves a started try open.
func (s TaskState) continuesTry() bool { return s == TaskScheduled || s.holdsSlot() || s.isSuspended() }

// isSuspended reports whether the try is open but has released its slot.
func (s TaskState) isSuspended() bool { return s == TaskUpForReschedule || s == TaskDeferred }

// appendResumableTries is AppendTries for an instance whose tries can span several stays on a worker.
func (ti *TaskInstance) appendResumableTries(tries []Try) []Try {
	isOpen := false
	for _, change := range ti.ListChanges() {
		switch {
		case !isOpen && change.To == TaskRunning:
			tries, isOpen = append(tries, Try{change.At, tz.Unset, TaskRunning}), true
		case isOpen && !change.To.continuesTry():
			last := &tries[len(tries)-1]
			last.EndedAt, last.Outcome, isOpen = change.At, change.To, false
		}
	}
	return tries
}

// addOperatorCaveat records text, unless the task already has a caveat with the same message id.
func (d *dag) addOperatorCaveat(taskID string, text message.Message) {
	isSame := func(caveat OperatorCaveat) bool { return caveat.TaskID == taskID && caveat.Message.ID == text.ID }
	if !slices.ContainsFunc(d.OperatorCaveats, isSame) {
		d.OperatorCaveats = append(d.OperatorCaveats, OperatorCaveat{taskID, text})
	}
}

// CanHaveState is false for a state that needs an edit, a mode or an operator that the DAG does not have.
func (h *History) CanHaveState(state TaskState) bool {
	if !state.isSuspended() {
		return state != TaskRemoved || len(h.Versions) > 1
	}
	for _, version := range h.Versions {
		for _, node := range version.Graph.Order {
			if operator := node.Operator; operator != nil && (state == TaskDeferred && operator.Deferrable ||
				state == TaskUpForReschedule && operator.Mode == scenario.RescheduleMode) {
				return true
			}
		}
	}
	return false
}
