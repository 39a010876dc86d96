package python

import (
	"strconv"
	"strings"
	"unicode"

	"github.com/dagtime/dagtime/engine/internal/python/syntax"
)

func isCased(r rune) bool { return unicode.IsLower(r) || unicode.IsUpper(r) || unicode.IsTitle(r) }

// hasSpecialCase reports whether the case mapping of r has several characters or depends on context. Go's tables omit
// those mappings.
func hasSpecialCase(r rune) bool {
	return strings.ContainsRune("ßİŉǰΐΰΣςµſևẞ", r) || 0x1e96 <= r && r <= 0x1e9a || 0x1f50 <= r && r <= 0x1ffc ||
		0xfb00 <= r && r <= 0xfb17
}

// ConvertCase applies the str method named method: lower, upper, casefold, capitalize, title or swapcase.
func ConvertCase(text, method string) string {
	if method == "upper" {
		text = strings.ReplaceAll(text, "ß", "SS")
	}
	first, inWord := true, false
	return strings.Map(func(r rune) rune {
		isWordStart := method == "capitalize" && first || method == "title" && !inWord
		first, inWord = false, isCased(r)
		switch {
		case r == 'ß' && !isWordStart && method != "casefold" && method != "swapcase":
		case r > unicode.MaxASCII && hasSpecialCase(r):
			NotImplemented.Raise()
		case isWordStart:
			return unicode.ToTitle(r)
		case method == "upper", method == "swapcase" && unicode.IsLower(r):
			return unicode.ToUpper(r)
		}
		return unicode.ToLower(r)
	}, text)
}

// classifyText applies the str predicate named method, such as isalpha.
func classifyText(thread *Thread, text, method string) bool {
	matchesAll := func(predicate func(rune) bool) bool {
		return text != "" && strings.TrimLeftFunc(text, predicate) == ""
	}
	switch method {
	case "isalnum":
		return matchesAll(func(r rune) bool { return unicode.IsLetter(r) || unicode.IsNumber(r) })
	case "isalpha":
		return matchesAll(unicode.IsLetter)
	case "isascii":
		return Len(thread, text) == len(text)
	case "isspace":
		return matchesAll(IsSpace)
	case "isprintable":
		return text == "" || matchesAll(strconv.IsPrint)
	case "isidentifier":
		return matchesAll(syntax.IsNamePart) && strings.IndexFunc(text, unicode.IsDigit) != 0
	case "islower", "isupper", "istitle":
		return strings.ContainsFunc(text, isCased) && ConvertCase(text, method[len("is"):]) == text
	}
	digits := matchesAll(unicode.IsDigit)
	// isdigit or isnumeric accepts superscripts and Chinese numerals, using Unicode tables that Go lacks.
	if !digits && method != "isdecimal" &&
		matchesAll(func(r rune) bool { return unicode.IsNumber(r) || 0x3400 <= r && r <= 0x9fff }) {
		NotImplemented.Raise()
	}
	return digits
}
