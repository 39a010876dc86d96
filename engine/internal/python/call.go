package python

import (
	"slices"

	"github.com/dagtime/dagtime/engine/internal/python/syntax"
)

// findMember returns the member called name, or nil, and its receiver: v or the Base of v.
func findMember(v Value, name string) (Value, *Member) {
	m := GetClass(v).FindMember(name)
	if derived, ok := v.(*Derived); ok && m == nil {
		return findMember(derived.Base, name)
	}
	return v, m
}

func invokeMember(thread *Thread, self Value, a *Args) Value {
	var result Value
	switch self := self.(type) {
	case Object:
		result = self.EvalMember(thread, a)
	case string:
		result = evalStrMember(thread, self, a)
	case Tuple:
		result = evalSequenceMember(thread, self, a)
	case *List:
		result = self.evalMember(thread, a)
	case *Dict:
		result = self.evalMember(thread, a)
	default:
		result = evalNumberMember(thread, self, a)
	}
	if result == nil {
		return NotImplemented
	}
	return result
}

// GetAttribute returns getattr(v, name), or nil if the attribute does not exist.
func GetAttribute(thread *Thread, v Value, name string) Value {
	if unknown, ok := v.(Unknown); ok {
		return unknown
	}
	self, m := findMember(v, name)
	switch {
	case m == nil || name == "":
		return nil
	case m.IsUnimplemented:
		return NotImplemented
	case m.IsMethod:
		return &Instance{Type: methodClass, Dispatch: func(thread *Thread, a *Args) Value {
			return invokeMember(thread, self, m.Bind(thread, a.Values, a.Keywords))
		}}
	}
	return invokeMember(thread, self, &m.noArguments)
}

// NewAttributeError returns the error for accessing the missing attribute name of v.
func NewAttributeError(thread *Thread, v Value, name string) *Error {
	names := GetClass(Unwrap(v)).ListNames()
	if dict, ok := v.(*Dict); ok {
		return NewError("python.no_key", "key", Repr(thread, name)).AddSuggestion(name, dict.listStringKeys())
	}
	return NewError("python.no_attribute", "type", GetTypeName(v), "name", name).AddSuggestion(name, names)
}

// CallMethod returns v.name(values...).
func CallMethod(thread *Thread, v Value, name string, values ...Value) Value {
	method := GetAttribute(thread, v, name)
	if method == nil {
		panic(NewAttributeError(thread, v, name))
	}
	return Call(thread, method, values, nil)
}

// IsCallable returns callable(v).
func IsCallable(v Value) bool { return GetClass(v).FindMember("") != nil }

// Call returns function(*values, **keywords).
func Call(thread *Thread, function Value, values []Value, keywords []Keyword) Value {
	if unknown, ok := function.(Unknown); ok {
		return unknown
	}
	if direct, ok := function.(Function); ok {
		return direct.Call(thread, values, keywords)
	}
	class := GetClass(function)
	m := class.FindMember("")
	if m == nil {
		Raise("python.not_callable", "type", class.Name)
	}
	return invokeMember(thread, function, m.bindArguments(thread, class.Name, values, keywords))
}

// Bind matches values and keywords to the parameters of m. It raises if an argument is Unknown.
func (m *Member) Bind(thread *Thread, values []Value, keywords []Keyword) *Args {
	return m.bindArguments(thread, m.Name, values, keywords)
}

func (m *Member) bindArguments(thread *Thread, function string, values []Value, keywords []Keyword) *Args {
	if len(values)+len(keywords)+m.requiredCount == 0 {
		return &m.noArguments
	}
	a := &Args{Name: m.Name, Values: values, Keywords: keywords}
	if !m.isVariadic {
		a.Values, a.Keywords = m.orderArguments(function, values, keywords), nil
	}
	for _, v := range a.Values {
		checkArgument(thread, v)
	}
	for _, keyword := range a.Keywords {
		checkArgument(thread, keyword.Value)
	}
	return a
}

func checkArgument(thread *Thread, v Value) {
	switch v := v.(type) {
	case Unknown:
		v.Raise()
	case string:
		thread.CheckTextSize(len(v))
	}
}

func (m *Member) orderArguments(function string, values []Value, keywords []Keyword) []Value {
	if len(values) > len(m.Parameters) {
		Raise("python.too_many_arguments", "function", function, "count", len(m.Parameters))
	}
	if len(keywords) > 0 {
		if m.isPositionalOnly {
			Raise("python.no_keywords", "function", function)
		}
		values = append(make([]Value, 0, len(m.Parameters)), values...)[:len(m.Parameters)]
	}
	for _, keyword := range keywords {
		index := slices.Index(m.Parameters, keyword.Name)
		if index < 0 {
			err := NewError("python.unexpected_keyword", "function", function, "name", keyword.Name)
			err.Span = keyword.Span
			panic(err.AddSuggestion(keyword.Name, m.Parameters))
		}
		if values[index] != nil {
			Raise("python.repeated_argument", "name", keyword.Name)
		}
		values[index] = keyword.Value
	}
	for i, name := range m.Parameters[:m.requiredCount] {
		if i >= len(values) || values[i] == nil {
			Raise("python.missing_argument", "function", function, "name", name)
		}
	}
	return values
}

// MatchArguments returns the argument for each parameter of a def or a lambda: nil if it is omitted, and a Tuple for
// *args. extraKeywords are those for **kwargs. err is the TypeError for an argument that matches no parameter.
func MatchArguments(
	function string, parameters []*syntax.Node, values []Value, keywords []Keyword,
) (arguments []Value, extraKeywords []Keyword, err *Error) {
	arguments, keywords = make([]Value, len(parameters)), slices.Clone(keywords)
	for i, parameter := range parameters {
		index := slices.IndexFunc(keywords, func(k Keyword) bool { return k.Name == parameter.Text })
		switch {
		case parameter.Kind == syntax.Star:
			if parameter.Text == "" && len(values) > 0 {
				err = NewError("python.too_many_arguments", "function", function, "count", i)
			}
			arguments[i], values = Tuple(values), nil
		case parameter.Kind == syntax.DoubleStar:
			extraKeywords, keywords = keywords, nil
		case len(values) > 0:
			if index >= 0 {
				err = NewError("python.repeated_argument", "name", parameter.Text)
			}
			arguments[i], values = values[0], values[1:]
		case index >= 0:
			arguments[i] = keywords[index].Value
			keywords = slices.Delete(keywords, index, index+1)
		}
	}
	if err == nil && len(values) > 0 {
		err = NewError("python.too_many_arguments", "function", function, "count", len(parameters))
	} else if err == nil && len(keywords) > 0 {
		err = NewError("python.unexpected_keyword", "function", function, "name", keywords[0].Name)
	}
	return arguments, extraKeywords, err
}
