package rewrite

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/dagtime/dagtime/engine/internal/template"
)

// variableUse is a variable that a template reads, or one of the dates of dag_run or ti, as "dag_run.execution_date".
type variableUse struct {
	name string
	// start and end count bytes.
	start, end int
}

var (
	dateOwners     = []string{"dag_run", "ti", "task_instance"}
	dateAttributes = []string{".execution_date", ".logical_date", ".data_interval_start", ".data_interval_end"}
)

// listUses returns a template's uses in the order of its source.
func listUses(source string) (uses []variableUse) {
	freeVariables := template.Compile(source).ListUses()
	slices.SortFunc(freeVariables, func(a, b template.Use) int { return a.Start - b.Start })
	utf16Offset := 0
	for byteOffset, r := range source {
		for ; len(freeVariables) > 0 && freeVariables[0].Start == utf16Offset; freeVariables = freeVariables[1:] {
			name := freeVariables[0].Name
			for _, attribute := range dateAttributes {
				if slices.Contains(dateOwners, name) && strings.HasPrefix(source[byteOffset+len(name):], attribute) {
					name += attribute
				}
			}
			uses = append(uses, variableUse{name, byteOffset, byteOffset + len(name)})
		}
		utf16Offset += utf16.RuneLen(r)
	}
	return slices.Compact(uses)
}

// replaceUses returns the source with getExpression(name) in place of each use, unless that is "".
func (t Template) replaceUses(getExpression func(name string) string) string {
	var text strings.Builder
	copiedUntil := 0
	for _, u := range t.uses {
		expression := getExpression(u.name)
		if expression == "" {
			continue
		}
		before, after := strings.TrimRight(t.Text[:u.start], " "), strings.TrimLeft(t.Text[u.end:], " ")
		if strings.HasSuffix(before, "{{") && strings.HasPrefix(after, "}}") {
			expression = TrimParentheses(expression)
		}
		text.WriteString(t.Text[copiedUntil:u.start] + expression)
		copiedUntil = u.end
	}
	return text.String() + t.Text[copiedUntil:]
}

// getEnclosingTag returns the code of the tag around a use, without whitespace.
func (t Template) getEnclosingTag(u variableUse) string {
	start := max(strings.LastIndex(t.Text[:u.start], "{{"), strings.LastIndex(t.Text[:u.start], "{%"), 0)
	code, _, _ := strings.Cut(t.Text[start:], "}}")
	code, _, _ = strings.Cut(code, "%}")
	return removeWhitespace(code)
}

// isPartOfName reports whether the output tag around a use continues an identifier, a path or a file name.
func (t Template) isPartOfName(u variableUse) bool {
	start := strings.LastIndex(t.Text[:u.start], "{{")
	_, after, _ := strings.Cut(t.Text[u.end:], "}}")
	if start < 0 || strings.Contains(t.Text[start:u.start], "}}") {
		return false
	}
	// A word before the tag may end with "-". A time of day may follow the tag, after "T".
	previous, _ := utf8.DecodeLastRuneInString(strings.TrimSuffix(t.Text[:start], "-"))
	extension, hasPeriod := strings.CutPrefix(after, ".")
	next, _ := utf8.DecodeRuneInString(extension)
	return unicode.IsLetter(previous) || unicode.IsDigit(previous) || previous == '_' || previous == '/' ||
		next == '_' || next == '/' || hasPeriod && unicode.IsLetter(next)
}

func removeWhitespace(code string) string { return strings.Join(strings.Fields(code), "") }

// TrimParentheses removes the parentheses that keep a filter expression together inside a larger expression.
func TrimParentheses(expression string) string {
	if strings.HasPrefix(expression, "(") && strings.HasSuffix(expression, ")") && strings.Contains(expression, " | ") {
		return expression[1 : len(expression)-1]
	}
	return expression
}

// ListVariables returns the variables that source reads, with a date of dag_run or ti as "dag_run.logical_date".
func ListVariables(source string) (names []string) {
	for _, u := range listUses(source) {
		names = append(names, u.name)
	}
	return names
}
