//go:build js && wasm

package bridge

import (
	"strconv"
	"strings"
	"syscall/js"

	dom "honnef.co/go/js/dom/v2"

	"github.com/dagtime/dagtime/engine/rpc"
)

// tooltipFlipOffset is the distance in pixels below the axes from which the tooltip is placed above the pointer,
// so that an iframe does not clip it.
const tooltipFlipOffset = 150

// timelineBinding connects a controller to the elements that web/features/timeline/timeline.js creates.
type timelineBinding struct {
	*rpc.TimelineController
	server                                            *rpc.Server
	root, stage, drawing, handle, tooltip, liveRegion element
	spanButton                                        element
	// attributes and tooltipHTML contain what the DOM has, because each call of JavaScript is slow.
	attributes  map[attributeKey]string
	tooltipHTML string
	// currentSVG is the SVG in the DOM, and lastFrameTime is the timestamp of the frame that drew it.
	currentSVG    string
	lastFrameTime js.Value
	// patch is the function of web/ui/patch.js.
	patch js.Value
	// needsRedraw makes the next frame draw the SVG as well as the tooltip.
	needsRedraw, isFramePending bool
	onFrame, onWheelIdle        js.Value
	frameID, wheelTimer         js.Value
	// labelsKey identifies the language and the variant of the controls' current labels.
	labelsKey string
	// destroy calls releaseFuncs, and removes the event listeners through abortController.
	releaseFuncs    []func()
	abortController js.Value
}

// element is constructed directly, because dom.WrapElement would link a type for every HTML element.
type element = *dom.BasicElement

func wrapElement(value js.Value) element {
	return &dom.BasicElement{BasicNode: &dom.BasicNode{Value: value}}
}

// mountTimeline binds a new controller to callbacks.root and to the page's callbacks. It sets callbacks.calls to the
// functions that timeline.js calls.
func mountTimeline(server *rpc.Server, callbacks js.Value) {
	root := callbacks.Get("root")
	findChild := func(name string) element { return wrapElement(root.Call("querySelector", ".timeline-"+name)) }
	b := &timelineBinding{
		TimelineController: rpc.NewTimelineController(newTimelineListeners(callbacks)),
		server:             server,
		root:               wrapElement(root),
		stage:              findChild("stage"),
		drawing:            findChild("drawing"),
		handle:             findChild("handle"),
		tooltip:            findChild("tip"),
		liveRegion:         findChild("live"),
		spanButton:         wrapElement(root.Call("querySelector", `[data-key="s"]`)),
		attributes:         map[attributeKey]string{},
		patch:              callbacks.Get("patch"),
		abortController:    js.Global().Get("AbortController").New(),
	}
	b.onFrame = b.wrapReadyFunc(func(js.Value) { b.isFramePending = false; b.paint() })
	b.onWheelIdle = b.wrapReadyFunc(func(js.Value) { b.FlushWindow() })
	b.addListeners()
	callbacks.Set("calls", map[string]any{
		"update":  b.wrapFunc(b.update),
		"resize":  b.wrapFunc(func(width js.Value) { b.Resize(width.Float()); b.requestRedraw() }),
		"reveal":  b.wrapReadyFunc(func(index js.Value) { b.RevealRun(index.Int()); b.requestRedraw() }),
		"paint":   b.wrapReadyFunc(func(js.Value) { b.paint() }),
		"limit":   b.wrapReadyFunc(b.limitHeight),
		"destroy": b.wrapFunc(b.destroy),
	})
}

// limitHeight sets MaxHeight and draws at once, even twice in one frame, because its caller measures the result.
func (b *timelineBinding) limitHeight(height js.Value) {
	b.MaxHeight, b.needsRedraw = height.Float(), b.needsRedraw || b.MaxHeight != height.Float()
	b.lastFrameTime = js.Undefined()
	b.paint()
}

func newTimelineListeners(callbacks js.Value) (listeners rpc.TimelineListeners) {
	if f := callbacks.Get("onSelect"); f.Truthy() {
		listeners.Select = func(runIndex int) { f.Invoke(runIndex) }
	}
	if f := callbacks.Get("onSwitchOn"); f.Truthy() {
		listeners.DeployTime = func(from string) { f.Invoke(from) }
	}
	if f := callbacks.Get("onWindow"); f.Truthy() {
		listeners.Window = func(window string) { f.Invoke(window) }
	}
	if f := callbacks.Get("onPoint"); f.Truthy() {
		listeners.Point = func(instant, tolerance rpc.Instant) {
			f.Invoke(float64(instant/rpc.Second), float64(tolerance/rpc.Second))
		}
	}
	if f := callbacks.Get("onSpan"); f.Truthy() {
		listeners.Span = func(from, until string) { f.Invoke(from, until) }
	}
	return listeners
}

// wrapFunc returns a JavaScript function that calls f with its first argument, or with undefined.
func (b *timelineBinding) wrapFunc(f func(js.Value)) js.Value {
	callback, release := newCallback(f)
	b.releaseFuncs = append(b.releaseFuncs, release)
	return callback
}

// wrapReadyFunc is like wrapFunc, but skips f until the controller is ready.
func (b *timelineBinding) wrapReadyFunc(f func(js.Value)) js.Value {
	return b.wrapFunc(func(arg js.Value) {
		if b.IsReady() {
			f(arg)
		}
	})
}

func (b *timelineBinding) destroy(js.Value) {
	b.abortController.Call("abort")
	js.Global().Call("cancelAnimationFrame", b.frameID)
	js.Global().Call("clearTimeout", b.wheelTimer)
	for _, release := range b.releaseFuncs {
		release()
	}
}

func (b *timelineBinding) update(state js.Value) {
	session := b.server.CurrentSession()
	if session == nil || len(session.Simulation.DAGs) == 0 {
		return
	}
	history, dagID := session.Simulation.DAGs[0], state.Get("dag").String()
	for _, other := range session.Simulation.DAGs {
		if other.ID == dagID {
			history = other
		}
	}
	b.Catalogue = b.server.Catalogue()
	track := b.SetHistory(session.ParseResult, history, state.Get("window").String())
	b.AddLinkedDAGs(session.Simulation)
	track.Selected = state.Get("selected").Int()
	track.SetLabelTemplate(state.Get("label").Int())
	b.localizeControls(history.IsAlreadyRunning())
	b.requestRedraw()
}

// localizeControls labels the controls when the language or isRunning changes.
// For an already running DAG, a message whose id ends in ".running" replaces the default message.
func (b *timelineBinding) localizeControls(isRunning bool) {
	labelsKey := b.Catalogue["timeline.hint_mouse"] + strconv.FormatBool(isRunning)
	if b.labelsKey == labelsKey {
		return
	}
	b.labelsKey = labelsKey
	for _, property := range []string{"textContent", "title", "ariaLabel"} {
		attribute := "data-" + strings.ToLower(property)
		controls := b.root.Call("querySelectorAll", "["+attribute+"]")
		for i := range controls.Length() {
			control := wrapElement(controls.Index(i))
			id := control.GetAttribute(attribute)
			if isRunning && b.Catalogue[id+".running"] != "" {
				id += ".running"
			}
			if text := b.Catalogue.FormatText(rpc.Message{ID: id}); property == "ariaLabel" {
				control.SetAttribute("aria-label", text)
			} else {
				control.Set(property, text)
			}
		}
	}
}

func (b *timelineBinding) requestRedraw() {
	b.needsRedraw = true
	b.requestFrame()
}

func (b *timelineBinding) requestFrame() {
	if b.IsReady() && !b.isFramePending {
		b.frameID, b.isFramePending = js.Global().Call("requestAnimationFrame", b.onFrame), true
	}
}

// paint updates the elements. If the SVG has already been drawn in this frame, it is deferred to the next frame.
func (b *timelineBinding) paint() {
	frameTime := js.Global().Get("document").Get("timeline").Get("currentTime")
	if b.needsRedraw && frameTime.Equal(b.lastFrameTime) {
		b.requestFrame()
	} else if b.needsRedraw {
		b.needsRedraw, b.lastFrameTime = false, frameTime
		drawing := b.Draw()
		if drawing.SVG != b.currentSVG {
			b.currentSVG = drawing.SVG
			b.patch.Invoke(b.drawing.Value, b.currentSVG)
		}
		b.positionHandle(drawing.Handle)
		b.setAttribute(b.spanButton, "aria-pressed", strconv.FormatBool(b.IsSelectingSpan))
	}
	b.toggleAttribute(b.root, "data-dragging", b.IsDragging())
	b.toggleAttribute(b.root, "data-spanning", b.IsSelectingSpan)
	b.toggleAttribute(b.root, "data-on-run", b.Tooltip.IsOverRun)
	b.toggleAttribute(b.root, "data-tip-above", b.Tooltip.Y > b.Height()+tooltipFlipOffset)
	if html := b.formatHTML(b.Tooltip.Lines); html != b.tooltipHTML {
		b.tooltipHTML = html
		b.tooltip.SetInnerHTML(html)
	}
	b.setAttribute(b.tooltip, "style",
		formatPixels("--x", b.Tooltip.X)+formatPixels("--y", b.Tooltip.Y)+formatPixels("--width", b.Width))
}

// positionHandle moves the slider element over box. The element is outside the SVG, so a redraw keeps its focus.
func (b *timelineBinding) positionHandle(box rpc.Box) {
	b.toggleAttribute(b.handle, "data-away", box.W == 0)
	b.setAttribute(b.handle, "style",
		formatPixels("left", box.X)+formatPixels("top", box.Y)+
			formatPixels("width", box.W)+formatPixels("height", box.H))
	deployTime := b.DeployTime()
	b.setAttribute(b.handle, "aria-valuemin", formatSeconds(min(b.From, deployTime)))
	b.setAttribute(b.handle, "aria-valuenow", formatSeconds(deployTime))
	b.setAttribute(b.handle, "aria-valuemax", formatSeconds(max(b.Until, deployTime)))
	b.setAttribute(b.handle, "aria-valuetext", b.Catalogue.FormatText(rpc.FormatInstant(deployTime, b.Zones[0])))
}

// attributeKey identifies an attribute of an element.
type attributeKey struct {
	element element
	name    string
}

func (b *timelineBinding) setAttribute(e element, name, value string) {
	if key := (attributeKey{e, name}); b.attributes[key] != value {
		b.attributes[key] = value
		e.SetAttribute(name, value)
	}
}

func (b *timelineBinding) toggleAttribute(e element, name string, isSet bool) {
	if key, value := (attributeKey{e, name}), strconv.FormatBool(isSet); b.attributes[key] != value {
		b.attributes[key] = value
		e.Call("toggleAttribute", name, isSet)
	}
}

func formatSeconds(t rpc.Instant) string { return strconv.FormatInt(int64(t/rpc.Second), 10) }

func formatPixels(property string, value float64) string {
	return property + ":" + strconv.Itoa(int(value)) + "px;"
}

func (b *timelineBinding) formatHTML(lines []rpc.Message) (html string) {
	for _, line := range lines {
		html += "<p>"
		for _, part := range b.Catalogue.FormatParts(line) {
			switch text := rpc.EscapeXML(part.Text); {
			case part.Code:
				html += "<code>" + text + "</code>"
			case part.Strong:
				html += "<b>" + text + "</b>"
			default:
				html += text
			}
		}
		html += "</p>"
	}
	return html
}
