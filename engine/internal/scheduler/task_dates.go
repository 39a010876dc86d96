package scheduler

import (
	"slices"

	"github.com/dagtime/dagtime/engine/internal/tz"
	"github.com/dagtime/dagtime/engine/scenario"
)

// ResolveTaskDates returns the start_date and end_date of node, narrowed to the DAG's, for a parse at parsedAt.
// Either may be tz.Unset.
func (d *DagVersion) ResolveTaskDates(node *Node, parsedAt tz.Instant) (start, end tz.Instant) {
	start = d.Scenario.ResolveDate(d.DAG, node.StartDate, parsedAt)
	if d.DAG.StartDate != nil {
		start = max(start, d.RestrictionAt(parsedAt).Earliest)
	}
	return start, d.resolveTaskEndDate(node, parsedAt)
}

func (d *DagVersion) resolveTaskEndDate(node *Node, parsedAt tz.Instant) tz.Instant {
	if d.endDates == nil && node.EndDate == nil {
		return tz.Unset
	}
	end, latest := d.Scenario.ResolveDate(d.DAG, node.EndDate, parsedAt), d.RestrictionAt(parsedAt).Latest
	if !end.IsSet() || latest.IsSet() && latest < end {
		return latest
	}
	return end
}

// coversDate reports whether a run with logicalDate gets an instance of the task, outside a backfill.
func (d *DagVersion) coversDate(node *Node, logicalDate, parsedAt tz.Instant) bool {
	start, end := d.ResolveTaskDates(node, parsedAt)
	return !logicalDate.IsSet() || logicalDate >= start && (!end.IsSet() || logicalDate <= end)
}

// listBoundingDates returns the dates that bound the timetable. A DAG without a start_date takes its tasks' earliest.
// A DAG without an end_date takes its tasks' latest, if every task has one.
func listBoundingDates(dag *scenario.DAG) (startDates, endDates []*scenario.Date) {
	for i := range dag.Tasks {
		startDates, endDates = append(startDates, dag.Tasks[i].StartDate), append(endDates, dag.Tasks[i].EndDate)
	}
	if dag.StartDate != nil {
		startDates = []*scenario.Date{dag.StartDate}
	}
	if dag.EndDate != nil {
		endDates = []*scenario.Date{dag.EndDate}
	} else if slices.Contains(endDates, nil) {
		endDates = nil
	}
	return slices.DeleteFunc(startDates, func(date *scenario.Date) bool { return date == nil }), endDates
}

func isDynamicDate(date *scenario.Date) bool { return date != nil && date.IsRelative }

// appendDynamicDates appends each of dates that depends on the parse time, unless list has a date with its Base.
func appendDynamicDates(list []*scenario.Date, dates ...*scenario.Date) []*scenario.Date {
	for _, date := range dates {
		hasSameBase := func(other *scenario.Date) bool { return other.Base == date.Base }
		if isDynamicDate(date) && !slices.ContainsFunc(list, hasSameBase) {
			list = append(list, date)
		}
	}
	return list
}
