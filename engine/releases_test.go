package engine_test

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/dagtime/dagtime/engine"
)

const pageURL = "https://example.test/"

const partitionedLink = "schedule=0 1 * * *&timetable=CronPartitionTimetable&key_format=%25F&run_offset=-1" +
	"&start_date=2026-01-10&timezone=Asia/Seoul&from=2026-01-14 12:00&until=2026-01-15 12:00"

func TestPatchNumberSelectsRules(t *testing.T) {
	e := must(engine.New(engine.Options{}))
	const link = "&schedule=None&from=2026-01-14&until=2026-01-15&event1.do=trigger&event1.at=2026-01-14 01:00"
	for release, expectsSuffix := range map[string]bool{"3.0.6": true, "3.1.0": true, "3.1.1": false, "3.1": false} {
		s := must(e.ParseLink("airflow="+release+link, time.Time{}))
		runs := slices.Collect(must(e.Simulate(t.Context(), s, engine.SimulateOptions{})).Runs())
		if strings.HasSuffix(runs[0].ID, "_????????") != expectsSuffix {
			t.Errorf("%s: the run id is %s", release, runs[0].ID)
		}
	}
}

func TestPartitionKeyReplacesDS(t *testing.T) {
	e := must(engine.New(engine.Options{}))
	// 3.2 formats the key in UTC.
	for release, expectedKey := range map[string]string{"3.2": "2026-01-12", "3.4": "2026-01-13"} {
		link := "airflow=" + release + "&" + partitionedLink
		text := must(e.Export(t.Context(), link, engine.Markdown, engine.ExportOptions{BaseURL: pageURL})).Text
		if !strings.Contains(text, "`partition_key` `"+expectedKey+"`") {
			t.Errorf("%s: the headline lacks the key %s:\n%s", release, expectedKey, text)
		}
		var messages []string
		for _, finding := range must(e.Advise(t.Context(), must(e.ParseLink(link, time.Time{})))) {
			messages = append(messages, finding.Message)
		}
		if len(messages) != 1 || !strings.Contains(messages[0], "partition_key "+expectedKey) {
			t.Errorf("%s: expected one finding with the key %s, got %q", release, expectedKey, messages)
		}
	}
}
