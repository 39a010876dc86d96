package timetable

import (
	"sort"

	"github.com/dagtime/dagtime/engine/internal/cron"
	"github.com/dagtime/dagtime/engine/internal/tz"
)

// IntervalSequence is a series of intervals that can be counted and indexed without being listed.
type IntervalSequence struct {
	ticks tickSequence
	// Interval i is [tick i + startOffset, tick i + endOffset].
	endOffset   int
	startOffset tz.Instant
	length      int
	// intervals replaces ticks if the intervals are irregular.
	intervals []DataInterval
}

// NewListedSequence returns a sequence backed by intervals, without copying.
func NewListedSequence(intervals []DataInterval) IntervalSequence {
	return IntervalSequence{intervals: intervals, length: len(intervals)}
}

// NewUniformSequence returns the adjacent intervals of length step that start at first and end by until.
func NewUniformSequence(first, step, until tz.Instant) IntervalSequence {
	count := int((until - first) / step)
	return IntervalSequence{ticks: uniformTicks{first, step, count + 1}, endOffset: 1, length: count}
}

// periodicTimetable is a timetable whose consecutive intervals can be indexed.
type periodicTimetable interface {
	buildSequence(planned DataInterval, r TimeRestriction, until tz.Instant) IntervalSequence
}

var _ = []periodicTimetable{(*dataIntervalTimetable)(nil), (*triggerTimetable)(nil), (*multipleCronTimetable)(nil)}

// BuildRegularSequence returns planned and the consecutive intervals that end by until. The sequence stops before
// an offset transition or end_date, and is empty if timetable is not periodic. Without catchup it is valid only
// if every run is created on time.
func BuildRegularSequence(
	timetable Timetable, planned DataInterval, r TimeRestriction, until tz.Instant,
) IntervalSequence {
	if periodic, ok := timetable.(periodicTimetable); ok {
		return periodic.buildSequence(planned, r, until)
	}
	return IntervalSequence{}
}

// Len returns the number of intervals.
func (s IntervalSequence) Len() int { return s.length }

// At returns the interval at index, which must be in [0, Len).
func (s IntervalSequence) At(index int) DataInterval {
	if s.intervals != nil {
		return s.intervals[index]
	}
	return DataInterval{s.ticks.At(index) + s.startOffset, s.ticks.At(index + s.endOffset)}
}

// applyRestriction truncates s at r.Latest. It returns an empty sequence unless s starts with planned.
func (s IntervalSequence) applyRestriction(planned DataInterval, r TimeRestriction) IntervalSequence {
	if s.length == 0 || s.At(0) != planned {
		return IntervalSequence{}
	}
	if r.isAfterLatest(s.ticks.At(s.length - 1)) {
		s.length = sort.Search(s.length, func(i int) bool { return r.isAfterLatest(s.ticks.At(i)) })
	}
	return s
}

type tickSequence interface {
	Len() int
	At(index int) tz.Instant
}

type uniformTicks struct {
	first, step tz.Instant
	length      int
}

func (e uniformTicks) Len() int                { return e.length }
func (e uniformTicks) At(index int) tz.Instant { return e.first + tz.Instant(index)*e.step }

type cronTicks struct {
	*cron.Ticks
	offset int64
}

func (c cronTicks) At(index int) tz.Instant {
	return tz.Instant(int64(c.Ticks.At(index)) - c.offset)
}

// maxSequenceDuration is below croniter's search limit, so a sequence never spans a gap at which iteration would fail.
const maxSequenceDuration = (cron.MaxSearchYears - 1) * 365 * tz.Day

// indexCronTicks returns the ticks in [first, last] within one zone period, or nil. It excludes a margin of the offset
// delta around each transition, where Airflow shifts ticks.
func indexCronTicks(counter *cron.Counter, z *tz.Zone, first, last tz.Instant) tickSequence {
	period := z.FindPeriod(first)
	getOffsetDelta := func(adjacent tz.Instant) tz.Instant {
		shift := tz.Instant(z.FindPeriod(adjacent).Offset - period.Offset)
		return max(shift, -shift)
	}
	end := min(last+1, first+maxSequenceDuration, period.End-getOffsetDelta(period.End))
	if counter == nil || end <= first || period.Start.IsSet() && first < period.Start+getOffsetDelta(period.Start-1) {
		return nil
	}
	return cronTicks{counter.IndexTicks(z.ToWall(first), z.ToWall(end-1)+1), period.Offset}
}
