package function

import (
	"strings"

	py "github.com/dagtime/dagtime/engine/internal/python"
	"github.com/dagtime/dagtime/engine/internal/python/dates"
	"github.com/dagtime/dagtime/engine/internal/python/syntax"
)

// requireImplemented returns v. It raises NotImplemented if v is nil.
func requireImplemented(v py.Value) py.Value {
	if v == nil {
		py.NotImplemented.Raise()
	}
	return v
}

// ResolveVariable implements python.Host.
func (f *frame) ResolveVariable(n *syntax.Node, scope *py.Scope) py.Value {
	if v := scope.Get(n.Text); v != nil {
		return v
	}
	switch path := FindImplicitImport(n.Text); {
	case n.Text == UnknownName:
		return py.UnknownValue
	case n.Text == "__name__":
		return py.NotImplemented
	case n.Text == "datetime": // Without an import it may be the module or the class.
		return &library{path: n.Text, base: dates.DateTimeType}
	case path != "":
		return resolvePath(f.Thread, f.environment, path)
	case !IsBuiltin(n.Text):
		py.NotImplemented.Raise()
	}
	return &library{path: n.Text}
}

// ResolveMissing implements python.Host.
func (f *frame) ResolveMissing(n *syntax.Node, owner, key py.Value) py.Value {
	name, isName := key.(string)
	if imported, isLibrary := owner.(*library); isLibrary {
		return requireImplemented(imported.getAttribute(f.Thread, f.environment, n.Text))
	}
	_, isDict := owner.(*py.Dict)
	if isName && isDict == (n.Kind == syntax.Item) {
		if v := f.environment.ResolveMissing(f.Thread, owner, name); v != nil {
			return v
		}
	}
	switch py.Unwrap(owner).(type) {
	case *dates.DateTime, *dates.Timedelta:
	case py.Object: // Its class may not list every member.
		py.NotImplemented.Raise()
	}
	if n.Kind == syntax.Item {
		panic(py.NewItemError(f.Thread, owner, key))
	}
	if strings.HasPrefix(name, "_") {
		py.NotImplemented.Raise()
	}
	return py.Raise("python.no_attribute", "type", py.GetTypeName(owner), "name", name)
}

// EvalExtension implements python.Host.
func (f *frame) EvalExtension(n *syntax.Node, scope *py.Scope) py.Value {
	switch n.Kind {
	case syntax.Lambda:
		body := []*syntax.Statement{{Keyword: "return", Values: n.Children[:1]}}
		return f.newClosure("<lambda>", n.Children[1:], body)
	case syntax.Set:
		items, _ := f.EvalArguments(n.Children, scope)
		return newSet(f.Thread, items)
	case syntax.Walrus:
		v := f.Eval(n.Children[0], scope)
		scope.Set(n.Text, v)
		return v
	case syntax.Comprehension:
		return f.evalComprehension(n)
	default:
		return requireImplemented(nil)
	}
}

func (f *frame) evalComprehension(n *syntax.Node) py.Value {
	f.scope = &py.Scope{Parent: f.scope}
	defer func() { f.scope = f.scope.Parent }()
	var items []py.Value
	err := f.tryBlock(func() { f.executor.ExecComprehension(n, func(item py.Value) { items = append(items, item) }) })
	switch {
	case err != nil && n.Text == "(": // A generator is lazy, so Python may not reach the item that raises.
		py.NotImplemented.Raise()
	case err != nil:
		panic(err)
	case n.Children[0].Kind == syntax.Pair:
		return py.NewDict(f.Thread, &py.Args{Values: []py.Value{py.Tuple(items)}})
	case n.Text == "{":
		return newSet(f.Thread, items)
	case n.Text == "(":
		return py.NewGenerator(items)
	}
	return py.NewList(f.Thread, items)
}

// set is a set or a frozenset. Only the operations that do not depend on its order are implemented.
type set struct {
	opaque
	members py.Dict
}

func newSet(thread *py.Thread, items []py.Value) *set {
	s := &set{}
	for _, item := range items {
		s.members.Set(thread, item, py.None)
	}
	return s
}

// IgnoreOrder returns the items of v as a tuple if v is a set, and otherwise v.
func IgnoreOrder(v py.Value) py.Value {
	if s, isSet := v.(*set); isSet {
		return py.Tuple(s.members.ListKnownKeys())
	}
	return v
}

func (s *set) IsTruthy() bool { return py.IsTruthy(&s.members) }

func (s *set) Contains(thread *py.Thread, item py.Value) bool { return s.members.HasKey(thread, item) }

func (s *set) ListItems(*py.Thread) []py.Value {
	py.NotImplemented.Raise()
	return nil
}

func (s *set) ApplyOperator(*py.Thread, string, py.Value, bool) py.Value { return py.NotImplemented }

func (s *set) Compare(*py.Thread, py.Value, bool) (sign int, ok bool) {
	py.NotImplemented.Raise()
	return 0, false
}

func (s *set) HashKey(*py.Thread) any { return requireImplemented(nil) }
