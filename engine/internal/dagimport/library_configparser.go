package dagimport

import (
	"strings"

	py "github.com/dagtime/dagtime/engine/internal/python"
	"github.com/dagtime/dagtime/engine/internal/python/syntax"
	"github.com/dagtime/dagtime/engine/internal/words"
)

const defaultSection = "DEFAULT"

// configParser is a configparser.ConfigParser with the default syntax. Interpolated values are unknown.
type configParser struct {
	object
	// sections maps each name to a dict of strings.
	sections *py.Dict
	isRaw    bool
	// unknown is set once the content depends on an unknown value.
	unknown value
}

func (f fileCall) newConfigParser(isRaw bool) value {
	f.requireKeywords("interpolation")
	interpolation := f.getArgument(-1, "interpolation")
	if len(f.values) > 0 || interpolation != nil && interpolation != py.None {
		return nil
	}
	p := &configParser{sections: &py.Dict{}, isRaw: isRaw || interpolation == py.None}
	p.sections.Set(f.thread, defaultSection, &py.Dict{})
	return p
}

// parseText raises for a line that is neither a section, an option nor an indented continuation.
func (p *configParser) parseText(thread *py.Thread, text string) {
	var section *py.Dict
	name, optionIndent, blankLines := "", 0, ""
	for line := range strings.Lines(text) {
		thread.AddSteps(1)
		content := strings.TrimSpace(line)
		indent, end := strings.Index(line, content), strings.IndexAny(content, "=:")
		switch {
		case content == "":
			blankLines += "\n"
			continue
		case content[0] == '#', content[0] == ';':
			continue
		case name != "" && indent > optionIndent:
			joined := py.AsStr(section.Get(thread, name)) + blankLines + "\n" + content
			thread.CheckTextSize(len(joined))
			section.Set(thread, name, joined)
		case content[0] == '[' && strings.Contains(content, "]"):
			header := content[1:strings.LastIndexByte(content, ']')]
			section, _ = firstNonNil(p.sections.Get(thread, header), &py.Dict{}).(*py.Dict)
			p.sections.Set(thread, header, section)
			name = ""
		case section != nil && end > 0:
			name, optionIndent = strings.ToLower(strings.TrimSpace(content[:end])), indent
			section.Set(thread, name, strings.TrimSpace(content[end+1:]))
		default:
			py.NotImplemented.Raise()
		}
		blankLines = ""
	}
}

// readSources implements read, read_file and read_string. It returns nil for any other method.
func (p *configParser) readSources(f fileCall, method string) value {
	switch method {
	case "read_file", "read_string":
		text, _ := f.readSource("")
		p.parseText(f.thread, text)
		return py.None
	case "read":
		names, isSequence := asSequence(f.thread, f.getArgument(0, "filenames"))
		if !isSequence {
			names = []value{f.getPath(0, "filenames")}
		}
		py.RequireKnown(f.findUnknown(f.getArgument(0, "filenames")))
		found := &py.List{}
		for _, name := range names {
			if f.testPath("isfile", convertToPath(name)) {
				p.parseText(f.thread, f.openFile(convertToPath(name), nil).readAll())
				found.Items = append(found.Items, convertToPath(name))
			}
		}
		return found
	}
	return nil
}

func (p *configParser) getAttribute(r *interpreter, name string, _ syntax.Span) value {
	if !words.Contains("sections has_section has_option options items get getint getfloat getboolean", name) {
		return &nativeFunction{call: func(c *call) value {
			result := r.evalFileCall(c, func(f fileCall) value { return p.readSources(f, name) })
			p.unknown = firstNonNil(p.unknown, r.unknownCondition, r.findUnknown(result))
			return result
		}}
	}
	return r.newFileMethod(func(f fileCall) value {
		py.RequireKnown(p.unknown)
		if name == "sections" {
			return py.NewList(f.thread, py.ListItems(f.thread, p.sections)[1:])
		}
		section := p.findSection(f, firstNonNil(f.getArgument(0, "section"), py.None))
		switch {
		case name == "has_section":
			return section != nil && f.getArgument(0, "section") != value(defaultSection)
		case name == "has_option":
			return section != nil && section.options.HasKey(f.thread, strings.ToLower(f.getPath(1, "option")))
		case section == nil:
			return f.getArgument(-1, "fallback")
		case name == "options":
			return py.NewList(f.thread, py.ListItems(f.thread, section.options))
		case name == "items":
			return py.NewList(f.thread, section.options.ListPairs(f.thread))
		}
		return section.getOption(f, name, f.getPath(1, "option"), f.getArgument(-1, "fallback"))
	})
}

func (p *configParser) getItem(r *interpreter, key value, span syntax.Span) value {
	return r.evalFileCall(&call{span: span}, func(f fileCall) value {
		py.RequireKnown(p.unknown)
		if section := p.findSection(f, key); section != nil {
			return section
		}
		return r.raise("KeyError", span)
	})
}

// findSection returns a copy of a section with the defaults, or nil.
func (p *configParser) findSection(f fileCall, name value) *configSection {
	explicit, exists := p.sections.Get(f.thread, py.AsStr(name)).(*py.Dict)
	if !exists {
		return nil
	}
	options := f.mergeDicts(f.span, p.sections.Get(f.thread, defaultSection), explicit)
	for _, option := range py.ListItems(f.thread, options) {
		if !p.isRaw && strings.Contains(py.AsStr(options.Get(f.thread, option)), "%") {
			options.Set(f.thread, option, f.newUnknownAt("dagfile.unknown.not_computed", f.span))
		}
	}
	return &configSection{options: options}
}

// configSection is a configparser.SectionProxy.
type configSection struct {
	object
	options *py.Dict
}

// getOption implements get and its typed variants. fallback is nil if a missing option raises.
func (s *configSection) getOption(f fileCall, method, name string, fallback value) value {
	text := s.options.Get(f.thread, strings.ToLower(name))
	switch {
	case text == nil:
		return fallback
	case method == "get":
		return text
	case method != "getboolean":
		return f.callCommonBuiltin(strings.TrimPrefix(method, "get"), &call{values: []value{py.AsStr(text)}})
	case words.Contains("1 yes true on", strings.ToLower(py.AsStr(text))):
		return true
	case words.Contains("0 no false off", strings.ToLower(py.AsStr(text))):
		return false
	}
	return nil
}

func (s *configSection) getAttribute(r *interpreter, name string, _ syntax.Span) value {
	if !words.Contains("get getint getfloat getboolean", name) {
		return nil
	}
	return r.newFileMethod(func(f fileCall) value {
		return s.getOption(f, name, f.getPath(0, "option"), firstNonNil(f.getArgument(1, "fallback"), py.None))
	})
}

func (s *configSection) getItem(r *interpreter, key value, span syntax.Span) value {
	return r.evalFileCall(&call{span: span}, func(f fileCall) value {
		if v := s.getOption(f, "get", py.AsStr(key), nil); v != nil {
			return v
		}
		return r.raise("KeyError", span)
	})
}
