package impact

import (
	"slices"
	"strings"

	"github.com/dagtime/dagtime/engine/internal/compare"
	"github.com/dagtime/dagtime/engine/internal/findings"
	"github.com/dagtime/dagtime/engine/internal/job"
	"github.com/dagtime/dagtime/engine/internal/message"
	"github.com/dagtime/dagtime/engine/internal/trial"
	"github.com/dagtime/dagtime/engine/internal/tz"
	"github.com/dagtime/dagtime/engine/scenario"
)

// UpgradeReport is what a change of Airflow's release does to a project.
type UpgradeReport struct {
	From, To *scenario.Release
	// Summary contains complete sentences. The first is usable as a headline.
	Summary []message.Message
	Groups  []findings.Group
	// Config contains the lines of airflow.cfg that restore the defaults of From. It is empty if they prevent nothing.
	Config string
}

// AnalyzeUpgrade compares a project on two releases. A DAG whose file no longer loads is analyzed as it is in older.
// A file that does not load in older is left out.
func AnalyzeUpgrade(older, newer Deployment, options Options) *UpgradeReport {
	diagnostics := slices.DeleteFunc(listNewImportErrors(older, newer), func(d findings.Diagnostic) bool {
		return !options.isSelected(d.File)
	})
	diagnostics = options.removeIgnored(diagnostics)
	for i := range diagnostics { // The heading of the group replaces the title.
		d := &diagnostics[i]
		d.Title, d.Details = d.Details[0], d.Details[1:]
	}
	brokenCount := len(diagnostics)
	olderProject := newRunningProject(older.Scenario, newer.Scenario.From, false)
	upgraded, lostDAGs := listUpgradedDAGs(older, newer)
	dagCount := 0
	for i := range upgraded.DAGs {
		if options.isSelected(upgraded.DAGs[i].File) {
			dagCount++
		}
	}
	for _, dag := range lostDAGs {
		if !options.isSelected(dag.File) {
			continue
		}
		dagCount++
		removal := dagChange{before: dag}
		removal.addDiagnostic("dag-not-found", findings.Error,
			message.New("impact.not_found.title", "version", upgraded.Airflow.Name), message.New("impact.discovery"))
		diagnostics = append(diagnostics, options.removeIgnored(removal.diagnostics)...)
	}
	configured, config := restoreDefaults(olderProject.Scenario, upgraded)
	changes := [2]*change{
		newUpgrade(olderProject, upgraded, options), newUpgrade(olderProject, configured, options),
	}
	results := make([][]findings.Diagnostic, len(upgraded.DAGs))
	options.Workers.ForEach(len(results), func(yield job.YieldFunc, _, index int) {
		if !options.isSelected(upgraded.DAGs[index].File) {
			return
		}
		results[index] = changes[0].analyzeUpgrade(yield, index, true)
		if config != "" && len(results[index]) > 0 {
			markPrevented(results[index], changes[1].analyzeUpgrade(yield, index, false))
		}
	})
	diagnostics = append(diagnostics, options.removeIgnored(slices.Concat(results...))...)
	report := &UpgradeReport{From: older.Scenario.Airflow, To: upgraded.Airflow, Config: config}
	report.Groups = findings.GroupDiagnostics(diagnostics)
	report.summarize(diagnostics, dagCount, brokenCount)
	isUnselected := func(importError ImportError) bool { return !options.isSelected(importError.File) }
	if count := len(slices.DeleteFunc(slices.Clone(older.ImportErrors), isUnselected)); count > 0 {
		report.Summary = append(report.Summary,
			message.New("impact.upgrade.already_broken", "count", count, "version", report.From.Name))
	}
	return report
}

// listUpgradedDAGs returns the scenario of newer with the DAGs to analyze, and the DAGs of older that newer lacks
// although their file loads.
func listUpgradedDAGs(older, newer Deployment) (upgraded *scenario.Scenario, lostDAGs []*scenario.DAG) {
	wasBroken, isBroken := older.listBrokenFiles(), newer.listBrokenFiles()
	upgraded = trial.CopyScenario(newer.Scenario)
	upgraded.DAGs = slices.DeleteFunc(upgraded.DAGs, func(dag scenario.DAG) bool { return wasBroken[dag.File] })
	loaded := findings.NewProject(newer.Scenario)
	for i := range older.Scenario.DAGs {
		switch dag := &older.Scenario.DAGs[i]; {
		case loaded.FindDAG(dag.ID) != nil:
		case isBroken[dag.File]:
			upgraded.DAGs = append(upgraded.DAGs, *dag)
		default:
			lostDAGs = append(lostDAGs, dag)
		}
	}
	return upgraded, lostDAGs
}

func newUpgrade(older *findings.Project, newer *scenario.Scenario, options Options) *change {
	c := &change{
		older: older, newer: newRunningProject(newer, newer.From, false), zone: options.Zone,
		isRescheduled: map[string]bool{},
	}
	for i := range newer.DAGs {
		c.isRescheduled[newer.DAGs[i].ID] = c.hasOtherTimetable(older.FindDAG(newer.DAGs[i].ID), &newer.DAGs[i])
	}
	c.buildTransition()
	return c
}

// restoreDefaults returns newer with the default timetables and catchup of older, and the lines of airflow.cfg that
// have that effect. It only includes the options that apply to some DAG.
func restoreDefaults(older, newer *scenario.Scenario) (*scenario.Scenario, string) {
	configured := trial.CopyScenario(newer)
	hasDataIntervals := scenario.ValueOr(older.Config.CreateCronDataIntervals, older.Airflow.DataIntervalsByDefault)
	configured.Config.CreateCronDataIntervals = &hasDataIntervals
	var timetableLine, catchupLine string
	for i := range configured.DAGs {
		dag := &configured.DAGs[i]
		if configured.ResolveTimetable(dag).Kind != newer.ResolveTimetable(dag).Kind {
			timetableLine = "\ncreate_cron_data_intervals = " + trial.FormatPythonBool(hasDataIntervals)
		}
		if catchup := older.ResolveCatchup(dag); catchup != newer.ResolveCatchup(dag) && usesCatchup(dag) {
			dag.Catchup, catchupLine = &catchup, "\ncatchup_by_default = "+trial.FormatPythonBool(catchup)
		}
	}
	if timetableLine+catchupLine == "" {
		return configured, ""
	}
	return configured, "[scheduler]" + timetableLine + catchupLine
}

// usesCatchup reports whether dag has a recurring schedule and a start_date, and a catchup that its file determines.
func usesCatchup(dag *scenario.DAG) bool {
	switch dag.Schedule.Kind {
	case scenario.NoSchedule, scenario.AssetTriggered, scenario.Once, scenario.Continuous:
		return false
	}
	return dag.StartDate != nil && !dag.IsUnknown("catchup")
}

// markPrevented sets IsPrevented on each of diagnostics that remaining lacks.
func markPrevented(diagnostics, remaining []findings.Diagnostic) {
	for i := range diagnostics {
		d := &diagnostics[i]
		d.IsPrevented = !slices.ContainsFunc(remaining, func(other findings.Diagnostic) bool {
			return other.ID == findings.NotAnalyzed && d.ID != "catchup-default" ||
				other.ID == d.ID && (other.TaskID == d.TaskID || d.ID == "dates-change")
		})
	}
}

// analyzeUpgrade returns the diagnostics of the DAG at index in c.newer.
func (c *change) analyzeUpgrade(yield job.YieldFunc, index int, findsFixes bool) []findings.Diagnostic {
	after := &c.newer.Scenario.DAGs[index]
	dag := &dagChange{change: c, yield: yield, before: c.older.FindDAG(after.ID), after: after, findsFixes: findsFixes}
	version := c.newer.Scenario.Airflow.Name
	if dag.before == nil {
		dag.addDiagnostic("dag-found", findings.Warning,
			message.New("impact.found.title", "version", version), message.New("impact.discovery"))
		return dag.diagnostics
	}
	if err := scenario.Validate(c.older.IsolateDAG(after.ID)); err != nil {
		dag.addNotAnalyzed(message.AsFieldError(err).Message)
		return dag.diagnostics
	}
	if err := scenario.Validate(c.newer.IsolateDAG(after.ID)); err != nil {
		dag.addDiagnostic("import-error", findings.Error, message.AsFieldError(err).Message)
		return dag.diagnostics
	}
	t := dag.simulateTransition()
	if t != nil {
		dag.addScheduledRunChanges(t)
	}
	dag.addUnscheduledFailures(t != nil && t.Actual.Runs.Len() > t.FirstIndex)
	dag.addCatchupChange()
	dag.addNewFindings()
	return dag.diagnostics
}

// addScheduledRunChanges reports the dates that change, the cutover, and the templates that start to fail.
func (c *dagChange) addScheduledRunChanges(t *compare.Transition) {
	before, after := c.findLastingDifference(t)
	if before == nil && after == nil {
		c.addFailures("template-fails", findings.Error, c.diffRenderingsAfter(t, c.newer.Scenario.From).failures)
		return
	}
	d := c.addDiagnostic("dates-change", findings.Error, c.describeDifference(t, before, after))
	var diff renderingDiff
	if before != nil && after != nil {
		diff = c.diffRenderings(t.Before, t.Actual, before, after)
		if before.Interval.End == after.Interval.End && !c.readsVariable(isStartVariable) {
			d.Severity, d.Details = findings.Warning, []message.Message{message.New("impact.dates.not_read")}
		} else if diff.changed.IsZero() { // The ds of a frequent DAG changes only around midnight.
			diff = c.diffRenderingsAfter(t, tz.Floor(after.RunAfter, tz.Day)+tz.Day-1)
		}
	}
	if !diff.changed.IsZero() {
		d.Severity, d.Details, d.TaskID = findings.Error, []message.Message{diff.changed}, diff.changedTaskID
	}
	if c.findsFixes {
		c.addPinnedSchedule(d, t)
	}
	c.addCutover(t, d.Severity)
	c.addFailures("template-fails", findings.Error, diff.failures)
}

// diffRenderingsAfter is diffRenderings for the first run of each history that is due after instant.
func (c *dagChange) diffRenderingsAfter(t *compare.Transition, instant tz.Instant) renderingDiff {
	before, after := trial.FindRunAfter(t.Before, instant), trial.FindRunAfter(t.Actual, instant)
	if before == nil || after == nil {
		return renderingDiff{}
	}
	diff := c.diffRenderings(t.Before, t.Actual, before, after)
	if !diff.changed.IsZero() {
		diff.changed = message.New(
			"impact.dates.in_run", "change", diff.changed, "when", c.describeInstant(t.Actual, after.RunAfter),
		)
	}
	return diff
}

// addPinnedSchedule adds to d the schedule argument with which the runs stay the same, if there is one.
func (c *dagChange) addPinnedSchedule(d *findings.Diagnostic, t *compare.Transition) {
	pinned := *c.after
	pinned.Schedule = c.older.Scenario.ResolveTimetable(c.before)
	if pinned.Schedule.Kind.Arguments() == nil {
		return
	}
	history, fieldError := t.SimulateAlternative(c.newer.Scenario, pinned)
	if fieldError != nil {
		return
	}
	if before, after := t.FindDifference(history); before == nil && after == nil {
		d.FixLabel, d.Code = message.New("impact.dates.fix"), compare.FormatPinnedSchedule(pinned.Schedule)
	}
}

func (c *dagChange) addCatchupChange() {
	older, newer := c.older.Scenario, c.newer.Scenario
	catchup := older.ResolveCatchup(c.before)
	if catchup == newer.ResolveCatchup(c.after) || !usesCatchup(c.before) || !usesCatchup(c.after) {
		return
	}
	title := message.New("impact.catchup.on", "version", newer.Airflow.Name)
	if catchup {
		title = message.New("impact.catchup.off", "version", newer.Airflow.Name)
	}
	d := c.addDiagnostic("catchup-default", findings.Warning, title)
	d.FixLabel, d.Code = message.New("impact.catchup.fix"), trial.FormatPythonCatchup(catchup)
}

// summarize sets r.Summary and the note of each group. It clears r.Config if that prevents nothing.
func (r *UpgradeReport) summarize(diagnostics []findings.Diagnostic, dagCount, brokenCount int) {
	isEffect := func(d *findings.Diagnostic) bool { return d.ID != findings.NotAnalyzed }
	affectedCount := countDAGs(diagnostics, isEffect)
	args := []any{"older", r.From.Name, "newer", r.To.Name, "total", dagCount, "count", affectedCount}
	if affectedCount+brokenCount == 0 {
		r.Summary = append(r.Summary, message.New("impact.upgrade.none", args...))
	} else {
		r.Summary = append(r.Summary, message.New("impact.upgrade.affected", args...))
	}
	if brokenCount > 0 {
		r.Summary = append(r.Summary, message.New("impact.upgrade.broken", "count", brokenCount))
	}
	isPrevented := func(d findings.Diagnostic) bool { return d.IsPrevented }
	if slices.ContainsFunc(diagnostics, isPrevented) {
		remainingCount := countDAGs(
			diagnostics,
			func(d *findings.Diagnostic) bool { return isEffect(d) && !d.IsPrevented },
		)
		options := strings.Split(r.Config, "\n")[1:]
		r.Summary = append(
			r.Summary,
			message.New("impact.upgrade.config", "lines", findings.DescribeIDs(options), "count", remainingCount),
		)
	} else {
		r.Config = ""
	}
	if count := countDAGs(diagnostics, func(d *findings.Diagnostic) bool { return !isEffect(d) }); count > 0 {
		r.Summary = append(r.Summary, message.New("impact.summary.unknown", "count", count))
	}
	for i := range r.Groups {
		group := &r.Groups[i]
		total := len(group.Diagnostics)
		switch count := len(slices.DeleteFunc(slices.Clone(group.Diagnostics), isPrevented)); {
		case count == 0:
			group.Note = message.New("impact.upgrade.prevents_all")
		case count < total:
			group.Note = message.New("impact.upgrade.prevents_some", "count", total-count, "total", total)
		}
	}
}
