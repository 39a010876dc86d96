package engine

import (
	"cmp"
	"context"
	"slices"
	"strconv"
	"strings"

	"github.com/dagtime/dagtime/engine/internal/export"
	"github.com/dagtime/dagtime/engine/internal/job"
	"github.com/dagtime/dagtime/engine/internal/overview"
)

// ExportFindings returns groups as SVG or Markdown, with a table for each group below notes, or as one CSV table. It
// uses Theme, Width and Rows of options.
func (e *Engine) ExportFindings(
	ctx context.Context, groups []DiagnosticGroup, notes []Text, format Format, options ExportOptions,
) (Document, error) {
	if len(groups) == 0 {
		notes = slices.Concat([]Text{e.Localize("overview.no_findings")}, notes)
	}
	report := export.Report{Title: e.Localize("overview.column.findings"), ViewOptions: options.toViewOptions(format)}
	return e.exportGroups(ctx, report, groups, notes)
}

// ExportUpgrade is ExportFindings for the groups of upgrade, below its summary and its lines for airflow.cfg.
func (e *Engine) ExportUpgrade(
	ctx context.Context, upgrade *UpgradeReport, notes []Text, format Format, options ExportOptions,
) (Document, error) {
	report := export.Report{
		Title:  e.Localize("overview.title.upgrade", "older", upgrade.From.Name, "newer", upgrade.To.Name),
		Config: upgrade.Config, ViewOptions: options.toViewOptions(format),
	}
	return e.exportGroups(ctx, report, upgrade.Groups, slices.Concat(notes, []Text{upgrade.Summary}))
}

func (e *Engine) exportGroups(
	ctx context.Context, report export.Report, groups []DiagnosticGroup, notes []Text,
) (Document, error) {
	for _, note := range notes {
		report.Notes = append(report.Notes, note)
	}
	report.Catalogue = e.catalogue
	report.ListSheets = func(isRaw bool) (sheets []overview.Sheet) {
		if isRaw {
			return []overview.Sheet{newRawDiagnosticSheet(groups)}
		}
		for _, group := range groups {
			sheets = append(sheets, e.newDiagnosticSheet(group))
		}
		return sheets
	}
	var document export.Document
	var err error
	cancellation := job.Run(ctx, func(yield job.YieldFunc) { document, err = report.Export(yield) })
	return e.convertDocument(document), e.localizeError(cmp.Or(cancellation, err))
}

func (e *Engine) newDiagnosticSheet(group DiagnosticGroup) overview.Sheet {
	counts := e.Localize("overview.group", "id", group.ID, "count", len(group.Diagnostics),
		"severity", e.Localize("overview.severity."+group.Severity).String())
	sheet := overview.Sheet{Heading: slices.Concat(group.Title, counts), Note: group.Note, MaxImageColumnCount: 2}
	sheet.Rows = [][]export.Line{{
		e.Localize("overview.column.dag_id"), e.Localize("overview.column.problem"), e.Localize("overview.column.fix"),
		e.Localize("overview.column.file"),
	}}
	gap := e.Localize("list.gap")
	for _, d := range group.Diagnostics {
		sheet.Rows = append(sheet.Rows, []export.Line{
			newCell(d.DagID, true), slices.Concat(d.Title, gap, d.Details), newFixCell(d),
			newCell(overview.FormatLocation(d.File, d.Line), true),
		})
	}
	return sheet
}

// newFixCell returns the fix's label, and a code span for each line of its code that the label does not contain.
func newFixCell(d Diagnostic) export.Line {
	cell, separator := slices.Clone(export.Line(d.FixLabel)), ": "
	for line := range strings.Lines(d.Code) {
		line = strings.TrimSpace(line)
		if strings.Contains(d.FixLabel.String(), strings.TrimSuffix(line, ",")) {
			continue
		}
		if len(cell) > 0 {
			cell = append(cell, Span{Text: separator})
		}
		cell, separator = append(cell, Span{Text: line, Code: true}), " · "
	}
	return cell
}

func newRawDiagnosticSheet(groups []DiagnosticGroup) (sheet overview.Sheet) {
	addRow := func(texts ...string) {
		cells := make([]export.Line, len(texts))
		for i, text := range texts {
			cells[i] = newCell(text, false)
		}
		sheet.Rows = append(sheet.Rows, cells)
	}
	addRow("id", "severity", "dag_id", "task_id", "file", "line", "title", "details", "fix", "code")
	for _, group := range groups {
		for _, d := range group.Diagnostics {
			line := ""
			if d.Line > 0 {
				line = strconv.Itoa(d.Line)
			}
			addRow(d.ID, d.Severity, d.DagID, d.TaskID, d.File, line,
				d.Title.String(), d.Details.String(), d.FixLabel.String(), d.Code)
		}
	}
	return sheet
}

func newCell(text string, isCode bool) export.Line {
	if text == "" {
		return nil
	}
	return export.Line{{Text: text, Code: isCode}}
}
