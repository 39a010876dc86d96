package timeline

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/dagtime/dagtime/engine/internal/tz"
)

// tenDays is a window with 100 pixels per day.
const tenDays = "2023-07-31..2023-08-10"

type controllerDriver struct {
	*Controller
	t     *testing.T
	calls []string
}

func newDriver(t *testing.T, keys, window string) *controllerDriver {
	u := &controllerDriver{t: t}
	recordCall := func(args ...any) { u.calls = append(u.calls, strings.TrimSpace(fmt.Sprintln(args...))) }
	u.Controller = newTestController(t, keys, window, Listeners{
		Select:     func(run int) { recordCall("select", run) },
		DeployTime: func(from string) { recordCall("from", from) },
		Window:     func(window string) { recordCall("window", window) },
		Point:      func(instant, _ tz.Instant) { recordCall("point", instant) },
		Span:       func(from, until string) { recordCall("span", from, until) },
	})
	return u
}

func (u *controllerDriver) expectCalls(expected ...string) {
	u.t.Helper()
	if !slices.Equal(u.calls, expected) {
		u.t.Errorf("calls %q, expected %q", u.calls, expected)
	}
	u.calls = nil
}

func (u *controllerDriver) dragPointer(from Pointer, dx float64, onHandle bool) {
	u.HandlePointerDown(from, onHandle)
	from.X += dx
	u.HandlePointerMove(from)
	u.HandlePointerUp(from, false)
}

func (u *controllerDriver) pressKeys(shift bool, keys ...string) {
	for _, key := range keys {
		u.HandleChartKey(key, shift)
	}
}

func (u *controllerDriver) loadLink(keys string) {
	parsed, history := simulateLink(u.t, keys)
	u.SetHistory(parsed, history, u.windowText)
}

func TestDragPansAndReportsOnce(t *testing.T) {
	u := newDriver(t, daily, tenDays)
	u.dragPointer(Pointer{X: 500}, 250, false)
	u.expectCalls("window 2023-07-28T12:00..2023-08-07T12:00")
	u.pressKeys(false, "0")
	u.expectCalls("window")
	if u.Window != u.DefaultWindow() {
		t.Error("0 does not fit the window")
	}
}

func TestPinchKeepsTheTimeUnderEachFinger(t *testing.T) {
	u := newDriver(t, daily, tenDays)
	u.HandlePointerDown(Pointer{ID: 1, X: 400}, false)
	u.HandlePointerDown(Pointer{ID: 2, X: 600}, false)
	u.HandlePointerMove(Pointer{ID: 2, X: 800})
	u.HandlePointerUp(Pointer{ID: 2, X: 800}, false)
	u.HandlePointerMove(Pointer{ID: 1, X: 200})
	u.HandlePointerUp(Pointer{ID: 1, X: 200}, false)
	u.expectCalls("window 2023-08-03..2023-08-08")
}

func TestOnlyUnmodifiedVerticalWheelIsUnhandled(t *testing.T) {
	u := newDriver(t, daily, tenDays)
	pointerTime := u.ToInstant(300)
	if u.HandleWheel(300, 2, 100, false, false) || !u.HandleWheel(300, 0, -100, true, false) || u.Length() > 8*tz.Day ||
		math.Abs(u.ToX(pointerTime)-300) > 0.01 {
		t.Errorf("window %v", u.Window)
	}
	if !u.HandleWheel(0, 100, 2, false, false) || !u.HandleWheel(0, 0, 100, false, true) ||
		math.Abs(u.ToX(pointerTime)-100) > 0.01 {
		t.Errorf("window %v", u.Window)
	}
	u.expectCalls()
}

func TestAClickSelectsARunOrPointsAtTime(t *testing.T) {
	u := newDriver(t, daily, tenDays)
	for _, target := range u.rendering.targets {
		if target.RunIndex == 1 {
			u.dragPointer(Pointer{X: target.X + 20, Y: target.Y + 5}, 2, false)
		}
	}
	u.expectCalls("select 1")
	u.dragPointer(Pointer{X: 901, Y: 110}, 0, false)
	u.expectCalls("point 2023-08-08T15:00:00Z")
	u.HandlePointerDown(Pointer{X: 901, Y: 110}, false)
	u.HandlePointerUp(Pointer{X: 901, Y: 110}, true)
	u.expectCalls()
}

func TestARunAmongMillionsCanBeClicked(t *testing.T) {
	u := newDriver(t, minutely, "2013-01-01..2024-01-01")
	u.dragPointer(Pointer{X: 500, Y: u.Height() + 75}, 0, false)
	run := u.track().history.Runs.At(max(u.track().Selected, 0))
	if math.Abs(u.ToX(run.RunAfter)-500) > minRunSpacing+1 {
		t.Errorf("selected the run of %v", run.RunAfter)
	}
}

func TestWindowIsLockedUntilAnotherEdit(t *testing.T) {
	u := newDriver(t, daily, "")
	window := u.Window
	u.dragPointer(Pointer{X: u.rendering.Handle.X + 30}, u.ToPixels(2*tz.Day), true)
	u.expectCalls("from 2023-08-06T10:00")
	u.loadLink(daily + "&from=2023-08-06T10:00")
	if u.Window != window {
		t.Error("the window moved with the switch-on")
	}
	u.HandleSliderKey("ArrowLeft", false)
	u.HandleSliderKey("ArrowLeft", true)
	u.expectCalls("from 2023-08-06T09:00", "from 2023-08-05T21:00")
	u.loadLink(daily + "&from=2023-08-06T09:00")
	u.loadLink(daily + "&from=2023-08-05T21:00")
	if u.Window != window {
		t.Error("the window moved with the keys")
	}
	u.loadLink(daily + "&from=2023-08-05T21:00&schedule=@monthly")
	if u.Window != u.DefaultWindow() {
		t.Error("the window is still held")
	}
}

func TestDeployTimeIsClampedToUntil(t *testing.T) {
	u := newDriver(t, daily+"&until=2023-08-06", tenDays)
	u.dragPointer(Pointer{X: u.rendering.Handle.X}, 500, true)
	u.expectCalls("from 2023-08-06")
}

func TestSpansByPointerAndKeys(t *testing.T) {
	u := newDriver(t, daily, tenDays)
	u.dragPointer(Pointer{X: 400, Shift: true}, -200, false)
	u.expectCalls("span 2023-08-02 2023-08-04")
	u.pressKeys(false, "s", "Enter", "ArrowRight", "ArrowRight", "Enter")
	u.expectCalls("span 2023-08-05 2023-08-05T02:00")
	u.pressKeys(false, "s", "Enter", "ArrowRight", "Escape")
	u.expectCalls()
	u.Listeners.Span = nil
	u.dragPointer(Pointer{X: 400, Shift: true}, -100, false)
	u.expectCalls("window 2023-08-01..2023-08-11")
}

func TestKeyboardNavigation(t *testing.T) {
	u := newDriver(t, daily, tenDays)
	u.pressKeys(true, "ArrowRight", "Enter")
	u.expectCalls("point 2023-08-04T16:00:00Z")
	u.pressKeys(false, "ArrowDown", "ArrowDown", "ArrowUp", "ArrowUp")
	u.expectCalls("select 0", "select 1", "select 0", "select 0")
	u.pressKeys(false, "ArrowRight")
	u.expectCalls("window 2023-08-01T06:00..2023-08-11T06:00")
	u.RevealRun(3)
	u.RevealRun(1000)
	u.expectCalls()
	u.RevealRun(12)
	u.expectCalls("window 2023-08-09T05:00..2023-08-19T05:00")
	u.pressKeys(false, "Escape")
	if u.HandleChartKey("Tab", false) || u.HandleChartKey("Escape", false) {
		t.Error("keys that mean nothing are kept from the page")
	}
}

func TestInvalidWindowIsIgnored(t *testing.T) {
	if u := newDriver(t, daily, "2023-08-01..whenever"); u.Window != u.DefaultWindow() {
		t.Errorf("window %v", u.Window)
	}
}
