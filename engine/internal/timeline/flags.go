package timeline

import (
	"slices"
	"time"

	"github.com/dagtime/dagtime/engine/internal/message"
	"github.com/dagtime/dagtime/engine/internal/svg"
)

// flag is the positioned label of a mark. box is empty if the label does not fit.
type flag struct {
	*mark
	x    float64
	text string
	box  svg.Box
}

func (p *painter) isHandle(m *mark) bool {
	return p.IsDraggable && m.style == deployMarkStyle && p.Track == p.Tracks[0] && p.Contains(m.at)
}

// layOutFlag sets f.box to the first position that overlaps no flag in positionedFlags.
func (p *painter) layOutFlag(f *flag, top float64, positionedFlags []*flag) {
	f.text = p.Catalogue.FormatText(f.label)
	if date := p.Zones[0].ToTime(f.at).Format(time.DateOnly); f.at < p.From {
		f.x, f.text = 0, p.localize("timeline.to_the_left", "label", f.label, "date", date)
	} else if f.at > p.Until {
		f.x, f.text = p.Width, p.localize("timeline.to_the_right", "label", f.label, "date", date)
	}
	width, sideCount := noteFont.MeasureText(f.text)+12, 2
	if p.isHandle(f.mark) {
		width += dragHandleWidth
	} else if f.style == shadeMarkStyle {
		sideCount = 1
	}
	for position := range sideCount * flagRows {
		// Positions right of the line are tried first, so that a flag rarely changes sides during a pan.
		box := svg.Box{
			X: f.x - float64(position/flagRows)*width,
			Y: top + float64(position%flagRows)*flagPitch + 1,
			W: width,
			H: flagHeight,
		}
		collides := func(other *flag) bool { return other.box.W > 0 && other.box.Overlaps(box.Expand(2, 0)) }
		if box.X >= 0 && box.Right() <= p.Width && !slices.ContainsFunc(positionedFlags, collides) {
			f.box = box
			return
		}
	}
}

func (p *painter) layOutFlags(top float64) (flags []*flag) {
	for i, m := range p.listMarks() {
		f := &flag{mark: m, x: svg.AlignToPixel(p.ToX(m.at))}
		if i < maxFlags {
			p.layOutFlag(f, top, flags)
		}
		flags = append(flags, f)
	}
	return flags
}

func (p *painter) drawMarks(top, bottom float64) {
	flags := p.layOutFlags(top)
	var lines svg.Path
	for i, f := range slices.Backward(flags) {
		if from := max(f.box.Y, top); p.Contains(f.at) && f.at != p.From {
			lines = lines.AddLine(f.x, from, f.x, bottom)
			p.addMarkTooltip(svg.Box{X: f.x - 3, Y: from, W: 6, H: bottom - from}, f.mark)
		}
		if i == 0 || flags[i-1].style != f.style {
			p.canvas.DrawPath(lines, f.style.line)
			lines = lines[:0]
		}
	}
	for _, f := range flags[:min(len(flags), maxFlags)] {
		p.addDescription(f.describeMark(p.Zones[:1])...)
		if f.box.W > 0 {
			p.drawFlag(f)
		}
	}
}

func (p *painter) drawFlag(f *flag) {
	fill, font, x := f.style.fill, noteFont, f.box.X+f.box.W/2
	font.Color, font.Centred = f.style.textColor, true
	if !p.Contains(f.at) {
		fill, font.Color = svg.Border, svg.Foreground
	}
	p.canvas.DrawRect(f.box, 3, svg.Style{Fill: fill})
	if p.isHandle(f.mark) {
		p.Handle, x = f.box, x-dragHandleWidth/2
		var dragHandle svg.Path
		for _, x := range []float64{f.box.Right() - 10, f.box.Right() - 6} {
			dragHandle = dragHandle.AddLine(x, f.box.Y+4, x, f.box.Bottom()-4)
		}
		p.canvas.DrawPath(dragHandle, svg.Style{Stroke: svg.Background, Width: 2, Dash: "2 2", Opacity: 0.8})
	}
	p.canvas.DrawText(x, f.box.Y+f.box.H/2, f.text, font)
	p.addMarkTooltip(f.box, f.mark)
}

func (p *painter) addMarkTooltip(box svg.Box, m *mark) {
	zones := p.Zones
	p.addTooltip(box, func() []message.Message { return m.describeMark(zones) })
}
