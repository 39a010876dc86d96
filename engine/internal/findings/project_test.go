package findings

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/dagtime/dagtime/engine/internal/job"
	"github.com/dagtime/dagtime/engine/internal/message"
	"github.com/dagtime/dagtime/engine/scenario"
)

// formatRunningDAG returns an imported DAG that has run since 2026. keys are further JSON members.
func formatRunningDAG(id, schedule, keys string) string {
	return fmt.Sprintf(
		`{"dag_id":%q,"schedule":%q,"start_date":"2026-01-01","already_running":true,"file":"%[1]s.py","line":3%[3]s}`,
		id, schedule, keys,
	)
}

// formatOperatorTask returns the tasks key of a DAG with one operator, on line 7.
func formatOperatorTask(class, arguments string) string {
	return fmt.Sprintf(`,"tasks":[{"task_id":"t","line":7,"operator":{"class":%q,%s}}]`, class, arguments)
}

func decodeProject(t testing.TB, release string, dags ...string) *scenario.Scenario {
	t.Helper()
	s, err := scenario.Decode(fmt.Appendf(nil,
		`{"airflow":%q,"from":"2027-01-10T12:07:00Z","until":"2027-01-10T12:07:00Z","dags":[%s]}`,
		release, strings.Join(dags, ",")))
	if err != nil {
		t.Fatal(dags, err)
	}
	return s
}

func checkWithWorkers(s *scenario.Scenario, workerCount int, isComplete bool) []Diagnostic {
	workers := job.Workers{Count: workerCount, Yield: job.NoYield}
	return CheckProject(s, ProjectOptions{Workers: workers, IsComplete: isComplete})
}

// assertDiagnostics compares diagnostics with expected, without regard to line breaks and indentation.
func assertDiagnostics(t *testing.T, diagnostics []Diagnostic, expected string) {
	t.Helper()
	var lines []string
	for _, d := range diagnostics {
		line := fmt.Sprintf("%s:%d %s %s:", d.File, d.Line, d.Severity, d.ID)
		for _, sentence := range append([]message.Message{d.Title}, d.Details...) {
			line += " " + english.FormatText(sentence)
		}
		if d.Code != "" {
			line += " => " + strings.ReplaceAll(d.Code, "\n", " ")
		}
		lines = append(lines, line)
	}
	actual := strings.Join(lines, "\n")
	if !slices.Equal(strings.Fields(actual), strings.Fields(expected)) {
		t.Errorf("actual:\n%s\nexpected:\n%s", actual, expected)
	}
}

func TestIgnoredLimitIsWarningOnlyIfRunsAreDueTogether(t *testing.T) {
	for _, row := range []struct {
		release, name string
		expected      Severity
	}{
		{"2.10", "max_active_runs", Warning}, {"3.1", "max_active_runs", Note},
		{"2.10", "concurrency", Note}, {"3.1", "catchup", Warning},
		{"3.1", "dagrun_timeout", Warning},
	} {
		dag := formatRunningDAG("d", "@daily", `,"ignored_default_args":[{"name":"`+row.name+`"}]`)
		if actual := checkWithWorkers(decodeProject(t, row.release, dag), 1, true)[0].Severity; actual != row.expected {
			t.Errorf("%v: the severity is %s", row, actual)
		}
	}
}

func TestCheckProject(t *testing.T) {
	upstream := formatRunningDAG("upstream", "0 2 * * *", `,"tasks":[{"task_id":"group.load"}]`)
	newSensor := func(arguments string) string {
		return formatRunningDAG("d", "0 2 * * *", formatOperatorTask("ExternalTaskSensor", arguments))
	}
	const readsContext = `,"tasks":[{"task_id":"t","context_keys":["ds","%s"],"context_uses":[{"name":%[1]q,%s}]}]`
	for _, c := range []struct {
		name, release string
		dags          []string
		expected      string
	}{
		{"sensor", "2.10", []string{upstream, strings.Replace(newSensor(`"external_dag_id":"upstream"`), "0 2", "0 5", 1)}, `
			d.py:7 error sensor-misses: t waits for a run that upstream never has. The run due on Mon 11 Jan,
				05:00 UTC requests the logical date Sun 10 Jan, 05:00 UTC, which must match exactly. The nearest
				logical date with a run is Sun 10 Jan, 02:00 UTC. => execution_delta=timedelta(hours=3),`},
		{"missing DAG", "2.10", []string{upstream, newSensor(`"external_dag_id":"upstraem"`)}, `
			d.py:7 warning missing-dag: t waits for the DAG upstraem, which is not in the project. Unless
				another repository deploys it, the sensor never succeeds. The most similar name is upstream.`},
		{"missing trigger target", "2.10", []string{
			formatRunningDAG("d", "@daily", formatOperatorTask("TriggerDagRunOperator", `"trigger_dag_id":"other"`)),
		}, `
			d.py:7 warning missing-dag: t triggers the DAG other, which is not in the project. Unless another
				repository deploys it, the task fails.`},
		{"missing task", "2.10", []string{upstream, newSensor(`"external_dag_id":"upstream","external_task_ids":["load"]`)}, `
			d.py:7 error missing-task: t waits for the task load, which upstream does not have. The sensor never
				succeeds. A task in a group has the group's prefix: group.load.`},
		{"ignored schedule", "2.10", []string{formatRunningDAG("d", "@daily", `,"ignored_default_args":`+
			`[{"name":"catchup","line":1},{"name":"schedule","file":"common.py","line":2}]`)}, `
			common.py:2 error ignored-default-args: Airflow ignores catchup, schedule in default_args. catchup
				is therefore on, and missed runs are made up after a pause. Only tasks read default_args: pass these
				arguments to DAG itself.`},
		{"ignored tags", "3.1", []string{
			formatRunningDAG("d", "@daily", `,"ignored_default_args":[{"name":"tags"}]`),
		}, `
			d.py:3 note ignored-default-args: Airflow ignores tags in default_args. Only tasks read
				default_args: pass this argument to DAG itself.`},
		{"context key", "3.1", []string{
			formatRunningDAG("d", "@daily", fmt.Sprintf(readsContext, "execution_date", `"file":"lib.py","line":9`)),
		}, `
			lib.py:9 error removed-variable: Airflow 3 removed execution_date from the task context. In Airflow
				3.1 the Python code of t fails when it reads execution_date. For execution_date, write
				context["logical_date"]. To keep the values of Airflow 2 in Airflow 3, the schedule also needs a
				data interval timetable. => context["logical_date"]`},
		{"optional context key", "3.1", []string{
			formatRunningDAG("d", "@daily", fmt.Sprintf(readsContext, "prev_ds", `"line":9,"optional":true`)),
		}, `
			d.py:9 warning removed-variable: Airflow 3 removed prev_ds from the task context. In Airflow 3.1 the
				Python code of t gets its default value for prev_ds, without an error. For prev_ds, write
				context["logical_date"].subtract(days=1).strftime("%Y-%m-%d"). To keep the values of Airflow 2 in
				Airflow 3, the schedule also needs a data interval timetable. =>
				context["logical_date"].subtract(days=1).strftime("%Y-%m-%d")`},
		{"context key before the upgrade", "2.10", []string{
			formatRunningDAG("d", "@daily", fmt.Sprintf(readsContext, "yesterday_ds", `"line":9`)),
		}, `
			d.py:9 note removed-variable: Airflow 3 removed yesterday_ds from the task context. The Python code
				of t reads yesterday_ds, and will fail after the upgrade. For yesterday_ds, write
				context["macros"].ds_add(context["ds"], -1). To keep the values of Airflow 2 in Airflow 3, the
				schedule also needs a data interval timetable. => context["macros"].ds_add(context["ds"], -1)`},
		{"context key from a link", "3.1", []string{
			formatRunningDAG("d", "@daily", `,"tasks":[{"task_id":"t","context_keys":["conf"]}]`),
		}, `
			d.py:3 error removed-variable: Airflow 3 removed conf from the task context. The Python code of t reads
				conf. No simple expression reproduces the values of conf for these runs.`},
		{"expired task", "2.10", []string{formatRunningDAG("d", "@daily",
			`,"tasks":[{"task_id":"a","line":5,"end_date":"2027-06-01"},{"task_id":"b","upstream":["a"]}]`)}, `
			d.py:5 error task-dates: The end_date of a makes runs fail. scheduled__2027-06-02T00:00:00+00:00 is
				outside the task's dates and has no instance of it, so b never starts.`},
		{"cron fix", "2.10", []string{formatRunningDAG("d", "0 0 1-7 * 1", "")}, `
			d.py:3 warning day-or-weekday: The day and the weekday mean “either”, not “both”. 0 0 1-7 * 1 runs
				on day 1-7 of the month, and also on weekday 1. The run of Mon 11 Jan, 00:00 UTC matches only the
				weekday. The run of Tue 2 Feb, 00:00 UTC matches only the day. => schedule="0 0 * * 1#1",`},
	} {
		t.Run(c.name, func(t *testing.T) {
			assertDiagnostics(t, checkWithWorkers(decodeProject(t, c.release, c.dags...), 0, true), c.expected)
		})
	}
}

func TestUnknownTargetsAreNotReported(t *testing.T) {
	newSensor := func(id, arguments string) string {
		return formatRunningDAG(id, "@daily", formatOperatorTask("ExternalTaskSensor", arguments))
	}
	dags := []string{
		formatRunningDAG("partial", "@daily", `,"tasks":[{"task_id":"a"}],"unknown":["tasks"]`),
		newSensor("a", `"external_dag_id":"partial","external_task_ids":["b"]`),
		newSensor("b", `"external_dag_id":"{{ params.dag }}"`),
		newSensor("c", `"external_dag_id":"a","external_task_ids":["{{ params.task }}"]`),
	}
	assertDiagnostics(t, checkWithWorkers(decodeProject(t, "2.10", dags...), 0, true), "")
	dags = append(dags, newSensor("d", `"external_dag_id":"absent"`))
	assertDiagnostics(t, checkWithWorkers(decodeProject(t, "2.10", dags...), 0, false), "")
}

func TestSensorsOnAnotherRepositoryGetOneNote(t *testing.T) {
	var dags []string
	for i, id := range []string{"etl_search", "etl_main", "etl_usage", "report_1a"} {
		sensor := formatOperatorTask("ExternalTaskSensor", fmt.Sprintf(`"external_dag_id":%q`, id))
		dags = append(dags, formatRunningDAG(fmt.Sprint("report_", i*i), "@daily", sensor))
	}
	assertDiagnostics(t, checkWithWorkers(decodeProject(t, "2.10", dags...), 0, true), `
		report_0.py:7 note missing-dag: Sensors and triggers name 4 DAGs that are not in the project: etl_main,
			etl_search, etl_usage, report_1a. Their dates are not checked; another repository presumably deploys them.
		report_9.py:7 warning missing-dag: t waits for the DAG report_1a, which is not in the project. Unless another
			repository deploys it, the sensor never succeeds. The most similar name is report_1.`)
}

func TestAnInvalidDAGCostsOnlyItself(t *testing.T) {
	s := decodeProject(t, "2.10", formatRunningDAG("large", "@daily", ""), formatRunningDAG("d", "0 0 1,15 * 1", ""))
	s.DAGs[0].Tasks = make([]scenario.Task, scenario.MaxTasks+1)
	assertDiagnostics(t, checkWithWorkers(s, 0, true), `
		large.py:3 note not-analyzed: This DAG is not checked. There are more tasks than the limit of 2,000.
		d.py:3 warning day-or-weekday: The day and the weekday mean “either”, not “both”. 0 0 1,15 * 1 runs
			on day 1,15 of the month, and also on weekday 1. The run of Mon 11 Jan, 00:00 UTC matches only the
			weekday. The run of Fri 15 Jan, 00:00 UTC matches only the day. To require both, keep one in the
			schedule and test the other in a first task.`)
}

func TestAnExceededLimitCostsOnlyItsDAG(t *testing.T) {
	s := decodeProject(t, "2.10",
		formatRunningDAG("large", "@daily", `,"tasks":[{"task_id":"t","mapped_count":100}]`),
		formatRunningDAG("d", "@daily", `,"ignored_default_args":[{"name":"tags"}]`))
	s.Until, s.Config.Parallelism = s.From+6000*scenario.Day, new(32)
	found, fieldError := FindInScenario(job.NoYield, s)
	if fieldError != nil {
		t.Fatal(fieldError)
	}
	assertDiagnostics(t, ListDiagnostics(found), `
		large.py:3 note not-analyzed: This DAG is only partly checked. This scenario has more than 500,000
			task instances, which is the most that can be simulated. Simulate a shorter time, or fewer tasks.
		d.py:3 note ignored-default-args: Airflow ignores tags in default_args. Only tasks read
			default_args: pass this argument to DAG itself.`)
}

// newSensorChain returns dagCount DAGs of which each waits for the previous one, an hour too late.
func newSensorChain(t testing.TB, dagCount int) *scenario.Scenario {
	dags := make([]string, dagCount)
	for i := range dags {
		sensor := formatOperatorTask("ExternalTaskSensor", fmt.Sprintf(`"external_dag_id":"d%d"`, i-1))
		dags[i] = formatRunningDAG(fmt.Sprint("d", i), fmt.Sprintf("0 %d * * *", i%24), sensor)
	}
	return decodeProject(t, "2.10", dags...)
}

func TestAllEntryPointsAgree(t *testing.T) {
	for dagCount, expectedFixDAGs := range map[int]int{5: 5, maxJointDAGs + 1: 2} {
		s := newSensorChain(t, dagCount)
		expected := checkWithWorkers(s, 0, false)
		found, _ := FindInScenario(job.NoYield, s)
		if len(expected) != dagCount-1 || !reflect.DeepEqual(checkWithWorkers(s, 4, false), expected) ||
			!reflect.DeepEqual(ListDiagnostics(found), expected) {
			t.Errorf("%d DAGs: the workers or FindInScenario differ from %d diagnostics", dagCount, len(expected))
		}
		if fix := found[0].Fix; len(fix.DAGs) != expectedFixDAGs || scenario.Validate(fix) != nil {
			t.Errorf("%d DAGs: the fix has %d DAGs, expected %d", dagCount, len(fix.DAGs), expectedFixDAGs)
		}
		if dagCount == 5 && !reflect.DeepEqual(ListDiagnostics(findAll(simulateScenario(t, s), nil)), expected) {
			t.Error("a joint simulation has other findings")
		}
	}
}

func TestGroupDiagnostics(t *testing.T) {
	var actual []string
	for _, group := range GroupDiagnostics([]Diagnostic{
		{ID: "ds-repeats", DagID: "a", Severity: Warning}, {ID: "sensor-misses", DagID: "b", Severity: Note},
		{ID: "sensor-misses", DagID: "c", Severity: Error}, {ID: "never-runs", DagID: "d", Severity: Error},
	}) {
		actual = append(actual, fmt.Sprint(group.ID, " ", group.Severity, " ", group.Diagnostics[0].DagID))
	}
	expected := []string{"never-runs error d", "sensor-misses error c", "ds-repeats warning a"}
	if !slices.Equal(actual, expected) {
		t.Errorf("groups %q, expected %q", actual, expected)
	}
}

func TestEveryRuleIsListedWithATitle(t *testing.T) {
	s := decodeProject(t, "2.10", formatRunningDAG("d", "@daily", `,"timezone":"Asia/Seoul","tasks":[`+
		`{"task_id":"a","operator":{"class":"ExternalTaskSensor","external_dag_id":"x"}},`+
		`{"task_id":"b","operator":{"class":"TriggerDagRunOperator","trigger_dag_id":"x"}}]`))
	ids := []string{NotAnalyzed}
	for _, rule := range newRuleContext(NewProject(s), simulateScenario(t, s), 0, nil, nil).listRules() {
		if rule.id != "manual-interval" { // It is DisplayOnly.
			ids = append(ids, rule.id)
		}
	}
	slices.Sort(ids)
	if expected := slices.Sorted(slices.Values(RuleIDs)); !slices.Equal(slices.Compact(ids), expected) {
		t.Errorf("rules %q, expected %q", ids, expected)
	}
	for _, id := range RuleIDs {
		if english[DescribeKind(id).ID] == "" {
			t.Errorf("%s has no title", id)
		}
	}
}

func BenchmarkCheckProject(b *testing.B) {
	for _, dagCount := range []int{50, 500, 5000} {
		s := newSensorChain(b, dagCount)
		b.Run(fmt.Sprint(dagCount, " DAGs"), func(b *testing.B) {
			for b.Loop() {
				checkWithWorkers(s, 0, true)
			}
		})
	}
}
