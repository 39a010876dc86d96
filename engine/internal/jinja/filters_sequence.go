package jinja

import (
	"slices"
	"strings"

	py "github.com/dagtime/dagtime/engine/internal/python"
)

var groupClass = &py.Class{Name: "_GroupTuple", Members: "grouper list"}

// applySequenceFilter returns nil if a.Name is not a sequence filter.
func applySequenceFilter(thread *py.Thread, v py.Value, a *py.Args) py.Value {
	switch a.Name {
	case "length", "count":
		return py.Len(thread, v)
	case "list":
		return py.NewList(thread, slices.Clone(py.ListItems(thread, v)))
	case "first":
		return orUndefined(py.GetFirstItem(thread, v), a)
	case "last":
		py.Len(thread, v) // Raises for a generator, which does not support last.
		return orUndefined(py.GetItem(thread, py.Tuple(py.ListItems(thread, v)), -1), a)
	case "random":
		if py.Len(thread, v) > 1 {
			return Random
		}
		return orUndefined(py.GetItem(thread, v, 0), a)
	case "reverse":
		return reverseValue(thread, v)
	case "join":
		separator := py.Str(thread, a.GetOr(0, ""))
		getAttribute := newAttributeGetter(thread, a.Get(1), nil, true)
		return py.JoinStrs(thread, separator, mapItems(thread, py.ListItems(thread, v), getAttribute))
	case "sort":
		return newSortedList(thread, py.ListItems(thread, v), newSortKey(thread, a.Get(2), a.Bool(1)), a.Bool(0))
	case "unique":
		return removeDuplicates(thread, py.ListItems(thread, v), newAttributeGetter(thread, a.Get(1), nil, a.Bool(0)))
	case "min", "max":
		getKey := newAttributeGetter(thread, a.Get(1), nil, a.Bool(0))
		sorted := newSortedList(thread, py.ListItems(thread, v), getKey, a.Name == "max")
		return orUndefined(py.GetFirstItem(thread, sorted), a)
	case "sum":
		getAttribute := newAttributeGetter(thread, a.Get(0), nil, true)
		return sumItems(thread, mapItems(thread, py.ListItems(thread, v), getAttribute), a.GetOr(1, 0))
	case "map":
		return applyMapFilter(thread, v, a)
	case "select", "reject", "selectattr", "rejectattr":
		return applySelectFilter(thread, v, a)
	case "batch":
		return splitIntoBatches(thread, py.ListItems(thread, v), a)
	case "slice":
		return splitIntoSlices(thread, py.ListItems(thread, v), a)
	case "groupby":
		return groupItems(thread, py.ListItems(thread, v), a)
	case "items":
		if isUndefined(v) {
			return py.NewGenerator(nil)
		}
		return py.NewGenerator(py.AsDict(v).ListPairs(thread))
	case "dictsort":
		by := slices.Index([]string{"key", "value"}, py.AsStr(a.GetOr(1, "key")))
		if by < 0 {
			py.RaiseBadValue(thread, a.Name, a.Get(1))
		}
		getKey := newAttributeGetter(thread, by, nil, a.Bool(0))
		return newSortedList(thread, py.AsDict(v).ListPairs(thread), getKey, a.Bool(2))
	}
	return nil
}

func orUndefined(item py.Value, a *py.Args) py.Value {
	if item == nil {
		return newUndefinedValue("template.no_item", "name", a.Name)
	}
	return item
}

func mapItems(thread *py.Thread, items []py.Value, transform func(py.Value) py.Value) []py.Value {
	results := make([]py.Value, len(items))
	for i, item := range items {
		thread.AddSteps(1)
		results[i] = transform(item)
	}
	return results
}

// newAttributeGetter returns a function that reads attribute, such as "owner.name" or 0, from an item. If attribute is
// nil or None, the function uses the item itself.
func newAttributeGetter(thread *py.Thread, attribute, fallback py.Value, caseSensitive bool) func(py.Value) py.Value {
	var path []py.Value
	if dotted, ok := attribute.(string); ok {
		for part := range strings.SplitSeq(dotted, ".") {
			path = append(path, py.ParseIndexOrName(part))
		}
	} else if attribute != nil && attribute != py.None {
		path = append(path, attribute)
	}
	return func(item py.Value) py.Value {
		for _, key := range path {
			thread.AddSteps(1)
			owner := item
			item = py.GetItemOrAttribute(thread, owner, key)
			if item == nil && fallback != nil && fallback != py.None {
				item = fallback
			} else if item == nil {
				item = &py.Undefined{BuildError: func() *py.Error { return py.NewItemError(thread, owner, key) }}
			}
		}
		if _, isText := py.Unwrap(item).(string); isText && !caseSensitive {
			return py.CallMethod(thread, item, "lower")
		}
		return item
	}
}

// newSortKey returns a key function for attribute, which may list several attributes separated by commas.
func newSortKey(thread *py.Thread, attribute py.Value, caseSensitive bool) func(py.Value) py.Value {
	attributes := []py.Value{attribute}
	if names, ok := attribute.(string); ok {
		attributes = py.NewStringList(thread, strings.Split(names, ",")).Items
	}
	return func(item py.Value) py.Value {
		getKey := func(name py.Value) py.Value { return newAttributeGetter(thread, name, nil, caseSensitive)(item) }
		return py.Tuple(mapItems(thread, attributes, getKey))
	}
}

func newSortedList(thread *py.Thread, items []py.Value, key func(py.Value) py.Value, reverse bool) *py.List {
	items = slices.Clone(items)
	py.SortItems(thread, items, key, reverse)
	return py.NewList(thread, items)
}

func reverseValue(thread *py.Thread, v py.Value) py.Value {
	if py.GetTypeName(v) == "str" {
		return py.GetSlice(thread, v, &py.Args{Values: []py.Value{nil, nil, -1}})
	}
	items := slices.Clone(py.ListItems(thread, v))
	slices.Reverse(items)
	if py.IsGenerator(v) {
		return py.NewList(thread, items)
	}
	return py.NewGenerator(items)
}

func removeDuplicates(thread *py.Thread, items []py.Value, key func(py.Value) py.Value) py.Value {
	firstByKey := &py.Dict{}
	for _, item := range items {
		if firstByKey.Get(thread, key(item)) == nil {
			firstByKey.Set(thread, key(item), item)
		}
	}
	return py.NewGenerator(py.ListItems(thread, py.CallMethod(thread, firstByKey, "values")))
}

// sumItems uses compensated summation for floats, as Python does since 3.12.
func sumItems(thread *py.Thread, items []py.Value, total py.Value) py.Value {
	if py.GetTypeName(total) == "str" {
		py.RaiseWrongType(total, "int")
	}
	compensation := 0.0
	for _, item := range items {
		before, wasFloat := total.(float64)
		total = py.ApplyBinary(thread, "+", total, item)
		if added, isFloat := item.(float64); wasFloat && isFloat {
			if max(before, -before) < max(added, -added) {
				before, added = added, before
			}
			compensation += before - py.AsFloat(total) + added
		}
	}
	if compensation < 0 || compensation > 0 {
		return py.ApplyBinary(thread, "+", total, compensation)
	}
	return total
}

func applyMapFilter(thread *py.Thread, v py.Value, a *py.Args) py.Value {
	if !py.IsTruthy(v) {
		return py.NewGenerator(nil)
	}
	if len(a.Values) == 0 {
		a = mapSignatures.FindMember("map").Bind(thread, nil, a.Keywords)
		return py.NewGenerator(
			mapItems(thread, py.ListItems(thread, v), newAttributeGetter(thread, a.Get(0), a.Get(1), true)),
		)
	}
	return py.NewGenerator(mapItems(thread, py.ListItems(thread, v), func(item py.Value) py.Value {
		return applyFunction(thread, Filters, a.Str(0), item, a.Values[1:], a.Keywords)
	}))
}

var mapSignatures = &py.Class{Members: "map(attribute,default?)"}

func applySelectFilter(thread *py.Thread, v py.Value, a *py.Args) py.Value {
	if !py.IsTruthy(v) {
		return py.NewGenerator(nil)
	}
	values, get := a.Values, newAttributeGetter(thread, nil, nil, true)
	if strings.HasSuffix(a.Name, "attr") {
		if len(values) == 0 {
			py.Raise("python.missing_argument", "function", a.Name, "name", "attribute")
		}
		values, get = values[1:], newAttributeGetter(thread, values[0], nil, true)
	}
	return py.NewGenerator(slices.DeleteFunc(slices.Clone(py.ListItems(thread, v)), func(item py.Value) bool {
		item = get(item)
		if len(values) > 0 {
			item = applyFunction(thread, Tests, py.AsStr(values[0]), item, values[1:], a.Keywords)
		}
		return py.IsTruthy(item) == strings.HasPrefix(a.Name, "reject")
	}))
}

func newPaddedRow(thread *py.Thread, items []py.Value, length int, a *py.Args) py.Value {
	thread.AddSteps(1)
	row := py.NewList(thread, slices.Clone(items))
	if a.Has(1) {
		padding := py.ApplyBinary(thread, "*", py.NewList(thread, a.Values[1:2]), length-len(items))
		return py.ApplyBinary(thread, "+", row, padding)
	}
	return row
}

func splitIntoBatches(thread *py.Thread, items []py.Value, a *py.Args) py.Value {
	size, rows := a.Int(0, 0), []py.Value(nil)
	if size < 1 {
		return py.NotImplemented
	}
	for ; len(items) > 0; items = items[min(size, len(items)):] {
		rows = append(rows, newPaddedRow(thread, items[:min(size, len(items))], size, a))
	}
	return py.NewGenerator(rows)
}

func splitIntoSlices(thread *py.Thread, items []py.Value, a *py.Args) py.Value {
	var rows []py.Value
	size, remainder := py.DivMod(len(items), a.Int(0, 0))
	for i := range a.Int(0, 0) {
		length := size + py.AsInt(i < remainder)
		rows, items = append(rows, newPaddedRow(thread, items[:length], size+1, a)), items[length:]
	}
	return py.NewGenerator(rows)
}

func groupItems(thread *py.Thread, items []py.Value, a *py.Args) py.Value {
	key := newAttributeGetter(thread, a.Get(0), a.Get(1), a.Bool(2))
	label := newAttributeGetter(thread, a.Get(0), a.Get(1), true)
	var groupList []py.Value
	for items = newSortedList(thread, items, key, false).Items; len(items) > 0; {
		length := 1
		for length < len(items) && py.Equal(thread, key(items[length]), key(items[0])) {
			length++
		}
		group := py.Tuple{label(items[0]), py.NewList(thread, items[:length:length])}
		groupList = append(groupList, py.NewNamedTuple(groupClass, py.Repr(thread, group), group))
		items = items[length:]
	}
	return py.NewList(thread, groupList)
}
