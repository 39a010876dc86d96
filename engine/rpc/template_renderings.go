package rpc

import (
	"github.com/dagtime/dagtime/engine/internal/scheduler"
	"github.com/dagtime/dagtime/engine/internal/session"
	"github.com/dagtime/dagtime/engine/internal/template"
	"github.com/dagtime/dagtime/engine/scenario"
)

const (
	// maxCellBytes is the maximum length of an excerpt in the run table.
	maxCellBytes = 56
	// maxTableColumns is the maximum number of template columns in the page's run table.
	maxTableColumns = 12
)

// rendering is a template's outcome for a run: a Failure, or Segments, or neither if Skipped or IsPending is true.
type rendering struct {
	Segments []textSegment  `json:"pieces,omitempty"`
	Failure  *renderFailure `json:"failure,omitempty"`
	Skipped  bool           `json:"skipped,omitempty"`
	// IsPending replaces Skipped in the response to a quickRequest.
	IsPending bool `json:"pending,omitempty"`
	// IsLiteral is template.Result.IsLiteral.
	IsLiteral bool `json:"isLiteral,omitempty"`
}

type textSegment struct {
	Text string `json:"text"`
	// Unknown is the reason that Text cannot be evaluated, or empty.
	Unknown string `json:"unknown,omitempty"`
	// DateTag is the source of the tag that printed Text, if that depends on a date.
	DateTag string `json:"dateTag,omitempty"`
}

type renderFailure struct {
	LocalizedMessage
	// Fix replaces the source range [Start, End), in UTF-16 code units.
	Start int    `json:"start"`
	End   int    `json:"end"`
	Fix   string `json:"fix"`
	// Limit is true if a dagtime limit was exceeded, as opposed to an Airflow error.
	Limit bool `json:"limit"`
}

// newRendering returns the whole text of result.
func (e *Server) newRendering(result template.Result) rendering {
	return e.convertParts(result, result.ListParts())
}

// newExcerpt returns the date-bearing parts of result on one line.
func (e *Server) newExcerpt(result template.Result, maxBytes int) rendering {
	return e.convertParts(result, result.ListExcerptParts(maxBytes))
}

func (e *Server) convertParts(result template.Result, parts []template.Part) rendering {
	if f := result.Failure; f != nil {
		return rendering{Failure: &renderFailure{e.localizeMessage(f.ToMessage()), f.Start, f.End, f.Fix, f.Limit}}
	}
	r := rendering{IsLiteral: result.IsLiteral}
	for _, part := range parts {
		converted := textSegment{Text: part.Text}
		if part.Tag != nil && !part.Tag.Reason.IsZero() {
			converted.Unknown = e.catalogue.FormatText(part.Tag.Reason)
		} else if part.Tag != nil && part.Tag.IsDate {
			converted.DateTag = scenario.TruncateText(part.Tag.Source)
		}
		r.Segments = append(r.Segments, converted)
	}
	if r.Segments == nil {
		r.Segments = []textSegment{{}}
	}
	return r
}

// renderTemplates renders each scenario-level template for a run, while steps are left.
func (e *Server) renderTemplates(history *scheduler.History, index int, budget *renderBudget) []rendering {
	run, sources := history.Runs.At(index), e.currentSession.Simulation.Scenario.Templates
	context, renderings := template.NewContext(history, &run), make([]rendering, len(sources))
	for i, source := range sources {
		result, isRendered := budget.renderTemplate(source, context)
		renderings[i] = budget.getPlaceholder()
		if isRendered {
			renderings[i] = e.newRendering(result)
		}
	}
	return renderings
}

// listTableColumns returns the template columns that the page shows, and the number of further ones.
func (e *Server) listTableColumns(history *scheduler.History) (columns []session.Column, omittedCount int) {
	columns = e.currentSession.ListColumns(history)
	count := min(len(columns), maxTableColumns)
	return columns[:count], len(columns) - count
}

// renderCells returns an excerpt for each of columns, while steps are left.
func (e *Server) renderCells(
	history *scheduler.History, index int, columns []session.Column, budget *renderBudget,
) []rendering {
	run := history.Runs.At(index)
	context, cells := template.NewContext(history, &run), make([]rendering, len(columns))
	for i, column := range columns {
		result, isRendered := budget.renderTemplate(column.Source, context.ForTask(column.Task))
		cells[i] = budget.getPlaceholder()
		if isRendered {
			cells[i] = e.newExcerpt(result, maxCellBytes)
		}
	}
	return cells
}

type renderRequest struct {
	runRequest
	quickRequest
}

// listRenderings renders each scenario-level template for a run. Without a run, it returns only compile errors.
func (e *Server) listRenderings(request renderRequest) ([]rendering, error) {
	history, budget := e.currentSession.FindHistory(request.DAG), e.newRenderBudget(request.quickRequest, maxRunSteps)
	if hasRun(history, request.RunIndex) {
		return e.renderTemplates(history, request.RunIndex, budget), nil
	}
	renderings := []rendering{}
	for _, source := range e.currentSession.Simulation.Scenario.Templates {
		outcome := budget.getPlaceholder()
		if t := budget.compileTemplate(source); t != nil {
			outcome = rendering{Failure: e.newRendering(template.Result{Failure: t.Failure}).Failure}
		}
		renderings = append(renderings, outcome)
	}
	return renderings, nil
}

func hasRun(history *scheduler.History, index int) bool {
	return 0 <= index && index < history.Runs.Len()
}

type templateVariable struct {
	Name         string        `json:"name"`
	IsRemoved    bool          `json:"removed"`
	IsDeprecated bool          `json:"deprecated"`
	Replacement  string        `json:"replacement"`
	Segments     []textSegment `json:"pieces,omitzero"`
	// Error is set if the variable is undefined for the run.
	Error string `json:"lacking,omitzero"`
}

// listMacros returns the date variables of all releases, evaluated for run.
func (e *Server) listMacros(history *scheduler.History, run *scheduler.DagRun) (macros []templateVariable) {
	for _, v := range template.NewContext(history, run).ListVariables() {
		macro := templateVariable{
			Name:         v.Name,
			IsRemoved:    v.Removed,
			IsDeprecated: v.Deprecated,
			Replacement:  v.Replacement,
		}
		if v.Failure == nil {
			macro.Segments = e.newRendering(v.Result).Segments
		} else {
			macro.Error = e.catalogue.FormatText(v.Failure.Message)
		}
		macros = append(macros, macro)
	}
	return macros
}
