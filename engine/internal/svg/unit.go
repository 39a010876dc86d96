package svg

import (
	"time"

	"github.com/dagtime/dagtime/engine/internal/tz"
)

// Unit is a clock or calendar step, such as 15 minutes or a month.
type Unit struct {
	// length is approximate if months is nonzero.
	length tz.Instant
	months int
	// minLabelWidth is the width that an axis label requires, in pixels.
	minLabelWidth float64
}

const (
	week  = 7 * tz.Day
	month = 30 * tz.Day
	// firstMondayOffset is the first Monday of 1970, the origin of weeks. It is a multiple of every shorter unit.
	firstMondayOffset = 4 * tz.Day
)

var units = []Unit{
	{tz.Second, 0, 58}, {5 * tz.Second, 0, 58}, {15 * tz.Second, 0, 58}, {30 * tz.Second, 0, 58}, {tz.Minute, 0, 40},
	{2 * tz.Minute, 0, 44}, {5 * tz.Minute, 0, 44}, {15 * tz.Minute, 0, 44}, {30 * tz.Minute, 0, 50}, {tz.Hour, 0, 40},
	{2 * tz.Hour, 0, 46}, {3 * tz.Hour, 0, 46}, {6 * tz.Hour, 0, 50}, {tz.Day, 0, 18}, {week, 0, 50}, {month, 1, 32},
	{3 * month, 3, 38}, {12 * month, 12, 34}, {24 * month, 24, 38}, {60 * month, 60, 38}, {120 * month, 120, 38},
	{600 * month, 600, 38},
}

// floor returns the start of the unit that contains w, advanced by steps units.
func (u Unit) floor(w tz.Wall, steps int) tz.Wall {
	if u.months == 0 {
		return tz.Floor(w-firstMondayOffset, tz.Wall(u.length)) + firstMondayOffset + tz.Wall(steps)*tz.Wall(u.length)
	}
	year, month, _ := w.ToTime().Date()
	months := ((year*12+int(month)-1)/u.months + steps) * u.months
	return tz.Date(months/12, time.Month(months%12+1), 1)
}

// Next returns the first boundary after t. A boundary in a DST gap moves to the transition; one in a fold occurs twice.
func (u Unit) Next(t tz.Instant, zone *tz.Zone) tz.Instant {
	for {
		period := zone.FindPeriod(t)
		if next := tz.Instant(u.floor(zone.ToWall(t), 1)) - tz.Instant(period.Offset); next < period.End {
			return next
		}
		t = period.End
		after := zone.ToWall(t)
		if start := u.floor(after, 0); start != u.floor(zone.ToWall(t-1), 0) || start == after && u.length < tz.Day {
			return t
		}
	}
}

// Previous returns the last boundary before t.
func (u Unit) Previous(t tz.Instant, zone *tz.Zone) tz.Instant {
	previous := t - 3*u.length
	for next := previous; next < t; next = u.Next(next, zone) {
		previous = next
	}
	return previous
}

// Round returns the boundary nearest to t.
func (u Unit) Round(t tz.Instant, zone *tz.Zone) tz.Instant {
	before, after := u.Previous(t+1, zone), u.Next(t, zone)
	if t-before <= after-t {
		return before
	}
	return after
}

// NewUnit returns the Unit of length, which must divide a day.
func NewUnit(length tz.Instant) Unit { return Unit{length: length} }
