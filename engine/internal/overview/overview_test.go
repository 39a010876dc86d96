package overview

import (
	"slices"
	"strings"
	"testing"

	"github.com/dagtime/dagtime/engine/internal/job"
	"github.com/dagtime/dagtime/engine/internal/message/catalogues"
	"github.com/dagtime/dagtime/engine/internal/tz"
	"github.com/dagtime/dagtime/engine/scenario"
)

// decodeScenario returns a scenario of Airflow release whose From is Wednesday 2027-01-13 at 10:30 UTC.
func decodeScenario(t testing.TB, release, dags string) *scenario.Scenario {
	t.Helper()
	s, err := scenario.Decode([]byte(`{"airflow": "` + release + `", "from": "2027-01-13T10:30:00Z",
		"until": "2027-01-14T00:00:00Z", "dags": [` + dags + `]}`))
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func newOptions(s *scenario.Scenario, zone string) Options {
	return Options{Now: s.From, Zone: tz.Load(zone), Catalogue: catalogues.Load("en")}
}

func newOverview(t testing.TB, release, zone, dags string) *Overview {
	t.Helper()
	s := decodeScenario(t, release, dags)
	return New(job.NoYield, s, newOptions(s, zone))
}

func formatCronDAG(id, expression, zone string) string {
	return `{"dag_id": "` + id + `", "schedule": "` + expression + `", "timezone": "` + zone +
		`", "start_date": "2024-01-01", "catchup": false}`
}

func buildView(t testing.TB, o *Overview, request Request) *View {
	t.Helper()
	v, err := o.BuildView(job.NoYield, request)
	if err != nil {
		t.Fatal(err)
	}
	return v
}

func checkLines(t *testing.T, actual []string, expected ...string) {
	t.Helper()
	if !slices.Equal(actual, expected) {
		t.Errorf("got\n%s\nexpected\n%s", strings.Join(actual, "\n"), strings.Join(expected, "\n"))
	}
}

func formatNotes(v *View) (notes []string) {
	for _, note := range v.Notes {
		notes = append(notes, v.formatText(note))
	}
	return notes
}

// formatSheet returns each row below the header, with "|" between its cells.
func formatSheet(sheet Sheet) (lines []string) {
	for _, row := range sheet.Rows[1:] {
		cells := make([]string, len(row))
		for i, cell := range row {
			for _, part := range cell {
				cells[i] += part.Text
			}
		}
		lines = append(lines, strings.Join(cells, "|"))
	}
	return lines
}

func TestRows(t *testing.T) {
	const daily = `"schedule": "0 5 * * *", "start_date": "2024-01-01"`
	for _, c := range []struct{ release, arguments, expected string }{
		{
			"2.10", daily + `, "timezone": "Asia/Seoul"`,
			"scheduled|At 05:00, every day|2027-01-13T20:00:00Z|2027-01-12|",
		},
		{"3.1", daily + `, "timezone": "Asia/Seoul"`, "scheduled|At 05:00, every day|2027-01-13T20:00:00Z|2027-01-13|"},
		{"3.1", `"schedule": "30 10 * * *"`, "scheduled|At 10:30, every day|2027-01-13T10:30:00Z|2027-01-13|"},
		{
			"2.10", `"schedule": "@monthly", "start_date": "2030-01-15"`,
			"scheduled|At 00:00, on day 1 of the month|2030-03-01T00:00:00Z|2030-02-01|",
		},
		{
			"2.10", `"schedule": "@daily", "start_date": {"days_ago": 1}`,
			"scheduled|At 00:00, every day|2027-01-14T00:00:00Z|2027-01-13|",
		},
		{
			"2.10", `"schedule": "@weekly", "start_date": {"days_ago": 1}`,
			"never|At 00:00, on Sunday|||Never: start_date advances",
		},
		{
			"2.10", `"schedule": "* * * * *", "start_date": {"seconds_ago": 0}`,
			"never|Every minute|||Never: start_date advances",
		},
		{
			"2.10", daily + `, "unknown": ["end_date"]`,
			"scheduled|At 05:00, every day|2027-01-14T05:00:00Z|2027-01-13|end_date is unknown",
		},
		{
			"2.10", `"schedule": {"timedelta": {"days": 1}}, "start_date": {"seconds_ago": 172800}`,
			"unknown|Every 1 day|||Counted from when it was unpaused",
		},
		{
			"2.10", `"schedule": {"timedelta": {"days": 7}}, "start_date": {"days_ago": 8}`,
			"unknown|Every 7 days|||Counted from when it was unpaused",
		},
		{
			"2.10", `"schedule": {"timedelta": {"days": 1}}, "start_date": {"days_ago": 2}`,
			"scheduled|Every 1 day|2027-01-14T00:00:00Z|2027-01-13|",
		},
		{
			"3.1", `"schedule": {"timedelta": {"days": 1}}, "start_date": "2024-01-01T06:00"`,
			"scheduled|Every 1 day|2027-01-14T06:00:00Z|2027-01-14|if it was unpaused at start_date",
		},
		{"2.10", daily + `, "end_date": "2026-01-01"`, "ended|At 05:00, every day|||Ended: past end_date"},
		{"2.10", `"schedule": "@once", "start_date": "2024-01-01"`, "ended|Once|||Ended: no dates left"},
		{"2.10", `"schedule": "@once", "start_date": "2028-01-01"`, "scheduled|Once|2028-01-01T00:00:00Z|2028-01-01|"},
		{
			"2.10", `"schedule": "0 0 30 2 *", "start_date": "2024-01-01"`,
			"never|At 00:00, on day 30 of February|||Never: no date matches",
		},
		{"2.10", daily + `, "max_active_runs": 0`, "never|At 05:00, every day|||Never: the scheduler creates no run"},
		{"2.10", `"schedule": null`, "manual|Only when triggered|||When triggered"},
		{"3.1", `"schedule": {"assets": ["a"]}`, "assets|When a is updated|||On asset events"},
		{"3.1", `"schedule": {"assets": {"any": ["a", "b"]}}`, "assets|When a | b is satisfied|||On asset events"},
		{
			"2.10", `"schedule": "@continuous", "start_date": "2024-01-01", "max_active_runs": 1`,
			"continuous|Whenever the last run ends|||When the last run ends",
		},
		{"2.10", `"unknown": ["schedule"]`, "unknown|Unknown|||schedule is unknown"},
		{"3.1", `"schedule": "@daily", "unknown": ["timezone"]`, "unknown|At 00:00, every day|||timezone is unknown"},
		{
			"3.1", `"schedule": {"timetable": "DeltaTriggerTimetable", "delta": {"timedelta": {"hours": 7}}}`,
			"unknown|Every 7 hours|||Counted from when it was unpaused",
		},
		{
			"2.10", daily + `, "caveats": [{"kind": "not_loaded"}]`,
			"rejected|At 05:00, every day|||Airflow does not load it",
		},
		{
			"3.1", `"schedule": "0 0 15W * 1#3", "start_date": "2024-01-01"`,
			"scheduled|0 0 15W * 1#3|2027-02-15T00:00:00Z|2027-02-15|",
		},
	} {
		o := newOverview(t, c.release, "UTC", `{"dag_id": "a", `+c.arguments+`}`)
		row, nextRun := o.Rows[0], ""
		if row.NextRun.IsSet() {
			nextRun = row.NextRun.String()
		}
		cells := []string{string(row.Status), o.formatText(row.Schedule), nextRun, row.DS, o.formatText(row.Note)}
		if actual := strings.Join(cells, "|"); actual != c.expected {
			t.Errorf("%s: got %s, expected %s", c.arguments, actual, c.expected)
		}
	}
}

func TestInvalidDAGAffectsOnlyItsRow(t *testing.T) {
	s := decodeScenario(t, "2.10", formatCronDAG("a", "@daily", "UTC")+","+formatCronDAG("b", "@daily", "UTC"))
	s.DAGs[0].StartDate = nil
	o := New(job.NoYield, s, newOptions(s, "UTC"))
	if row := o.Rows[0]; row.Status != Unknown || row.Note.ID != "scenario.start_date_required" ||
		o.Rows[1].Status != Scheduled {
		t.Errorf("got %+v", o.Rows)
	}
}

func TestEqualSchedulesShareAClass(t *testing.T) {
	o := newOverview(t, "2.10", "UTC", formatCronDAG("a", "0 5 * * *", "UTC")+","+
		formatCronDAG("b", "0 5 * * *", "UTC")+","+formatCronDAG("c", "0 5 * * *", "Asia/Seoul"))
	if o.Rows[0].class != o.Rows[1].class || o.Rows[0].class == o.Rows[2].class {
		t.Errorf("got the classes %p, %p and %p", o.Rows[0].class, o.Rows[1].class, o.Rows[2].class)
	}
}

func TestSelect(t *testing.T) {
	o := newOverview(t, "3.1", "UTC", `
		{"dag_id": "Sales", "schedule": "0 23 * * *", "tags": ["etl", "core"], "owner": "kim, lee",
			"file": "b.py", "line": 9},
		{"dag_id": "audit", "schedule": null, "tags": ["etl_old"], "file": "b.py", "line": 10},
		{"dag_id": "billing", "schedule": "0 12 * * 3", "owner": "leela", "file": "a.py", "line": 1}`)
	o.Rows[0].Findings, o.Rows[1].Findings = FindingCounts{Warnings: 9}, FindingCounts{Errors: 1}
	for _, c := range []struct {
		query    Query
		expected string
	}{
		{Query{}, "audit billing Sales"},
		{Query{Descending: true}, "Sales billing audit"},
		{Query{Sort: ByNextRun}, "billing Sales audit"},
		{Query{Sort: ByNextRun, Descending: true}, "Sales billing audit"},
		{Query{Sort: ByFindings}, "audit Sales billing"},
		{Query{Sort: ByFile}, "billing Sales audit"},
		{Query{Sort: ByOwner}, "Sales billing audit"},
		{Query{Search: " ETL  "}, "audit Sales"},
		{Query{Search: "tag:etl"}, "Sales"},
		{Query{Search: "owner:Lee"}, "Sales"},
		{Query{Search: "wednesday 12:00"}, "billing"},
		{Query{Search: "manual"}, "audit"},
		{Query{Search: "b.py", DagIDs: []string{"billing", "audit"}}, "audit"},
	} {
		var ids []string
		for _, index := range o.Select(c.query) {
			ids = append(ids, o.Rows[index].DAG.ID)
		}
		if actual := strings.Join(ids, " "); actual != c.expected {
			t.Errorf("%+v: got %q, expected %q", c.query, actual, c.expected)
		}
	}
}
