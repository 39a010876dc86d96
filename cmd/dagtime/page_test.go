package main

import (
	"compress/gzip"
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/dagtime/dagtime/engine"
	"github.com/dagtime/dagtime/engine/rpc"
)

type projectCase struct {
	Name, Airflow string
	Files         map[string]string
}

func loadProjectCases(t *testing.T) (cases []projectCase) {
	file, err := os.Open("../../conformance/cases/project.jsonl.gz")
	requireNoError(t, err)
	defer file.Close()
	reader, err := gzip.NewReader(file)
	requireNoError(t, err)
	for decoder := json.NewDecoder(reader); decoder.More(); {
		var c projectCase
		requireNoError(t, decoder.Decode(&c))
		cases = append(cases, c)
	}
	return cases
}

// loadEnglishCatalog returns the argument of rpc.Server.SetCatalogue.
func loadEnglishCatalog(t *testing.T) string {
	names, err := filepath.Glob("../../engine/internal/message/catalogues/en/*.json")
	requireNoError(t, err)
	var fields []string
	for _, name := range names {
		for id, pattern := range decodeJSON[map[string]string](t, readFile(t, name)) {
			fields = append(fields, id, pattern)
		}
	}
	return strings.Join(fields, "\x00")
}

// callServer repeats a request of the page until it is done.
func callServer(t *testing.T, server *rpc.Server, method string, request object) string {
	encoded, err := json.Marshal(request)
	requireNoError(t, err)
	for {
		response := string(server.Call(method, encoded))
		status := decodeJSON[object](t, response)
		if status["error"] != nil {
			t.Fatalf("%s returns %s", method, response)
		}
		if request["budget"] == nil || status["done"] == true {
			return response
		}
	}
}

// listPageFindings returns the import errors and findings that the page shows after the files of c are dropped on it.
func listPageFindings(t *testing.T, c projectCase, catalog string, ruleIDs []string) (findings []string) {
	server, rowCounts := rpc.NewServer(), object{}
	server.SetCatalogue(catalog)
	var files []object
	for name, text := range c.Files {
		files = append(files, object{"path": name, "size": len(text)})
		server.Attachment = append(server.Attachment, text...)
	}
	callServer(t, server, "openProjectFiles", object{"files": files})
	request := object{"now": testNow.Unix(), "budget": 1 << 20, "settings": object{"airflow": c.Airflow}}
	type summary struct {
		Files struct {
			ImportErrors struct {
				Notes []struct{ Location, Message string }
			}
		}
	}
	response := callServer(t, server, "projectSummary", request)
	for _, note := range decodeJSON[summary](t, response).Files.ImportErrors.Notes {
		findings = append(
			findings, strings.Join([]string{note.Location, ruleImportError, "", "", note.Message, ""}, "|"),
		)
	}

	for _, id := range ruleIDs {
		rowCounts[id] = 1 << 20
	}
	request["tab"], request["rowCounts"] = "findings", rowCounts
	type report struct {
		Groups []struct {
			ID          string
			Diagnostics []struct {
				DAG, Task, Location, Code string
				Title, Details            []engine.Span
			}
		}
	}
	for _, group := range decodeJSON[report](t, callServer(t, server, "projectReport", request)).Groups {
		for _, d := range group.Diagnostics {
			message := joinTexts(" ", d.Title, d.Details).String()
			findings = append(
				findings, strings.Join([]string{d.Location, group.ID, d.DAG, d.Task, message, d.Code}, "|"),
			)
		}
	}
	return findings
}

func TestCheckAndThePageHaveTheSameFindings(t *testing.T) {
	catalog, findingCount := loadEnglishCatalog(t), 0
	e, err := engine.New(engine.Options{})
	requireNoError(t, err)
	ruleIDs := (&app{engine: e}).listRuleIDs()
	for _, c := range loadProjectCases(t) {
		t.Run(c.Name, func(t *testing.T) {
			enterProject(t, c.Files)
			result := runExpecting(t, exitClean, "check", "--airflow="+c.Airflow, "--fail-on=never", "--format=json")
			findings := decodeJSON[struct{ Findings []jsonDiagnostic }](t, result.stdout).Findings
			actual := mapSlice(findings, func(d jsonDiagnostic) string {
				code := ""
				if d.Fix != nil {
					code = d.Fix.Code
				}
				return strings.Join(
					[]string{formatLocation(d.File, d.Line), d.ID, d.DagID, d.TaskID, d.Message, code}, "|",
				)
			})
			expected := listPageFindings(t, c, catalog, ruleIDs)
			slices.Sort(actual)
			slices.Sort(expected)
			assertEqual(t, strings.Join(actual, "\n"), strings.Join(expected, "\n"))
			findingCount += len(actual)
		})
	}
	if findingCount == 0 {
		t.Error("no case has a finding")
	}
}
