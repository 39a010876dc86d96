package cron

import "github.com/dagtime/dagtime/engine/internal/tz"

// MaxSearchYears is croniter's limit on the search for a tick.
const MaxSearchYears = 50

// Cursor iterates over the ticks of an Expression, and caches the month of the last call.
// It is not safe for concurrent use.
type Cursor struct {
	*Expression
	cachedMonth month
}

// NewCursor returns a cursor for e.
func (e *Expression) NewCursor() *Cursor { return &Cursor{Expression: e} }

// Next is Cursor.Next for a single lookup.
func (e *Expression) Next(w tz.Wall) (tz.Wall, bool) { return e.NewCursor().Next(w) }

// Previous is Cursor.Previous for a single lookup.
func (e *Expression) Previous(w tz.Wall) (tz.Wall, bool) { return e.NewCursor().Previous(w) }

// seekMonth returns the month that contains w. The result is valid until the next call.
func (c *Cursor) seekMonth(w tz.Wall) *month {
	if w < c.cachedMonth.start || w >= c.cachedMonth.end {
		c.cachedMonth = c.computeMonth(w)
	}
	return &c.cachedMonth
}

// Next returns the first tick after w. Like croniter, it fails if there is none within MaxSearchYears or, if
// MatchesDayOrWeekday is true, if either day field has no match.
func (c *Cursor) Next(w tz.Wall) (tz.Wall, bool) {
	from := tz.Floor(w, tz.Second) + tz.Second
	tick, found := c.searchForward(from, 0)
	if found && c.dayOr {
		other, found := c.searchForward(from, 1)
		return min(tick, other), found
	}
	return tick, found
}

// Previous returns the last tick before w. It fails under the same conditions as Next.
func (c *Cursor) Previous(w tz.Wall) (tz.Wall, bool) {
	from := tz.Floor(w-1, tz.Second)
	tick, found := c.searchBackward(from, 0)
	if found && c.dayOr {
		other, found := c.searchBackward(from, 1)
		return max(tick, other), found
	}
	return tick, found
}

func (c *Cursor) searchForward(from tz.Wall, maskIndex int) (tz.Wall, bool) {
	m := c.seekMonth(from)
	day := m.getDayNumber(from)
	if hasBit(m.dayMasks[maskIndex], day) {
		if timeOfDay, found := c.findNextTimeOfDay(int((from - m.getDayStart(day)) / tz.Second)); found {
			return m.getDayStart(day) + timeOfDay, true
		}
	}
	for lastYear := min(m.year+MaxSearchYears, 9999); m.year <= lastYear; m, day = c.seekMonth(m.end), 0 {
		if next := findNextBit(m.dayMasks[maskIndex], day+1); next <= 31 {
			timeOfDay, _ := c.findNextTimeOfDay(0)
			return m.getDayStart(next) + timeOfDay, true
		}
	}
	return 0, false
}

func (c *Cursor) searchBackward(from tz.Wall, maskIndex int) (tz.Wall, bool) {
	m := c.seekMonth(from)
	day := m.getDayNumber(from)
	if hasBit(m.dayMasks[maskIndex], day) {
		if timeOfDay, found := c.findPreviousTimeOfDay(int((from - m.getDayStart(day)) / tz.Second)); found {
			return m.getDayStart(day) + timeOfDay, true
		}
	}
	for firstYear := max(m.year-MaxSearchYears, 1); m.year >= firstYear; m, day = c.seekMonth(m.start-1), 32 {
		if previous := findPreviousBit(m.dayMasks[maskIndex], day-1); previous > 0 {
			timeOfDay, _ := c.findPreviousTimeOfDay(secondsPerDay - 1)
			return m.getDayStart(previous) + timeOfDay, true
		}
	}
	return 0, false
}

const secondsPerDay = tz.Day / tz.Second

func toTimeOfDay(hour, minute, second int) tz.Wall {
	return tz.Wall(hour*3600+minute*60+second) * tz.Second
}

// findNextTimeOfDay returns the first matching time of day at or after from, in seconds since midnight.
func (e *Expression) findNextTimeOfDay(from int) (tz.Wall, bool) {
	hour, minute := from/3600, from/60%60
	if hasBit(e.hours, hour) {
		if second := findNextBit(e.seconds, from%60); hasBit(e.minutes, minute) && second < 60 {
			return toTimeOfDay(hour, minute, second), true
		}
		minute = findNextBit(e.minutes, minute+1)
		if minute < 60 {
			return toTimeOfDay(hour, minute, findNextBit(e.seconds, 0)), true
		}
	}
	hour = findNextBit(e.hours, hour+1)
	return toTimeOfDay(hour, findNextBit(e.minutes, 0), findNextBit(e.seconds, 0)), hour < 24
}

// findPreviousTimeOfDay returns the last matching time of day at or before upTo, in seconds since midnight.
func (e *Expression) findPreviousTimeOfDay(upTo int) (tz.Wall, bool) {
	hour, minute := upTo/3600, upTo/60%60
	if hasBit(e.hours, hour) {
		if second := findPreviousBit(e.seconds, upTo%60); hasBit(e.minutes, minute) && second >= 0 {
			return toTimeOfDay(hour, minute, second), true
		}
		minute = findPreviousBit(e.minutes, minute-1)
		if minute >= 0 {
			return toTimeOfDay(hour, minute, findPreviousBit(e.seconds, 59)), true
		}
	}
	hour = findPreviousBit(e.hours, hour-1)
	return toTimeOfDay(hour, findPreviousBit(e.minutes, 59), findPreviousBit(e.seconds, 59)), hour >= 0
}
