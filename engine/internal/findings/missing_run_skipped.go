package findings

import (
	"sort"

	"github.com/dagtime/dagtime/engine/internal/message"
	"github.com/dagtime/dagtime/engine/internal/scheduler"
	"github.com/dagtime/dagtime/engine/internal/timetable"
	"github.com/dagtime/dagtime/engine/internal/tz"
)

// explainSkipped explains why the interval of run was skipped.
func (rc *ruleContext) explainSkipped(run *scheduler.DagRun) *Explanation {
	explanation := rc.findSkipReason(run)
	if last := rc.getLastVersion(); run.Reason == scheduler.SkippedWithoutCatchup && last.Catchup {
		explanation = rc.explainLateEdit("catchup", last.DeployedAt)
	}
	return rc.addNextRun(explanation, truncateToSecond(run.RunAfter), false)
}

// explainInstant explains an instant at which no run is due.
func (rc *ruleContext) explainInstant(t tz.Instant, isTick bool) *Explanation {
	skipped := rc.Skipped()
	if index := skipped.Search(t); index < skipped.Len() && skipped.At(index).Interval.Start < t {
		run := skipped.At(index)
		explanation := rc.explainSkipped(&run)
		start, end := rc.describeInstant(run.Interval.Start), rc.describeInstant(run.Interval.End)
		explanation.Details = append(
			[]message.Message{message.New("why.inside_interval", "start", start, "end", end)},
			explanation.Details...)
		return explanation
	}
	if rc.isAddedByLateStartDate(t) {
		return rc.addNextRun(rc.explainLateEdit("start_date", rc.getLastVersion().DeployedAt), t, false)
	}
	return rc.addNextRun(rc.findNoRunReason(t, isTick), t, true)
}

// findSkippedByDate returns the skipped interval whose ds, or else whose local logical date, is the date of q, or nil.
func (rc *ruleContext) findSkippedByDate(q RunQuery) *scheduler.DagRun {
	if !q.IsDate {
		return nil
	}
	skipped, date := rc.Skipped(), rc.displayZone.ToWall(q.At).TruncateToDay()
	for _, z := range []*tz.Zone{tz.UTC, rc.displayZone} {
		index := sort.Search(skipped.Len(), func(i int) bool { return z.ToWall(skipped.At(i).LogicalDate) >= date })
		if index < skipped.Len() && z.ToWall(skipped.At(index).LogicalDate).TruncateToDay() == date {
			return new(skipped.At(index))
		}
	}
	return nil
}

// isAddedByLateStartDate reports whether no run covers t although a later edit moves start_date before it.
func (rc *ruleContext) isAddedByLateStartDate(t tz.Instant) bool {
	previous, last := rc.VersionAt(t), rc.getLastVersion()
	formerRestriction, restriction := previous.RestrictionAt(previous.DeployedAt), last.RestrictionAt(last.DeployedAt)
	if previous == last || t < restriction.Earliest || restriction.Earliest >= formerRestriction.Earliest {
		return false
	}
	formerRestriction.Catchup = true
	first := previous.Timetable.NextDagRunInfo(timetable.None, formerRestriction)
	index := rc.Runs.Search(t)
	isCovered := index < rc.Runs.Len() && rc.Runs.At(index).Interval.Start < t
	return first.Outcome == timetable.Planned && t <= first.Start && !isCovered
}

func (rc *ruleContext) explainLateEdit(key string, editedAt tz.Instant) *Explanation {
	detail := message.New("why.late_edit_detail", "key", key, "when", rc.describeInstant(editedAt))
	return newExplanation(message.New("why.late_edit"), detail)
}

func (rc *ruleContext) findSkipReason(run *scheduler.DagRun) *Explanation {
	blocker := rc.findRunBlocker(run)
	switch {
	case run.Reason == scheduler.SkippedDuplicateDate:
		conflictingRun, _ := rc.FindRun(run.LogicalDate)
		return newExplanation(
			message.New("why.date_taken"),
			message.New(
				"why.date_taken_detail", "date", rc.describeInstant(run.LogicalDate), "run", getRunID(&conflictingRun),
			),
		)
	case run.Reason == scheduler.SkippedAfterManualRun:
		return newExplanation(
			message.New("lookup.skipped_after_manual_run"), message.New("why.after_manual_run_detail"),
		)
	case hasDynamicStartDate(run.Version) && (blocker == nil || run.Reason == scheduler.SkippedByDynamicStart):
		return rc.explainDynamicStartDate(run.Version)
	}
	if z := run.Version.Schedule.Timezone; blocker == nil && z != nil {
		transition := z.FindNextTransition(run.GetPlannedInterval().Start - tz.Hour)
		if transition.At <= run.RunAfter+tz.Hour {
			return newExplanation(
				message.New("why.clock_change"),
				message.New(
					selectMessageID("why.clock_change_detail", run), "when", rc.describeInstantIn(z, transition.At),
					"ds", formatDS(run),
				),
			)
		}
	}
	explanation := newExplanation(message.New("why.skipped"))
	if blocker != nil {
		explanation.Details = blocker.Details
	}
	explanation.addDetail(message.New(selectMessageID("why.skipped_detail", run), "ds", formatDS(run)))
	return explanation
}
