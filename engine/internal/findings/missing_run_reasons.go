package findings

import (
	"github.com/dagtime/dagtime/engine/internal/explain"
	"slices"

	"github.com/dagtime/dagtime/engine/internal/input"
	"github.com/dagtime/dagtime/engine/internal/message"
	"github.com/dagtime/dagtime/engine/internal/scheduler"
	"github.com/dagtime/dagtime/engine/internal/timetable"
	"github.com/dagtime/dagtime/engine/internal/tz"
	"github.com/dagtime/dagtime/engine/scenario"
)

// findBlocker returns the condition that prevents the creation of any run at t, or nil.
func (rc *ruleContext) findBlocker(t tz.Instant) *Explanation {
	if rc.isAssumed(t + 1) {
		return nil
	}
	if t < rc.scenario.From {
		return newExplanation(
			message.New("why.before_switch_on"),
			message.New("why.before_switch_on_detail", "when", rc.describeInstant(rc.scenario.From)),
		)
	}
	for _, drain := range rc.Drains {
		if drain.From <= t && t < drain.Until {
			return newExplanation(
				message.New("why.draining"), message.New("why.draining_detail", "from", rc.describeInstant(drain.From)),
			)
		}
	}
	for _, pause := range rc.Pauses {
		if pause.From <= t && pause.Until == tz.MaxInstant {
			return newExplanation(
				message.New("why.paused"), message.New("why.paused_for_good", "from", rc.describeInstant(pause.From)),
			)
		}
		if pause.From <= t && t < pause.Until {
			return newExplanation(
				message.New("why.paused"),
				message.New(
					"why.paused_between", "from", rc.describeInstant(pause.From),
					"until", rc.describeInstant(pause.Until),
				),
			)
		}
	}
	switch wait := rc.sim.SnapshotAt(t).CheckMaxActiveRuns(rc.History); {
	case wait.Kind == "":
		return nil
	case wait.BlockingRun == nil:
		return newExplanation(message.New("why.held"), message.New("why.held_at_limit", "limit", wait.Limit))
	default:
		return newExplanation(
			message.New("why.held"), message.New("why.held_by", "limit", wait.Limit, "run", getRunID(wait.BlockingRun)),
		)
	}
}

// findRunBlocker returns the condition that prevented the creation of run when it was due, or nil.
func (rc *ruleContext) findRunBlocker(run *scheduler.DagRun) *Explanation {
	due := truncateToSecond(run.RunAfter)
	blocker := rc.findBlocker(due)
	if since := run.Version.DeployedAt; blocker == nil && since > due && run.Type == scheduler.Scheduled {
		return newExplanation(
			message.New("why.before_edit"), message.New("why.before_edit_detail", "when", rc.describeInstant(since)),
		)
	}
	return blocker
}

// addRunStart appends to explanation the start time of the run at index.
func (rc *ruleContext) addRunStart(explanation *Explanation, index int) {
	run := rc.Runs.At(index)
	args := []any{
		"run", getRunID(&run), "when", rc.describeInstant(max(run.StartedAt, run.RunAfter)),
		"due", rc.describeInstant(run.RunAfter), "ds", formatDS(&run),
	}
	sentence := message.New("why.run_starts", args...)
	switch {
	case !run.StartedAt.IsSet():
		sentence = message.New("why.run_waits", "run", getRunID(&run), "until", rc.describeInstant(rc.scenario.Until))
	case !run.LogicalDate.IsSet():
		sentence = message.New("why.run_starts_without_ds", args...)
	case run.StartedAt > run.RunAfter:
		sentence = message.New("why.run_starts_late", args...)
	}
	explanation.Details, explanation.RunIndex = append(explanation.Details, sentence), index
}

func (rc *ruleContext) explainRun(index int) *Explanation {
	run, explanation := rc.Runs.At(index), newExplanation(message.New("why.runs"))
	due := truncateToSecond(run.RunAfter)
	switch blocker := rc.findRunBlocker(&run); {
	case run.AttemptAt(due).StartedAt == due:
	case run.Type == scheduler.Backfill && run.CreatedAt > due:
		explanation = rc.findNoRunReason(due, true)
	case blocker != nil:
		explanation = blocker
	case run.Version.Schedule.AssetMode == scenario.AssetAndTime && run.Type == scheduler.Scheduled:
		explanation = newExplanation(
			message.New("why.runs_later"), explain.DescribeAssetCondition(run.Version.Schedule),
		)
	case run.LogicalDate > due:
		explanation = newExplanation(
			message.New("why.runs_later"), message.New("why.date_to_come", "date", rc.describeInstant(run.LogicalDate)),
		)
	default:
		explanation.Reason = message.New("why.runs_later")
	}
	rc.addRunStart(explanation, index)
	return explanation
}

func (rc *ruleContext) explainDynamicStartDate(dagVersion *scheduler.DagVersion) *Explanation {
	date := input.FormatDate(*dagVersion.DAG.StartDate)
	return newExplanation(message.New("why.moving_start"), message.New("why.moving_start_detail", "date", date))
}

// findNoRunReason explains an instant t at which no run was due, not even a skipped one.
func (rc *ruleContext) findNoRunReason(t tz.Instant, isTick bool) *Explanation {
	dagVersion := rc.VersionAt(t)
	restriction := dagVersion.RestrictionAt(dagVersion.DeployedAt)
	restriction.Catchup = true
	first := dagVersion.Timetable.NextDagRunInfo(timetable.None, restriction)
	switch kind, blocker := dagVersion.Schedule.Kind, rc.findBlocker(t); {
	case kind == scenario.NoSchedule:
		return newExplanation(message.New("why.no_schedule"), message.New("why.no_schedule_detail"))
	case kind == scenario.AssetTriggered && blocker == nil && dagVersion.Schedule.AssetCondition != nil:
		return newExplanation(message.New("why.no_schedule"), explain.DescribeAssetCondition(dagVersion.Schedule))
	case kind == scenario.AssetTriggered && blocker == nil:
		return newExplanation(
			message.New("why.no_schedule"), message.New("why.assets_detail", "assets", dagVersion.Schedule.Assets),
		)
	case t < restriction.Earliest:
		return newExplanation(
			message.New("why.before_start"),
			message.New("why.before_start_detail", "start", rc.describeInstant(restriction.Earliest)),
		)
	case restriction.Latest.IsSet() && t > restriction.Latest &&
		rc.NextRunInfo.Outcome == timetable.PastEndDate && !rc.isScheduledFrom(t):
		return newExplanation(
			message.New("why.after_end"),
			message.New("why.after_end_detail", "end", rc.describeInstant(restriction.Latest)),
		)
	case hasDataIntervals(dagVersion) && first.Outcome == timetable.Planned && t < first.End &&
		dagVersion == rc.Versions[0]:
		return newExplanation(
			message.New("why.not_over"),
			message.New(
				"why.not_over_detail", "start", rc.describeInstant(first.Start), "end", rc.describeInstant(first.End),
			),
		)
	case blocker != nil:
		return blocker
	case !isTick:
		return rc.explainNonTick(t)
	case len(rc.SchedulingErrors) > 0 && rc.SchedulingErrors[0].At <= t:
		return newExplanation(message.New("findings.stalls.title"), checkSchedulingErrors(rc).Details...)
	case dagVersion.Schedule.AssetMode == scenario.AssetAndTime:
		return newExplanation(message.New("assets.not_updated"), explain.DescribeAssetCondition(dagVersion.Schedule))
	case hasDynamicStartDate(dagVersion):
		return rc.explainDynamicStartDate(dagVersion)
	case dagVersion != rc.Versions[0] && hasDataIntervals(dagVersion):
		return newExplanation(
			message.New("why.not_over"),
			message.New("why.not_over_since_edit", "when", rc.describeInstant(dagVersion.DeployedAt)),
		)
	}
	return newExplanation(message.New("why.not_planned"))
}

// isScheduledFrom reports whether a scheduled run is due at t or later.
func (rc *ruleContext) isScheduledFrom(t tz.Instant) bool {
	startIndex := rc.Runs.Search(t)
	return slices.ContainsFunc(
		rc.Runs.Spans(),
		func(span scheduler.Span) bool { return isScheduled(span.Reason) && span.First+span.Count > startIndex },
	)
}

func (rc *ruleContext) explainNonTick(t tz.Instant) *Explanation {
	explanation := newExplanation(message.New("why.not_a_tick"))
	switch before, after := rc.findAdjacentTicks(t); {
	case before.IsSet() && after.IsSet():
		explanation.addDetail(

			message.New("why.ticks_around", "before", rc.describeInstant(before), "after", rc.describeInstant(after)),
		)
	case before.IsSet():
		explanation.addDetail(message.New("why.last_tick", "when", rc.describeInstant(before)))
	case after.IsSet():
		explanation.addDetail(message.New("why.first_tick", "when", rc.describeInstant(after)))
	default:
		explanation.addDetail(message.New("why.no_ticks"))
	}
	if schedule := rc.VersionAt(t).Schedule; schedule.Timezone != nil && schedule.Timezone != rc.displayZone {
		explanation.addDetail(message.New("why.other_zone", "zone", schedule.Timezone.Name()))
	}
	return explanation
}

// addNextRun appends to explanation the first run that is due at or after t, and returns it.
func (rc *ruleContext) addNextRun(explanation *Explanation, t tz.Instant, mayBeCovered bool) *Explanation {
	index := rc.Runs.Search(t)
	if index == rc.Runs.Len() {
		return explanation
	}
	switch run := rc.Runs.At(index); {
	case !run.StartedAt.IsSet() || !run.LogicalDate.IsSet():
		return explanation
	case mayBeCovered && run.Type == scheduler.Scheduled && run.Interval.Start <= t && t < run.Interval.End:
		explanation.addDetail(
			message.New("why.covered_by", "when", rc.describeInstant(run.StartedAt), "ds", formatDS(&run)),
		)
	default:
		explanation.addDetail(
			message.New(
				selectMessageID("why.next_run", &run), "when", rc.describeInstant(run.StartedAt), "ds", formatDS(&run),
			),
		)
	}
	explanation.RunIndex = index
	return explanation
}
