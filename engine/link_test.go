package engine_test

import (
	"slices"
	"testing"
	"time"

	"github.com/dagtime/dagtime/engine"
)

func TestLinkKeepsTheFindingsOfAFile(t *testing.T) {
	const source = `
def load(**context):
    print(context.get("execution_date"))
with DAG("callable", schedule=None, default_args={"max_active_runs": 1}):
    PythonOperator(task_id="load", python_callable=load)
with DAG("macro", schedule=None):
    BashOperator(task_id="load", bash_command="{% macro day() %}dt={{ next_ds }}{% endmacro %}{{ day() }}")
`
	e := must(engine.New(engine.Options{}))
	imported := must(e.ImportDAGs(t.Context(), source, engine.ImportOptions{Airflow: "3.1"}))
	now := time.Date(2025, 3, 1, 0, 0, 0, 0, time.UTC)
	linked := must(e.ParseLink(must(e.FormatLink(imported.NewScenario(now, now), engine.LinkOptions{})), now))
	var actual []string
	for _, finding := range must(e.Advise(t.Context(), linked)) {
		actual = append(actual, finding.DagID+" "+finding.ID+" "+finding.Severity)
	}
	slices.Sort(actual)
	expected := []string{
		"callable ignored-default-args note", "callable removed-variable warning", "macro removed-variable error",
	}
	if !slices.Equal(actual, expected) {
		t.Errorf("got %q, expected %q", actual, expected)
	}
}
