package rpc

import (
	"context"
	"encoding/json"
	"time"

	"github.com/dagtime/dagtime/engine"
	"github.com/dagtime/dagtime/engine/internal/export"
	"github.com/dagtime/dagtime/engine/scenario"
)

type adviseFinding struct {
	ID         string          `json:"id"`
	DagID      string          `json:"dag_id"`
	TaskID     string          `json:"task_id,omitempty"`
	File       string          `json:"file,omitempty"`
	Line       int             `json:"line,omitempty"`
	Severity   string          `json:"severity"`
	Message    string          `json:"message"`
	Code       string          `json:"code,omitempty"`
	Fix        json.RawMessage `json:"fix,omitempty"`
	FixLabel   string          `json:"fix_label,omitempty"`
	FixPreview []advisePreview `json:"fix_preview,omitempty"`
}

type adviseResponse struct {
	Findings []adviseFinding `json:"findings"`
}

// advisePreview is a preview in the result of advise. Before and After are encoded as in a run's "rendered".
type advisePreview struct {
	Template string           `json:"template"`
	TaskID   string           `json:"task_id,omitempty"`
	RunAfter string           `json:"run_after"`
	Before   *export.Rendered `json:"before"`
	After    *export.Rendered `json:"after"`
}

func (e *Server) advise(request scenarioJSON) (adviseResponse, error) {
	s, err := scenario.Decode(request)
	if err != nil {
		return adviseResponse{}, err
	}
	found, err := e.newEngine().Advise(context.Background(), s)
	response := adviseResponse{Findings: make([]adviseFinding, len(found))}
	for i, finding := range found {
		response.Findings[i] = convertFinding(finding)
	}
	return response, err
}

func convertFinding(f engine.Finding) adviseFinding {
	converted := adviseFinding{
		ID:       f.ID,
		DagID:    f.DagID,
		TaskID:   f.TaskID,
		File:     f.File,
		Line:     f.Line,
		Severity: f.Severity,
		Message:  f.Message,
		Code:     f.Code,
	}
	if f.Fix == nil {
		return converted
	}
	converted.Fix, converted.FixLabel = scenario.Encode(f.Fix.Scenario), f.Fix.Label
	for _, preview := range f.Fix.Previews {
		converted.FixPreview = append(converted.FixPreview, advisePreview{
			Template: preview.Template,
			TaskID:   preview.TaskID,
			RunAfter: preview.RunAfter.Format(time.RFC3339),
			Before:   (*export.Rendered)(preview.Before),
			After:    (*export.Rendered)(preview.After),
		})
	}
	return converted
}
