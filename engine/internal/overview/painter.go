package overview

import (
	"math"
	"strings"

	"github.com/dagtime/dagtime/engine/internal/message"
	"github.com/dagtime/dagtime/engine/internal/svg"
)

const (
	// RowsPerPage is the number of DAGs or assets on one page of a drawing.
	RowsPerPage = 50
	minWidth    = 240
	// Below narrowWidth, a row has two lines.
	narrowWidth = 560
)

var (
	idFont   = svg.Font{Size: 12, Color: svg.Foreground, Mono: true}
	noteFont = svg.Font{Size: 12, Color: svg.Muted}
	// startMarker is the triangle with which the timeline marks a run's start.
	startMarker = []float64{-1, -5, 7, 0, -1, 5}
)

// DrawOptions configures View.Draw.
type DrawOptions struct {
	// Width is in pixels.
	Width   float64
	Palette *svg.Palette
	// Page counts from 0, and is clamped to View.PageCount. RowCount replaces RowsPerPage unless it is 0.
	Page, RowCount int
}

// Drawing is an SVG document. A DAG's group has the attribute data-dag, and a day's has data-date.
type Drawing struct {
	SVG    string
	Height float64
	// OmittedCount is the number of rows on other pages.
	OmittedCount int
}

type painter struct {
	svg.Canvas
	DrawOptions
	catalogue    message.Catalogue
	omittedCount int
}

// Draw returns one page of the view, without its title and notes. It returns the zero Drawing for a Table.
func (v *View) Draw(options DrawOptions) Drawing {
	if v.content == nil {
		return Drawing{}
	}
	options.Width = max(math.Floor(options.Width), minWidth)
	p := &painter{Canvas: svg.Canvas{Palette: options.Palette}, DrawOptions: options, catalogue: v.Catalogue}
	height := math.Ceil(v.content.draw(p))
	var notes []string
	for _, note := range v.Notes {
		notes = append(notes, v.formatText(note))
	}
	document := p.RenderDocument(p.Width, height, v.formatText(v.Title), strings.Join(notes, " "))
	return Drawing{document, height, p.omittedCount}
}

func countPages(rowCount int) int { return max((rowCount+RowsPerPage-1)/RowsPerPage, 1) }

// selectPage returns the range of the rows to draw, out of rowCount.
func (p *painter) selectPage(rowCount int) (first, end int) {
	size := RowsPerPage
	if p.RowCount > 0 {
		size = p.RowCount
	}
	first = max(min(p.Page, (rowCount-1)/size), 0) * size
	end = min(first+size, rowCount)
	p.omittedCount = rowCount - (end - first)
	return first, end
}

func (p *painter) localize(id string, namesAndValues ...any) string {
	return p.catalogue.FormatText(message.New(id, namesAndValues...))
}

// drawFitted draws text, truncated to width.
func (p *painter) drawFitted(x, y, width float64, text string, font svg.Font) {
	if text != "" {
		p.DrawText(x, y, font.TruncateText(text, width), font)
	}
}

// drawRowBackground draws the box that makes a whole row the target of a pointer. Odd rows are shaded.
func (p *painter) drawRowBackground(index int, top, height float64) {
	style := svg.Style{Fill: svg.Background}
	if index%2 == 1 {
		style.Fill = svg.Panel
	}
	p.DrawRect(svg.NewBox(0, top, p.Width, height), 3, style)
}

// addSwatch adds a legend item with a small rectangle.
func (p *painter) addSwatch(legend *svg.Legend, style svg.Style, id string, namesAndValues ...any) {
	x := legend.AddItem(p.localize(id, namesAndValues...), 12)
	p.DrawRect(svg.NewBox(x, legend.Y-6, 12, 12), 3, style)
}
