package scheduler

import (
	"slices"

	"github.com/dagtime/dagtime/engine/internal/tz"
	"github.com/dagtime/dagtime/engine/scenario"
)

// A waiting operator checks its condition on a grid of instants. Only the first check, and those that can end the
// wait, are simulated: planCheck finds them, and is called again when an awaited run changes.

// waitMode determines the state of an instance between two checks.
type waitMode uint8

const (
	waitRunning waitMode = iota
	waitRescheduled
	waitDeferred
)

func (n *Node) selectWaitMode() waitMode {
	switch operator := n.Operator; {
	case operator.Deferrable && operator.Class != scenario.DayOfWeekSensor:
		return waitDeferred
	case operator.Mode == scenario.RescheduleMode && operator.Class.IsSensor():
		return waitRescheduled
	}
	return waitRunning
}

// waitCondition is what an operator waits for.
type waitCondition interface {
	// evaluate returns the outcome of a check at now. For OperatorWaiting, changesAt is the first instant at which
	// it can differ without a call to notifyWaiters.
	evaluate(now tz.Instant) (outcome OperatorOutcome, changesAt tz.Instant)
}

// operatorTry is one try of a sensor or a TriggerDagRunOperator.
type operatorTry struct {
	// Outcome is set before At while a deferred instance waits for a slot to resume.
	OperatorResult
	ti       *TaskInstance
	operator *scenario.Operator
	previous *operatorTry
	// condition is nil if the operator does not wait.
	condition waitCondition
	startedAt tz.Instant
	// The next checks are at checkedAt plus a multiple of interval. checkAt is the first that is simulated.
	checkedAt, interval, checkAt tz.Instant
	// firstChange is TaskInstance.lastChange at startedAt.
	tryNumber, firstChange int32
	mode                   waitMode
	// hasWaited is true once a check has been false. isListed is true while it is in Simulation.rescheduled.
	hasWaited, isListed bool
	// isAssumed is true if condition replaces one that cannot be computed.
	isAssumed bool
}

// The order of the polls of one instant.
const (
	rankWorker = iota
	rankDeferralTimeout
	rankTrigger
)

func (s *Simulation) newOperatorTry(ti *TaskInstance, operator *scenario.Operator) *operatorTry {
	ti.operatorTry = &operatorTry{
		Outcome: OperatorWaiting, Until: tz.Unset, Deadline: tz.MaxInstant, At: tz.MaxInstant,
		ti: ti, operator: operator, previous: ti.operatorTry, tryNumber: ti.tryNumber, firstChange: ti.lastChange,
		startedAt: s.instant, checkedAt: s.instant, checkAt: tz.MaxInstant,
		interval: secondsToDuration(max(scenario.ValueOr(operator.PokeInterval, scenario.DefaultPokeInterval), 1)),
	}
	return ti.operatorTry
}

// isOpen reports whether try, which may be nil, is the instance's current try and has not ended.
func (try *operatorTry) isOpen() bool {
	return try != nil && try.At == tz.MaxInstant && try.tryNumber == try.ti.tryNumber && try.ti.State.continuesTry()
}

// setPoll makes runPolls visit try at instant.
func (s *Simulation) setPoll(try *operatorTry, instant tz.Instant, rank int64) {
	try.checkAt = instant
	s.polls.push(try.ti.newHeapEntry(int64(instant), rank))
}

// findNextPoll returns the instant of the earliest poll that is not stale, or tz.MaxInstant.
func (s *Simulation) findNextPoll() tz.Instant {
	for ; len(s.polls) > 0; s.polls.pop() {
		first := &s.polls[0]
		if instant := tz.Instant(first.sortKey[0]); !s.isStale(first) &&
			s.getInstance(first).operatorTry.checkAt == instant {
			return instant
		}
	}
	return tz.MaxInstant
}

// runPolls executes the due checks, once the scheduler is idle. It reports whether there were any.
func (s *Simulation) runPolls() (hasPolled bool) {
	s.polledAt = s.instant
	for s.findNextPoll() <= s.instant && s.err == nil {
		entry := s.polls.pop()
		try := s.getInstance(&entry).operatorTry
		try.checkAt, hasPolled = tz.MaxInstant, true
		if try.ti.State == TaskDeferred {
			s.checkTrigger(try)
		} else {
			s.checkOnWorker(try)
		}
	}
	if hasPolled {
		s.hasActivity = true
		s.endTries()
	}
	return hasPolled
}

// checkOnWorker pokes, defers or resumes a running instance.
func (s *Simulation) checkOnWorker(try *operatorTry) {
	switch {
	case try.Outcome != OperatorWaiting:
	case try.mode == waitDeferred:
		s.deferTry(try)
		return
	default:
		try.checkedAt = s.instant
		try.Outcome, _ = try.condition.evaluate(s.instant)
		if try.Outcome == OperatorWaiting && s.instant >= try.Deadline {
			try.Outcome = SensorTimedOut
		}
	}
	if try.Outcome != OperatorWaiting {
		s.finishOperator(try)
		return
	}
	if try.mode == waitRescheduled {
		try.ti.setState(TaskUpForReschedule, ByTry)
		if !try.isListed {
			try.isListed, s.rescheduled = true, append(s.rescheduled, try)
		}
	}
	s.continueWaiting(try)
}

func (s *Simulation) deferTry(try *operatorTry) {
	try.ti.setState(TaskDeferred, ByTry)
	s.setPoll(try, s.instant, rankTrigger)
}

// checkTrigger schedules a deferred instance if it has timed out or its trigger fires.
func (s *Simulation) checkTrigger(try *operatorTry) {
	try.Outcome = SensorTimedOut
	if s.instant < try.Deadline {
		try.checkedAt = s.instant
		try.Outcome, _ = try.condition.evaluate(s.instant)
	}
	if try.Outcome == OperatorWaiting {
		s.continueWaiting(try)
	} else {
		try.ti.setState(TaskScheduled, ByTry)
	}
}

// continueWaiting subscribes try to the runs that it waits for, and plans its next check.
func (s *Simulation) continueWaiting(try *operatorTry) {
	if try.hasWaited {
		s.countIdleSteps(1)
	} else if try.Target != nil {
		target := s.dagsByID[try.Target.ID]
		for _, date := range try.Dates {
			target.waiters[date] = append(target.waiters[date], try)
		}
	}
	try.hasWaited = true
	s.planCheck(try)
}

// planCheck sets a timer for the first check that can end the wait, unless an earlier one is set.
func (s *Simulation) planCheck(try *operatorTry) {
	outcome, changesAt := try.condition.evaluate(s.instant)
	if outcome != OperatorWaiting {
		changesAt = s.instant
	}
	instant, rank := s.roundUpToCheck(try, min(changesAt, try.Deadline)), int64(rankWorker)
	if try.mode == waitDeferred {
		rank = rankTrigger
		if try.Deadline <= instant {
			instant, rank = try.Deadline, rankDeferralTimeout
		}
	}
	switch {
	case instant >= try.checkAt:
	case try.mode == waitRescheduled:
		s.setRescheduleTimer(try, instant)
	default:
		s.setPoll(try, instant, rank)
	}
}

// roundUpToCheck returns the first check of try at or after t that has not yet occurred.
func (s *Simulation) roundUpToCheck(try *operatorTry, t tz.Instant) tz.Instant {
	if t == tz.MaxInstant {
		return t
	}
	elapsed := max(t, s.instant, s.polledAt+1, try.checkedAt+1) - try.checkedAt
	return try.checkedAt + (elapsed+try.interval-1)/try.interval*try.interval
}

// notifyWaiters plans the checks of the operators that wait for the run with date. taskID is the task whose instance
// has changed, or empty if the run has.
func (d *dag) notifyWaiters(date tz.Instant, taskID string) {
	waiters := d.waiters[date]
	for _, try := range waiters {
		if (taskID == "" || slices.Contains(try.operator.ExternalTaskIDs, taskID)) && try.isBetweenChecks() {
			d.sim.planCheck(try)
		}
	}
}

// notifyAllWaiters plans every waiter's check. The order is irrelevant, because timers are totally ordered.
func (d *dag) notifyAllWaiters() {
	for date := range d.waiters {
		d.notifyWaiters(date, "")
	}
}

func (try *operatorTry) isBetweenChecks() bool {
	state := try.ti.State
	return try.isOpen() && try.Outcome == OperatorWaiting &&
		(state.isSuspended() || state == TaskRunning && try.mode == waitRunning)
}

// removeEndedWaiters removes the tries that are no longer open from the waiters for dates.
func (d *dag) removeEndedWaiters(dates []tz.Instant) {
	for _, date := range dates {
		waiters := slices.DeleteFunc(d.waiters[date], func(try *operatorTry) bool { return !try.isOpen() })
		if len(waiters) == 0 {
			delete(d.waiters, date)
		} else {
			d.waiters[date] = waiters
		}
	}
}

// finishOperator ends try with the state that its Outcome implies.
func (s *Simulation) finishOperator(try *operatorTry) {
	ti, isDeferred := try.ti, try.mode == waitDeferred
	switch try.Outcome {
	case SensorTimedOut:
		canRetry := isDeferred && s.release.DeferralTimeoutIsRetried
		s.failOperator(try, try.operator.SoftFail && !canRetry, canRetry)
	case SensorSawFailure:
		s.failOperator(try, try.operator.SoftFail, true)
	case SensorSawSkip:
		s.failOperator(try, true, false)
	case ChildFailed:
		s.failOperator(try, false, isDeferred || s.release.FailedChildIsRetried)
	default:
		try.At = s.instant
		s.completeTry(ti)
	}
	if try.hasWaited && try.Target != nil {
		s.dagsByID[try.Target.ID].removeEndedWaiters(try.Dates)
	}
}

// failOperator ends try as skipped if shouldSkip, and otherwise as a failure.
func (s *Simulation) failOperator(try *operatorTry, shouldSkip, canRetry bool) {
	try.At = s.instant
	if shouldSkip {
		try.ti.setState(TaskSkipped, ByTry)
	} else {
		try.ti.failTry(canRetry)
	}
}

// raiseInOperator ends try with the exception in result.
func (s *Simulation) raiseInOperator(try *operatorTry, result EvalResult) {
	try.Outcome, try.Reason = OperatorRaised, result.Reason
	isFinal := result.Status == EvalRaisedFail
	s.failOperator(try, result.Status == EvalRaisedSkip || isFinal && try.operator.SoftFail, !isFinal)
}
