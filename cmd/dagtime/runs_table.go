package main

import (
	"slices"
	"strings"

	"github.com/dagtime/dagtime/cmd/dagtime/internal/terminal"
	"github.com/dagtime/dagtime/engine"
)

// textColumn is a column of a run table, with a cell for each row.
type textColumn struct {
	header engine.Text
	cells  []engine.Text
}

func (c textColumn) isEmpty() bool {
	return !slices.ContainsFunc(c.cells, func(cell engine.Text) bool { return len(cell) > 0 })
}

// runTable contains the columns of a DAG's runs. The first of dates is the start time.
type runTable struct {
	dates, templates []textColumn
	// note names the templates that have no column, because they are unknown in every run.
	note engine.Text
}

// buildRunTable returns the table of view. A run that is on time and succeeds has no reason.
func (a *app) buildRunTable(view *engine.DAGView) (table runTable) {
	newColumn := func(header engine.Text, formatCell func(row engine.RunRow) engine.Text) textColumn {
		return textColumn{header, mapSlice(view.Rows, formatCell)}
	}
	zone := view.Zone.FormatCity()
	startColumn := newColumn(a.localize("export.starts", "zone", zone), func(row engine.RunRow) engine.Text {
		return joinTexts(" ", newText(row.Weekday), newText(row.StartTime))
	})
	table.dates = slices.Insert(slices.DeleteFunc([]textColumn{
		newColumn(newCode("ds"), func(row engine.RunRow) engine.Text { return newCode(row.DS) }),
		newColumn(a.localize("export.why"), func(row engine.RunRow) engine.Text {
			if row.IsUsual {
				return nil
			}
			return row.Reason
		}),
		newColumn(a.localize("export.interval", "zone", zone), func(row engine.RunRow) engine.Text {
			return newText(strings.Join(slices.Compact([]string{row.IntervalStart, row.IntervalEnd}), " → "))
		}),
	}, textColumn.isEmpty), 0, startColumn)

	var unknownSources []string
	for index, source := range view.Columns {
		isComputed := func(row engine.RunRow) bool { return !row.IsSkipped && row.Cells[index].Text != source }
		if strings.Contains(source, "{") && !slices.ContainsFunc(view.Rows, isComputed) {
			unknownSources = append(unknownSources, source)
			continue
		}
		table.templates = append(table.templates, newColumn(newCode(source), func(row engine.RunRow) engine.Text {
			if row.IsSkipped {
				return nil
			}
			return a.describeRendered(row.Cells[index])
		}))
	}
	if len(unknownSources) > 0 {
		table.note = a.localize("cli.runs.unknown", "expressions", unknownSources)
	}
	return table
}

func (a *app) describeRendered(rendered engine.Rendered) engine.Text {
	switch {
	case rendered.Error != "":
		return a.localize("export.cell_fails", "why", rendered.Error)
	case rendered.Unknown != nil:
		return a.localize("export.cell_partial", "text", rendered.Text)
	}
	return newCode(rendered.Text)
}

func (a *app) printRunTable(view *engine.DAGView) {
	table := a.buildRunTable(view)
	var columns []terminal.Column
	rows := make([][]terminal.Line, len(view.Rows))
	for _, column := range slices.Concat(table.dates, table.templates) {
		columns = append(
			columns, terminal.Column{Header: terminal.NewLine(column.header, terminal.Bold), CanWrap: true},
		)
		for index, cell := range column.cells {
			rows[index] = append(rows[index], terminal.NewLine(cell, terminal.Plain))
		}
	}
	a.stdout.PrintSplitTable(columns, rows)
	a.stdout.PrintParagraph(0, terminal.NewLine(table.note, terminal.Yellow))
}

// writeRunTable appends the dates and the templates of view as two tables, because a page is too narrow for one.
func (a *app) writeRunTable(document *engine.MarkdownBuilder, view *engine.DAGView) {
	if len(view.Rows) == 0 {
		return
	}
	table := a.buildRunTable(view)
	writeColumns(document, table.dates)
	if len(table.templates) > 0 {
		writeColumns(document, slices.Concat(table.dates[:1], table.templates))
	}
	document.WriteParagraph(table.note)
}

func writeColumns(document *engine.MarkdownBuilder, columns []textColumn) {
	rows := make([][]engine.MarkdownLine, 1+len(columns[0].cells))
	for _, column := range columns {
		for index, cell := range append([]engine.Text{column.header}, column.cells...) {
			rows[index] = append(rows[index], cell)
		}
	}
	document.WriteTextTable(rows, nil)
}
