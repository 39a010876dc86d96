package dagimport

import (
	"fmt"
	"reflect"
	"strings"
	"testing"

	"github.com/dagtime/dagtime/engine/internal/cron"
	"github.com/dagtime/dagtime/engine/internal/input"
	"github.com/dagtime/dagtime/engine/scenario"
)

const operatorImports = `from airflow.decorators import setup, task_group, teardown
from airflow.exceptions import AirflowSkipException
from airflow.operators.branch import BaseBranchOperator
from airflow.operators.datetime import BranchDateTimeOperator
from airflow.operators.latest_only import LatestOnlyOperator
from airflow.operators.python import BranchPythonOperator, ShortCircuitOperator
from airflow.operators.trigger_dagrun import TriggerDagRunOperator
from airflow.operators.weekday import BranchDayOfWeekOperator
from airflow.providers.amazon.aws.sensors.s3 import S3KeySensor
from airflow.sensors.date_time import DateTimeSensor
from airflow.sensors.external_task import ExternalTaskSensor
from airflow.sensors.time_delta import TimeDeltaSensor, TimeDeltaSensorAsync
from airflow.sensors.time_sensor import TimeSensor
from airflow.utils.state import State
from airflow.utils.weekday import WeekDay
`

// summarizeOperators lists each task's operator, mapping and role, and then the DAG's caveats.
// A function's source is replaced with "f".
func summarizeOperators(t *testing.T, arguments, body string, release *scenario.Release) string {
	t.Helper()
	dag := readSource(t, operatorImports+buildSource(arguments, body), release).DAGs[0]
	var parts []string
	for _, task := range dag.Tasks {
		if operator := task.Operator; operator != nil {
			for _, source := range []*string{&operator.PythonCallable, &operator.ExecutionDateFn} {
				if *source != "" {
					*source = "f"
				}
			}
		}
		keys := encodeKeys(task.ToObject(), "operator mapped_count is_setup is_teardown on_failure_fail_dagrun")
		if keys != "" {
			parts = append(parts, strings.ReplaceAll(keys, `"`, ""))
		}
	}
	for _, caveat := range dag.Caveats {
		parts = append(parts, fmt.Sprintf("%s(%s)", caveat.Kind, caveat.Subject))
	}
	return strings.Join(parts, "; ")
}

func TestOperators(t *testing.T) {
	const (
		external     = "ExternalTaskSensor(task_id='a', external_dag_id='up', "
		trigger      = "TriggerDagRunOperator(task_id='a', trigger_dag_id='child', "
		otherSensor  = "{class:BaseSensorOperator}; assumed_wait(a)"
		otherBranch  = "{class:BranchPythonOperator}; assumed_outcome(a)"
		unknownSkip  = "{class:PythonOperator}; assumed_outcome(a)"
		weekDayStart = "BranchDayOfWeekOperator(task_id='a', follow_task_ids_if_true='x', " +
			"follow_task_ids_if_false=['y'], "
	)
	for _, test := range []struct{ arguments, body, expected string }{
		{"", "EmptyOperator(task_id='a', on_success_callback=None, outlets=[])", "{class:EmptyOperator}"},
		{"", "EmptyOperator(task_id='a', on_success_callback=helper)", ""},
		{"", "LatestOnlyOperator(task_id='a')", "{class:LatestOnlyOperator}"},
		{"", weekDayStart + "week_day={WeekDay.SUNDAY, 'monday'}, use_task_execution_day=True)",
			"{class:BranchDayOfWeekOperator,week_day:[Monday,Sunday],follow_task_ids_if_true:[x]," +
				"follow_task_ids_if_false:[y],use_task_logical_date:true}"},
		{"", weekDayStart + "week_day=VALUE)", otherBranch},
		{"", "class Own(BaseBranchOperator):\n  def choose_branch(self, context): return 'x'\nOwn(task_id='a')",
			otherBranch},
		{"", "BranchPythonOperator(task_id='a', python_callable=helper)", otherBranch},
		{"", "BashOperator(task_id='a', bash_command='x', skip_on_exit_code=3)", unknownSkip},
		{"", "@task.skip_if(lambda context: VALUE)\n@task\ndef a(): pass\na()", unknownSkip},
		{"", "@task\ndef a(ds): helper(ds)\na()", ""},
		{"", "@task\ndef a(ds):\n  if ds < '2024': raise AirflowSkipException\na()",
			"{class:PythonOperator,python_callable:f}"},
		{"", "@task\ndef a():\n  if helper(): raise AirflowSkipException\na()", unknownSkip},
		{"", "class Own(BaseOperator):\n  def execute(self, context): raise AirflowSkipException\nOwn(task_id='a')",
			unknownSkip},
		{"", "@task.branch\ndef a(name): return name\na('x')", "{class:BranchPythonOperator,python_callable:f}"},
		{"", "@task.branch\ndef a(name): return name\na(QueryOperator(task_id='q').output)", otherBranch},
		{"", "@task.short_circuit(ignore_downstream_trigger_rules=False)\ndef a(ds): return ds < '2024'\na()",
			"{class:ShortCircuitOperator,python_callable:f,ignore_downstream_trigger_rules:false}"},
		{"", "ShortCircuitOperator(task_id='a', python_callable=lambda x: x, op_kwargs=VALUE)",
			"{class:ShortCircuitOperator}; assumed_outcome(a)"},
		{"", "BranchDateTimeOperator(task_id='a', follow_task_ids_if_true='x', follow_task_ids_if_false=[], " +
			"target_lower=dt.time(22), target_upper=None)",
			"{class:BranchDateTimeOperator,target_lower:22:00:00,follow_task_ids_if_true:[x]}"},

		{"default_args={'mode': 'reschedule', 'timeout': timedelta(hours=1), 'poke_interval': 5}",
			external + "external_task_id='t', poke_interval=30, failed_states=[State.FAILED])",
			"{class:ExternalTaskSensor,external_dag_id:up,external_task_ids:[t],failed_states:[failed]," +
				"mode:reschedule,poke_interval:30,timeout:3600}"},
		{"", external + "execution_delta=VALUE, soft_fail=True)",
			"{class:BaseSensorOperator,soft_fail:true}; assumed_wait(a)"},
		{"", external + "**VALUE)", "{class:BaseSensorOperator}; argument(mode); argument(poke_interval); " +
			"argument(timeout); argument(soft_fail); argument(deferrable); assumed_wait(a)"},
		{"", external + "external_task_group_id='g')", otherSensor},
		{"", external + "external_task_id='{{ params.id }}')", otherSensor},
		{"", external + "execution_date_fn=helper)", otherSensor},
		{"", external + "execution_date_fn=lambda date: date - timedelta(hours=7))",
			"{class:ExternalTaskSensor,external_dag_id:up,execution_date_fn:f}"},
		{"", external + "failed_states=['success'])", "{class:BaseSensorOperator}; not_loaded(); assumed_wait(a)"},
		{"", external + "timeout=VALUE, exponential_backoff=True, execution_timeout=timedelta(hours=1))",
			"{class:ExternalTaskSensor,external_dag_id:up}; argument(timeout); argument(exponential_backoff); " +
				"argument(execution_timeout)"},
		{"", "class Own(ExternalTaskSensor):\n  def __init__(self, **rest):\n" +
			"    super().__init__(external_dag_id='up', **rest)\nOwn(task_id='a')",
			"{class:ExternalTaskSensor,external_dag_id:up}"},
		{"", "class Own(ExternalTaskSensor):\n  def poke(self, context): return True\n" +
			"Own(task_id='a', external_dag_id='up')", otherSensor},
		{"", "from company import ExternalTaskSensor\n" + external + ")", otherSensor},
		{"", "S3KeySensor(task_id='a', mode='reschedule')",
			"{class:BaseSensorOperator,mode:reschedule}; assumed_wait(a)"},
		{"", "@task.sensor\ndef a(): return True\na()", otherSensor},
		{"default_args={'deferrable': True}", "TimeSensor(task_id='a', target_time=dt.time(9, 30))",
			"{class:TimeSensor,target_time:09:30:00}"},
		{"", "TimeDeltaSensorAsync(task_id='a', delta=timedelta(hours=1))",
			"{class:TimeDeltaSensor,delta:{timedelta:{hours:1}},deferrable:true}"},
		{"", "DateTimeSensor(task_id='a', target_time=pendulum.datetime(2024, 1, 2, tz='Asia/Seoul'))",
			"{class:DateTimeSensor,target_time:2024-01-02T00:00:00+09:00}"},
		{"", "DateTimeSensor(task_id='a', target_time=datetime.now())", otherSensor},

		{"", trigger + "execution_date='{{ ds }}', wait_for_completion=True, poke_interval=10)",
			"{class:TriggerDagRunOperator,trigger_dag_id:child,logical_date:{{ ds }},wait_for_completion:true," +
				"poke_interval:10}"},
		{"", trigger + "logical_date=VALUE)", "trigger(a)"},
		{"", trigger + "conf={'k': 1})", "{class:TriggerDagRunOperator,trigger_dag_id:child}; argument(conf)"},
		{"", "TriggerDagRunOperator.partial(task_id='a').expand(trigger_dag_id=['x', 'y'])", "2; trigger(a)"},

		{"", "QueryOperator.partial(task_id='a').expand(x=[1, 2, 3], y={'k': 1, 'l': 2})", "6"},
		{"", "QueryOperator.partial(task_id='a').expand_kwargs([{}, {}])", "2"},
		{"", "QueryOperator.partial(task_id='a').expand(x=[])", "0"},
		{"", "QueryOperator.partial(task_id='a').expand(x=[1] * 1025)", "mapping(a)"},
		{"", "for name in 'ab':\n  QueryOperator.partial(task_id=name).expand(x=[1] * 1024)", "1024; mapping(b)"},
		{"", "QueryOperator.partial(task_id='a', max_active_tis_per_dagrun=1).expand(x=[1, 2])",
			"2; argument(max_active_tis_per_dagrun)"},
		{"", "@task\ndef f(): return [1, helper()]\nQueryOperator.partial(task_id='a').expand(x=f())", "2"},
		{"", "@task\ndef f():\n  if VALUE: return []\n  return [1]\nQueryOperator.partial(task_id='a').expand(x=f())",
			"1; assumed_count(a)"},
		{"", "@task_group\ndef g(x): QueryOperator(task_id='a')\ng.expand(x=[1, 2])", "mapping(g.a)"},
		{"", "S3KeySensor.partial(task_id='a').expand(bucket_key=['x', 'y'])",
			"{class:BaseSensorOperator}; mapping(a); assumed_wait(a)"},

		{"", "@setup\ndef a(): pass\n@teardown(on_failure_fail_dagrun=True)\n@task\ndef b(): pass\na() >> b()",
			"true; true true"},
		{"", "QueryOperator(task_id='a').as_setup() >> QueryOperator(task_id='b', trigger_rule='all_done')",
			"true; not_loaded()"},
	} {
		if actual := summarizeOperators(t, test.arguments, test.body, scenario.Airflow210); actual != test.expected {
			t.Errorf("%s %s\nexpected %s\n  actual %s", test.arguments, test.body, test.expected, actual)
		}
	}
}

func TestOperatorsInAirflow3(t *testing.T) {
	for body, expected := range map[string]string{
		"TriggerDagRunOperator(task_id='a', trigger_dag_id='b', logical_date=None)": "{class:TriggerDagRunOperator," +
			"trigger_dag_id:b,logical_date:null}",
		"TriggerDagRunOperator(task_id='a', trigger_dag_id='b', run_after='{{ ts }}')": "trigger(a)",
		"TimeDeltaSensor(task_id='a', delta=timedelta(0), deferrable=True)": "{class:TimeDeltaSensor," +
			"delta:{timedelta:{}},deferrable:true}",
		"EmptyOperator(task_id='a', inlets=[VALUE])": "",
	} {
		if actual := summarizeOperators(t, "", body, scenario.Airflow34); actual != expected {
			t.Errorf("%s\nexpected %s\n  actual %s", body, expected, actual)
		}
	}
}

func TestTeardownContextAddsDependencies(t *testing.T) {
	const body = `create, delete = QueryOperator(task_id='create'), QueryOperator(task_id='delete')
with delete.as_teardown(setups=create):
  QueryOperator(task_id='a') >> QueryOperator(task_id='b')`
	dag := readSource(t, buildSource("", body), scenario.Airflow210).DAGs[0]
	var actual []string
	for _, task := range dag.Tasks {
		actual = append(actual, fmt.Sprintf("%v %s", task.Upstream, task.TriggerRule))
	}
	const expected = "[] all_success, [create b] all_done_setup_success, [create] all_success, [a] all_success"
	if strings.Join(actual, ", ") != expected || dag.Partial {
		t.Errorf("expected %s, actual %s, partial %t", expected, actual, dag.Partial)
	}
}

func TestAssetAndPartitionSchedules(t *testing.T) {
	const (
		imports = "from airflow.sdk import *\nfrom airflow.sdk import AssetAlias, AssetAll, AssetAny\n" +
			"from airflow.sdk import PartitionedAtRuntime\na, b, c = Asset('a'), Asset('b', uri='x://b/'), Asset('c')\n"
		daily       = `CronTriggerTimetable("0 0 * * *", timezone="UTC")`
		partitioned = `CronPartitionTimetable("0 0 * * *", timezone="UTC", run_offset=-1, key_format="%Y")`
	)
	for _, test := range [][2]string{
		{"[]", "None"},
		{"a & b", `[Asset("a"), Asset("b")]`},
		{"a | b | c", `Asset("a") | Asset("b") | Asset("c")`},
		{"[AssetAny(a, AssetAll(b)), c]", `(Asset("a") | Asset("b")) & Asset("c")`},
		{"Asset.ref(uri='x://b/') | Asset('c')", `Asset("b") | Asset("c")`},
		{"a | AssetAlias('d')", "unknown"},
		{"AssetAny(*load())", "unknown"},
		{"PartitionedAssetTimetable(assets=a)", "unknown"},
		{"PartitionedAtRuntime()", "unknown"},
		{"AssetOrTimeSchedule(timetable=load(), assets=a)", "unknown"},
		{"AssetTriggeredTimetable(a, batch_asset_events=True)",
			`AssetTriggeredTimetable(assets=Asset("a"), batch_asset_events=True)`},
		{"AssetAndTimeSchedule(timetable=" + daily + ", assets=a | b)",
			"AssetAndTimeSchedule(timetable=" + daily + `, assets=Asset("a") | Asset("b"))`},
		{partitioned, partitioned},
	} {
		source, expected := test[0], test[1]
		file := readSource(t, imports+"d = DAG('d', schedule="+source+")", scenario.Airflow34)
		actual := input.FormatCompleteSchedule(file.DAGs[0].Schedule)
		if file.DAGs[0].IsUnknown("schedule") {
			actual = "unknown"
		}
		if errorIDs := listNoteIDs(file, LevelError); actual != expected || errorIDs != "" {
			t.Errorf("%s\nexpected %s\n  actual %s %s", source, expected, actual, errorIDs)
		}
	}
}

func TestAllowedRunTypes(t *testing.T) {
	for source, expected := range map[string]string{
		"[DagRunType.SCHEDULED, DagRunType.BACKFILL_JOB]": `["scheduled","backfill"]`,
		"DagRunType.MANUAL": `["manual"] [{"kind":"not_loaded"}]`,
		"[VALUE]":           `["allowed_run_types"]`,
		"None":              "",
	} {
		text := "from airflow.utils.types import DagRunType\n" + buildSource("allowed_run_types="+source, "")
		dag := readSource(t, text, scenario.Airflow32).DAGs[0]
		if actual := encodeKeys(dag.ToObject(), "allowed_run_types unknown caveats"); actual != expected {
			t.Errorf("%s: expected %s, actual %s", source, expected, actual)
		}
	}
}

func TestTaskLoopMakesTheGraphPartial(t *testing.T) {
	const body = "@task_group\ndef g(): QueryOperator(task_id='a')\ng.loop(max_iterations=3)"
	dag := readSource(t, buildSource("", body), scenario.Airflow34).DAGs[0]
	if len(dag.Tasks) != 1 || !dag.IsUnknown("tasks") {
		t.Errorf("expected one task and unknown tasks, actual %d and %v", len(dag.Tasks), dag.Unknown)
	}
}

func TestCronExpressionsAreParsed(t *testing.T) {
	expected, _ := cron.Parse("@daily")
	actual := readSource(t, buildSource("", ""), scenario.Airflow210).DAGs[0].Schedule.Crons[0]
	if !reflect.DeepEqual(actual, expected) {
		t.Errorf("expected %v, actual %v", expected, actual)
	}
}
