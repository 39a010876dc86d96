package export

import (
	"testing"

	"github.com/dagtime/dagtime/engine/internal/link"
)

func TestRedactPairsKeepsOnlyParamsThatOperatorsRead(t *testing.T) {
	pairs := []link.Pair{
		{Key: "params", Value: `{"day":1,"lag":2,"password":"secret"}`},
		{Key: "file", Value: "etl.py"},
		{Key: "tasks", Value: "a >> b"},
		{Key: "task.a.operator", Value: `ShortCircuitOperator(python_callable=lambda params: params["day"])`},
		{Key: "task.b.operator", Value: `DateTimeSensor(target_time="{{ macros.ds_add(ds, params.lag) }}")`},
	}
	redacted := RedactPairs(pairs)
	if expected := `{"day":1,"lag":2,"__unknown__":true}`; redacted[0].Value != expected {
		t.Errorf("got params=%s, expected %s", redacted[0].Value, expected)
	}
	if redacted[3] != pairs[3] || redacted[4] != pairs[4] {
		t.Errorf("expected unchanged operators, got %v", redacted)
	}
}
