package export

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/dagtime/dagtime/engine/internal/link"
	"github.com/dagtime/dagtime/engine/internal/message"
	"github.com/dagtime/dagtime/engine/internal/session"
	"github.com/dagtime/dagtime/engine/internal/svg"
)

const (
	// maxLinkLength is the URL length above which chat programs and some servers truncate.
	maxLinkLength              = 2000
	frameHeight, inputsHeight  = 720, 140
	minImageSize, maxImageSize = 320, 4000
)

// buildSharedPairs returns the pairs of the link to share, and the notes on them.
func (x *exporter) buildSharedPairs() (pairs []link.Pair, notes []message.Message) {
	if !x.FromNow {
		return x.buildAbsolutePairs(), nil
	}
	pairs = x.buildRelativePairs()
	if slices.ContainsFunc(pairs, func(pair link.Pair) bool {
		return strings.HasPrefix(pair.Key, "event") && strings.HasSuffix(pair.Key, ".at") &&
			!session.IsRelativeDate(pair.Value)
	}) {
		notes = append(notes, message.New("export.events_stay"))
	}
	return pairs, notes
}

// buildShareURL returns the URL to share.
func (x *exporter) buildShareURL() (Document, *message.FieldError) {
	pairs, notes := x.buildSharedPairs()
	result, fieldError := formatShareURL(x.Base, pairs)
	result.Notes = append(notes, result.Notes...)
	return result, fieldError
}

func formatShareURL(base string, pairs []link.Pair) (Document, *message.FieldError) {
	fragment, fieldError := link.Join(pairs)
	result := Document{Text: escapeURL(GetBaseURL(base+"#")) + "#" + fragment}
	if len(result.Text) > maxLinkLength {
		result.Notes = append(result.Notes, message.New("export.long_link", "length", len(result.Text)))
	}
	return result, fieldError
}

// GetBaseURL returns the part of linkURL before its query or fragment, or "" if it has neither.
func GetBaseURL(linkURL string) string {
	linkURL = strings.TrimSpace(linkURL)
	if index := strings.IndexAny(linkURL, "?#="); index >= 0 && linkURL[index] != '=' {
		return linkURL[:index]
	}
	return ""
}

// escapeURL percent-encodes the characters that terminate a URL in Markdown or in an HTML attribute.
func escapeURL(linkURL string) string {
	var text strings.Builder
	for _, c := range []byte(linkURL) {
		if c <= ' ' || strings.IndexByte("\"'()<>\\`{}|", c) >= 0 {
			fmt.Fprintf(&text, "%%%02X", c)
		} else {
			text.WriteByte(c)
		}
	}
	return text.String()
}

func (x *exporter) exportShareLink() (Document, error) {
	pairs, notes := x.buildSharedPairs()
	version := x.session.Simulation.Scenario.Airflow.Name
	title := x.catalogue.FormatText(message.New("export.frame_title", "dag", x.history.ID, "version", version))
	result, err := FormatShareLink(pairs, x.Options, title)
	if err == nil {
		result.Notes = append(notes, result.Notes...)
	}
	return result, err
}

// FormatShareLink returns pairs in options.Format: the URL of the page for "link", that of the embed for "embed", or
// for "iframe" an element with title that is valid as HTML and as JSX.
func FormatShareLink(pairs []link.Pair, options Options, title string) (Document, error) {
	if options.Format == "link" {
		result, fieldError := formatShareURL(options.Base, pairs)
		if fieldError != nil {
			return Document{}, fieldError
		}
		return result, nil
	}
	// These pairs precede the others, so that truncation does not remove them.
	embedPairs := []link.Pair{{Key: "embed", Value: "1"}, {Key: "theme", Value: options.Theme}}
	defaultHeight := frameHeight
	if options.Inputs {
		embedPairs, defaultHeight = append(embedPairs, link.Pair{Key: "inputs", Value: "1"}), defaultHeight+inputsHeight
	}
	result, fieldError := formatShareURL(options.Base, append(embedPairs, pairs...))
	height, heightError := validateRange("height", options.Height, defaultHeight, minImageSize, maxImageSize)
	fieldError = cmp.Or(fieldError, heightError, checkTheme(options.Theme))
	if fieldError != nil {
		return Document{}, fieldError
	}
	result.Height = float64(height)
	if options.Format == "iframe" {
		result.Text = fmt.Sprintf(
			`<iframe src="%s" title="%s" width="100%%" height="%d" loading="lazy"></iframe>`,
			svg.Escape(result.Text),
			svg.Escape(title),
			height,
		)
	}
	return result, nil
}

// FormatSharedPairs returns the redacted scenario keys of typedPairs, whose parse result is parsed. Relative dates are
// resolved or, if isFromNow is true, `from` and `until` are removed.
func FormatSharedPairs(typedPairs []link.Pair, parsed *link.ParseResult, isFromNow bool) []link.Pair {
	pairs := resolvePairs(typedPairs, parsed)
	if isFromNow {
		pairs = filterSharedPairs(typedPairs, parsed, "from", "until")
	}
	return link.RemoveAnsweredKeys(RedactPairs(pairs))
}
