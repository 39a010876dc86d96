package findings

import (
	"slices"

	"github.com/dagtime/dagtime/engine/internal/delta"
	"github.com/dagtime/dagtime/engine/internal/message"
	"github.com/dagtime/dagtime/engine/internal/scheduler"
	"github.com/dagtime/dagtime/engine/internal/tz"
	"github.com/dagtime/dagtime/engine/scenario"
)

const week = 7 * tz.Day

// getDailyPeriod returns the period of the times of day that step implies, or 0 if it implies none.
func getDailyPeriod(step delta.Delta) tz.Wall {
	switch {
	case step.Hour != nil || step.Minute != nil || step.Second != nil:
		return 0
	case step.Length%tz.Day == 0:
		return tz.Day
	case step.Length > 0 && (tz.Hour%step.Length == 0 || step.Length > tz.Hour && tz.Day%step.Length == 0):
		return tz.Wall(step.Length)
	}
	return 0
}

// inferMonthCount returns the number of months that step implies, or 0. It takes 30 or 31 days for one month.
func inferMonthCount(step delta.Delta) int {
	switch {
	case step == delta.Delta{IsRelative: true, Months: step.Months}:
		return step.Months
	case !step.IsFixed():
		return 0
	case step.Length == 30*tz.Day || step.Length == 31*tz.Day:
		return 1
	case step.Length == 365*tz.Day:
		return 12
	}
	return 0
}

func checkDeltaDrift(rc *ruleContext) *Finding {
	if !slices.ContainsFunc(rc.Versions, hasDelta) {
		return nil
	}
	const sampleGroupSize = 24
	for h := range rc.iterateHistories {
		for run := range rc.sampleRuns(h, sampleGroupSize) {
			if isScheduled(run.Reason) && hasDelta(run.Version) && rc.hasIntendedStart(run.Version) {
				if f := rc.checkRunDrift(run); f != nil {
					return f.setRemedies(rc.listDriftRemedies(run.Version)...)
				}
			}
		}
	}
	return nil
}

// hasIntendedStart reports whether start_date indicates the intended run times. The parse time does not. In an imported
// DAG, neither does a date at midnight, unless the delta is in months.
func (rc *ruleContext) hasIntendedStart(dagVersion *scheduler.DagVersion) bool {
	start := dagVersion.DAG.StartDate
	switch {
	case start == nil || start.IsRelative && start.Base == scenario.ParseTime:
		return false
	case !rc.getDAG().IsImported():
		return true
	}
	return !start.IsRelative && (start.Wall != start.Wall.TruncateToDay() || dagVersion.Schedule.Delta.Months > 0)
}

func (rc *ruleContext) listDriftRemedies(dagVersion *scheduler.DagVersion) []remedy {
	remedies := rc.listCronRemedies(dagVersion)
	if rc.IsAlreadyRunning() { // A delta is added to the latest run, regardless of start_date and catchup.
		return remedies
	}
	return slices.Concat(
		remedies, rc.listAlignedStartRemedies(),
		[]remedy{rc.newCatchupRemedy(true).withPostcondition(requireNoFinding(checkCatchupSize))},
	)
}

func (rc *ruleContext) checkRunDrift(run *scheduler.DagRun) *Finding {
	dagVersion, z := run.Version, run.Version.Zone
	step := dagVersion.Schedule.Delta
	start := dagVersion.RestrictionAt(dagVersion.DeployedAt).Earliest
	due := truncateToSecond(run.RunAfter)
	startTime, dueTime, period := z.ToTime(start), z.ToTime(due), getDailyPeriod(step)
	// A delta that implies no time of day should still be aligned with start_date.
	isMisaligned := step.IsFixed() && step.Length > 0 && int64(due-start)%step.Length != 0
	isCausedByDST := period != 0 && tz.Wall(due-start)%period == 0
	f := newFinding(
		Warning,
		message.Message{},
		message.New(
			"findings.drift.detail", "start", rc.describeInstantIn(z, start), "when", rc.describeInstantIn(z, due),
		),
	)
	expectedDay := min(startTime.Day(), tz.CountDaysInMonth(dueTime.Year(), dueTime.Month()))
	switch {
	case inferMonthCount(step) > 0 && dueTime.Day() != expectedDay:
		f.Title, isCausedByDST = message.New("findings.drift.title_day"), false
	case step.Length%week == 0 && isMisaligned && dueTime.Weekday() != startTime.Weekday():
		f.Title, isCausedByDST = message.New("findings.drift.title_weekday"), false
	case period != 0 && (z.ToWall(due)-z.ToWall(start))%period != 0,
		period == 0 && isMisaligned && !dagVersion.HasDynamicBounds():
		f.Title = message.New("findings.drift.title_time")
	default:
		return nil
	}
	switch {
	case isCausedByDST:
		f.addDetail(message.New("findings.drift.clocks"))
		f.Redundant = checkDSTShift(rc) != nil
	case dagVersion != rc.Versions[0] && dagVersion.DeployedAt != rc.Versions[0].DeployedAt && dagVersion.Catchup:
		f.addDetail(message.New("findings.drift.edit"))
	case step.IsFixed() && !isMisaligned:
		f.addDetail(message.New("findings.drift.not_a_month", "days", int(step.Length/tz.Day)))
	case dagVersion.Catchup || start > rc.scenario.From && !step.IsFixed():
		f.addDetail(message.New("findings.drift.months"))
	case dagVersion.Schedule.Kind == scenario.DeltaTriggerTimetable:
		f.addDetail(message.New("findings.drift.from_switch_on"))
	default:
		f.addDetail(message.New("findings.drift.from_1970"))
	}
	return f
}

// listAlignedStartRemedies advances start_date by a multiple of the delta, until no run is overdue at deploy time.
// Airflow then aligns runs with start_date.
func (rc *ruleContext) listAlignedStartRemedies() []remedy {
	first := rc.Versions[0]
	start, step := first.RestrictionAt(first.DeployedAt).Earliest, tz.Instant(first.Schedule.Delta.Length)
	if !hasDelta(first) || !first.Schedule.Delta.IsFixed() || step <= 0 || !start.IsSet() || start > first.DeployedAt ||
		first.Catchup {
		return nil
	}
	start += tz.Floor(first.DeployedAt-start, step)
	if !hasDataIntervals(first) {
		start += step
	}
	return []remedy{rc.newStartDateRemedy(start).withPostcondition(requireNoFinding(checkNeverRuns))}
}
