package rpc

import (
	"strings"

	"github.com/dagtime/dagtime/engine/internal/explain"
	"github.com/dagtime/dagtime/engine/internal/findings"
	"github.com/dagtime/dagtime/engine/internal/input"
	"github.com/dagtime/dagtime/engine/internal/job"
	"github.com/dagtime/dagtime/engine/internal/link"
	"github.com/dagtime/dagtime/engine/internal/message"
	"github.com/dagtime/dagtime/engine/internal/table"
	"github.com/dagtime/dagtime/engine/internal/tz"
)

// findingSearch is the job that computes the findings of session.
type findingSearch struct {
	*job.Job
	session *Session
	// findings is set once the job has finished.
	findings []*findings.Finding
}

func (e *Server) restartFindingSearch() {
	if e.findingSearch != nil {
		e.findingSearch.Cancel()
	}
	search := &findingSearch{session: e.currentSession}
	search.Job = job.New(func(yield job.YieldFunc) {
		search.findings = findings.Find(yield, search.session.Simulation, search.session.ParseResult.Zones)
	})
	e.findingSearch = search
}

type localizedFinding struct {
	Index    int                `json:"index"`
	ID       string             `json:"id"`
	DAG      string             `json:"dag"`
	Severity findings.Severity  `json:"severity"`
	Title    LocalizedMessage   `json:"title"`
	Details  []LocalizedMessage `json:"details"`
	Code     string             `json:"code,omitempty"`
	Fix      *LocalizedMessage  `json:"fix,omitempty"`
	Previews *pagePreviews      `json:"previews,omitempty"`
	// Sources are the templates whose cards offer the fix too.
	Sources []string `json:"sources,omitempty"`
}

type findingsResponse struct {
	Done     bool               `json:"done"`
	Findings []localizedFinding `json:"findings,omitzero"`
}

// stepFindings advances the search for the current session's findings, and returns them once it is done.
func (e *Server) stepFindings(request stepRequest) (findingsResponse, error) {
	if e.findingSearch == nil || e.findingSearch.session != e.currentSession {
		e.restartFindingSearch()
	}
	if !e.findingSearch.Step(request.Budget) {
		return findingsResponse{}, nil
	}
	list := []localizedFinding{}
	for index, f := range e.findingSearch.findings {
		localized := localizedFinding{
			Index: index, ID: f.ID, DAG: f.DagID, Severity: f.Severity,
			Title: e.localizeMessage(f.Title), Details: e.localizeMessages(f.Details), Code: f.Code,
		}
		if f.Fix != nil {
			localized.Fix, localized.Sources = new(e.localizeMessage(f.FixLabel)), f.EditedSources
			localized.Previews = e.localizePreviews(
				f.Previews,
				explain.DisplayTimezone(e.currentSession.FindHistory(f.DagID)),
			)
		}
		if !f.Redundant {
			list = append(list, localized)
		}
	}
	return findingsResponse{Done: true, Findings: list}, nil
}

type fixFindingRequest struct {
	pairsRequest
	// Now is in seconds since the Unix epoch.
	Now int64 `json:"now"`
	// Finding is the Index of a localizedFinding.
	Finding int `json:"finding"`
}

// applyFindingFix returns request.Pairs with the fix of request.Finding applied.
func (e *Server) applyFindingFix(request fixFindingRequest) (pairsResponse, error) {
	search, index := e.findingSearch, request.Finding
	isListed := search != nil && search.session == e.currentSession && index >= 0 && index < len(search.findings)
	if !isListed || search.findings[index].Fix == nil {
		return pairsResponse{}, message.NewFieldError("engine.bad_request", "detail", "finding")
	}
	now := tz.Instant(request.Now) * tz.Second
	return pairsResponse{
		Pairs: link.Patch(request.Pairs, e.currentSession.Simulation.Scenario, search.findings[index].Fix, now),
	}, nil
}

type missingRunRequest struct {
	dagRequest
	textRequest
	// At is a Unix time, and Tolerance the margin around it in seconds. A non-empty Text overrides both.
	At        int64 `json:"at"`
	Tolerance int64 `json:"reach"`
}

type missingRunResponse struct {
	Text          string             `json:"text"`
	FormattedTime LocalizedMessage   `json:"time"`
	Reason        LocalizedMessage   `json:"reason"`
	Details       []LocalizedMessage `json:"details"`
	RunIndex      int                `json:"run"`
}

func (e *Server) explainMissingRun(request missingRunRequest) (missingRunResponse, error) {
	history := e.currentSession.FindHistory(request.DAG)
	displayZone := explain.DisplayTimezone(history)
	instant, tolerance := tz.Instant(request.At)*tz.Second, tz.Instant(request.Tolerance)*tz.Second
	query := findings.RunQuery{At: instant, From: instant - tolerance, Until: instant + tolerance}
	if request.Text != "" {
		instant, fieldError := input.ParseInstant(request.Text, displayZone, tz.Instant(request.Now)*tz.Second)
		if fieldError != nil {
			return missingRunResponse{}, fieldError
		}
		// A time selects its whole minute, and a date without a time its whole day.
		query = findings.RunQuery{
			At: instant, From: instant, Until: tz.Floor(instant, tz.Minute) + tz.Minute - tz.Second,
		}
		if wall := displayZone.ToWall(instant); wall == wall.TruncateToDay() && !strings.Contains(request.Text, ":") {
			query.Until, query.IsDate = displayZone.ToInstant(wall+tz.Day)-tz.Second, true
		}
	}
	explanation := findings.ExplainMissingRun(e.currentSession.Simulation, history, query)
	return missingRunResponse{
		Text:          table.FormatTimestamp(explanation.At, displayZone),
		FormattedTime: e.localizeMessage(explanation.FormattedTime),
		Reason:        e.localizeMessage(explanation.Reason),
		Details:       e.localizeMessages(explanation.Details),
		RunIndex:      explanation.RunIndex,
	}, nil
}
