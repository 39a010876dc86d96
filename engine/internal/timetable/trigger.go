package timetable

import (
	"github.com/dagtime/dagtime/engine/internal/cron"
	"github.com/dagtime/dagtime/engine/internal/delta"
	"github.com/dagtime/dagtime/engine/internal/tz"
	"github.com/dagtime/dagtime/engine/scenario"
)

// triggerTimetable is CronTriggerTimetable and DeltaTriggerTimetable: a run starts at each tick.
type triggerTimetable struct {
	stepper
	// negatedInterval is added to a tick to get the start of its data interval.
	negatedInterval delta.Delta
	// getFirstTick returns the first tick of a DAG without start_date. It is nil if such a DAG never runs.
	getFirstTick func(now tz.Instant) tz.Instant
}

func newDeltaTrigger(schedule scenario.Schedule, release *scenario.Release) *triggerTimetable {
	return &triggerTimetable{
		newDeltaStepper(schedule.Delta, release), schedule.Interval.Negate(),
		func(now tz.Instant) tz.Instant { return now },
	}
}

func newCronTrigger(
	expression *cron.Expression, schedule scenario.Schedule, release *scenario.Release,
) *triggerTimetable {
	t := &triggerTimetable{
		stepper:         newCronStepper(expression, schedule.Timezone, release),
		negatedInterval: schedule.Interval.Negate(),
	}
	if !release.StartDateOptional {
		return t
	}
	t.getFirstTick = func(now tz.Instant) tz.Instant {
		previous, upcoming := t.alignToPrevious(now), t.alignToNext(now)
		if !previous.IsSet() || !upcoming.IsSet() {
			return tz.Unset
		}
		gracePeriod := max((upcoming-previous)/10, 5*tz.Minute)
		if tolerance := schedule.RunImmediatelyWithin; tolerance != nil {
			gracePeriod = tz.Instant(tolerance.Length)
		}
		if schedule.RunImmediately || now-previous <= gracePeriod {
			return previous
		}
		return upcoming
	}
	return t
}

func (t *triggerTimetable) NextDagRunInfo(last DataInterval, r TimeRestriction) DagRunInfo {
	var tick tz.Instant
	switch {
	case last.IsSet():
		tick = t.getNext(last.End)
	case r.Earliest.IsSet():
		tick = t.alignToNext(r.Earliest)
	case t.getFirstTick == nil:
		return DagRunInfo{Outcome: Exhausted}
	default:
		tick = t.getFirstTick(r.Now)
		if !tick.IsSet() {
			return newNoTickInfo(t, r.Now)
		}
	}
	if !r.Catchup && r.Earliest.IsSet() {
		tick = maxIfSet(tick, t.alignToNext(r.Earliest))
	}
	if !r.Catchup && tick.IsSet() {
		tick = maxIfSet(tick, t.alignToPrevious(r.Now))
		if !tick.IsSet() {
			return newNoTickInfo(t, r.Now)
		}
	}
	return r.newDagRunInfo(t.InferManualDataInterval(tick), tick)
}

func (t *triggerTimetable) InferManualDataInterval(runAfter tz.Instant) DataInterval {
	return DataInterval{addDelta(runAfter, t.negatedInterval), runAfter}
}

func (t *triggerTimetable) buildSequence(planned DataInterval, r TimeRestriction, until tz.Instant) IntervalSequence {
	return t.buildSequenceFromTicks(t.indexTicks(planned.End, until), planned, r)
}

func (t *triggerTimetable) buildSequenceFromTicks(
	ticks tickSequence, planned DataInterval, r TimeRestriction,
) IntervalSequence {
	// 29, 30 and 31 March minus one month are the same date, so a calendar interval causes duplicate logical dates.
	if ticks == nil || !t.negatedInterval.IsFixed() {
		return IntervalSequence{}
	}
	sequence := IntervalSequence{
		ticks:       ticks,
		startOffset: tz.Instant(t.negatedInterval.Length),
		length:      ticks.Len(),
	}
	return sequence.applyRestriction(planned, r)
}
