package explain

import (
	"fmt"
	"strings"
	"testing"

	"github.com/dagtime/dagtime/engine/internal/scheduler"
	"github.com/dagtime/dagtime/engine/internal/tz"
	"github.com/dagtime/dagtime/engine/scenario"
)

// explainFirstTask explains the task with operator, minuteCount minutes after its first run is due. The other DAG,
// "up", takes an hour for `extract` and a minute for `load`.
func explainFirstTask(t *testing.T, operator string, minuteCount int) string {
	t.Helper()
	s, decodeErr := scenario.Decode(fmt.Appendf(nil, `{"airflow":"3.4","from":"2024-01-10T00:00:00Z",
		"until":"2024-01-12T00:00:00Z","dags":[
		{"dag_id":"down","schedule":"@daily","start_date":"2024-01-10","tasks":[{"task_id":"wait","operator":{%s}}]},
		{"dag_id":"up","schedule":"@daily","start_date":"2024-01-10","tasks":[
			{"task_id":"extract","duration":3600},{"task_id":"load","upstream":["extract"]}]}]}`, operator))
	if decodeErr != nil {
		t.Fatal(operator, decodeErr)
	}
	sim, _ := scheduler.Simulate(s)
	getRunNames := func(h *scheduler.History) *RunNames { return NewRunNames(h, tz.Load("UTC")) }
	e := DepExplainer{sim.SnapshotAt(s.From + tz.Instant(minuteCount)*tz.Minute), getRunNames(sim.DAGs[0]), getRunNames}
	ti := &sim.DAGs[0].ListRunsWithTasks()[0].Tasks[0]
	chain := e.BuildChain(ti)
	if chain.Deps == nil {
		return formatEnglish(e.ExplainState(ti).Message)
	}
	var text string
	explanation := e.ExplainChain(chain)
	for _, link := range explanation.Links {
		text += formatEnglish(link.Message) + " "
	}
	return text + formatEnglish(explanation.Notes...)
}

func TestExplanationFollowsOperatorsIntoTheOtherDAG(t *testing.T) {
	const sensor = `"class":"ExternalTaskSensor","external_dag_id":"up","timeout":7200,`
	const trigger = `"class":"TriggerDagRunOperator","trigger_dag_id":"up"`
	for _, row := range []struct {
		operator    string
		minuteCount int
		expected    []string
	}{
		{sensor + `"external_task_ids":["load"]`, 30, []string{"in up, which has not", "extract", "timeout on"}},
		{sensor + `"mode":"reschedule"`, 30, []string{"in up, which is running"}},
		{sensor + `"poke_interval":3000`, 70, []string{"next check"}},
		{sensor + `"deferrable":true`, 70, []string{"its condition was true"}},
		{sensor + `"execution_delta":{"timedelta":{"hours":-1}}`, 30, []string{"schedules no run"}},
		{sensor + `"execution_delta":{"timedelta":{"days":-1}}`, 30, []string{"does not exist yet"}},
		{sensor + `"execution_delta":{"timedelta":{"hours":-1}}`, 130, []string{"timed out", "had no run"}},
		{sensor + `"external_task_ids":["typo"]`, 30, []string{"does not have"}},
		{trigger, 30, []string{"triggered the run"}},
		{trigger + `,"wait_for_completion":true`, 30, []string{"in up, which is running"}},
	} {
		actual := explainFirstTask(t, row.operator, row.minuteCount)
		for _, expected := range row.expected {
			if !strings.Contains(strings.ReplaceAll(actual, "`", ""), expected) {
				t.Errorf("%s at minute %d: %q lacks %q", row.operator, row.minuteCount, actual, expected)
			}
		}
	}
}
