package function

import (
	"slices"

	py "github.com/dagtime/dagtime/engine/internal/python"
)

// BuiltinHost contains the operations of Builtins that differ between a function and a DAG file.
type BuiltinHost interface {
	ListItems(iterable py.Value) []py.Value
	Apply(function py.Value, values ...py.Value) py.Value
	Add(left, right py.Value) py.Value
}

// Builtins evaluates the built-in functions that this package shares with the DAG importer.
type Builtins struct {
	Thread *py.Thread
	Host   BuiltinHost
}

// getArgument returns the argument at position or with the keyword name, or else fallback.
func getArgument(a *py.Args, position int, name string, fallback py.Value) py.Value {
	for _, keyword := range a.Keywords {
		if keyword.Name == name {
			return keyword.Value
		}
	}
	if position < 0 {
		return fallback
	}
	return a.GetOr(position, fallback)
}

// Call returns the result of the function name, with a list in place of an iterator. It returns nil if the function,
// or its result for these arguments, is not implemented.
func (b Builtins) Call(name string, a *py.Args) py.Value {
	first := a.Get(0)
	text, isText := py.Unwrap(first).(string)
	switch name {
	case "range":
		return py.NewRange(b.Thread, a)
	case "len":
		return py.Len(b.Thread, first)
	case "str":
		return py.Str(b.Thread, a.GetOr(0, ""))
	case "repr":
		return py.Repr(b.Thread, a.GetOr(0, py.NotImplemented))
	case "format":
		return py.Format(b.Thread, a.GetOr(0, py.NotImplemented), a.Str(1))
	case "bool":
		return a.Bool(0)
	case "abs":
		return py.ApplyUnary(b.Thread, name, first)
	case "chr":
		return string(rune(a.Int(0, 0)))
	case "ord":
		for _, letter := range text {
			return int(letter)
		}
		return nil
	case "divmod":
		return py.Tuple{py.ApplyBinary(b.Thread, "//", first, a.Get(1)), py.ApplyBinary(b.Thread, "%", first, a.Get(1))}
	case "round":
		if digits := getArgument(a, 1, "ndigits", py.None); digits != py.None {
			return py.Round(first, py.AsInt(digits))
		}
		return py.Truncate(b.Thread, py.AsFloat(py.Round(first, 0)))
	case "int":
		if number, isInt := py.TryInt(first); isInt {
			return number
		} else if !isText {
			return py.Truncate(b.Thread, py.AsFloat(a.GetOr(0, 0)))
		} else if number, ok := py.ParseInt(text, py.AsInt(getArgument(a, 1, "base", 10))); ok {
			return number
		}
		return py.RaiseBadValue(b.Thread, name, first)
	case "float":
		if number, ok := py.ParseFloat(text); ok {
			return number
		}
		return py.AsFloat(a.GetOr(0, 0))
	case "loads":
		return py.LoadJSON(b.Thread, a.Str(0))
	}
	return b.callSequenceFunction(name, a)
}

func (b Builtins) callSequenceFunction(name string, a *py.Args) py.Value {
	listItems := func(position int) []py.Value {
		items := b.Host.ListItems(getArgument(a, position, "iterable", py.Tuple{}))
		return py.NewList(b.Thread, slices.Clone(items)).Items
	}
	var result []py.Value
	switch name {
	case "list":
		result = listItems(0)
	case "tuple":
		return py.Tuple(listItems(0))
	case "iter":
		return py.NewGenerator(listItems(0))
	case "next":
		if item := py.GetFirstItem(b.Thread, a.Get(0)); item != nil {
			return item
		}
		return a.Get(1)
	case "reversed":
		result = listItems(0)
		slices.Reverse(result)
	case "sorted":
		result = b.sortItems(listItems(0), a, py.IsTruthy(getArgument(a, -1, "reverse", false)))
	case "min", "max":
		result = slices.Clone(a.Values)
		if len(result) == 1 {
			result = listItems(0)
		}
		if len(result) == 0 {
			return getArgument(a, -1, "default", nil)
		}
		return b.sortItems(result, a, name == "max")[0]
	case "enumerate":
		for i, item := range listItems(0) {
			result = append(result, py.Tuple{i + py.AsInt(getArgument(a, 1, "start", 0)), item})
		}
	case "zip":
		result = b.zipSequences(a.Values)
	case "map":
		for _, row := range b.zipSequences(a.Values[min(1, len(a.Values)):]) {
			result = append(result, b.Host.Apply(a.Get(0), py.ListItems(b.Thread, row)...))
		}
	case "filter":
		result = slices.DeleteFunc(listItems(1), func(v py.Value) bool {
			return !py.IsTruthy(b.applyUnlessNone(a.GetOr(0, py.None), v))
		})
	case "any", "all":
		isDecisive := func(v py.Value) bool { return py.IsTruthy(v) == (name == "any") }
		return slices.ContainsFunc(listItems(0), isDecisive) == (name == "any")
	case "sum":
		total := getArgument(a, 1, "start", 0)
		for _, item := range listItems(0) {
			total = b.Host.Add(total, item)
		}
		return total
	default:
		return nil
	}
	return py.NewList(b.Thread, result)
}

func (b Builtins) applyUnlessNone(function, v py.Value) py.Value {
	if function == py.None {
		return v
	}
	return b.Host.Apply(function, v)
}

func (b Builtins) sortItems(items []py.Value, a *py.Args, reverse bool) []py.Value {
	key := getArgument(a, -1, "key", py.None)
	py.SortItems(b.Thread, items, func(v py.Value) py.Value { return b.applyUnlessNone(key, v) }, reverse)
	return items
}

func (b Builtins) zipSequences(sequences []py.Value) []py.Value {
	var rows []py.Value
	for i, sequence := range sequences {
		items := b.Host.ListItems(sequence)
		if i == 0 {
			rows = slices.Repeat([]py.Value{py.Tuple{}}, len(items))
		}
		rows = rows[:min(len(rows), len(items))]
		for j, row := range rows {
			rows[j] = py.ApplyBinary(b.Thread, "+", row, py.Tuple{items[j]})
		}
	}
	return rows
}
