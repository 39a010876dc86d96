package scheduler

import "github.com/dagtime/dagtime/engine/internal/tz"

// Conditions of a waiting sensor or TriggerDagRunOperator. DepStatus.Target is set if it has one.
const (
	AwaitsTask DepKind = "awaits_task" // BlockingRun, Blocker
	AwaitsRun  DepKind = "awaits_run"  // BlockingRun, and Blocker if an instance explains the run's state
	// AwaitsFutureRun means that Target has no run with the logical date Until yet.
	AwaitsFutureRun DepKind = "awaits_future_run"
	// AwaitsMissingRun means that, in addition, Target's schedule has passed that date.
	AwaitsMissingRun DepKind = "awaits_missing_run"
	// AwaitsUnknownTask means that the run with the logical date Until has no instance of an awaited task.
	AwaitsUnknownTask DepKind = "awaits_unknown_task"
	AwaitsTime        DepKind = "awaits_time" // Until
	// AwaitsFalseCondition means that time cannot change the condition.
	AwaitsFalseCondition DepKind = "awaits_false_condition"
	// AwaitsAssumedTime means that the sensor is assumed to pass at Until.
	AwaitsAssumedTime DepKind = "awaits_assumed_time"
	// AwaitsPoke means that the next check will end the wait.
	AwaitsPoke DepKind = "awaits_poke"
)

// isOperatorTimer reports whether the kind is an operator's wait for nothing but time.
func (kind DepKind) isOperatorTimer() bool {
	return kind == AwaitsFutureRun || kind == AwaitsTime || kind == AwaitsAssumedTime || kind == AwaitsPoke
}

// checkOperator returns the unmet condition of the operator of ti, or the zero DepStatus if it is not waiting.
func (snap *Snapshot) checkOperator(ti *TaskInstance) DepStatus {
	if ti.OperatorResultAt(snap.At).Outcome != OperatorWaiting {
		return DepStatus{}
	}
	return snap.FindUnmetCondition(ti, snap.At)
}

// FindUnmetCondition evaluates the condition of the last try of ti, a sensor or a trigger that waits, at t. The try
// may have ended.
func (snap *Snapshot) FindUnmetCondition(ti *TaskInstance, t tz.Instant) DepStatus {
	snap = &Snapshot{At: t, sim: snap.sim}
	try := ti.findOperatorTry(snap.At)
	if try == nil || try.condition == nil {
		return DepStatus{}
	}
	status := DepStatus{Kind: AwaitsPoke, Instance: ti, Target: try.Target}
	outcome, changesAt := try.condition.evaluate(snap.At)
	if outcome != OperatorWaiting {
		return status
	}
	switch condition := try.condition.(type) {
	case *externalCondition:
		snap.findUnmetDate(&status, condition)
	case *childCondition:
		status.Kind, status.BlockingRun, status.Blocker = AwaitsRun, try.Run, snap.findRunBlocker(try.Run)
	default:
		status.Kind, status.Until = AwaitsTime, changesAt
		if changesAt == tz.MaxInstant {
			status.Kind = AwaitsFalseCondition
		} else if try.isAssumed {
			status.Kind = AwaitsAssumedTime
		}
	}
	return status
}

// findUnmetDate completes status from the first requested date whose run or instance is not in an allowed state.
func (snap *Snapshot) findUnmetDate(status *DepStatus, c *externalCondition) {
	target := c.try.Target
	status.Kind = AwaitsFalseCondition
	for _, date := range c.try.Dates {
		run := target.store.findListed(date)
		if run == nil {
			run = target.store.findSpanRun(date)
		}
		status.Until = date
		if run == nil || run.CreatedAt > snap.At {
			status.Kind = AwaitsFutureRun
			if latest := target.store.latest; run == nil && latest != nil && latest.LogicalDate > date {
				status.Kind = AwaitsMissingRun
			}
			return
		}
		run = target.WithTasks(run)
		if c.awaitsRuns() {
			if !isAllowedState(c.try.operator, string(run.AttemptAt(snap.At).State)) {
				status.Kind, status.BlockingRun, status.Blocker = AwaitsRun, run, snap.findRunBlocker(run)
				return
			}
			continue
		}
		existingCount := 0
		for _, index := range c.taskIndices {
			state := run.TaskStateAt(index, snap.At)
			if state == TaskAbsent {
				continue
			}
			existingCount++
			if !isAllowedState(c.try.operator, state.String()) {
				status.Kind, status.BlockingRun, status.Blocker = AwaitsTask, run, &run.Tasks[index]
				return
			}
		}
		if existingCount < len(c.try.operator.ExternalTaskIDs) {
			status.Kind = AwaitsUnknownTask
			return
		}
	}
}

// findRunBlocker returns the unfinished instance of run with the most advanced state, else a failed one, else nil.
func (snap *Snapshot) findRunBlocker(run *DagRun) (blocker *TaskInstance) {
	best := TaskAbsent
	for i := range run.Tasks {
		switch state := run.Tasks[i].StateAt(snap.At); {
		case state.IsUnfinished() && state > best:
			blocker, best = &run.Tasks[i], state
		case state == TaskFailed && blocker == nil:
			blocker = &run.Tasks[i]
		}
	}
	return blocker
}

// FindDeadline returns the instant at which ti, if it is a waiting sensor, times out, and otherwise tz.MaxInstant.
func (snap *Snapshot) FindDeadline(ti *TaskInstance) tz.Instant {
	if result := ti.OperatorResultAt(snap.At); result.Outcome == OperatorWaiting {
		return result.Deadline
	}
	return tz.MaxInstant
}

func (snap *Snapshot) hasDeadline(status DepStatus) bool {
	return snap.FindDeadline(status.Instance) != tz.MaxInstant
}

func (d DepStatus) isSlotLimit() bool {
	return d.Kind == PoolFull || d.Kind == Parallelism || d.Kind == MaxActiveTasks || d.Kind == MaxActiveTIsPerDAG
}

// listOtherHolders returns the slot holders whose end frees a slot for status.Instance, if status.Blocker is a waiting
// operator. Otherwise the Blocker progresses by itself.
func (snap *Snapshot) listOtherHolders(status DepStatus) (holders []*TaskInstance) {
	if snap.checkOperator(status.Blocker).Kind == "" {
		return nil
	}
	ti := status.Instance
	for _, other := range snap.listHolders(status.Kind) {
		isSameDAG := other.run.dag == ti.run.dag
		sharesTaskLimit := other.run == ti.run || isSameDAG && !snap.sim.release.MaxActiveTasksPerRun
		if status.Kind == Parallelism ||
			status.Kind == PoolFull && other.NodeAt(snap.At).pool == ti.NodeAt(snap.At).pool ||
			status.Kind == MaxActiveTasks && sharesTaskLimit ||
			status.Kind == MaxActiveTIsPerDAG && isSameDAG && other.Node.ID == ti.Node.ID {
			holders = append(holders, other)
		}
	}
	return holders
}
