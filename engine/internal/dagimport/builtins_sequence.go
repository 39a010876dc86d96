package dagimport

import (
	"slices"

	py "github.com/dagtime/dagtime/engine/internal/python"
	"github.com/dagtime/dagtime/engine/internal/python/syntax"
)

// requireItems returns the items of v, and raises if they are unknown.
func (r *interpreter) requireItems(v value, span syntax.Span) []value {
	items, unknown := r.iterateItems(v, span)
	py.RequireKnown(unknown)
	return items
}

// callSequenceBuiltin evaluates a built-in function that iterates over its arguments. It returns nil for any other
// name.
func (r *interpreter) callSequenceBuiltin(name string, c *call) value {
	items := func(i int) []value {
		return slices.Clone(r.requireItems(firstNonNil(c.getArgument(i, "iterable"), py.Tuple{}), c.span))
	}
	apply := func(values ...value) value {
		return r.callValue(c.getArgument(0, ""), &call{values: values, span: c.span})
	}
	var result []value
	switch name {
	case "set", "frozenset":
		result = removeDuplicates(r.thread, items(0))
	case "deque":
		if len(c.listValues()) > 1 {
			return nil
		}
		result = items(0)
	case "groupby":
		result = r.groupItems(items(0), c)
	case "zip_longest":
		result = r.zipLongest(c)
	case "islice":
		bounds := append([]value{py.None}, c.values[min(1, len(c.values)):]...)
		if len(bounds) > 2 {
			bounds = bounds[1:]
		}
		if py.IsGenerator(c.getArgument(0, "")) { // It would be consumed only in part.
			return nil
		}
		return py.GetSlice(r.thread, py.NewList(r.thread, items(0)), &py.Args{Values: bounds})
	case "batched":
		for batch := range slices.Chunk(items(0), max(py.AsInt(firstNonNil(c.getArgument(1, "n"), py.None)), 1)) {
			result = append(result, py.Tuple(batch))
		}
	case "pairwise":
		all := items(0)
		return r.callCommonBuiltin("zip", &call{values: []value{py.Tuple(all), py.Tuple(all[min(1, len(all)):])}})
	case "reduce":
		total := c.getArgument(2, "")
		for _, item := range items(1) {
			if total != nil {
				item = apply(total, item)
			}
			total = item
		}
		return total
	case "chain", "from_iterable":
		parts := c.values
		if name != "chain" {
			parts = items(0)
		}
		for _, part := range parts {
			result = append(result, r.requireItems(part, c.span)...)
		}
	case "product":
		return r.computeProduct(c)
	default:
		return nil
	}
	return py.NewList(r.thread, result)
}

// groupItems evaluates itertools.groupby, with a list for each group.
func (r *interpreter) groupItems(items []value, c *call) (groups []value) {
	var lastKey value
	var lastGroup *py.List
	for _, item := range items {
		key := item
		if getKey := omitNone(c.getArgument(1, "key")); getKey != nil {
			key = r.callValue(getKey, &call{values: []value{item}, span: c.span})
		}
		if lastGroup == nil || !py.Equal(r.thread, key, lastKey) {
			lastKey, lastGroup = key, &py.List{}
			groups = append(groups, py.Tuple{key, lastGroup})
		}
		lastGroup.Items = append(lastGroup.Items, item)
	}
	return groups
}

func (r *interpreter) zipLongest(c *call) (rows []value) {
	emptyRow := slices.Repeat(py.Tuple{firstNonNil(c.getArgument(-1, "fillvalue"), py.None)}, len(c.values))
	var tuples []py.Tuple
	for column, sequence := range c.values {
		for i, item := range r.requireItems(sequence, c.span) {
			if i == len(tuples) {
				r.thread.CheckItemCount(len(emptyRow))
				tuples = append(tuples, slices.Clone(emptyRow))
				rows = append(rows, tuples[i])
			}
			tuples[i][column] = item
		}
	}
	return rows
}

func (r *interpreter) computeProduct(c *call) value {
	rows := []value{py.Tuple{}}
	for range py.AsInt(firstNonNil(c.getArgument(-1, "repeat"), 1)) {
		r.thread.AddSteps(1)
		for _, sequence := range c.values {
			var extendedRows []value
			items := r.requireItems(sequence, c.span)
			r.thread.CheckItemCount(len(rows) * len(items))
			for _, row := range rows {
				for _, item := range items {
					extendedRows = append(extendedRows, py.ApplyBinary(r.thread, "+", row, py.Tuple{item}))
				}
			}
			rows = extendedRows
		}
	}
	return py.NewList(r.thread, rows)
}

func (r *interpreter) sortItems(items []value, c *call) value {
	sortCall := &call{values: []value{py.Tuple(items)}, keywords: c.keywords, span: c.span}
	return r.tryCompute(c.span, func() value { return r.callCommonBuiltin("sorted", sortCall) })
}

// builtinHost implements pyfunction.BuiltinHost for the call at span.
type builtinHost struct {
	*interpreter
	span syntax.Span
}

func (h builtinHost) ListItems(iterable value) []value { return h.requireItems(iterable, h.span) }

func (h builtinHost) Add(left, right value) value {
	return h.applyBinaryOperator("+", left, right, h.span)
}

func (h builtinHost) Apply(callee value, values ...value) value {
	return h.callValue(callee, &call{values: values, span: h.span})
}
