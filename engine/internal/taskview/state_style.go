package taskview

import (
	"github.com/dagtime/dagtime/engine/internal/message"
	"github.com/dagtime/dagtime/engine/internal/scheduler"
	"github.com/dagtime/dagtime/engine/internal/svg"
)

// stateStyle contains Airflow's colour for a state, used in both themes, and an icon that identifies it without colour.
type stateStyle struct {
	fill, foreground string
	// icon is path data relative to the centre of the cell.
	icon string
}

const onLight, onDark = "#1a2030", "#ffffff"

var stateStyles = [...]stateStyle{
	scheduler.TaskScheduled:       {"#d2b48c", onLight, "m-3-4h6l-6 8h6z"},
	scheduler.TaskQueued:          {"#7c8089", onDark, "m-3.5-2h7m0 4h-7"},
	scheduler.TaskRunning:         {"#5cf04e", onLight, "m-2-3.5 5.5 3.5-5.5 3.5z"},
	scheduler.TaskUpForRetry:      {"#ffd700", onLight, "m3.5 2a4 4 0 1 1 .3-3.3m.2-3.2v3.3h-3.3"},
	scheduler.TaskUpForReschedule: {"#40e0d0", onLight, "m-1.5-4v5h4.5"},
	scheduler.TaskDeferred:        {"#9370db", onDark, "m-2-3.5v7m4 0v-7"},
	scheduler.TaskSuccess:         {"#1f8a3b", onDark, "m-3.5 .5 2.5 2.5 5-6"},
	scheduler.TaskFailed:          {"#e02d22", onDark, "m-3-3 6 6m0-6-6 6"},
	scheduler.TaskUpstreamFailed:  {"#ffa500", onLight, "m0 4v-8m-3 3 3-3 3 3"},
	scheduler.TaskSkipped:         {"#ff69b4", onLight, "m-3.5-3 3 3-3 3m4.5-6 3 3-3 3"},
	scheduler.TaskRemoved:         {"#d3d3d3", onLight, "m-3.5 0h7"},
}

// cellBatch groups cells by state, so that each state needs only two paths.
type cellBatch [len(stateStyles)]struct{ boxes, signs svg.Path }

func (c *cellBatch) add(state scheduler.TaskState, box svg.Box) {
	group, x, y := &c[state], box.X+box.W/2, box.Y+box.H/2
	switch state {
	case scheduler.TaskAbsent:
		group.boxes = group.boxes.AddRect(svg.NewBox(x-1, y-1, 2, 2))
	case scheduler.TaskNoStatus:
		group.boxes = group.boxes.AddRoundedRect(box.Expand(-0.5, -0.5))
	default:
		group.boxes = group.boxes.AddRoundedRect(box)
	}
	c.addIcon(state, x, y)
}

func (c *cellBatch) addIcon(state scheduler.TaskState, x, y float64) {
	if icon := stateStyles[state].icon; icon != "" {
		c[state].signs = append(c[state].signs.AddLine(x, y), icon...)
	}
}

func (c *cellBatch) draw(canvas *svg.Canvas) {
	canvas.DrawPath(c[scheduler.TaskAbsent].boxes, svg.Style{Fill: svg.Muted, Opacity: 0.45})
	canvas.DrawPath(c[scheduler.TaskNoStatus].boxes, svg.Style{Fill: svg.Background, Stroke: svg.Muted, Width: 0.8})
	for state := scheduler.TaskScheduled; int(state) < len(c); state++ {
		if group := &c[state]; len(group.boxes) > 0 {
			canvas.WriteRaw(`<path fill="` + stateStyles[state].fill + `" d="` + string(group.boxes) + `"/>`)
			canvas.WriteRaw(
				`<path fill="none" stroke-width="1.6" stroke-linecap="round" stroke-linejoin="round" stroke="` +
					stateStyles[state].foreground,
			)
			canvas.WriteRaw(`" d="` + string(group.signs) + `"/>`)
		}
	}
}

// FormatStateName returns Airflow's name for state, or a localized label if it has none.
func FormatStateName(state scheduler.TaskState, catalogue message.Catalogue) string {
	switch state {
	case scheduler.TaskAbsent:
		return catalogue.FormatText(message.New("grid.absent"))
	case scheduler.TaskNoStatus:
		return catalogue.FormatText(message.New("grid.no_status"))
	}
	return state.String()
}

// RenderSwatch returns a standalone SVG of one cell in state, for a legend.
func RenderSwatch(state scheduler.TaskState, palette *svg.Palette) string {
	canvas, one := svg.Canvas{Palette: palette}, cellBatch{}
	one.add(state, svg.NewBox(0, 0, 16, 16))
	one.draw(&canvas)
	return `<svg xmlns="http://www.w3.org/2000/svg" width="16" height="16" aria-hidden="true">` + canvas.Markup() +
		"</svg>"
}

// toTaskState returns the task state with the same colour as the run state.
func toTaskState(state scheduler.RunState) scheduler.TaskState {
	switch state {
	case scheduler.RunQueued:
		return scheduler.TaskQueued
	case scheduler.RunRunning:
		return scheduler.TaskRunning
	case scheduler.RunSuccess:
		return scheduler.TaskSuccess
	case scheduler.RunFailed:
		return scheduler.TaskFailed
	}
	return scheduler.TaskAbsent
}
