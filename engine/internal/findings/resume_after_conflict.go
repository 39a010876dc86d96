package findings

import (
	"slices"

	"github.com/dagtime/dagtime/engine/internal/message"
	"github.com/dagtime/dagtime/engine/internal/scheduler"
	"github.com/dagtime/dagtime/engine/internal/tz"
	"github.com/dagtime/dagtime/engine/scenario"
)

// manualConflict is a scheduled run that was not created because manualRun had its logical date.
type manualConflict struct{ skippedRun, manualRun scheduler.DagRun }

// listManualConflicts returns the conflicts after which the scheduler planned from a manual run's data interval.
func (rc *ruleContext) listManualConflicts(h *scheduler.History) (conflicts []manualConflict) {
	if !rc.scenario.Airflow.ResumesAfterConflictingRun {
		return nil
	}
	for _, skippedRun := range listConflictingRuns(h) {
		run, found := h.FindRun(skippedRun.LogicalDate)
		if found && run.Reason == scheduler.Triggered {
			conflicts = append(conflicts, manualConflict{skippedRun, run})
		}
	}
	return conflicts
}

func (rc *ruleContext) describeManualConflict(conflict *manualConflict) message.Message {
	return message.New(
		"findings.resume.cause", "version", rc.scenario.Airflow.Name, "run", getRunID(&conflict.manualRun),
		"date", rc.describeInstant(conflict.manualRun.LogicalDate),
	)
}

// explainStall adds the cause of stall to f if it is a manual run or the empty first interval of @continuous.
func (rc *ruleContext) explainStall(f *Finding, h *scheduler.History, stall scheduler.SchedulingError) {
	if !rc.scenario.Airflow.ResumesAfterConflictingRun {
		return
	}
	dagVersion := h.VersionAt(stall.At)
	if dagVersion.Schedule.Kind == scenario.Continuous {
		f.Title, f.Redundant = message.New("findings.resume.continuous_title"), false
		f.Details = []message.Message{message.New("findings.resume.continuous", "version", rc.scenario.Airflow.Name)}
		zone := rc.displayZone
		f.setRemedies(rc.newStartDateRemedy(zone.ToInstant(zone.ToWall(rc.scenario.From - tz.Day).TruncateToDay())))
		return
	}
	for _, conflict := range slices.Backward(rc.listManualConflicts(h)) {
		if conflict.skippedRun.RunAfter > stall.At || conflict.skippedRun.LogicalDate < stall.LogicalDate {
			continue
		}
		f.Redundant = false
		f.Details = []message.Message{rc.describeManualConflict(&conflict), message.New("findings.resume.stall")}
		if dagVersion.Catchup {
			f.addDetail(message.New("findings.resume.stall_recovery"))
		}
		return
	}
}

// checkDatesSkippedByManualRun reports logical dates that get no run despite catchup, because the scheduler continued
// from the later data interval of a manual run.
func checkDatesSkippedByManualRun(rc *ruleContext) *Finding {
	if !rc.scenario.Airflow.ResumesAfterConflictingRun || !rc.hasEvent(scenario.Trigger) {
		return nil
	}
	for _, h := range []*scheduler.History{rc.History, rc.getEventHistory()} {
		firstDate, count := findDatesSkippedByManualRun(h)
		for _, conflict := range slices.Backward(rc.listManualConflicts(h)) {
			if count == 0 || conflict.skippedRun.LogicalDate > firstDate {
				continue
			}
			f := newFinding(
				Error, message.New("findings.resume.skips_title"), rc.describeManualConflict(&conflict),
				message.New("findings.resume.skips", "count", count, "first", rc.describeInstant(firstDate)),
			)
			return f.setRemedies(rc.listTriggerShiftRemedies()...)
		}
	}
	return nil
}

func findDatesSkippedByManualRun(h *scheduler.History) (firstDate tz.Instant, count int) {
	skipped := h.Skipped()
	for _, span := range skipped.Spans() {
		if span.Reason != scheduler.SkippedAfterManualRun {
			continue
		}
		if count == 0 {
			firstDate = skipped.At(span.First).LogicalDate
		}
		count += span.Count
	}
	return firstDate, count
}
