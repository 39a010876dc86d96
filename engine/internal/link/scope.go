package link

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/dagtime/dagtime/engine/internal/input"
	"github.com/dagtime/dagtime/engine/internal/message"
	"github.com/dagtime/dagtime/engine/scenario"
)

// scope maps an unprefixed name to its pair, for the global keys, a DAG, an event or an edit. Pair.Key keeps the
// prefix.
type scope map[string]Pair

// groupedPairs contains the pairs of a link, grouped by scope.
type groupedPairs struct {
	global              scope
	dags, events, edits map[int]scope
	templates           []any
}

func (r *parser) groupPairs(pairs []Pair) groupedPairs {
	s := groupedPairs{global: scope{}, dags: map[int]scope{1: {}}, events: map[int]scope{}, edits: map[int]scope{}}
	seen := map[string]bool{}
	r.IsEmpty = true
	for _, pair := range pairs {
		key := strings.TrimSpace(pair.Key)
		switch {
		case key == "template" && pair.Value != "":
			s.templates, r.IsEmpty = append(s.templates, pair.Value), false
		case key == "v" || input.Normalize(pair.Value) == "":
		case seen[key]:
			r.reportError(key, message.NewFieldError("scenario.repeated_key", "key", scenario.TruncateText(key)))
		case IsViewKey(key):
			seen[key], r.View = true, append(r.View, Pair{key, pair.Value})
		default:
			seen[key], r.IsEmpty = true, false
			r.reportError(key, s.add(Pair{key, pair.Value}))
		}
	}
	return s
}

func (s *groupedPairs) add(pair Pair) *message.FieldError {
	if slices.Contains(globalKeys, pair.Key) {
		s.global[pair.Key] = pair
		return nil
	}
	if number, name, ok := CutNumbered(pair.Key, "event"); ok {
		getOrCreateScope(s.events, number)
		if edited, isEdit := strings.CutPrefix(name, editPrefix); isEdit {
			return getOrCreateScope(s.edits, number).add(edited, pair, editableKeys)
		}
		if slices.Contains(editableKeys, name) && !slices.Contains(listFieldNames(eventFields), name) {
			return newKeyError(pair.Key, name, editPrefix+name)
		}
		return s.events[number].addKnown(name, name, pair, listFieldNames(eventFields))
	}
	if number, name, ok := CutNumbered(pair.Key, "dag"); ok && number == 1 {
		return newKeyError(pair.Key, pair.Key, name)
	} else if ok {
		return getOrCreateScope(s.dags, number).add(name, pair, dagKeys)
	}
	switch {
	case slices.Contains(dagKeys, scenario.NormalizeDAGKey(pair.Key)) || isTaskKey(pair.Key):
		return s.dags[1].add(pair.Key, pair, dagKeys)
	case slices.Contains(listFieldNames(taskFields), pair.Key) && pair.Key != "templates":
		return newKeyError(pair.Key, pair.Key, defaultsPrefix+pair.Key)
	}
	nearest := map[string]string{
		"schedule_interval": "schedule", "cron": "schedule", "tz": "timezone", "version": "airflow",
	}[pair.Key]
	return newKeyError(
		pair.Key, pair.Key,
		cmp.Or(nearest, message.FindNearest(pair.Key, slices.Concat(dagKeys, globalKeys, viewKeys))),
	)
}

// CutNumbered splits "dag2.schedule" into 2 and "schedule", for the prefix "dag".
func CutNumbered(key, prefix string) (number int, name string, ok bool) {
	head, name, _ := strings.Cut(key, ".")
	number, _ = strconv.Atoi(strings.TrimPrefix(head, prefix))
	return number, name, number > 0 && head == prefix+strconv.Itoa(number)
}

func getOrCreateScope(scopes map[int]scope, number int) scope {
	if scopes[number] == nil {
		scopes[number] = scope{}
	}
	return scopes[number]
}

// add stores pair under name, and returns an error unless name is in known or is a valid task key.
func (s scope) add(name string, pair Pair, known []string) *message.FieldError {
	if !isTaskKey(name) {
		name = scenario.NormalizeDAGKey(name)
		return s.addKnown(name, name, pair, known)
	}
	id, setting := splitTaskKey(name)
	if (id == "") == strings.HasPrefix(name, taskPrefix) {
		return newKeyError(pair.Key, "", "")
	}
	return s.addKnown(name, setting, pair, listFieldNames(taskFields))
}

// splitTaskKey returns an empty id for default_args. id can contain dots; setting cannot.
func splitTaskKey(name string) (id, setting string) {
	_, remainder, _ := strings.Cut(name, ".")
	index := strings.LastIndexByte(remainder, '.')
	return remainder[:max(index, 0)], remainder[index+1:]
}

func (s scope) addKnown(name, suffix string, pair Pair, known []string) *message.FieldError {
	if !slices.Contains(known, suffix) {
		return newKeyError(pair.Key, suffix, message.FindNearest(suffix, known))
	}
	s[name] = pair
	return nil
}

// newKeyError returns the error for an unknown key. If nearest is not empty, it suggests key with suffix replaced by
// nearest.
func newKeyError(key, suffix, nearest string) *message.FieldError {
	if nearest == "" {
		return message.NewFieldError("link.unknown_key", "key", scenario.TruncateText(key))
	}
	return message.NewFieldError(
		"link.misspelt_key", "key", scenario.TruncateText(key), "nearest", strings.TrimSuffix(key, suffix)+nearest,
	)
}
