package rpc

import "github.com/dagtime/dagtime/engine/internal/explain"

// runLookupResponse is empty if the text is not a run reference.
type runLookupResponse struct {
	*runLookup
}

type runLookup struct {
	DAG      string             `json:"dag"`
	RunIndex int                `json:"run"`
	Summary  LocalizedMessage   `json:"summary"`
	Details  []LocalizedMessage `json:"details"`
}

// lookUpRun resolves a pasted run id or row of `airflow dags list-runs`. For any other text it returns {}.
func (e *Server) lookUpRun(request dagTextRequest) (runLookupResponse, error) {
	history := e.currentSession.FindHistory(request.DAG)
	history, lookup := explain.ResolveRunText(e.currentSession.Simulation, history, request.Text)
	if history == nil {
		return runLookupResponse{}, nil
	}
	return runLookupResponse{&runLookup{
		DAG:      history.ID,
		RunIndex: lookup.RunIndex,
		Summary:  e.localizeMessage(lookup.Summary),
		Details:  e.localizeMessages(lookup.Details),
	}}, nil
}
