package link

import (
	"maps"
	"slices"
	"strconv"

	"github.com/dagtime/dagtime/engine/internal/input"
	"github.com/dagtime/dagtime/engine/internal/message"
	"github.com/dagtime/dagtime/engine/internal/tz"
	"github.com/dagtime/dagtime/engine/scenario"
)

// parseEvents parses the events in numeric order; numbers can have gaps. dags maps each DAG id to its keys.
func (r *parser) parseEvents(s groupedPairs, dags map[any]scope, firstID any, from tz.Instant) []any {
	numbers := slices.Sorted(maps.Keys(s.events))
	if len(numbers) > scenario.MaxEvents {
		r.reportError("", message.NewFieldError("scenario.too_many", "key", "events", "limit", scenario.MaxEvents))
		return nil
	}
	objects, partialEvents := make([]scenario.Object, len(numbers)), make([]scenario.Event, len(numbers))
	for i, number := range numbers {
		r.origins[formatEventPath(i)] = FormatEventPrefix(number)
		o := r.parseFields(s.events[number], eventFields)
		if o.Get("dag_id") == nil {
			appendMember(&o, "dag_id", firstID)
		}
		action, _ := o.Get("do").(string)
		objects[i], partialEvents[i].Action = o, scenario.Action(action)
		partialEvents[i].At, _ = o.Get("at").(tz.Instant)
		r.checkEventKeys(partialEvents[i].Action, s.events[number], s.edits[number])
	}
	for _, i := range scenario.SortEditIndices(partialEvents) {
		id, set := objects[i].Get("dag_id"), s.edits[numbers[i]]
		if !r.addCost(len(dags[id]) / 20) {
			break
		}
		keys := applyEdit(dags[id], set)
		appendMember(
			&objects[i], "set",
			r.parseDAG(keys, set, formatEventPath(i)+".set", FormatEventPrefix(numbers[i])+editPrefix),
		)
		if partialEvents[i].At >= from {
			dags[id] = keys
		}
	}
	return mapToAny(objects, func(o scenario.Object) any { return o })
}

func formatEventPath(index int) string { return "events[" + strconv.Itoa(index) + "]" }

func (r *parser) checkEventKeys(action scenario.Action, keys, set scope) {
	if !slices.Contains(scenario.Actions, action) {
		return
	}
	var unexpectedKeys []string
	for _, f := range eventFields[3:] { // Skip do, at and dag_id.
		if pair := keys[f.name]; pair.Key != "" && !slices.Contains(action.Keys(), f.name) {
			unexpectedKeys = append(unexpectedKeys, pair.Key)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(set)) {
		if action != scenario.Edit {
			unexpectedKeys = append(unexpectedKeys, set[name].Key)
		}
	}
	for _, key := range unexpectedKeys {
		r.reportError(
			key, message.NewFieldError("link.not_for_action", "key", key, "action", string(action)).WithFixes(""),
		)
	}
}

// applyEdit returns before with the keys of set applied. A new schedule removes the timetable keys, and None removes a
// task argument.
func applyEdit(before, set scope) scope {
	keys := scope{}
	maps.Copy(keys, before)
	if set["schedule"].Key != "" {
		for _, name := range scheduleKeys {
			delete(keys, name)
		}
	}
	for name, pair := range set {
		keys[name] = pair
		if isTaskKey(name) && input.IsNone(pair.Value) {
			delete(keys, name)
		}
	}
	return keys
}
