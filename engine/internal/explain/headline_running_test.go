package explain

import (
	"strings"
	"testing"

	"github.com/dagtime/dagtime/engine/internal/job"
)

const sixYears = "already_running=true&start_date=2017-08-01&"

func TestHeadlineOfRunningAndImportedDAGs(t *testing.T) {
	const pause = "event1.do=pause&event1.at=2023-08-04T"
	for _, row := range [][2]string{
		{sixYears, "The next run is Sat 5 Aug, 05:00 Seoul, and its {{ ds }} is 2023-08-03."},
		{sixYears, "On Airflow 3.1, that run's ds is 2023-08-04."},
		{sixYears + "tasks=a&catchup=false", "The next run is Sat 5 Aug, 05:00 Seoul"},
		{sixYears + "from=2023-08-04T05:00", "The next run is Fri 4 Aug, 05:00 Seoul"},
		{sixYears + "until=2023-08-04T11:00",
			"The next run is planned for Sat 5 Aug, 05:00 Seoul, after the simulation"},
		{sixYears + "end_date=2020-01-01", "There is no next run: the schedule has reached end_date. " +
			"The latest run was Wed 1 Jan 2020, 05:00 Seoul, with ds 2019-12-30."},
		{sixYears + "end_date=2020-01-01", "Airflow 3.1 starts no run either."},
		{"already_running=true&start_date=days_ago(1)&schedule=timedelta(hours=7)&catchup=false",
			"the next run is unknown"},
		{sixYears + "schedule=timedelta(hours=7)", "The next run is Fri 4 Aug"},
		{sixYears + "schedule=@once", "There is no next run: the schedule has no more dates."},
		{sixYears + "schedule=None", "runs only when it is triggered"},
		{sixYears + "schedule=[Asset('a')]", "when the asset a is updated"},
		{"schedule=Asset('a') | Asset('b')", "when the updated assets satisfy a | b."},
		{"schedule=AssetOrTimeSchedule(timetable=CronTriggerTimetable('@daily', timezone='UTC'), assets=[Asset('a')])",
			"It also runs when the updated assets satisfy a."},
		{"airflow=3.4&schedule=AssetAndTimeSchedule(timetable=CronTriggerTimetable('@daily', timezone='UTC'), " +
			"assets=[Asset('a')])", "A run that is due waits until the updated assets satisfy a."},
		{sixYears + pause + "10:00", "There is no next run: the DAG is paused, and"},
		{sixYears + pause + "11:00", "There is no next run: the DAG is paused on Fri 4 Aug, 11:00 Seoul"},
		{sixYears + pause + "10:00&event2.do=unpause&event2.at=2023-08-06T10:00",
			"2 runs start at once on Sun 6 Aug, 10:00 Seoul. The next run is Mon 7 Aug"},
		{sixYears + "tasks=a&task.a.fails=always&max_consecutive_failed_dag_runs=2",
			"Airflow pauses the DAG on Sun 6 Aug"},
		{"already_running=true&start_date=2024-01-01", "The first run is Tue 2 Jan 2024"},
		{"start_date=datetime.now()", "start_date is datetime.now(), which advances"},
		{"schedule=&unknown=schedule", "When this DAG runs is unknown"},
		{"unknown=catchup,end_date", "Unknown: catchup (True is assumed), end_date (None is assumed)."},
		{"caveats=sensor:a,sensor:b,sensor:c,sensor:d,branch:e",
			"Not simulated: sensor waits (a, 3 more), branching (e)."},
		{"caveats=not_loaded:retries",
			"Airflow 2.10 would not load this DAG's file. The runs shown assume that it is " +
				"fixed. Cause: retries."},
	} {
		actual := formatHeadline(t, row[0])
		if !strings.Contains(actual, row[1]) {
			t.Errorf("%s:\nactual   %s\nexpected %s", row[0], actual, row[1])
		}
	}
}

func TestBackfillOverExistingRunsLeavesHeadlineUnchanged(t *testing.T) {
	const backfill = "&event1.do=backfill&event1.at=2023-08-08T12:00" +
		"&event1.start_date=2023-08-01&event1.end_date=2023-08-06"
	for _, row := range [][2]string{
		{"tasks=a", ""}, {"tasks=a", "&event1.reset_dagruns=true"}, {sixYears + "tasks=a", ""},
		{"tasks=a&airflow=3.1&catchup=true", "&event1.reprocess_behavior=completed"},
	} {
		formatAnswer := func(keys string) string {
			sim := simulateLink(t, keys)
			return formatEnglish(NewHeadline(sim, sim.DAGs[0]).Answer...)
		}
		actual, expected := formatAnswer(row[0]+backfill+row[1]), formatAnswer(row[0])
		if actual != expected {
			t.Errorf("%s:\nactual   %s\nexpected %s", row, actual, expected)
		}
	}
}

func TestDeployPreviewCountsOverdueRuns(t *testing.T) {
	for keys, expected := range map[string]string{
		"tasks=a>>b":    "If deployed now: 2,194 runs at once",
		"catchup=false": "If deployed now: 1 run at once",
		"airflow=3.1&schedule=CronTriggerTimetable('0 5 * * *', timezone='UTC')": "If deployed now: 1 run at once",
	} {
		actual := formatEnglish(PreviewDeployment(job.NoYield, simulateLink(t, sixYears+keys).DAGs[0]))
		if actual != expected {
			t.Errorf("%s: actual %q, expected %q", keys, actual, expected)
		}
	}
}
