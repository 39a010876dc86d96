package dagimport

import (
	"regexp"
	"strconv"
	"strings"

	py "github.com/dagtime/dagtime/engine/internal/python"
	"github.com/dagtime/dagtime/engine/internal/python/syntax"
	"github.com/dagtime/dagtime/engine/internal/words"
)

// callPatternFunction evaluates a function of module re, or string.Template. It returns nil for any other.
func (r *interpreter) callPatternFunction(path string, c *call) value {
	name, isRegexp := strings.CutPrefix(path, "re.")
	if path != "string.Template" && (!isRegexp || name != "compile" && !words.Contains(patternMethods, name)) {
		return nil
	}
	return r.evalPureCall(c, func() value {
		text := py.AsStr(firstNonNil(c.getArgument(0, "pattern"), py.None))
		if !isRegexp {
			return &stringTemplate{text: text}
		}
		flagsIndex := 2 + map[string]int{"compile": -1, "split": 1, "sub": 2}[name]
		p := r.compilePattern(text, c.getArgument(flagsIndex, "flags"))
		if name == "compile" {
			return p
		}
		arguments := &call{values: c.values[min(1, len(c.values)):], keywords: c.keywords, span: c.span}
		return r.callPatternMethod(p, name, arguments)
	})
}

const patternMethods = "match fullmatch search findall split sub"

// pattern is a compiled regular expression. It is evaluated only where Go's regexp has the same results as Python's.
type pattern struct {
	object
	source string
}

func (*pattern) isImmutable() {}

func (r *interpreter) compilePattern(source string, flags value) *pattern {
	if o := r.getOrigin(flags); o != nil && words.Contains("re.I re.IGNORECASE", o.path) {
		source = "(?i)" + source
	} else if flags != nil && flags != value(0) {
		py.NotImplemented.Raise()
	}
	if strings.Contains(source, "{,") || strings.Contains(source, "[:") {
		py.NotImplemented.Raise()
	}
	return &pattern{source: source}
}

func (p *pattern) getAttribute(r *interpreter, name string, _ syntax.Span) value {
	if !words.Contains(patternMethods, name) {
		return nil
	}
	return &nativeFunction{call: func(c *call) value {
		return r.evalPureCall(c, func() value {
			if name != "sub" && name != "split" && len(c.listValues()) > 1 { // pos and endpos.
				return nil
			}
			return r.callPatternMethod(p, name, c)
		})
	}}
}

func (r *interpreter) callPatternMethod(p *pattern, name string, c *call) value {
	source, textIndex, countName := p.source, 0, "maxsplit"
	switch name {
	case "match":
		source = `\A(?:` + source + ")"
	case "fullmatch":
		source = `\A(?:` + source + `)\z`
	case "sub":
		textIndex, countName = 1, "count"
	}
	text := py.AsStr(toPlainValue(firstNonNil(c.getArgument(textIndex, "string"), py.None)))
	r.thread.AddSteps(200 + len(source)*(10+len(text)/16))
	compiled, err := regexp.Compile(source)
	// In Python \w, \d, \s and \b match more than ASCII, and $ matches before a final line break.
	isSpecial := func(letter rune) bool { return letter > '~' || letter < ' ' && letter != '\t' && letter != '\n' }
	if err != nil || strings.ContainsFunc(text, isSpecial) && strings.Contains(source, `\`) ||
		strings.HasSuffix(text, "\n") && strings.Contains(source, "$") {
		return nil
	}
	if words.Contains("match fullmatch search", name) {
		if offsets := compiled.FindStringSubmatchIndex(text); offsets != nil {
			return &patternMatch{pattern: compiled, text: text, offsets: offsets}
		}
		return py.None
	}
	limit := -1
	if name != "findall" {
		limit = py.AsInt(firstNonNil(c.getArgument(textIndex+1, countName), 0))
	}
	var items []value
	end := 0
	for i, offsets := range compiled.FindAllStringSubmatchIndex(text, -1) {
		if limit > 0 && i == limit {
			break
		}
		// The two differ in empty matches.
		if offsets[0] == offsets[1] || compiled.MatchString("") || name != "sub" && compiled.NumSubexp() > 1 {
			return nil
		}
		m := &patternMatch{pattern: compiled, text: text, offsets: offsets}
		switch name {
		case "findall":
			items = append(items, m.getGroup(compiled.NumSubexp(), ""))
		case "split":
			items = append(append(items, text[end:offsets[0]]), m.listGroups()...)
		default:
			items = append(items, text[end:offsets[0]], r.expandReplacement(m, c.getArgument(0, "repl"), c.span))
		}
		end = offsets[1]
	}
	switch name {
	case "sub":
		return py.JoinStrs(r.thread, "", append(items, text[end:]))
	case "split":
		items = append(items, text[end:])
	}
	return py.NewList(r.thread, items)
}

// expandReplacement returns the text that re.sub inserts for m.
func (r *interpreter) expandReplacement(m *patternMatch, replacement value, span syntax.Span) string {
	template, isText := replacement.(string)
	if !isText {
		return py.AsStr(r.callValue(firstNonNil(replacement, py.None), &call{values: []value{m}, span: span}))
	}
	var parts []value
	for {
		literal, rest, hasEscape := strings.Cut(template, `\`)
		if !hasEscape {
			return py.JoinStrs(r.thread, "", append(parts, literal))
		}
		name := rest[:len(rest)-len(strings.TrimLeft(rest, "0123456789"))]
		template = rest[len(name):]
		if inner, isNamed := strings.CutPrefix(rest, "g<"); isNamed {
			name, template, _ = strings.Cut(inner, ">")
		} else if len(name) != 1 || name == "0" {
			py.NotImplemented.Raise()
		}
		var key value = name
		if index, err := strconv.Atoi(name); err == nil {
			key = index
		}
		parts = append(parts, literal, m.getGroup(key, ""))
	}
}

// patternMatch is an re.Match.
type patternMatch struct {
	object
	pattern *regexp.Regexp
	text    string
	offsets []int
}

func (*patternMatch) isImmutable() {}

// getGroup returns the group with the number or name key, or fallback if it did not take part in the match.
func (m *patternMatch) getGroup(key, fallback value) value {
	index, isNumber := key.(int)
	if !isNumber {
		index = m.pattern.SubexpIndex(py.AsStr(key))
	}
	if index < 0 || index > m.pattern.NumSubexp() {
		py.NotImplemented.Raise()
	}
	if m.offsets[2*index] < 0 {
		return fallback
	}
	return m.text[m.offsets[2*index]:m.offsets[2*index+1]]
}

func (m *patternMatch) listGroups() (groups py.Tuple) {
	for i := range m.pattern.NumSubexp() {
		groups = append(groups, m.getGroup(i+1, py.None))
	}
	return groups
}

func (m *patternMatch) getAttribute(_ *interpreter, name string, _ syntax.Span) value {
	return &nativeFunction{call: func(c *call) value {
		switch {
		case name == "group" && len(c.values) <= 1:
			return m.getGroup(firstNonNil(c.getArgument(0, ""), 0), py.None)
		case name == "groups" && len(c.listValues()) == 0:
			return m.listGroups()
		}
		return nil
	}}
}

// stringTemplate is a string.Template.
type stringTemplate struct {
	object
	text string
}

func (*stringTemplate) isImmutable() {}

func (t *stringTemplate) getAttribute(r *interpreter, name string, _ syntax.Span) value {
	if name != "substitute" && name != "safe_substitute" {
		return nil
	}
	return &nativeFunction{call: func(c *call) value {
		values := r.mergeDicts(c.span, c.getArgument(0, ""), r.buildKeywordDict(c))
		var parts []value
		for rest := t.text; ; {
			literal, field, hasField := strings.Cut(rest, "$")
			if !hasField {
				return py.JoinStrs(r.thread, "", append(parts, literal))
			}
			key, isBraced := strings.CutPrefix(field, "{")
			key = cutIdentifier(key)
			v, length := r.lookupEntry(values, key), len(key)
			if isBraced && strings.HasPrefix(field[1+length:], "}") {
				length += 2
			} else if isBraced {
				v = nil
			}
			switch {
			case strings.HasPrefix(field, "$"):
				v, length = "$", 1
			case v == nil && name == "substitute":
				return nil
			case v == nil:
				v, length = "$", 0
			}
			parts, rest = append(parts, literal, py.Str(r.thread, v)), field[length:]
		}
	}}
}
