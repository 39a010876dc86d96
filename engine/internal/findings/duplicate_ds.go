package findings

import (
	"slices"

	"github.com/dagtime/dagtime/engine/internal/cron"
	"github.com/dagtime/dagtime/engine/internal/message"
	"github.com/dagtime/dagtime/engine/internal/scheduler"
	"github.com/dagtime/dagtime/engine/internal/trial"
	"github.com/dagtime/dagtime/engine/internal/tz"
	"github.com/dagtime/dagtime/engine/scenario"
)

// isAtMostDaily reports whether dagVersion has at most one run per day. For several cron expressions or an events
// timetable, it inspects the simulated runs.
func (rc *ruleContext) isAtMostDaily(dagVersion *scheduler.DagVersion) bool {
	schedule := dagVersion.Schedule
	switch {
	case hasDelta(dagVersion):
		return schedule.Delta.Months > 0 || schedule.Delta.Length >= tz.Day
	case slices.ContainsFunc(schedule.Crons, func(e *cron.Expression) bool { return e.CountTicksPerDay() > 1 }):
		return false
	case len(schedule.Crons) == 1:
		return true
	case len(schedule.Crons) == 0 && schedule.Kind != scenario.EventsTimetable:
		return false
	}
	last, runs := tz.MinWall, rc.getScheduleHistory().Runs
	start, end := runs.Search(dagVersion.DeployedAt-trial.Year), runs.Search(dagVersion.DeployedAt+trial.Year)
	for _, run := range runs.Window(start, end) {
		day := rc.displayZone.ToWall(run.RunAfter).TruncateToDay()
		if run.Version.DeployedAt == dagVersion.DeployedAt && day == last {
			return false
		}
		last = day
	}
	return true
}

func checkDuplicateDS(rc *ruleContext) *Finding {
	if rc.getDAG().IsImported() && !rc.mayUseDS() {
		return nil
	}
	isSubdaily := func(dagVersion *scheduler.DagVersion) bool { return !rc.isAtMostDaily(dagVersion) }
	if slices.ContainsFunc(rc.Versions, isSubdaily) {
		return nil
	}
	for h := range rc.iterateHistories {
		indexByDay := map[tz.Instant]int{}
		startIndex := max(h.FirstIndex, h.Runs.Search(rc.scenario.From)-maxDays/2)
		for index, run := range h.Runs.Window(startIndex, startIndex+maxDays) {
			if !isScheduled(run.Reason) || !run.LogicalDate.IsSet() {
				continue
			}
			day := tz.Floor(run.LogicalDate, tz.Day)
			if firstIndex, isDuplicate := indexByDay[day]; isDuplicate {
				return rc.describeDuplicateDS(new(h.Runs.At(firstIndex)), run)
			}
			indexByDay[day] = index
		}
	}
	return nil
}

func (rc *ruleContext) describeDuplicateDS(first, second *scheduler.DagRun) *Finding {
	f := newFinding(
		Warning,
		message.New("findings.repeats.title", "ds", formatDS(first)),
		message.New(
			"findings.repeats.detail", "first", rc.describeInstant(first.RunAfter),
			"second", rc.describeInstant(second.RunAfter),
		),
	)
	if !rc.mayUseDS() {
		f.Severity = Note
	}
	z := second.Version.Schedule.Timezone
	switch {
	case first.Version != second.Version:
		f.addDetail(message.New("findings.repeats.by_edit", "when", rc.describeInstant(second.Version.DeployedAt)))
	case z != nil && z.FindPeriod(first.LogicalDate).Offset != z.FindPeriod(second.LogicalDate).Offset:
		f.addDetail(message.New("findings.repeats.by_clocks"))
		f.setRemedies(rc.listHourRemedies(second.Version)...)
	}
	return f
}
