// Package timetable implements Airflow's timetables, which compute a DAG's next run. The current time and the last run
// are arguments. A Timetable caches lookups, so it is not safe for concurrent use.
package timetable

import (
	"github.com/dagtime/dagtime/engine/internal/tz"
	"github.com/dagtime/dagtime/engine/scenario"
)

// DataInterval is the data interval of a run. For a scheduled run, Start is the logical date and End is run_after.
type DataInterval struct{ Start, End tz.Instant }

// None is the unset interval, which is also the last interval of a DAG without runs.
var None = DataInterval{tz.Unset, tz.Unset}

// IsSet reports whether Start and End are both set.
func (i DataInterval) IsSet() bool { return i.Start.IsSet() && i.End.IsSet() }

// TimeRestriction contains the DAG's start_date, end_date and catchup, and the current time. Earliest and Latest can be
// tz.Unset.
type TimeRestriction struct {
	Earliest, Latest tz.Instant
	Catchup          bool
	Now              tz.Instant
}

func (r TimeRestriction) isAfterLatest(t tz.Instant) bool { return r.Latest.IsSet() && t > r.Latest }

// Outcome is Planned, or the reason that a timetable has no next run.
type Outcome uint8

// The values of Outcome.
const (
	Planned         Outcome = iota
	Exhausted               // the schedule has no more runs, or never had any
	PastEndDate             // the next run would be after end_date
	NoTick                  // croniter finds no tick, forwards or backwards
	Raises                  // Airflow's code raises an exception, which its scheduler logs
	UnknownSchedule         // the DAG's file does not determine its schedule, start_date or timezone
)

// DagRunInfo is the result of NextDagRunInfo. DataInterval is valid only if Outcome is Planned.
type DagRunInfo struct {
	DataInterval
	Outcome Outcome
	// RetryAt, if nonzero, is the time at which a failed call could return a different result.
	RetryAt tz.Instant
}

// newDagRunInfo returns the DagRunInfo for interval. checkedDate is the date that is compared with end_date.
func (r TimeRestriction) newDagRunInfo(interval DataInterval, checkedDate tz.Instant) DagRunInfo {
	switch {
	case r.isAfterLatest(checkedDate):
		return DagRunInfo{Outcome: PastEndDate}
	case !interval.IsSet():
		return DagRunInfo{Outcome: NoTick}
	}
	return DagRunInfo{DataInterval: interval}
}

// Timetable corresponds to Airflow's Timetable protocol.
type Timetable interface {
	// NextDagRunInfo returns the run after the interval last, or the first run if last is None.
	NextDagRunInfo(last DataInterval, r TimeRestriction) DagRunInfo
	// InferManualDataInterval returns the interval of a manually triggered run. The result is unset if Airflow raises.
	InferManualDataInterval(runAfter tz.Instant) DataInterval
}

// New returns the timetable of dag.
func New(s *scenario.Scenario, dag *scenario.DAG) Timetable {
	schedule, release := s.ResolveTimetable(dag), s.Airflow
	if dag.HasUnknownSchedule() {
		return unknownTimetable{}
	}
	switch schedule.Kind {
	case scenario.CronDataIntervalTimetable:
		return &dataIntervalTimetable{newCronStepper(schedule.Crons[0], schedule.Timezone, release), release}
	case scenario.DeltaDataIntervalTimetable:
		return &dataIntervalTimetable{newDeltaStepper(schedule.Delta, release), release}
	case scenario.CronTriggerTimetable:
		return newCronTrigger(schedule.Crons[0], schedule, release)
	case scenario.CronPartitionTimetable:
		return newPartitioned(schedule, release)
	case scenario.DeltaTriggerTimetable:
		return newDeltaTrigger(schedule, release)
	case scenario.MultipleCronTriggerTimetable:
		return newMultipleCron(schedule, release)
	case scenario.EventsTimetable:
		return newEvents(schedule)
	case scenario.Once:
		return onceTimetable{release: release}
	case scenario.Continuous:
		return continuousTimetable{release: release}
	default:
		return nullTimetable{}
	}
}

// GetPreviousTick returns the tick before t, as Airflow 2's prev_execution_date does. It returns tz.Unset unless
// timetable is a data interval timetable.
func GetPreviousTick(timetable Timetable, t tz.Instant) tz.Instant {
	if intervals, ok := timetable.(*dataIntervalTimetable); ok {
		return intervals.getPrevious(t)
	}
	return tz.Unset
}

// stepper computes ticks independently of the timetable's policy. Its methods return tz.Unset if Airflow finds no tick
// or if the argument is tz.Unset.
type stepper interface {
	getNext(t tz.Instant) tz.Instant
	getPrevious(t tz.Instant) tz.Instant
	// alignToNext and alignToPrevious return t if it is a tick.
	alignToNext(t tz.Instant) tz.Instant
	alignToPrevious(t tz.Instant) tz.Instant
	// skipToLatest returns the start of the latest complete interval. If that is unset, the second result describes the
	// failure.
	skipToLatest(r TimeRestriction) (tz.Instant, DagRunInfo)
	// indexTicks returns the regular prefix of the ticks in [first, last], or nil.
	indexTicks(first, last tz.Instant) tickSequence
}

// maxIfSet returns max(a, b), or tz.Unset if either is unset.
func maxIfSet(a, b tz.Instant) tz.Instant {
	if !a.IsSet() || !b.IsSet() {
		return tz.Unset
	}
	return max(a, b)
}

// newNoTickInfo returns the result for a timetable without a tick before now. RetryAt is just after the next tick.
func newNoTickInfo(s stepper, now tz.Instant) DagRunInfo {
	info := DagRunInfo{Outcome: NoTick}
	if tick := s.getNext(now); tick.IsSet() {
		info.RetryAt = tick + 2*tz.Second
	}
	return info
}
