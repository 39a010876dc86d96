package explain

import (
	"testing"

	"github.com/dagtime/dagtime/engine/internal/tz"
	"github.com/dagtime/dagtime/engine/scenario"
)

func TestCommands(t *testing.T) {
	const first, second = "2023-08-01T00:00:00+00:00", "2023-08-02T00:00:00+00:00"
	const oneRun = "--start-date " + first + " --end-date " + first
	day := tz.Instant(tz.Date(2023, 8, 1))
	airflow2, airflow3 := scenario.Airflow210, scenario.Airflow31
	type event = scenario.Event
	type options = scenario.BackfillOptions
	for _, row := range []struct {
		release  *scenario.Release
		event    event
		expected string
	}{
		{airflow2, event{Action: scenario.Pause, DagID: "etl"}, "airflow dags pause etl"},
		{airflow3, event{Action: scenario.Unpause, DagID: "-etl"}, "airflow dags unpause -- -etl"},
		{airflow2, event{Action: scenario.Trigger, DagID: "etl", LogicalDate: &day},
			"airflow dags trigger --exec-date " + first + " etl"},
		{airflow3, event{Action: scenario.Trigger, DagID: "etl", LogicalDate: &day},
			"airflow dags trigger --logical-date " + first + " etl"},
		{airflow3, event{Action: scenario.Trigger, DagID: "etl", RunID: "-it's $x"},
			`airflow dags trigger --run-id='-it'\''s $x' etl`},
		{airflow2, event{Action: scenario.Clear, DagID: "etl", LogicalDate: &day},
			"airflow tasks clear " + oneRun + " etl"},
		{airflow2, event{Action: scenario.Clear, DagID: "etl", LogicalDate: &day, TaskID: "db.load"},
			`airflow tasks clear --task-regex '^db\.load$' --downstream ` + oneRun + " etl"},
		{airflow3, event{Action: scenario.Clear, DagID: "etl", LogicalDate: &day, TaskID: "db.load",
			ExcludeDownstream: true}, "airflow tasks clear --task-regex db.load " + oneRun + " etl"},
		{airflow3, event{Action: scenario.Clear, DagID: "etl", LogicalDate: &day, TaskID: "load"},
			"command.clear_matches_more"},
		{airflow3, event{Action: scenario.Clear, DagID: "etl", RunID: "mine"}, "command.clear_needs_date"},
		{scenario.Airflow32, event{Action: scenario.Clear, DagID: "etl", RunID: "mine"}, "command.clear_needs_date"},
		{scenario.Airflow33, event{Action: scenario.Clear, DagID: "etl", RunID: "mine"},
			"airflow dags clear --run-id mine etl"},
		{scenario.Airflow33, event{Action: scenario.Clear, DagID: "etl", RunID: "mine", TaskID: "load"},
			"command.clear_needs_date"},
		{scenario.Airflow34, event{Action: scenario.Clear, DagID: "etl", LogicalDate: &day, TaskID: "db.load"},
			`airflow tasks clear --task-regex '^db\.load$' --downstream ` + oneRun + " etl"},
		{airflow3, event{Action: scenario.Trigger, DagID: "etl", Via: scenario.ViaUI}, "command.trigger_ui"},
		{scenario.Airflow34, event{Action: scenario.Drain, DagID: "etl"}, "command.drain"},
		{airflow2, event{Action: scenario.MarkFailed, DagID: "etl"}, "command.mark"},
		{airflow2, event{Action: scenario.Edit, DagID: "etl"}, "command.edit"},
		{
			airflow2, event{Action: scenario.Backfill, DagID: "etl", Backfill: options{StartDate: day,
				EndDate: day + tz.Day, ResetDagruns: true, RerunFailedTasks: true, RunBackwards: true}},
			"airflow dags backfill --start-date " + first + " --end-date " + second +
				" --reset-dagruns --rerun-failed-tasks --run-backwards etl",
		},
		{
			airflow3, event{Action: scenario.Backfill, DagID: "etl", Backfill: options{StartDate: day,
				EndDate: day + tz.Day, Reprocess: scenario.ReprocessFailed, MaxActiveRuns: new(2)}},
			"airflow backfill create --dag-id etl --from-date " + first + " --to-date " + second +
				" --reprocess-behavior failed --max-active-runs 2",
		},
	} {
		dag := scenario.DAG{ID: "etl", Tasks: []scenario.Task{scenario.NewTask("load"), scenario.NewTask("db.load")}}
		command := BuildCommand(&scenario.Scenario{Airflow: row.release, DAGs: []scenario.DAG{dag}}, &row.event)
		if actual := command.Text + command.Fallback.ID; actual != row.expected {
			t.Errorf("got  %s\nexpected %s", actual, row.expected)
		}
	}
}
