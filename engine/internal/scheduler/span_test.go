package scheduler

import (
	"fmt"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/dagtime/dagtime/engine/internal/tz"
)

var schedules = []struct {
	keys    string
	minutes int
}{
	{
		"schedule=* * * * *",
		1,
	},
	{"schedule=*/7 * * * *", 7},
	{"schedule=0 * * * *", 60},
	{"schedule=0,30 * * * 0,1", 100},
	{
		"schedule=*/10 1-3 * * *",
		80,
	},
	{"schedule=30 2 * * *", 1440},
	{"schedule=0 0 * * *", 1440},
	{"schedule=15 1 L * 1", 8000},
	{"schedule=* 0-2 * * * */20", 3},
	{"schedule=timedelta(minutes=45)", 45},
	{"schedule=timedelta(days=1)", 1440},
	{"schedule=relativedelta(months=1)", 44000},
	{"schedule=*/15 * * * *&timetable=CronTriggerTimetable&interval=2h", 15},
	{"schedule=30 1,2 * * *&timetable=CronTriggerTimetable", 720},
	{"schedule=0 */2 * * *&timetable=CronDataIntervalTimetable", 120},
	{"schedule=*/20 * * * 0,6;30 1,2 * * *;0 * * * 1&timetable=MultipleCronTriggerTimetable", 50},
	{"schedule=0 * * * *;10 2 * * *&timetable=MultipleCronTriggerTimetable&interval=90m", 60},
}

// drawLink draws a scenario without tasks around a DST transition.
func drawLink(t *rapid.T) string {
	z := tz.Load(
		rapid.SampledFrom([]string{"America/New_York", "Australia/Lord_Howe", "America/Santiago", "Europe/London",
			"Pacific/Apia"}).Draw(t, "zone"),
	)
	transition := z.FindNextTransition(tz.Instant(tz.Date(2011, 1, 1)) +
		tz.Instant(rapid.IntRange(0, 360).Draw(t, "day"))*tz.Day).At
	schedule := rapid.SampledFrom(schedules).Draw(t, "schedule")
	drawNearbyDate := func(from, to int) string {
		resolution := tz.Instant(rapid.SampledFrom([]int{1, 60, 900}).Draw(t, "grain")) * tz.Second
		return z.ToWall(tz.Floor(transition+tz.Instant(rapid.IntRange(from*10, to*10).Draw(t,
			"tenths")*schedule.minutes)*6*tz.Second, resolution)).String()
	}
	release := rapid.SampledFrom([]string{"2.10", "3.1", "3.4"}).Draw(t, "version")
	if strings.Contains(schedule.keys, "Multiple") && release == "2.10" {
		release = "3.1"
	}
	drawOptional := func(key string) string {
		return rapid.SampledFrom([]string{"", "", "", "&" + key}).Draw(t, "optional")
	}
	start := rapid.SampledFrom([]string{drawNearbyDate(-300, 20), drawNearbyDate(-300, 20), drawNearbyDate(-300, 20),
		"days_ago(1)"}).Draw(t, "start")
	keys := fmt.Sprintf("airflow=%s&%s&timezone=%s&start_date=%s&catchup=%v&from=%s&until=%s", release, schedule.keys,
		z.Name(), start, rapid.Bool().Draw(t, "catchup"), drawNearbyDate(-150, 50), drawNearbyDate(120, 250))
	keys += drawOptional("end_date="+drawNearbyDate(-50, 200)) + drawOptional("max_active_runs=1") +
		drawOptional("create_cron_data_intervals=true")
	other, _, _ := strings.Cut(rapid.SampledFrom(schedules[1:12]).Draw(t, "other").keys, "&")
	for i := range rapid.IntRange(0, 4).Draw(t, "events") {
		action := rapid.SampledFrom([]string{
			"pause",
			"unpause",
			"trigger",
			"trigger&E.logical_date=" + drawNearbyDate(-200, 200),
			"clear&E.logical_date=" + drawNearbyDate(-200, 100),
			"edit&E.set.catchup=true",
			"edit&E.set.catchup=false",
			"backfill&E.start_date=" + drawNearbyDate(-100, -20) + "&E.end_date=" + drawNearbyDate(-20, 20),
			map[bool]string{true: "edit&E.set." + other, false: "pause"}[schedule.minutes <= 120],
		}).Draw(t, "action")
		keys += strings.ReplaceAll("&E.at="+drawNearbyDate(-100, 200)+"&E.do="+action, "&E.",
			fmt.Sprintf("&event%d.", i+1))
	}
	return keys
}

func describeHistory(h *History) []string {
	var lines []string
	for _, run := range h.Runs.Window(0, h.Runs.Len()) {
		id, _ := run.ID()
		previous := tz.Unset
		if success := h.FindPreviousSuccess(run); success != nil {
			previous = success.LogicalDate
		}
		lines = append(lines,
			fmt.Sprintln(id, run.Type, run.Reason, run.Interval, run.RunAfter, run.CreatedAt, run.RunAttempt, previous))
	}
	return append(lines, formatRuns(h.Skipped(), formatDateAndReason))
}

func TestSpansMatchStepwiseSimulation(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		keys := drawLink(t)
		plain := New(parseScenario(t, keys))
		plain.DAGs[0].spansDisabled = true
		for !plain.Step(1) {
		}
		if plain.Err() != nil {
			t.Skip(plain.Err())
		}
		expected, actual := describeHistory(plain.DAGs[0]), describeHistory(simulateLink(t, keys).DAGs[0])
		for i := range expected {
			if i >= len(actual) || actual[i] != expected[i] {
				t.Fatalf("%s\nline %d of %d:\ngot  %s\nexpected %s", keys, i, len(expected),
					actual[min(i, len(actual)-1)], expected[i])
			}
		}
	})
}
