package findings

import (
	"slices"

	"github.com/dagtime/dagtime/engine/internal/message"
	"github.com/dagtime/dagtime/engine/internal/scheduler"
	"github.com/dagtime/dagtime/engine/internal/tz"
	"github.com/dagtime/dagtime/engine/scenario"
)

// listConflictingRuns returns the scheduled runs that were skipped because another run had their logical date.
func listConflictingRuns(h *scheduler.History) (runs []scheduler.DagRun) {
	skipped := h.Skipped()
	for _, span := range skipped.Spans() {
		if span.Reason == scheduler.SkippedDuplicateDate {
			for _, run := range skipped.Window(span.First, span.First+span.Count) {
				runs = append(runs, *run)
			}
		}
	}
	return runs
}

func checkLogicalDateConflict(rc *ruleContext) *Finding {
	if !rc.hasEvent(scenario.Trigger, scenario.Edit, scenario.Backfill) {
		return nil
	}
	h, skipped := rc.History, listConflictingRuns(rc.History)
	if len(skipped) == 0 {
		h = rc.getEventHistory()
		skipped = listConflictingRuns(h)
	}
	if len(skipped) == 0 {
		return nil
	}
	run := &skipped[0]
	conflictingRun, _ := h.FindRun(run.LogicalDate)
	args := []any{
		"when", rc.describeInstant(run.RunAfter), "date", rc.describeInstant(run.LogicalDate),
		"run", getRunID(&conflictingRun),
	}
	f := newFinding(
		Error, message.New("findings.taken.title", "count", len(skipped)),
		message.New("findings.taken.by_hand", args...),
	)
	if len(skipped) == 1 && len(rc.listManualConflicts(h)) == 1 {
		f.Redundant = checkSchedulingErrors(rc) != nil || checkDatesSkippedByManualRun(rc) != nil
	}
	if conflictingRun.Type == scheduler.Scheduled {
		f.Details[0] = message.New("findings.taken.by_edit", args...)
	}
	return f.setRemedies(rc.listTriggerShiftRemedies()...)
}

// listTriggerShiftRemedies returns the remedy that adds a second to each manual logical date that conflicts with a
// scheduled run.
func (rc *ruleContext) listTriggerShiftRemedies() []remedy {
	if !rc.hasEvent(scenario.Trigger) {
		return nil
	}
	isConflicting := map[tz.Instant]bool{}
	for _, run := range append(listConflictingRuns(rc.History), listConflictingRuns(rc.getEventHistory())...) {
		isConflicting[run.LogicalDate] = true
	}
	return []remedy{{label: message.New("findings.fix.nudge"), apply: func(s *scenario.Scenario) {
		for i := range s.Events {
			event := &s.Events[i]
			date := truncateToSecond(scenario.ValueOr(event.LogicalDate, event.At))
			switch {
			case event.DagID != rc.ID || !isConflicting[date]:
			case event.LogicalDate != nil: // Later events identify the run by this date too.
				event.LogicalDate = new(date + tz.Second)
			case event.Action == scenario.Trigger:
				event.At += tz.Second
			}
		}
	}}}
}

func checkSchedulingErrors(rc *ruleContext) *Finding {
	h, schedulingErrors := rc.History, rc.SchedulingErrors
	if len(schedulingErrors) == 0 && rc.hasEvent(scenario.Trigger, scenario.Edit, scenario.Backfill) {
		h = rc.getEventHistory()
		schedulingErrors = slices.DeleteFunc(
			slices.Clone(h.SchedulingErrors),
			func(e scheduler.SchedulingError) bool { return e.Kind != scheduler.TimetableStalls },
		)
	}
	if len(schedulingErrors) == 0 {
		return nil
	}
	firstError := schedulingErrors[0]
	f := newFinding(
		Error, message.New("findings.stalls.title"),
		message.New("findings.stalls.raises", "when", rc.describeInstant(firstError.At)),
	)
	f.Redundant = len(rc.SchedulingErrors) > 0
	switch firstError.Kind {
	case scheduler.RunIDRejected:
		f.Details[0] = message.New("releases.partition_run_id", "when", rc.describeInstant(firstError.At))
	case scheduler.TimetableStalls:
		f.Details[0] = message.New(
			"findings.stalls.taken", "when", rc.describeInstant(firstError.At),
			"date", rc.describeInstant(firstError.LogicalDate),
		)
		f.setRemedies(rc.listTriggerShiftRemedies()...)
		rc.explainStall(f, h, firstError)
	}
	return f
}
