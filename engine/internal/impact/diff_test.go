package impact

import (
	"fmt"
	"testing"

	"github.com/dagtime/dagtime/engine/internal/message"
)

func formatDiff(diff *DeploymentDiff) []string {
	lines := []string{formatSentences(diff.Summary...)}
	for _, change := range diff.DAGs {
		lines = append(lines, formatDiagnostics(change.Diagnostics)...)
	}
	return lines
}

func TestDiff(t *testing.T) {
	upstream := formatDAG("up", "0 2 * * *", noCatchup, readsDS)
	downstream := formatDAG("down", "0 5 * * *", noCatchup, formatSensor(
		`,"external_task_ids":["load"],"execution_delta":{"timedelta":{"hours":3}}`))
	other := formatDAG("other", "@hourly")
	for _, c := range []struct {
		name, release string
		older, newer  []string
		expected      string
	}{
		{"moved lines and new tags", "2.10", []string{upstream, downstream}, []string{
			formatDAG("up", "0 2 * * *", noCatchup, readsDS, `"line":40,"tags":["a"],"file":"moved.py"`), downstream,
		}, `
			The deployment has no known effect on any DAG's runs.`},
		{"an upstream moves", "2.10", []string{upstream, downstream, other}, []string{
			formatDAG("up", "0 3 * * *", noCatchup, readsInterval), downstream, other,
		}, `
			DAGs, if deployed on Sun 10 Jan 2027, 12:07 UTC: 1 changed, 1 affected by another DAG.
			error sensor-misses down: wait waits for a run that up never has. The run due on Mon 11 Jan, 05:00
				UTC requests the logical date Sun 10 Jan, 02:00 UTC, which must match exactly. The nearest logical
				date with a run is Sun 10 Jan, 03:00 UTC. => execution_delta=timedelta(hours=2),
			error repeated-date up: Two runs share the ds 2027-01-09. The last run before the change has ds
				2027-01-09 (Sun 10 Jan 2027, 02:00 UTC), and the next has ds 2027-01-09 (Sun 10 Jan 2027, 03:00
				UTC).
			error interval-overlap up: Two data intervals cover Sat 9 Jan 2027, 03:00 UTC to Sun 10 Jan 2027,
				02:00 UTC.
			warning immediate-runs up: A run starts at once. It has ds 2027-01-09, and was due on Sun 10 Jan
				2027, 03:00 UTC.
			note schedule-changed up: Changes schedule from "0 2 * * *" to "0 3 * * *". A run is due on Mon 11
				Jan 2027, 03:00 UTC with ds 2027-01-10, instead of on Mon 11 Jan 2027, 02:00 UTC with ds 2027-01-10.`},
		{"both move", "3.1", []string{upstream, formatDAG("down", "0 2 * * *", formatSensor(""))}, []string{
			formatDAG("up", "0 20 * * *", readsDS), formatDAG("down", "0 20 * * *", formatSensor("")),
		}, `
			DAGs, if deployed on Sun 10 Jan 2027, 12:07 UTC: 2 changed.
			error repeated-date up: Two runs share the ds 2027-01-10. The last run before the change has ds
				2027-01-10 (Sun 10 Jan 2027, 02:00 UTC), and the next has ds 2027-01-10 (Sun 10 Jan 2027, 20:00
				UTC).
			note schedule-changed up: Changes schedule from "0 2 * * *" to "0 20 * * *". A run is due on Sun 10
				Jan 2027, 20:00 UTC with ds 2027-01-10, instead of on Mon 11 Jan 2027, 02:00 UTC with ds 2027-01-11.
			warning repeated-date down: Two runs share the ds 2027-01-10. The last run before the change has ds
				2027-01-10 (Sun 10 Jan 2027, 02:00 UTC), and the next has ds 2027-01-10 (Sun 10 Jan 2027, 20:00
				UTC).
			note schedule-changed down: Changes schedule from "0 2 * * *" to "0 20 * * *". A run is due on Sun
				10 Jan 2027, 20:00 UTC with ds 2027-01-10, instead of on Mon 11 Jan 2027, 02:00 UTC with ds
				2027-01-11.`},
		{"a task is renamed", "2.10", []string{upstream, downstream}, []string{
			formatDAG("up", "0 2 * * *", noCatchup, `"tasks":[{"task_id":"loads"}]`), downstream,
		}, `
			DAGs, if deployed on Sun 10 Jan 2027, 12:07 UTC: 1 changed, 1 affected by another DAG.
			error missing-task down: wait waits for the task load, which up does not have. The sensor never
				succeeds. The most similar name is loads.
			note tasks-changed up: Added tasks: loads.
			note tasks-changed up: Removed tasks: load.`},
		{"an upstream is removed", "2.10", []string{upstream, downstream}, []string{downstream}, `
			DAGs, if deployed on Sun 10 Jan 2027, 12:07 UTC: 1 removed, 1 affected by another DAG.
			error missing-dag down: wait waits for up, which no longer exists or loads.
			note dag-removed up: The DAG is removed, and gets no further runs.`},
		{"renamed", "2.10", []string{upstream, downstream}, []string{
			formatDAG("up2", "0 2 * * *", readsDS, `"file":"up.py"`), downstream,
		}, `
			DAGs, if deployed on Sun 10 Jan 2027, 12:07 UTC: 1 renamed, 1 affected by another DAG.
			error missing-dag down: wait waits for up, which no longer exists or loads.
			error immediate-runs up2: 374 runs are due as soon as the DAG is unpaused. They range from ds
				2026-01-01, due on Fri 2 Jan 2026, 02:00 UTC, to ds 2027-01-09. catchup is on.
			error repeated-date up2: Dates that up has processed run again, up to ds 2027-01-09.
			warning dag-renamed up2: Renamed from up. For Airflow it is a new DAG without past runs, and by
				default it starts paused. Its first on-time run is due on Mon 11 Jan 2027, 02:00 UTC, with ds
				2027-01-10.`},
		{"added", "3.1", []string{other}, []string{
			other, formatDAG("new", "0 2 * * *", `"tasks":[{"task_id":"t","templates":["{{ execution_date }}"]}]`),
		}, `
			DAGs, if deployed on Sun 10 Jan 2027, 12:07 UTC: 1 added.
			error removed-variable new: Airflow 3 removed execution_date. In Airflow 3.1 the task fails when its
				template is rendered. For execution_date, write logical_date. To keep the values of Airflow 2 in
				Airflow 3, the schedule also needs a data interval timetable. On a running DAG, that change can skip
				one run. => {{ logical_date }}
			warning immediate-runs new: A run starts as soon as the DAG is unpaused. It has ds 2027-01-10, and
				was due on Sun 10 Jan 2027, 02:00 UTC.
			note dag-added new: New DAG with the schedule "0 2 * * *". Its first on-time run is due on Mon 11
				Jan 2027, 02:00 UTC, with ds 2027-01-11.`},
		{"an earlier start_date", "2.10", []string{formatDAG("d", "@daily")}, []string{
			formatDAG("d", "@daily", `"start_date":"2025-01-01T00:00:00"`),
		}, `
			DAGs, if deployed on Sun 10 Jan 2027, 12:07 UTC: 1 changed.
			note schedule-changed d: Changes start_date from 2026-01-01 to 2025-01-01. No run of the next year
				changes: Airflow continues from the latest run, and creates no earlier ones.`},
		{"no schedule", "2.10", []string{other}, []string{formatDAG("other", "null")}, `
			DAGs, if deployed on Sun 10 Jan 2027, 12:07 UTC: 1 changed.
			warning schedule-changed other: Changes schedule from "@hourly" to None. The runs stop: the one due
				on Sun 10 Jan 2027, 13:00 UTC is not created.`},
		{"becomes unknown", "2.10", []string{upstream, downstream}, []string{
			formatDAG("up", "", noCatchup, readsDS, `"unknown":["schedule"]`), downstream,
		}, `
			DAGs, if deployed on Sun 10 Jan 2027, 12:07 UTC: 1 changed. The schedule of one DAG is unknown, so a
				change to it is not detected.
			note schedule-changed up: Changes schedule from "0 2 * * *" to ?.
			note not-analyzed up: The effect on this DAG's runs is unknown. Its source does not determine
				schedule.`},
		{"unknown catchup", "2.10", []string{formatDAG("d", "@daily", `"unknown":["catchup"]`)}, []string{
			formatDAG("d", "@hourly", `"unknown":["catchup"]`),
		}, `
			DAGs, if deployed on Sun 10 Jan 2027, 12:07 UTC: 1 changed.
			note schedule-changed d: Changes schedule from "@daily" to "@hourly".
			note not-analyzed d: The effect on this DAG's runs is unknown. Its source does not determine
				catchup.`},
	} {
		t.Run(c.name, func(t *testing.T) {
			older, newer := newDeployment(t, c.release, c.older...), newDeployment(t, c.release, c.newer...)
			assertText(t, formatDiff(DiffDeployments(older, newer, sequential)), c.expected)
		})
	}
}

func TestDiffOfUnreadFiles(t *testing.T) {
	downstream := formatDAG("down", "@daily", formatSensor(""))
	older := newDeployment(t, "3.1", formatDAG("up", "@daily"), formatDAG("partial", "@daily"), downstream)
	older.ImportErrors = []ImportError{{File: "repaired.py"}}
	newer := newDeployment(t, "3.1", downstream, formatDAG("repaired", "@hourly"))
	newer.ImportErrors = []ImportError{{"up.py", 3, message.New("impact.text", "text", "Syntax error.")}}
	newer.IsComplete, newer.PartialFiles = false, []string{"partial.py"}
	assertText(t, formatDiff(DiffDeployments(older, newer, sequential)), `
		DAGs, if deployed on Sun 10 Jan 2027, 12:07 UTC: 3 changed, 1 affected by another DAG.
		error missing-dag down: wait waits for up, which no longer exists or loads.
		error import-error up: Airflow 3.1 does not load this file. Syntax error.
		note not-analyzed partial: The effect on this DAG's runs is unknown. The new version of its file
			could only partly be read, so the DAG may be removed.
		note not-analyzed repaired: The effect on this DAG's runs is unknown. The old version of its file
			does not load or could only partly be read, so the DAG may already have runs.`)
}

func BenchmarkDiffDeployments(b *testing.B) {
	for _, dagCount := range []int{50, 500} {
		older, newer := newChain(b, dagCount), newChain(b, dagCount)
		newer.Scenario.DAGs[1].Schedule = newDeployment(b, "2.10", formatDAG("d", "@hourly")).Scenario.DAGs[0].Schedule
		b.Run(fmt.Sprint(dagCount, " DAGs"), func(b *testing.B) {
			for b.Loop() {
				DiffDeployments(older, newer, sequential)
			}
		})
	}
}
