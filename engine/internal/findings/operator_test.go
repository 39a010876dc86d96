package findings

import (
	"slices"
	"strings"
	"testing"
)

const (
	upstreamDAG = "dag2.dag_id=up&dag2.start_date=2023-12-01&dag2.already_running=true&dag2.schedule=0 3 * * *&"
	linkedDAGs  = "start_date=2023-12-01&already_running=true&until=2024-01-11T12:00&" + upstreamDAG
	branchTasks = "tasks=pick >> [a, b] >> join&"
)

// formatSensorKeys returns the link keys of a daily DAG at 10:00 whose sensor waits for one at 03:00.
func formatSensorKeys(arguments string) string {
	return linkedDAGs + `tasks=wait&task.wait.operator=ExternalTaskSensor(external_dag_id="up"` + arguments + ")&"
}

func formatTriggerKeys(logicalDate string) string {
	return linkedDAGs + `airflow=3.1&dag2.schedule=0 0 * * *&tasks=start&` +
		`task.start.operator=TriggerDagRunOperator(trigger_dag_id="up", logical_date="` + logicalDate + `")&`
}

func TestOperatorFindingsHaveVerifiedFixes(t *testing.T) {
	matching := formatSensorKeys(", execution_delta=timedelta(hours=7)")
	for _, c := range []struct{ id, keys, expectedText, expectedFix string }{
		{"sensor-misses", formatSensorKeys(""), "that up never has", "execution_delta=timedelta(hours=7)"},
		{"sensor-misses", formatSensorKeys("") + "already_running=&dag2.already_running=", "never has", "hours=7"},
		{"sensor-misses", formatSensorKeys("") + "schedule=* * * * *&until=2024-01-10T12:05", "8,908 runs", "replace("},
		{"sensor-misses", formatSensorKeys(", execution_date_fn=lambda d: d"), "never has", "hours=7"},
		{"sensor-misses", matching + "airflow=3.1&dag2.schedule=0 3 * * 1-5", "on Sat, Sun.", "[0, 0, 0, 0, 0, 1, 2]"},
		{"sensor-misses", matching + "dag2.schedule=0 3 * * 1-5", "on Mon, Sun.", "weekday()"},
		{"sensor-misses", matching + "dag2.timezone=Europe/London", "daylight saving time", `"Europe/London"`},
		{"sensor-misses", matching + "dag2.end_date=2024-12-01", "Mon 2 Dec 2024 to", ""},
		{"sensor-misses", matching + "dag2.schedule=None", "no scheduled runs", ""},
		{
			"sensor-stale", formatSensorKeys(", execution_delta=timedelta(hours=5)") + "dag2.schedule=@hourly",
			"28 hours old", "execution_delta=-timedelta(hours=23)",
		},
		{
			"sensor-times-out", formatSensorKeys(", execution_delta=timedelta(hours=-17), timeout=3600"),
			"Fri 12 Jan, 03:00", "timeout=64800",
		},
		{
			"sensors-fill-pool",
			formatSensorKeys(", execution_delta=timedelta(hours=-1)") +
				"dag2.schedule=0 11 * * *&dag2.tasks=load&dag2.task.load.pool=db&task.wait.pool=db&pools=db:1",
			"load of up cannot start", "reschedule",
		},
		{
			"join-skipped", branchTasks + `task.pick.operator=BranchPythonOperator(python_callable=lambda: "a")`,
			"a succeeds but b is skipped", "none_failed_min_one_success",
		},
		{"trigger-takes-date", formatTriggerKeys("{{ macros.ds_add(ds, 1) }}"), "365 scheduled runs", "T00:00:01"},
	} {
		sim, _ := simulateLink(t, c.keys)
		f := findByID(checkFixes(t, sim, nil), c.id, "my_dag")
		if f == nil {
			t.Errorf("%s: no %s", c.keys, c.id)
			continue
		}
		fix := english.FormatText(f.FixLabel) + f.Code
		t.Log(formatFinding(f), fix)
		if !strings.Contains(formatFinding(f), c.expectedText) || f.TaskID == "" {
			t.Errorf("%s: expected a task and %q in %q", c.keys, c.expectedText, formatFinding(f))
		}
		if !strings.Contains(fix, c.expectedFix) || (f.Fix == nil) != (c.expectedFix == "") {
			t.Errorf("%s: expected the fix %q, got %q", c.keys, c.expectedFix, fix)
		}
	}
}

func TestIntendedOrUnknownOperatorsHaveNoFinding(t *testing.T) {
	ids := []string{
		"sensor-misses", "sensor-stale", "sensor-times-out", "sensors-fill-pool", "join-skipped", "trigger-takes-date",
	}
	matching := formatSensorKeys(", execution_delta=timedelta(hours=7)")
	guardedLink := matching + "airflow=3.1&dag2.schedule=0 3 * * 1-5&tasks=guard >> wait&task.guard.operator="
	for name, keys := range map[string]string{
		"matching delta":   matching,
		"previous day":     formatSensorKeys(", execution_delta=timedelta(hours=31)"),
		"absent upstream":  formatSensorKeys("") + "dag2.dag_id=other",
		"unknown schedule": formatSensorKeys("") + "dag2.schedule=&dag2.unknown=schedule",
		"unknown date":     formatSensorKeys(", execution_date_fn=lambda d: read_date(d)"),
		"new upstream": formatSensorKeys(", execution_delta=timedelta(days=7, hours=7)") +
			"dag2.already_running=&dag2.catchup=false",
		"weekend guard": guardedLink +
			"ShortCircuitOperator(python_callable=lambda logical_date: logical_date.weekday() < 5)",
		"unknown guard":  guardedLink + "ShortCircuitOperator()",
		"long timeout":   formatSensorKeys(", execution_delta=timedelta(hours=-17)"),
		"idle pool":      formatSensorKeys(", execution_delta=timedelta(hours=-17)") + "task.wait.pool=db&pools=db:1",
		"assumed branch": branchTasks + "task.pick.operator=BranchPythonOperator()&task.pick.assume=a",
		"both branches in June": branchTasks + "task.pick.operator=BranchPythonOperator(python_callable=" +
			`lambda logical_date: ["a", "b"] if logical_date.month == 6 else "a")`,
		"free trigger date": formatTriggerKeys("{{ logical_date }}"),
	} {
		sim, _ := simulateLink(t, keys)
		for _, f := range findAll(sim, nil) {
			if slices.Contains(ids, f.ID) {
				t.Errorf("%s: %s", name, formatFinding(f))
			}
		}
	}
}
