package rpc

import (
	"cmp"
	"encoding/json"
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/dagtime/dagtime/engine/internal/conformancetest"
)

type importedProject struct {
	Dags      []any
	Templates []string
	Config    map[string]any
	Project   struct {
		ImportErrors []struct{ File, Message string } `json:"import_errors"`
		Variables    []map[string]any
	}
	Error *struct{ Field string }
}

func callImportProject(t *testing.T, request []byte) (result importedProject) {
	t.Helper()
	if err := json.Unmarshal(newTestServer().Call("importProject", request), &result); err != nil {
		t.Fatal(err)
	}
	return result
}

// projectCase is a case of conformance/record_project.py.
type projectCase struct {
	Files          map[string]string
	Expect         struct{ Dags []any }
	Templates      []string
	ImportErrors   map[string]string `json:"import_errors"`
	OrderDependent []any             `json:"order_dependent"`
}

func TestImportProjectMatchesRecordedCases(t *testing.T) {
	for _, recorded := range conformancetest.Load(t, cmp.Or(os.Getenv("PROJECT_CASES"), "project*.jsonl.gz")) {
		t.Run(recorded.Name, func(t *testing.T) {
			var expected projectCase
			if err := json.Unmarshal(recorded.JSON, &expected); err != nil {
				t.Fatal(err)
			}
			request, _ := json.Marshal(importProjectRequest{Files: expected.Files, Airflow: recorded.Airflow})
			actual := callImportProject(t, request)
			compareImported(t, append(slices.Clip(recordedDAGKeys), "file"), expected.Expect.Dags, actual.Dags)
			for _, importError := range actual.Project.ImportErrors {
				if _, isExpected := expected.ImportErrors[importError.File]; !isExpected {
					t.Errorf("unexpected import error %v", importError)
				}
			}
			if len(actual.Project.ImportErrors) != len(expected.ImportErrors) {
				t.Errorf("expected import errors %v, got %v", expected.ImportErrors, actual.Project.ImportErrors)
			}
			// The recorder does not expand includes.
			hasInclude := strings.Contains(strings.Join(expected.Templates, ""), "{% include")
			if !hasInclude && !slices.Equal(expected.Templates, actual.Templates) {
				t.Errorf("templates: expected %q\n got %q", expected.Templates, actual.Templates)
			}
		})
	}
}

func TestImportProjectTakesAnswersAndReturnsConfig(t *testing.T) {
	const files = `"files": {".\\airflow.cfg": "[core]\r\ndefault_timezone = Asia/Seoul", "dags\\a.py":
		"import os, airflow\nd = airflow.DAG('a', schedule=os.getenv('CRON', '@once'))"}`
	for answers, expected := range map[string]any{`{}`: nil, `{"env:CRON": null}`: "@once"} {
		actual := callImportProject(t, []byte(`{`+files+`, "airflow": "3.1", "answers": `+answers+`}`))
		if len(actual.Dags) != 1 || len(actual.Project.Variables) != 1 {
			t.Fatalf("%s: got %+v", answers, actual)
		}
		dag, _ := actual.Dags[0].(map[string]any)
		variable := actual.Project.Variables[0]
		if dag["schedule"] != expected || variable["answered"] != (expected != nil) ||
			!reflect.DeepEqual(variable["defaults"], []any{"@once"}) ||
			actual.Config["default_timezone"] != "Asia/Seoul" {
			t.Errorf("%s: got %+v", answers, actual)
		}
	}
	actual := callImportProject(t, []byte(`{"files": {"../a.py": ""}}`))
	if actual.Error == nil || actual.Error.Field != "files" {
		t.Errorf("expected an error for a path outside the project, got %+v", actual)
	}
}
