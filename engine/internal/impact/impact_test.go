package impact

import (
	"fmt"
	"strings"
	"testing"

	"github.com/dagtime/dagtime/engine/internal/findings"
	"github.com/dagtime/dagtime/engine/internal/job"
	"github.com/dagtime/dagtime/engine/internal/message"
	"github.com/dagtime/dagtime/engine/internal/message/catalogues"
	"github.com/dagtime/dagtime/engine/scenario"
)

var (
	english    = catalogues.Load("en")
	sequential = Options{Workers: job.Workers{Yield: job.NoYield}}
)

const (
	readsDS       = `"tasks":[{"task_id":"load","templates":["{{ ds }}"]}]`
	readsInterval = `"tasks":[{"task_id":"load","templates":["{{ data_interval_start }} {{ data_interval_end }}"]}]`
)

// formatDAG returns an imported DAG that starts in 2026. keys are further JSON members. It omits an empty schedule.
func formatDAG(id, schedule string, keys ...string) string {
	if !strings.HasPrefix(schedule, "{") && schedule != "null" {
		schedule = `"` + schedule + `"`
	}
	members := append([]string{fmt.Sprintf(`"dag_id":%q`, id)}, keys...)
	if schedule != `""` {
		members = append(members, `"schedule":`+schedule)
	}
	for _, member := range []string{`"start_date":"2026-01-01T00:00:00"`, `"file":"` + id + `.py"`} {
		key, _, _ := strings.Cut(member, ":")
		if !strings.Contains(strings.Join(keys, ""), key) {
			members = append(members, member)
		}
	}
	return "{" + strings.Join(members, ",") + "}"
}

// formatSensor returns the tasks of a DAG that waits for the DAG "up". arguments are further JSON members.
func formatSensor(arguments string) string {
	return `"tasks":[{"task_id":"wait","line":7,"operator":{"class":"ExternalTaskSensor","external_dag_id":"up"` +
		arguments + `}}]`
}

// newDeployment returns a complete deployment on Sunday 10 January 2027 at 12:07 UTC.
func newDeployment(t testing.TB, release string, dags ...string) Deployment {
	t.Helper()
	s, err := scenario.Decode(fmt.Appendf(nil,
		`{"airflow":%q,"from":"2027-01-10T12:07:00Z","until":"2027-01-10T12:07:00Z","dags":[%s]}`,
		release, strings.Join(dags, ",")))
	if err != nil {
		t.Fatal(dags, err)
	}
	return Deployment{Scenario: s, IsComplete: true}
}

func formatSentences(sentences ...message.Message) string {
	var texts []string
	for _, sentence := range sentences {
		texts = append(texts, english.FormatText(sentence))
	}
	return strings.Join(texts, " ")
}

// formatDiagnostics returns one line for each diagnostic, with the last line of its code.
func formatDiagnostics(diagnostics []findings.Diagnostic) (lines []string) {
	for _, d := range diagnostics {
		line := fmt.Sprintf("%s %s %s: %s", d.Severity, d.ID, d.DagID,
			formatSentences(append([]message.Message{d.Title}, d.Details...)...))
		if d.Code != "" {
			line += " => " + d.Code[strings.LastIndexByte(d.Code, '\n')+1:]
		}
		lines = append(lines, line)
	}
	return lines
}

// assertText compares texts without regard to line breaks and indentation.
func assertText(t *testing.T, actualLines []string, expected string) {
	t.Helper()
	actual := strings.Join(actualLines, "\n")
	if strings.Join(strings.Fields(actual), " ") != strings.Join(strings.Fields(expected), " ") {
		t.Errorf("actual:\n%s\nexpected:\n%s", actual, expected)
	}
}
