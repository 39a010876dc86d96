package timeline

import (
	"github.com/dagtime/dagtime/engine/internal/input"
	"github.com/dagtime/dagtime/engine/internal/link"
	"github.com/dagtime/dagtime/engine/internal/message"
	"github.com/dagtime/dagtime/engine/internal/scheduler"
	"github.com/dagtime/dagtime/engine/internal/svg"
	"github.com/dagtime/dagtime/engine/internal/tz"
)

// Listeners are the callbacks for user actions. A nil callback disables its action. Strings use the format of link
// values.
type Listeners struct {
	Select     func(run int)
	DeployTime func(from string)
	Window     func(window string)
	// Point receives the clicked instant and the pointer's tolerance as a duration.
	Point func(instant, tolerance tz.Instant)
	Span  func(from, until string)
}

// Controller is an interactive chart of one history, independent of the DOM. It uses the coordinates of the Rendering.
type Controller struct {
	Chart
	Listeners Listeners
	// IsSelectingSpan makes a drag, or the arrow keys, select a time range.
	IsSelectingSpan bool
	// MaxHeight, if not 0, is the height above which Draw reduces the number of rows.
	MaxHeight float64
	// Tooltip is visible if it has Lines.
	Tooltip Tooltip
	// Announcement describes the result of the last key press, for a screen reader.
	Announcement []message.Message

	parsed    *link.ParseResult
	rendering *Rendering
	// windowText is the last window reported to the page. isUserWindow is false for the automatic window.
	windowText   string
	isUserWindow bool
	// isWindowDirty is true if the window has changed since windowText was set.
	isWindowDirty bool
	lock          windowLock
	gesture       gesture
	// cursor is the keyboard position, and anchor the start of its selection. Both may be tz.Unset.
	cursor, anchor tz.Instant
}

// Tooltip is the position and content of a tooltip.
type Tooltip struct {
	X, Y  float64
	Lines []message.Message
	// IsOverRun means that a click there selects a run.
	IsOverRun bool
}

// windowLock fixes the automatic window and the height while the deploy time changes, until any other edit.
type windowLock struct {
	active bool
	// requested is the last deploy time reported, and isSimulated is true once its history is set. The history for
	// previous may still arrive.
	requested, previous tz.Instant
	isSimulated         bool
}

// NewController returns a Controller without a history.
func NewController(listeners Listeners) *Controller {
	c := &Controller{Listeners: listeners, cursor: tz.Unset, anchor: tz.Unset}
	c.Palette, c.IsDraggable = svg.PagePalette, listeners.DeployTime != nil
	return c
}

// SetHistory sets history and parses window. It returns the track, whose selection and label the caller sets.
func (c *Controller) SetHistory(parsed *link.ParseResult, history *scheduler.History, window string) *Track {
	mustParseWindow := window != c.windowText || c.parsed == nil || parsed.Zone.Name() != c.parsed.Zone.Name()
	c.parsed, c.Zones = parsed, ListZones(history, parsed)
	if c.Tracks == nil || c.track().history != history {
		track := NewTrack(history)
		if c.gesture.kind != draggingHandle {
			c.lock.active = c.lock.active && !c.lock.isSimulated &&
				(track.deployTime == c.lock.requested || track.deployTime == c.lock.previous)
			c.Tooltip = Tooltip{}
		}
		c.lock.isSimulated = track.deployTime == c.lock.requested
		if c.lock.active {
			track.rowCount = c.track().rowCount
		}
		c.Tracks = []*Track{track}
	}
	if mustParseWindow {
		c.windowText, c.lock.active, c.isWindowDirty = window, false, false
		c.Window, c.isUserWindow = svg.ParseWindow(window, parsed.Zone, parsed.Scenario.From)
	}
	c.fitWindow()
	return c.track()
}

func (c *Controller) track() *Track { return c.Tracks[0] }

// Resize sets the width.
func (c *Controller) Resize(width float64) {
	c.Width = width
	c.fitWindow()
}

// IsReady reports whether a history and a width are set. Until then only SetHistory and Resize may be called.
func (c *Controller) IsReady() bool { return c.Tracks != nil && c.Width > 0 }

// IsAutomatic reports whether the window follows DefaultWindow.
func (c *Controller) IsAutomatic() bool { return !c.isUserWindow && !c.lock.active }

func (c *Controller) fitWindow() {
	if c.IsReady() && c.IsAutomatic() {
		c.Window = c.DefaultWindow()
	}
}

// Draw draws the chart, and stores the Rendering for hit testing.
func (c *Controller) Draw() *Rendering {
	c.rendering = c.Chart.Draw()
	if t, excess := c.track(), c.rendering.Height-c.MaxHeight; c.MaxHeight > 0 && excess > 0 && t.rowCount > minRows+1 {
		rows := t.rowCount
		t.rowCount = max(rows-int(excess+rowPitch-0.01)/rowPitch, minRows+1)
		c.rendering, t.rowCount = c.Chart.Draw(), rows
	}
	return c.rendering
}

// DeployTime returns the instant of the drag handle.
func (c *Controller) DeployTime() tz.Instant {
	if c.lock.active {
		return c.lock.requested
	}
	return c.track().deployTime
}

func (c *Controller) setWindow(window svg.Window) {
	c.Window, c.isUserWindow, c.isWindowDirty, c.Tooltip = window, true, true, Tooltip{}
}

func (c *Controller) centerWindow(center tz.Instant) {
	c.setWindow(svg.Window{From: center - c.Length()/2, Until: center + c.Length()/2}.Clamp())
}

// FlushWindow reports the window if it has changed. Call it after the last wheel event.
func (c *Controller) FlushWindow() {
	if !c.isWindowDirty {
		return
	}
	c.windowText, c.isWindowDirty = "", false
	if c.isUserWindow {
		c.windowText = c.FormatWindow(c.parsed.Zone)
	}
	if c.Listeners.Window != nil {
		c.Listeners.Window(c.windowText)
	}
}

// RevealRun centers the window on the run at index, unless the end of its interval is visible.
func (c *Controller) RevealRun(index int) {
	if run := runAt(c.track().history.Runs, index); run != nil && !c.Contains(getBarEnd(run)) {
		c.centerWindow(getBarEnd(run))
		c.FlushWindow()
	}
}

func (c *Controller) selectRun(index int) {
	c.track().Selected = index
	if c.Listeners.Select != nil {
		c.Listeners.Select(index)
	}
}

func (c *Controller) setDeployTime(instant tz.Instant) {
	if !c.parsed.UntilAbsent {
		instant = min(instant, c.track().end)
	}
	if instant != c.DeployTime() {
		c.lock = windowLock{active: true, requested: instant, previous: c.DeployTime()}
		c.Listeners.DeployTime(c.formatLinkInstant(instant))
	}
}

func (c *Controller) formatLinkInstant(instant tz.Instant) string {
	return input.FormatInstant(instant, c.parsed.Zone)
}

// setSelection selects the range between a and b, in either order, and shows its tooltip at b.
func (c *Controller) setSelection(a, b tz.Instant) {
	c.Selection = &svg.Window{From: min(a, b), Until: max(a, b)}
	lines := appendZoneLines(nil, "timeline.at", a, c.Zones)
	if a != b {
		lines = c.describeSpan(*c.Selection)
	}
	c.Tooltip = Tooltip{X: c.ToX(b), Y: c.Height() + flagRows*flagPitch, Lines: lines}
}

// endSelection clears the selection. If report is true and the range is not empty, it calls Listeners.Span.
func (c *Controller) endSelection(report bool) {
	selection := c.Selection
	c.Selection, c.IsSelectingSpan, c.Tooltip, c.cursor, c.anchor = nil, false, Tooltip{}, tz.Unset, tz.Unset
	if report && selection != nil && selection.Length() > 0 {
		c.Listeners.Span(c.formatLinkInstant(selection.From), c.formatLinkInstant(selection.Until))
	}
}
