package engine

import (
	"time"

	"github.com/dagtime/dagtime/engine/internal/export"
	"github.com/dagtime/dagtime/engine/internal/link"
	"github.com/dagtime/dagtime/engine/internal/session"
	"github.com/dagtime/dagtime/engine/scenario"
)

// LinkOptions configures FormatLink.
type LinkOptions struct {
	// WholeTemplates keeps the text of imported templates and params, which is redacted by default.
	WholeTemplates bool
}

// ParseLink returns the scenario in url, which is a full URL or a fragment. now resolves relative dates and an
// absent `from`.
func (e *Engine) ParseLink(url string, now time.Time) (*scenario.Scenario, error) {
	_, parsed, err := parseURL(url, now)
	if err != nil {
		return nil, e.localizeError(err)
	}
	session.ResolveScheduleDefaults(parsed)
	parsed.Scenario.Zones = parsed.Zones
	return parsed.Scenario, nil
}

// parseURL returns the pairs of url and their parse result, or the first error.
func parseURL(url string, now time.Time) ([]link.Pair, *link.ParseResult, error) {
	pairs, fieldError := link.Split(url)
	if fieldError != nil {
		return nil, nil, fieldError
	}
	parsed := link.Parse(pairs, scenario.NewInstant(now))
	if len(parsed.Errors) > 0 {
		return nil, nil, parsed.Errors[0]
	}
	return pairs, parsed, nil
}

// FormatLink returns the URL fragment, with its "#", that opens s in the page.
func (e *Engine) FormatLink(s *scenario.Scenario, options LinkOptions) (string, error) {
	if err := scenario.Validate(s); err != nil {
		return "", e.localizeError(err)
	}
	pairs, err := export.FormatPairs(s)
	if err != nil {
		return "", e.localizeError(err)
	}
	if !options.WholeTemplates {
		pairs = export.RedactPairs(pairs)
	}
	fragment, fieldError := link.Join(pairs)
	if fieldError != nil {
		return "", e.localizeError(fieldError)
	}
	return "#" + fragment, nil
}
