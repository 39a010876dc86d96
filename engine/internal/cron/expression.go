// Package cron parses cron expressions in croniter's dialect, which Airflow uses, and iterates over their ticks. It
// operates on wall times; package timetable handles offset transitions.
package cron

import "math/bits"

// Expression is a cron expression that Airflow accepts. It is immutable and safe for concurrent use.
type Expression struct {
	// Text is the source text.
	Text string

	// Bit n of each bitset represents the value n. Weekday 0 is Sunday.
	seconds, minutes, hours, days, months, weekdays uint64
	// years is nil if every year matches.
	years map[int]bool

	lastDay        bool
	nearestWeekday int
	// nthWeekdays contains a bitset per weekday: bit n for #n, and bit 0 for the last occurrence in the month.
	nthWeekdays [7]uint8
	// dayOr means that day and weekday are both restricted, and that a date must match either (croniter's day_or).
	dayOr     bool
	everyHour bool
}

// IsParsed reports whether e was returned by Parse. Otherwise only Text is set.
func (e *Expression) IsParsed() bool { return e != nil && e.minutes != 0 }

// CoversEveryHour reports whether the hour field is equivalent to "*", which changes Airflow's handling of DST
// transitions.
func (e *Expression) CoversEveryHour() bool { return e.everyHour }

// RepeatsEveryHour reports whether every hour of every day has the same ticks.
func (e *Expression) RepeatsEveryHour() bool {
	isEveryDay := bits.OnesCount64(e.days) >= 31 && bits.OnesCount64(e.months) >= 12 &&
		bits.OnesCount64(e.weekdays) >= 7
	return e.everyHour && isEveryDay && e.years == nil && e.nearestWeekday == 0 && e.nthWeekdays == [7]uint8{}
}

// MatchesDayOrWeekday reports whether a date needs to match only one of the day and weekday fields.
func (e *Expression) MatchesDayOrWeekday() bool { return e.dayOr }

// CountTicksPerDay returns the number of ticks on a matching day.
func (e *Expression) CountTicksPerDay() int {
	return bits.OnesCount64(e.hours) * bits.OnesCount64(e.minutes) * bits.OnesCount64(e.seconds)
}

func hasBit(set uint64, value int) bool { return set>>value&1 != 0 }

// findNextBit returns the smallest member of set that is at least value, or at least 64 if there is none.
func findNextBit(set uint64, value int) int { return value + bits.TrailingZeros64(set>>value) }

// findPreviousBit returns the largest member of set that is at most value, or -1.
func findPreviousBit(set uint64, value int) int { return bits.Len64(set&(1<<(value+1)-1)) - 1 }
