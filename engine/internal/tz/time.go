// Package tz embeds the IANA time zone data, and converts between wall times and instants. It is safe for concurrent
// use.
package tz

import (
	"math"
	"time"
)

// Instant is a point in time, in microseconds (Python's resolution) since the Unix epoch.
type Instant int64

// Wall is a date and time of day without a zone, in microseconds since 1970-01-01T00:00.
type Wall int64

// Durations in microseconds, for arithmetic on Instant and Wall.
const (
	Second = 1_000_000
	Minute = 60 * Second
	Hour   = 60 * Minute
	Day    = 24 * Hour
)

const (
	// Unset represents Python's None. It is less than every valid instant.
	Unset Instant = math.MinInt64 / 2
	// MaxInstant is greater than every valid instant.
	MaxInstant Instant = math.MaxInt64 / 2

	// MinWall and MaxWall are the limits of Python's datetime, the years 1 to 9999.
	MinWall Wall = -62135596800 * Second
	MaxWall Wall = 253402300800*Second - 1
)

// FloorDiv returns value / unit, rounded toward negative infinity.
func FloorDiv[T ~int64](value, unit T) T {
	quotient := value / unit
	if quotient*unit > value {
		return quotient - 1
	}
	return quotient
}

// Floor rounds value down to a multiple of unit.
func Floor[T ~int64](value, unit T) T { return FloorDiv(value, unit) * unit }

// InstantOf converts t to an Instant.
func InstantOf(t time.Time) Instant { return Instant(t.UnixMicro()) }

// IsSet reports whether t is not Unset.
func (t Instant) IsSet() bool { return t != Unset }

// UTC returns t as a time.Time in UTC.
func (t Instant) UTC() time.Time { return time.UnixMicro(int64(t)).UTC() }

// String formats t as "2023-08-04T00:00:00Z", or "None" if t is Unset.
func (t Instant) String() string {
	if !t.IsSet() {
		return "None"
	}
	return Wall(t).String() + "Z"
}

// Date returns midnight of the given date. It normalizes month and day as time.Date does.
func Date(year int, month time.Month, day int) Wall {
	return WallOf(time.Date(year, month, day, 0, 0, 0, 0, time.UTC))
}

// WallOf returns the date and time of day of t in its own location.
func WallOf(t time.Time) Wall {
	_, offset := t.Zone()
	return Wall(t.UnixMicro() + int64(offset)*Second)
}

// ToTime returns a time.Time in UTC with the date and time of day of w.
func (w Wall) ToTime() time.Time { return Instant(w).UTC() }

// TruncateToDay returns midnight of the date of w.
func (w Wall) TruncateToDay() Wall { return Floor(w, Day) }

// String formats w as "2023-08-04T00:00:00".
func (w Wall) String() string { return string(w.Append(make([]byte, 0, 20))) }

// Append appends w.String() to text. It is several times faster than time.AppendFormat.
func (w Wall) Append(text []byte) []byte {
	year, month, day := w.ToTime().Date()
	second := uint32((w - w.TruncateToDay()) / Second)
	text = append(text, "0000-00-00T00:00:00"...)
	digits := (*[19]byte)(text[len(text)-19:])
	digits[0], digits[1] = formatTwoDigits(uint32(year) / 100)
	digits[2], digits[3] = formatTwoDigits(uint32(year) % 100)
	digits[5], digits[6] = formatTwoDigits(uint32(month))
	digits[8], digits[9] = formatTwoDigits(uint32(day))
	digits[11], digits[12] = formatTwoDigits(second / 3600)
	digits[14], digits[15] = formatTwoDigits(second / 60 % 60)
	digits[17], digits[18] = formatTwoDigits(second % 60)
	return text
}

func formatTwoDigits(number uint32) (tens, ones byte) {
	return byte('0' + number/10), byte('0' + number%10)
}

// CountDaysInMonth returns the number of days in month of year. The months 0 and 13 have 31.
func CountDaysInMonth(year int, month time.Month) int {
	switch month {
	case time.April, time.June, time.September, time.November:
		return 30
	case time.February:
		if year%4 == 0 && (year%100 != 0 || year%400 == 0) {
			return 29
		}
		return 28
	}
	return 31
}
