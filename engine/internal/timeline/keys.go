package timeline

import (
	"strings"

	"github.com/dagtime/dagtime/engine/internal/message"
	"github.com/dagtime/dagtime/engine/internal/tz"
)

const (
	zoomStep = 2
	// pageStepCount is the number of steps that Page Up and Page Down take.
	pageStepCount = 12
)

// HandleChartKey handles a KeyboardEvent.key value, and reports whether it is bound. Toolbar buttons also call it.
func (c *Controller) HandleChartKey(key string, shift bool) (isHandled bool) {
	c.Announcement = nil
	switch key {
	case "ArrowLeft":
		c.moveHorizontally(-1, shift)
	case "ArrowRight":
		c.moveHorizontally(1, shift)
	case "ArrowUp":
		c.selectAdjacentRun(-1)
	case "ArrowDown":
		c.selectAdjacentRun(1)
	case "+", "=":
		c.setWindow(c.Zoom(zoomStep, c.findZoomCenter()))
	case "-", "_":
		c.setWindow(c.Zoom(1.0/zoomStep, c.findZoomCenter()))
	case "0":
		c.setWindow(c.DefaultWindow())
		c.isUserWindow, c.lock.active = false, false
	case "a", "A":
		c.setWindow(c.FullWindow())
	case "s", "S":
		isSelecting := c.Listeners.Span != nil && !c.IsSelectingSpan
		c.endSelection(false)
		c.IsSelectingSpan = isSelecting
	case "Enter", " ":
		return c.handleEnter()
	case "Escape":
		isHandled = c.Selection != nil || c.IsSelectingSpan || c.Tooltip.Lines != nil
		c.gesture = gesture{}
		c.endSelection(false)
		c.FlushWindow()
		return isHandled
	default:
		return false
	}
	if c.isWindowDirty && c.Announcement == nil {
		c.Announcement = c.describeSpan(c.Window)
	}
	c.FlushWindow()
	return true
}

// findZoomCenter returns the x of the selected run or the deploy time, if visible, and otherwise the center.
func (c *Controller) findZoomCenter() float64 {
	t := c.track()
	if run := runAt(t.history.Runs, t.Selected); run != nil && c.Contains(getBarEnd(run)) {
		return c.ToX(getBarEnd(run))
	}
	if c.Contains(t.deployTime) {
		return c.ToX(t.deployTime)
	}
	return c.Width / 2
}

// moveHorizontally pans or, with shift or during a range selection, moves the cursor.
func (c *Controller) moveHorizontally(direction int, shift bool) {
	if !c.IsSelectingSpan && (!shift || c.Listeners.Point == nil) {
		c.setWindow(c.Pan(-float64(direction) * c.Width / 8))
		return
	}
	c.moveCursor(direction)
}

func (c *Controller) moveCursor(steps int) {
	if !c.Contains(c.cursor) {
		c.cursor = c.Snap(c.Width/2, c.Zones[0])
	}
	c.cursor = c.stepInstant(c.cursor, steps)
	if c.anchor.IsSet() {
		c.setSelection(c.anchor, c.cursor)
	} else {
		c.setSelection(c.cursor, c.cursor)
	}
	c.Announcement = c.Tooltip.Lines
}

// stepInstant moves instant by steps axis units, and centers the window on the result if it is not visible.
func (c *Controller) stepInstant(instant tz.Instant, steps int) tz.Instant {
	for range steps {
		instant = c.GetSnapUnit().Next(instant, c.Zones[0])
	}
	for range -steps {
		instant = c.GetSnapUnit().Previous(instant, c.Zones[0])
	}
	if !c.Contains(instant) {
		c.centerWindow(instant)
	}
	return min(max(instant, c.From), c.Until)
}

func (c *Controller) handleEnter() (isHandled bool) {
	switch {
	case c.IsSelectingSpan && c.anchor.IsSet():
		c.endSelection(true)
	case c.IsSelectingSpan:
		c.moveCursor(0)
		c.anchor = c.cursor
	case c.Listeners.Point != nil:
		c.moveCursor(0)
		c.Listeners.Point(c.cursor, c.getTimeTolerance())
	default:
		return false
	}
	return true
}

// findVisibleRun returns the index of the first run in view or, if direction is negative, of the last.
// If no run is in view, it returns the nearest one in that direction.
func (c *Controller) findVisibleRun(direction int) int {
	runs := c.track().history.Runs
	if direction < 0 {
		return runs.Search(c.Until+1) - 1
	}
	return runs.Search(c.From)
}

// selectAdjacentRun selects the next or the previous run or, if the selected run is out of view, one in view.
func (c *Controller) selectAdjacentRun(direction int) {
	t := c.track()
	runs, index := t.history.Runs, t.Selected+direction
	if runs.Len() == 0 {
		c.Announcement = []message.Message{t.describeAbsentRuns()}
		return
	}
	selected := runAt(runs, t.Selected)
	if selected == nil || getBarEnd(selected) < c.From || getBarStart(selected) > c.Until {
		index = c.findVisibleRun(direction)
	}
	index = min(max(index, 0), runs.Len()-1)
	c.RevealRun(index)
	c.selectRun(index)
	c.Announcement = t.describeRun(runAt(runs, index), c.Zones[:1])
}

// HandleSliderKey handles a key while the deploy time handle has the focus.
func (c *Controller) HandleSliderKey(key string, shift bool) (isHandled bool) {
	steps := 1
	switch key {
	case "ArrowRight", "ArrowUp", "PageUp":
	case "ArrowLeft", "ArrowDown", "PageDown":
		steps = -1
	default:
		return c.HandleChartKey(key, shift)
	}
	if shift || strings.HasPrefix(key, "Page") {
		steps *= pageStepCount
	}
	c.setDeployTime(c.stepInstant(c.DeployTime(), steps))
	c.FlushWindow()
	return true
}

// HandleBlur hides the tooltip and the keyboard cursor.
func (c *Controller) HandleBlur() {
	c.Tooltip = (Tooltip{})
	if !c.IsSelectingSpan && !c.IsDragging() {
		c.endSelection(false)
	}
}
