package main

import (
	"cmp"
	"slices"
	"strings"
	"unicode"

	"github.com/dagtime/dagtime/cmd/dagtime/internal/terminal"
	"github.com/dagtime/dagtime/engine"
)

// The ids of the findings that the command adds to the engine's.
const (
	ruleImportError   = "import-error"
	ruleUnreadable    = "unreadable"
	ruleInvalidIgnore = "invalid-ignore"
)

// The ids of the notes that state the limits of a result. They are not findings, so they never affect the exit status.
const (
	noteDAG     = "dag"
	noteProject = "project"
)

// The ids and the level of the engine's import notes that have their own treatment.
const (
	projectNotePrefix = "project_import."
	noteSkippedFile   = projectNotePrefix + "skipped_file"
	noteStrayFiles    = projectNotePrefix + "stray_files"
	noteUnreadable    = projectNotePrefix + "unreadable"
	noteSymlinkCycle  = projectNotePrefix + "symlink_cycle"
	levelCaution      = "caution"
)

// maxVariableHints is the number of unanswered variables that a summary names.
const maxVariableHints = 3

// isRelevant is false for a file of a DAG directory that is not selected.
func (p *project) isRelevant(file string) bool {
	return p.isSelected(file) || !slices.ContainsFunc(p.result.Project.DAGDirectories, func(directory string) bool {
		return isWithin(file, directory)
	})
}

// listProblems returns the files that Airflow would not load, and the paths that could not be read.
func (a *app) listProblems(p *project) (problems []engine.Diagnostic) {
	for _, note := range p.result.Notes {
		if (note.ID == noteUnreadable || note.ID == noteSymlinkCycle) && p.isRelevant(note.File) {
			problems = append(problems, convertNote(note, ruleUnreadable, severityError))
		}
	}
	for _, importError := range p.result.Project.ImportErrors {
		if p.isSelected(importError.File) {
			problems = append(problems, engine.Diagnostic{
				ID: ruleImportError, Severity: severityError, File: importError.File, Line: importError.Line,
				Title: newText(importError.Message),
			})
		}
	}
	return problems
}

func convertNote(note engine.ImportNote, id, severity string) engine.Diagnostic {
	d := engine.Diagnostic{ID: id, Severity: severity, File: note.File, Line: note.Line, Title: newText(note.Message)}
	if note.DAG != nil {
		d.DagID = note.DAG.ID
	}
	return d
}

// listNotes returns the import notes on the project's setup and on files whose DAGs may be missing, and those on one
// DAG.
func (p *project) listNotes() (projectNotes, dagNotes []engine.Diagnostic) {
	for _, note := range p.result.Notes {
		isInformative := note.Level == levelCaution || note.ID == noteSkippedFile || note.ID == noteStrayFiles
		isReportedElsewhere := note.ID == noteUnreadable || note.ID == noteSymlinkCycle ||
			note.Message == p.result.Project.ReleaseReason.Text
		switch {
		case !isInformative || isReportedElsewhere:
		case note.DAG != nil && !strings.HasPrefix(note.ID, projectNotePrefix):
			if p.isSelected(note.DAG.File) {
				dagNotes = append(dagNotes, convertNote(note, noteDAG, severityNote))
			}
		case p.isRelevant(note.File):
			projectNotes = append(projectNotes, convertNote(note, noteProject, severityNote))
		}
	}
	return projectNotes, dagNotes
}

// listUnknownDAGs returns the sorted ids of the selected DAGs whose schedule is unknown.
func (p *project) listUnknownDAGs() []string {
	ids := []string{}
	for _, dag := range p.listSelectedDAGs() {
		if dag.HasUnknownSchedule() {
			ids = append(ids, dag.ID)
		}
	}
	return ids
}

// describeCoverage counts the DAGs whose schedule is unknown, and names the options that would determine it.
func (a *app) describeCoverage(p *project) engine.Text {
	unknownIDs := p.listUnknownDAGs()
	if len(unknownIDs) == 0 {
		return nil
	}
	variables := slices.DeleteFunc(slices.Clone(p.result.Project.Variables), func(v engine.ProjectVariable) bool {
		return v.IsAnswered || !slices.ContainsFunc(v.DagIDs, func(id string) bool {
			_, isFound := slices.BinarySearch(unknownIDs, id)
			return isFound
		})
	})
	slices.SortStableFunc(variables, func(a, b engine.ProjectVariable) int {
		return cmp.Compare(len(b.DagIDs), len(a.DagIDs))
	})
	var hints []string
	for _, variable := range variables[:min(len(variables), maxVariableHints)] {
		flag := "--env "
		if variable.IsAirflowVariable {
			flag = "--var "
		}
		hints = append(hints, flag+quoteArgument(variable.Name+"=VALUE"))
	}
	text := a.localize("cli.coverage.unknown", "count", len(unknownIDs))
	if len(hints) > 0 {
		text = a.joinSentences(text, a.localize("cli.coverage.variables", "options", strings.Join(hints, " ")))
	}
	return text
}

// quoteArgument quotes text for a POSIX shell, if it has a character that one interprets.
func quoteArgument(text string) string {
	isSpecial := func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("_-.:/=", r)
	}
	if !strings.ContainsFunc(text, isSpecial) {
		return text
	}
	return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'"
}

// reportProblems prints to stderr why DAGs of p may be missing, and raises the exit status for an unreadable path.
func (a *app) reportProblems(p *project) {
	projectNotes, _ := p.listNotes()
	for _, d := range slices.Concat(a.listProblems(p), projectNotes) {
		a.printDiagnostic(a.stderr, p.source, 0, d)
		if d.ID == ruleUnreadable {
			a.raiseExitStatus(exitError)
		}
	}
}

// reportContext is reportProblems, followed by the release and the coverage.
func (a *app) reportContext(p *project) {
	a.reportProblems(p)
	a.stderr.PrintParagraph(0, terminal.NewLine(a.describeRelease(p), terminal.Plain))
	a.stderr.PrintParagraph(0, terminal.NewLine(a.describeCoverage(p), terminal.Yellow))
}
