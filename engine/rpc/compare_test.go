package rpc

import (
	"net/url"
	"strings"
	"testing"
)

func TestCompareReleases(t *testing.T) {
	daily := "schedule=@daily&start_date=2025-04-23&from=2025-04-25T12:00"
	assertResponses(t, "compare", [][]string{
		{
			daily + "&template={{ execution_date | ds }}&template={{ ds }}",
			"a ds one day later",
			"No run ever gets the logical date 2025-04-27T00:00:00Z",
			"catchup is no longer on",
			`CronDataIntervalTimetable("@daily", timezone="UTC")`,
			"[holds] Or keep them",
			"it would lose the run",
			"{{ logical_date | ds }}",
			"{{ ds }} renders differently in 11 of 11",
			"A template fails in manual runs",
		},
		{
			"schedule=timedelta(hours=6)&start_date=2025-04-23&from=2025-04-25T13:07&catchup=false&airflow=3.1",
			"No two runs fall due",
			"DeltaDataIntervalTimetable",
		},
		{daily + "&timetable=CronDataIntervalTimetable&catchup=true", "Nothing differs", "No run is lost or repeated"},
		{daily + "&airflow=3.1&compare=3.4", "Nothing differs"},
		{daily + "&airflow=2.11&compare=2.10.5", "Nothing differs"},
		{daily + "&airflow=3.3.0&compare=v3.3.2", "Nothing differs"},
		{
			"schedule=relativedelta(months=1)&timetable=DeltaDataIntervalTimetable&start_date=2025-01-15&" +
				"from=2026-06-29&airflow=3.2&compare=3.3",
			"The upgrade day cannot be simulated",
		},
		{
			daily + "&timetable=CronPartitionTimetable&airflow=3.3&compare=3.4",
			"No run is lost", "2025-04-28T00:00:00 |",
		},
		{daily + "&airflow=3.0&compare=2.11", "No run ever gets the logical date", "[holds] Keep the old dates"},
		{"schedule=@quarterly&airflow=3.1&compare=3.2", "Airflow 3.2 would reject", "0 0 1 */3 *"},
		{"schedule=@daily&airflow=3.1", "Airflow 2.10 would reject"},
		{daily + "&view.upgrade=2020-01-01", "view.upgrade: "},
		{minutelyDAG, "too many runs", "[holds] Keep the old dates"},
		{
			daily + strings.Join(strings.Split(",a,b,c,d,e,f,g,h,i,j,k,l,m,n", ","), "&template={{ next_ds }}"),
			"Further templates that fail on Airflow 3.1: 2",
		},
		{"schedule=None", "Neither side has any runs"},
	})
}

func TestCompareWithBefore(t *testing.T) {
	before := "&compare=before&view.before=" + url.QueryEscape(
		strings.ReplaceAll(seoulDAG, " ", "+")+"&template={{+ds+}}",
	)
	assertResponses(t, "compare", [][]string{
		{seoulDAG + "&template={{ ds }}" + before, "Nothing differs"},
		{seoulDAG + "&template={{ ds_nodash }}" + before, "renders differently"},
		{
			strings.Replace(seoulDAG, "catchup=true", "catchup=false", 1) + before,
			"2 runs are on one side only (Before)",
		},
		{
			"schedule=@daily&start_date=2020-01-01&from=2020-02-01&compare=before" +
				"&view.before=schedule%3D@daily%26start_date%3D2020-01-01",
			"Nothing differs",
		},
		{seoulDAG + "&compare=before", "Keep the scenario"},
		{seoulDAG + "&compare=before&view.before=schedule%3Dnonsense", "cannot be read"},
	})
}

func TestComparisonCollapsesUnmatchedRows(t *testing.T) {
	e, response := runAnalysis(t, "compare", strings.Replace(minutelyDAG, "&catchup=true", "", 1))
	rows := string(e.Call("compareRows", []byte(`{"first": 0, "count": 2, "width": 800}`)))
	if response.Comparison.Rows > 20 || !strings.Contains(rows, `"count":525`) ||
		!strings.Contains(rows, "Airflow 3.1") {
		t.Errorf("%d rows: %.600s", response.Comparison.Rows, rows)
	}
}
