package explain

import (
	"github.com/dagtime/dagtime/engine/internal/message"
	"github.com/dagtime/dagtime/engine/internal/scheduler"
	"github.com/dagtime/dagtime/engine/internal/tz"
)

// DepExplainer formats the unmet dependencies in a Snapshot, relative to the DAG in Current.
type DepExplainer struct {
	*scheduler.Snapshot
	Current *RunNames
	// GetRunNames returns the RunNames of any DAG.
	GetRunNames func(*scheduler.History) *RunNames
}

// ChainLink is one sentence of an Explanation, and the instance that it references, if any.
type ChainLink struct {
	Message message.Message
	Target  *scheduler.TaskInstance
}

// Explanation describes why an instance is in its state.
type Explanation struct {
	Links []ChainLink
	// OmittedCount is the number of dependencies omitted from Links at OmittedIndex.
	OmittedCount, OmittedIndex int
	// Notes qualify the links.
	Notes []message.Message
}

// The numbers of links kept at the start and at the end of a long chain.
const leadingLinkCount, trailingLinkCount = 3, 4

// FormatInstance returns the name of ti, such as "load of 01-03".
func (e DepExplainer) FormatInstance(ti *scheduler.TaskInstance) message.Message {
	history := ti.History()
	runName := e.GetRunNames(history).FormatName(ti.Run())
	args := []any{"task", ti.Node.GetKey().String(), "run", runName, "dag", history.ID}
	if history != e.Current.History {
		return message.New("wait.instance_of_dag", args...)
	}
	return message.New("wait.instance", args...)
}

// FormatInstant formats t with the name of the display timezone.
func (e DepExplainer) FormatInstant(t tz.Instant) message.Message {
	return message.New("wait.when", "time", message.FormatDateTime(e.Current.Zone.ToTime(t), false),
		"zone", e.Current.Zone.FormatCity())
}

// ExplainChain describes a non-empty chain, down to its root.
func (e DepExplainer) ExplainChain(chain scheduler.Chain) (explanation Explanation) {
	timeoutAt, isTie := tz.MaxInstant, false
	if extra := len(chain.Deps) - leadingLinkCount - trailingLinkCount; extra > 1 {
		explanation.OmittedCount, explanation.OmittedIndex = extra, leadingLinkCount
	}
	for i, status := range chain.Deps {
		timeoutAt, isTie = min(timeoutAt, e.FindTimeoutInstant(status.Instance.Run())), isTie || status.IsTied
		if i < leadingLinkCount || i >= leadingLinkCount+explanation.OmittedCount {
			explanation.Links = append(explanation.Links, ChainLink{e.describeStatus(status), status.Blocker})
		}
	}
	if root := chain.Root().Blocker; root != nil && e.FindFailureOrigin(root) != root {
		explanation.Links = append(explanation.Links, e.ExplainState(root))
	}
	explanation.Notes = e.describeDeadline(chain)
	if isTie {
		explanation.Notes = append(explanation.Notes, message.New("wait.tied"))
	}
	if chain.Status == scheduler.Deadlock {
		explanation.Notes = append(explanation.Notes, message.New("wait.deadlock"))
	}
	if chain.Status != scheduler.Progressing && timeoutAt != tz.MaxInstant {
		explanation.Notes = append(explanation.Notes, message.New("wait.times_out", "when", e.FormatInstant(timeoutAt)))
	}
	return explanation
}

// describeStatus formats status. The message id is "wait." plus the kind, or "wait.for" plus the blocker's state.
func (e DepExplainer) describeStatus(status scheduler.DepStatus) message.Message {
	if condition := e.describeCondition(status); !condition.IsZero() {
		return condition
	}
	ti, node, id := status.Instance, status.Instance.NodeAt(e.At), "wait."+string(status.Kind)
	args := []any{
		"instance", e.FormatInstance(ti),
		"task", ti.Node.ID,
		"run", e.GetRunNames(ti.History()).FormatName(ti.Run()),
		"dag", ti.History().ID,
		"limit", status.Limit,
		"pool", node.Pool().Name,
		"slots", node.PoolSlots,
		"rule", string(node.TriggerRule),
	}
	if status.Kind == scheduler.FutureLogicalDate || status.Kind == scheduler.RetryDelay {
		args = append(args, "when", e.FormatInstant(status.Until))
	}
	if status.BlockingRun != nil && status.Blocker == nil {
		args = append(args, "other_run", e.Current.FormatName(status.BlockingRun))
	}
	if status.Blocker != nil {
		args = append(args, "other", e.FormatInstance(status.Blocker), "other_run",
			e.GetRunNames(status.Blocker.History()).FormatName(status.BlockingRun))
	}
	switch status.Kind {
	case scheduler.DAGPaused:
		autoPause := e.ExplainAutoPause(ti.History(), "wait.paused_by_failures", "instance", e.FormatInstance(ti))
		if !autoPause.IsZero() {
			return autoPause
		}
	case scheduler.UpstreamTask, scheduler.DependsOnPast, scheduler.WaitForDownstream:
		reason := string(status.Kind)
		if status.Kind == scheduler.UpstreamTask {
			reason = string(e.FindNode(ti).TriggerRule)
		}
		return message.New(
			"wait.for"+formatStateSuffix(status.Blocker.StateAt(e.At)),
			append(args, "reason", reason)...)
	case scheduler.PoolFull,
		scheduler.Parallelism,
		scheduler.MaxActiveTasks,
		scheduler.MaxActiveTIsPerDAG,
		scheduler.MaxActiveRuns:
		if status.BlockingRun == nil {
			return message.New("wait.limit_is_zero", append(args, "setting", string(status.Kind))...)
		}
		if status.Kind == scheduler.PoolFull && node.PoolSlots > 1 {
			id = "wait.pool_short"
		}
		if status.Blocker != nil && status.Kind != scheduler.MaxActiveRuns {
			args = append(args, "rival", e.describeSlotHolder(status))
		}
	}
	return message.New(id, args...)
}

func formatStateSuffix(state scheduler.TaskState) string {
	if state == scheduler.TaskRunning || !state.IsUnfinished() {
		return "." + state.String()
	}
	return ""
}

// describeSlotHolder returns a sentence on why status.Blocker has the slot.
func (e DepExplainer) describeSlotHolder(status scheduler.DepStatus) message.Message {
	waiter, holder := status.Instance.NodeAt(e.At), status.Blocker.NodeAt(e.At)
	args := []any{"other", e.FormatInstance(status.Blocker), "theirs", holder.Priority, "ours", waiter.Priority}
	switch inOrder := status.BlockerQueuedFirst && !status.IsOutOfOrder; {
	case !status.BlockerQueuedFirst && holder.Priority < waiter.Priority:
		return message.New("wait.rival_earlier_despite_priority", args...)
	case !status.BlockerQueuedFirst:
		return message.New("wait.rival_earlier", args...)
	case status.IsTied:
		return message.New("wait.rival_tied", args...)
	case inOrder && holder.Priority > waiter.Priority:
		return message.New("wait.rival_priority", args...)
	case inOrder:
		return message.New("wait.rival_date", args...)
	case holder.PoolSlots < waiter.PoolSlots && status.Kind == scheduler.PoolFull:
		return message.New("wait.rival_smaller", args...)
	case status.BlockingRun.TypeAt(e.At) == scheduler.Backfill &&
		!e.Current.History.Versions[0].Scenario.Airflow.SchedulerRunsBackfills:
		return message.New("wait.rival_backfill", args...)
	}
	return message.New("wait.rival_overtook", args...)
}

// ExplainState describes the last state change of an instance that is not waiting.
func (e DepExplainer) ExplainState(ti *scheduler.TaskInstance) ChainLink {
	var last scheduler.Change
	for _, change := range ti.ListChanges() {
		if change.At <= e.At {
			last = change
		}
	}
	args := []any{
		"instance", e.FormatInstance(ti),
		"when", e.FormatInstant(last.At),
		"state", last.To.String(),
		"rule", string(ti.Node.TriggerRule),
	}
	if link := e.explainOperatorEnd(ti, last); !link.Message.IsZero() {
		return link
	}
	if origin := e.FindFailureOrigin(ti); origin != ti {
		return ChainLink{message.New("wait.cause.origin", append(args, "other", e.FormatInstance(origin))...), origin}
	}
	switch last.Cause {
	case scheduler.ByOperator:
		other := ti.FindSkippingTask(last.At)
		return ChainLink{message.New("skip.cause.operator", append(args, "other", e.FormatInstance(other))...), other}
	case scheduler.BySetup, scheduler.ByEmptyMapping:
		return ChainLink{Message: message.New("skip.cause."+last.Cause.String(), args...)}
	case scheduler.ByFailFast:
		return e.explainFailFast(ti, last, args)
	case scheduler.ByTriggerRule, scheduler.ByTimeout, scheduler.ByMark, scheduler.ByEdit, scheduler.ByWorker:
		return ChainLink{Message: message.New("wait.cause."+last.Cause.String(), args...)}
	}
	return ChainLink{Message: message.New("wait.cause."+last.To.String(), args...)}
}
