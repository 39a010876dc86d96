package jinja

import py "github.com/dagtime/dagtime/engine/internal/python"

// newMacro returns the function for a macro, or the `caller` of a call block.
func (r *renderer) newMacro(s *statement, scope *py.Scope) py.Value {
	return &py.Instance{Type: macroClass, Dispatch: func(_ *py.Thread, a *py.Args) py.Value {
		if a.Name == "name" {
			return s.text
		}
		inner := r.bindMacro(s, a, scope)
		return r.captureOutput(func() { r.renderBlock(s.body, inner) })
	}}
}

// bindMacro returns a scope with the parameters of s. Extra arguments raise unless the body reads varargs or kwargs.
func (r *renderer) bindMacro(s *statement, a *py.Args, scope *py.Scope) *py.Scope {
	inner, keywords := &py.Scope{Parent: scope}, py.NewDict(r.Thread, &py.Args{Keywords: a.Keywords})
	for i, parameter := range s.targets {
		r.Thread.AddSteps(1)
		v := a.Get(i)
		switch {
		case v != nil:
		case keywords.Get(r.Thread, parameter.Text) != nil:
			v = py.CallMethod(r.Thread, keywords, "pop", parameter.Text)
		case parameter.Children[0] != nil:
			v = r.Eval(parameter.Children[0], inner)
		default:
			v = newUndefinedValue("python.missing_argument", "function", s.text, "name", parameter.Text)
		}
		inner.Set(parameter.Text, v)
	}
	if keywords.Get(r.Thread, "caller") != nil && readsName(r.Thread, s.body, "caller") {
		inner.Set("caller", py.CallMethod(r.Thread, keywords, "pop", "caller"))
	}
	extraArguments := py.Tuple(a.Values[min(len(s.targets), len(a.Values)):])
	if len(extraArguments) > 0 && !readsName(r.Thread, s.body, "varargs") {
		py.Raise("python.too_many_arguments", "function", s.text, "count", len(s.targets))
	}
	if name := py.GetFirstItem(r.Thread, keywords); name != nil && !readsName(r.Thread, s.body, "kwargs") {
		py.Raise("python.unexpected_keyword", "function", s.text, "name", py.Str(r.Thread, name))
	}
	inner.Set("varargs", extraArguments)
	inner.Set("kwargs", keywords)
	return inner
}
