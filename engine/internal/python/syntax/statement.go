package syntax

import (
	"slices"
	"strings"
)

// Statement is a simple statement, or one clause of a compound one: an `else` follows its `if` in the same block.
type Statement struct {
	// Keyword is set by SplitStatements for a clause, and by ParseStatement otherwise: the first word, "@", "=" for an
	// assignment, an augmented operator such as "+=", ":" for an annotation, DictEntry, Unparsable, or "" for an
	// expression.
	Keyword string
	Body    []*Statement
	// Name is the name of a function or a class, the module of a `from` import, or the target of an `except`.
	Name string
	// Targets are the targets of an assignment or a `del`. A `with` has one, possibly nil, for each of Values.
	Targets []*Node
	// Values are the expression, a function's parameters as in a Lambda, or a class's bases.
	Values []*Node
	// Annotation is the type of an annotated target, or nil.
	Annotation *Node
	// Names are the names imported, or declared global or nonlocal.
	Names []Alias

	tokens             []Token
	indent, bodyIndent int
	isParsed           bool
}

// Pseudo-keywords for lines that are not Python statements.
const (
	// DictEntry is `'key': value,` outside any dict. Its target is the key.
	DictEntry = "entry"
	// Unparsable is a line with a syntax error. If it may be an assignment, its target is its first name.
	Unparsable = "unreadable"
)

// Alias is `Name as As`.
type Alias struct {
	Name, As string
	At       Span
}

// Span returns the span of s, excluding its body.
func (s *Statement) Span() Span { return getTokenSpan(s.tokens) }

func getTokenSpan(tokens []Token) Span {
	if len(tokens) == 0 {
		return Span{}
	}
	return Span{Start: tokens[0].Span.Start, End: tokens[len(tokens)-1].Span.End}
}

// ParseStatement parses s in place on the first call, and returns s.
func (f *File) ParseStatement(s *Statement) *Statement {
	if s.isParsed {
		return s
	}
	s.isParsed = true
	unparsed := *s
	err := f.tryParse(s.tokens, s.parse)
	if err == nil {
		return s
	}
	diagnosticCount := len(f.Diagnostics)
	*s = unparsed
	if !err.IsLimit {
		f.keepFirstError(err)
		if repaired := f.repairStatement(s); len(repaired) == 0 || f.tryParse(repaired, s.parse) == nil {
			if len(repaired) == 0 {
				s.Keyword = "pass"
			}
			return s
		}
	}
	*s, f.Diagnostics = unparsed, f.Diagnostics[:diagnosticCount]
	f.addDiagnostic(s.Span(), describeSyntaxError(err))
	s.Keyword = Unparsable
	if len(s.tokens) > 1 && s.tokens[0].Kind == Word &&
		findTopLevelToken(s.tokens, "=") < len(s.tokens) {
		s.Targets = []*Node{{Kind: Name, Text: s.tokens[0].Text, Span: s.tokens[0].Span}}
	}
	return s
}

// tryParse parses all of tokens with read.
func (f *File) tryParse(tokens []Token, read func(*Parser)) *Error {
	p := &f.parser
	p.LoadTokens(f.Text, tokens)
	err := p.Try(func() {
		read(p)
		p.ExpectEnd()
	})
	if err != nil {
		f.FailureCount++
	}
	return err
}

func isAtEnd(p *Parser) bool { return p.Peek().Kind == End }

func skipToEnd(p *Parser) {
	for !isAtEnd(p) {
		p.Next()
	}
}

var simpleKeywords = strings.Fields(
	"import from return raise pass break continue global nonlocal del assert yield await @",
)

func (s *Statement) parse(p *Parser) {
	if s.Keyword == "" && !slices.Contains(simpleKeywords, p.Peek().Text) {
		s.parseAssignment(p)
		return
	}
	s.Keyword = p.Next().Text
	switch s.Keyword {
	case "if", "elif", "while", "match", "@", "return", "yield":
		if p.Accept("from") {
			s.Name = "from"
		}
		if !isAtEnd(p) || s.Keyword != "return" && s.Keyword != "yield" {
			s.Values = []*Node{p.ParseTuple(p.ParseExpression)}
		}
	case "case": // Only value and capture patterns are supported. Any other pattern leaves Values nil.
		var pattern *Node
		if p.Try(func() { pattern = p.ParseDisjunction() }) == nil && isAtEnd(p) {
			s.Values = []*Node{pattern}
		}
		skipToEnd(p)
	case "raise", "assert", "except":
		s.parseOptionalOperand(p)
	case "for":
		s.Targets = []*Node{p.ParseTuple(p.ParsePostfix)}
		p.Expect("in")
		s.Values = []*Node{p.ParseTuple(p.ParseExpression)}
	case "del":
		s.Targets = []*Node{p.ParseTuple(p.ParsePostfix)}
	case "with":
		s.parseWith(p)
	case "async":
		if p.Accept("def") {
			s.Keyword = "def"
			s.parseFunction(p)
		}
		skipToEnd(p)
	case "def":
		s.parseFunction(p)
	case "class":
		head := p.ParsePostfix()
		if head.Kind == Call {
			s.Values = head.Children[1:]
		}
		for len(head.Children) > 0 && head.Children[0] != nil {
			head = head.Children[0]
		}
		s.Name = head.Text
	case "from":
		for !p.At("import") && !isAtEnd(p) {
			s.Name += p.Next().Text
		}
		p.Expect("import")
		s.parseNames(p)
	case "import", "global", "nonlocal":
		s.parseNames(p)
	default:
		skipToEnd(p)
	}
}

// parseOptionalOperand parses the first expression, and the name after `as`. An invalid expression becomes Opaque.
func (s *Statement) parseOptionalOperand(p *Parser) {
	if !isAtEnd(p) {
		s.Values = []*Node{{Kind: Opaque}}
		if p.Try(func() { s.Values[0] = p.ParseExpression() }) == nil && p.Accept("as") {
			s.Name = p.Peek().Text
		}
	}
	skipToEnd(p)
}

func (s *Statement) parseAssignment(p *Parser) {
	if p.At("type") && len(s.tokens) > 2 && s.tokens[1].Kind == Word {
		s.Keyword = "pass"
		skipToEnd(p)
		return
	}
	value := p.ParseTuple(p.ParseExpression)
	switch operator := p.Peek().Text; {
	case p.Accept(":"):
		s.Keyword, s.Targets = ":", []*Node{value}
		if value.Kind == Constant {
			s.Keyword = DictEntry
		}
		value = p.ParseExpression()
		s.Annotation = value
		if p.Accept("=") {
			s.Keyword, value = "=", p.ParseTuple(p.ParseExpression)
		}
		p.Accept(",")
	case len(operator) > 1 && strings.HasSuffix(operator, "=") && p.Peek().Kind == Operator:
		s.Keyword, s.Targets = p.Next().Text, []*Node{value}
		value = p.ParseTuple(p.ParseExpression)
	default:
		for p.Accept("=") {
			s.Keyword, s.Targets = "=", append(s.Targets, value)
			value = p.ParseTuple(p.ParseExpression)
		}
	}
	s.Values = []*Node{value}
}

func (s *Statement) parseWith(p *Parser) {
	// The parenthesis groups the items only if it closes at the end of the statement.
	bracketed := p.At("(") && s.tokens[len(s.tokens)-1].Text == ")" && isOneGroup(s.tokens[1:]) && p.Accept("(")
	for !isAtEnd(p) && !p.At(")") {
		value, target := p.ParseExpression(), (*Node)(nil)
		if p.Accept("as") {
			target = p.ParsePostfix()
		}
		s.Values, s.Targets = append(s.Values, value), append(s.Targets, target)
		if !p.Accept(",") {
			break
		}
	}
	if bracketed {
		p.Expect(")")
	}
}

// isOneGroup reports whether the bracket that tokens start with is closed only by the last of them.
func isOneGroup(tokens []Token) bool {
	depth := 0
	for i := range tokens[:len(tokens)-1] {
		depthChange, _ := classifyBracket(&tokens[i])
		depth += depthChange
		if depth == 0 {
			return false
		}
	}
	return true
}

// parseFunction parses a function signature. A bare * becomes a Star with empty Text.
func (s *Statement) parseFunction(p *Parser) {
	s.Name = p.ExpectWord().Text
	for !p.At("(") && !isAtEnd(p) { // Type parameters.
		p.Next()
	}
	for p.Expect("("); !p.At(")"); {
		parameter := &Node{Kind: Keyword, Span: p.Peek().Span, Children: []*Node{nil}}
		if p.Accept("*") {
			parameter.Kind = Star
		} else if p.Accept("**") {
			parameter.Kind = DoubleStar
		}
		if !p.Accept("/") {
			if !p.At(",") {
				parameter.Text = p.ExpectWord().Text
			}
			if p.Accept(":") {
				p.Accept("*")
				p.ParseExpression()
			}
			if p.Accept("=") {
				parameter.Children[0] = p.ParseExpression()
			}
			s.Values = append(s.Values, parameter)
		}
		if !p.Accept(",") {
			break
		}
	}
	p.Expect(")")
	skipToEnd(p)
}

func (s *Statement) parseNames(p *Parser) {
	bracketed := p.Accept("(")
	for !isAtEnd(p) && !p.At(")") {
		first := p.Next()
		alias := Alias{Name: first.Text, At: first.Span}
		for p.Accept(".") {
			alias.Name += "." + p.ExpectWord().Text
		}
		if p.Accept("as") {
			alias.As = p.ExpectWord().Text
		}
		s.Names = append(s.Names, alias)
		if !p.Accept(",") {
			break
		}
	}
	if bracketed {
		p.Expect(")")
	}
}

// CountClauses returns the number of clauses of the statement that starts block, including the first.
func CountClauses(block []*Statement) int {
	count := 1
	for count < len(block) && slices.Contains([]string{"elif", "else", "except", "finally"}, block[count].Keyword) {
		count++
	}
	return count
}

// ContainsYield reports whether block contains a yield statement outside nested functions.
func ContainsYield(block []*Statement) bool {
	return slices.ContainsFunc(block, func(s *Statement) bool {
		return len(s.tokens) > 0 && s.tokens[0].Text == "yield" || s.Keyword != "def" && ContainsYield(s.Body)
	})
}

// IsReturn reports whether s is a return statement, without parsing it.
func IsReturn(s *Statement) bool { return len(s.tokens) > 0 && s.tokens[0].Text == "return" }

// BlockSpan returns the source span of a block, with the blocks nested in it.
func BlockSpan(block []*Statement) Span {
	if len(block) == 0 {
		return Span{}
	}
	last := block[len(block)-1]
	return Span{Start: block[0].Span().Start, End: max(last.Span().End, BlockSpan(last.Body).End)}
}

// WalkStatements visits each statement of block, and then those of its body.
func WalkStatements(block []*Statement, visit func(*Statement)) {
	for _, s := range block {
		visit(s)
		WalkStatements(s.Body, visit)
	}
}
