package link

import (
	"slices"
	"strings"

	"github.com/dagtime/dagtime/engine/internal/input"
	"github.com/dagtime/dagtime/engine/scenario"
)

// RemoveAnsweredKeys returns a copy of pairs in which no DAG's `unknown` lists a key that has a value.
func RemoveAnsweredKeys(pairs []Pair) []Pair {
	texts, result := groupByKey(pairs), slices.Clone(pairs)
	for i, pair := range pairs {
		if _, name, _ := CutNumbered(pair.Key, "dag"); pair.Key != "unknown" && name != "unknown" {
			continue
		}
		prefix := strings.TrimSuffix(pair.Key, "unknown")
		result[i].Value = listUnanswered(pair.Value, func(name string) bool {
			return input.Normalize(strings.Join(texts[prefix+name], "")) != ""
		})
	}
	return result
}

// listUnanswered returns the text of `unknown` without the keys that a value answers.
func listUnanswered(text string, hasValue func(name string) bool) string {
	return input.FormatNames(slices.DeleteFunc(input.ParseNames(text), func(name string) bool {
		return scenario.IsAnswerable(name) && hasValue(name)
	}))
}

// parseUnknown reads a DAG's `unknown`, and leaves only the unanswered keys in its canonical text.
func (r *parser) parseUnknown(keys scope) {
	pair := keys["unknown"]
	if r.parseValue(pair, field{"unknown", asNames}) != nil {
		hasValue := func(name string) bool { return keys[name].Key != "" }
		r.Canonical[pair.Key] = listUnanswered(r.Canonical[pair.Key], hasValue)
	}
}
