package timetable

import (
	"github.com/dagtime/dagtime/engine/internal/tz"
	"github.com/dagtime/dagtime/engine/scenario"
)

// dataIntervalTimetable is CronDataIntervalTimetable and DeltaDataIntervalTimetable: a run covers the time between
// two ticks, and starts at the second.
type dataIntervalTimetable struct {
	stepper
	release *scenario.Release
}

func (d *dataIntervalTimetable) NextDagRunInfo(last DataInterval, r TimeRestriction) DagRunInfo {
	start, bounded := d.alignToNext(r.Earliest), r.Earliest.IsSet()
	if bounded && !start.IsSet() {
		return DagRunInfo{Outcome: NoTick}
	}
	if !r.Catchup {
		latest, failure := d.skipToLatest(r)
		if !latest.IsSet() {
			return failure
		}
		start = max(start, latest)
	}
	switch {
	case last.IsSet():
		// Aligning backwards avoids a gap after an edit, but can return a date before that of the last run.
		resume := d.alignToPrevious(last.End)
		start = maxIfSet(max(start, resume), resume)
	case !start.IsSet():
		return DagRunInfo{Outcome: Exhausted}
	}
	switch {
	case !start.IsSet():
	case d.release.IntervalsStartAfterLastRun && start <= last.Start:
		start = d.getNext(start)
		if start <= last.Start {
			return DagRunInfo{Outcome: Exhausted}
		}
	case d.release.IntervalsStartAfterEmptyRun && last == newExactInterval(start):
		start = d.getNext(start)
	}
	return r.newDagRunInfo(DataInterval{start, d.getNext(start)}, start)
}

func (d *dataIntervalTimetable) InferManualDataInterval(runAfter tz.Instant) DataInterval {
	end := d.alignToPrevious(runAfter)
	return DataInterval{d.getPrevious(end), end}
}

func (d *dataIntervalTimetable) buildSequence(
	planned DataInterval, r TimeRestriction, until tz.Instant,
) IntervalSequence {
	ticks := d.indexTicks(planned.Start, until)
	if ticks == nil || ticks.Len() < 2 {
		return IntervalSequence{}
	}
	return IntervalSequence{ticks: ticks, endOffset: 1, length: ticks.Len() - 1}.applyRestriction(planned, r)
}
