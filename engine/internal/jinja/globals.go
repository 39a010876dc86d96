package jinja

import (
	"strings"

	py "github.com/dagtime/dagtime/engine/internal/python"
	"github.com/dagtime/dagtime/engine/internal/python/syntax"
)

// Globals contains Jinja's global functions.
var Globals = &py.Instance{
	Type: &py.Class{Members: `range(/start,stop?,step?) dict(...) namespace(...) cycler(...)
		joiner(sep?)`, Unimplemented: "lipsum self"},
	Dispatch: evalGlobal,
}

// statefulObject is an object that its method calls mutate: a cycler or a joiner.
type statefulObject struct{ py.Instance }

var (
	cyclerClass = &py.Class{Name: "Cycler", Members: "next() reset() current items pos"}
	joinerClass = &py.Class{Name: "Joiner", Members: "()", Unimplemented: "sep used"}
	macroClass  = &py.Class{
		Name:          "Macro",
		Members:       "(...) name",
		Unimplemented: "arguments caller catch_kwargs catch_varargs",
	}
	loopClass = &py.Class{
		Name: "LoopContext",
		Members: `index index0 first last length revindex revindex0 previtem nextitem depth depth0 cycle(...)
			changed(...) (iterable)`,
	}

	macroNames = []string{"varargs", "kwargs", "caller"}
)

func evalGlobal(thread *py.Thread, a *py.Args) py.Value {
	switch a.Name {
	case "range":
		return py.NewRange(thread, a)
	case "dict":
		return py.NewDict(thread, a)
	case "namespace":
		return &namespace{thread: thread, values: py.NewDict(thread, a)}
	case "cycler":
		return newCycler(a.Values)
	}
	separator, next := a.GetOr(0, ", "), py.Value("")
	return &statefulObject{py.Instance{Type: joinerClass, Dispatch: func(*py.Thread, *py.Args) (text py.Value) {
		text, next = next, separator
		return text
	}}}
}

func newCycler(items py.Tuple) py.Value {
	if len(items) == 0 {
		py.Raise("python.missing_argument", "function", "cycler", "name", "items")
	}
	index := 0
	return &statefulObject{py.Instance{Type: cyclerClass, Dispatch: func(_ *py.Thread, a *py.Args) py.Value {
		current := items[index]
		switch a.Name {
		case "items":
			return items
		case "pos":
			return index
		case "reset":
			index, current = 0, py.None
		case "next":
			index = (index + 1) % len(items)
		}
		return current
	}}}
}

// namespace is the result of namespace(). Its class lists the attributes that are currently set.
type namespace struct {
	// thread is the one that created the namespace.
	thread *py.Thread
	values *py.Dict
	class  *py.Class
}

func (n *namespace) setAttribute(name string, v py.Value) {
	if n.values.Get(n.thread, name) == nil {
		n.class = nil
	}
	n.values.Set(n.thread, name, v)
}

func (n *namespace) Class() *py.Class {
	if n.class == nil {
		n.class = &py.Class{Name: "Namespace", Unimplemented: "_"}
		n.class.Members = py.JoinItems(n.thread, " ", py.ListItems(n.thread, n.values), func(key py.Value) string {
			if name := py.Str(n.thread, key); strings.TrimLeftFunc(name, syntax.IsNamePart) == "" {
				return name
			}
			return ""
		})
	}
	return n.class
}

func (n *namespace) EvalMember(thread *py.Thread, a *py.Args) py.Value {
	return n.values.Get(thread, a.Name)
}

func (n *namespace) FormatText(thread *py.Thread, _ bool) string {
	return "<Namespace " + py.Repr(thread, n.values) + ">"
}

func newUndefinedValue(id string, namesAndValues ...any) py.Value {
	return &py.Undefined{BuildError: func() *py.Error { return py.NewError(id, namesAndValues...) }}
}
