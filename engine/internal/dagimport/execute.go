package dagimport

import (
	py "github.com/dagtime/dagtime/engine/internal/python"
	"github.com/dagtime/dagtime/engine/internal/python/syntax"
)

// frame is the state of a function call, a class body or the module.
type frame struct {
	py.ExitState
	scope    *py.Scope
	function *function
	// outerScopes maps each name declared global or nonlocal to its scope.
	outerScopes map[string]*py.Scope
	yielded     *py.List
	// onYield executes the body of the `with` statement, if the call is a context manager.
	onYield func(value)
	// class is set while a class body is executed.
	class *class
	// decorators are those of the next definition.
	decorators []*syntax.Node
}

// statementHost implements py.StatementHost.
type statementHost struct{ *interpreter }

func (h statementHost) GetExitState() *py.ExitState     { return &h.frame.ExitState }
func (h statementHost) EvalValue(n *syntax.Node) value  { return h.eval(n) }
func (h statementHost) EvalTruth(v value) (bool, value) { return h.evalTruth(v) }

func (h statementHost) IterateItems(iterable value, span syntax.Span) ([]value, value) {
	return h.iterateItems(iterable, span)
}

func (h statementHost) CheckIterationCount(count int, span syntax.Span) value {
	if count < MaxIterations {
		return nil
	}
	return h.reportLimit("dagfile.limit.turns", MaxIterations, span)
}

func (h statementHost) TryCompute(span syntax.Span, compute func() value) value {
	return h.tryCompute(span, compute)
}

func (h statementHost) ApplyOperator(operator string, left, right value, span syntax.Span) value {
	return h.applyBinaryOperator(operator, left, right, span)
}

func (h statementHost) CallMethod(owner value, name string, argument value, span syntax.Span) {
	h.callContainerMethod(owner, name, &call{values: []value{argument}, span: span})
}

func (h statementHost) StoreTarget(target *syntax.Node, v value, span syntax.Span) {
	switch {
	case h.isRaising():
	case target.Kind == syntax.Name:
		h.setName(target.Text, v, span)
	case target.Kind == syntax.Attribute:
		h.setAttribute(h.eval(target.Children[0]), target.Text, v, span)
	case target.Kind == syntax.Item:
		h.setItem(h.eval(target.Children[0]), h.eval(target.Children[1]), v, span)
	}
}

func (h statementHost) ExecBothBranches(condition value, first, second func() py.Flow) py.Flow {
	return h.execBothBranches(condition, first, second)
}

func (h statementHost) ExecStatement(s *syntax.Statement, clauses []*syntax.Statement) py.Flow {
	h.currentSpan = h.file.ParseStatement(s).Span()
	if h.file.FailureCount > syntax.MaxFailures {
		py.RaiseLimit("dagfile.limit.failures", syntax.MaxFailures)
	}
	flow := h.execStatement(s, clauses)
	switch {
	case h.isRaising():
		return py.FlowRaise
	case flow == py.FlowReturn && h.frame.scope.Parent == nil: // The text is an excerpt of a function.
		return py.FlowNormal
	}
	return flow
}

func (r *interpreter) execStatement(s *syntax.Statement, clauses []*syntax.Statement) (flow py.Flow) {
	switch s.Keyword {
	case "":
		r.execExpression(s.Values[0])
	case "@":
		r.frame.decorators = append(r.frame.decorators, s.Values[0])
	case "def", "class":
		r.execDefinition(s, r.frame.decorators)
		r.frame.decorators = nil
	case syntax.DictEntry:
		r.setItem(r.fragmentEntries, r.eval(s.Targets[0]), r.eval(s.Values[0]), s.Span())
	case syntax.Unparsable:
		r.execUnparsable(s, clauses)
	case "del":
		r.AssignTarget(s.Targets[0], nil, s.Span())
	case "import", "from":
		return r.execImport(s)
	case "global", "nonlocal":
		r.execScopeDeclaration(s)
	case "match":
		return r.execMatch(r.eval(s.Values[0]), s.Body)
	case "try":
		return r.execTry(s, clauses)
	case "with":
		return r.execWith(s, 0)
	case "yield":
		r.execYield(s)
	case "raise":
		return r.execRaise(s)
	default:
		r.declareField(s)
		flow, _ = r.ExecStatement(s, clauses)
	}
	return flow
}

func (r *interpreter) execExpression(n *syntax.Node) {
	v := r.eval(n)
	if o := r.getOrigin(v); n.Kind == syntax.Call && o != nil && !o.sideEffectFree && r.dag != nil {
		r.dag.markIncomplete(n.Span)
	}
}

// execUnparsable skips a statement with a syntax error, and executes the body of each of its clauses conditionally.
func (r *interpreter) execUnparsable(s *syntax.Statement, clauses []*syntax.Statement) {
	reason := r.newUnknownAt("dagfile.unknown.broken", s.Span())
	for _, target := range s.Targets {
		r.AssignTarget(target, reason, s.Span())
	}
	if r.dag != nil {
		r.dag.markIncomplete(s.Span())
	}
	for _, clause := range append([]*syntax.Statement{s}, clauses...) {
		r.ExecConditionally(reason, func() py.Flow { r.ExecBlock(clause.Body); return py.FlowNormal })
	}
}

func (r *interpreter) execScopeDeclaration(s *syntax.Statement) {
	if r.frame.outerScopes == nil {
		r.frame.outerScopes = map[string]*py.Scope{}
	}
	for _, alias := range s.Names {
		scope := r.frame.scope.Parent
		for scope != nil && scope.Variables[alias.Name] == nil {
			scope = scope.Parent
		}
		if scope == nil || s.Keyword == "global" {
			scope = r.getCurrentModule().scope
		}
		r.frame.outerScopes[alias.Name] = scope
	}
}

func (r *interpreter) execYield(s *syntax.Statement) {
	if block := r.frame.onYield; block != nil {
		v := py.None
		if s.Values != nil {
			v = r.eval(s.Values[0])
		}
		r.frame.onYield = nil
		block(v)
	} else if list := r.frame.yielded; list != nil && s.Values != nil {
		method := "append"
		if s.Name == "from" {
			method = "extend"
		}
		r.callListMethod(list, method, &call{values: []value{r.eval(s.Values[0])}, span: s.Span()})
	}
}
