package findings

import (
	"strings"

	"github.com/dagtime/dagtime/engine/internal/message"
	"github.com/dagtime/dagtime/engine/internal/scheduler"
	"github.com/dagtime/dagtime/engine/internal/tz"
	"github.com/dagtime/dagtime/engine/scenario"
)

// minTriggerLead is how long before the scheduled run the triggering run must be due. With less, their order depends
// on task durations, which are assumed.
const minTriggerLead = tz.Hour

// checkTriggerDate reports a TriggerDagRunOperator that takes the logical date of a scheduled run that is due later.
func checkTriggerDate(rc *ruleContext, node *scheduler.Node) *Finding {
	isSensor := func(other *scheduler.Node) bool { return other.GetClass().IsSensor() }
	if node.Operator.LogicalDate == "" || hasAncestor(node, isSensor) {
		return nil
	}
	child := rc.getTargetHistory(node.Operator.TriggerDagID)
	if child == nil {
		return nil
	}
	var first *scheduler.DagRun
	var firstTaken scheduler.DagRun
	takenDates := map[tz.Instant]bool{}
	for run := range rc.iterateYearRuns() {
		date, isKnown := rc.resolveTriggerDate(node, run)
		if !isKnown {
			return nil
		}
		existingRun, isFound := child.FindRun(date)
		if !isFound || existingRun.Type != scheduler.Scheduled || existingRun.RunAfter < run.RunAfter+minTriggerLead {
			continue
		}
		takenDates[date] = true
		if first == nil {
			first, firstTaken = new(*run), existingRun
		}
	}
	if first == nil || rc.maySkipTask(node, first) {
		return nil
	}
	args := []any{
		"task", node.ID, "dag", child.ID, "count", len(takenDates), "when", rc.describeInstant(first.RunAfter),
		"date", rc.describeInstant(firstTaken.LogicalDate), "due", rc.describeInstant(firstTaken.RunAfter),
	}
	f := newFinding(Error, message.New("findings.trigger_date.title", args...),
		message.New("findings.trigger_date.detail", args...))
	return f.setRemedies(rc.listTriggerDateRemedies(node, first, firstTaken.LogicalDate)...)
}

func (rc *ruleContext) resolveTriggerDate(node *scheduler.Node, run *scheduler.DagRun) (tz.Instant, bool) {
	return rc.sim.ResolveTriggerDate(rc.getScheduleHistory(), run, node.Task, run.RunAfter+1)
}

// listTriggerDateRemedies returns the remedies that add a second to logical_date, whose value in run is date.
func (rc *ruleContext) listTriggerDateRemedies(node *scheduler.Node, run *scheduler.DagRun, date tz.Instant) []remedy {
	const addSecond = " + macros.timedelta(seconds=1) }}"
	source := strings.TrimSpace(node.Operator.LogicalDate)
	var remedies []remedy
	for _, candidate := range []string{
		source + "T00:00:01",
		strings.TrimSpace(strings.TrimSuffix(source, "}}")) + addSecond,
		"{{ logical_date" + addSecond,
	} {
		task := *node.Task
		task.Operator = new(*task.Operator)
		task.Operator.LogicalDate = candidate
		shifted, isKnown := rc.resolveTriggerDate(&scheduler.Node{Task: &task}, run)
		if !isKnown || shifted != date+tz.Second {
			continue
		}
		r := rc.newOperatorRemedy(node, "", func(operator *scenario.Operator) { operator.LogicalDate = candidate })
		r.label, r.code = message.New("findings.fix.trigger_date"), candidate
		remedies = append(remedies, r)
	}
	return remedies
}
