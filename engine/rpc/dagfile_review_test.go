package rpc

import (
	"slices"
	"testing"

	"github.com/dagtime/dagtime/engine/internal/link"
	"github.com/dagtime/dagtime/engine/internal/tz"
)

const reviewImports = `import os, pendulum
from datetime import datetime
from airflow import DAG
from airflow.operators.bash import BashOperator
from settings import KST, START
`

// reviewSource reviews source on 2027-01-10. answersByKey maps a setting's key, or a pool's name, to its answer.
func reviewSource(t *testing.T, source string, answersByKey map[string]string, current ...link.Pair) reviewResponse {
	t.Helper()
	request := reviewRequest{
		Source: source, FileName: "etl.py", Current: current, Answers: map[string]string{},
		Now: int64(tz.Date(2027, 1, 10) / tz.Second),
	}
	review, err := newTestServer().reviewDagFile(request)
	if err != nil || len(review.DAGs) != 1 {
		t.Fatalf("expected one DAG, got %v", review)
	}
	for _, setting := range slices.Concat(review.DAGs[0].Settings, review.Pools) {
		request.Answers[setting.ID] = answersByKey[setting.Key]
	}
	review, _ = newTestServer().reviewDagFile(request)
	return review
}

// assertPairs checks the value of each key of expected. An empty value means that the key is absent.
func assertPairs(t *testing.T, review reviewResponse, expected map[string]string) {
	t.Helper()
	actual := map[string]string{}
	for _, pair := range review.Pairs {
		actual[pair.Key] = pair.Value
	}
	for key, value := range expected {
		if actual[key] != value {
			t.Errorf("%s: expected %q, got %q in %v", key, value, actual[key], review.Pairs)
		}
	}
}

func listRequiredKeys(review reviewResponse) (keys []string) {
	for _, setting := range review.DAGs[0].Settings {
		if setting.Required {
			keys = append(keys, setting.Key)
		}
	}
	return keys
}

func TestReviewSetsAlreadyRunningIfStartDateIsPast(t *testing.T) {
	for startDate, expected := range map[string]string{"datetime(2021, 1, 1)": "true", "datetime(2027, 2, 1)": ""} {
		review := reviewSource(t, reviewImports+`dag = DAG("etl", schedule="@daily", start_date=`+startDate+`)`, nil)
		assertPairs(t, review, map[string]string{"already_running": expected, "file": "etl.py", "line": "6"})
	}
}

func TestReviewKeepsTheInstantOfFrom(t *testing.T) {
	source := reviewImports + `dag = DAG("etl", schedule="@daily", start_date=pendulum.datetime(2024, 6, 1,` +
		` tz="Asia/Seoul"))`
	current := []link.Pair{
		{Key: "timezone", Value: "UTC"}, {Key: "from", Value: "2024-03-05T10:00"},
		{Key: "zones", Value: "Europe/Paris"}, {Key: "until", Value: "2024-03-06"},
	}
	assertPairs(t, reviewSource(t, source, nil, current...), map[string]string{"from": "", "zones": "Europe/Paris"})
	review := reviewSource(t, source, nil, append(current, link.Pair{Key: "file", Value: "etl.py"})...)
	assertPairs(t, review, map[string]string{
		"from": "2024-03-05T19:00", "zones": "Europe/Paris", "until": "", "already_running": "",
	})
}

func TestReviewLeavesPoolsUnlimitedUntilAnswered(t *testing.T) {
	source := reviewImports + `with DAG("etl", schedule=None):
    BashOperator(task_id="a", bash_command="a", pool="db")
    BashOperator(task_id="b", bash_command="b", pool="api")`
	assertPairs(
		t,
		reviewSource(t, source, map[string]string{"db": " 3 "}),
		map[string]string{"pools": "api:unlimited,db:3"},
	)
	for _, size := range []string{"three", "-2"} {
		if review := reviewSource(t, source, map[string]string{"db": size}); review.Pools[1].Error == nil {
			t.Errorf("expected an error for the size %q", size)
		}
	}
}

func TestReviewRequiresOnlyUnknownTimezone(t *testing.T) {
	source := reviewImports + `dag = DAG("etl", schedule="@daily", start_date=datetime(2027, 1, 5, tzinfo=KST))`
	review := reviewSource(t, source, nil)
	if keys := listRequiredKeys(review); !slices.Equal(keys, []string{"timezone"}) {
		t.Errorf("expected only timezone to be required, got %v", keys)
	}
	assertPairs(t, review, map[string]string{"timezone": "", "unknown": "timezone"})
	assertPairs(
		t,
		reviewSource(t, source, map[string]string{"timezone": "Asia/Seoul"}),
		map[string]string{
			"timezone":        "Asia/Seoul",
			"start_date":      "2027-01-05",
			"unknown":         "",
			"already_running": "true",
		},
	)
}

func TestReviewTakesTheTimezoneFromAnAnsweredStartDate(t *testing.T) {
	source := reviewImports + `dag = DAG("etl", schedule="@daily", start_date=START)`
	review := reviewSource(t, source, map[string]string{"start_date": "2027-01-05 Asia/Seoul"})
	if keys := listRequiredKeys(review); !slices.Equal(keys, []string{"start_date"}) {
		t.Errorf("expected only start_date to be required, got %v", keys)
	}
}

func TestReviewGroupsNotesByMessage(t *testing.T) {
	source := reviewImports + `dag = DAG("etl", schedule=None, default_args={
    "catchup": False,
    "max_active_runs": 1,
})`
	if notes := reviewSource(t, source, nil).Notes; len(notes) != 1 || len(notes[0]) != 2 {
		t.Errorf("expected one group of two notes, got %v", notes)
	}
}

func TestWrittenFileKeepsTemplatesParamsAndRelease(t *testing.T) {
	for _, tasks := range []string{`[]`, `[{"task_id": "a", "templates": ["load {{ params.n }}"]}]`} {
		request := `{"airflow": "3.4", "from": "2027-01-10T00:00:00Z", "until": "2027-01-11T00:00:00Z",
			"templates": ["dt >= '{{ ds }}'"],
			"dags": [{"dag_id": "etl", "schedule": "@daily", "params": {"n": 1}, "tasks": ` + tasks + `}]}`
		server := newTestServer()
		form, err := server.readScenarioFile(scenarioJSON(request))
		if err != nil {
			t.Fatal(err)
		}
		loadSession(t, server, openRequest{Pairs: form.Pairs})
		written, _ := server.writeDagFile(dagRequest{})
		expected := map[string]string{"airflow": "3.4", "template": "dt >= '{{ ds }}'", "params": `{"n": 1}`}
		if tasks != `[]` {
			expected["task.a.templates"] = "load {{ params.n }}"
		}
		assertPairs(t, reviewSource(t, written.Text, nil), expected)
	}
}
