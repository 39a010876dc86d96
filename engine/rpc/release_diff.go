package rpc

import (
	"github.com/dagtime/dagtime/engine/internal/explain"
	"github.com/dagtime/dagtime/engine/internal/job"
	"github.com/dagtime/dagtime/engine/internal/scheduler"
)

type releaseDiffRequest struct {
	dagRequest
	stepRequest
}

type releaseDiffResponse struct {
	Done          bool              `json:"done"`
	DeployPreview *LocalizedError   `json:"deploy,omitzero"`
	Difference    *LocalizedMessage `json:"line,omitzero"`
}

// releaseDiffJob fills Session.releaseDiff, and Session.deployPreviews for history.
type releaseDiffJob struct {
	*job.Job
	history *scheduler.History
}

func newReleaseDiffJob(s *Session, history *scheduler.History) *releaseDiffJob {
	compute := func(yield job.YieldFunc) {
		if s.releaseDiff == nil {
			s.releaseDiff = explain.ComputeReleaseDiff(yield, s.Simulation)
		}
		_, isCached := s.deployPreviews[history]
		if !isCached && history.IsAlreadyRunning() && !history.Versions[0].DAG.HasUnknownSchedule() {
			s.deployPreviews[history] = explain.PreviewDeployment(yield, history)
		}
	}
	return &releaseDiffJob{job.New(compute), history}
}

// stepReleaseDiff advances a simulation on the other major release and, once it is done, describes the difference.
// For an already running DAG it also returns the effect of deploying it now, and the link key that displays that.
func (e *Server) stepReleaseDiff(request releaseDiffRequest) (releaseDiffResponse, error) {
	s := e.currentSession
	history := s.FindHistory(request.DAG)
	if e.releaseDiffJob == nil || e.releaseDiffJob.history != history {
		if e.releaseDiffJob != nil {
			e.releaseDiffJob.Cancel()
		}
		e.releaseDiffJob = newReleaseDiffJob(s, history)
	}
	response := releaseDiffResponse{Done: e.releaseDiffJob.Step(request.Budget)}
	if !response.Done {
		return response, nil
	}
	if preview, found := s.deployPreviews[history]; found {
		key := s.GetDAGPrefix(history) + "already_running"
		response.DeployPreview = &LocalizedError{Field: key, LocalizedMessage: e.localizeMessage(preview)}
	}
	if difference := s.releaseDiff.Describe(history); !difference.IsZero() {
		response.Difference = new(e.localizeMessage(difference))
	}
	return response, nil
}
