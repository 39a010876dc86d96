package python

import (
	"strconv"
	"strings"
	"unicode"
)

// Str returns str(v).
func Str(thread *Thread, v Value) string {
	switch v := v.(type) {
	case string:
		return v
	case Printer:
		return v.FormatText(thread, false)
	case *Undefined:
		if v.DebugText != nil {
			return Str(thread, v.DebugText)
		}
		if v.Lenient {
			return ""
		}
		RequireKnown(v)
	}
	return Repr(thread, v)
}

// Repr returns repr(v).
func Repr(thread *Thread, v Value) string {
	switch v := v.(type) {
	case NoneType:
		return "None"
	case bool:
		if v {
			return "True"
		}
		return "False"
	case int:
		return strconv.Itoa(v)
	case float64:
		return formatFloatRepr(thread, v)
	case string:
		return quoteString(thread, v)
	case Tuple:
		if len(v) == 1 {
			return "(" + joinReprs(thread, "", v) + ",)"
		}
		return "(" + joinReprs(thread, ", ", v) + ")"
	case *List:
		return "[" + joinReprs(thread, ", ", v.Items) + "]"
	case *Dict:
		formatPair := func(pair Value) string { return joinReprs(thread, ": ", ListItems(thread, pair)) }
		return "{" + JoinItems(thread, ", ", v.ListPairs(thread), formatPair) + "}"
	case Printer:
		return v.FormatText(thread, true)
	case *Undefined:
		return "Undefined"
	}
	RequireKnown(v)
	return requireText("")
}

// AppendText appends text to buffer. It raises if the result exceeds MaxTextBytes.
func AppendText(thread *Thread, buffer []byte, text string) []byte {
	if len(buffer)+len(text) > MaxTextBytes {
		RaiseLimit("python.limit.text", MaxTextBytes)
	}
	thread.AddSteps(1 + len(text)/bytesPerStep)
	thread.AddBytes(len(text))
	return append(buffer, text...)
}

// JoinItems joins formatItem(item) for each of items with separator.
func JoinItems(thread *Thread, separator string, items []Value, formatItem func(Value) string) string {
	thread.Enter()
	var joined []byte
	for i, item := range items {
		if i > 0 {
			joined = AppendText(thread, joined, separator)
		}
		joined = AppendText(thread, joined, formatItem(item))
	}
	thread.Leave()
	return string(joined)
}

// JoinStrs joins the str() of each of items with separator.
func JoinStrs(thread *Thread, separator string, items []Value) string {
	return JoinItems(thread, separator, items, func(item Value) string { return Str(thread, item) })
}

func joinReprs(thread *Thread, separator string, items []Value) string {
	return JoinItems(thread, separator, items, func(item Value) string { return Repr(thread, item) })
}

func quoteString(thread *Thread, text string) string {
	quoteMark := '\''
	if strings.Contains(text, "'") && !strings.Contains(text, `"`) {
		quoteMark = '"'
	}
	var quoted strings.Builder
	quoted.WriteRune(quoteMark)
	for _, r := range text {
		switch escapeIndex := strings.IndexRune("\n\r\t", r); {
		case r == quoteMark || r == '\\':
			quoted.WriteString(`\` + string(r))
		case escapeIndex >= 0:
			quoted.WriteString(`\` + "nrt"[escapeIndex:escapeIndex+1])
		case strconv.IsPrint(r):
			quoted.WriteRune(r)
		default:
			quoted.WriteString(escapeRune(r))
		}
	}
	quoted.WriteRune(quoteMark)
	thread.CheckTextSize(quoted.Len())
	return quoted.String()
}

func escapeRune(r rune) string {
	switch {
	case r <= 0xff:
		return `\x` + FormatHex(int(r), 2)
	case r <= 0xffff:
		return `\u` + FormatHex(int(r), 4)
	}
	return `\U` + FormatHex(int(r), 8)
}

// FormatHex formats n in hexadecimal, zero-padded to width.
func FormatHex(n, width int) string { return padWithZeros(strconv.FormatInt(int64(n), 16), width) }

// FormatPadded formats the non-negative n in decimal, zero-padded to width.
func FormatPadded(n, width int) string { return padWithZeros(strconv.Itoa(n), width) }

func padWithZeros(digits string, width int) string {
	return strings.Repeat("0", max(width-len(digits), 0)) + digits
}

// padWithinLimits is padWithZeros for a width that comes from a format specification.
func padWithinLimits(thread *Thread, digits string, width int) string {
	return RepeatText(thread, "0", width-len(digits)) + digits
}

// applyConversion applies the conversion !s, !r or !a to v.
func applyConversion(thread *Thread, v Value, conversion string) string {
	switch conversion {
	case "s":
		return Str(thread, v)
	case "r":
		return Repr(thread, v)
	case "a":
		var ascii []byte
		for _, r := range Repr(thread, v) {
			if r > unicode.MaxASCII {
				ascii = AppendText(thread, ascii, escapeRune(r))
			} else {
				ascii = append(ascii, byte(r))
			}
		}
		return string(ascii)
	}
	return Str(thread, Raise("python.bad_format", "format", "!"+conversion))
}
