package rpc

import (
	"slices"

	"github.com/dagtime/dagtime/engine/internal/export"
	"github.com/dagtime/dagtime/engine/internal/link"
	"github.com/dagtime/dagtime/engine/internal/scheduler"
	"github.com/dagtime/dagtime/engine/scenario"
)

type exportResponse struct {
	Text string `json:"text"`
	// Notes report truncated content and links that may stop working.
	Notes  []LocalizedMessage `json:"notes,omitempty"`
	Width  float64            `json:"width,omitempty"`
	Height float64            `json:"height,omitempty"`
}

type exportRequest export.Options

// exportSession exports the current session.
func (e *Server) exportSession(request exportRequest) (exportResponse, error) {
	document, err := export.BuildDocument(e.currentSession.Session, e.catalogue, export.Options(request))
	return exportResponse{document.Text, e.localizeMessages(document.Notes), document.Width, document.Height}, err
}

// readScenarioFile returns the form's pairs for a scenario's JSON. An `until` that equals the default is omitted,
// so that it is recomputed after later edits, as it was before the file was saved.
func (*Server) readScenarioFile(file scenarioJSON) (pairsResponse, error) {
	s, err := scenario.Decode(file)
	if err != nil {
		return pairsResponse{}, err
	}
	pairs, err := export.FormatPairs(s)
	// The default is computed from a scenario as link.Parse returns it without `until`.
	openEnded := *s
	openEnded.Until = s.From
	if s.Until == scheduler.ComputeHorizon(&openEnded) {
		pairs = slices.DeleteFunc(pairs, func(pair link.Pair) bool { return pair.Key == "until" })
	}
	return pairsResponse{pairs}, err
}
