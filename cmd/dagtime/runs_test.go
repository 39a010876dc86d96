package main

import (
	"strings"
	"testing"
)

type runsOutput struct {
	Link string
	Runs []struct {
		DS       string
		RunAfter string `json:"run_after"`
		Rendered map[string]any
		Tasks    []struct{ Rendered map[string]any }
	}
}

func runAsJSON(t *testing.T, args ...string) runsOutput {
	t.Helper()
	return decodeJSON[runsOutput](t, runExpecting(t, exitClean, append([]string{"runs", "-f=json"}, args...)...).stdout)
}

func TestRunsText(t *testing.T) {
	enterProject(t, newFiles())
	text := runExpecting(t, exitClean, "runs", "dags/sales.py", "-n2", "--timezone=tokyo").stdout
	assertContains(t, text, "sales · Airflow 2.10 · dags/sales.py:8\n", `
Starts (Tokyo)        ds          Data interval (Tokyo)                {{ macros.ds_add(ds, -7) }}
Tue 2027-03-02 11:00  2027-03-01  2027-03-01 11:00 → 2027-03-02 11:00  2027-02-22
Wed 2027-03-03 11:00  2027-03-02  2027-03-02 11:00 → 2027-03-03 11:00  2027-02-23
`, "  load\n    load 2027-03-01 2027-02-22\n", "\n#v1&airflow=2.10")
	assertOmits(t, text, "load 2027-03-02")
	assertContains(
		t, runExpecting(t, exitClean, "runs", "--dag=SALES", "--task=load").stdout, "load 2027-03-10 2027-03-03",
	)
}

func TestRunsLinkOpensTheSameRuns(t *testing.T) {
	enterProject(t, newFiles())
	fromPath := runAsJSON(
		t, "--dag=sales", "--count=50", "--template={{ ds_nodash }}", "--base-url=https://example.com/d/",
	)
	assertEqual(t, len(fromPath.Runs), 50)
	assertEqual(t, fromPath.Runs[49].Rendered["{{ ds_nodash }}"], "20270419")
	assertEqual(
		t, fromPath.Runs[0].Tasks[0].Rendered["load {{ ds }} {{ macros.ds_add(ds, -7) }}"],
		"load 2027-03-01 2027-02-22",
	)
	fromLink := runAsJSON(t, fromPath.Link, "--count=50", "--now=2030-01-01")
	assertEqual(t, fromLink.Runs[49].RunAfter, fromPath.Runs[49].RunAfter)
	assertEqual(t, strings.HasPrefix(fromLink.Link, "https://example.com/d/#v1&"), true)
}

func TestRunsOfALink(t *testing.T) {
	const link = "#schedule=@daily&start_date=2027-02-01&catchup=false"
	assertEqual(t, runAsJSON(t, link).Runs[1].DS, "2027-03-01")
	assertEqual(t, runAsJSON(t, link, "--airflow=3.1").Runs[1].DS, "2027-03-02")
	assertContains(t, runExpecting(t, exitClean, "runs", link).stdout, "27 skipped: catchup is off")
	assertContains(
		t, runExpecting(t, exitClean, "runs", link, "-f=md").stdout, "| Tue 2027-03-02 00:00 | `2027-03-01` |",
	)
	assertEqual(t, strings.Count(runExpecting(t, exitClean, "runs", link, "-f=csv", "-n3").stdout, "scheduled__"), 3)
	assertEqual(t, len(runAsJSON(t, "#schedule=None").Runs), 0)
}

func TestRunsNameAnUnknownTemplateOnce(t *testing.T) {
	text := runExpecting(
		t, exitClean, "runs", "#schedule=@daily&start_date=2027-02-01", "--template={{ var.value.a }}",
	).stdout
	assertContains(t, text, "\nNot computed: {{ var.value.a }}\n")
	assertEqual(t, strings.Count(text, "{{ var.value.a }}"), 1)
}

func TestRunsOfOneFileIncludeItsUpstreamDAGs(t *testing.T) {
	enterProject(t, newFiles())
	assertContains(t, runAsJSON(t, "dags/team/report.py").Link, "dag2.dag_id=sales")
}

func TestTaskTemplatesInEveryFormat(t *testing.T) {
	enterProject(t, newFiles())
	for _, format := range []string{formatText, formatJSON, formatMarkdown, formatCSV} {
		text := runExpecting(t, exitClean, "runs", "--dag=sales", "--task=load", "-n2", "--format", format).stdout
		assertContains(t, text, "load 2027-03-01 2027-02-22", "load 2027-03-02 2027-02-23")
	}
}
