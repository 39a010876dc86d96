package main

import (
	"context"
	"slices"

	"github.com/spf13/cobra"

	"github.com/dagtime/dagtime/cmd/dagtime/internal/terminal"
	"github.com/dagtime/dagtime/engine"
	"github.com/dagtime/dagtime/engine/scenario"
)

// checkRequest contains the flags that only the command check has.
type checkRequest struct {
	forceExclude, isVerbose, isQuiet bool
}

// checkReport is the result of check.
type checkReport struct {
	*project
	// findings is sorted from the worst. The notes state what limits the result.
	findings, projectNotes, dagNotes []engine.Diagnostic
	ignoredCount                     int
	// summary describes the release, the coverage and the counts.
	summary []engine.Text
}

func (a *app) newCheckCommand() *cobra.Command {
	command := a.newCommand("check [PATH...]", "cli.help.check", -1, `dagtime check .
dagtime check dags/sales.py dags/report.py --airflow 2.10
dagtime check . --fail-on warning --ignore dst-shift
dagtime check . --format sarif > dagtime.sarif`)
	var request checkRequest
	a.addFailOnFlag(command)
	a.addIgnoreFlag(command)
	a.addLocalFlag(command, &request.forceExclude, flagSpec{name: "force-exclude", helpID: "cli.flag.force_exclude"})
	a.addLocalFlag(command, &request.isVerbose, flagSpec{name: "verbose", shorthand: "v", helpID: "cli.flag.verbose"})
	a.addLocalFlag(command, &request.isQuiet, flagSpec{name: "quiet", shorthand: "q", helpID: "cli.flag.quiet"})
	a.addFormatFlag(command, formatJSON, formatSARIF, formatGitHub)
	command.RunE = func(command *cobra.Command, paths []string) error {
		return a.checkProject(command.Context(), paths, request)
	}
	return command
}

// listRules returns every id that check reports.
func (a *app) listRules() []engine.Rule {
	return append(
		a.engine.ListRules(),
		engine.Rule{ID: ruleImportError, Title: a.localize("cli.rule.import_error")},
		engine.Rule{ID: ruleUnreadable, Title: a.localize("cli.rule.unreadable")},
		engine.Rule{ID: ruleInvalidIgnore, Title: a.localize("cli.rule.invalid_ignore")},
	)
}

func (a *app) listRuleIDs() []string {
	return mapSlice(a.listRules(), func(rule engine.Rule) string { return rule.ID })
}

func (a *app) checkProject(ctx context.Context, paths []string, request checkRequest) error {
	s, c, err := a.openProject(paths)
	if err != nil {
		return err
	}
	failOn, err := a.resolveThreshold(c)
	if err != nil {
		return err
	}
	filter, err := a.newFilter(c)
	if err != nil {
		return err
	}
	p, err := a.importProject(ctx, s, c, importOptions{wholeRoot: request.forceExclude})
	if err != nil {
		return err
	}
	if err := a.requireCheckable(p); err != nil {
		return err
	}
	report, err := a.buildCheckReport(ctx, p, filter)
	if err != nil {
		return err
	}
	a.applyThreshold(failOn, report.findings)
	if slices.ContainsFunc(report.findings, func(d engine.Diagnostic) bool { return d.ID == ruleUnreadable }) {
		a.raiseExitStatus(exitError)
	}
	report.summary = a.summarizeCheck(report, request.isVerbose)
	if request.isQuiet {
		report.findings = slices.DeleteFunc(report.findings, func(d engine.Diagnostic) bool {
			return d.ID != ruleUnreadable && !failOn.isReachedBy(d)
		})
	}
	return a.printCheckReport(report, request.isVerbose)
}

// requireCheckable fails if p has no DAG file, or if the findings would depend on a guess of the release.
func (a *app) requireCheckable(p *project) error {
	if err := a.requireDAGFiles(p); err != nil {
		return err
	}
	if p.isReleaseAssumed() && slices.ContainsFunc(p.result.Project.DAGFiles, p.isSelected) {
		return a.newError("cli.error.no_release", "release", p.result.Airflow.Name)
	}
	return nil
}

func (a *app) buildCheckReport(ctx context.Context, p *project, filter *filter) (*checkReport, error) {
	report := &checkReport{project: p, findings: a.listProblems(p)}
	err := a.runAnalysis(func(options engine.AnalysisOptions) error {
		groups, err := a.engine.CheckProject(ctx, a.newDeployment(p), options)
		for _, group := range groups {
			report.findings = append(report.findings, p.selectDiagnostics(group.Diagnostics)...)
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	report.findings = append(report.findings, filter.listInvalidDirectives(p, report.findings)...)
	report.findings = slices.DeleteFunc(report.findings, filter.newPredicate(p))
	report.ignoredCount = filter.ignoredCount
	sortDiagnostics(report.findings)
	report.projectNotes, report.dagNotes = p.listNotes()
	report.dagNotes = append(report.dagNotes, a.listUnknownSchedules(p)...)
	return report, nil
}

// listUnknownSchedules returns a note for each selected DAG that is not simulated.
func (a *app) listUnknownSchedules(p *project) []engine.Diagnostic {
	return mapSlice(p.listUnknownDAGs(), func(id string) engine.Diagnostic {
		dag := p.findDAG(id)
		return engine.Diagnostic{
			ID: noteDAG, Severity: severityNote, DagID: id, File: dag.File, Line: dag.Line,
			Title: a.localize("cli.coverage.unknown_keys", "keys", dag.Unknown),
		}
	})
}

// selectDiagnostics returns the diagnostics that are in a selected file, or whose DAG is.
func (p *project) selectDiagnostics(diagnostics []engine.Diagnostic) []engine.Diagnostic {
	return slices.DeleteFunc(diagnostics, func(d engine.Diagnostic) bool {
		dag := p.findDAG(d.DagID)
		return !p.isSelected(d.File) && (dag == nil || !p.isSelected(dag.File))
	})
}

// describeCounts returns the number of diagnostics of each severity that occurs.
func (a *app) describeCounts(diagnostics []engine.Diagnostic) (counts []string) {
	countBySeverity := map[string]int{}
	for _, d := range diagnostics {
		countBySeverity[d.Severity]++
	}
	for rank, id := range []string{"cli.count.errors", "cli.count.warnings", "cli.count.notes"} {
		if count := countBySeverity[severities[rank]]; count > 0 {
			counts = append(counts, a.localize(id, "count", count).String())
		}
	}
	return counts
}

func (a *app) summarizeCheck(report *checkReport, isVerbose bool) []engine.Text {
	summary := []engine.Text{a.describeRelease(report.project), a.describeCoverage(report.project)}
	checkedDAGs := slices.DeleteFunc(report.listSelectedDAGs(), (*scenario.DAG).HasUnknownSchedule)
	checkedCount := len(checkedDAGs)
	partialDAGs := slices.DeleteFunc(checkedDAGs, func(dag *scenario.DAG) bool { return !dag.IsUnknown("tasks") })
	if len(partialDAGs) > 0 && !isVerbose {
		summary = append(summary, a.localize("cli.coverage.partial", "count", len(partialDAGs)))
	}
	counts := a.describeCounts(report.findings)
	if len(counts) == 0 {
		counts = []string{a.localize("cli.count.none").String()}
	}
	if report.ignoredCount > 0 {
		counts = append(counts, a.localize("cli.count.ignored", "count", report.ignoredCount).String())
	}
	return append(summary, a.localize("cli.check.summary", "count", checkedCount, "findings", counts))
}

func (a *app) printCheckReport(report *checkReport, isVerbose bool) (err error) {
	notes := report.projectNotes
	if isVerbose {
		notes = slices.Concat(notes, report.dagNotes)
	}
	summaryPrinter := a.stderr
	switch a.flags.format {
	case formatJSON:
		err = a.printJSON(struct {
			jsonContext
			Findings     []jsonDiagnostic `json:"findings"`
			IgnoredCount int              `json:"ignored"`
			Unchecked    []string         `json:"unchecked_dags"`
			Notes        []jsonDiagnostic `json:"notes"`
		}{
			a.newJSONContext(report.project), a.convertDiagnostics(report.source, report.findings), report.ignoredCount,
			report.listUnknownDAGs(),
			a.convertDiagnostics(report.source, slices.Concat(report.projectNotes, report.dagNotes)),
		})
	case formatSARIF:
		err = a.printJSON(a.buildSARIF(report, notes))
	case formatGitHub:
		if coverage := a.describeCoverage(report.project); coverage != nil {
			notes = append(notes, engine.Diagnostic{ID: noteProject, Severity: severityNote, Title: coverage})
		}
		a.printAnnotations(report.source, slices.Concat(report.findings, notes))
	default:
		summaryPrinter = a.stdout
		diagnostics := slices.Concat(notes, report.findings)
		slices.SortStableFunc(diagnostics, func(a, b engine.Diagnostic) int { // The end of the output stays visible.
			return getSeverityRank(b.Severity) - getSeverityRank(a.Severity)
		})
		for _, d := range diagnostics {
			a.printDiagnostic(a.stdout, report.source, 0, d)
			a.stdout.PrintBlankLine()
		}
	}
	for _, paragraph := range report.summary {
		summaryPrinter.PrintParagraph(0, terminal.NewLine(paragraph, terminal.Plain))
	}
	return err
}
