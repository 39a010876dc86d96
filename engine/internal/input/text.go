// Package input parses form and link values leniently, and formats each in a canonical form that round-trips. The fixes
// of an error replace the entire input text.
package input

import (
	"slices"
	"strconv"
	"strings"

	"github.com/dagtime/dagtime/engine/internal/message"
	"github.com/dagtime/dagtime/engine/internal/python/syntax"
	"github.com/dagtime/dagtime/engine/scenario"
)

// Normalize applies syntax.NormalizeTypography to text and trims surrounding whitespace.
func Normalize(text string) string {
	for i := range len(text) {
		if text[i] >= 0x80 { // Most texts are ASCII, and each is normalized several times.
			return strings.TrimSpace(syntax.NormalizeTypography(text))
		}
	}
	return strings.TrimSpace(text)
}

// ExtractArgument normalizes text and returns the value of a pasted line, `name=value,  # comment` or `'name': value,`,
// where name is one of names.
func ExtractArgument(text string, names ...string) string {
	text = Normalize(text)
	if len(text) > 2 && text[0] == '`' && text[len(text)-1] == '`' {
		text = strings.TrimSpace(text[1 : len(text)-1])
	}
	named := false
	if index := strings.IndexAny(text, "=:"); index > 0 {
		name := strings.ToLower(ParseText(text[:index]))
		named = slices.Contains(names, name)
		if named {
			text = strings.TrimSpace(text[index+1:])
		}
	}
	if !strings.Contains(text, "\n") {
		text = strings.TrimSpace(text[:indexOutsideQuotes(text, func(index int) bool {
			return text[index] == '#' && index > 0 && text[index-1] == ' '
		})])
	}
	// A trailing comma after an unquoted cron expression is kept, so that the cron parser rejects it.
	rest, comma := strings.CutSuffix(text, ",")
	if comma && (named || !strings.ContainsAny(rest, "* ") || strings.ContainsAny(rest, `)]'":`)) {
		text = strings.TrimSpace(rest)
	}
	return text
}

// indexOutsideQuotes returns the first index outside quotes that satisfies predicate, or len(text).
func indexOutsideQuotes(text string, predicate func(index int) bool) int {
	var quote byte
	for index := 0; index < len(text); index++ {
		switch c := text[index]; {
		case quote != 0 && c == '\\':
			index++
		case quote != 0 && c == quote:
			quote = 0
		case quote != 0:
		case c == '"' || c == '\'':
			quote = c
		case predicate(index):
			return index
		}
	}
	return len(text)
}

// SplitList normalizes text and splits it at each of separators outside quotes and brackets. Empty items are dropped.
func SplitList(text, separators string) []string {
	var items []string
	for text = Normalize(text); text != ""; {
		depth := 0
		end := indexOutsideQuotes(text, func(index int) bool {
			depth += strings.Count("([{", text[index:index+1]) - strings.Count(")]}", text[index:index+1])
			return depth <= 0 && strings.IndexByte(separators, text[index]) >= 0
		})
		if item := strings.TrimSpace(text[:end]); item != "" {
			items = append(items, item)
		}
		text = text[min(end+1, len(text)):]
	}
	return items
}

// ExpandFixes converts fixes that replace part into fixes that replace fullText.
func ExpandFixes(fullText, part string, fieldError *message.FieldError) *message.FieldError {
	if fieldError == nil {
		return nil
	}
	before, after, found := strings.Cut(Normalize(fullText), part)
	if !found {
		fieldError.Fixes = nil
	}
	for i, fix := range fieldError.Fixes {
		fieldError.Fixes[i] = before + fix + after
	}
	return fieldError
}

// ParseText normalizes text and removes its quotes, if it is a string literal.
func ParseText(text string) string {
	text = Normalize(text)
	if value, rest, ok := syntax.CutString(text); ok && rest == "" {
		return value
	}
	return text
}

// FormatText returns text, quoted if ParseText or ParseNames would not otherwise restore it.
func FormatText(text string) string {
	if text == "" || Normalize(text) != text || IsNone(text) ||
		strings.ContainsFunc(text, func(r rune) bool { return !scenario.IsIDRune(r) }) {
		return quoteString(text)
	}
	return text
}

// quoteString returns text as a string literal that Normalize does not change.
func quoteString(text string) string {
	if Normalize(`"`+text+`"`) != `"`+text+`"` {
		return strconv.QuoteToASCII(text)
	}
	return strconv.Quote(text)
}

// IsNone reports whether text is Python's None or JSON's null.
func IsNone(text string) bool {
	return strings.EqualFold(text, "none") || strings.EqualFold(text, "null")
}

// ParseChoice parses an Airflow enum value such as all_done, also from "All Done" or TriggerRule.ALL_DONE.
func ParseChoice(text string) string {
	text = ParseText(text)
	text = strings.ToLower(text[strings.LastIndexByte(text, '.')+1:])
	return strings.Join(strings.Fields(strings.ReplaceAll(text, "-", " ")), "_")
}

// ParseBool parses true, false, or a synonym such as yes or 0.
func ParseBool(text string) (bool, *message.FieldError) {
	switch strings.ToLower(ParseText(text)) {
	case "true", "t", "yes", "y", "on", "1":
		return true, nil
	case "false", "f", "no", "n", "off", "0":
		return false, nil
	}
	return false, message.NewFieldError("scenario.expected_boolean").WithFixes("true", "false")
}

// ParseInteger parses an integer, which may contain thousands separators.
func ParseInteger(text string) (int, *message.FieldError) {
	text = ParseText(text)
	groups := strings.Split(strings.ReplaceAll(text, "_", ","), ",")
	number, err := strconv.Atoi(strings.TrimSuffix(strings.Join(groups, ""), ".0"))
	if err != nil || slices.ContainsFunc(groups[1:], func(group string) bool { return len(group) != 3 }) {
		return 0, message.NewFieldError("typed.integer", "text", scenario.TruncateText(text))
	}
	return number, nil
}

func isDigit(c byte) bool { return '0' <= c && c <= '9' }

func startsWithAny(text, characters string) bool {
	return text != "" && strings.IndexByte(characters, text[0]) >= 0
}

// cutWhile splits text before the first rune that does not satisfy predicate.
func cutWhile(text string, predicate func(rune) bool) (head, rest string) {
	rest = strings.TrimLeftFunc(text, predicate)
	return text[:len(text)-len(rest)], rest
}

func cutDigits(text string) (digits, rest string) {
	return cutWhile(text, func(r rune) bool { return '0' <= r && r <= '9' })
}
