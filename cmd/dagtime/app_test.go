package main

import (
	"context"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

func TestUsageErrors(t *testing.T) {
	files := newFiles()
	files["empty/README"], files["bad.zip"] = "", "not an archive"
	enterProject(t, files)
	for commandLine, expected := range map[string]string{
		"chek":                           "Did you mean check?",
		"completion bsh":                 "Did you mean bash?",
		"list --zzzz":                    "Unknown option --zzzz. (See dagtime list --help.)",
		"list --formt json":              "Did you mean --format?",
		"list -x":                        "Unknown option -x.",
		"list -f":                        "--format needs a value.",
		"runs -n x":                      "x is not a valid value of --count.",
		"help chek":                      "Did you mean check?",
		"help check x":                   "Unexpected argument x",
		"list --dag-directory nope":      "--dag-directory: nope does not exist.",
		"list missing":                   "missing does not exist",
		"list bad.zip":                   "not a valid zip archive",
		"list " + os.DevNull:             "neither a regular file nor a directory",
		"list --airflow 1.10":            "--airflow: ",
		"list --now someday":             "--now: ",
		"list --timezone Asia/Seol":      "Asia/Seoul",
		"list --lang fr":                 "--lang: ",
		"list --format sarif":            "--format: ",
		"list --sort nextrun":            "Did you mean next_run?",
		"list --env NAME":                "--env: Expected NAME=VALUE",
		"list --dag-directory ..":        "outside the project",
		"list --config requirements.txt": "has no [tool.dagtime]",
		"check empty":                    "No DAG was found in empty",
		"check --ignore sensor-miss":     "Did you mean sensor-misses?",
		"check --fail-on fatal":          "--fail-on: ",
		"runs":                           "Choose one of the 2 DAGs with --dag: report, sales",
		"runs --dag sale":                "Did you mean sales?",
		"runs --dag sales --task lod":    "Did you mean load?",
		"runs --dag sales --count 0":     "--count must be an integer from 1 to 1,000",
		"runs a b":                       "Unexpected argument b",
		"runs #schedule=nope":            "schedule: ",
		"runs #schedule=None --env a=b":  "A link has no source code",
		"diff dags":                      "Pass either two paths",
		"diff --base main":               "not in a git work tree",
		"upgrade":                        "--to is required",
		"upgrade --to 2.10":              "Pass the running release as --airflow",
		"docs":                           "--output is required",
		"docs -o out --base-url data:,a": "--base-url: Expected an address",
	} {
		result := runExpecting(t, exitError, strings.Fields(commandLine)...)
		assertContains(t, result.stderr, expected)
		assertEqual(t, result.stdout, "")
	}
}

func TestOptionSpellings(t *testing.T) {
	enterProject(t, newFiles())
	expected := runExpecting(t, exitClean,
		"list", "--airflow=2.11", "--now=2027-03-02T09:00", "--timezone=Asia/Seoul", "--lang=ko", "--format=markdown")
	for _, args := range [][]string{
		{"--airflow= v2.11.2 ", "--now=tomorrow 9am", "--timezone=seoul", "--lang=ko_KR.UTF-8", "--format=MD"},
		{
			"--airflow=apache-airflow==2.11.0", "--now=2027-03-02T00:00Z", "--timezone=KST", "--lang=Korean",
			"-f'markdown'",
		},
	} {
		assertEqual(t, runExpecting(t, exitClean, append(args, "list")...), expected)
	}
}

func TestHelpAndVersion(t *testing.T) {
	assertEqual(t, runExpecting(t, exitClean, "--version").stdout, "dagtime version "+version+"\n")
	for _, name := range []string{"list", "runs", "check", "diff", "upgrade", "docs"} {
		assertContains(t, runExpecting(t, exitClean).stdout, "\n  "+name+" ")
		assertContains(t, runExpecting(t, exitClean, name, "-h").stdout, "Examples\n  dagtime "+name, "--now DATE")
		assertContains(t, runExpecting(t, exitClean, "help", name, "--lang", "ja").stdout, "共通オプション")
	}
}

func TestCompletion(t *testing.T) {
	enterProject(t, newFiles())
	assertContains(t, runExpecting(t, exitClean, "completion", "bash").stdout, "__start_dagtime")
	assertEqual(t, runExpecting(t, exitClean, "__complete", "runs", "dags", "--dag", "sa").stdout, "sales\n:4\n")
	assertContains(t, runExpecting(t, exitClean, "__complete", "upgrade", "--to", "").stdout, "2.10\n", "3.4\n")
	assertContains(t, runExpecting(t, exitClean, "__complete", "list", "--lang", "k").stdout, "ko\n")
	assertContains(t, runExpecting(t, exitClean, "__complete", "check", "--ignore", "").stdout, "sensor-misses\n")
}

func TestColorNeedsATerminal(t *testing.T) {
	enterProject(t, newFiles())
	assertContains(
		t, invocation{isTerminal: true}.run(t.Context(), "check").stdout, "\x1b[1;31merror[sensor-misses]\x1b[0m",
	)
	for _, plain := range []invocation{
		{}, {true, map[string]string{"NO_COLOR": "1"}}, {true, map[string]string{"TERM": "dumb"}},
	} {
		assertOmits(t, plain.run(t.Context(), "check").stdout, "\x1b")
	}
}

func TestInterruption(t *testing.T) {
	enterProject(t, newFiles())
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	assertEqual(t, invocation{}.run(ctx, "check"), output{status: exitInterrupted})
}

func TestControlCharactersAreNeverPrinted(t *testing.T) {
	const controls = `\x1b[2J\x9b\u202e\r`
	task := `BashOperator(task_id="load", bash_command="` + controls + `{{ ds }} {{ execution_date }}")`
	enterProject(t, map[string]string{
		"dags/a\x1b[31m\n::error::b.py": formatDAG("a", `"@daily", tags=["`+controls+`"]`, task),
		"dags/b.py":                     formatDAG("b", `"`+controls+`"`, loadTask),
		"old/dags/a.py":                 formatDAG("a", `"@hourly"`, loadTask),
	})
	for _, commandLine := range []string{
		"list dags -f text", "list dags -f json", "list dags -f markdown", "list dags -f csv", "list dags -f ical",
		"runs dags --task load", "runs dags -f json", "runs dags -f markdown", "runs dags -f csv", "check dags -v",
		"check dags -f json", "check dags -f sarif", "check dags -f github", "diff old dags",
		"diff old dags -f markdown",
		"diff old dags -f github", "upgrade dags --to 3.1", "upgrade dags --to 3.1 -f markdown",
	} {
		result := invocation{}.run(t.Context(), strings.Fields(commandLine+" --airflow 2.10")...)
		if result.status == exitError || result.stdout == "" {
			t.Errorf("%s fails: %s", commandLine, result.stderr)
		}
		assertOmits(t, result.stdout+result.stderr, "\x1b", "\u009b", "\u202e")
		if !strings.HasSuffix(commandLine, "csv") {
			assertOmits(t, result.stdout+result.stderr, "\n::error::")
		}
	}
}

func TestMessagesMatchTheCatalog(t *testing.T) {
	catalog := decodeJSON[map[string]string](t, readFile(t, "../../engine/internal/message/catalogues/en/cli.json"))
	names, err := filepath.Glob("*.go")
	requireNoError(t, err)
	var usedIDs []string
	for _, name := range append(names, "../../engine/dag_view.go") {
		for _, match := range regexp.MustCompile(`"(cli\.[\w.]+)"`).FindAllStringSubmatch(readFile(t, name), -1) {
			usedIDs = append(usedIDs, match[1])
			if catalog[match[1]] == "" && !strings.HasSuffix(match[1], ".") {
				t.Errorf("%s uses %s, which is not in the catalog", name, match[1])
			}
		}
	}
	for id := range maps.Keys(catalog) {
		id = strings.TrimSuffix(strings.TrimSuffix(id, ".one"), ".long")
		if !slices.Contains(usedIDs, id) && !slices.Contains(usedIDs, id[:strings.LastIndex(id, ".")+1]) {
			t.Errorf("%s is not used", id)
		}
	}
}

func TestReferenceHasEveryOption(t *testing.T) {
	reference := readFile(t, "../../docs/reference/command-line.md")
	for _, name := range []string{"list", "runs", "check", "diff", "upgrade", "docs"} {
		help := runExpecting(t, exitClean, name, "--help").stdout
		assertContains(t, reference, regexp.MustCompile(`--[a-z-]+`).FindAllString(help, -1)...)
	}
}

// BenchmarkCommands runs on the project that DAGTIME_BENCH_PROJECT names, for profiles.
func BenchmarkCommands(b *testing.B) {
	directory := os.Getenv("DAGTIME_BENCH_PROJECT")
	if directory == "" {
		b.Skip("DAGTIME_BENCH_PROJECT is not set")
	}
	for _, name := range []string{"list", "check"} {
		b.Run(name, func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				result := invocation{}.run(b.Context(), name, directory, "--airflow=2.10")
				if result.status == exitError {
					b.Fatal(result.stderr)
				}
			}
		})
	}
}

func TestUnpinnedProjectUsesTheReleaseOfThePage(t *testing.T) {
	files := newFiles()
	files["requirements.txt"] = ""
	enterProject(t, files)
	assertContains(t, runExpecting(t, exitClean, "list").stderr, "Airflow 2.11 ")
}

func TestVariableHintIsQuoted(t *testing.T) {
	enterProject(t, map[string]string{"dags/a.py": formatDAG("a", `os.getenv("it's $(x)")`, loadTask)})
	assertContains(t, runExpecting(t, exitClean, "list").stderr, `--env 'it'\''s $(x)=VALUE'`)
}
