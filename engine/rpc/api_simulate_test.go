package rpc

import (
	"encoding/json"
	"reflect"
	"testing"

	"github.com/dagtime/dagtime/engine"
	"github.com/dagtime/dagtime/engine/scenario"
)

// simulateJSON returns the result of the scenario in text, as the Go API encodes it.
func simulateJSON(t *testing.T, text []byte) []byte {
	t.Helper()
	s, err := scenario.Decode(text)
	if err != nil {
		t.Fatal(err)
	}
	simulation, err := newTestServer().newEngine().Simulate(t.Context(), s, engine.SimulateOptions{})
	if err != nil {
		t.Fatal(err)
	}
	result, err := simulation.MarshalJSON()
	if err != nil {
		t.Fatal(err)
	}
	return result
}

func TestSimulateMapsEachSourceOfATaskToItsOutcome(t *testing.T) {
	var result struct {
		Runs []struct {
			Tasks []struct{ Rendered map[string]any }
		}
	}
	response := simulateJSON(t, []byte(`{"airflow": "2.10", "from": "2024-03-05T10:00:00Z",
		"until": "2024-03-05T11:00:00Z", "dags": [{"dag_id": "d", "schedule": "@daily", "start_date":
			"2024-03-04T00:00:00",
		"params": {"n": 1}, "render_template_as_native_obj": true, "tasks": [{"task_id": "a"}, {"task_id": "b",
		"params": {"n": 2}, "templates": ["{{ ds }}/{{ params.n }}", "{{ ds_nodash }}",
		"x{{ conn.a }}", "x{{ y }}"]}]}]}`))
	err := json.Unmarshal(response, &result)
	if err != nil || len(result.Runs) != 1 {
		t.Fatalf("%v: %s", err, response)
	}
	tasks := result.Runs[0].Tasks
	failure, _ := tasks[1].Rendered["x{{ y }}"].(map[string]any)
	expected := map[string]any{
		"{{ ds }}/{{ params.n }}": "2024-03-04/2",
		"{{ ds_nodash }}":         map[string]any{"unknown": []any{"{{ ds_nodash }}"}, "text": "20240304"},
		"x{{ conn.a }}":           map[string]any{"unknown": []any{"conn.a"}, "text": "x{{ conn.a }}"},
		"x{{ y }}":                failure,
	}
	if tasks[0].Rendered != nil || failure["error"] == nil || !reflect.DeepEqual(tasks[1].Rendered, expected) {
		t.Errorf("got %s", response)
	}
}
