package main

import (
	"archive/zip"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

type listedDAG struct {
	DagID   string `json:"dag_id"`
	Status  string
	NextRun string `json:"next_run"`
	DS      string
	File    string
	Line    int
}

func listAsJSON(t *testing.T, args ...string) []listedDAG {
	t.Helper()
	result := runExpecting(t, exitClean, append([]string{"list", "--format=json"}, args...)...)
	return decodeJSON[struct{ DAGs []listedDAG }](t, result.stdout).DAGs
}

func TestListTable(t *testing.T) {
	enterProject(t, newFiles())
	result := runExpecting(t, exitClean, "list", "--sort", "next-run")
	assertEqual(t, result.stdout, `DAG     Next run (UTC)        ds          Schedule             Time zone  File
sales   Tue 2027-03-02 02:00  2027-03-01  At 02:00, every day  UTC        dags/sales.py:8
report  Tue 2027-03-02 06:00  2027-03-01  At 06:00, every day  UTC        dags/team/report.py:8
`)
	assertContains(t, result.stderr, "2 DAGs.", "requirements.txt pins 2.10.5")
	narrow := invocation{variables: map[string]string{"COLUMNS": "50"}}.run(t.Context(), "list", "--search=sales")
	assertEqual(t, narrow.stdout, `DAG    Next run (UTC)        ds
sales  Tue 2027-03-02 02:00  2027-03-01
  At 02:00, every day · UTC · dags/sales.py:8
`)
}

func TestListUsesTheZoneThatAllDAGsHave(t *testing.T) {
	inSeoul := strings.Replace(formatDAG("a", `"0 5 * * *"`, loadTask), "1, 1)", `1, 1, tz="Asia/Seoul")`, 1)
	enterProject(t, map[string]string{"a.py": inSeoul, "b.py": formatDAG("b", `"@daily"`, loadTask)})
	assertEqual(t, listAsJSON(t, "a.py")[0].NextRun, "2027-03-02T05:00:00+09:00")
	assertEqual(t, listAsJSON(t)[0].NextRun, "2027-03-01T20:00:00Z")
}

func TestPathsResolveImportsAndPrintFromTheWorkingDirectory(t *testing.T) {
	root := enterProject(t, newFiles())
	archive, err := os.Create("project.zip")
	requireNoError(t, err)
	writer := zip.NewWriter(archive)
	requireNoError(t, writer.AddFS(os.DirFS("dags")))
	requireNoError(t, writer.Close())
	requireNoError(t, archive.Close())
	for _, test := range []struct{ directory, path, expectedFile string }{
		{".", ".", "dags/sales.py"},
		{".", "dags/", "dags/sales.py"},
		{".", "./dags/sales.py", "dags/sales.py"},
		{".", "project.zip", "project.zip/sales.py"},
		{"dags", ".", "sales.py"},
		{"dags/team", "../sales.py", "../sales.py"},
		{"dags/team", filepath.Join(root, "dags"), filepath.Join(root, "dags/sales.py")},
	} {
		t.Chdir(filepath.Join(root, test.directory))
		dags := listAsJSON(t, test.path)
		expected := listedDAG{"sales", "scheduled", "2027-03-02T02:00:00Z", "2027-03-01", test.expectedFile, 8}
		assertEqual(t, dags[len(dags)-1], expected)
	}
}

func TestVariables(t *testing.T) {
	enterProject(t, map[string]string{"dags/a.py": formatDAG("a", `os.environ.get("CRON", "0 1 * * *")`, loadTask)})
	assertContains(
		t, runExpecting(t, exitClean, "list").stderr, "1 DAG has a schedule that cannot be", "--env CRON=VALUE",
	)
	assertEqual(t, listAsJSON(t)[0].Status, "unknown")
	assertEqual(t, listAsJSON(t, "--unset=CRON")[0].NextRun, "2027-03-02T01:00:00Z")
	writeFiles(t, ".", map[string]string{"pyproject.toml": "[tool.dagtime.env]\nCRON = '0 3 * * *'\n"})
	assertEqual(t, listAsJSON(t)[0].NextRun, "2027-03-02T03:00:00Z")
	assertEqual(t, listAsJSON(t, "--env=CRON=0 4,5 * * *")[0].NextRun, "2027-03-02T04:00:00Z")
	assertEqual(t, listAsJSON(t, "--unset=CRON")[0].NextRun, "2027-03-02T01:00:00Z")
}

func TestConfigurationErrors(t *testing.T) {
	enterProject(t, newFiles())
	for entry, expected := range map[string]string{
		`airflow = 2.10`:                      `tool.dagtime.airflow: The value has the wrong type`,
		`airflow = "9"`:                       `pyproject.toml: tool.dagtime.airflow: `,
		`fail_on = "note"`:                    `Did you mean fail-on?`,
		`Ignore = []`:                         `Did you mean ignore?`,
		`ignore = "dst-shift"`:                `ignore = ["…"]`,
		`ignore = ["dst-shifts"]`:             `Did you mean dst-shift?`,
		`per-file-ignores = {"[" = []}`:       `[ is not a valid glob`,
		`per-file-ignores = {"a" = ["nope"]}`: `tool.dagtime.per-file-ignores: `,
		`dag-directories = ["nope"]`:          `nope`,
		`lang = `:                             `pyproject.toml:4: `,
	} {
		writeFiles(
			t, ".", map[string]string{"pyproject.toml": "[tool.other]\nkey = 1\n[tool.dagtime]\n" + entry + "\n"},
		)
		assertContains(t, runExpecting(t, exitError, "check", "dags").stderr, expected)
	}
}

func TestUnreadablePathsAreErrors(t *testing.T) {
	for target, expected := range map[string]string{"..": "symbolic link to a directory", "missing": "cannot be read"} {
		enterProject(t, newFiles())
		requireNoError(t, os.Symlink(target, "dags/team/link.py"))
		for _, commandLine := range []string{"list", "check", "diff . .", "upgrade --to 3.1", "docs -o site"} {
			result := runExpecting(t, exitError, strings.Fields(commandLine)...)
			assertContains(t, result.stdout+result.stderr, "dags/team/link.py", expected)
		}
	}
}

func TestListReportsImportErrors(t *testing.T) {
	enterProject(t, map[string]string{"dags/a.py": formatDAG("a", `"0 25 * * *"`, loadTask)})
	assertContains(t, runExpecting(t, exitClean, "list").stderr, "dags/a.py:8: error[import-error]", "0 DAGs.")
	assertContains(t, runExpecting(t, exitClean, "list", "-f", "json").stdout, `"dags": []`, `"id": "import-error"`)
}

func TestListCSVCountsFindings(t *testing.T) {
	enterProject(t, newFiles())
	text := runExpecting(t, exitClean, "list", "--format=csv").stdout
	assertContains(t, text, ",1,0,0,dags/team/report.py,8", ",0,0,0,dags/sales.py,8")
}
