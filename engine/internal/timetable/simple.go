package timetable

import (
	"github.com/dagtime/dagtime/engine/internal/tz"
	"github.com/dagtime/dagtime/engine/scenario"
)

func newExactInterval(t tz.Instant) DataInterval { return DataInterval{t, t} }

// nullTimetable is the timetable of schedule=None and of assets.
type nullTimetable struct{}

func (nullTimetable) NextDagRunInfo(DataInterval, TimeRestriction) DagRunInfo {
	return DagRunInfo{Outcome: Exhausted}
}

func (nullTimetable) InferManualDataInterval(runAfter tz.Instant) DataInterval {
	return newExactInterval(runAfter)
}

// unknownTimetable is the timetable of a DAG with an unknown schedule. It schedules no runs.
type unknownTimetable struct{ nullTimetable }

func (unknownTimetable) NextDagRunInfo(DataInterval, TimeRestriction) DagRunInfo {
	return DagRunInfo{Outcome: UnknownSchedule}
}

// onceTimetable is @once. It ignores catchup.
type onceTimetable struct {
	nullTimetable
	release *scenario.Release
}

func (o onceTimetable) NextDagRunInfo(last DataInterval, r TimeRestriction) DagRunInfo {
	if last.IsSet() || !r.Earliest.IsSet() && !o.release.OnceWithoutStartDate {
		return DagRunInfo{Outcome: Exhausted}
	}
	if !r.Earliest.IsSet() {
		return r.newDagRunInfo(newExactInterval(r.Now), r.Now)
	}
	return r.newDagRunInfo(newExactInterval(r.Earliest), r.Earliest)
}

// continuousTimetable is @continuous: each interval extends from the end of the previous one to the current time.
type continuousTimetable struct {
	nullTimetable
	release *scenario.Release
}

func (c continuousTimetable) NextDagRunInfo(last DataInterval, r TimeRestriction) DagRunInfo {
	if !r.Earliest.IsSet() {
		if !c.release.ContinuousWithoutStartDate {
			return DagRunInfo{Outcome: Exhausted}
		}
		r.Earliest = r.Now
	}
	interval := DataInterval{last.End, r.Now}
	switch {
	case !last.IsSet():
		interval = DataInterval{r.Earliest, max(r.Earliest, r.Now)}
	case last.End > r.Now && c.release.ContinuousResetsToStartDate:
		interval = DataInterval{r.Earliest, r.Earliest + last.End - last.Start}
	}
	return r.newDagRunInfo(interval, interval.End)
}
