package findings

import (
	"slices"
	"sort"

	"github.com/dagtime/dagtime/engine/internal/input"
	"github.com/dagtime/dagtime/engine/internal/message"
	"github.com/dagtime/dagtime/engine/internal/scheduler"
	"github.com/dagtime/dagtime/engine/internal/trial"
	"github.com/dagtime/dagtime/engine/internal/tz"
	"github.com/dagtime/dagtime/engine/scenario"
)

func hasDynamicStartDate(dagVersion *scheduler.DagVersion) bool {
	return dagVersion.DAG.StartDate != nil && dagVersion.DAG.StartDate.IsRelative
}

// formatDynamicStartDate returns the expression of the first dynamic start_date.
func (rc *ruleContext) formatDynamicStartDate() string {
	return input.FormatDate(*rc.Versions[slices.IndexFunc(rc.Versions, hasDynamicStartDate)].DAG.StartDate)
}

// newStaticStartDateRemedy returns the remedy that replaces a dynamic start_date by its value at deploy time.
func (rc *ruleContext) newStaticStartDateRemedy() remedy {
	first := rc.Versions[slices.IndexFunc(rc.Versions, hasDynamicStartDate)]
	start := first.RestrictionAt(first.DeployedAt).Earliest
	label := message.New("findings.fix.start_date", "when", rc.describeInstantIn(first.Zone, start))
	return rc.newDAGRemedy(label, func(dag *scenario.DAG) {
		if dag.StartDate != nil && dag.StartDate.IsRelative {
			rc.newStartDateSetter(start)(dag)
		}
	})
}

// checkDynamicStartDate reports the runs that are missing compared with the same DAG with a static start_date.
func checkDynamicStartDate(rc *ruleContext) *Finding {
	if !slices.ContainsFunc(rc.Versions, hasDynamicStartDate) {
		return nil
	}
	staticRemedy := rc.newStaticStartDateRemedy()
	static := rc.simulateVariant(staticRemedy.apply)
	if static == nil {
		return nil
	}
	until := rc.scenario.Until
	firstMissing, count := countMissingRuns(rc.History, static.History, until)
	if count == 0 {
		until = max(rc.getYearStart()+trial.Year, static.getSecondRunAfter())
		firstMissing, count = countMissingRuns(rc.getScheduleHistory(), static.getScheduleHistory(), until)
	}
	if count == 0 {
		return nil
	}
	f := newFinding(Error, message.New("findings.moving.title"), message.New(
		"findings.moving.detail", "date", rc.formatDynamicStartDate(), "count", count,
		"first", rc.describeInstant(firstMissing.RunAfter), "until", rc.describeDay(rc.displayZone, until),
	))
	f.Redundant = countScheduledRuns(rc.History) == 0 && countScheduledRuns(rc.getScheduleHistory()) == 0
	return f.setRemedies(staticRemedy)
}

// getSecondRunAfter returns the run_after of the second scheduled run. For a yearly schedule it is after the first
// year.
func (rc *ruleContext) getSecondRunAfter() tz.Instant {
	if runs := rc.getScheduleHistory().Runs; runs.Len() > 0 {
		return runs.At(min(rc.getScheduleHistory().FirstIndex+1, runs.Len()-1)).RunAfter
	}
	return tz.Unset
}

// countMissingRuns returns the first run of expected that actual lacks, and how many fewer runs actual has up to until.
func countMissingRuns(actual, expected *scheduler.History, until tz.Instant) (first scheduler.DagRun, count int) {
	actualCount := actual.Runs.Search(until+1) - actual.FirstIndex
	count = expected.Runs.Search(until+1) - expected.FirstIndex - actualCount
	if count <= 0 {
		return first, 0
	}
	offset := sort.Search(actualCount, func(i int) bool {
		return actual.Runs.At(actual.FirstIndex+i).RunAfter != expected.Runs.At(expected.FirstIndex+i).RunAfter
	})
	return expected.Runs.At(expected.FirstIndex + offset), count
}
