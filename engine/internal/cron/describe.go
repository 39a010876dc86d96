package cron

import (
	"maps"
	"math/bits"
	"slices"
	"strconv"

	"github.com/dagtime/dagtime/engine/internal/message"
	"github.com/dagtime/dagtime/engine/internal/tz"
)

const (
	// maxListedTicks is the maximum number of times of day that a description lists.
	maxListedTicks = 6
	// maxListItems is the maximum number of values and ranges in the description of one field.
	maxListItems = 8
)

// Describe returns a description of e. It describes the matching values, not the source text, so it is exact for every
// croniter extension. It returns the zero Message if a field has more than maxListItems items, or if a date must match
// both day fields.
func (e *Expression) Describe() message.Message {
	d := describer{Expression: e}
	text, isFrequency := d.describeTimes()
	if days := d.describeDays(); !days.IsZero() {
		text = message.New("words.times_and_days", "times", text, "days", days)
	} else if !isFrequency {
		text = message.New("words.times_and_days", "times", text, "days", message.New("words.every_day"))
	}
	if e.years != nil {
		years := d.describeValues(slices.Sorted(maps.Keys(e.years)), "")
		text = message.New("words.in_years", "text", text, "years", years)
	}
	if d.hasFailed {
		return message.Message{}
	}
	return text
}

type describer struct {
	*Expression
	hasFailed bool
}

// describeTimes returns the ticks of one day. isFrequency is true if they repeat through the whole day.
func (d *describer) describeTimes() (text message.Message, isFrequency bool) {
	hours, minutes, seconds := listBits(d.hours), listBits(d.minutes), listBits(d.seconds)
	ticks := make([]int, 0, d.CountTicksPerDay())
	for _, hour := range hours {
		for _, minute := range minutes {
			for _, second := range seconds {
				ticks = append(ticks, hour*3600+minute*60+second)
			}
		}
	}
	step := findStep(ticks)
	switch {
	case len(ticks) <= maxListedTicks && (step == 0 || len(ticks) <= 4):
		var times []message.Message
		for _, tick := range ticks {
			times = append(times, message.New("words.value", "value", formatTick(tick)))
		}
		return message.New("words.at_times", "times", joinItems(times)), false
	case ticks[0] == 0 && step*len(ticks) == 86400:
		return describeStep(step), true
	case step > 0 && len(hours) < 24:
		return message.New("words.from_to", "every", describeStep(step),
			"first", formatTick(ticks[0]), "last", formatTick(ticks[len(ticks)-1])), false
	}
	step = findStep(minutes)
	switch {
	case minutes[0] == 0 && step*len(minutes) == 60:
		text = describeStep(step * 60)
	case len(hours) == 24:
		text = message.New("words.hourly_at_minutes", "minutes", d.describeValues(minutes, ""), "count", len(minutes))
	default:
		text = message.New("words.at_minutes", "minutes", d.describeValues(minutes, ""), "count", len(minutes))
	}
	if len(hours) < 24 {
		text = message.New("words.in_hours", "text", text, "hours", d.describeValues(hours, ""), "count", len(hours))
	}
	if d.seconds != 1 {
		values := d.describeValues(seconds, "")
		text = message.New("words.at_seconds", "text", text, "seconds", values, "count", len(seconds))
	}
	return text, len(hours) == 24
}

// describeStep describes a step of whole hours, whole minutes or seconds.
func describeStep(seconds int) message.Message {
	switch {
	case seconds%3600 == 0:
		return message.New("words.every_hours", "count", seconds/3600)
	case seconds%60 == 0:
		return message.New("words.every_minutes", "count", seconds/60)
	}
	return message.New("words.every_seconds", "count", seconds)
}

func formatTick(second int) string {
	return message.FormatTimeOfDay((tz.Wall(second) * tz.Second).ToTime())
}

// describeDays returns the matching dates of a year, as computeMonth selects them, or the zero Message for every date.
func (d *describer) describeDays() message.Message {
	const allDays, allWeekdays, allMonths = 1<<32 - 2, 1<<7 - 1, 1<<13 - 2
	hasNth := d.nthWeekdays != [7]uint8{}
	usesDay, usesWeekday := d.days&allDays != allDays, hasNth || d.weekdays&allWeekdays != allWeekdays
	switch {
	case !d.dayOr || hasNth && d.nearestWeekday != 0:
		d.hasFailed = d.hasFailed || usesDay && usesWeekday
	case hasNth:
		usesDay = false
	case d.nearestWeekday != 0:
		usesWeekday = false
	case !usesDay || !usesWeekday:
		usesDay, usesWeekday = false, false
	}
	var monthly, weekly, months message.Message
	if d.months&allMonths != allMonths {
		months = d.describeValues(listBits(d.months), "words.month.")
	}
	if usesDay || hasNth {
		monthly = message.New("words.of_every_month", "days", d.describeMonthDays(hasNth))
		if !months.IsZero() {
			monthly = message.New("words.of_months", "days", d.describeMonthDays(hasNth), "months", months)
		}
	}
	if usesWeekday && !hasNth {
		// Sunday is listed last, as 7.
		weekdays := d.describeValues(listBits(d.weekdays&^1|d.weekdays&1<<7), "words.weekday.")
		weekly = message.New("words.on_weekdays", "weekdays", weekdays)
	} else if monthly.IsZero() && !months.IsZero() {
		weekly = message.New("words.every_day")
	}
	if !weekly.IsZero() && !months.IsZero() {
		weekly = message.New("words.in_months", "days", weekly, "months", months)
	}
	switch {
	case monthly.IsZero():
		return weekly
	case weekly.IsZero():
		return monthly
	}
	return message.New("words.and_also", "first", monthly, "second", weekly)
}

// describeMonthDays returns the day field or, if hasNth is true, the # and L terms of the weekday field.
func (d *describer) describeMonthDays(hasNth bool) message.Message {
	var items []message.Message
	switch days := listBits(d.days); {
	case hasNth:
		for nth := 1; nth <= 6; nth++ {
			var weekdays []int
			for weekday := 1; weekday <= 7; weekday++ {
				if hasBit(uint64(d.nthWeekdays[weekday%7]), nth%6) {
					weekdays = append(weekdays, weekday)
				}
			}
			if weekdays != nil {
				names := d.describeValues(weekdays, "words.weekday.")
				items = append(items, message.New("words.nth."+strconv.Itoa(nth%6), "weekdays", names))
			}
		}
		return joinItems(items)
	case d.nearestWeekday != 0:
		return message.New("words.nearest_weekday", "day", d.nearestWeekday)
	case days != nil:
		items = append(items, message.New("words.month_days", "days", d.describeValues(days, ""), "count", len(days)))
	}
	if d.lastDay {
		items = append(items, message.New("words.last_day"))
	}
	return joinItems(items)
}

// describeValues describes sorted values. If namePrefix is not empty, a value is the message with the id
// namePrefix + value.
func (d *describer) describeValues(values []int, namePrefix string) message.Message {
	describeValue := func(index int) message.Message {
		if namePrefix != "" {
			return message.New(namePrefix + strconv.Itoa(values[index]))
		}
		return message.New("words.value", "value", strconv.Itoa(values[index]))
	}
	if step := findStep(values); step > 1 && len(values) > maxListedTicks {
		first, last := describeValue(0), describeValue(len(values)-1)
		return message.New("words.stepped_range", "first", first, "last", last, "step", step)
	}
	var items []message.Message
	for first := 0; first < len(values); first++ {
		last := first
		for last+1 < len(values) && values[last+1] == values[last]+1 {
			last++
		}
		item := describeValue(first)
		if last-first >= 2 {
			item, first = message.New("words.range", "first", item, "last", describeValue(last)), last
		}
		items = append(items, item)
	}
	d.hasFailed = d.hasFailed || len(items) > maxListItems
	return joinItems(items)
}

// joinItems returns "a, b and c", or the zero Message if items is empty.
func joinItems(items []message.Message) message.Message {
	switch last := len(items) - 1; last {
	case -1:
		return message.Message{}
	case 0:
		return items[0]
	default:
		return message.New("words.and", "items", items[:last], "last", items[last])
	}
}

// findStep returns the common difference of values, or 0 if they are not an arithmetic progression.
func findStep(values []int) (step int) {
	for i := 1; i < len(values); i++ {
		step = values[1] - values[0]
		if values[i]-values[i-1] != step {
			return 0
		}
	}
	return step
}

// listBits returns the members of set below 60. robfig/cron uses the highest bit as a flag.
func listBits(set uint64) (values []int) {
	for set &= 1<<60 - 1; set != 0; set &= set - 1 {
		values = append(values, bits.TrailingZeros64(set))
	}
	return values
}
