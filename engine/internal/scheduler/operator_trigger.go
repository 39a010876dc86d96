package scheduler

import (
	"slices"
	"strings"

	"github.com/dagtime/dagtime/engine/internal/message"
	"github.com/dagtime/dagtime/engine/internal/timetable"
	"github.com/dagtime/dagtime/engine/internal/tz"
	"github.com/dagtime/dagtime/engine/scenario"
)

// ResolveTriggerDate returns the logical date that task, a TriggerDagRunOperator, requests in run when it executes at
// now. The date is tz.Unset for a run without one.
func (s *Simulation) ResolveTriggerDate(
	h *History, run *DagRun, task *scenario.Task, now tz.Instant,
) (date tz.Instant, isKnown bool) {
	result := s.evaluateTriggerDate(h, run, task, now)
	if result.Status != EvalReturned {
		return tz.Unset, false
	}
	return result.Dates[0], true
}

func (s *Simulation) evaluateTriggerDate(h *History, run *DagRun, task *scenario.Task, now tz.Instant) EvalResult {
	date := now
	switch operator := task.Operator; {
	case operator.LogicalDate != "":
		return s.Evaluate(EvalRequest{
			Kind: RenderDate, Source: operator.LogicalDate, History: h, Run: run, Task: task, Now: now,
		})
	case operator.HasNullLogicalDate && s.release.RunAfterOrdersRuns:
		date = tz.Unset
	}
	return EvalResult{Status: EvalReturned, Dates: []tz.Instant{date}}
}

// executeTrigger executes a TriggerDagRunOperator at the end of the task's duration.
func (s *Simulation) executeTrigger(ti *TaskInstance, node *Node) {
	s.advanceMicrosecond() // Two operators never read the same time.
	try := s.newOperatorTry(ti, node.Operator)
	child := s.findTriggeredDAG(ti, node)
	if child == nil {
		try.Outcome = OperatorAssumed
		s.finishOperator(try)
		return
	}
	try.Target = child.History
	run, result := s.buildTriggeredRun(ti, node, child)
	if result.Status != EvalReturned {
		s.raiseInOperator(try, result)
		return
	}
	try.Dates = []tz.Instant{run.LogicalDate}
	s.createTriggeredRun(try, child, run)
	if !try.isOpen() { // It has failed, or has reset its own run.
		return
	}
	if node.Duration == 0 {
		s.triggerDepths[try.Run] = triggerDepth{s.instant, s.getTriggerDepth(ti.run) + 1}
	}
	alwaysWaits := node.Operator.Deferrable && s.release.DeferrableTriggerAlwaysWaits
	if !node.Operator.WaitForCompletion && !alwaysWaits {
		s.finishOperator(try)
		return
	}
	try.Outcome, try.Dates[0], try.condition = OperatorWaiting, try.Run.LogicalDate, &childCondition{try}
	if node.Operator.Deferrable {
		try.mode = waitDeferred
		s.deferTry(try)
	} else {
		s.continueWaiting(try)
	}
}

// triggerDepth is the length of the chain of triggers of zero duration that reached a run at instant.
type triggerDepth struct {
	instant tz.Instant
	depth   int
}

func (s *Simulation) getTriggerDepth(run *DagRun) int {
	if entry := s.triggerDepths[run]; entry.instant == s.instant {
		return entry.depth
	}
	return 0
}

// findTriggeredDAG returns the DAG that ti triggers, or nil if the trigger is not simulated.
func (s *Simulation) findTriggeredDAG(ti *TaskInstance, node *Node) *dag {
	id := node.Operator.TriggerDagID
	child, d := s.dagsByID[id], ti.run.dag
	switch {
	case child == nil:
		d.addOperatorCaveat(node.ID, message.New("operator.caveat.triggered_dag_missing", "task", node.ID, "dag", id))
	case s.instant < child.activatesAt: // The child is not yet simulated.
	case node.Duration == 0 && s.getTriggerDepth(ti.run) >= len(s.dags):
		d.addOperatorCaveat(node.ID, message.New("operator.caveat.trigger_cycle", "task", node.ID, "dag", id))
	default:
		return child
	}
	return nil
}

// buildTriggeredRun returns the run that ti requests. An argument that cannot be computed counts as omitted.
func (s *Simulation) buildTriggeredRun(ti *TaskInstance, node *Node, child *dag) (DagRun, EvalResult) {
	d := ti.run.dag
	addCaveat := func(argument string, result EvalResult) {
		d.addOperatorCaveat(node.ID, message.New("operator.caveat.unknown_"+argument, "task", node.ID,
			"reason", result.Reason))
	}
	run := child.dagVersion.newScheduledRun(timetable.None, Triggered)
	run.Type, run.idType, run.RunAfter, run.LogicalDate, run.idDate = Manual, Manual, s.now, s.now, s.now
	run.IsTriggeredByOperator = true
	if s.release.HasOperatorTriggeredRuns {
		run.Type = OperatorTriggered
	}
	switch result := s.evaluateTriggerDate(d.History, ti.run, node.Task, s.now); result.Status {
	case EvalReturned:
		run.LogicalDate = result.Dates[0]
	case EvalUnknown:
		addCaveat("logical_date", result)
	default:
		return run, result
	}
	if source := node.Operator.TriggerRunID; source != "" {
		result := s.Evaluate(EvalRequest{
			Kind: RenderText, Source: source, History: d.History, Run: ti.run, Task: node.Task, Now: s.now,
		})
		switch result.Status {
		case EvalReturned:
			run.explicitID = result.Text
		case EvalUnknown:
			addCaveat("run_id", result)
		default:
			return run, result
		}
	}
	if run.LogicalDate.IsSet() {
		run.idDate = run.LogicalDate
		intervalDate := run.LogicalDate
		if s.release.RunAfterOrdersRuns {
			intervalDate = s.now
		}
		run.Interval = child.dagVersion.Timetable.InferManualDataInterval(intervalDate)
	}
	return run, EvalResult{Status: EvalReturned}
}

// createTriggeredRun adds run to child, or resets an existing one, and sets try.Run. Otherwise it ends try.
func (s *Simulation) createTriggeredRun(try *operatorTry, child *dag, run DagRun) {
	if rejection := child.checkRunType(run.Type); !rejection.IsZero() {
		s.raiseInOperator(try, EvalResult{Status: EvalRaisedError, Reason: rejection})
		return
	}
	id, _ := run.ID()
	// A "?" stands for a digit of the clock's microseconds, so such an id is unique.
	isUnique := strings.Contains(id, "?")
	sameDate := child.loadMutableRun(run.LogicalDate)
	var sameID *DagRun
	if sameDate != nil {
		if otherID, _ := sameDate.ID(); otherID == id {
			sameID = sameDate
		}
	}
	if sameID == nil && child.manualIDs[id] {
		sameID = child.findEventRun(&scenario.Event{RunID: id})
	}
	if sameID != nil || sameDate != nil {
		s.resolveConflict(try, child, sameID, sameDate)
		return
	}
	rejection := child.checkRunID(strings.ReplaceAll(run.explicitID, "?", "0"))
	if run.LogicalDate.IsSet() && !run.Interval.IsSet() {
		rejection = message.New("scheduler.trigger_without_interval")
	}
	if !rejection.IsZero() {
		s.raiseInOperator(try, EvalResult{Status: EvalRaisedError, Reason: rejection})
		return
	}
	if !isUnique {
		child.manualIDs[id] = true
	}
	try.Outcome, try.Run = RunTriggered, child.addRun(run, child.defaultGroup())
}

// resolveConflict applies reset_dag_run or skip_when_already_exists. One of sameID and sameDate may be nil.
func (s *Simulation) resolveConflict(try *operatorTry, child *dag, sameID, sameDate *DagRun) {
	operator, release := try.operator, s.release
	try.Outcome, try.Run = RunExists, sameID
	if sameID == nil {
		try.Run = sameDate
	}
	switch {
	case sameID == nil && (release.TriggerOnTakenDateRaises || operator.ResetDagRun && release.TriggerResetsByRunID):
		s.failOperator(try, false, true)
	case operator.ResetDagRun:
		try.Outcome = RunReset
		child.clearRun(try.Run, ByClear)
	default:
		s.failOperator(try, operator.SkipWhenAlreadyExists, release.ExistingRunIsRetried)
	}
}

// childCondition is the condition of wait_for_completion.
type childCondition struct{ try *operatorTry }

func (c *childCondition) evaluate(now tz.Instant) (OperatorOutcome, tz.Instant) {
	operator, state := c.try.operator, c.try.Run.AttemptAt(now).State
	switch {
	case slices.Contains(operator.FailedStates, string(state)) || len(operator.FailedStates) == 0 && state == RunFailed:
		return ChildFailed, now
	case isAllowedState(operator, string(state)):
		return ChildSucceeded, now
	}
	return OperatorWaiting, tz.MaxInstant
}

// activateTriggeredDAGs includes in the warm-up the already running DAGs without a schedule that an operator triggers.
func (s *Simulation) activateTriggeredDAGs() {
	for _, d := range s.dags {
		for _, node := range d.dagVersion.Graph.Order {
			if node.GetClass() != scenario.TriggerDagRunOperator {
				continue
			}
			child := s.dagsByID[node.Operator.TriggerDagID]
			if child != nil && child.past != nil && child.dagVersion.Schedule.Kind == scenario.NoSchedule {
				child.activatesAt, child.precomputedUntil = s.instant, s.instant-1
			}
		}
	}
}

// disableTriggeredSpans lists every run of the DAGs that tasks trigger, because a span is computed in advance and
// a triggered run can take one of its dates.
func (s *Simulation) disableTriggeredSpans(tasks []scenario.Task) {
	for i := range tasks {
		if tasks[i].GetClass() != scenario.TriggerDagRunOperator {
			continue
		}
		if child := s.dagsByID[tasks[i].Operator.TriggerDagID]; child != nil {
			child.spansDisabled = true
		}
	}
}
