package jinja

import (
	"slices"
	"strings"

	py "github.com/dagtime/dagtime/engine/internal/python"
)

// loopState is the variable `loop`.
type loopState struct {
	items            []py.Value
	index, depth     int
	lastChangedValue py.Value
	recurse          func(iterable py.Value) string
}

func (r *renderer) renderLoop(s *statement, iterable py.Value, scope *py.Scope, depth int) {
	state := &loopState{items: py.ListItems(r.Thread, iterable), depth: depth}
	newItemScope := func(item py.Value) *py.Scope {
		r.Thread.AddSteps(2)
		inner := &py.Scope{Parent: scope}
		inner.Assign(r.Thread, s.targets[0], item)
		return inner
	}
	if len(s.values) > 1 {
		state.items = slices.DeleteFunc(
			slices.Clone(state.items),
			func(item py.Value) bool { return !py.IsTruthy(r.Eval(s.values[1], newItemScope(item))) },
		)
	}
	if s.recursive {
		state.recurse = func(iterable py.Value) string {
			return r.captureOutput(func() { r.renderLoop(s, iterable, scope, depth+1) })
		}
	}
	list, _ := iterable.(*py.List)
	length := 0
	if list != nil {
		length = len(list.Items)
	}
	for i, item := range state.items {
		inner := newItemScope(item)
		state.index = i
		inner.Set("loop", state)
		r.renderBlock(s.body, inner)
		if list != nil && len(list.Items) != length { // Python would iterate over the mutated list.
			py.NotImplemented.Raise()
		}
	}
	if len(state.items) == 0 {
		r.renderBlock(s.elseBody, &py.Scope{Parent: scope})
	}
}

func (l *loopState) Class() *py.Class { return loopClass }

func (l *loopState) EvalMember(thread *py.Thread, a *py.Args) py.Value {
	remainingCount := len(l.items) - l.index - 1
	indexBase := py.AsInt(!strings.HasSuffix(a.Name, "0"))
	switch a.Name {
	case "index", "index0":
		return l.index + indexBase
	case "revindex", "revindex0":
		return remainingCount + indexBase
	case "depth", "depth0":
		return l.depth - 1 + indexBase
	case "first":
		return l.index == 0
	case "last":
		return remainingCount == 0
	case "length":
		return len(l.items)
	case "previtem", "nextitem":
		if index := l.index - 1 + 2*py.AsInt(a.Name == "nextitem"); index >= 0 && index < len(l.items) {
			return l.items[index]
		}
		return newUndefinedValue("template.no_item", "name", "loop."+a.Name)
	case "cycle":
		_, index := py.DivMod(l.index, len(a.Values))
		return a.Values[index]
	case "changed":
		changed := l.lastChangedValue == nil || !py.Equal(thread, l.lastChangedValue, py.Tuple(a.Values))
		l.lastChangedValue = py.Tuple(a.Values)
		return changed
	}
	if l.recurse == nil {
		py.Raise("python.not_callable", "type", loopClass.Name)
	}
	return l.recurse(a.Get(0))
}
