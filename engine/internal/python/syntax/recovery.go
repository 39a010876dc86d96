package syntax

import (
	"slices"
	"strings"

	"github.com/dagtime/dagtime/engine/internal/message"
)

// InvalidExpression is the Text of a Name that replaces unparsable source. The Name's Span covers that source.
const InvalidExpression = "?"

// maxRepairDepth keeps error recovery linear, because each bracket level parses its contents again.
const maxRepairDepth = 6

func describeSyntaxError(err *Error) message.Message {
	return message.New("dagfile.unreadable", "why", err.Message)
}

func isEllipsis(t Token) bool {
	return t.Kind != String && strings.Trim(t.Text, ".…`") == ""
}

// trimEllipses removes leading and trailing ellipses, which mark omitted code.
func trimEllipses(tokens []Token) []Token {
	for len(tokens) > 0 && isEllipsis(tokens[0]) {
		tokens = tokens[1:]
	}
	for len(tokens) > 0 && isEllipsis(tokens[len(tokens)-1]) && (len(tokens) != 3 || !startsWithKey(tokens)) {
		tokens = tokens[:len(tokens)-1]
	}
	return tokens
}

// startsWithKey reports whether tokens begin with `name =` or `'key':`.
func startsWithKey(tokens []Token) bool {
	return len(tokens) > 1 &&
		(tokens[0].Kind == Word && tokens[1].Text == "=" || tokens[0].Kind == String && tokens[1].Text == ":")
}

// repairStatement returns a repaired copy of the tokens of s, or none if s contains no code.
func (f *File) repairStatement(s *Statement) []Token {
	if len(s.tokens) == 0 || strings.HasPrefix(f.Text[s.tokens[0].Span.Start:], "```") {
		return nil
	}
	tokens := trimEllipses(s.tokens)
	if len(tokens) == 1 && (tokens[0].Text == "," || tokens[0].Text == ":") {
		return nil
	}
	if last := len(tokens) - 1; s.Keyword == "" && startsWithKey(tokens) {
		if tokens[last].Text == "," {
			tokens = tokens[:last]
		}
		return f.repairItem(tokens, "(", 0)
	}
	return f.repairBrackets(tokens, 0)
}

// repairBrackets repairs the items between each pair of brackets.
func (f *File) repairBrackets(tokens []Token, depth int) []Token {
	var repaired []Token
	for index := 0; index < len(tokens); index++ {
		repaired = append(repaired, tokens[index])
		if depthChange, _ := classifyBracket(&tokens[index]); depthChange <= 0 || depth > maxRepairDepth {
			continue
		}
		end := index
		for open := 1; open > 0 && end < len(tokens)-1; {
			end++
			depthChange, _ := classifyBracket(&tokens[end])
			open += depthChange
		}
		if end == index {
			break
		}
		seen := map[string]bool{}
		for i, item := range f.splitItems(tokens[index+1 : end]) {
			if f.FailureCount > MaxFailures {
				return tokens
			}
			if startsWithKey(item) && item[1].Text == "=" && seen[item[0].Text] {
				f.addDiagnostic(item[0].Span, message.New("python.repeated_argument", "name", item[0].Text))
				continue
			}
			seen[item[0].Text] = startsWithKey(item)
			if i > 0 {
				repaired = append(repaired, newSyntheticToken(",", item[0].Span.Start))
			}
			repaired = append(repaired, f.repairItem(item, tokens[index].Text, depth+1)...)
		}
		index = end - 1
	}
	return repaired
}

// splitItems splits tokens at commas, and at a missing comma before a line that starts with a key. It does not split an
// unquoted cron expression.
func (f *File) splitItems(tokens []Token) [][]Token {
	var items [][]Token
	start, depth := 0, 0
	cut := func(end, next int) {
		if item := trimEllipses(tokens[start:end]); len(item) > 0 {
			items = append(items, item)
		}
		start = next
	}
	for i := range tokens {
		switch rest := tokens[i+1:]; {
		case depth > 0:
		case tokens[i].Text == ",":
			if !startsWithKey(tokens[start:]) || len(rest) == 0 || rest[0].Kind == String || rest[0].Text == "**" ||
				startsWithKey(rest) || isEllipsis(rest[0]) || rest[0].Span.Start > tokens[i].Span.End {
				cut(i, i+1)
			}
		case i > start && startsWithKey(tokens[i:]) && f.measureIndent(tokens, i) >= 0:
			if !isEllipsis(tokens[i-1]) {
				f.addDiagnostic(tokens[i-1].Span, message.New("dagfile.missing_comma"))
			}
			cut(i, i)
		}
		depthChange, _ := classifyBracket(&tokens[i])
		depth += depthChange
	}
	cut(len(tokens), 0)
	return items
}

// repairItem returns item if it parses, or else item with repaired brackets or with InvalidExpression as its value.
func (f *File) repairItem(item []Token, opener string, depth int) []Token {
	check := func(tokens []Token) *Error {
		enclosing, position := opener, item[0].Span.Start
		if startsWithKey(tokens) && tokens[1].Text == ":" {
			enclosing = "{"
		}
		open := newSyntheticToken(enclosing, position)
		_, closer := classifyBracket(&open)
		wrapped := slices.Concat(
			[]Token{{Kind: Word, Text: "f"}, open}, tokens, []Token{newSyntheticToken(closer, position)},
		)
		if enclosing == "{" {
			wrapped = wrapped[1:]
		}
		return f.tryParse(wrapped, func(p *Parser) { p.ParseExpression() })
	}
	err := check(item)
	if err == nil {
		return item
	}
	diagnosticCount := len(f.Diagnostics)
	if repaired := f.repairBrackets(item, depth); check(repaired) == nil {
		return repaired
	}
	f.Diagnostics = f.Diagnostics[:diagnosticCount]
	prefixLength := 0
	if startsWithKey(item) {
		prefixLength = 2
	}
	placeholder := Token{Kind: Word, Text: InvalidExpression, Span: getTokenSpan(item[min(prefixLength, len(item)-1):])}
	f.Diagnostics = append(f.Diagnostics, Diagnostic{
		At: placeholder.Span, Message: message.New("dagfile.broken_value", "why", err.Message),
		IsInvalidLiteral: err.Message.ID == "python.bad_number",
	})
	if prefixLength == 0 && opener == "{" {
		return []Token{newSyntheticToken("**", placeholder.Span.Start), placeholder}
	}
	return append(item[:prefixLength:prefixLength], placeholder)
}
