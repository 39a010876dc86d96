package dates

import (
	"slices"
	"strconv"
	"strings"
	"time"

	py "github.com/dagtime/dagtime/engine/internal/python"
	"github.com/dagtime/dagtime/engine/internal/tz"
)

// interval contains the fields that pendulum.Interval adds to a duration.
type interval struct {
	start, end         *DateTime
	absolute, inverted bool
	// dayCount is the difference of the two dates in days. remainder is the calendar difference without whole months,
	// in microseconds.
	dayCount, remainder int
}

func newInterval(thread *py.Thread, start, end *DateTime, absolute bool) *Timedelta {
	inverted := py.Compare(thread, ">", start, end)
	if inverted && absolute {
		start, end = end, start
	}
	t := &Timedelta{Length: int(end.Instant() - start.Instant()), isPendulum: true}
	t.interval = &interval{
		start:    start.toPendulum(thread, PendulumUTC),
		end:      end.toPendulum(thread, PendulumUTC),
		absolute: absolute,
		inverted: inverted,
	}
	t.interval.dayCount = int((end.Wall.TruncateToDay() - start.Wall.TruncateToDay()) / tz.Day)
	t.months, t.interval.remainder = computeCalendarDiff(t.interval.start, t.interval.end)
	return t
}

// computeCalendarDiff implements pendulum's precise_diff. It compares wall times if start and end have the same zone
// and different dates, and otherwise UTC times.
func computeCalendarDiff(start, end *DateTime) (months, remainder int) {
	a, b, sign := splitWall(start.Wall), splitWall(end.Wall), 1
	if start.TZ != nil && (start.TZ.str != end.TZ.str || start.Wall.TruncateToDay() == end.Wall.TruncateToDay()) {
		a, b = approximateUTC(start), approximateUTC(end)
	}
	if slices.Compare(a[:], b[:]) > 0 {
		a, b, sign = b, a, -1
	}
	months, days := (b[0]-a[0])*12+b[1]-a[1], b[2]-a[2]
	timeOfDay := (b[3]-a[3])*tz.Hour + (b[4]-a[4])*tz.Minute + (b[5]-a[5])*tz.Second + b[6] - a[6]
	if timeOfDay < 0 {
		days, timeOfDay = days-1, timeOfDay+tz.Day
	}
	if days < 0 {
		previousMonthDays := tz.CountDaysInMonth(b[0], time.Month(b[1]-1))
		switch extraDays := tz.CountDaysInMonth(b[0], time.Month(b[1])) - previousMonthDays; {
		case days == extraDays:
			days = 0
		case days < extraDays:
			months, days = months-1, days+max(previousMonthDays, a[2])
		default:
			months, days = months-1, days+previousMonthDays
		}
	}
	return sign * months, sign * (days*tz.Day + timeOfDay)
}

// approximateUTC subtracts the offset as pendulum's compiled helper does: the hour can reach 24, and the day does not
// carry into the month.
func approximateUTC(d *DateTime) dateFields {
	f, offset := splitWall(d.Wall), d.TZ.getOffset(d.Wall, false)/tz.Second
	f[3], f[4], f[5] = f[3]-offset/3600, f[4]-offset/60%60, f[5]-offset%60
	for i := 5; i >= 3; i-- {
		if size := fieldMaximums[i] + 1; f[i] < 0 {
			f[i-1], f[i] = f[i-1]-1, f[i]+size
		} else if f[i] > size {
			f[i-1], f[i] = f[i-1]+1, f[i]-size
		}
	}
	return f
}

// listRange returns range(unit, amount).
func (t *Timedelta) listRange(thread *py.Thread, unit string, amount py.Value) []py.Value {
	method, comparison := "add", "<="
	if t.interval.inverted && !t.interval.absolute {
		method, comparison = "subtract", ">="
	}
	items := []py.Value{}
	for current := py.Value(t.interval.start); py.Compare(thread, comparison, current, t.interval.end); {
		thread.AddSteps(20)
		items = append(items, current)
		steps := py.Keyword{Name: unit, Value: py.ApplyBinary(thread, "*", amount, len(items))}
		current = py.Call(thread, py.GetAttribute(thread, t.interval.start, method), nil, []py.Keyword{steps})
	}
	return items
}

// ListItems implements python.Iterable. An Interval iterates by day.
func (t *Timedelta) ListItems(thread *py.Thread) []py.Value {
	if t.interval == nil {
		return nil
	}
	return t.listRange(thread, "days", 1)
}

// Contains implements python.Iterable.
func (t *Timedelta) Contains(thread *py.Thread, item py.Value) bool {
	if t.interval == nil {
		py.Raise("python.not_iterable", "type", py.GetTypeName(t))
	}
	return py.Compare(thread, "<=", t.interval.start, item) && py.Compare(thread, "<=", item, t.interval.end)
}

// The English strings below are pendulum's output in its default locale, so they are not translated.

func requireEnglish(locale py.Value) {
	if locale != py.None && py.AsStr(locale) != "en" {
		py.NotImplemented.Raise()
	}
}

func formatCount(count int, units string) string {
	if py.Abs(count) == 1 {
		units = strings.TrimSuffix(units, "s")
	}
	return strconv.Itoa(count) + " " + units
}

func (t *Timedelta) formatInWords(thread *py.Thread, separator string) string {
	var parts []string
	for _, unit := range componentNames {
		if count := t.getComponent(unit); count != 0 {
			parts = append(parts, formatCount(count, unit))
		}
	}
	switch {
	case len(parts) > 0:
		return strings.Join(parts, separator)
	case t.Length%tz.Second != 0:
		return py.Format(thread, toSeconds(py.Abs(t.Length%tz.Second)), ".2f") + " second"
	}
	return "0 microseconds"
}

// formatLargestUnit formats the largest nonzero component, rounded up by pendulum's thresholds.
func (t *Timedelta) formatLargestUnit() string {
	days := t.interval.remainder / tz.Day
	if t.months == 11 && days > 15 {
		return formatCount(1, "years")
	}
	roundUp := [7]bool{
		t.getComponent("months") > 6, days >= 27, t.getComponent("days") > 3, t.getComponent("hours") >= 22,
	}
	for i, unit := range componentNames {
		if count := t.getComponent(unit); count > 10 || count > 0 && unit != "seconds" {
			return formatCount(count+py.AsInt(roundUp[i]), unit)
		}
	}
	return "a few seconds"
}

func (t *Timedelta) formatForHumans(fromNow, absolute bool) string {
	switch text := t.formatLargestUnit(); {
	case absolute:
		return text
	case fromNow && t.interval.inverted:
		return "in " + text
	case fromNow:
		return text + " ago"
	case t.interval.inverted:
		return text + " after"
	default:
		return text + " before"
	}
}
