package taskview

import (
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/dagtime/dagtime/engine/internal/explain"
	"github.com/dagtime/dagtime/engine/internal/message"
	"github.com/dagtime/dagtime/engine/internal/scheduler"
	"github.com/dagtime/dagtime/engine/internal/svg"
	"github.com/dagtime/dagtime/engine/internal/tz"
	"github.com/dagtime/dagtime/engine/scenario"
)

// Draw returns the SVG of the tries in their state at context.At. Future tries are drawn as outlines.
func (l *GanttLayout) Draw(
	context RenderContext, getRunNames func(*scheduler.History) *explain.RunNames, withDAG bool,
) string {
	canvas, width, formatText := &svg.Canvas{Palette: context.Palette}, l.axes.Width, context.Catalogue.FormatText
	for _, pool := range l.pools {
		canvas.DrawRect(
			svg.NewBox(l.axes.MeasureGutter(), pool.top, width-l.axes.MeasureGutter(), float64(pool.rows)*l.pitch), 4,
			svg.Style{Fill: svg.Panel},
		)
		l.axes.DrawGridLines(canvas, pool.top, pool.top+float64(pool.rows)*l.pitch)
	}
	canvas.DrawRect(svg.NewBox(0, 0, l.axes.MeasureGutter(), l.Height), 0, svg.Style{Fill: svg.Background})
	l.axes.Draw(canvas)

	var bars cellBatch
	labels, outlines := &svg.Canvas{Palette: context.Palette}, svg.Path{}
	for _, b := range l.bars {
		state := b.getStateAt(context.At)
		bars[state].boxes = bars[state].boxes.AddRoundedRect(b.Box)
		if b.Instance.Run() == context.Run && b.Instance.Node.Index == context.Task {
			outlines = outlines.AddRoundedRect(b.Expand(0.5, 0.5))
		}
		text := b.Box
		if stateStyles[state].icon != "" && b.W >= 12 {
			bars.addIcon(state, b.X+min(10, b.W/2), b.Y+b.H/2)
			text.X, text.W = b.X+13, b.W-13
		}
		if text.W > 24 {
			b.drawLabel(labels, text, state, getRunNames(b.Instance.History()), withDAG)
		}
	}
	bars.draw(canvas)
	canvas.WriteRaw(labels.Markup())
	canvas.DrawPath(outlines, svg.Style{Stroke: svg.Foreground, Width: 2})
	if x := l.axes.ToX(context.At); x >= l.axes.MeasureGutter() && x <= width {
		canvas.DrawLine(x, l.axes.Height()-2, x, l.Height, svg.Style{Stroke: svg.Accent, Width: 2})
		canvas.DrawPath(
			svg.Path{}.AddShape(x, l.axes.Height()-3, []float64{-5, 0, 5, 0, 0, 7}).Close(),
			svg.Style{Fill: svg.Accent},
		)
	}
	for _, pool := range l.pools {
		pool.drawHeadings(canvas, l.pitch, width, context.Catalogue)
	}
	description := message.New(
		"gantt.description", "count", len(l.bars),
		"at", svg.FormatInstant(l.axes.ToInstant(l.axes.MeasureGutter()+5), l.axes.Zones[0]),
	)
	return canvas.RenderDocument(width, l.Height, formatText(message.New("gantt.title")), formatText(description))
}

func (b bar) getStateAt(t tz.Instant) scheduler.TaskState {
	switch {
	case t < b.From:
		return scheduler.TaskNoStatus
	case t < b.Until:
		return scheduler.TaskRunning
	case b.Outcome == scheduler.TaskNoStatus: // The try was cleared.
		return scheduler.TaskRemoved
	}
	return b.Outcome
}

func (b bar) drawLabel(
	canvas *svg.Canvas, box svg.Box, state scheduler.TaskState, names *explain.RunNames, withDAG bool,
) {
	font := svg.Font{Size: 11, Mono: true, Color: svg.Muted}
	task := b.Instance.Node.ID
	run := names.FormatName(b.Instance.Run())
	x, y, width, palette := box.X+6, box.Y+box.H/2, box.W-8, canvas.Palette
	if foreground := stateStyles[state].foreground; foreground != "" {
		canvas.Palette = new(*palette)
		canvas.Palette.Colors[svg.Muted] = foreground
	}
	name, dag := truncateTaskID(font, task, width), ""
	if name != task && utf8.RuneCountInString(name) <= 3 { // Omit an unreadably short label.
		name = ""
	}
	if withDAG {
		dag = names.History.ID + " · "
	}
	if box.H >= twoLineRowHeight-2 && name != "" {
		canvas.DrawText(x, y-7, name, font)
		font.Size, font.Mono = 10, false
		canvas.DrawText(x, y+7, font.SelectFittingText(width, dag+run, run, run[strings.LastIndex(run, " ")+1:]), font)
	} else {
		canvas.DrawText(x, y, font.SelectFittingText(width, dag+task+" "+run, dag+task, name), font)
	}
	canvas.Palette = palette
}

func (p poolRows) drawHeadings(canvas *svg.Canvas, pitch, width float64, catalogue message.Catalogue) {
	font, id := svg.Font{Size: 12, Color: svg.Foreground, Mono: true, Bold: true}, "gantt.in_use"
	switch {
	case p.Slots == scenario.UnlimitedSlots:
		id = "gantt.in_use_unlimited"
	case p.used >= p.Slots:
		id = "gantt.full"
	}
	usage, name := message.New(id, "used", p.used, "count", p.Slots), font.TruncateText(p.Name, width/2)
	if p.rows == maxDrawnSlots && p.Slots != maxDrawnSlots {
		usage = message.New("gantt.cut_off", "use", usage, "limit", maxDrawnSlots)
	}
	canvas.DrawRect(
		svg.NewBox(0, p.top-19, font.MeasureText(name)+headingFont.MeasureText(catalogue.FormatText(usage))+8, 17), 0,
		svg.Style{Fill: svg.Background},
	)
	canvas.DrawText(0, p.top-10, name, font)
	canvas.DrawText(font.MeasureText(name)+8, p.top-10, catalogue.FormatText(usage), headingFont)
	for row := range p.rows {
		canvas.DrawText(
			0, p.top+(float64(row)+0.5)*pitch,
			catalogue.FormatText(message.New("gantt.slot", "number", strconv.Itoa(row+1))), svg.ContextFont,
		)
	}
}
