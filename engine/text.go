package engine

import (
	"strings"

	"github.com/dagtime/dagtime/engine/internal/message"
)

// Span is a segment of a Text with a single style.
type Span = message.Part

// Text is a localized text that marks code and emphasis.
type Text []Span

// String returns t without its styles.
func (t Text) String() string {
	var text strings.Builder
	for _, span := range t {
		text.WriteString(span.Text)
	}
	return text.String()
}

// MarshalText encodes t without its styles.
func (t Text) MarshalText() ([]byte, error) { return []byte(t.String()), nil }

// Localize returns the catalog's message with id. namesAndValues alternates argument names with values, each a string,
// an int or a []string.
func (e *Engine) Localize(id string, namesAndValues ...any) Text {
	return e.localizeText(message.New(id, namesAndValues...))
}

// localizeText localizes sentences and joins them with the language's separator. It skips zero messages.
func (e *Engine) localizeText(sentences ...message.Message) (text Text) {
	for _, sentence := range sentences {
		if sentence.IsZero() {
			continue
		}
		if len(text) > 0 {
			text = append(text, e.catalogue.FormatParts(message.New("list.gap"))...)
		}
		text = append(text, e.catalogue.FormatParts(sentence)...)
	}
	return text
}
