package dagimport

import (
	"slices"
	"testing"

	"github.com/dagtime/dagtime/engine/internal/dagwrite"
	"github.com/dagtime/dagtime/engine/internal/link"
	"github.com/dagtime/dagtime/engine/internal/scheduler"
	"github.com/dagtime/dagtime/engine/internal/template"
	"github.com/dagtime/dagtime/engine/internal/tz"
	"github.com/dagtime/dagtime/engine/scenario"
)

// simulateSource imports source on Airflow 2.10 and simulates its DAG for two days. The DAG first passes through
// dagwrite and a link, which must both preserve it.
func simulateSource(t *testing.T, source string) *scheduler.History {
	t.Helper()
	from := tz.Instant(tz.Date(2024, 1, 2)) + tz.Hour
	importScenario := func(text string) *scenario.Scenario {
		dag := readSource(t, text, scenario.Airflow210).DAGs[0]
		s, err := scenario.Decode(scenario.AppendJSON(nil, scenario.Object{
			{Key: "airflow", Value: "2.10"}, {Key: "dags", Value: []any{dag.ToObject()}},
			{Key: "from", Value: from}, {Key: "until", Value: from + 2*tz.Day},
		}))
		if err != nil {
			t.Fatalf("%s: %v", text, err)
		}
		return s
	}
	written, _ := dagwrite.Write(importScenario(source))
	parsed := link.Parse(link.Format(importScenario(written)), from)
	if parsed.Scenario == nil {
		t.Fatalf("%s: %v", written, parsed.Errors)
	}
	simulation, err := scheduler.Simulate(parsed.Scenario)
	if err != nil {
		t.Fatal(err)
	}
	return simulation.DAGs[0]
}

func TestNullStartDateInDefaultArgs(t *testing.T) {
	for catchup, expectedRunCount := range map[string]int{"False": 3, "True": 0} {
		source := buildSource("default_args={'start_date': None}, catchup="+catchup, "EmptyOperator(task_id='a')")
		if actual := simulateSource(t, source).Runs.Len(); actual != expectedRunCount {
			t.Errorf("catchup=%s: expected %d runs, actual %d", catchup, expectedRunCount, actual)
		}
	}
}

func TestTemplatedPathOfTemplateFileFails(t *testing.T) {
	for command, expectedErrorID := range map[string]string{
		"scripts/{{ ds }}.sh":  "template.file_not_found",
		"scripts/{{ ds }}.sh ": "",
	} {
		history := simulateSource(t, buildSource("", "BashOperator(task_id='a', bash_command='"+command+"')"))
		context := template.NewContext(history, new(history.Runs.At(0)))
		if !slices.Contains(context.Task.Templates, command) {
			t.Fatalf("expected the template %q, actual %q", command, context.Task.Templates)
		}
		actualErrorID := ""
		if failure := template.Compile(command).Render(context).Failure; failure != nil {
			actualErrorID = failure.Message.ID
		}
		if actualErrorID != expectedErrorID {
			t.Errorf("%q: expected the error %q, actual %q", command, expectedErrorID, actualErrorID)
		}
	}
}
