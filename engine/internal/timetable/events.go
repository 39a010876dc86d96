package timetable

import (
	"slices"

	"github.com/dagtime/dagtime/engine/internal/tz"
	"github.com/dagtime/dagtime/engine/scenario"
)

// eventsTimetable is EventsTimetable: a run at each of a list of instants.
type eventsTimetable struct {
	dates      []tz.Instant
	restricted bool
}

func newEvents(schedule scenario.Schedule) eventsTimetable {
	return eventsTimetable{slices.Sorted(slices.Values(schedule.EventDates)), schedule.RestrictToEvents}
}

func (e eventsTimetable) NextDagRunInfo(last DataInterval, r TimeRestriction) DagRunInfo {
	earliest := max(r.Earliest, last.End+1)
	if !r.Catchup {
		earliest = max(earliest, r.Now)
	}
	index, _ := slices.BinarySearch(e.dates, earliest)
	if index == len(e.dates) {
		return DagRunInfo{Outcome: Exhausted}
	}
	return r.newDagRunInfo(newExactInterval(e.dates[index]), e.dates[index])
}

func (e eventsTimetable) InferManualDataInterval(runAfter tz.Instant) DataInterval {
	if !e.restricted || len(e.dates) == 0 {
		return newExactInterval(runAfter)
	}
	pastCount, _ := slices.BinarySearch(e.dates, runAfter+1)
	return newExactInterval(e.dates[max(pastCount-1, 0)])
}
