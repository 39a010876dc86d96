package python

import (
	"slices"
	"strings"
)

// ApplyBinary returns `left operator right`, for an arithmetic operator.
func ApplyBinary(thread *Thread, operator string, left, right Value) Value {
	if result := tryBinary(thread, operator, left, right); result != nil {
		return result
	}
	if undefined, ok := right.(*Undefined); ok { // An Undefined right operand raises even if left is Unknown.
		RequireKnown(undefined)
	}
	return Raise("python.bad_operands", "operator", operator, "left", GetTypeName(left), "right", GetTypeName(right))
}

func tryBinary(thread *Thread, operator string, left, right Value) Value {
	if isMarkup(left) || isMarkup(right) {
		if result := operateOnMarkup(thread, operator, left, right); result != nil {
			return result
		}
	}
	if format, ok := Unwrap(left).(string); ok && operator == "%" {
		return Interpolate(thread, format, right)
	}
	left, right = Unwrap(left), Unwrap(right)
	if a, ok := TryInt(left); ok {
		if b, ok := TryInt(right); ok {
			return applyIntOperator(thread, operator, a, b)
		}
	}
	if a, ok := TryFloat(left); ok {
		if b, ok := TryFloat(right); ok {
			return applyFloatOperator(thread, operator, a, b)
		}
	}
	if operand, ok := left.(Operand); ok {
		if result := operand.ApplyOperator(thread, operator, right, false); result != nil {
			return result
		}
	}
	if operand, ok := right.(Operand); ok {
		return operand.ApplyOperator(thread, operator, left, true)
	}
	switch operator {
	case "+":
		return concatenate(thread, left, right)
	case "*":
		if count, ok := TryInt(left); ok {
			return repeatSequence(thread, right, count)
		}
		if count, ok := TryInt(right); ok {
			return repeatSequence(thread, left, count)
		}
	case "|":
		if dict, ok := left.(*Dict); ok && GetClass(right) == dictClass {
			return NewDict(thread, &Args{Values: []Value{dict, right}})
		}
	}
	return nil
}

func concatenate(thread *Thread, left, right Value) Value {
	switch left := left.(type) {
	case string:
		if right, ok := right.(string); ok {
			thread.reserveText(len(left) + len(right))
			return left + right
		}
	case Tuple:
		if right, ok := right.(Tuple); ok {
			thread.CheckItemCount(len(left) + len(right))
			return slices.Concat(left, right)
		}
	case *List:
		if right, ok := right.(*List); ok {
			return NewList(thread, slices.Concat(left.Items, right.Items))
		}
	}
	return nil
}

func repeatSequence(thread *Thread, v Value, count int) Value {
	count = min(max(count, 0), MaxTextBytes+1)
	switch v := v.(type) {
	case string:
		return RepeatText(thread, v, count)
	case Tuple:
		thread.CheckItemCount(len(v) * count)
		return slices.Repeat(v, count)
	case *List:
		thread.CheckItemCount(len(v.Items) * count)
		return &List{slices.Repeat(v.Items, count)}
	}
	return nil
}

// RepeatText returns text * count.
func RepeatText(thread *Thread, text string, count int) string {
	count = min(max(count, 0), MaxTextBytes+1)
	thread.reserveText(len(text) * count)
	return strings.Repeat(text, count)
}

// ApplyUnary returns `operator v`, where the operator is "-", "+", "~" or "abs".
func ApplyUnary(thread *Thread, operator string, v Value) Value {
	if float, ok := TryFloat(v); ok && operator != "~" {
		if operator == "-" || operator == "abs" && (float < 0 || 1/float < 0) {
			return tryBinary(thread, "*", v, -1)
		}
		return tryBinary(thread, "*", v, 1)
	}
	if integer, ok := TryInt(v); ok {
		return Add(-integer, -1)
	}
	if operand, ok := Unwrap(v).(Operand); ok {
		if result := operand.ApplyOperator(thread, operator, nil, false); result != nil {
			return result
		}
	}
	return Raise("python.bad_operand", "operator", operator, "type", GetTypeName(v))
}
