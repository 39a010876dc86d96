package scheduler

import (
	"fmt"
	"strings"
	"testing"

	"github.com/dagtime/dagtime/engine/internal/tz"
)

// formatInstances returns the state and the number of tries of each instance of run.
func formatInstances(history *History, run *DagRun) string {
	var fields []string
	for i, ti := range history.WithTasks(run).Tasks {
		fields = append(fields, fmt.Sprintf("%s:%s:%d", history.TaskIDs[i], ti.State, len(ti.AppendTries(nil))))
	}
	return strings.Join(fields, " ")
}

func TestAssumedOutcomesClearsAndMapping(t *testing.T) {
	const (
		base   = "airflow=3.1&schedule=@once&start_date=2024-01-01&from=2024-01-01&until=2024-01-02&"
		branch = "tasks=a >> [b, c] >> d&task.a.operator=BranchPythonOperator()&"
		event  = "event1.at=2024-01-01 12:00&event1.logical_date=2024-01-01&event1.do="
	)
	for _, row := range [][2]string{
		{branch + "task.a.retries=0", "a:success:1 b:success:1 c:success:1 d:success:1"},
		{branch + "task.a.assume=b", "a:success:1 b:success:1 c:skipped:0 d:skipped:0"},
		{branch + "task.a.assume=(skip)", "a:success:1 b:skipped:0 c:skipped:0 d:skipped:0"},
		{branch + "task.a.assume=b&" + event + "clear&event1.task_id=c",
			"a:success:1 b:success:1 c:skipped:0 d:skipped:0"},
		// Only a direct child is skipped again after a clear.
		{"tasks=a >> b >> c&task.a.operator=ShortCircuitOperator()&task.a.assume=(skip)&task.c.trigger_rule=all_done&" +
			event + "clear&event1.task_id=b", "a:success:1 b:skipped:0 c:success:1"},
		{"tasks=a >> b&task.a.operator=PythonOperator()&task.a.assume=(skip)&task.a.retries=2",
			"a:skipped:1 b:skipped:0"},
		{"tasks=a >> b&task.a.mapped_count=2&" + event + "clear&event1.task_id=a",
			"a[0]:success:2 a[1]:success:2 b:success:2"},
		{"tasks=a >> b&task.a.mapped_count=2&" + event + "mark_failed&event1.task_id=a",
			"a[0]:failed:1 a[1]:failed:1 b:success:1"},
		{"tasks=a >> b >> c&task.a.is_setup=true&task.c.is_teardown=true&" + event + "clear&event1.task_id=b",
			"a:success:2 b:success:2 c:success:2"},
	} {
		history := simulateLink(t, base+row[0]).DAGs[0]
		if actual := formatInstances(history, new(history.Runs.At(0))); actual != row[1] {
			t.Errorf("%s:\nactual   %s\nexpected %s", row[0], actual, row[1])
		}
		if isAssumed := strings.Contains(row[0], ".operator="); isAssumed != (len(history.OperatorCaveats) == 1) {
			t.Errorf("%s: unexpected caveats %v", row[0], history.OperatorCaveats)
		}
	}
}

func TestMappedInstancesShareTheTaskLimit(t *testing.T) {
	run := simulateLink(t, "schedule=@once&start_date=2024-01-01&from=2024-01-01&tasks=a >> b&"+
		"task.b.mapped_count=5&task.b.max_active_tis_per_dag=2").DAGs[0].Runs.At(0)
	if duration := run.EndedAt - run.StartedAt; duration != 4*tz.Minute {
		t.Errorf("the run took %d seconds, expected 240", duration/tz.Second)
	}
	if priority := run.Tasks[0].Node.Priority; priority != 2 {
		t.Errorf("the upstream task has priority %d, expected 2", priority)
	}
}

func TestPastRunsHaveTheSkipsOfTheirDates(t *testing.T) {
	const keys = "schedule=@daily&start_date=2024-01-01&catchup=true&until=2024-02-01 12:00&tasks=a >> [b, c]&" +
		"task.b.duration=1h&task.a.operator=BranchDayOfWeekOperator(follow_task_ids_if_true='b', " +
		"follow_task_ids_if_false='c', week_day='Monday')"
	stepwise := simulateLink(t, keys+"&from=2024-01-01").DAGs[0]
	past := simulateLink(t, keys+"&from=2024-01-31&already_running=true").DAGs[0]
	for i := range stepwise.Runs.Len() {
		expectedRun, actualRun := stepwise.Runs.At(i), past.Runs.At(i)
		expected, actual := formatInstances(stepwise, &expectedRun), formatInstances(past, &actualRun)
		if actual != expected || actualRun.EndedAt != expectedRun.EndedAt || !strings.Contains(actual, "skipped") {
			t.Errorf("run %d:\nactual   %s\nexpected %s", i, actual, expected)
		}
	}
}
