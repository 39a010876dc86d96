package rpc

import (
	"github.com/dagtime/dagtime/engine/internal/message"
	"github.com/dagtime/dagtime/engine/internal/svg"
	"github.com/dagtime/dagtime/engine/internal/timeline"
	"github.com/dagtime/dagtime/engine/internal/tz"
)

// The types that the timeline's DOM binding uses. Packages outside engine cannot import their definitions.
type (
	TimelineController = timeline.Controller
	TimelineListeners  = timeline.Listeners
	Pointer            = timeline.Pointer
	Tip                = timeline.Tooltip
	Box                = svg.Box
	Message            = message.Message
	Instant            = tz.Instant
)

// Second is one second in the unit of Instant.
const Second = tz.Second

// NewTimelineController returns a controller that reports gestures to listeners.
func NewTimelineController(listeners TimelineListeners) *TimelineController {
	return timeline.NewController(listeners)
}

// EscapeXML escapes text for an element's content or a quoted attribute.
func EscapeXML(text string) string { return svg.Escape(text) }

// FormatInstant returns the message for an instant in a zone.
func FormatInstant(t Instant, zone *tz.Zone) Message { return svg.FormatInstant(t, zone) }
