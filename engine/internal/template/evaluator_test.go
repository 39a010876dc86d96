package template

import (
	"fmt"
	"strings"
	"testing"

	"github.com/dagtime/dagtime/engine/internal/scheduler"
	"github.com/dagtime/dagtime/engine/internal/tz"
	"github.com/dagtime/dagtime/engine/scenario"
)

// newEvalRequest returns a request for a run whose logical date is Monday, 2024-03-04 in both releases.
func newEvalRequest(t testing.TB, release string) scheduler.EvalRequest {
	history := simulateScenario(t, []byte(`{"airflow": "`+release+`", "from": "2024-03-04T00:00:00Z",
		"until": "2024-03-06T00:00:00Z", "dags": [{"dag_id": "d", "schedule": "@daily", "catchup": true,
		"start_date": "2024-03-04T00:00:00", "params": {"day": 4},
		"user_defined_macros": {"shift": {"__function__": "lambda d, days=1: d.add(days=days)"}},
		"user_defined_filters": {"ds": {"__function__": "def f(d):\n return d.strftime(format='%d', x=1)"},
			"day": {"__function__": "lambda d: d.day"}}}]}`)).DAGs[0]
	return scheduler.EvalRequest{
		History: history, Run: new(history.Runs.At(0)), Now: tz.Instant(tz.Date(2024, 3, 9) + tz.Hour),
	}
}

func TestMacroStateDoesNotLeakBetweenRenderings(t *testing.T) {
	history := simulateScenario(t, []byte(`{"airflow": "2.10", "from": "2024-03-04T00:00:00Z",
		"until": "2024-03-06T00:00:00Z", "dags": [{"dag_id": "d", "schedule": "@daily",
		"start_date": "2024-03-04T00:00:00", "params": {"items": []}, "tasks": [{"task_id": "a"}],
		"user_defined_macros": {"items": [],
			"counter": {"__function__": "SEEN = {'n': [0]}\ndef f():\n SEEN['n'][0] += 1\n return SEEN['n'][0]"},
			"default": {"__function__": "def f(seen=[]):\n seen.append(1)\n return len(seen)"},
			"local": {"__function__": "A = [(1, [2])]\ndef f():\n b = list(A)\n b.append(1)\n return len(b)"},
			"push": {"__function__": "lambda items: items.append(1) or len(items)"}}}]}`)).DAGs[0]
	context := NewContext(history, new(history.Runs.At(0)))
	for source, expected := range map[string]string{
		"{{ counter() }}{{ counter() }}":           "{{ counter() }}{{ counter() }}",
		"{{ default() }}":                          "{{ default() }}",
		"{{ local() }}{{ local() }}":               "22",
		"{{ push(items) }}{{ push(items) }}":       "12",
		"{{ push(params['items']) }}":              "1",
		"{% do items.append(1) %}{{ items[-2:] }}": "[1]",
	} {
		for _, c := range []*Context{context.ForTask(context.Task), context.ForTask(context.Task), context, context} {
			if actual := Compile(source).Render(c).Text; actual != expected {
				t.Errorf("%s: got %q, expected %q", source, actual, expected)
			}
		}
	}
}

func describeEvalResult(kind scheduler.EvalKind, result scheduler.EvalResult) string {
	if result.Status != scheduler.EvalReturned {
		return map[scheduler.EvalStatus]string{
			scheduler.EvalUnknown: "unknown", scheduler.EvalRaisedSkip: "skip",
			scheduler.EvalRaisedError: "error", scheduler.EvalRaisedFail: "fail",
		}[result.Status]
	}
	if kind == scheduler.EvalCondition {
		return fmt.Sprint(result.IsTruthy)
	}
	parts := result.TaskIDs
	for _, date := range result.Dates {
		parts = append(parts, string(tz.Wall(tz.Floor(date, tz.Second)).Append(nil)))
	}
	return strings.Join(parts, ",") + result.Text
}

func TestEvaluateRequest(t *testing.T) {
	const branch, condition, dateFunction = scheduler.EvalBranch, scheduler.EvalCondition, scheduler.EvalExecutionDate
	// A "|" in expected separates the results of Airflow 2.10 and 3.1.
	cases := []struct {
		kind             scheduler.EvalKind
		source, expected string
	}{
		{condition, "lambda logical_date, other=1: logical_date.weekday() == 0", "true"},
		{condition, "lambda **context: context['params']['day'] == 5", "false"},
		{condition, "lambda **context: context['execution_date']", "true|error"},
		{condition, "lambda execution_date=None: execution_date", "true|false"},
		{condition, "lambda dag_run: dag_run.execution_date", "true|error"},
		{condition, "lambda missing: 1", "error"},
		{condition, "lambda: datetime.now().day == 9", "true"},
		{condition, "lambda: datetime.now().microsecond > 500000", "unknown"},
		{condition, "lambda ti: ti.xcom_pull('a')", "unknown"},
		{condition, "lambda var: var['value'].flag", "unknown"},
		{condition, "def f(ti):\n ti.xcom_push('a', 1)\n return 0", "false"},
		{condition, "def f():\n while True: pass", "unknown"},
		{condition, "lambda: (", "unknown"},
		{condition, "", "unknown"},
		{branch, "lambda: get_current_context()['ds']", "2024-03-04"},
		{branch, "def g(ds, **rest): return [ds, 'b']\nlambda **context: g(**context)", "2024-03-04,b"},
		{branch, "op_args = ['{{ ds }}']\nop_kwargs = {'ds': 'x'}\nlambda a, ds: (a, ds)", "2024-03-04,x"},
		{branch, "op_kwargs = {'a': '{{ var.value.x }}'}\nlambda a: 'b'", "b"},
		{branch, "op_args = [1]\nlambda ds: 'b'", "error"},
		{branch, "lambda: None", ""},
		{branch, "lambda: True", "error"},
		{scheduler.EvalCallable, "def f(): raise AirflowSkipException", "skip"},
		{scheduler.EvalCallable, "from airflow import exceptions as e\ndef f(): raise e.AirflowFailException", "fail"},
		{dateFunction, "lambda d: [d, d - timedelta(hours=1)]", "2024-03-04T00:00:00,2024-03-03T23:00:00"},
		{dateFunction, "lambda logical_date, **context: logical_date", "2024-03-04T00:00:00"},
		{dateFunction, "lambda d, context: context['data_interval_end']", "2024-03-05T00:00:00|2024-03-04T00:00:00"},
		{dateFunction, "lambda d: d.naive()", "unknown"},
		{scheduler.RenderDate, "{{ logical_date.add(hours=2) }}", "2024-03-04T02:00:00"},
		{scheduler.RenderDate, "2024-01-01T09:00:00+09:00", "2024-01-01T00:00:00"},
		{scheduler.RenderDate, "{{ var.value.date }}", "unknown"},
		{scheduler.RenderText, "{{ macros.datetime.now().strftime('%H.%f') }}", "01.??????"},
		{scheduler.RenderText, "{{ shift(logical_date, days=2) | day }}", "6"},
		{scheduler.RenderText, "{{ logical_date | ds }}", "error"},
		{scheduler.RenderText, "{{ ds", "error"},
	}
	for releaseIndex, release := range []string{"2.10", "3.1"} {
		request, evaluator := newEvalRequest(t, release), &Evaluator{}
		for _, c := range cases {
			request.Kind, request.Source = c.kind, c.source
			alternatives := strings.Split(c.expected, "|")
			expected := alternatives[min(releaseIndex, len(alternatives)-1)]
			if result := evaluator.Evaluate(request); describeEvalResult(c.kind, result) != expected {
				t.Errorf("%s on %s: expected %s, got %+v", c.source, release, expected, result)
			}
		}
	}
}

func TestEvaluateNativeArguments(t *testing.T) {
	request := newEvalRequest(t, "3.1")
	request.Run.Version.DAG.RenderTemplateAsNativeObj, request.Kind = true, scheduler.EvalCondition
	cases := map[string]string{"params.day > 4": "false", "params.day": "true", "ds": "unknown"}
	for argument, expected := range cases {
		request.Source = "op_args = ['{{ " + argument + " }}']\nlambda x: x"
		if actual := describeEvalResult(request.Kind, new(Evaluator).Evaluate(request)); actual != expected {
			t.Errorf("%s: expected %s, got %s", argument, expected, actual)
		}
	}
}

func TestEvaluateConfOfTriggeredRun(t *testing.T) {
	request := newEvalRequest(t, "3.1")
	request.Run.Version.DAG.File, request.Kind = "dag.py", scheduler.EvalCondition
	for _, source := range []string{"lambda dag_run: dag_run.conf.get('day')", "lambda params: params['day']"} {
		for _, isTriggered := range []bool{false, true} {
			request.Source, request.Run.IsTriggeredByOperator = source, isTriggered
			if result := new(Evaluator).Evaluate(request); (result.Status == scheduler.EvalUnknown) != isTriggered {
				t.Errorf("%s with IsTriggeredByOperator %t: got %+v", source, isTriggered, result)
			}
		}
	}
}

func TestRedactKeepsUsedFunctions(t *testing.T) {
	s, err := scenario.Decode([]byte(`{"airflow": "3.1", "from": "2024-03-04T00:00:00Z",
		"until": "2024-03-06T00:00:00Z", "dags": [{"dag_id": "d", "schedule": null,
		"params": {"day": "kept1", "token": "removed"},
		"user_defined_macros": {"a": {"__function__": "lambda: 'kept2'"}, "b": {"__function__": "lambda: 'removed'"}},
		"user_defined_filters": {"c": {"__function__": "lambda x: 'kept3'"},
			"d": {"__function__": "lambda: 'removed'"}},
		"tasks": [{"task_id": "t", "templates": ["{{ a() | c }}"], "operator": {"class": "ShortCircuitOperator",
			"python_callable": "lambda params: params['day']"}}]}]}`))
	if err != nil {
		t.Fatal(err)
	}
	dag := Redact(s).DAGs[0]
	text := string(dag.Params) + string(dag.UserDefinedMacros) + string(dag.UserDefinedFilters)
	if strings.Count(text, "kept") != 3 || strings.Contains(text, "removed") {
		t.Errorf("expected only the used values, got %s", text)
	}
}

func BenchmarkEvaluateExecutionDate(b *testing.B) {
	request, evaluator := newEvalRequest(b, "3.1"), &Evaluator{}
	request.Kind = scheduler.EvalExecutionDate
	request.Source = "from datetime import timedelta\nlambda d: d - timedelta(hours=1)"
	for b.Loop() {
		evaluator.Evaluate(request)
	}
}
