package solve

import (
	"slices"
	"strconv"
	"time"

	"github.com/dagtime/dagtime/engine/internal/job"
	"github.com/dagtime/dagtime/engine/internal/message"
	"github.com/dagtime/dagtime/engine/internal/scheduler"
	"github.com/dagtime/dagtime/engine/internal/trial"
	"github.com/dagtime/dagtime/engine/internal/tz"
)

// The values of view.first.every.
const (
	hourly   = "hourly"
	daily    = "daily"
	weekdays = "weekdays"
	weekly   = "weekly"
	monthly  = "monthly"
)

// recurrence is the requested start times in the user's time zone, independent of Airflow's timetables.
type recurrence struct {
	first     tz.Instant
	zone      *tz.Zone
	frequency string
}

func (r recurrence) getFirstWall() tz.Wall { return r.zone.ToWall(r.first) }

func isWeekend(w tz.Wall) bool {
	day := w.ToTime().Weekday()
	return day == time.Saturday || day == time.Sunday
}

func (r recurrence) includesDay(w tz.Wall) bool {
	first, day := r.getFirstWall().ToTime(), w.ToTime()
	switch r.frequency {
	case weekdays:
		return !isWeekend(w)
	case weekly:
		return day.Weekday() == first.Weekday()
	case monthly:
		return day.Day() == first.Day() || first.Day() == 31 && (w+tz.Day).ToTime().Day() == 1
	}
	return true
}

// listInstants returns a year of requested instants. A daily time that a DST transition skips or repeats is listed
// once; an hourly time is listed at each occurrence.
func (r recurrence) listInstants() []tz.Instant {
	expected, step := []tz.Instant{r.first}, tz.Wall(tz.Day)
	if r.frequency == hourly {
		step = tz.Hour
	}
	for w, end := r.getFirstWall(), r.getFirstWall()+trial.Year; w < end; w += step {
		switch resolution := r.zone.Resolve(w); {
		case r.frequency == hourly && resolution.Occurrence == tz.Gap:
		case r.frequency == hourly && resolution.Later > r.first:
			expected = append(expected, max(resolution.Earlier, r.first), resolution.Later)
		case w > r.getFirstWall() && r.includesDay(w):
			expected = append(expected, resolution.Later)
		}
	}
	slices.Sort(expected)
	return slices.Compact(expected)
}

// listCronCandidates returns cron expressions for a DAG in zone, whose date may differ from the date in r.zone.
func (r recurrence) listCronCandidates(zone *tz.Zone) []string {
	wall := zone.ToWall(r.first)
	t := wall.ToTime()
	timeFields := strconv.Itoa(t.Minute()) + " " + strconv.Itoa(t.Hour()) + " "
	switch r.frequency {
	case hourly:
		return []string{strconv.Itoa(t.Minute()) + " * * * *"}
	case weekdays:
		dayOffset := int((wall.TruncateToDay() - r.getFirstWall().TruncateToDay()) / tz.Day)
		return []string{timeFields + "* * " + [...]string{"0-3,6", "0-4", "1-5", "2-6", "0,3-6"}[dayOffset+2]}
	case weekly:
		return []string{timeFields + "* * " + strconv.Itoa(int(t.Weekday()))}
	case monthly:
		return []string{timeFields + strconv.Itoa(t.Day()) + " * *", timeFields + "L * *"}
	}
	return []string{timeFields + "* * *"}
}

// findMismatchedDays returns the days on which runs differs from expected.
func (r recurrence) findMismatchedDays(
	yield job.YieldFunc, expected []tz.Instant, runs *scheduler.Runs,
) (mismatches trial.DayRanges) {
	// A run within tolerance of an expected instant counts as that run, shifted by a DST transition.
	tolerance := tz.Instant(3 * tz.Hour)
	if r.frequency == hourly {
		tolerance = 30 * tz.Minute
	}
	recordMissing := func(before tz.Instant) {
		for ; len(expected) > 0 && expected[0] < before; expected = expected[1:] {
			mismatches.AddDay(r.zone.ToWall(expected[0]), "missing", message.New("backward.first.day_missing"))
		}
	}
	for index, run := range runs.Window(0, runs.Len()) {
		if index%8 == 0 {
			yield()
		}
		recordMissing(run.RunAfter - tolerance)
		if len(expected) == 0 {
			break
		}
		localTime := r.zone.ToWall(run.RunAfter)
		switch {
		case expected[0] > run.RunAfter+tolerance:
			mismatches.AddDay(
				localTime, "extra",
				message.New("backward.first.day_extra", "clock", message.FormatTimeOfDay(localTime.ToTime())),
			)
			continue
		case localTime == r.zone.ToWall(expected[0]):
			mismatches.CloseRange()
		case r.frequency == hourly:
			mismatches.AddDay(
				localTime, "minute", message.New("backward.first.day_minute", "minute", localTime.ToTime().Minute()),
			)
		default:
			timeOfDay := message.FormatTimeOfDay(localTime.ToTime())
			mismatches.AddDay(
				r.zone.ToWall(expected[0]), timeOfDay, message.New("backward.first.day_moved", "clock", timeOfDay),
			)
		}
		expected = expected[1:]
	}
	recordMissing(tz.MaxInstant)
	return mismatches
}
