package scheduler

import (
	"slices"

	"github.com/dagtime/dagtime/engine/internal/tz"
	"github.com/dagtime/dagtime/engine/scenario"
)

// setTimeCondition sets the condition of a sensor that depends only on time, unless the result is not EvalReturned.
func (s *Simulation) setTimeCondition(try *operatorTry, node *Node) EvalResult {
	run, operator, isDeferred := try.ti.run, node.Operator, try.mode == waitDeferred
	switch operator.Class {
	case scenario.TimeDeltaSensor:
		base := run.RunAfter
		if run.Interval.IsSet() {
			base = run.Interval.End
		}
		try.Until = tz.Instant(operator.Delta.AddTo(tz.Wall(base)))
		if isDeferred && s.isDue(try.Until) {
			try.mode = waitRunning // It succeeds without deferring.
		}
	case scenario.DateTimeSensor:
		result := s.Evaluate(EvalRequest{
			Kind: RenderDate, Source: operator.TargetDateTime, History: run.dag.History, Run: run,
			Task: node.Task, Now: s.now,
		})
		if result.Status != EvalReturned {
			return result
		}
		try.Until = result.Dates[0]
	case scenario.TimeSensor:
		s.setTimeOfDayCondition(try)
	case scenario.DayOfWeekSensor:
		condition := &weekdayCondition{operator.WeekDays, tz.Unset}
		if operator.UseTaskLogicalDate {
			condition.date = run.getReferenceDate()
		}
		try.condition = condition
	default:
		try.Until = s.instant + secondsToDuration(node.Duration)
	}
	if try.condition == nil {
		try.condition = &instantCondition{truncateToSecond(try.Until), SensorPassed}
	}
	if isDeferred {
		try.interval = tz.Second
	}
	return EvalResult{Status: EvalReturned}
}

// setTimeOfDayCondition sets try.Until for a TimeSensor whose date is fixed when its try starts, and otherwise
// try.condition.
func (s *Simulation) setTimeOfDayCondition(try *operatorTry) {
	zone, target := try.ti.run.Version.Zone, try.operator.TargetTime.Wall
	today := zone.ToWall(s.instant).TruncateToDay()
	switch {
	case s.release.TimeSensorFixesLocalDate && try.mode != waitRescheduled:
	case try.mode == waitDeferred:
		today = tz.Wall(s.instant).TruncateToDay()
	default:
		try.condition = &timeOfDayCondition{zone, target}
		return
	}
	// Python's fold=0 selects the earlier of a repeated time, and the later reading of a skipped one.
	resolution := zone.Resolve(today + target)
	try.Until = resolution.Later
	if resolution.Occurrence == tz.Fold {
		try.Until = resolution.Earlier
	}
}

// instantCondition has outcome from target on.
type instantCondition struct {
	target  tz.Instant
	outcome OperatorOutcome
}

func (c *instantCondition) evaluate(now tz.Instant) (OperatorOutcome, tz.Instant) {
	if now >= c.target {
		return c.outcome, now
	}
	return OperatorWaiting, c.target
}

// timeOfDayCondition is true from target, the time since midnight in zone, to the end of each day.
type timeOfDayCondition struct {
	zone   *tz.Zone
	target tz.Wall
}

func (c *timeOfDayCondition) evaluate(now tz.Instant) (OperatorOutcome, tz.Instant) {
	wall := c.zone.ToWall(now)
	remaining := tz.Instant(wall.TruncateToDay() + c.target - wall)
	if remaining <= 0 {
		return SensorPassed, now
	}
	return OperatorWaiting, min(now+remaining, c.zone.FindNextTransition(now).At)
}

// weekdayCondition is true if the UTC weekday of date, or of the clock if date is tz.Unset, is in isoWeekdays.
type weekdayCondition struct {
	isoWeekdays []int
	date        tz.Instant
}

func (c *weekdayCondition) evaluate(now tz.Instant) (OperatorOutcome, tz.Instant) {
	date, changesAt := c.date, tz.MaxInstant
	if !date.IsSet() {
		date, changesAt = now, tz.Floor(now, tz.Day)+tz.Day
	}
	if slices.Contains(c.isoWeekdays, getISOWeekday(date)) {
		return SensorPassed, now
	}
	return OperatorWaiting, changesAt
}
