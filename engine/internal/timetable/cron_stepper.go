package timetable

import (
	"github.com/dagtime/dagtime/engine/internal/cron"
	"github.com/dagtime/dagtime/engine/internal/tz"
	"github.com/dagtime/dagtime/engine/scenario"
)

// cronStepper evaluates a cron expression in a zone. Airflow computes wall times with croniter and then converts them
// (see toInstant), which determines its behaviour at DST transitions.
type cronStepper struct {
	cursor  *cron.Cursor
	zone    *tz.Zone
	release *scenario.Release
	counter *cron.Counter
	// These fields cache the last alignToNext call, because every NextDagRunInfo call aligns start_date.
	alignedFrom, alignedTo tz.Instant
	// The scheduler plans each run several times, with the same steps.
	nextSteps, previousSteps stepCache
}

// stepCache contains the most recent steps in one direction.
type stepCache struct {
	from, to [4]tz.Instant
	count    uint
}

func (c *stepCache) find(t tz.Instant) (to tz.Instant, found bool) {
	for i := range min(c.count, uint(len(c.from))) {
		if c.from[i] == t {
			return c.to[i], true
		}
	}
	return t, !t.IsSet()
}

func (c *stepCache) add(from, to tz.Instant) tz.Instant {
	index := c.count % uint(len(c.from))
	c.from[index], c.to[index], c.count = from, to, c.count+1
	return to
}

func newCronStepper(expression *cron.Expression, z *tz.Zone, release *scenario.Release) *cronStepper {
	counter := cron.NewCounter([]*cron.Expression{expression})
	return &cronStepper{
		cursor: expression.NewCursor(), zone: z, release: release, counter: counter,
		alignedFrom: tz.Unset, alignedTo: tz.Unset,
	}
}

func (c *cronStepper) getNext(t tz.Instant) tz.Instant {
	if next, found := c.nextSteps.find(t); found {
		return next
	}
	return c.nextSteps.add(t, c.computeNext(t))
}

func (c *cronStepper) getPrevious(t tz.Instant) tz.Instant {
	if t.IsSet() { // Ticks are whole seconds, so the clock's readings within one second share a cache entry.
		t = min(t, tz.Floor(t, tz.Second)+1)
	}
	if previous, found := c.previousSteps.find(t); found {
		return previous
	}
	return c.previousSteps.add(t, c.computePrevious(t))
}

func (c *cronStepper) computeNext(t tz.Instant) tz.Instant {
	if c.cursor.CoversEveryHour() && c.release.HourlyCronsMatchWallTime {
		return c.getNextByWallTime(t)
	}
	tick, found := c.cursor.Next(c.zone.ToWall(t))
	return c.toInstant(t, tick, found)
}

func (c *cronStepper) computePrevious(t tz.Instant) tz.Instant {
	if c.cursor.CoversEveryHour() && c.release.HourlyCronsMatchWallTime {
		return c.getPreviousByWallTime(t)
	}
	for tick, found := c.cursor.Previous(c.zone.ToWall(t)); ; tick, found = c.cursor.Previous(tick) {
		// At 03:10 after New York's DST gap, the previous tick 02:30 resolves to 03:30.
		if previous := c.toInstant(t, tick, found); previous < t || !c.release.PreviousTickStrictlyBefore {
			return previous
		}
	}
}

func (c *cronStepper) toInstant(from tz.Instant, tick tz.Wall, found bool) tz.Instant {
	switch {
	case !found:
		return tz.Unset
	case c.cursor.CoversEveryHour():
		// The wall time difference is added as elapsed time, so an hourly DAG runs twice in a fold.
		return from + tz.Instant(tick-c.zone.ToWall(from))
	}
	return c.zone.ToInstant(tick)
}

// getNextByWallTime returns the first instant after t whose wall time matches the expression.
func (c *cronStepper) getNextByWallTime(t tz.Instant) tz.Instant {
	for period := c.zone.FindPeriod(t); ; t, period = period.End-1, c.zone.FindPeriod(period.End) {
		tick, found := c.cursor.Next(tz.Wall(int64(t) + period.Offset))
		if !found {
			return tz.Unset
		}
		if next := tz.Instant(int64(tick) - period.Offset); next < period.End {
			return next
		}
	}
}

func (c *cronStepper) getPreviousByWallTime(t tz.Instant) tz.Instant {
	for period := c.zone.FindPeriod(t); ; t, period = period.Start, c.zone.FindPeriod(period.Start-1) {
		tick, found := c.cursor.Previous(tz.Wall(int64(t) + period.Offset))
		if !found {
			return tz.Unset
		}
		if previous := tz.Instant(int64(tick) - period.Offset); previous >= period.Start {
			return previous
		}
	}
}

func (c *cronStepper) alignToNext(t tz.Instant) tz.Instant {
	if t != c.alignedFrom {
		next := c.getNext(t)
		c.alignedFrom, c.alignedTo = t, selectAligned(t, next, c.getPrevious(next))
	}
	return c.alignedTo
}

func (c *cronStepper) alignToPrevious(t tz.Instant) tz.Instant {
	previous := c.getPrevious(t)
	return selectAligned(t, previous, c.getNext(previous))
}

// selectAligned returns t if roundTrip, the result of stepping to adjacent and back, equals t. It returns tz.Unset if
// roundTrip is unset, and adjacent otherwise.
func selectAligned(t, adjacent, roundTrip tz.Instant) tz.Instant {
	if roundTrip == t || !roundTrip.IsSet() {
		return roundTrip
	}
	return adjacent
}

func (c *cronStepper) skipToLatest(r TimeRestriction) (tz.Instant, DagRunInfo) {
	start := c.getPrevious(r.Now)
	end := c.getNext(start)
	if end.IsSet() && end < r.Now { // Occurs for an hourly cron at Lord Howe's 30-minute transition.
		return tz.Unset, DagRunInfo{Outcome: Raises, RetryAt: tz.Floor(r.Now+tz.Second, tz.Minute) + tz.Minute}
	}
	if end != r.Now {
		start = c.getPrevious(start)
	}
	if !end.IsSet() || !start.IsSet() {
		return tz.Unset, newNoTickInfo(c, r.Now)
	}
	return start, DagRunInfo{}
}

func (c *cronStepper) indexTicks(first, last tz.Instant) tickSequence {
	if c.cursor.RepeatsEveryHour() {
		hourly := indexHourlyTicks(c.counter, c.zone, first, last)
		if hourly != nil {
			return hourly
		}
	}
	return indexCronTicks(c.counter, c.zone, first, last)
}
