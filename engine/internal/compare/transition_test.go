package compare

import (
	"fmt"
	"testing"

	"github.com/dagtime/dagtime/engine/internal/job"
	"github.com/dagtime/dagtime/engine/scenario"
)

func decodeRunningDAG(t *testing.T, schedule string) *scenario.Scenario {
	t.Helper()
	s, err := scenario.Decode([]byte(`{"airflow": "2.10", "from": "2025-03-10T12:00:30Z",
		"until": "2025-03-11T00:00:00Z", "dags": [{"dag_id": "d", "start_date": "2025-01-01", "catchup": true,
		"already_running": true, "schedule": ` + schedule + `}]}`))
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func TestLossIsFoundBeyondTheSearchLimitOfAFrequentSchedule(t *testing.T) {
	older := decodeRunningDAG(t, `"* * * * *"`)
	newer := decodeRunningDAG(t, `"0 0 * * 0"`)
	transition, fieldError := NewTransition(job.NoYield, older, newer, older.DAGs[0], newer.DAGs[0])
	if fieldError != nil {
		t.Fatal(fieldError)
	}
	cutover, fieldError := transition.AnalyzeCutover()
	if fieldError != nil {
		t.Fatal(fieldError)
	}
	if actual := fmt.Sprint(cutover.LostRuns); actual != "[2025-03-16T00:00:00Z]" {
		t.Errorf("got the lost runs %s, expected that of Sunday, 2025-03-16", actual)
	}
}
