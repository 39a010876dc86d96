package scheduler

// setupResultDep finishes an instance once one of its indirect setup tasks has failed or been skipped, whatever its
// trigger rule.
type setupResultDep struct{}

func (*setupResultDep) appliesTo(node *Node) bool {
	return !node.IsTeardown && len(node.indirectUpstream) > 0
}

func (*setupResultDep) evaluate(c depContext) (verdict depVerdict) {
	for _, setup := range c.node.indirectUpstream {
		switch state := c.ti.run.TaskStateAt(setup.Index, c.getInstant()); {
		case state.IsFailedState():
			return depVerdict{setupUnsuccessful, TaskUpstreamFailed}
		case state == TaskSkipped:
			verdict = depVerdict{setupUnsuccessful, TaskSkipped}
		}
	}
	return verdict
}

func (*setupResultDep) addReason(_ depContext, status *DepStatus) { status.Kind = TriggerRuleUnmet }

// setupScopeDep requires that the instances of Node.indirectUpstream have finished. It is separate from setupResultDep
// because the trigger rule can finish an instance that still waits for them.
type setupScopeDep struct{}

func (*setupScopeDep) appliesTo(node *Node) bool { return len(node.indirectUpstream) > 0 }

func (*setupScopeDep) evaluate(c depContext) depVerdict {
	for _, node := range c.node.indirectUpstream {
		if state := c.ti.run.TaskStateAt(node.Index, c.getInstant()); state == TaskAbsent || state.IsUnfinished() {
			return depVerdict{failure: TriggerRuleUnmet}
		}
	}
	return depVerdict{}
}

func (*setupScopeDep) addReason(c depContext, status *DepStatus) {
	addUpstreamBlocker(c, c.node.indirectUpstream, status)
}
