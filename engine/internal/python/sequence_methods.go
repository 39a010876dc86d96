package python

import "slices"

func evalSequenceMember(thread *Thread, items []Value, a *Args) Value {
	if a.Name == "count" {
		count := 0
		for _, item := range items {
			if Equal(thread, item, a.Get(0)) {
				count++
			}
		}
		return count
	}
	length := len(items)
	start := clampBound(a.Int(1, 0), length, 0, length)
	index := findIndex(thread, items[start:clampBound(a.Int(2, length), length, start, length)], a.Get(0))
	if index < 0 {
		Raise("python.not_found", "value", Repr(thread, a.Get(0)))
	}
	return start + index
}

func (l *List) evalMember(thread *Thread, a *Args) Value {
	if a.Name != "append" {
		thread.CheckItemCount(len(l.Items))
	}
	switch length := len(l.Items); a.Name {
	case "append":
		l.Items = append(l.Items, a.Get(0))
	case "extend":
		l.Items = append(l.Items, ListItems(thread, a.Get(0))...)
	case "insert":
		l.Items = slices.Insert(slices.Clone(l.Items), clampBound(a.Int(0, 0), length, 0, length), a.Get(1))
	case "pop":
		item := GetItem(thread, l, a.Int(0, -1))
		if item == nil {
			panic(NewItemError(thread, l, a.Int(0, -1)))
		}
		l.Items = copyWithout(l.Items, clampBound(a.Int(0, -1), length, 0, length))
		return item
	case "remove":
		l.Items = copyWithout(l.Items, AsInt(evalSequenceMember(thread, l.Items, a)))
	case "clear":
		l.Items = nil
	case "copy":
		return &List{slices.Clone(l.Items)}
	case "reverse":
		slices.Reverse(l.Items)
	case "sort":
		if a.Has(0) {
			NotImplemented.Raise()
		}
		SortItems(thread, l.Items, Unwrap, a.Bool(1))
	default:
		return evalSequenceMember(thread, l.Items, a)
	}
	if len(l.Items) > MaxItems {
		thread.CheckItemCount(len(l.Items))
	}
	return None
}

// copyWithout returns items without the item at index. It copies, because a loop may be iterating over items.
func copyWithout(items []Value, index int) []Value {
	return slices.Concat(items[:index], items[index+1:])
}
