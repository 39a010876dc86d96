//go:build js && wasm

package bridge

import (
	"syscall/js"

	"github.com/dagtime/dagtime/engine/rpc"
	dom "honnef.co/go/js/dom/v2"
)

const (
	wheelIdleMilliseconds = 150
	wheelLinePixels       = 20
)

// addListener adds a non-passive listener for eventType. dom's AddEventListener cannot, and links every event type.
func (b *timelineBinding) addListener(target element, eventType string, listener func(*dom.MouseEvent)) {
	target.Call("addEventListener", eventType, b.wrapReadyFunc(func(event js.Value) {
		listener(&dom.MouseEvent{UIEvent: &dom.UIEvent{BasicEvent: &dom.BasicEvent{Value: event}}})
	}), map[string]any{"passive": false, "signal": b.abortController.Get("signal")})
}

func (b *timelineBinding) addListeners() {
	b.addListener(b.stage, "pointerdown", func(event *dom.MouseEvent) {
		if event.Button() == 0 {
			pointer := b.readPointer(event)
			event.Get("target").Call("setPointerCapture", pointer.ID)
			b.HandlePointerDown(pointer, b.isOnHandle(event))
		}
	})
	b.addListener(b.stage, "pointermove", func(event *dom.MouseEvent) {
		b.needsRedraw = b.HandlePointerMove(b.readPointer(event)) || b.needsRedraw
		b.requestFrame()
	})
	for _, eventType := range []string{"pointerup", "pointercancel"} {
		b.addListener(b.stage, eventType, func(event *dom.MouseEvent) {
			b.HandlePointerUp(b.readPointer(event), eventType == "pointercancel")
			b.requestRedraw()
		})
	}
	b.addListener(b.stage, "pointerleave", func(event *dom.MouseEvent) {
		if (&dom.PointerEvent{MouseEvent: event}).PointerType() != "touch" { // The tooltip of a tap stays visible.
			b.Tooltip = rpc.Tip{}
			b.requestFrame()
		}
	})
	b.addListener(b.stage, "focusout", func(*dom.MouseEvent) { b.HandleBlur(); b.requestRedraw() })
	b.addListener(b.stage, "wheel", b.handleWheel)
	b.addListener(b.stage, "keydown", b.handleKeyDown)
	b.addListener(b.root, "click", func(event *dom.MouseEvent) {
		if button := event.Get("target").Call("closest", "[data-key]"); button.Truthy() {
			b.HandleChartKey(wrapElement(button).GetAttribute("data-key"), false)
			if b.IsSelectingSpan {
				b.stage.Call("focus")
			}
			b.flushAnnouncement()
		}
	})
}

func (b *timelineBinding) isOnHandle(event *dom.MouseEvent) bool {
	return event.Get("target").Equal(b.handle.Value)
}

func (b *timelineBinding) readPointer(event *dom.MouseEvent) rpc.Pointer {
	origin := b.stage.GetBoundingClientRect()
	pointer := rpc.Pointer{
		X:     float64(event.ClientX()) - origin.Left(),
		Y:     float64(event.ClientY()) - origin.Top(),
		Shift: event.ShiftKey(),
	}
	if id := event.Get("pointerId"); id.Truthy() {
		pointer.ID = id.Int()
	}
	return pointer
}

func (b *timelineBinding) handleWheel(event *dom.MouseEvent) {
	wheel, pixelsPerUnit := &dom.WheelEvent{MouseEvent: event}, 1.0
	if wheel.DeltaMode() != dom.DeltaPixel {
		pixelsPerUnit = wheelLinePixels
	}
	deltaX, deltaY := wheel.DeltaX()*pixelsPerUnit, wheel.DeltaY()*pixelsPerUnit
	isZoom := event.CtrlKey() || event.MetaKey()
	isHandled := b.HandleWheel(b.readPointer(event).X, deltaX, deltaY, isZoom, event.ShiftKey())
	if isHandled {
		event.PreventDefault()
		js.Global().Call("clearTimeout", b.wheelTimer)
		b.wheelTimer = js.Global().Call("setTimeout", b.onWheelIdle, wheelIdleMilliseconds)
		b.requestRedraw()
	}
}

func (b *timelineBinding) handleKeyDown(event *dom.MouseEvent) {
	if event.CtrlKey() || event.MetaKey() || event.AltKey() {
		return
	}
	handleKey := b.HandleChartKey
	if b.isOnHandle(event) {
		handleKey = b.HandleSliderKey
	}
	isHandled := handleKey((&dom.KeyboardEvent{BasicEvent: event.BasicEvent}).Key(), event.ShiftKey())
	if isHandled {
		event.PreventDefault()
		b.flushAnnouncement()
	}
}

func (b *timelineBinding) flushAnnouncement() {
	b.liveRegion.SetInnerHTML(b.formatHTML(b.Announcement))
	b.Announcement = nil
	b.requestRedraw()
}
