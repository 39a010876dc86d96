package trial

import (
	"cmp"
	"slices"
	"strings"

	"github.com/dagtime/dagtime/engine/internal/input"
	"github.com/dagtime/dagtime/engine/internal/message"
	"github.com/dagtime/dagtime/engine/internal/tz"
	"github.com/dagtime/dagtime/engine/scenario"
)

// Form parses the link keys of an analysis request, and collects their errors, defaults and canonical texts.
type Form struct {
	Now tz.Instant
	// Defaults maps each key to the text that applies if it is absent. Canonical maps each key that is present to its
	// normalized text.
	Defaults, Canonical map[string]string
	Errors              []*message.FieldError

	values map[string]string
}

// NewForm returns a Form for values, which maps link keys to their texts. Relative dates count from now.
func NewForm(values map[string]string, now tz.Instant) *Form {
	return &Form{Now: now, Defaults: map[string]string{}, Canonical: map[string]string{}, values: values}
}

// GetText returns the trimmed text of key, or "" if key is absent.
func (f *Form) GetText(key string) string { return strings.TrimSpace(f.values[key]) }

// RecordError records fieldError under key, unless it is nil. It reports whether fieldError is nil.
func (f *Form) RecordError(key string, fieldError *message.FieldError) bool {
	if fieldError != nil {
		f.Errors = append(f.Errors, fieldError.WithField(key))
	}
	return fieldError == nil
}

// ParseChoice returns the element of choices that key names, or fallback if key is absent or invalid.
func (f *Form) ParseChoice(key, fallback string, choices ...string) string {
	f.Defaults[key] = fallback
	if f.GetText(key) == "" {
		return fallback
	}
	name := f.GetText(key)
	if !slices.Contains(choices, name) {
		name = input.ParseChoice(name)
	}
	if !slices.Contains(choices, name) {
		f.RecordError(key, scenario.NewInvalidChoiceError(name, choices))
		return fallback
	}
	f.Canonical[key] = name
	return name
}

// ParseZone returns the time zone that key names, or fallback if key is absent or invalid.
func (f *Form) ParseZone(key string, fallback *tz.Zone) *tz.Zone {
	f.Defaults[key] = fallback.Name()
	if f.GetText(key) == "" {
		return fallback
	}
	z, fieldError := input.ParseZone(f.GetText(key))
	if !f.RecordError(key, fieldError) {
		return fallback
	}
	f.Canonical[key] = z.Name()
	return z
}

// ParseInstant returns the instant of key, or fallback if key is absent or invalid, truncated to unit in zone.
func (f *Form) ParseInstant(key string, fallback tz.Instant, zone *tz.Zone, unit tz.Wall) tz.Instant {
	truncate := func(t tz.Instant, texts map[string]string) tz.Instant {
		if unit == tz.Day {
			day := zone.ToWall(t).TruncateToDay()
			texts[key] = input.FormatWall(day)
			return GetDayStart(day, zone)
		}
		t -= tz.Instant(zone.ToWall(t) - tz.Floor(zone.ToWall(t), unit))
		texts[key] = strings.Replace(input.FormatInstant(t, zone), "T", " ", 1)
		return t
	}
	fallback = truncate(fallback, f.Defaults)
	if f.GetText(key) == "" {
		return fallback
	}
	t, fieldError := input.ParseInstant(f.GetText(key), zone, f.Now)
	if fieldError == nil && ClampInstant(t+2*Year) < t+2*Year {
		fieldError = message.NewFieldError("proposal.too_late")
	}
	if !f.RecordError(key, fieldError) {
		return fallback
	}
	return truncate(t, f.Canonical)
}

// GetCanonicalText returns the normalized text of key, or its default if key is absent.
func (f *Form) GetCanonicalText(key string) string { return cmp.Or(f.Canonical[key], f.Defaults[key]) }
