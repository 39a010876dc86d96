package scenario

import (
	"slices"
	"testing"

	"github.com/dagtime/dagtime/engine/internal/tz"
)

func decodeTestDAG(t *testing.T, dagKeys string) (*Scenario, *DAG) {
	t.Helper()
	s, err := Decode([]byte(`{"airflow": "2.10", "from": "2024-03-05T20:00:00Z", "until": "2024-03-06T00:00:00Z",
		"dags": [{` + dagKeys + `}]}`))
	if err != nil {
		t.Fatalf("%s: %v", dagKeys, err)
	}
	return s, &s.DAGs[0]
}

func TestUnknownKeysMayBeAbsentUntilAnswered(t *testing.T) {
	for _, c := range []struct {
		dagKeys            string
		expectedUnknown    []string
		hasUnknownSchedule bool
	}{
		{`"unknown": ["dag_id", "schedule"]`, []string{"dag_id", "schedule"}, true},
		{`"dag_id": "a", "schedule": null, "unknown": ["dag_id", "schedule"]`, nil, false},
		{`"dag_id": "a", "schedule": "@daily", "unknown": ["start_date"]`, []string{"start_date"}, true},
		{`"dag_id": "a", "schedule": {"assets": ["x"]}, "unknown": ["start_date"]`, []string{"start_date"}, false},
		{`"dag_id": "a", "schedule": null, "tasks": [], "unknown": ["tasks"]`, []string{"tasks"}, false},
	} {
		_, dag := decodeTestDAG(t, c.dagKeys)
		if !slices.Equal(dag.Unknown, c.expectedUnknown) || dag.HasUnknownSchedule() != c.hasUnknownSchedule {
			t.Errorf("%s: Unknown is %v, HasUnknownSchedule is %v", c.dagKeys, dag.Unknown, dag.HasUnknownSchedule())
		}
	}
}

func TestRelativeDatesResolveFromBase(t *testing.T) {
	for dateKeys, expected := range map[string]string{
		`{"days_ago": 1}, "timezone": "Asia/Seoul"`:       "2024-03-04T00:00:00Z",
		`{"local_days_ago": 1}, "timezone": "Asia/Seoul"`: "2024-03-04T15:00:00Z",
		`{"local_days_ago": 1}`:                           "2024-03-04T00:00:00Z",
		`{"seconds_ago": 3600}, "timezone": "Asia/Seoul"`: "2024-03-05T19:00:00Z",
	} {
		s, dag := decodeTestDAG(t, `"dag_id": "a", "schedule": "@daily", "start_date": `+dateKeys)
		if actual := s.ResolveDate(dag, dag.StartDate, s.From); actual.String() != expected {
			t.Errorf("%s: expected %s, got %s", dateKeys, expected, actual)
		}
		if expectUTC := dag.Timezone == nil ||
			dag.StartDate.Base == UTCMidnight; expectUTC != (s.ResolveZone(dag) == tz.UTC) {
			t.Errorf("%s: the DAG's zone is %s", dateKeys, s.ResolveZone(dag).Name())
		}
	}
}

func TestFailStopIsReadAsFailFast(t *testing.T) {
	if _, dag := decodeTestDAG(t, `"dag_id": "a", "schedule": null, "fail_stop": true`); !dag.FailFast {
		t.Error("expected FailFast")
	}
}
