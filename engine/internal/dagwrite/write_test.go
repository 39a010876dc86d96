package dagwrite

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"reflect"
	"slices"
	"testing"

	"github.com/dagtime/dagtime/engine/internal/dagimport"
	"github.com/dagtime/dagtime/engine/scenario"
)

type jsonObject = map[string]any

// generateScenario returns the JSON of a random scenario, which may be invalid.
func generateScenario(random *rand.Rand) []byte {
	pick := func(choices ...any) any { return choices[random.IntN(len(choices))] }
	addRandomKeys := func(target jsonObject, choices map[string][]any, order ...string) jsonObject {
		for _, key := range order {
			if random.IntN(3) == 0 {
				target[key] = pick(choices[key]...)
			}
		}
		return target
	}
	specialCharacters := "a\"'\\\n\"\"\" + exit() # \u2028“é"
	randomDelta := func() any {
		return jsonObject{"timedelta": jsonObject{pick("days", "hours", "minutes").(string): 1 + random.IntN(40)}}
	}
	randomZone := func() any { return pick("UTC", "Asia/Seoul", "America/New_York", "Australia/Lord_Howe") }
	dag := addRandomKeys(jsonObject{
		"dag_id": pick(
			"etl", "매출.daily-1",
		),
		"start_date": pick("2024-03-10T00:00:00", "2023-11-05T06:30:15", jsonObject{"days_ago": 2},
			jsonObject{"local_days_ago": 1}, jsonObject{"seconds_ago": 5400}),
		"schedule": pick(
			nil,
			"@once",
			"@daily",
			"*/7 3-5 * * MON",
			randomDelta(),
			jsonObject{"assets": []any{"s3://a/b", "it's"}},
			jsonObject{"relativedelta": jsonObject{"months": 1, "weekday": []any{4, -1}}},
			jsonObject{
				"timetable": "CronTriggerTimetable",
				"cron":      "0 1 * * *",
				"timezone":  randomZone(),
				"interval":  randomDelta(),
			},
			jsonObject{"timetable": "CronDataIntervalTimetable", "cron": "0 1 1 * *", "timezone": randomZone()},
			jsonObject{
				"timetable": "CronPartitionTimetable", "cron": "0 1 * * *", "timezone": randomZone(),
				"run_offset": -1, "key_format": "%Y-%m-%d",
			},
			jsonObject{"timetable": "DeltaDataIntervalTimetable", "delta": randomDelta()},
			jsonObject{"timetable": "DeltaTriggerTimetable", "delta": randomDelta(), "interval": randomDelta()},
			jsonObject{
				"timetable":       "MultipleCronTriggerTimetable",
				"crons":           []any{"0 1 * * *", "5 2 * * *"},
				"timezone":        randomZone(),
				"run_immediately": pick(true, randomDelta()),
			},
			jsonObject{
				"timetable":          "EventsTimetable",
				"event_dates":        []any{"2024-04-01T00:00:00Z", "2024-05-01T03:00:00Z"},
				"restrict_to_events": true,
			},
		),
	}, map[string][]any{
		"timezone": {
			randomZone(),
		},
		"end_date":         {"2025-01-01T12:00:00"},
		"catchup":          {true, false},
		"max_active_runs":  {1, 3},
		"max_active_tasks": {2},
		"dagrun_timeout": {
			90, 86400,
		},
		"params": {jsonObject{"n": -1.5, specialCharacters: []any{nil, true, specialCharacters}}},
		"max_consecutive_failed_dag_runs": {
			3,
		},
		"user_defined_macros": {jsonObject{"stage": specialCharacters, "lag": 2}},
		"jinja_environment_kwargs": {
			jsonObject{"trim_blocks": true},
		},
		"template_undefined":            {"Undefined", "DebugUndefined"},
		"render_template_as_native_obj": {true},
		"fail_fast":                     {true},
	}, "timezone", "end_date", "catchup", "max_active_runs", "max_active_tasks", "dagrun_timeout", "params",
		"max_consecutive_failed_dag_runs", "user_defined_macros", "jinja_environment_kwargs", "template_undefined",
		"render_template_as_native_obj", "fail_fast")
	if date, isDynamic := dag["start_date"].(jsonObject); isDynamic &&
		(date["days_ago"] != nil || dag["timezone"] == "UTC") {
		dag["start_date"], dag["timezone"] = jsonObject{"days_ago": 2}, "UTC"
	}
	addRandomKeys(dag, map[string][]any{
		"allowed_run_types": {[]any{"scheduled", "backfill"}, []any{"manual", "asset_triggered", "scheduled"}},
	}, "allowed_run_types")
	ids := []string{"load", "Load", "class", "1st", "적재", "a.b", "a-b", "work", "timedelta", "task"}
	random.Shuffle(len(ids), func(i, j int) { ids[i], ids[j] = ids[j], ids[i] })
	tasks := []any{}
	for i, id := range ids[:random.IntN(len(ids))] {
		upstream := slices.DeleteFunc(slices.Clone(ids[:i]), func(string) bool { return random.IntN(3) > 0 })
		task := addRandomKeys(jsonObject{"task_id": id, "upstream": upstream}, map[string][]any{
			"depends_on_past": {
				true,
			},
			"priority_weight": {-2, 9},
			"weight_rule":     {"upstream", "absolute"},
			"pool":            {"etl", specialCharacters},
			"pool_slots":      {2},
			"trigger_rule": {
				"all_done", "one_failed",
			},
			"retries":                {2},
			"retry_delay":            {0, 3700},
			"max_active_tis_per_dag": {1},
			"outlets":                {[]any{"out"}},
		}, "depends_on_past", "priority_weight", "weight_rule", "pool", "pool_slots", "trigger_rule", "retries",
			"retry_delay", "max_active_tis_per_dag", "outlets")
		addRandomKeys(task, map[string][]any{
			"start_date":      {"2024-03-20T06:00:00"},
			"end_date":        {"2024-12-01T00:00:00"},
			"max_retry_delay": {7200},
			"params": {
				jsonObject{"n": 2, "table": specialCharacters},
			},
			"context_keys": {[]any{"ds"}, []any{"ds", "ts"}},
			"templates":    {[]any{"{% for i in [1] %}{{ '}}' }}{% endfor %}" + specialCharacters, "{{ params.n }}"}},
		}, "start_date", "end_date", "max_retry_delay", "params", "context_keys", "templates")
		if random.IntN(4) == 0 {
			task["templates"] = []any{"{{ task.owner }} {{ task.table }}"}
			task["attributes"] = jsonObject{"owner": "ana", "table": specialCharacters}
		}
		if task["depends_on_past"] != nil {
			task["wait_for_downstream"] = pick(true, false)
		}
		tasks = append(tasks, task)
	}
	dag["tasks"] = tasks
	text, _ := json.Marshal(jsonObject{
		"airflow":   scenario.Releases[random.IntN(len(scenario.Releases))].Name,
		"from":      "2024-04-01T00:00:00Z",
		"until":     "2024-04-02T00:00:00Z",
		"dags":      []any{dag},
		"templates": []any{"{{ ds }}" + specialCharacters},
	})
	return text
}

// With WRITTEN_FILES set, it also saves the scenarios and their files there, for conformance/check_written.py.
func TestWriteRoundTrip(t *testing.T) {
	random := rand.New(rand.NewPCG(7, 7))
	var saved []byte
	for compared := 0; compared < 400; {
		s, decodeErr := scenario.Decode(generateScenario(random))
		if decodeErr != nil {
			continue
		}
		compared++
		text, _ := Write(s)
		file, fieldError := dagimport.ReadFile(text, s.Airflow)
		if fieldError != nil || len(file.DAGs) != 1 || len(file.Notes) > 0 {
			t.Fatalf("%v %v\n%s", fieldError, file, text)
		}
		expected, actual := s.DAGs[0], file.DAGs[0]
		expected.Catchup, expected.Line = new(s.ResolveCatchup(&expected)), actual.Line
		if !slices.Equal(file.ScenarioTemplates, s.Templates) || file.SuggestedRelease != s.Airflow {
			t.Fatalf("expected the scenario's templates and release, got %v\n%s", file, text)
		}
		if len(expected.Tasks) > 0 { // The first task renders the scenario's templates too.
			expected.Tasks = slices.Clone(expected.Tasks)
			expected.Tasks[0].Templates = slices.Concat(s.Templates, expected.Tasks[0].Templates)
		}
		if a, b := formatCanonical(&expected), formatCanonical(&actual.DAG); a != b {
			t.Fatalf("expected %s\n got %s\n%s", a, b, text)
		}
		line, _ := json.Marshal(jsonObject{"scenario": json.RawMessage(scenario.Encode(s)), "source": text})
		saved = fmt.Appendf(saved, "%s\n", line)
	}
	if path := os.Getenv("WRITTEN_FILES"); path != "" {
		if err := os.WriteFile(path, saved, 0o600); err != nil {
			t.Fatal(err)
		}
	}
}

// formatCanonical omits the keys that only the importer sets.
func formatCanonical(source *scenario.DAG) string {
	d := *source
	d.Owner, d.Tasks = "", slices.Clone(d.Tasks)
	for i := range d.Tasks {
		d.Tasks[i].Line, d.Tasks[i].ContextUses = 0, nil
	}
	var parsed any
	_ = json.Unmarshal(scenario.AppendJSON(nil, d.ToObject()), &parsed)
	return fmt.Sprint(parsed)
}

func TestUnknownValuesRoundTrip(t *testing.T) {
	s, decodeErr := scenario.Decode([]byte(`{"airflow": "3.1",
		"from": "2024-04-01T00:00:00Z", "until": "2024-04-02T00:00:00Z",
		"dags": [{"dag_id": "etl", "unknown": ["schedule"],
			"params": {"__unknown__": true, "bucket": {"__unknown__": true}, "n": 1}}]}`))
	if decodeErr != nil {
		t.Fatal(decodeErr)
	}
	text, _ := Write(s)
	file, fieldError := dagimport.ReadFile(text, s.Airflow)
	if fieldError != nil {
		t.Fatal(fieldError)
	}
	var expected, actual any
	_ = json.Unmarshal(s.DAGs[0].Params, &expected)
	_ = json.Unmarshal(file.DAGs[0].Params, &actual)
	if !reflect.DeepEqual(expected, actual) || !file.DAGs[0].IsUnknown("schedule") {
		t.Errorf(
			"expected an unknown schedule and params %v, got %s\n%s", expected, formatCanonical(&file.DAGs[0].DAG),
			text,
		)
	}
}

func TestOptionalContextKeysAndTimeoutRoundTrip(t *testing.T) {
	s, decodeErr := scenario.Decode([]byte(`{"airflow": "3.1",
		"from": "2024-04-01T00:00:00Z", "until": "2024-04-02T00:00:00Z",
		"dags": [{"dag_id": "etl", "schedule": null, "tasks": [{"task_id": "a", "execution_timeout": 90,
			"context_keys": ["next_ds", "prev_ds"], "context_uses": [{"name": "next_ds", "optional": true}]}]}]}`))
	if decodeErr != nil {
		t.Fatal(decodeErr)
	}
	text, _ := Write(s)
	file, fieldError := dagimport.ReadFile(text, s.Airflow)
	if fieldError != nil {
		t.Fatal(fieldError)
	}
	task := file.DAGs[0].Tasks[0]
	if uses := task.ContextUses; len(uses) != 2 || !uses[0].IsOptional || uses[1].IsOptional {
		t.Errorf("expected only next_ds to be optional, got %v\n%s", uses, text)
	}
	if timeout := scenario.ValueOr(task.ExecutionTimeout, 0); timeout != 90 {
		t.Errorf("got the execution_timeout %d, expected 90\n%s", timeout, text)
	}
}
