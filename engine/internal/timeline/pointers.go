package timeline

import (
	"math"
	"slices"

	"github.com/dagtime/dagtime/engine/internal/svg"
	"github.com/dagtime/dagtime/engine/internal/tz"
)

// Pointer is the state of a mouse, pen or touch pointer.
type Pointer struct {
	ID    int
	X, Y  float64
	Shift bool
}

type gestureKind uint8

const (
	idle     gestureKind = iota
	pressing             // pressed, and still within clickTolerance
	panning              // with two pointers, pinching
	draggingHandle
	selectingSpan
)

const (
	// clickTolerance is the maximum pointer movement of a click, in pixels.
	clickTolerance = 5
	// minPinchDistance is the lower bound on the distance between two pointers, which limits the zoom factor.
	minPinchDistance = 30
)

type gesture struct {
	kind gestureKind
	// origins are the pointer positions when scale was recorded, and pointers are the current ones.
	origins, pointers []Pointer
	scale             svg.Scale
	// isOnHandle is true if the press was on the deploy time handle, at handleOffset pixels right of its line.
	isOnHandle   bool
	handleOffset float64
}

func (g *gesture) findPointer(id int) int {
	return slices.IndexFunc(g.pointers, func(p Pointer) bool { return p.ID == id })
}

func (c *Controller) resetGestureOrigin() {
	c.gesture.origins, c.gesture.scale = slices.Clone(c.gesture.pointers), c.Scale
}

// IsDragging reports whether a drag gesture is in progress.
func (c *Controller) IsDragging() bool { return c.gesture.kind > pressing }

// HandlePointerDown starts a gesture. onHandle is true on the deploy time handle. A second pointer starts a pinch.
func (c *Controller) HandlePointerDown(p Pointer, onHandle bool) {
	g := &c.gesture
	switch {
	case g.kind == idle || g.findPointer(p.ID) >= 0:
		*g = gesture{kind: pressing, pointers: []Pointer{p}, isOnHandle: onHandle && c.IsDraggable}
	case len(g.pointers) == 1 && g.kind <= panning:
		g.kind, g.pointers = panning, append(g.pointers, p)
	default:
		return
	}
	c.resetGestureOrigin()
}

// HandlePointerMove updates the gesture or the tooltip. It reports whether the chart must be redrawn.
func (c *Controller) HandlePointerMove(p Pointer) (changed bool) {
	g := &c.gesture
	index := g.findPointer(p.ID)
	if index < 0 {
		if g.kind == idle {
			c.updateTooltip(p)
		}
		return false
	}
	g.pointers[index] = p
	origin := g.origins[0]
	if g.kind == pressing && math.Abs(p.X-origin.X) > clickTolerance {
		switch {
		case g.isOnHandle:
			g.kind, g.handleOffset = draggingHandle, origin.X-c.ToX(c.DeployTime())
		case c.Listeners.Span != nil && (c.IsSelectingSpan || origin.Shift):
			g.kind = selectingSpan
		default:
			g.kind = panning
		}
	}
	switch g.kind {
	case panning:
		c.setWindow(g.computeWindow())
	case draggingHandle:
		to := c.Snap(min(max(p.X-g.handleOffset, clickTolerance), c.Width-clickTolerance), c.Zones[0])
		c.setDeployTime(to)
		c.Tooltip = Tooltip{
			X:     c.ToX(c.DeployTime()),
			Y:     c.Height() + flagPitch,
			Lines: appendZoneLines(nil, "timeline.at", c.DeployTime(), c.Zones[:1]),
		}
		return false // The page redraws after it has simulated the new deploy time.
	case selectingSpan:
		c.setSelection(c.Snap(origin.X, c.Zones[0]), c.Snap(p.X, c.Zones[0]))
	}
	return g.kind != pressing
}

// computeWindow returns the window in which each pointer is over the same instant as at its origin.
func (g *gesture) computeWindow() svg.Window {
	last := len(g.pointers) - 1
	spread := func(p []Pointer) float64 {
		return max(math.Hypot(p[0].X-p[last].X, p[0].Y-p[last].Y), minPinchDistance)
	}
	middle := func(p []Pointer) float64 { return (p[0].X + p[last].X) / 2 }
	scale := g.scale
	if last > 0 {
		scale.Window = scale.Zoom(spread(g.pointers)/spread(g.origins), middle(g.origins))
	}
	return scale.Pan(middle(g.pointers) - middle(g.origins))
}

// HandlePointerUp removes p from the gesture. If cancelled is true, as for a touch that became a scroll, nothing is
// selected.
func (c *Controller) HandlePointerUp(p Pointer, cancelled bool) {
	g := &c.gesture
	index := g.findPointer(p.ID)
	if index < 0 {
		return
	}
	g.pointers = slices.Delete(g.pointers, index, index+1)
	if len(g.pointers) > 0 {
		c.resetGestureOrigin()
		return
	}
	ended := *g
	*g, c.Tooltip = gesture{}, Tooltip{}
	switch {
	case ended.kind == selectingSpan:
		c.endSelection(!cancelled)
	case ended.kind == pressing && !cancelled && !ended.isOnHandle &&
		math.Abs(p.Y-ended.origins[0].Y) <= 2*clickTolerance:
		c.handleClick(p)
	}
	c.FlushWindow()
}

func (c *Controller) handleClick(p Pointer) {
	c.updateTooltip(p)
	switch target := c.findTarget(p); {
	case target != nil && target.Track != c.track():
	case target != nil && target.RunIndex >= 0:
		c.selectRun(target.RunIndex)
	case c.Listeners.Point == nil:
	case target != nil && target.Skipped != nil:
		c.Listeners.Point(target.Skipped.RunAfter, 0)
	default:
		c.Listeners.Point(c.Snap(p.X, c.Zones[0]), c.getTimeTolerance())
	}
}

// getTimeTolerance returns the duration that corresponds to twice clickTolerance.
func (c *Controller) getTimeTolerance() tz.Instant {
	return c.ToInstant(2*clickTolerance) - c.ToInstant(0)
}

func (c *Controller) findTarget(p Pointer) *HitTarget {
	if c.rendering == nil {
		return nil
	}
	// The last rendering can be of the previous history.
	target := c.rendering.FindTarget(p.X, p.Y)
	if target != nil && target.Track != c.track() && !slices.Contains(c.track().linkedTracks, target.Track) {
		return nil
	}
	return target
}

func (c *Controller) updateTooltip(p Pointer) {
	c.Tooltip = Tooltip{X: p.X, Y: p.Y}
	if target := c.findTarget(p); target != nil {
		c.Tooltip.Lines, c.Tooltip.IsOverRun = target.Describe(), target.RunIndex >= 0 && target.Track == c.track()
	} else if p.Y < c.Height() && p.X > c.MeasureGutter() {
		c.Tooltip.Lines = appendZoneLines(nil, "timeline.at", c.Snap(p.X, c.Zones[0]), c.Zones)
	}
}

// HandleWheel zooms around x or pans horizontally. It returns false for an unmodified vertical scroll.
func (c *Controller) HandleWheel(x, dx, dy float64, zoom, shift bool) (isHandled bool) {
	switch {
	case zoom:
		// A trackpad pinch sends many small deltas, and a mouse wheel one of about 100.
		c.setWindow(c.Zoom(math.Exp(-min(max(dy, -35), 35)/100), x))
	case math.Abs(dx) > math.Abs(dy):
		c.setWindow(c.Pan(-dx))
	case shift:
		c.setWindow(c.Pan(-dy))
	default:
		return false
	}
	return true
}
