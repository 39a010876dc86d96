package findings

import (
	"iter"
	"slices"

	"github.com/dagtime/dagtime/engine/internal/scheduler"
	"github.com/dagtime/dagtime/engine/internal/trial"
	"github.com/dagtime/dagtime/engine/internal/tz"
	"github.com/dagtime/dagtime/engine/scenario"
)

const (
	// operatorPeriod is the period over which the dates of sensors and triggers are checked.
	operatorPeriod = 365 * tz.Day
	// maxCheckedRuns includes every run of an hourly DAG. The runs of a more frequent DAG are sampled.
	maxCheckedRuns = 9000
	// maxVerifiedRuns is the size of the sample after a fix, which is derived from all distinct days of the year.
	maxVerifiedRuns = 50
	// maxDateLead is how long after operatorPeriod a requested logical date can be and still be checked.
	maxDateLead = 62 * tz.Day
)

// newTaskRule returns the rule that applies check to task taskID of the DAG's last version.
func newTaskRule(id, taskID string, check func(*ruleContext, *scheduler.Node) *Finding) rule {
	return rule{id, func(rc *ruleContext) *Finding {
		f := check(rc, rc.findNode(taskID))
		if f != nil {
			f.TaskID = taskID
		}
		return f
	}, ""}
}

// listOperatorRules returns the rules for the operators of the DAG's last version.
func (rc *ruleContext) listOperatorRules() (rules []rule) {
	addRule := func(id, taskID string, check func(*ruleContext, *scheduler.Node) *Finding) {
		rules = append(rules, newTaskRule(id, taskID, check))
	}
	for _, task := range rc.getLastVersion().DAG.Tasks {
		switch task.GetClass() {
		case scenario.ExternalTaskSensor:
			addRule("sensor-misses", task.ID, checkSensorMisses)
			addRule("sensor-times-out", task.ID, checkSensorTimeout)
			addRule("sensor-stale", task.ID, checkStaleSensor)
		case scenario.TriggerDagRunOperator:
			addRule("trigger-takes-date", task.ID, checkTriggerDate)
		}
	}
	return append(rules,
		rule{"sensors-fill-pool", checkFullPool, "tasks"},
		rule{"join-skipped", checkSkippedJoin, "tasks"},
	)
}

// findNode returns the task taskID, which the DAG's last version must have.
func (rc *ruleContext) findNode(taskID string) *scheduler.Node {
	nodes := rc.getLastVersion().Graph.Order
	return nodes[slices.IndexFunc(nodes, func(node *scheduler.Node) bool { return node.ID == taskID })]
}

// hasAncestor reports whether matches is true for a direct or indirect upstream task of node.
func hasAncestor(node *scheduler.Node, matches func(*scheduler.Node) bool) bool {
	return slices.ContainsFunc(node.ListAncestors(), matches)
}

// hasAssumedOutcome reports whether the simulation of h assumed the result of the function of node.
func hasAssumedOutcome(h *scheduler.History, node *scheduler.Node) bool {
	imported := scenario.Caveat{Kind: scenario.CaveatAssumedOutcome, Subject: node.ID}
	isAboutNode := func(caveat scheduler.OperatorCaveat) bool { return caveat.TaskID == node.ID }
	return node.CanSkip() &&
		(slices.Contains(h.Versions[0].DAG.Caveats, imported) || slices.ContainsFunc(h.OperatorCaveats, isAboutNode))
}

// hasPredictableDates reports whether a simulation without tasks yields the logical dates of the scheduled runs.
func hasPredictableDates(h *scheduler.History) bool {
	return !slices.ContainsFunc(h.Versions, func(version *scheduler.DagVersion) bool {
		dag := version.DAG
		return dag.HasUnknownSchedule() || version.Schedule.Kind == scenario.Continuous || version.IsPartitioned() ||
			hasDelta(version) && dag.IsUnknown("catchup")
	})
}

// getTargetHistory returns the runs of DAG dagID, simulated without tasks, that a sensor or a trigger of this DAG can
// request in operatorPeriod. It returns nil if that DAG is absent, or if the dates of either DAG are unknown.
func (rc *ruleContext) getTargetHistory(dagID string) *scheduler.History {
	h, isCached := rc.targetHistories[dagID]
	if isCached || rc.project.FindDAG(dagID) == nil {
		return h
	}
	s := rc.scenario
	if s.FindDAG(dagID) == nil {
		s = scheduler.CopyWithoutTasks(rc.project.IsolateDAG(dagID), dagID)
	}
	isValid := s == rc.scenario || scenario.Validate(s) == nil
	if isValid && hasPredictableDates(rc.History) && rc.getScheduleHistory() != rc.History {
		// The run of a yearly data interval is due a year after its logical date.
		until := rc.getYearStart() + operatorPeriod + maxDateLead + trial.Year
		h = rc.budget.simulateSchedule(s, dagID, until, scenario.Edit, scenario.Trigger, scenario.Backfill)
	}
	if h != nil && !hasPredictableDates(h) {
		h = nil
	}
	rc.targetHistories[dagID] = h
	return h
}

// iterateYearRuns yields the scheduled runs of the DAG's last version in operatorPeriod, or a sample of maxCheckedRuns.
// Each pointer is valid until the next.
func (rc *ruleContext) iterateYearRuns() iter.Seq[*scheduler.DagRun] {
	runs, start := rc.getScheduleHistory().Runs, rc.getYearStart()
	first, end := runs.Search(max(start, rc.getLastVersion().DeployedAt)), runs.Search(start+operatorPeriod)
	stride := (end-first)/maxCheckedRuns + 1
	if rc.isVariant {
		stride = (end-first)/maxVerifiedRuns + 1
	}
	return func(yield func(*scheduler.DagRun) bool) {
		var run scheduler.DagRun
		for i := 0; first+(i+1)*stride <= end; i++ {
			rc.budget.yield()
			// The varying offset prevents the sample from having the period of a schedule.
			run = runs.At(first + i*stride + i%stride)
			if !yield(&run) {
				return
			}
		}
	}
}

// simulateAlone simulates the DAG's last version with its tasks, as already running and without other DAGs or events.
// It returns nil if that simulation fails.
func (rc *ruleContext) simulateAlone(from, until tz.Instant) *scheduler.History {
	dag := *rc.getLastVersion().DAG
	dag.AlreadyRunning, dag.Schedule = true, dag.Schedule.WithoutAssets()
	sim := rc.budget.TrySimulate(&scenario.Scenario{
		Airflow: rc.scenario.Airflow, Config: rc.scenario.Config, Pools: rc.scenario.Pools,
		From: truncateToSecond(from), Until: trial.ClampInstant(truncateToSecond(until)), DAGs: []scenario.DAG{dag},
	})
	if sim == nil {
		return nil
	}
	return sim.DAGs[0]
}

// maySkipTask reports whether an upstream operator skips node in run, or has an unknown outcome there.
func (rc *ruleContext) maySkipTask(node *scheduler.Node, run *scheduler.DagRun) bool {
	if !hasAncestor(node, (*scheduler.Node).CanSkip) {
		return false
	}
	h := rc.simulateAlone(run.RunAfter, run.RunAfter+tz.Day)
	if h == nil || hasAncestor(node, func(other *scheduler.Node) bool { return hasAssumedOutcome(h, other) }) {
		return true
	}
	simulated, _ := h.FindRun(run.LogicalDate)
	return slices.ContainsFunc(simulated.Tasks, func(ti scheduler.TaskInstance) bool {
		return ti.Node != nil && ti.Node.ID == node.ID && ti.State == scheduler.TaskSkipped
	})
}
