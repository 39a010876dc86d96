package rpc

import (
	"github.com/dagtime/dagtime/engine/internal/formedit"
	"github.com/dagtime/dagtime/engine/internal/input"
	"github.com/dagtime/dagtime/engine/internal/table"
	"github.com/dagtime/dagtime/engine/scenario"
)

type formDAG struct {
	ID      string   `json:"id"`
	TaskIDs []string `json:"tasks"`
	// Outcomes is keyed by task id.
	Outcomes map[string][]formedit.Outcome `json:"outcomes"`
}

type formEvent struct {
	DAG        string             `json:"dag"`
	Command    string             `json:"command"`
	Notes      []LocalizedMessage `json:"notes"`
	InputNotes []inputNote        `json:"inputNotes"`
	IsRejected bool               `json:"rejected"`
}

type taskFormResponse struct {
	// DAGs and Events are keyed by the prefix of their form keys.
	DAGs            map[string]formDAG   `json:"dags"`
	Events          map[string]formEvent `json:"events"`
	QueuesBackfills bool                 `json:"queuesBackfills"`
}

// getTaskForm returns each DAG's id and task ids, and each event's command and notes.
func (e *Server) getTaskForm(dagRequest) (taskFormResponse, error) {
	sim := e.currentSession.Simulation
	dags, events := map[string]formDAG{}, map[string]formEvent{}
	for i, dag := range sim.Scenario.DAGs {
		ids := make([]string, len(dag.Tasks))
		for j := range dag.Tasks {
			ids[j] = dag.Tasks[j].ID
		}
		dags[e.currentSession.GetDAGPrefix(sim.DAGs[i])] = formDAG{
			ID: dag.ID, TaskIDs: ids, Outcomes: formedit.ListOutcomes(dag.Tasks),
		}
	}
	for i, notes := range formedit.CheckEvents(e.currentSession.Session) {
		description := formedit.DescribeEvent(e.currentSession.Session, i)
		events[e.currentSession.GetEventPrefix(i)] = formEvent{
			DAG:        sim.Scenario.Events[i].DagID,
			Command:    description.Command,
			Notes:      e.localizeMessages(description.Notes),
			InputNotes: e.localizeInputNotes(notes),
			IsRejected: description.IsRejected,
		}
	}
	return taskFormResponse{
		DAGs:            dags,
		Events:          events,
		QueuesBackfills: sim.Scenario.Airflow.SchedulerRunsBackfills,
	}, nil
}

type eventDefaultsResponse struct {
	Values formedit.Changes `json:"values"`
}

// getEventDefaults returns initial values for a new event with the action request.Text: the DAG's first run (the latest
// past run if it is already running) and its first task.
func (e *Server) getEventDefaults(request dagTextRequest) (eventDefaultsResponse, error) {
	history := e.currentSession.FindHistory(request.DAG)
	date, values := e.currentSession.Simulation.Scenario.From, formedit.Changes{}
	index := max(history.FirstIndex-1, 0)
	for _, run := range history.Runs.Window(index, index+1) {
		date = run.Date()
	}
	action, text := scenario.Action(request.Text), table.FormatTimestamp(date, e.currentSession.ParseResult.Zone)
	switch action {
	case scenario.Backfill:
		values["start_date"], values["end_date"] = text, text
	case scenario.Clear, scenario.MarkSuccess, scenario.MarkFailed:
		values["logical_date"] = text
		if action != scenario.Clear && len(history.TaskIDs) > 0 {
			values["task_id"] = input.FormatText(history.TaskKeys[0].ID)
		}
	}
	return eventDefaultsResponse{Values: values}, nil
}
