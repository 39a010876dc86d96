package dagimport

import (
	"slices"

	py "github.com/dagtime/dagtime/engine/internal/python"
	"github.com/dagtime/dagtime/engine/internal/python/dates"
	"github.com/dagtime/dagtime/engine/internal/python/syntax"
)

// call contains the arguments of a call. A keyword's span covers its name and its value.
type call struct {
	values   []value
	keywords []py.Keyword
	// unknownValues and unknownKeywords are the unknown operands of * and **, or nil.
	unknownValues, unknownKeywords value
	span                           syntax.Span
	// nodes are the syntax nodes of the arguments, or nil for a synthetic call.
	nodes []*syntax.Node
}

// getArgument returns the argument at position or with the keyword name, or nil. position is -1 for a keyword-only one.
func (c *call) getArgument(position int, name string) value {
	if position >= 0 && position < len(c.values) {
		return c.values[position]
	}
	for _, keyword := range c.keywords {
		if keyword.Name == name {
			return keyword.Value
		}
	}
	if position >= 0 && c.unknownValues != nil {
		return c.unknownValues
	}
	return c.unknownKeywords
}

// prependArguments returns a call with the arguments of first followed by those of c, as functools.partial does.
func (c *call) prependArguments(first *call) *call {
	remainingKeywords := slices.DeleteFunc(slices.Clone(first.keywords), func(old py.Keyword) bool {
		return slices.ContainsFunc(c.keywords, func(k py.Keyword) bool { return k.Name == old.Name })
	})
	return &call{
		values:          slices.Concat(first.values, c.values),
		keywords:        append(remainingKeywords, c.keywords...),
		span:            c.span,
		unknownValues:   firstNonNil(first.unknownValues, c.unknownValues),
		unknownKeywords: firstNonNil(first.unknownKeywords, c.unknownKeywords),
	}
}

// listValues returns the values of all positional and keyword arguments.
func (c *call) listValues() []value {
	values := slices.Clip(c.values)
	for _, keyword := range c.keywords {
		values = append(values, keyword.Value)
	}
	for _, unknownArguments := range []value{c.unknownValues, c.unknownKeywords} {
		if unknownArguments != nil {
			values = append(values, unknownArguments)
		}
	}
	return values
}

// nativeFunction is a function implemented in Go. It accepts unknown arguments.
type nativeFunction struct {
	object
	name string
	call func(*call) value
	// wrapped and boundArguments are the arguments of functools.partial, or nil.
	wrapped        value
	boundArguments *call
	// captured lists the values that call refers to, if name is set.
	captured []value
}

func (r *interpreter) evalArguments(nodes []*syntax.Node, span syntax.Span) *call {
	c, positionalCount := &call{span: span, nodes: nodes}, 0
	for positionalCount < len(nodes) && nodes[positionalCount].Kind != syntax.Keyword {
		positionalCount++
	}
	if positionalCount > 0 {
		c.values = make([]value, 0, positionalCount)
	}
	if positionalCount < len(nodes) {
		c.keywords = make([]py.Keyword, 0, len(nodes)-positionalCount)
	}
	for _, n := range nodes {
		switch n.Kind {
		case syntax.Keyword:
			c.keywords = append(c.keywords, py.Keyword{Name: n.Text, Value: r.eval(n.Children[0]), Span: n.Span})
		case syntax.Star:
			items, unknown := r.iterateItems(r.eval(n.Children[0]), n.Span)
			r.thread.CheckItemCount(len(items))
			c.values, c.unknownValues = append(c.values, items...), firstNonNil(c.unknownValues, unknown)
		case syntax.DoubleStar:
			r.unpackKeywords(c, r.eval(n.Children[0]), n.Span)
		default:
			if v := r.eval(n); c.unknownValues == nil {
				c.values = append(c.values, v)
			}
		}
	}
	return c
}

func (r *interpreter) unpackKeywords(c *call, v value, sourceSpan syntax.Span) {
	dict, isDict := v.(*py.Dict)
	if !isDict {
		dict = r.mergeDicts(sourceSpan, v)
	}
	c.unknownKeywords = firstNonNil(c.unknownKeywords, r.unknownItems[dict])
	for _, key := range py.ListItems(r.thread, dict) {
		name, _ := py.Unwrap(key).(string)
		span, found := r.slotSpans[slot{dict: dict, name: name}]
		if !found {
			span = sourceSpan
		}
		c.keywords = append(c.keywords, py.Keyword{Name: name, Value: dict.Get(r.thread, key), Span: span})
	}
}

func (r *interpreter) evalCall(n *syntax.Node) value {
	callee := r.eval(n.Children[0])
	c := r.evalArguments(n.Children[1:], n.Span)
	if _, isLibrary := callee.(*py.Instance); isLibrary && n.Children[0].Text == "astimezone" {
		for i, v := range c.values {
			c.values[i] = r.toPendulumZone(v)
		}
	}
	result := r.callValue(callee, c)
	if !isUnknown(result) || isInterpreterObject(callee) || isUnknown(callee) {
		return result
	}
	name := n.Children[0].Text
	switch callee {
	case dates.DateTimeType:
		name = "datetime"
	case dates.TimedeltaType:
		name = "timedelta"
	}
	r.checkDateCall(name, c, result)
	switch name {
	case "format", "join":
		return r.formatPartially(callee, c, result)
	case "datetime", "replace", "parse":
		return r.keepWallTime(callee, c, result)
	}
	return result
}

// keepWallTime adds the wall time to the unknown result of a date constructor whose zone argument is unknown.
func (r *interpreter) keepWallTime(constructor value, c *call, result value) value {
	isUnknownZone := func(k py.Keyword) bool { return (k.Name == "tz" || k.Name == "tzinfo") && isUnknown(k.Value) }
	withoutZone := *c
	withoutZone.keywords = slices.DeleteFunc(slices.Clone(c.keywords), isUnknownZone)
	if len(withoutZone.keywords) == len(c.keywords) {
		return result
	}
	date, isDate := r.callValue(constructor, &withoutZone).(*dates.DateTime)
	if !isDate {
		return result
	}
	o := r.getOrigin(result)
	wallTime := &dates.DateTime{Wall: date.Wall}
	return r.newUnknown(&origin{reason: o.reason, span: o.span, sideEffectFree: o.sideEffectFree, wallTime: wallTime})
}

func (r *interpreter) callValue(callee value, c *call) value {
	switch f := callee.(type) {
	case *function:
		return r.callFunction(f, c)
	case *instance:
		if method := f.class.findAttribute("__call__"); method != nil {
			r.thread.Enter()
			defer r.thread.Leave()
			return r.callValue(method, c.prependArguments(&call{values: []value{f}}))
		}
	case *nativeFunction:
		return r.tryCompute(c.span, func() value { return f.call(c) })
	case *class:
		return r.instantiateClass(f, c)
	case *dagFactory:
		return r.callDAGFactory(f, c)
	case *taskFactory:
		return r.callFactory(f, c, "")
	case py.Unknown:
		return r.callUnknown(f, c)
	}
	if unknown := r.findUnknown(c.listValues()...); unknown != nil {
		return r.deriveUnknown(unknown)
	}
	return r.tryCompute(c.span, func() value { return py.Call(r.thread, callee, c.values, c.keywords) })
}

// callImportedFunction returns nil if the function or class at the import path is not implemented.
func (r *interpreter) callImportedFunction(path string, c *call) value {
	if v := r.callAirflow(path, c); v != nil {
		return v
	}
	return firstNonNil(r.callImportFunction(path, c), r.callPatternFunction(path, c), r.callLibrary(path, c))
}

// callUnknown evaluates a call of an imported callee: an Airflow API, an operator or external code.
func (r *interpreter) callUnknown(callee value, c *call) value {
	o := r.getOrigin(callee)
	if v := r.callImportedFunction(o.path, c); v != nil {
		return v
	}
	if f, ok := r.unwrapDecorated(callee).(*function); ok { // An unknown decorator most likely calls its function.
		r.ExecConditionally(callee, func() py.Flow { r.callValue(f, c); return py.FlowNormal })
	}
	r.possibleExceptionCount++
	result := &origin{reason: o.reason, span: o.span, sideEffectFree: o.sideEffectFree}
	if o.path != "" {
		result.reason, result.span = describeUnknownCall(o.path), c.span
		if result.reason.ID != "dagfile.unknown.call" {
			result.defaultValue = firstNonNil(c.getArgument(1, "default"), c.getArgument(-1, "default_var"))
		}
	}
	if !o.sideEffectFree {
		r.recordExternalCall(o.path, c)
		changed := r.newUnknownAt("dagfile.unknown.changed", c.span)
		for _, v := range c.listValues() {
			r.markUnknown(v, changed)
			if d := findOwningDAG(v); d != nil {
				d.markIncomplete(c.span)
			}
		}
	}
	return r.newUnknown(result)
}

// evalPureCall returns the result of compute. An unknown result is free of side effects, and keeps the reason of the
// argument that caused it.
func (r *interpreter) evalPureCall(c *call, compute func() value) value {
	result := firstNonNil(c.unknownValues, c.unknownKeywords)
	if result == nil {
		result = r.tryCompute(c.span, compute)
	}
	if o := r.getOrigin(result); o != nil {
		return r.newUnknown(&origin{reason: o.reason, span: o.span, sideEffectFree: true, partialText: o.partialText})
	}
	return result
}
