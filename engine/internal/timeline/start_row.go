package timeline

import (
	"math"
	"slices"

	"github.com/dagtime/dagtime/engine/internal/scheduler"
	"github.com/dagtime/dagtime/engine/internal/svg"
)

// startRow collects the lower row of a lane. There can be 100,000 starts, so each shape is drawn once per column.
type startRow struct {
	*lane
	// occupied contains one bit for each shape in each column.
	occupied []shape
	// markers contains the x of each column's marker.
	markers                                []float64
	funnels, ticks, runningLines, failures svg.Path
}

type shape uint8

const (
	markerShape shape = 1 << iota
	overlapShape
	funnelShape
	runningShape
	failureShape
)

// funnel is a triangle from a range of intervals to the x at which all their runs start.
type funnel struct{ from, due, start float64 }

// minMarkerSpacing is the minimum distance between markers. Closer ones are drawn as ticks.
const minMarkerSpacing = 12

func (l *lane) drawStarts(cells []cell) {
	columns := int(l.Width)/minRunSpacing + 3
	s := startRow{lane: l, occupied: make([]shape, columns), markers: make([]float64, columns)}
	var open *funnel
	unstarted := false
	for _, g := range l.groups {
		if max(g.due, g.end) < l.From || g.from > l.Until && !l.Contains(g.start) {
			continue
		}
		start := l.ToX(g.start)
		if !g.start.IsSet() {
			start, unstarted = l.ToX(g.end), true
		} else if !g.startsOnTime || g.failed {
			s.addStart(start, l.ToX(g.firstEnd), g.failed)
		}
		switch {
		case g.startsOnTime || g.start == g.due && g.count == 1:
		case open != nil && math.Abs(start-open.start) < minRunSpacing && l.reason != scheduler.Triggered:
			open.due = l.ToX(g.due)
		default:
			s.addFunnel(open)
			open = &funnel{l.ToX(g.from), l.ToX(g.due), start}
		}
	}
	s.addFunnel(open)
	s.addCells(cells)

	l.canvas.DrawPath(s.funnels, svg.Style{Fill: l.color, Stroke: l.color, Opacity: 0.2})
	l.canvas.DrawPath(s.runningLines, l.runningStyle())
	s.drawMarkers()
	if unstarted {
		drawHourglass(l.canvas, l.ToX(l.end), l.startY, l.color)
	}
	l.canvas.DrawPath(s.failures, failureStyle)
}

func (s *startRow) getColumnIndex(x float64) int {
	return min(max(int(x/minRunSpacing+1), 0), len(s.occupied)-1)
}

// reserveColumn sets the requested shape in the column at x, and reports whether it was unset.
func (s *startRow) reserveColumn(requested shape, x float64) bool {
	column := &s.occupied[s.getColumnIndex(x)]
	isUnreserved := *column&requested == 0
	*column |= requested
	return isUnreserved
}

func (s *startRow) addFunnel(f *funnel) {
	if top := s.barY + s.barHeight/2; f != nil && s.reserveColumn(funnelShape, f.start) {
		s.funnels = s.funnels.AddLine(f.from, top, f.due, top, f.start, s.startY).Close()
	}
}

// addStart adds a start marker at start, and a running line up to end.
func (s *startRow) addStart(start, end float64, failed bool) {
	if column := s.getColumnIndex(start); s.reserveColumn(markerShape, start) {
		s.markers[column] = svg.AlignToPixel(start)
	} else if s.markers[column] != svg.AlignToPixel(start) && s.reserveColumn(overlapShape, start) { // Fill the column.
		overlap := s.getTickBox(0)
		overlap.X, overlap.W = float64((column-1)*minRunSpacing), minRunSpacing
		s.ticks = s.ticks.AddRect(overlap)
	}
	if end > start+1 && s.reserveColumn(runningShape, end) {
		s.runningLines = s.runningLines.AddLine(start, s.startY, end, s.startY)
	}
	if failed && s.reserveColumn(failureShape, end) {
		s.failures = appendCross(s.failures, end, s.startY)
	}
}

// addCells adds the start of each cell's last run, and a solid strip where on-time runs are dense.
func (s *startRow) addCells(cells []cell) {
	var strip svg.Box
	for i, c := range cells {
		if !c.last.StartedAt.IsSet() {
			continue
		}
		start := s.ToX(c.last.StartedAt)
		s.addStart(start, s.ToX(s.getRunEnd(c.last)), c.last.State == scheduler.RunFailed)
		if c.dense && c.last.StartedAt == getBarEnd(c.last) {
			if strip.H == 0 || strip.Right() < c.previousX-1 {
				strip = s.getTickBox(c.previousX)
			}
			strip.W = start + 0.5 - strip.X
			if i+1 == len(cells) || !cells[i+1].dense {
				s.ticks = s.ticks.AddRect(strip)
			}
		}
	}
}

func (s *startRow) getTickBox(x float64) svg.Box {
	return svg.Box{X: x - 0.5, Y: s.startY - 4.5, W: 1, H: 9}
}

func (s *startRow) drawMarkers() {
	var markers svg.Path
	s.markers = slices.DeleteFunc(s.markers, func(x float64) bool { return x == 0 }) // 0 means unset.
	for i, x := range s.markers {
		if i > 0 && x-s.markers[i-1] < minMarkerSpacing || i+1 < len(s.markers) && s.markers[i+1]-x < minMarkerSpacing {
			s.ticks = s.ticks.AddRect(s.getTickBox(x))
		} else {
			markers = markers.AddShape(x, s.startY, s.marker).Close()
		}
	}
	s.canvas.DrawPath(s.ticks, svg.Style{Fill: s.color})
	s.canvas.DrawPath(markers, s.markerStyle())
}
