package cron

import (
	"time"

	"github.com/dagtime/dagtime/engine/internal/tz"
)

// month is a calendar month with the days that match an expression. Bit n represents day n.
type month struct {
	year       int
	start, end tz.Wall
	// If dayOr is set, croniter searches once without each day field. Otherwise the two masks are equal.
	dayMasks [2]uint64
}

func (m *month) getDayMask() uint64 { return m.dayMasks[0] | m.dayMasks[1] }

func (m *month) getDayNumber(w tz.Wall) int { return int((w-m.start)/tz.Day) + 1 }

func (m *month) getDayStart(day int) tz.Wall { return m.start + tz.Wall(day-1)*tz.Day }

// computeMonth returns the month that contains w.
func (e *Expression) computeMonth(w tz.Wall) month {
	year, number, day := w.ToTime().Date()
	start, length := w.TruncateToDay()-tz.Wall(day-1)*tz.Day, tz.CountDaysInMonth(year, number)
	m := month{year: year, start: start, end: start + tz.Wall(length)*tz.Day}
	if !hasBit(e.months, int(number)) || e.years != nil && !e.years[year] {
		return m
	}
	first := m.start.ToTime().Weekday()
	monthMask := uint64(1)<<(length+1) - 2
	byDay, byWeekday := e.matchDays(first, length)&monthMask, e.matchWeekdays(first, length)&monthMask
	m.dayMasks = [2]uint64{byDay & byWeekday, byDay & byWeekday}
	// A search that omits a field still applies its W, # or L term.
	if e.dayOr && e.nthWeekdays == [7]uint8{} {
		m.dayMasks[0] = byDay
	}
	if e.dayOr && e.nearestWeekday == 0 {
		m.dayMasks[1] = byWeekday
	}
	return m
}

func (e *Expression) matchDays(first time.Weekday, length int) uint64 {
	switch {
	case e.nearestWeekday != 0:
		return 1 << findNearestWeekday(min(e.nearestWeekday, length), first, length)
	case e.lastDay:
		return e.days | 1<<length
	}
	return e.days
}

// findNearestWeekday returns the Monday to Friday nearest to day within the same month.
func findNearestWeekday(day int, first time.Weekday, length int) int {
	switch weekday := (first + time.Weekday(day-1)) % 7; {
	case weekday == time.Saturday && day == 1:
		return 3
	case weekday == time.Saturday:
		return day - 1
	case weekday == time.Sunday && day == length:
		return day - 2
	case weekday == time.Sunday:
		return day + 1
	}
	return day
}

func (e *Expression) matchWeekdays(first time.Weekday, length int) (days uint64) {
	if e.nthWeekdays == [7]uint8{} {
		// Repeat the weekday bits six times, and shift the first day of the month to bit 1.
		const everyWeek = 1 | 1<<7 | 1<<14 | 1<<21 | 1<<28 | 1<<35
		return (e.weekdays & 0x7f) * everyWeek >> first << 1
	}
	for day := 1; day <= length; day++ {
		nth := uint64(e.nthWeekdays[(int(first)+day-1)%7])
		if hasBit(nth, (day+6)/7) || hasBit(nth, 0) && day+7 > length {
			days |= 1 << day
		}
	}
	return days
}
