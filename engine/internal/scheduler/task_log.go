package scheduler

import (
	"cmp"
	"slices"

	"github.com/dagtime/dagtime/engine/internal/tz"
)

// Cause is the origin of a Change.
type Cause uint8

// The values of Cause.
const (
	ByScheduler Cause = iota
	ByTry
	ByTriggerRule
	ByTimeout
	ByClear
	ByMark
	ByEdit
	ByBackfill
	// ByWorker means that the worker found unmet dependencies, which counts as a failure.
	ByWorker
	// ByFailFast means that another task of the run failed, in a DAG with fail_fast.
	ByFailFast
	// ByOperator means that a branch, a short circuit or a LatestOnlyOperator skipped the instance.
	ByOperator
	// BySetup means that a setup task failed or was skipped.
	BySetup
	// ByEmptyMapping means that the task is mapped over no values.
	ByEmptyMapping
)

var causeNames = [...]string{
	"scheduler", "try", "trigger_rule", "dagrun_timeout", "clear", "mark", "edit", "backfill", "worker", "fail_fast",
	"operator", "setup", "empty_mapping",
}

// String returns the name of the cause in message ids.
func (c Cause) String() string { return causeNames[c] }

// Change is one state transition of an instance.
type Change struct {
	At       tz.Instant
	From, To TaskState
	Cause    Cause

	// sequence orders the changes of all runs.
	sequence, previous int32
}

// logEntry is a Change in 16 bytes. The logs are a large part of a simulation's memory.
type logEntry struct {
	// packed contains At in whole seconds, then one byte each for From, To and Cause.
	packed             int64
	sequence, previous int32
}

const logTimeShift = 24

// appendChange logs a change of ti at the current instant.
func (s *Simulation) appendChange(ti *TaskInstance, to TaskState, cause Cause) {
	packed := int64(s.instant/tz.Second)<<logTimeShift | int64(ti.State)<<16 | int64(to)<<8 | int64(cause)
	ti.run.log = append(ti.run.log, logEntry{packed, int32(s.sequence), ti.lastChange})
	ti.State, ti.lastChange = to, int32(len(ti.run.log))
}

func (e *logEntry) getInstant() tz.Instant { return tz.Instant(e.packed>>logTimeShift) * tz.Second }

func (e *logEntry) getNewState() TaskState { return TaskState(e.packed >> 8) }

func (e *logEntry) shiftInstant(offset tz.Instant) {
	e.packed += int64(offset/tz.Second) << logTimeShift
}

// getChange returns the change at position, which is encoded as TaskInstance.lastChange is.
func (r *DagRun) getChange(position int32) Change {
	e := &r.log[position-1]
	return Change{e.getInstant(), TaskState(e.packed >> 16), e.getNewState(), Cause(e.packed), e.sequence, e.previous}
}

// Try is one attempt at a task. EndedAt is tz.Unset while it runs.
type Try struct {
	StartedAt, EndedAt tz.Instant
	// Outcome is the state of the instance after the try.
	Outcome TaskState
}

// changeAt returns the last change at or before t. If there is none, To is the initial state.
func (ti *TaskInstance) changeAt(t tz.Instant) Change {
	first := Change{To: ti.State, At: ti.run.CreatedAt}
	for position := ti.lastChange; position > 0; {
		change := ti.run.getChange(position)
		if change.At <= t {
			return change
		}
		first.To, position = change.From, change.previous
	}
	return first
}

// StateAt returns the state after all scheduler iterations at t.
func (ti *TaskInstance) StateAt(t tz.Instant) TaskState {
	if ti.run == nil || t < ti.run.CreatedAt {
		return TaskAbsent
	}
	return ti.changeAt(t).To
}

// ListChanges lists the instance's changes, oldest first.
func (ti *TaskInstance) ListChanges() (changes []Change) {
	for index := ti.lastChange; index > 0; index = ti.run.log[index-1].previous {
		changes = append(changes, ti.run.getChange(index))
	}
	slices.Reverse(changes)
	return changes
}

// AppendTries adds every try that was started, across clears, oldest first.
func (ti *TaskInstance) AppendTries(tries []Try) []Try {
	if ti.operatorTry != nil {
		return ti.appendResumableTries(tries)
	}
	first, endedAt, outcome := len(tries), tz.Unset, TaskRunning
	for position := ti.lastChange; position > 0; {
		entry := &ti.run.log[position-1]
		instant, state := entry.getInstant(), entry.getNewState()
		if state == TaskRunning {
			tries = append(tries, Try{instant, endedAt, outcome})
		}
		endedAt, outcome, position = instant, state, entry.previous
	}
	slices.Reverse(tries[first:])
	return tries
}

// NodeAt returns the value of Node at t. A later clear may have applied an edited pool and priority.
func (ti *TaskInstance) NodeAt(t tz.Instant) *Node {
	h := ti.History()
	if len(h.Versions) == 1 {
		return ti.Node
	}
	since, clearedLater := ti.run.CreatedAt, false
	for _, change := range ti.ListChanges() {
		switch {
		case change.To != TaskNoStatus:
		case change.At <= t:
			since = change.At
		default:
			clearedLater = true
		}
	}
	existed := slices.ContainsFunc(h.Versions, func(d *DagVersion) bool {
		return d.Graph == ti.Node.graph && d.DeployedAt <= t
	})
	if existed && !clearedLater {
		return ti.Node
	}
	return cmp.Or(h.VersionAt(since).Graph.Nodes[ti.Node.Index], ti.Node)
}
