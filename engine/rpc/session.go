package rpc

import (
	"github.com/dagtime/dagtime/engine/internal/explain"
	"github.com/dagtime/dagtime/engine/internal/link"
	"github.com/dagtime/dagtime/engine/internal/message"
	"github.com/dagtime/dagtime/engine/internal/scheduler"
	"github.com/dagtime/dagtime/engine/internal/session"
)

// Session is the scenario that the page displays, with lazily computed data for its views.
type Session struct {
	*session.Session
	// isRelativeToNow is true if `from` is absent or relative to the current time.
	isRelativeToNow bool
	// releaseDiff and deployPreviews cache the results of releaseDiffJob.
	releaseDiff    *explain.ReleaseDiff
	deployPreviews map[*scheduler.History]message.Message
	tasks          *taskViewCache
	// cancelJobs, unless it is nil, ends the incremental work on this session when another replaces it.
	cancelJobs func()
}

// dagRequest selects a DAG of the current session by dag_id. Any other value selects the first DAG.
type dagRequest struct {
	DAG string `json:"dag"`
}

type runRequest struct {
	dagRequest
	RunIndex int `json:"run"`
}

type dagTextRequest struct {
	dagRequest
	Text string `json:"text"`
}

type pairsRequest struct {
	Pairs []link.Pair `json:"pairs"`
}

type pairsResponse struct {
	Pairs []link.Pair `json:"pairs"`
}

// CurrentSession returns the last session whose simulation finished, or nil. Invalid input does not replace it.
func (e *Server) CurrentSession() *Session { return e.currentSession }

type stepRequest struct {
	Budget int `json:"budget"`
}

type stepResponse struct {
	Done     bool    `json:"done"`
	Progress float64 `json:"progress"`
}

// stepSession advances the pending session. When its simulation finishes, it becomes the current session.
func (e *Server) stepSession(request stepRequest) (stepResponse, error) {
	if e.pendingSession == nil {
		return stepResponse{true, 1}, nil
	}
	sim := e.pendingSession.Simulation
	if !sim.Step(request.Budget) {
		return stepResponse{false, sim.Progress()}, nil
	}
	opened := e.pendingSession
	e.pendingSession = nil
	if err := opened.Err(); err != nil {
		return stepResponse{}, err
	}
	if e.currentSession != nil && e.currentSession.cancelJobs != nil {
		e.currentSession.cancelJobs()
	}
	e.currentSession = opened
	return stepResponse{true, 1}, nil
}
