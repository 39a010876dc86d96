package python

import (
	"math"
	"slices"
)

var (
	dictClass = &Class{
		Name: "dict",
		Members: `get(/key,default?) keys() values() items() copy() update(...) pop(/key,default?) popitem()
			setdefault(/key,default?) clear() fromkeys(/iterable,value?)`,
	}
	keysClass   = &Class{Name: "dict_keys", Unimplemented: "isdisjoint mapping"}
	valuesClass = &Class{Name: "dict_values", Unimplemented: "mapping"}
	itemsClass  = &Class{Name: "dict_items", Base: keysClass}
)

// Dict is a dict that preserves insertion order. The zero value is empty.
type Dict struct {
	keys, values []Value
	// indexes is nil while the dict has at most maxScannedKeys keys, all of type string.
	indexes map[any]int
	// Partial marks a dict that may have more keys. Get returns an Unknown for those, and iteration raises.
	Partial bool
}

// UnknownValue replaces a value that the scenario does not contain.
var UnknownValue = Unknown{"python.unknown.value"}

// HasKey reports whether key is among the known keys.
func (d *Dict) HasKey(thread *Thread, key Value) bool {
	return d.findIndex(computeHashKey(thread, key)) >= 0
}

// maxScannedKeys is the size up to which a linear search is faster than building a map.
const maxScannedKeys = 12

// findIndex returns the index of the key with the result hashed of computeHashKey, or -1.
func (d *Dict) findIndex(hashed any) int {
	if d.indexes == nil {
		if name, isText := hashed.(string); isText {
			return d.scanKeys(name)
		}
	} else if index, found := d.indexes[hashed]; found {
		return index
	}
	return -1
}

func (d *Dict) scanKeys(name string) int {
	for i, key := range d.keys {
		if text, _ := key.(string); text == name {
			return i
		}
	}
	return -1
}

// GetByName is Get for a string key. It does not allocate.
func (d *Dict) GetByName(name string) Value { return d.getAt(d.findIndex(name)) }

func (d *Dict) getAt(index int) Value {
	if index >= 0 {
		return d.values[index]
	}
	if d.Partial {
		return UnknownValue
	}
	return nil
}

// ListKnownKeys returns the keys, or only the known ones if d is Partial. Callers must not modify the slice.
func (d *Dict) ListKnownKeys() []Value { return d.keys }

// ListKnownValues returns the values of ListKnownKeys. Callers must not modify the slice.
func (d *Dict) ListKnownValues() []Value { return d.values }

// requireKeys returns all the keys. It raises if d is Partial.
func (d *Dict) requireKeys() []Value {
	if d.Partial {
		UnknownValue.Raise()
	}
	return d.keys
}

// NewDict returns dict(...) for the mappings or pair sequences in a.Values, updated with a.Keywords.
func NewDict(thread *Thread, a *Args) *Dict {
	d := &Dict{}
	d.update(thread, a)
	return d
}

type tupleKey struct{ first, rest any }

// computeHashKey returns a comparable Go value that is identical for equal values, such as 1, 1.0 and True.
func computeHashKey(thread *Thread, v Value) any {
	v = Unwrap(v)
	if text, isText := v.(string); isText {
		thread.CheckTextSize(len(text))
		return v
	}
	switch v := v.(type) {
	case int, bool:
		return AsInt(v)
	case float64:
		if v == math.Trunc(v) && math.Abs(v) < math.MaxInt64 {
			return int(v)
		}
		return v
	case Tuple:
		if len(v) == 0 {
			return tupleKey{}
		}
		thread.Enter()
		defer thread.Leave()
		return tupleKey{computeHashKey(thread, v[0]), computeHashKey(thread, v[1:])}
	case *List, *Dict:
		Raise("python.unhashable", "type", GetTypeName(v))
	case Ordered:
		return v.HashKey(thread)
	}
	RequireKnown(v)
	return v
}

// Get returns the value for key. For a missing key it returns nil, or UnknownValue if d is Partial.
func (d *Dict) Get(thread *Thread, key Value) Value {
	return d.getAt(d.findIndex(computeHashKey(thread, key)))
}

// Set performs d[key] = value.
func (d *Dict) Set(thread *Thread, key, value Value) {
	thread.AddSteps(1)
	hashed := computeHashKey(thread, key)
	if index := d.findIndex(hashed); index >= 0 {
		d.values[index] = value
		return
	}
	thread.AddBytes(bytesPerEntry)
	if _, isText := key.(string); d.indexes == nil && (!isText || len(d.keys) == maxScannedKeys) {
		d.indexes = map[any]int{}
		for i, name := range d.keys {
			d.indexes[name] = i
		}
	}
	if d.indexes != nil {
		d.indexes[hashed] = len(d.keys)
	}
	if d.keys == nil {
		const capacity = 4
		buffer := make([]Value, 2*capacity)
		d.keys, d.values = buffer[:0:capacity], buffer[capacity:capacity]
	}
	d.keys, d.values = append(d.keys, key), append(d.values, value)
}

// ListPairs returns a (key, value) Tuple for each entry.
func (d *Dict) ListPairs(thread *Thread) []Value {
	thread.AddSteps(len(d.requireKeys()))
	thread.AddBytes(len(d.keys) * bytesPerEntry)
	pairs := make([]Value, len(d.keys))
	for i, key := range d.keys {
		pairs[i] = Tuple{key, d.values[i]}
	}
	return pairs
}

func (d *Dict) listStringKeys() []string {
	var names []string
	for _, key := range d.keys {
		if name, ok := key.(string); ok {
			names = append(names, name)
		}
	}
	return names
}

// Unpack returns the items of v. It raises unless there are exactly count items.
func Unpack(thread *Thread, v Value, count int) []Value {
	items := ListItems(thread, v)
	if len(items) != count {
		Raise("python.unpack", "count", count, "found", len(items))
	}
	return items
}

// ListPairs returns the (key, value) pairs of v if it is a dict, and otherwise its items.
func ListPairs(thread *Thread, v Value) []Value {
	if dict, ok := v.(*Dict); ok {
		return dict.ListPairs(thread)
	}
	return ListItems(thread, v)
}

func (d *Dict) update(thread *Thread, a *Args) {
	for _, source := range a.Values {
		for _, item := range ListPairs(thread, source) {
			pair := Unpack(thread, item, 2)
			d.Set(thread, pair[0], pair[1])
		}
	}
	for _, keyword := range a.Keywords {
		d.Set(thread, keyword.Name, keyword.Value)
	}
}

func (d *Dict) remove(thread *Thread, key Value) {
	pairs := copyWithout(d.ListPairs(thread), d.findIndex(computeHashKey(thread, key)))
	*d = *NewDict(thread, &Args{Values: []Value{Tuple(pairs)}})
}

func (d *Dict) isEqual(thread *Thread, other *Dict) bool {
	for i, key := range d.requireKeys() {
		if value := other.Get(thread, key); value == nil || !Equal(thread, d.values[i], value) {
			return false
		}
	}
	return len(d.keys) == len(other.requireKeys())
}

func (d *Dict) evalMember(thread *Thread, a *Args) Value {
	switch a.Name {
	case "keys":
		return &View{class: keysClass, items: d.requireKeys()}
	case "values":
		thread.CheckItemCount(len(d.requireKeys()))
		return &View{class: valuesClass, items: slices.Clone(d.values)}
	case "items":
		return &View{class: itemsClass, items: d.ListPairs(thread)}
	case "copy":
		return NewDict(thread, &Args{Values: []Value{d}})
	case "update":
		d.update(thread, a)
		return None
	case "clear":
		*d = Dict{}
		return None
	case "fromkeys":
		created := &Dict{}
		for _, key := range ListItems(thread, a.Get(0)) {
			created.Set(thread, key, a.GetOr(1, None))
		}
		return created
	case "popitem":
		pair := CallMethod(thread, &List{d.ListPairs(thread)}, "pop")
		d.remove(thread, GetFirstItem(thread, pair))
		return pair
	}
	key := a.Get(0)
	value := d.Get(thread, key)
	switch {
	case value != nil && a.Name == "pop":
		d.remove(thread, key)
	case value != nil:
	case a.Name == "pop" && a.Get(1) == nil:
		Raise("python.no_key", "key", Repr(thread, key))
	default:
		value = a.GetOr(1, None)
		if a.Name == "setdefault" {
			d.Set(thread, key, value)
		}
	}
	return value
}
