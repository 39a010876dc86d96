package template

import (
	"maps"
	"slices"
	"strings"
	"unicode/utf16"

	"github.com/dagtime/dagtime/engine/internal/jinja"
	py "github.com/dagtime/dagtime/engine/internal/python"
	"github.com/dagtime/dagtime/engine/internal/python/syntax"
)

// Completion contains the suggestions for a cursor position.
type Completion struct {
	// Range is the word at the cursor, which an item's Name replaces.
	Range
	// Items lists the prefix matches first, then the substring matches.
	Items []Item
}

// Item is one suggestion.
type Item struct {
	Name string
	// Kind is "variable", "property", "method", "filter" or "test".
	Kind       string
	Parameters []string
	// Value previews the expression completed with Name and no arguments, truncated to maxPreviewRunes. It is empty if
	// the evaluation fails or is unknown.
	Value string
	// Deprecated marks a variable that Airflow 3 does not have.
	Deprecated bool
}

const maxPreviewRunes = 80

var operatorKeywords = []string{"if", "else", "in", "and", "or", "not"}

// completer evaluates candidate expressions.
type completer struct {
	thread    *py.Thread
	context   *Context
	evaluate  func(*syntax.Node) py.Value
	variables map[string]py.Value
	// totalSteps is the sum over all candidates. Once it reaches python.MaxSteps, items have no Value.
	totalSteps int
}

// Complete suggests variables, attributes after ".", filters after "|" and tests after `is`. It returns no items if
// cursor is outside a tag or inside a string.
func (c *Context) Complete(source string, cursor int) Completion {
	units := utf16.Encode([]rune(source[:min(len(source), jinja.MaxSourceBytes)]))
	cursor = min(max(cursor, 0), len(units))
	before, after := string(utf16.Decode(units[:cursor])), string(utf16.Decode(units[cursor:]))
	head := strings.TrimRightFunc(before, syntax.IsNamePart)
	wordPrefix := before[len(head):]
	completion := Completion{
		Range: Range{
			countUTF16Units(head),
			cursor + countUTF16Units(after) - countUTF16Units(strings.TrimLeftFunc(after, syntax.IsNamePart)),
		},
	}
	tag, tokens := findOpenTag(head)
	if tag < 0 {
		return completion
	}
	p := completer{thread: &py.Thread{Clock: c}, context: c}
	earlier, err := jinja.Parse(head[:tag], jinja.Whitespace{})
	if err != nil {
		earlier = &jinja.Template{}
	}
	c.loadSettings()
	c.beginRendering(lowSample, true)
	p.evaluate, p.variables = earlier.NewEvaluator(p.thread, c)
	items, prefix := p.listCandidates(head, tokens)
	for _, matches := range []func(name string) bool{
		func(name string) bool { return strings.HasPrefix(name, wordPrefix) },
		func(name string) bool { return strings.Index(name, wordPrefix) > 0 },
	} {
		for _, item := range items {
			if matches(item.Name) {
				item.Value = p.previewValue(prefix, item)
				completion.Items = append(completion.Items, item)
			}
		}
	}
	return completion
}

// findOpenTag returns the offset and the tokens of the unclosed tag at the end of text. The offset is -1 if there is no
// such tag, or if text ends inside a string.
func findOpenTag(text string) (int, []syntax.Token) {
	tag, endDelimiter := strings.LastIndex(text, "{{"), "}}"
	if block := strings.LastIndex(text, "{%"); block > tag {
		tag, endDelimiter = block, "%}"
	}
	if tag < 0 {
		return -1, nil
	}
	tokens := syntax.Tokenize(text, tag+2, syntax.Jinja, endDelimiter)
	last := len(tokens) - 1
	if tokens[last].Text != "" || last > 0 && tokens[last-1].Kind == syntax.Invalid ||
		last == 0 && endDelimiter == "%}" {
		return -1, nil
	}
	return tag, tokens[:last]
}

// findOperandStart returns the index of the first token of the last operand, including its filters if withFilters is
// set.
func findOperandStart(tokens []syntax.Token, withFilters bool) int {
	depth, expectsValue := 0, true
	for index, token := range slices.Backward(tokens) {
		isOperator := token.Kind == syntax.Operator
		switch {
		case isOperator && strings.ContainsAny(token.Text, ")]}") && (depth > 0 || expectsValue):
			depth++
		case depth > 0:
			if isOperator && strings.ContainsAny(token.Text, "([{") {
				depth--
			}
		case token.Text == "." || token.Text == "|" && withFilters:
			expectsValue = true
		case !isOperator && expectsValue && !slices.Contains(operatorKeywords, token.Text):
			expectsValue = false
		default:
			return index + 1
		}
	}
	return 0
}

// listCandidates returns the suggestions, and the prefix that forms an expression with the name of each.
func (p *completer) listCandidates(head string, tokens []syntax.Token) (items []Item, prefix string) {
	last := ""
	if len(tokens) > 0 {
		last = tokens[len(tokens)-1].Text
		prefix = head[tokens[min(findOperandStart(tokens[:len(tokens)-1], last != "."), len(tokens)-1)].Span.Start:]
	}
	switch last {
	case "|":
		return listMemberItems(jinja.Filters, "filter"), prefix
	case "is":
		return listMemberItems(jinja.Tests, "test"), prefix
	case ".":
		p.tryEvaluate(
			strings.TrimSuffix(strings.TrimSpace(prefix), "."),
			func(owner py.Value) { items = listAttributes(p.thread, owner) },
		)
		return items, prefix
	}
	for _, name := range slices.Sorted(maps.Keys(p.variables)) {
		items = append(items, Item{Name: name, Kind: "variable"})
	}
	for _, name := range p.context.release.context.ListNames() {
		items = append(items, Item{Name: name, Kind: "variable", Deprecated: IsLegacy(name)})
	}
	for _, key := range p.context.macros.ListKnownKeys() {
		if p.context.IsUserDefined(py.Str(p.thread, key)) {
			items = append(items, Item{Name: py.Str(p.thread, key), Kind: "variable"})
		}
	}
	return append(items, listMemberItems(jinja.Globals.Type, "")...), ""
}

func listAttributes(thread *py.Thread, owner py.Value) (items []Item) {
	if dict, ok := owner.(*py.Dict); ok {
		for _, key := range dict.ListKnownKeys() {
			if name, ok := key.(string); ok && py.IsTruthy(py.CallMethod(thread, name, "isidentifier")) {
				items = append(items, Item{Name: name, Kind: "property"})
			}
		}
	}
	if _, ok := owner.(*py.Derived); ok {
		items = listMemberItems(py.GetClass(owner), "")
	}
	return append(items, listMemberItems(py.GetClass(py.Unwrap(owner)), "")...)
}

// listMemberItems returns the implemented members of class as items. If kind is empty, each is a property or a method.
func listMemberItems(class *py.Class, kind string) (items []Item) {
	for _, m := range class.ListMembers() {
		item := Item{Name: m.Name, Kind: kind, Parameters: m.Parameters}
		if kind == "" {
			item.Kind = "property"
			if m.IsMethod {
				item.Kind = "method"
			}
		}
		if !m.IsUnimplemented && m.Name != "" && syntax.IsNamePart(rune(m.Name[0])) {
			items = append(items, item)
		}
	}
	return items
}

// tryEvaluate calls onValue with the value of source, unless parsing or evaluation fails.
func (p *completer) tryEvaluate(source string, onValue func(py.Value)) {
	if node, err := syntax.Parse(source, syntax.Jinja); err == nil && p.totalSteps < py.MaxSteps {
		_ = p.thread.Run(func() { onValue(p.evaluate(node)) }) // A failing expression has no suggestions or preview.
		p.totalSteps += p.thread.Steps() + len(source)
	}
}

func (p *completer) previewValue(prefix string, item Item) string {
	source := prefix + item.Name
	if item.Kind == "method" {
		source += "()"
	}
	var texts [2]string
	for i, sample := range []*nondeterministicSample{lowSample, highSample} {
		p.context.beginRendering(sample, true)
		p.tryEvaluate(source, func(v py.Value) { texts[i] = py.Str(p.thread, v) })
		if !p.context.usedSample {
			texts[1] = texts[0]
			break
		}
	}
	text := []byte(texts[0])
	maskDifferences(text, []byte(texts[1]))
	if runes := []rune(string(text)); len(runes) > maxPreviewRunes {
		return string(runes[:maxPreviewRunes-1]) + "…"
	}
	return string(text)
}
