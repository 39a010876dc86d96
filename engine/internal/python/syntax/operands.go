package syntax

import (
	"slices"
	"strings"
)

var pythonKeywords = strings.Fields(`and as assert async await break class continue def del elif else except finally for
	from global if import in is lambda nonlocal not or pass raise return try while with yield`)

// ParseTuple calls item once or, if commas follow, returns an unparenthesized tuple of its results.
func (p *Parser) ParseTuple(item func() *Node) *Node {
	start, first := p.peekOffset(), p.parseStarred(item)
	if !p.At(",") || p.dialect == Lenient {
		return first
	}
	items := []*Node{first}
	for p.Accept(",") && !p.atTupleEnd() {
		items = append(items, p.parseStarred(item))
	}
	return p.newNode(Tuple, start, items...)
}

func (p *Parser) atTupleEnd() bool {
	kind := p.Peek().Kind
	return kind == End || kind == Newline || p.At(")") || p.At("in") ||
		p.dialect == Python && (p.At("]") || p.At("=") || p.At(":") || p.At(";"))
}

func (p *Parser) parseStarred(item func() *Node) *Node {
	if start := p.peekOffset(); p.dialect == Python && p.Accept("*") {
		return p.newNode(Star, start, item())
	}
	return item()
}

// ParsePostfix parses an operand with its attributes, subscripts and calls, or an assignment target.
func (p *Parser) ParsePostfix() *Node {
	start, n := p.peekOffset(), p.parsePrimary()
	for {
		switch {
		case p.At("("):
			n = p.newNode(Call, start, p.parseArguments(n)...)
		case p.Accept("["):
			key := p.parseSubscripts()
			p.Expect("]")
			n = p.newNode(Item, start, n, key)
		case !p.Accept("."):
			return n
		case p.dialect == Jinja && p.Peek().Kind == Number:
			n = p.newNode(Item, start, n, p.parsePrimary())
		default:
			n = p.newNamedNode(Attribute, start, p.ExpectWord(), n)
		}
	}
}

// parseSubscripts is ParseTuple for a subscript, where an item may start with a colon.
func (p *Parser) parseSubscripts() *Node {
	start, key := p.peekOffset(), p.ParseTuple(p.parseSubscript)
	for p.dialect == Python && p.At(":") && p.tokens[p.index-1].Text == "," {
		p.ParseTuple(p.parseSubscript)
		key = p.newNode(Opaque, start)
	}
	return key
}

func (p *Parser) parseSubscript() *Node {
	start, bounds := p.peekOffset(), make([]*Node, 3)
	if !p.At(":") {
		bounds[0] = p.ParseExpression()
		if !p.At(":") {
			return bounds[0]
		}
	}
	for i := 1; i < 3 && p.Accept(":"); i++ {
		if !p.At(":") && !p.At("]") && !p.At(",") {
			bounds[i] = p.ParseExpression()
		}
	}
	return p.newNode(Slice, start, bounds...)
}

func (p *Parser) parsePrimary() *Node {
	token, start := p.Peek(), p.peekOffset()
	switch {
	case p.dialect == Lenient && (token.Kind == String || token.Kind == Number):
		return p.parseLenientLiteral()
	case token.Kind == String:
		return p.parseStrings()
	case token.Kind == Word:
		return p.parseName()
	case token.Kind == Number:
		value, valid := parseNumber(token.Text)
		if !valid {
			p.Fail(token.Span, "python.bad_number", "found", token.Text)
		}
		p.Next()
		if value == nil {
			return p.newNode(Opaque, start)
		}
		return p.newConstant(start, value)
	case p.Accept("..."):
		return p.newNode(Opaque, start)
	case p.Accept("("):
		return p.parseDisplay(Tuple, token, ")")
	case p.Accept("["):
		return p.parseDisplay(List, token, "]")
	case p.dialect == Jinja && p.At("{") && p.isSecondToken("{"):
		p.Fail(Span{start, start + 2}, "template.nested_braces")
	case p.Accept("{"):
		return p.parseDisplay(Dict, token, "}")
	}
	p.FailUnexpected()
	return nil
}

func (p *Parser) parseName() *Node {
	if p.dialect == Python && slices.Contains(pythonKeywords, p.Peek().Text) {
		p.FailUnexpected()
	}
	token, jinja := p.Next(), p.dialect == Jinja
	switch text := token.Text; {
	case p.dialect == Lenient:
	case text == "True", text == "False", jinja && (text == "true" || text == "false"):
		return p.newConstant(token.Span.Start, len(text) == len("true"))
	case text == "None", jinja && text == "none":
		return p.newConstant(token.Span.Start, nil)
	}
	return p.newNamedNode(Name, token.Span.Start, token)
}

// parseDisplay parses a tuple, list, set, dict or comprehension whose opener has been consumed.
func (p *Parser) parseDisplay(kind Kind, opener *Token, closer string) *Node {
	start, items, comma := opener.Span.Start, []*Node(nil), false
	for !p.At(closer) {
		item := p.parseDisplayItem(kind)
		if kind == Dict && len(items) == 0 && item.Kind != Pair && item.Kind != DoubleStar {
			kind = Set
		}
		if len(items) == 0 && p.atComprehension() {
			clauses := p.parseClauses(item)
			p.Expect(closer)
			return p.newNamedNode(Comprehension, start, opener, clauses...)
		}
		if kind == Dict && item.Kind != Pair && item.Kind != DoubleStar {
			p.Expect(":")
		}
		items = append(items, item)
		comma = p.Accept(",")
		if !comma {
			break
		}
	}
	p.Expect(closer)
	if kind == Tuple && len(items) == 1 && !comma {
		items[0].Span = p.newNode(Tuple, start).Span
		return items[0]
	}
	return p.newNode(kind, start, items...)
}

func (p *Parser) parseDisplayItem(kind Kind) *Node {
	start := p.peekOffset()
	if kind == Tuple && p.dialect == Lenient {
		return p.parseLenientArgument()
	}
	if kind == Dict && p.dialect == Python && p.Accept("**") {
		return p.newNode(DoubleStar, start, p.ParseExpression())
	}
	item := p.parseStarred(p.ParseExpression)
	if kind == Dict && (p.dialect == Jinja || p.At(":")) {
		p.Expect(":")
		return p.newNode(Pair, start, item, p.ParseExpression())
	}
	return item
}

func (p *Parser) atComprehension() bool { return p.dialect == Python && (p.At("for") || p.At("async")) }

// parseClauses parses the `for` and `if` clauses of a comprehension, and returns element followed by them.
func (p *Parser) parseClauses(element *Node) []*Node {
	p.Enter()
	defer p.Leave()
	children := []*Node{element}
	for start := p.peekOffset(); p.atComprehension(); start = p.peekOffset() {
		p.Accept("async")
		p.Expect("for")
		parts := []*Node{p.ParseTuple(p.ParsePostfix)}
		p.Expect("in")
		parts = append(parts, p.ParseDisjunction())
		for p.Accept("if") {
			parts = append(parts, p.ParseDisjunction())
		}
		children = append(children, p.newNode(For, start, parts...))
	}
	return children
}

// parseArguments parses a parenthesized argument list, and returns first followed by the arguments.
func (p *Parser) parseArguments(first *Node) []*Node {
	p.Expect("(")
	children, keywords := append(make([]*Node, 0, 4), first), map[string]bool{}
	for !p.At(")") {
		argument := p.parseArgument()
		switch {
		case p.dialect == Lenient, argument.Kind == Star:
		case argument.Kind == Keyword && keywords[argument.Text]:
			p.Fail(argument.TextSpan, "python.repeated_argument", "name", argument.Text)
		case argument.Kind == Keyword, argument.Kind == DoubleStar:
			keywords[argument.Text] = true
		case len(keywords) > 0:
			p.Fail(argument.Span, "python.positional_after_keyword")
		}
		children = append(children, argument)
		if !p.Accept(",") {
			break
		}
	}
	p.Expect(")")
	return children
}

func (p *Parser) parseArgument() *Node {
	start := p.peekOffset()
	switch {
	case p.dialect == Lenient:
		return p.parseLenientArgument()
	case p.Accept("*"):
		return p.newNode(Star, start, p.ParseExpression())
	case p.Accept("**"):
		return p.newNode(DoubleStar, start, p.ParseExpression())
	case p.Peek().Kind == Word && p.isSecondToken("="):
		name := p.Next()
		p.Next()
		return p.newNamedNode(Keyword, start, name, p.ParseExpression())
	}
	n := p.ParseExpression()
	if p.atComprehension() {
		return p.newNamedNode(Comprehension, start, &Token{Text: "("}, p.parseClauses(n)...)
	}
	return n
}

// ParseParameters parses the parameters of a lambda or a Jinja macro, and consumes closer.
func (p *Parser) ParseParameters(closer string) []*Node {
	var parameters []*Node
	isKeywordOnly := false
	for !p.At(closer) {
		start, kind := p.peekOffset(), Keyword
		if p.dialect == Python && p.Accept("*") {
			kind = Star
		} else if p.dialect == Python && p.Accept("**") {
			kind = DoubleStar
		}
		isKeywordOnly = isKeywordOnly || kind == Star
		if p.dialect == Python && (kind == Star && p.Accept(",") || p.Accept("/")) { // A separator.
			p.Accept(",")
			continue
		}
		name, defaultValue := p.ExpectWord(), (*Node)(nil)
		if p.Accept("=") {
			defaultValue = p.ParseExpression()
		} else if last := len(parameters) - 1; kind == Keyword && !isKeywordOnly && last >= 0 &&
			parameters[last].Children[0] != nil {
			p.Fail(name.Span, "python.positional_after_keyword")
		}
		parameters = append(parameters, p.newNamedNode(kind, start, name, defaultValue))
		if !p.Accept(",") {
			break
		}
	}
	p.Expect(closer)
	return parameters
}

func (p *Parser) parseLambda(start int) *Node {
	parameters := p.ParseParameters(":")
	return p.newNode(Lambda, start, append([]*Node{p.ParseExpression()}, parameters...)...)
}
