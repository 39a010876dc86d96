package rpc

import (
	"reflect"
	"strconv"
	"testing"

	"github.com/dagtime/dagtime/engine/internal/link"
)

// createLargeForm returns a form with eventCount events and as many templates.
func createLargeForm(eventCount int) []link.Pair {
	pairs := []link.Pair{
		{Key: "schedule", Value: "@daily"}, {Key: "start_date", Value: "2024-01-01"}, {Key: "from", Value: "2024-01-01"},
		{Key: "tasks", Value: "a >> b"}, {Key: "task.a.templates", Value: `["{{ ts }}"]`},
	}
	for i := range eventCount {
		prefix := "event" + strconv.Itoa(i+1)
		pairs = append(pairs, link.Pair{Key: prefix + ".do", Value: "pause"},
			link.Pair{Key: prefix + ".at", Value: "2024-01-03"}, link.Pair{Key: "template", Value: prefix})
	}
	return pairs
}

func TestOpenWithBudgetEqualsOpenWithout(t *testing.T) {
	pairs := createLargeForm(50)
	for name, pairs := range map[string][]link.Pair{
		"valid": pairs, "invalid": append(pairs, link.Pair{Key: "catchup", Value: "maybe"}),
	} {
		whole, sliced := newTestServer(), newTestServer()
		expected, _ := whole.openSession(openRequest{Pairs: pairs})
		actual, err := sliced.openSession(openRequest{Pairs: pairs, Budget: 10})
		sliceCount := 1
		for ; err == nil && actual.IsPending; sliceCount++ {
			actual, err = sliced.continueOpen(stepRequest{Budget: 10})
		}
		if err != nil || sliceCount < 10 || !reflect.DeepEqual(actual, expected) {
			t.Errorf("%s: %d slices returned %+v (%v), expected %+v", name, sliceCount, actual, err, expected)
		}
		for _, method := range []string{"step", "overview"} {
			request := []byte(`{"budget": 1000000}`)
			if actual, expected := string(sliced.Call(method, request)), string(whole.Call(method, request)); actual != expected {
				t.Errorf("%s: %s returned %s, expected %s", name, method, actual, expected)
			}
		}
	}
}

func TestOpenCancelsAPendingOpen(t *testing.T) {
	server := newTestServer()
	if response, _ := server.openSession(openRequest{Pairs: createLargeForm(50), Budget: 10}); !response.IsPending {
		t.Fatal("expected a pending response")
	}
	loadSession(t, server, openRequest{Pairs: createLargeForm(20)})
	if _, err := server.continueOpen(stepRequest{Budget: 1 << 30}); err == nil {
		t.Error("continueOpen resumed a replaced request")
	}
	overview, _ := server.getOverview(dagRequest{})
	// The columns are the 20 templates and the task's date.
	if len(overview.Columns) != maxTableColumns || overview.OmittedColumnCount != 21-maxTableColumns {
		t.Errorf("the overview has the columns %q and omits %d", overview.Columns, overview.OmittedColumnCount)
	}
}
