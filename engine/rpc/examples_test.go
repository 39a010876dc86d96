package rpc

import (
	"encoding/json"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/dagtime/dagtime/engine/internal/conformancetest"
	"github.com/dagtime/dagtime/engine/scenario"
)

// exampleAssertions maps each example to the claims of its description, as substrings of a line of formatRuns (in UTC).
// A claim that starts with "!" must match no line. Update a description and its claims together.
var exampleAssertions = map[string][]string{
	"start_date":   {"#1 ds 03-03 starts 03-04T00:00 covers 03-03T00:00..03-04T00:00", "!starts 03-03"},
	"ds_yesterday": {"ds 03-03 starts 03-04T02:00 covers 03-03T02:00..03-04T02:00"},
	"ds_today":     {"ds 03-04 starts 03-04T02:00 covers 03-04T02:00..03-04T02:00"},
	"table_name":   {"starts 03-04T02:00 covers 03-03T02:00..03-04T02:00 success [sales_20250303 sales_20250304]"},
	"manual":       {"#3 ds 03-05 starts 03-05T14:30 covers 03-04T00:00..03-05T00:00", "manual logical 03-05T14:30"},
	"days_ago":     {"!ds"},

	"already_running": {"#1 ds 03-03 starts 03-10T06:00 covers 03-03T06:00..03-10T06:00 success"},

	"india":  {"#1 ds 03-03 starts 03-03T23:30", "#2 ds 03-04 starts 03-04T00:00"},
	"seoul":  {"ds 03-03 starts 03-04T15:00 covers 03-03T15:00..03-04T15:00 success [2025-03-05]"},
	"spring": {"#3 ds 03-29 starts 03-30T01:30", "#4 ds 03-30 starts 03-31T00:30"},
	"autumn": {"#3 ds 10-25 starts 10-26T01:30 covers 10-25T00:30..10-26T01:30", "!starts 10-26T00:30"},

	"pause_catchup": {
		"ds 03-05 starts 03-08T12:00",
		"ds 03-06 starts 03-08T12:00",
		"ds 03-07 starts 03-08T12:00",
		"ds 03-04 starts 03-05T00:00",
	},
	"pause_no_catchup": {"!ds 03-05", "!ds 03-06", "#3 ds 03-07 starts 03-08T12:00"},
	"clear": {
		"#1 ds 03-03 starts 03-06T12:00",
		"03-03 load success weight 1 tries [03-04T00:00 03-06T12:00]",
	},

	"backfill": {
		"03-03 load success weight 1 tries [03-06T12:00]",
		"03-04 load success weight 1 tries [03-05T09:00]",
		"03-05 load failed weight 1 tries [03-06T00:00]",
	},
	"rerun_failed_tasks": {
		"03-03 load success weight 1 tries [03-06T12:00]",
		"03-04 load success weight 1 tries [03-05T09:00]",
		"03-05 load success weight 1 tries [03-06T00:00 03-06T12:00]",
	},
	"reset_dagruns": {
		"03-03 load success weight 1 tries [03-06T12:00]",
		"03-04 load success weight 1 tries [03-05T09:00 03-06T12:00]",
		"03-05 load success weight 1 tries [03-06T00:00 03-06T12:00]",
	},
	"reprocess_none": {
		"03-03 load success weight 1 tries [03-05T12:00]",
		"03-04 load success weight 1 tries [03-04T09:00]",
		"03-05 load failed weight 1 tries [03-05T00:00]",
	},
	"reprocess_failed": {
		"03-03 load success weight 1 tries [03-05T12:00]",
		"03-04 load success weight 1 tries [03-04T09:00]",
		"03-05 load success weight 1 tries [03-05T00:00 03-05T12:00]",
	},
	"reprocess_completed": {
		"03-03 load success weight 1 tries [03-05T12:00]",
		"03-04 load success weight 1 tries [03-04T09:00 03-05T12:00]",
		"03-05 load success weight 1 tries [03-05T00:00 03-05T12:00]",
	},
	"run_backwards":   {"ds 03-05 starts 03-07T12:00", "ds 03-04 starts 03-07T14:00", "ds 03-03 starts 03-07T16:00"},
	"max_active_runs": {"ds 03-03 starts 03-07T12:00", "ds 03-04 starts 03-07T12:00", "ds 03-05 starts 03-07T14:00"},

	"depends_on_past": {
		"03-04 load failed",
		"03-05 load  weight 2 tries []",
		"03-06 load  weight 2 tries []",
		"03-05 extract success",
		"03-06 extract success",
		"03-05T00:00..03-06T00:00 running",
		"03-06T00:00..03-07T00:00 running",
	},
	"wait_for_downstream": {
		"ds 03-03 starts 03-06T09:00",
		"ds 03-04 starts 03-06T09:00",
		"ds 03-05 starts 03-06T09:00",
		"03-03 load success weight 2 tries [03-06T09:10]",
		"03-04 extract success weight 3 tries [03-06T09:20]",
		"03-03 report success weight 1 tries [03-06T09:20]",
		"03-05 extract success weight 3 tries [03-06T09:40]",
	},
	"weight_downstream": {
		"03-05 extract success weight 3 tries [03-06T09:20]",
		"03-03 clean success weight 2 tries [03-06T09:30]",
		"load success weight 1",
	},
	"weight_upstream": {
		"03-03 load success weight 3 tries [03-06T09:20]",
		"03-04 extract success weight 1 tries [03-06T09:30]",
		"clean success weight 2",
		"03-04 load success weight 3 tries [03-06T09:50]",
		"03-05 extract success weight 1 tries [03-06T10:00]",
	},
	"weight_absolute": {
		"extract success weight 2",
		"03-05 clean success weight 3 tries [03-06T09:50]",
		"03-03 load success weight 1 tries [03-06T10:00]",
	},

	"sensor_miss": {
		"success [] scheduled logical 03-03T03:00", "failed [] scheduled logical 03-03T10:00",
		"03-03 wait failed", "03-04 wait failed", "03-05 wait failed", "!publish success",
	},
	"skipped_join": {
		"03-09 full success", "03-09 delta skipped", "03-08 full skipped", "03-08 delta success",
		"03-09 report skipped", "!report success", "03-09T00:00 success", "!failed",
	},
}

func formatRuns(t *testing.T, result []byte) (lines []string) {
	t.Helper()
	var parsed struct {
		Runs []struct {
			Type     string `json:"run_type"`
			Logical  string `json:"logical_date"`
			Start    string `json:"data_interval_start"`
			End      string `json:"data_interval_end"`
			Started  string `json:"started_at"`
			State    string
			Rendered []string
			Tasks    []struct {
				ID     string `json:"task_id"`
				State  string
				Weight int `json:"priority_weight"`
				Tries  []struct {
					Started string `json:"started_at"`
				}
			}
		}
	}
	if err := json.Unmarshal(result, &parsed); err != nil || parsed.Runs == nil {
		t.Fatalf("%v: %s", err, result)
	}
	for i, run := range parsed.Runs {
		ds := run.Logical[5:10]
		lines = append(lines, fmt.Sprintf(
			"#%d ds %s starts %s covers %s..%s %s %v %s logical %s",
			i+1,
			ds,
			run.Started[5:16],
			run.Start[5:16],
			run.End[5:16],
			run.State,
			run.Rendered,
			run.Type,
			run.Logical[5:16],
		))
		for _, task := range run.Tasks {
			var tries []string
			for _, try := range task.Tries {
				tries = append(tries, try.Started[5:16])
			}
			lines = append(
				lines,
				fmt.Sprintf("%s %s %s weight %d tries %v", ds, task.ID, task.State, task.Weight, tries),
			)
		}
	}
	return lines
}

// isSameScenario compares two scenario files, except for their zones, which only affect the display.
func isSameScenario(file, recordedFile []byte) bool {
	linkScenario, _ := scenario.Decode(file)
	recordedScenario, err := scenario.Decode(recordedFile)
	if err != nil {
		return false
	}
	recordedScenario.Zones = linkScenario.Zones
	return string(scenario.Encode(recordedScenario)) == string(scenario.Encode(linkScenario))
}

func TestExampleDescriptionsMatchAirflowAndEngine(t *testing.T) {
	var groups map[string]map[string]string
	data, _ := os.ReadFile("../../web/features/examples/examples.json")
	if err := json.Unmarshal(data, &groups); err != nil {
		t.Fatal(err)
	}
	recorded := map[string]conformancetest.Case{}
	for _, example := range conformancetest.Load(t, "examples-[23].jsonl.gz") {
		recorded[example.Name] = example
	}
	for _, links := range groups {
		for id, fragment := range links {
			file := []byte(exportText(t, "scenario", fragment, nil))
			results := map[string][]byte{"the engine": simulateJSON(t, file)}
			// record_scheduler.py builds only plain tasks, so an example with an operator has no recording.
			hasOperator := strings.Contains(fragment, ".operator=")
			if exampleAssertions[id] == nil || !hasOperator && !isSameScenario(file, recorded[id].Scenario) {
				t.Errorf("%s needs facts here, and a current recording: see docs/internals/contributing.md", id)
				continue
			}
			if !hasOperator {
				results["Airflow"] = recorded[id].Expect
			}
			for source, result := range results {
				lines := formatRuns(t, result)
				for _, assertion := range exampleAssertions[id] {
					text, isNegated := strings.CutPrefix(assertion, "!")
					containsText := func(line string) bool { return strings.Contains(line, text) }
					if slices.ContainsFunc(lines, containsText) == isNegated {
						t.Errorf("%s: %q is not so for %s:\n%s", id, assertion, source, strings.Join(lines, "\n"))
					}
				}
			}
		}
	}
}
