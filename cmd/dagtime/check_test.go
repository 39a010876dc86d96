package main

import (
	"fmt"
	"os"
	"strings"
	"testing"
)

// listFindings returns "file:line id" for each finding of check.
func listFindings(t *testing.T, expectedStatus int, args ...string) string {
	t.Helper()
	result := runExpecting(t, expectedStatus, append([]string{"check", "--format=json"}, args...)...)
	findings := decodeJSON[struct{ Findings []jsonDiagnostic }](t, result.stdout).Findings
	return strings.Join(mapSlice(findings, func(d jsonDiagnostic) string {
		return fmt.Sprintf("%s:%d %s", d.File, d.Line, d.ID)
	}), ", ")
}

const sensorFinding = "dags/team/report.py:9 sensor-misses"

func TestCheckText(t *testing.T) {
	enterProject(t, newFiles())
	assertContains(t, runExpecting(t, exitFindings, "check").stdout,
		"dags/team/report.py:9: error[sensor-misses] report › wait\n", "Mon 1 Mar, 06:00",
		"execution_delta=timedelta(hours=4)",
		"Airflow 2.10, because requirements.txt pins 2.10.5.\nChecked 2 DAGs: 1 error.\n")
	assertContains(t, runExpecting(t, exitFindings, "check", "--lang=ko").stdout, "DAG 2개 검사: 오류 1건.")
}

func TestCheckAsksForTheRelease(t *testing.T) {
	enterProject(t, newFiles())
	requireNoError(t, os.Remove("requirements.txt"))
	assertContains(t, runExpecting(t, exitError, "check").stderr, "--airflow 2.11")
	assertContains(t, runExpecting(t, exitFindings, "check", "--airflow=2.11").stdout, "Airflow 2.11, from --airflow.")
	writeFiles(t, ".", map[string]string{"pyproject.toml": "\ufeff[tool.dagtime]\r\nairflow = '2.11'\r\n"})
	assertContains(t, runExpecting(t, exitFindings, "check", "dags").stdout, "Airflow 2.11, from pyproject.toml.")
}

func TestCheckFailsOnlyOnErrorsByDefault(t *testing.T) {
	inSeoul := strings.Replace(formatDAG("a", `"0 5 * * *"`, loadTask), "1, 1)", `1, 1, tz="Asia/Seoul")`, 1)
	enterProject(t, map[string]string{"a.py": inSeoul, "b.py": formatDAG("b", `"0 25 * * *"`, loadTask)})
	assertEqual(t, listFindings(t, exitClean, "--airflow=2", "a.py"), "a.py:9 ds-not-local-date")
	assertEqual(t, listFindings(t, exitFindings, "--airflow=2", "a.py", "--fail-on=warn"), "a.py:9 ds-not-local-date")
	assertEqual(t, listFindings(t, exitFindings, "--airflow=2", "--quiet"), "b.py:8 import-error")
	assertEqual(t, listFindings(t, exitClean, "--airflow=2", "--fail-on=never", "b.py"), "b.py:8 import-error")
}

func TestCheckOfFiles(t *testing.T) {
	files := newFiles()
	files["tests/test_dag.py"] = formatDAG("invalid", `"0 25 * * *"`, loadTask)
	enterProject(t, files)
	assertEqual(t, listFindings(t, exitFindings, "dags/team/report.py"), sensorFinding)
	assertEqual(t, listFindings(t, exitClean, "dags/sales.py", "dags/common/cron.py"), "")
	assertEqual(t, listFindings(t, exitFindings, "tests/test_dag.py"), "tests/test_dag.py:8 import-error")
	assertEqual(t, listFindings(t, exitClean, "--force-exclude", "tests/test_dag.py"), "")
	assertEqual(
		t, listFindings(t, exitFindings, "--force-exclude", "tests/test_dag.py", "dags/team/report.py"), sensorFinding,
	)
	assertContains(t, runExpecting(t, exitClean, "check", "dags/common/cron.py").stdout, "Airflow does not import")
}

func TestCheckReportsWhatItCannotSimulate(t *testing.T) {
	enterProject(t, map[string]string{"dags/a.py": formatDAG("a", `os.environ["CRON"]`, loadTask)})
	assertContains(
		t, runExpecting(t, exitClean, "check", "--airflow=2").stdout, "1 DAG has a schedule", "Checked 0 DAGs",
	)
	assertContains(t, runExpecting(t, exitClean, "check", "--airflow=2", "-v").stdout, "dags/a.py:8: note[dag] a")
	assertContains(
		t, runExpecting(t, exitClean, "check", "--airflow=2", "-f=github").stdout, "::notice ", "1 DAG has a",
	)
}

func TestSuppressionComments(t *testing.T) {
	const comment, invalidFinding = "# dagtime: ignore[sensor-misses]", ", dags/team/report.py:9 invalid-ignore"
	enterProject(t, newFiles())
	source := readFile(t, "dags/team/report.py")
	for _, test := range []struct{ old, replacement, expected string }{
		{`"sales")`, `"sales")  ` + comment, ""},
		{`"sales")`, `"sales")  # noqa #Dagtime:IGNORE[ dst-shift, Sensor_Misses ] deliberate`, ""},
		{`"sales")`, "\"sales\",\n" + comment + "\n)", ""},
		{"    External", "    " + comment + "\n    External", ""},
		{"False):", "False):  " + comment, ""},
		{"import os", "import os  # dagtime: ignore-file[sensor-misses]", ""},
		{"import os", "import os  " + comment, sensorFinding},
		{`"sales")`, `"sales", doc="` + comment + `")`, sensorFinding},
		{`"sales")`, `"sales")  # dagtime: ignore[dst-shift]`, sensorFinding},
		{`"sales")`, `"sales")  # dagtime: ignore[sensor-miss]`, sensorFinding + invalidFinding},
		{`"sales")`, `"sales")  # dagtime: ignore`, sensorFinding + invalidFinding},
	} {
		writeFiles(
			t, ".", map[string]string{"dags/team/report.py": strings.Replace(source, test.old, test.replacement, 1)},
		)
		assertEqual(t, listFindings(t, exitClean, "--fail-on=never"), test.expected)
	}
}

func TestIgnoreOptions(t *testing.T) {
	enterProject(t, newFiles())
	assertContains(
		t, runExpecting(t, exitClean, "check", "--ignore=dst-shift,sensor-misses").stdout, "no findings, 1 ignored",
	)
	for entry, expected := range map[string]string{
		`ignore = ["sensor-misses"]`:                             "",
		`per-file-ignores."dags/team" = ["sensor-misses"]`:       "",
		`per-file-ignores."dags/team/" = ["sensor-misses"]`:      "",
		`per-file-ignores."rep*.py" = ["sensor-misses"]`:         "",
		`per-file-ignores."dags/**/*.py" = ["sensor-misses"]`:    "",
		`per-file-ignores."dags/*.py" = ["sensor-misses"]`:       sensorFinding,
		`per-file-ignores."dags/team/report.py" = ["dst-shift"]`: sensorFinding,
	} {
		writeFiles(t, ".", map[string]string{"pyproject.toml": "[tool.dagtime]\nfail-on = 'never'\n" + entry})
		assertEqual(t, listFindings(t, exitClean), expected)
	}
}

func TestMachineFormatsHaveRepositoryPaths(t *testing.T) {
	files := newFiles()
	files["dags/a,b: 100%.py"], files[".git/HEAD"] = formatDAG("a", `"{0} 25 * * *"`, loadTask), ""
	enterProject(t, files)
	t.Chdir("dags")
	assertContains(t, runExpecting(t, exitFindings, "check", "-f=github").stdout,
		"::error title=dagtime import-error,file=dags/a%2Cb%3A 100%25.py,line=8::",
		"\n::error title=dagtime sensor-misses,file=dags/team/report.py,line=9::", "%0AFix: ")

	type sarifLog struct {
		Version string
		Runs    []struct {
			Tool struct {
				Driver struct{ Rules []struct{ ID string } }
			}
			Results []struct {
				RuleID, Level string
				RuleIndex     int
				Message       struct{ Text string }
				Locations     []struct{ PhysicalLocation map[string]map[string]any }
			}
		}
	}
	log := decodeJSON[sarifLog](t, runExpecting(t, exitFindings, "check", "-f=sarif").stdout)
	result := log.Runs[0].Results[0]
	assertEqual(t, log.Version+" "+result.RuleID+" "+result.Level, "2.1.0 import-error error")
	assertEqual(t, log.Runs[0].Tool.Driver.Rules[result.RuleIndex].ID, result.RuleID)
	assertEqual(t, result.Locations[0].PhysicalLocation["artifactLocation"]["uri"], "dags/a,b:%20100%25.py")
	assertEqual(t, result.Locations[0].PhysicalLocation["region"]["startLine"], 8.0)
	assertContains(t, result.Message.Text, "{{0}}")
}
