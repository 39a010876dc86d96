package scheduler

import (
	"fmt"
	"testing"

	"github.com/dagtime/dagtime/engine/internal/timetable"
	"github.com/dagtime/dagtime/engine/internal/tz"
	"github.com/dagtime/dagtime/engine/scenario"
)

const threeCatchUpRuns = "schedule=@daily&timetable=CronDataIntervalTimetable&start_date=2024-01-01&catchup=true" +
	"&tasks=a" +
	"&from=2024-01-04 06:00&until=2024-01-04 20:00&event1.at=2024-01-04 12:00"

func TestBackfillKeepsTheReasonOfRunsThatItDoesNotRerun(t *testing.T) {
	const backfill = threeCatchUpRuns + "&event1.do=backfill&event1.start_date=2023-12-31&event1.end_date=2024-01-02"
	const unchanged = "31T00:00 backfill, 01T00:00 catch_up, 02T00:00 catch_up, 03T00:00 catch_up"
	const rerun = "31T00:00 backfill, 01T00:00 backfill, 02T00:00 backfill, 03T00:00 catch_up"
	for keys, expected := range map[string]string{
		"&airflow=2.10": unchanged + " 3 1 0",
		"&airflow=3.1":  unchanged + " 3 1 0",
		"&airflow=2.10&event1.reset_dagruns=true":          rerun + " 3 1 2",
		"&airflow=3.1&event1.reprocess_behavior=completed": rerun + " 3 1 2",
	} {
		sim := simulateLink(t, backfill+keys)
		h, summary := sim.DAGs[0], sim.Backfills[0]
		counts := fmt.Sprint(summary.DateCount, summary.CreatedCount, summary.RerunCount)
		if actual := formatRuns(h.Runs, formatDateAndReason) + " " + counts; actual != expected {
			t.Errorf("%s: %s", keys, actual)
		}
		first := h.FirstAttempts()
		if actual := formatRuns(first, formatDateAndReason); actual != unchanged ||
			first.At(1).StartedAt != sim.Scenario.From {
			t.Errorf("%s: the first attempts are %s; %s", keys, actual, formatRuns(first, formatDueAndStart))
		}
	}
}

func TestClearedRunRecordsTheClear(t *testing.T) {
	runs := simulateLink(t, threeCatchUpRuns+"&event1.do=clear&event1.logical_date=2024-01-02").DAGs[0].Runs
	cleared, other := runs.At(1), runs.At(2)
	if cleared.RerunCause != ByClear || formatShort(cleared.RerunAt) != "04T12:00" || other.IsRerun() {
		t.Errorf("RerunCause is %s and RerunAt %s", cleared.RerunCause, formatShort(cleared.RerunAt))
	}
}

func TestAutomaticPauseRecordsItsCause(t *testing.T) {
	s := parseScenario(t, "airflow=3.1&schedule=@daily&start_date=2020-01-01&already_running=true&tasks=a"+
		"&max_consecutive_failed_dag_runs=2&from=2024-01-04 06:00")
	s.DAGs[0].Tasks[0].Fails = []scenario.Failure{{Until: tz.MaxInstant}}
	sim, _ := Simulate(s)
	pauses := sim.DAGs[0].Pauses
	if len(pauses) != 1 || pauses[0].Cause != PausedByFailures || formatShort(pauses[0].From) != "06T00:01" {
		t.Errorf("the pauses are %v", pauses)
	}
}

func TestUnknownScheduleHasNoRuns(t *testing.T) {
	h := simulateLink(t, "airflow=3.1&schedule=@daily&unknown=start_date&already_running=true&from=2024-01-04").DAGs[0]
	if h.Runs.Len() != 0 || h.NextRunInfo.Outcome != timetable.UnknownSchedule {
		t.Errorf("%d runs, and outcome %d", h.Runs.Len(), h.NextRunInfo.Outcome)
	}
}

func TestDefaultEndIncludesTasksThatWait(t *testing.T) {
	const first = `{"dag_id":"one","schedule":"@daily","start_date":"2024-01-01",` +
		`"tasks":[{"task_id":"a","duration":3600,"pool":"db","outlets":["x"]}]}`
	for name, second := range map[string]string{
		"pool":  `"schedule":"@daily","tasks":[{"task_id":"a","duration":3600,"pool":"db"}]`,
		"asset": `"schedule":{"assets":["x"]},"tasks":[{"task_id":"a","duration":3600}]`,
	} {
		s, err := scenario.Decode([]byte(`{"airflow":"3.1","from":"2024-01-01T06:00:00Z",` +
			`"until":"2024-01-02T00:00:00Z","pools":{"db":1},` +
			`"dags":[` + first + `,{"dag_id":"two","start_date":"2024-01-01",` + second + `}]}`))
		if err != nil {
			t.Fatal(err)
		}
		s.Until = ComputeHorizon(s)
		sim, _ := Simulate(s)
		runs := sim.DAGs[1].Runs
		if last := runs.At(runs.Len() - 1); last.State != RunSuccess || last.EndedAt != s.Until {
			t.Errorf("%s: the last run is %s at %s", name, last.State, formatShort(s.Until))
		}
	}
}
