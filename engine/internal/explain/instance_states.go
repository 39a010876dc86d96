package explain

import (
	"slices"

	"github.com/dagtime/dagtime/engine/internal/message"
	"github.com/dagtime/dagtime/engine/internal/scheduler"
	"github.com/dagtime/dagtime/engine/internal/tz"
)

// ExplainAbsence returns the reason why run has no instance of the task with taskIndex.
func (e DepExplainer) ExplainAbsence(run *scheduler.DagRun, taskIndex int) message.Message {
	history := e.Current.History
	dagVersion, taskID := history.VersionAt(run.CreatedAt), history.TaskIDs[taskIndex]
	if node := dagVersion.Graph.Nodes[taskIndex]; node != nil && run.LogicalDate.IsSet() {
		start, end := dagVersion.ResolveTaskDates(node, run.CreatedAt)
		formatDate := func(t tz.Instant) message.Message {
			return message.New("wait.when", "time", message.FormatDateTime(e.Current.Zone.ToTime(t), true),
				"zone", e.Current.Zone.FormatCity())
		}
		switch {
		case run.LogicalDate < start:
			return message.New("wait.before_task_start", "task", taskID, "when", formatDate(start))
		case end.IsSet() && run.LogicalDate > end:
			return message.New("wait.after_task_end", "task", taskID, "when", formatDate(end))
		}
	}
	return message.New("wait.no_instance", "task", taskID)
}

// ExplainAbsentUpstream explains the first upstream task of an unfinished instance that its run lacks, if any.
func (e DepExplainer) ExplainAbsentUpstream(ti *scheduler.TaskInstance) []message.Message {
	if !ti.StateAt(e.At).IsUnfinished() || e.FindNode(ti) == nil {
		return nil
	}
	for _, parent := range e.FindNode(ti).Parents {
		if ti.Run().TaskStateAt(parent.Index, e.At) == scheduler.TaskAbsent {
			return []message.Message{e.ExplainAbsence(ti.Run(), parent.Index)}
		}
	}
	return nil
}

// ExplainAutoPause returns the message with id if max_consecutive_failed_dag_runs has history's DAG paused at e.At, and
// otherwise the zero Message. args are the message's further arguments.
func (e DepExplainer) ExplainAutoPause(history *scheduler.History, id string, args ...any) message.Message {
	for _, pause := range history.Pauses {
		if pause.Cause == scheduler.PausedByFailures && pause.From <= e.At && e.At < pause.Until {
			limit := history.VersionAt(pause.From).DAG.MaxConsecutiveFailedDagRuns
			return message.New(id, append(args, "when", e.FormatInstant(pause.From), "limit", limit)...)
		}
	}
	return message.Message{}
}

// explainFailFast names the task whose failure stopped ti. args are those of ExplainState.
func (e DepExplainer) explainFailFast(ti *scheduler.TaskInstance, stop scheduler.Change, args []any) ChainLink {
	setting, failed := ti.History().Versions[0].Scenario.Airflow.FailFastArgument, ti
	isOwnFailure := func(change scheduler.Change) bool {
		return change.At == stop.At && change.To == scheduler.TaskFailed && change.Cause != scheduler.ByFailFast
	}
	for i := range ti.Run().Tasks {
		if other := &ti.Run().Tasks[i]; slices.ContainsFunc(other.ListChanges(), isOwnFailure) {
			failed = other
			break
		}
	}
	args = append(args, "other", e.FormatInstance(failed), "setting", setting)
	return ChainLink{message.New("wait.cause.fail_fast", args...), failed}
}
