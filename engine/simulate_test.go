package engine_test

import (
	"encoding/json"
	"testing"

	"github.com/dagtime/dagtime/engine"
	"github.com/dagtime/dagtime/engine/scenario"
)

func TestSimulationReportsAWaitForAMissingDAG(t *testing.T) {
	s, err := scenario.Decode([]byte(`{"airflow": "2.10", "from": "2024-03-05T10:00:00Z",
		"until": "2024-03-05T11:00:00Z", "dags": [{"dag_id": "down", "schedule": "@daily",
		"start_date": "2024-03-04T00:00:00", "tasks": [{"task_id": "wait",
		"operator": {"class": "ExternalTaskSensor", "external_dag_id": "up"}}]}]}`))
	if err != nil {
		t.Fatal(err)
	}
	e, err := engine.New(engine.Options{})
	if err != nil {
		t.Fatal(err)
	}
	simulation, err := e.Simulate(t.Context(), s, engine.SimulateOptions{})
	if err != nil {
		t.Fatal(err)
	}
	const expectedID = "operator.caveat.sensed_dag_missing"
	listed := simulation.ListAssumptions()
	if len(listed) != 1 || listed[0].TaskID != "wait" || listed[0].Description.ID != expectedID {
		t.Errorf("ListAssumptions returned %v", listed)
	}
	var result struct{ Assumptions []map[string]any }
	encoded, _ := simulation.MarshalJSON()
	if err := json.Unmarshal(encoded, &result); err != nil || len(result.Assumptions) != 1 {
		t.Fatalf("%v: %s", err, encoded)
	}
	if actual := result.Assumptions[0]; actual["dag_id"] != "down" || actual["id"] != expectedID {
		t.Errorf("the JSON result has %v", actual)
	}
}
