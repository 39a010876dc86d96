package dates

import (
	"slices"
	"time"

	"github.com/dagtime/dagtime/engine/internal/delta"
	py "github.com/dagtime/dagtime/engine/internal/python"
	"github.com/dagtime/dagtime/engine/internal/tz"
)

var (
	timeUnits       = []string{"second", "minute", "hour", "day"}
	timeUnitLengths = []tz.Wall{tz.Second, tz.Minute, tz.Hour, tz.Day}
	calendarUnits   = []string{"month", "quarter", "year", "decade", "century"}
	monthsPerUnit   = []int{1, 3, 12, 120, 1200}
)

// getUnitBounds returns the start and the exclusive end of the calendar unit that contains d.
func (d *DateTime) getUnitBounds(unit string) (start, end tz.Wall) {
	f, length := splitWall(d.Wall), monthsPerUnit[slices.Index(calendarUnits, unit)]
	month := f[0]*12 + f[1] - 1
	if unit == "century" { // A century begins with the year 01.
		month -= (month - 12) % length
	} else {
		month -= month % length
	}
	return tz.Date(0, time.Month(month+1), 1), tz.Date(0, time.Month(month+length+1), 1)
}

func raiseBadUnit(unit string, units ...string) {
	py.Raise("python.bad_unit", "unit", unit, "units", units)
}

// getUnitBoundary returns start_of(unit) or end_of(unit).
func (d *DateTime) getUnitBoundary(thread *py.Thread, unit string, isEnd bool) *DateTime {
	var start, end tz.Wall
	switch index := slices.Index(timeUnits, unit); {
	case index >= 0 && (d.kind == dateAndTime || unit == "day"):
		start = tz.Floor(d.Wall, timeUnitLengths[index])
		end = start + timeUnitLengths[index]
	case unit == "week":
		if day := 6 * py.AsInt(isEnd); d.getWeekday() != day {
			d = d.seekWeekday(thread, day, isEnd, false)
		}
		return d.getUnitBoundary(thread, "day", isEnd)
	case unit != "quarter" && slices.Contains(calendarUnits, unit):
		start, end = d.getUnitBounds(unit)
	default:
		raiseBadUnit(unit, "second", "minute", "hour", "day", "week", "month", "year", "decade", "century")
	}
	if isEnd {
		return d.setWall(end - 1)
	}
	return d.setWall(start)
}

func getWeekdayArgument(thread *py.Thread, a *py.Args, i, fallback int) int {
	day := a.OptionalInt(i, fallback)
	if a.Has(i) && (day < 0 || day > 6) {
		py.RaiseBadValue(thread, a.Name, day)
	}
	return day
}

// seekWeekday implements next(weekday) and previous(weekday). It advances one day at a time, so an intermediate DST gap
// shifts the time of day.
func (d *DateTime) seekWeekday(thread *py.Thread, weekday int, forward, keepTime bool) *DateTime {
	if !keepTime {
		d = d.getUnitBoundary(thread, "day", false)
	}
	for {
		thread.AddSteps(1)
		d = d.addDuration(0, 2*py.AsInt(forward)-1, 0)
		if d.getWeekday() == weekday {
			return d
		}
	}
}

// findOccurrence implements first_of, last_of and nth_of.
func (d *DateTime) findOccurrence(thread *py.Thread, a *py.Args) *DateTime {
	unit := a.Str(0)
	if !slices.Contains(calendarUnits[:3], unit) {
		raiseBadUnit(unit, calendarUnits[:3]...)
	}
	start, end := d.getUnitBounds(unit)
	from, nth, weekdayIndex := start, 1, 1
	switch a.Name {
	case "last_of":
		from, nth = end-tz.Day, -1
	case "nth_of":
		nth, weekdayIndex = min(a.Int(1, 1), 99), 2
		if nth < 1 || !a.Has(2) {
			py.NotImplemented.Raise()
		}
	}
	if a.Has(weekdayIndex) {
		weekday := &delta.Weekday{Day: getWeekdayArgument(thread, a, weekdayIndex, 0), N: nth}
		from = delta.Delta{Weekday: weekday}.AddTo(from)
	}
	if from >= end {
		py.RaiseBadValue(thread, a.Name, a.Get(1))
	}
	return d.setWall(from)
}
