package findings

import (
	"cmp"
	"slices"

	"github.com/dagtime/dagtime/engine/internal/message"
	"github.com/dagtime/dagtime/engine/internal/rewrite"
	"github.com/dagtime/dagtime/engine/internal/scheduler"
	"github.com/dagtime/dagtime/engine/internal/trial"
	"github.com/dagtime/dagtime/engine/internal/tz"
	"github.com/dagtime/dagtime/engine/scenario"
)

// remedy is a change that may remove a finding.
type remedy struct {
	label message.Message
	// code is the Python source of the change, or empty. It becomes Finding.Code.
	code string
	// argument is the task's changed keyword argument if label shows it, so that the page needs no code.
	argument string
	// apply modifies a scenario that comes from trial.CopyScenario.
	apply func(*scenario.Scenario)
	// keepsSchedules means that apply changes no DAG's scheduled runs, so that their simulations remain valid.
	keepsSchedules bool
	// postcondition is an additional requirement on the modified scenario, or nil.
	postcondition func(after *ruleContext) bool
}

func (r remedy) withPostcondition(postcondition func(after *ruleContext) bool) remedy {
	r.postcondition = postcondition
	return r
}

// requireNoFinding returns the postcondition that none of checks returns a finding.
func requireNoFinding(checks ...func(*ruleContext) *Finding) func(*ruleContext) bool {
	return func(after *ruleContext) bool {
		return !slices.ContainsFunc(checks, func(check func(*ruleContext) *Finding) bool { return check(after) != nil })
	}
}

// FindFixes searches a fix for each of findings, in order, and renders no previews. The findings of one search share
// maxFixIterations.
func FindFixes(findings []*Finding) { findFixes(findings, false) }

func findFixes(findings []*Finding, withPreviews bool) {
	for _, f := range findings {
		if f.listRemedies != nil {
			f.findFix(withPreviews)
		}
	}
}

func (f *Finding) findFix(withPreviews bool) {
	budget := f.context.budget
	if !budget.isSearchingFixes {
		budget.iterationCount, budget.isSearchingFixes = 0, true
	}
	if !budget.yieldAndCheckBudget() {
		return
	}
	remedies := f.listRemedies()
	for _, r := range remedies {
		abortedCount := budget.abortedCount
		after := f.context.simulateVariant(r.apply)
		if after != nil && r.keepsSchedules && f.context.scheduleHistory != f.context.History {
			after.scheduleHistory, after.targetHistories = f.context.scheduleHistory, f.context.targetHistories
		}
		if after == nil || f.check(after) != nil || r.postcondition != nil && !r.postcondition(after) ||
			budget.abortedCount != abortedCount {
			continue
		}
		// Offer the first verified remedy, unless a later one also preserves the dates that templates render.
		var previews []trial.Preview
		if withPreviews || len(remedies) > 1 {
			previews = f.listPreviews(after)
		}
		keepsDates := rewrite.KeepsDates(previews)
		if f.Fix == nil || keepsDates {
			f.Fix, f.FixLabel, f.Previews = after.scenario, r.label, previews
			f.Code = cmp.Or(r.code, f.Code)
			f.fixCode = cmp.Or(r.code, r.argument, trial.FormatChangedLines(f.context.getDAG(), after.getDAG()))
		}
		if keepsDates {
			return
		}
	}
}

func (f *Finding) listPreviews(after *ruleContext) []trial.Preview {
	if len(f.context.getGroups()) == 0 {
		return nil
	}
	before := f.previewRun
	if before == nil {
		before = new(f.context.findNextRun())
	}
	if before.Run == nil {
		return trial.ListPreviews(*before, after.findNextRun())
	}
	return trial.ListPreviews(*before, after.findNearestRun(before.Run.RunAfter))
}

// simulateVariant simulates a copy of the scenario after change. It returns nil if that copy is invalid or its
// simulation fails.
func (rc *ruleContext) simulateVariant(change func(*scenario.Scenario)) *ruleContext {
	s := trial.CopyScenario(rc.scenario)
	change(s)
	s.ReapplyEdits()
	rc.budget.addScenarioCost(s)
	if scenario.Validate(s) != nil {
		return nil
	}
	sim := rc.budget.TrySimulate(s)
	if sim == nil {
		return nil
	}
	variant := newRuleContext(rc.project, sim, rc.dagIndex, rc.extraZones, rc.budget)
	variant.isVariant = true
	return variant
}

// keepsOnTimeRuns is the postcondition that both scenarios have the same on-time runs, with the same dates, apart from
// those created at a deploy or unpause.
func (rc *ruleContext) keepsOnTimeRuns(after *ruleContext) bool {
	original, fixed := rc.getEventHistory(), after.getEventHistory()
	until := rc.getYearStart() + trial.Year // The simulations may end at different later times.
	return rc.areOnTimeRunsIn(original, fixed, until) && rc.areOnTimeRunsIn(fixed, original, until)
}

func (rc *ruleContext) areOnTimeRunsIn(h, other *scheduler.History, until tz.Instant) bool {
	const sampleGroupSize = 10
	for run := range rc.sampleRuns(h, sampleGroupSize) {
		if run.Reason != scheduler.OnTime || run.RunAfter >= until || isDeployOrUnpause(h, run.CreatedAt) {
			continue
		}
		if !hasEquivalentRun(other.Runs, run) {
			return false
		}
	}
	return true
}

// hasEquivalentRun reports whether runs contains one with the run_after and interval start of run, to the second.
func hasEquivalentRun(runs *scheduler.Runs, run *scheduler.DagRun) bool {
	runAfter := truncateToSecond(run.RunAfter)
	for _, candidate := range runs.Window(runs.Search(runAfter), runs.Search(runAfter+tz.Second)) {
		if truncateToSecond(candidate.Interval.Start) == truncateToSecond(run.Interval.Start) {
			return true
		}
	}
	return false
}
