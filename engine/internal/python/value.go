// Package python models Python's values, operators and methods, and evaluates expressions.
//
// An operation panics with an *Error if Python would raise, if it exceeds a limit, or if its result is unknown.
// Thread.Run converts that panic to a return value. All state of an evaluation is in its Thread, so goroutines with
// separate Threads can evaluate in parallel.
package python

// Value is a Python value: None, a bool, an int, a float64, a string, a Tuple, a *List, a *Dict or an Object.
// A nil Value means absence, for example of an omitted argument.
type Value = any

// Object is a value of any other type. It may also implement Printer, Operand, Ordered, TruthTester or Formatter.
type Object interface {
	Class() *Class
	// EvalMember reads the property or calls the method a.Name. It returns nil if the member is not implemented.
	EvalMember(thread *Thread, a *Args) Value
}

// Printer is an Object that supports str() and repr().
type Printer interface {
	// FormatText returns repr(self) if repr is set, and otherwise str(self).
	FormatText(thread *Thread, repr bool) string
}

// Operand is an Object that supports arithmetic operators.
type Operand interface {
	// ApplyOperator returns `self operator other`, with the operands swapped if reflected is set. It returns nil for
	// unsupported types. For a unary operator ("-", "+", "abs"), other is nil.
	ApplyOperator(thread *Thread, operator string, other Value, reflected bool) Value
}

// Ordered is an Object that compares by value.
type Ordered interface {
	// Compare returns the sign of self - other. ok is false if the values are not comparable, which implies unequal.
	Compare(thread *Thread, other Value, equality bool) (sign int, ok bool)
	// HashKey returns a comparable Go value that is identical for equal objects.
	HashKey(thread *Thread) any
}

// Identifiable is an Object that may be known to equal only itself.
type Identifiable interface{ HasIdentityEquality() bool }

// TruthTester is an Object that defines its truth value.
type TruthTester interface{ IsTruthy() bool }

// Formatter is an Object that parses its own format specifications.
type Formatter interface {
	Format(thread *Thread, spec string) string
}

// Function is a callable Object that binds its own arguments, which may be Unknown.
type Function interface {
	Call(thread *Thread, values []Value, keywords []Keyword) Value
}

// NoneType is the type of None.
type NoneType struct{}

// None is Python's None.
var None Value = NoneType{}

// Tuple is a Python tuple.
type Tuple []Value

// List is a Python list.
type List struct{ Items []Value }

// NewList returns a list that takes ownership of items.
func NewList(thread *Thread, items []Value) *List {
	thread.CheckItemCount(len(items))
	return &List{items}
}

// NewStringList returns a list of the strings in texts.
func NewStringList(thread *Thread, texts []string) *List {
	items := make([]Value, len(texts))
	for i, text := range texts {
		items[i] = text
	}
	return NewList(thread, items)
}

// Instance is an Object whose members are evaluated by Dispatch: a module, a class or an Airflow object.
type Instance struct {
	Type     *Class
	Dispatch func(thread *Thread, a *Args) Value
	// Repr is the result of repr() and str(), or empty if that is unknown.
	Repr string
}

// Class implements Object.
func (i *Instance) Class() *Class { return i.Type }

// EvalMember implements Object.
func (i *Instance) EvalMember(thread *Thread, a *Args) Value { return i.Dispatch(thread, a) }

// FormatText implements Printer.
func (i *Instance) FormatText(*Thread, bool) string {
	if i.Type == methodClass {
		Unknown{"python.unknown.method"}.Raise()
	}
	return requireText(i.Repr)
}

// Derived is a subclass instance or a proxy. It delegates to Base, except for its own members, Repr and Str.
type Derived struct {
	Instance
	Base Value
	// Str is the result of str(). If it is empty, str(Base) is used.
	Str string
}

// FormatText implements Printer.
func (d *Derived) FormatText(thread *Thread, repr bool) string {
	switch {
	case repr:
		return requireText(d.Repr)
	case d.Str != "":
		return d.Str
	}
	return Str(thread, d.Base)
}

// NewNamedTuple returns a tuple whose items are also accessible as the members of class, in order.
func NewNamedTuple(class *Class, repr string, items Tuple) *Derived {
	get := func(_ *Thread, a *Args) Value { return items[class.FindMember(a.Name).index] }
	return &Derived{Instance: Instance{class, get, repr}, Base: items, Str: repr}
}

// NewEnumMember returns an enum member that delegates to value. The members of class must begin with "name value".
func NewEnumMember(thread *Thread, class *Class, name string, value Value) *Derived {
	get := func(_ *Thread, a *Args) Value { return Tuple{name, value}[class.FindMember(a.Name).index] }
	return &Derived{
		Instance: Instance{class, get, "<" + class.Name + "." + name + ": " + Repr(thread, value) + ">"},
		Base:     value,
	}
}

// Unwrap returns the Base of v if v is a Derived, and otherwise v.
func Unwrap(v Value) Value {
	if derived, ok := v.(*Derived); ok {
		return derived.Base
	}
	return v
}

// Unknown represents a value that exists in Airflow but cannot be computed here. It can be assigned and passed; any
// operation that inspects it raises an UnknownResult error.
type Unknown struct {
	// Reason is a message id.
	Reason string
}

// NotImplemented represents a result that this package does not compute.
var NotImplemented = Unknown{"python.unknown.not_implemented"}

// Undefined is Jinja's value for a missing name, attribute or item. Using it raises the result of BuildError.
type Undefined struct {
	// BuildError creates the error lazily, because searching for a suggestion is slow and often unnecessary.
	BuildError func() *Error
	// Lenient marks jinja2.Undefined, which is empty and false. An inline `if` without `else` always returns one.
	Lenient bool
	// Chainable marks jinja2.ChainableUndefined, whose attributes and items are itself.
	Chainable bool
	// DebugText, unless nil, is the str() of a jinja2.DebugUndefined.
	DebugText Value
}

// RequireKnown raises the error of v if v is an Unknown or an Undefined.
func RequireKnown(v Value) {
	switch v := v.(type) {
	case Unknown:
		v.Raise()
	case *Undefined:
		err := v.BuildError()
		err.FromStrictUndefined = !v.Lenient
		panic(err)
	}
}

func isLenient(v Value) bool {
	undefined, ok := v.(*Undefined)
	return ok && undefined.Lenient
}

func requireText(text string) string {
	if text == "" {
		NotImplemented.Raise()
	}
	return text
}

// IsTruthy returns bool(v).
func IsTruthy(v Value) bool {
	switch v := Unwrap(v).(type) {
	case bool:
		return v
	case NoneType:
		return false
	case int:
		return v != 0
	case float64:
		return v != 0
	case string:
		return v != ""
	case Tuple:
		return len(v) > 0
	case *List:
		return len(v.Items) > 0
	case *Dict:
		return len(v.requireKeys()) > 0
	case TruthTester:
		return v.IsTruthy()
	}
	if isLenient(v) {
		return false
	}
	RequireKnown(v)
	return true
}
