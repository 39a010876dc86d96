package message

import (
	"strconv"
	"time"
)

// FormatWeekday returns the abbreviated weekday of t: "Fri".
func FormatWeekday(t time.Time) Message { return New("time.weekday." + strconv.Itoa(int(t.Weekday()))) }

// FormatMonth returns the abbreviated month of t: "Aug".
func FormatMonth(t time.Time) Message { return New("time.month." + strconv.Itoa(int(t.Month()))) }

// FormatDay returns the date of t: "Fri 4 Aug", or "Fri 4 Aug 2023" if withYear is true.
func FormatDay(t time.Time, withYear bool) Message {
	args := []any{"weekday", FormatWeekday(t), "day", t.Day(), "month", FormatMonth(t), "year", strconv.Itoa(t.Year())}
	if withYear {
		return New("time.day_with_year", args...)
	}
	return New("time.day", args...)
}

// FormatTimeOfDay returns the time of t as "05:00", with seconds only if they are nonzero.
func FormatTimeOfDay(t time.Time) string {
	if t.Second() != 0 {
		return t.Format(time.TimeOnly)
	}
	return t.Format("15:04")
}

// FormatDateTime returns the date and time of t, without the zone: "Fri 4 Aug, 10:00".
func FormatDateTime(t time.Time, withYear bool) Message {
	return New("time.moment", "day", FormatDay(t, withYear), "clock", FormatTimeOfDay(t))
}
