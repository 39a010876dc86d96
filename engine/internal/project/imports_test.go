package project

import (
	"fmt"
	"testing"
)

func TestImportFindsPackagesOutsideTheRoots(t *testing.T) {
	const dag = " import ID\nfrom airflow import DAG\ndag = DAG(ID, schedule=None)"
	for _, texts := range []files{
		{"README": "", "team/dags/a.py": "from team.names" + dag, "team/names.py": "ID = 'a'"},
		{"a.py": "from repository.utils.names" + dag, "utils/names.py": "ID = 'a'"},
	} {
		assertEqual(t, fmt.Sprint(texts), "a", listIDs(importFS(t, newFS(t, texts), Options{})))
	}
}

func TestMissingModuleIsNoErrorIfADeploymentMayAddIt(t *testing.T) {
	for _, row := range []struct{ statement, expectedIDs string }{
		{"import lib.typo", ""},
		{"from lib import typo", ""},
		{"from lib.secrets_local import KEY", "a"},
		{"from lib import secrets_local", "a"},
		{"import telegram.error", "a"},
		{"import lib.generated.schema", "a"},
		{"from lib.vendored.api import Client", "a"},
		{"from lib import event_pb2, compiled", "a"},
	} {
		result := importFS(t, newFS(t, files{
			".gitignore": "*_local.py", "dags/.gitignore": "/lib/generated/", "dags/lib/compiled.pyx": "",
			".gitmodules": "[submodule \"x\"]\n\tpath = dags/lib/vendored", "dags/lib/__init__.py": "",
			"requirements.txt": "python-telegram-bot", "plugins/telegram/__init__.py": "",
			"dags/a.py": row.statement + "\n" + formatDAG("a"),
		}), Options{})
		assertEqual(t, row.statement, row.expectedIDs, listIDs(result))
	}
}

func TestFileThatDefinesADAGKeepsItsID(t *testing.T) {
	result := importFS(t, newFS(t, files{
		"dags/a_test.py": "import airflow, dag",
		"dags/dag.py":    "import airflow\nwith airflow.DAG('a', schedule=None): pass",
	}), Options{})
	assertEqual(t, "file", "dags/dag.py", result.DAGs[0].File)
	assertEqual(t, "notes", "dags/a_test.py:duplicate_dag", listNotes(result))
}

func TestDagFactoryValuesThatDependOnItsVersionOrTheEnvironment(t *testing.T) {
	const config = `a:
  schedule_interval: "@daily"
  dagrun_timeout_sec: 60
  default_args: {start_date: 2 days, end_date: $END}
  tasks: {t: {operator: airflow.operators.empty.EmptyOperator}}`
	for call, expected := range map[string]string{
		"DagFactory('/opt/airflow/dags/a.yml').generate_dags(globals())": "[end_date] 2",
		"load_yaml_dags(globals())":                                      "[end_date dagrun_timeout] 2",
	} {
		result := importFS(t, newFS(t, files{
			"dags/a.yml": config, "dags/a.py": "import airflow, dagfactory\ndagfactory." + call,
		}), Options{})
		assertEqual(t, call, "a", listIDs(result))
		assertEqual(t, call, expected, fmt.Sprint(result.DAGs[0].Unknown, result.DAGs[0].StartDate.DaysAgo))
	}
}
