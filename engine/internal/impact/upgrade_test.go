package impact

import (
	"fmt"
	"reflect"
	"testing"

	"github.com/dagtime/dagtime/engine/internal/job"
	"github.com/dagtime/dagtime/engine/internal/message"
	"github.com/dagtime/dagtime/engine/internal/trial"
	"github.com/dagtime/dagtime/engine/scenario"
)

const noCatchup = `"catchup":false`

func formatReport(report *UpgradeReport) []string {
	lines := []string{formatSentences(report.Summary...)}
	for _, group := range report.Groups {
		if english[group.Title.ID] == "" {
			lines = append(lines, "no title for "+group.ID)
		}
		for i, line := range formatDiagnostics(group.Diagnostics) {
			if group.Diagnostics[i].IsPrevented {
				line = "prevented " + line
			}
			lines = append(lines, line)
		}
	}
	return lines
}

// changeRelease returns d with the same DAGs on release, as for a project that is opened from a link.
func changeRelease(t testing.TB, d Deployment, release string) Deployment {
	d.Scenario = trial.CopyScenario(d.Scenario)
	d.Scenario.Airflow = newDeployment(t, release, formatDAG("d", "null")).Scenario.Airflow
	return d
}

func TestUpgrade(t *testing.T) {
	for _, c := range []struct {
		name, older, newer string
		dags               []string
		expected           string
	}{
		{"daily", "2.10", "3.1", []string{formatDAG("d", "0 2 * * *", readsDS)}, `
			Going from Airflow 2.10 to 3.1 affects 1 of 1 DAGs. With create_cron_data_intervals = True,
				catchup_by_default = True in the [scheduler] section of airflow.cfg, the number of affected DAGs is
				0.
			prevented error dates-change d: The run due on Mon 11 Jan 2027, 02:00 UTC gets ds 2027-01-11 instead
				of ds 2027-01-10. In load, {{ ds }} renders 2027-01-11 instead of 2027-01-10. =>
				schedule=CronDataIntervalTimetable("0 2 * * *", timezone="UTC"),
			prevented error lost-date d: No run gets the ds 2027-01-10. The last run before the change has ds
				2027-01-09 (Sun 10 Jan 2027, 02:00 UTC), and the next has ds 2027-01-11 (Mon 11 Jan 2027, 02:00
				UTC).
			prevented warning catchup-default d: catchup is off by default in Airflow 3.1, so runs missed in a
				pause or an outage are skipped, except the latest. => catchup=True,`},
		{"hourly", "2.10", "3.1", []string{formatDAG("d", "@hourly", noCatchup, readsDS)}, `
			Going from Airflow 2.10 to 3.1 affects 1 of 1 DAGs. With create_cron_data_intervals = True in the
				[scheduler] section of airflow.cfg, the number of affected DAGs is 0.
			prevented error dates-change d: The run due on Sun 10 Jan 2027, 13:00 UTC gets the logical date Sun
				10 Jan 2027, 13:00 UTC instead of Sun 10 Jan 2027, 12:00 UTC. In load, {{ ds }} renders 2027-01-11
				instead of 2027-01-10. That is in the run due on Mon 11 Jan 2027, 00:00 UTC. =>
				schedule=CronDataIntervalTimetable("@hourly", timezone="UTC"),
			prevented error lost-date d: No run gets the logical date Sun 10 Jan 2027, 12:00 UTC.`},
		{"only the end is read", "2.10", "3.1", []string{
			formatDAG("d", "@daily", noCatchup, `"tasks":[{"task_id":"t","context_keys":["data_interval_end"]}]`),
		}, `
			Going from Airflow 2.10 to 3.1 affects 1 of 1 DAGs. With create_cron_data_intervals = True in the
				[scheduler] section of airflow.cfg, the number of affected DAGs is 0.
			prevented warning dates-change d: The run due on Mon 11 Jan 2027, 00:00 UTC gets ds 2027-01-11
				instead of ds 2027-01-10. None of the templates and callables that could be read uses a date that
				changes. => schedule=CronDataIntervalTimetable("@daily", timezone="UTC"),
			prevented warning lost-date d: No run gets the ds 2027-01-10. The last run before the change has ds
				2027-01-09 (Sun 10 Jan 2027, 00:00 UTC), and the next has ds 2027-01-11 (Mon 11 Jan 2027, 00:00
				UTC).`},
		{"downgrade", "3.1", "2.10", []string{formatDAG("d", "0 2 * * *", noCatchup, readsDS)}, `
			Going from Airflow 3.1 to 2.10 affects 1 of 1 DAGs. With create_cron_data_intervals = False in the
				[scheduler] section of airflow.cfg, the number of affected DAGs is 0.
			prevented error dates-change d: The run due on Tue 12 Jan 2027, 02:00 UTC gets ds 2027-01-11 instead
				of ds 2027-01-12. In load, {{ ds }} renders 2027-01-11 instead of 2027-01-12. =>
				schedule=CronTriggerTimetable("0 2 * * *", timezone="UTC"),
			prevented error lost-run d: The run of Mon 11 Jan 2027, 02:00 UTC is lost.`},
		{"minor release", "3.1", "3.4", []string{formatDAG("d", "0 2 * * *", readsDS)}, `
			Going from Airflow 3.1 to 3.4 has no known effect on the runs and templates of the project's DAGs
				(1).`},
		{"explicit timetable", "2.10", "3.4", []string{formatDAG(
			"d", `{"timetable":"CronDataIntervalTimetable","cron":"@daily","timezone":"UTC"}`, noCatchup, readsDS,
		)}, `
			Going from Airflow 2.10 to 3.4 has no known effect on the runs and templates of the project's DAGs
				(1).`},
		{"sensor", "2.10", "3.1", []string{
			formatDAG("up", "0 1 * * *", noCatchup),
			formatDAG("weekly", "0 1 * * 1", noCatchup,
				formatSensor(`,"timeout":86400,"execution_delta":{"timedelta":{"days":-6}}`)),
			formatDAG("late", "0 20 * * *", noCatchup, formatSensor(`,"execution_delta":{"timedelta":{"hours":19}}`)),
		}, `
			Going from Airflow 2.10 to 3.1 affects 3 of 3 DAGs. With create_cron_data_intervals = True in the
				[scheduler] section of airflow.cfg, the number of affected DAGs is 0.
			prevented error sensor-times-out weekly: wait times out before the run of up is due, in 53 of 53
				runs checked over a year. The run due on Mon 11 Jan, 01:00 UTC waits 86,400 seconds for the logical
				date Sun 17 Jan, 01:00 UTC, whose run is due on Sun 17 Jan, 01:00 UTC. => timeout=522000,
			prevented warning cutover-sensor late: Around the change, wait finds no run of up once. The run due
				on Sun 10 Jan, 20:00 UTC requests the logical date Sun 10 Jan, 01:00 UTC, which must match exactly.
			prevented warning dates-change up: The run due on Mon 11 Jan 2027, 01:00 UTC gets ds 2027-01-11
				instead of ds 2027-01-10. None of the templates and callables that could be read uses a date that
				changes. => schedule=CronDataIntervalTimetable("0 1 * * *", timezone="UTC"),
			prevented warning dates-change weekly: The run due on Mon 11 Jan 2027, 01:00 UTC gets ds 2027-01-11
				instead of ds 2027-01-04. None of the templates and callables that could be read uses a date that
				changes. => schedule=CronDataIntervalTimetable("0 1 * * 1", timezone="UTC"),
			prevented warning dates-change late: The run due on Sun 10 Jan 2027, 20:00 UTC gets ds 2027-01-10
				instead of ds 2027-01-09. None of the templates and callables that could be read uses a date that
				changes. => schedule=CronDataIntervalTimetable("0 20 * * *", timezone="UTC"),
			prevented warning lost-date up: No run gets the ds 2027-01-10. The last run before the change has ds
				2027-01-09 (Sun 10 Jan 2027, 01:00 UTC), and the next has ds 2027-01-11 (Mon 11 Jan 2027, 01:00
				UTC).
			prevented warning lost-date weekly: No run gets the ds 2027-01-04. The last run before the change
				has ds 2026-12-28 (Mon 4 Jan 2027, 01:00 UTC), and the next has ds 2027-01-11 (Mon 11 Jan 2027,
				01:00 UTC).
			prevented warning lost-date late: No run gets the ds 2027-01-09. The last run before the change has
				ds 2027-01-08 (Sat 9 Jan 2027, 20:00 UTC), and the next has ds 2027-01-10 (Sun 10 Jan 2027, 20:00
				UTC).`},
		{"removed names", "2.10", "3.1", []string{formatDAG("d", "null", `"tasks":[`+
			`{"task_id":"a","context_keys":["next_ds"],"context_uses":[{"name":"next_ds","line":9}]},`+
			`{"task_id":"b","templates":["{{ dag_run.external_trigger }}"]}]`)}, `
			Going from Airflow 2.10 to 3.1 affects 1 of 1 DAGs.
			error template-fails d: A template of b fails on Airflow 3.1. DagRun has no attribute
				external_trigger.
			error removed-variable d: Airflow 3 removed next_ds from the task context. In Airflow 3.1 the Python
				code of a fails when it reads next_ds. For next_ds, write
				context["data_interval_end"].strftime("%Y-%m-%d"). =>
				context["data_interval_end"].strftime("%Y-%m-%d")`},
		{"assets", "2.10", "3.1", []string{formatDAG("d", `{"assets":["a"]}`, readsDS)}, `
			Going from Airflow 2.10 to 3.1 affects 1 of 1 DAGs.
			error no-logical-date d: A template of load fails on Airflow 3.1. ds is undefined, because this run
				has no logical date. A run that an asset triggers has no logical date and no data interval;
				dag_run.run_after is always set.`},
		{"unknown", "2.10", "3.1", []string{formatDAG("d", "@daily", noCatchup, `"unknown":["timezone"]`)}, `
			Going from Airflow 2.10 to 3.1 has no known effect on the runs and templates of the project's DAGs
				(1). The runs of one DAG could not be compared.
			note not-analyzed d: The effect on this DAG's runs is unknown. Its source does not determine
				timezone.`},
		{"rejected", "3.2", "3.1", []string{
			formatDAG("d", `{"timetable":"CronPartitionTimetable","cron":"@daily","timezone":"UTC"}`),
		}, `
			Going from Airflow 3.2 to 3.1 affects 1 of 1 DAGs.
			error import-error d: Airflow 3.1 has no
				CronPartitionTimetable.`},
	} {
		t.Run(c.name, func(t *testing.T) {
			older := newDeployment(t, c.older, c.dags...)
			assertText(t, formatReport(AnalyzeUpgrade(older, changeRelease(t, older, c.newer), sequential)), c.expected)
		})
	}
}

func TestUpgradeOfFilesThatLoadOnOneRelease(t *testing.T) {
	older := newDeployment(t, "2.10", formatDAG("broken", "null"), formatDAG("lost", "null"))
	older.ImportErrors = []ImportError{{File: "repaired.py"}}
	newer := newDeployment(t, "3.1", formatDAG("found", "null"), formatDAG("repaired", "null"))
	newer.ImportErrors = []ImportError{{"broken.py", 3, message.New("impact.text", "text", "No days_ago.")}}
	assertText(t, formatReport(AnalyzeUpgrade(older, newer, sequential)), `
		Going from Airflow 2.10 to 3.1 affects 3 of 3 DAGs. One file no longer loads. One file does not load
			on Airflow 2.10, and is left out.
		error dag-not-found lost: Airflow 3.1 does not find this DAG. Check .airflowignore, whose default
			syntax differs between Airflow 2 and 3, and any code that tests the version.
		error import-error broken: No days_ago.
		warning dag-found found: Only Airflow 3.1 finds this DAG. Check .airflowignore, whose default syntax
			differs between Airflow 2 and 3, and any code that tests the version.`)
}

// newChain returns dagCount DAGs of which each waits for the previous one.
func newChain(t testing.TB, dagCount int) Deployment {
	d := newDeployment(t, "2.10", formatDAG("d", "0 2 * * *", formatSensor("")))
	first := d.Scenario.DAGs[0]
	d.Scenario.DAGs = nil
	for i := range dagCount {
		dag, task := first, first.Tasks[0]
		task.Operator = new(*task.Operator)
		dag.ID, task.Operator.ExternalDagID = fmt.Sprint("d", i), fmt.Sprint("d", i-1)
		task.Templates = []string{"{{ ds }}"}
		dag.Tasks = []scenario.Task{task}
		d.Scenario.DAGs = append(d.Scenario.DAGs, dag)
	}
	return d
}

func TestUpgradeDoesNotDependOnWorkers(t *testing.T) {
	older := newChain(t, 12)
	newer := changeRelease(t, older, "3.1")
	expected := AnalyzeUpgrade(older, newer, sequential)
	actual := AnalyzeUpgrade(older, newer, Options{Workers: job.Workers{Count: 4, Yield: job.NoYield}})
	const config = "[scheduler]\ncreate_cron_data_intervals = True\ncatchup_by_default = True"
	if !reflect.DeepEqual(actual, expected) || actual.Config != config || len(actual.Groups) != 3 {
		t.Errorf("with 4 workers: %q, %q; expected %q", actual.Config, formatReport(actual), formatReport(expected))
	}
}

func BenchmarkAnalyzeUpgrade(b *testing.B) {
	for _, dagCount := range []int{50, 500} {
		older := newChain(b, dagCount)
		newer := changeRelease(b, older, "3.1")
		b.Run(fmt.Sprint(dagCount, " DAGs"), func(b *testing.B) {
			for b.Loop() {
				AnalyzeUpgrade(older, newer, sequential)
			}
		})
	}
}
