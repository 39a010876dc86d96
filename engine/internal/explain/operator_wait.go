package explain

import (
	"github.com/dagtime/dagtime/engine/internal/message"
	"github.com/dagtime/dagtime/engine/internal/scheduler"
	"github.com/dagtime/dagtime/engine/internal/tz"
)

// describeCondition formats the unmet condition of a sensor or a trigger. It returns the zero Message for any other
// status.
func (e DepExplainer) describeCondition(status scheduler.DepStatus) message.Message {
	id, args := "operator."+string(status.Kind), []any{"instance", e.FormatInstance(status.Instance)}
	switch status.Kind {
	case scheduler.AwaitsTask:
		if state := status.Blocker.StateAt(e.At); state != scheduler.TaskNoStatus {
			id, args = "operator.awaits_task_in_state", append(args, "state", state.String())
		}
		args = append(args, "other", e.FormatInstance(status.Blocker))
	case scheduler.AwaitsRun:
		args = append(args, "dag", status.Target.ID, "state", string(status.BlockingRun.AttemptAt(e.At).State),
			"run", e.GetRunNames(status.Target).FormatName(status.BlockingRun))
	case scheduler.AwaitsFutureRun, scheduler.AwaitsMissingRun, scheduler.AwaitsUnknownTask:
		args = append(args, "dag", status.Target.ID, "when", e.FormatInstant(status.Until))
	case scheduler.AwaitsTime, scheduler.AwaitsAssumedTime:
		args = append(args, "when", e.FormatInstant(status.Until))
	case scheduler.AwaitsPoke, scheduler.AwaitsFalseCondition:
	default:
		return message.Message{}
	}
	return message.New(id, args...)
}

// describeDeadline returns a note on the earliest sensor timeout in chain, if there is one.
func (e DepExplainer) describeDeadline(chain scheduler.Chain) []message.Message {
	var notes []message.Message
	earliest := tz.MaxInstant
	for _, status := range chain.Deps {
		if deadline := e.FindDeadline(status.Instance); deadline < earliest && status.Kind != scheduler.AwaitsPoke {
			earliest, notes = deadline, []message.Message{message.New("operator.deadline",
				"instance", e.FormatInstance(status.Instance), "when", e.FormatInstant(deadline))}
		}
	}
	return notes
}

// explainOperatorEnd describes how a sensor or a trigger caused last, the last change of ti. Message is zero if it
// did not.
func (e DepExplainer) explainOperatorEnd(ti *scheduler.TaskInstance, last scheduler.Change) (link ChainLink) {
	result := ti.OperatorResultAt(e.At)
	if last.Cause != scheduler.ByTry || result.At != last.At {
		return link
	}
	args := []any{"instance", e.FormatInstance(ti), "when", e.FormatInstant(last.At), "state", last.To.String()}
	if result.Target != nil {
		args = append(args, "dag", result.Target.ID)
	}
	if result.Run != nil {
		args = append(args, "run", e.GetRunNames(result.Target).FormatName(result.Run))
	}
	id := "operator.ended." + string(result.Outcome)
	if result.Outcome == scheduler.OperatorRaised {
		args = append(args, "reason", result.Reason)
	}
	if result.Outcome == scheduler.SensorTimedOut {
		status := e.FindUnmetCondition(ti, last.At)
		if status.Kind == scheduler.AwaitsFutureRun || status.Kind == scheduler.AwaitsMissingRun {
			id, args = "operator.ended.timed_out_without_run", append(args, "date", e.FormatInstant(status.Until))
		}
		link.Target = status.Blocker
	}
	link.Message = message.New(id, args...)
	return link
}
