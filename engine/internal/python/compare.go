package python

import (
	"cmp"
	"slices"
	"strings"
)

// Compare returns `left operator right`, for a comparison, "in" or "is", or their negations.
func Compare(thread *Thread, operator string, left, right Value) bool {
	switch operator {
	case "==", "!=":
		return Equal(thread, left, right) == (operator == "==")
	case "in", "not in":
		return Contains(thread, right, left) == (operator == "in")
	case "is", "is not":
		return IsIdentical(thread, left, right) == (operator == "is")
	}
	sign := compareOrder(thread, operator, left, right)
	return sign == -1 && operator[0] == '<' || sign == 1 && operator[0] == '>' || sign == 0 && len(operator) == 2
}

// unordered is the result of comparing NaN with any number.
const unordered = 2

func compareOrder(thread *Thread, operator string, left, right Value) int {
	left, right = Unwrap(left), Unwrap(right)
	if a, b, ok := asSequencePair(left, right); ok {
		thread.Enter()
		defer thread.Leave()
		for i := range min(len(a), len(b)) {
			if !Equal(thread, a[i], b[i]) {
				return compareOrder(thread, operator, a[i], b[i])
			}
		}
		return cmp.Compare(len(a), len(b))
	}
	sign, ok := compareScalars(thread, left, right, false)
	if !ok {
		Raise("python.bad_operands", "operator", operator, "left", GetTypeName(left), "right", GetTypeName(right))
	}
	return sign
}

func compareScalars(thread *Thread, left, right Value, equality bool) (sign int, ok bool) {
	thread.AddSteps(1)
	switch left := left.(type) {
	case string:
		right, ok := right.(string)
		thread.CheckTextSize(min(len(left), len(right)))
		return strings.Compare(left, right), ok
	case Ordered:
		return left.Compare(thread, right, equality)
	}
	if a, ok := TryInt(left); ok {
		if b, ok := TryInt(right); ok {
			return cmp.Compare(a, b), true
		}
	}
	a, leftOK := TryFloat(left)
	b, rightOK := TryFloat(right)
	if !(a <= b || a > b) {
		return unordered, leftOK && rightOK
	}
	return cmp.Compare(a, b), leftOK && rightOK
}

func asSequencePair(left, right Value) (a, b []Value, ok bool) {
	switch left := left.(type) {
	case Tuple:
		right, ok := right.(Tuple)
		return left, right, ok
	case *List:
		if right, ok := right.(*List); ok {
			return left.Items, right.Items, true
		}
	}
	return nil, nil, false
}

// Equal returns left == right.
func Equal(thread *Thread, left, right Value) bool {
	if isLenient(left) || isLenient(right) {
		return isLenient(left) == isLenient(right)
	}
	RequireKnown(left)
	RequireKnown(right)
	left, right = Unwrap(left), Unwrap(right)
	if sign, ok := compareScalars(thread, left, right, true); ok {
		return sign == 0
	}
	thread.Enter()
	defer thread.Leave()
	if a, b, ok := asSequencePair(left, right); ok {
		return slices.EqualFunc(a, b, func(left Value, right Value) bool { return Equal(thread, left, right) })
	}
	switch left := left.(type) {
	case NoneType:
		return right == None
	case *Dict:
		right, ok := right.(*Dict)
		return ok && left.isEqual(thread, right)
	case Object:
		_, ordered := left.(Ordered)
		isDistinct := hasIdentityEquality(left) && hasIdentityEquality(right)
		if !ordered && !isDistinct && left != right && left.Class() == GetClass(right) {
			NotImplemented.Raise()
		}
		return left == right
	}
	return false
}

func hasIdentityEquality(v Value) bool {
	identifiable, ok := v.(Identifiable)
	return ok && identifiable.HasIdentityEquality()
}

// IsIdentical evaluates `left is right`. It raises NotImplemented where the result is implementation-defined.
func IsIdentical(thread *Thread, left, right Value) bool {
	if GetClass(left) != GetClass(right) || !Equal(thread, left, right) {
		return false
	}
	switch v := left.(type) {
	case NoneType, bool, *List, *Dict:
		return left == right
	case int:
		if -5 <= v && v <= 256 {
			return true
		}
	}
	NotImplemented.Raise()
	return false
}

// SortItems stably sorts items in place by key(item).
func SortItems(thread *Thread, items []Value, key func(Value) Value, reverse bool) {
	keyed := make([]Value, len(items))
	for i, item := range items {
		keyed[i] = Tuple{key(item), item}
	}
	slices.SortStableFunc(keyed, func(a, b Value) int {
		if reverse {
			a, b = b, a
		}
		if Compare(thread, "<", a.(Tuple)[0], b.(Tuple)[0]) {
			return -1
		}
		return 0
	})
	for i, pair := range keyed {
		items[i] = pair.(Tuple)[1]
	}
}
