package timeline

import (
	"math"

	"github.com/dagtime/dagtime/engine/internal/message"
	"github.com/dagtime/dagtime/engine/internal/scheduler"
	"github.com/dagtime/dagtime/engine/internal/svg"
)

const (
	maxLaneHeight = 120
	captionHeight = 18
	// minRunSpacing is the minimum distance in pixels at which two runs are drawn separately.
	minRunSpacing = minBarWidth + 1
)

// lane draws the runs of one kind: a caption, a row of intervals, and a row of start markers.
type lane struct {
	*painter
	*visibleRange
	// barY and startY are the vertical centers of the two rows.
	barY, barHeight, startY float64
}

// cell is one run or, if dense, several within minRunSpacing. last represents all of them.
type cell struct {
	last *indexedRun
	// previousX is the x of the end of the previous run's interval.
	previousX float64
	dense     bool
}

func (p *painter) drawLanes(ranges []*visibleRange) {
	height := min(p.plot.H/float64(len(ranges)), maxLaneHeight)
	for i, v := range ranges {
		top := p.plot.Y + float64(i)*height
		l := lane{painter: p, visibleRange: v, barHeight: float64(min(max(int(height-captionHeight)/4*2, 4), 26))}
		l.barY = svg.AlignToPixel(top + captionHeight + l.barHeight/2)
		startOffset := 48.0
		if v.reason == scheduler.OnTime || v.isSkipped() { // These runs start without delay.
			startOffset = 9
		}
		l.startY = svg.AlignToPixel(min(top+height-7, l.barY+l.barHeight/2+startOffset))
		if v.rowCount() > 0 {
			l.drawLane(top + captionHeight/2)
		}
	}
}

func (l *lane) drawLane(captionY float64) {
	var cells []cell
	if l.first < l.last {
		cells = l.splitCells(nil, l.first, l.last-1, math.Inf(-1), l.runAtRank(l.last-1))
	}
	l.drawBars(cells)
	if !l.isSkipped() {
		l.drawStarts(cells)
		l.drawSelected()
	}

	caption := l.formatCount(l.count)
	if visibleCount := l.last - l.first; visibleCount < l.count {
		caption = message.New("timeline.some_of", "shown", visibleCount, "runs", caption)
	}
	font := svg.Font{Size: 11, Color: l.color, Bold: true}
	text, x := font.TruncateText(l.Catalogue.FormatText(caption), l.Width-4), 0.0
	if cells != nil {
		x = l.ToX(getBarStart(cells[0].last))
	}
	l.drawLabel(max(min(x, l.Width-font.MeasureText(text)-2), 2), captionY-1, text, font, svg.Background)
	l.addDescription(caption)
}

// splitCells bisects the ranks from low to high until each part is one run or narrower than minRunSpacing, so its cost
// depends on the width and not on the number of runs.
func (l *lane) splitCells(cells []cell, low, high int, previousX float64, last *indexedRun) []cell {
	dense := l.ToX(getBarEnd(last))-previousX < minRunSpacing
	if dense || low == high {
		return append(cells, cell{last, previousX, dense})
	}
	rank := (low + high) / 2
	middle := l.runAtRank(rank)
	return l.splitCells(l.splitCells(cells, low, rank, previousX, middle), rank+1, high, l.ToX(getBarEnd(middle)), last)
}

// drawBars draws a bar for each wide cell, and merges dense cells into bands.
func (l *lane) drawBars(cells []cell) {
	var bars, filledBars, hatch svg.Path
	var band svg.Box
	endBand := func() {
		if band.W > 0 {
			filledBars, band = filledBars.AddRect(band), svg.Box{}
		}
	}
	boxes := make([]svg.Box, len(cells))
	for i, c := range cells {
		box := l.getBarBox(c.last, l.barY, l.barHeight)
		if c.dense {
			box.X, box.W = c.previousX, l.ToX(getBarEnd(c.last))-c.previousX
		}
		l.addRunTarget(svg.Box{X: box.X - 1, Y: box.Y, W: box.W + 2, H: l.startY + 7 - box.Y}, c.last)
		switch {
		case !c.last.Interval.IsSet():
		case c.dense && band.W > 0:
			band.W = box.Right() - band.X
		case c.dense:
			band = box
		case box.W <= minBarWidth:
			endBand()
			filledBars = filledBars.AddRect(box.Expand(-0.5, 0))
		default:
			endBand()
			bars, boxes[i] = bars.AddRect(box), box
			if l.isSkipped() && box.X >= c.previousX-1 {
				hatch = hatch.AddHatch(box, 6)
			}
		}
		if l.isSkipped() && band.W > 0 && (i+1 == len(cells) || !cells[i+1].dense) {
			hatch = hatch.AddHatch(band, 6)
		}
	}
	endBand()
	solidStyle := svg.Style{Fill: l.color, Opacity: 0.6}
	if l.isSkipped() {
		solidStyle.Opacity = 0.3
	}
	l.canvas.DrawPath(bars, l.barStyle())
	l.canvas.DrawPath(filledBars, solidStyle)
	l.canvas.DrawPath(hatch, hatchStyle)
	l.labelBars(cells, boxes)
}

func (l *lane) labelBars(cells []cell, boxes []svg.Box) {
	font := labelFont
	font.Centred = true
	for i, box := range boxes {
		left, right := max(box.X, cells[i].previousX, 0), min(box.Right(), l.Width) // Intervals may overlap.
		if right-left > 60 && box.H >= 12 {
			text, shortText := l.formatBarLabel(cells[i].last)
			text = font.SelectFittingText(right-left-4, text, shortText)
			if text != "" {
				l.canvas.DrawText((left+right)/2, l.barY, text, font)
			}
		}
	}
}

func (l *lane) drawSelected() {
	if run := runAt(l.runs, l.Selected); run != nil && getRunKind(run) == l.runKind {
		bar := l.getBarBox(run, l.barY, l.barHeight+4)
		outline := svg.Style{Stroke: svg.Foreground, Width: 2}
		l.canvas.DrawRect(bar, 2, outline)
		outline.Width = 1
		if run.StartedAt.IsSet() {
			l.canvas.DrawPath(svg.Path{}.AddLine(bar.Right(), bar.Bottom(), bar.Right(), l.startY, l.ToX(run.StartedAt),
				l.startY), outline)
		}
	}
}
