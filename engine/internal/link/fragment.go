// Package link converts between a scenario and flat key-value pairs. The page's form stores the pairs, and a link is
// their URL encoding. Users store links, so a released key or value format must keep its meaning.
package link

import (
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/dagtime/dagtime/engine/internal/message"
	"github.com/dagtime/dagtime/engine/scenario"
)

// Pair is a key and its text. An empty Value is equivalent to an absent key.
type Pair struct {
	Key   string `json:"key"`
	Value string `json:"value"`
}

const (
	// MaxBytes is the maximum length of a link.
	MaxBytes = 256 << 10

	formatVersion = 1
	// Join writes versionPrefix first and versionSuffix last, so a link with only the prefix is truncated. Both are
	// optional in a manually written link.
	versionPrefix = "v1"
	versionSuffix = "v=1"
)

// Join encodes pairs as a URL fragment without "#", omitting empty values. It returns an error if the result exceeds
// MaxBytes.
func Join(pairs []Pair) (string, *message.FieldError) {
	text := []byte(versionPrefix + "&")
	for _, pair := range pairs {
		if pair.Value != "" && pair.Key != "v" {
			text = append(escape(append(escape(text, pair.Key), '='), pair.Value), '&')
		}
	}
	fragment := string(text) + versionSuffix
	return fragment, checkLength(len(fragment))
}

func checkLength(length int) *message.FieldError {
	if length > MaxBytes {
		return message.NewFieldError("link.too_long", "limit", MaxBytes>>10)
	}
	return nil
}

// escape appends value to text, percent-encoding every character that a browser, chat client or Markdown parser could
// interpret as a link terminator or as emphasis.
func escape(text []byte, value string) []byte {
	const hex = "0123456789ABCDEF"
	for _, c := range []byte(value) {
		switch {
		case c == ' ':
			text = append(text, '+')
		case 'a' <= c|0x20 && c|0x20 <= 'z', '0' <= c && c <= '9', strings.IndexByte("-._:/,;@", c) >= 0:
			text = append(text, c)
		default:
			text = append(text, '%', hex[c>>4], hex[c&15])
		}
	}
	return text
}

// unescape percent-decodes text. An invalid escape is copied unchanged, and ok is then false.
func unescape(text string) (value string, ok bool) {
	decoded, ok := make([]byte, 0, len(text)), true
	for index := 0; index < len(text); index++ {
		c := text[index]
		switch c {
		case '+':
			c = ' '
		case '%':
			code, err := strconv.ParseUint(text[index+1:min(index+3, len(text))], 16, 8)
			if err == nil && index+2 < len(text) {
				c, index = byte(code), index+2
			} else {
				ok = false
			}
		}
		decoded = append(decoded, c)
	}
	return strings.ToValidUTF8(string(decoded), "\uFFFD"), ok && utf8.Valid(decoded)
}

// Split parses a fragment, a query or a complete URL into pairs, without "v". Fragment keys override query keys. On an
// error it also returns the pairs parsed so far, for display in the form.
func Split(url string) ([]Pair, *message.FieldError) {
	query, fragment := "", strings.TrimSpace(url)
	if index := strings.IndexAny(fragment, "?#="); index >= 0 && fragment[index] != '=' {
		query, fragment, _ = strings.Cut(fragment[index:], "#")
	} else if strings.Contains(fragment, "://") && index < 0 {
		return nil, nil
	}
	query = strings.TrimPrefix(query, "?")
	if err := checkLength(len(query) + len(fragment)); err != nil {
		return nil, err
	}
	pairs, err := splitPart(fragment)
	fromQuery, queryErr := splitPart(query)
	inFragment := map[string]bool{}
	for _, pair := range pairs {
		inFragment[pair.Key] = true
	}
	fromQuery = slices.DeleteFunc(
		fromQuery, func(pair Pair) bool { return inFragment[pair.Key] || isTrackingKey(pair.Key) },
	)
	if err == nil {
		err = queryErr
	}
	return append(fromQuery, pairs...), err
}

// isTrackingKey reports whether key is a tracking parameter that mail and social media services append to URLs.
func isTrackingKey(key string) bool {
	return strings.HasPrefix(key, "utm_") || strings.HasSuffix(key, "clid") || key == "ref"
}

func splitPart(text string) (pairs []Pair, err *message.FieldError) {
	items := strings.FieldsFunc(strings.ReplaceAll(text, "&amp;", "&"), func(r rune) bool { return r == '&' })
	hasPrefix, hasSuffix := false, false
	for i, item := range items {
		rawKey, rawValue, hasValue := strings.Cut(item, "=")
		key, keyOK := unescape(rawKey)
		value, valueOK := unescape(rawValue)
		endsInEscape := !valueOK && strings.Contains(item[max(len(item)-2, 0):], "%")
		isIncomplete := !hasValue || key == "v" && value == "" || endsInEscape
		last := i == len(items)-1
		switch {
		case !hasValue && len(key) > 1 && key[0] == 'v' && strings.Trim(key[1:], "0123456789") == "":
			hasPrefix = true
			if key != versionPrefix {
				return nil, checkVersion(key[1:])
			}
			continue
		case last && isIncomplete:
			return pairs, message.NewFieldError("link.cut_off")
		case key == "v":
			// A link copied from a sentence often includes trailing punctuation.
			hasSuffix = true
			if checkVersion(strings.TrimRight(value, `.,;:!?)]>'"`)) != nil {
				return nil, checkVersion(value)
			}
			continue
		case err != nil:
		case !hasValue:
			err = message.NewFieldError("link.no_value", "key", scenario.TruncateText(key))
		case !keyOK || !valueOK:
			err = message.NewFieldError("link.bad_escape", "key", scenario.TruncateText(key)).WithField(key)
		}
		pairs = append(pairs, Pair{key, value})
	}
	if hasPrefix && !hasSuffix {
		err = message.NewFieldError("link.cut_off")
	}
	return pairs, err
}

func checkVersion(text string) *message.FieldError {
	switch version, err := strconv.Atoi(text); {
	case err != nil || version < 1:
		return message.NewFieldError("link.bad_version", "text", scenario.TruncateText(text))
	case version > formatVersion:
		return message.NewFieldError("link.newer", "version", version)
	}
	return nil
}
