package python

import "github.com/dagtime/dagtime/engine/internal/python/syntax"

// Args contains the arguments of a method call. A property access has only a Name.
type Args struct {
	// Name is the name of the member.
	Name string
	// Values are in parameter order. An omitted argument is nil or beyond the end of the slice.
	Values []Value
	// Keywords is set only for a variadic member. Other keyword arguments are merged into Values.
	Keywords []Keyword
}

// Keyword is a keyword argument.
type Keyword struct {
	Name  string
	Value Value
	Span  syntax.Span
}

// Get returns argument i, or nil if it was omitted.
func (a *Args) Get(i int) Value {
	if i < len(a.Values) {
		return a.Values[i]
	}
	return nil
}

// GetOr returns argument i, or fallback if it was omitted.
func (a *Args) GetOr(i int, fallback Value) Value {
	if v := a.Get(i); v != nil {
		return v
	}
	return fallback
}

// Has reports whether argument i was passed and is not None.
func (a *Args) Has(i int) bool { return a.GetOr(i, None) != None }

// Bool returns the truth value of argument i, or false if it was omitted.
func (a *Args) Bool(i int) bool { return IsTruthy(a.GetOr(i, false)) }

// Int returns argument i, or fallback if it was omitted. It raises if the argument is not an integer.
func (a *Args) Int(i, fallback int) int {
	if v := a.Get(i); v != nil {
		return AsInt(v)
	}
	return fallback
}

// OptionalInt is like Int, but also returns fallback if argument i is None.
func (a *Args) OptionalInt(i, fallback int) int {
	if a.Has(i) {
		return AsInt(a.Values[i])
	}
	return fallback
}

// Str returns argument i, or "" if it was omitted. It raises if the argument is not a string.
func (a *Args) Str(i int) string { return AsStr(a.GetOr(i, "")) }

// RaiseWrongType raises an error stating that v is not of the Python type named expected.
func RaiseWrongType(v Value, expected string) Value {
	return Raise("python.wrong_type", "expected", expected, "type", GetTypeName(v))
}

// RaiseBadValue raises an error stating that function rejects the argument v.
func RaiseBadValue(thread *Thread, function string, v Value) Value {
	return Raise("python.bad_value", "function", function, "value", Repr(thread, v))
}

// TryInt returns v as an int, and reports whether v is an int or a bool.
func TryInt(v Value) (int, bool) {
	switch v := Unwrap(v).(type) {
	case int:
		return v, true
	case bool:
		if v {
			return 1, true
		}
		return 0, true
	}
	return 0, false
}

// TryFloat returns v as a float64, and reports whether v is a number.
func TryFloat(v Value) (float64, bool) {
	if float, ok := v.(float64); ok {
		return float, true
	}
	integer, ok := TryInt(v)
	return float64(integer), ok
}

// AsInt returns v as an int. It raises if v is not an int or a bool.
func AsInt(v Value) int {
	integer, ok := TryInt(v)
	if !ok {
		RaiseWrongType(v, "int")
	}
	return integer
}

// AsFloat returns v as a float64. It raises if v is not a number.
func AsFloat(v Value) float64 {
	float, ok := TryFloat(v)
	if !ok {
		RaiseWrongType(v, "float")
	}
	return float
}

// AsStr returns v as a string. It raises if v has another type.
func AsStr(v Value) string {
	text, ok := Unwrap(v).(string)
	if !ok {
		RaiseWrongType(v, "str")
	}
	return text
}
