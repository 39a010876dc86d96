package engine_test

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/dagtime/dagtime/engine"
	"github.com/dagtime/dagtime/engine/internal/conformancetest"
	"github.com/dagtime/dagtime/engine/scenario"
)

// TestFileCases imports and simulates recorded DAG files, and compares the result as conformance/compare_files.mjs
// does. DAGTIME_CASES selects other recordings with a glob pattern.
func TestFileCases(t *testing.T) {
	e, err := engine.New(engine.Options{})
	if err != nil {
		t.Fatal(err)
	}
	for _, recorded := range conformancetest.Load(t, cmp.Or(os.Getenv("DAGTIME_CASES"), "operators*.jsonl.gz")) {
		t.Run(recorded.Airflow+"/"+recorded.Name, func(t *testing.T) { checkFileCase(t, e, recorded) })
	}
}

// fileCaseInput contains the keys of a file case that complete its scenario.
type fileCaseInput struct {
	From, Until    string
	Events, Config any
	Pools          map[string]int
	Fails          map[string]any
	// Execute is true, or a list of task ids.
	Execute any
}

type fileCaseResult struct {
	ImportError any `json:"import_error"`
	Runs        []fileCaseRun
}

type fileCaseRun struct {
	DagID             string `json:"dag_id"`
	RunType           string `json:"run_type"`
	LogicalDate       string `json:"logical_date"`
	DataIntervalStart string `json:"data_interval_start"`
	DataIntervalEnd   string `json:"data_interval_end"`
	StartedAt         string `json:"started_at"`
	State             string
	Tasks             []fileCaseTask
}

type fileCaseTask struct {
	TaskID   string      `json:"task_id"`
	MapIndex json.Number `json:"map_index"`
	State    string
	Tries    []struct {
		StartedAt string `json:"started_at"`
		EndedAt   string `json:"ended_at"`
	}
	// Rendered maps a source to its text, or to an object with the key "error" or "unknown".
	Rendered map[string]any
}

func checkFileCase(t *testing.T, e *engine.Engine, recorded conformancetest.Case) {
	var input fileCaseInput
	var expected, actual fileCaseResult
	decodeJSON(t, recorded.JSON, &input)
	recorded.DecodeExpected(t, &expected)
	result, err := simulateFileCase(t, e, recorded, input)
	if (err != nil) != (expected.ImportError != nil) {
		t.Fatalf("error: got %v, expected %v", err, expected.ImportError)
	}
	if err != nil {
		return
	}
	decodeJSON(t, result, &actual)
	// Only if every operator was executed does the duration of a try come from Airflow.
	withEnds := input.Execute == true
	expectedTexts, actualTexts := sortAndFormatRuns(expected.Runs, withEnds), sortAndFormatRuns(actual.Runs, withEnds)
	for i, expectedText := range expectedTexts {
		if actualTexts[i] != expectedText {
			t.Fatalf("run %d:\nexpected %s\ngot      %s", i, expectedText, actualTexts[i])
		}
	}
	for i, run := range expected.Runs {
		for j, task := range run.Tasks {
			compareRendered(t, task, actual.Runs[i].Tasks[j])
		}
	}
}

func simulateFileCase(
	t *testing.T, e *engine.Engine, recorded conformancetest.Case, input fileCaseInput,
) ([]byte, error) {
	imported, err := e.ImportDAGs(t.Context(), recorded.Source, engine.ImportOptions{Airflow: recorded.Airflow})
	if err != nil {
		t.Fatal(err)
	}
	for _, note := range imported.Notes {
		if note.Level == "refusal" {
			return nil, fmt.Errorf("line %d: %s", note.Line, note.Message)
		}
	}
	var encoded struct{ DAGs []map[string]any }
	decodeJSON(t, scenario.Encode(&scenario.Scenario{Airflow: imported.Airflow, DAGs: imported.DAGs}), &encoded)
	for _, dag := range encoded.DAGs {
		tasks, _ := dag["tasks"].([]any)
		for _, element := range tasks {
			task := element.(map[string]any)
			task["fails"] = input.Fails[task["task_id"].(string)]
		}
	}
	maps.Copy(imported.Pools, input.Pools)
	text, err := json.Marshal(map[string]any{
		"airflow": recorded.Airflow, "from": input.From, "until": input.Until, "events": input.Events,
		"config": input.Config, "pools": imported.Pools, "dags": encoded.DAGs,
	})
	if err != nil {
		t.Fatal(err)
	}
	s, err := scenario.Decode(text)
	if err != nil {
		return nil, err
	}
	simulation, err := e.Simulate(t.Context(), s, engine.SimulateOptions{})
	if err != nil {
		return nil, err
	}
	return simulation.MarshalJSON()
}

func decodeJSON(t *testing.T, text []byte, target any) {
	t.Helper()
	if err := json.Unmarshal(text, target); err != nil {
		t.Fatal(err)
	}
}

// sortAndFormatRuns sorts runs by their text, and returns the texts and an end marker. Airflow 2 has no run_after by
// which to order triggered runs.
func sortAndFormatRuns(runs []fileCaseRun, withEnds bool) (texts []string) {
	slices.SortStableFunc(runs, func(a, b fileCaseRun) int {
		return cmp.Compare(formatRun(a, withEnds), formatRun(b, withEnds))
	})
	for _, run := range runs {
		texts = append(texts, formatRun(run, withEnds))
	}
	return append(texts, "no more runs")
}

func formatRun(run fileCaseRun, withEnds bool) string {
	fields := []string{
		run.DagID, run.RunType, run.LogicalDate, run.DataIntervalStart, run.DataIntervalEnd, run.StartedAt, run.State,
	}
	for _, task := range run.Tasks {
		var tries []string
		for _, try := range task.Tries {
			if withEnds {
				try.StartedAt += ".." + try.EndedAt
			}
			tries = append(tries, try.StartedAt)
		}
		fields = append(fields, fmt.Sprintf("%s[%s]:%s@%s", task.TaskID, task.MapIndex, task.State, tries))
	}
	return strings.Join(fields, " ")
}

func compareRendered(t *testing.T, expected, actual fileCaseTask) {
	isError := func(outcome any) bool {
		object, _ := outcome.(map[string]any)
		return object["error"] != nil
	}
	for source, outcome := range expected.Rendered {
		actualOutcome := actual.Rendered[source]
		isTemplate := strings.Contains(source, "{{") || strings.Contains(source, "{%")
		isEqual := fmt.Sprint(actualOutcome) == fmt.Sprint(outcome) || isError(outcome) && isError(actualOutcome)
		if isTemplate && !isEqual {
			t.Fatalf("%s of task %s: expected %v, got %v", source, expected.TaskID, outcome, actualOutcome)
		}
	}
}
