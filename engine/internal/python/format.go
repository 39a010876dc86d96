package python

import (
	"cmp"
	"math"
	"strconv"
	"strings"
	"unicode/utf8"
)

// formatSpec is a format specification: [[fill]align][sign][#][0][width][grouping][.precision][verb].
type formatSpec struct {
	fill, align, sign, grouping, verb string
	alternate, zeroPad                bool
	width                             int
	// precision is negative if it is unspecified.
	precision int
}

// cursor scans a format string from left to right.
type cursor struct{ remaining string }

// acceptByte consumes and returns the next byte if it is in set. Otherwise it returns "".
func (c *cursor) acceptByte(set string) string {
	if c.remaining == "" || strings.IndexByte(set, c.remaining[0]) < 0 {
		return ""
	}
	consumed := c.remaining[:1]
	c.remaining = c.remaining[1:]
	return consumed
}

// readUntil consumes and returns the text before the first of delimiters.
func (c *cursor) readUntil(delimiters string) string {
	end := strings.IndexAny(c.remaining, delimiters)
	if end < 0 {
		end = len(c.remaining)
	}
	consumed := c.remaining[:end]
	c.remaining = c.remaining[end:]
	return consumed
}

// readNumber consumes the leading digits and returns their value, or -1 if there are none.
func (c *cursor) readNumber() int {
	number := -1
	for digit := c.acceptByte("0123456789"); digit != ""; digit = c.acceptByte("0123456789") {
		number = min(max(number, 0)*10+int(digit[0]-'0'), MaxTextBytes+1)
	}
	return number
}

func raiseBadFormat(format string) { Raise("python.bad_format", "format", format) }

func parseSpec(text string) *formatSpec {
	s, c := &formatSpec{precision: -1}, cursor{text}
	if _, size := utf8.DecodeRuneInString(text); size < len(text) && strings.IndexByte("<>=^", text[size]) >= 0 {
		s.fill, c.remaining = text[:size], text[size:]
	}
	s.align, s.sign = c.acceptByte("<>=^"), c.acceptByte("+- ")
	if c.acceptByte("z") != "" {
		NotImplemented.Raise()
	}
	s.alternate = c.acceptByte("#") != ""
	s.zeroPad = c.acceptByte("0") != ""
	s.width = c.readNumber()
	s.grouping = c.acceptByte(",_")
	if c.acceptByte(".") != "" {
		s.precision = c.readNumber()
		if s.precision < 0 {
			raiseBadFormat(text)
		}
	}
	s.verb = c.acceptByte("bcdeEfFgGnosxX%")
	if c.remaining != "" {
		raiseBadFormat(text)
	}
	return s
}

// Format returns format(v, text).
func Format(thread *Thread, v Value, text string) string {
	if text == "" {
		return Str(thread, v)
	}
	if formatter, ok := Unwrap(v).(Formatter); ok {
		return formatter.Format(thread, text)
	}
	_, isNumber := TryFloat(v)
	if _, isText := Unwrap(v).(string); isText {
		s := parseSpec(text)
		if (s.verb == "" || s.verb == "s") && s.sign+s.grouping == "" && s.align != "=" && !s.alternate {
			return s.formatText(thread, Str(thread, v), "<")
		}
	} else if isNumber {
		s := parseSpec(text)
		integer, isInteger := TryInt(v)
		switch {
		case isInteger && (s.verb == "" || strings.ContainsAny(s.verb, "bcdnoxX")):
			if s.precision < 0 && (s.grouping != "," || s.verb == "" || s.verb == "d") {
				return s.formatInteger(thread, integer)
			}
		case s.verb == "" || strings.ContainsAny(s.verb, "eEfFgGn%"):
			return s.formatFloat(thread, AsFloat(v))
		}
	}
	return Str(thread, Raise("python.format_type", "format", text, "type", GetTypeName(v)))
}

func (s *formatSpec) formatText(thread *Thread, text, align string) string {
	if s.precision >= 0 {
		text = Substring(text, 0, min(s.precision, Len(thread, text)))
	}
	return s.padText(thread, "", text, align)
}

// padText pads prefix + body to s.width. With the alignment "=", the padding goes between prefix and body.
func (s *formatSpec) padText(thread *Thread, prefix, body, align string) string {
	fill, padding := s.fill, s.width-Len(thread, prefix+body)
	if fill == "" {
		fill = " "
		if s.zeroPad {
			fill = "0"
		}
	}
	if s.align != "" {
		align = s.align
	}
	switch align {
	case "<":
		return prefix + body + RepeatText(thread, fill, padding)
	case "^":
		return RepeatText(thread, fill, padding/2) + prefix + body + RepeatText(thread, fill, padding-padding/2)
	case "=":
		return prefix + RepeatText(thread, fill, padding) + body
	}
	return RepeatText(thread, fill, padding) + prefix + body
}

// formatNumber applies the sign, grouping and padding. digits is the integer part, and suffix follows it.
func (s *formatSpec) formatNumber(thread *Thread, negative bool, prefix, digits, suffix string, groupSize int) string {
	if negative {
		prefix = "-" + prefix
	} else if s.sign != "-" {
		prefix = s.sign + prefix
	}
	align := ">"
	if s.zeroPad {
		align = "="
	}
	if s.grouping != "" && digits != "" {
		if (s.fill == "0" || s.zeroPad && s.fill == "") && cmp.Or(s.align, align) == "=" { // The zeros are grouped too.
			padding := s.width - len(prefix) - len(suffix)
			digits = padWithinLimits(thread, digits, padding-(padding-1)/(groupSize+1))
		}
		var grouped []byte
		for i := range len(digits) {
			if i > 0 && (len(digits)-i)%groupSize == 0 {
				grouped = append(grouped, s.grouping...)
			}
			grouped = append(grouped, digits[i])
		}
		digits = string(grouped)
	}
	if s.verb != strings.ToLower(s.verb) {
		prefix, digits, suffix = strings.ToUpper(prefix), strings.ToUpper(digits), strings.ToUpper(suffix)
	}
	return s.padText(thread, prefix, digits+suffix, align)
}

func (s *formatSpec) formatInteger(thread *Thread, n int) string {
	base, prefix, groupSize := 10, "", 3
	switch s.verb {
	case "c":
		if n < 0 || n > utf8.MaxRune {
			RaiseBadValue(thread, "chr", n)
		}
		return s.padText(thread, "", string(rune(n)), ">")
	case "b", "o", "x", "X":
		base, groupSize = []int{2, 8, 16, 16}[strings.Index("boxX", s.verb)], 4
		if s.alternate {
			prefix = "0" + s.verb
		}
	}
	digits := padWithinLimits(thread, strconv.FormatInt(int64(Abs(n)), base), s.precision)
	return s.formatNumber(thread, n < 0, prefix, digits, "", groupSize)
}

func (s *formatSpec) formatFloat(thread *Thread, f float64) string {
	magnitude, precision := math.Abs(f), s.precision
	if precision < 0 {
		precision = 6
	}
	if s.alternate {
		NotImplemented.Raise()
	}
	var text string
	switch verb := strings.ToLower(s.verb); {
	case verb == "e", verb == "f":
		text = formatFloatDigits(thread, magnitude, verb[0], precision)
	case verb == "%":
		text = formatFloatDigits(thread, magnitude*100, 'f', precision) + "%"
	case verb == "" && s.precision < 0:
		text = formatFloatRepr(thread, magnitude)
	default:
		text = formatGeneral(thread, magnitude, max(precision, 1), verb == "")
	}
	suffix := strings.TrimLeft(text, "0123456789")
	return s.formatNumber(thread, math.Signbit(f) && !math.IsNaN(f), "", text[:len(text)-len(suffix)], suffix, 3)
}

// formatGeneral implements C's %g. If keepPoint is set, an integral value ends in ".0", which counts towards precision.
func formatGeneral(thread *Thread, f float64, precision int, keepPoint bool) string {
	mantissa, exponent, finite := strings.Cut(formatFloatDigits(thread, f, 'e', precision-1), "e")
	if !finite {
		return mantissa
	}
	power, _ := strconv.Atoi(exponent)
	suffix := "e" + exponent
	if power >= -4 && power < precision && (!keepPoint || power < precision-1) {
		mantissa, suffix = formatFloatDigits(thread, f, 'f', precision-1-power), ""
	}
	if strings.Contains(mantissa, ".") {
		mantissa = strings.TrimSuffix(strings.TrimRight(mantissa, "0"), ".")
	}
	if keepPoint && suffix == "" && !strings.Contains(mantissa, ".") {
		suffix = ".0"
	}
	return mantissa + suffix
}
