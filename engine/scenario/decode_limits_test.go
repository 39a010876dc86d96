package scenario

import (
	"strings"
	"testing"
)

func TestTooManyTasksInAllDAGsAreRejectedBeforeTheyAreRead(t *testing.T) {
	// Reading any of these DAGs would report its duplicate task ids.
	dag := `{"tasks":[` + strings.Repeat(`{"task_id":"a"},`, MaxTasks-1) + `{"task_id":"a"}]}`
	_, fieldErrors := DecodeAll([]byte(`{"airflow":"2.10","from":"2024-01-01T00:00:00Z",` +
		`"until":"2024-01-02T00:00:00Z",` +
		`"dags":[` + strings.Repeat(dag+",", MaxTotalTasks/MaxTasks) + dag + "]}"))
	if len(fieldErrors) != 1 || fieldErrors[0].Field != "dags[100].tasks" {
		t.Errorf("expected one error at dags[100].tasks; actual %v", fieldErrors)
	}
}
