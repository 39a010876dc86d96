package template

import (
	"fmt"
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/dagtime/dagtime/engine/internal/conformancetest"
	"github.com/dagtime/dagtime/engine/scenario"
)

func TestRedactSourceKeepsOnlyExpressionsAndTheirStatements(t *testing.T) {
	for source, expected := range map[string][]string{
		"secret {{ds}} secret {{- '}}' -}}":                   {"{{ ds }}", "{{ '}}' }}"},
		"{# {{ secret }} #}{% raw %}{{ secret }}{% endraw %}": nil,
		"secret {{ ds": nil,
		"gs://{{ __unknown__ }}/{{ ts | custom }}":                {"{{ ts | custom }}"},
		"{% set key = 'secret' %}{% set d = ds %}{{ d }}{{ ts }}": {"{{ ts }}", "{% set d = ds %}{{ d }}"},
		"{% for i in [1] %}secret{{ i }}{% else %}secret{% endfor %}": {
			"{% for i in [1] %}{{ i }} {% endfor %}",
		},
		"{% if 1 %}secret{% elif 2 %}{{ ds }}{% else %}secret{% endif %}": {
			"{% if 1 %}{% elif 2 %}{{ ds }} {% else %}{% endif %}",
		},
		"{% if a == 'secret' %}secret{% endif %}": nil,
		"{% if next_ds %}secret{% endif %}{% macro m() %}secret{{ ds ~ next_ds }}{% endmacro %}{{ m() }}{{ ts }}": {
			"{{ ts }}", "{{ next_ds }}", "{{ ds }}",
		},
		"{% set l = [] %}{% do l.append(ds) %}{{ l }}": {
			"{% set l = [] %}{% do l.append(ds) %}{{ l }}",
		},
		"{% set n = namespace(a=0) %}{% for i in [1] %}{% set n.a = i %}{% endfor %}{{ n.a }}": {
			"{% set n = namespace(a=0) %}{% for i in [1] %}{% set n.a = i %}{% endfor %}{{ n.a }}",
		},
		"{% set q %}secret{{ ds }}{% endset %}{% set n = q | length %}{{ n }}": {"{% with %}{{ ds }} {% endwith %}"},
		"{% macro m(ds) %}secret{{ ds }}{% endmacro %}{{ m(1) }}{{ ds }}":      {"{{ ds }}"},
		"{% include 'secret.sql' %}{% from 'secret' import f %}{{ f() }}":      nil,
	} {
		if actual := RedactSource(source); !slices.Equal(actual, expected) {
			t.Errorf("%s: expected %q, got %q", source, expected, actual)
		}
	}
}

// Every retained tag must render as it does in the whole template, and redaction must be idempotent.
func TestRedactedReferenceTemplatesRenderTheSameValues(t *testing.T) {
	context, comparedCount := newTestContext(t, "2.10"), 0
	for _, source := range readReferenceTemplates(t) {
		originalValues := Compile(source).RenderTags(context)
		for _, redacted := range RedactSource(source) {
			if secondPass := RedactSource(redacted); !slices.Equal(secondPass, []string{redacted}) {
				t.Errorf("%s: %q is redacted again to %q", source, redacted, secondPass)
			}
			isAddedName := IsPlainDS(redacted) && strings.Contains(source, "{% macro")
			if originalValues.Failure != nil || originalValues.Unknown != nil || isAddedName ||
				strings.Contains(redacted, "{% with %}") {
				continue
			}
			result := Compile(redacted).RenderTags(context)
			if result.Failure != nil {
				t.Errorf("%s: %q fails", source, redacted)
			}
			for _, tag := range result.Tags {
				comparedCount++
				if !slices.ContainsFunc(originalValues.Tags, func(other Tag) bool { return other.Value == tag.Value }) {
					t.Errorf("%s: %q renders %q", source, redacted, tag.Value)
				}
			}
		}
	}
	if comparedCount < 500 {
		t.Errorf("compared only %d tags", comparedCount)
	}
}

func TestRedactKeepsOnlyTheValuesThatExpressionsRead(t *testing.T) {
	const template = "secret {{ params.db.host }} {{ params['n'] }} {{ params.get('m') }} " +
		"{{ ti.task.conf.a }} {{ env }}"
	original := simulateDAGs(
		t,
		`{"at": "2024-03-05T11:00:00Z", "do": "edit", "dag_id": "d0", "set": {"catchup": true}}`,
		`"line": 1, "params": {"db": {"host": "h", "password": "secret"}, "n": 1.0, "m": [1], "token": "secret"},
		"user_defined_macros": {"env": "prod", "key": "secret"},
		"tasks": [
			{"task_id": "a", "templates": ["`+template+`"], "params": {"n": 2, "other": "secret"},
				"attributes": {"conf": {"a": 3, "b": "secret"}, "sql": "secret"}},
			{"task_id": "b", "templates": ["secret"], "params": {"m": "secret"}, "attributes": {"sql": "secret"}}]`,
		`"params": {"typed": "kept"}`,
	).Scenario
	original.Templates = []string{"typed {{ ds }}", template}
	before := string(scenario.Encode(original))
	redacted := Redact(original)
	encoded := string(scenario.Encode(redacted))
	keepsTypedInput := strings.Contains(encoded, "kept") && redacted.Templates[0] == "typed {{ ds }}"
	if strings.Contains(encoded, "secret") || !keepsTypedInput {
		t.Errorf("got %s", encoded)
	}
	if string(scenario.Encode(original)) != before || !reflect.DeepEqual(Redact(redacted), redacted) {
		t.Error("Redact modifies its argument, or is not idempotent")
	}
	history := simulateScenario(t, []byte(encoded)).DAGs[0]
	for _, row := range []struct {
		taskIndex        int
		source, expected string
	}{
		{0, redacted.Templates[1], "h 2 [1] 3 prod"},
		{0, "{{ params.token }}{{ params.other }}{{ params.db.password }}{{ task.sql }}{{ key }}", "«»«»«»«»«»"},
		{1, "{{ params.m }}{{ params.n }}", "«»1.0"},
	} {
		context := newRunContext(history, 0).ForTask(&redacted.DAGs[0].Tasks[row.taskIndex])
		if actual := formatOutcome(Compile(row.source).Render(context)); actual != row.expected {
			t.Errorf("%s: expected %q, got %q", row.source, row.expected, actual)
		}
	}
}

func TestRedactOmitsSecretsThatExpressionsRead(t *testing.T) {
	const template = "{{ params.API_Token }} {{ params.db.password }} {{ params.db.host }} {{ params.logins }} " +
		"{{ params.max_tokens }} {{ task.headers }} {{ slack_webhook }}"
	original := simulateDAGs(t, "", `"line": 1, "user_defined_macros": {"slack_webhook": "hunter2"},
		"params": {"API_Token": "hunter2", "db": {"host": "h", "password": "hunter2"},
			"logins": [{"pwd": "hunter2"}], "max_tokens": 5},
		"tasks": [{"task_id": "a", "templates": ["`+template+`"],
			"attributes": {"headers": {"X-Api-Key": "hunter2"}}}]`,
	).Scenario
	encoded := scenario.Encode(Redact(original))
	if strings.Contains(string(encoded), "hunter2") {
		t.Errorf("got %s", encoded)
	}
	const expected = "«» «» h «» 5 «» «»"
	context := newRunContext(simulateScenario(t, encoded).DAGs[0], 0)
	if actual := formatOutcome(Compile(template).Render(context)); actual != expected {
		t.Errorf("expected %q, got %q", expected, actual)
	}
}

func BenchmarkRedact200Tasks(b *testing.B) {
	dag := scenario.DAG{Line: 1, Params: []byte(`{"a": 1, "b": 2}`)}
	for i := range 200 {
		source := fmt.Sprint(strings.Repeat("SELECT 1\n", 200), i, "{{ ds }} {{ params.a }} {{ macros.ds_add(ds, 1) }}")
		dag.Tasks = append(dag.Tasks, scenario.Task{Templates: []string{source}, Params: []byte(`{"c": 3}`)})
	}
	for b.Loop() {
		Redact(&scenario.Scenario{DAGs: []scenario.DAG{dag}})
	}
}

func readReferenceTemplates(t *testing.T) []string {
	text, err := os.ReadFile(conformancetest.ListFiles(t, "templates.reference.txt")[0])
	if err != nil {
		t.Fatal(err)
	}
	sources := strings.Split(string(text), "\n")
	for i, source := range sources {
		sources[i] = strings.ReplaceAll(source, "⏎", "\n")
	}
	return sources
}
