package syntax

import (
	"strings"
	"unicode"
)

// NormalizeLineBreaks replaces each CRLF and CR in text with LF, as Python and Jinja do before parsing.
func NormalizeLineBreaks(text string) string {
	return strings.ReplaceAll(strings.ReplaceAll(text, "\r\n", "\n"), "\r", "\n")
}

// NormalizeTypography replaces full-width characters, typographic punctuation and Unicode spaces in text with their
// ASCII equivalents, and removes zero-width characters.
func NormalizeTypography(text string) string {
	return strings.Map(func(r rune) rune {
		switch {
		case r <= unicode.MaxASCII:
			return r
		case '！' <= r && r <= '～':
			return r - '！' + '!'
		case '‐' <= r && r <= '―', r == '−':
			return '-'
		case r == '‘', r == '’':
			return '\''
		case r == '“', r == '”', r == '„':
			return '"'
		case r == '、':
			return ','
		case r == '∗':
			return '*'
		case unicode.IsSpace(r):
			return ' '
		case r == '\uFEFF', r == '\u2060', '\u200B' <= r && r <= '\u200F', '\u202A' <= r && r <= '\u202E':
			return -1
		}
		return r
	}, text)
}
