package timeline

import (
	"cmp"
	"math"

	"github.com/dagtime/dagtime/engine/internal/message"
	"github.com/dagtime/dagtime/engine/internal/scheduler"
	"github.com/dagtime/dagtime/engine/internal/svg"
)

// maxLabelWidth is the maximum width of a template label, in pixels.
const maxLabelWidth = 260

// drawWaterfall draws one row for each run. More than maxOffscreenRows offscreen runs of a kind share one row.
func (p *painter) drawWaterfall(ranges []*visibleRange, pitch float64) {
	y, height := p.plot.Y+pitch/2, min(math.Floor(pitch)-3, 20)
	for _, v := range ranges {
		if v.offscreenCount > maxOffscreenRows {
			p.drawOffscreenRuns(v, svg.AlignToPixel(y), height)
			y += pitch
		}
	}
	for _, e := range listWaterfallRuns(ranges) {
		p.drawRow(e, svg.AlignToPixel(y), height, pitch)
		p.addDescription(p.describeRun(e, p.Zones[:1])...)
		y += pitch
	}
}

func (p *painter) drawOffscreenRuns(v *visibleRange, y, height float64) {
	e := v.runAtRank(v.offscreenRanks[0])
	start := p.ToX(e.StartedAt)
	if !e.StartedAt.IsSet() {
		start = p.ToX(p.end)
	}
	p.canvas.DrawLine(0, y, max(start, 0), y, v.waitStyle())
	if e.StartedAt.IsSet() {
		v.drawMarker(p.canvas, start, y)
	}
	const padding = 6
	font, runs := svg.Font{Size: 11, Color: v.color, Bold: true, Centred: true}, v.formatCount(v.offscreenCount)
	text := p.localize("timeline.outside", "runs", runs)
	box := svg.Box{Y: y - height/2, W: min(start, p.Width) - 4, H: height}
	if after := max(start+markerWidth+4, 0); box.W < font.MeasureText(text)+2*padding && p.Width-after > box.W {
		box.X, box.W = after, p.Width-after
	}
	text = cmp.Or(font.SelectFittingText(box.W-padding, text), p.localize("timeline.outside", "runs", v.offscreenCount))
	box.W = min(box.W, font.MeasureText(text)+2*padding)
	p.canvas.DrawRect(box, height/2, svg.Style{Fill: v.softColor})
	p.canvas.DrawText(box.X+box.W/2, y, text, font)
	explained := message.New("timeline.outside_explained", "runs", runs)
	p.addTooltip(box, func() []message.Message { return []message.Message{explained} })
	p.addDescription(explained)
}

// getBarBox returns the box of the interval of run, centered on y.
func (p *painter) getBarBox(run *indexedRun, y, height float64) svg.Box {
	left, right := svg.AlignToPixel(p.ToX(getBarStart(run))), svg.AlignToPixel(p.ToX(getBarEnd(run)))
	if right-left < minBarWidth {
		left = right - minBarWidth
	}
	return svg.Box{X: left, Y: y - height/2, W: right - left, H: height}
}

func (p *painter) drawRow(e *indexedRun, y, height, pitch float64) {
	k, bar := getRunKind(e), p.getBarBox(e, y, height)
	selected, background := e.index == p.Selected && !k.isSkipped(), svg.Background
	if selected {
		p.canvas.DrawRect(svg.Box{Y: y - pitch/2, W: p.Width, H: pitch}, 4, svg.Style{Fill: k.softColor, Opacity: 0.6})
		background = k.softColor
	}
	if e.Interval.IsSet() {
		k.drawBar(p.canvas, bar, selected)
	}
	extent := p.getRunExtent(e)
	left, right := min(bar.X, p.ToX(extent.From)-6), p.ToX(extent.Until)+markerWidth
	if k.isSkipped() {
		left, right = bar.X-2, bar.Right()+2
	} else if e.State == scheduler.RunFailed {
		right += 8
	}
	labelBox := svg.Box{X: max(bar.X, 0) + 6}
	labelBox.W = min(bar.Right(), p.Width) - labelBox.X - 4
	if p.ToX(e.StartedAt) < bar.Right()-1 &&
		p.ToX(p.getRunEnd(e))+markerWidth > labelBox.X { // It runs within its interval.
		labelBox.W = min(labelBox.W, p.ToX(e.StartedAt)-8-labelBox.X)
	}
	p.drawStart(e, bar, y)

	font := labelFont
	font.Bold = selected
	if k.isSkipped() {
		font.Color = svg.Muted
	}
	text, shortText := p.formatBarLabel(e)
	text = font.TruncateText(text, max(labelBox.W, min(maxLabelWidth, p.Width/2)))
	width := font.MeasureText(text)
	switch labelText := font.SelectFittingText(labelBox.W, text, shortText); {
	case labelText != "" && k.isSkipped():
		p.drawLabel(labelBox.X, y, labelText, font, svg.Background)
	case labelText != "":
		p.canvas.DrawText(labelBox.X, y, labelText, font)
	case left-width-4 >= 0 && left < p.Width:
		left -= width + 4
		p.drawLabel(left, y, text, font, background)
	case right+4+width <= p.Width && p.ToX(e.StartedAt)-max(bar.Right(), 0) < width+16:
		p.drawLabel(right+4, y, text, font, background)
		right += width + 4
	default: // Draw the label on the delay line.
		p.drawLabel(min(max(bar.Right(), 0)+6, p.Width-width-2), y, text, font, background)
	}
	p.addRunTarget(svg.Box{X: left, Y: y - pitch/2, W: right - left, H: pitch}, e)
}

// drawStart draws the line from bar to the start of run, then its marker, duration and failure.
func (p *painter) drawStart(run *indexedRun, bar svg.Box, y float64) {
	k := getRunKind(run)
	if k.isSkipped() {
		return
	}
	start, end := svg.AlignToPixel(p.ToX(run.StartedAt)), svg.AlignToPixel(p.ToX(p.getRunEnd(run)))
	if !run.StartedAt.IsSet() {
		start = end
	}
	if nearest := min(max(start, bar.X), bar.Right()); nearest != start {
		p.canvas.DrawLine(nearest, y, start, y, k.waitStyle())
	}
	if end > start {
		p.canvas.DrawLine(start, y, end, y, k.runningStyle())
	}
	if run.StartedAt.IsSet() {
		k.drawMarker(p.canvas, start, y)
	} else {
		drawHourglass(p.canvas, start, y, k.color)
	}
	if run.State == scheduler.RunFailed {
		p.canvas.DrawPath(appendCross(nil, max(end+4, start+markerWidth+3), y), failureStyle)
	}
}
