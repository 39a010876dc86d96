package explain

import (
	"slices"

	"github.com/dagtime/dagtime/engine/internal/scheduler"
	"github.com/dagtime/dagtime/engine/internal/timetable"
	"github.com/dagtime/dagtime/engine/internal/tz"
	"github.com/dagtime/dagtime/engine/scenario"
)

// SnapToSchedule returns the intervals of dagVersion whose logical dates lie from `from` to `until`, both included. If
// `from` falls inside an interval, that interval comes first.
func SnapToSchedule(
	history *scheduler.History, dagVersion *scheduler.DagVersion, from, until tz.Instant,
) []timetable.DataInterval {
	// A trigger timetable's range is one of ticks, which can lie this far after their logical dates.
	lookahead := tz.Instant(0)
	if previous := dagVersion.Timetable.InferManualDataInterval(from); previous.IsSet() {
		lookahead = from - previous.Start
	}
	intervals := dagVersion.ListBackfillIntervals(findTickBefore(history, dagVersion, from), until+lookahead, until)
	intervals = slices.DeleteFunc(intervals, func(interval timetable.DataInterval) bool {
		return interval.Start >= until+tz.Second || interval.Start < from && interval.End <= from
	})
	for len(intervals) > 1 && intervals[1].Start < from+tz.Second {
		intervals = intervals[1:]
	}
	return intervals
}

// findTickBefore returns a tick at or before t. A delta has no ticks of its own, so it counts from a scheduled run.
func findTickBefore(history *scheduler.History, dagVersion *scheduler.DagVersion, t tz.Instant) tz.Instant {
	delta := dagVersion.Schedule.Delta
	if delta.IsFixed() && delta.Length <= 0 {
		if previous := dagVersion.Timetable.InferManualDataInterval(t); previous.IsSet() {
			return previous.Start
		}
		return t
	}
	anchor := findAnchorTick(history, dagVersion, t)
	if !anchor.IsSet() {
		return t
	}
	if delta.IsFixed() {
		return anchor + tz.Floor(t-anchor, tz.Instant(delta.Length))
	}
	for anchor > t {
		previous := dagVersion.Timetable.InferManualDataInterval(anchor).Start
		if !previous.IsSet() || previous >= anchor {
			break
		}
		anchor = previous
	}
	return anchor
}

// findAnchorTick returns a tick of the latest scheduled run up to t, or of the first one, or else start_date.
func findAnchorTick(history *scheduler.History, dagVersion *scheduler.DagVersion, t tz.Instant) tz.Instant {
	isScheduled := func(run *scheduler.DagRun) bool { return run.TypeAt(run.CreatedAt) == scheduler.Scheduled }
	anchor := history.FindLastBefore(t+tz.Second, isScheduled)
	spans := history.Runs.Spans()
	for i := 0; anchor == nil && i < len(spans); i++ {
		if run := history.Runs.At(spans[i].First); isScheduled(&run) {
			anchor = &run
		}
	}
	if anchor == nil {
		return dagVersion.RestrictionAt(dagVersion.DeployedAt).Earliest
	}
	return NewBackfillOptions(dagVersion, anchor.Interval, anchor.Interval).StartDate
}

// NewBackfillOptions returns the start_date and end_date of a backfill that covers the intervals from first to last.
func NewBackfillOptions(dagVersion *scheduler.DagVersion, first, last timetable.DataInterval) scenario.BackfillOptions {
	if timetable.GetPreviousTick(dagVersion.Timetable, first.End).IsSet() || dagVersion.Schedule.Kind == scenario.Once {
		return scenario.BackfillOptions{StartDate: first.Start, EndDate: last.Start}
	}
	// A trigger timetable's range is one of ticks, which are the intervals' ends.
	return scenario.BackfillOptions{StartDate: first.End, EndDate: last.End}
}
