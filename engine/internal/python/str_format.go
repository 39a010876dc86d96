package python

import "strconv"

// fieldFormatter is the state of str.format.
type fieldFormatter struct {
	values   []Value
	keywords *Dict
	// automaticCount counts the automatically numbered fields. A format cannot mix them with numbered fields.
	automaticCount   int
	hasNumberedField bool
}

func formatFields(thread *Thread, format string, values []Value, keywords *Dict) string {
	return (&fieldFormatter{values: values, keywords: keywords}).expandFields(thread, format, 0)
}

func (f *fieldFormatter) expandFields(thread *Thread, format string, level int) string {
	c := cursor{format}
	var text []byte
	for {
		text = AppendText(thread, text, c.readUntil("{}"))
		if c.remaining == "" {
			break
		}
		brace := c.acceptByte("{}")
		if c.acceptByte(brace) != "" {
			text = AppendText(thread, text, brace)
			continue
		}
		end := findClosingBrace(c.remaining)
		if brace == "}" || end < 0 || level > 1 {
			raiseBadFormat(format)
		}
		text = AppendText(thread, text, f.formatField(thread, c.remaining[:end], level))
		c.remaining = c.remaining[end+1:]
	}
	return string(text)
}

func findClosingBrace(text string) int {
	depth := 1
	for i := range len(text) {
		switch text[i] {
		case '{':
			depth++
		case '}':
			depth--
			if depth == 0 {
				return i
			}
		}
	}
	return -1
}

// formatField formats one replacement field: name.attribute[key]!conversion:format.
func (f *fieldFormatter) formatField(thread *Thread, field string, level int) string {
	c := cursor{field}
	v := f.getArgument(thread, c.readUntil(".[!:"), field)
	for accessor := c.acceptByte(".["); accessor != ""; accessor = c.acceptByte(".[") {
		owner := v
		var key Value
		if accessor == "." {
			name := c.readUntil(".[!:")
			key, v = name, GetAttributeOrItem(thread, owner, name)
		} else {
			key = ParseIndexOrName(c.readUntil("]"))
			c.acceptByte("]")
			v = GetItemOrAttribute(thread, owner, key)
		}
		if v == nil {
			panic(NewItemError(thread, owner, key))
		}
	}
	if c.acceptByte("!") != "" {
		v = applyConversion(thread, v, c.readUntil(":"))
	}
	if c.acceptByte(":") == "" && c.remaining != "" {
		raiseBadFormat("{" + field + "}")
	}
	return Format(thread, v, f.expandFields(thread, c.remaining, level+1))
}

// ParseIndexOrName returns text as an int if it consists of digits, and otherwise unchanged.
func ParseIndexOrName(text string) Value {
	if index, err := strconv.ParseUint(text, 10, 31); err == nil {
		return int(index)
	}
	return text
}

func (f *fieldFormatter) getArgument(thread *Thread, name, field string) Value {
	key := ParseIndexOrName(name)
	if name == "" {
		key = f.automaticCount
		f.automaticCount++
	} else if _, isIndex := key.(int); isIndex {
		f.hasNumberedField = true
	} else if v := f.keywords.Get(thread, name); v != nil {
		return v
	} else {
		Raise("python.no_key", "key", Repr(thread, name))
	}
	if f.hasNumberedField && f.automaticCount > 0 {
		raiseBadFormat("{" + field + "}")
	}
	v := GetItem(thread, Tuple(f.values), key)
	if v == nil {
		Raise("python.format_shortage", "format", "{"+field+"}")
	}
	return v
}
