package python

// IsSequence reports whether v is indexed by position.
func IsSequence(v Value) bool {
	class := GetClass(Unwrap(v))
	return class == strClass || class == tupleClass || class == listClass || class == rangeClass
}

// GetItem returns v[key], or nil if the item does not exist or key has the wrong type.
func GetItem(thread *Thread, v, key Value) Value {
	if unknown, ok := v.(Unknown); ok {
		return unknown
	}
	checkArgument(thread, key)
	if dict, ok := v.(*Dict); ok {
		if class := GetClass(key); class == listClass || class == dictClass {
			return nil
		}
		return dict.Get(thread, key)
	}
	index, ok := TryInt(key)
	if !IsSequence(v) || !ok {
		return nil
	}
	length := Len(thread, v)
	if index < 0 {
		index += length
	}
	if index < 0 || index >= length {
		return nil
	}
	switch v := Unwrap(v).(type) {
	case string:
		return Substring(v, index, index+1)
	case *List:
		return v.Items[index]
	case *View:
		return v.items[index]
	}
	return Unwrap(v).(Tuple)[index]
}

// NewItemError returns the error for accessing the missing item key of v.
func NewItemError(thread *Thread, v, key Value) *Error {
	_, isDict := v.(*Dict)
	_, isIndex := TryInt(key)
	switch name, isName := key.(string); {
	case isName:
		err := NewAttributeError(thread, v, name)
		if err.Fix != "" {
			err.Fix = Repr(thread, err.Fix)
		}
		return err
	case isDict:
		return NewError("python.no_key", "key", Repr(thread, key))
	case isIndex && IsSequence(v):
		return NewError("python.index_out_of_range", "index", Repr(thread, key), "count", Len(thread, v))
	}
	return NewError("python.not_subscriptable", "type", GetTypeName(v), "key", Repr(thread, key))
}

// clampBound clamps a slice bound to [low, high]. A negative bound is relative to length.
func clampBound(bound, length, low, high int) int {
	if bound < 0 {
		bound += length
	}
	return min(max(bound, low), high)
}

// GetSlice returns v[start:stop:step]. bounds contains start, stop and step.
func GetSlice(thread *Thread, v Value, bounds *Args) Value {
	if !IsSequence(v) {
		Raise("python.not_subscriptable", "type", GetTypeName(v), "key", ":")
	}
	length, step := Len(thread, v), bounds.OptionalInt(2, 1)
	var start, stop int
	switch {
	case step > 0:
		start = clampBound(bounds.OptionalInt(0, 0), length, 0, length)
		stop = clampBound(bounds.OptionalInt(1, length), length, 0, length)
	case step < 0:
		start = clampBound(bounds.OptionalInt(0, length), length, -1, length-1)
		stop = clampBound(bounds.OptionalInt(1, -length-1), length, -1, length-1)
	default:
		RaiseBadValue(thread, "slice", 0)
	}
	text, isText := Unwrap(v).(string)
	if isText && step == 1 {
		return Substring(text, start, max(start, stop))
	}
	count, _ := DivMod(start-stop, step)
	thread.AddBytes(max(-count, 0) * bytesPerItem)
	items, selected := ListItems(thread, v), make([]Value, max(-count, 0))
	for i := range selected {
		selected[i] = items[start+i*step]
	}
	switch Unwrap(v).(type) {
	case string:
		return JoinItems(thread, "", selected, AsStr)
	case Tuple:
		return Tuple(selected)
	case *List:
		return &List{selected}
	}
	return &View{class: rangeClass, items: selected}
}
