package rpc

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"github.com/dagtime/dagtime/engine/internal/link"
)

type decodedProposal struct {
	Title, Checked    LocalizedMessage
	Verdict, Code     string
	Notes, Exceptions []LocalizedMessage
	Table             [][]tableCell
	Changes           map[string][]string
}

type decodedAnalysis struct {
	Done       bool
	Problems   []LocalizedError
	Proposals  []decodedProposal
	Comparison struct {
		Summary []LocalizedMessage
		Rows    int
	}
}

// formatText returns all messages of the response, one per line.
func (a decodedAnalysis) formatText() string {
	var lines []string
	add := func(localized ...LocalizedMessage) {
		for _, s := range localized {
			lines = append(lines, s.Message)
		}
	}
	add(a.Comparison.Summary...)
	for _, fieldError := range a.Problems {
		lines = append(lines, fieldError.Field+": "+fieldError.Message)
	}
	for _, p := range a.Proposals {
		lines = append(lines, "["+p.Verdict+"] "+p.Title.Message, p.Code)
		add(slices.Concat(p.Notes, p.Exceptions, []LocalizedMessage{p.Checked})...)
		for _, row := range p.Table {
			var cells []string
			for _, cell := range row {
				cells = append(cells, cell.Text)
			}
			lines = append(lines, strings.Join(cells, " | "))
		}
	}
	return strings.Join(slices.DeleteFunc(lines, func(line string) bool { return line == "" }), "\n")
}

const analysisNow = 1691110800 // 2023-08-04T01:00Z

// runAnalysis opens linkURL and calls method with its keys until the response is done.
func runAnalysis(t testing.TB, method, linkURL string) (*Server, decodedAnalysis) {
	t.Helper()
	e := newTestServer()
	pairs, _ := link.Split("#" + linkURL)
	loadSession(t, e, openRequest{Pairs: pairs, Now: analysisNow})
	keys := map[string]string{}
	for _, pair := range pairs {
		keys[pair.Key] = pair.Value
	}
	request, _ := json.Marshal(analysisRequest{Keys: keys, Budget: 5000, Now: analysisNow})
	var response decodedAnalysis
	for !response.Done {
		if err := json.Unmarshal(e.Call(method, request), &response); err != nil {
			t.Fatal(err)
		}
	}
	return e, response
}

// assertResponses calls method for each row, which is a link followed by expected substrings of the response.
func assertResponses(t *testing.T, method string, rows [][]string) {
	t.Helper()
	for _, row := range rows {
		_, response := runAnalysis(t, method, row[0])
		t.Log(row[0], "\n", response.formatText())
		for _, expected := range row[1:] {
			if !strings.Contains(response.formatText(), expected) {
				t.Errorf("the response to %s lacks %q", row[0], expected)
			}
		}
	}
}

const (
	utcDAG      = "schedule=@daily&start_date=2022-01-01&catchup=false&from=2022-09-20"
	seoulDAG    = "schedule=0 5 * * *&start_date=2023-08-01&timezone=Asia/Seoul&catchup=true&from=2023-08-04T10:00"
	minutelyDAG = "schedule=* * * * *&start_date=2013-08-04&timezone=America/New_York&catchup=true" +
		"&from=2023-08-04T10:00:30"
)

func TestFirstRunSolver(t *testing.T) {
	tokyo := "&view.first.at=2022-10-02 10:00&view.zone=Tokyo"
	assertResponses(t, "backward", [][]string{
		{
			utcDAG + tokyo,
			`"0 1 * * *"`,
			`start_date=pendulum.datetime(2022, 10, 1, tz="UTC")`,
			"[holds]",
			`3.0–3.4 | pendulum.datetime(2022, 10, 2, tz="UTC") | 2022-10-02`,
		},
		{seoulDAG + tokyo, "The scenario unpauses it later"},
		{
			utcDAG + "&view.first.at=2022-10-02 10:00&view.zone=New York",
			"[partly]",
			"Sun 6 Nov 2022 to Sat 11 Mar 2023: starts at 09:00",
			"[holds] Put the DAG in America/New_York",
		},
		{
			utcDAG + "&view.first.at=2022-10-02 02:30&view.zone=New York&view.first.dag_zone=New York",
			"Sun 12 Mar 2023: a run is missing",
			"[holds] Use a trigger",
		},
		{
			utcDAG + "&view.first.at=2022-10-03 07:00&view.zone=Tokyo&view.first.every=weekdays",
			`"0 22 * * 0-4"`,
			"[holds]",
		},
		{
			utcDAG + "&view.first.at=2022-11-01 07:00&view.zone=Tokyo&view.first.every=monthly",
			`"0 22 L * *"`,
			"[holds]",
		},
		{
			utcDAG + "&view.first.at=2022-11-01 07:00&view.zone=Kolkata&view.first.every=hourly",
			`"30 * * * *"`,
			"[holds]",
		},
		{utcDAG + tokyo + "&view.first.every=weekdays", "view.first.at: Sun 2 Oct 2022 is not a weekday."},
		{utcDAG + "&view.zone=Atlantis", "view.zone: "},
	})
}

func TestLocalDateSolver(t *testing.T) {
	assertResponses(t, "backward", [][]string{
		{
			seoulDAG + "&view.ask=date",
			"{{ data_interval_end.in_timezone('Asia/Seoul') | ds }}",
			"wrong for runs triggered by hand",
			"[holds] The simplest that",
		},
		{seoulDAG + "&view.ask=date&view.date.want=day_before&airflow=3.1", "\n{{ ds }}\n", "dag_run.run_after"},
		{"schedule=@monthly&start_date=2023-01-01&view.ask=date&view.date.want=previous_month", "{{ ds[:7] }}"},
		{"schedule=None&airflow=3.1&view.ask=date&view.date.format=ds_nodash", "{{ dag_run.run_after | ds_nodash }}"},
		{minutelyDAG + "&view.ask=date&view.date.want=previous_month_end", "[holds]"},
	})
}

func TestReprocessSolver(t *testing.T) {
	days := "&view.ask=redo&view.redo.from=2023-08-02&view.redo.to=2023-08-03"
	assertResponses(t, "backward", [][]string{
		{
			seoulDAG + days + "&view.redo.data=day_before",
			"2 runs work",
			"[holds] Backfill",
			"[holds] Or clear",
			"[fails] A manual trigger",
			"airflow tasks clear --start-date 2023-08-01T20:00:00+00:00 --end-date 2023-08-02T20:00:00+00:00 my_dag",
		},
		{seoulDAG + days, "3 runs work", "do not begin and end at your midnight"},
		{seoulDAG + days + "&airflow=3.1", "[holds] Backfill", "--reprocess-behavior completed"},
		{"schedule=@daily&start_date=2023-01-01&catchup=false" + days, "has no run", "[holds] Backfill"},
		{
			"schedule=@daily&timetable=CronTriggerTimetable&interval=1d&start_date=2023-01-01&catchup=false" + days,
			"[partly] Backfill",
			"one run that was not asked for",
		},
		{
			"schedule=@monthly&start_date=2023-01-01&view.ask=redo&view.redo.from=2023-07-05",
			"its ds is 2023-08-01",
			"silently skipped",
		},
		{"schedule=timedelta(minutes=7)&start_date=2023-08-02T05:55:52&catchup=true" + days, "[holds] Backfill"},
		{"schedule=timedelta(hours=5)&airflow=3.1&from=2023-08-01" + days, "[holds] Backfill"},
		{
			"schedule=@daily&timetable=CronTriggerTimetable&interval=3d&airflow=3.1" + days,
			"4 runs work",
			"[holds] Backfill",
		},
		{
			"schedule=@daily&timetable=CronTriggerTimetable&start_date=2023-08-04" + days,
			"[holds] Or trigger",
			"--exec-date 2023-08-03T00:00:00+00:00",
		},
		{
			"schedule=timedelta(minutes=7)&start_date=2023-08-02T05:55:52&catchup=false&from=2023-08-03T06:30" + days,
			"[holds] Backfill",
		},
		{minutelyDAG + days, "2,880 runs", "[holds] Backfill", "[holds] Or clear"},
		{minutelyDAG + "&view.ask=redo&view.redo.from=2020-01-01&view.redo.to=2021-01-01", "more than 20,000"},
		{"schedule=@weekly&airflow=3.1" + days, "No run of this schedule"},
	})
}

func TestSensorSolver(t *testing.T) {
	berlin := "view.ask=wait&schedule=0 5 * * *&start_date=2023-03-24&timezone=Europe/Berlin&from=2023-03-25T13:00"
	assertResponses(t, "backward", [][]string{
		{
			berlin + "&dag2.schedule=0 1 * * *&dag2.start_date=2023-03-24&dag2.timezone=Europe/Berlin",
			"execution_delta=timedelta(hours=4),",
			"Mon 27 Mar 2023: finds no run",
			"Mon 30 Oct 2023: finds no run",
			`logical_date.in_timezone("Europe/Berlin").replace(hour=1, minute=0)`,
		},
		{
			berlin + "&view.wait.schedule=0 4 * * *&view.wait.delta=2h",
			"[fails] Your",
			"[holds] The sensor's execution_delta\nexecution_delta=timedelta(hours=1)",
		},
		{berlin + "&view.wait.schedule=0 6 * * *&view.wait.run=next", "-timedelta(hours=1)"},
		{berlin + "&view.wait.schedule=30 2 * * *", "[holds] Use execution_date_fn"},
		{berlin + "&view.wait.schedule=0 1 * * 1&view.wait.timezone=UTC", "[holds] Use execution_date_fn"},
		{berlin + "&view.wait.schedule=@monthly", "[holds] Use execution_date_fn"},
		{"view.ask=wait&schedule=0 5 * * 1-5&start_date=2023-03-24", "lambda _, data_interval_end"},
		{
			minutelyDAG + "&view.ask=wait&view.wait.schedule=@hourly&view.wait.timezone=UTC",
			"[holds] Use execution_date_fn",
		},
		{berlin + "&view.wait.schedule=None", "upstream creates no runs"},
	})
}

func TestChangesPreserveKeyNumbersAndInstants(t *testing.T) {
	_, redo := runAnalysis(t, "backward", seoulDAG+"&event7.do=pause&event7.at=2023-08-05&view.ask=redo")
	if changes := redo.Proposals[1].Changes; !slices.Equal(changes["event8.do"], []string{"backfill"}) ||
		changes["event7.at"] != nil {
		t.Errorf("a backfill changes %v", changes)
	}
	_, first := runAnalysis(t, "backward", seoulDAG+"&view.first.dag_zone=UTC")
	if changes := first.Proposals[0].Changes; !slices.Equal(changes["from"], []string{"2023-08-04T01:00"}) {
		t.Errorf("another zone changes %v", changes)
	}
}
