package template

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/dagtime/dagtime/engine/internal/scheduler"
)

// simulateDAGs simulates one day of 2.10. Each of dagKeys contains the JSON keys of one daily DAG.
func simulateDAGs(t testing.TB, events string, dagKeys ...string) *scheduler.Simulation {
	dags := make([]string, len(dagKeys))
	for i, keys := range dagKeys {
		dags[i] = fmt.Sprintf(
			`{"dag_id": "d%d", "schedule": "@daily", "start_date": "2024-03-04T00:00:00", %s}`,
			i,
			keys,
		)
	}
	return simulateScenario(
		t,
		fmt.Appendf(nil, `{"airflow": "2.10", "from": "2024-03-05T10:00:00Z", "until": "2024-03-05T12:00:00Z",
		"events": [%s], "dags": [%s]}`, events, strings.Join(dags, ",")),
	)
}

func newRunContext(history *scheduler.History, runIndex int) *Context {
	return NewContext(history, new(history.Runs.At(runIndex)))
}

// formatOutcome returns "error", or the text with «» for each unknown part.
func formatOutcome(result Result) (text string) {
	if result.Failure != nil {
		return "error"
	}
	for _, part := range result.ListParts() {
		if part.Tag != nil && !part.Tag.Reason.IsZero() {
			part.Text = "«»"
		}
		text += part.Text
	}
	return text
}

func TestOutcomeDependsOnTheDAGAndTheTask(t *testing.T) {
	const (
		imported = `"line": 1`
		unknown  = `{"__unknown__": true}`
		partial  = `"params": {"a": 1, "b": ` + unknown + `, "c": {"d": [2], "__unknown__": true}, "__unknown__": true}`
		macros   = `"user_defined_macros": {"ds": 1, "range": 2, "f": ` + unknown + `}`
		filters  = `"user_defined_filters": {"ds": ` + unknown + `, "f": ` + unknown + `}`
		trimming = `"jinja_environment_kwargs": {"trim_blocks": true, "lstrip_blocks": true}`
		override = `"params": {"a": 1, "b": 2}, "tasks": [{"task_id": "t", "params": {"a": 7%s}}]`
		operator = `"line": 1, "tasks": [{"task_id": "t",
			"attributes": {"table": "x", "owner": "me", "dt": "{{ ds }}"}}]`
	)
	for _, row := range [][3]string{
		{fmt.Sprintf(override, ""), "{{ params.a }}{{ params.b }}{{ task.params.a }}{{ dag.params.a }}", "7271"},
		{fmt.Sprintf(override, `, "__unknown__": true`), "{{ params.a }}{{ params.b }}", "7«»"},
		{partial, "{{ params.a }}{{ params.b }}{{ params.c.d }}{{ params.c.e }}{{ params['z'] }}", "1«»[2]«»«»"},
		{partial, "{{ params.get('z', 1) }}{{ 'a' in params }}", "«»True"},
		{partial, "{{ 'z' in params }}{{ params.z is defined }}", "«»«»"},
		{partial, "{{ params }}{{ params | length }}{{ params.keys() }}{{ params.c | tojson }}", "«»«»«»«»"},
		{imported, "{{ params.a }}", "error"},
		{imported, "{{ dag_run.conf['a'] }}", "error"},
		{imported, "{{ region }}", "error"},
		{imported, "{{ macros.plugin.f(ds) }}{{ task.sql }}{{ dag.owner }}{{ __unknown__ }}", "«»«»«»«»"},
		{`"catchup": true`, "{{ macros.plugin }}", "error"},
		{`"catchup": true`, "{{ task.sql }}", "error"},
		{operator, "{{ task.table }}{{ ti.task.table }}{{ task.owner }}{{ task.dt }}{{ task.queue }}", "xxme«»«»"},
		{operator + `, "unknown": ["tasks"]`, "{{ dag.task_ids }}{{ dag.get_task('z') }}{{ task.task_id }}", "«»«»t"},
		{operator + `, "caveats": [{"kind": "mapping", "subject": "t"}]`, "{{ ti.map_index }}", "«»"},
		{macros, "{{ ds }}{{ range }}{{ f(1) }}", "2024-03-042«»"},
		{`"user_defined_macros": ` + unknown, "{{ region }}{{ range(1) | list }}", "«»[0]"},
		{filters, "{{ ts | ds }}{{ 1 | f }}{{ 1 | abs }}", "«»«»1"},
		{filters, "{{ 1 | g }}", "error"},
		{`"template_undefined": "Undefined"`, "{{ dag_run.conf['a'] or ds }}{{ a }}{{ [] | first }}", "2024-03-04«»"},
		{`"template_undefined": "Undefined"`, "{{ a.b }}", "error"},
		{`"template_undefined": "ChainableUndefined"`, "{{ a.b['c'] | default(1) }}", "1"},
		{`"template_undefined": "DebugUndefined"`, "{{a}}", "{{ a }}"},
		{trimming, " {% if 1 %}\na\n {% endif %}\nb", "a\nb"},
		{`"jinja_environment_kwargs": {"variable_start_string": "[["}`, "{{ a", "«»"},
	} {
		context := newRunContext(simulateDAGs(t, "", row[0]).DAGs[0], 0)
		if actual := formatOutcome(Compile(row[1]).Render(context)); actual != row[2] {
			t.Errorf("%s with %s: expected %q, got %q", row[1], row[0], row[2], actual)
		}
	}
}

func TestMissingKeyOfATriggeredRunIsUnknown(t *testing.T) {
	history := simulateDAGs(t, `{"at": "2024-03-05T11:00:00Z", "do": "trigger", "dag_id": "d0"}`, `"line": 1`).DAGs[0]
	source := "{{ dag_run.conf['a'] }}{{ params.a }}{{ dag_run.conf.get('a', 1) }}{{ params.a | default(2) }}"
	if actual := formatOutcome(Compile(source).Render(newRunContext(history, 1))); actual != "«»«»12" {
		t.Errorf("got %q", actual)
	}
}

func TestValuesThatDependOnUnknownKeysAreUnknown(t *testing.T) {
	sim := simulateScenario(
		t,
		[]byte(`{"airflow": "2.10", "from": "2024-03-05T10:00:00Z", "until": "2024-03-05T12:00:00Z",
		"dags": [{"line": 1, "start_date": "2024-03-04T00:00:00", "unknown": ["dag_id", "schedule"]}],
		"events": [{"at": "2024-03-05T11:00:00Z", "do": "trigger", "dag_id": "my_dag"}]}`),
	)
	source := "{{ ds }}{{ data_interval_start | ds }}{{ dag_run.data_interval_end | ds }}" +
		"{{ ti.dag_id }}{{ dag.dag_id }}"
	if actual := formatOutcome(Compile(source).Render(newRunContext(sim.DAGs[0], 0))); actual != "2024-03-05«»«»«»«»" {
		t.Errorf("got %q", actual)
	}
}

func TestScenarioTemplateRendersInTheTaskThatHasIt(t *testing.T) {
	const source = "{{ task.task_id }} {{ params.a }} {{ macros.datetime.now().minute }}"
	sim := simulateDAGs(t, "", `"catchup": true`, `"tasks": [{"task_id": "first"},
		{"task_id": "second", "upstream": ["first"], "params": {"a": 5}, "templates": ["`+source+`"]}]`)
	for dagIndex, expected := range []string{"«»", "second 5 1"} {
		if actual := formatOutcome(Compile(source).Render(newRunContext(sim.DAGs[dagIndex], 0))); actual != expected {
			t.Errorf("DAG %d: expected %q, got %q", dagIndex, expected, actual)
		}
	}
}

func TestNativeTemplateReportsLiterals(t *testing.T) {
	context := newRunContext(simulateDAGs(t, "", `"render_template_as_native_obj": true`).DAGs[0], 0)
	for source, expected := range map[string]bool{
		"{{ ds }}": false, "2024-10-10": false, "x{{ ds }}": false, "{{ ds_nodash }}": true, "['{{ ds }}']": true,
	} {
		if Compile(source).Render(context).IsLiteral != expected {
			t.Errorf("%s: expected IsLiteral to be %v", source, expected)
		}
	}
}

func TestStepLimitFailureIsCached(t *testing.T) {
	compiled := Compile("{% for i in range(9999) %}{% for j in range(9999) %}{% endfor %}{% endfor %}")
	first, second := compiled.Render(newTestContext(t, "2.10")), compiled.Render(newTestContext(t, "2.10"))
	if first.Steps == 0 || second.Steps != 0 || second.Failure == nil || !second.Failure.Limit {
		t.Errorf("first: %+v, second: %+v", first, second)
	}
}

func TestTagsHaveValuesPositionsAndDateFlags(t *testing.T) {
	const source = "😀{% set d = ds %}{{ var.value.a }}{{ d }} {{ 1 }}" +
		"{% for i in [0, 1] %}{{ macros.ds_add(d, i) }}{% endfor %}"
	result := Compile(source).RenderTags(newTestContext(t, "2.10"))
	var actual []string
	for _, tag := range result.Tags {
		actual = append(actual, fmt.Sprint(tag.Start, " ", result.Text[tag.TextStart:tag.TextEnd], " ", tag.IsDate))
	}
	expected := []string{
		"18 {{ var.value.a }} false", "35 2023-07-31 true", "43 1 false", "71 2023-07-31 true", "71 2023-08-01 true",
	}
	if !slices.Equal(actual, expected) {
		t.Errorf("expected %q, got %q", expected, actual)
	}
}

func TestExcerptKeepsTheDates(t *testing.T) {
	const columns = "SELECT user_id, country, amount,\n  currency, channel\nFROM sales\n"
	const query = columns + "WHERE dt >= '{{ ds }}'\n  AND dt < '{{ next_ds }}' ORDER BY 1"
	const padded = " a\n  {{ ds }}\n"
	for source, expected := range map[string]string{
		padded:                  "a 2023-07-31",
		query:                   "… dt >= '2023-07-31' AND dt < '2023-08-01' …",
		columns:                 "SELECT user_id, country, amount, currency, chann…",
		strings.Repeat("한", 20): strings.Repeat("한", 16) + "…",
	} {
		if actual := Compile(source).RenderTags(newTestContext(t, "2.10")).Excerpt(48); actual != expected {
			t.Errorf("expected %q, got %q", expected, actual)
		}
	}
}

func TestDateExpressionsAreDistinctAndOrderedByUse(t *testing.T) {
	dag := simulateDAGs(t, "", `"tasks": [{"task_id": "a", "templates": ["{{ ts }} {{ds}} {{next_ds}} {{ params.a }}"]},
		{"task_id": "b", "templates": ["x {{ next_ds }} {% if 1 %}{{ prev_ds }}{% endif %}"]}]`).DAGs[0].Versions[0].DAG
	expected := []Source{{"{{ next_ds }}", &dag.Tasks[0]}, {"{{ ts }}", &dag.Tasks[0]}}
	if actual := (DateTagCache{}).ListMostUsed(dag, 3); !slices.Equal(actual, expected) {
		t.Errorf("expected %v, got %v", expected, actual)
	}
}
