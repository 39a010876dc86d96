package function

import (
	py "github.com/dagtime/dagtime/engine/internal/python"
	"github.com/dagtime/dagtime/engine/internal/python/syntax"
)

// opaque is embedded in objects whose members and text are unknown.
type opaque struct{}

var opaqueClass = &py.Class{Name: "object", Members: "(...)"}

func (opaque) Class() *py.Class                         { return opaqueClass }
func (opaque) EvalMember(*py.Thread, *py.Args) py.Value { return nil }
func (opaque) FormatText(*py.Thread, bool) string {
	py.NotImplemented.Raise()
	return ""
}

// Closure is a function or a lambda of a Program.
type Closure struct {
	opaque
	// Parameters contains a Keyword, Star or DoubleStar node for each parameter.
	Parameters  []*syntax.Node
	name        string
	defaults    []py.Value
	body        []*syntax.Statement
	scope       *py.Scope
	environment Environment
}

func (f *frame) newClosure(name string, parameters []*syntax.Node, body []*syntax.Statement) *Closure {
	c := &Closure{Parameters: parameters, name: name, body: body, scope: f.scope, environment: f.environment}
	c.defaults = make([]py.Value, len(parameters))
	for i, parameter := range parameters {
		if parameter.Children[0] != nil {
			c.defaults[i] = f.Eval(parameter.Children[0], f.scope)
		}
	}
	return c
}

// Call implements python.Function.
func (c *Closure) Call(thread *py.Thread, values []py.Value, keywords []py.Keyword) py.Value {
	if syntax.ContainsYield(c.body) {
		py.NotImplemented.Raise()
	}
	f := newFrame(thread, c.environment, c.bindArguments(thread, values, keywords))
	if f.executor.ExecBlock(c.body) != py.FlowReturn {
		return py.None
	}
	return f.Result
}

// bindArguments returns a new scope that binds the parameters of c.
func (c *Closure) bindArguments(thread *py.Thread, values []py.Value, keywords []py.Keyword) *py.Scope {
	thread.AddSteps((len(c.Parameters) + 1) * (len(keywords) + 1))
	arguments, extraKeywords, err := py.MatchArguments(c.name, c.Parameters, values, keywords)
	if err != nil {
		panic(err)
	}
	scope := &py.Scope{Parent: c.scope}
	for i, parameter := range c.Parameters {
		v := arguments[i]
		switch {
		case parameter.Kind == syntax.DoubleStar:
			v = py.NewDict(thread, &py.Args{Keywords: extraKeywords})
		case v == nil && c.defaults[i] == nil:
			py.Raise("python.missing_argument", "function", c.name, "name", parameter.Text)
		case v == nil:
			v = c.defaults[i]
		}
		scope.Set(parameter.Text, v)
	}
	return scope
}
