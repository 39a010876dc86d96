// Package explain describes a finished simulation. It reads all results from simulations and duplicates no scheduler
// rule.
package explain

import (
	"cmp"

	"github.com/dagtime/dagtime/engine/internal/input"
	"github.com/dagtime/dagtime/engine/internal/message"
	"github.com/dagtime/dagtime/engine/internal/scheduler"
	"github.com/dagtime/dagtime/engine/internal/timetable"
	"github.com/dagtime/dagtime/engine/internal/tz"
	"github.com/dagtime/dagtime/engine/scenario"
)

// Headline answers "when does this DAG run, and for which dates?" in a few sentences.
type Headline struct {
	Answer []message.Message
	// Reasons explain Answer. Warnings describe unexpected behavior.
	Reasons, Warnings []message.Message
	Caveats           Caveats
	// RunIndex is the index of the last run that Answer mentions, or -1.
	RunIndex int
}

// DisplayTimezone returns the timezone in which to format a DAG's times: the one that its source specifies.
func DisplayTimezone(history *scheduler.History) *tz.Zone {
	first := history.Versions[0]
	return cmp.Or(first.DAG.Timezone, first.Schedule.Timezone, first.Zone)
}

// NewHeadline summarizes one DAG of a finished simulation.
func NewHeadline(sim *scheduler.Simulation, history *scheduler.History) Headline {
	r := newInitialRuns(sim, history)
	h := Headline{RunIndex: r.selectRunIndex(), Warnings: r.listWarnings(), Caveats: NewCaveats(history)}
	if r.unpausedAt == tz.MaxInstant {
		h.Answer, h.Reasons = []message.Message{message.New("headline.always_paused")}, r.describeLatestRun()
		if r.IsAlreadyRunning() {
			h.Answer[0] = message.New("headline.paused_running")
		}
		return h
	}
	if r.unpausedAt > r.scenario.From {
		h.Answer = append(h.Answer, message.New("headline.paused_until", "when", r.formatInstant(r.unpausedAt)))
	}
	if r.overdueCount > 0 {
		h.Answer = append(h.Answer, r.describeOverdueRuns())
	}
	switch {
	case r.firstOnTime < 0 && r.IsAlreadyRunning():
		h.Answer = append(h.Answer, r.describeNoNextRun())
	case r.firstOnTime < 0:
		h.Answer = append(h.Answer, r.explainNoOnTimeRun())
	case r.IsAlreadyRunning():
		h.Answer = append(h.Answer, r.describeNextRun())
	case r.runs.At(r.firstOnTime).RunAfter == r.unpausedAt:
		h.Answer = append(h.Answer, r.describeRun("headline.on_the_tick", r.firstOnTime))
	case r.runs.At(r.firstOnTime).Version.Schedule.Kind == scenario.Once:
		h.Answer = append(h.Answer, r.describeRun("headline.only_run", r.firstOnTime))
	case r.firstOnTime == 0:
		h.Answer = append(h.Answer, r.describeRun("headline.first_run", r.firstOnTime))
	default:
		h.Answer = append(h.Answer, r.describeRun("headline.first_on_time", r.firstOnTime))
	}
	if h.RunIndex >= 0 && h.RunIndex == r.firstUnscheduled {
		id := "headline.first_triggered"
		run := r.runs.At(h.RunIndex)
		if _, hasPartition := run.GetPartition(); !hasPartition && formatDS(run) == "" {
			id = "headline.first_triggered_without_ds"
		}
		h.Answer = append(h.Answer, r.describeRun(id, h.RunIndex))
	}
	h.Reasons = append(r.describeLatestRun(), r.listReasons()...)
	return h
}

func (r *initialRuns) describeOverdueRuns() message.Message {
	first, last := r.runs.At(r.firstOverdue), r.runs.At(r.lastOverdue)
	id := "headline.at_once"
	next := last.Version.Timetable.NextDagRunInfo(last.GetPlannedInterval(), last.Version.RestrictionAt(r.unpausedAt))
	switch {
	case r.firstOnTime < 0 && r.AtMaxActiveRuns && next.Outcome == timetable.Planned && last.RunAfter < next.End &&
		next.End <= r.unpausedAt:
		id = "headline.at_least_due"
	case !last.AttemptAt(r.unpausedAt).StartedAt.IsSet():
		id = "headline.due_at_once"
	case r.overdueCount == 1 && last.Reason == scheduler.Late && last.Version.Schedule.Kind != scenario.Once &&
		!last.Version.Catchup:
		return newRunMessage("headline.late_without_catchup", r.formatInstant(r.unpausedAt), first)
	case r.overdueCount == 1:
		return newRunMessage("headline.one_at_once", r.formatInstant(r.unpausedAt), first)
	}
	return message.New(id, "count", r.overdueCount, "when", r.formatInstant(r.unpausedAt))
}

// explainNoOnTimeRun returns the reason why the simulation has no run that started on time.
func (r *initialRuns) explainNoOnTimeRun() message.Message {
	d := r.Versions[len(r.Versions)-1]
	until, hasRun := r.formatInstant(r.scenario.Until), r.overdueCount > 0 || r.findLastPastRun() >= 0
	selectID := func(withRunsID, withoutRunsID string) string {
		if hasRun {
			return withRunsID
		}
		return withoutRunsID
	}
	if d.DAG.HasUnknownSchedule() {
		return message.New("headline.unknown_schedule")
	}
	firstPlan := d.Timetable.NextDagRunInfo(timetable.None, d.RestrictionAt(d.DeployedAt))
	switch {
	case d.Schedule.Kind == scenario.NoSchedule:
		return message.New(selectID("headline.no_more", "headline.no_schedule"))
	case d.Schedule.Kind == scenario.AssetTriggered && d.Schedule.AssetCondition != nil,
		d.Schedule.AssetMode == scenario.AssetAndTime && r.NextRunInfo.Outcome == timetable.Planned &&
			r.NextRunInfo.End <= r.scenario.Until && !r.IsPausedAt(r.scenario.Until):
		return DescribeAssetCondition(d.Schedule)
	case d.Schedule.Kind == scenario.AssetTriggered:
		return message.New("headline.assets", "assets", d.Schedule.Assets, "count", len(d.Schedule.Assets))
	case d.Schedule.Kind == scenario.Continuous && r.runs.Len() > 0 && len(r.SchedulingErrors) == 0:
		return message.New("headline.continuous")
	case len(r.SchedulingErrors) > 0 || r.NextRunInfo.Outcome == timetable.Raises:
		return message.New("headline.stuck")
	case r.NextRunInfo.Outcome == timetable.PastEndDate:
		return message.New(selectID("headline.ended", "headline.ends_first"))
	case r.NextRunInfo.Outcome == timetable.NoTick:
		return message.New(selectID("headline.no_more", "headline.no_tick"))
	case r.NextRunInfo.Outcome == timetable.Exhausted:
		return message.New(selectID("headline.no_more", "headline.exhausted"))
	case len(r.Pauses) > 0 && r.Pauses[len(r.Pauses)-1].Until == tz.MaxInstant:
		return message.New("headline.paused_first", "when", r.formatInstant(r.Pauses[len(r.Pauses)-1].From))
	case d.HasDynamicBounds() && r.runs.Len() == 0 && firstPlan.Outcome == timetable.Planned &&
		firstPlan.End <= r.scenario.Until:
		if start := d.DAG.StartDate; start != nil && start.Base != scenario.UTCMidnight {
			return message.New("headline.moving_start_written", "source", input.FormatDate(*start))
		}
		return message.New("headline.moving_start")
	case r.AtMaxActiveRuns || r.NextRunInfo.End <= r.scenario.Until || d.HasDynamicBounds():
		return message.New("headline.none_on_time", "until", until)
	}
	return message.New("headline.after_until", "until", until, "when", r.formatInstant(r.NextRunInfo.End))
}

func (r *initialRuns) listReasons() (reasons []message.Message) {
	first := r.Versions[0]
	// Without an on-time run, the answer describes an AssetAndTimeSchedule.
	if mode := first.Schedule.AssetMode; mode == scenario.AssetOrTime || mode != "" && r.firstOnTime >= 0 {
		reasons = append(reasons, DescribeAssetCondition(first.Schedule))
	}
	if start := first.RestrictionAt(r.unpausedAt).Earliest; start > r.unpausedAt && !first.HasDynamicBounds() &&
		r.firstOnTime >= 0 {
		reasons = append(reasons, message.New("headline.future_start", "when", r.formatInstant(start)))
	}
	index := r.selectRunIndex()
	if index < 0 {
		return reasons
	}
	switch run := r.runs.At(index); {
	case run.Type != scheduler.Scheduled:
		return reasons
	case run.Version.IsPartitioned():
		return append(reasons, message.New("headline.partitioned"))
	case run.Version.Schedule.Kind == scenario.Once:
		return append(reasons, message.New("headline.ds_is_start_date"))
	case run.Version.Schedule.Kind == scenario.Continuous && len(r.SchedulingErrors) > 0:
		return reasons
	case run.Version.Schedule.Kind == scenario.Continuous && r.firstOnTime >= 0:
		return append(reasons, message.New("headline.continuous"))
	case run.LogicalDate < run.RunAfter:
		return append(reasons, message.New("headline.ds_is_interval_start"))
	}
	return append(reasons, message.New("headline.ds_is_due_date"))
}

func (r *initialRuns) listWarnings() (warnings []message.Message) {
	if len(r.SchedulingErrors) > 0 {
		schedulingError, id := r.SchedulingErrors[0], "headline.raises"
		switch schedulingError.Kind {
		case scheduler.TimetableStalls:
			id = "headline.stalls"
		case scheduler.RunIDRejected:
			id = "releases.partition_run_id"
		}
		warnings = append(warnings,
			message.New(id, "when", r.formatInstant(schedulingError.At), "date", schedulingError.LogicalDate.String()))
	}
	for _, pause := range r.Pauses {
		if pause.Cause == scheduler.PausedByFailures {
			limit := r.VersionAt(pause.From).DAG.MaxConsecutiveFailedDagRuns
			pausedAt := r.formatInstant(pause.From)
			warnings = append(warnings, message.New("headline.auto_paused", "when", pausedAt, "count", limit))
			break
		}
	}
	d := r.Versions[0]
	if d.DAG.Schedule.Kind == scenario.CronSchedule && d.Zone != r.zone && !d.DAG.HasUnknownSchedule() {
		id := "headline.zone_needs_start_date"
		if d.DAG.StartDate != nil {
			id = "headline.zone_lost_to_days_ago"
		}
		warnings = append(warnings, message.New(id, "chosen", r.zone.Name(), "zone", d.Zone.Name()))
	}
	return warnings
}
