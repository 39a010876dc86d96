package main

import (
	"cmp"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/dagtime/dagtime/cmd/dagtime/internal/terminal"
	"github.com/dagtime/dagtime/engine"
)

// The values of engine.Diagnostic.Severity, and the additional value of --fail-on.
const (
	severityError   = "error"
	severityWarning = "warning"
	severityNote    = "note"
	failNever       = "never"
)

// severities is sorted from the worst.
var severities = []string{severityError, severityWarning, severityNote}

func getSeverityRank(severity string) int { return slices.Index(severities, severity) }

func getSeverityStyle(severity string) terminal.Style {
	switch severity {
	case severityError:
		return terminal.Red
	case severityWarning:
		return terminal.Yellow
	}
	return terminal.Dim
}

func (a *app) addFailOnFlag(command *cobra.Command) {
	a.addLocalFlag(command, &a.flags.failOn, flagSpec{
		name: "fail-on", placeholder: "SEVERITY", helpID: "cli.flag.fail_on", choices: listFailOnChoices(),
	})
}

func listFailOnChoices() []string { return append(slices.Clone(severities), failNever) }

// threshold is the least severity that causes exitFindings, or failNever.
type threshold string

func (a *app) resolveThreshold(c *config) (threshold, error) {
	text, label := c.selectValue(a.flags.failOn, c.FailOn, "fail-on")
	choice, err := a.parseChoice(cmp.Or(text, severityError), listFailOnChoices())
	return threshold(choice), labelError(label, err)
}

func (t threshold) isReachedBy(d engine.Diagnostic) bool {
	return getSeverityRank(d.Severity) <= getSeverityRank(string(t))
}

// applyThreshold raises the exit status if one of diagnostics reaches t.
func (a *app) applyThreshold(t threshold, diagnostics []engine.Diagnostic) {
	if slices.ContainsFunc(diagnostics, t.isReachedBy) {
		a.raiseExitStatus(exitFindings)
	}
}

func sortDiagnostics(diagnostics []engine.Diagnostic) {
	slices.SortStableFunc(diagnostics, func(a, b engine.Diagnostic) int {
		return cmp.Or(
			cmp.Compare(getSeverityRank(a.Severity), getSeverityRank(b.Severity)), cmp.Compare(a.File, b.File),
			cmp.Compare(a.Line, b.Line),
		)
	})
}

// describeSubject returns the DAG and the task of d.
func describeSubject(d engine.Diagnostic) engine.Text {
	return joinTexts(" › ", newCode(d.DagID), newCode(d.TaskID))
}

func (a *app) describeFix(d engine.Diagnostic) engine.Text {
	if len(d.FixLabel) == 0 {
		return nil
	}
	return a.joinSentences(a.localize("cli.fix"), d.FixLabel)
}

// formatPlainDiagnostic returns all of d but its location, id and severity, on several lines.
func (a *app) formatPlainDiagnostic(d engine.Diagnostic) string {
	summary := joinTexts(": ", describeSubject(d), a.joinSentences(d.Title, d.Details))
	lines := []string{summary.String(), a.describeFix(d).String()}
	lines = slices.AppendSeq(lines, strings.SplitSeq(d.Code, "\n"))
	lines = slices.DeleteFunc(lines, func(line string) bool { return line == "" })
	return strings.Join(mapSlice(lines, engine.CollapseLines), "\n")
}

// printDiagnostic prints "file:line: severity[id] dag › task", and the explanation below it.
func (a *app) printDiagnostic(p *terminal.Printer, s *source, indent int, d engine.Diagnostic) {
	var location terminal.Line
	if d.File != "" {
		location = terminal.NewWord(formatLocation(s.formatPath(d.File), d.Line)+":", terminal.Bold)
	}
	label := terminal.NewWord(d.Severity+"["+d.ID+"]", getSeverityStyle(d.Severity))
	subject := terminal.NewLine(describeSubject(d), terminal.Plain)
	p.PrintHanging(indent, indent+4, terminal.Join(" ", location, label, subject))
	p.PrintParagraph(indent+2, terminal.NewLine(a.joinSentences(d.Title, d.Details), terminal.Plain))
	p.PrintHanging(indent+2, indent+4, terminal.NewLine(a.describeFix(d), terminal.Green))
	p.PrintCode(indent+4, d.Code, terminal.Cyan)
}

// writeDiagnostic appends d to document. Its first paragraph starts with label.
func (a *app) writeDiagnostic(document *engine.MarkdownBuilder, label engine.Text, d engine.Diagnostic) {
	document.WriteParagraph(joinTexts(": ", label, a.joinSentences(d.Title, d.Details, a.describeFix(d))))
	if d.Code != "" {
		document.WriteCodeBlock("python", terminal.SanitizeLines(d.Code))
	}
}
