package scenario

import (
	"slices"
	"strconv"
)

// UnknownMarker is the key that marks unknown content inside params, macros, filters and attributes.
// An object with only this key is an unknown value. An object with other keys too may have more keys.
const UnknownMarker = "__unknown__"

// UnknownJSON is the encoding of an unknown value.
const UnknownJSON = `{"` + UnknownMarker + `":true}`

// FunctionMarker is the only key of an object that represents a function among the macros and filters. Its value is
// stand-alone Python source.
const FunctionMarker = "__function__"

// partialKeys can be present and still be listed in a DAG's Unknown.
var partialKeys = []string{
	"tasks", "params", "user_defined_macros", "user_defined_filters", "jinja_environment_kwargs",
}

// IsAnswerable reports whether any value for key removes it from a DAG's Unknown.
func IsAnswerable(key string) bool { return key != "dag_id" && !slices.Contains(partialKeys, key) }

// IsImported reports whether the DAG was read from a file.
func (d *DAG) IsImported() bool { return d.File != "" || d.Line > 0 }

// IsUnknown reports whether the DAG's file does not determine a key.
func (d *DAG) IsUnknown(key string) bool { return slices.Contains(d.Unknown, key) }

// HasUnknownSchedule reports whether the times of the DAG's scheduled runs depend on an unknown key.
func (d *DAG) HasUnknownSchedule() bool {
	if d.Schedule.Kind == NoSchedule || d.Schedule.Kind == AssetTriggered {
		return d.IsUnknown("schedule")
	}
	return d.IsUnknown("start_date") || d.IsUnknown("timezone")
}

// DefaultDAGID returns the id of a DAG that has none. number counts from 1.
func DefaultDAGID(number int) string {
	if number == 1 {
		return "my_dag"
	}
	return "dag" + strconv.Itoa(number)
}

// unknownKeys are the keys that DAG.Unknown can list.
var unknownKeys = slices.Concat([]string{"dag_id"}, editableDAGKeys)

func (v jsonValue) readUnknownKey() string { return readChoice(v, unknownKeys) }

// removeAnsweredKeys removes the keys that satisfy isSet from d.Unknown. It copies the list, which edits share.
func (d *DAG) removeAnsweredKeys(isSet func(key string) bool) {
	var remaining []string
	for _, key := range d.Unknown {
		if !IsAnswerable(key) || !isSet(key) {
			remaining = append(remaining, key)
		}
	}
	d.Unknown = remaining
}
