package scheduler

import (
	"fmt"
	"strings"
	"testing"

	"github.com/dagtime/dagtime/engine/internal/link"
	"github.com/dagtime/dagtime/engine/internal/tz"
	"github.com/dagtime/dagtime/engine/scenario"
)

// The recorded cases verify the loop against real Airflow. These tests cover what cannot be recorded.

type fatalReporter interface{ Fatalf(string, ...any) }

func parseScenario(t fatalReporter, keys string) *scenario.Scenario {
	var pairs []link.Pair
	for pair := range strings.SplitSeq(keys, "&") {
		key, value, _ := strings.Cut(pair, "=")
		pairs = append(pairs, link.Pair{Key: key, Value: value})
	}
	result := link.Parse(pairs, 0)
	if result.Scenario == nil {
		t.Fatalf("%s: %v", keys, result.Errors[0])
	}
	if result.UntilAbsent {
		result.Scenario.Until = ComputeHorizon(result.Scenario)
	}
	return result.Scenario
}

func simulateLink(t fatalReporter, keys string) *Simulation {
	sim, err := Simulate(parseScenario(t, keys))
	if err != nil {
		t.Fatalf("%s: %v", keys, err)
	}
	return sim
}

func formatShort(t tz.Instant) string {
	if !t.IsSet() {
		return "-"
	}
	return t.UTC().Format("02T15:04")
}

func formatRuns(runs *Runs, line func(*DagRun) string) string {
	var lines []string
	for _, run := range runs.Window(0, runs.Len()) {
		lines = append(lines, line(run))
	}
	return strings.Join(lines, ", ")
}

func formatDateAndReason(run *DagRun) string {
	return formatShort(run.LogicalDate) + " " + string(run.Reason)
}

func formatDueAndStart(run *DagRun) string {
	return formatShort(run.RunAfter) + ">" + formatShort(run.StartedAt)
}

const tenYearBacklog = "schedule=* * * * *&start_date=2014-01-01&timezone=America/New_York&from=2024-01-01" +
	"&until=2024-01-01 00:10"

func TestTenYearsOfMinutesAreCountedNotListed(t *testing.T) {
	const minutes = 3652 * 24 * 60
	sim := simulateLink(t, tenYearBacklog+"&catchup=true")
	runs := sim.DAGs[0].Runs
	expected := []Span{{0, minutes - 1, CatchUp, false}, {minutes - 1, 11, OnTime, false}}
	if actual := fmt.Sprint(runs.Spans()); actual != fmt.Sprint(expected) {
		t.Errorf("spans: %s", actual)
	}
	if len(sim.runs) > 3000 {
		t.Errorf("%d runs were listed", len(sim.runs))
	}
	for _, index := range []int{0, 97_620, 2_000_003, minutes} {
		run := runs.At(index)
		if expected := runs.At(0).LogicalDate + tz.Instant(index)*tz.Minute; run.LogicalDate != expected ||
			runs.Search(run.RunAfter) != index {
			t.Errorf("run %d has the date %v, and is found at %d", index, run.LogicalDate, runs.Search(run.RunAfter))
		}
	}
	if skipped := simulateLink(t, tenYearBacklog+"&catchup=false").DAGs[0].Skipped().Len(); skipped != minutes-2 {
		t.Errorf("%d intervals are skipped without catchup", skipped)
	}
}

func TestReasonsAndSkippedIntervals(t *testing.T) {
	const daily = "schedule=@daily&start_date=2024-01-01&from=2024-01-04 10:00&until=2024-01-05&"
	for _, row := range []struct{ keys, runs, skipped string }{
		{daily + "catchup=true", "01T00:00 catch_up, 02T00:00 catch_up, 03T00:00 catch_up, 04T00:00 on_time", ""},
		{daily + "catchup=false", "03T00:00 late, 04T00:00 on_time",
			"01T00:00 skipped_catchup, 02T00:00 skipped_catchup"},
		{daily + "catchup=false&end_date=2024-01-02", "", "01T00:00 skipped_catchup, 02T00:00 skipped_catchup"},
		{daily + "catchup=false&event1.do=backfill&event1.at=2024-01-05&event1.start_date=2024-01-02" +
			"&event1.end_date=2024-01-02",
			"02T00:00 backfill, 03T00:00 late, 04T00:00 on_time", "01T00:00 skipped_catchup"},
		{"schedule=@daily&start_date=2024-01-04&from=2024-01-04&until=2024-01-06&event1.do=trigger" +
			"&event1.at=2024-01-04",
			"04T00:00 manual, 05T00:00 on_time", "04T00:00 skipped_date_taken"},
		{"schedule=0 10 * * *&start_date=days_ago(0)&from=2024-01-04&until=2024-01-06 12:00", "",
			"04T10:00 skipped_moving_start, 05T10:00 skipped_moving_start"},
		{"schedule=30 2 * * *&start_date=2024-03-08&timezone=America/New_York&catchup=false&from=2024-03-08 12:00" +
			"&until=2024-03-11 12:00",
			"08T07:30 on_time, 10T07:30 on_time", "09T07:30 skipped_catchup"},
	} {
		history := simulateLink(t, row.keys).DAGs[0]
		runs, skipped := formatRuns(history.Runs, formatDateAndReason),
			formatRuns(history.Skipped(), formatDateAndReason)
		if runs != row.runs ||
			skipped != row.skipped {
			t.Errorf("%s:\nruns %s\nskipped %s", row.keys, runs, skipped)
		}
	}
}

func TestLordHoweStallsWithCatchupAndRecoversWithout(t *testing.T) {
	const hourly = "schedule=0 * * * *&start_date=2024-04-06 20:00&timezone=Australia/Lord_Howe" +
		"&from=2024-04-06 20:00&until=2024-04-07 12:00&catchup="
	stalled := simulateLink(t, hourly+"true").DAGs[0]
	if len(stalled.SchedulingErrors) != 1 || stalled.SchedulingErrors[0].Kind != TimetableStalls ||
		stalled.Runs.Len() > 8 {
		t.Errorf("with catchup: %d runs, errors %v", stalled.Runs.Len(), stalled.SchedulingErrors)
	}
	sim := simulateLink(t, hourly+"false")
	if runs := sim.DAGs[0].Runs; runs.At(runs.Len()-1).StartedAt != sim.Scenario.Until {
		t.Errorf("without catchup: %s", formatRuns(runs, formatDueAndStart))
	}
}

func TestRejectedEventsHaveMessageID(t *testing.T) {
	const base = "schedule=@daily&start_date=2024-01-01&catchup=true&tasks=a&from=2024-01-03&until=2024-01-04" +
		"&event1.at=2024-01-03 12:00&event1."
	const backfill = "do=backfill&event1.start_date=2024-01-01&event1.end_date=2024-01-02&"
	for keys, expected := range map[string]string{
		"do=trigger&event1.logical_date=2024-01-01":                       "scheduler.trigger_date_taken",
		"do=trigger&event1.run_id=a b":                                    "scheduler.trigger_id_characters",
		"do=trigger&event1.run_id=scheduled__x":                           "scheduler.trigger_id_reserved",
		"do=clear&event1.logical_date=2023-01-01":                         "scheduler.no_such_run",
		backfill + "event1.reset_dagruns=true&airflow=3.1":                "scheduler.backfill_flag",
		backfill + "task.a.depends_on_past=true&airflow=3.1":              "scheduler.backfill_needs_reprocess",
		backfill + "task.a.depends_on_past=true&event1.run_backwards=yes": "scheduler.backfill_backwards",
		backfill + "task.a.fails=always":                                  "scheduler.backfill_failed",
		backfill + "event1.max_active_runs=0&airflow=3.4":                 "scheduler.backfill_without_room",
	} {
		if actual := simulateLink(t, base+keys).RejectedEvents; len(actual) != 1 || actual[0].Reason.ID != expected {
			t.Errorf("%s: got %v", keys, actual)
		}
	}
}

func TestExceededLimitsReturnErrors(t *testing.T) {
	const year = "start_date=2024-01-01&from=2024-01-01&until=2025-01-01&"
	const tenDays = "&eventN.do=backfill&eventN.at=2024-06-01&eventN.start_date=2024-01-01&eventN.end_date=2024-01-11"
	twoBackfills := strings.ReplaceAll(tenDays, "N", "1") + strings.ReplaceAll(tenDays, "N", "2")
	for keys, expected := range map[string]string{
		"schedule=* * * * *" + twoBackfills: "scheduler.backfill_too_long",

		"schedule=* * * * *&tasks=a >> b >> c >> d >> e":                   "scheduler.too_many_task_instances",
		"schedule=@continuous&max_active_runs=1&tasks=a&task.a.duration=0": "scheduler.too_many_runs",
		"schedule=@continuous&max_active_runs=1":                           "scheduler.continuous_without_tasks",
		"schedule=@continuous&max_active_runs=1&tasks=a&task.a.operator=EmptyOperator()": "scheduler." +
			"continuous_without_tasks",
		"schedule=@once&tasks=a&task.a.fails=always&task.a.retries=9999999&task.a.retry_delay=0" +
			"&task.a.duration=0": "scheduler.too_many_tries",
		"schedule=* * * * *&event1.do=backfill&event1.at=2024-06-01&event1.start_date=2024-01-01" +
			"&event1.end_date=2024-03-01": "scheduler.backfill_too_long",
	} {
		if _, err := Simulate(parseScenario(t, year+keys)); err == nil || err.Message.ID != expected {
			t.Errorf("%s: got %v", keys, err)
		}
	}
}

func TestClearedRunKeepsStateHistory(t *testing.T) {
	sim := simulateLink(
		t,
		"schedule=@once&start_date=2024-01-01&from=2024-01-01&until=2024-01-02&tasks=a >> b&task.a.fails=2024-01-01 x1"+
			"&event1.do=clear&event1.at=2024-01-01 00:10&event1.logical_date=2024-01-01",
	)
	run := sim.DAGs[0].Runs.At(0)
	for minute, expected := range map[tz.Instant]string{
		-1: "  ", 0: "running running ", 5: "failed failed upstream_failed", 10: "running running ",
		11: "running success running", 12: "success success success",
	} {
		instant := sim.Scenario.From + minute*tz.Minute
		actual := fmt.Sprint(run.AttemptAt(instant).State, " ", run.TaskStateAt(0, instant), " ",
			run.TaskStateAt(1, instant))
		if actual != expected {
			t.Errorf("minute %d: got %q, expected %q", minute, actual, expected)
		}
	}
}

func TestHorizonShowsTenOnTimeRuns(t *testing.T) {
	for _, keys := range []string{"schedule=0 5 * * 1", "schedule=timedelta(minutes=7)&airflow=3.1",
		"schedule=@daily&tasks=a >> b"} {
		runs := simulateLink(t, keys+"&start_date=2024-01-01&catchup=false&from=2024-03-01 10:01").DAGs[0].Runs
		if last := runs.Spans()[len(runs.Spans())-1]; last.Reason != OnTime || last.Count != 10 ||
			runs.At(runs.Len()-1).State != RunSuccess {
			t.Errorf("%s: %v", keys, runs.Spans())
		}
	}
}
