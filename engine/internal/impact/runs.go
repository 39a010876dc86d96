package impact

import (
	"cmp"

	"github.com/dagtime/dagtime/engine/internal/compare"
	"github.com/dagtime/dagtime/engine/internal/findings"
	"github.com/dagtime/dagtime/engine/internal/message"
	"github.com/dagtime/dagtime/engine/internal/scheduler"
	"github.com/dagtime/dagtime/engine/internal/trial"
	"github.com/dagtime/dagtime/engine/internal/tz"
	"github.com/dagtime/dagtime/engine/scenario"
)

// simulateTransition returns nil, and adds the reason, if the runs before and after the change cannot be compared.
// They also depend on otherKeys.
func (c *dagChange) simulateTransition(otherKeys ...string) *compare.Transition {
	if key := cmp.Or(findUnknownKey(c.before, otherKeys...), findUnknownKey(c.after, otherKeys...)); key != "" {
		c.addNotAnalyzed(message.New("impact.unknown_key", "key", key))
		return nil
	}
	if c.before.Schedule.Kind == scenario.Continuous || c.after.Schedule.Kind == scenario.Continuous {
		if c.before.Schedule.Kind != c.after.Schedule.Kind {
			c.addNotAnalyzed(message.New("impact.continuous"))
		}
		return nil
	}
	t, fieldError := compare.NewTransition(c.yield, c.older.Scenario, c.newer.Scenario, *c.before, *c.after)
	switch {
	case fieldError != nil:
		c.addNotAnalyzed(fieldError.Message)
		return nil
	case !t.IsKnown():
		c.addNotAnalyzed(message.New(
			"compare.upgrade.unknown", "older", c.older.Scenario.Airflow.Name, "newer", c.newer.Scenario.Airflow.Name,
		))
		return nil
	}
	return t
}

// describeDate names the ds of run, or the partition key that it has instead.
func describeDate(run *scheduler.DagRun) message.Message {
	if partition, hasPartition := run.GetPartition(); hasPartition {
		return message.New("impact.partition_key", "key", partition.Key)
	}
	return message.New("impact.ds", "ds", trial.FormatDS(run.LogicalDate))
}

// describeDifference describes the first runs in which the histories of t differ. Either can be nil.
func (c *dagChange) describeDifference(t *compare.Transition, before, after *scheduler.DagRun) message.Message {
	describe := func(instant tz.Instant) message.Message { return c.describeInstant(t.Actual, instant) }
	switch {
	case after == nil:
		return message.New("impact.runs.stop", "when", describe(before.RunAfter))
	case before == nil:
		return message.New("impact.runs.start", "when", describe(after.RunAfter), "date", describeDate(after))
	}
	args := []any{"when", describe(after.RunAfter), "date", describeDate(after), "old_date", describeDate(before)}
	switch {
	case before.RunAfter/tz.Second != after.RunAfter/tz.Second:
		return message.New("impact.runs.moved", append(args, "old_when", describe(before.RunAfter))...)
	case tz.Floor(before.LogicalDate, tz.Day) != tz.Floor(after.LogicalDate, tz.Day), !after.LogicalDate.IsSet():
		return message.New("impact.runs.ds", args...)
	}
	return message.New(
		"impact.runs.logical_date", "when", describe(after.RunAfter), "date", describe(after.LogicalDate),
		"old_date", describe(before.LogicalDate),
	)
}

// findLastingDifference is t.FindDifference, but skips the runs that start at once, and a run that is only lost.
func (c *dagChange) findLastingDifference(t *compare.Transition) (before, after *scheduler.DagRun) {
	before, after = t.FindDifference(t.Actual)
	if before == nil || after == nil {
		return before, after
	}
	if after.RunAfter < c.newer.Scenario.From+tz.Second {
		after = cmp.Or(trial.FindRunAfter(t.Actual, c.newer.Scenario.From+tz.Second), after)
	}
	// For a schedule with the same times, compare runs that are due together.
	nearestRun := trial.FindNearestRun(t.Before, after.RunAfter)
	if nearestRun.RunAfter == after.RunAfter && nearestRun.Interval != after.Interval {
		before = nearestRun
	}
	return before, after
}

// addImmediateRuns reports the runs of h from firstIndex on that are overdue at the change. It returns their number.
func (c *dagChange) addImmediateRuns(h *scheduler.History, firstIndex int) int {
	count := compare.CountImmediateRuns(h, firstIndex, c.newer.Scenario.From)
	if count == 0 {
		return 0
	}
	first, last := h.Runs.At(firstIndex), h.Runs.At(firstIndex+count-1)
	severity := findings.Warning
	if count > scenario.DefaultMaxActiveRuns {
		severity = findings.Error
	}
	titleID := "impact.immediate.title"
	if len(h.Versions) == 1 { // Airflow creates a new DAG paused.
		titleID = "impact.immediate.title_unpause"
	}
	d := c.addDiagnostic("immediate-runs", severity, message.New(titleID, "count", count), message.New(
		"impact.immediate.detail", "count", count, "first", describeDate(&first), "last", describeDate(&last),
		"when", c.describeInstant(h, first.RunAfter),
	))
	if count > 1 && first.Version.Catchup {
		d.Details = append(d.Details, message.New("impact.immediate.catchup"))
	}
	return count
}

// addCutover reports what the change from t.Before to t.Actual starts at once, loses or repeats.
func (c *dagChange) addCutover(t *compare.Transition, lossSeverity findings.Severity) {
	c.addImmediateRuns(t.Actual, t.FirstIndex)
	describe := func(instant tz.Instant) message.Message { return c.describeInstant(t.Actual, instant) }
	if schedulingErrors := t.Actual.SchedulingErrors; len(schedulingErrors) > len(t.Before.SchedulingErrors) {
		c.addDiagnostic("scheduler-stalls", findings.Error, message.New("findings.stalls.title"),
			message.New("impact.stalls", "when", describe(schedulingErrors[0].At)))
	}
	cutover, fieldError := t.AnalyzeCutover()
	if fieldError != nil {
		c.addNotAnalyzed(fieldError.Message)
		return
	}
	if runs := cutover.LostRuns; len(runs) > 0 {
		c.addDiagnostic("lost-run", findings.Error,
			message.New("impact.lost_run.title", "count", len(runs), "when", describe(runs[0])))
	}
	if cutover.Last == nil || cutover.Next == nil {
		return
	}
	boundary := message.New(
		"impact.boundary", "last_when", describe(cutover.Last.RunAfter), "last", describeDate(cutover.Last),
		"next_when", describe(cutover.Next.RunAfter), "next", describeDate(cutover.Next),
	)
	switch dates := cutover.LostDates; {
	case cutover.IsDSLost:
		c.addDiagnostic("lost-date", lossSeverity, message.New(
			"impact.lost_date.title_ds", "count", len(dates), "first", trial.FormatDS(dates[0]),
			"last", trial.FormatDS(dates[len(dates)-1]),
		), boundary)
	case len(dates) > 0:
		c.addDiagnostic("lost-date", lossSeverity,
			message.New("impact.lost_date.title", "count", len(dates), "first", describe(dates[0])))
	}
	if cutover.RepeatsDS {
		c.addDiagnostic("repeated-date", lossSeverity,
			message.New("findings.repeats.title", "ds", trial.FormatDS(cutover.Last.LogicalDate)), boundary)
	}
	lastEnd, nextStart := cutover.Last.Interval.End, cutover.Next.Interval.Start
	if cutover.HasGap {
		c.addDiagnostic("interval-gap", c.getSeverityIfRead(isEndVariable),
			message.New("impact.gap.title", "from", describe(lastEnd), "until", describe(nextStart)))
	}
	if cutover.HasOverlap {
		c.addDiagnostic("interval-overlap", c.getSeverityIfRead(isEndVariable),
			message.New("impact.overlap.title", "from", describe(nextStart), "until", describe(lastEnd)))
	}
}

// addRepeatedRun reports that run, the last that a renamed DAG starts at once, has a ds that the old DAG has processed.
func (c *dagChange) addRepeatedRun(run *scheduler.DagRun) {
	s := trial.IsolateDAG(c.older.Scenario, *c.before)
	s.Until = s.From
	history, fieldError := trial.SimulateDAG(c.yield, s)
	if fieldError != nil || !run.LogicalDate.IsSet() {
		return
	}
	if _, isFound := history.FindRun(run.LogicalDate); isFound {
		c.addDiagnostic("repeated-date", c.getDateSeverity(),
			message.New("impact.renamed.repeats", "dag", c.before.ID, "date", describeDate(run)))
	}
}
