package syntax

import (
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"
)

// parseStrings parses adjacent String tokens as one literal.
func (p *Parser) parseStrings() *Node {
	start := p.Peek().Span.Start
	parts := make([]*Node, 0, 1)
	for p.Peek().Kind == String {
		token := p.Next()
		open := strings.IndexAny(token.Text, `"'`)
		prefix, quote := strings.ToLower(token.Text[:open]), p.dialect.getQuote(token.Text[open:])
		body := Span{token.Span.Start + open + len(quote), token.Span.End - len(quote)}
		raw := strings.Contains(prefix, "r")
		switch {
		case strings.ContainsAny(prefix, "bt"):
			parts = append(parts, &Node{Kind: Opaque, Span: body})
		case strings.Contains(prefix, "f"):
			parts = append(parts, p.parseFString(body, raw)...)
		default:
			parts = append(parts, p.decodeString(p.source[body.Start:body.End], body, raw))
		}
	}
	if len(parts) == 1 && parts[0].Kind == Constant {
		parts[0].Span = Span{start, p.tokens[p.index-1].Span.End}
		return parts[0]
	}
	var joined strings.Builder
	for _, part := range parts {
		if part.Kind != Constant {
			return p.newNode(Concat, start, parts...)
		}
		text, _ := part.Value.(string)
		joined.WriteString(text)
	}
	return p.newConstant(start, joined.String())
}

// decodeString decodes the escapes in a string literal's body. An unrecognized escape keeps its backslash.
func (p *Parser) decodeString(rest string, position Span, raw bool) *Node {
	rest = NormalizeLineBreaks(rest)
	var text []byte
	for !raw {
		slash := strings.IndexByte(rest, '\\')
		if slash < 0 || slash == len(rest)-1 {
			break
		}
		text, rest = append(text, rest[:slash]...), rest[slash+1:]
		length := 1
		switch escapeIndex := strings.IndexByte(`abfnrtv\'"`, rest[0]); {
		case escapeIndex >= 0:
			text = append(text, "\a\b\f\n\r\t\v\\'\""[escapeIndex])
		case rest[0] == '\n':
		case isOneOf(rest, 0, "01234567"):
			for length < 3 && isOneOf(rest, length, "01234567") {
				length++
			}
			code, _ := strconv.ParseUint(rest[:length], 8, 16)
			text = utf8.AppendRune(text, rune(code))
		case isOneOf(rest, 0, "xuU"):
			length += 2 << strings.IndexByte("xuU", rest[0])
			code, err := strconv.ParseUint(rest[1:min(length, len(rest))], 16, 31)
			if err != nil || length > len(rest) || code > utf8.MaxRune {
				p.Fail(position, "python.bad_escape", "escape", `\`+rest[:1])
			}
			if !utf8.ValidRune(rune(code)) {
				return &Node{Kind: Opaque, Span: position}
			}
			text = utf8.AppendRune(text, rune(code))
		case rest[0] == 'N':
			return &Node{Kind: Opaque, Span: position}
		default:
			text = append(text, '\\', rest[0])
		}
		rest = rest[length:]
	}
	return &Node{Kind: Constant, Span: position, Value: string(text) + rest}
}

// parseFString splits the body of an f-string, or a format spec inside one, into Constant and Field nodes.
func (p *Parser) parseFString(body Span, raw bool) []*Node {
	p.Enter()
	defer p.Leave()
	var parts []*Node
	for position := body.Start; position < body.End; {
		rest := p.source[position:body.End]
		length := strings.IndexAny(rest, "{}")
		switch {
		case length < 0:
			return append(parts, p.decodeString(rest, body, raw))
		case !raw && strings.HasSuffix(rest[:length], `\N`) && !strings.HasSuffix(rest[:length], `\\N`):
			name, _, _ := strings.Cut(rest, "}")
			parts, position = append(parts, &Node{Kind: Opaque, Span: body}), position+len(name)+1
		case isOneOf(rest, length+1, rest[length:length+1]):
			parts, position = append(parts, p.decodeString(rest[:length+1], body, raw)), position+length+2
		case rest[length] == '}':
			p.Fail(body, "python.unexpected", "found", "}")
		default:
			parts = append(parts, p.decodeString(rest[:length], body, raw))
			fields := p.parseField(Span{position + length + 1, body.End}, raw)
			parts, position = append(parts, fields...), fields[len(fields)-1].Span.End
		}
	}
	return parts
}

// parseField parses {value=!r:format}. span starts after the opening brace. With =, the first node is a Constant.
func (p *Parser) parseField(span Span, raw bool) []*Node {
	end := p.findFieldDelimiter(span, "!:}")
	inner := NewParser(p.source[:end], span.Start, Python, "")
	inner.tokens = slices.DeleteFunc(inner.tokens, func(t Token) bool { return t.Kind == Newline })
	inner.depth = p.depth
	value, conversion, parts := inner.ParseTuple(inner.ParseExpression), "", []*Node(nil)
	isSelfDocumenting := inner.Accept("=")
	if isSelfDocumenting {
		parts = append(parts, p.decodeString(p.source[span.Start:end], span, true))
	}
	inner.ExpectEnd()
	if p.source[end] == '!' {
		stop := p.findFieldDelimiter(Span{end + 1, span.End}, ":}")
		conversion, end = p.source[end+1:stop], stop
	}
	var format *Node
	if p.source[end] == ':' {
		stop := p.findFieldDelimiter(Span{end + 1, span.End}, "}")
		format, end = p.newNode(Concat, end, p.parseFString(Span{end + 1, stop}, raw)...), stop
	} else if isSelfDocumenting && conversion == "" {
		conversion = "r"
	}
	field := p.newNode(Field, span.Start-1, value, format)
	field.Text, field.Span.End = conversion, end+1
	return append(parts, field)
}

// findFieldDelimiter returns the offset of the first of delimiters in span that is outside brackets and string
// literals.
func (p *Parser) findFieldDelimiter(span Span, delimiters string) int {
	depth, source := 0, p.source[:span.End]
	for position := span.Start; position < span.End; position++ {
		switch {
		case depth == 0 && isOneOf(source, position, delimiters) && !strings.HasPrefix(source[position:], "!="):
			return position
		case delimiters != "}" && isOneOf(source, position, `"'`):
			position += 1 + strings.IndexByte(source[position+1:], source[position])
		case isOneOf(source, position, "([{"):
			depth++
		case isOneOf(source, position, ")]}"):
			depth--
		}
	}
	p.Fail(span, "python.expected_at_end", "expected", "}")
	return 0
}
