package dagimport

import (
	py "github.com/dagtime/dagtime/engine/internal/python"
	"github.com/dagtime/dagtime/engine/internal/python/syntax"
)

func (r *interpreter) execMatch(subject value, cases []*syntax.Statement) py.Flow {
	if len(cases) == 0 {
		return py.FlowNormal
	}
	r.thread.Enter()
	defer r.thread.Leave()
	s := r.file.ParseStatement(cases[0])
	test := r.newUnknownAt("dagfile.unknown.not_computed", s.Span())
	if s.Values != nil {
		test = r.matchPattern(subject, s.Values[0], test)
	}
	return r.ExecBranch(
		test, func() py.Flow { return r.ExecBlock(s.Body) },
		func() py.Flow { return r.execMatch(subject, cases[1:]) },
	)
}

func (r *interpreter) matchPattern(subject value, pattern *syntax.Node, unknown value) value {
	switch {
	case pattern.Kind == syntax.Name:
		r.AssignTarget(pattern, subject, pattern.Span)
		return true
	case pattern.Kind == syntax.Constant, pattern.Kind == syntax.Attribute:
		return r.tryCompute(pattern.Span, func() value { return py.Equal(r.thread, subject, r.eval(pattern)) })
	case pattern.Kind == syntax.Binary && pattern.Text == "|":
		if first := r.matchPattern(subject, pattern.Children[0], unknown); first != value(false) {
			return first
		}
		return r.matchPattern(subject, pattern.Children[1], unknown)
	}
	return unknown
}

// execWith enters the context managers of s from index i on, and executes its body.
func (r *interpreter) execWith(s *syntax.Statement, i int) py.Flow {
	if i == len(s.Values) {
		return r.ExecBlock(s.Body)
	}
	r.thread.Enter()
	defer r.thread.Leave()
	outer, exitFlow := r.frame, py.FlowNormal
	block := func(v value) {
		defer func(inner *frame) { r.frame = inner }(r.frame)
		r.frame = outer
		if s.Targets[i] != nil {
			r.AssignTarget(s.Targets[i], v, s.Span())
		}
		exitFlow = r.execWith(s, i+1)
	}
	v := r.eval(s.Values[i])
	if m, ok := v.(*contextManager); ok {
		if f, ok := m.function.(*function); ok && f.isGenerator {
			r.execFunction(&frame{scope: r.bindArguments(f, m.call), function: f, onYield: block}, m.call.span)
			return exitFlow
		}
	}
	if entered := r.callSpecialMethod(v, "__enter__", s.Values[i].Span); entered != nil {
		if isIdentical(entered, unwrapInstance(v)) { // The result of super().__enter__().
			entered = v
		}
		block(entered)
		if r.callSpecialMethod(v, "__exit__", s.Values[i].Span, py.None, py.None, py.None) == nil {
			r.exitContext()
		}
		return exitFlow
	}
	defer r.enterContext(v, s.Values[i].Span)()
	block(v)
	return exitFlow
}

// contextManager is a call of a function decorated with @contextmanager.
type contextManager struct {
	object
	function value
	call     *call
}
