package trial

import (
	"slices"
	"strconv"
	"strings"

	"github.com/dagtime/dagtime/engine/internal/template"
	"github.com/dagtime/dagtime/engine/internal/tz"
)

// calendarPeriod is a calendar unit in which the upstream DAG may run once.
type calendarPeriod struct {
	// getBounds returns the start and end of the period that contains a wall time.
	getBounds func(tz.Wall) (start, end tz.Wall)
	// formatPosition returns pendulum calls that move a date to a wall time's position within the period.
	formatPosition func(tz.Wall) string
}

func listCalendarPeriods() []calendarPeriod {
	newFixedBounds := func(unit, phase tz.Wall) func(tz.Wall) (tz.Wall, tz.Wall) {
		return func(w tz.Wall) (tz.Wall, tz.Wall) {
			start := tz.Floor(w-phase, unit) + phase
			return start, start + unit
		}
	}
	formatMinute := func(w tz.Wall) string { return "minute=" + strconv.Itoa(w.ToTime().Minute()) }
	formatTime := func(w tz.Wall) string { return "hour=" + strconv.Itoa(w.ToTime().Hour()) + ", " + formatMinute(w) }
	newMonthPeriod := func(monthOffset int) calendarPeriod {
		return calendarPeriod{
			func(w tz.Wall) (tz.Wall, tz.Wall) {
				return GetMonthStart(w.TruncateToDay(), monthOffset), GetMonthStart(w.TruncateToDay(), monthOffset+1)
			},
			func(w tz.Wall) string {
				return formatShift("subtract", "months", monthOffset) +
					".replace(day=" + strconv.Itoa(w.ToTime().Day()) + ", " + formatTime(w) + ")"
			},
		}
	}
	const firstMonday = 4 * tz.Day
	return []calendarPeriod{
		{newFixedBounds(tz.Day, 0), func(w tz.Wall) string { return ".replace(" + formatTime(w) + ")" }},
		{newFixedBounds(tz.Hour, 0), func(w tz.Wall) string { return ".replace(" + formatMinute(w) + ")" }},
		{newFixedBounds(7*tz.Day, firstMonday), func(w tz.Wall) string {
			daysSinceMonday := int((w.ToTime().Weekday() + 6) % 7)
			return `.start_of("week")` + formatShift("add", "days", daysSinceMonday) + ".replace(" + formatTime(w) + ")"
		}},
		newMonthPeriod(0),
		newMonthPeriod(1), // A monthly interval starts a calendar month before its run is due.
	}
}

func formatShift(method, unit string, count int) string {
	switch {
	case count == 0:
		return ""
	case count < 0:
		return formatShift("add", unit, -count)
	}
	return "." + method + "(" + unit + "=" + strconv.Itoa(count) + ")"
}

// listSubtractions returns pendulum calls that subtract more than low and at most high, coarsest unit first.
func listSubtractions(low, high tz.Wall) (subtractions []string) {
	if days := tz.FloorDiv(high, tz.Day); days*tz.Day > low {
		subtractions = append(
			subtractions, formatShift("subtract", "days", int(min(max(0, tz.FloorDiv(low, tz.Day)+1), days))),
		)
	}
	// pendulum subtracts days on the calendar but hours as elapsed time, so the midpoint leaves a margin for DST.
	lengths := []tz.Wall{tz.Floor(high, tz.Hour), tz.Floor((low+high)/2, tz.Hour), tz.Floor(high, tz.Minute)}
	for _, length := range lengths {
		if days := length / tz.Day; length > low {
			remainingMinutes := int(length % tz.Day / tz.Minute)
			subtractions = append(subtractions, formatShift("subtract", "days", int(days))+
				formatShift("subtract", "hours", remainingMinutes/60)+
				formatShift("subtract", "minutes", remainingMinutes%60))
		}
	}
	return slices.Compact(subtractions)
}

// FindDateFunction searches for an execution_date_fn that moves a downstream date into the matching day, hour, week
// or month of the upstream zone, and then sets the time. Each candidate is rendered for every pair.
// It returns the source of a lambda, or "" if no candidate matches.
func (r *Pairing) FindDateFunction() string {
	pairs, _ := r.ListDistinctPairs()
	zone := GetScheduleZone(r.Upstream)
	for _, date := range []string{"logical_date", "data_interval_end"} {
		for _, period := range listCalendarPeriods() {
			low, high := tz.Wall(tz.Unset), tz.Wall(tz.MaxInstant)
			positionCounts := map[string]int{}
			var modalPosition string
			for i := 0; i < len(pairs) && low < high; i++ {
				r.Yield()
				from := pairs[i].DownstreamDate
				if date == "data_interval_end" {
					from = r.Downstream.Runs.At(pairs[i].RunIndex).Interval.End
				}
				start, end := period.getBounds(zone.ToWall(pairs[i].UpstreamDate))
				low, high = max(low, zone.ToWall(from)-end), min(high, zone.ToWall(from)-start)
				position := period.formatPosition(zone.ToWall(pairs[i].UpstreamDate))
				positionCounts[position]++
				if positionCounts[position] > positionCounts[modalPosition] {
					modalPosition = position
				}
			}
			for _, subtraction := range listSubtractions(low, high) {
				// fold=1 resolves a skipped or repeated local time as Airflow's cron timetable does.
				for _, position := range []string{modalPosition, strings.TrimSuffix(modalPosition, ")") + ", fold=1)"} {
					expression := date + ".in_timezone(" + strconv.Quote(zone.Name()) + ")" + subtraction + position
					if r.matchesAllPairs(expression, pairs) {
						return formatLambda(date, expression)
					}
				}
			}
		}
	}
	return r.findWeekdayFunction(pairs)
}

func (r *Pairing) matchesAllPairs(expression string, pairs []RunPair) bool {
	t := template.Compile("{{ " + expression + ".timestamp() | int }}")
	return !slices.ContainsFunc(pairs, func(p RunPair) bool {
		actual, _ := RenderTemplate(r.Yield, t, r.Downstream, new(r.Downstream.Runs.At(p.RunIndex)))
		return actual != strconv.FormatInt(int64(p.UpstreamDate/tz.Second), 10)
	})
}

// findWeekdayFunction returns a lambda that subtracts a number of days that depends on the weekday, as a daily DAG
// needs for an upstream DAG that runs on some weekdays. It returns "" if that does not match all pairs.
func (r *Pairing) findWeekdayFunction(pairs []RunPair) string {
	if len(pairs) == 0 {
		return ""
	}
	zone := GetScheduleZone(r.Upstream)
	dayCounts := slices.Repeat([]string{"0"}, 7)
	for _, p := range pairs {
		day := zone.ToWall(p.DownstreamDate).TruncateToDay()
		dayCount := (day - zone.ToWall(p.UpstreamDate).TruncateToDay()) / tz.Day
		dayCounts[(day.ToTime().Weekday()+6)%7] = strconv.Itoa(int(dayCount))
	}
	local := "logical_date.in_timezone(" + strconv.Quote(zone.Name()) + ")"
	expression := local + ".subtract(days=[" + strings.Join(dayCounts, ", ") + "][" + local + ".weekday()])" +
		listCalendarPeriods()[0].formatPosition(zone.ToWall(pairs[0].UpstreamDate))
	if !r.matchesAllPairs(expression, pairs) {
		return ""
	}
	return formatLambda("logical_date", expression)
}

// formatLambda returns an execution_date_fn whose expression reads the context key date.
func formatLambda(date, expression string) string {
	if date != "logical_date" {
		date = "_, " + date
	}
	return "lambda " + date + ": " + expression
}
