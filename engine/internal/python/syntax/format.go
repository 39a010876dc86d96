package syntax

import (
	"slices"
	"strings"
)

// FormatExpression returns the text of a span on one line, without comments.
func (f *File) FormatExpression(position Span) string {
	return joinTokens(Tokenize(f.GetText(position), 0, Python, ""))
}

func joinTokens(tokens []Token) string {
	var text strings.Builder
	previousEnd := 0
	for _, token := range tokens {
		if token.Kind == Newline || token.Kind == End {
			continue
		}
		if text.Len() > 0 && token.Span.Start > previousEnd {
			text.WriteByte(' ')
		}
		text.WriteString(token.Text)
		previousEnd = token.Span.End
	}
	return text.String()
}

// FormatBlock returns block with one statement per line, without comments and docstrings. Each line starts with a line
// break and indent.
func FormatBlock(block []*Statement, indent string) string {
	var text strings.Builder
	for _, s := range block {
		if !slices.ContainsFunc(s.tokens, func(t Token) bool { return t.Kind != String }) {
			continue
		}
		text.WriteString("\n" + indent + joinTokens(s.tokens))
		if len(s.Body) > 0 {
			text.WriteString(":" + FormatBlock(s.Body, indent+"    "))
		}
	}
	if text.Len() == 0 {
		return "\n" + indent + "pass"
	}
	return text.String()
}
