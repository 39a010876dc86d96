package link

import (
	"iter"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/dagtime/dagtime/engine/internal/tz"
	"github.com/dagtime/dagtime/engine/scenario"
)

// Patch converts pairs, which encode before, to pairs that encode after, preserving the original text where possible.
// after must have the DAGs and events of before, and can have additional events at the end.
func Patch(pairs []Pair, before, after *scenario.Scenario, now tz.Instant) []Pair {
	written, expected, base := Format(after), diffScenarios(before, after), Parse(pairs, now)
	texts, toInputKey := groupByKey(written), newKeyMapper(maps.Keys(groupByKey(pairs)))
	applyChanges := func(isIncluded func(key string) bool) []Pair {
		patched := slices.Clone(pairs)
		for _, pair := range slices.Concat(written, Format(before)) {
			if _, changed := expected[pair.Key]; changed || isIncluded(pair.Key) {
				patched = replaceValues(patched, toInputKey(pair.Key), texts[pair.Key])
			}
		}
		return patched
	}
	// One input value can set several keys: a start_date with a zone, or a timetable with its arguments.
	isDependentKey := func(key string) bool {
		prefix := key[:strings.LastIndexByte(key, '.')+1]
		_, hasDateChange := expected[prefix+"start_date"]
		_, hasScheduleChange := expected[prefix+"schedule"]
		_, hasTimetableChange := expected[prefix+"timetable"]
		name := key[len(prefix):]
		return hasDateChange && name == "timezone" ||
			(hasScheduleChange || hasTimetableChange) &&
				(name == "schedule" || name == "timetable" || slices.Contains(timetableKeys, name))
	}
	wasAbsent := func(pair Pair) bool {
		return pair.Key == "from" && base.FromAbsent || pair.Key == "until" && base.UntilAbsent
	}
	for _, patched := range [][]Pair{applyChanges(func(string) bool { return false }), applyChanges(isDependentKey)} {
		s := Parse(patched, now).Scenario
		if s != nil && base.Scenario != nil && maps.EqualFunc(diffScenarios(base.Scenario, s), expected, slices.Equal) {
			return patched
		}
	}
	view := slices.DeleteFunc(
		slices.Clone(pairs), func(pair Pair) bool { return !IsViewKey(pair.Key) && pair.Key != "zones" },
	)
	return append(slices.DeleteFunc(written, wasAbsent), view...)
}

// DiffKeys returns the changes that convert the form of r to target. An empty list removes a key. Keys with equal
// canonical values are omitted, which preserves their original text.
func (r *ParseResult) DiffKeys(target *scenario.Scenario) map[string][]string {
	changes, toFormKey := map[string][]string{}, newKeyMapper(maps.Keys(r.Canonical))
	for _, pair := range Format(target) {
		// A change of start_date can remove the zone that it implies.
		if key := toFormKey(pair.Key); slices.ContainsFunc(r.Implied, func(p Pair) bool { return p.Key == key }) {
			changes[key] = []string{pair.Value}
		}
	}
	for key, texts := range diffScenarios(r.Scenario, target) {
		changes[toFormKey(key)] = texts
	}
	if r.FromAbsent && target.From == r.Scenario.From {
		delete(changes, "from")
	}
	if r.UntilAbsent {
		delete(changes, "until")
	}
	return changes
}

func groupByKey(pairs []Pair) map[string][]string {
	texts := map[string][]string{}
	for _, pair := range pairs {
		texts[pair.Key] = append(texts[pair.Key], pair.Value)
	}
	return texts
}

// diffScenarios maps each key whose values differ between before and after to its values in after.
func diffScenarios(before, after *scenario.Scenario) map[string][]string {
	old, texts := groupByKey(Format(before)), groupByKey(Format(after))
	for key, oldValues := range old {
		if slices.Equal(oldValues, texts[key]) {
			delete(texts, key)
		} else if texts[key] == nil {
			texts[key] = []string{}
		}
	}
	return texts
}

// replaceValues replaces the values of key with texts, at the index of its first occurrence.
func replaceValues(pairs []Pair, key string, texts []string) []Pair {
	isKey := func(pair Pair) bool { return pair.Key == key }
	index := slices.IndexFunc(pairs, isKey)
	pairs = slices.DeleteFunc(pairs, isKey)
	if index < 0 {
		index = len(pairs)
	}
	for i, text := range texts {
		pairs = slices.Insert(pairs, index+i, Pair{key, text})
	}
	return pairs
}

// newKeyMapper returns a function that maps a key from Format to the numbering of formKeys, whose DAG and event
// numbers can have gaps.
func newKeyMapper(formKeys iter.Seq[string]) func(string) string {
	used := map[string][]int{"dag": {0, 1}, "event": {0}}
	for prefix, numbers := range used {
		for key := range formKeys {
			if number, _, isNumbered := CutNumbered(key, prefix); isNumbered {
				numbers = append(numbers, number)
			}
		}
		slices.Sort(numbers)
		used[prefix] = slices.Compact(numbers)
	}
	return func(key string) string {
		for prefix, numbers := range used {
			if position, remainder, isNumbered := CutNumbered(key, prefix); isNumbered {
				last := min(position, len(numbers)-1)
				return prefix + strconv.Itoa(numbers[last]+position-last) + "." + remainder
			}
		}
		return key
	}
}
