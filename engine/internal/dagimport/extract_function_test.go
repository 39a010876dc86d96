package dagimport

import (
	"strings"
	"testing"

	"github.com/dagtime/dagtime/engine/scenario"
)

// importOperator imports definitions, followed by a DAG with one task of class that has arguments.
func importOperator(t *testing.T, definitions, class, arguments string) *DAG {
	file, fieldError := ReadFile("from airflow import DAG\nfrom airflow.operators.python import "+class+"\n"+
		definitions+
		"\nwith DAG('d', schedule=None):\n    "+class+"(task_id='t', "+arguments+")\n", scenario.Airflow210)
	if fieldError != nil || len(file.DAGs) != 1 || len(file.DAGs[0].Tasks) != 1 {
		t.Fatalf("expected one DAG with one task for %s, got %v", definitions, fieldError)
	}
	return file.DAGs[0]
}

func TestExtractFunction(t *testing.T) {
	cases := []struct{ definitions, arguments, expected string }{
		{
			"import os\nDAY = 1 + 2\nSECRET = 's'\ndef g(d): return d.day\n" +
				"def f(ds: str, n: int = DAY, **c) -> bool:\n  '''Doc.'''\n  # comment\n" +
				"  if n: return (g(ds) ==  # x\n DAY)",
			"python_callable=f",
			"DAY = 3\ndef g(d):\n    return d.day\ndef f(ds, n=3, **c):\n    if n:\n        return (g(ds) == DAY)",
		},
		{"def make(n):\n  return lambda ds: (ds, n)", "python_callable=make(2)", "n = 2\nlambda ds: ((ds, n))"},
		{
			"from functools import partial\ndef f(a, ds, b): return a + b",
			"python_callable=partial(f, 1, b=2)", "a = 1\nb = 2\ndef f(ds):\n    return a + b",
		},
		{
			"import os\nC = {'a': {'day': 1, 'token': 's'}, 'b': os.getenv('B')}",
			"python_callable=lambda: C['a'].get('day')", "C = {'a': {'day': 1}}\nlambda: C['a'].get('day')",
		},
		{
			"def f(a, b, c, **k): return a, c, k['d']",
			"python_callable=f, op_args=[1, 's'], op_kwargs={'c': 2, 'd': 3, 'e': 's'}",
			"op_args = [1, None]\nop_kwargs = {'c': 2, 'd': 3, 'e': __unknown__}\n" +
				"def f(a, b, c, **k):\n    return a, c, k['d']",
		},
		{
			"import pendulum as p, logging\nfrom datetime import timedelta\nlog = logging.getLogger('x')\n" +
				"A = [p.datetime(2024, 1, 2, tz='Asia/Seoul'), timedelta(hours=1)]",
			"python_callable=lambda: log.info(A, p.now(), timedelta(1))",
			"import pendulum as p\nfrom datetime import timedelta\nimport logging\nimport pendulum as _pendulum\n" +
				"import datetime as _datetime\nlog = logging.getLogger(__name__)\n" +
				"A = [_pendulum.datetime(2024, 1, 2, 0, 0, 0, tz=_pendulum.timezone('Asia/Seoul')), " +
				"_datetime.timedelta(seconds=3600)]\nlambda: log.info(A, p.now(), timedelta(1))",
		},
		{"API_TOKEN = 's'", "python_callable=lambda: API_TOKEN", ""},
		{"C = {'day': 1, 'password': 's'}", "python_callable=lambda: C", ""},
		{"def f(secret): return secret", "python_callable=f, op_kwargs={'secret': 's'}", ""},
		{"def f(secret='s'): return secret", "python_callable=f", ""},
		{"import os", "python_callable=lambda: os.getenv('A')", ""},
		{"import os\nA = os.getenv('A', 'a')", "python_callable=lambda: A", ""},
		{"from airflow.models import Variable", "python_callable=lambda: Variable.get('a')", ""},
		{"from datetime import datetime\nD = datetime.now()\nA = D.year > 2000", "python_callable=lambda: A", ""},
		{"", "python_callable=lambda ti: ti.xcom_pull('a')", ""},
		{"def f():\n  import requests\n  return 1", "python_callable=f", ""},
		{"def f():\n  with open('a') as x: return 1", "python_callable=f", ""},
		{"from elsewhere import f", "python_callable=f", ""},
	}
	for _, c := range cases {
		actual := importOperator(t, c.definitions, "ShortCircuitOperator", c.arguments).Tasks[0].Operator.PythonCallable
		if actual != c.expected {
			t.Errorf("%s\n%s\nexpected:\n%s\ngot:\n%s", c.definitions, c.arguments, c.expected, actual)
		}
	}
}

func TestExtractOnlyCallablesThatSkip(t *testing.T) {
	const prelude = "import os\nfrom airflow.exceptions import AirflowSkipException as Skip\n"
	for definitions, expected := range map[string]string{
		"def f(ds): print(ds)":                                    "plain",
		"def g(): raise Skip\ndef f(): g()":                       "source",
		"def f():\n  if os.getenv('A'): raise Skip":               "unknown",
		"class Custom(Skip): pass\ndef f(): raise Custom('text')": "unknown",
	} {
		operator := importOperator(t, prelude+definitions, "PythonOperator", "python_callable=f").Tasks[0].Operator
		actual := "plain"
		if operator != nil && strings.Contains(operator.PythonCallable, "raise Skip") {
			actual = "source"
		} else if operator != nil {
			actual = "unknown"
		}
		if actual != expected {
			t.Errorf("%s: expected %s, got %s", definitions, expected, actual)
		}
	}
}
