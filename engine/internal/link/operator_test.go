package link

import (
	"slices"
	"testing"

	"github.com/dagtime/dagtime/engine/scenario"
)

func (m generator) drawOperator() object {
	class := drawOneOf(m, scenario.OperatorClasses...)
	states := map[string]any{"allowed_states": "success", "failed_states": "failed", "skipped_states": "queued"}
	o, required := object{"class": class}, []string{"class", "target_upper"}
	for _, argument := range class.ListArguments() {
		name := argument.Name
		switch argument.Kind {
		case scenario.TextArgument, scenario.DateTextArgument:
			o[name] = m.drawText()
		case scenario.FunctionArgument:
			o[name] = drawOneOf(
				m, m.drawText(), "lambda a, **b: (a, 'ａ')", "lambda a, b=1: a  # c", "lambda: [1, 2]", "lambda: 1, 2",
				"def f(ds):\n    return ds", "lambda: (1)",
			)
		case scenario.BoolArgument:
			o[name] = m.drawBool()
		case scenario.SecondsArgument:
			o[name] = m.drawInt(0, 1e6)
		case scenario.DeltaArgument:
			o[name] = m.drawDelta()
		case scenario.TimeArgument:
			o[name] = drawOneOf(m, "00:00", "23:59:59", "09:30[Asia/Seoul]")
			if class != scenario.TimeSensor && m.drawBool() {
				o[name] = drawOneOf(m, "2024-11-03T01:30:00[America/New_York]", "2024-01-01")
			}
		case scenario.NamesArgument:
			o[name] = m.drawList(0, 2, m.drawText)
		case scenario.StatesArgument:
			o[name] = []any{states[name]}
		case scenario.WeekDaysArgument:
			o[name] = m.drawList(1, 3, func() any { return drawOneOf(m, scenario.WeekDayNames...) })
		}
		switch {
		case argument.IsRequired:
			required = append(required, name)
		case name == "mode":
			o[name] = drawOneOf(m, "poke", "reschedule")
		case name == "logical_date" && m.drawBool():
			o[name] = nil
		}
	}
	delete(o, drawOneOf(m, "execution_delta", "execution_date_fn"))
	return m.drawSubset(o, required...)
}

// addBehavior adds random operator, mapping, setup and teardown keys to task.
func (m generator) addBehavior(task object, ids []string) {
	if m.drawBool() {
		return
	}
	operator := m.drawOperator()
	task["operator"] = operator
	switch operator["class"] {
	case scenario.BranchPythonOperator:
		task["assume"] = ids[:m.drawInt(0, len(ids))]
	case scenario.ShortCircuitOperator, scenario.PythonOperator:
		task["assume"] = []string{drawOneOf(m, scenario.AssumeRun, scenario.AssumeSkip)}
	}
	task["mapped_count"] = drawOneOf[any](m, nil, 0, 3)
	switch {
	case m.drawBool():
		task["is_teardown"], task["on_failure_fail_dagrun"] = true, m.drawBool()
	case task["task_id"] == ids[len(ids)-1]: // It has no downstream task, whose trigger_rule could be invalid.
		task["is_setup"] = true
	}
}

func (m generator) drawAssetCondition(depth int) any {
	if depth == 0 {
		return m.drawText()
	}
	drawOperand := func() any { return m.drawAssetCondition(m.drawInt(0, depth-1)) }
	return object{drawOneOf(m, "any", "all"): m.drawList(1, drawOneOf(m, 3, 3, 10), drawOperand)}
}

func parseTaskPairs(extra ...Pair) *ParseResult {
	base := []Pair{{"airflow", "3.4"}, {"schedule", "None"}, {"tasks", "a >> b"}}
	base = slices.DeleteFunc(base, func(pair Pair) bool {
		return slices.ContainsFunc(extra, func(other Pair) bool { return other.Key == pair.Key })
	})
	return Parse(append(base, extra...), 0)
}

func TestPastedPythonIsCanonicalized(t *testing.T) {
	for _, c := range [][3]string{
		{"task.a.operator", "latestonlyoperator", "LatestOnlyOperator()"},
		{"task.a.operator", "operators.DummyOperator(),", "EmptyOperator()"},
		{"task.a.operator", "S3KeySensor(timeout=60 * 60)", "BaseSensorOperator(timeout=3600)"},
		{
			"task.a.operator",
			"wait = ExternalTaskSensor(\r\n  external_task_id=‘x’,  # upstream\r\n  external_dag_id='up',\r\n" +
				"  failed_states=[State.FAILED], execution_delta=None, timeout=timedelta(hours=1),\r\n)",
			`ExternalTaskSensor(external_dag_id="up", external_task_id="x", failed_states=["failed"], timeout=3600)`,
		},
		{
			"task.a.operator", "TimeSensorAsync(target_time=datetime.time(hour=9))",
			"TimeSensor(target_time=time(9, 0), deferrable=True)",
		},
		{
			"task.a.operator", "DayOfWeekSensor(week_day={WeekDay.MONDAY, 'friday'})",
			`DayOfWeekSensor(week_day=["Monday", "Friday"])`,
		},
		{
			"task.a.operator",
			"TriggerDagRunOperator(trigger_dag_id='x', execution_date=pendulum.datetime(2024, 1, 2, tz='Asia/Seoul'))",
			`TriggerDagRunOperator(trigger_dag_id="x", logical_date="2024-01-01T15:00:00Z")`,
		},
		{
			"task.a.operator", "ShortCircuitOperator(python_callable=lambda ds, **_: ds > '2024',)",
			"ShortCircuitOperator(python_callable=lambda ds, **_: ds > '2024')",
		},
		{"schedule", `Dataset("a") | Dataset("b") & Asset.ref(name="c")`, `Asset("a") | (Asset("b") & Asset("c"))`},
		{"schedule", `(Asset("a") | Asset("b")) & Asset("c")`, `(Asset("a") | Asset("b")) & Asset("c")`},
		{"schedule", `[AssetAny(Asset("a"), Asset("b"))]`, `Asset("a") | Asset("b")`},
		{
			"schedule", `AssetTriggeredTimetable([Asset("a")], batch_asset_events=True)`,
			`AssetTriggeredTimetable(assets=Asset("a"), batch_asset_events=True)`,
		},
		{
			"schedule",
			`DatasetOrTimeSchedule(timetable=CronTriggerTimetable("@daily", timezone="UTC"), datasets=Dataset("a"))`,
			`AssetOrTimeSchedule(timetable=CronTriggerTimetable("@daily", timezone="UTC"), assets=[Asset("a")])`,
		},
	} {
		result := parseTaskPairs(Pair{c[0], c[1]})
		if result.Errors != nil || result.Canonical[c[0]] != c[2] {
			t.Errorf("%s: got %s %v, expected %s", c[1], result.Canonical[c[0]], result.Errors, c[2])
			continue
		}
		checkRoundTrip(t, result.Scenario)
	}
}

func TestInvalidOperatorInputNamesCause(t *testing.T) {
	const key, sensor = "task.a.operator", "ExternalTaskSensor(external_dag_id='x', "
	for _, c := range []struct {
		pair    Pair
		id, fix string
	}{
		{Pair{key, "EmptyOperator(task_id='a', retries=2)"}, "operator.task_arguments", "EmptyOperator()"},
		{Pair{key, "S3KeySensor(bucket_key='k')"}, "operator.task_arguments", "BaseSensorOperator()"},
		{Pair{key, "PythonOperator(python_callable=f)"}, "operator.expected_function", "PythonOperator()"},
		{Pair{key, "LatestOnlyOperater()"}, "scenario.not_one_of", "LatestOnlyOperator()"},
		{Pair{key, "EmptyOperator("}, "typed.not_python", ""},
		{Pair{key, "'x'"}, "operator.expected_call", ""},
		{Pair{key, "TimeSensor(time(9))"}, "operator.needs_keyword", ""},
		{Pair{key, "TimeSensor(target_time=time(24))"}, "operator.expected_time", ""},
		{Pair{key, "TimeSensor(target_time=datetime(2024, 1, 1))"}, "operator.needs_time_of_day", ""},
		{Pair{key, "BranchDateTimeOperator()"}, "operator.needs_bound", ""},
		{Pair{key, "ExternalTaskSensor()"}, "scenario.missing", ""},
		{Pair{key, "ExternalTaskSensor(external_dag_id=DAG_ID)"}, "operator.expected_string", ""},
		{Pair{key, sensor + "timout=1)"}, "scenario.misspelt_key", ""},
		{Pair{key, sensor + "mode='wait')"}, "scenario.not_one_of", ""},
		{Pair{key, sensor + "allowed_states=['skipped'])"}, "scenario.not_one_of", ""},
		{Pair{key, sensor + "failed_states=['success'])"}, "operator.repeated_state", ""},
		{Pair{key, sensor + "execution_delta=1, execution_date_fn=lambda d: d)"}, "operator.exclusive_keys", ""},
		{Pair{"task.a.assume", "b"}, "operator.assume_needs_function", ""},
		{Pair{"task.a.on_failure_fail_dagrun", "true"}, "operator.needs_teardown", ""},
		{Pair{"task.a.mapped_count", "2001"}, "scenario.out_of_range", ""},
		{
			Pair{"schedule", `AssetTriggeredTimetable(Asset("a") & Asset("b"), batch_asset_events=False)`},
			"operator.needs_batching", "",
		},
	} {
		errors := parseTaskPairs(c.pair).Errors
		if len(errors) != 1 || errors[0].Field != c.pair.Key || errors[0].Message.ID != c.id ||
			c.fix != "" && !slices.Equal(errors[0].Fixes, []string{c.fix}) {
			t.Errorf("%s: got %v, expected %s with the fix %q", c.pair.Value, errors, c.id, c.fix)
		}
	}
}

func TestRulesAcrossKeysAreChecked(t *testing.T) {
	andTime := `AssetAndTimeSchedule(timetable=CronTriggerTimetable("@daily", timezone="UTC"), assets=Asset("a"))`
	for id, pairs := range map[string][]Pair{
		"operator.setup_trigger_rule":  {{"task.a.is_setup", "true"}, {"task.b.trigger_rule", "all_done"}},
		"operator.assume_unknown_task": {{"task.a.operator", "BranchPythonOperator"}, {"task.a.assume", "c"}},
		"operator.exclusive_keys":      {{"task.a.is_setup", "true"}, {"task.a.is_teardown", "true"}},
		"operator.too_many_instances":  {{"task.a.mapped_count", "2000"}},
		"scenario.not_in_version":      {{"airflow", "3.3"}, {"schedule", andTime}},
	} {
		if errors := parseTaskPairs(pairs...).Errors; len(errors) != 1 || errors[0].Message.ID != id {
			t.Errorf("%v: got %v, expected %s", pairs, errors, id)
		}
	}
}
