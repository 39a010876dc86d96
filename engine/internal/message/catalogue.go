package message

import (
	"strconv"
	"strings"
)

// Catalogue maps message ids to patterns of one language. In a pattern:
//
//	{name}   is an argument; a brace that opens no argument of the message is plain text
//	`x`      is code
//	**x**    is strong
//
// A pattern whose id ends in ".one" overrides the id without that suffix if the argument "count" is 1.
// Arguments are never parsed as patterns, so user input cannot inject markup.
type Catalogue map[string]string

// Part is a segment of a formatted message with a single style.
type Part struct {
	Text   string `json:"text"`
	Code   bool   `json:"code,omitempty"`
	Strong bool   `json:"strong,omitempty"`
}

// FormatText returns m as plain text.
func (c Catalogue) FormatText(m Message) string {
	var text strings.Builder
	for _, part := range c.FormatParts(m) {
		text.WriteString(part.Text)
	}
	return text.String()
}

// FormatParts returns m as styled segments. If c has no pattern for m.ID, the id is used as the pattern.
func (c Catalogue) FormatParts(m Message) []Part {
	w := writer{catalogue: c}
	w.writeMessage(m)
	return w.parts
}

func (c Catalogue) findPattern(m Message) string {
	if count := m.GetArg("count"); count == 1 || count == int64(1) {
		if pattern, found := c[m.ID+".one"]; found {
			return pattern
		}
	}
	if pattern, found := c[m.ID]; found {
		return pattern
	}
	return m.ID
}

type writer struct {
	catalogue    Catalogue
	parts        []Part
	code, strong bool
}

func (w *writer) writeMessage(m Message) {
	remainder := w.catalogue.findPattern(m)
	for {
		offset := strings.IndexAny(remainder, "{`*")
		if offset < 0 {
			w.writeText(remainder)
			return
		}
		w.writeText(remainder[:offset])
		remainder = w.writeMarkup(m, remainder[offset:])
	}
}

// writeMarkup processes the markup token at the start of pattern, and returns the remainder.
func (w *writer) writeMarkup(m Message, pattern string) string {
	switch {
	case pattern[0] == '`':
		w.code = !w.code
		return pattern[1:]
	case !w.code && strings.HasPrefix(pattern, "**"):
		w.strong = !w.strong
		return pattern[2:]
	case pattern[0] == '{':
		name, remainder, closed := strings.Cut(pattern[1:], "}")
		if value := m.GetArg(name); closed && value != nil {
			w.writeValue(value)
			return remainder
		}
	}
	w.writeText(pattern[:1])
	return pattern[1:]
}

func (w *writer) writeValue(value any) {
	switch value := value.(type) {
	case string:
		w.writeText(value)
	case int:
		w.writeText(formatWithSeparators(int64(value)))
	case int64:
		w.writeText(formatWithSeparators(value))
	case Message:
		w.writeMessage(value)
	case []string:
		writeList(w, value)
	case []Message:
		writeList(w, value)
	}
}

func writeList[T any](w *writer, items []T) {
	for i, item := range items {
		if i > 0 {
			w.writeMessage(New("list.separator"))
		}
		w.writeValue(item)
	}
}

func (w *writer) writeText(text string) {
	last := len(w.parts) - 1
	switch {
	case text == "":
	case last >= 0 && w.parts[last].Code == w.code && w.parts[last].Strong == w.strong:
		w.parts[last].Text += text
	default:
		w.parts = append(w.parts, Part{text, w.code, w.strong})
	}
}

// formatWithSeparators formats 1234567 as 1,234,567, which is valid in all supported languages. Pass a year as a string
// to avoid it.
func formatWithSeparators(number int64) string {
	digits := strconv.FormatInt(number, 10)
	for offset := len(digits) - 3; offset > 0 && digits[offset-1] != '-'; offset -= 3 {
		digits = digits[:offset] + "," + digits[offset:]
	}
	return digits
}
