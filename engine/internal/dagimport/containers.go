package dagimport

import (
	"cmp"
	"slices"

	py "github.com/dagtime/dagtime/engine/internal/python"
	"github.com/dagtime/dagtime/engine/internal/python/syntax"
)

// lookupEntry returns dict[key], an unknown value if dict may contain key, or nil.
func (r *interpreter) lookupEntry(dict *py.Dict, key value) value {
	if v := dict.Get(r.thread, key); v != nil {
		return v
	}
	return r.unknownItems[dict]
}

// updateDict executes dict.update(source). If source is unknown, the existing entries become unknown.
func (r *interpreter) updateDict(dict *py.Dict, source value, sourceSpan syntax.Span) {
	source = unwrapInstance(source)
	other, isDict := source.(*py.Dict)
	if unknown := r.findUnknown(source); unknown != nil {
		r.unknownItems[dict] = unknown
		for _, key := range py.ListItems(r.thread, dict) {
			r.setItem(dict, key, unknown, sourceSpan)
		}
		if !isDict {
			return
		}
	}
	r.mutateContainer(dict, sourceSpan, func() {
		for _, item := range py.ListPairs(r.thread, source) {
			pair, span := py.Unpack(r.thread, item, 2), sourceSpan
			if name, isText := pair[0].(string); isText && isDict && isSetting[name] {
				span = r.slotSpans[slot{dict: other, name: name}]
			}
			r.setItem(dict, pair[0], pair[1], span)
		}
	})
}

// buildDict returns a new dict filled by build. Its writes are unconditional and bypass the undo log.
func (r *interpreter) buildDict(build func(*py.Dict)) *py.Dict {
	r.thread.AddBytes(objectBytes)
	dict, condition, branchDepth := &py.Dict{}, r.unknownCondition, r.branchDepth
	r.unknownCondition, r.branchDepth = nil, 0
	defer func() { r.unknownCondition, r.branchDepth = condition, branchDepth }()
	build(dict)
	return dict
}

// mergeDicts returns a new dict with the entries of sources, as {**a, **b} does.
func (r *interpreter) mergeDicts(span syntax.Span, sources ...value) *py.Dict {
	return r.buildDict(func(dict *py.Dict) {
		for _, source := range sources {
			if source != nil && source != py.None {
				r.updateDict(dict, source, span)
			}
		}
	})
}

// buildKeywordDict returns the keyword arguments of c as a dict.
func (r *interpreter) buildKeywordDict(c *call) *py.Dict {
	return r.buildDict(func(dict *py.Dict) {
		for _, keyword := range c.keywords {
			r.setItem(dict, keyword.Name, keyword.Value, keyword.Span)
		}
		if c.unknownKeywords != nil {
			r.unknownItems[dict] = c.unknownKeywords
		}
	})
}

// callDictMethod returns nil for a method that is delegated to package python.
func (r *interpreter) callDictMethod(dict *py.Dict, name string, c *call) value {
	key := c.getArgument(0, "")
	switch name {
	case "copy":
		return r.mergeDicts(c.span, dict)
	case "update":
		if key != nil {
			r.updateDict(dict, key, c.span)
		}
		r.updateDict(dict, r.buildKeywordDict(c), c.span)
		return py.None
	case "get", "pop", "setdefault":
		found := r.tryCompute(c.span, func() value { return firstNonNil(r.lookupEntry(dict, key), missingEntry) })
		if found == missingEntry {
			found = firstNonNil(c.getArgument(1, ""), py.None)
			if name == "setdefault" {
				r.setItem(dict, key, found, c.span)
			}
		} else if name == "pop" {
			r.setItem(dict, key, nil, c.span)
		}
		return found
	case "clear", "popitem":
		if r.unknownCondition != nil {
			r.markUnknown(dict, r.unknownCondition)
		}
	}
	return nil
}

var missingEntry value = &nativeFunction{}

// callListMethod returns nil for a method that is delegated to package python.
func (r *interpreter) callListMethod(list *py.List, name string, c *call) value {
	switch name {
	case "index", "count":
		return nil
	case "copy":
		return r.mapContainer(list, c.span, func(item value) value { return item })
	case "union", "difference", "intersection", "issubset":
		return r.tryCompute(c.span, func() value { return r.combineSets(list, name, c) })
	}
	if condition := r.findConditionSince(r.listBranches[list]); condition != nil {
		r.unknownItems[list] = condition
	}
	added := c.values
	switch {
	case len(added) != 1:
		return nil
	case name == "extend":
		var unknown value
		added, unknown = r.iterateItems(added[0], c.span)
		if unknown != nil {
			r.unknownItems[list] = unknown
		}
	case name == "add", name == "update": // Sets are represented as lists.
		if name == "update" {
			r.callListMethod(list, "extend", c)
			added = nil
		}
		list.Items = removeDuplicates(r.thread, slices.Concat(list.Items, added))
		return py.None
	case name != "append":
		return nil
	}
	r.mutateContainer(list, c.span, func() {
		r.thread.CheckItemCount(len(added))
		if len(list.Items)+len(added) > py.MaxItems {
			py.RaiseLimit("python.limit.items", py.MaxItems)
		}
		list.Items = append(list.Items, added...)
	})
	return py.None
}

// removeDuplicates returns items without repeated strings, integers and tasks.
func removeDuplicates(thread *py.Thread, items []value) []value {
	thread.AddSteps(len(items) / 4)
	seen := map[value]bool{}
	return slices.DeleteFunc(slices.Clone(items), func(v value) bool {
		switch v.(type) {
		case string, int, *task:
			if seen[v] {
				return true
			}
			seen[v] = true
		}
		return false
	})
}

// combineSets evaluates a method of set that returns a new value.
func (r *interpreter) combineSets(set *py.List, method string, c *call) value {
	py.RequireKnown(r.findUnknown(set, c.unknownValues))
	operator := map[string]string{"union": "|", "intersection": "&"}[method]
	for _, other := range c.values {
		set = applySetOperator(r.thread, cmp.Or(operator, "-"), set, &py.List{Items: r.requireItems(other, c.span)})
	}
	if method == "issubset" {
		return len(set.Items) == 0
	}
	return py.NewList(r.thread, slices.Clone(set.Items))
}

// applySetOperator treats left and right as sets, because lists do not support operator.
func applySetOperator(thread *py.Thread, operator string, left, right *py.List) *py.List {
	if operator == "|" {
		return py.NewList(thread, removeDuplicates(thread, slices.Concat(left.Items, right.Items)))
	}
	return py.NewList(
		thread,
		slices.DeleteFunc(
			slices.Clone(left.Items), func(v value) bool { return py.Contains(thread, right, v) == (operator == "-") },
		),
	)
}

// newList returns a list of items. A non-nil unknownItems means that it may contain more.
func (r *interpreter) newList(items []value, unknownItems value) *py.List {
	list := py.NewList(r.thread, items)
	if r.branchID != 0 {
		r.listBranches[list] = r.branchID
	}
	if unknownItems != nil {
		r.unknownItems[list] = unknownItems
	}
	return list
}

// mapContainer returns a copy of a dict, a list or an instance with convert applied to its values, or else v.
func (r *interpreter) mapContainer(v value, span syntax.Span, convert func(value) value) value {
	r.thread.Enter()
	defer r.thread.Leave()
	switch v := v.(type) {
	case *py.Dict:
		dict := r.mergeDicts(span, v)
		for _, key := range dict.ListKnownKeys() {
			dict.Set(r.thread, key, convert(dict.Get(r.thread, key)))
		}
		return dict
	case *py.List:
		items := slices.Clone(v.Items)
		for i, item := range items {
			items[i] = convert(item)
		}
		return r.newList(items, r.unknownItems[v])
	case *instance:
		if v.class.members != nil || v.class.derivesFrom("NamedTuple") {
			return v
		} else if v.base != nil {
			return r.newUnknownAt("dagfile.unknown.not_computed", span)
		}
		r.thread.AddBytes(objectBytes * (1 + len(v.attributes.Variables)/4))
		copied := &instance{class: v.class, attributes: &py.Scope{}}
		for name, attribute := range v.attributes.Variables {
			copied.attributes.Set(name, convert(attribute))
		}
		return copied
	case *task, *dag:
		return r.newUnknownAt("dagfile.unknown.not_computed", span)
	}
	return v
}

func (r *interpreter) deepCopy(v value, span syntax.Span) value { return r.copyDeeply(v, span, nil) }

// copyDeeply is deepCopy that applies convertRecord, unless it is nil, to each dataclass or model in v.
func (r *interpreter) copyDeeply(v value, span syntax.Span, convertRecord func(*instance) value) value {
	o, isInstance := v.(*instance)
	if isInstance && convertRecord != nil && o.base == nil && (o.class.isRecord || o.class.derivesFrom(pydanticModel)) {
		return convertRecord(o)
	}
	return r.mapContainer(v, span, func(item value) value { return r.copyDeeply(item, span, convertRecord) })
}

// callContainerMethod calls a method of a dict or a list.
func (r *interpreter) callContainerMethod(owner value, name string, c *call) value {
	var result value
	switch o := owner.(type) {
	case globals:
		if dict, ok := c.getArgument(0, "").(*py.Dict); ok && name == "update" {
			for _, key := range py.ListItems(r.thread, dict) {
				r.setItem(o, key, dict.Get(r.thread, key), c.span)
			}
		}
		return nil
	case *py.Dict:
		result = r.callDictMethod(o, name, c)
	case *py.List:
		result = r.callListMethod(o, name, c)
		if name == "sort" && r.findUnknown(o) == nil {
			if sorted, ok := r.sortItems(o.Items, c).(*py.List); ok {
				o.Items, result = sorted.Items, py.None
			}
		}
	}
	if result != nil {
		return result
	}
	result = firstNonNil(
		r.findUnknown(owner),
		r.tryCompute(
			c.span,
			func() value { return py.Call(r.thread, py.GetAttribute(r.thread, owner, name), c.values, c.keywords) },
		),
	)
	if isUnknown(result) &&
		!slices.Contains([]string{"index", "count", "keys", "values", "items", "copy", "pop"}, name) {
		r.markUnknown(owner, result)
	}
	return result
}
