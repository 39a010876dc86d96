package project

import (
	"fmt"
	"io/fs"
	"maps"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/dagtime/dagtime/engine/internal/job"
	"github.com/dagtime/dagtime/engine/internal/message"
	"github.com/dagtime/dagtime/engine/scenario"
)

type files = map[string]string

func formatDAG(id string) string {
	return "from airflow import DAG\ndag = DAG('" + id + "', schedule=None)\n"
}

func newFS(t testing.TB, texts files) fs.FS {
	t.Helper()
	fsys, fieldError := NewMemoryFS(texts, nil)
	if fieldError != nil {
		t.Fatal(fieldError)
	}
	return fsys
}

func importFS(t testing.TB, fsys fs.FS, options Options) *Result {
	t.Helper()
	result, fieldError := Import(fsys, options, job.NoYield)
	if fieldError != nil {
		t.Fatal(fieldError)
	}
	return result
}

func listIDs(result *Result) string {
	var ids []string
	for _, dag := range result.DAGs {
		ids = append(ids, dag.ID)
	}
	return strings.Join(ids, " ")
}

// listNotes returns "file:id" for the notes of this package, without the ids' prefix.
func listNotes(result *Result) string {
	var notes []string
	for _, note := range result.Notes {
		if id, isOwn := strings.CutPrefix(note.Message.ID, "project_import."); isOwn {
			notes = append(notes, note.File+":"+id)
		}
	}
	return strings.Join(notes, " ")
}

func assertEqual[T comparable](t *testing.T, subject string, expected, actual T) {
	t.Helper()
	if expected != actual {
		t.Errorf("%s: expected %v, got %v", subject, expected, actual)
	}
}

func assertError(t *testing.T, expectedID string, fieldError *message.FieldError) {
	t.Helper()
	if fieldError == nil || fieldError.Message.ID != "project_import."+expectedID {
		t.Errorf("expected the error %s, got %v", expectedID, fieldError)
	}
}

func TestImportDetectsLayout(t *testing.T) {
	for _, row := range []struct{ paths, expectedDirectories, expectedRoots, expectedIDs, expectedNotes string }{
		{"dags/a.py plugins/x.txt include/x.txt src/x.txt", "dags", "dags plugins . src include", "a", ""},
		{"a.py team/b.py", ".", ".", "a b", ""},
		{"drop/a.py drop/team/dags/b.py", "drop", "drop .", "a b", ""},
		{"r/etl/dags/a.py r/etl/tests/dags/b.py r/docs/c.py", "r/etl/dags", "r/etl/dags r/etl", "a", ""},
		{"x/dags/a.py y/Dags/b.py y/Dags/dags/c.py", "x/dags y/Dags", "x/dags x y/Dags y", "a b c", ""},
		{"src/p/__init__.py src/p/dags/a.py README", "src/p/dags", "src/p/dags src/p src", "a", ""},
		{"pyproject.toml flows/a.py flows/x/b.py tests/c.py", "flows", "flows .", "a b", ""},
		{"dags/a.py old/b.py", "dags", "dags .", "a", "old/b.py:stray_files"},
		{"dags/a.py dags/.venv/b.py dags/e/pyvenv.cfg dags/e/c.py node_modules/dags/d.py", "dags", "dags .", "a", ""},
		{`.\dags\a.py /dags/b.py dags/p.zip`, "dags", "dags .", "a b", "dags/p.zip:packaged_dags"},
		{
			"x/dags/a.py y/dags/a.py", "x/dags y/dags", "x/dags x y/dags y", "a",
			"y/dags/a.py:duplicate_in_other_directory",
		},
		{"dags/a.py dags/x/a.py", "dags", "dags .", "a", "dags/x/a.py:duplicate_dag"},
		{"README", ".", ".", "", ""},
	} {
		texts := files{}
		for name := range strings.FieldsSeq(row.paths) {
			texts[name] = ""
			if stem, isPython := strings.CutSuffix(name, ".py"); isPython && !strings.HasSuffix(stem, "__") {
				texts[name] = formatDAG(stem[len(stem)-1:])
			}
		}
		result := importFS(t, newFS(t, texts), Options{})
		assertEqual(t, row.paths, row.expectedDirectories, strings.Join(result.DAGDirectories, " "))
		assertEqual(t, row.paths, row.expectedRoots, strings.Join(result.ImportRoots, " "))
		assertEqual(t, row.paths, row.expectedIDs, listIDs(result))
		assertEqual(t, row.paths, row.expectedNotes, listNotes(result))
	}
}

func TestOptionsCorrectTheLayout(t *testing.T) {
	fsys := newFS(t, files{
		"dags/a.py": formatDAG("a"), "dags/x/b.py": formatDAG("b"), "dags/helper.py": "", "lib/names.py": "ID = 'c'",
		"other/c.py": "import airflow, names\ndag = airflow.DAG(names.ID, schedule=None)",
	})
	result := importFS(t, fsys, Options{DAGDirectories: []string{`.\other\`}, ImportRoots: []string{"lib/"}})
	assertEqual(t, "directory and root", "c", listIDs(result))
	result = importFS(t, fsys, Options{Files: []string{"dags/x", "dags/helper.py", "other/c.py"}})
	assertEqual(t, "files", "b c.unknown_id", listIDs(result))
	assertEqual(t, "files", "dags/helper.py:skipped_file other/c.py:unknown_setting", listNotes(result))
	for expectedID, options := range map[string]Options{
		"no_path":        {Files: []string{"../dags"}},
		"not_directory":  {ImportRoots: []string{"dags/a.py"}},
		"invalid_answer": {Answers: map[string]string{"CRON": ""}},
	} {
		_, fieldError := Import(fsys, options, job.NoYield)
		assertError(t, expectedID, fieldError)
	}
}

func TestImportChoosesTheRelease(t *testing.T) {
	const sdk, legacy = "from airflow.sdk import DAG\n", "from airflow import DAG\nDAG('x', schedule_interval=None)"
	for _, row := range []struct {
		texts    files
		expected string
	}{
		{
			files{"requirements.txt": "# apache-airflow==2.10.1\r\nApache_Airflow[a,b] == 3.1.8 ; x"},
			"3.1 pin requirements.txt:2",
		},
		{files{"requirements.txt": "apache-airflow-providers-http==3.1.0"}, "2.10 fallback :0"},
		{
			files{"requirements.txt": "-c https://host/apache/airflow/constraints-2.11.0/c.txt"},
			"2.11 pin requirements.txt:1",
		},
		{files{"requirements/prod.in": "apache-airflow~=3.2.2"}, "3.2 pin requirements/prod.in:1"},
		{files{"pyproject.toml": `dependencies = ["x", "apache-airflow==3.3.*"]`}, "3.3 pin pyproject.toml:1"},
		{files{"pyproject.toml": `apache-airflow = {extras = ["a"], version = "2.11.1"}`}, "2.11 pin pyproject.toml:1"},
		{files{"pyproject.toml": `apache-airflow = "^3.0.0"`}, "3.0 pin pyproject.toml:1"},
		{files{"setup.py": `"apache-airflow>=2.4"`}, "2.10 fallback :0"},
		{
			files{"setup.py": `"apache-airflow>=3.1"`, "docker/Dockerfile": "FROM apache/airflow:3.4.1"},
			"3.4 pin docker/Dockerfile:1",
		},
		{
			files{"uv.lock": "name = \"a\"\nversion = \"3.0\"\nname = \"apache-airflow\"\nversion = \"3.2.2\""},
			"3.2 pin uv.lock:4",
		},
		{
			files{"Pipfile.lock": "\"apache-airflow\": {\n\"hashes\": [],\n\"version\": \"==2.11.0\""},
			"2.11 pin Pipfile.lock:3",
		},
		{files{"Dockerfile": "FROM apache/airflow:slim-3.3.0-python3.12"}, "3.3.0 pin Dockerfile:1"},
		{files{"Dockerfile": "ARG AIRFLOW_VERSION=3.0.6"}, "3.0 pin Dockerfile:1"},
		{files{"Dockerfile": "FROM quay.io/astronomer/astro-runtime:13.1.0"}, "2.11 pin Dockerfile:1"},
		{files{"Dockerfile": "FROM astrocrpublic.azurecr.io/runtime:3.1-5"}, "3.1 pin Dockerfile:1"},
		{files{"compose.yaml": "image: ${AIRFLOW_IMAGE_NAME:-apache/airflow:3.4.0}"}, "3.4 pin compose.yaml:1"},
		{
			files{"terraform/main.tf": `image_version = "composer-3-airflow-2.11.1-build.1"`},
			"2.11 pin terraform/main.tf:1",
		},
		{files{"requirements.txt": "apache-airflow==2.5.1"}, "2.10 pin requirements.txt:1"},
		{files{"api/requirements.txt": "apache-airflow==3.1.8"}, "2.10 fallback :0"},
		{files{"dags/b.py": sdk, "dags/c.py": sdk, "dags/d.py": legacy}, "3.1 imports dags/b.py:1"},
		{files{"dags/b.py": sdk, "dags/c.py": legacy, "dags/d.py": legacy}, "2.10 imports dags/c.py:2"},
	} {
		row.texts["dags/a.py"] = formatDAG("a")
		r := importFS(t, newFS(t, row.texts), Options{})
		actual := fmt.Sprintf("%s %s %s:%d", r.Release.Name, r.Source, r.File, r.Line)
		assertEqual(t, fmt.Sprint(row.texts), row.expected, actual)
	}
	result := importFS(t, newFS(t, files{
		"x/dags/a.py": formatDAG("a"), "x/requirements.txt": "apache-airflow==1.10.15",
		"y/dags/b.py": formatDAG("b"), "y/requirements.txt": "apache-airflow==3.1.8",
	}), Options{})
	assertEqual(t, "notes", "x/requirements.txt:release.unsupported y/requirements.txt:release.conflict",
		listNotes(result))
}

func TestImportAppliesTheConfiguration(t *testing.T) {
	result := importFS(t, newFS(t, files{
		"config/airflow.cfg": "\ufeff[core]\r\ndefault_timezone = Asia/Tokyo\r\ndag_ignore_file_syntax = glob\r\n" +
			"dag_discovery_safe_mode = False\r\n[scheduler]\r\ncatchup_by_default = False\r\n",
		"Dockerfile":          "ENV A=1 AIRFLOW__SCHEDULER__CREATE_CRON_DATA_INTERVALS='false' \\",
		"compose.yaml":        "  AIRFLOW__CORE__DEFAULT_TIMEZONE: ${ZONE:-Europe/Paris}",
		"dags/.airflowignore": "*_base.py", "dags/x_base.py": formatDAG("a"), "dags/b.py": "from x_base import *",
	}), Options{})
	assertEqual(t, "ids", "a", listIDs(result))
	assertEqual(t, "file", "dags/b.py", result.DAGs[0].File)
	assertEqual(t, "catchup", false, scenario.ValueOr(result.DAGs[0].Catchup, true))
	assertEqual(t, "config", `{"default_timezone":"Europe/Paris","create_cron_data_intervals":false}`,
		string(scenario.AppendJSON(nil, result.Config.ToObject())))
	result = importFS(t, newFS(t, files{"airflow.cfg": "[core]\ndefault_timezone = system"}), Options{})
	assertEqual(t, "notes", "airflow.cfg:invalid_config", listNotes(result))
}

func TestConfigurationSetsTheDefaultsOfArguments(t *testing.T) {
	result := importFS(t, newFS(t, files{
		"airflow.cfg": "[core]\nparallelism = 4\nmax_active_runs_per_dag = 2\nmax_active_tasks_per_dag = 3\n" +
			"default_task_retries = 5\ndefault_task_retry_delay = 60\ndefault_timezone = Asia/Seoul",
		"dags/a.py": `import airflow, pendulum
from airflow.operators.empty import EmptyOperator
with airflow.DAG('a', concurrency=7, start_date=pendulum.datetime(2024, 1, 1, tz=airflow.settings.TIMEZONE)):
  EmptyOperator(task_id='a'), EmptyOperator(task_id='b', retries=0)`,
	}), Options{})
	dag := result.DAGs[0]
	assertEqual(t, "values", "4 2 7 5 60 0 Asia/Seoul", fmt.Sprint(
		*result.Config.Parallelism, *dag.MaxActiveRuns, *dag.MaxActiveTasks, dag.Tasks[0].Retries,
		dag.Tasks[0].RetryDelay, dag.Tasks[1].Retries, " "+dag.Timezone.Name(),
	))
}

func TestWildcardSelectsTheDefaultOfEveryVariable(t *testing.T) {
	result := importFS(t, newFS(t, files{"dags/a.py": `import airflow, os
a = airflow.DAG(os.getenv('A', 'a') + os.getenv('B', 'x'), schedule=None)
b = airflow.DAG(os.environ['C'], schedule=None)`}), Options{
		UnsetVariables: []string{"env:*"}, Answers: map[string]string{"env:B": "b"},
	})
	assertEqual(t, "ids", "a.unknown_id ab", listIDs(result))
}

func formatVariables(result *Result) string {
	var lines []string
	for _, v := range result.Variables {
		read := v.Reads[0]
		lines = append(lines, fmt.Sprintf(
			"%s=%s %s:%d %v %t", v.Key, read.Default, read.File, read.Line, v.DagIDs, v.IsAnswered,
		))
	}
	return strings.Join(lines, "; ")
}

func TestImportListsAndAnswersVariables(t *testing.T) {
	fsys := newFS(t, files{
		"dags/config.py": `import os
from airflow.models import Variable
CRON = "0 6 * * *" if os.getenv("STAGE", "dev") == "prod" else None
TOKEN = os.environ["TOKEN"]
NAMES = Variable.get("names", default_var=["x"], deserialize_json=True)
try:
    ZONE = Variable.get("zone")
except KeyError:
    ZONE = "UTC"`,
		"dags/a.py": `import airflow, pendulum, config
for name in config.NAMES:
    with airflow.DAG(name, schedule=config.CRON, start_date=pendulum.datetime(2025, 1, 1, tz=config.ZONE)): pass`,
	})
	result := importFS(t, fsys, Options{})
	assertEqual(t, "unanswered", `env:STAGE=dev dags/config.py:3 [a.unknown_id] false; `+
		`var:names=["x"] dags/config.py:5 [a.unknown_id] false; var:zone= dags/config.py:7 [a.unknown_id] false`,
		formatVariables(result))
	assertEqual(t, "unknown schedule", true, result.DAGs[0].IsUnknown("schedule"))
	result = importFS(t, fsys, Options{
		Answers:        map[string]string{"env:STAGE": "prod", "var:names": `["p", "q"]`},
		UnsetVariables: []string{"var:zone"},
	})
	assertEqual(t, "answered", `env:STAGE=dev dags/config.py:3 [] true; var:names=["x"] dags/config.py:5 [] true; `+
		`var:zone= dags/config.py:7 [] true`, formatVariables(result))
	assertEqual(t, "ids", "p q", listIDs(result))
	assertEqual(t, "unknown keys", 0, len(result.DAGs[0].Unknown))
	assertEqual(t, "schedule", "0 6 * * *", result.DAGs[0].Schedule.Crons[0].Text)
}

func TestVariableWithPartlyUnknownNameCanBeAnswered(t *testing.T) {
	fsys := newFS(t, files{"a.py": `import airflow, os, socket
dag = airflow.DAG("a", schedule=os.getenv(f"{socket.gethostname()}_CRON"))`})
	assertEqual(t, "variables", "env:*_CRON= a.py:2 [a] false", formatVariables(importFS(t, fsys, Options{})))
	result := importFS(t, fsys, Options{UnsetVariables: []string{"env:*_CRON"}})
	assertEqual(t, "unknown keys", 0, len(result.DAGs[0].Unknown))
}

func TestImportReadsGustyMetadata(t *testing.T) {
	result := importFS(t, newFS(t, files{
		"dags/a/METADATA.yml": "schedule_interval: 0 2 * * *\nlatest_only: true\ndefault_args: {owner: x}",
		"dags/b/METADATA.yml": "schedule_interval: '{{ cron() }}'",
		"dags/dags.py": `import airflow, gusty, os
for name in "ab":
    globals()[name] = gusty.create_dag(
        os.path.join(os.path.dirname(__file__), name), schedule_interval=None,
        default_args={"start_date": "2025-06-01"})`,
	}), Options{})
	assertEqual(t, "ids", "a", listIDs(result))
	assertEqual(t, "note", "dagfile.installed_factory", result.Notes[0].Message.ID)
	assertEqual(t, "DAG", `{"dag_id":"a","schedule":"0 2 * * *","start_date":"2025-06-01T00:00:00"}`,
		string(scenario.AppendJSON(nil, result.DAGs[0].ToObject()[:3])))
	assertEqual(t, "unknown keys", "tasks", strings.Join(result.DAGs[0].Unknown, " "))
}

func TestResultDoesNotDependOnWorkerCount(t *testing.T) {
	texts := files{"dags/shared.py": "import os\nIDS = []\nCRON = os.getenv('CRON')"}
	for i := range 40 {
		texts[fmt.Sprintf("dags/f%d.py", i)] = fmt.Sprintf(
			"import airflow, shared\nshared.IDS.append(%d)\n"+
				"dag = airflow.DAG(f'd{sum(shared.IDS)}', schedule=shared.CRON)",
			i%30,
		)
	}
	progressCount := 0
	parallel := importFS(t, newFS(t, texts), Options{WorkerCount: 4, OnProgress: func(int, int) { progressCount++ }})
	assertEqual(t, "progress calls", 40, progressCount)
	assertEqual(t, "import errors", 10, len(parallel.ImportErrors))
	assertEqual(t, "equal results", true, reflect.DeepEqual(importFS(t, newFS(t, texts), Options{}), parallel))
}

func TestImportAppliesLimits(t *testing.T) {
	const loop = "import airflow\nfor i in range(2600):\n    with airflow.DAG(f'%s{i}', schedule=None): pass"
	for expectedID, texts := range map[string]files{
		"limit.dags":        {"a.py": fmt.Sprintf(loop, "a"), "b.py": fmt.Sprintf(loop, "b")},
		"limit.ignore_file": {ignoreFileName: strings.Repeat("a\n", MaxIgnoreBytes)},
	} {
		_, fieldError := Import(newFS(t, texts), Options{}, job.NoYield)
		assertError(t, expectedID, fieldError)
	}
	result := importFS(t, newFS(t, files{
		"a.py": formatDAG("a"), "b.py": formatDAG("b") + strings.Repeat("#", 2<<20),
		"c.py": strings.Repeat("#", MaxFileBytes+1),
	}), Options{})
	assertEqual(t, "ids", "a", listIDs(result))
	assertEqual(t, "notes", "c.py:unreadable b.py:not_imported", listNotes(result))
}

func FuzzImport(f *testing.F) {
	const imports = "import airflow, configparser, csv, dagfactory, glob, json, os, pathlib, tomllib, yaml\n"
	for _, seed := range [][2]string{
		{"yaml.safe_load(open('dags/data'))['a']", "b: &x {c: 1}\na: {<<: *x, d: [1:30, 2025-01-02, !!str 1]}"},
		{"tomllib.load(open('dags/data', 'rb'))", "[[a]]\nb.c = {d = [2025-01-02]}"},
		{"dagfactory.load_yaml_dags(globals(), suffix=['data'])", `a: {schedule: [x], start_date: 2 days,
  task_groups: {g: {}}, tasks: [{task_id: t, operator: a.BOperator, expand: {x: u.output}},
  {task_id: u, decorator: a, task_group_name: g}]}`},
		{"1", "[core]\nparallelism = 4\nENV AIRFLOW__CORE__DEFAULT_TIMEZONE=${A:-UTC}\napache-airflow>=3.1"},
		{"list(csv.DictReader(open('dags/data')))", "a,b\n1,2"},
		{"configparser.ConfigParser().read('dags/data')", "[a]\nb = 1\n  c"},
		{"glob.glob(open('dags/data').read(), recursive=True)", "dags/**/[a-z]*"},
		{"pathlib.Path(json.load(open('dags/data'))).resolve().parents[0].stem", `"../a.b"`},
	} {
		f.Add(seed[0], seed[1])
	}
	f.Fuzz(func(t *testing.T, expression, data string) {
		texts := files{"dags/a.py": imports + "dag = airflow.DAG(str(" + expression + "), schedule=None)"}
		for _, name := range []string{"dags/data", "Dockerfile", "uv.lock", "airflow.cfg", "setup.py", ".gitignore"} {
			texts[name] = data
		}
		result := importFS(t, newFS(t, texts), Options{})
		ids := map[string]bool{}
		for _, dag := range result.DAGs {
			ids[dag.ID] = true
		}
		if len(ids) != len(result.DAGs) || ids[""] {
			t.Errorf("the ids %q are empty or not unique", slices.Collect(maps.Keys(ids)))
		}
	})
}

func TestFilesThatCannotBeEvaluatedLeaveTheScheduleUnknown(t *testing.T) {
	lines := []string{"a0: &a0 [x, x]"}
	for i := range 60 {
		lines = append(lines, fmt.Sprintf("a%d: &a%d [*a%d, *a%d]", i+1, i+1, i, i))
	}
	const loadYAML = "yaml.safe_load(open('dags/data'))"
	for _, row := range []struct{ expression, data, expectedReason string }{
		{"open('dags/none').read()", "", "project_import.unknown.missing_file"},
		{"'@daily' if os.path.exists('/etc/flag') else None", "", "project_import.unknown.missing_file"},
		{"open('dags/data').read()", "\xff", "project_import.unknown.unread_file"},
		{loadYAML, "!env CRON", "project_import.unknown.yaml_tag"},
		{loadYAML, "a: [", "project_import.unknown.invalid_yaml"},
		{loadYAML, strings.Repeat("[", 100_000), "project_import.unknown.invalid_yaml"},
		{loadYAML, strings.Repeat("- ", 100_000), "project_import.unknown.invalid_yaml"},
		{loadYAML + "['cron']", strings.Join(lines, "\n") + "\ncron: !env CRON", "project_import.unknown.yaml_tag"},
	} {
		result := importFS(t, newFS(t, files{
			"dags/data": row.data,
			"dags/a.py": "import airflow, os, yaml\ndag = airflow.DAG('a', schedule=" + row.expression + ")",
		}), Options{})
		reason, _ := result.Notes[len(result.Notes)-1].Message.GetArg("why").(message.Message)
		assertEqual(t, row.expression+" "+scenario.TruncateText(row.data), row.expectedReason, reason.ID)
	}
}

func TestTemplateFilesAreResolved(t *testing.T) {
	result := importFS(t, newFS(t, files{
		"sql/outer.sh": "a {% include 'inner.sh' %} b", "sql/inner.sh": "{{ ds }}\r\n", "dags/query.sql": "{{ ts }}",
		"dags/a.py": `from airflow import DAG
from airflow.operators.bash import BashOperator
from vendor import QueryOperator
with DAG("a", schedule=None, template_searchpath="/usr/local/airflow/sql"):
    BashOperator(task_id="a", bash_command="outer.sh")
    QueryOperator(task_id="b", job={"query": "query.sql"}, output="result.sql")
    BashOperator(task_id="c", bash_command="bash run.sh")`,
	}), Options{})
	var templates []string
	for _, task := range result.DAGs[0].Tasks {
		templates = append(templates, task.Templates...)
	}
	assertEqual(t, "templates", "a {{ ds }} b|{{ ts }}", strings.Join(templates, "|"))
	assertEqual(t, "notes", "dags/a.py:template_not_found", listNotes(result))
}
