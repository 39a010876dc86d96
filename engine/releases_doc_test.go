package engine_test

import (
	"net/url"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/dagtime/dagtime/engine"
	"github.com/dagtime/dagtime/engine/internal/explain"
)

// releaseDifferences maps each link label of docs/reference/releases.md to a pattern that only the earlier release's
// output matches, and one that only the later release's does. An empty pattern is not checked.
var releaseDifferences = map[string][2]string{
	"delta-trigger": {`error: .*DeltaTriggerTimetable`, `"scheduled__`},
	"pool-name":     {`"scheduled__`, `error: .*my pool`},
	"cron-dates": {
		`"logical_date":"2025-01-01T00:00:00Z","run_after":"2025-01-02`,
		`"logical_date":"2025-01-02T00:00:00Z","run_after":"2025-01-02`,
	},
	"catchup":        {`"catch_up"`, `"late"`},
	"execution-date": {`"rendered":\["2025-01-02"`, `"rendered":\[\{"error"`},
	"manual-interval": {
		`"manual"[^{]*"data_interval_start":"2025-01-02`,
		`"manual"[^{]*"data_interval_start":"2025-01-04`,
	},
	"backfill":            {`airflow dags backfill`, `airflow backfill create`},
	"once":                {`"runs":\[\]`, `"scheduled__`},
	"trigger-rule":        {`error: .*all_done_min_one_success`, `"scheduled__`},
	"hourly-trigger":      {`AttributeError`, `"manual__`},
	"user-name":           {`"rendered":\[\{"error"`, `"rendered":\[("|\{"unknown")`},
	"run-id":              {`scheduled__2025-01-01T`, `scheduled__2025-01-07T`},
	"stall":               {`scheduled__2025-01-04`, `finding scheduler-stalls`},
	"skip":                {`scheduled__2025-01-03`, `finding manual-run-skips-dates`},
	"continuous":          {`"runs":\[\]`, `finding scheduler-stalls`},
	"timeout":             {`"task_id":"b","state":null`, `"task_id":"b","state":"skipped"`},
	"quarterly":           {`"scheduled__`, `error: .*0 0 1 \*/3 \*`},
	"summary":             {`"rendered":\["0 0`, `"rendered":\[\{"error"`},
	"partitions":          {`error: .*CronPartitionTimetable`, `"partition_key":"2025-01-02`},
	"run-types":           {`error: .*allowed_run_types`, `"refused_events"`},
	"once-backfill":       {``, `"refused_events"`},
	"partition-variables": {`"rendered":\[\{"error"`, `"rendered":\["None"`},
	"clear-run":           {`command.clear_needs_date`, `airflow dags clear --run-id`},
	"months":              {`"logical_date":"2026-05-06`, `"logical_date":"2026-05-15`},
	"repeat-start":        {`finding logical-date-taken`, ``},
	"previous-tick": {
		`"manual"[^{]*"data_interval_start":"2024-03-10T07`,
		`"manual"[^{]*"data_interval_start":"2024-03-09T07`,
	},
	"hourly-dst":   {`"run_after":"2026-10-25T22`, ``},
	"asset-events": {``, `(?s)("run_type":"asset_triggered".*){3}`},
	"drain":        {`error: .*drain`, `"success"`},
	"task-regex":   {`--task-regex sales\.load`, `--task-regex '\^sales`},
}

// describeLinkOnRelease returns the error of link on release, or else its runs as JSON, its findings and its commands.
func describeLinkOnRelease(t *testing.T, link, release string) string {
	t.Helper()
	e, err := engine.New(engine.Options{})
	if err != nil {
		t.Fatal(err)
	}
	s, err := e.ParseLink(regexp.MustCompile(`airflow=[^&]*`).ReplaceAllString(link, "airflow="+release), time.Time{})
	if err != nil {
		return "error: " + err.Error()
	}
	simulation, err := e.Simulate(t.Context(), s, engine.SimulateOptions{})
	if err != nil {
		t.Fatal(err)
	}
	runs, err := simulation.MarshalJSON()
	if err != nil {
		t.Fatal(err)
	}
	findings, err := e.Advise(t.Context(), s)
	if err != nil {
		t.Fatal(err)
	}
	lines := []string{string(runs)}
	for _, finding := range findings {
		lines = append(lines, "finding "+finding.ID)
	}
	for i := range s.Events {
		command := explain.BuildCommand(s, &s.Events[i])
		lines = append(lines, command.Text+command.Fallback.ID)
	}
	return strings.Join(lines, "\n")
}

func TestReleasesPageLinksShowTheirDifference(t *testing.T) {
	page, err := os.ReadFile("../docs/reference/releases.md")
	if err != nil {
		t.Fatal(err)
	}
	links := map[string]string{}
	for _, match := range regexp.MustCompile(`(?m)^\[(.+)\]: (.+)$`).FindAllStringSubmatch(string(page), -1) {
		links[match[1]] = match[2]
	}
	rows := regexp.MustCompile(`\[([\d.]+) and ([\d.]+)\]\[(.+)\]`).FindAllStringSubmatch(string(page), -1)
	if len(rows) != len(releaseDifferences) {
		t.Errorf("expected %d rows, actual %d", len(releaseDifferences), len(rows))
	}
	for _, row := range rows {
		releases, label := row[1:3], row[3]
		t.Run(label, func(t *testing.T) {
			_, fragment, _ := strings.Cut(links[label], "#")
			keys, err := url.ParseQuery(fragment)
			linkReleases := []string{keys.Get("airflow"), keys.Get("compare")}
			slices.Sort(linkReleases)
			if err != nil || !slices.Equal(linkReleases, releases) || releaseDifferences[label] == [2]string{} {
				t.Fatalf("expected patterns and a link for %v, actual %q", releases, links[label])
			}
			for side, release := range releases {
				output := describeLinkOnRelease(t, links[label], release)
				for patternSide, pattern := range releaseDifferences[label] {
					expected := patternSide == side
					if pattern != "" && regexp.MustCompile(pattern).MatchString(output) != expected {
						t.Errorf("on %s, expected a match of %s to be %t:\n%s", release, pattern, expected, output)
					}
				}
			}
		})
	}
}
