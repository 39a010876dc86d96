package scheduler

import (
	"cmp"
	"slices"

	"github.com/dagtime/dagtime/engine/internal/message"
	"github.com/dagtime/dagtime/engine/internal/tz"
	"github.com/dagtime/dagtime/engine/scenario"
)

// defaultPollInterval is the default poll_interval of an ExternalTaskSensor, in seconds.
const defaultPollInterval = 2

// startSensor creates the try of a sensor that has just started, and sets its first poke.
func (s *Simulation) startSensor(ti *TaskInstance, node *Node) {
	operator := node.Operator
	try := s.newOperatorTry(ti, operator)
	try.mode = node.selectWaitMode()
	if timeout := s.FindSensorTimeout(operator); timeout != nil {
		try.Deadline = s.instant + secondsToDuration(*timeout)
	}
	if try.mode == waitRescheduled && s.release.ReschedulesShareTimeout {
		try.Deadline = try.findSharedDeadline(node.Retries)
	}
	var result EvalResult
	if operator.Class == scenario.ExternalTaskSensor {
		result = s.setExternalCondition(try, node)
	} else {
		result = s.setTimeCondition(try, node)
	}
	if result.Status == EvalUnknown {
		ti.run.dag.addOperatorCaveat(node.ID,
			message.New("operator.caveat.unknown_date", "task", node.ID, "reason", result.Reason))
		s.assumeSensorPasses(try, node)
	} else if result.Status != EvalReturned {
		s.raiseInOperator(try, result)
		return
	}
	s.setPoll(try, s.instant, rankWorker)
}

// FindSensorTimeout returns the seconds after which a try of the sensor times out, or nil if it never does.
func (s *Simulation) FindSensorTimeout(operator *scenario.Operator) *int {
	timeout := new(scenario.ValueOr(operator.Timeout, scenario.DefaultSensorTimeout))
	if !operator.Deferrable {
		return timeout
	}
	switch operator.Class {
	case scenario.ExternalTaskSensor:
		if !s.release.DeferredSensorUsesTimeout || *timeout == 0 {
			return operator.ExecutionTimeout
		}
	case scenario.TimeDeltaSensor:
		if !s.release.DeferredTimeDeltaUsesTimeout {
			return nil
		}
	case scenario.TimeSensor, scenario.DateTimeSensor:
		return nil
	}
	return timeout
}

// assumeSensorPasses makes try succeed after the task's duration, in the sensor's mode.
func (s *Simulation) assumeSensorPasses(try *operatorTry, node *Node) {
	duration := secondsToDuration(node.Duration)
	try.Target, try.Until, try.Deadline, try.interval = nil, s.instant+duration, tz.MaxInstant, max(duration, tz.Second)
	try.condition, try.isAssumed = &instantCondition{try.Until, OperatorAssumed}, true
}

// ResolveSensorDates returns the logical dates that task, an ExternalTaskSensor, requests in run.
func (s *Simulation) ResolveSensorDates(
	h *History, run *DagRun, task *scenario.Task,
) (dates []tz.Instant, isKnown bool) {
	result := s.evaluateSensorDates(h, run, task, run.RunAfter)
	return result.Dates, result.Status == EvalReturned
}

func (s *Simulation) evaluateSensorDates(h *History, run *DagRun, task *scenario.Task, now tz.Instant) EvalResult {
	operator, date := task.Operator, run.getReferenceDate()
	switch {
	case operator.ExecutionDelta != nil:
		date = tz.Instant(operator.ExecutionDelta.Negate().AddTo(tz.Wall(date)))
	case operator.ExecutionDateFn != "":
		return s.Evaluate(EvalRequest{
			Kind: EvalExecutionDate, Source: operator.ExecutionDateFn, History: h, Run: run, Task: task, Now: now,
		})
	}
	return EvalResult{Status: EvalReturned, Dates: []tz.Instant{date}}
}

// setExternalCondition sets the condition of an ExternalTaskSensor, unless the result is not EvalReturned.
func (s *Simulation) setExternalCondition(try *operatorTry, node *Node) EvalResult {
	d, operator := try.ti.run.dag, node.Operator
	target := s.dagsByID[operator.ExternalDagID]
	if target == nil {
		d.addOperatorCaveat(node.ID,
			message.New("operator.caveat.sensed_dag_missing", "task", node.ID, "dag", operator.ExternalDagID))
	}
	// A DAG that is deployed at From has no runs for the sensor of a past run, which is assumed to have succeeded.
	if target == nil || try.ti.run.isPast && !try.ti.run.isModified && !target.IsAlreadyRunning() {
		s.assumeSensorPasses(try, node)
		return EvalResult{Status: EvalReturned}
	}
	result := s.evaluateSensorDates(d.History, try.ti.run, node.Task, s.now)
	try.Target, try.Dates = target.History, result.Dates
	condition := &externalCondition{try: try, ignoresFailures: operator.Deferrable && s.release.TriggerIgnoresFailures}
	for _, id := range operator.ExternalTaskIDs {
		count := len(condition.taskIndices)
		for index, other := range target.TaskKeys {
			if other.ID == id {
				condition.taskIndices = append(condition.taskIndices, index)
			}
		}
		if len(condition.taskIndices) == count {
			messageID := "operator.caveat.sensed_task_missing"
			if len(target.TaskIDs) == 0 {
				messageID = "operator.caveat.sensed_dag_without_tasks"
			}
			d.addOperatorCaveat(node.ID, message.New(messageID, "task", node.ID, "dag", target.ID, "other", id))
		}
	}
	try.condition = condition
	if operator.Deferrable {
		seconds := scenario.ValueOr(operator.PollInterval, defaultPollInterval)
		if s.release.DeferredSensorUsesPokeInterval {
			interval := cmp.Or(operator.PokeInterval, operator.PollInterval)
			seconds = scenario.ValueOr(interval, scenario.DefaultPokeInterval)
		}
		try.interval = secondsToDuration(max(seconds, 1))
	}
	return result
}

// externalCondition is the condition of an ExternalTaskSensor.
type externalCondition struct {
	try *operatorTry
	// taskIndices are the awaited instances of each run.
	taskIndices     []int
	ignoresFailures bool
}

// awaitsRuns reports whether the states of runs are compared, rather than those of task instances.
func (c *externalCondition) awaitsRuns() bool {
	return len(c.try.operator.ExternalTaskIDs) == 0 || len(c.try.Target.TaskIDs) == 0
}

func (c *externalCondition) evaluate(now tz.Instant) (outcome OperatorOutcome, changesAt tz.Instant) {
	operator, dates := c.try.operator, c.try.Dates
	allowedCount, expectedCount, isFailed, isSkipped := 0, len(dates), false, false
	countState := func(state string) {
		isFailed = isFailed || slices.Contains(operator.FailedStates, state)
		isSkipped = isSkipped || slices.Contains(operator.SkippedStates, state)
		if isAllowedState(operator, state) {
			allowedCount++
		}
	}
	if !c.awaitsRuns() {
		expectedCount *= len(operator.ExternalTaskIDs)
	}
	changesAt = tz.MaxInstant
	for i, date := range dates {
		run := c.try.Target.store.findListed(date)
		if run == nil {
			run = c.try.Target.store.findSpanRun(date)
			changesAt = min(changesAt, findNextSpanChange(run, now))
		}
		switch {
		case run == nil || slices.Contains(dates[:i], date): // Airflow counts rows, so a repeated date never passes.
		case c.awaitsRuns():
			countState(string(run.AttemptAt(now).State))
		default:
			for _, index := range c.taskIndices {
				countState(run.TaskStateAt(index, now).String())
			}
		}
	}
	switch {
	case isFailed && !c.ignoresFailures:
		return SensorSawFailure, now
	case isSkipped && !c.ignoresFailures:
		return SensorSawSkip, now
	case allowedCount == expectedCount:
		return SensorPassed, now
	}
	return OperatorWaiting, changesAt
}

func isAllowedState(operator *scenario.Operator, state string) bool {
	return slices.Contains(operator.AllowedStates, state) ||
		len(operator.AllowedStates) == 0 && state == string(RunSuccess)
}

// findNextSpanChange returns the first state change after now of run, which is from a span or nil. Such a run is
// computed in advance, so nothing calls notifyWaiters for it.
func findNextSpanChange(run *DagRun, now tz.Instant) tz.Instant {
	switch {
	case run == nil || run.EndedAt <= now:
		return tz.MaxInstant
	case run.CreatedAt > now:
		return run.CreatedAt
	}
	for _, entry := range run.prototype.log {
		if instant := entry.getInstant() - run.prototype.CreatedAt + run.CreatedAt; instant > now {
			return instant
		}
	}
	return run.EndedAt
}
