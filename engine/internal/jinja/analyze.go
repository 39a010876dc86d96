package jinja

import (
	"slices"
	"strings"

	py "github.com/dagtime/dagtime/engine/internal/python"
	"github.com/dagtime/dagtime/engine/internal/python/syntax"
)

var mutators = strings.Fields(`append extend insert pop remove clear reverse sort update popitem setdefault next
	reset changed`)

func isMutator(method string) bool { return slices.Contains(mutators, method) }

// analyzeBlock walks body once, as Jinja's compiler does, and records in scope the names that it binds. If conditional
// is set, a missing filter is a run-time error instead of a compilation error.
func (t *Template) analyzeBlock(body []*statement, scope *py.Scope, conditional bool) {
	for _, s := range body {
		inner := &py.Scope{Parent: scope}
		switch s.tag {
		case "if":
			t.analyzeExpressions(s.values, scope, true)
			t.analyzeBlock(s.body, scope, true)
			t.analyzeBlock(s.elseBody, scope, true)
			continue
		case "for":
			t.analyzeExpressions(s.values[:1], scope, conditional)
			t.bindTargets(s.targets, inner)
			inner.Set("loop", true)
			t.analyzeExpressions(s.values[1:], inner, false)
		case "macro", "call":
			scope.Set(s.text, true)
			t.analyzeExpressions(s.values, scope, conditional)
			t.analyzeExpressions(s.targets, inner, false)
			t.bindTargets(s.targets, inner)
			for _, name := range macroNames {
				inner.Set(name, true)
			}
		case "with":
			t.analyzeExpressions(s.values, scope, conditional)
			t.bindTargets(s.targets, inner)
		default:
			t.analyzeExpressions(s.values, scope, conditional)
			t.bindTargets(s.targets, scope)
		}
		t.analyzeBlock(s.body, inner, false)
		t.analyzeBlock(s.elseBody, inner, false)
	}
}

func (t *Template) bindTargets(targets []*syntax.Node, scope *py.Scope) {
	for _, target := range targets {
		t.Mutates = t.Mutates || target.Kind == syntax.Attribute
	}
	visitNames(targets, func(name string) { scope.Set(name, true) })
}

// visitNames visits the names that targets or parameters bind.
func visitNames(targets []*syntax.Node, visit func(name string)) {
	for _, target := range targets {
		target.Walk(func(n *syntax.Node) bool {
			if n.Kind == syntax.Name || n.Kind == syntax.Keyword {
				visit(n.Text)
			}
			return n.Kind == syntax.Tuple
		})
	}
}

func (t *Template) analyzeExpressions(nodes []*syntax.Node, scope *py.Scope, conditional bool) {
	for _, n := range nodes {
		if n == nil {
			continue
		}
		switch n.Kind {
		case syntax.Name:
			if scope.Get(n.Text) == nil {
				t.FreeNames = append(t.FreeNames, n)
			}
			t.Mutates = t.Mutates || n.Text == "joiner"
		case syntax.Attribute:
			t.Mutates = t.Mutates || isMutator(n.Text)
		case syntax.Filter, syntax.Test:
			if !conditional && getFunctionTable(n.Kind).FindMember(n.Text) == nil {
				t.missingFunctions = append(t.missingFunctions, n)
			}
		default:
		}
		t.analyzeExpressions(n.Children, scope, conditional || n.Kind == syntax.Conditional)
	}
}

// visitStatements calls visit for each statement of body, recursively.
func visitStatements(thread *py.Thread, body []*statement, visit func(*statement)) {
	for _, s := range body {
		thread.AddSteps(1)
		visit(s)
		visitStatements(thread, s.body, visit)
		visitStatements(thread, s.elseBody, visit)
	}
}

// readsName reports whether an expression in body references name.
func readsName(thread *py.Thread, body []*statement, name string) (found bool) {
	visitStatements(thread, body, func(s *statement) {
		for _, value := range s.values {
			value.Walk(func(n *syntax.Node) bool {
				thread.AddSteps(1)
				found = found || n.Kind == syntax.Name && n.Text == name
				return !found
			})
		}
	})
	return found
}
