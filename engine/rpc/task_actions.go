package rpc

import (
	"github.com/dagtime/dagtime/engine/internal/formedit"
	"github.com/dagtime/dagtime/engine/internal/scheduler"
	"github.com/dagtime/dagtime/engine/internal/tz"
)

type backfillRequest struct {
	taskRequest
	From  string `json:"from"`
	Until string `json:"until"`
}

func (s *taskViewContext) newEditor() *formedit.Editor {
	return &formedit.Editor{Session: s.currentSession.Session, History: s.history, At: s.At, GetReplay: s.getReplay}
}

func (s *taskViewContext) buildBackfillChanges(request backfillRequest) (formedit.Changes, error) {
	return s.newEditor().BuildBackfillChanges(request.From, request.Until)
}

// remedySearch is the search for the blocked task instance root at the instant at.
type remedySearch struct {
	*formedit.RemedySearch
	root *scheduler.TaskInstance
	at   tz.Instant
}

type remediesRequest struct {
	taskRequest
	pairsRequest
	stepRequest
}

type remediesResponse struct {
	Done     bool             `json:"done"`
	Remedies []verifiedRemedy `json:"ways,omitzero"`
}

type verifiedRemedy struct {
	LocalizedMessage
	Changes formedit.Changes `json:"changes"`
}

// stepRemedySearch advances the search for the selected task instance or, without one, for the instance that blocks
// the DAG. It returns the remedies verified so far.
func (s *taskViewContext) stepRemedySearch(request remediesRequest) (remediesResponse, error) {
	chain := s.getSelectedChain()
	if s.Run == nil {
		chain = s.getExplainer().FindBlockedChain(s.history)
	}
	if chain.Deps == nil {
		return remediesResponse{Done: true}, nil
	}
	root, search := chain.Root().Instance, s.remedySearch
	if search == nil || search.root != root || search.at != s.At {
		if search != nil {
			search.Cancel()
		}
		candidates, now := s.getExplainer().ListRemedies(chain), tz.Instant(request.Now)*tz.Second
		search = &remedySearch{s.newEditor().NewRemedySearch(candidates, request.Pairs, now), root, s.At}
		s.remedySearch = search
	}
	response := remediesResponse{Done: search.Step(request.Budget)}
	for _, remedy := range search.Verified {
		response.Remedies = append(
			response.Remedies,
			verifiedRemedy{s.localizeMessage(remedy.Description), remedy.Changes},
		)
	}
	return response, nil
}
