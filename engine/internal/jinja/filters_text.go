package jinja

import (
	"strings"
	"unicode"

	py "github.com/dagtime/dagtime/engine/internal/python"
)

// asText returns v unchanged if it is an instance of a str subclass, and otherwise str(v).
func asText(thread *py.Thread, v py.Value) py.Value {
	if derived, ok := v.(*py.Derived); ok && py.GetTypeName(derived) == "str" {
		return v
	}
	text := py.Str(thread, v)
	thread.CheckTextSize(len(text))
	return text
}

func applyTextFilter(thread *py.Thread, v py.Value, a *py.Args) py.Value {
	switch a.Name {
	case "string":
		return asText(thread, v)
	case "upper", "lower", "capitalize":
		return py.CallMethod(thread, asText(thread, v), a.Name)
	case "trim":
		return py.CallMethod(thread, asText(thread, v), "strip", a.GetOr(0, py.None))
	case "center":
		return py.CallMethod(thread, asText(thread, v), a.Name, a.GetOr(0, 80))
	case "replace":
		text, old, replacement := py.Str(thread, v), py.Str(thread, a.Get(0)), py.Str(thread, a.Get(1))
		return py.ReplaceText(thread, text, old, replacement, a.OptionalInt(2, -1))
	case "title":
		return toTitleCase(thread, py.AsStr(asText(thread, v)))
	case "format":
		if len(a.Keywords) == 0 {
			return py.ApplyBinary(thread, "%", asText(thread, v), py.Tuple(a.Values))
		}
		if len(a.Values) > 0 {
			py.Raise("python.no_keywords", "function", a.Name)
		}
		return py.ApplyBinary(thread, "%", asText(thread, v), py.NewDict(thread, a))
	case "truncate":
		return truncateText(thread, v, a)
	case "indent":
		return indentText(thread, py.AsStr(v), a)
	case "wordcount":
		isSeparator := func(r rune) bool { return r != '_' && !unicode.IsLetter(r) && !unicode.IsNumber(r) }
		return len(strings.FieldsFunc(py.AsStr(asText(thread, v)), isSeparator))
	case "wordwrap":
		return wrapText(thread, py.AsStr(v), a)
	case "urlencode":
		return encodeURL(thread, v)
	case "escape", "e":
		return py.EscapeHTML(thread, v)
	case "forceescape":
		return py.EscapeHTML(thread, py.Str(thread, v))
	case "safe":
		return py.NewMarkup(thread, py.Str(thread, v))
	case "striptags":
		return stripTags(py.AsStr(asText(thread, v)))
	}
	return formatXMLAttributes(thread, py.AsDict(v), py.IsTruthy(a.GetOr(0, true)))
}

// toTitleCase differs from str.title: a word begins only after a space, a hyphen or an opening bracket.
func toTitleCase(thread *py.Thread, text string) string {
	var titled []byte
	method := "upper"
	for _, r := range text {
		titled = py.AppendText(thread, titled, py.ConvertCase(string(r), method))
		method = "lower"
		if py.IsSpace(r) || strings.ContainsRune("-({[<", r) {
			method = "upper"
		}
	}
	return string(titled)
}

func truncateText(thread *py.Thread, v py.Value, a *py.Args) py.Value {
	length, end, leeway := a.Int(0, 255), py.AsStr(a.GetOr(2, "...")), a.OptionalInt(3, 5)
	if length < py.Len(thread, end) || leeway < 0 {
		py.RaiseBadValue(thread, a.Name, min(length, leeway))
	}
	if py.Len(thread, v)-leeway <= length {
		return v
	}
	text := py.Substring(py.AsStr(v), 0, length-py.Len(thread, end))
	if space := strings.LastIndexByte(text, ' '); space >= 0 && !a.Bool(1) {
		text = text[:space]
	}
	return text + end
}

func indentText(thread *py.Thread, text string, a *py.Args) string {
	prefix, isText := a.Get(0).(string)
	if !isText {
		prefix = py.RepeatText(thread, " ", a.Int(0, 4))
	}
	var indented []byte
	for i, line := range py.SplitLines(text+"\n", false) {
		if i > 0 {
			indented = append(indented, '\n')
		}
		if i == 0 && a.Bool(1) || i > 0 && (line != "" || a.Bool(2)) {
			indented = py.AppendText(thread, indented, prefix)
		}
		indented = py.AppendText(thread, indented, line)
	}
	return string(indented)
}

// wrapText wraps words separated by single spaces. It returns NotImplemented where textwrap would split a word.
func wrapText(thread *py.Thread, text string, a *py.Args) py.Value {
	width, separator := a.Int(0, 79), "\n"
	if a.Has(2) {
		separator = a.Str(2)
	}
	var lines []string
	for _, paragraph := range py.SplitLines(text, false) {
		words, line := strings.Fields(paragraph), ""
		if strings.Join(words, " ") != paragraph || width < 1 {
			return py.NotImplemented
		}
		for _, word := range words {
			isWithinWidth := py.Len(thread, line+word)+py.AsInt(line != "") <= width
			switch {
			case py.Len(thread, word) > width,
				!isWithinWidth && strings.Contains(word, "-") && strings.ContainsFunc(word, unicode.IsLetter):
				return py.NotImplemented
			case !isWithinWidth:
				lines, line = append(lines, line), word
			default:
				line = strings.TrimPrefix(line+" "+word, " ")
			}
		}
		lines = append(lines, line)
	}
	return py.JoinItems(thread, separator, py.NewStringList(thread, lines).Items, py.AsStr)
}

func encodeURL(thread *py.Thread, v py.Value) string {
	if py.GetTypeName(v) == "str" || !py.IsIterable(thread, v) {
		return percentEncode(thread, py.AsStr(asText(thread, v)), "/")
	}
	return py.JoinItems(thread, "&", py.ListPairs(thread, v), func(pair py.Value) string {
		return py.JoinItems(thread, "=", py.Unpack(thread, pair, 2), func(part py.Value) string {
			return strings.ReplaceAll(percentEncode(thread, py.AsStr(asText(thread, part)), " "), " ", "+")
		})
	})
}

func percentEncode(thread *py.Thread, text, safe string) string {
	var encoded []byte
	for _, b := range []byte(text) {
		if b < 0x80 && (unicode.IsLetter(rune(b)) || unicode.IsDigit(rune(b))) ||
			strings.IndexByte("_.-~"+safe, b) >= 0 {
			encoded = append(encoded, b)
		} else {
			encoded = py.AppendText(thread, encoded, "%"+strings.ToUpper(py.FormatHex(int(b), 2)))
		}
	}
	return string(encoded)
}

var commonEntities = strings.NewReplacer(
	"&amp;", "&", "&lt;", "<", "&gt;", ">", "&quot;", `"`, "&#34;", `"`, "&#39;", "'",
)

func stripTags(text string) py.Value {
	// Other entities would require the full HTML entity table.
	if strings.Count(commonEntities.Replace(text), "&") > strings.Count(text, "&amp;")+strings.Count(text, "& ") ||
		strings.Contains(text, "<!--") {
		return py.NotImplemented
	}
	var stripped []byte
	for {
		before, tag, _ := strings.Cut(text, "<")
		_, after, closed := strings.Cut(tag, ">")
		if !closed {
			return commonEntities.Replace(strings.Join(strings.FieldsFunc(string(stripped)+text, py.IsSpace), " "))
		}
		stripped, text = append(stripped, before...), after
	}
}

func formatXMLAttributes(thread *py.Thread, attributes *py.Dict, leadingSpace bool) string {
	text := py.JoinItems(thread, "", attributes.ListPairs(thread), func(item py.Value) string {
		pair := py.ListItems(thread, item)
		if pair[1] == py.None || isUndefined(pair[1]) {
			return ""
		}
		if strings.ContainsAny(py.AsStr(pair[0]), " \t\n\r\f\v/>=") {
			py.RaiseBadValue(thread, "xmlattr", pair[0])
		}
		name, value := py.EscapeHTML(thread, pair[0]), py.EscapeHTML(thread, pair[1])
		return " " + py.Str(thread, name) + `="` + py.Str(thread, value) + `"`
	})
	if leadingSpace {
		return text
	}
	return strings.TrimPrefix(text, " ")
}
