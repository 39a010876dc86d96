package scheduler

import "slices"

// previouslySkippedDep skips a cleared instance again if a finished parent has decided to skip it, like Airflow's
// NotPreviouslySkippedDep.
type previouslySkippedDep struct{}

func (*previouslySkippedDep) appliesTo(node *Node) bool {
	return slices.ContainsFunc(node.Parents, (*Node).canSkipOtherTasks)
}

func (*previouslySkippedDep) evaluate(c depContext) depVerdict {
	if c.snapshot != nil { // No instance waits for this dependency.
		return depVerdict{}
	}
	run := c.ti.run
	for _, decision := range run.skipDecisions {
		branchInstance := &run.Tasks[decision.taskIndex]
		if !branchInstance.State.IsUnfinished() && branchInstance.startedTryCount == decision.tryCount &&
			slices.Contains(decision.skipped, c.node.Index) &&
			slices.Contains(c.node.Parents, branchInstance.currentNode()) {
			return depVerdict{previouslySkipped, TaskSkipped}
		}
	}
	return depVerdict{}
}

func (*previouslySkippedDep) addReason(depContext, *DepStatus) {}
