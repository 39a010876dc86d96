package function

import (
	"slices"

	py "github.com/dagtime/dagtime/engine/internal/python"
)

// containerState is a list or a dict, with a copy of its items or of its keys and values.
type containerState struct {
	container py.Value
	items     []py.Value
}

// State records the lists and dicts that a function reaches through its module, its closure and its defaults.
type State struct {
	containers []containerState
	isVisited  map[any]bool
}

// RecordState returns the State of callee.
func RecordState(thread *py.Thread, callee py.Value) State {
	state := State{isVisited: map[any]bool{}}
	state.visitValues(thread, callee)
	return state
}

// HasChanged reports whether one of the recorded containers has been mutated.
func (s *State) HasChanged(thread *py.Thread) bool {
	return slices.ContainsFunc(s.containers, func(recorded containerState) bool {
		return !hasSameItems(recorded.items, listContents(thread, recorded.container))
	})
}

func hasSameItems(before, after []py.Value) bool {
	return slices.EqualFunc(before, after, func(a, b py.Value) bool {
		tupleA, isTupleA := a.(py.Tuple) // Go cannot compare slices.
		tupleB, isTupleB := b.(py.Tuple)
		if isTupleA && isTupleB {
			return hasSameItems(tupleA, tupleB)
		}
		return a == b
	})
}

func listContents(thread *py.Thread, container py.Value) (items []py.Value) {
	if list, isList := container.(*py.List); isList {
		return slices.Clone(list.Items)
	}
	dict := py.AsDict(container)
	for _, key := range dict.ListKnownKeys() {
		items = append(items, key, dict.Get(thread, key))
	}
	return items
}

func (s *State) visitValues(thread *py.Thread, values ...py.Value) {
	thread.Enter()
	defer thread.Leave()
	thread.CheckItemCount(len(values))
	for _, v := range values {
		switch typed := v.(type) {
		case py.Tuple:
			s.visitValues(thread, typed...)
		case *py.List, *py.Dict:
			if s.markVisited(v) {
				items := listContents(thread, v)
				s.containers = append(s.containers, containerState{v, items})
				s.visitValues(thread, items...)
			}
		case *Closure:
			if s.markVisited(v) {
				s.visitValues(thread, typed.defaults...)
			}
			for scope := typed.scope; scope != nil && s.markVisited(scope); scope = scope.Parent {
				for _, variable := range scope.Variables {
					s.visitValues(thread, variable)
				}
			}
		}
	}
}

// markVisited reports whether this is the first visit of pointer.
func (s *State) markVisited(pointer any) bool {
	isFirst := !s.isVisited[pointer]
	s.isVisited[pointer] = true
	return isFirst
}
