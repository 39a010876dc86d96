// Package delta implements Python's timedelta and dateutil's relativedelta arithmetic on wall times.
package delta

import (
	"time"

	"github.com/dagtime/dagtime/engine/internal/tz"
)

// Delta is a timedelta or a relativedelta. The zero value is timedelta(0).
type Delta struct {
	// IsRelative is true for a relativedelta. A timedelta uses only Length.
	IsRelative bool
	// Months includes the years, at 12 months each.
	Months int
	// Length is the sum of the weeks and all smaller units, in microseconds.
	Length int64
	// Leapdays is added after February of a leap year.
	Leapdays int
	// Each non-nil field replaces the corresponding field of the date.
	Year, Month, Day, Hour, Minute, Second, Microsecond *int
	// Weekday, if not nil, moves the result to that day of the week.
	Weekday *Weekday
}

// Weekday is dateutil's MO(+1): the Nth such day on or after a date or, if N is negative, on or before it.
type Weekday struct {
	// Day is 0 for Monday.
	Day int
	// N is the occurrence number; 0 is equivalent to 1.
	N int
}

// IsFixed reports whether the delta moves every date by its Length.
func (d Delta) IsFixed() bool { return d == Delta{IsRelative: d.IsRelative, Length: d.Length} }

// Negate returns -d. As in dateutil, the absolute fields are unchanged.
func (d Delta) Negate() Delta {
	d.Months, d.Length = -d.Months, -d.Length
	return d
}

// AddTo returns w + d. The day is clamped to the month length, so 31 January plus one month is the last day of
// February.
func (d Delta) AddTo(w tz.Wall) tz.Wall {
	if d.IsFixed() {
		return w + tz.Wall(d.Length)
	}
	t := w.ToTime()
	monthStart := tz.Date(valueOr(d.Year, t.Year()), time.Month(valueOr(d.Month, int(t.Month()))+d.Months), 1)
	year, month, _ := monthStart.ToTime().Date()
	sum := tz.Date(year, month, min(valueOr(d.Day, t.Day()), tz.CountDaysInMonth(year, month)))
	sum += tz.Wall(valueOr(d.Hour, t.Hour()))*tz.Hour + tz.Wall(valueOr(d.Minute, t.Minute()))*tz.Minute
	sum += tz.Wall(valueOr(d.Second, t.Second()))*tz.Second + tz.Wall(valueOr(d.Microsecond, t.Nanosecond()/1000))
	sum += tz.Wall(d.Length)
	if month > time.February && tz.CountDaysInMonth(year, time.February) == 29 {
		sum += tz.Wall(d.Leapdays) * tz.Day
	}
	if d.Weekday != nil {
		sum += tz.Wall(d.Weekday.countDaysFrom(sum)) * tz.Day
	}
	return sum
}

func (w Weekday) countDaysFrom(date tz.Wall) int {
	weekday := (int(date.ToTime().Weekday()) + 6) % 7
	if w.N < 0 {
		return 7*(w.N+1) - (weekday-w.Day+7)%7
	}
	return 7*(max(w.N, 1)-1) + (w.Day-weekday+7)%7
}

func valueOr(replacement *int, field int) int {
	if replacement != nil {
		return *replacement
	}
	return field
}
