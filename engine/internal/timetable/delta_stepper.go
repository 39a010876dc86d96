package timetable

import (
	"github.com/dagtime/dagtime/engine/internal/delta"
	"github.com/dagtime/dagtime/engine/internal/tz"
	"github.com/dagtime/dagtime/engine/scenario"
)

// deltaStepper adds a delta in UTC, regardless of the DAG's zone. Every instant is aligned.
type deltaStepper struct {
	delta   delta.Delta
	release *scenario.Release
	// These fields cache the progress of findLastTickFromStart.
	cachedStart, cachedTick tz.Instant
}

func newDeltaStepper(d delta.Delta, release *scenario.Release) *deltaStepper {
	return &deltaStepper{d, release, tz.Unset, tz.Unset}
}

// addDelta returns t + d, or tz.Unset if the sum is outside the range of Python's datetime.
func addDelta(t tz.Instant, d delta.Delta) tz.Instant {
	if !t.IsSet() {
		return t
	}
	sum := d.AddTo(tz.UTC.ToWall(t))
	if sum < tz.MinWall || sum > tz.MaxWall {
		return tz.Unset
	}
	return tz.UTC.ToInstant(sum)
}

func (d *deltaStepper) getNext(t tz.Instant) tz.Instant     { return addDelta(t, d.delta) }
func (d *deltaStepper) getPrevious(t tz.Instant) tz.Instant { return addDelta(t, d.delta.Negate()) }

func (*deltaStepper) alignToNext(t tz.Instant) tz.Instant     { return t }
func (*deltaStepper) alignToPrevious(t tz.Instant) tz.Instant { return t }

func (d *deltaStepper) skipToLatest(r TimeRestriction) (tz.Instant, DagRunInfo) {
	if d.delta.Months != 0 && d.release.MonthDeltasAlignToStartDate {
		return d.getPrevious(d.findLastTickFromStart(r)), DagRunInfo{Outcome: Raises}
	}
	// Ticks are aligned to the Unix epoch, not to start_date, with 365-day years and 30-day months.
	length := tz.Instant(d.delta.Months/12*365+d.delta.Months%12*30)*tz.Day + tz.Instant(d.delta.Length)
	if length <= 0 {
		return tz.Unset, DagRunInfo{Outcome: Raises}
	}
	return d.getPrevious(tz.Floor(r.Now, length)), DagRunInfo{Outcome: Raises}
}

func (d *deltaStepper) findLastTickFromStart(r TimeRestriction) tz.Instant {
	if !r.Earliest.IsSet() {
		return r.Now
	}
	if d.cachedStart != r.Earliest || d.cachedTick > r.Now {
		d.cachedStart, d.cachedTick = r.Earliest, r.Earliest
	}
	for next := d.getNext(d.cachedTick); next > d.cachedTick && next <= r.Now; next = d.getNext(next) {
		d.cachedTick = next
	}
	return d.cachedTick
}

func (d *deltaStepper) indexTicks(first, last tz.Instant) tickSequence {
	if !d.delta.IsFixed() || last < first {
		return nil
	}
	step := tz.Instant(d.delta.Length)
	return uniformTicks{first, step, int((last-first)/step) + 1}
}
