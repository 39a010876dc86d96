package svg

import (
	"strings"

	"github.com/dagtime/dagtime/engine/internal/input"
	"github.com/dagtime/dagtime/engine/internal/tz"
)

// The limits of a Window. A one-day margin keeps its times within the years 1 to 9999 in every zone.
const (
	MinWindowLength = 10 * tz.Second
	MaxWindowLength = 300 * 365 * tz.Day

	minInstant = tz.Instant(tz.MinWall) + tz.Day
	maxInstant = tz.Instant(tz.MaxWall) + 1 - tz.Day
)

// Window is the visible time range.
type Window struct{ From, Until tz.Instant }

// Length returns the duration of w.
func (w Window) Length() tz.Instant { return w.Until - w.From }

// Contains reports whether t is in [From, Until].
func (w Window) Contains(t tz.Instant) bool { return t >= w.From && t <= w.Until }

// Clamp returns the nearest window within the limits.
func (w Window) Clamp() Window {
	length := min(max(w.Length(), MinWindowLength), MaxWindowLength)
	from := min(max(w.From+(w.Length()-length)/2, minInstant), maxInstant-length)
	return Window{from, from + length}
}

// ParseWindow parses "FROM..UNTIL". The dates can have any format that input.ParseInstant accepts.
func ParseWindow(text string, zone *tz.Zone, now tz.Instant) (_ Window, ok bool) {
	first, second, _ := strings.Cut(text, "..")
	from, fromErr := input.ParseInstant(first, zone, now)
	until, untilErr := input.ParseInstant(second, zone, now)
	return Window{from, until}.Clamp(), fromErr == nil && untilErr == nil && from < until
}

// Scale maps a Window to the x coordinates from 0 to Width.
type Scale struct {
	Window
	Width float64
}

// maxOverflowPixels limits coordinates outside the window. Browsers render very long lines slowly or not at all.
const maxOverflowPixels = 40

// ToX returns the x coordinate of t, clamped to maxOverflowPixels outside the window.
func (s *Scale) ToX(t tz.Instant) float64 {
	return min(max(s.ToPixels(t-s.From), -maxOverflowPixels), s.Width+maxOverflowPixels)
}

// ToPixels converts the duration length to pixels.
func (s *Scale) ToPixels(length tz.Instant) float64 {
	return float64(length) / float64(s.Length()) * s.Width
}

// ToInstant returns the instant at x.
func (s *Scale) ToInstant(x float64) tz.Instant {
	return s.From + tz.Instant(x/s.Width*float64(s.Length()))
}

// Pan returns the window after a drag of dx pixels to the right.
func (s *Scale) Pan(dx float64) Window {
	from := s.ToInstant(-dx)
	return Window{from, from + s.Length()}.Clamp()
}

// Zoom returns the window magnified by factor, keeping the instant at x fixed.
func (s *Scale) Zoom(factor, x float64) Window {
	length := min(max(float64(s.Length())/factor, MinWindowLength), MaxWindowLength)
	from := s.ToInstant(x) - tz.Instant(length*x/s.Width)
	return Window{from, from + tz.Instant(length)}.Clamp()
}

// GetSnapUnit returns the smallest unit that is at least 3 pixels wide.
func (s *Scale) GetSnapUnit() Unit {
	for _, unit := range units {
		if s.ToPixels(unit.length) >= 3 {
			return unit
		}
	}
	return units[len(units)-1]
}

// Snap returns the boundary of GetSnapUnit that is nearest to x.
func (s *Scale) Snap(x float64, zone *tz.Zone) tz.Instant {
	return s.GetSnapUnit().Round(s.ToInstant(x), zone)
}

// FormatWindow formats the window for ParseWindow, with both ends snapped.
func (s *Scale) FormatWindow(zone *tz.Zone) string {
	end := func(x float64) string {
		return input.FormatInstant(min(max(s.Snap(x, zone), minInstant), maxInstant), zone)
	}
	return end(0) + ".." + end(s.Width)
}
