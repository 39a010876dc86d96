package impact

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/dagtime/dagtime/engine/internal/compare"
	"github.com/dagtime/dagtime/engine/internal/conformancetest"
	"github.com/dagtime/dagtime/engine/internal/job"
	"github.com/dagtime/dagtime/engine/internal/trial"
	"github.com/dagtime/dagtime/engine/internal/tz"
	"github.com/dagtime/dagtime/engine/scenario"
)

// recordedRun is a run that Airflow created after the edit of a running DAG.
type recordedRun struct {
	Start     string `json:"data_interval_start"`
	End       string `json:"data_interval_end"`
	StartedAt string `json:"started_at"`
}

// loadEdit returns the deployments before and after the edit of a recorded case, and the recorded runs.
func loadEdit(t *testing.T, c conformancetest.Case) (older, newer Deployment, runs []recordedRun) {
	s, err := scenario.Decode(c.Scenario)
	if err != nil {
		t.Fatal(c.Name, err)
	}
	edited := trial.CopyScenario(s)
	edited.DAGs[0] = *s.Events[0].EditedDAG
	var expected struct{ Runs []recordedRun }
	c.DecodeExpected(t, &expected)
	return Deployment{Scenario: s}, Deployment{Scenario: edited}, expected.Runs
}

func TestTransitionsMatchAirflow(t *testing.T) {
	format := func(instant tz.Instant) string { return tz.Floor(instant, tz.Second).String() }
	for _, c := range conformancetest.Load(t, "deployment.jsonl.gz") {
		older, newer, expected := loadEdit(t, c)
		s := newer.Scenario
		transition, fieldError := compare.NewTransition(
			job.NoYield,
			older.Scenario,
			s,
			older.Scenario.DAGs[0],
			s.DAGs[0],
		)
		if fieldError != nil {
			t.Fatal(c.Name, fieldError)
		}
		var actual []recordedRun
		runs := transition.Actual.Runs
		for _, run := range runs.Window(transition.FirstIndex, runs.Search(s.Until+1)) {
			actual = append(
				actual,
				recordedRun{format(run.Interval.Start), format(run.Interval.End), format(run.StartedAt)},
			)
		}
		if !slices.Equal(actual, expected) {
			t.Errorf("%s, %s: runs %v, expected %v", s.Airflow.Name, c.Name, actual, expected)
		}
		immediateRuns := slices.DeleteFunc(
			expected,
			func(run recordedRun) bool { return run.StartedAt != format(s.From) },
		)
		count := compare.CountImmediateRuns(transition.Actual, transition.FirstIndex, s.From)
		if count != len(immediateRuns) {
			t.Errorf("%s, %s: %d runs at once, expected %d", s.Airflow.Name, c.Name, count, len(immediateRuns))
		}
	}
}

func TestEffectsOfRecordedEdits(t *testing.T) {
	var lines []string
	for _, c := range conformancetest.Load(t, "deployment.jsonl.gz") {
		older, newer, _ := loadEdit(t, c)
		var ids []string
		for _, d := range DiffDeployments(older, newer, sequential).DAGs[0].Diagnostics {
			if d.ID != "schedule-changed" {
				ids = append(ids, d.ID)
			}
		}
		if ids != nil && newer.Scenario.Airflow.Name != "3.4" {
			lines = append(lines, fmt.Sprintf("%s %s: %s", newer.Scenario.Airflow.Name, c.Name, strings.Join(ids, " ")))
		}
	}
	assertText(t, lines, `
		2.10 daily, later hour, catchup off: repeated-date interval-overlap
		2.10 daily, later hour, catchup on: repeated-date interval-overlap
		2.10 daily, earlier hour, catchup off: interval-overlap
		2.10 daily, earlier hour, catchup on: interval-overlap
		2.10 daily, from the evening to the morning, catchup off: immediate-runs interval-overlap
		2.10 daily, from the evening to the morning, catchup on: immediate-runs interval-overlap
		2.10 daily, a later hour that has passed, catchup off: immediate-runs repeated-date interval-overlap
		2.10 daily, a later hour that has passed, catchup on: immediate-runs repeated-date interval-overlap
		2.10 daily to every six hours, catchup off: immediate-runs lost-date interval-gap
		2.10 daily to every six hours, catchup on: immediate-runs
		2.10 twice a day to daily, catchup off: interval-overlap
		2.10 twice a day to daily, catchup on: interval-overlap
		2.10 weekly to daily, catchup off: immediate-runs interval-gap
		2.10 weekly to daily, catchup on: immediate-runs
		2.10 delta to cron, catchup off: immediate-runs repeated-date interval-overlap
		2.10 delta to cron, catchup on: immediate-runs repeated-date interval-overlap
		2.10 another zone, catchup off: repeated-date interval-overlap ds-not-local-date
		2.10 another zone, catchup on: repeated-date interval-overlap ds-not-local-date
		2.10 a future start_date, catchup off: interval-gap
		2.10 a future start_date, catchup on: interval-gap
		2.10 intervals to triggers, catchup off: lost-date
		2.10 intervals to triggers, catchup on: lost-date
		2.10 triggers to intervals, catchup off: lost-run
		2.10 triggers to intervals, catchup on: lost-run
		2.10 a first schedule, catchup off: immediate-runs
		2.10 a first schedule, catchup on: immediate-runs
		3.1 daily, later hour, catchup off: repeated-date
		3.1 daily, later hour, catchup on: repeated-date
		3.1 daily, from the evening to the morning, catchup off: immediate-runs
		3.1 daily, from the evening to the morning, catchup on: immediate-runs
		3.1 daily, a later hour that has passed, catchup off: immediate-runs repeated-date
		3.1 daily, a later hour that has passed, catchup on: immediate-runs repeated-date
		3.1 daily to every six hours, catchup off: immediate-runs
		3.1 daily to every six hours, catchup on: immediate-runs
		3.1 weekly to daily, catchup off: immediate-runs
		3.1 weekly to daily, catchup on: immediate-runs
		3.1 delta to cron, catchup off: immediate-runs repeated-date
		3.1 delta to cron, catchup on: immediate-runs repeated-date
		3.1 another zone, catchup off: repeated-date ds-not-local-date
		3.1 another zone, catchup on: repeated-date ds-not-local-date
		3.1 intervals to triggers, catchup off: lost-date
		3.1 intervals to triggers, catchup on: lost-date
		3.1 triggers to intervals, catchup off: lost-run
		3.1 triggers to intervals, catchup on: lost-run
		3.1 a first schedule, catchup off: immediate-runs
		3.1 a first schedule, catchup on: immediate-runs`)
}
