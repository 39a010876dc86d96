package explain

import (
	"strings"
	"testing"
)

func TestLookUpRunExplainsPastedRuns(t *testing.T) {
	const (
		date    = "2021-03-01T20:00:00+00:00"
		nextDay = "2021-03-02T20:00:00+00:00"
		started = "2021-03-02T20:00:01.123456+00:00"
		id      = "scheduled__" + date
		found   = "is run 1,310."
		v3      = sixYears + "airflow=3.1&create_cron_data_intervals=true"
	)
	join := func(separator string, cells ...string) string { return strings.Join(cells, separator) }
	for _, row := range [][3]string{
		{sixYears, id, found + " On Airflow 2.10 the id contains the logical date, in UTC. The run is due on " +
			"Wed 3 Mar 2021, 05:00 Seoul, when its data interval ends. " +
			"The interval starts on Tue 2 Mar 2021, 05:00 Seoul, " +
			"and that start is the logical date. In UTC the logical date is 2021-03-01 20:00:00, so ds is 2021-03-01."},
		{sixYears, "\ufeff '" + strings.ToUpper(id) + "'\r\n", found},
		{sixYears, "http://localhost/dags/a/grid?dag_run_id=scheduled__2021-03-01T20%3A00%3A00%2B00%3A00&tab=x", found},
		{sixYears, "backfill__" + date, "has the id " + id},
		{v3, id, found + " On Airflow 3.1 the id contains the logical date"},
		{v3, "backfill__" + nextDay, found + " On Airflow 3.1 the id contains run_after"},
		{strings.Replace(v3, "3.1", "3.4", 1), "scheduled__" + nextDay,
			found + " On Airflow 3.4 the id contains run_after"},
		{sixYears, "dag_id | run_id | state | execution_date | start_date | end_date\n===+===\n" +
			join(" | ", "etl", id, "success", date, started, started), found},
		{sixYears, "etl | scheduled__2021-03 | failed | 2021-03-01T20: | | \n | -01T20:00:00+00:00 | | 00:00+00:00 " +
			"| | \n",
			found},
		{sixYears, join("  ", "etl", id, "running", date, started), found},
		{v3, join("  ", "etl", "scheduled__"+nextDay, "success", nextDay, date, started, started), found},
		{v3, join(" | ", "etl", "scheduled__"+nextDay, "queued", nextDay, date, "", ""), found},
		{v3, join("  ", "etl", id, "success", date, started, started), found},
		{sixYears, `[{"dag_id": "etl", "run_id": "` + id + `", "state": "success", "execution_date": "` + date + `"}]`,
			found},
		{v3, "- dag_id: etl\n  logical_date: '" + date + "'\n  run_id: scheduled__" + nextDay + "\n  state: success",
			found},
		{sixYears, "manual__" + started, "infers its data interval: Tue 2 Mar 2021, 05:00 Seoul to Wed 3 Mar 2021"},
		{sixYears, "manual__" + date, "triggered, not scheduled"},
		{sixYears + "event1.do=trigger&event1.at=2023-08-04T12:00", "manual__2023-08-04T03:00:00.5+00:00",
			"is run 2,195"},
		{v3, "manual__" + started + "_aB3dE6gH", "without a logical date"},
		{v3, "manual__" + started, "does not determine the logical date"},
		{v3, join("  ", "etl", "rerun", "success", started, started, started), "without a logical date"},
		{sixYears, "scheduled__2021-03-01T21:00:00+00:00", "This schedule has no run for Tue 2 Mar 2021, 06:00 Seoul."},
		{sixYears, "scheduled__2016-03-01T20:00:00+00:00", "before start_date"},
		{sixYears, "scheduled__2024-03-01T20:00:00+00:00", "after the simulation ends"},
		{sixYears + "end_date=2020-01-01", id, "after end_date"},
		{"start_date=2017-08-01&catchup=false", id, "catchup is off. This scenario deploys the DAG on Fri 4 Aug"},
	} {
		sim := simulateLink(t, row[0])
		reference, isReference := ParseRunReference(row[1], sim.Scenario.Airflow)
		if !isReference {
			t.Errorf("%q is not parsed", row[1])
			continue
		}
		lookup := LookUpRun(sim, sim.DAGs[0], reference)
		actual := formatEnglish(lookup.Summary) + " " + formatEnglish(lookup.Details...)
		if !strings.Contains(actual, row[2]) {
			t.Errorf("%q:\nactual   %s\nexpected %s", row[1], actual, row[2])
		}
	}
}

func TestParseRunReferenceRejectsOtherText(t *testing.T) {
	release := simulateLink(t, "").Scenario.Airflow
	for _, text := range []string{
		"", "2023-08-01", "scheduled__", "scheduled__tomorrow", "dag_id | run_id | state | execution_date",
		"from airflow import DAG\nTriggerDagRunOperator(trigger_run_id='manual__2021-03-01T20:00:00+00:00')",
	} {
		_, isReference := ParseRunReference(text, release)
		if isReference {
			t.Errorf("%q is parsed as a run", text)
		}
	}
}
