package input

import (
	"encoding/json"
	"strconv"
	"strings"

	"github.com/dagtime/dagtime/engine/internal/message"
	"github.com/dagtime/dagtime/engine/scenario"
)

// ParseNames parses names that commas, semicolons or line breaks separate.
func ParseNames(text string) []string {
	names := SplitList(text, ",;\n")
	for i, name := range names {
		names[i] = ParseText(name)
	}
	return names
}

// ParseCaveats parses a list of KIND or KIND:SUBJECT. The scenario's decoder validates each kind.
func ParseCaveats(text string) []scenario.Caveat {
	var caveats []scenario.Caveat
	for _, item := range SplitList(text, ",;\n") {
		kind, subject, _ := strings.Cut(item, ":")
		caveats = append(
			caveats, scenario.Caveat{Kind: scenario.CaveatKind(ParseChoice(kind)), Subject: ParseText(subject)},
		)
	}
	return caveats
}

// FormatCaveats formats caveats for ParseCaveats.
func FormatCaveats(caveats []scenario.Caveat) string {
	items := make([]string, len(caveats))
	for i, caveat := range caveats {
		items[i] = string(caveat.Kind)
		if caveat.Subject != "" {
			items[i] += ":" + FormatText(caveat.Subject)
		}
	}
	return strings.Join(items, ",")
}

// ParseTemplates parses a task's templates: a JSON list of strings, or else one template exactly as written.
func ParseTemplates(text string) []string {
	var sources []string
	if json.Unmarshal([]byte(text), &sources) != nil {
		return []string{text}
	}
	return sources
}

// FormatTemplates formats sources for ParseTemplates.
func FormatTemplates(sources []string) string {
	switch {
	case len(sources) == 0:
		return ""
	case len(sources) == 1 && strings.Contains(sources[0], "{") && !json.Valid([]byte(sources[0])):
		return sources[0]
	}
	return string(scenario.AppendJSON(nil, sources))
}

// ParseSourceNames parses a list of NAME[?][@[FILE:]LINE], where "?" marks a context key that is optional.
func ParseSourceNames(text string) (names []scenario.SourceName, fieldError *message.FieldError) {
	for _, item := range SplitList(text, ",;\n") {
		nameEnd := indexOutsideQuotes(item, func(index int) bool { return item[index] == '@' })
		nameText, isOptional := strings.CutSuffix(strings.TrimSpace(item[:nameEnd]), "?")
		name := scenario.SourceName{Name: ParseText(nameText), IsOptional: isOptional}
		if nameEnd < len(item) {
			location := item[nameEnd+1:]
			colonIndex := strings.LastIndexByte(location, ':')
			name.File = ParseText(location[:max(colonIndex, 0)])
			name.Line, fieldError = ParseInteger(location[colonIndex+1:])
		}
		if fieldError != nil {
			return nil, fieldError
		}
		names = append(names, name)
	}
	return names, nil
}

// FormatSourceNames formats names for ParseSourceNames.
func FormatSourceNames(names []scenario.SourceName) string {
	items := make([]string, len(names))
	for i, name := range names {
		items[i] = FormatText(name.Name)
		if name.IsOptional {
			items[i] += "?"
		}
		switch {
		case name.File != "":
			items[i] += "@" + FormatText(name.File) + ":" + strconv.Itoa(name.Line)
		case name.Line != 0:
			items[i] += "@" + strconv.Itoa(name.Line)
		}
	}
	return strings.Join(items, ",")
}
