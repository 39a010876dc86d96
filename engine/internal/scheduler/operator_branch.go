package scheduler

import (
	"cmp"
	"slices"
	"strings"

	"github.com/dagtime/dagtime/engine/internal/message"
	"github.com/dagtime/dagtime/engine/internal/timetable"
	"github.com/dagtime/dagtime/engine/internal/tz"
	"github.com/dagtime/dagtime/engine/scenario"
)

// followBranches skips each child of n that is neither one of ids nor a descendant of one.
func (n *Node) followBranches(ids []string) (outcome tryOutcome) {
	var followed []*Node
	for _, id := range ids {
		nodes := n.graph.resolveBranch(id)
		if len(nodes) == 0 {
			return tryOutcome{exception: EvalRaisedError, reason: message.New("skip.no_such_branch", "id", id)}
		}
		followed = append(followed, nodes...)
	}
	isFollowed := n.graph.markReachable(followed, scenario.Downstream)
	for _, child := range n.Children {
		if !isFollowed[child.Index] {
			outcome.skipped = append(outcome.skipped, child.Index)
		}
	}
	return outcome
}

// resolveBranch returns the instances of the task id, or else the tasks of the task group id.
func (g *Graph) resolveBranch(id string) (nodes []*Node) {
	if instances := g.instancesByID[id]; instances != nil {
		return instances
	}
	for _, node := range g.Order {
		if strings.HasPrefix(node.ID, id+".") {
			nodes = append(nodes, node)
		}
	}
	return nodes
}

func (n *Node) followCondition(isTrue bool) tryOutcome {
	if isTrue {
		return n.followBranches(n.Operator.FollowTaskIDsIfTrue)
	}
	return n.followBranches(n.Operator.FollowTaskIDsIfFalse)
}

// matchesWeekDay evaluates the condition of a BranchDayOfWeekOperator.
func matchesWeekDay(operator *scenario.Operator, run *DagRun, now tz.Instant) bool {
	wall := run.Version.Zone.ToWall(now)
	if operator.UseTaskLogicalDate {
		wall = tz.Wall(run.getReferenceDate())
	}
	return slices.Contains(operator.WeekDays, getISOWeekday(tz.Instant(wall)))
}

// getISOWeekday returns the UTC weekday of t. Monday is 1.
func getISOWeekday(t tz.Instant) int { return (int(t.UTC().Weekday())+6)%7 + 1 }

// matchesTimeRange evaluates the condition of a BranchDateTimeOperator.
func matchesTimeRange(operator *scenario.Operator, run *DagRun, now tz.Instant) bool {
	if operator.UseTaskLogicalDate {
		now = run.getReferenceDate()
	}
	// Airflow combines a time of day with the UTC date of now, whatever the DAG's zone.
	resolveBound := func(target *scenario.TimeTarget, offset tz.Wall) tz.Instant {
		wall := target.Wall + offset
		if !target.HasDate {
			wall += tz.Wall(now).TruncateToDay()
		}
		return cmp.Or(target.Zone, run.Version.Zone).Resolve(wall).Earlier
	}
	lower, upper := operator.TargetLower, operator.TargetUpper
	if lower != nil && now < resolveBound(lower, 0) {
		return false
	}
	if upper == nil {
		return true
	}
	if lower != nil && (!lower.HasDate || !upper.HasDate) && resolveBound(upper, 0) < resolveBound(lower, 0) {
		return now <= resolveBound(upper, tz.Day)
	}
	return now <= resolveBound(upper, 0)
}

// isLatestRun evaluates the condition of a LatestOnlyOperator.
func isLatestRun(run *DagRun, now tz.Instant) bool {
	table, includesRun := run.Version.Timetable, run.Version.Scenario.Airflow.LatestOnlyWindowIncludesRun
	// Airflow 2 reads external_trigger, which a backfill does not reset.
	if run.Type == Manual || run.idType == Manual && !includesRun {
		return true
	}
	interval := run.Interval
	if !interval.IsSet() {
		interval = timetable.DataInterval{Start: run.getReferenceDate(), End: run.getReferenceDate()}
	}
	restriction := timetable.TimeRestriction{Earliest: tz.Unset, Latest: tz.Unset, Catchup: true, Now: now - 1}
	if includesRun {
		restriction.Earliest = interval.End
	}
	next := table.NextDagRunInfo(interval, restriction)
	windowStart := next.Start
	if includesRun {
		windowStart = interval.Start
	}
	return next.Outcome != timetable.Planned || windowStart < now && now <= next.End
}
