package explain

import (
	"encoding/json"
	"os"
	"strings"
	"testing"

	"github.com/dagtime/dagtime/engine/internal/tz"
	"github.com/dagtime/dagtime/engine/scenario"
)

// listCommandEvents returns an event for each option of each command.
func listCommandEvents() []scenario.Event {
	day := tz.Instant(tz.Date(2023, 8, 1))
	events := []scenario.Event{
		{Action: scenario.Pause}, {Action: scenario.Unpause}, {Action: scenario.Trigger},
		{Action: scenario.Trigger, LogicalDate: &day, RunID: "-it's $x"},
		{Action: scenario.Clear, LogicalDate: &day}, {Action: scenario.Clear, RunID: "-my run"},
		{Action: scenario.Clear, LogicalDate: &day, TaskID: "sales.load"},
		{Action: scenario.Clear, LogicalDate: &day, TaskID: "-load", ExcludeDownstream: true},
		{Action: scenario.Backfill, Backfill: scenario.BackfillOptions{StartDate: day, EndDate: day}},
	}
	for _, behavior := range []scenario.ReprocessBehavior{
		scenario.ReprocessNone, scenario.ReprocessFailed, scenario.ReprocessCompleted,
	} {
		events = append(events, scenario.Event{Action: scenario.Backfill, Backfill: scenario.BackfillOptions{
			StartDate: day, EndDate: day + tz.Day, ResetDagruns: true, RerunFailedTasks: true, RunBackwards: true,
			Reprocess: behavior, MaxActiveRuns: new(2),
		}})
	}
	return events
}

// If GENERATED_COMMANDS names a file, this test also writes the input of conformance/check_commands.py to it.
func TestEveryReleaseHasACommandOrAnAlternative(t *testing.T) {
	var lines []byte
	for _, release := range scenario.Releases {
		for _, event := range listCommandEvents() {
			for _, event.DagID = range []string{"etl", "-etl"} {
				command := BuildCommand(&scenario.Scenario{Airflow: release}, &event)
				if strings.HasPrefix(command.Text, "airflow ") != command.Fallback.IsZero() {
					t.Errorf("%s, %+v: actual %+v", release.Name, event, command)
				}
				if command.Text == "" {
					continue
				}
				line, err := json.Marshal(map[string]string{"airflow": release.Name, "command": command.Text})
				if err != nil {
					t.Fatal(err)
				}
				lines = append(append(lines, line...), '\n')
			}
		}
	}
	if path := os.Getenv("GENERATED_COMMANDS"); path != "" {
		err := os.WriteFile(path, lines, 0o600)
		if err != nil {
			t.Fatal(err)
		}
	}
}
