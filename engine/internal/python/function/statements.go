package function

import (
	py "github.com/dagtime/dagtime/engine/internal/python"
	"github.com/dagtime/dagtime/engine/internal/python/syntax"
)

// frame is the state of one function call, or of the module. It implements python.Host and python.StatementHost.
type frame struct {
	py.Evaluator
	py.ExitState
	executor    py.Executor
	scope       *py.Scope
	environment Environment
	// handledError is the exception that a bare `raise` raises again.
	handledError *py.Error
}

func newFrame(thread *py.Thread, environment Environment, scope *py.Scope) *frame {
	f := &frame{environment: environment, scope: scope}
	f.Evaluator, f.executor = py.Evaluator{Thread: thread, Host: f}, py.Executor{Thread: thread, Host: f}
	return f
}

func (f *frame) ExecStatement(s *syntax.Statement, clauses []*syntax.Statement) py.Flow {
	switch s.Keyword {
	case "":
		f.execExpression(s.Values[0])
	case "def":
		f.scope.Set(s.Name, f.newClosure(s.Name, s.Values, s.Body))
	case "import", "from":
		for _, alias := range s.Names {
			name, path := ResolveAlias(s, alias)
			f.scope.Set(name, requireImplemented(resolvePath(f.Thread, f.environment, path)))
		}
	case "try":
		return f.execTry(s, clauses)
	case "raise":
		panic(f.evalRaise(s))
	case "assert":
		if len(s.Values) == 0 || !py.IsTruthy(f.EvalValue(s.Values[0])) {
			panic(newException("AssertionError"))
		}
	default:
		flow, isImplemented := f.executor.ExecStatement(s, clauses)
		if !isImplemented {
			py.NotImplemented.Raise()
		}
		return flow
	}
	return py.FlowNormal
}

// EvalValue is Eval that raises if n is a call with an unknown result, because the call may also raise or mutate.
func (f *frame) EvalValue(n *syntax.Node) py.Value {
	v := f.Eval(n, f.scope)
	if unknown, isUnknown := v.(py.Unknown); isUnknown && n.Kind == syntax.Call {
		unknown.Raise()
	}
	return v
}

func (f *frame) StoreTarget(target *syntax.Node, v py.Value, _ syntax.Span) {
	switch target.Kind {
	case syntax.Name:
		f.scope.Set(target.Text, v)
	case syntax.Item:
		dict, isDict := f.EvalValue(target.Children[0]).(*py.Dict)
		if !isDict {
			py.NotImplemented.Raise()
		}
		dict.Set(f.Thread, f.EvalValue(target.Children[1]), v)
	default:
		py.NotImplemented.Raise()
	}
}

func (f *frame) ApplyOperator(operator string, left, right py.Value, _ syntax.Span) py.Value {
	if _, isList := left.(*py.List); isList { // `*=` mutates it.
		py.NotImplemented.Raise()
	}
	return py.ApplyBinary(f.Thread, operator, left, right)
}

func (f *frame) CallMethod(owner py.Value, name string, argument py.Value, _ syntax.Span) {
	py.CallMethod(f.Thread, owner, name, argument)
}

func (f *frame) IterateItems(iterable py.Value, _ syntax.Span) (items []py.Value, unknown py.Value) {
	return py.ListItems(f.Thread, iterable), nil
}

func (f *frame) GetExitState() *py.ExitState { return &f.ExitState }

func (*frame) EvalTruth(v py.Value) (isTrue bool, unknown py.Value) { return py.IsTruthy(v), nil }

func (*frame) CheckIterationCount(int, syntax.Span) py.Value { return nil }

func (*frame) TryCompute(_ syntax.Span, compute func() py.Value) py.Value { return compute() }

// ExecBothBranches is never called, because EvalTruth raises for an unknown value.
func (*frame) ExecBothBranches(py.Value, func() py.Flow, func() py.Flow) py.Flow {
	return py.FlowNormal
}

// execExpression executes an expression statement. The arguments of an output call may be unknown.
func (f *frame) execExpression(n *syntax.Node) {
	if n.Kind != syntax.Call || !f.isOutputFunction(n.Children[0]) {
		f.EvalValue(n)
		return
	}
	for i := range n.Children[1:] {
		err := f.Thread.Try(func() { f.EvalArguments(n.Children[i+1:i+2], f.scope) })
		if err != nil && (err.Kind != py.UnknownResult || refersToClosure(n, f.scope)) {
			panic(err)
		}
	}
}

// isOutputFunction reports whether callee only writes a log or an XCom.
func (f *frame) isOutputFunction(callee *syntax.Node) bool {
	if callee.Kind == syntax.Attribute && callee.Text == "xcom_push" {
		return true
	}
	root := callee
	for root.Kind == syntax.Attribute {
		root = root.Children[0]
	}
	if root.Kind != syntax.Name {
		return false
	}
	imported, isLibrary := f.Eval(callee, f.scope).(*library)
	return isLibrary && isOutputPath(imported.path)
}

func refersToClosure(root *syntax.Node, scope *py.Scope) (found bool) {
	root.Walk(func(n *syntax.Node) bool {
		_, isClosure := scope.Get(n.Text).(*Closure)
		found = found || isClosure && n.Kind == syntax.Name
		return !found
	})
	return found
}
