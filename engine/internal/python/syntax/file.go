package syntax

import (
	"slices"
	"strings"

	"github.com/dagtime/dagtime/engine/internal/message"
)

// File is a Python source file split into statements. It recovers from errors typical of pasted code: missing brackets
// and indentation, typographic quotes, and ellipses. Each statement is parsed on demand by ParseStatement.
type File struct {
	// Text is the normalized source, with the original line numbering. Spans refer to it.
	Text       string
	Statements []*Statement
	// Diagnostics are the syntax errors in the statements parsed so far.
	Diagnostics []Diagnostic
	// FailureCount counts failed parse attempts. Error recovery stops once it exceeds MaxFailures.
	FailureCount int
	// firstError is the earliest error found so far for which Python rejects the file, or nil.
	firstError *Error
	// base is the offset that Relocate added to each span.
	base       int
	lineStarts []int
	parser     Parser
}

// Diagnostic is a syntax error that was repaired or skipped.
type Diagnostic struct {
	At      Span
	Message message.Message
	// IsInvalidLiteral is set for a number such as 01.
	IsInvalidLiteral bool
}

// MaxBlockDepth bounds the nesting of statements, as Python does.
const MaxBlockDepth = 100

// MaxFailures bounds the time spent on error recovery in a large text that is not Python.
const MaxFailures = 1000

// SplitStatements splits text into nested, unparsed statements. It fails only if blocks nest deeper than MaxBlockDepth.
func SplitStatements(text string) (*File, *message.FieldError) {
	f := &File{Text: NormalizeLineBreaks(strings.TrimPrefix(text, "\uFEFF"))}
	tokens := Tokenize(f.Text, 0, Python, "")
	if f.normalizeTypography(tokens) {
		tokens = Tokenize(f.Text, 0, Python, "")
	}
	for position := 0; position >= 0; {
		f.lineStarts = append(f.lineStarts, position)
		position = indexFrom(f.Text, position, '\n')
		if position >= 0 {
			position++
		}
	}
	tokens = slices.DeleteFunc(tokens, func(t Token) bool { return t.Kind == Newline || t.Kind == End })
	return f, f.buildBlocks(tokens)
}

func indexFrom(text string, from int, b byte) int {
	if position := strings.IndexByte(text[from:], b); position >= 0 {
		return from + position
	}
	return -1
}

// FindLine returns the 1-based line number of the start of a span.
func (f *File) FindLine(position Span) int {
	line, _ := slices.BinarySearch(f.lineStarts, position.Start-f.base+1)
	return line
}

// GetText returns the source text of a span.
func (f *File) GetText(position Span) string {
	return f.Text[position.Start-f.base : max(position.Start, position.End)-f.base]
}

func (f *File) addDiagnostic(position Span, m message.Message) {
	f.Diagnostics = append(f.Diagnostics, Diagnostic{At: position, Message: m})
}

// normalizeTypography applies NormalizeTypography to each line from its first typographic character outside a string.
// It reports whether f.Text changed.
func (f *File) normalizeTypography(tokens []Token) bool {
	var normalized strings.Builder
	offset := 0
	for _, token := range tokens {
		if token.Kind != Invalid || token.Span.Start < offset || token.Text[0] < 0x80 ||
			NormalizeTypography(token.Text) == token.Text {
			continue
		}
		normalized.WriteString(f.Text[offset:token.Span.Start])
		if offset == 0 {
			f.addDiagnostic(Span{Start: normalized.Len()}, message.New("dagfile.typographic", "found", token.Text))
			f.recordError(token.Span, "python.unexpected", "found", token.Text)
		}
		rest, _, _ := strings.Cut(f.Text[token.Span.Start:], "\n")
		normalized.WriteString(strings.TrimSpace(NormalizeTypography(rest)))
		offset = token.Span.Start + len(rest)
	}
	if offset > 0 {
		f.Text = normalized.String() + f.Text[offset:]
	}
	return offset > 0
}

// classifyBracket returns 1 for an opening bracket, -1 for a closing one and 0 for any other token, and the text of the
// closing bracket.
func classifyBracket(t *Token) (int, string) {
	if t.Kind == Operator {
		switch t.Text[0] {
		case '(':
			return 1, ")"
		case '[':
			return 1, "]"
		case '{':
			return 1, "}"
		case ')', ']', '}':
			return -1, t.Text
		}
	}
	return 0, ""
}

// findUnmatchedBrackets reports for each of tokens whether it is an unmatched bracket.
func findUnmatchedBrackets(tokens []Token) []bool {
	unmatched := make([]bool, len(tokens))
	var open []int
	for i := range tokens {
		depthChange, closer := classifyBracket(&tokens[i])
		unmatched[i] = depthChange != 0
		if depthChange > 0 {
			open = append(open, i)
		}
		for stackIndex := len(open) - 1; depthChange < 0 && stackIndex >= max(len(open)-3, 0); stackIndex-- {
			if _, expected := classifyBracket(&tokens[open[stackIndex]]); expected == closer {
				unmatched[i], unmatched[open[stackIndex]], open = false, false, open[:stackIndex]
				break
			}
		}
	}
	return unmatched
}

// measureIndent returns the column of tokens[i] if it starts a line, or else -1.
func (f *File) measureIndent(tokens []Token, i int) int {
	from := 0
	if i > 0 {
		from = tokens[i-1].Span.End
	}
	gap := f.Text[min(from, tokens[i].Span.Start):tokens[i].Span.Start]
	last := strings.LastIndexByte(gap, '\n')
	if i > 0 && (last < 0 || strings.HasSuffix(gap[:last], "\\") && !strings.Contains(gap, "#")) {
		return -1
	}
	column := 0
	for _, r := range gap[last+1:] {
		column++
		if r == '\t' {
			column = (column + 7) / 8 * 8
		}
	}
	return column
}

// readLogicalLine returns the tokens of the logical line at index start, with balanced brackets, and the index of the
// next line.
func (f *File) readLogicalLine(tokens []Token, unmatched []bool, start int) ([]Token, int) {
	indent, depth, end := f.measureIndent(tokens, start), 0, start
	hasUnmatched, unclosed := false, false
	for ; end < len(tokens); end++ {
		if end > start && depth == 0 {
			column := f.measureIndent(tokens, end)
			if column >= 0 && (!unclosed || column <= indent && !isContinuationLine(tokens, end)) {
				break
			}
		}
		if depthChange, _ := classifyBracket(&tokens[end]); unmatched[end] {
			hasUnmatched, unclosed = true, unclosed || depthChange > 0
		} else {
			depth += depthChange
		}
	}
	if !hasUnmatched {
		return tokens[start:end], end
	}
	return f.balanceBrackets(tokens[start:end], unmatched[start:end]), end
}

// isContinuationLine reports whether the line at tokens[i] is another item inside an unclosed bracket.
func isContinuationLine(tokens []Token, i int) bool {
	depthChange, _ := classifyBracket(&tokens[i-1])
	return (depthChange > 0 || tokens[i-1].Text == ",") && (isEllipsis(tokens[i]) || startsWithKey(tokens[i:]) &&
		(tokens[i].Kind == String || tokens[i].Span.End == tokens[i+1].Span.Start))
}

// balanceBrackets removes unmatched closing brackets, and closes unmatched opening brackets.
func (f *File) balanceBrackets(tokens []Token, unmatched []bool) []Token {
	var line []Token
	var open []int
	closeUnmatched := func(position int) {
		for ; len(open) > 0 && unmatched[open[len(open)-1]]; open = open[:len(open)-1] {
			opener := &tokens[open[len(open)-1]]
			_, closer := classifyBracket(opener)
			f.addDiagnostic(opener.Span, message.New("dagfile.unclosed", "found", opener.Text))
			f.recordError(opener.Span, "python.expected_at_end", "expected", closer)
			line = append(line, newSyntheticToken(closer, position))
		}
	}
	for i, token := range tokens {
		switch depthChange, _ := classifyBracket(&token); {
		case depthChange > 0:
			open = append(open, i)
		case depthChange < 0 && unmatched[i]:
			f.recordError(token.Span, "python.unexpected", "found", token.Text)
			continue
		case depthChange < 0:
			closeUnmatched(token.Span.Start)
			open = open[:max(len(open)-1, 0)]
		}
		line = append(line, token)
	}
	closeUnmatched(tokens[len(tokens)-1].Span.End)
	return line
}

// newSyntheticToken returns an Operator token with an empty span.
func newSyntheticToken(text string, position int) Token {
	return Token{Kind: Operator, Text: text, Span: Span{Start: position, End: position}}
}

// findTopLevelToken returns the index of the first token outside brackets that equals text, or len(tokens).
func findTopLevelToken(tokens []Token, text string) int {
	depth := 0
	for i := range tokens {
		if depth == 0 && tokens[i].Text == text {
			return i
		}
		depthChange, _ := classifyBracket(&tokens[i])
		depth += depthChange
	}
	return len(tokens)
}

var blockKeywords = strings.Fields("if elif else for while try except finally with def class async")

// buildBlocks builds f.Statements. Each line belongs to the nearest preceding block header with a smaller indent.
func (f *File) buildBlocks(tokens []Token) *message.FieldError {
	root := &Statement{indent: -2}
	headers, unmatched := []*Statement{root}, findUnmatchedBrackets(tokens)
	for index := 0; index < len(tokens); {
		indent := f.measureIndent(tokens, index)
		var line []Token
		line, index = f.readLogicalLine(tokens, unmatched, index)
		if len(line) == 0 {
			continue
		}
		parent := headers[len(headers)-1]
		if len(parent.Body) == 0 && indent <= parent.indent {
			f.recordError(line[0].Span, "dagfile.bad_indentation")
		}
		if parent.Keyword == "with" && len(parent.Body) == 0 && indent <= parent.indent {
			parent.indent = indent - 1 // The body is not indented.
			f.addDiagnostic(line[0].Span, message.New("dagfile.unindented"))
		}
		for ; parent.indent >= indent; parent = headers[len(headers)-1] {
			headers = headers[:len(headers)-1]
		}
		if len(parent.Body) == 0 && parent != root {
			parent.bodyIndent = indent
		} else if indent != parent.bodyIndent {
			f.recordError(line[0].Span, "dagfile.bad_indentation")
		}
		first := line[0].Text
		if slices.Contains(blockKeywords, first) || parent.Keyword == "match" ||
			first == "match" && line[len(line)-1].Text == ":" {
			colon := findTopLevelToken(line, ":")
			header := &Statement{Keyword: first, tokens: line[:colon], indent: indent}
			parent.Body = append(parent.Body, header)
			if colon == len(line) {
				f.recordError(line[colon-1].Span, "python.expected_at_end", "expected", ":")
			}
			if colon >= len(line)-1 {
				headers = append(headers, header)
			}
			if len(headers) > MaxBlockDepth {
				return message.NewFieldError(
					"dagfile.limit.blocks", "limit", MaxBlockDepth, "line", f.FindLine(line[0].Span),
				)
			}
			parent, line = header, line[min(colon+1, len(line)):]
		}
		for len(line) > 0 {
			end := findTopLevelToken(line, ";")
			if end > 0 {
				parent.Body = append(parent.Body, &Statement{tokens: line[:end]})
			}
			line = line[min(end+1, len(line)):]
		}
	}
	if last := headers[len(headers)-1]; last != root && len(last.Body) == 0 {
		f.recordError(last.Span(), "dagfile.bad_indentation")
	}
	f.Statements = root.Body
	return nil
}
