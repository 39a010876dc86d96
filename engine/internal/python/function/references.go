package function

import (
	"slices"
	"strings"

	py "github.com/dagtime/dagtime/engine/internal/python"
	"github.com/dagtime/dagtime/engine/internal/python/syntax"
	"github.com/dagtime/dagtime/engine/internal/words"
)

// Reference is a use of a name that the program does not bind.
type Reference struct {
	Name string
	// Attributes are the attribute names that directly follow Name.
	Attributes []string
	// Keys are the constant string keys that directly follow Name, in subscripts or in calls of get.
	Keys []string
}

// ListReferences returns the uses of free names in source order. isPure is false if the program contains a statement
// or an import that is not implemented, or reads an XCom.
func (p *Program) ListReferences() (references []Reference, isPure bool) {
	a := analyzer{isPure: true}
	a.visitFunction(nil, p.file.Statements, nil)
	return a.references, a.isPure
}

// ListMentions returns the names that the program reads, and its string constants.
func (p *Program) ListMentions() (mentions []string) {
	syntax.WalkStatements(p.file.Statements, func(s *syntax.Statement) {
		for _, root := range slices.Concat(s.Values, s.Targets) {
			root.Walk(func(n *syntax.Node) bool {
				if text, isText := n.Value.(string); isText {
					mentions = append(mentions, text)
				} else if n.Kind == syntax.Name {
					mentions = append(mentions, n.Text)
				}
				return true
			})
		}
	})
	return mentions
}

type analyzer struct {
	references []Reference
	isPure     bool
}

func (a *analyzer) visitFunction(parameters []*syntax.Node, body []*syntax.Statement, outer *py.Scope) {
	scope := &py.Scope{Parent: outer}
	for _, parameter := range parameters {
		a.visitExpression(parameter.Children[0], outer)
		scope.Set(parameter.Text, true)
	}
	a.bindLocals(body, scope)
	a.visitBlock(body, scope)
}

func (a *analyzer) bindLocals(block []*syntax.Statement, scope *py.Scope) {
	for _, s := range block {
		for _, target := range s.Targets {
			bindTarget(target, scope)
		}
		for _, alias := range s.Names {
			name, path := ResolveAlias(s, alias)
			scope.Set(name, true)
			a.isPure = a.isPure && IsImplemented(path)
		}
		if s.Keyword == "def" || s.Keyword == "except" {
			scope.Set(s.Name, true)
		}
		if s.Keyword != "def" {
			a.bindLocals(s.Body, scope)
		}
	}
}

func bindTarget(target *syntax.Node, scope *py.Scope) {
	target.Walk(func(n *syntax.Node) bool {
		if n.Kind == syntax.Name {
			scope.Set(n.Text, true)
		}
		return n.Kind == syntax.Tuple || n.Kind == syntax.List
	})
}

func (a *analyzer) visitBlock(block []*syntax.Statement, scope *py.Scope) {
	const keywords = "pass : import from if elif else for while try except finally return break continue raise assert"
	for _, s := range block {
		if s.Keyword == "def" {
			a.visitFunction(s.Values, s.Body, scope)
			continue
		}
		a.isPure = a.isPure &&
			(s.Keyword == "" || strings.HasSuffix(s.Keyword, "=") || words.Contains(keywords, s.Keyword))
		for _, n := range slices.Concat(s.Values, s.Targets) {
			if s.Keyword != ":" {
				a.visitExpression(n, scope)
			}
		}
		a.visitBlock(s.Body, scope)
	}
}

func (a *analyzer) visitExpression(root *syntax.Node, scope *py.Scope) {
	root.Walk(func(n *syntax.Node) bool {
		switch n.Kind {
		case syntax.Lambda:
			a.visitFunction(n.Children[1:], []*syntax.Statement{{Values: n.Children[:1]}}, scope)
			return false
		case syntax.Comprehension:
			inner := &py.Scope{Parent: scope}
			for _, clause := range n.Children[1:] {
				a.visitExpression(clause.Children[1], inner)
				bindTarget(clause.Children[0], inner)
				for _, condition := range clause.Children[2:] {
					a.visitExpression(condition, inner)
				}
			}
			a.visitExpression(n.Children[0], inner)
			return false
		case syntax.Walrus:
			scope.Set(n.Text, true)
		case syntax.Attribute:
			a.isPure = a.isPure && n.Text != "xcom_pull"
		default:
		}
		reference, isChain := parseReference(n)
		if !isChain || scope.Get(reference.Name) != nil {
			return true
		}
		a.references = append(a.references, reference)
		return false
	})
}

// parseReference reports false unless n is a name followed by only attributes or by only constant keys.
func parseReference(n *syntax.Node) (reference Reference, isChain bool) {
	owner := n
	switch {
	case n.Kind == syntax.Name:
		return Reference{Name: n.Text}, true
	case n.Kind == syntax.Attribute:
		reference, isChain = parseReference(n.Children[0])
		reference.Attributes = append(reference.Attributes, n.Text)
		return reference, isChain && reference.Keys == nil
	case n.Kind == syntax.Call && n.Children[0].Kind == syntax.Attribute && n.Children[0].Text == "get" &&
		(len(n.Children) == 2 || len(n.Children) == 3 && n.Children[2].Kind == syntax.Constant):
		owner = n.Children[0]
	case n.Kind != syntax.Item:
		return reference, false
	}
	key, isText := n.Children[1].Value.(string)
	reference, isChain = parseReference(owner.Children[0])
	reference.Keys = append(reference.Keys, key)
	return reference, isChain && isText && reference.Attributes == nil
}
