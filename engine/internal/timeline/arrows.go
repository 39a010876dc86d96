package timeline

import (
	"math"

	"github.com/dagtime/dagtime/engine/internal/message"
	"github.com/dagtime/dagtime/engine/internal/scheduler"
	"github.com/dagtime/dagtime/engine/internal/svg"
)

const (
	// maxArrowRuns is the number of visible source runs above which only the selected run has arrows.
	maxArrowRuns = 16
	// maxArrowsPerRun bounds the arrows of a sensor that requests many dates.
	maxArrowsPerRun = 4
	arrowHeadLength = 6
	// missRowHeight is the space between a target's flags and its runs, for the crosses and heads of drawMiss.
	missRowHeight = 20
)

var (
	matchStyle = svg.Style{Stroke: svg.Muted, Width: 1.2}
	missStyle  = svg.Style{Stroke: svg.Danger, Width: 1.2, Dash: "4 3"}
)

// runPosition is the vertical center of a drawn run.
type runPosition struct {
	run *indexedRun
	y   float64
}

// drawArrows connects each visible run of the link's source with the run that it requests or triggers.
func (p *painter) drawArrows(link *dagLink) {
	positions := p.runPositions[link.source]
	for _, source := range positions {
		isHidden := len(positions) > maxArrowRuns && source.run.index != link.source.Selected
		if isHidden || !p.Contains(source.run.StartedAt) {
			continue
		}
		ends := link.listEnds(&source.run.DagRun)
		for _, end := range ends[:min(len(ends), maxArrowsPerRun)] {
			if end.run == nil {
				p.drawMiss(link, source, end)
			} else {
				p.drawMatch(link, source, end.run)
			}
		}
	}
}

// drawMatch draws an arrow to the start marker of run, if that is visible.
func (p *painter) drawMatch(link *dagLink, source runPosition, run *scheduler.DagRun) {
	if p.Contains(run.StartedAt) {
		p.drawArrow(source, p.ToX(run.StartedAt), p.findRunY(link.target, run), matchStyle)
	}
}

// findRunY returns the vertical center of run or, if it is merged with others, that of the track's last drawn run.
func (p *painter) findRunY(track *Track, run *scheduler.DagRun) (y float64) {
	for _, position := range p.runPositions[track] {
		y = position.y
		if position.run.LogicalDate == run.LogicalDate && position.run.RunAfter == run.RunAfter {
			break
		}
	}
	return y
}

// drawMiss draws an arrow to a cross at the requested logical date, at which the target has no run.
func (p *painter) drawMiss(link *dagLink, source runPosition, end linkEnd) {
	text := message.New("timeline.link.miss",
		"task", link.node.ID, "dag", link.target.history.ID, "date", p.formatInstant(end.date))
	p.addDescription(text)
	if !p.Contains(end.date) {
		return
	}
	x, y := p.ToX(end.date), p.plotTops[link.target]-8
	p.drawArrow(source, x, y, missStyle)
	p.canvas.DrawPath(appendCross(nil, x, y), failureStyle)
	p.addTooltip(svg.Box{X: x - 8, Y: y - 8, W: 16, H: 16}, func() []message.Message { return []message.Message{text} })
}

// drawArrow draws a vertical S-curve from the start marker of source to just before (x, y).
func (p *painter) drawArrow(source runPosition, x, y float64, style svg.Style) {
	const clearance = 7
	startX, direction := p.ToX(source.run.StartedAt), math.Copysign(1, y-source.y)
	startY, tipY := source.y+direction*clearance, y-direction*clearance
	baseY, middleY := tipY-direction*arrowHeadLength, (startY+tipY)/2
	p.canvas.DrawPath(svg.Path{}.AddLine(startX, startY).AddCurve('C', startX, middleY, x, middleY, x, baseY), style)
	p.canvas.DrawPath(svg.Path{}.AddLine(x-3, baseY, x, tipY, x+3, baseY).Close(), svg.Style{Fill: style.Stroke})
}
