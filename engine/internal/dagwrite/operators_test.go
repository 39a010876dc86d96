package dagwrite

import (
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/dagtime/dagtime/engine/internal/dagimport"
	"github.com/dagtime/dagtime/engine/internal/link"
	"github.com/dagtime/dagtime/engine/scenario"
)

// operatorCases are link pairs, one on each line, for a DAG with the tasks a >> [b, c].
var operatorCases = []string{
	`task.a.operator=EmptyOperator
	task.b.operator=LatestOnlyOperator
	task.c.operator=BaseSensorOperator(mode="reschedule", poke_interval=300)`,
	`task.a.operator=ShortCircuitOperator(python_callable=lambda ds: ds > "2", ignore_downstream_trigger_rules=False)`,
	`task.a.operator=BranchPythonOperator
	task.b.operator=ShortCircuitOperator
	task.c.operator=PythonOperator`,
	`task.a.operator=BranchPythonOperator(python_callable="def b(ds):\n    return 'b'")
	task.b.operator=ShortCircuitOperator(python_callable="def b(ds):\n    return ds > '''2024\n'''")`,
	`task.a.operator=BranchDayOfWeekOperator(week_day=["Monday"], follow_task_ids_if_true="b")`,
	`task.a.operator=BranchDateTimeOperator(target_upper=time(9, 30), follow_task_ids_if_false=["b", "c"])
	task.b.operator=BranchDateTimeOperator(target_lower=pendulum.datetime(2024, 1, 1, tz="Asia/Seoul"))`,
	`task.a.operator=TimeSensor(target_time=time(9), deferrable=True)
	task.b.operator=TimeDeltaSensor(delta=timedelta(hours=2), timeout=60, soft_fail=True)
	task.c.operator=DayOfWeekSensor(week_day=["Monday", "Friday"])`,
	`task.a.operator=DateTimeSensor(target_time="2024-01-01T00:00:00Z", deferrable=True)
	task.b.operator=TriggerDagRunOperator(trigger_dag_id="x", logical_date="{{ ts }}", reset_dag_run=True)
	task.b.templates={{ ts }}`,
	`task.a.operator=ExternalTaskSensor(external_dag_id="x", execution_delta=timedelta(hours=7), failed_states="failed")
	task.b.operator=ExternalTaskSensor(external_dag_id="x", external_task_id="y", execution_date_fn=lambda dt: [dt])
	task.c.operator=ExternalTaskSensor(external_dag_id="x", deferrable=True, execution_timeout=600)`,
	`task.a.is_setup=true
	task.b.mapped_count=3
	task.c.is_teardown=true
	task.c.on_failure_fail_dagrun=true`,
	`task.a.mapped_count=2
	task.a.operator=PythonOperator(python_callable="from airflow.exceptions import AirflowSkipException\n` +
		`op_kwargs = [{'n': 1}, {'n': 2}]\ndef f(n):\n    if n > 1:\n        raise AirflowSkipException")`,
	`task.a.mapped_count=0
	task.c.is_teardown=true`,
	`schedule=Asset("a") | Asset("b") & Asset("c")`,
	`schedule=AssetOrTimeSchedule(timetable=CronTriggerTimetable("0 1 * * *", timezone="UTC"), assets=[Asset("a")])`,
	`airflow=3.4
	schedule=AssetAndTimeSchedule(timetable=CronTriggerTimetable("0 1 * * *", timezone="UTC"), assets=[Asset("a")])`,
	`airflow=3.4
	schedule=AssetTriggeredTimetable(assets=Asset("a") | Asset("b"), batch_asset_events=True)`,
}

func parseOperatorCase(t *testing.T, release, lines string) *scenario.Scenario {
	values := map[string]string{
		"airflow": release, "schedule": "@daily", "start_date": "2024-01-01", "catchup": "true", "tasks": "a >> [b, c]",
	}
	for line := range strings.Lines(lines) {
		key, value, _ := strings.Cut(strings.TrimSpace(line), "=")
		values[key] = value
	}
	var pairs []link.Pair
	for key, value := range values {
		pairs = append(pairs, link.Pair{Key: key, Value: value})
	}
	result := link.Parse(pairs, 0)
	if result.Errors != nil {
		t.Fatalf("%s: %v", lines, result.Errors[0])
	}
	return result.Scenario
}

// With WRITTEN_DIRECTORY set, it also saves the files there, to load in Airflow.
func TestOperatorsRoundTrip(t *testing.T) {
	for i, lines := range operatorCases {
		for _, release := range []string{"2.10", "3.1", "3.4"} {
			s := parseOperatorCase(t, release, lines)
			text, _ := Write(s)
			if directory := os.Getenv("WRITTEN_DIRECTORY"); directory != "" {
				path := filepath.Join(directory, s.Airflow.Name+"-"+strconv.Itoa(i)+".py")
				if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
					t.Fatal(err)
				}
			}
			file, err := dagimport.ReadFile(text, s.Airflow)
			if err != nil || len(file.DAGs) != 1 {
				t.Fatalf("%v\n%s", err, text)
			}
			expected, actual := s.DAGs[0], file.DAGs[0].DAG
			actual.Line, actual.Caveats = 0, nil // The importer adds a caveat for each assumption.
			for j := range actual.Tasks {
				actual.Tasks[j].ContextKeys = nil // The importer derives them from the function.
			}
			if a, b := formatCanonical(&expected), formatCanonical(&actual); a != b {
				t.Errorf("expected %s\n got %s\n%s", a, b, text)
				break
			}
		}
	}
}
