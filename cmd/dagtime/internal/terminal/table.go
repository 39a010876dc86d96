package terminal

import (
	"slices"
	"strings"
)

const (
	columnGap    = 2
	detailIndent = 2
	// minWrapWidth is the width below which a column is not narrowed by wrapping.
	minWrapWidth = 24
)

// Column describes a column of a table.
type Column struct {
	Header Line
	// CanWrap allows the column to be narrower than its widest cell.
	CanWrap bool
	// IsDetail allows the column to move to a line below each row, if the table is too wide. The last such column moves
	// first.
	IsDetail bool
}

// PrintTable prints rows under the headers of columns. Each row has one cell for each column. It omits a column whose
// cells are all empty.
func (p *Printer) PrintTable(columns []Column, rows [][]Line) {
	widths := measureColumns(columns, rows)
	var detailIndices []int
	for index, column := range slices.Backward(columns) {
		if column.IsDetail && widths[index] > 0 && p.Width > 0 &&
			sumWidths(narrowColumns(columns, widths, 0)) > p.Width {
			detailIndices, widths[index] = slices.Insert(detailIndices, 0, index), 0
		}
	}
	if p.Width > 0 {
		widths = narrowColumns(columns, widths, p.Width)
		// The cells of the first column that still do not fit get a line of their own.
		widths[0] = max(min(widths[0], widths[0]+p.Width-sumWidths(widths)), min(widths[0], minWrapWidth))
	}
	headers := make([]Line, len(columns))
	for index, column := range columns {
		headers[index] = column.Header
	}
	p.printRow(headers, widths)
	for _, row := range rows {
		p.printRow(row, widths)
		var details []Line
		for _, index := range detailIndices {
			details = append(details, restyle(row[index], Dim))
		}
		p.PrintParagraph(detailIndent, Join(" · ", details...))
	}
}

// PrintSplitTable is PrintTable, except that the columns that do not fit continue in further tables, each of which
// repeats the first column.
func (p *Printer) PrintSplitTable(columns []Column, rows [][]Line) {
	widths, start := measureColumns(columns, rows), 1
	for end := 2; end <= len(columns); end++ {
		if end < len(columns) && (p.Width == 0 || sumWidths(selectRange(widths, start, end+1)) <= p.Width) {
			continue
		}
		selectedRows := make([][]Line, len(rows))
		for index, row := range rows {
			selectedRows[index] = selectRange(row, start, end)
		}
		if start > 1 {
			p.PrintBlankLine()
		}
		p.PrintTable(selectRange(columns, start, end), selectedRows)
		start = end
	}
}

// selectRange returns items[0] followed by items[start:end].
func selectRange[Item any](items []Item, start, end int) []Item {
	return slices.Concat(items[:1], items[start:end])
}

func restyle(line Line, style Style) Line {
	line = slices.Clone(line)
	for index := range line {
		line[index].Style = style
	}
	return line
}

// measureColumns returns the width of each column without wrapping, or 0 if its cells are all empty.
func measureColumns(columns []Column, rows [][]Line) []int {
	widths := make([]int, len(columns))
	for index, column := range columns {
		for _, row := range rows {
			widths[index] = max(widths[index], row[index].measureWidth())
		}
		if widths[index] > 0 {
			widths[index] = max(widths[index], column.Header.measureWidth())
		}
	}
	return widths
}

func sumWidths(widths []int) int {
	total := -columnGap
	for _, width := range widths {
		if width > 0 {
			total += width + columnGap
		}
	}
	return total
}

// narrowColumns returns widths with the widest wrappable columns narrowed, as far as possible, to fit tableWidth.
func narrowColumns(columns []Column, widths []int, tableWidth int) []int {
	widths = slices.Clone(widths)
	for excess := sumWidths(widths) - tableWidth; excess > 0; excess-- {
		widest := -1
		for index, column := range columns {
			if column.CanWrap && widths[index] > minWrapWidth && (widest < 0 || widths[index] > widths[widest]) {
				widest = index
			}
		}
		if widest < 0 {
			break
		}
		widths[widest]--
	}
	return widths
}

// printRow prints the cells whose width is not 0. After a word that overflows its column, the row continues below.
func (p *Printer) printRow(cells []Line, widths []int) {
	wrapped, lineCount := make([][]Line, len(cells)), 0
	for index, cell := range cells {
		if widths[index] > 0 {
			wrapped[index] = wrapLine(cell, widths[index], widths[index])
			lineCount = max(lineCount, len(wrapped[index]))
		}
	}
	var text strings.Builder
	for lineIndex := range lineCount {
		cursor, start := 0, 0
		for index, lines := range wrapped {
			if lineIndex < len(lines) {
				if cursor > 0 && cursor+columnGap > start {
					text.WriteString("\n")
					cursor = 0
				}
				text.WriteString(strings.Repeat(" ", start-cursor) + p.formatLine(lines[lineIndex]))
				cursor = start + lines[lineIndex].measureWidth()
			}
			if widths[index] > 0 {
				start += widths[index] + columnGap
			}
		}
		text.WriteString("\n")
	}
	p.PrintRaw(text.String())
}

// Definition is an item of a help page.
type Definition struct{ Term, Description string }

// PrintDefinitions prints an indented list with aligned descriptions.
func (p *Printer) PrintDefinitions(definitions []Definition) {
	termWidth := 0
	for _, definition := range definitions {
		termWidth = max(termWidth, len(definition.Term))
	}
	for _, definition := range definitions {
		padding := strings.Repeat(" ", termWidth-len(definition.Term)+columnGap)
		line := Line{{definition.Term, Cyan, true}, {Text: padding + definition.Description}}
		p.PrintHanging(detailIndent, detailIndent+termWidth+columnGap, line)
	}
}
