package python

import (
	"encoding/json"
	"strings"
	"unicode/utf16"
)

// LoadJSON returns json.loads(text).
func LoadJSON(thread *Thread, text string) Value {
	if !json.Valid([]byte(text)) {
		if strings.Contains(text, "NaN") || strings.Contains(text, "Infinity") {
			return NotImplemented
		}
		Raise("python.bad_json")
	}
	decoder := json.NewDecoder(strings.NewReader(text))
	decoder.UseNumber()
	return decodeJSON(thread, decoder)
}

// decodeJSON decodes valid JSON token by token, which preserves key order and distinguishes 1 from 1.0.
func decodeJSON(thread *Thread, decoder *json.Decoder) Value {
	thread.Enter()
	defer thread.Leave()
	token, _ := decoder.Token()
	switch token := token.(type) {
	case nil:
		return None
	case json.Number:
		if strings.ContainsAny(string(token), ".eE") {
			float, _ := ParseFloat(string(token))
			return float
		}
		if integer, err := token.Int64(); err == nil && integer<<1 != 0 || token == "0" || token == "-0" {
			return int(integer)
		}
		return TooLarge
	case json.Delim:
		var items []Value
		for decoder.More() {
			items = append(items, decodeJSON(thread, decoder))
		}
		_, _ = decoder.Token()
		if token == '[' {
			return NewList(thread, items)
		}
		dict := &Dict{}
		for i := 0; i < len(items); i += 2 {
			dict.Set(thread, items[i], items[i+1])
		}
		return dict
	}
	return token
}

// JSONEncoder holds the options of json.dumps.
type JSONEncoder struct {
	// Indent is None, a number of spaces or a string. Separators is None or a pair. Default is None or a function.
	Indent, Separators, Default Value
	SortKeys, KeepUnicode       bool
}

// NewJSONEncoder returns a JSONEncoder with the default options.
func NewJSONEncoder() *JSONEncoder {
	return &JSONEncoder{Indent: None, Separators: None, Default: None}
}

// Dump returns json.dumps(v).
func (j *JSONEncoder) Dump(thread *Thread, v Value) string { return j.dumpValue(thread, v, "\n") }

// dumpValue encodes v. linePrefix is the line break and indentation before each line after the first.
func (j *JSONEncoder) dumpValue(thread *Thread, v Value, linePrefix string) string {
	switch plain := Unwrap(v).(type) {
	case NoneType:
		if v == None {
			return "null"
		}
	case bool, int:
		return strings.ToLower(Repr(thread, plain))
	case float64:
		return strings.Replace(strings.Replace(Repr(thread, plain), "inf", "Infinity", 1), "nan", "NaN", 1)
	case string:
		return j.quoteString(thread, plain)
	case Tuple, *List:
		return j.dumpContainer(thread, "[]", ListItems(thread, plain), linePrefix, j.dumpValue)
	case *Dict:
		pairs := plain.ListPairs(thread)
		if j.SortKeys {
			SortItems(thread, pairs, func(v Value) Value { return GetFirstItem(thread, v) }, false)
		}
		return j.dumpContainer(thread, "{}", pairs, linePrefix, j.dumpPair)
	}
	if j.Default == None {
		Raise("python.not_json", "type", GetTypeName(v))
	}
	thread.Enter()
	defer thread.Leave()
	return j.dumpValue(thread, Call(thread, j.Default, []Value{v}, nil), linePrefix)
}

func (j *JSONEncoder) dumpPair(thread *Thread, item Value, linePrefix string) string {
	pair := ListItems(thread, item)
	key, isText := Unwrap(pair[0]).(string)
	if _, isNumber := TryFloat(pair[0]); isNumber || pair[0] == None {
		key = j.dumpValue(thread, pair[0], "")
	} else if !isText {
		Raise("python.not_json", "type", GetTypeName(pair[0]))
	}
	return j.quoteString(thread, key) + j.getSeparator(thread, 1, ": ") + j.dumpValue(thread, pair[1], linePrefix)
}

func (j *JSONEncoder) getSeparator(thread *Thread, i int, fallback string) string {
	if j.Separators == None {
		return fallback
	}
	return AsStr(Unpack(thread, j.Separators, 2)[i])
}

func (j *JSONEncoder) dumpContainer(
	thread *Thread,
	brackets string,
	items []Value,
	linePrefix string,
	write func(*Thread, Value, string) string,
) string {
	if len(items) == 0 {
		return brackets
	}
	innerPrefix, comma := "", ", "
	if j.Indent == None {
		linePrefix = ""
	} else if indent, ok := j.Indent.(string); ok {
		innerPrefix, comma = linePrefix+indent, ","
	} else {
		innerPrefix, comma = linePrefix+RepeatText(thread, " ", AsInt(j.Indent)), ","
	}
	thread.CheckTextSize(len(innerPrefix))
	writeItem := func(item Value) string { return write(thread, item, innerPrefix) }
	body := JoinItems(thread, j.getSeparator(thread, 0, comma)+innerPrefix, items, writeItem)
	return brackets[:1] + innerPrefix + body + linePrefix + brackets[1:]
}

func (j *JSONEncoder) quoteString(thread *Thread, text string) string {
	quoted := []byte{'"'}
	for _, r := range text {
		switch escapeIndex := strings.IndexRune("\"\\\n\r\t\b\f", r); {
		case escapeIndex >= 0:
			quoted = append(quoted, '\\', `"\nrtbf`[escapeIndex])
		case r >= ' ' && (r <= '~' || j.KeepUnicode):
			quoted = append(quoted, string(r)...)
		default:
			for _, unit := range utf16.AppendRune(nil, r) {
				quoted = AppendText(thread, quoted, `\u`+FormatHex(int(unit), 4))
			}
		}
	}
	return string(append(quoted, '"'))
}
