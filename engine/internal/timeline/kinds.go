package timeline

import (
	"github.com/dagtime/dagtime/engine/internal/message"
	"github.com/dagtime/dagtime/engine/internal/scheduler"
	"github.com/dagtime/dagtime/engine/internal/svg"
)

// runKind is the style of the runs with one reason. Each has a distinct marker, so that color is not the only signal.
type runKind struct {
	reason           scheduler.Reason
	color, softColor svg.Color
	// marker is a polygon, as x and y offsets from the start of a run.
	marker     []float64
	isOutlined bool
	// inset centres the marker in the legend.
	inset float64
}

// markerWidth is the maximum extent of a marker to the right of its instant.
const markerWidth = 13

var (
	triangleMarker = []float64{0, -6, 10, 0, 0, 6}
	forwardMarker  = []float64{0, -6, 6, -1, 6, -6, 13, 0, 6, 6, 6, 1, 0, 6}
	backwardMarker = []float64{0, 0, 7, -6, 7, -1, 13, -6, 13, 6, 7, 1, 7, 6}
	diamondMarker  = []float64{-6, 0, 0, -6.5, 6, 0, 0, 6.5}
	boltMarker     = []float64{3, -8, -5, 1.5, -1, 1.5, -3, 8, 5, -1.5, 1, -1.5}
)

// kinds are in the order of the lanes and the legend. The first represents every reason to skip.
var kinds = []runKind{
	{scheduler.SkippedWithoutCatchup, svg.Muted, svg.Background, nil, false, 0},
	{scheduler.CatchUp, svg.Warn, svg.WarnSoft, forwardMarker, false, 0},
	{scheduler.Late, svg.Warn, svg.WarnSoft, triangleMarker, true, 2},
	{scheduler.OnTime, svg.Accent, svg.AccentSoft, triangleMarker, false, 2},
	{scheduler.AssetReady, svg.Accent, svg.AccentSoft, boltMarker, false, 6},
	{scheduler.Triggered, svg.Manual, svg.ManualSoft, diamondMarker, false, 6},
	{scheduler.Backfilled, svg.Manual, svg.ManualSoft, backwardMarker, false, 0},
}

func findKindIndex(reason scheduler.Reason) int {
	for index := range kinds {
		if kinds[index].reason == reason {
			return index
		}
	}
	return 0
}

func getRunKind(run *indexedRun) *runKind { return &kinds[findKindIndex(run.Reason)] }

func (k *runKind) isSkipped() bool { return k.marker == nil }

// formatCount returns a message such as "3 catch-up runs".
func (k *runKind) formatCount(count int) message.Message {
	return message.New("timeline.count."+string(k.reason), "count", count)
}

func (k *runKind) markerStyle() svg.Style {
	if k.isOutlined {
		return svg.Style{Fill: svg.Background, Stroke: k.color, Width: 1.5}
	}
	return svg.Style{Fill: k.color}
}

func (k *runKind) drawMarker(canvas *svg.Canvas, x, y float64) {
	canvas.DrawPath(svg.Path{}.AddShape(x, y, k.marker).Close(), k.markerStyle())
}

func (k *runKind) barStyle() svg.Style {
	style := svg.Style{Fill: k.softColor, Stroke: k.color, Width: 0.8}
	if k.isSkipped() {
		style.Dash = "3 2"
	}
	return style
}

// drawBar draws a data interval.
func (k *runKind) drawBar(canvas *svg.Canvas, box svg.Box, selected bool) {
	style := k.barStyle()
	if box.W <= minBarWidth {
		style.Dash = ""
		if !k.isSkipped() {
			style.Fill = k.color
		}
	}
	if selected {
		style.Width = 2
	}
	canvas.DrawRect(box, min(4, box.W/2), style)
	if k.isSkipped() {
		canvas.DrawPath(svg.Path{}.AddHatch(box, 6), hatchStyle)
	}
}

// minBarWidth is the width of the bar of an empty interval.
const minBarWidth = 3

var (
	hatchStyle   = svg.Style{Stroke: svg.Muted, Opacity: 0.3}
	failureStyle = svg.Style{Stroke: svg.Danger, Width: 2.2}
)

func (k *runKind) waitStyle() svg.Style { return svg.Style{Stroke: k.color, Dash: "3 3"} }

func (k *runKind) runningStyle() svg.Style { return svg.Style{Stroke: k.color, Width: 4} }

// appendCross appends the failure marker at (x, y) to p.
func appendCross(p svg.Path, x, y float64) svg.Path {
	return p.AddLine(x-4, y-4, x+4, y+4).AddLine(x-4, y+4, x+4, y-4)
}

// drawHourglass marks a run that has not started.
func drawHourglass(canvas *svg.Canvas, x, y float64, color svg.Color) {
	canvas.DrawPath(svg.Path{}.AddShape(x, y, []float64{-4, -5, 4, -5, -4, 5, 4, 5}).Close(),
		svg.Style{Fill: svg.Background, Stroke: color, Width: 1.3})
}
