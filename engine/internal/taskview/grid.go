// Package taskview draws task instances as a grid, a Gantt chart and a dependency graph.
package taskview

import (
	"math"

	"github.com/dagtime/dagtime/engine/internal/explain"
	"github.com/dagtime/dagtime/engine/internal/message"
	"github.com/dagtime/dagtime/engine/internal/scheduler"
	"github.com/dagtime/dagtime/engine/internal/svg"
	"github.com/dagtime/dagtime/engine/internal/tz"
)

// RenderContext contains the displayed instant, the selected task instance, the catalogue and the palette.
type RenderContext struct {
	At tz.Instant
	// Run is nil and Task is -1 if nothing is selected. Task is an index into History.TaskIDs.
	Run  *scheduler.DagRun
	Task int
	// DepStatuses is the chain of unmet dependencies from the selected instance to the root cause.
	DepStatuses []scheduler.DepStatus
	Catalogue   message.Catalogue
	Palette     *svg.Palette
}

// Grid has a column per run and a row per task. The headers are fixed while the cells scroll.
type Grid struct {
	*explain.RunNames
	// Rows contains task numbers in definition order, adjusted so that upstream tasks come first.
	Rows []int

	rowOf         []int
	maxLabelWidth float64
}

const (
	rowPitch, cellHeight   = 24, 20
	minColumnPitch         = 24
	maxColumnPitch         = 64
	gridHeader, runRowTop  = 62, 35
	gridMargin, cellMargin = 8, 2
)

var (
	taskFont    = svg.Font{Size: 12, Color: svg.Foreground, Mono: true}
	headingFont = svg.Font{Size: 11, Color: svg.Muted}
)

// NewGrid returns a grid with a row for each task of any DAG version.
func NewGrid(names *explain.RunNames) *Grid {
	history := names.History
	g, visited := &Grid{RunNames: names, rowOf: make([]int, len(history.TaskIDs))}, make([]bool, len(history.TaskIDs))
	// The recursion depth is bounded by the task count.
	var addRow func(*scheduler.Node)
	addRow = func(node *scheduler.Node) {
		if node == nil || visited[node.Index] {
			return
		}
		visited[node.Index] = true
		for _, parent := range node.Parents {
			addRow(parent)
		}
		g.rowOf[node.Index] = len(g.Rows)
		g.Rows = append(g.Rows, node.Index)
		g.maxLabelWidth = max(g.maxLabelWidth, taskFont.MeasureText(node.ID))
	}
	for _, deployment := range history.Versions {
		for _, node := range deployment.Graph.Nodes {
			addRow(node)
		}
	}
	return g
}

// Row returns the index of task in Rows.
func (g *Grid) Row(task int) int { return g.rowOf[task] }

func (g *Grid) measureGutter(width float64) float64 {
	return math.Round(min(max(g.maxLabelWidth, 48)+24, width*0.36))
}

func (g *Grid) measureColumnPitch(width float64) float64 {
	uniformPitch := math.Floor((width - g.measureGutter(width) - gridMargin) / float64(max(g.Len(), 1)))
	return min(max(uniformPitch, minColumnPitch), maxColumnPitch)
}

// Measure returns the size of the complete grid for a window of the given width.
func (g *Grid) Measure(width float64) (w, h float64) {
	cellsWidth, cellsHeight := g.measureColumnPitch(width)*float64(g.Len()), rowPitch*float64(len(g.Rows))
	return g.measureGutter(width) + cellsWidth + gridMargin, gridHeader + cellsHeight + gridMargin
}

// getCellBox returns the box of the cell at column and row, relative to window.
func (g *Grid) getCellBox(window svg.Box, column, row int) svg.Box {
	pitch := g.measureColumnPitch(window.W)
	x, y := g.measureGutter(window.W)+float64(column)*pitch-window.X, gridHeader+float64(row)*rowPitch-window.Y
	return svg.NewBox(x+cellMargin, y+cellMargin, pitch-2*cellMargin, cellHeight)
}

// ScrollIntoView returns window, scrolled by the minimum distance that makes column and row visible. Either can be -1.
func (g *Grid) ScrollIntoView(window svg.Box, column, row int) svg.Box {
	cell, gutter := g.getCellBox(window, column, row).Expand(cellMargin, cellMargin), g.measureGutter(window.W)
	if column >= 0 {
		window.X += min(cell.X-gutter, 0) + max(cell.Right()+gridMargin-window.W, 0)
	}
	if row >= 0 {
		window.Y += min(cell.Y-gridHeader, 0) + max(cell.Bottom()+gridMargin-window.H, 0)
	}
	return window
}

// HitTest returns the column and row at (x, y) in window. Each is -1 if the point is outside the cells on that axis.
func (g *Grid) HitTest(window svg.Box, x, y float64) (column, row int) {
	gutter := g.measureGutter(window.W)
	column, row = int((x+window.X-gutter)/g.measureColumnPitch(window.W)), int((y+window.Y-gridHeader)/rowPitch)
	if x < gutter || column >= g.Len() {
		column = -1
	}
	if y < gridHeader || row >= len(g.Rows) {
		row = -1
	}
	return column, row
}

// Draw returns the SVG of the cells that are visible in window.
func (g *Grid) Draw(context RenderContext, window svg.Box) string {
	canvas := &svg.Canvas{Palette: context.Palette}
	gutter := g.measureGutter(window.W)
	pitch := g.measureColumnPitch(window.W)
	firstColumn, firstRow := max(int(window.X/pitch), 0), max(int(window.Y/rowPitch), 0)
	endColumn := min(int((window.X+window.W-gutter)/pitch)+1, g.Len())
	endRow := min(int((window.Y+window.H-gridHeader)/rowPitch)+1, len(g.Rows))

	var selected svg.Box
	if context.Run != nil {
		selected = g.getCellBox(window, g.IndexOf(context.Run), g.rowOf[context.Task]).Expand(cellMargin, cellMargin)
		canvas.DrawRect(svg.NewBox(0, selected.Y, window.W, selected.H), 0, svg.Style{Fill: svg.AccentSoft})
		canvas.DrawRect(svg.NewBox(selected.X, 0, selected.W, window.H), 0, svg.Style{Fill: svg.AccentSoft})
	}
	var body, runs cellBatch
	for column := firstColumn; column < endColumn; column++ {
		run := g.Peek(column)
		for row := firstRow; row < endRow; row++ {
			body.add(run.TaskStateAt(g.Rows[row], context.At), g.getCellBox(window, column, row))
		}
		head := g.getCellBox(window, column, 0)
		runs.add(toTaskState(run.AttemptAt(context.At).State), svg.NewBox(head.X, runRowTop, head.W, cellHeight))
	}
	body.draw(canvas)
	g.drawNowLine(canvas, window, gridHeader, window.H)
	g.drawBlockers(canvas, context, window)
	if context.Run != nil {
		canvas.DrawRect(selected, 6, svg.Style{Stroke: svg.Foreground, Width: 2})
	}

	canvas.DrawRect(svg.NewBox(0, 0, window.W, gridHeader-2), 0, svg.Style{Fill: svg.Panel})
	runs.draw(canvas)
	g.drawNowLine(canvas, window, runRowTop-4, gridHeader)
	g.drawDates(canvas, context, window, firstColumn, endColumn)
	canvas.DrawRect(svg.NewBox(0, 0, gutter, window.H), 0, svg.Style{Fill: svg.Background})
	for row := firstRow; row < endRow; row++ {
		font, cell := taskFont, g.getCellBox(window, 0, row)
		font.Bold = context.Run != nil && g.Rows[row] == context.Task
		if font.Bold {
			canvas.DrawRect(svg.NewBox(0, selected.Y, gutter, selected.H), 0, svg.Style{Fill: svg.AccentSoft})
		}
		canvas.DrawText(12, cell.Y+cell.H/2, truncateTaskID(font, g.History.TaskIDs[g.Rows[row]], gutter-16), font)
	}
	canvas.DrawRect(svg.NewBox(0, 0, gutter, gridHeader-2), 0, svg.Style{Fill: svg.Panel})
	canvas.DrawText(12, runRowTop+cellHeight/2, context.Catalogue.FormatText(message.New("grid.run")), headingFont)
	canvas.DrawLine(0, gridHeader-2.5, window.W, gridHeader-2.5, svg.Style{Stroke: svg.Border})

	description := message.New(
		"grid.description", "runs", g.Len(), "tasks", len(g.Rows), "at", svg.FormatInstant(context.At, g.Zone),
	)
	return canvas.RenderDocument(
		window.W, window.H, context.Catalogue.FormatText(message.New("grid.title")),
		context.Catalogue.FormatText(description),
	)
}

// drawNowLine separates the past runs of an already running DAG from the upcoming ones.
func (g *Grid) drawNowLine(canvas *svg.Canvas, window svg.Box, top, bottom float64) {
	x := g.getCellBox(window, g.PastCount, 0).X - cellMargin
	if g.PastCount > 0 && x >= 0 && x <= window.W {
		canvas.DrawLine(x, top, x, bottom, svg.Style{Stroke: svg.Accent, Width: 2})
	}
}

// drawDates labels every column, or every nth column if they are narrow.
func (g *Grid) drawDates(canvas *svg.Canvas, context RenderContext, window svg.Box, first, end int) {
	if first >= end {
		return
	}
	day, _ := g.FormatParts(g.Peek(first))
	labelStep := int(math.Ceil((headingFont.MeasureText(day) + 6) / g.measureColumnPitch(window.W)))
	for column := (first + labelStep - 1) / labelStep * labelStep; column < end; column += labelStep {
		font, cell := headingFont, g.getCellBox(window, column, 0)
		x, y := cell.X, 21.0
		font.Centred = labelStep == 1
		if font.Centred {
			x += cell.W / 2
		} else {
			canvas.DrawLine(
				svg.AlignToPixel(cell.X-2), 6, svg.AlignToPixel(cell.X-2), runRowTop+cellHeight,
				svg.Style{Stroke: svg.Muted, Opacity: 0.35},
			)
			x += 2
		}
		font.Bold = context.Run != nil && column == g.IndexOf(context.Run)
		if font.Bold {
			font.Color = svg.Foreground
		}
		day, clock := g.FormatParts(g.Peek(column))
		if clock != "" {
			canvas.DrawText(
				x, 25,
				font.SelectFittingText(float64(labelStep)*g.measureColumnPitch(window.W), clock, clock[:len("15:04")]),
				font,
			)
			y = 12
		}
		canvas.DrawText(x, y, day, font)
	}
}

// drawBlockers outlines each task instance that blocks the selected one.
func (g *Grid) drawBlockers(canvas *svg.Canvas, context RenderContext, window svg.Box) {
	var outlines svg.Path
	for _, wait := range context.DepStatuses {
		if wait.Blocker == nil || wait.Blocker.History() != g.History {
			continue
		}
		outline := g.getCellBox(window, g.IndexOf(wait.BlockingRun), g.rowOf[wait.Blocker.Node.Index]).Expand(2, 2)
		if outline.Overlaps(svg.NewBox(0, 0, window.W, window.H)) {
			outlines = outlines.AddRoundedRect(outline)
		}
	}
	canvas.DrawPath(outlines, svg.Style{Stroke: svg.Accent, Width: 2, Dash: "4 2.5"})
}
