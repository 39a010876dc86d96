package main

import (
	"cmp"
	"context"
	"slices"

	"github.com/spf13/cobra"

	"github.com/dagtime/dagtime/cmd/dagtime/internal/terminal"
	"github.com/dagtime/dagtime/engine"
	"github.com/dagtime/dagtime/engine/scenario"
)

// The numbers of a group's diagnostics that are explained without --verbose. The other DAGs are only named.
const maxPreventedExamples, maxExamples = 2, 20

// upgradeReport is the result of upgrade.
type upgradeReport struct {
	*engine.UpgradeReport
	project   *project
	isVerbose bool
}

func (a *app) newUpgradeCommand() *cobra.Command {
	command := a.newCommand("upgrade [PATH...] --to RELEASE", "cli.help.upgrade", -1, `dagtime upgrade . --to 3.1
dagtime upgrade dags/ --airflow 2.10 --to 3.3 --now 2027-06-01T09:00
dagtime upgrade . --to 3.1 --verbose --format markdown > upgrade.md`)
	var target string
	var isVerbose bool
	a.addLocalFlag(command, &target, flagSpec{
		name: "to", placeholder: "RELEASE", helpID: "cli.flag.to", choices: scenario.ListReleaseNames(),
	})
	a.addLocalFlag(command, &isVerbose, flagSpec{name: "verbose", shorthand: "v", helpID: "cli.flag.explain_all"})
	a.addFailOnFlag(command)
	a.addIgnoreFlag(command)
	a.addFormatFlag(command, formatJSON, formatMarkdown)
	command.RunE = func(command *cobra.Command, paths []string) error {
		if target == "" {
			return a.newUsageError(command, a.newError("cli.error.required", "option", "--to"))
		}
		release, err := a.engine.ParseRelease(target)
		if err != nil {
			return labelError("--to", err)
		}
		return a.analyzeUpgrade(command.Context(), paths, release, isVerbose)
	}
	return command
}

func (a *app) analyzeUpgrade(ctx context.Context, paths []string, target *scenario.Release, isVerbose bool) error {
	older, err := a.loadProject(ctx, paths, importOptions{})
	if err != nil {
		return err
	}
	failOn, err := a.resolveThreshold(older.config)
	filter, filterError := a.newFilter(older.config)
	err = cmp.Or(err, filterError, a.requireDAGFiles(older))
	if err != nil {
		return err
	}
	if older.result.Airflow == target {
		return a.newError("cli.error.same_release", "reason", a.describeRelease(older).String())
	}
	newer, err := a.importProject(ctx, older.source, older.config, importOptions{airflow: target.Name})
	if err != nil {
		return err
	}
	report := upgradeReport{project: older, isVerbose: isVerbose}
	err = a.runAnalysis(func(options engine.AnalysisOptions) (err error) {
		options.IsIgnored, options.IsSelected = filter.newPredicate(older), older.isSelected
		report.UpgradeReport, err = a.engine.AnalyzeUpgrade(
			ctx, a.newDeployment(older), a.newDeployment(newer), options,
		)
		return err
	})
	if err != nil {
		return err
	}
	for _, group := range report.Groups {
		a.applyThreshold(failOn, group.Diagnostics)
	}
	report.Summary = a.joinSentences(report.Summary, filter.describeIgnored())
	defer a.reportContext(older)
	switch a.flags.format {
	case formatJSON:
		return a.printUpgradeJSON(report)
	case formatMarkdown:
		a.stdout.PrintRaw(a.formatUpgradeMarkdown(report))
	default:
		a.printUpgradeText(report)
	}
	return nil
}

// selectExamples returns the diagnostics of group to explain, and a sentence that names the DAGs or files of the rest.
func (a *app) selectExamples(
	report upgradeReport, group engine.DiagnosticGroup,
) (examples []engine.Diagnostic, rest engine.Text) {
	var otherNames []string
	remainingCounts := map[bool]int{true: maxPreventedExamples, false: maxExamples}
	for _, d := range group.Diagnostics {
		if report.isVerbose || remainingCounts[d.IsPrevented] > 0 {
			remainingCounts[d.IsPrevented]--
			examples = append(examples, d)
		} else {
			otherNames = append(otherNames, cmp.Or(d.DagID, report.project.formatFile(d.File)))
		}
	}
	count := len(otherNames)
	if count == 0 {
		return examples, nil
	}
	otherNames = slices.Compact(otherNames)
	if len(otherNames) > maxExamples {
		otherNames = append(otherNames[:maxExamples], "…")
	}
	return examples, a.localize("cli.upgrade.more", "count", count, "names", otherNames)
}

func (a *app) describeGroup(group engine.DiagnosticGroup) engine.Text {
	return a.localize("cli.upgrade.group", "title", group.Title.String(), "count", len(group.Diagnostics))
}

func (a *app) printUpgradeText(report upgradeReport) {
	p := a.stdout
	for _, group := range report.Groups {
		p.PrintParagraph(0, terminal.NewLine(a.describeGroup(group), terminal.Bold))
		p.PrintParagraph(0, terminal.NewLine(group.Note, terminal.Green))
		examples, rest := a.selectExamples(report, group)
		for _, d := range examples {
			a.printDiagnostic(p, report.project.source, 2, d)
		}
		p.PrintParagraph(2, terminal.NewLine(rest, terminal.Dim))
		p.PrintBlankLine()
	}
	p.PrintParagraph(0, terminal.NewLine(report.Summary, terminal.Plain))
	p.PrintCode(4, report.Config, terminal.Cyan)
}

func (a *app) formatUpgradeMarkdown(report upgradeReport) string {
	var document engine.MarkdownBuilder
	p := report.project
	document.WriteHeading(2, a.localize("cli.upgrade.title", "from", report.From.Name, "to", report.To.Name))
	document.WriteParagraph(report.Summary)
	if report.Config != "" {
		document.WriteCodeBlock("ini", terminal.SanitizeLines(report.Config))
	}
	document.WriteParagraph(a.describeCoverage(p))
	for _, group := range report.Groups {
		document.WriteHeading(3, a.describeGroup(group))
		document.WriteParagraph(group.Note)
		examples, rest := a.selectExamples(report, group)
		for _, d := range examples {
			location := newCode(formatLocation(p.formatRepositoryPath(d.File), d.Line))
			a.writeDiagnostic(
				&document, joinTexts(" · ", a.describeSeverity(d.Severity), location, describeSubject(d)), d,
			)
		}
		document.WriteParagraph(rest)
	}
	return document.String()
}

func (a *app) printUpgradeJSON(report upgradeReport) error {
	var effects []engine.Diagnostic
	for _, group := range report.Groups {
		effects = append(effects, group.Diagnostics...)
	}
	p := report.project
	return a.printJSON(struct {
		jsonContext
		To        string           `json:"to"`
		Summary   string           `json:"summary"`
		Config    string           `json:"airflow_cfg,omitempty"`
		Effects   []jsonDiagnostic `json:"effects"`
		Unchecked []string         `json:"unchecked_dags"`
		Errors    []jsonDiagnostic `json:"errors"`
	}{
		a.newJSONContext(p), report.To.Name, report.Summary.String(), report.Config,
		a.convertDiagnostics(p.source, effects), p.listUnknownDAGs(), a.convertDiagnostics(p.source, a.listProblems(p)),
	})
}
