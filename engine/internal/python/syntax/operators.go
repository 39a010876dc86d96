package syntax

import (
	"slices"
	"strings"
)

// binaryLevels lists the left-associative operators in order of increasing precedence.
var binaryLevels = [...][][]string{
	Python:  {{"|"}, {"^"}, {"&"}, {"<<", ">>"}, {"+", "-"}, {"*", "/", "//", "%", "@"}},
	Jinja:   {{"+", "-"}, {"~"}, {"*", "/", "//", "%"}, {"**"}},
	Lenient: {{"+", "-", "&", "|", "*"}},
}

var comparisons = strings.Fields("== != < <= > >= in")

// ParseExpression parses one expression, excluding an unparenthesized tuple.
func (p *Parser) ParseExpression() *Node {
	p.Enter()
	defer p.Leave()
	if p.dialect == Lenient {
		return p.parseBinary(0)
	}
	start := p.peekOffset()
	if p.dialect == Python {
		if p.Accept("lambda") {
			return p.parseLambda(start)
		}
		if p.Accept("yield") { // As a statement it is parsed by Statement.parse.
			p.Accept("from")
			if !p.atTupleEnd() {
				p.ParseTuple(p.ParseExpression)
			}
			return p.newNode(Opaque, start)
		}
		if p.Peek().Kind == Word && p.isSecondToken(":=") {
			name := p.Next()
			p.Next()
			return p.newNamedNode(Walrus, start, name, p.ParseExpression())
		}
	}
	if p.atSingleOperand() {
		return p.parsePrimary()
	}
	n := p.ParseDisjunction()
	for p.Accept("if") {
		test, otherwise := p.ParseDisjunction(), (*Node)(nil)
		if p.dialect == Python || p.At("else") {
			p.Expect("else")
			otherwise = p.ParseExpression()
		}
		n = p.newNode(Conditional, start, n, test, otherwise)
	}
	return n
}

// atSingleOperand reports whether the next expression is one token, which enables a fast path for most arguments.
func (p *Parser) atSingleOperand() bool {
	if kind := p.Peek().Kind; kind != Word && kind != String && kind != Number || p.At("not") {
		return false
	}
	switch p.tokens[p.index+1].Text {
	case "", ",", ")", "]", "}", ":", "=":
		return true
	}
	return false
}

// ParseDisjunction parses an expression that excludes a conditional, such as the iterable of a `for` clause.
func (p *Parser) ParseDisjunction() *Node {
	start, n := p.peekOffset(), p.parseConjunction()
	for p.Accept("or") {
		n = p.newNode(Or, start, n, p.parseConjunction())
	}
	return n
}

func (p *Parser) parseConjunction() *Node {
	start, n := p.peekOffset(), p.parseNegation()
	for p.Accept("and") {
		n = p.newNode(And, start, n, p.parseNegation())
	}
	return n
}

func (p *Parser) parseNegation() *Node {
	start := p.peekOffset()
	if !p.Accept("not") {
		return p.parseComparison()
	}
	p.Enter()
	defer p.Leave()
	return p.newNode(Not, start, p.parseNegation())
}

func (p *Parser) parseComparison() *Node {
	start, first := p.peekOffset(), p.parseBinary(0)
	var rest []*Node
	for {
		operator := *p.Peek()
		switch {
		case p.At("not") && p.isSecondToken("in"), p.dialect == Python && p.At("is") && p.isSecondToken("not"):
			p.Next()
			operator.Text += " " + p.Peek().Text
		case slices.Contains(comparisons, operator.Text), p.dialect == Python && p.At("is"):
		case rest == nil:
			return first
		default:
			return p.newNode(Compare, start, slices.Insert(rest, 0, first)...)
		}
		p.Next()
		rest = append(rest, p.newNamedNode(Comparison, operator.Span.Start, &operator, p.parseBinary(0)))
	}
}

// parseBinary parses the binary operators whose precedence is at least level.
func (p *Parser) parseBinary(level int) *Node {
	start, n := p.peekOffset(), p.parseUnary(true)
	levels := binaryLevels[p.dialect]
	for p.Peek().Kind == Operator {
		operator := p.Peek()
		precedence := slices.IndexFunc(
			levels, func(operators []string) bool { return slices.Contains(operators, operator.Text) },
		)
		if precedence < level {
			break
		}
		if operator.Text == "~" { // One node per chain keeps the tree height low.
			parts := []*Node{n}
			for p.Accept("~") {
				parts = append(parts, p.parseBinary(precedence+1))
			}
			n = p.newNode(Concat, start, parts...)
			continue
		}
		p.Next()
		n = p.newNamedNode(Binary, start, operator, n, p.parseBinary(precedence+1))
	}
	return n
}

// parseUnary parses an operand with optional signs. In Jinja a sign has higher precedence than a filter and than **.
func (p *Parser) parseUnary(withFilters bool) *Node {
	var n *Node
	start := p.peekOffset()
	switch {
	case p.At("-") || p.At("+") || p.dialect == Python && p.At("~"):
		p.Enter()
		sign := p.Next()
		n = p.newNamedNode(Unary, start, sign, p.parseUnary(false))
		p.Leave()
	case p.dialect == Python && p.Accept("await"):
		p.ParsePostfix()
		n = p.newNode(Opaque, start)
	default:
		n = p.ParsePostfix()
	}
	if p.dialect == Python && p.At("**") {
		p.Enter()
		defer p.Leave()
		operator := p.Next()
		return p.newNamedNode(Binary, start, operator, n, p.parseUnary(false))
	}
	for withFilters && p.dialect == Jinja {
		switch {
		case p.Accept("|"):
			n = p.ParseFilter(start, n)
		case p.Accept("is"):
			n = p.parseTest(start, n)
		case p.At("("):
			n = p.newNode(Call, start, p.parseArguments(n)...)
		default:
			return n
		}
	}
	return n
}

// ParseFilter parses the name and arguments of a Jinja filter applied to value, which starts at the offset start.
func (p *Parser) ParseFilter(start int, value *Node) *Node {
	name, children := p.parseDottedName(), []*Node{value}
	if p.At("(") {
		children = p.parseArguments(value)
	}
	return p.newNamedNode(Filter, start, name, children...)
}

func (p *Parser) parseTest(start int, value *Node) *Node {
	negated := p.Accept("not")
	name, children := p.parseDottedName(), []*Node{value}
	switch kind := p.Peek().Kind; {
	case p.At("("):
		children = p.parseArguments(value)
	case p.At("is"):
		p.FailUnexpected()
	case p.At("else"), p.At("or"), p.At("and"):
	case kind == Word, kind == String, kind == Number, p.At("["), p.At("{"):
		p.Enter()
		children = append(children, p.ParsePostfix())
		p.Leave()
	}
	n := p.newNamedNode(Test, start, name, children...)
	if negated {
		return p.newNode(Not, start, n)
	}
	return n
}

func (p *Parser) parseDottedName() *Token {
	name := *p.ExpectWord()
	for p.Accept(".") {
		name.Span.End = p.ExpectWord().Span.End
		name.Text = p.source[name.Span.Start:name.Span.End]
	}
	return &name
}
