package export

import (
	"cmp"
	"slices"
	"strings"

	"github.com/dagtime/dagtime/engine/internal/job"
	"github.com/dagtime/dagtime/engine/internal/overview"
	"github.com/dagtime/dagtime/engine/internal/svg"
)

const (
	cellPadding = 6
	// minColumnWidth is the width to which a long column may shrink. The table of a narrower image has fewer columns.
	minColumnWidth = 130
)

var cellFont = svg.Font{Size: 11, Color: svg.Foreground}

func (r *Report) exportSVG(yield job.YieldFunc) Document {
	options := overview.DrawOptions{
		Width: float64(r.Width - 2*StandaloneMargin), Palette: selectPalette(r.Theme), RowCount: r.Rows,
	}
	var drawing overview.Drawing
	if r.draw != nil {
		drawing = r.draw(options)
	} else {
		drawing = drawSheets(yield, r.ListSheets(false), options)
	}
	image := Standalone{
		Palette: options.Palette, Width: float64(r.Width), Answer: r.Title, Reasons: slices.Clone(r.Notes),
		Drawing: drawing.SVG, DrawingHeight: drawing.Height, Summary: r.Footer,
	}
	for line := range strings.Lines(r.Config) {
		image.Reasons = append(image.Reasons, Line{{Text: strings.TrimSpace(line), Code: true}})
	}
	notes := describeOmittedRows(drawing.OmittedCount)
	for _, note := range notes {
		image.Inputs = r.Catalogue.FormatParts(note)
	}
	document, height := image.Draw()
	return Document{Text: document + "\n", Notes: notes, Width: image.Width, Height: height}
}

// drawSheets draws at most options.RowCount rows, divided among sheets. The result has no root element.
func drawSheets(yield job.YieldFunc, sheets []overview.Sheet, options overview.DrawOptions) (drawing overview.Drawing) {
	canvas, y := &svg.Canvas{Palette: options.Palette}, 0.0
	for i, sheet := range sheets {
		if i > 0 {
			y += 16
		}
		y = drawParagraph(canvas, 0, y, options.Width, sheet.Heading, svg.Font{Size: 14, Color: svg.Foreground})
		y = drawParagraph(canvas, 0, y, options.Width, sheet.Note, svg.Font{Size: 12, Color: svg.Muted})
		rows, omittedCount := selectCells(sheet, max(options.RowCount/len(sheets), 1))
		drawing.OmittedCount += omittedCount
		if len(rows) > 1 {
			widths := fitColumns(rows, cmp.Or(sheet.MaxImageColumnCount, len(rows[0])), options.Width)
			y = drawTable(yield, canvas, svg.NewBox(0, y, options.Width, 0), rows, widths)
		}
	}
	drawing.SVG, drawing.Height = canvas.Markup(), y
	return drawing
}

// drawTable draws rows, the first of which is the header, at the top of box, and returns their bottom. The columns
// that have no element in widths become text below each row.
func drawTable(yield job.YieldFunc, canvas *svg.Canvas, box svg.Box, rows [][]Line, widths []float64) float64 {
	y, width := box.Y, box.W
	for i, row := range rows {
		yield()
		cells, font := &svg.Canvas{Palette: canvas.Palette}, cellFont
		if i == 0 {
			font.Color = svg.Muted
		}
		x, bottom := 0.0, y
		for column, columnWidth := range widths {
			bottom = max(bottom, drawParagraph(cells, x+cellPadding, y+4, columnWidth-2*cellPadding, row[column], font))
			x += columnWidth
		}
		font.Color = svg.Muted
		for column := len(widths); column < len(row) && i > 0; column++ {
			if len(row[column]) > 0 {
				line := slices.Concat(rows[0][column], Line{{Text: ": "}}, row[column])
				bottom = drawParagraph(cells, cellPadding, bottom, width-2*cellPadding, line, font)
			}
		}
		bottom += 4
		if i%2 == 1 {
			canvas.DrawRect(svg.NewBox(0, y, width, bottom-y), 3, svg.Style{Fill: svg.Panel})
		}
		canvas.WriteRaw(cells.Markup())
		y = bottom
	}
	return y
}

// fitColumns returns the widths of at most maxCount leading columns that fit width. The widest columns shrink first.
func fitColumns(rows [][]Line, maxCount int, width float64) (widths []float64) {
	// Code does not wrap, so a column of code does not shrink below its share of width.
	var minWidths []float64
	used := 0.0
	for column := range min(len(rows[0]), maxCount) {
		var maxWidth, code float64
		for _, row := range rows {
			total := 2*cellPadding + 1.0
			for _, part := range row[column] {
				partWidth := applyStyle(cellFont, part).MeasureText(part.Text)
				total += partWidth
				if part.Code {
					code = max(code, partWidth+2*cellPadding+1)
				}
			}
			maxWidth = max(maxWidth, total)
		}
		minWidth := min(maxWidth, max(minColumnWidth, min(code, max(width/3, 280))), width)
		used += minWidth
		if used > width && column > 0 {
			break
		}
		widths, minWidths = append(widths, maxWidth), append(minWidths, minWidth)
	}
	for limit := width; ; limit -= 4 {
		total := 0.0
		for i := range widths {
			widths[i] = max(min(widths[i], limit), minWidths[i])
			total += widths[i]
		}
		if total <= width {
			return widths
		}
	}
}
