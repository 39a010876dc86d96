package dagimport

import (
	"slices"
	"strings"
	"testing"

	"github.com/dagtime/dagtime/engine/scenario"
)

const testImports = `from datetime import date, datetime, timedelta
import datetime as dt, jinja2, json, os, pendulum, pytz, textwrap
from airflow import DAG
from airflow.decorators import dag, task
from airflow.models import BaseOperator, Param
from airflow.operators.bash import BashOperator
from airflow.operators.empty import EmptyOperator
from airflow.operators.python import PythonOperator, get_current_context
from airflow.utils.task_group import TaskGroup
from company import KST, VALUE, QueryOperator, helper
START = datetime(2024, 1, 1)
`

// buildSource returns a file with one daily DAG. arguments follow its schedule, and body is its block.
func buildSource(arguments, body string) string {
	if !strings.Contains(arguments, "start_date=") && !strings.HasPrefix(arguments, "default_args={'start_date'") {
		arguments = "start_date=START, " + arguments
	}
	return testImports + "with DAG('d', schedule='@daily', " + arguments + ") as d:\n  pass\n  " +
		strings.ReplaceAll(body, "\n", "\n  ")
}

func readSource(t *testing.T, source string, version *scenario.Release) *File {
	t.Helper()
	file, fieldError := ReadFile(source, version)
	if fieldError != nil {
		t.Fatalf("%s: %v", source, fieldError)
	}
	return file
}

// listNoteIDs returns the ids of the notes of these levels, without their common prefix.
func listNoteIDs(file *File, levels ...Level) string {
	notes, ids := file.Notes, []string{}
	for _, d := range file.DAGs {
		notes = slices.Concat(notes, d.Notes)
	}
	for _, note := range notes {
		if slices.Contains(levels, note.Level) {
			ids = append(ids, strings.TrimPrefix(note.Message.ID, "dagfile."))
		}
	}
	return strings.Join(ids, " ")
}

// encodeKeys returns the JSON of those keys of o that are present, joined by spaces.
func encodeKeys(o scenario.Object, keys string) string {
	var values []string
	for key := range strings.FieldsSeq(keys) {
		if v := o.Get(key); v != nil {
			values = append(values, string(scenario.AppendJSON(nil, v)))
		}
	}
	return strings.Join(values, " ")
}

func TestTaskKeys(t *testing.T) {
	const bash = "t = BashOperator(task_id='a', "
	for _, test := range []struct{ body, keys, expected string }{
		{bash + `bash_command="a {{ '}}' }} b", env={'k': ['{% for x in y %}{% endfor %}']})`, "templates",
			`["a {{ '}}' }} b","{% for x in y %}{% endfor %}"]`},
		{bash + "bash_command='x', doc_md='{{ a }}', map_index_template='{{ b }}', output_encoding='{{ c }}')",
			"templates", ""},
		{bash + "bash_command='{{ ds }}')\nt.bash_command = '{{ ts }}'", "templates", `["{{ ts }}"]`},
		{"e = {'k': '{{ ds }}'}\n" + bash + "bash_command='x', env=e)\ne['k'] = '{{ ts }}'",
			"templates", `["{{ ts }}"]`},
		{"d.default_args['owner'] = 'a'\n" + bash + "bash_command='{{ task.owner }}')\nd.default_args['owner'] = 'b'",
			"attributes", `{"owner":"a"}`},
		{bash + "bash_command='{{ ds }}/run.sh')", "templates attributes",
			`["{{ ds }}/run.sh"] {"template_ext":[".sh"]}`},
		{bash + "bash_command='{{ ds }}-{{ ' + VALUE + ' | ts }}')", "templates", ""},
		{bash + "bash_command=f'{VALUE}/{{{{ ds }}}}')", "templates", `["{{ __unknown__ }}/{{ ds }}"]`},
		{bash + "bash_command='%s {{ ds }}' % VALUE + '!')", "templates", `["{{ __unknown__ }} {{ ds }}!"]`},
		{bash + "bash_command=' '.join(['{{ ds }}', VALUE]))", "templates", `["{{ ds }} {{ __unknown__ }}"]`},
		{bash + "bash_command='{v} {{{{ ds }}}}'.format(v=VALUE))", "templates", `["{{ __unknown__ }} {{ ds }}"]`},
		{bash + "bash_command='{{ ds }} x'.replace('x', VALUE))", "templates", ""},
		{"QueryOperator(task_id='a', flags=VALUE + ['{{ ds }}'] + VALUE, body=json.dumps({'d': '{{ ts }}'}))",
			"templates", `["{{ ds }}","{\"d\": \"{{ ts }}\"}"]`},
		{"@task\ndef f(a, b): pass\nf.partial(a='{{ ds }}').expand(b=['{{ ts }}'])", "templates", `["{{ ds }}"]`},
		{"@task.bash\ndef f():\n  return 'echo {{ ds }}'\nf()", "templates", `["echo {{ ds }}"]`},
		{"class Own(BaseOperator):\n  template_fields = ('a',)\n  def __init__(self, a, b, **rest):\n    self.a = a\n" +
			"    super().__init__(**rest)\n    self.b = b\nOwn(task_id='t', a='{{ ds }}', b='{{ ts }}')",
			"templates", `["{{ ds }}"]`},

		{bash + "bash_command='x', params={'a': Param(1), 'b': [VALUE], 'c': (1, 2)})", "params",
			`{"a":1,"b":[{"__unknown__":true}],"c":{"__unknown__":true}}`},
		{bash + "bash_command='x', params=VALUE)", "params", `{"__unknown__":true}`},
		{bash + "bash_command='hi', queue='q', env={'c': '{{ task.bash_command }} {{ task.env }}'})", "attributes",
			`{"bash_command":"hi","env":{"__unknown__":true}}`},

		{"def f(ds, ts, other, **kw): print(f\"{kw['run_id']}\", kw.get('logical_date'), other['dag'])\n" +
			"PythonOperator(task_id='a', python_callable=f, op_kwargs={'ts': 1})", "context_keys",
			`["ds","logical_date","run_id"]`},
		{"@task\ndef f(ds, ts=None):\n  c = get_current_context()\n  if ds:\n    return c['next_ds']\nf(1)",
			"context_keys", `["next_ds","ts"]`},

		{bash + "bash_command='x', start_date=START, end_date=datetime(2024, 2, 1), max_retry_delay=60)",
			"start_date end_date max_retry_delay", `"2024-02-01T00:00:00" 60`},
		{bash + "bash_command='x', start_date=datetime.now())", "start_date", `{"seconds_ago":0}`},
	} {
		file := readSource(t, buildSource("", test.body), scenario.Airflow210)
		if actual := encodeKeys(file.DAGs[0].Tasks[0].ToObject(), test.keys); actual != test.expected {
			t.Errorf("%s\nexpected %s\n  actual %s", test.body, test.expected, actual)
		}
	}
}

func TestDAGKeys(t *testing.T) {
	const dateKeys = "start_date end_date timezone unknown"
	for _, test := range []struct{ arguments, body, keys, expected string }{
		{"start_date=datetime.now() - timedelta(days=1)", "", dateKeys, `{"seconds_ago":86400}`},
		{"start_date=dt.datetime.combine(dt.datetime.today() - dt.timedelta(1), dt.datetime.min.time())", "", dateKeys,
			`{"local_days_ago":1}`},
		{"start_date=pendulum.today('Asia/Seoul').add(days=-2)", "", dateKeys, `{"local_days_ago":2} "Asia/Seoul"`},
		{"end_date=datetime.now() + timedelta(hours=1)", "", "end_date", `{"seconds_ago":-3600}`},
		{"start_date=datetime(2027, 1, 5, tzinfo=KST)", "", dateKeys, `"2027-01-05T00:00:00" ["timezone"]`},
		{"end_date=datetime(2027, 1, 5, tzinfo=KST)", "", "end_date unknown", `["end_date"]`},
		{"default_args={'start_date': START}", "EmptyOperator(task_id='a', start_date=datetime(2023, 1, 1))", dateKeys,
			`"2023-01-01T00:00:00"`},
		{"fail_stop=True, max_consecutive_failed_dag_runs=2", "", "fail_fast max_consecutive_failed_dag_runs line",
			"true 2 12"},
		{"params={'day': Param(date.today().isoformat()), 'n': 1}", "", "params unknown",
			`{"day":{"__unknown__":true},"n":1}`},
		{"user_defined_macros={'region': 'eu', 'f': lambda: 1}, template_undefined=jinja2.Undefined", "",
			"user_defined_macros template_undefined", `{"region":"eu","f":{"__function__":"lambda: 1"}} "Undefined"`},
		{"user_defined_filters=VALUE, template_undefined=VALUE", "", "user_defined_filters unknown",
			`{"__unknown__":true} ["template_undefined"]`},
		{"", "d.param('p', 1)\nd.params['q'] = 2", "params", `{"p":1,"q":2}`},
		{"", "unlinked = helper(task_id='q')", "unknown", `["tasks"]`},
		{"default_args={'execution_timeout': timedelta(1), 'retry_exponential_backoff': False}",
			"EmptyOperator(task_id='a')\nEmptyOperator(task_id='b').pre_execute = helper", "caveats",
			`[{"kind":"argument","subject":"pre_execute"}]`},
		{"", "QueryOperator(task_id='a', execution_timeout=timedelta(seconds=59))", "caveats",
			`[{"kind":"argument","subject":"execution_timeout"}]`},
		{"", "QueryOperator(task_id='a', execution_timeout=timedelta(seconds=60))", "caveats", ""},
		{"", "QueryOperator(task_id='a', execution_timeout=VALUE)", "caveats", ""},
		{"", "QueryOperator.partial(task_id='m').expand(a=VALUE)", "caveats",
			`[{"kind":"assumed_count","subject":"m"}]`},
	} {
		file := readSource(t, buildSource(test.arguments, test.body), scenario.Airflow210)
		if actual := encodeKeys(file.DAGs[0].ToObject(), test.keys); actual != test.expected {
			t.Errorf("%s %s\nexpected %s\n  actual %s", test.arguments, test.body, test.expected, actual)
		}
	}
}

func TestLoadErrors(t *testing.T) {
	for _, test := range []struct{ arguments, body, expectedOn2, expectedOn3 string }{
		{"catch_up=False", "", "misspelled_keyword", "misspelled_keyword"},
		{"timezone='UTC', retries=1", "", "timezone_keyword task_keyword", "timezone_keyword task_keyword"},
		{"default_view='graph'", "", "", "deleted_argument"},
		{"fail_stop=True", "", "", "removed_argument"},
		{"params={'p': Param(type='string')}", "", "param_required", "param_required"},
		{"params={'p': Param(None, type='string')}", "", "param_required", "param_required"},
		{"params={'p': Param(None, type=['null', 'string']), 'q': Param(VALUE, enum=[1])}", "", "", ""},
		{"params={'p': START}", "", "", "param_not_json"},
		{"start_date=pendulum.datetime(2024, 1, 1, tz='BST')", "", "raises", "raises"},
		{"start_date=datetime(2024, 2, 30)", "", "raises", "raises"},
		{"start_date=datetime(2024, 1, 1, tz='UTC')", "", "raises", "raises"},
		{"start_date=datetime(2024, 01, 1)", "", "broken_value", "broken_value"},
		{"start_date=datetime(2024, 1, 1, tzinfo=pytz.timezone('asia/seoul'))", "", "", ""},
		{"start_date='2024-01-01'", "", "not_datetime", "not_datetime"},
		{"start_date=None", "", "raises", ""},
		{"", "EmptyOperator(task_id='a', depend_on_past=True)", "misspelled_keyword", "misspelled_keyword"},
		{"", "QueryOperator(task_id='a', anything=1)", "", ""},
		{"", "PythonOperator(task_id='a', python_callable=helper, provide_context=True)", "", "deleted_argument"},
		{"", "BashOperator(task_id='a')", "raises", "raises"},
		{"default_args=VALUE", "BashOperator(task_id='a')", "", ""},
		{"", "EmptyOperator(task_id='a b')", "raises_with_fix", "raises_with_fix"},
		{"", "EmptyOperator(task_id='a', trigger_rule='dummy')", "", "raises_with_fix"},
		{"", "a = EmptyOperator(task_id='a')\na >> EmptyOperator(task_id='b') >> a", "raises", "raises"},
		{"dagrun_timeout=60, max_active_runs=-1", "", "argument_type", "argument_type"},
		{"", "EmptyOperator(task_id='a', execution_timeout=60)", "argument_type", "argument_type"},
		{"", "@task(retry=1)\ndef f(): pass\nf()", "unknown_keyword", "unknown_keyword"},
		{"", "@task\ndef f(): pass\nf >> EmptyOperator(task_id='a')", "bad_dependency", "bad_dependency"},
		{"", "TaskGroup('a')\nEmptyOperator(task_id='a')", "duplicate_group", "duplicate_group"},
		{"", "d.schedule_interval = '@hourly'", "inconsistent_schedule", ""},
		{"catchup='False'", "", "argument_type", ""},
		{"params={'p': Param('{{ ds }}', format='date')}", "", "param_required", "param_required"},
		{"params={'p': Param('2024-01-01', format='date')}", "", "", ""},
		{"", "def f(): pass\nPythonOperator(task_id='a', python_callable=f())", "argument_type", "argument_type"},
		{"", "TaskGroup('a.b')", "bad_group_id", "bad_group_id"},
		{"", "TaskGroup('g')\nTaskGroup('g')", "duplicate_group", "duplicate_group"},
		{"", "DummyOperator(task_id='a')", "not_imported", "not_imported"},
		{"", "from airflow.operators.dummy import DummyOperator", "", "import_not_in_version"},
		{"", "from airflow.sensors.time_sensor import TimeSensor", "", ""},
		{"", "try:\n  pendulum.timezone('BST')\nexcept Exception:\n  pass", "", ""},
		{"", "if VALUE:\n  EmptyOperator(task_id='a', task_concurrency=1)", "", ""},
	} {
		for version, expected := range map[*scenario.Release]string{
			scenario.Airflow210: test.expectedOn2, scenario.Airflow31: test.expectedOn3,
		} {
			file := readSource(t, buildSource(test.arguments, test.body), version)
			hasCaveat := slices.Contains(file.DAGs[0].Caveats, scenario.Caveat{Kind: scenario.CaveatNotLoaded})
			if actual := listNoteIDs(file, LevelError); actual != expected || hasCaveat != (expected != "") {
				t.Errorf("%s %s on %s: expected %q, actual %q, caveat %t",
					test.arguments, test.body, version.Name, expected, actual, hasCaveat)
			}
		}
	}
}

func TestNotes(t *testing.T) {
	const bash = "BashOperator(task_id='a', bash_command="
	for source, expected := range map[string]string{
		buildSource("", bash+"f'{START} {{ ds }}')"):                           "single_braces",
		buildSource("", bash+"'awk { print } ${ds}')"):                         "",
		buildSource("", bash+"'run.sh')"):                                      "template_file_not_read",
		buildSource("params={'p': '{{ ds }}'}", bash+"'{{ params.p }}')"):      "jinja_in_param",
		buildSource("start_date=pendulum.datetime(2024, 1, 1, tz='GMT')", ""):  "fixed_zone",
		buildSource("", "d.timezone = KST"):                                    "timezone_assigned",
		"d = DAG('d', schedule='@daily', start_date=days_ago(1))":              "days_ago_zone days_ago",
		"from b import build\ndag = build('x')":                                "external_dag",
		"from b import Factory\nFactory('x.yml').generate(globals())":          "external_dag",
		"from b import f\ndefault_args = {}\nf(dag_id='x', schedule='@daily')": "external_dag",
		"from b import get_dag_id\nx = get_dag_id()\nd = DAG('d')":             "",
	} {
		actual := listNoteIDs(readSource(t, source, scenario.Airflow210), LevelError, LevelWarning, LevelInfo)
		if actual != expected {
			t.Errorf("%s\nexpected %q, actual %q", strings.TrimPrefix(source, testImports), expected, actual)
		}
	}
}
