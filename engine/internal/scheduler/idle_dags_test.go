package scheduler

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/dagtime/dagtime/engine/scenario"
)

// newManyDAGs returns dagCount DAGs of several kinds, which compete for no slot.
func newManyDAGs(t fatalReporter, dagCount int) *scenario.Scenario {
	kinds := []string{
		`"start_date":"2024-03-07","catchup":true,"max_active_runs":1`,
		`"start_date":{"days_ago":1},"catchup":false`,
		`"start_date":"2023-01-01","timezone":"America/New_York","already_running":true`,
		`"start_date":"2024-03-10","end_date":"2024-03-11"`,
	}
	dags := make([]string, dagCount)
	for i := range dags {
		dags[i] = fmt.Sprintf(`{"dag_id":"d%d","schedule":"%d */5 * * *",%s,"tasks":[{"task_id":"a","duration":%d},`+
			`{"task_id":"b","upstream":["a"],"depends_on_past":true}]}`, i, i%3*20, kinds[i%len(kinds)], 60+i%7*900)
	}
	s, err := scenario.Decode([]byte(`{"airflow":"2.10","from":"2024-03-09T01:00:00Z","until":"2024-03-12T00:00:00Z",` +
		`"config":{"parallelism":9999},"pools":{"default_pool":-1},"dags":[` + strings.Join(dags, ",") + "]}"))
	if err != nil {
		t.Fatalf("%v", err)
	}
	return s
}

func TestIndependentDAGsRunTogetherAsTheyDoAlone(t *testing.T) {
	s := newManyDAGs(t, 130) // More than two words of a dagSet.
	combined, err := Simulate(s)
	if err != nil {
		t.Fatal(err)
	}
	for i, h := range combined.DAGs {
		single := *s
		single.DAGs = s.DAGs[i : i+1]
		isolated, err := Simulate(&single)
		if err != nil {
			t.Fatal(err)
		}
		describeResult := func(h *History) (lines []string) {
			for run := range h.ResultRuns() {
				lines = append(lines, fmt.Sprint(run.Interval, run.RunAttempt, run.Tasks[1].AppendTries(nil)))
			}
			return lines
		}
		actual, expected := describeResult(h), describeResult(isolated.DAGs[0])
		if len(expected) == 0 || !slices.Equal(actual, expected) {
			t.Fatalf("DAG %s:\nactual   %v\nexpected %v", h.ID, actual, expected)
		}
	}
}

func BenchmarkManyDAGs(b *testing.B) {
	for _, dagCount := range []int{50, 500, 5000} {
		s := newManyDAGs(b, dagCount)
		b.Run(fmt.Sprint(dagCount), func(b *testing.B) {
			for b.Loop() {
				if _, err := Simulate(s); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
