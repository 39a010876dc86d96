// Package jinja implements Jinja as Airflow configures it: sandboxed, with StrictUndefined, the do statement and the
// date filters. It does not depend on DAG runs: a Context supplies the variables.
package jinja

import (
	"slices"
	"strings"

	"github.com/dagtime/dagtime/engine/internal/message"
	py "github.com/dagtime/dagtime/engine/internal/python"
	"github.com/dagtime/dagtime/engine/internal/python/syntax"
)

// MaxSourceBytes is the maximum size of a template.
const MaxSourceBytes = 64 << 10

// Template is a parsed template. It is immutable and safe for concurrent use.
type Template struct {
	Source string
	// Mutates is set if rendering may modify a list, a dict or a namespace in place.
	Mutates bool
	// FreeNames are the Name nodes that no statement of the template binds, in the order of the source.
	FreeNames []*syntax.Node
	body      []*statement
	// missingFunctions contains the Filter and Test nodes that fail compilation unless the DAG defines them.
	missingFunctions []*syntax.Node
}

// statement is a span of literal text, or a tag with its body.
type statement struct {
	// tag is the statement's keyword, "{{" for an expression, or empty for literal text.
	tag string
	// text is the literal text, or the name of a macro.
	text string
	// openingTag is set for a statement that has a body.
	span, openingTag syntax.Span
	// targets are the assignment targets, or the parameters of a macro.
	targets, values []*syntax.Node
	body, elseBody  []*statement
	recursive       bool
}

var statementKeywords = strings.Fields(`if for set with macro call filter do print block autoescape include import
	from extends raw`)

type parser struct {
	*syntax.Parser
	Whitespace
	source string
	offset int
	// lastTag is the span of the tag being parsed. resumeAfterTag sets its End.
	lastTag syntax.Span
}

// Parse parses source. Use CheckFunctions to detect undefined filters and tests.
func Parse(source string, whitespace Whitespace) (*Template, *py.Error) {
	if len(source) > MaxSourceBytes {
		return nil, &py.Error{
			Kind:    py.LimitExceeded,
			Message: message.New("template.limit.source", "limit", MaxSourceBytes/1024),
		}
	}
	trimmed := source
	if !whitespace.KeepTrailingNewline {
		trimmed = strings.TrimSuffix(strings.TrimSuffix(source, "\n"), "\r")
	}
	t := &Template{Source: source}
	p := parser{
		Parser:     syntax.NewParser(trimmed, len(trimmed), syntax.Jinja, ""),
		Whitespace: whitespace,
		source:     trimmed,
	}
	err := p.Try(func() { t.body, _ = p.parseBlock(nil) })
	if err != nil {
		failure := &py.Error{Message: err.Message, Span: err.Span}
		if err.IsLimit {
			failure.Kind = py.LimitExceeded
		}
		if name, ok := err.Message.GetArg("tag").(string); ok && err.Message.ID == "template.unknown_tag" {
			failure.AddSuggestion(name, append(strings.Fields("elif else endif endfor"), statementKeywords...))
		}
		return nil, failure
	}
	t.analyzeBlock(t.body, &py.Scope{}, false)
	return t, nil
}

// parseBlock parses statements up to a tag whose keyword is in endTags, and consumes and returns that keyword. open is
// the keyword of the enclosing tag, or nil.
func (p *parser) parseBlock(open *syntax.Token, endTags ...string) (body []*statement, end *syntax.Token) {
	p.Enter()
	defer p.Leave()
	for {
		start := findNextTag(p.source, p.offset)
		body = p.appendText(body, start)
		if start == len(p.source) {
			if open != nil {
				p.Fail(open.Span, "template.unclosed_block", "tag", open.Text, "end", endTags[0])
			}
			return body, nil
		}
		contentStart := start + 2
		if strings.HasPrefix(p.source[contentStart:], "-") || strings.HasPrefix(p.source[contentStart:], "+") {
			contentStart++
		}
		s := &statement{span: syntax.Span{Start: start}}
		p.lastTag.Start = start
		switch p.source[start+1] {
		case '#':
			p.skipComment(start, contentStart)
			continue
		case '{':
			p.Restart(contentStart, "}}")
			s.tag, s.values = "{{", []*syntax.Node{p.ParseTuple(p.ParseExpression)}
			p.closeTag("}}")
		default:
			p.Restart(contentStart, "%}")
			keyword := p.ExpectWord()
			if slices.Contains(endTags, keyword.Text) {
				return body, keyword
			}
			p.parseStatement(s, keyword)
		}
		s.span.End = len(strings.TrimRightFunc(p.source[:p.offset], py.IsSpace))
		body = append(body, s)
	}
}

func findNextTag(source string, from int) int {
	for offset := from; offset+1 < len(source); offset++ {
		if source[offset] == '{' && strings.IndexByte("{%#", source[offset+1]) >= 0 {
			return offset
		}
	}
	return len(source)
}

// appendText appends to body the literal text before the offset tag, without the whitespace that the tag strips.
func (p *parser) appendText(body []*statement, tag int) []*statement {
	text := p.source[p.offset:tag]
	if tag+2 < len(p.source) && p.source[tag+2] == '-' {
		text = strings.TrimRightFunc(text, py.IsSpace)
	} else if p.LStripBlocks && tag+2 < len(p.source) && p.source[tag+1] != '{' && p.source[tag+2] != '+' {
		lineStart := strings.LastIndexAny(p.source[:tag], "\r\n") + 1
		if lineStart >= p.offset && strings.TrimLeftFunc(p.source[lineStart:tag], py.IsSpace) == "" {
			text = p.source[p.offset:lineStart]
		}
	}
	if text == "" {
		return body
	}
	return append(
		body,
		&statement{text: syntax.NormalizeLineBreaks(text), span: syntax.Span{Start: p.offset, End: tag}},
	)
}

// resumeAfterTag continues after a tag that ends at the offset end. endDelimiter includes any - or + sign.
func (p *parser) resumeAfterTag(end int, endDelimiter string) {
	remaining := p.source[end:]
	switch {
	case endDelimiter[0] == '-':
		remaining = strings.TrimLeftFunc(remaining, py.IsSpace)
	case p.TrimBlocks && (endDelimiter == "%}" || endDelimiter == "#}"):
		remaining = strings.TrimPrefix(strings.TrimPrefix(remaining, "\r"), "\n")
	}
	p.offset, p.lastTag.End = len(p.source)-len(remaining), end
}

func (p *parser) skipComment(start, contentStart int) {
	text, _, closed := strings.Cut(p.source[contentStart:], "#}")
	if !closed && contentStart < len(p.source) {
		p.Fail(syntax.Span{Start: start, End: contentStart}, "python.expected_at_end", "expected", "#}")
	}
	endDelimiter := "#}"
	if strings.HasSuffix(text, "-") || strings.HasSuffix(text, "+") {
		endDelimiter = text[len(text)-1:] + endDelimiter
	}
	p.resumeAfterTag(min(contentStart+len(text)+len("#}"), len(p.source)), endDelimiter)
}

func (p *parser) closeTag(endDelimiter string) {
	token := p.Peek()
	if token.Kind != syntax.End || token.Text == "" {
		p.Expect(endDelimiter)
	}
	p.resumeAfterTag(token.Span.End, token.Text)
}

// parseBody closes the opening tag and parses up to a keyword in endTags. endTags[0] closes the statement.
func (p *parser) parseBody(s *statement, open *syntax.Token, endTags ...string) ([]*statement, *syntax.Token) {
	p.Accept(":")
	p.closeTag("%}")
	if s.openingTag.End == 0 {
		s.openingTag = p.lastTag
	}
	return p.parseBlock(open, endTags...)
}

func (p *parser) parseStatement(s *statement, keyword *syntax.Token) {
	s.tag = keyword.Text
	end := "end" + s.tag
	switch s.tag {
	case "if":
		p.parseIf(s, keyword)
	case "for":
		p.parseFor(s, keyword)
	case "set":
		s.targets = []*syntax.Node{p.parseTarget(true)}
		if p.Accept("=") {
			s.values = []*syntax.Node{p.ParseTuple(p.ParseExpression)}
			break
		}
		s.tag = "capture"
		if p.Accept("|") {
			s.values = p.parseFilters()
		}
		s.body, _ = p.parseBody(s, keyword, end)
	case "do":
		s.values = []*syntax.Node{p.ParseTuple(p.ParseExpression)}
	case "print":
		s.tag, s.values = "{{", []*syntax.Node{p.ParseExpression()}
	case "raw":
		p.parseRaw(s, keyword)
		return
	case "include", "import", "from", "extends":
		p.parseFileStatement(s)
	case "with", "macro", "call", "filter", "block", "autoescape":
		p.parseHeader(s)
		s.body, _ = p.parseBody(s, keyword, end)
		if s.tag == "block" {
			p.Accept(s.text)
		}
	default:
		p.Fail(keyword.Span, "template.unknown_tag", "tag", keyword.Text)
	}
	p.closeTag("%}")
}

// parseHeader parses the rest of the opening tag of a statement that has a single body.
func (p *parser) parseHeader(s *statement) {
	switch s.tag {
	case "with":
		for p.Peek().Kind != syntax.End {
			if len(s.targets) > 0 {
				p.Expect(",")
			}
			s.targets = append(s.targets, p.parseTarget(false))
			p.Expect("=")
			s.values = append(s.values, p.ParseExpression())
		}
	case "macro":
		s.text = p.ExpectWord().Text
		p.Expect("(")
		s.targets = p.ParseParameters(")")
	case "call":
		if p.Accept("(") {
			s.targets = p.ParseParameters(")")
		}
		s.values = []*syntax.Node{p.ParseExpression()}
		if s.values[0].Kind != syntax.Call {
			p.Expect("(")
		}
	case "filter":
		s.values = p.parseFilters()
	case "block":
		s.text = p.ExpectWord().Text
		p.Accept("scoped")
	default:
		s.values = []*syntax.Node{p.ParseExpression()}
	}
}

func (p *parser) parseFilters() []*syntax.Node {
	start := p.Peek().Span.Start
	chain := p.ParseFilter(start, nil)
	for p.Accept("|") {
		chain = p.ParseFilter(start, chain)
	}
	return []*syntax.Node{chain}
}

func (p *parser) parseTarget(inNamespace bool) *syntax.Node {
	target := p.ParseTuple(p.ParsePostfix)
	target.Walk(func(n *syntax.Node) bool {
		attribute := inNamespace && n == target && n.Kind == syntax.Attribute && n.Children[0].Kind == syntax.Name
		if n.Kind != syntax.Name && n.Kind != syntax.Tuple && !attribute {
			p.Fail(n.Span, "template.bad_target", "target", p.source[n.Span.Start:n.Span.End])
		}
		return true
	})
	return target
}

// parseIf parses an if statement. Each elif or else branch becomes a statement in s.elseBody.
func (p *parser) parseIf(s *statement, open *syntax.Token) {
	branch := s
	var end *syntax.Token
	for {
		branch.values = []*syntax.Node{p.ParseTuple(p.ParseDisjunction)}
		branch.body, end = p.parseBody(branch, open, "endif", "elif", "else")
		if end.Text != "elif" {
			break
		}
		branch = &statement{tag: "if"}
		s.elseBody = append(s.elseBody, branch)
	}
	if end.Text == "else" {
		branch = &statement{tag: "if"}
		branch.body, _ = p.parseBody(branch, open, "endif")
		s.elseBody = append(s.elseBody, branch)
	}
}

func (p *parser) parseFor(s *statement, open *syntax.Token) {
	s.targets = []*syntax.Node{p.parseTarget(false)}
	p.Expect("in")
	s.values = []*syntax.Node{p.ParseTuple(p.ParseDisjunction)}
	if p.Accept("if") {
		s.values = append(s.values, p.ParseExpression())
	}
	s.recursive = p.Accept("recursive")
	var end *syntax.Token
	s.body, end = p.parseBody(s, open, "endfor", "else")
	if end.Text == "else" {
		s.elseBody, _ = p.parseBody(s, open, "endfor")
	}
}

func (p *parser) parseRaw(s *statement, open *syntax.Token) {
	p.closeTag("%}")
	if p.source[p.lastTag.End-len("-%}")] != '-' {
		p.offset = p.lastTag.End // trim_blocks does not apply to the opening tag.
	}
	for offset := findNextTag(p.source, p.offset); offset < len(p.source); offset = findNextTag(p.source, offset+1) {
		contentStart := strings.TrimLeftFunc(strings.TrimLeft(p.source[offset+2:], "-+"), py.IsSpace)
		remaining, isEnd := strings.CutPrefix(contentStart, "endraw")
		if isEnd && p.source[offset+1] == '%' && strings.HasPrefix(strings.TrimLeft(remaining, " \t\r\n-+"), "%}") {
			s.tag, s.body = "with", p.appendText(nil, offset)
			p.Restart(len(p.source)-len(remaining), "%}")
			p.closeTag("%}")
			return
		}
	}
	p.Fail(open.Span, "template.unclosed_block", "tag", "raw", "end", "endraw")
}

// parseFileStatement parses include, import, from or extends. Every name in the tag is treated as imported.
func (p *parser) parseFileStatement(s *statement) {
	s.text, s.tag = s.tag, "include"
	s.values = []*syntax.Node{p.ParseExpression()}
	for p.Peek().Kind != syntax.End {
		token := p.Next()
		if token.Kind == syntax.Word {
			s.targets = append(s.targets, &syntax.Node{Kind: syntax.Name, Text: token.Text})
		}
	}
}
