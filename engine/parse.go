package engine

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/dagtime/dagtime/engine/internal/input"
	"github.com/dagtime/dagtime/engine/internal/tz"
	"github.com/dagtime/dagtime/engine/scenario"
)

// ParseTime parses a date in any spelling that a link accepts. zone, or UTC if that is nil, applies if text names none.
// now resolves a relative date such as "tomorrow 10:00".
func (e *Engine) ParseTime(text string, zone *scenario.Zone, now time.Time) (time.Time, error) {
	instant, fieldError := input.ParseInstant(text, cmp.Or(zone, tz.UTC), scenario.NewInstant(now))
	if fieldError != nil {
		return time.Time{}, e.localizeError(fieldError)
	}
	return toTime(instant), nil
}

// ParseZone parses an IANA name in any case, a city, a country, an abbreviation or a UTC offset.
func (e *Engine) ParseZone(text string) (*scenario.Zone, error) {
	zone, fieldError := input.ParseZone(text)
	return zone, e.localizeError(fieldError.ToError())
}

// ParseRelease is scenario.ParseRelease with a localized error.
func (e *Engine) ParseRelease(text string) (*scenario.Release, error) {
	release, fieldError := scenario.ParseRelease(text)
	return release, e.localizeError(fieldError.ToError())
}

// ParseChoice returns the element of choices that text names, ignoring surrounding spaces and quotes, and ignoring
// case if there is no exact match. The error has the nearest choice as its fix.
func (e *Engine) ParseChoice(text string, choices []string) (string, error) {
	name := input.ParseText(text)
	index := slices.Index(choices, name)
	if index < 0 {
		index = slices.IndexFunc(choices, func(choice string) bool { return strings.EqualFold(choice, name) })
	}
	if index < 0 {
		return "", e.localizeError(scenario.NewInvalidChoiceError(name, choices))
	}
	return choices[index], nil
}
