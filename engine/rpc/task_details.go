package rpc

import (
	"slices"

	"github.com/dagtime/dagtime/engine/internal/explain"
	"github.com/dagtime/dagtime/engine/internal/formedit"
	"github.com/dagtime/dagtime/engine/internal/message"
	"github.com/dagtime/dagtime/engine/internal/scheduler"
	"github.com/dagtime/dagtime/engine/internal/table"
)

// maxListedTries is the maximum number of tries in a response. The latest are kept.
const maxListedTries = 20

type localizedLink struct {
	LocalizedMessage
	To *cellKeys `json:"to"`
}

type localizedExplanation struct {
	Links        []localizedLink    `json:"links"`
	OmittedCount int                `json:"skipped"`
	OmittedIndex int                `json:"skippedAt"`
	Notes        []LocalizedMessage `json:"notes"`
	// IsBlocked is true if the state cannot change without a user action.
	IsBlocked bool `json:"stuck"`
}

func (s *taskViewContext) localizeExplanation(
	explanation explain.Explanation,
	status scheduler.ChainStatus,
) localizedExplanation {
	response := localizedExplanation{
		OmittedCount: explanation.OmittedCount,
		OmittedIndex: explanation.OmittedIndex,
		Notes:        s.localizeMessages(explanation.Notes),
		IsBlocked:    status != scheduler.Progressing,
	}
	for _, link := range explanation.Links {
		response.Links = append(
			response.Links,
			localizedLink{s.localizeMessage(link.Message), getInstanceKeys(link.Target)},
		)
	}
	return response
}

type tryDescription struct {
	Number  int        `json:"number"`
	From    string     `json:"from"`
	Until   string     `json:"until"`
	At      string     `json:"at"`
	Outcome stateLabel `json:"outcome"`
	// IsFuture is true if the try starts after the displayed instant.
	IsFuture bool `json:"ahead"`
}

// taskDetailsResponse is empty if no task instance is selected.
type taskDetailsResponse struct {
	*taskDetails
}

type taskDetails struct {
	Title       LocalizedMessage            `json:"title"`
	RunID       string                      `json:"runId"`
	State       stateLabel                  `json:"state"`
	Explanation localizedExplanation        `json:"why"`
	Tries       []tryDescription            `json:"tries"`
	Actions     map[string]formedit.Changes `json:"actions"`
	ActionTime  string                      `json:"actsAt"`
	Priority    *LocalizedMessage           `json:"priority,omitzero"`
	Pool        string                      `json:"pool,omitzero"`
}

// getDetails returns the state, explanation, tries and available actions of the selected task instance.
func (s *taskViewContext) getDetails(taskRequest) (taskDetailsResponse, error) {
	if s.Run == nil {
		return taskDetailsResponse{}, nil
	}
	ti, explainer, chain := &s.Run.Tasks[s.Task], s.getExplainer(), s.getSelectedChain()
	id, _ := s.Run.ID()
	response := taskDetails{
		Title: s.localizeMessage(
			message.New("wait.instance", "task", s.request.Task, "run", explainer.Current.FormatName(s.Run)),
		),
		RunID:       id,
		State:       s.getStateLabel(ti.StateAt(s.At)),
		Explanation: s.localizeExplanation(s.explainState(ti, chain), chain.Status),
		Tries:       s.listTries(ti),
		Actions:     s.newEditor().ListActions(ti),
		ActionTime:  s.catalogue.FormatText(explainer.FormatInstant(s.newEditor().GetActionTime())),
	}
	if ti.Node != nil {
		node := ti.NodeAt(s.At)
		response.Priority, response.Pool = new(s.localizeMessage(explain.ExplainPriority(node))), node.Pool().Name
	}
	return taskDetailsResponse{&response}, nil
}

func (s *taskViewContext) explainState(
	ti *scheduler.TaskInstance,
	chain scheduler.Chain,
) (explanation explain.Explanation) {
	explainer, attempt := s.getExplainer(), s.Run.AttemptAt(s.At)
	switch state := ti.StateAt(s.At); {
	case chain.Deps != nil:
		explanation = explainer.ExplainChain(chain)
	case attempt.State == "":
		explanation.Links = []explain.ChainLink{
			{Message: message.New("wait.not_created", "when", explainer.FormatInstant(s.Run.CreatedAt))},
		}
		if s.Run.Type == scheduler.Scheduled && s.Run.RunAfter <= s.At {
			explanation.Notes = s.describeRunLimit()
		}
	case state == scheduler.TaskAbsent:
		explanation.Links = []explain.ChainLink{{Message: explainer.ExplainAbsence(s.Run, s.Task)}}
	default:
		explanation.Links = []explain.ChainLink{explainer.ExplainState(ti)}
	}
	explanation.Notes = append(explanation.Notes, explainer.ExplainAbsentUpstream(ti)...)
	autoPause := explainer.ExplainAutoPause(s.history, "wait.run.paused_by_failures")
	if !autoPause.IsZero() && chain.Deps == nil && attempt.State != scheduler.RunSuccess {
		explanation.Notes = append(explanation.Notes, autoPause)
	}
	if s.Run.IsPast() && !s.Run.IsModified() && !attempt.IsActive() {
		explanation.Notes = append(explanation.Notes, message.New("wait.run.past"))
	}
	switch attempt.Failure {
	case scheduler.Deadlocked:
		explanation.Notes = append(explanation.Notes, message.New("wait.run.deadlocked"))
	case scheduler.TimedOut:
		explanation.Notes = append(explanation.Notes, message.New("wait.run.timed_out"))
	case scheduler.LeafFailed:
		isFailed := func(node *scheduler.Node) bool { return s.Run.TaskStateAt(node.Index, s.At).IsFailedState() }
		if !slices.ContainsFunc(s.history.VersionAt(s.At).Graph.Order, isFailed) {
			explanation.Notes = append(explanation.Notes, message.New("wait.run.stays_failed"))
		}
	}
	return explanation
}

func (s *taskViewContext) describeRunLimit() []message.Message {
	if runLimit := s.getExplainer().CheckMaxActiveRuns(s.history); runLimit.Kind != "" {
		return []message.Message{message.New("wait.held", "limit", runLimit.Limit)}
	}
	return nil
}

func (s *taskViewContext) listTries(ti *scheduler.TaskInstance) []tryDescription {
	tries, descriptions, zone := ti.AppendTries(nil), []tryDescription{}, s.getRunNames(s.history).Zone
	for i := max(len(tries)-maxListedTries, 0); i < len(tries); i++ {
		try, until := tries[i], table.FormatTimestamp(tries[i].EndedAt, zone)
		if try.EndedAt.IsSet() &&
			zone.ToWall(try.EndedAt).TruncateToDay() == zone.ToWall(try.StartedAt).TruncateToDay() {
			until = until[len("2006-01-02 "):]
		}
		descriptions = append(
			descriptions,
			tryDescription{
				i + 1,
				table.FormatTimestamp(try.StartedAt, zone),
				until,
				s.formatAtKey(try.StartedAt),
				s.getStateLabel(try.Outcome),
				try.StartedAt > s.At,
			},
		)
	}
	return descriptions
}

// blockedDAGResponse is empty if the DAG is not blocked.
type blockedDAGResponse struct {
	*blockedDAG
}

type blockedDAG struct {
	IsDeadlock  bool                 `json:"deadlock"`
	Explanation localizedExplanation `json:"why"`
	Cell        *cellKeys            `json:"cell"`
}

// explainBlockedDAG returns the dependency chain that blocks the DAG at the displayed instant, if there is one.
func (s *taskViewContext) explainBlockedDAG(taskRequest) (blockedDAGResponse, error) {
	chain := s.getExplainer().FindBlockedChain(s.history)
	if chain.Deps == nil {
		return blockedDAGResponse{}, nil
	}
	explanation := s.getExplainer().ExplainChain(chain)
	explanation.Notes = append(explanation.Notes, s.describeRunLimit()...)
	return blockedDAGResponse{&blockedDAG{
		IsDeadlock:  chain.Status == scheduler.Deadlock,
		Explanation: s.localizeExplanation(explanation, chain.Status),
		Cell:        getInstanceKeys(chain.Deps[0].Instance),
	}}, nil
}
