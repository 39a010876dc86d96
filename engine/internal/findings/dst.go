package findings

import (
	"slices"
	"strconv"
	"strings"

	"github.com/dagtime/dagtime/engine/internal/cron"
	"github.com/dagtime/dagtime/engine/internal/message"
	"github.com/dagtime/dagtime/engine/internal/scheduler"
	"github.com/dagtime/dagtime/engine/internal/tz"
)

// checkDSTShift compares the runs around each DST transition of a year with the schedule's local times.
func checkDSTShift(rc *ruleContext) *Finding {
	var zones []*tz.Zone
	for _, dagVersion := range rc.Versions {
		if z := getIntendedZone(dagVersion); z != nil && !slices.Contains(zones, z) {
			zones = append(zones, z)
		}
	}
	var note *Finding
	for _, z := range zones {
		for transition := range rc.iterateTransitions(z) {
			f := rc.checkTransition(z, transition)
			switch {
			case f != nil && (note == nil || f.Severity == Error):
				return f
			case f == nil && note == nil:
				note = rc.checkAmbiguousTime(z, transition)
			}
		}
	}
	return note
}

// checkAmbiguousTime reports which occurrence of a repeated local time gets the run. No run is lost, so it applies
// only to a transition within the scenario's own period.
func (rc *ruleContext) checkAmbiguousTime(z *tz.Zone, transition tz.Transition) *Finding {
	if transition.OffsetDelta >= 0 || transition.At > rc.scenario.Until || rc.getDAG().IsImported() {
		return nil
	}
	runs, overlap := rc.getScheduleHistory().Runs, tz.Instant(-transition.OffsetDelta)
	for _, run := range runs.Window(runs.Search(transition.At-overlap), runs.Search(transition.At+overlap)) {
		crons := run.Version.Schedule.Crons
		isHourly := slices.ContainsFunc(crons, (*cron.Expression).CoversEveryHour)
		if len(crons) == 0 || getIntendedZone(run.Version) != z || isHourly {
			continue
		}
		args := []any{"day", rc.describeDay(z, transition.At), "actual", rc.describeInstantIn(z, run.RunAfter)}
		args = append(args, "utc", rc.describeInstantIn(tz.UTC, run.RunAfter))
		detail := message.New("findings.dst.ambiguous_second", args...)
		if run.RunAfter < transition.At {
			detail = message.New("findings.dst.ambiguous_first", args...)
		}
		f := newFinding(Note, message.New("findings.dst.title_ambiguous", args...), detail)
		return f.setRemedies(rc.listHourRemedies(run.Version)...)
	}
	return nil
}

// getIntendedZone returns the time zone whose local time a schedule is meant to follow, or nil.
func getIntendedZone(dagVersion *scheduler.DagVersion) *tz.Zone {
	if hasDelta(dagVersion) {
		return dagVersion.Zone
	}
	return dagVersion.Schedule.Timezone
}

func (rc *ruleContext) checkTransition(z *tz.Zone, transition tz.Transition) *Finding {
	runs, margin := rc.getScheduleHistory().Runs, tz.Instant(max(transition.OffsetDelta, -transition.OffsetDelta))
	var previous *scheduler.DagRun
	for _, run := range runs.Window(runs.Search(transition.At-margin)-1, runs.Search(transition.At+margin)+2) {
		if previous != nil && previous.Version != run.Version {
			previous = nil
		}
		var f *Finding
		switch {
		case getIntendedZone(run.Version) != z || run.RunAfter < transition.At-margin:
		case hasDelta(run.Version):
			f = rc.checkDeltaShift(z, transition, previous, run)
		default:
			f = rc.checkCronShift(z, transition, previous, run)
		}
		if f != nil {
			return f
		}
		previous = new(*run)
	}
	return nil
}

// toleratesShift reports whether to omit runs that only start an hour early or late. For an imported DAG, only missing
// and duplicate runs are reported.
func (rc *ruleContext) toleratesShift() bool { return rc.getDAG().IsImported() }

// findNextTick returns the first wall time after w that matches one of crons.
func findNextTick(crons []*cron.Expression, w tz.Wall) tz.Wall {
	next := tz.MaxWall
	for _, e := range crons {
		if tick, exists := e.Next(w); exists {
			next = min(next, tick)
		}
	}
	return next
}

func isTick(crons []*cron.Expression, w tz.Wall) bool { return findNextTick(crons, w-tz.Second) == w }

func (rc *ruleContext) checkCronShift(z *tz.Zone, transition tz.Transition, previous, run *scheduler.DagRun) *Finding {
	crons, actual := run.Version.Schedule.Crons, z.ToWall(run.RunAfter)
	// An hourly schedule keeps its period across a transition, so a repeated or skipped hour is intended.
	isHourly := slices.ContainsFunc(crons, (*cron.Expression).CoversEveryHour)
	expected := actual - tz.Wall(transition.OffsetDelta)
	if previous != nil {
		expected = findNextTick(crons, z.ToWall(previous.RunAfter))
	}
	inGap := z.Resolve(expected).Occurrence == tz.Gap
	args := []any{
		"day", rc.describeDay(z, transition.At), "expected", rc.describeWall(z, expected),
		"actual", rc.describeWall(z, actual),
	}
	var f *Finding
	switch {
	case !isTick(crons, actual) && rc.toleratesShift():
		return nil
	case !isTick(crons, actual) && inGap:
		f = newFinding(
			Warning, message.New("findings.dst.title_moved", args...),
			message.New("findings.dst.moved_from_gap", args...),
		)
	case !isTick(crons, actual):
		f = newFinding(
			Warning, message.New("findings.dst.title_moved", args...), message.New("findings.dst.moved", args...),
		)
	case previous == nil:
		return nil
	case actual <= z.ToWall(previous.RunAfter) && !isHourly:
		f = newFinding(
			Warning, message.New("findings.dst.title_doubled", args...), message.New("findings.dst.doubled", args...),
		)
	case expected < actual && (!isHourly || !inGap) && !run.Version.HasDynamicBounds():
		f = newFinding(
			Error, message.New("findings.dst.title_lost", args...), message.New("findings.dst.lost", args...),
		)
	default:
		return nil
	}
	return f.setRemedies(rc.listHourRemedies(run.Version)...)
}

// listHourRemedies returns remedies that shift one hour value of a cron expression by up to two hours.
func (rc *ruleContext) listHourRemedies(dagVersion *scheduler.DagVersion) (remedies []remedy) {
	const maxAlternatives = 4
	for _, hourOffset := range []int{1, 2, -1, -2} {
		for _, e := range dagVersion.Schedule.Crons[:min(len(dagVersion.Schedule.Crons), maxAlternatives)] {
			hours := strings.Split(e.SplitFields()[hourField], ",")
			for i, text := range hours[:min(len(hours), maxAlternatives)] {
				shifted := slices.Clone(hours)
				shifted[i] = shiftHourField(text, hourOffset)
				replacement := replaceCronFields(e, map[int]string{hourField: strings.Join(shifted, ",")})
				if replacement != nil && replacement.CountTicksPerDay() == e.CountTicksPerDay() {
					r := rc.listCronReplacementRemedies(e, replacement)[0]
					remedies = append(remedies, r.withPostcondition(requireNoFinding(checkDSTShift, checkDuplicateDS)))
				}
			}
		}
	}
	return remedies
}

// shiftHourField adds hourOffset to a field such as "2" or "*/2". It returns an invalid field for other text, or if the
// result is outside 0 to 23.
func shiftHourField(text string, hourOffset int) string {
	if step, isStep := strings.CutPrefix(text, "*/"); isStep && hourOffset > 0 {
		return strconv.Itoa(hourOffset) + "-23/" + step
	}
	if hour, err := strconv.Atoi(text); err == nil && hour+hourOffset >= 0 && hour+hourOffset < 24 {
		return strconv.Itoa(hour + hourOffset)
	}
	return "-"
}

// checkDeltaShift reports a delta schedule whose local time changes at transition, because deltas are added in UTC.
func (rc *ruleContext) checkDeltaShift(z *tz.Zone, transition tz.Transition, previous, run *scheduler.DagRun) *Finding {
	period := getDailyPeriod(run.Version.Schedule.Delta)
	if previous == nil || period == 0 || previous.RunAfter >= transition.At || rc.toleratesShift() {
		return nil
	}
	if (z.ToWall(truncateToSecond(run.RunAfter))-z.ToWall(truncateToSecond(previous.RunAfter)))%period == 0 {
		return nil
	}
	args := []any{
		"day", rc.describeDay(z, transition.At), "before", rc.describeInstantIn(z, previous.RunAfter),
		"after", rc.describeInstantIn(z, run.RunAfter),
	}
	f := newFinding(
		Warning, message.New("findings.dst.title_delta", args...), message.New("findings.dst.delta", args...),
	)
	return f.setRemedies(rc.listCronRemedies(run.Version)...)
}
