package engine_test

import (
	"encoding/csv"
	"encoding/xml"
	"errors"
	"io"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/dagtime/dagtime/engine"
	"github.com/dagtime/dagtime/engine/scenario"
)

func newExportedOverview(t *testing.T, language string) *engine.Overview {
	t.Helper()
	e := must(engine.New(engine.Options{Language: language}))
	s := must(e.DecodeScenario([]byte(`{"airflow": "2.10", "from": "2027-01-13T10:30:00Z",
		"until": "2027-01-14T00:00:00Z", "dags": [
		{"dag_id": "sales", "schedule": "0 5 * * 1,4", "start_date": "2024-01-01", "timezone": "Asia/Seoul",
			"tags": ["=1+1", "a|b"], "owner": "<script>", "file": "dags/sales.py", "line": 7},
		{"dag_id": "poll", "schedule": "* * * * *", "start_date": "2024-01-01"},
		{"dag_id": "adhoc", "schedule": null}]}`)))
	return must(e.NewOverview(t.Context(), s, engine.OverviewOptions{
		Zone:     must(scenario.LoadZone("Asia/Seoul")),
		Findings: map[string]engine.FindingCounts{"sales": {Errors: 1, Notes: 2}},
	}))
}

func checkDocument(t *testing.T, document engine.Document, expected ...string) {
	t.Helper()
	if document.Text != strings.Join(expected, "\n")+"\n" {
		t.Errorf("got\n%s", document.Text)
	}
}

func checkWellFormed(t *testing.T, document string) {
	t.Helper()
	for decoder := xml.NewDecoder(strings.NewReader(document)); ; {
		token, err := decoder.Token()
		if errors.Is(err, io.EOF) {
			return
		}
		if element, _ := token.(xml.StartElement); err != nil || element.Name.Local == "script" {
			t.Fatalf("%v: %s", err, document)
		}
	}
}

func TestExportTable(t *testing.T) {
	overview := newExportedOverview(t, "en")
	request := engine.OverviewRequest{Kind: engine.TableView, Query: engine.OverviewQuery{Descending: true}}
	checkDocument(t, must(overview.Export(t.Context(), request, engine.CSV, engine.ExportOptions{})),
		"dag_id,status,schedule,source,timezone,next_run,ds,note,tags,owner,errors,warnings,notes,file,line",
		`sales,scheduled,"At 05:00, on Monday and Thursday","0 5 * * 1,4",Asia/Seoul,2027-01-14T05:00:00+09:00,`+
			`2027-01-10,,"'=1+1, a|b",<script>,1,0,2,dags/sales.py,7`,
		"poll,scheduled,Every minute,* * * * *,UTC,2027-01-13T19:30:00+09:00,2027-01-13,,,,0,0,0,,",
		"adhoc,manual,Only when triggered,None,,,,When triggered,,,0,0,0,,")
	checkDocument(t, must(overview.Export(t.Context(), request, engine.Markdown, engine.ExportOptions{Rows: 1})),
		"## 3 DAGs", "",
		"| DAG | Schedule | Zone | Next run (Seoul) | `ds` | Tags | Owner | Findings | File |",
		"| --- | --- | --- | --- | --- | --- | --- | --- | --- |",
		"| `sales` | At 05:00, on Monday and Thursday | Asia/Seoul | 2027-01-14 05:00 | `2027-01-10` | "+
			"=1+1, a&#124;b | &#60;script> | 1 error, 2 notes | `dags/sales.py:7` |", "",
		"2 more rows are not shown.", "",
		"Airflow 2.10, as of Wed 13 Jan 2027, 19:30 Seoul. Task durations and manual runs are not simulated.")
}

func TestEveryViewExportsInEveryLanguage(t *testing.T) {
	for _, language := range []string{"en", "ko", "ja"} {
		overview := newExportedOverview(t, language)
		for _, kind := range []engine.ViewKind{"table", "day", "week", "month", "year", "dependencies"} {
			export := func(format engine.Format) string {
				options := engine.ExportOptions{Width: 320, Theme: "dark"}
				text := must(overview.Export(t.Context(), engine.OverviewRequest{Kind: kind}, format, options)).Text
				if strings.Contains(text, "overview.") || strings.Contains(text, "{count}") {
					t.Errorf("%s %s %s has an unresolved message: %s", language, kind, format, text)
				}
				return text
			}
			checkWellFormed(t, export(engine.SVG))
			export(engine.Markdown)
			if _, err := csv.NewReader(strings.NewReader(export(engine.CSV))).ReadAll(); err != nil {
				t.Errorf("%s %s: %v", language, kind, err)
			}
		}
	}
}

func TestICalendar(t *testing.T) {
	request := engine.OverviewRequest{Kind: engine.WeekView}
	options := engine.ExportOptions{Rows: 5}
	document := must(newExportedOverview(t, "en").Export(t.Context(), request, engine.ICalendar, options))
	const event = "BEGIN:VEVENT\r\nUID:20270113T200000Z-sales@dagtime\r\nDTSTAMP:20270113T103000Z\r\n" +
		"DTSTART:20270113T200000Z\r\nSUMMARY:sales\r\n" +
		"DESCRIPTION:At 05:00\\, on Monday and Thursday (Seoul)\\nds 2027-01-10\r\nTRANSP:TRANSPARENT\r\nEND:VEVENT\r\n"
	if !strings.Contains(document.Text, event) || strings.Count(document.Text, "BEGIN:VEVENT") != 5 {
		t.Errorf("got\n%s", document.Text)
	}
	expected := []engine.Message{
		{ID: "overview.runs_cut", Text: "Only 5 runs are listed: at most the first 3 of each DAG."},
	}
	if !slices.Equal(document.Notes, expected) {
		t.Errorf("got the notes %v", document.Notes)
	}

	document = must(newExportedOverview(t, "ja").Export(t.Context(), request, engine.ICalendar, options))
	for line := range strings.SplitSeq(document.Text, "\r\n") {
		if len(line) > 75 || !utf8.ValidString(line) || strings.Contains(line, "\n") {
			t.Errorf("the line %q is not folded as RFC 5545 requires", line)
		}
	}
	if unfolded := strings.ReplaceAll(document.Text, "\r\n ", ""); !strings.Contains(unfolded, "シミュレーションしません。\r\n") {
		t.Errorf("got\n%s", unfolded)
	}
}

func TestExportDiagnostics(t *testing.T) {
	e, text := must(engine.New(engine.Options{})), func(s string) engine.Text { return engine.Text{{Text: s}} }
	groups := []engine.DiagnosticGroup{{
		ID: "sensor-misses", Severity: "error", Title: text("Sensors miss"), Note: text("A note."),
		Diagnostics: []engine.Diagnostic{{
			ID: "sensor-misses", Severity: "error", DagID: "report", TaskID: "wait", File: "@a.py", Line: 3,
			Title: text("It misses."), Details: text("<script>"), FixLabel: text("Use"), Code: "delta=1",
		}},
	}}
	checkDocument(t, must(e.ExportFindings(t.Context(), groups, nil, engine.CSV, engine.ExportOptions{})),
		"id,severity,dag_id,task_id,file,line,title,details,fix,code",
		"sensor-misses,error,report,wait,'@a.py,3,It misses.,<script>,Use,delta=1")
	checkDocument(t, must(e.ExportFindings(t.Context(), nil, nil, engine.Markdown, engine.ExportOptions{})),
		"## Findings", "", "There are no findings.")
	upgrade := &engine.UpgradeReport{
		From: &scenario.Release{Name: "2.10"}, To: &scenario.Release{Name: "3.1"}, Summary: text("One DAG changes."),
		Groups: groups, Config: "[scheduler]\nkey = True",
	}
	checkDocument(t, must(e.ExportUpgrade(t.Context(), upgrade, nil, engine.Markdown, engine.ExportOptions{})),
		"## Upgrade from Airflow 2.10 to 3.1", "", "One DAG changes.", "",
		"```ini", "[scheduler]", "key = True", "```", "",
		"### Sensors miss (1, error, `sensor-misses`)", "", "A note.", "",
		"| DAG | Problem | Fix | File |", "| --- | --- | --- | --- |",
		"| `report` | It misses. &#60;script> | Use: `delta=1` | `@a.py:3` |")
	checkWellFormed(t, must(e.ExportUpgrade(t.Context(), upgrade, nil, engine.SVG, engine.ExportOptions{})).Text)
}
