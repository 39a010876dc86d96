package solve

import (
	"cmp"
	"slices"

	"github.com/dagtime/dagtime/engine/internal/message"
	"github.com/dagtime/dagtime/engine/internal/template"
	"github.com/dagtime/dagtime/engine/internal/trial"
	"github.com/dagtime/dagtime/engine/scenario"
)

// solveLocalDate proposes the shortest template that renders a local date for every scheduled run of a year. If that
// one is incorrect for manual runs, it also proposes the shortest that is correct for both.
func (solver *Solver) solveLocalDate() []trial.Proposal {
	rules, names := listDateRules(), []string{}
	for _, rule := range rules {
		names = append(names, rule.name)
	}
	q := &dateQuery{
		rules[slices.Index(names, solver.Form.ParseChoice("view.date.want", names[0], names...))],
		solver.parseLocalZone(), solver.Form.ParseChoice("view.date.format", "ds", "ds", "ds_nodash"), solver.Yield,
	}
	if solver.hasFormErrors() {
		return nil
	}
	if solver.getDAG().HasUnknownSchedule() {
		return trial.NewEmptyResult(message.New("why.unknown_schedule"))
	}
	year := trial.IsolateDAG(solver.getScenario(), *solver.getDAG())
	scheduled, fieldError := q.sampleScheduledRuns(year)
	manual, manualError := q.sampleManualRuns(year)
	fieldError = cmp.Or(fieldError, manualError)
	if fieldError != nil {
		return trial.NewEmptyResult(fieldError.Message)
	}
	if len(scheduled.indices)+len(manual.indices) == 0 {
		return trial.NewEmptyResult(message.New("backward.no_runs", "dag", solver.getDAG().ID))
	}
	var proposals []trial.Proposal
	candidates := q.listCandidates()
	for _, source := range candidates {
		t := template.Compile(source)
		manualMismatch := q.findFirstMismatch(t, manual)
		if manualMismatch != nil && (proposals != nil || scheduled.indices == nil) ||
			q.findFirstMismatch(t, scheduled) != nil {
			continue
		}
		p := solver.describeTemplate(q, t, scheduled, manual, manualMismatch)
		if proposals != nil {
			p.Title = message.New("backward.date.title_manual")
		} else if mismatch := q.findFirstMismatch(template.Compile(candidates[0]), scheduled); mismatch != nil {
			p.AddNote(message.New(
				"backward.date.why_not", "template", candidates[0], "miss", q.describeMismatch(mismatch),
			))
		}
		solver.addOtherReleaseNote(&p, q, t, year)
		proposals = append(proposals, p)
		if manualMismatch == nil {
			break
		}
	}
	if proposals == nil {
		return trial.NewEmptyResult(message.New("backward.date.none"))
	}
	return proposals
}

func (solver *Solver) describeTemplate(
	q *dateQuery, t *template.Template, scheduled, manual runSample, manualMismatch *dateMismatch,
) trial.Proposal {
	p := trial.Proposal{
		Title: message.New("backward.date.title"), Verdict: trial.VerdictPassed, Code: t.Source,
		Table: &trial.Table{Header: []any{message.New("backward.falls_due"), message.New("backward.date.renders")}},
	}
	displayed, count := scheduled, scheduled.history.Runs.Len()-trial.FindFirstFutureIndex(scheduled.history)
	arguments := []any{"count", count, "manual", len(manual.indices), "version", solver.getScenario().Airflow.Name}
	switch {
	case count == 0:
		displayed, p.Verification = manual, message.New("backward.date.checked_manual", arguments...)
	case count == len(scheduled.indices):
		p.Verification = message.New("backward.date.checked", arguments...)
	default:
		p.Verification = message.New("backward.date.checked_edges", arguments...)
	}
	for _, index := range displayed.indices[:min(3, len(displayed.indices))] {
		run := displayed.history.Runs.At(index)
		text, _ := trial.RenderTemplate(q.yield, t, displayed.history, &run)
		p.Table.Rows = append(p.Table.Rows, []any{trial.DescribeInstant(run.RunAfter, q.zone), text})
	}
	if manualMismatch != nil {
		p.Verdict = trial.VerdictPartial
		p.AddNote(message.New("backward.date.manual_wrong", "miss", q.describeMismatch(manualMismatch)))
	} else if manual.indices != nil {
		p.AddNote(message.New("backward.date.manual_right"))
	}
	if !slices.Contains(solver.getScenario().Templates, t.Source) {
		p.Applied = trial.CopyScenario(solver.getScenario())
		p.Applied.Templates, p.DisplayZone = append(p.Applied.Templates, t.Source), q.zone
		run := trial.Sample{Scenario: solver.getScenario(), History: displayed.history}
		run.Run = new(displayed.history.Runs.At(displayed.indices[0]))
		p.Previews = trial.ListPreviews(run, run) // The template is added, so the others keep their values.
	}
	return p
}

// addOtherReleaseNote notes whether t is also correct on the other major release.
func (solver *Solver) addOtherReleaseNote(
	p *trial.Proposal, q *dateQuery, t *template.Template, year *scenario.Scenario,
) {
	other := trial.CopyScenario(year)
	other.Airflow = year.Airflow.FindOtherMajor()
	runs, fieldError := q.sampleScheduledRuns(other)
	if fieldError != nil || runs.indices == nil {
		return
	}
	if m := q.findFirstMismatch(t, runs); m != nil {
		p.AddNote(
			message.New("backward.date.version_wrong", "version", other.Airflow.Name, "miss", q.describeMismatch(m)),
		)
	} else {
		p.AddNote(message.New("backward.date.version_right", "version", other.Airflow.Name))
	}
}
