package formedit

import (
	"reflect"
	"testing"

	"github.com/dagtime/dagtime/engine/internal/link"
)

func TestBranchOutcomesFollowRename(t *testing.T) {
	pairs := ApplyRename([]link.Pair{
		{Key: "schedule", Value: "None"},
		{Key: "tasks", Value: "pick >> [a, b]"},
		{Key: "task.pick.operator", Value: "BranchPythonOperator"},
		{Key: "task.pick.assume", Value: "b"},
	}, "tasks", "pick >> [a, c]")
	result := link.Parse(pairs, 0)
	if result.Errors != nil || result.Canonical["task.pick.assume"] != "c" {
		t.Fatalf("expected assume=c, got %v %v", pairs, result.Errors)
	}
	expected := map[string][]Outcome{
		"pick": {{`"(run)"`, "run"}, {`"(skip)"`, "skip"}, {"a", "follow"}, {"c", "follow"}},
	}
	if actual := ListOutcomes(result.Scenario.DAGs[0].Tasks); !reflect.DeepEqual(actual, expected) {
		t.Errorf("got %v, expected %v", actual, expected)
	}
}
