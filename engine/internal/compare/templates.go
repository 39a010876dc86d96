package compare

import (
	"slices"
	"sync"

	"github.com/dagtime/dagtime/engine/internal/job"
	"github.com/dagtime/dagtime/engine/internal/message"
	"github.com/dagtime/dagtime/engine/internal/rewrite"
	"github.com/dagtime/dagtime/engine/internal/scheduler"
	"github.com/dagtime/dagtime/engine/internal/template"
	"github.com/dagtime/dagtime/engine/internal/trial"
	"github.com/dagtime/dagtime/engine/internal/tz"
	"github.com/dagtime/dagtime/engine/scenario"
)

const maxTemplateCards = 12

// newSample returns the run of history due nearest to t, with the templates of s on history's release.
func newSample(s *scenario.Scenario, history *scheduler.History, t tz.Instant) trial.Sample {
	sample := trial.Sample{Scenario: s, History: history, Run: trial.FindNearestRun(history, t)}
	return sample.WithRelease(history.Versions[0].Scenario.Airflow)
}

// getPreviewTime returns when the older release's next run is due.
func (u *Upgrade) getPreviewTime() tz.Instant {
	if run := trial.FindRunAfter(u.baseline, u.older.From); run != nil {
		return run.RunAfter
	}
	return u.older.From
}

// listPreviews renders the user's templates on the older release, and those of applied for the runs of upgraded.
func (u *Upgrade) listPreviews(applied *scenario.Scenario, upgraded *scheduler.History) []trial.Preview {
	at := u.getPreviewTime()
	return trial.ListPreviews(newSample(u.Scenario, u.baseline, at), newSample(applied, upgraded, at))
}

// findNewFailure returns the failure of a source for newer, if it renders for older.
func (u *Upgrade) findNewFailure(source template.Source, older, newer trial.Sample) *template.Failure {
	u.Yield()
	if older.Run == nil || newer.Run == nil || older.Render(source).Failure != nil {
		return nil
	}
	return newer.Render(source).Failure
}

// proposeTemplateFixes reports the templates that render on the older release and fail on the newer, for scheduled or
// manual runs.
func (u *Upgrade) proposeTemplateFixes() (proposals []trial.Proposal) {
	instant := trial.GetEffectiveStart(u.older) + tz.Day + 17*tz.Second
	trigger := scenario.Event{At: instant, Action: scenario.Trigger, DagID: u.pinned.ID}
	older := trial.CopyScenario(u.older)
	older.Events, older.Until = []scenario.Event{trigger}, instant
	manualHistory, fieldError := trial.SimulateDAG(u.Yield, older)
	upgraded, upgradedManual := u.simulateUpgrade(u.older.Until), u.simulateUpgrade(instant, trigger)
	if fieldError != nil || upgraded == nil || upgradedManual == nil {
		return nil
	}
	next := u.getPreviewTime()
	before, after := newSample(u.Scenario, u.baseline, next), newSample(u.Scenario, upgraded, next)
	manualBefore := newSample(u.Scenario, manualHistory, instant)
	manualAfter := newSample(u.Scenario, upgradedManual, instant)
	groups := rewrite.ListGroups(u.Scenario, u.pinned.ID)
	planUpgrade := sync.OnceValue(func() *rewrite.Upgrade {
		return rewrite.PlanUpgrade(u.Scenario, u.pinned.ID, groups, unboundedRunner(u.Yield))
	})
	var manual []string
	omittedCount, seenSources := 0, map[string]bool{}
	for _, t := range slices.Concat(groups...) {
		if seenSources[t.Text] {
			continue
		}
		seenSources[t.Text] = true
		failure := u.findNewFailure(t.Source, before, after)
		switch {
		case failure != nil && len(proposals) < maxTemplateCards:
			proposals = append(proposals, u.proposeTemplateFix(t, failure, planUpgrade(), before, after))
		case failure != nil:
			omittedCount++
		case u.findNewFailure(t.Source, manualBefore, manualAfter) != nil:
			manual = append(manual, scenario.TruncateText(t.Text))
		}
	}
	if omittedCount > 0 {
		title := message.New("compare.breaks.more", "count", omittedCount, "version", u.Newer.Name)
		proposals = append(proposals, trial.Proposal{Title: title, Verdict: trial.VerdictFailed})
	}
	if manual != nil {
		quoted := manual[:min(len(manual), maxTemplateCards)]
		reason := message.New("compare.manual.why", "version", u.Newer.Name, "templates", quoted)
		proposals = append(proposals, trial.Proposal{
			Title: message.New("compare.manual.title", "count", len(manual)), Verdict: trial.VerdictPartial,
			Notes: []message.Message{reason},
		})
	}
	return proposals
}

// proposeTemplateFix proposes the edit of t in plan, for every task with the same source.
func (u *Upgrade) proposeTemplateFix(
	t rewrite.Template, failure *template.Failure, plan *rewrite.Upgrade, before, after trial.Sample,
) trial.Proposal {
	title := message.New("compare.breaks.title", "template", scenario.TruncateText(t.Text), "version", u.Newer.Name)
	p := trial.Proposal{Title: title, Verdict: trial.VerdictFailed, Notes: []message.Message{failure.Message}}
	if plan == nil {
		return p
	}
	edits := slices.DeleteFunc(slices.Clone(plan.Edits), func(edit rewrite.Edit) bool {
		return edit.Source.Text != t.Text
	})
	if len(edits) == 0 {
		names := rewrite.ListRemovedVariables(&u.pinned, rewrite.Group{t})
		p.Notes = append(p.Notes, plan.DescribeReplacements(names)...)
		return p
	}
	p.Code, p.Applied = edits[0].Text, trial.CopyScenario(u.Scenario)
	plan.Apply(p.Applied, edits...)
	if plan.PinsTimetable {
		p.AddNote(message.New("findings.removed.dates_differ"))
	}
	edited := template.Source{Text: p.Code, Task: t.Task}
	p.Previews = []trial.Preview{
		{Source: t.Source, Run: after.Run, Before: before.Render(t.Source), After: after.Render(edited)},
	}
	p.Title.ID, p.Verdict = "compare.breaks.title_mended", trial.VerdictPassed
	p.Verification = message.New("compare.breaks.checked")
	return p
}

// unboundedRunner is a rewrite.Runner without a budget.
type unboundedRunner job.YieldFunc

func (yield unboundedRunner) TrySimulate(s *scenario.Scenario) *scheduler.Simulation {
	sim, fieldError := trial.Simulate(job.YieldFunc(yield), s)
	if fieldError != nil {
		return nil
	}
	return sim
}

func (yield unboundedRunner) AddSteps(int) bool {
	yield()
	return true
}
