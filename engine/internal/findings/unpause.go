package findings

import (
	"slices"

	"github.com/dagtime/dagtime/engine/internal/message"
	"github.com/dagtime/dagtime/engine/internal/scheduler"
	"github.com/dagtime/dagtime/engine/internal/timetable"
	"github.com/dagtime/dagtime/engine/internal/tz"
	"github.com/dagtime/dagtime/engine/scenario"
)

// findStartDateAfter returns the start_date that makes the successor of run the first run.
func findStartDateAfter(run *scheduler.DagRun) (start tz.Instant, exists bool) {
	restriction := run.Version.RestrictionAt(run.CreatedAt)
	restriction.Catchup = true
	nextRun := run.Version.Timetable.NextDagRunInfo(run.GetPlannedInterval(), restriction)
	start = nextRun.End
	if hasDataIntervals(run.Version) {
		start = nextRun.Start
	}
	return start, nextRun.Outcome == timetable.Planned
}

func isUnpause(h *scheduler.History, t tz.Instant) bool {
	return slices.ContainsFunc(h.Pauses, func(p scheduler.Pause) bool { return p.Until == t })
}

func isDeployOrUnpause(h *scheduler.History, t tz.Instant) bool {
	return h.VersionAt(t).DeployedAt == t || isUnpause(h, t)
}

// startsOnUnpause reports whether run was created, with catchup off, only because of a deploy or unpause at that
// instant.
func startsOnUnpause(h *scheduler.History, run *scheduler.DagRun) bool {
	dagVersion := h.VersionAt(run.CreatedAt)
	if dagVersion.Catchup || dagVersion.Schedule.Kind == scenario.Once || !isDeployOrUnpause(h, run.CreatedAt) {
		return false
	}
	// DeltaTriggerTimetable uses the current time as its first tick.
	usesCurrentTime := dagVersion.Schedule.Kind == scenario.DeltaTriggerTimetable &&
		run.RunAfter != truncateToSecond(run.RunAfter)
	return run.Reason == scheduler.Late || run.Reason == scheduler.OnTime && usesCurrentTime
}

func checkRunOnUnpause(rc *ruleContext) *Finding {
	var runs []scheduler.DagRun // The last run of each deploy or unpause.
	for _, span := range rc.Runs.Spans() {
		if span.IsPast {
			continue
		}
		run := rc.Runs.At(span.First)
		if span.Reason == scheduler.Late {
			run = rc.Runs.At(span.First + span.Count - 1)
		}
		if startsOnUnpause(rc.History, &run) && !rc.isAssumed(run.CreatedAt) {
			runs = append(
				slices.DeleteFunc(runs, func(other scheduler.DagRun) bool { return other.CreatedAt == run.CreatedAt }),
				run,
			)
		}
	}
	if len(runs) == 0 {
		return nil
	}
	run := &runs[0]
	index := slices.IndexFunc(runs, func(r scheduler.DagRun) bool { return isUnpause(rc.History, r.CreatedAt) })
	if index >= 0 {
		run = &runs[index] // The headline already reports the first deploy.
	}
	f := newFinding(
		Note,
		message.New("findings.switch_on.title"),
		message.New(
			selectMessageID("findings.switch_on.detail", run), "when", rc.describeInstant(run.CreatedAt),
			"due", rc.describeInstant(run.RunAfter), "ds", formatDS(run),
		),
	)
	if isUnpause(rc.History, run.CreatedAt) {
		f.Severity, f.Title = Warning, message.New("findings.switch_on.title_unpause")
	}
	if run.Version.Schedule.Kind == scenario.DeltaTriggerTimetable {
		f.Details[0] = message.New("findings.switch_on.detail_delta", "when", rc.describeInstant(run.CreatedAt))
	}
	return f.setRemedies(rc.listLaterStartRemedies(runs)...)
}

// listLaterStartRemedies returns the remedy that moves start_date past each of runs: in the DAG's definition for the
// first deploy, and by an edit event for a later instant.
func (rc *ruleContext) listLaterStartRemedies(runs []scheduler.DagRun) []remedy {
	startTimes := make([]tz.Instant, len(runs))
	for i := range runs {
		last := runs[i]
		// If the deploy or unpause is on a tick, the run of that tick starts at the same instant.
		for _, run := range rc.Runs.Window(rc.Runs.Search(last.CreatedAt), rc.Runs.Search(last.CreatedAt+tz.Second)) {
			if run.Reason == scheduler.OnTime {
				last = *run
			}
		}
		var exists bool
		startTimes[i], exists = findStartDateAfter(&last)
		if !exists {
			return nil
		}
	}
	isInitialRun := func(run *scheduler.DagRun) bool {
		first := rc.Runs.At(0)
		return run.Version == rc.Versions[0] && first.CreatedAt == run.CreatedAt
	}
	label := message.New("findings.fix.start_date_each")
	if len(runs) == 1 && isInitialRun(&runs[0]) {
		label = message.New("findings.fix.start_date", "when", rc.describeInstant(startTimes[0]))
	}
	change := func(s *scenario.Scenario) {
		for i := range runs {
			if isInitialRun(&runs[i]) {
				rc.newStartDateSetter(startTimes[i])(s.FindDAG(rc.ID))
			} else {
				rc.appendEditEvent(s, runs[i].CreatedAt, rc.newStartDateSetter(startTimes[i]), "start_date")
			}
		}
	}
	return []remedy{{label: label, apply: change, postcondition: rc.keepsOnTimeRuns}}
}
