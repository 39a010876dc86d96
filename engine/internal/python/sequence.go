package python

import (
	"slices"
	"strings"
	"unicode/utf8"
)

var (
	tupleClass = &Class{Name: "tuple", Members: "count(/value) index(/value,start?,stop?)"}
	listClass  = &Class{
		Name: "list", Base: tupleClass,
		Members: `append(/object) extend(/iterable) insert(/index,object) pop(/index?) remove(/value) clear()
			copy() reverse() sort(key?,reverse?)`,
	}
	rangeClass     = &Class{Name: "range", Base: tupleClass, Unimplemented: "start stop step"}
	generatorClass = &Class{Name: "generator", Unimplemented: "close send throw gi_code gi_frame gi_running"}
)

// View is a sequence other than a list or a tuple: a range, a dict's keys, values or items, or a generator.
type View struct {
	class *Class
	items []Value
	repr  string
}

// NewGenerator returns a single-use iterator over items, which has no length.
func NewGenerator(items []Value) *View { return &View{class: generatorClass, items: items} }

// NewRange returns range(...).
func NewRange(thread *Thread, a *Args) *View {
	start, stop, step := 0, a.Int(0, 0), a.Int(2, 1)
	if a.Get(1) != nil {
		start, stop = stop, a.Int(1, 0)
	}
	if step == 0 {
		RaiseBadValue(thread, "range", 0)
	}
	count, _ := DivMod(Add(start, -stop), step)
	thread.CheckItemCount(-count)
	items := make([]Value, max(-count, 0))
	for i := range items {
		items[i] = start + i*step
	}
	bounds := Tuple{start, stop, step}
	if step == 1 {
		bounds = bounds[:2]
	}
	return &View{rangeClass, items, "range" + Repr(thread, bounds)}
}

// Class implements Object.
func (v *View) Class() *Class { return v.class }

// EvalMember implements Object.
func (v *View) EvalMember(thread *Thread, a *Args) Value {
	return evalSequenceMember(thread, v.items, a)
}

// IsTruthy implements TruthTester.
func (v *View) IsTruthy() bool { return v.class == generatorClass || len(v.items) > 0 }

// FormatText implements Printer. The text of a generator is unknown, because it contains a memory address.
func (v *View) FormatText(thread *Thread, _ bool) string {
	switch v.class {
	case generatorClass:
		Unknown{"python.unknown.generator"}.Raise()
	case rangeClass:
		return requireText(v.repr)
	}
	return v.class.Name + "(" + Repr(thread, &List{v.items}) + ")"
}

// ApplyOperator implements Operand: keys and items are sets.
func (v *View) ApplyOperator(_ *Thread, operator string, _ Value, _ bool) Value {
	if (v.class == keysClass || v.class == itemsClass) && strings.ContainsAny(operator, "-&|^") {
		return NotImplemented
	}
	return nil
}

// Iterable is an Object of another package that supports iteration.
type Iterable interface {
	// ListItems returns nil if this instance is not iterable.
	ListItems(thread *Thread) []Value
	Contains(thread *Thread, item Value) bool
}

// IsIterable reports whether iter(v) succeeds.
func IsIterable(thread *Thread, v Value) bool {
	switch v := Unwrap(v).(type) {
	case string, Tuple, *List, *Dict, *View:
		return true
	case Iterable:
		return v.ListItems(thread) != nil
	}
	if isLenient(v) {
		return true
	}
	RequireKnown(v)
	return false
}

// ListItems returns the items of the iterable v. Callers must not modify the slice.
func ListItems(thread *Thread, v Value) []Value {
	if !IsIterable(thread, v) {
		Raise("python.not_iterable", "type", GetTypeName(v))
	}
	var items []Value
	switch v := Unwrap(v).(type) {
	case string:
		thread.CheckItemCount(utf8.RuneCountInString(v))
		items = NewStringList(thread, strings.Split(v, "")).Items
	case Tuple:
		items = v
	case *List:
		items = v.Items
	case *Dict:
		items = v.requireKeys()
	case *View:
		items = v.items
		if v.class == generatorClass {
			v.items = nil
		}
	case Iterable:
		items = v.ListItems(thread)
	}
	thread.visitItems(len(items))
	return items
}

// GetFirstItem returns next(iter(v)), or nil if v is empty.
func GetFirstItem(thread *Thread, v Value) Value {
	items := ListItems(thread, v)
	if len(items) == 0 {
		return nil
	}
	if IsGenerator(v) {
		v.(*View).items = items[1:]
	}
	return items[0]
}

// IsGenerator reports whether v is a single-use iterator.
func IsGenerator(v Value) bool {
	view, ok := v.(*View)
	return ok && view.class == generatorClass
}

// Len returns len(v).
func Len(thread *Thread, v Value) int {
	switch v := Unwrap(v).(type) {
	case string:
		thread.CheckTextSize(len(v))
		return utf8.RuneCountInString(v)
	case Tuple:
		return len(v)
	case *List:
		return len(v.Items)
	case *Dict:
		return len(v.requireKeys())
	case *View:
		if v.class != generatorClass {
			return len(v.items)
		}
	}
	if !isLenient(v) {
		Raise("python.no_length", "type", GetTypeName(v))
	}
	return 0
}

// Contains evaluates `item in container`.
func Contains(thread *Thread, container, item Value) bool {
	switch container := Unwrap(container).(type) {
	case string:
		thread.CheckTextSize(len(container))
		return strings.Contains(container, AsStr(item))
	case *Dict:
		if container.Partial && !container.HasKey(thread, item) {
			UnknownValue.Raise()
		}
		return container.HasKey(thread, item)
	case Iterable:
		return container.Contains(thread, item)
	}
	return findIndex(thread, ListItems(thread, container), item) >= 0
}

func findIndex(thread *Thread, items []Value, item Value) int {
	return slices.IndexFunc(items, func(candidate Value) bool { return Equal(thread, candidate, item) })
}
