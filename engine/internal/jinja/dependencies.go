package jinja

import (
	"strings"

	py "github.com/dagtime/dagtime/engine/internal/python"
	"github.com/dagtime/dagtime/engine/internal/python/syntax"
)

// nameSet is a set of variable names.
type nameSet map[string]bool

// walkExpressions visits the expression nodes of s, but not those of its body.
func (s *statement) walkExpressions(visit func(*syntax.Node) bool) {
	for _, value := range s.values {
		value.Walk(visit)
	}
	if len(s.targets) == 1 && s.targets[0].Kind == syntax.Attribute {
		s.targets[0].Walk(visit)
	}
}

func (s *statement) visitReadNames(thread *py.Thread, visit func(name string)) {
	s.walkExpressions(func(n *syntax.Node) bool {
		thread.AddSteps(1)
		if n.Kind == syntax.Name {
			visit(n.Text)
		}
		return true
	})
}

// visitWrittenNames visits the names that s binds, and those whose values it may mutate.
func (s *statement) visitWrittenNames(visit func(name string)) {
	visitNames(s.targets, visit)
	if s.tag == "macro" {
		visit(s.text)
	}
	s.visitMutatedNames(visit)
}

func (s *statement) visitMutatedNames(visit func(name string)) {
	visitRoot := func(n *syntax.Node) {
		for n.Kind == syntax.Attribute || n.Kind == syntax.Item {
			n = n.Children[0]
		}
		if n.Kind == syntax.Name {
			visit(n.Text)
		}
	}
	if len(s.targets) == 1 && s.targets[0].Kind == syntax.Attribute {
		visitRoot(s.targets[0])
	}
	s.walkExpressions(func(n *syntax.Node) bool {
		if n.Kind == syntax.Attribute && isMutator(n.Text) {
			visitRoot(n)
		}
		return true
	})
}

func (s *statement) readsAny(thread *py.Thread, names nameSet) (found bool) {
	s.visitReadNames(thread, func(name string) { found = found || names[name] })
	return found
}

// FindDependents returns the start offsets of the statements that depend on a node for which isSource is true:
// directly, through a variable of the template, or in their body.
func (t *Template) FindDependents(isSource func(*syntax.Node) bool) map[int]bool {
	thread := &py.Thread{}
	dependents, tainted := map[int]bool{}, nameSet{}
	taint := func(name string) { tainted[name] = true }
	var visitBody func(body []*statement) bool
	visitBody = func(body []*statement) (foundAny bool) {
		for _, s := range body {
			found := s.readsAny(thread, tainted)
			s.walkExpressions(func(n *syntax.Node) bool {
				found = found || isSource(n)
				return !found
			})
			if found {
				s.visitWrittenNames(taint)
			}
			inBody, inElseBody := visitBody(s.body), visitBody(s.elseBody)
			if inBody && (s.tag == "capture" || s.tag == "macro") {
				s.visitWrittenNames(taint)
			}
			if found || inBody || inElseBody {
				foundAny = true
				dependents[s.span.Start] = dependents[s.span.Start] || s.span.End > 0 // An elif has no span.
			}
		}
		return foundAny
	}
	_ = thread.Run(func() { visitBody(t.body) }) // One pass over MaxSourceBytes stays within the step limit.
	return dependents
}

// ListAccessPaths returns each chain of constant lookups on a variable: params.a["b"].get("c") is params, a, b, c.
// A chain ends before any other method call.
func (t *Template) ListAccessPaths() (paths [][]string) {
	thread := &py.Thread{}
	var visit func(n *syntax.Node) bool
	visit = func(n *syntax.Node) bool {
		if path := parseAccessPath(n); path != nil {
			paths = append(paths, path)
			for link := n; link.Kind != syntax.Name; link = link.Children[0] {
				if len(link.Children) > 2 {
					link.Children[2].Walk(visit) // The default of get().
				}
			}
			return false
		}
		if n.Kind != syntax.Call || n.Children[0].Kind != syntax.Attribute {
			return true
		}
		n.Children[0].Children[0].Walk(visit)
		for _, argument := range n.Children[1:] {
			argument.Walk(visit)
		}
		return false
	}
	// One pass stays within the step limit.
	_ = thread.Run(func() { visitStatements(thread, t.body, func(s *statement) { s.walkExpressions(visit) }) })
	return paths
}

// ListFilterNames returns the name of each filter that t applies.
func (t *Template) ListFilterNames() (names []string) {
	thread := &py.Thread{}
	visit := func(n *syntax.Node) bool {
		if n.Kind == syntax.Filter {
			names = append(names, n.Text)
		}
		return true
	}
	// One pass stays within the step limit.
	_ = thread.Run(func() { visitStatements(thread, t.body, func(s *statement) { s.walkExpressions(visit) }) })
	return names
}

// parseAccessPath returns nil unless n is a name followed by constant lookups.
func parseAccessPath(n *syntax.Node) []string {
	var owner *syntax.Node
	key, isConstant := n.Text, true
	switch {
	case n.Kind == syntax.Name:
		return []string{n.Text}
	case n.Kind == syntax.Attribute:
		owner = n.Children[0]
	case n.Kind == syntax.Item:
		owner = n.Children[0]
		key, isConstant = n.Children[1].Value.(string)
	case n.Kind == syntax.Call && len(n.Children) > 1 && n.Children[0].Kind == syntax.Attribute:
		owner = n.Children[0].Children[0]
		key, isConstant = n.Children[1].Value.(string)
		isConstant = isConstant && n.Children[0].Text == "get"
	}
	if owner == nil || !isConstant {
		return nil
	}
	path := parseAccessPath(owner)
	if path == nil {
		return nil
	}
	return append(path, key)
}

// NormalizeTag removes a tag's whitespace control signs and puts one space inside each delimiter.
func NormalizeTag(tag string) string {
	inner := tag[2 : len(tag)-2]
	if strings.HasPrefix(inner, "-") || strings.HasPrefix(inner, "+") {
		inner = inner[1:]
	}
	inner = strings.TrimFunc(strings.TrimRight(inner, "-+"), py.IsSpace)
	return tag[:2] + " " + inner + " " + tag[len(tag)-2:]
}
