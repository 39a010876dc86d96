package rpc

import (
	"cmp"
	"encoding/json"
	"os"
	"reflect"
	"testing"

	"github.com/dagtime/dagtime/engine/internal/conformancetest"
)

// The keys that conformance/record_import.py always writes where they are set.
var (
	recordedDAGKeys = []string{
		"dag_id", "schedule", "start_date", "end_date", "timezone", "catchup", "max_active_runs", "unknown",
	}
	recordedTaskKeys = []string{
		"task_id", "upstream", "depends_on_past", "wait_for_downstream", "priority_weight", "weight_rule", "pool",
		"retries", "retry_delay", "trigger_rule",
	}
)

func compareImported(t *testing.T, recordedKeys []string, expected, actual []any) {
	t.Helper()
	if len(expected) != len(actual) {
		t.Fatalf("expected %v\n got %v", expected, actual)
	}
	for i := range expected {
		expected, _ := expected[i].(map[string]any)
		actual, _ := actual[i].(map[string]any)
		for _, key := range recordedKeys {
			if !reflect.DeepEqual(expected[key], actual[key]) {
				t.Errorf(
					"%v%v %s: expected %v, got %v",
					expected["dag_id"],
					expected["task_id"],
					key,
					expected[key],
					actual[key],
				)
			}
		}
		if tasks, ok := expected["tasks"].([]any); ok {
			found, _ := actual["tasks"].([]any)
			compareImported(t, recordedTaskKeys, tasks, found)
		}
	}
}

// removePartialGraphMarks removes `unknown` from the DAGs that have it only for a call of imported code. The recorder
// replaces such code with a stub, so it cannot detect that the graph may be partial. The tasks are still compared.
func removePartialGraphMarks(expected, actual, notes []any) {
	for i := range min(len(expected), len(actual)) {
		expectedDAG, _ := expected[i].(map[string]any)
		dag, _ := actual[i].(map[string]any)
		for _, item := range notes {
			note, _ := item.(map[string]any)
			isPartial := note["id"] == "dagfile.partial" && note["dag_id"] == dag["dag_id"]
			if isPartial && expectedDAG["unknown"] == nil && reflect.DeepEqual(dag["unknown"], []any{"tasks"}) {
				delete(dag, "unknown")
			}
		}
	}
}

func TestImportDagsMatchesRecordedCases(t *testing.T) {
	type imported struct{ Dags, Templates, Notes []any }
	for _, recorded := range conformancetest.Load(t, cmp.Or(os.Getenv("IMPORT_CASES"), "import.jsonl.gz")) {
		t.Run(recorded.Name, func(t *testing.T) {
			request, _ := json.Marshal(importRequest{Source: recorded.Source, Airflow: recorded.Airflow})
			var expected, actual imported
			recorded.DecodeExpected(t, &expected)
			if err := json.Unmarshal(newTestServer().Call("importDags", request), &actual); err != nil {
				t.Fatal(err)
			}
			removePartialGraphMarks(expected.Dags, actual.Dags, actual.Notes)
			compareImported(t, recordedDAGKeys, expected.Dags, actual.Dags)
			if expected.Templates != nil && !reflect.DeepEqual(expected.Templates, actual.Templates) {
				t.Errorf("templates: expected %q\n got %q", expected.Templates, actual.Templates)
			}
		})
	}
}
