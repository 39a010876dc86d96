package syntax

import (
	"strconv"
	"strings"
)

// CutString decodes the Lenient string literal that text starts with. ok is false if there is none or it is unclosed.
// The escapes are those of strconv.Quote; any other backslash is kept.
func CutString(text string) (value, remaining string, ok bool) {
	if !isOneOf(text, 0, `"'`) {
		return "", text, false
	}
	var runes []rune
	for remaining = text[1:]; remaining != ""; {
		if remaining[0] == text[0] {
			return string(runes), remaining[1:], true
		}
		r, _, tail, err := strconv.UnquoteChar(remaining, text[0])
		if err != nil {
			r, tail = rune(remaining[0]), remaining[1:]
		}
		runes, remaining = append(runes, r), tail
	}
	return "", text, false
}

// parseLenientLiteral parses a String or a Number token. A number's Value is a float64; its Text omits underscores.
func (p *Parser) parseLenientLiteral() *Node {
	token := p.Next()
	n := p.newNode(Constant, token.Span.Start)
	if token.Kind == String {
		n.Value, _, _ = CutString(token.Text)
		return n
	}
	n.Text = strings.ReplaceAll(token.Text, "_", "")
	number, err := strconv.ParseFloat(n.Text, 64)
	if err != nil {
		p.Fail(token.Span, "python.bad_number", "found", token.Text)
	}
	n.Value = number
	return n
}

// parseLenientArgument parses an argument whose keyword may be a dotted name, of which the last part counts.
func (p *Parser) parseLenientArgument() *Node {
	start, n := p.peekOffset(), p.ParseExpression()
	if (n.Kind == Name || n.Kind == Attribute) && p.Accept("=") {
		return p.newNamedNode(Keyword, start, &Token{Text: n.Text, Span: n.TextSpan}, p.ParseExpression())
	}
	return n
}
