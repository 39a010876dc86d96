package dagimport

import (
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/dagtime/dagtime/engine/internal/input"
	"github.com/dagtime/dagtime/engine/internal/message"
	"github.com/dagtime/dagtime/engine/scenario"
)

const projectHeader = "from datetime import *; from airflow import DAG; " +
	"from airflow.operators.empty import EmptyOperator; from airflow.operators.python import PythonOperator; "

// parseProject returns the files in text. The first is dag.py, and each other starts with a line "== path". The first
// line of each is prefixed with imports.
func parseProject(text string) fstest.MapFS {
	files := fstest.MapFS{}
	for section := range strings.SplitSeq("dag.py\n"+text, "\n== ") {
		path, source, _ := strings.Cut(section, "\n")
		files[path] = &fstest.MapFile{Data: []byte(projectHeader + "\n" + source)}
	}
	return files
}

func newTestLoader(files fstest.MapFS) *Loader {
	matchNothing := func(string) bool { return false }
	return NewLoader(LoaderOptions{
		FS: files, Roots: []string{"."}, DAGDirectory: ".", Release: scenario.Airflow210,
		MayBeDeployed: matchNothing, IsAirflowIgnored: matchNothing,
	})
}

// summarizeLoad lists each DAG's id, schedule and graph, and each note's id and location.
func summarizeLoad(loader *Loader, path string) string {
	file, fieldError := loader.LoadFile(path)
	if fieldError != nil {
		return fieldError.Message.ID
	}
	var parts []string
	notes := file.Notes
	for _, d := range file.DAGs {
		schedule := d.FindSetting("schedule")
		if schedule.State == StateUnknown {
			schedule.Text = "?"
		}
		parts = append(append(parts, d.ID+"="+schedule.Text), input.FormatGraph(d.Tasks)...)
		notes = append(notes, d.Notes...)
	}
	for _, note := range notes {
		parts = append(parts, fmt.Sprintf("%s %s:%d", getLastName(note.Message.ID), note.File, note.Line))
	}
	return strings.Join(parts, "; ")
}

const dagCall = "\nd = DAG('d', schedule=S, start_date=datetime(2024, 1, 1))"

// The line numbers count the line that parseProject adds.
var projectCases = []struct{ project, expected string }{
	{"from c import S" + dagCall + "\n== c.py\nS = '@daily'", "d=@daily"},
	{"import a.b.c\nS = a.b.c.S" + dagCall + "\n== a/b/c.py\nS = None", "d=None"},
	{"import a.b as m\nS = m.S" + dagCall + "\n== a/b.py\nfrom . import c\nS = c.S\n== a/c.py\nS = None", "d=None"},
	{"from a.b.c import S" + dagCall + "\n== a/b/c.py\nfrom ..d import S\n== a/d.py\nS = '@once'", "d=@once"},
	{"from a import S" + dagCall + "\n== a.py\nS = None\n== a/__init__.py\nS = '@once'", "d=@once"},
	{"from a import S" + dagCall + "\n== a/__init__.py\nfrom .b import X\nS = b.X\n== a/b.py\nX = None", "d=None"},
	{"S = None\nfrom c import *" + dagCall + "\n== c.py\nS = '@once'\n__all__ = ['T']\nT = 1", "d=None"},
	{"S = None\nfrom c import *" + dagCall + "\n== c.py\nfrom external import *", "d=?"},
	{"from c import S" + dagCall + "\n== c.py\nfrom external import *", "d=?"},
	{"from c import S" + dagCall + "\n== c.py\ndef __getattr__(name): return '@once'", "d=@once"},
	{"import json\nS = json.loads('null')" + dagCall + "\n== json.py\nloads = 1", "d=None"},
	{"from dag import S" + dagCall, "d=?"},
	{"import importlib\nS = importlib.import_module('.b', 'a').S" + dagCall + "\n== a/b.py\nS = None", "d=None"},
	{
		"import os, sys\nsys.path.insert(0, os.path.dirname(__file__) + '/lib')\nfrom c import S" + dagCall +
			"\n== c.py\nS = None\n== lib/c.py\nS = '@once'",
		"d=@once",
	},
	{
		"import sys\nsetattr(sys.modules[__name__], 'x', DAG('d', schedule=None))\nDAG('e', schedule=None)",
		"d=None; not_found dag.py:4",
	},
	{
		"import c\nc.set_schedule()\nS = c.S" + dagCall + "\n== c.py\ndef set_schedule():\n global S\n S = None",
		"d=None",
	},

	// Cycles.
	{"from a import S" + dagCall + "\n== a.py\nimport b\nS = b.f()\n== b.py\nimport a\ndef f(): pass", "d=None"},
	{"import a\n== a.py\nimport b\nS = None\n== b.py\nfrom a import S", "import_failed dag.py:2"},

	// Import errors.
	{"from c import S" + dagCall + "\n== c.py\nT = 1", "d=?; missing_name dag.py:2"},
	{"from c import S" + dagCall + "\n== c.py\ndef f():\n  x = (", "d=?; import_failed dag.py:2"},
	{"from . import c\n== c.py\n", "relative_import dag.py:2"},
	{"import a.missing\n== a/__init__.py\n", "missing_module dag.py:2"},
	{"import a.installed\n== a/b.py\n", ""},
	{"import c\n== c.py\nraise ValueError()", "import_failed dag.py:2"},
	{"def f():\n    a = 1\n  b = 2", "syntax_error dag.py:4"},
	{"if True\n  pass", "syntax_error dag.py:2"},
	{"try:\n from c import S\nexcept ImportError:\n S = None" + dagCall + "\n== c.py\nT = 1", "d=None"},
	{"try:\n from c import S\nexcept ImportError:\n S = None" + dagCall + "\n== c.py\nS = '@once'", "d=@once"},
	{"try:\n import airflow.sdk as sdk\n S = '@once'\nexcept ImportError:\n S = None" + dagCall, "d=None"},
	{"import c\n== c.py\nfor a in range(9999):\n for b in range(9999): 'x' * 9999", "memory c.py:3"},

	// DAGs and tasks from other modules.
	{"from c import T\n== c.py\nT = 1\nwith DAG('c', schedule=None): pass", "c=None"},
	{"import c\n== c.py\nd = DAG('c', schedule=None)", ""},
	{
		"import c\nd = c.build()\n== c.py\ndef build():\n return DAG('c', schedule=None, retries=1)",
		"c=None; task_keyword c.py:3",
	},
	{
		"import c\nc.build(globals())\n== c.py\ndef build(names):\n names['x'] = DAG('c', schedule=None)\n" +
			" globals()['y'] = DAG('e', schedule=None)",
		"c=None; not_found c.py:4",
	},
	{
		`from c import *
with TeamDAG('d') as d:
  Load(table='a') >> Checks('g')
== c.py
from airflow.models import BaseOperator
from airflow.utils.decorators import apply_defaults
from airflow.utils.log.logging_mixin import LoggingMixin
from airflow.utils.task_group import TaskGroup
class TeamDAG(DAG):
  def __init__(self, name): DAG.__init__(self, 'team_' + name, schedule=None)
  def __enter__(self):
    result = super().__enter__()
    EmptyOperator(task_id='start')
    return result
class Load(LoggingMixin, BaseOperator):
  @apply_defaults
  def __init__(self, table, **kwargs):
    super().__init__(task_id=table, **kwargs)
    self.log.info(table)
class Checks(TaskGroup):
  def __init__(self, name):
    super().__init__(group_id=name)
    with self:
      EmptyOperator(task_id='x')`,
		"team_d=None; [start, a]; a >> g.x",
	},
	{
		`from airflow.operators.subdag import SubDagOperator
from airflow.providers.google import JobBuilder
with DAG('d.s') as s: pass
with DAG('d', schedule=None):
  JobBuilder(task_id='s').build()
  SubDagOperator(task_id='s', subdag=s)`,
		"d=None; s; other_dag dag.py:7",
	},
	{
		`from pydantic import BaseModel, Field
class Job(BaseModel):
  name: str
  hour: int | None = 1
class Config(BaseModel):
  jobs: list[Job] = Field(default_factory=list)
for job in Config(**{'jobs': [{'name': 'a'}, {'name': 'b', 'hour': '02'}]}).jobs:
  with DAG(job.name, schedule=f'0 {job.hour} * * *', start_date=datetime(2024, 1, 1)): pass`,
		"a=0 1 * * *; b=?",
	},
	{
		`import os
class Log(EmptyOperator): pass
class Post(EmptyOperator): pass
Notify = Log if os.getenv('DEV') else Post
with DAG('d', schedule=None):
  EmptyOperator(task_id='a') >> Notify(task_id='b')`,
		"d=None; a >> b",
	},
	{"import c\n== c.py\nEmptyOperator(task_id='a')", ""},
	{"import c\n== c.py\nimport installed\ninstalled.load_dags(globals())", "installed_factory c.py:3"},
	{"import installed\ndag_name = installed.read('x')", ""},
	{
		"import c, inspect\nd = DAG(inspect.getmodule(c.Job).__name__ + c.Job.__module__, schedule=None)\n" +
			"== c.py\nclass Job: pass",
		"cc=None",
	},
	{
		"from airflow.utils.dag_parsing_context import get_parsing_context\nS = get_parsing_context().dag_id" +
			dagCall,
		"d=None",
	},
}

func TestLoadFile(t *testing.T) {
	for _, testCase := range projectCases {
		loader := newTestLoader(parseProject(testCase.project))
		if actual := summarizeLoad(loader, "dag.py"); actual != testCase.expected {
			t.Errorf("%s\nexpected %s\n got %s", testCase.project, testCase.expected, actual)
		}
	}
}

// checkOrderIndependence loads each file with its own Loader, and then twice with a shared one.
func checkOrderIndependence(t *testing.T, files fstest.MapFS) {
	paths, shared := slices.Sorted(maps.Keys(files)), newTestLoader(files)
	for _, path := range slices.Concat(paths, paths) {
		expected, _ := newTestLoader(files).LoadFile(path)
		if actual, _ := shared.LoadFile(path); !reflect.DeepEqual(expected, actual) {
			t.Errorf("%s: expected %s", path, summarizeLoad(newTestLoader(files), path))
		}
	}
}

const mutatingProject = `from common import *
import derived
with DAG('d', schedule=Config.schedule, default_args=ARGS, tags=TAGS + derived.TAGS + [str(count())]):
  EmptyOperator(task_id='t', pool=ARGS['nested']['pool'])
== a_mutation.py
from common import *
import common
ARGS['retries'] = 9
ARGS['nested']['pool'] = 'changed'
TAGS.append('changed')
Config.schedule = '@once'
common.TAGS = ['replaced']
count()
import derived
d = DAG('a', schedule=None, tags=derived.TAGS)
== b_external.py
import external
from common import ARGS, TAGS
external.change(ARGS, TAGS)
== c_registration.py
import registration
== registration.py
from common import TAGS
TAGS.append('registered')
== derived.py
import common
TAGS = [tag + '2' for tag in common.TAGS]
== common.py
ARGS = {'retries': 1, 'nested': {'pool': 'p'}}
TAGS = ['x']
class Config: schedule = None
def make_counter():
  total = 0
  def count():
    nonlocal total
    total += 1
    return total
  return count
count = make_counter()`

func TestChangesToAModuleDoNotReachOtherDAGFiles(t *testing.T) {
	files := parseProject(mutatingProject)
	checkOrderIndependence(t, files)
	loader := newTestLoader(files)
	for _, step := range [][2]string{{"dag.py", "[x x2 1]"}, {"a_mutation.py", "[replaced2]"}, {"dag.py", "[x x2 1]"}} {
		if file, _ := loader.LoadFile(step[0]); fmt.Sprint(file.DAGs[0].Tags) != step[1] {
			t.Errorf("%s: expected %s, got %v", step[0], step[1], file.DAGs[0].Tags)
		}
	}
}

func TestModuleIsExecutedOnce(t *testing.T) {
	loader := newTestLoader(parseProject(mutatingProject))
	summarizeLoad(loader, "dag.py")
	common, derived := loader.interpreter.modules["common"], loader.interpreter.modules["derived"]
	for _, path := range []string{"a_mutation.py", "b_external.py", "c_registration.py", "dag.py"} {
		summarizeLoad(loader, path)
	}
	if loader.interpreter.modules["common"] != common || loader.interpreter.modules["derived"] != derived {
		t.Error("a module was executed again")
	}
}

func TestLocationsAcrossModules(t *testing.T) {
	file, _ := newTestLoader(parseProject(`import helpers
with helpers.make_dag():
  helpers.make_task('a')
helpers.make_pipeline()
== helpers.py
from airflow.models import BaseOperator
import work
ARGS = {'owner': 'ana', 'start_date': datetime(2024, 1, 1),
  'catchup': False, 'max_active_runs': 16, 'tags': ['x']}
def make_dag(name='first'):
  return DAG(name, schedule='@daily', default_args=ARGS, tags=['t'])
def make_task(name):
  return PythonOperator(task_id=name, python_callable=work.run)
class Export(BaseOperator):
  def execute(self, context): return context['prev_ds']
def make_pipeline():
  with make_dag('second'):
    Export(task_id='b', owner='bo')
== work.py
def run(ds, next_ds=None, **context):
  # context['tomorrow_ds']
  context['conf'] = 1
  return read(1, context)
def read(n, values):
  return f"{values['execution_date']}", values.get('yesterday_ds')`)).LoadFile("dag.py")
	var actual []string
	for _, d := range file.DAGs {
		schedule, task := d.FindSetting("schedule"), d.Tasks[0]
		actual = append(actual, fmt.Sprintln(d.File, d.Line, d.Tags, d.Owner, schedule.File, schedule.Line,
			d.IgnoredDefaultArgs), fmt.Sprintln(task.File, task.Line, task.ContextUses))
	}
	expected := []string{
		"dag.py 3 [t] ana helpers.py 7 [{catchup helpers.py 5 false}]\n",
		" 4 [{next_ds work.py 2 true} {execution_date work.py 7 false} {yesterday_ds work.py 7 true}]\n",
		"dag.py 5 [t] bo helpers.py 7 [{catchup helpers.py 5 false}]\n",
		"helpers.py 14 [{prev_ds helpers.py 11 false}]\n",
	}
	if !slices.Equal(actual, expected) {
		t.Errorf("expected %q\n got %q", expected, actual)
	}
}

func TestTaskThatJoinsItsDAGLaterHasTheLineOfItsHelperCall(t *testing.T) {
	file, _ := newTestLoader(parseProject(`from c import make_task
d = DAG('d', schedule=None)
make_task() >> EmptyOperator(task_id='b', dag=d)
== c.py
def make_task(): return EmptyOperator(task_id='a')`)).LoadFile("dag.py")
	if task := file.DAGs[0].Tasks[1]; task.ID != "a" || task.File != "" || task.Line != 4 {
		t.Errorf("expected task a at line 4 of the DAG file, got %s at %s:%d", task.ID, task.File, task.Line)
	}
}

func TestDefaultArgsOverrideTheDefaultsOfAnOperatorSubclass(t *testing.T) {
	file, _ := newTestLoader(parseProject(`class Load(EmptyOperator):
  def __init__(self, retries=1, **kwargs): super().__init__(retries=retries, **kwargs)
with DAG('d', schedule=None, default_args={'retries': 2}):
  Load(task_id='a') >> Load(task_id='b', retries=3)`)).LoadFile("dag.py")
	if tasks := file.DAGs[0].Tasks; tasks[0].Retries != 2 || tasks[1].Retries != 3 {
		t.Errorf("expected 2 and 3 retries, got %d and %d", tasks[0].Retries, tasks[1].Retries)
	}
}

func TestFunctionIsExtractedAcrossModules(t *testing.T) {
	file, _ := newTestLoader(parseProject(`from airflow.sensors.external_task import ExternalTaskSensor
from lib import dates
from lib.settings import timedelta
with DAG('d', schedule=None):
  ExternalTaskSensor(task_id='s', external_dag_id='u', execution_date_fn=lambda day: dates.shift(day) - timedelta(1))
== lib/dates.py
import lib.settings
def shift(day): return day - timedelta(hours=lib.settings.LAG)
== lib/settings.py
from datetime import timedelta
LAG = 2`)).LoadFile("dag.py")
	source := file.DAGs[0].Tasks[0].Operator.ExecutionDateFn
	for _, expected := range []string{"lib__settings__LAG = 2", "def dates__shift(day):", "dates__shift(day) - "} {
		if !strings.Contains(source, expected) {
			t.Errorf("expected %q in %q", expected, source)
		}
	}
}

func TestFactoryBuildsHundredsOfDAGs(t *testing.T) {
	file, fieldError := newTestLoader(parseProject(`from c import build
for i in range(500): build(f'd{i}')
== c.py
def build(name):
  with DAG(name, schedule=None, default_args={'retries': 2}):
    tasks = [EmptyOperator(task_id=f't{i}') for i in range(40)]
    for a, b in zip(tasks, tasks[1:]): a >> b`)).LoadFile("dag.py")
	if fieldError != nil || len(file.DAGs) != 500 || len(file.DAGs[499].Tasks) != 40 {
		t.Errorf("expected 500 DAGs of 40 tasks, got error %v", fieldError)
	}
}

func FuzzLoadFile(f *testing.F) {
	for _, testCase := range projectCases {
		if !strings.Contains(testCase.project, "9999") {
			f.Add(testCase.project)
		}
	}
	f.Add(mutatingProject)
	f.Fuzz(func(t *testing.T, project string) { checkOrderIndependence(t, parseProject(project)) })
}

func TestFileThatOnlyAllocatesExceedsTheMemoryLimit(t *testing.T) {
	for _, expression := range []string{
		"[0] * 99999", "big[:]", "tuple(big)", "(*big,)", "big + []", "'x' * 999999", "text.upper()", "f'{text}.'",
		"[{} for _ in big]", "[external.a for _ in big]", "[lambda: 0 for _ in big]", "dict.fromkeys(big)",
	} {
		files := parseProject("import external\nbig, text = list(range(99999)), 'x' * 999990\n" +
			"for _ in range(125): 'x' * 999999\n" + // Most of the limit is used quickly.
			"kept = [" + expression + " for _ in big]")
		_, fieldError := newTestLoader(files).LoadFile("dag.py")
		if fieldError == nil || fieldError.Message.GetArg("why").(message.Message).ID != "python.limit.memory" {
			t.Errorf("%s: expected the memory limit, got %v", expression, fieldError)
		}
	}
}

func TestNotesOfOneLevelDoNotDisplaceOthers(t *testing.T) {
	var notes []Note
	for line := range 2 * maxNotes {
		notes = appendUniqueNote(notes, Note{Level: LevelInfo, Line: line})
	}
	notes = appendUniqueNote(notes, Note{Level: LevelWarning, Line: -1})
	if len(notes) != maxNotes+2 || notes[maxNotes].Message.ID != "dagfile.limit.notes" {
		t.Errorf("expected %d notes, one about the limit and the warning; got %v", maxNotes, notes)
	}
}
