package overview

import (
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/dagtime/dagtime/engine/internal/job"
	"github.com/dagtime/dagtime/engine/internal/svg"
)

func TestPeriods(t *testing.T) {
	o := newOverview(t, "3.1", "Pacific/Kiritimati", `{"dag_id": "a", "schedule": null}`)
	for _, c := range []struct {
		kind           Kind
		date, expected string
	}{
		{Day, "", "2027-01-13 2027-01-14 2027-01-15 24"},
		{Week, "", "2027-01-04 2027-01-11 2027-01-18 168"},
		{Week, " 2027/01/03 ", "2026-12-21 2026-12-28 2027-01-04 168"},
		{Month, "2028-02-29", "2028-01-01 2028-02-01 2028-03-01 29"},
		{Year, "2037-06-01", "2036-01-01 2037-01-01  365"},
	} {
		v := buildView(t, o, Request{Kind: c.kind, Date: c.date})
		if actual := fmt.Sprint(v.Previous, " ", v.Date, " ", v.Next, " ", len(v.Buckets)); actual != c.expected {
			t.Errorf("%s %q: got %q, expected %q", c.kind, c.date, actual, c.expected)
		}
	}
	for field, request := range map[string]Request{"date": {Kind: Day, Date: "2038-01-01"}, "view": {Kind: "decade"}} {
		if _, err := o.BuildView(job.NoYield, request); err == nil || err.Field != field {
			t.Errorf("%+v: got the error %v", request, err)
		}
	}
}

func newMixedOverview(t *testing.T, zone string) *Overview {
	t.Helper()
	return newOverview(t, "3.1", zone, strings.Join([]string{
		formatCronDAG("quarter_hourly", "*/15 * * * *", "America/New_York"),
		formatCronDAG("new_york", "30 2 * * *", "America/New_York"),
		formatCronDAG("berlin", "0 9 * * 1-5", "Europe/Berlin"),
		formatCronDAG("utc", "0 8,20 * * *", "UTC"),
		`{"dag_id": "consumer", "schedule": {"assets": ["a"]}}, {"dag_id": "unread", "unknown": ["schedule"]}`,
	}, ","))
}

func TestDay(t *testing.T) {
	v := buildView(t, newMixedOverview(t, "UTC"), Request{Kind: Day})
	checkLines(t, formatNotes(v),
		"100 runs of 4 DAGs.",
		"Busiest hour: 08:00–09:00, with 6 runs.",
		"Quietest: 09:00–20:00, with 4 runs an hour.",
		"Not counted: the asset-triggered or continuous runs of 1 DAG, 1 DAG whose run times are unknown.")
	checkLines(t, formatSheet(v.ListSheets(true)[0])[7:9],
		"2027-01-13T07:00:00Z|5|2|new_york, quarter_hourly", "2027-01-13T08:00:00Z|6|3|berlin, utc, quarter_hourly")
	checkLines(t, formatSheet(v.ListSheets(false)[1]),
		"new_york|At 02:30, every day (New York)|1|2027-01-13 07:30|2027-01-13 07:30",
		"berlin|At 09:00, on Monday–Friday (Berlin)|1|2027-01-13 08:00|2027-01-13 08:00",
		"utc|At 08:00 and 20:00, every day (UTC)|2|2027-01-13 08:00|2027-01-13 20:00",
		"quarter_hourly|Every 15 minutes (New York)|96|2027-01-13 00:00|2027-01-13 23:45")
}

func TestWeekListsTheShiftsOfAYear(t *testing.T) {
	v := buildView(t, newMixedOverview(t, "UTC"), Request{Kind: Week})
	checkLines(t, formatNotes(v)[1:2], "Busiest hour: Mon 11 Jan, 08:00–09:00 (tied with 4 more), with 6 runs.")
	checkLines(t, formatNotes(v)[4:],
		"DST, Sun 14 Mar 2027: the runs of 1 DAG (New York) move 1 hour earlier against the other 2.",
		"DST, Sun 28 Mar 2027: the runs of 1 DAG (Berlin) move 1 hour earlier against the other 2.",
		"DST, Sun 31 Oct 2027: the runs of 1 DAG (Berlin) move 1 hour later against the other 2.",
		"DST, Sun 7 Nov 2027: the runs of 1 DAG (New York) move 1 hour later against the other 2.")
}

func TestZonesThatShiftTogetherHaveNoNote(t *testing.T) {
	o := newOverview(t, "3.1", "UTC",
		formatCronDAG("a", "0 9 * * *", "Europe/Berlin")+","+formatCronDAG("b", "0 9 * * *", "Europe/London"))
	if v := buildView(t, o, Request{Kind: Year}); len(v.Notes) != 1 {
		t.Errorf("got %q", formatNotes(v))
	}
}

func TestDaysWithATransition(t *testing.T) {
	for _, c := range []struct {
		zone, date  string
		bucketCount int
		runs, note  string
	}{
		{"America/New_York", "2027-03-14", 23, "92 runs", "Sun 14 Mar has 23 hours in New York."},
		{"America/New_York", "2027-11-07", 25, "100 runs", "Sun 7 Nov has 25 hours in New York."},
		{"Asia/Beirut", "2027-03-28", 23, "92 runs", "Sun 28 Mar has 23 hours in Beirut."},
		{"America/Havana", "2027-11-07", 25, "100 runs", "Sun 7 Nov has 25 hours in Havana."},
		{"Australia/Lord_Howe", "2027-10-03", 24, "94 runs", "Sun 3 Oct has 23.5 hours in Lord Howe."},
	} {
		o := newOverview(t, "3.1", c.zone, formatCronDAG("a", "*/15 * * * *", "UTC"))
		v := buildView(t, o, Request{Kind: Day, Date: c.date})
		notes := formatNotes(v)
		if len(v.Buckets) != c.bucketCount || !strings.HasPrefix(notes[0], c.runs) || notes[len(notes)-1] != c.note {
			t.Errorf("%s %s: got %d buckets and %q", c.zone, c.date, len(v.Buckets), notes)
		}
	}
}

func TestMonthNamesTheRarestDAG(t *testing.T) {
	o := newOverview(t, "3.1", "UTC", formatCronDAG("daily", "@daily", "UTC")+","+
		formatCronDAG("fridays", "0 0 * * 5", "UTC")+","+formatCronDAG("monthly", "@monthly", "UTC"))
	lines := formatSheet(buildView(t, o, Request{Kind: Month}).ListSheets(true)[0])
	checkLines(t, []string{lines[0], lines[1], lines[7]},
		"2027-01-01|3|3|monthly and 1 more|0", "2027-01-02|1|1||0", "2027-01-08|2|2|fridays|0")
}

func TestCalendarOfOneDAG(t *testing.T) {
	o := newOverview(t, "2.10", "Asia/Seoul",
		formatCronDAG("a", "0 5,12 * * 1", "Asia/Seoul")+`, {"dag_id": "b", "schedule": null}`)
	v := buildView(t, o, Request{Kind: Month, Query: Query{DagIDs: []string{"a"}}})
	checkLines(t, formatNotes(v), "8 runs of a. At 05:00 and 12:00, on Monday (Seoul).")
	checkLines(t, formatSheet(v.ListSheets(false)[0])[:2],
		"Mon 4 Jan 2027|2|2027-01-04 05:00|2026-12-28|2027-01-03|",
		"Mon 11 Jan 2027|2|2027-01-11 05:00|2027-01-04|2027-01-10|")
	v = buildView(t, o, Request{Kind: Month, Query: Query{DagIDs: []string{"b"}}})
	checkLines(t, formatNotes(v), "The runs of b have no dates to show. Next run: When triggered.")
}

func TestCalendarOfANewDAGHasItsSkippedDays(t *testing.T) {
	s := decodeScenario(t, "2.10",
		`{"dag_id": "a", "schedule": "@daily", "start_date": "2027-01-10", "catchup": false}`)
	v, err := BuildDAGCalendar(job.NoYield, s, "a", newOptions(s, "UTC"), Request{Kind: Month})
	if err != nil {
		t.Fatal(err)
	}
	checkLines(t, formatNotes(v),
		"19 runs of a. At 00:00, every day (UTC).", "2 intervals are skipped, and get no run.")
	checkLines(t, formatSheet(v.ListSheets(false)[0])[:3],
		"Mon 11 Jan 2027|0||||1 skipped: catchup is off", "Tue 12 Jan 2027|0||||1 skipped: catchup is off",
		"Wed 13 Jan 2027|1|2027-01-13 00:00|2027-01-12|2027-01-12|")
}

// formatSensorDAG returns a DAG that senses the task "done" of each of upstreamIDs.
func formatSensorDAG(id string, upstreamIDs ...string) string {
	tasks := `{"task_id": "done"}`
	for _, upstream := range upstreamIDs {
		tasks += `, {"task_id": "wait_` + upstream + `", "operator": {"class": "ExternalTaskSensor",
			"external_dag_id": "` + upstream + `", "external_task_ids": ["done"]}}`
	}
	return `{"dag_id": "` + id + `", "schedule": null, "tasks": [` + tasks + `]}`
}

func newConnectedOverview(t *testing.T) *Overview {
	t.Helper()
	o := newOverview(t, "3.1", "UTC", strings.Join([]string{
		formatSensorDAG("join", "left", "right"), formatSensorDAG("left", "root"), formatSensorDAG("right", "root"),
		formatSensorDAG("root"), formatSensorDAG("ping", "pong"), formatSensorDAG("pong", "ping", "pong"),
		formatSensorDAG("stale", "renamed", "deleted"),
		`{"dag_id": "renamed", "schedule": null, "tasks": [{"task_id": "finished"}]}`,
		`{"dag_id": "consumer", "schedule": {"assets": ["s3://a/<b>"]}}`,
		`{"dag_id": "isolated", "schedule": null, "unknown": ["tasks"]}`,
	}, ","))
	o.MarkBrokenSensor("ping", "wait_pong")
	return o
}

func TestDependencies(t *testing.T) {
	o := newConnectedOverview(t)
	v := buildView(t, o, Request{Kind: Dependencies})
	checkLines(t, formatNotes(v),
		"4 groups of connected DAGs.", "Not connected: 1 DAG.", "2 dependencies are broken.",
		"2 dependencies refer to a DAG or an asset's producer that was not found.",
		"1 DAG has unknown tasks, whose dependencies are not shown.")
	checkLines(t, formatSheet(v.ListSheets(true)[0]),
		"renamed|stale|sensor|wait_renamed|renamed has no task “done”",
		"deleted|stale|sensor|wait_deleted|Not among the DAGs that were read",
		"pong|ping|sensor|wait_pong|Sensor wait_pong misses pong",
		"ping|pong|sensor|wait_ping|", "pong|pong|sensor|wait_pong|",
		"s3://a/<b>|consumer|schedule||No known task updates this asset",
		"root|left|sensor|wait_root|", "root|right|sensor|wait_root|",
		"left|join|sensor|wait_left|", "right|join|sensor|wait_right|")

	n := buildView(t, o, Request{Kind: Dependencies, Query: Query{Search: "left"}}).content.(*network)
	var layout []string
	for _, node := range n.order {
		layout = append(layout, n.graph.Nodes[node].Name+" "+strconv.Itoa(n.positions[node].lane))
	}
	checkLines(t, layout, "root 0", "left 1", "right 2", "join 3")
}

func TestLongChainKeepsFewLanes(t *testing.T) {
	dags := []string{formatSensorDAG("0")}
	for i := 1; i < 120; i++ {
		dags = append(dags, formatSensorDAG(strconv.Itoa(i), strconv.Itoa(i-1)))
	}
	v := buildView(t, newOverview(t, "3.1", "UTC", strings.Join(dags, ",")), Request{Kind: Dependencies})
	for _, p := range v.content.(*network).positions {
		if p.lane > maxIndentedLane+1 {
			t.Fatalf("row %d has the lane %d", p.row, p.lane)
		}
	}
	drawing := v.Draw(DrawOptions{Width: 800, Palette: svg.LightPalette, Page: 99})
	if ids := listAttribute(t, drawing.SVG, "data-dag"); v.PageCount != 3 || len(ids) != 20 || ids[0] != "100" {
		t.Errorf("got %d pages, the last with %q", v.PageCount, ids)
	}
}

// listAttribute returns the values of the attribute name in document, which must be well-formed.
func listAttribute(t *testing.T, document, name string) (values []string) {
	t.Helper()
	for decoder := xml.NewDecoder(strings.NewReader(document)); ; {
		token, err := decoder.Token()
		if errors.Is(err, io.EOF) {
			return values
		} else if err != nil {
			t.Fatal(err)
		}
		element, _ := token.(xml.StartElement)
		for _, attribute := range element.Attr {
			if attribute.Name.Local == name {
				values = append(values, attribute.Value)
			}
		}
	}
}

func TestDrawingsStayInsideTheirWidth(t *testing.T) {
	empty := Query{Search: "no_match"}
	for _, o := range []*Overview{newMixedOverview(t, "America/New_York"), newConnectedOverview(t)} {
		for _, kind := range []Kind{Day, Week, Month, Year, Dependencies} {
			for _, query := range []Query{{}, {DagIDs: []string{"utc"}}, empty} {
				v := buildView(t, o, Request{Kind: kind, Query: query, Date: "2027-11-07"})
				for _, width := range []float64{272, 900} {
					document := v.Draw(DrawOptions{Width: width, Palette: svg.DarkPalette}).SVG
					isOutside := func(text string) bool {
						x, err := strconv.ParseFloat(text, 64)
						return err != nil || x < 0 || x > width
					}
					if slices.ContainsFunc(listAttribute(t, document, "x"), isOutside) ||
						strings.Contains(document, "overview.") || strings.Contains(document, "922337") {
						t.Errorf("%s of %+v at %v pixels: %s", kind, query, width, document)
					}
				}
			}
		}
	}
}

func TestDrawingsNameTheirDAGsAndDates(t *testing.T) {
	o, options := newMixedOverview(t, "UTC"), DrawOptions{Width: 800, Palette: svg.PagePalette}
	checkLines(t, listAttribute(t, buildView(t, o, Request{Kind: Day}).Draw(options).SVG, "data-dag"),
		"new_york", "berlin", "utc", "quarter_hourly", "consumer", "unread")
	dates := listAttribute(t, buildView(t, o, Request{Kind: Year}).Draw(options).SVG, "data-date")
	if len(dates) != 365 || dates[364] != "2027-12-31" {
		t.Errorf("got %q", dates)
	}
}

func TestWorkDoesNotGrowWithTheNumberOfRuns(t *testing.T) {
	countYields := func(expression string) (count int) {
		o := newOverview(t, "2.10", "UTC", formatCronDAG("a", expression, "America/New_York"))
		if _, err := o.BuildView(func() { count++ }, Request{Kind: Year}); err != nil {
			t.Fatal(err)
		}
		return count
	}
	if daily, minutely := countYields("0 5 * * *"), countYields("* * * * *"); minutely > daily*3/2 {
		t.Errorf("a year takes %d units of work for a daily DAG, and %d for one that runs every minute",
			daily, minutely)
	}
}

func TestWeekLabelsARepeatedTimeOnce(t *testing.T) {
	o := newOverview(t, "3.1", "UTC", formatCronDAG("daily", "30 2 * * *", "UTC"))
	document := buildView(t, o, Request{Kind: Week}).Draw(DrawOptions{Width: 1200, Palette: svg.LightPalette}).SVG
	if labelCount := strings.Count(document, ">02:30</text>"); labelCount != 1 {
		t.Errorf("got %d labels, expected 1", labelCount)
	}
}
