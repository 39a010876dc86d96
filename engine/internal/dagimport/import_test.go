package dagimport

import (
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/dagtime/dagtime/engine/internal/input"
	"github.com/dagtime/dagtime/engine/internal/message/catalogues"
	"github.com/dagtime/dagtime/engine/scenario"
)

// summarizeImport lists each DAG's explicit and unknown settings (marked with ?), its graph, and the ids of all notes.
func summarizeImport(text string, version *scenario.Release) string {
	file, fieldError := ReadFile(text, version)
	if fieldError != nil {
		return catalogues.Load("en").FormatText(fieldError.Message)
	}
	var parts []string
	notes := file.Notes
	for _, d := range file.DAGs {
		for _, s := range d.Settings {
			if s.State == StateUnknown {
				parts = append(parts, fmt.Sprintf("%s?%d", s.Key, s.Line))
			} else if s.State == StateExplicit && s.Key != "dag_id" && s.Tasks == nil {
				parts = append(parts, s.Key+"="+s.Text)
			}
		}
		parts, notes = append(parts, input.FormatGraph(d.Tasks)...), append(notes, d.Notes...)
	}
	for _, note := range notes {
		parts = append(parts, strings.TrimPrefix(note.Message.ID, "dagfile."))
	}
	return strings.Join(parts, "; ")
}

var importCases = []struct{ source, expected string }{
	// Syntax errors typical of pasted code.
	{
		"...\n  'start_date': datetime(2022, 10, 2),\n  ...\n    schedule_interval='0 5 * * *',\n…",
		"schedule=0 5 * * *; start_date=2022-10-02; fragment",
	},
	{
		`d = DAG("x", schedule= 0 0,12 * * *, catchup=True)`,
		"schedule=0 0,12 * * *; catchup=True; missing_quotes; raises",
	},
	{`DAG("x", schedule=@daily, catchup=True)`, "schedule=@daily; catchup=True; not_found; missing_quotes; raises"},
	{"schedule_interval = */5 * * * *", "schedule=*/5 * * * *; start_date?0; timezone?0; fragment; missing_quotes"},
	{
		`d = DAG("x", start_date=datetime(2023, 01, 1), catchup=True)`,
		"start_date?1; timezone?1; catchup=True; broken_value",
	},
	{"d = DAG(“x”,\u00a0schedule=‘@daily’)", "schedule=@daily; typographic; raises"},
	{
		"```python\n   d = DAG('x',\n ...,\n schedule='@daily',\n catchup=False\n```",
		"schedule=@daily; catchup=False; unclosed; raises",
	},
	{"d = DAG('x',\n  schedule='@daily'\n  catchup=False)", "schedule=@daily; catchup=False; missing_comma; raises"},
	{"with DAG('x'):\na = AOperator(task_id='a')\na >> AOperator(task_id='b')", "a >> b; unindented"},
	{"\ufeffd = DAG('x',\r\n\tschedule=None)\r\n", "schedule=None"},
	{"@dag(schedule='@daily')\ndef f():\n  pass", "schedule=@daily; never_called; raises"},
	{
		"d = DAG('x', default_args={'catchup': False, 'start_date': '2023-01-01'})",
		"start_date=2023-01-01; in_default_args",
	},

	// Values that must be reported as unknown.
	{"from c import S\nd = DAG('x', schedule=S)", "schedule?1"},
	{
		"s = '@daily'\nif os.getenv('P'):\n  s = None\nd = DAG('x', schedule=s, catchup=False)",
		"schedule?2; catchup=False",
	},
	{
		"if os.getenv('P'):\n  a = {'schedule': None, 'catchup': True}\n" +
			"else:\n  a = {'schedule': '@once', 'catchup': True}\nd = DAG('x', **a)",
		"schedule?1; catchup=True",
	},
	{"def f():\n  if Variable.get('p'):\n    return None\n  return '@daily'\nd = DAG('x', schedule=f())", "schedule?2"},
	{
		"s = '@daily'\nif not os.getenv('P'):\n  s = None\n  raise E()\nd = DAG('x', schedule=s)",
		"schedule=@daily; raises",
	},
	{
		"s = '@daily'\nfor x in [1, 2]:\n  if os.getenv('P'):\n    break\n  s = None\nd = DAG('x', schedule=s)",
		"schedule?3",
	},
	{"for x in [1]:\n s = None\n if P: break\nelse: s = '@once'\nd = DAG('x', schedule=s)", "schedule?3"},
	{"s = 1\nfor x in hours(): pass\nelse: s = None\nd = DAG('x', schedule=s)", "schedule=None"},
	{"h = [1]\nfor x in h:\n  if x < 3: h.append(x + 1)\nd = DAG('x', max_active_runs=len(h))", "max_active_runs=3"},
	{"try:\n  import z\n  s = None\nexcept ImportError:\n  s = '@daily'\nd = DAG('x', schedule=s)", "schedule?1"},
	{
		"a = {'start_date': datetime(2023, 1, 1)}\ntweak(a)\nd = DAG('x', default_args=a)",
		"start_date?2; end_date?2; timezone?2",
	},
	{
		"a = {'start_date': datetime(2023, 1, 1)}\nprint(a); logging.info(a)\nd = DAG('x', default_args=a)",
		"start_date=2023-01-01",
	},
	{"s = None\nfrom c import *\nd = DAG('x', schedule=s)", "schedule?2"},
	{"h = [1]\nfor x in y:\n  h.append(2)\nd = DAG('x', schedule=f'0 {len(h)} * * *')", "schedule?2"},
	{"d = DAG('x', start_date=datetime(datetime.now().year, 1, 1))", "start_date?1; moving_start"},
	{"d = DAG('x', start_date=days_ago(3))", "start_date=days_ago(3); timezone=UTC; days_ago"},
	{
		"with TeamDAG('x', schedule=None, start_date=datetime(2023, 1, 1), catchup=False, default_args={}): pass",
		"schedule=None; start_date=2023-01-01; end_date?1; catchup=False; " +
			"max_active_runs?1; max_active_tasks?1; dagrun_timeout?1; partial",
	},
	{"d = DAG('x', start_date=datetime(2023, 1, 1))\nd.start_date = datetime(2024, 1, 1)", "start_date?2; timezone?2"},
	{"@wrapped\ndef make():\n  with DAG('x', schedule=None): pass\nmake()", "schedule=None; conditional"},
	{"with DAG('x'):\n  AOperator(task_id='a', pool=P if datetime.now().hour > 12 else 'p')", "a; tasks_vary"},
	{"class T(Timetable): pass\nd = DAG('x', schedule=T())", "schedule?2"},
	{"d = DAG('x', schedule=Dataset('a') | DatasetAlias('b'))", "schedule?1"},
	{
		"if os.getenv('P'):\n  d = DAG('x', schedule=None)\nelse:\n  d = DAG('x', schedule='@once')",
		"schedule?1; conditional",
	},
	{"with DAG('x'):\n  AOperator(task_id='a') >> more()", "a; partial"},
	{"from absl import logging\nwith DAG('x'):\n  logging.info(AOperator(task_id='a'))", "a"},
	{
		"if P:\n with DAG('x'):\n  t = [AOperator(task_id='a')]\n  t += [AOperator(task_id='b')]\n  chain(*t)",
		"a >> b; conditional",
	},
	{
		"def f():\n if P: return\n with DAG('x'):\n  if Q: return\n  AOperator(task_id='a')\nf()",
		"a; conditional; partial",
	},
	{
		"with DAG('x'):\n with TaskGroup('g') as g: AOperator(task_id='a')\n" +
			" g.get_child_by_label('a') >> AOperator(task_id='b')",
		"g.a >> b",
	},
	{
		"with DAG('x'):\n  for t in tables():\n    AOperator(task_id=t)\n  ASensor(task_id='s', pool=P)",
		"pool?4; s; partial; operator.assumed_wait",
	},

	{"from b import build_export_dag, read\nDAG = build_export_dag(dag_id='x', **read(hour=8))", "external_dag"},

	// Limits.
	{"def f(): return f()\nd = DAG('x', schedule=f())", "schedule?1; limit.calls"},
	{"n = 0\nwhile True: n += 1\nd = DAG('x', max_active_runs=n)", "max_active_runs?2; limit.turns"},
	{
		"d = DAG('x', schedule=None)\nx = " + strings.Repeat("(", 500) + strings.Repeat(")", 500),
		"schedule=None; unreadable",
	},
	{
		"for a in range(9999):\n for b in range(9999): pass",
		"Reading stopped at line 2. This takes more than dagtime's limit of 1,000,000 steps.",
	},
	{
		strings.Repeat("a b\n", 5000),
		"Reading stopped at line 501. The text passes the limit of 1,000 syntax errors. Is it Python?",
	},
	{
		strings.Repeat("#", MaxBytes+1),
		"This file is larger than the limit of 1 MB. Paste only the part that defines the DAG.",
	},
}

func TestImportSummaries(t *testing.T) {
	for _, testCase := range importCases {
		if actual := summarizeImport(testCase.source, scenario.Airflow210); actual != testCase.expected {
			t.Errorf("%.200s\nexpected %s\n got %s", testCase.source, testCase.expected, actual)
		}
	}
}

func TestVersions(t *testing.T) {
	const airflow2Source = "d = DAG('x', schedule_interval='@daily')"
	if actual := summarizeImport(airflow2Source, scenario.Airflow31); actual != "schedule=@daily; removed_argument" {
		t.Error(actual)
	}
	actual := summarizeImport("from airflow.sdk import DAG", scenario.Airflow210)
	if actual != "import_not_in_version" {
		t.Error(actual)
	}
	for source, expected := range map[string]*scenario.Release{
		airflow2Source: scenario.Airflow210, "from airflow.sdk import DAG": scenario.Airflow30,
		"from airflow import DAG": nil,
		"try:\n from airflow.sdk import DAG\nexcept ImportError:\n from airflow import DAG": nil,
	} {
		if file, _ := ReadFile(source, scenario.Airflow210); file.SuggestedRelease != expected {
			t.Errorf("%s suggests %v", source, file.SuggestedRelease)
		}
	}
}

func TestEveryIDHasEnglishText(t *testing.T) {
	english := catalogues.Load("en")
	entries, _ := os.ReadDir(".")
	for _, entry := range entries {
		code, _ := os.ReadFile(entry.Name())
		for _, id := range regexp.MustCompile(`"(dagfile\.[a-z_.]+)"`).FindAllSubmatch(code, -1) {
			if english[string(id[1])] == "" {
				t.Errorf("%s: %s", entry.Name(), id[1])
			}
		}
	}
}

func FuzzReadFile(f *testing.F) {
	for _, testCase := range importCases {
		f.Add(testCase.source[:min(len(testCase.source), 300)])
	}
	f.Add(buildLongFile(2))
	const functionNames = `chain zip sorted getattr setattr isinstance reduce TaskGroup task dag asset min map dict
		partial`
	for name := range strings.FieldsSeq(functionNames) {
		f.Add(
			"from functools import *\nwith DAG('x') as d:\n a = " + name + "()\n b = " +
				name + "(a, [a], k=a)(a)\n a >> b.x(a)",
		)
	}
	f.Fuzz(func(t *testing.T, source string) {
		file, fieldError := ReadFile(source, scenario.Airflow210)
		if fieldError == nil &&
			slices.ContainsFunc(file.DAGs, func(d *DAG) bool { return d.FindSetting("schedule").State == "" }) {
			t.Error("a schedule has no state")
		}
	})
}

// buildLongFile returns a DAG file with ten lines for each of taskCount tasks.
func buildLongFile(taskCount int) string {
	var text strings.Builder
	text.WriteString(
		"with DAG('long', schedule='@daily', start_date=datetime(2024, 1, 1), default_args={'retries': 2}):\n" +
			"    t0 = EmptyOperator(task_id='t0')\n",
	)
	for i := 1; i <= taskCount; i++ {
		fmt.Fprintf(&text, `    # Step %[1]d.
    def work%[1]d(ds, **context):
        return [row for row in fetch("table", ds) if row.size > %[1]d]
    t%[1]d = PythonOperator(
        task_id="step_%[1]d",
        python_callable=work%[1]d,
        op_kwargs={"day": "{{ ds }}"},
        retry_delay=timedelta(minutes=5),
    )
    t%[2]d >> t%[1]d
`, i, i-1)
	}
	return text.String()
}

func BenchmarkReadFile(b *testing.B) {
	for _, lines := range []int{2_000, 20_000} {
		source := buildLongFile(lines / 10)
		b.Run(fmt.Sprint(lines), func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				if file, _ := ReadFile(source, scenario.Airflow210); len(file.DAGs[0].Tasks) != lines/10+1 {
					b.Fatal("tasks are missing")
				}
			}
		})
	}
}
