package scenario

import (
	"encoding/json"
	"slices"
	"strconv"
	"strings"

	"github.com/dagtime/dagtime/engine/internal/message"
)

// jsonValue is a valid JSON value with its path. Its read methods record an error at that path and return a zero value,
// so one pass collects all errors. Unmarshalling into structs loses the path and is several times slower.
type jsonValue struct {
	// raw is empty if the key is absent.
	raw    string
	parent *jsonValue
	key    string
	// index is the index in the parent array, or -1 if the parent is an object.
	index int
	*decoder
}

// decoder is the state that the values of one document share.
type decoder struct {
	fieldErrors []*FieldError
	reportWork  func(byteCount int)
}

func (v jsonValue) formatPath() string {
	switch {
	case v.parent == nil:
		return ""
	case v.index >= 0:
		return v.parent.formatPath() + "[" + strconv.Itoa(v.index) + "]"
	case v.parent.parent == nil:
		return v.key
	}
	return v.parent.formatPath() + "." + v.key
}

// reportError records err unless it is nil or the path of v already has an error. It reports whether err is nil.
func (v jsonValue) reportError(err *FieldError) bool {
	if err != nil && len(v.fieldErrors) < maxErrors {
		field := v.formatPath()
		if !slices.ContainsFunc(v.fieldErrors, func(p *FieldError) bool { return p.Field == field }) {
			v.fieldErrors = append(v.fieldErrors, err.WithField(field))
		}
	}
	return err == nil
}

func (v jsonValue) isPresent() bool { return v.raw != "" && v.raw != "null" }

func (v jsonValue) startsWith(delimiter byte) bool { return v.raw != "" && v.raw[0] == delimiter }

// reportTypeError records a missing-key error if v is absent, and wrongType otherwise.
func (v jsonValue) reportTypeError(wrongType *FieldError) {
	if v.raw == "" {
		wrongType = message.NewFieldError("scenario.missing", "key", v.key)
	}
	v.reportError(wrongType)
}

// splitChildren returns the members of an object or the elements of an array, at most limit+1 of them.
func (v jsonValue) splitChildren(limit int) []jsonValue {
	var children []jsonValue
	child := jsonValue{parent: &v, index: -1, decoder: v.decoder}
	depth, start := 0, 1
	for index := 1; index < len(v.raw) && len(children) <= limit; index++ {
		switch delimiter := v.raw[index]; {
		case delimiter == '"':
			index = findStringEnd(v.raw, index)
		case delimiter == '{' || delimiter == '[':
			depth++
		case depth > 0 && (delimiter == '}' || delimiter == ']'):
			depth--
		case depth == 0 && delimiter == ':':
			child.key, start = unquote(strings.TrimSpace(v.raw[start:index])), index+1
		case depth == 0 && (delimiter == ',' || delimiter == '}' || delimiter == ']'):
			child.raw, start = strings.TrimSpace(v.raw[start:index]), index+1
			if v.startsWith('[') {
				child.index++
			}
			if child.raw != "" {
				children = append(children, child)
			}
		}
	}
	return children
}

func findStringEnd(raw string, index int) int {
	for index++; raw[index] != '"'; index++ {
		if raw[index] == '\\' {
			index++
		}
	}
	return index
}

func unquote(raw string) string {
	if !strings.Contains(raw, `\`) {
		return raw[1 : len(raw)-1]
	}
	var text string
	_ = json.Unmarshal([]byte(raw), &text) // raw is valid JSON.
	return text
}

// readList returns the elements of the array v, or nil if v is absent or null.
func (v jsonValue) readList(limit int) []jsonValue {
	if !v.startsWith('[') {
		if v.isPresent() {
			v.reportError(message.NewFieldError("scenario.expected_list"))
		}
		return nil
	}
	return v.splitWithLimit(limit)
}

func (v jsonValue) splitWithLimit(limit int) []jsonValue {
	children := v.splitChildren(limit)
	if len(children) > limit {
		v.reportError(message.NewFieldError("scenario.too_many", "key", v.key, "limit", limit))
		return nil
	}
	return children
}

// readEach returns the result of read for each element of the array v.
func readEach[T any](v jsonValue, limit int, read func(jsonValue) T) []T {
	items := v.readList(limit)
	results := slices.Grow([]T(nil), len(items))
	for _, item := range items {
		v.reportWork(len(item.raw))
		results = append(results, read(item))
	}
	return results
}

// jsonObject contains the members of a JSON object.
type jsonObject struct {
	self    *jsonValue
	members []jsonValue
}

func (v jsonValue) readObject() jsonObject {
	if !v.startsWith('{') {
		v.reportTypeError(message.NewFieldError("scenario.expected_object"))
		return jsonObject{self: &v}
	}
	return jsonObject{&v, v.splitWithLimit(MaxListLength)}
}

// checkKeys records an error for each key that is duplicated or not in known.
func (o jsonObject) checkKeys(known []string) jsonObject {
	var seen uint64
	for _, member := range o.members {
		switch index := slices.Index(known, member.key); {
		case index < 0:
			member.reportError(NewUnknownKeyError(member.key, known))
		case seen&(1<<index) != 0:
			member.reportError(message.NewFieldError("scenario.repeated_key", "key", member.key))
		default:
			seen |= 1 << index
		}
	}
	return o
}

func (o jsonObject) getMember(key string) jsonValue {
	for i := range o.members {
		if o.members[i].key == key {
			return o.members[i]
		}
	}
	return jsonValue{parent: o.self, key: key, index: -1, decoder: o.self.decoder}
}

// readOptional returns a pointer to read(v), or nil if v is absent or null.
func readOptional[T any](v jsonValue, read func(jsonValue) T) *T {
	if !v.isPresent() {
		return nil
	}
	return new(read(v))
}

// readInto sets *target to read(v), unless v is absent or null.
func readInto[T any](target *T, v jsonValue, read func(jsonValue) T) {
	if v.isPresent() {
		*target = read(v)
	}
}

func (v jsonValue) readString() string {
	if !v.startsWith('"') {
		v.reportTypeError(message.NewFieldError("scenario.expected_text"))
		return ""
	}
	return unquote(v.raw)
}

// readBool returns false if v is absent or null.
func (v jsonValue) readBool() bool {
	if v.isPresent() && v.raw != "true" && v.raw != "false" {
		v.reportError(message.NewFieldError("scenario.expected_boolean"))
	}
	return v.raw == "true"
}

func (v jsonValue) readNumber() float64 {
	number, err := strconv.ParseFloat(v.raw, 64)
	if err != nil {
		v.reportTypeError(message.NewFieldError("scenario.expected_number"))
		return 0
	}
	return number
}

// read returns the integer v, or r.minimum after an error.
func (r integerRange) read(v jsonValue) int {
	number := v.readNumber()
	if !v.reportError(r.checkFloat(number)) {
		return r.minimum
	}
	return int(number)
}

func readInt32(v jsonValue) int    { return int32Range.read(v) }
func readCount(v jsonValue) int    { return countRange.read(v) }
func readPositive(v jsonValue) int { return positiveRange.read(v) }
func readSeconds(v jsonValue) int  { return secondsRange.read(v) }

// reportRelativeError reports err, whose Field is a path relative to o.
func (o jsonObject) reportRelativeError(err *FieldError) {
	jsonValue{parent: o.self, key: err.Field, index: -1, decoder: o.self.decoder}.reportError(err)
}

func readChoice[T ~string](v jsonValue, choices []T) T {
	choice := T(v.readString())
	if !v.reportError(checkChoice(choice, choices)) {
		return ""
	}
	return choice
}

func measureDepth(raw string) int {
	depth, maxDepth := 0, 0
	for index := 0; index < len(raw); index++ {
		switch raw[index] {
		case '"':
			index = findStringEnd(raw, index)
		case '{', '[':
			depth++
		case '}', ']':
			depth--
		}
		maxDepth = max(maxDepth, depth)
	}
	return maxDepth
}
