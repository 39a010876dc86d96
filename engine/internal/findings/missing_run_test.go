package findings

import (
	"strings"
	"testing"

	"github.com/dagtime/dagtime/engine/internal/input"
	"github.com/dagtime/dagtime/engine/internal/tz"
	"github.com/dagtime/dagtime/engine/scenario"
)

func formatExplanation(a *Explanation) string {
	return formatFinding(&Finding{Title: a.Reason, Details: a.Details})
}

func TestExplainMissingRun(t *testing.T) {
	const edit = "event1.do=edit&event1.at=2024-01-12&event1.set."
	const slowTask = "start_date=2024-01-10&max_active_runs=1&tasks=a&task.a.duration=60h&"
	for _, row := range []struct{ keys, instant, reason, expectedText string }{
		{"", "2024-01-07 10:00", "before_start", "begins on Mon 8 Jan, 00:00 UTC"},
		{"", "2024-01-08 10:00", "not_over", "from Mon 8 Jan, 10:00 UTC to Tue 9 Jan, 10:00 UTC"},
		{"", "2024-01-09 10:20", "before_switch_on", "due on Tue 9 Jan, 10:00 UTC starts on Wed 10 Jan, 12:00 UTC"},
		{"", "2024-01-10 12:10", "runs", "starts on Wed 10 Jan, 12:00"},
		{"", "2024-01-11 09:40", "runs", "with ds 2024-01-10"},
		{"", "2024-01-11 09:00", "not_a_tick", "The nearest are Wed 10 Jan, 10:00 UTC and Thu 11 Jan, 10:00 UTC. " +
			"The run that covers this time starts on Thu 11 Jan"},
		{"", "2031-05-05 10:00", "runs", "2031-05-04"},
		{"tasks=a&schedule=* * * * *&start_date=2024-01-10T11:00", "2031-05-05 10:00", "too_far", "ends on Wed 10 Jan"},
		{"catchup=false", "2024-01-09 10:00", "skipped", "unpaused only on Wed 10 Jan"},
		{newYork + "catchup=false&schedule=30 2 * * *", "2024-03-10 07:30", "clock_change", "2024-03-09"},
		{"end_date=2024-01-12", "2024-01-12 10:00", "runs", "2024-01-11"},
		{"end_date=2024-01-12", "2024-01-13 10:00", "after_end", "Fri 12 Jan, 00:00"},
		{paused, "2024-01-13 10:00", "paused", "starts on Mon 15 Jan, 12:00"},
		{
			paused + "airflow=3.1", "2024-01-13 10:00", "skipped",
			"paused from Fri 12 Jan, 00:00 UTC to Mon 15 Jan, 12:00",
		},
		{"event1.do=pause&event1.at=2024-01-12", "2024-01-13 10:00", "paused", "from Fri 12 Jan, 00:00 UTC on"},
		{slowTask, "2024-01-12 10:00", "held", "scheduled__2024-01-10T10:00:00+00:00 has not ended"},
		{slowTask + "catchup=false", "2024-01-12 10:00", "skipped", "max_active_runs is 1"},
		{manualTrigger + "2024-01-10T10:00", "2024-01-11 10:00", "date_taken", "manual__2024-01-10T10:00:00+00:00"},
		{"schedule=@weekly&start_date=days_ago(1)&catchup=false", "2024-01-21 00:00", "moving_start", "days_ago(1)"},
		{
			"schedule=timedelta(hours=7)", "2024-01-11 00:00", "not_a_tick",
			"Wed 10 Jan, 22:00 UTC and Thu 11 Jan, 05:00",
		},
		{"schedule=@once", "2024-01-11 00:00", "not_a_tick", "The last one is Mon 8 Jan"},
		{"until=2024-01-11T09:55", "2024-01-11 09:50", "runs", "starts on Thu 11 Jan, 10:00"},
		{manualTrigger + "2024-01-11T05:00", "2024-01-10 13:00", "runs_later", "before its logical date"},
		{
			"schedule=None&event1.do=edit&event1.at=2024-01-11&event1.set.schedule=0 15 * * *", "2024-01-10 15:00",
			"before_edit", "starts on Thu 11 Jan, 00:00",
		},
		{edit + "start_date=2024-01-01", "2024-01-04 10:00", "late_edit", "Backfill the earlier runs"},
		{edit + "start_date=2024-01-01", "2023-12-30 10:00", "before_start", "The schedule begins"},
		{edit + "catchup=true&catchup=false", "2024-01-09 10:00", "late_edit", "After catchup changes on Fri 12 Jan"},
		{"already_running=true&start_date=2014-01-01", "2019-05-05 10:00", "runs", "2019-05-04"},
		{"already_running=true&start_date=2014-01-01", "2019-05-05 15:00", "not_a_tick", "The run that covers"},
		{"schedule=&unknown=schedule", "2024-01-11 00:00", "unknown_schedule", "unknown"},
		{"schedule=None", "2024-01-11 00:00", "no_schedule", "only a trigger"},
		{"schedule=0 0 30 2 *", "2024-01-11 00:00", "not_a_tick", "has none"},
		{
			seoul + "timetable=CronTriggerTimetable&timetable_timezone=UTC", "2024-01-11 01:00", "not_a_tick",
			"reads the cron expression in UTC",
		},
	} {
		sim, _ := simulateLink(t, row.keys)
		instant, _ := input.ParseInstant(row.instant, tz.UTC, 0)
		a := ExplainMissingRun(sim, sim.DAGs[0], RunQuery{
			At: instant, From: instant - 30*tz.Minute, Until: instant + 30*tz.Minute,
		})
		if a.Reason.ID != "why."+row.reason || !strings.Contains(formatExplanation(a), row.expectedText) {
			t.Errorf("%s at %s: %s", row.keys, row.instant, formatExplanation(a))
		}
	}
}

func TestRunIsReportedOnlyAtItsStartTime(t *testing.T) {
	for _, sim := range append(simulateRecordedCases(t, "runs-*", 10), simulateRecordedCases(t, "backfill-*", 10)...) {
		h, s := sim.DAGs[0], sim.Scenario
		startTimes, instants := map[tz.Instant]bool{}, []tz.Instant{s.From - tz.Day, (s.From + s.Until) / 2, s.Until}
		for _, run := range h.Runs.Window(0, h.Runs.Len()) {
			startTimes[run.StartedAt] = true
			startTimes[run.AttemptAt(truncateToSecond(run.RunAfter)).StartedAt] = true
			instants = append(instants, run.RunAfter, run.RunAfter-tz.Hour)
		}
		for _, run := range h.Skipped().Window(0, 5) {
			instants = append(instants, run.RunAfter)
		}
		for _, instant := range instants {
			instant = truncateToSecond(instant)
			a := ExplainMissingRun(sim, h, RunQuery{At: instant, From: instant, Until: instant})
			if !isFullyLocalized(formatExplanation(a)) ||
				a.Reason.ID == "why.runs" && !startTimes[instant] && instant <= s.Until {
				t.Errorf("%s at %s: %s", scenario.Encode(s), instant, formatExplanation(a))
			}
		}
	}
}

func TestSkippedIntervalQueriesHaveSameExplanation(t *testing.T) {
	sim, _ := simulateLink(
		t, seoulDaily+"catchup=false&"+paused+"event1.at=2023-08-06T12:00&event2.at=2023-08-08T12:00",
	)
	dagZone := sim.DAGs[0].Versions[0].Zone
	queryTexts := []string{"2023-08-07 05:00", "2023-08-06 08:00", "2023-08-06 18:00", "2023-08-05", "2023-08-06"}
	for _, queryText := range queryTexts {
		instant, _ := input.ParseInstant(queryText, dagZone, 0)
		q := RunQuery{At: instant, From: instant, Until: instant}
		if !strings.Contains(queryText, ":") {
			q.Until, q.IsDate = instant+tz.Day-tz.Second, true
		}
		a := ExplainMissingRun(sim, sim.DAGs[0], q)
		if a.Reason.ID != "why.skipped" || !strings.Contains(formatExplanation(a), "ds 2023-08-05") ||
			strings.Contains(formatExplanation(a), "covers") {
			t.Errorf("%s: %s", queryText, formatExplanation(a))
		}
	}
}
