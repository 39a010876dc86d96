package dagimport

import (
	"slices"

	py "github.com/dagtime/dagtime/engine/internal/python"
	"github.com/dagtime/dagtime/engine/internal/python/syntax"
)

// function is a function or lambda defined in the file.
type function struct {
	object
	name       string
	parameters []*syntax.Node
	defaults   []value
	body       []*syntax.Statement
	lambda     *syntax.Node
	scope      *py.Scope
	// class is the class that defines a method, and binding is its decorator, such as "classmethod".
	class           *class
	binding         string
	isGenerator     bool
	activeCallCount int
	// setter is that of a property, or nil.
	setter value
	// results maps the arguments of each call to its result, if f is decorated with functools.cache.
	results *py.Dict
}

// getBodySpan returns the span of the statements of f, or of its expression if it is a lambda.
func (f *function) getBodySpan() syntax.Span {
	if f.lambda != nil {
		return f.lambda.Span
	}
	return syntax.BlockSpan(f.body)
}

func (r *interpreter) newFunction(
	name string, parameters []*syntax.Node, body []*syntax.Statement, lambda *syntax.Node,
) *function {
	r.thread.AddBytes(2 * objectBytes) // It retains its scope.
	f := &function{
		name: name, parameters: parameters, body: body, lambda: lambda, scope: r.frame.scope, class: r.frame.class,
	}
	if f.class != nil {
		f.scope = f.scope.Parent
	}
	f.defaults, f.isGenerator = make([]value, len(parameters)), syntax.ContainsYield(body)
	for i, parameter := range parameters {
		if fallback := parameter.Children[0]; fallback != nil {
			f.defaults[i] = r.eval(fallback)
		}
	}
	return f
}

func (r *interpreter) execDefinition(s *syntax.Statement, decorators []*syntax.Node) {
	wrappers := make([]value, len(decorators))
	for i, decorator := range decorators {
		wrappers[i] = r.eval(decorator)
	}
	var v value
	if s.Keyword == "class" {
		v = r.newClass(s)
	} else {
		v = r.newFunction(s.Name, s.Values, s.Body, nil)
	}
	for i, wrapper := range slices.Backward(wrappers) {
		inner := v
		v = r.callValue(wrapper, &call{values: []value{v}, span: decorators[i].Span})
		if isUnknown(v) {
			v = r.deriveUnknown(v, r.unwrapDecorated(inner))
		}
	}
	r.setName(s.Name, v, s.Span())
}

// unwrapDecorated returns the function that unknown decorators wrap in v, or else v.
func (r *interpreter) unwrapDecorated(v value) value {
	if o := r.getOrigin(v); o != nil && len(o.operands) == 1 {
		return o.operands[0]
	}
	return v
}

func (r *interpreter) callFunction(f *function, c *call) value {
	if f.name == "__init__" && f.class != nil && r.isOperatorClass(f.class) {
		c = r.applyDefaultArgs(f, c)
	}
	var key, result value
	if f.results != nil {
		key = py.Tuple(c.listValues())
		for _, keyword := range c.keywords {
			key = py.Tuple{key, keyword.Name}
		}
		if r.thread.Try(func() { result = f.results.Get(r.thread, key) }) != nil { // An argument is unknown.
			key = nil
		}
	}
	if result == nil {
		result = r.execFunction(&frame{scope: r.bindArguments(f, c), function: f}, c.span)
	}
	if key != nil && r.unknownCondition == nil {
		f.results.Set(r.thread, key, result)
	}
	return result
}

// bindArguments returns a new scope that binds the parameters of f to the arguments of c. It ignores surplus arguments.
func (r *interpreter) bindArguments(f *function, c *call) *py.Scope {
	scope := &py.Scope{Parent: f.scope}
	arguments, extraKeywords, _ := py.MatchArguments(f.name, f.parameters, c.values, c.keywords)
	for i, parameter := range f.parameters {
		v := firstNonNil(arguments[i], c.unknownValues, c.unknownKeywords, f.defaults[i])
		switch {
		case parameter.Kind == syntax.Star:
			v = firstNonNil(c.unknownValues, v)
		case parameter.Kind == syntax.DoubleStar:
			v = r.buildKeywordDict(&call{keywords: extraKeywords, unknownKeywords: c.unknownKeywords})
		case v == nil:
			v = r.tryCompute(c.span, func() value {
				return py.Raise("python.missing_argument", "function", f.name, "name", parameter.Text)
			})
		}
		scope.Set(parameter.Text, v)
	}
	return scope
}

func (r *interpreter) execFunction(calleeFrame *frame, span syntax.Span) value {
	f := calleeFrame.function
	if f.activeCallCount > 0 && r.unknownCondition != nil { // The recursion has no known termination condition.
		return r.unknownCondition
	}
	if r.callDepth == MaxCallDepth {
		return r.reportLimit("dagfile.limit.calls", MaxCallDepth, span)
	}
	outer, statement := r.frame, r.currentSpan
	r.frame = calleeFrame
	r.callDepth++
	r.callSpans = append(r.callSpans, span)
	f.activeCallCount++
	defer func() {
		r.frame, r.currentSpan = outer, statement
		r.callDepth--
		r.callSpans = r.callSpans[:len(r.callSpans)-1]
		f.activeCallCount--
	}()
	if f.lambda != nil {
		return r.eval(f.lambda)
	}
	if f.isGenerator {
		calleeFrame.yielded = &py.List{}
	}
	switch exitFlow := r.ExecBlock(f.body); {
	case f.isGenerator:
		return calleeFrame.yielded
	case calleeFrame.MayHaveReturned:
		return calleeFrame.EarlyExitCondition
	case exitFlow == py.FlowReturn:
		return calleeFrame.Result
	case exitFlow == py.FlowRaise:
		return r.newUnknownAt("dagfile.unknown.exception", span)
	}
	return py.None
}
