package scheduler

import (
	"slices"

	"github.com/dagtime/dagtime/engine/internal/message"
	"github.com/dagtime/dagtime/engine/internal/tz"
	"github.com/dagtime/dagtime/engine/scenario"
)

// tryOutcome is the result of executing an operator. The zero value is a success that skips no task.
type tryOutcome struct {
	// exception is EvalRaisedSkip, EvalRaisedError or EvalRaisedFail if the operator raised.
	exception EvalStatus
	// skipped contains the indexes of the tasks that the operator skips.
	skipped []int
	// isAssumed is true if the function could not be evaluated, for reason.
	isAssumed bool
	reason    message.Message
}

// skipDecision records the tasks that one try skipped, like Airflow's skipmixin_key XCom.
type skipDecision struct {
	// runAge is the time since DagRun.CreatedAt, so that past runs can share the decisions of their prototype.
	runAge    tz.Instant
	taskIndex int
	// tryCount is TaskInstance.startedTryCount. The next try makes the decision stale.
	tryCount int32
	skipped  []int
}

// canSkipOtherTasks reports whether the operator derives from Airflow's SkipMixin.
func (n *Node) canSkipOtherTasks() bool {
	switch n.GetClass() {
	case scenario.LatestOnlyOperator, scenario.ShortCircuitOperator, scenario.BranchPythonOperator,
		scenario.BranchDayOfWeekOperator, scenario.BranchDateTimeOperator:
		return true
	}
	return false
}

// CanSkip reports whether the operator can skip its own task or downstream ones.
func (n *Node) CanSkip() bool {
	return n.canSkipOtherTasks() || n.GetClass() == scenario.PythonOperator
}

// isEmpty reports whether the scheduler marks the task successful without a worker.
func (n *Node) isEmpty() bool { return n.GetClass() == scenario.EmptyOperator && len(n.Outlets) == 0 }

// usesWorkers reports whether any task has tries.
func (g *Graph) usesWorkers() bool {
	return slices.ContainsFunc(g.Order, func(n *Node) bool { return !n.isEmpty() })
}

// completeTry ends a try that no failure rule matches, and applies the outcome of its operator.
func (s *Simulation) completeTry(ti *TaskInstance) {
	var outcome tryOutcome
	if node := ti.currentNode(); node != nil && node.Operator != nil && node.CanSkip() {
		outcome = ti.run.dag.resolveOutcome(ti.run, node)
	}
	switch outcome.exception {
	case EvalRaisedSkip:
		ti.setState(TaskSkipped, ByTry)
	case EvalRaisedError, EvalRaisedFail:
		ti.failTry(outcome.exception == EvalRaisedError)
	default:
		ti.setState(TaskSuccess, ByTry)
		ti.skipTasks(outcome.skipped)
		s.updateAssets(ti)
	}
}

// resolveOutcome returns the outcome of the try of node that ends now, and adds a caveat if it is assumed.
func (d *dag) resolveOutcome(run *DagRun, node *Node) tryOutcome {
	if d.isIsolated {
		return d.fixedOutcomes[node.Index]
	}
	outcome := d.executeOperator(run, node, d.sim.instant)
	switch {
	case outcome.isAssumed:
		d.reportAssumption(node, outcome.reason)
	case outcome.isFailure() && d.sim.isWarmingUp(): // A past run has succeeded.
		return tryOutcome{}
	case outcome.isFailure():
		d.addOperatorCaveat(node.ID, message.New("skip.raises", "task", node.ID, "reason", outcome.reason))
	}
	return outcome
}

func (o tryOutcome) isFailure() bool {
	return o.exception == EvalRaisedError || o.exception == EvalRaisedFail
}

// reportAssumption adds a caveat, unless the DAG has had one for node since its import.
func (d *dag) reportAssumption(node *Node, reason message.Message) {
	imported := scenario.Caveat{Kind: scenario.CaveatAssumedOutcome, Subject: node.ID}
	if slices.Contains(d.dagVersion.DAG.Caveats, imported) {
		return
	}
	caveat := message.New("skip.assumed_no_skip", "task", node.ID, "reason", reason)
	if len(node.Assume) > 0 {
		caveat = message.New("skip.assumed_selection", "task", node.ID, "reason", reason)
	}
	d.addOperatorCaveat(node.ID, caveat)
}

// executeOperator returns the outcome of node in run, if it executes within the whole second instant.
func (d *dag) executeOperator(run *DagRun, node *Node, instant tz.Instant) tryOutcome {
	now := instant + 1 // A real clock never reads a whole second.
	switch node.GetClass() {
	case scenario.LatestOnlyOperator:
		if isLatestRun(run, now) {
			return tryOutcome{}
		}
		return node.followBranches(nil)
	case scenario.BranchDayOfWeekOperator:
		return node.followCondition(matchesWeekDay(node.Operator, run, now))
	case scenario.BranchDateTimeOperator:
		return node.followCondition(matchesTimeRange(node.Operator, run, now))
	}
	return d.callFunction(run, node, now)
}

// callFunction evaluates the python_callable of node.
func (d *dag) callFunction(run *DagRun, node *Node, now tz.Instant) tryOutcome {
	kind := EvalCallable
	switch node.GetClass() {
	case scenario.ShortCircuitOperator:
		kind = EvalCondition
	case scenario.BranchPythonOperator:
		kind = EvalBranch
	}
	result := EvalResult{Reason: message.New("skip.unknown_function")}
	if source := node.Operator.PythonCallable; source != "" {
		result = d.sim.Evaluate(EvalRequest{
			Kind: kind, Source: source, History: d.History, Run: run, Task: node.Task,
			MapIndex: node.MapIndex, Now: now,
		})
	}
	isAssumed := result.Status == EvalUnknown
	if isAssumed {
		result = node.assumeResult(result.Reason)
	}
	var outcome tryOutcome
	switch {
	case result.Status == EvalUnknown:
	case result.Status != EvalReturned:
		outcome = tryOutcome{exception: result.Status, reason: result.Reason}
	case kind == EvalBranch:
		outcome = node.followBranches(result.TaskIDs)
	case kind == EvalCondition && !result.IsTruthy:
		outcome = node.shortCircuit()
	}
	if isAssumed {
		outcome.isAssumed, outcome.reason = true, result.Reason
	}
	return outcome
}

// assumeResult returns the result that Task.Assume selects. It is EvalUnknown if no task is skipped.
func (n *Node) assumeResult(reason message.Message) EvalResult {
	switch {
	case len(n.Assume) == 0 || n.Assume[0] == scenario.AssumeRun:
		return EvalResult{Reason: reason}
	case n.GetClass() == scenario.PythonOperator:
		return EvalResult{Status: EvalRaisedSkip, Reason: reason}
	}
	isMissing := func(id string) bool { return len(n.graph.resolveBranch(id)) == 0 }
	ids := slices.DeleteFunc(slices.Clone(n.Assume), isMissing)
	return EvalResult{Status: EvalReturned, TaskIDs: ids, Reason: reason}
}

func (n *Node) shortCircuit() (outcome tryOutcome) {
	nodes := n.Children
	if !n.Operator.RespectsTriggerRules {
		nodes = n.listRelatives(scenario.Downstream)
	}
	for _, node := range nodes {
		if !node.IsTeardown {
			outcome.skipped = append(outcome.skipped, node.Index)
		}
	}
	return outcome
}

// skipTasks records the decision of ti, and skips the instances with taskIndexes whatever their trigger rules.
func (ti *TaskInstance) skipTasks(taskIndexes []int) {
	if len(taskIndexes) == 0 {
		return
	}
	run, s := ti.run, ti.run.dag.sim
	run.skipDecisions = append(run.skipDecisions,
		skipDecision{s.instant - run.CreatedAt, ti.Node.Index, ti.startedTryCount, taskIndexes})
	for _, index := range taskIndexes {
		other := &run.Tasks[index]
		hasStarted := other.State == TaskRunning || other.State == TaskSuccess || other.State == TaskFailed
		if other.State == TaskAbsent || hasStarted && s.release.SkipKeepsStartedTasks ||
			s.release.SkipMissesExpandedTasks && other.isExpanded() {
			continue
		}
		run.isExternallyChanged = run.isExternallyChanged || other.State != TaskNoStatus
		other.setState(TaskSkipped, ByOperator)
	}
}

// isExpanded reports whether ti has a map_index in Airflow's database. A task whose count is not in the file has none
// until it is ready.
func (ti *TaskInstance) isExpanded() bool {
	assumedCount := scenario.Caveat{Kind: scenario.CaveatAssumedCount, Subject: ti.Node.ID}
	return ti.Node.MapIndex != Unmapped &&
		(ti.State != TaskNoStatus || !slices.Contains(ti.run.Version.DAG.Caveats, assumedCount))
}

// FindSkippingTask returns the instance whose operator last decided, at or before t, to skip ti. It may return nil.
func (ti *TaskInstance) FindSkippingTask(t tz.Instant) *TaskInstance {
	for _, decision := range slices.Backward(ti.run.skipDecisions) {
		if ti.run.CreatedAt+decision.runAge <= t && slices.Contains(decision.skipped, ti.Node.Index) {
			return &ti.run.Tasks[decision.taskIndex]
		}
	}
	return nil
}
