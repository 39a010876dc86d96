package dagimport

import (
	"cmp"
	"encoding/json"
	"math"
	"slices"
	"unicode/utf8"

	"github.com/dagtime/dagtime/engine/internal/message"
	py "github.com/dagtime/dagtime/engine/internal/python"
	"github.com/dagtime/dagtime/engine/internal/python/dates"
	"github.com/dagtime/dagtime/engine/scenario"
)

// param is a Param. Its defaultValue is nil if it has none, and schema contains its JSON Schema keywords.
type param struct {
	object
	defaultValue value
	schema       *py.Dict
}

func (r *interpreter) newParam(c *call) *param {
	schema := r.buildKeywordDict(c)
	if explicit, ok := schema.GetByName("schema").(*py.Dict); ok {
		schema = explicit
	}
	return &param{defaultValue: c.getArgument(0, "default"), schema: schema}
}

// listSchemaTypes returns the JSON Schema types that v belongs to, or nil if v is not known to be JSON.
func listSchemaTypes(v value) []string {
	switch v := v.(type) {
	case py.NoneType:
		return []string{"null"}
	case bool:
		return []string{"boolean"}
	case int:
		return []string{"integer", "number"}
	case float64:
		if v == math.Trunc(v) {
			return []string{"integer", "number"}
		}
		return []string{"number"}
	case string:
		return []string{"string"}
	case *py.List:
		return []string{"array"}
	case *py.Dict:
		return []string{"object"}
	}
	return nil
}

// isInvalidParam reports whether p certainly has no default that satisfies its type, enum and bounds.
func (r *interpreter) isInvalidParam(p *param) bool {
	if p.defaultValue == nil {
		return true
	}
	v := toPlainValue(p.defaultValue)
	types := listSchemaTypes(v)
	if types == nil {
		return false
	}
	hasType := func(name value) bool {
		text, isText := name.(string)
		return !isText || slices.Contains(types, text)
	}
	isAllowed := func(choice value) bool { return isUnknown(choice) || py.Equal(r.thread, toPlainValue(choice), v) }
	for keyword, matches := range map[string]func(value) bool{"type": hasType, "enum": isAllowed} {
		constraint := p.schema.Get(r.thread, keyword)
		items, _ := asSequence(r.thread, constraint)
		if constraint != nil && r.findUnknown(constraint) == nil && !slices.ContainsFunc(items, matches) {
			return true
		}
	}
	isOutside := func(number float64, lowerKeyword, upperKeyword string) bool {
		lower, hasLower := py.TryFloat(p.schema.Get(r.thread, lowerKeyword))
		upper, hasUpper := py.TryFloat(p.schema.Get(r.thread, upperKeyword))
		return hasLower && number < lower || hasUpper && number > upper
	}
	if text, isText := v.(string); isText {
		if p.schema.GetByName("format") == value("date") && !isISODate(r.thread, text) {
			return true
		}
		return isOutside(float64(utf8.RuneCountInString(text)), "minLength", "maxLength")
	}
	return slices.Contains(types, "number") && isOutside(py.AsFloat(v), "minimum", "maximum")
}

func isISODate(thread *py.Thread, text string) bool {
	return thread.Try(func() { dates.Strptime(thread, text, "%Y-%m-%d") }) == nil
}

func newUnknownMarker(thread *py.Thread) *py.Dict {
	marker := &py.Dict{}
	marker.Set(thread, scenario.UnknownMarker, true)
	return marker
}

const maxJSONDepth = 20

// convertToJSON returns v with an unknown marker in place of each part that is unknown or that JSON cannot represent.
// isExact is false if it has such a part.
func (r *interpreter) convertToJSON(v value, depth int) (result value, isExact bool) {
	r.thread.AddSteps(1)
	if p, isParam := v.(*param); isParam {
		v = p.defaultValue
	}
	if v == nil || depth > maxJSONDepth {
		return newUnknownMarker(r.thread), false
	}
	// A tuple or an enum member is not converted, because a template would print it differently afterwards.
	switch v := v.(type) {
	case py.NoneType, bool, int, string:
		return v, true
	case float64:
		if !math.IsInf(v, 0) && !math.IsNaN(v) {
			return v, true
		}
	case *py.List:
		if r.findUnknown(v) != nil {
			break
		}
		items, allExact := slices.Clone(py.ListItems(r.thread, v)), true
		for i, item := range items {
			items[i], isExact = r.convertToJSON(item, depth+1)
			allExact = allExact && isExact
		}
		return py.NewList(r.thread, items), allExact
	case *py.Dict:
		dict, allExact := &py.Dict{}, r.findUnknown(v) == nil
		if !allExact {
			dict = newUnknownMarker(r.thread)
		}
		for _, key := range py.ListItems(r.thread, v) {
			name, isText := toPlainValue(key).(string)
			if !isText {
				return newUnknownMarker(r.thread), false
			}
			result, isExact = r.convertToJSON(v.Get(r.thread, key), depth+1)
			dict.Set(r.thread, name, result)
			allExact = allExact && isExact
		}
		return dict, allExact
	}
	return newUnknownMarker(r.thread), false
}

func dumpJSON(thread *py.Thread, v value) string {
	encoder := py.NewJSONEncoder()
	encoder.KeepUnicode = true
	return encoder.Dump(thread, v)
}

// encodeObject returns the JSON object for a dict that templates read, or nil if it is absent or empty.
func (r *interpreter) encodeObject(v value) json.RawMessage {
	if v == nil || v == py.None {
		return nil
	}
	converted, _ := r.convertToJSON(v, 0)
	dict, isDict := converted.(*py.Dict)
	if isDict && py.Len(r.thread, dict) == 0 {
		return nil
	}
	text := ""
	err := r.thread.Try(func() { text = dumpJSON(r.thread, converted) })
	if err != nil || !isDict || len(text) > scenario.MaxParamsBytes || !json.Valid([]byte(text)) {
		text = dumpJSON(r.thread, newUnknownMarker(r.thread))
	}
	return json.RawMessage(text)
}

// mergeParams merges dicts of params. An unknown source is assumed to add keys and to override none.
func (r *interpreter) mergeParams(sources ...value) *py.Dict {
	merged := &py.Dict{}
	for _, source := range sources {
		if unknown := r.findUnknown(source); unknown != nil {
			r.unknownItems[merged] = unknown
		}
		if dict, isDict := source.(*py.Dict); isDict {
			for _, key := range py.ListItems(r.thread, dict) {
				merged.Set(r.thread, key, dict.Get(r.thread, key))
			}
		}
	}
	return merged
}

// convertParams converts the DAG's params. Only templates use them, so an unknown value does not make the Setting
// unknown.
func (d dagConverter) convertParams() {
	entry, shared := d.findEntry(d.source.arguments, "params"), d.findEntry(d.source.defaults, "params")
	mergedParams := d.mergeParams(entry.value, shared.value)
	if d.source.defaults.GetByName("params") != nil {
		mergedParams = d.mergeDicts(entry.span, entry.value, shared.value)
	}
	entry.span = cmp.Or(entry.span, shared.span)
	span, known := cmp.Or(entry.span, d.source.span), &py.Dict{}
	for _, key := range py.ListItems(d.thread, mergedParams) {
		name := scenario.TruncateText(py.Str(d.thread, key))
		converted, isExact := d.convertToJSON(mergedParams.Get(d.thread, key), 0)
		if isExact {
			known.Set(d.thread, py.Str(d.thread, key), converted)
		}
		if failure := d.checkParam(name, mergedParams.Get(d.thread, key)); failure.ID != "" {
			d.rejectDAG(span, failure)
		} else if !isExact {
			d.addNote(LevelInfo, span, message.New("dagfile.param_left_out", "name", name))
		}
	}
	d.result.Params = d.encodeObject(mergedParams)
	entry.value = known
	if py.Len(d.thread, known) == 0 {
		entry.value = nil
	}
	d.addSetting("params", entry, "None", func(v value) string { return dumpJSON(d.thread, v) })
}

// checkParam returns the reason why Airflow rejects a DAG's param, or the zero message.
func (d dagConverter) checkParam(name string, v value) message.Message {
	p, isParam := v.(*param)
	if isParam {
		v = p.defaultValue
	}
	switch v.(type) {
	case *dates.DateTime, *dates.Timedelta:
		if d.release.ParamsMustBeJSON {
			return message.New("dagfile.param_not_json", "name", name, "version", d.release.Name)
		}
	}
	if isParam && d.result.Schedule.Kind != scenario.NoSchedule && d.isInvalidParam(p) {
		return message.New("dagfile.param_required", "name", name)
	}
	return message.Message{}
}

// markDifferences returns object with an unknown marker as the value of each key whose value in other differs.
func markDifferences(object, other json.RawMessage) json.RawMessage {
	thread := &py.Thread{}
	if string(object) == string(other) {
		return object
	}
	result := dumpJSON(thread, newUnknownMarker(thread))
	_ = thread.Run(func() { // An absent object raises, which leaves the whole result unknown.
		dict, _ := py.LoadJSON(thread, string(object)).(*py.Dict)
		otherDict, _ := py.LoadJSON(thread, string(other)).(*py.Dict)
		for _, key := range slices.Concat(py.ListItems(thread, dict), py.ListItems(thread, otherDict)) {
			left, right := dict.Get(thread, key), otherDict.Get(thread, key)
			if left == nil || right == nil || !py.Equal(thread, left, right) {
				dict.Set(thread, key, newUnknownMarker(thread))
			}
		}
		result = dumpJSON(thread, dict)
	})
	return json.RawMessage(result)
}
