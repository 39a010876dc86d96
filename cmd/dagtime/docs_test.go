package main

import (
	"encoding/xml"
	"io/fs"
	"maps"
	"os"
	"path"
	"regexp"
	"strings"
	"testing"
)

func readTree(t *testing.T, directory string) map[string]string {
	t.Helper()
	files := map[string]string{}
	requireNoError(t, fs.WalkDir(os.DirFS(directory), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() {
			files[name] = readFile(t, path.Join(directory, name))
		}
		return err
	}))
	return files
}

func TestDocsContent(t *testing.T) {
	enterProject(t, newFiles())
	runExpecting(t, exitClean, "docs", "-o", "site", "--base-url", "https://example.com/dagtime/")
	files := readTree(t, "site")
	assertContains(t, files["index.md"], "| [sales](dags/sales.md) | At 02:00, every day | Tue 2027-03-02 02:00 |",
		"(overview/dependencies.svg)", "(https://example.com/dagtime/#v1&")
	assertContains(t, files["dags/sales.md"], "| Tue 2027-03-02 02:00 | `2027-03-01` |", "`dags/sales.py:8`",
		"[report](report.md)", "(https://example.com/dagtime/#v1&")
	assertContains(t, files["dags/sales.svg"], `fill="#ffffff"`, `[fill="#ffffff"]{fill:#12151c}`)
	assertContains(t, files["dags/sales.dark.svg"], `fill="#12151c"`)
	for name, text := range files {
		if path.Ext(name) == ".svg" {
			requireNoError(t, xml.Unmarshal([]byte(text), new(struct{})))
		}
		for _, match := range regexp.MustCompile(`\]\(([^)]+)\)`).FindAllStringSubmatch(text, -1) {
			if strings.HasPrefix(match[1], "https:") {
				assertContains(
					t, runExpecting(t, exitClean, "runs", match[1], "--dag="+findLinkedDAG(name)).stdout, "2027-03-02",
				)
			} else if files[path.Join(path.Dir(name), match[1])] == "" {
				t.Errorf("%s links to the missing file %s", name, match[1])
			}
		}
	}
}

func findLinkedDAG(page string) string {
	return strings.Replace(strings.TrimSuffix(path.Base(page), ".md"), "index", "sales", 1)
}

func TestDocsAreReproducible(t *testing.T) {
	var trees []map[string]string
	for _, directory := range []string{".", "dags"} {
		enterProject(t, newFiles())
		t.Chdir(directory)
		runExpecting(t, exitClean, "docs", "-o", "site", "--now", "2027-06-01", "--base-url", "/dagtime/")
		trees = append(trees, readTree(t, "site"))
	}
	assertEqual(t, maps.Equal(trees[0], trees[1]), true)
}

func TestDocsReplaceOnlyGeneratedFiles(t *testing.T) {
	enterProject(t, newFiles())
	runExpecting(t, exitClean, "docs", "-o", "site")
	ownFiles := map[string]string{"dags/notes.md": "notes", "dags/copy.md": readFile(t, "site/dags/report.md")}
	writeFiles(t, "site", ownFiles)
	requireNoError(t, os.Remove("dags/team/report.py"))
	assertContains(t, runExpecting(t, exitClean, "docs", "-o", "site").stdout, "Removed 7 files")
	files := readTree(t, "site")
	assertEqual(t, files["dags/report.md"]+files["overview/dependencies.svg"], "")
	assertEqual(t, files["dags/notes.md"]+files["dags/copy.md"], ownFiles["dags/notes.md"]+ownFiles["dags/copy.md"])

	writeFiles(t, ".", map[string]string{"dags/notes.py": formatDAG("notes", `"@daily"`, loadTask)})
	assertContains(t, runExpecting(t, exitError, "docs", "-o", "site").stderr, "site/dags/notes.md exists")
	assertEqual(t, maps.Equal(readTree(t, "site"), files), true)
}

func TestDocsFollowNoSymbolicLink(t *testing.T) {
	for name, target := range map[string]string{
		"site/dags": "../outside", "site/index.md": "../outside/index.md",
		"site/dags/sales.svg": "../../outside/new.svg",
	} {
		enterProject(t, newFiles())
		runExpecting(t, exitClean, "docs", "-o", "outside", "--now=2027-01-01")
		before := readTree(t, "outside")
		requireNoError(t, os.MkdirAll(path.Dir(name), 0o777))
		requireNoError(t, os.Symlink(target, name))
		assertContains(t, runExpecting(t, exitError, "docs", "-o", "site").stderr, name+" exists")
		assertEqual(t, maps.Equal(readTree(t, "outside"), before), true)
	}
}

func TestFileStemsAreSafeAndDistinct(t *testing.T) {
	dagIDByStem := map[string]string{}
	for _, dagID := range []string{
		"sales", "Sales", "SALES", "a-b", "a.b", "a--b", "a/b", "..", "../a", ".a", "_a", "", "index", "con", "com1",
		"매출", "売上", "sales.light", strings.Repeat("a", 250), strings.Repeat("a", 249), formatFileStem("Sales"),
	} {
		stem := formatFileStem(dagID)
		other, isTaken := dagIDByStem[stem]
		if isTaken || !regexp.MustCompile(`^[a-z0-9][a-z0-9_-]{0,99}$`).MatchString(stem) ||
			reservedStems.MatchString(stem) {
			t.Errorf("the stem of %q is %q; the id %q has it too: %v", dagID, stem, other, isTaken)
		}
		dagIDByStem[stem] = dagID
	}
	assertEqual(t, dagIDByStem["sales"]+" "+dagIDByStem["a-b"], "sales a-b")
}

func TestDocsPublishOnlyTimeValuesOfVariables(t *testing.T) {
	const secret = "hunter2"
	header := dagHeader + `import json
from airflow.datasets import Dataset
CONFIG = json.loads(os.environ["CONFIG"])
TOKEN = CONFIG["token"]
`
	enterProject(t, map[string]string{
		"dags/sales.py": header + `with DAG("sales", schedule=CONFIG["cron"], start_date=START, tags=[TOKEN],
         params={"token": TOKEN}, default_args={"owner": TOKEN, "pool": TOKEN}):
    BashOperator(task_id="load_" + TOKEN, bash_command="load {{ params.token }} {{ ds }} " + TOKEN)
`,
		"dags/named.py":  header + `dag = DAG("named_" + TOKEN, schedule="@daily", start_date=START)`,
		"dags/asset.py":  header + `dag = DAG("asset", schedule=[Dataset("s3://" + TOKEN)], start_date=START)`,
		"dags/broken.py": header + `dag = DAG("broken", schedule=TOKEN, start_date=START)`,
	})
	assignment := `CONFIG={"cron": "7 4 * * *", "token": "` + secret + `"}`
	args := []string{"docs", "-o", "site", "--base-url", "/dagtime/", "--env", assignment}
	assertContains(t, runExpecting(t, exitClean, args...).stderr, "left out: dags/broken.py, dags/named.py")
	files := readTree(t, "site")
	for name, text := range files {
		assertOmits(t, name+text, secret)
	}
	assertContains(t, files["dags/sales.md"], "| Tue 2027-03-02 04:07 |")
	assertContains(t, files["index.md"], "`dags/named.py`: Left out")

	runExpecting(t, exitClean, append(args, "--publish-variables")...)
	assertContains(t, readFile(t, "site/index.md"), "dags/named_"+secret+".md")
}
