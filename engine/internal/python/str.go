package python

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

var strClass = &Class{
	Name: "str",
	Members: `replace(/old,new,count?) split(sep?,maxsplit?) rsplit(sep?,maxsplit?) splitlines(keepends?)
		join(/iterable) format(...) format_map(/mapping) lower() upper() casefold() capitalize() title() swapcase()
		strip(/chars?) lstrip(/chars?) rstrip(/chars?) removeprefix(/prefix) removesuffix(/suffix)
		startswith(/prefix,start?,end?) endswith(/suffix,start?,end?) count(/sub,start?,end?) find(/sub,start?,end?)
		rfind(/sub,start?,end?) index(/sub,start?,end?) rindex(/sub,start?,end?) partition(/sep) rpartition(/sep)
		zfill(/width) center(/width,fillchar?) ljust(/width,fillchar?) rjust(/width,fillchar?) expandtabs(tabsize?)
		isalnum() isalpha() isascii() isdecimal() isdigit() isnumeric() isspace() isprintable() islower() isupper()
		istitle() isidentifier() maketrans(/x,y?,z?) translate(/table)`,
	Unimplemented: "encode",
}

// IsSpace reports whether str.isspace accepts r.
func IsSpace(r rune) bool { return unicode.IsSpace(r) || 0x1c <= r && r <= 0x1f }

// Substring returns text[start:stop]. start and stop are rune indexes and must be in range.
func Substring(text string, start, stop int) string {
	if utf8.RuneCountInString(text) == len(text) {
		return text[start:stop]
	}
	return string([]rune(text)[start:stop])
}

func evalStrMember(thread *Thread, text string, a *Args) Value {
	thread.CheckTextSize(len(text))
	switch a.Name {
	case "replace":
		return ReplaceText(thread, text, a.Str(0), a.Str(1), a.Int(2, -1))
	case "split", "rsplit":
		return NewStringList(thread, splitText(thread, text, a))
	case "splitlines":
		return NewStringList(thread, SplitLines(text, a.Bool(0)))
	case "join":
		return JoinItems(thread, text, ListItems(thread, a.Get(0)), AsStr)
	case "format":
		return formatFields(thread, text, a.Values, NewDict(thread, &Args{Keywords: a.Keywords}))
	case "format_map":
		if mapping, ok := a.Get(0).(*Dict); ok {
			return formatFields(thread, text, nil, mapping)
		}
		return nil
	case "lower", "upper", "casefold", "capitalize", "title", "swapcase":
		thread.AddBytes(len(text))
		return ConvertCase(text, a.Name)
	case "strip", "lstrip", "rstrip":
		return stripText(thread, text, a)
	case "removeprefix":
		return strings.TrimPrefix(text, a.Str(0))
	case "removesuffix":
		return strings.TrimSuffix(text, a.Str(0))
	case "startswith", "endswith", "count", "find", "rfind", "index", "rindex":
		return searchText(thread, text, a)
	case "partition", "rpartition":
		return partitionText(thread, text, a)
	case "zfill", "center", "ljust", "rjust":
		return justifyText(thread, text, a)
	case "expandtabs":
		return expandTabs(thread, text, a.Int(0, 8))
	case "maketrans":
		return buildTranslationTable(thread, a)
	case "translate":
		return translateText(thread, text, a.Get(0))
	}
	return classifyText(thread, text, a.Name)
}

// ReplaceText returns text.replace(old, replacement, count).
func ReplaceText(thread *Thread, text, old, replacement string, count int) string {
	matchCount := strings.Count(text, old)
	if count >= 0 {
		matchCount = min(matchCount, count)
	}
	thread.reserveText(len(text) + matchCount*(len(replacement)-len(old)))
	return strings.Replace(text, old, replacement, matchCount)
}

func reverseText(text string) string {
	runes := []rune(text)
	slices.Reverse(runes)
	return string(runes)
}

func splitText(thread *Thread, text string, a *Args) []string {
	separator, limit := "", a.Int(1, -1)
	if a.Has(0) {
		separator = a.Str(0)
		if separator == "" {
			RaiseBadValue(thread, a.Name, "")
		}
	}
	if limit < 0 || limit > len(text) {
		limit = len(text)
	}
	if a.Name == "split" {
		return splitFromLeft(text, separator, limit)
	}
	parts := splitFromLeft(reverseText(text), reverseText(separator), limit)
	slices.Reverse(parts)
	for i, part := range parts {
		parts[i] = reverseText(part)
	}
	return parts
}

func splitFromLeft(text, separator string, limit int) []string {
	if separator != "" {
		return strings.SplitN(text, separator, min(limit, strings.Count(text, separator))+1)
	}
	var parts []string
	for text = strings.TrimLeftFunc(text, IsSpace); text != ""; text = strings.TrimLeftFunc(text, IsSpace) {
		end := strings.IndexFunc(text, IsSpace)
		if end < 0 || len(parts) == limit {
			end = len(text)
		}
		parts, text = append(parts, text[:end]), text[end:]
	}
	return parts
}

// SplitLines returns text.splitlines(keepEnds).
func SplitLines(text string, keepEnds bool) []string {
	var lines []string
	for text != "" {
		end := strings.IndexAny(text, "\n\r\v\f\x1c\x1d\x1e\u0085\u2028\u2029")
		if end < 0 {
			return append(lines, text)
		}
		_, size := utf8.DecodeRuneInString(text[end:])
		if strings.HasPrefix(text[end:], "\r\n") {
			size = 2
		}
		if keepEnds {
			end, size = end+size, 0
		}
		lines, text = append(lines, text[:end]), text[end+size:]
	}
	return lines
}

func stripText(thread *Thread, text string, a *Args) string {
	shouldStrip := IsSpace
	if a.Has(0) {
		set := a.Str(0)
		shouldStrip = func(r rune) bool {
			thread.CheckTextSize(len(set))
			return strings.ContainsRune(set, r)
		}
	}
	if a.Name != "rstrip" {
		text = strings.TrimLeftFunc(text, shouldStrip)
	}
	if a.Name != "lstrip" {
		text = strings.TrimRightFunc(text, shouldStrip)
	}
	return text
}

func searchText(thread *Thread, text string, a *Args) Value {
	length := Len(thread, text)
	start := clampBound(a.OptionalInt(1, 0), length, 0, length+1)
	stop := clampBound(a.OptionalInt(2, length), length, 0, length)
	isInRange := start <= stop
	text = Substring(text, min(start, stop), stop)
	var index int
	switch a.Name {
	case "startswith", "endswith":
		affixes, isTuple := a.Get(0).(Tuple)
		if !isTuple {
			affixes = a.Values[:1]
		}
		hasAffix := strings.HasPrefix
		if a.Name == "endswith" {
			hasAffix = strings.HasSuffix
		}
		matches := func(affix Value) bool { return hasAffix(text, AsStr(affix)) }
		return slices.ContainsFunc(ListItems(thread, affixes), matches) && isInRange
	case "count":
		if !isInRange {
			return 0
		}
		return strings.Count(text, a.Str(0))
	case "find", "index":
		index = strings.Index(text, a.Str(0))
	default:
		index = strings.LastIndex(text, a.Str(0))
	}
	if index >= 0 && isInRange {
		return start + Len(thread, text[:index])
	}
	if strings.HasSuffix(a.Name, "index") {
		Raise("python.not_found", "value", Repr(thread, a.Get(0)))
	}
	return -1
}

func partitionText(thread *Thread, text string, a *Args) Tuple {
	separator := a.Str(0)
	index, missing := strings.Index(text, separator), Tuple{text, "", ""}
	if a.Name == "rpartition" {
		index, missing = strings.LastIndex(text, separator), Tuple{"", "", text}
	}
	if separator == "" {
		RaiseBadValue(thread, a.Name, "")
	}
	if index < 0 {
		return missing
	}
	return Tuple{text[:index], separator, text[index+len(separator):]}
}

func justifyText(thread *Thread, text string, a *Args) string {
	width, fill := a.Int(0, 0), AsStr(a.GetOr(1, " "))
	if Len(thread, fill) != 1 {
		RaiseBadValue(thread, a.Name, fill)
	}
	padding := max(width, 0) - Len(thread, text)
	switch a.Name {
	case "ljust":
		return text + RepeatText(thread, fill, padding)
	case "rjust":
		return RepeatText(thread, fill, padding) + text
	case "center":
		left := padding/2 + padding&width&1
		prefix := RepeatText(thread, fill, min(left, padding))
		return prefix + text + RepeatText(thread, fill, min(padding-left, padding))
	}
	if strings.HasPrefix(text, "-") || strings.HasPrefix(text, "+") {
		return text[:1] + RepeatText(thread, "0", padding) + text[1:]
	}
	return RepeatText(thread, "0", padding) + text
}

func expandTabs(thread *Thread, text string, size int) string {
	var expanded []byte
	column := 0
	for _, r := range text {
		fragment := string(r)
		if r == '\t' {
			fragment = RepeatText(thread, " ", size-column%max(size, 1))
		}
		column += Len(thread, fragment)
		if r == '\n' || r == '\r' {
			column = 0
		}
		expanded = AppendText(thread, expanded, fragment)
	}
	return string(expanded)
}

func buildTranslationTable(thread *Thread, a *Args) Value {
	if !a.Has(1) {
		return NotImplemented
	}
	table, replacement := &Dict{}, []rune(a.Str(1))
	if Len(thread, a.Str(0)) != len(replacement) {
		RaiseBadValue(thread, a.Name, a.Get(1))
	}
	for i, r := range []rune(a.Str(0)) {
		table.Set(thread, int(r), int(replacement[i]))
	}
	for _, r := range a.Str(2) {
		table.Set(thread, int(r), None)
	}
	return table
}

func translateText(thread *Thread, text string, table Value) string {
	var translated []byte
	for _, r := range text {
		switch replacement := GetItem(thread, table, int(r)).(type) {
		case nil:
			translated = AppendText(thread, translated, string(r))
		case int:
			translated = AppendText(thread, translated, string(rune(replacement)))
		case NoneType:
		default:
			translated = AppendText(thread, translated, AsStr(replacement))
		}
	}
	return string(translated)
}
