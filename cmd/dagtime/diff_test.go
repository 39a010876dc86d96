package main

import (
	"fmt"
	"os"
	"strings"
	"testing"
)

// newMatchingFiles is newFiles with a sensor that finds its runs.
func newMatchingFiles() map[string]string {
	files := newFiles()
	files["dags/team/report.py"] = formatDAG("report", `"0 2 * * *"`, sensorTask)
	return files
}

var laterSchedule = map[string]string{"dags/common/cron.py": `NIGHTLY = "0 3 * * *"`}

func TestDiffOfDirectories(t *testing.T) {
	enterProject(t, map[string]string{".git/HEAD": ""})
	for _, directory := range []string{"old", "new"} {
		writeFiles(t, directory, newMatchingFiles())
		writeFiles(t, directory, map[string]string{"dags/broken.py": formatDAG("broken", `"0 25 * * *"`, loadTask)})
	}
	assertContains(t, runExpecting(t, exitClean, "diff", "old", "new", "-f=json").stdout, `"dags": []`)
	writeFiles(t, "new", laterSchedule)
	writeFiles(t, "old", map[string]string{"dags/legacy.py": formatDAG("legacy", `"@weekly"`, "pass")})
	assertContains(t, runExpecting(t, exitFindings, "diff", "old", "new").stdout,
		"report is unchanged, but affected\n  new/dags/team/report.py:9: error[sensor-misses] wait\n",
		"sales is changed\n", "legacy is removed\n  old/dags/legacy.py:8: ")
	assertContains(t, runExpecting(t, exitClean, "diff", "old", "new", "-f=md", "--fail-on=never").stdout,
		"### What this change does", "#### `report` is unchanged", "**Error** · `new/dags/team/report.py:9` · `wait`: ")
}

func TestDiffWithARef(t *testing.T) {
	files := newMatchingFiles()
	files[".gitattributes"] = "*.py filter=marker\ndags/sales.py export-ignore\n"
	enterProject(t, files)
	requireNoError(t, os.Rename("dags/common", "common"))
	requireNoError(t, os.Symlink("../common", "dags/common"))
	commitAll(t)
	runGit(t, "config", "filter.marker.smudge", "touch filtered; cat")
	index := readFile(t, ".git/index")
	assertContains(t, runExpecting(t, exitClean, "diff", "--base=HEAD", "-f=json").stdout, `"dags": []`)
	writeFiles(t, ".", laterSchedule)
	writeFiles(t, ".", map[string]string{"more/dags/a.py": formatDAG("a", `"@daily"`, loadTask)})
	assertContains(t, runExpecting(t, exitClean, "diff", "--base=HEAD", "more").stdout, "a is added")
	t.Chdir("dags")
	assertContains(
		t, runExpecting(t, exitFindings, "diff", "--base=HEAD").stdout, "  team/report.py:9: error[sensor-misses]",
	)
	for _, ref := range []string{"missing", "--output=written", "-h", "", "HEAD:dags", "^HEAD", "HEAD..HEAD"} {
		assertContains(t, runExpecting(t, exitError, "diff", "--base="+ref).stderr, "--base: ")
	}
	t.Chdir("..")
	assertEqual(t, readFile(t, ".git/index"), index)
	for _, name := range []string{"filtered", "written"} {
		if _, err := os.Stat(name); err == nil {
			t.Errorf("diff created %s", name)
		}
	}
}

func TestDiffIgnoresNewerCommitsOfTheBase(t *testing.T) {
	enterProject(t, newMatchingFiles())
	commitAll(t)
	runGit(t, "checkout", "--quiet", "-b", "deployed")
	writeFiles(t, ".", laterSchedule)
	commitAll(t)
	runGit(t, "checkout", "--quiet", "-b", "feature", "HEAD~1")
	assertContains(t, runExpecting(t, exitClean, "diff", "--base=deployed", "-f=json").stdout, `"dags": []`)
	runGit(t, "checkout", "--quiet", "--orphan", "unrelated")
	writeFiles(t, ".", map[string]string{"README.md": "An equal tree could get the id of the first commit."})
	commitAll(t)
	assertContains(t, runExpecting(t, exitClean, "diff", "--base=deployed", "--fail-on=never").stdout, "is changed")
}

func TestDiffOfAFileReportsSensorsInOtherFiles(t *testing.T) {
	files := newMatchingFiles()
	files["dags/broken.py"] = formatDAG("broken", `"0 25 * * *"`, loadTask)
	enterProject(t, files)
	commitAll(t)
	writeFiles(t, ".", laterSchedule)
	writeFiles(t, ".", map[string]string{"dags/other.py": formatDAG("other", `"@daily"`, loadTask)})
	text := runExpecting(t, exitFindings, "diff", "--base=HEAD", "dags/sales.py").stdout
	assertContains(t, text, "sales is changed", "report is unchanged, but affected")
	assertOmits(t, text, "other.py", "broken")
}

func TestDiffUsesEachSidesRelease(t *testing.T) {
	enterProject(t, newMatchingFiles())
	commitAll(t)
	writeFiles(t, ".", map[string]string{"requirements.txt": "apache-airflow==3.1.8"})
	assertContains(t, runExpecting(t, exitFindings, "diff", "--base=HEAD").stdout,
		"Airflow 3.1, because", "The old version is read as Airflow 2.10.")
}

func TestDiffMarkdownFitsAComment(t *testing.T) {
	enterProject(t, nil)
	const loop = "for i in range(250):\n" +
		"    globals()[f'd{i}'] = DAG(f'dag_{i}', schedule=%q, start_date=START, catchup=False)\n"
	writeFiles(t, "old", map[string]string{"dags/a.py": dagHeader + fmt.Sprintf(loop, "@weekly")})
	writeFiles(t, "new", map[string]string{"dags/a.py": dagHeader + fmt.Sprintf(loop, "0 3 * * 3")})
	comment := runExpecting(t, exitClean, "diff", "old", "new", "-f=md", "--fail-on=never").stdout
	assertContains(t, comment, "more DAGs do not fit in a comment")
	assertEqual(t, len(comment) < 65_536, true)
}

func TestUpgrade(t *testing.T) {
	enterProject(t, newMatchingFiles())
	for _, format := range []string{"text", "markdown", "json"} {
		text := runExpecting(t, exitFindings, "upgrade", "--to=3.1", "--format="+format).stdout
		assertContains(t, strings.ReplaceAll(text, `\"`, `"`), "dags/sales.py", "2027-03-02",
			`CronDataIntervalTimetable("0 2 * * *", timezone="UTC")`, "create_cron_data_intervals = True")
	}
	assertContains(t, runExpecting(t, exitClean, "upgrade", "--to=2.11", "-f=json").stdout, `"effects": []`)
}

func TestDiffReadsUnselectedDAGsAndAppliesIgnores(t *testing.T) {
	newer, older := newFiles(), newFiles()
	older["dags/team/report.py"] = formatDAG("report", `"0 2 * * *"`, sensorTask)
	enterProject(t, newer)
	olderDirectory := t.TempDir()
	writeFiles(t, olderDirectory, older)
	args := []string{"diff", olderDirectory + "/dags/team", "dags/team"}
	assertContains(t, runExpecting(t, exitFindings, args...).stdout, "error[sensor-misses]")

	writeFiles(t, ".", map[string]string{
		"dags/team/report.py": formatDAG("report", `"0 6 * * *"`, sensorTask+"  # dagtime: ignore[sensor-misses]"),
	})
	text := runExpecting(t, exitClean, args...).stdout
	assertContains(t, text, "1 ignored finding is not counted.")
	assertOmits(t, text, "sensor-misses")
}

func TestUpgradeOfOneFileReadsItsUpstreamDAG(t *testing.T) {
	files := newFiles()
	timetable := `CronDataIntervalTimetable("0 2 * * MON", timezone="UTC")`
	files["dags/sales.py"] = formatDAG("sales", `"0 2 * * MON"`, loadTask)
	files["dags/team/report.py"] = "from airflow.timetables.interval import CronDataIntervalTimetable\n" +
		formatDAG("report", timetable, sensorTask)
	enterProject(t, files)
	text := runExpecting(t, exitClean, "upgrade", "dags/team", "--to=3.1").stdout
	assertContains(t, text, "warning[cutover-sensor] report", "affects 1 of 1 DAGs")
	assertOmits(t, text, "dags/sales.py")
}

func TestUpgradeAppliesIgnores(t *testing.T) {
	task := `BashOperator(task_id="load", bash_command="load {{ next_ds }}")`
	enterProject(t, map[string]string{"dags/a.py": formatDAG("a", "None", task)})
	args := []string{"upgrade", "--airflow=2.10", "--to=3.1"}
	assertContains(t, runExpecting(t, exitFindings, args...).stdout, "[removed-variable]")
	assertOmits(t, runExpecting(t, exitClean, append(args, "--ignore=removed-variable")...).stdout, "removed-variable")
}
