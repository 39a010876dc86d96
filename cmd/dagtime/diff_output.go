package main

import (
	"slices"

	"github.com/dagtime/dagtime/cmd/dagtime/internal/terminal"
	"github.com/dagtime/dagtime/engine"
)

// maxCommentBytes keeps a Markdown report below the 65,536 characters of a GitHub comment.
const maxCommentBytes = 60_000

// maxCommentItems is the number of diagnostics that a Markdown report lists for one DAG or one kind of limitation.
const maxCommentItems = 10

func (a *app) printDiff(report diffReport) (err error) {
	limits, unreadable := a.describeDiffLimits(report)
	summaryPrinter := a.stderr
	switch a.flags.format {
	case formatJSON:
		err = a.printDiffJSON(report, unreadable)
	case formatMarkdown:
		a.stdout.PrintRaw(a.formatDiffMarkdown(report, limits))
	case formatGitHub:
		for _, change := range report.DAGs {
			s, change := report.locateChange(change)
			a.printAnnotations(s, change.Diagnostics)
		}
	default:
		summaryPrinter = a.stdout
		a.printDiffText(report)
	}
	for _, paragraph := range append(limits, report.Summary) {
		summaryPrinter.PrintParagraph(0, terminal.NewLine(paragraph, terminal.Plain))
	}
	return err
}

// describeDiffLimits returns paragraphs on the release and on what could not be compared. It raises the exit status if
// a path is unreadable.
func (a *app) describeDiffLimits(report diffReport) (paragraphs []engine.Text, unreadable []jsonDiagnostic) {
	for _, p := range []*project{report.older, report.newer} {
		projectNotes, _ := p.listNotes()
		problems := slices.DeleteFunc(
			a.listProblems(p), func(d engine.Diagnostic) bool { return d.ID != ruleUnreadable },
		)
		if len(problems) > 0 {
			a.raiseExitStatus(exitError)
		}
		unreadable = append(unreadable, a.convertDiagnostics(p.source, problems)...)
		if p == report.newer {
			problems = append(problems, projectNotes...)
		}
		for _, d := range problems[:min(len(problems), maxCommentItems)] {
			paragraphs = append(paragraphs, joinTexts(": ", newCode(p.formatFile(d.File)), d.Title))
		}
	}
	release := a.describeRelease(report.newer)
	if report.older.result.Airflow != report.newer.result.Airflow {
		release = a.joinSentences(
			release, a.localize("cli.diff.old_release", "release", report.older.result.Airflow.Name),
		)
	}
	return append(paragraphs, a.joinSentences(release, a.describeCoverage(report.newer))), unreadable
}

// describeChange returns the DAG's id, or else the file, and what happens to it.
func (a *app) describeChange(s *source, change engine.DAGChange) engine.Text {
	if change.DagID == "" {
		return newCode(s.formatFile(change.File))
	}
	return a.localize("cli.change."+change.Kind, "dag", change.DagID, "previous", change.PreviousID)
}

func (a *app) printDiffText(report diffReport) {
	for _, change := range report.DAGs {
		s, change := report.locateChange(change)
		a.stdout.PrintParagraph(0, terminal.NewLine(a.describeChange(s, change), terminal.Bold))
		for _, d := range change.Diagnostics {
			a.printDiagnostic(a.stdout, s, 2, omitDAG(d, change.DagID))
		}
		a.stdout.PrintBlankLine()
	}
}

// omitDAG returns d without its DagID, if that is dagID.
func omitDAG(d engine.Diagnostic, dagID string) engine.Diagnostic {
	if d.DagID == dagID {
		d.DagID = ""
	}
	return d
}

func (a *app) describeSeverity(severity string) engine.Text {
	return a.localize("cli.severity." + severity)
}

func (a *app) formatDiffMarkdown(report diffReport, limits []engine.Text) string {
	var document, footer engine.MarkdownBuilder
	document.WriteHeading(3, a.localize("cli.diff.title"))
	document.WriteParagraph(report.Summary)
	for _, paragraph := range limits {
		footer.WriteParagraph(paragraph)
	}
	text := document.String() + "\n"
	for index, change := range report.DAGs {
		section := a.formatChangeMarkdown(report.locateChange(change))
		if len(text)+len(section)+len(footer.String()) > maxCommentBytes {
			footer.WriteParagraph(a.localize("cli.diff.more", "count", len(report.DAGs)-index))
			break
		}
		text += section + "\n"
	}
	return text + "---\n\n" + footer.String()
}

func (a *app) formatChangeMarkdown(s *source, change engine.DAGChange) string {
	var section engine.MarkdownBuilder
	section.WriteHeading(4, a.describeChange(s, change))
	for index, d := range change.Diagnostics {
		if index == maxCommentItems {
			section.WriteParagraph(a.localize("cli.more", "count", len(change.Diagnostics)-index))
			break
		}
		location := newCode(formatLocation(s.formatRepositoryPath(d.File), d.Line))
		label := joinTexts(" · ", a.describeSeverity(d.Severity), location, describeSubject(omitDAG(d, change.DagID)))
		a.writeDiagnostic(&section, label, d)
	}
	return section.String()
}

func (a *app) printDiffJSON(report diffReport, unreadable []jsonDiagnostic) error {
	type jsonChange struct {
		DagID      string           `json:"dag_id,omitempty"`
		PreviousID string           `json:"previous_dag_id,omitempty"`
		Change     string           `json:"change"`
		File       string           `json:"file"`
		Line       int              `json:"line,omitempty"`
		Effects    []jsonDiagnostic `json:"effects"`
	}
	changes := mapSlice(report.DAGs, func(change engine.DAGChange) jsonChange {
		s, change := report.locateChange(change)
		return jsonChange{
			change.DagID, change.PreviousID, change.Kind, s.formatFile(change.File), change.Line,
			a.convertDiagnostics(s, change.Diagnostics),
		}
	})
	return a.printJSON(struct {
		jsonContext
		OldAirflow string           `json:"old_airflow"`
		Summary    string           `json:"summary"`
		DAGs       []jsonChange     `json:"dags"`
		Unchecked  []string         `json:"unchecked_dags"`
		Errors     []jsonDiagnostic `json:"errors"`
	}{
		a.newJSONContext(report.newer), report.older.result.Airflow.Name, report.Summary.String(), changes,
		report.newer.listUnknownDAGs(), append([]jsonDiagnostic{}, unreadable...),
	})
}
