package scenario

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/dagtime/dagtime/engine/internal/message"
)

// buildScenarioJSON returns scenario JSON with the DAG members in dag and the top-level members in extraKeys.
func buildScenarioJSON(release, dag, extraKeys string) []byte {
	return fmt.Appendf(
		nil,
		`{"airflow":%s,"from":"2023-08-04T10:00:00+09:00","until":"2023-08-07T00:00:00Z","dags":[{"dag_id":"d",%s}]%s}`,
		release, dag, extraKeys,
	)
}

const (
	airflow2, airflow3 = `"2.10"`, `"3.1"`
	startDateJSON      = `"start_date":"2023-08-01T00:00:00",`
	dailyDAGJSON       = startDateJSON + `"schedule":"@daily"`
)

func TestDecodeErrors(t *testing.T) {
	chain := make([]string, MaxTasks+1)
	for i := range chain {
		chain[i] = fmt.Sprintf(`{"task_id":"t%d"}`, i)
	}
	for _, c := range []struct{ release, dag, rest, field, id, fix string }{
		{`"2.9"`, dailyDAGJSON, "", "airflow", "unknown_version", "2.10"},
		{airflow2, dailyDAGJSON + `,"cathcup":true`, "", "dags[0].cathcup", "misspelt_key", ""},
		{airflow2, dailyDAGJSON + `,"catchup":true,"catchup":false`, "", "dags[0].catchup", "repeated_key", ""},
		{airflow2, dailyDAGJSON + `,"catchup":"false"`, "", "dags[0].catchup", "expected_boolean", ""},
		{airflow2, dailyDAGJSON + `,"timezone":"asia/seoul"`, "", "dags[0].timezone", "unknown_zone", "Asia/Seoul"},
		{airflow2, dailyDAGJSON + `,"end_date":"2023-09-01T00:00:00Z"`, "", "dags[0].end_date", "has_offset",
			"2023-09-01T00:00:00"},
		{airflow2, dailyDAGJSON + `,"max_active_runs":1e30`, "", "dags[0].max_active_runs", "out_of_range", ""},
		{airflow2, `"schedule":"nonsense"`, "", "dags[0].start_date", "start_date_required", ""},
		{airflow2, `"schedule":{"timedelta":{}}`, "", "dags[0].schedule", "delta_not_positive", ""},
		{airflow3, `"schedule":{"timedelta":{}},"catchup":true`, "", "dags[0].start_date", "start_date_for_catchup",
			""},
		{airflow3, `"schedule":"@continuous","catchup":true`, "", "dags[0].schedule", "continuous_runs", ""},
		{airflow3, `"schedule":"@once "`, "", "dags[0].schedule", "exact_preset", "@once"},
		{airflow3, `"schedule":{"timedelta":{"seconds":1.5}}`, "", "dags[0].schedule", "fraction", ""},
		{airflow3, `"schedule":{"relativedelta":{"day":1}}`, "", "dags[0].schedule", "delta_not_positive", ""},
		{airflow3, `"schedule":{"timetable":"CronTriggerTimetable","cron":"@daily"}`, "", "dags[0].schedule",
			"missing", ""},
		{airflow2, startDateJSON +
			`"schedule":{"timetable":"DeltaTriggerTimetable","delta":{"timedelta":{"days":1}}}`, "",
			"dags[0].schedule", "not_in_version", ""},
		{airflow2, startDateJSON + `"schedule":{"assets":["주문"]}`, "", "dags[0].schedule", "asset_not_ascii", ""},
		{airflow2, dailyDAGJSON + `,"tasks":[{"task_id":"a b"}]`, "", "dags[0].tasks[0].task_id", "bad_id", "a_b"},
		{airflow2, dailyDAGJSON + `,"tasks":[{"task_id":"a"},{"task_id":"a"}]`, "", "dags[0].tasks",
			"duplicate_task", ""},
		{airflow2, dailyDAGJSON + `,"tasks":[{"task_id":"a","upstream":["b"]}]`, "", "dags[0].tasks",
			"unknown_upstream", ""},
		{airflow2, dailyDAGJSON + `,"tasks":[{"task_id":"a","trigger_rule":"all_done_min_one_success"}]`, "",
			"dags[0].tasks[0].trigger_rule", "not_in_version", ""},
		{airflow3, dailyDAGJSON + `,"tasks":[{"task_id":"a","trigger_rule":"dummy"}]`, "",
			"dags[0].tasks[0].trigger_rule", "not_in_version", "always"},
		{airflow2, dailyDAGJSON + `,"tasks":[` + strings.Join(chain, ",") + `]`, "", "dags[0].tasks", "too_many", ""},
		{airflow2, dailyDAGJSON, `,"templates":["` + strings.Repeat("x", MaxTemplateBytes+1) + `"]`, "templates[0]",
			"too_large", ""},
		{airflow2, dailyDAGJSON, `,"events":[{"at":"2023-08-05T00:00:00","do":"pause"}]`, "events[0].at",
			"needs_offset", "2023-08-05T00:00:00Z"},
		{airflow2, dailyDAGJSON, `,"events":[{"at":"2023-08-05T00:00:00Z","do":"clear"}]`, "events[0].logical_date",
			"needs_run", ""},
		{airflow2, dailyDAGJSON, `,"events":[{"at":"2023-08-05T00:00:00Z","do":"edit","set":{"start_date":null}}]`,
			"events[0].set.start_date", "start_date_required", ""},
		{airflow2, dailyDAGJSON, `,`, "", "not_json", ""},
	} {
		_, decodeErr := Decode(buildScenarioJSON(c.release, c.dag, c.rest))
		err := message.AsFieldError(decodeErr)
		if err == nil || err.Field != c.field || err.Message.ID != "scenario."+c.id ||
			strings.Join(err.Fixes, " ") != c.fix {
			t.Errorf("%s%s: got %+v, expected %s at %s", TruncateText(c.dag), TruncateText(c.rest), err, c.id, c.field)
		}
	}
}

func TestDecodeAcceptsEquivalentFormats(t *testing.T) {
	s, err := Decode(
		[]byte(
			"\uFEFF" + `{"airflow": 3.1, "from": "2023-08-04 10:00+0900", "until": "2023-08-07T00:00:00.000Z",` +
				"\r\n" +
				`"events": [], "dags": [{"dag\u005fid": "d", "start_date": "2023-08-01", "end_date": null, ` +
				`"schedule": "@daily"}]}`,
		),
	)
	expected := `{"airflow":"3.1","from":"2023-08-04T01:00:00Z","until":"2023-08-07T00:00:00Z",` +
		`"dags":[{"dag_id":"d","schedule":"@daily","start_date":"2023-08-01T00:00:00"}]}`
	if err != nil || string(Encode(s)) != expected {
		t.Errorf("got %s, %v", Encode(s), err)
	}
}

var scenarioWithEdits = buildScenarioJSON(
	airflow2,
	dailyDAGJSON,
	`,"events":[{"at":"2023-08-06T00:00:00Z","do":"edit","set":{"catchup":false}},`+
		`{"at":"2023-08-05T00:00:00Z","do":"edit","set":{"schedule":null}},{"at":"2020-01-01T00:00:00Z","do":"edit",`+
		`"set":{"max_active_runs":1}}]`,
)

func TestEditsAccumulateChronologically(t *testing.T) {
	s, _ := Decode(scenarioWithEdits)
	last, first := s.Events[0].EditedDAG, s.Events[1].EditedDAG
	if last.Schedule.Kind != NoSchedule || last.Catchup == nil || first.Catchup != nil || last.MaxActiveRuns != nil ||
		s.DAGs[0].Schedule.Kind != CronSchedule {
		t.Errorf("got %+v, then %+v", first, last)
	}
}

func TestTopologicalOrder(t *testing.T) {
	tasks := []Task{{ID: "end", Upstream: []string{"b"}}, {ID: "b", Upstream: []string{"a"}}, {ID: "a"}}
	if order, _ := SortTopologically(tasks); !slices.Equal(order, []int{2, 1, 0}) {
		t.Errorf("got %v", order)
	}
	tasks[2].Upstream = []string{"b"}
	if _, err := SortTopologically(tasks); err.Message.GetArg("cycle") != "b >> a >> b" {
		t.Errorf("got %v", err)
	}
}

func FuzzDecode(f *testing.F) {
	f.Add(scenarioWithEdits)
	f.Add(
		buildScenarioJSON(
			airflow3,
			`"schedule":{"timetable":"DeltaTriggerTimetable","delta":{"relativedelta":{"months":1,"weekday":[4,`+
				`-1]}}},"params":{"a":[1.0]},`+
				`"tasks":[{"task_id":"a","fails":[{"logical_date":"2023-08-05T00:00:00Z"}]},{"task_id":"b",`+
				`"upstream":["a"]}]`,
			`,"pools":{"p":1},"config":{"parallelism":2}`,
		),
	)
	f.Fuzz(func(t *testing.T, data []byte) {
		if s, err := Decode(data); err == nil {
			if decoded, err := Decode(Encode(s)); err != nil || !bytes.Equal(Encode(decoded), Encode(s)) {
				t.Errorf("%s does not round-trip: %v", Encode(s), err)
			}
		}
	})
}

func BenchmarkDecode(b *testing.B) {
	tasks := []string{`{"task_id":"t0"}`}
	for i := 1; i < MaxTasks; i++ {
		tasks = append(tasks, fmt.Sprintf(`{"task_id":"t%d","upstream":["t%d"],"retries":2}`, i, i-1))
	}
	for _, count := range []int{0, 200, MaxTasks} {
		data := buildScenarioJSON(
			airflow2, dailyDAGJSON+`,"timezone":"Asia/Seoul","tasks":[`+strings.Join(tasks[:count], ",")+`]`, "",
		)
		b.Run(fmt.Sprint(count, " tasks"), func(b *testing.B) {
			for b.Loop() {
				if _, err := Decode(data); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
