package rpc

import (
	"encoding/csv"
	"encoding/json"
	"encoding/xml"
	"errors"
	"io"
	"net/url"
	"slices"
	"strings"
	"testing"
)

const (
	exportBase = "https://docs.example/dagtime/"
	seoulLink  = exportBase + "#schedule=0+5+*+*+*&start_date=2023-08-01&timezone=Asia/Seoul&catchup=true" +
		"&from=2023-08-04T10:00"
	largeCatchupLink = exportBase + "#schedule=*+*+*+*+*&start_date=2013-08-01&catchup=true&from=2023-08-04" +
		"&template={{ts_nodash}}"
	// exportNow is 2023-08-04T01:00:00Z.
	exportNow = 1691110800
)

type exportOptions = map[string]any

type decodedExport struct {
	exportResponse
	Error *LocalizedError
}

func callExport(t testing.TB, format, linkURL string, options exportOptions) (response decodedExport) {
	t.Helper()
	request, _ := json.Marshal(map[string]any{"format": format, "link": linkURL, "now": exportNow, "options": options})
	if err := json.Unmarshal(newTestServer().Call("exportLink", request), &response); err != nil {
		t.Fatal(err)
	}
	return response
}

func exportText(t testing.TB, format, linkURL string, options exportOptions) string {
	t.Helper()
	response := callExport(t, format, linkURL, options)
	if response.Error != nil {
		t.Fatalf("%s of %s: %+v", format, linkURL, response.Error)
	}
	return response.Text
}

func assertContains(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("no %q in:\n%.3000s", part, text)
		}
	}
}

func TestSharedLinkIsShortAndIncludesViewKeys(t *testing.T) {
	actual := exportText(
		t,
		"link",
		"#schedule=0+5+*+*+*&start_date=pendulum.datetime(2023,+8,+1)&timezone=utc&zones=seoul&tab=tasks&run=2"+
			"&window=2023-08-01..2023-08-09&theme=dark&embed=1",
		nil,
	)
	expected := "#v1&airflow=2.10&schedule=0+5+%2A+%2A+%2A&start_date=2023-08-01&timezone=UTC" +
		"&from=2023-08-04T01:00&zones=Asia/Seoul&tab=tasks&run=2&window=2023-08-01..2023-08-09&v=1"
	if actual != expected || len(actual) > 200 {
		t.Errorf("got      %s\nexpected %s", actual, expected)
	}
}

func TestAbsoluteLinkIsIndependentOfCurrentTime(t *testing.T) {
	for _, keys := range []string{
		"schedule=None",
		"airflow=3&schedule=@daily&start_date=yesterday&end_date=tomorrow&timezone=seoul&from=now",
		"schedule=@daily&start_date=days_ago(3)&from=3+days+ago&until=now+%2B+2d",
		"schedule=@hourly&start_date=today+Asia/Seoul&from=None",
		"schedule=@daily&start_date=pendulum.datetime(2023,8,1,tz='Asia/Tokyo')&timezone=UTC",
		"schedule=@daily&start_date=2023-08-01&event1.do=trigger&event1.at=tomorrow+10:00" +
			"&event1.logical_date=yesterday",
		"schedule=@daily&start_date=2023-08-01&event1.do=edit&event1.at=now+%2B+1d&event1.set.start_date=today" +
			"&event1.set.tasks=a",
		"schedule=@daily&start_date=2023-08-01&tasks=a+>>+b+%23+why&default_args.fails=yesterday..now" +
			"&task.b.fails=today+x2",
		"airflow=3&schedule=today;tomorrow&timetable=EventsTimetable&dag2.schedule=@daily" +
			"&dag2.start_date=yesterday&dag2.timezone=Asia/Tokyo",
	} {
		pinned := exportText(t, "link", "#"+keys, nil)
		later := exportText(t, "scenario", pinned, exportOptions{"now": exportNow + 400*86400 + 77})
		if now := exportText(t, "scenario", "#"+keys, nil); later != now {
			t.Errorf("%s\nwas pinned as %s\nand went from %s to %s", keys, pinned, now, later)
		}
	}
}

func TestAbsoluteLinkResolvesViewKeyDates(t *testing.T) {
	assertContains(
		t,
		exportText(t, "link", seoulLink+"&at=now+%2B+1d&view.why=tomorrow", nil),
		"&at=2023-08-05T10:00&view.why=2023-08-05&",
	)
	assertContains(
		t,
		exportText(
			t,
			"link",
			seoulLink+"&view.zone=America/New_York&view.first.at=tomorrow+9:00&view.upgrade=tomorrow",
			nil,
		),
		"&view.first.at=2023-08-04T09:00&view.upgrade=2023-08-05&",
	)
	assertContains(
		t,
		exportText(t, "link", seoulLink+"&view.before=schedule%3DNone", nil),
		"&view.before=airflow%3D2.10%26schedule%3DNone%26from%3D2023-08-04T01:00&v=1",
	)
}

func TestRelativeLinkOmitsAbsoluteDates(t *testing.T) {
	for keys, expected := range map[string]string{
		"schedule=@daily&start_date=yesterday&from=2023-08-04&until=2023-08-09&run=3" +
			"&window=2023-08-01..2023-08-05&zones=UTC": "schedule=@daily&start_date=yesterday&zones=UTC",
		"schedule=None&from=3+days+ago&until=tomorrow": "schedule=None&from=3+days+ago&until=tomorrow",
	} {
		actual := exportText(t, "link", "#"+keys, exportOptions{"fromNow": true})
		if actual != "#v1&airflow=2.10&"+expected+"&v=1" {
			t.Errorf("%s became %s", keys, actual)
		}
	}
	pausedLink := seoulLink + "&event1.do=pause&event1.at=2023-08-06"
	notes := callExport(t, "link", pausedLink, exportOptions{"fromNow": true}).Notes
	if len(notes) != 1 || notes[0].ID != "export.events_stay" {
		t.Errorf("notes: %v", notes)
	}
}

func TestIframeHasOnlyPortableAttributes(t *testing.T) {
	actual := exportText(
		t,
		"iframe",
		"#schedule=None",
		exportOptions{"base": `https://docs.example/a "b" (c)/?old=1`, "inputs": true, "theme": "dark", "height": 500},
	)
	expected := `<iframe src="https://docs.example/a%20%22b%22%20%28c%29/#v1&amp;embed=1&amp;theme=dark` +
		`&amp;inputs=1&amp;airflow=2.10&amp;schedule=None&amp;from=2023-08-04T01:00&amp;v=1"` +
		` title="When my_dag runs on Airflow 2.10" width="100%" height="500" loading="lazy"></iframe>`
	if actual != expected {
		t.Errorf("got      %s\nexpected %s", actual, expected)
	}
}

// extractSVGText returns the text content of document. It fails t on invalid XML or an element that hosts remove.
func extractSVGText(t *testing.T, document string) string {
	t.Helper()
	var text strings.Builder
	for decoder := xml.NewDecoder(strings.NewReader(document)); ; {
		token, err := decoder.Token()
		if errors.Is(err, io.EOF) {
			return text.String()
		} else if err != nil {
			t.Fatal(err)
		}
		switch token := token.(type) {
		case xml.CharData:
			text.Write(token)
		case xml.StartElement:
			if !slices.Contains(
				[]string{"svg", "title", "desc", "g", "rect", "path", "text", "tspan"},
				token.Name.Local,
			) {
				t.Errorf("the picture has a %s element", token.Name.Local)
			}
		}
	}
}

func parseCSV(t *testing.T, text string) [][]string {
	t.Helper()
	records, err := csv.NewReader(strings.NewReader(text)).ReadAll()
	if err != nil {
		t.Fatal(err)
	}
	return records
}

func TestExportsIncludeHeadlineReleaseZoneAndStartTime(t *testing.T) {
	summary := ", unpaused 2023-08-04 10:00 and simulated by dagtime until 2023-08-14 05:00. Times are in Asia/Seoul."
	drawing := exportText(t, "svg", seoulLink, nil)
	assertContains(
		t,
		extractSVGText(t, drawing),
		"Airflow 2.10"+summary,
		"3 runs start at once on Fri 4 Aug, 10:00 Seoul.",
		"schedule=0 5 * * *",
		"ds 2023-07-31",
	)
	if strings.Contains(drawing, "var(") {
		t.Error("the picture needs the page's stylesheet")
	}
	assertContains(
		t,
		exportText(t, "markdown", seoulLink, nil),
		"**Airflow 2.10**"+summary,
		"**3 runs** start at once",
		"- `schedule`: `0 5 * * *`\n",
		"| 4 | **Sat 2023-08-05 05:00** | on time | `2023-08-03` | 2023-08-04 05:00 → 2023-08-05 05:00 |\n",
		"[Open in dagtime]("+exportText(t, "link", seoulLink, nil)+")",
	)
	assertContains(
		t,
		exportText(t, "csv", seoulLink, nil),
		"my_dag,scheduled__2023-07-31T20:00:00+00:00,scheduled,catch_up,success,2023-07-31,2023-08-01T05:00:00+09:00,"+
			"2023-08-01T05:00:00+09:00,2023-08-02T05:00:00+09:00,2023-08-02T05:00:00+09:00"+
			",2023-08-04T10:00:00+09:00,2023-08-04T10:00:00+09:00,2.10,Asia/Seoul,2023-08-04T10:00:00+09:00\n",
	)
}

func TestExportsApplyViewKeys(t *testing.T) {
	linkURL := seoulLink + "&dag2.schedule=@hourly&dag2.start_date=2023-08-04&dag=dag2" +
		"&template=h{{logical_date.hour}}&label=1&run=3&zones=Asia/Kolkata&window=2023-08-04T12:00..2023-08-04T16:00"
	assertContains(
		t,
		extractSVGText(t, exportText(t, "svg", linkURL, nil)),
		"schedule=@hourly",
		"Kolkata",
		"h5",
		"template=h{{logical_date.hour}}",
	)
	assertContains(t, exportText(t, "markdown", linkURL, nil), "those of `dag2`", "| 3 | **Fri 2023-08-04 03:00** |")
}

func TestExportsEscapeUserText(t *testing.T) {
	for _, c := range []struct{ text, markdown, csv, svg string }{
		{"</text><script>alert(1)</script>", "`</text><script>alert(1)</script>`", "", ""},
		{"=1+1", "`=1+1`", "'=1+1", ""},
		{" @SUM(A1)", "`  @SUM(A1) `", "' @SUM(A1)", ""},
		{"-2+3", "`-2+3`", "'-2+3", ""},
		{"-23", "`-23`", "", ""},
		{"a|b", "`a`&#124;`b`", "", ""},
		{"`a``b`", "``` `a``b` ```", "", ""},
		{"a\n\n# b,\"c\"", "`a↵↵# b,\"c\"`", "", "a↵↵# b,\"c\""},
		{"a\x01&amp;", "`a &amp;`", "", "a &amp;"},
	} {
		linkURL := seoulLink + "&label=1&template=" + url.QueryEscape(c.text)
		assertContains(t, exportText(t, "markdown", linkURL, nil), " | "+c.markdown+" | 2023-08-01 05:00")
		if c.csv == "" {
			c.csv = c.text
		}
		records := parseCSV(t, exportText(t, "csv", linkURL, nil))
		if records[0][12] != c.csv || records[1][12] != c.csv {
			t.Errorf("%q is %q and %q in CSV", c.text, records[0][12], records[1][12])
		}
		if c.svg == "" {
			c.svg = c.text
		}
		assertContains(t, extractSVGText(t, exportText(t, "svg", linkURL, nil)), "template="+c.svg)
		frame := exportText(t, "iframe", linkURL, nil)
		if strings.Count(frame, "<") != 2 || strings.Count(frame, `"`) != 10 {
			t.Errorf("%q broke the frame: %s", c.text, frame)
		}
	}
	assertContains(
		t,
		exportText(t, "markdown", seoulLink+"&template="+url.QueryEscape("a\n```\nb"), nil),
		"````jinja\na\n```\nb\n````\n",
	)
	if id := parseCSV(t, exportText(t, "csv", seoulLink+"&dag_id=-A1", nil))[1][0]; id != "'-A1" {
		t.Errorf("the dag_id is %q", id)
	}
}

func TestLongTablesAreTruncatedWithNote(t *testing.T) {
	markdown := exportText(t, "markdown", largeCatchupLink, nil)
	assertContains(
		t,
		markdown,
		"The table is truncated to 20 of its 5,263,210 rows.",
		"| 3 | ",
		"| … |",
		"| 5263200 | **Fri 2023-08-04 00:00** | on time |",
	)
	if rows := strings.Count(markdown, "| `2"); rows != 2*20 {
		t.Errorf("%d cells with a date", rows)
	}
	for _, rows := range []int{1, 2, 4, 12, 13, 14} {
		assertContains(t, exportText(t, "markdown", seoulLink+"&run=13", exportOptions{"rows": rows}), "| 13 | **")
	}
	records := parseCSV(t, exportText(t, "csv", largeCatchupLink, nil))
	if last := records[len(records)-1][0]; len(records) != 10_002 ||
		last != "Truncated to the first 10,000 of 5,263,210 runs." {
		t.Errorf("%d records, ending in %q", len(records), last)
	}
}

func TestInvalidLinksAndOptionsAreRejected(t *testing.T) {
	for _, c := range []struct {
		format, linkURL string
		options         exportOptions
		id              string
	}{
		{"svg", "#v1&schedule=@daily&start_da", nil, "link.cut_off"},
		{"svg", "#v2&schedule=@daily&v=2", nil, "link.newer"},
		{"svg", "#schedul=@daily", nil, "link.misspelt_key"},
		{"svg", seoulLink, exportOptions{"width": 10}, "export.out_of_range"},
		{"csv", seoulLink, exportOptions{"rows": -1}, "export.out_of_range"},
		{"markdown", "#schedule=None", nil, "export.needs_base"},
	} {
		if actual := callExport(t, c.format, c.linkURL, c.options).Error; actual == nil || actual.ID != c.id {
			t.Errorf("%s of %s: got %+v, expected %s", c.format, c.linkURL, actual, c.id)
		}
	}
}

func BenchmarkExport(b *testing.B) {
	for _, format := range []string{"link", "markdown", "svg", "csv"} {
		for size, linkURL := range map[string]string{"small": seoulLink, "flood": largeCatchupLink} {
			b.Run(format+"/"+size, func(b *testing.B) {
				for b.Loop() {
					exportText(b, format, linkURL, nil)
				}
			})
		}
	}
}

func TestMarkdownShowsSkippedIntervalsFailuresAndAnEmptyTable(t *testing.T) {
	linkURL := strings.Replace(seoulLink, "catchup=true", "catchup=false", 1) +
		"&template={{ds}}&template={{nothing.x}}&template={{var.value.x}}"
	assertContains(
		t,
		exportText(t, "markdown", linkURL, nil),
		"catchup is off |  |  |  | 2023-08-01 05:00 → 2023-08-03 05:00 |\n",
		"| Fails: ",
		"| Only partly known: ",
	)
	if text := exportText(t, "markdown", exportBase+"#schedule=None", nil); strings.Contains(text, "|") {
		t.Errorf("a table of no runs:\n%s", text)
	}
}

func TestLinkOmitsAnsweredUnknownKeys(t *testing.T) {
	linkURL := seoulLink + "&line=1&tasks=a&unknown=catchup,tasks,end_date"
	_, fragment, _ := strings.Cut(exportText(t, "link", linkURL, exportOptions{"fromNow": true}), "#")
	keys, _ := url.ParseQuery(fragment)
	if unknown := keys.Get("unknown"); unknown != "tasks, end_date" {
		t.Errorf("unknown = %q", unknown)
	}
}

func TestCSVHasColumnForEachScenarioTemplate(t *testing.T) {
	records := parseCSV(t, exportText(t, "csv", seoulLink+"&template={{+ds+}}&template={{+ds_nodash+}}", nil))
	actual := slices.Concat(records[0][12:14], records[1][12:14])
	if expected := []string{"{{ ds }}", "{{ ds_nodash }}", "2023-07-31", "20230731"}; !slices.Equal(actual, expected) {
		t.Errorf("got %q, expected %q", actual, expected)
	}
}
