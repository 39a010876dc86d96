package export

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/dagtime/dagtime/engine/internal/job"
	"github.com/dagtime/dagtime/engine/internal/link"
	"github.com/dagtime/dagtime/engine/scenario"
)

func decodeProjectDAGs(t *testing.T, dags string) *scenario.Scenario {
	t.Helper()
	s, err := scenario.Decode([]byte(
		`{"airflow": "2.10", "from": "2025-01-01T00:00:00Z", "until": "2025-01-01T00:00:00Z", "dags": [` + dags + `]}`,
	))
	if err != nil {
		t.Fatal(err)
	}
	return s
}

// openProjectLink formats content as a URL, and parses it again.
func openProjectLink(t *testing.T, content ProjectLink) *link.ParseResult {
	t.Helper()
	pairs, _, fieldError := content.FormatPairs(job.NoYield)
	if fieldError != nil {
		t.Fatal(fieldError)
	}
	fragment, fieldError := link.Join(pairs)
	pairs, _ = link.Split("#" + fragment)
	parsed := link.Parse(pairs, 0)
	if fieldError != nil || parsed.Errors != nil {
		t.Fatal(fieldError, parsed.Errors)
	}
	return parsed
}

func assertOmissions(t *testing.T, parsed *link.ParseResult, expected ...link.Omission) {
	t.Helper()
	if !slices.Equal(parsed.Omissions, expected) {
		t.Errorf("omissions are %v, expected %v", parsed.Omissions, expected)
	}
}

func TestProjectLinkHasNoSourceOrAddress(t *testing.T) {
	s := decodeProjectDAGs(t, `{
		"dag_id": "a", "schedule": "@daily", "start_date": "2024-01-01T00:00:00", "file": "a.py",
		"owner": "secret@example.com, data-team", "tags": ["daily", "secret@example.com"],
		"params": {"table": "secret"}, "user_defined_macros": {"f": {"__function__": "lambda: 'secret'"}},
		"tasks": [
			{"task_id": "query", "params": {"key": "secret"}, "attributes": {"sql": "secret"},
			 "templates": ["secret {{ ds }} {{ params.table }} {{ f() }} {{ 'secret@example.com' }}"]},
			{"task_id": "skip", "operator": {"class": "ShortCircuitOperator", "python_callable": "lambda: 'secret'"}},
			{"task_id": "wait", "operator": {
				"class": "ExternalTaskSensor", "external_dag_id": "b", "execution_date_fn": "lambda secret: secret"}}
		]}`)
	original := string(scenario.Encode(s))
	parsed := openProjectLink(t, ProjectLink{Scenario: s})
	dag := parsed.Scenario.DAGs[0]
	if text := string(scenario.Encode(parsed.Scenario)); strings.Contains(text, "secret") {
		t.Errorf("the link contains private text: %s", text)
	}
	hasLabels := dag.Owner == "data-team" && slices.Equal(dag.Tags, []string{"daily"})
	if !hasLabels || dag.Tasks[0].Templates[0] != "{{ ds }}" {
		t.Errorf("the link lacks public text: %s", scenario.Encode(parsed.Scenario))
	}
	if dag.Tasks[2].Operator.ExecutionDateFn != unknownFunction {
		t.Errorf("execution_date_fn is %q, expected an unknown function", dag.Tasks[2].Operator.ExecutionDateFn)
	}
	assertOmissions(t, parsed, link.OmitsFunctions, link.OmitsParams)
	if string(scenario.Encode(s)) != original {
		t.Error("FormatPairs modified its scenario")
	}
}

func TestProjectLinkHasNoEffectOfAnAnswer(t *testing.T) {
	const pattern = `
		{"dag_id": "constant", "schedule": "@daily", "start_date": "2024-01-01T00:00:00"},
		{"dag_id": "export_%[1]s", "schedule": null},
		{"dag_id": "variable", "schedule": "%[2]d 3 * * *", "start_date": "2024-01-01T00:00:00", "tags": ["%[1]s"],
		 "tasks": [{"task_id": "load_%[1]s"}]}`
	parsed := openProjectLink(t, ProjectLink{
		Scenario:   decodeProjectDAGs(t, fmt.Sprintf(pattern, "secret", 47)),
		Unanswered: decodeProjectDAGs(t, fmt.Sprintf(pattern, "dev", 0)),
	})
	dags, text := parsed.Scenario.DAGs, string(scenario.Encode(parsed.Scenario))
	if strings.Contains(text, "secret") || strings.Contains(text, "47") || len(dags) != 2 {
		t.Fatalf("the link depends on the answers: %s", text)
	}
	if len(dags[0].Unknown) > 0 || !slices.Equal(dags[1].Unknown, []string{"schedule", "tasks"}) {
		t.Errorf("the unknown keys are %v and %v", dags[0].Unknown, dags[1].Unknown)
	}
	assertOmissions(t, parsed, link.OmitsAnswers)
}

// generateProject returns dagCount DAGs with a chain of 12 tasks, the first of which senses the previous DAG.
// The tasks' ids and templates have the given numbers of random words, which do not compress.
func generateProject(t *testing.T, dagCount, idWordCount, templateWordCount int) *scenario.Scenario {
	random := rand.New(rand.NewPCG(1, 2))
	generateName := func(wordCount int) (name string) {
		for range wordCount {
			name += fmt.Sprintf("_%x", random.Uint64())
		}
		return name
	}
	var dags []string
	for i := range dagCount {
		tasks := fmt.Sprintf(
			`{"task_id": "wait", "operator": {"class": "ExternalTaskSensor", "external_dag_id": "dag_%d"}}`, i-1,
		)
		upstream := "wait"
		for j := range 11 {
			id := fmt.Sprint("task", j, generateName(idWordCount))
			tasks += fmt.Sprintf(`, {"task_id": %q, "upstream": [%q], "templates": ["{{ params.p%s }}"]}`,
				id, upstream, generateName(templateWordCount))
			upstream = id
		}
		dags = append(dags, fmt.Sprintf(
			`{"dag_id": "dag_%d", "schedule": "%d 4 * * *", "start_date": "2024-01-01T00:00:00", "tasks": [%s]}`,
			i, i%60, tasks,
		))
	}
	return decodeProjectDAGs(t, strings.Join(dags, ","))
}

func TestProjectLinkOmitsDetailsUntilItFits(t *testing.T) {
	for _, c := range []struct {
		idWordCount, templateWordCount, expectedTaskCount int
		expectedOmissions                                 []link.Omission
	}{
		{2, 2, 12, nil},
		{2, 12, 12, []link.Omission{link.OmitsTemplates}},
		{12, 2, 1, []link.Omission{link.OmitsTemplates, link.OmitsTasks}},
	} {
		parsed := openProjectLink(t, ProjectLink{Scenario: generateProject(t, 200, c.idWordCount, c.templateWordCount)})
		assertOmissions(t, parsed, c.expectedOmissions...)
		dags := parsed.Scenario.DAGs
		hasSensor := dags[1].Tasks[0].GetLinkedDagID() == "dag_0"
		if len(dags) != 200 || len(dags[1].Tasks) != c.expectedTaskCount || !hasSensor {
			t.Errorf("%v: the link has %d DAGs of %d tasks", c, len(dags), len(dags[1].Tasks))
		}
	}
}

func TestInvalidProjectLinkReportsItsCause(t *testing.T) {
	pairs, _, _ := ProjectLink{Scenario: generateProject(t, 2, 1, 1)}.FormatPairs(job.NoYield)
	value := pairs[1].Value
	oversized, _ := link.EncodeProject([]byte(strings.Repeat(" ", 16<<20)), job.NoYield)
	for fragment, expectedID := range map[string]string{
		"project=" + value[:len(value)/2]:         "link.bad_project",
		"project=%21":                             "link.bad_project",
		"project.omits=tasks":                     "link.bad_project",
		"project=" + value + "&schedule=@daily":   "link.not_with_project",
		"project=" + value + "&project.omits=all": "link.unknown_key",
		"project=" + oversized:                    "scenario.not_json",
	} {
		pairs, _ := link.Split("#" + fragment)
		if parsed := link.Parse(pairs, 0); parsed.Scenario != nil || parsed.Errors[0].Message.ID != expectedID {
			t.Errorf("%.40s: the errors are %v, expected %s", fragment, parsed.Errors, expectedID)
		}
	}
}
