package dependency

import (
	"fmt"
	"slices"
	"testing"

	"github.com/dagtime/dagtime/engine/scenario"
)

func newOperatorTask(id string, operator scenario.Operator) scenario.Task {
	task := scenario.NewTask(id)
	task.Operator = &operator
	return task
}

func newSensor(dagID string, taskIDs ...string) scenario.Task {
	operator := scenario.Operator{Class: scenario.ExternalTaskSensor, ExternalDagID: dagID, ExternalTaskIDs: taskIDs}
	return newOperatorTask("wait_"+dagID, operator)
}

func newTrigger(dagID string, waitsForCompletion bool) scenario.Task {
	return newOperatorTask("start_"+dagID, scenario.Operator{
		Class: scenario.TriggerDagRunOperator, TriggerDagID: dagID, WaitForCompletion: waitsForCompletion,
	})
}

func newTestScenario(t *testing.T) *scenario.Scenario {
	t.Helper()
	s, err := scenario.Decode([]byte(`{"airflow": "2.10", "from": "2027-01-01T00:00:00Z",
		"until": "2027-01-02T00:00:00Z", "dags": [{"dag_id": "placeholder", "schedule": null}]}`))
	if err != nil {
		t.Fatal(err)
	}
	producer := scenario.NewTask("write")
	producer.Outlets = []string{"S3://bucket/orders/", "unused"}
	s.DAGs = []scenario.DAG{
		{ID: "extract", Tasks: []scenario.Task{producer}},
		{ID: "load", Schedule: scenario.Schedule{Assets: []string{"s3://bucket/orders"}}, Unknown: []string{"tasks"},
			Tasks: []scenario.Task{newTrigger("check", true), newTrigger("notify", false)}},
		{ID: "check"},
		{ID: "notify"},
		{ID: "report", Tasks: []scenario.Task{newSensor("load", "unread"), newSensor("extract", "write", "renamed")}},
		{ID: "isolated"},
		{ID: "orphan", Tasks: []scenario.Task{newSensor("deleted"), newSensor("{{ params.id }}"), newSensor("orphan")}},
	}
	return s
}

func listNames(g *Graph, nodes []int) (names []string) {
	for _, node := range nodes {
		names = append(names, g.Nodes[node].Name)
	}
	return names
}

func TestEdges(t *testing.T) {
	g := NewGraph(newTestScenario(t))
	var actual []string
	for _, edge := range g.Edges {
		upstream, downstream := g.Nodes[edge.Upstream], g.Nodes[edge.Downstream]
		actual = append(actual,
			fmt.Sprint(upstream.Name, " ", edge.Kind, " ", downstream.Name, " ", edge.MissingTaskID))
	}
	expected := []string{
		"s3://bucket/orders schedule load ", "extract outlet s3://bucket/orders ", "load trigger check ",
		"load trigger notify ", "load sensor report ", "extract sensor report renamed", "deleted sensor orphan ",
		"{{ params.id }} sensor orphan ", "orphan sensor orphan ",
	}
	if !slices.Equal(actual, expected) {
		t.Errorf("got %q", actual)
	}
	if g.Nodes[8].Kind != MissingDAG || g.Nodes[9].Kind != UnknownDAG || g.FindDAG("deleted") != -1 {
		t.Errorf("got the nodes %v", g.Nodes[8:])
	}
}

func TestListRequired(t *testing.T) {
	g := NewGraph(newTestScenario(t))
	for id, expected := range map[string][]string{
		"extract": {"extract"},
		"report":  {"report", "load", "extract", "check"},
		"notify":  {"notify", "load", "check", "extract"},
		"orphan":  {"orphan"},
	} {
		if actual := listNames(g, g.ListRequired(g.FindDAG(id))); !slices.Equal(actual, expected) {
			t.Errorf("%s: got %q, expected %q", id, actual, expected)
		}
	}
}

func TestListComponents(t *testing.T) {
	g := NewGraph(newTestScenario(t))
	var actual [][]string
	for _, nodes := range g.ListComponents() {
		actual = append(actual, listNames(g, nodes))
	}
	const expected = "[[extract s3://bucket/orders report load check notify] [orphan deleted {{ params.id }}]]"
	if fmt.Sprint(actual) != expected {
		t.Errorf("got %v", actual)
	}
}

func TestExtractKeepsOnlyTheEventsOfItsDAGs(t *testing.T) {
	s := newTestScenario(t)
	s.Events = []scenario.Event{{DagID: "load"}, {DagID: "report"}}
	extracted := Extract(s, []int{4, 0})
	if len(extracted.DAGs) != 2 || extracted.DAGs[0].ID != "report" || len(extracted.Events) != 1 ||
		extracted.Events[0].DagID != "report" || len(s.DAGs) != 7 {
		t.Errorf("got %+v", extracted)
	}
}
