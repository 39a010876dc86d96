package jinja

import (
	"github.com/dagtime/dagtime/engine/internal/message"
	py "github.com/dagtime/dagtime/engine/internal/python"
	"github.com/dagtime/dagtime/engine/internal/python/syntax"
)

// Context supplies a template's variables.
type Context interface {
	py.Clock
	// GetVariable returns the value of the variable name, or nil if it is undefined.
	GetVariable(thread *py.Thread, name string) py.Value
	// NewUndefinedError returns the error for the missing attribute name of owner, or variable name if owner is nil.
	NewUndefinedError(thread *py.Thread, owner py.Value, name string) *py.Error
	// FindFallback returns the value, often unknown, of a variable or attribute that no class lists, or nil.
	FindFallback(thread *py.Thread, owner py.Value, name string) py.Value
	// Settings returns the DAG's Jinja settings.
	Settings() *Settings
}

// Output is the result of a rendering.
type Output struct {
	Text []byte
	// Marks are ordered by their position in Text.
	Marks []Mark
	// Steps is the number of steps that the rendering used.
	Steps int
}

// Mark maps one statement to its output.
type Mark struct {
	// Text is a span of the output. Statement and Expression are spans of the source.
	Text, Statement, Expression syntax.Span
	// Unknown is the reason why the output is unknown, or zero.
	Unknown message.Message
}

// renderer contains the state of one rendering.
type renderer struct {
	py.Evaluator
	// ownThread is the storage of Evaluator.Thread for Render, which saves an allocation.
	ownThread py.Thread
	Output
	template    *Template
	context     Context
	settings    *Settings
	globalScope py.Scope
	// markAll enables a Mark for every statement that produces output.
	markAll bool
	// captureDepth counts the enclosing statements that capture the output as a value.
	captureDepth int
	// capturedText is the input of a filter block's filter.
	capturedText py.Value
	// staleValue, if not nil, replaces every mutable value, because a skipped statement may have mutated one.
	staleValue py.Value
}

func newRenderer(t *Template, context Context) *renderer {
	r := &renderer{template: t, context: context, settings: context.Settings()}
	r.ownThread.Clock = context
	r.Evaluator = py.Evaluator{Thread: &r.ownThread, Host: r, Dialect: syntax.Jinja}
	return r
}

// Render renders t on a new Thread. It adds a Mark for each unknown statement or, if markAll is set, for each statement
// that produces output.
func (t *Template) Render(context Context, markAll bool, maxSteps int) (Output, *py.Error) {
	r := newRenderer(t, context)
	r.markAll, r.Thread.ExtraSteps = markAll, maxSteps-py.MaxSteps
	err := r.Thread.Run(func() { r.renderBlock(t.body, &r.globalScope) })
	if err != nil && err.Span == (syntax.Span{}) && r.CurrentNode != nil {
		err.Span = r.CurrentNode.Span
	}
	r.Steps = r.Thread.Steps()
	return r.Output, err
}

// NewEvaluator renders t on thread. It returns a function that evaluates an expression in the resulting scope, and the
// variables of that scope. Call the function inside thread.Run.
func (t *Template) NewEvaluator(thread *py.Thread, context Context) (func(*syntax.Node) py.Value, map[string]py.Value) {
	r := newRenderer(t, context)
	r.Thread = thread
	_ = thread.Run(func() { r.renderBlock(t.body, &r.globalScope) }) // Variables set before an error remain valid.
	return func(n *syntax.Node) py.Value { return r.Eval(n, &r.globalScope) }, r.globalScope.Variables
}

func (r *renderer) renderBlock(body []*statement, scope *py.Scope) {
	r.Thread.Enter()
	for _, s := range body {
		if s.tag == "" {
			r.Text = py.AppendText(r.Thread, r.Text, s.text)
			continue
		}
		start, marks := len(r.Text), len(r.Marks)
		err := r.Thread.Try(func() { r.executeStatement(s, scope) })
		if err != nil {
			if err.FromStrictUndefined && err.Kind == py.Exception && !r.isStrict() {
				err = &py.Error{Kind: py.UnknownResult, Message: message.New(UnknownSettings.Reason)}
			}
			if err.Kind != py.UnknownResult {
				panic(err)
			}
			r.Text, r.Marks = r.Text[:start], r.Marks[:marks]
			r.skipStatement(s, scope, err)
		} else if r.markAll && r.captureDepth == 0 && (s.tag == "{{" || s.tag == "filter" || s.tag == "call") {
			r.addMark(s, start, message.Message{})
		}
	}
	r.Thread.Leave()
}

func (r *renderer) addMark(s *statement, start int, unknown message.Message) {
	expression := s.span
	if len(s.values) > 0 {
		expression = s.values[0].Span
	}
	r.Thread.AddSteps((s.span.End - s.span.Start) / 2) // The result will contain the statement's source.
	r.Marks = append(r.Marks, Mark{syntax.Span{Start: start, End: len(r.Text)}, s.span, expression, unknown})
}

// skipStatement handles a statement whose result is unknown. Every value that s may assign or mutate becomes unknown.
func (r *renderer) skipStatement(s *statement, scope *py.Scope, err *py.Error) {
	unknown, prints := py.Unknown{Reason: err.Message.ID}, s.tag == "include" && s.text != "import" && s.text != "from"
	visitStatements(r.Thread, []*statement{s}, func(inner *statement) {
		prints = prints || s.tag != "capture" && (inner.tag == "" || inner.tag == "{{" || inner.tag == "call")
		if r.template.Mutates && inner.mayMutate(r.Thread) {
			r.staleValue = unknown
		}
	})
	markVariablesUnknown(s, scope, unknown)
	if prints && r.captureDepth > 0 {
		panic(err)
	}
	if prints {
		r.addMark(s, len(r.Text), err.Message)
	}
}

func (s *statement) mayMutate(thread *py.Thread) bool {
	found := len(s.targets) == 1 && s.targets[0].Kind == syntax.Attribute
	for _, value := range s.values {
		value.Walk(func(n *syntax.Node) bool {
			thread.AddSteps(1)
			found = found ||
				n.Kind == syntax.Call && (n.Children[0].Kind != syntax.Attribute || isMutator(n.Children[0].Text))
			return !found
		})
	}
	return found
}

// markVariablesUnknown assigns unknown to each variable that s may set in scope.
func markVariablesUnknown(s *statement, scope *py.Scope, unknown py.Unknown) {
	switch s.tag {
	case "set", "capture", "include":
		visitNames(s.targets, func(name string) { scope.Set(name, unknown) })
	case "macro":
		scope.Set(s.text, unknown)
	case "if":
		for _, body := range [][]*statement{s.body, s.elseBody} {
			for _, inner := range body {
				markVariablesUnknown(inner, scope, unknown)
			}
		}
	}
}

func (r *renderer) executeStatement(s *statement, scope *py.Scope) {
	switch s.tag {
	case "{{":
		r.printValue(r.Eval(s.values[0], scope))
	case "if":
		r.renderIf(s, scope)
	case "for":
		r.renderLoop(s, r.Eval(s.values[0], scope), scope, 1)
	case "set":
		r.assignTarget(s.targets[0], r.Eval(s.values[0], scope), scope)
	case "capture":
		r.assignTarget(s.targets[0], r.renderFilteredBody(s, scope), scope)
	case "filter":
		r.printValue(py.AsStr(r.renderFilteredBody(s, scope)))
	case "do":
		r.Eval(s.values[0], scope)
	case "with", "block":
		inner := &py.Scope{Parent: scope}
		for i, target := range s.targets {
			inner.Assign(r.Thread, target, r.Eval(s.values[i], scope))
		}
		r.renderBlock(s.body, inner)
	case "macro":
		scope.Set(s.text, r.newMacro(s, scope))
	case "call":
		call := s.values[0]
		function := r.Eval(call.Children[0], scope)
		values, keywords := r.EvalArguments(call.Children[1:], scope)
		keywords = append(keywords, py.Keyword{Name: "caller", Value: r.newMacro(s, scope)})
		r.printValue(py.Call(r.Thread, function, values, keywords))
	case "autoescape":
		if py.IsTruthy(r.Eval(s.values[0], scope)) {
			py.NotImplemented.Raise()
		}
		r.renderBlock(s.body, &py.Scope{Parent: scope})
	default:
		py.Unknown{Reason: "template.unknown.file"}.Raise()
	}
}

func (r *renderer) printValue(v py.Value) {
	text := py.Str(r.Thread, v)
	r.Text = py.AppendText(r.Thread, r.Text, text)
}

func (r *renderer) renderIf(s *statement, scope *py.Scope) {
	if py.IsTruthy(r.Eval(s.values[0], scope)) {
		r.renderBlock(s.body, scope)
		return
	}
	for _, branch := range s.elseBody {
		if len(branch.values) == 0 || py.IsTruthy(r.Eval(branch.values[0], scope)) {
			r.renderBlock(branch.body, scope)
			return
		}
	}
}

func (r *renderer) assignTarget(target *syntax.Node, v py.Value, scope *py.Scope) {
	if target.Kind != syntax.Attribute {
		scope.Assign(r.Thread, target, v)
		return
	}
	owner := r.Eval(target.Children[0], scope)
	ns, ok := owner.(*namespace)
	if !ok {
		py.RaiseWrongType(owner, "namespace")
	}
	ns.setAttribute(target.Text, v)
}

// captureOutput calls write, and returns its output instead of appending it to r.Text.
func (r *renderer) captureOutput(write func()) string {
	r.captureDepth++
	if r.captureDepth > syntax.MaxNesting {
		py.RaiseLimit("python.limit.nesting", syntax.MaxNesting)
	}
	defer func() { r.captureDepth-- }()
	start := len(r.Text)
	write()
	text := string(r.Text[start:])
	r.Text = r.Text[:start]
	return text
}

// renderFilteredBody returns the rendered body of s, after applying the filters of s.
func (r *renderer) renderFilteredBody(s *statement, scope *py.Scope) py.Value {
	r.capturedText = r.captureOutput(func() { r.renderBlock(s.body, &py.Scope{Parent: scope}) })
	if len(s.values) == 0 {
		return r.capturedText
	}
	return r.Eval(s.values[0], scope)
}

// ResolveVariable implements python.Host.
func (r *renderer) ResolveVariable(n *syntax.Node, scope *py.Scope) py.Value {
	v := scope.Get(n.Text)
	if v == nil {
		v = r.context.GetVariable(r.Thread, n.Text)
	}
	if v == nil {
		v = py.GetAttribute(r.Thread, Globals, n.Text)
	}
	switch v.(type) {
	case nil:
		return r.ResolveMissing(n, nil, n.Text)
	case *py.List, *py.Dict, py.Tuple, *py.View, *namespace, *statefulObject:
		if r.staleValue != nil {
			return r.staleValue
		}
	}
	return v
}

// ResolveMissing implements python.Host.
func (r *renderer) ResolveMissing(n *syntax.Node, owner, key py.Value) py.Value {
	name, isName := key.(string)
	if isName {
		if fallback := r.context.FindFallback(r.Thread, owner, name); fallback != nil {
			return fallback
		}
	}
	return r.newUndefined(n, func() *py.Error {
		err := r.context.NewUndefinedError(r.Thread, owner, name)
		err.Span = n.TextSpan
		if n.Kind == syntax.Item && err.Kind == py.Exception {
			err = py.NewItemError(r.Thread, owner, key)
			err.Span = n.Children[1].Span
		}
		return err
	})
}

// EvalExtension implements python.Host.
func (r *renderer) EvalExtension(n *syntax.Node, scope *py.Scope) py.Value {
	if n.Kind == syntax.Conditional {
		return &py.Undefined{Lenient: true, BuildError: func() *py.Error { return py.NewError("template.no_else") }}
	}
	value := r.capturedText
	if n.Children[0] != nil {
		value = r.Eval(n.Children[0], scope)
	}
	values, keywords := r.EvalArguments(n.Children[1:], scope)
	r.CurrentNode = n
	isUserMap := n.Text == "map" && len(values) > 0 && r.settings.hasFilter(r.Thread, values[0])
	if n.Kind == syntax.Filter && (isUserMap || r.settings.hasFilter(r.Thread, n.Text)) {
		filter, isFunction := r.settings.Filters.Get(r.Thread, n.Text).(*py.Instance)
		if isFunction {
			return py.Call(r.Thread, filter, append([]py.Value{value}, values...), keywords)
		}
		return py.Unknown{Reason: "template.unknown.user_filter"}
	}
	return applyFunction(r.Thread, getFunctionTable(n.Kind), n.Text, value, values, keywords)
}
