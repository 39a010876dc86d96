package dagimport

import (
	py "github.com/dagtime/dagtime/engine/internal/python"
	"github.com/dagtime/dagtime/engine/internal/python/syntax"
)

type value = py.Value

// libraryObject is a value of a library that the interpreter implements, such as a file.
type libraryObject interface {
	// getAttribute returns nil if the attribute is unknown.
	getAttribute(r *interpreter, name string, span syntax.Span) value
}

// iterableObject is a libraryObject that supports iteration.
type iterableObject interface {
	listItems(r *interpreter) []value
}

// object is embedded in the interpreter's own types to make them Python objects without members.
type object struct{}

// objectBytes is the estimated size of a dict, an instance, a function or an unknown value.
const objectBytes = 256

var objectClass = &py.Class{Name: "object"}

func (object) Class() *py.Class                      { return objectClass }
func (object) EvalMember(*py.Thread, *py.Args) value { return nil }
func (object) HasIdentityEquality() bool             { return true }

// isInterpreterObject reports whether v is of a type that embeds object, and so can be compared in Go.
func isInterpreterObject(v value) bool {
	_, ok := v.(py.Identifiable)
	return ok
}

// firstNonNil returns the first of values that is not nil. cmp.Or would panic on a py.Tuple, which is not comparable.
func firstNonNil(values ...value) value {
	for _, v := range values {
		if v != nil {
			return v
		}
	}
	return nil
}

func omitNone(v value) value {
	if v == py.None {
		return nil
	}
	return v
}

func omitFalse(v value) value {
	if v == value(false) {
		return nil
	}
	return v
}

// asSequence returns the items of a list, tuple or dict view and true, or else v as a single item and false.
func asSequence(thread *py.Thread, v value) ([]value, bool) {
	switch v.(type) {
	case *py.List, py.Tuple, *py.View:
		return py.ListItems(thread, v), true
	}
	return []value{v}, false
}

// isIdentical implements Python's `is`. Unlike ==, it does not panic for tuples.
func isIdentical(a, b value) bool {
	if left, isTuple := a.(py.Tuple); isTuple {
		right, bothTuples := b.(py.Tuple)
		return bothTuples && len(left) == len(right) && (len(left) == 0 || &left[0] == &right[0])
	}
	return a == b
}

// subscriptableObject is a libraryObject that supports `object[key]`.
type subscriptableObject interface {
	getItem(r *interpreter, key value, span syntax.Span) value
}
