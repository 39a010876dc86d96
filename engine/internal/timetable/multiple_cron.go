package timetable

import (
	"github.com/dagtime/dagtime/engine/internal/cron"
	"github.com/dagtime/dagtime/engine/internal/tz"
	"github.com/dagtime/dagtime/engine/scenario"
)

// multipleCronTimetable is MultipleCronTriggerTimetable: it evaluates one CronTriggerTimetable per expression, and
// selects one result.
type multipleCronTimetable struct {
	triggers []*triggerTimetable
	zone     *tz.Zone
	counter  *cron.Counter
}

func newMultipleCron(schedule scenario.Schedule, release *scenario.Release) *multipleCronTimetable {
	m := &multipleCronTimetable{zone: schedule.Timezone, counter: cron.NewCounter(schedule.Crons)}
	for _, expression := range schedule.Crons {
		m.triggers = append(m.triggers, newCronTrigger(expression, schedule, release))
	}
	return m
}

func (m *multipleCronTimetable) NextDagRunInfo(last DataInterval, r TimeRestriction) DagRunInfo {
	best := DagRunInfo{Outcome: PastEndDate}
	for _, t := range m.triggers {
		switch info := t.NextDagRunInfo(last, r); {
		case info.Outcome == PastEndDate:
		case info.Outcome != Planned:
			return info
		case best.Outcome != Planned || getSortKey(info, r) < getSortKey(best, r):
			best = info
		}
	}
	return best
}

// getSortKey orders by earliest logical date or, without catchup, by latest past logical date.
func getSortKey(info DagRunInfo, r TimeRestriction) tz.Instant {
	if !r.Catchup && info.Start <= r.Now {
		return -info.Start
	}
	return info.Start
}

func (m *multipleCronTimetable) InferManualDataInterval(runAfter tz.Instant) DataInterval {
	return m.triggers[0].InferManualDataInterval(runAfter)
}

func (m *multipleCronTimetable) buildSequence(
	planned DataInterval, r TimeRestriction, until tz.Instant,
) IntervalSequence {
	if !r.Catchup {
		// With an interval, a logical date can be in the past before its run is due, and getSortKey then skips runs.
		if m.triggers[0].negatedInterval.Length != 0 {
			return IntervalSequence{}
		}
		// An offset transition after start_date can shift the first tick of an expression.
		for _, t := range m.triggers {
			if first := t.alignToNext(r.Earliest); first > planned.End {
				until = min(until, first-tz.Day)
			}
		}
	}
	return m.triggers[0].buildSequenceFromTicks(indexCronTicks(m.counter, m.zone, planned.End, until), planned, r)
}
