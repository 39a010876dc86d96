package findings

import (
	"slices"
	"sort"
	"sync"

	"github.com/dagtime/dagtime/engine/internal/message"
	"github.com/dagtime/dagtime/engine/internal/rewrite"
	"github.com/dagtime/dagtime/engine/internal/scheduler"
	"github.com/dagtime/dagtime/engine/internal/trial"
	"github.com/dagtime/dagtime/engine/internal/tz"
	"github.com/dagtime/dagtime/engine/scenario"
)

// maxDays limits the number of days of runs that a rule iterates over.
const maxDays = 4_000

// findNextDayOffsetChange returns the first instant after t at which the day offset of z can change.
func findNextDayOffsetChange(z *tz.Zone, t tz.Instant) tz.Instant {
	period := z.FindPeriod(t)
	if period.Offset == 0 {
		return period.End
	}
	localMidnight := tz.Instant(int64(z.ToWall(t).TruncateToDay()+tz.Day) - period.Offset)
	return min(period.End, localMidnight, tz.Floor(t, tz.Day)+tz.Day)
}

// findRunByDayOffset returns a run whose ds differs from its date in z or, if isOffset is false, equals it. It prefers
// a run that starts on time, as the headline does.
func findRunByDayOffset(h *scheduler.History, z *tz.Zone, isOffset bool) (example scheduler.DagRun, exists bool) {
	dayCount := 0
	for _, span := range h.Runs.Spans() {
		end := span.First + span.Count
		for index := max(span.First, h.FirstIndex); index < end && (!exists || span.Reason == scheduler.OnTime); {
			run := h.Runs.At(index)
			if run.LogicalDate.IsSet() && (rewrite.GetDayOffset(z, run.LogicalDate) != 0) == isOffset {
				example, exists = run, true
				if span.Reason == scheduler.OnTime {
					return example, true
				}
				break
			}
			index++
			if !isScheduled(span.Reason) {
				continue
			}
			dayCount++
			if dayCount > maxDays {
				break
			}
			nextChange := findNextDayOffsetChange(z, run.LogicalDate)
			if index < end && h.Runs.At(index).LogicalDate < nextChange {
				index += sort.Search(
					end-index, func(i int) bool { return h.Runs.At(index+i).LogicalDate >= nextChange },
				)
			}
		}
	}
	return example, exists
}

// findDSCallable returns the first task whose Python callable reads a ds variable, or nil.
func (rc *ruleContext) findDSCallable() *scenario.Task {
	for i, task := range rc.getDAG().Tasks {
		if slices.ContainsFunc(task.ContextKeys, rewrite.IsDSVariable) {
			return &rc.getDAG().Tasks[i]
		}
	}
	return nil
}

// hasUnknownUses reports whether the variables that the DAG reads are unknown: it has no templates and is not imported.
func (rc *ruleContext) hasUnknownUses() bool {
	return len(rc.getGroups()) == 0 && !rc.getDAG().IsImported()
}

func (rc *ruleContext) mayUseDS() bool {
	return rc.hasUnknownUses() || rc.findDSCallable() != nil ||
		slices.ContainsFunc(rc.getGroups(), rewrite.Group.ReadsDS)
}

// listLocalZones returns the DAG's zones and the displayed ones, other than UTC, once each.
func (rc *ruleContext) listLocalZones() (zones []*tz.Zone) {
	dagZones := []*tz.Zone{rc.displayZone, rc.Versions[0].Zone, rc.getLastVersion().Zone}
	for _, z := range slices.Concat(dagZones, rc.extraZones) {
		if z != tz.UTC && !slices.Contains(zones, z) {
			zones = append(zones, z)
		}
	}
	return zones
}

func (rc *ruleContext) findSampleByDayOffset(z *tz.Zone, isOffset bool) *trial.Sample {
	for h := range rc.iterateHistories {
		if run, exists := findRunByDayOffset(h, z, isOffset); exists {
			return new(rc.newSample(h, &run))
		}
	}
	return nil
}

// localizeTemplates returns the edits that move the templates' dates into z. isCompensated means that every edited
// group compensates for a day offset that all runs have, so that the edits change no value under this schedule.
func (rc *ruleContext) localizeTemplates(
	z *tz.Zone, offsetSample trial.Sample,
) (edits []rewrite.Edit, isCompensated bool) {
	// The next run is the one whose values the user has seen.
	sample := rc.findNextRun()
	if sample.Run == nil || !sample.Run.LogicalDate.IsSet() {
		sample = offsetSample
	}
	isAlwaysOffset := sync.OnceValue(func() bool { return rc.findSampleByDayOffset(z, false) == nil })
	var compensatedEdits []rewrite.Edit
	for _, group := range rc.getGroups() {
		rc.budget.yieldAndCheckBudget()
		switch localization := rewrite.Localize(group, z, sample); {
		case localization == nil:
		case localization.IsCompensated && isAlwaysOffset():
			compensatedEdits = append(compensatedEdits, localization.Edits...)
		default:
			edits = append(edits, localization.Edits...)
		}
	}
	return append(edits, compensatedEdits...), len(edits) == 0 && len(compensatedEdits) > 0
}

func checkLocalDate(rc *ruleContext, z *tz.Zone) *Finding {
	if !rc.mayUseDS() {
		return nil
	}
	sample := rc.findSampleByDayOffset(z, true)
	if sample == nil {
		return nil
	}
	edits, isCompensated := rc.localizeTemplates(z, *sample)
	callable := rc.findDSCallable()
	f, label := rc.describeDayOffset(sample.Run, z), message.New("findings.fix.local_date", "zone", z.FormatCity())
	switch {
	case isCompensated && callable != nil: // The callable's uncompensated date is the more severe finding.
		edits = nil
	case isCompensated:
		f = rc.describeCompensation(sample.Run, z, edits[0].Source.Text)
	}
	switch {
	case len(edits) > 0:
		if task := edits[0].Source.Task; task != nil {
			f.TaskID = task.ID
		}
		f.previewRun = sample
		apply := func(s *scenario.Scenario) { rewrite.ApplyEdits(s, rc.ID, edits) }
		canRender := func(*ruleContext) bool { return rewrite.CanRender(edits, *sample) }
		return f.setRemedies(remedy{label: label, apply: apply, postcondition: canRender})
	case callable != nil:
		f.TaskID = callable.ID
		f.addDetail(message.New("findings.ds.callable", "task", callable.ID))
		return f
	case rc.hasUnknownUses():
		return f.setRemedies(
			remedy{label: label, apply: func(s *scenario.Scenario) { s.Templates = append(s.Templates, f.Code) }},
		)
	}
	return nil
}

func (rc *ruleContext) describeDayOffset(run *scheduler.DagRun, z *tz.Zone) *Finding {
	localDate := formatDate(z, run.LogicalDate)
	code := "{{ " + rewrite.TrimParentheses(rewrite.FormatLocalExpression("ds", z, 0)) + " }}"
	args := []any{
		"zone", z.FormatCity(), "when", rc.describeInstantIn(z, run.RunAfter),
		"logical", rc.describeInstantIn(z, run.LogicalDate), "ds", formatDS(run),
	}
	f := newFinding(
		Warning, message.New("findings.ds.title_ahead", args...), message.New("findings.ds.detail", args...),
	)
	switch startDelay := z.ToWall(run.RunAfter).TruncateToDay() - z.ToWall(run.LogicalDate).TruncateToDay(); {
	case rewrite.GetDayOffset(z, run.LogicalDate) < 0:
	case startDelay == tz.Day && run.Type == scheduler.Scheduled:
		f.Title = message.New("findings.ds.title_two_behind", args...)
		f.Details[0] = message.New("findings.ds.detail_two_behind", args...)
	default:
		f.Title = message.New("findings.ds.title_behind", args...)
	}
	f.addDetail(rc.describeRollover(z, run.LogicalDate))
	f.addDetail(message.New("findings.ds.expression", "code", code, "date", localDate))
	f.Code = code
	return f
}

// describeCompensation returns the note for a source whose dates match z only on one side of midnight UTC.
func (rc *ruleContext) describeCompensation(run *scheduler.DagRun, z *tz.Zone, source string) *Finding {
	args := []any{"zone", z.FormatCity(), "template", scenario.TruncateText(source)}
	return newFinding(Note, message.New("findings.ds.title_compensated", args...),
		rc.describeRollover(z, run.LogicalDate), message.New("findings.ds.compensated", args...))
}

// describeRollover states the time of day in z at which the UTC date changes, in the year from start.
func (rc *ruleContext) describeRollover(z *tz.Zone, start tz.Instant) message.Message {
	formatRolloverTime := func(t tz.Instant) string {
		return message.FormatTimeOfDay(tz.Wall(z.FindPeriod(t).Offset).ToTime())
	}
	args := []any{"clock", formatRolloverTime(start), "zone", z.FormatCity()}
	transition := z.FindNextTransition(start)
	if transition.At >= start+trial.Year {
		return message.New("findings.ds.flip", args...)
	}
	args = append(args, "other", formatRolloverTime(transition.At), "day", rc.describeDay(z, transition.At))
	return message.New("findings.ds.flip_changes", args...)
}
