package syntax

import "github.com/dagtime/dagtime/engine/internal/message"

// Parser parses expressions from tokens. Its methods panic with an *Error, which Try recovers and returns.
type Parser struct {
	source  string
	dialect Dialect
	tokens  []Token
	index   int
	depth   int
}

// NewParser returns a Parser for the tokens that Tokenize returns for the same arguments.
func NewParser(source string, from int, dialect Dialect, closer string) *Parser {
	return &Parser{source: source, dialect: dialect, tokens: Tokenize(source, from, dialect, closer)}
}

// Parse parses source as one expression.
func Parse(source string, dialect Dialect) (node *Node, err *Error) {
	p := NewParser(source, 0, dialect, "")
	err = p.Try(func() {
		node = p.ParseTuple(p.ParseExpression)
		p.ExpectEnd()
	})
	return node, err
}

// Try calls parse and returns the Error that it panicked with, or nil. The parser remains usable.
func (p *Parser) Try(parse func()) (err *Error) {
	depth := p.depth
	defer func() {
		if recovered := recover(); recovered != nil {
			var ok bool
			err, ok = recovered.(*Error)
			if !ok {
				panic(recovered)
			}
			p.depth = depth
		}
	}()
	parse()
	return nil
}

// Restart tokenizes the source again from the offset from, such as the start of the next Jinja tag.
func (p *Parser) Restart(from int, closer string) {
	p.tokens, p.index = Tokenize(p.source, from, p.dialect, closer), 0
}

// Peek returns the next token without consuming it.
func (p *Parser) Peek() *Token { return &p.tokens[p.index] }

// Next consumes and returns the next token. It does not advance past End.
func (p *Parser) Next() *Token {
	token := p.Peek()
	p.index = min(p.index+1, len(p.tokens)-1)
	return token
}

// At reports whether the next token equals text.
func (p *Parser) At(text string) bool { return p.tokens[p.index].Text == text }

func (p *Parser) isSecondToken(text string) bool {
	return p.index+1 < len(p.tokens) && p.tokens[p.index+1].Text == text
}

// Accept consumes the next token if it equals text, and reports whether it did.
func (p *Parser) Accept(text string) bool {
	found := p.At(text)
	if found {
		p.Next()
	}
	return found
}

// Expect consumes the next token, and fails unless it equals text.
func (p *Parser) Expect(text string) {
	switch token := p.Peek(); {
	case p.Accept(text):
	case token.Text == "":
		p.Fail(token.Span, "python.expected_at_end", "expected", text)
	case token.Kind == Invalid:
		p.FailUnexpected()
	default:
		p.Fail(token.Span, "python.expected", "expected", text, "found", token.Text)
	}
}

// ExpectEnd fails unless only Newline tokens remain.
func (p *Parser) ExpectEnd() {
	for p.Peek().Kind == Newline {
		p.Next()
	}
	if p.Peek().Kind != End {
		p.FailUnexpected()
	}
}

// ExpectWord consumes and returns the next token, and fails unless it is a Word.
func (p *Parser) ExpectWord() *Token {
	if p.Peek().Kind != Word {
		p.FailUnexpected()
	}
	return p.Next()
}

// Fail panics with an *Error that has the message id.
func (p *Parser) Fail(position Span, id string, namesAndValues ...any) {
	panic(&Error{Span: position, Message: message.New(id, namesAndValues...)})
}

// FailUnexpected fails at the next token.
func (p *Parser) FailUnexpected() {
	token := p.Peek()
	switch {
	case token.Text == "":
		p.Fail(token.Span, "python.unexpected_end")
	case token.Kind == Invalid && token.Text[0] < 0x80 && len(token.Text) > 1 || token.Text == "'" || token.Text == `"`:
		p.Fail(Span{token.Span.Start, token.Span.Start + 1}, "python.unclosed_string")
	case token.Text == "‘" || token.Text == "’" || token.Text == "“" || token.Text == "”":
		p.Fail(token.Span, "python.curly_quote", "found", token.Text)
	}
	p.Fail(token.Span, "python.unexpected", "found", token.Text)
}

// Enter increments the nesting depth, and fails if it exceeds MaxNesting.
func (p *Parser) Enter() {
	p.depth++
	p.checkDepth(p.depth)
}

// Leave decrements the nesting depth.
func (p *Parser) Leave() { p.depth-- }

func (p *Parser) checkDepth(depth int) {
	if depth > MaxNesting+1 {
		panic(
			&Error{
				Span: p.Peek().Span, Message: message.New("python.limit.nesting", "limit", MaxNesting), IsLimit: true,
			},
		)
	}
}

// newNode returns a node that spans from the offset start to the end of the last consumed token.
func (p *Parser) newNode(kind Kind, start int, children ...*Node) *Node {
	n := &Node{Kind: kind, Span: Span{start, p.tokens[max(p.index-1, 0)].Span.End}, Children: children}
	for _, child := range children {
		if child != nil {
			n.height = max(n.height, child.height+1)
		}
	}
	p.checkDepth(int(n.height))
	return n
}

func (p *Parser) newNamedNode(kind Kind, start int, name *Token, children ...*Node) *Node {
	n := p.newNode(kind, start, children...)
	n.Text, n.TextSpan = name.Text, name.Span
	return n
}

func (p *Parser) newConstant(start int, value any) *Node {
	n := p.newNode(Constant, start)
	n.Value = value
	return n
}

func (p *Parser) peekOffset() int { return p.Peek().Span.Start }

// LoadTokens resets p to parse tokens, a subset of the Python tokens of source.
func (p *Parser) LoadTokens(source string, tokens []Token) {
	end := Token{}
	if len(tokens) > 0 {
		position := tokens[len(tokens)-1].Span.End
		end.Span = Span{position, position}
	}
	*p = Parser{source: source, tokens: append(append(p.tokens[:0], tokens...), end)}
}
