package scheduler

import (
	"github.com/dagtime/dagtime/engine/internal/tz"
	"github.com/dagtime/dagtime/engine/scenario"
)

// triggerRuleDep requires that the states of the upstream instances satisfy trigger_rule.
type triggerRuleDep struct{}

func (*triggerRuleDep) appliesTo(node *Node) bool {
	return len(node.Parents) > 0 && node.TriggerRule != scenario.Always
}

func (*triggerRuleDep) addReason(c depContext, status *DepStatus) {
	addUpstreamBlocker(c, c.node.Parents, status)
}

// addUpstreamBlocker selects the unfinished instance of upstream with the most advanced state.
func addUpstreamBlocker(c depContext, upstream []*Node, status *DepStatus) {
	run, best := c.ti.run, TaskAbsent
	for _, parent := range upstream {
		if state := run.TaskStateAt(parent.Index, c.getInstant()); state.IsUnfinished() && state > best {
			status.Kind, status.BlockingRun, status.Blocker, best = UpstreamTask, run, &run.Tasks[parent.Index], state
		}
	}
}

// upstreamTIStates counts a task's direct upstream instances in each state from TaskSuccess to TaskSkipped.
type upstreamTIStates [TaskSkipped - TaskSuccess + 1]int16

func (counts *upstreamTIStates) add(state TaskState, count int16) {
	if state >= TaskSuccess && state <= TaskSkipped {
		counts[state-TaskSuccess] += count
	}
}

func (counts *upstreamTIStates) get(state TaskState) int16 { return counts[state-TaskSuccess] }

func (r *DagRun) countUpstreamStates(node *Node, t tz.Instant) (counts upstreamTIStates) {
	for _, parent := range node.Parents {
		counts.add(r.Tasks[parent.Index].StateAt(t), 1)
	}
	return counts
}

// evaluate sets newState if the rule can no longer be met.
func (*triggerRuleDep) evaluate(c depContext) (verdict depVerdict) {
	counts, parentCount := &c.ti.upstream, int16(len(c.node.Parents))
	success, failed, skipped := counts.get(TaskSuccess), counts.get(TaskFailed), counts.get(TaskSkipped)
	failedCount := failed + counts.get(TaskUpstreamFailed)
	done := success+failedCount+skipped == parentCount
	var isMet, upstreamFailed, shouldSkip bool
	switch c.node.TriggerRule {
	case scenario.AllSuccess:
		isMet, upstreamFailed, shouldSkip = success == parentCount, failedCount > 0, skipped > 0
	case scenario.AllFailed:
		isMet, shouldSkip = failedCount == parentCount, success+skipped > 0
	case scenario.AllDone:
		isMet = done
	case scenario.AllSkipped:
		isMet, shouldSkip = skipped == parentCount, success+failedCount > 0
	case scenario.OneSuccess:
		isMet, shouldSkip = success > 0, skipped == parentCount
		upstreamFailed = done && success == 0 && skipped < parentCount
	case scenario.OneFailed:
		isMet, shouldSkip = failedCount > 0, done && failedCount == 0
	case scenario.OneDone:
		isMet, shouldSkip = success+failed > 0, done && success+failed == 0
	case scenario.NoneFailed:
		isMet, upstreamFailed = success+skipped == parentCount, failedCount > 0
	case scenario.NoneFailedMinOneSuccess:
		isMet, upstreamFailed, shouldSkip = success+skipped == parentCount, failedCount > 0, skipped == parentCount
	case scenario.NoneSkipped:
		isMet, shouldSkip = done && skipped == 0, skipped > 0
	case scenario.AllDoneMinOneSuccess:
		isMet = done && success > 0 && skipped == 0
		upstreamFailed, shouldSkip = failedCount == parentCount, skipped > 0
	case scenario.AllDoneSetupSuccess:
		if done {
			isMet, upstreamFailed, shouldSkip = checkDirectSetups(c)
		}
	}
	switch {
	case upstreamFailed:
		verdict.newState = TaskUpstreamFailed
	case shouldSkip:
		verdict.newState = TaskSkipped
	}
	if !isMet {
		verdict.failure = TriggerRuleUnmet
	}
	return verdict
}

// checkDirectSetups evaluates all_done_setup_success for an instance whose upstream instances have all finished.
func checkDirectSetups(c depContext) (isMet, upstreamFailed, shouldSkip bool) {
	for _, parent := range c.node.Parents {
		if !parent.IsSetup {
			continue
		}
		state := c.ti.run.TaskStateAt(parent.Index, c.getInstant())
		if state == TaskSuccess {
			return true, false, false
		}
		upstreamFailed, shouldSkip = upstreamFailed || state != TaskSkipped, true
	}
	return !shouldSkip, upstreamFailed, shouldSkip
}
