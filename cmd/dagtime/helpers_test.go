package main

import (
	"context"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

// testNow is a Monday.
var testNow = time.Date(2027, 3, 1, 12, 0, 0, 0, time.UTC)

const dagHeader = `import os
from datetime import timedelta
import pendulum
from airflow import DAG
from airflow.operators.bash import BashOperator
from airflow.sensors.external_task import ExternalTaskSensor
START = pendulum.datetime(2026, 1, 1)
`

// formatDAG returns a file that defines its DAG on line 8 and its only task on line 9. schedule is Python.
func formatDAG(id, schedule, task string) string {
	return dagHeader + `with DAG("` + id + `", schedule=` + schedule + ", start_date=START, catchup=False):\n    " +
		task + "\n"
}

const (
	loadTask   = `BashOperator(task_id="load", bash_command="load {{ ds }} {{ macros.ds_add(ds, -7) }}")`
	sensorTask = `ExternalTaskSensor(task_id="wait", external_dag_id="sales")`
)

// newFiles returns a project in which the sensor of "report" never finds a run of "sales".
func newFiles() map[string]string {
	return map[string]string{
		"requirements.txt":    "apache-airflow==2.10.5\n",
		"dags/common/cron.py": `NIGHTLY = "0 2 * * *"` + "\n",
		"dags/sales.py": strings.Replace(
			formatDAG("sales", "NIGHTLY", loadTask), "import os", "from common.cron import NIGHTLY", 1,
		),
		"dags/team/report.py": formatDAG("report", `"0 6 * * *"`, sensorTask),
	}
}

func writeFiles(t testing.TB, directory string, files map[string]string) {
	t.Helper()
	for name, text := range files {
		name = filepath.Join(directory, name)
		requireNoError(t, os.MkdirAll(filepath.Dir(name), 0o777))
		requireNoError(t, os.WriteFile(name, []byte(text), 0o666))
	}
}

// enterProject writes files to a new directory, which becomes the working directory.
func enterProject(t testing.TB, files map[string]string) string {
	t.Helper()
	directory := t.TempDir()
	writeFiles(t, directory, files)
	t.Chdir(directory)
	return directory
}

func readFile(t testing.TB, name string) string {
	t.Helper()
	data, err := os.ReadFile(name)
	requireNoError(t, err)
	return string(data)
}

func requireNoError(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func runGit(t testing.TB, args ...string) {
	t.Helper()
	command := exec.Command(
		"git", append([]string{"-c", "user.name=test", "-c", "user.email=t@example.com"}, args...)...,
	)
	command.Env = append(os.Environ(), "GIT_CONFIG_GLOBAL="+os.DevNull)
	if output, err := command.CombinedOutput(); err != nil {
		t.Fatalf("git %v: %v\n%s", args, err, output)
	}
}

func commitAll(t testing.TB) {
	t.Helper()
	runGit(t, "init", "--quiet")
	runGit(t, "add", "--all")
	runGit(t, "commit", "--quiet", "--message=test")
}

// invocation is the environment of a test's command.
type invocation struct {
	isTerminal bool
	variables  map[string]string
}

type output struct {
	stdout, stderr string
	status         int
}

func (i invocation) run(ctx context.Context, args ...string) output {
	var stdout, stderr strings.Builder
	status := runCommand(ctx, args, environment{
		stdout: stream{writer: &stdout, isTerminal: i.isTerminal},
		stderr: stream{writer: &stderr, isTerminal: i.isTerminal},
		getenv: func(name string) string { return i.variables[name] }, now: testNow,
	})
	return output{stdout.String(), stderr.String(), status}
}

// runExpecting runs dagtime without a terminal, and fails unless it exits with expectedStatus.
func runExpecting(t testing.TB, expectedStatus int, args ...string) output {
	t.Helper()
	result := invocation{}.run(t.Context(), args...)
	if result.status != expectedStatus {
		t.Fatalf(
			"%q exits with %d, expected %d\n%s%s", args, result.status, expectedStatus, result.stdout, result.stderr,
		)
	}
	return result
}

func decodeJSON[Value any](t testing.TB, text string) (value Value) {
	t.Helper()
	requireNoError(t, json.Unmarshal([]byte(text), &value))
	return value
}

func assertContains(t testing.TB, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q is missing from:\n%s", part, text)
		}
	}
}

func assertOmits(t testing.TB, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if strings.Contains(text, part) {
			t.Errorf("%q occurs in:\n%s", part, text)
		}
	}
}

func assertEqual[Value comparable](t testing.TB, actual, expected Value) {
	t.Helper()
	if actual != expected {
		t.Errorf("the value is\n%v\nexpected\n%v", actual, expected)
	}
}
