package rpc

import (
	"github.com/dagtime/dagtime/engine/internal/scheduler"
	"github.com/dagtime/dagtime/engine/internal/template"
	"github.com/dagtime/dagtime/engine/internal/timetable"
	"github.com/dagtime/dagtime/engine/internal/tz"
)

// maxCompletions is the maximum number of items in one response.
const maxCompletions = 60

type completionRequest struct {
	runRequest
	Source string `json:"text"`
	Cursor int    `json:"cursor"`
	// TaskID is empty for a scenario-level template.
	TaskID string `json:"taskId"`
}

type completionItem struct {
	Name         string   `json:"name"`
	Kind         string   `json:"kind"`
	Parameters   []string `json:"parameters" ts:"nullable"`
	Value        string   `json:"value"`
	IsDeprecated bool     `json:"deprecated"`
}

type completionResponse struct {
	Start int              `json:"start"`
	End   int              `json:"end"`
	Items []completionItem `json:"items"`
}

// completeTemplate returns the completions at request.Cursor, with their values for the selected run.
func (e *Server) completeTemplate(request completionRequest) (completionResponse, error) {
	history := e.currentSession.FindHistory(request.DAG)
	// Without a selected run, a placeholder run supplies the variable names.
	instant, isRunSelected := e.currentSession.Simulation.Scenario.From, hasRun(history, request.RunIndex)
	run := scheduler.DagRun{
		Version: history.Versions[0], Type: scheduler.Manual, LogicalDate: instant, RunAfter: instant,
		Interval: timetable.DataInterval{Start: instant, End: instant}, CreatedAt: instant,
	}
	run.StartedAt, run.EndedAt = instant, tz.Unset
	if isRunSelected {
		run = history.Runs.At(request.RunIndex)
	}
	context := template.NewContext(history, &run).ForTask(findTask(&run, request.TaskID))
	found, items := context.Complete(request.Source, request.Cursor), []completionItem{}
	for _, item := range found.Items[:min(len(found.Items), maxCompletions)] {
		if !isRunSelected {
			item.Value = ""
		}
		items = append(items, completionItem{
			Name:         item.Name,
			Kind:         item.Kind,
			Parameters:   item.Parameters,
			Value:        item.Value,
			IsDeprecated: item.Deprecated,
		})
	}
	return completionResponse{Start: found.Start, End: found.End, Items: items}, nil
}
