package export

import (
	"cmp"
	"slices"
	"strings"

	"github.com/dagtime/dagtime/engine/internal/input"
	"github.com/dagtime/dagtime/engine/internal/link"
	"github.com/dagtime/dagtime/engine/internal/session"
	"github.com/dagtime/dagtime/engine/internal/solve"
	"github.com/dagtime/dagtime/engine/internal/trial"
	"github.com/dagtime/dagtime/engine/internal/tz"
)

// buildAbsolutePairs returns x.Pairs with every relative date resolved, view keys included.
func (x *exporter) buildAbsolutePairs() []link.Pair {
	pairs, now, zones := resolvePairs(x.Pairs, x.session.ParseResult), tz.Instant(x.Now)*tz.Second, x.getDateKeyZones()
	for i, pair := range pairs {
		if zone := zones[pair.Key]; zone != nil && session.IsRelativeDate(pair.Value) {
			if instant, fieldError := input.ParseInstant(pair.Value, zone, now); fieldError == nil {
				pairs[i].Value = input.FormatInstant(instant, zone)
			}
		} else if pair.Key == beforeKey {
			pairs[i].Value = x.resolveNestedFragment(pair.Value, now)
		}
	}
	return x.applyLinkOptions(pairs)
}

// applyLinkOptions redacts pairs unless x.WholeTemplates is set, adds `lang`, and removes empty values.
func (x *exporter) applyLinkOptions(pairs []link.Pair) []link.Pair {
	if !x.WholeTemplates {
		pairs = RedactPairs(pairs)
	}
	pairs = append(link.RemoveAnsweredKeys(pairs), link.Pair{Key: "lang", Value: x.Language})
	return slices.DeleteFunc(pairs, func(pair link.Pair) bool { return pair.Value == "" })
}

// getDateKeyZones maps each view key that contains a date to the time zone in which it is parsed.
func (x *exporter) getDateKeyZones() map[string]*tz.Zone {
	parsed, displayZone := x.session.ParseResult, x.table.Zone
	local := solve.ParseLocalZone(
		trial.NewForm(map[string]string{"view.zone": x.GetKey("view.zone")}, 0),
		displayZone,
		parsed.Zones,
	)
	return map[string]*tz.Zone{
		"at":             parsed.Zone,
		"view.why":       displayZone,
		"view.upgrade":   displayZone,
		"view.first.at":  local,
		"view.redo.from": local,
		"view.redo.to":   local,
	}
}

// resolveNestedFragment applies resolvePairs to fragment, a scenario without version markers. It returns fragment
// unchanged if it does not parse.
func (x *exporter) resolveNestedFragment(fragment string, now tz.Instant) string {
	// Scenarios without `from` share one start time.
	if x.session.ParseResult.FromAbsent {
		now = x.session.ParseResult.Scenario.From
	}
	pairs, fieldError := link.Split("#" + fragment)
	parsed := link.Parse(pairs, now)
	if fieldError != nil || parsed.Scenario == nil {
		return fragment
	}
	return joinUnmarked(resolvePairs(pairs, parsed))
}

// resolvePairs returns typedPairs with canonical values and explicit `airflow` and `from` keys.
func resolvePairs(typedPairs []link.Pair, parsed *link.ParseResult) []link.Pair {
	pairs := filterSharedPairs(typedPairs, parsed, "from")
	for i, pair := range pairs {
		// A task graph has no dates; keep its formatting and comments.
		if !strings.HasSuffix(pair.Key, "tasks") {
			pairs[i].Value = cmp.Or(parsed.Canonical[pair.Key], pair.Value)
		}
	}
	index := slices.IndexFunc(pairs, func(pair link.Pair) bool {
		return link.IsViewKey(pair.Key) || pair.Key == "until" || pair.Key == "template" ||
			strings.HasPrefix(pair.Key, "event")
	})
	if index < 0 {
		index = len(pairs)
	}
	return slices.Insert(
		pairs,
		index,
		link.Pair{Key: "from", Value: input.FormatInstant(parsed.Scenario.From, parsed.Zone)},
	)
}

// buildRelativePairs returns x.Pairs without the keys that depend on an absolute date.
func (x *exporter) buildRelativePairs() []link.Pair {
	dropped := []string{"run", "window", "view.run", "view.task"}
	for _, key := range []string{"from", "until", "at", "view.why", "view.upgrade"} {
		if !session.IsRelativeDate(x.GetKey(key)) {
			dropped = append(dropped, key)
		}
	}
	return x.applyLinkOptions(filterSharedPairs(x.Pairs, x.session.ParseResult, dropped...))
}

// filterSharedPairs returns `airflow` followed by pairs, without the dropped keys and the display preferences.
func filterSharedPairs(pairs []link.Pair, parsed *link.ParseResult, dropped ...string) []link.Pair {
	dropped = append(dropped, "airflow", "embed", "inputs", "lang", "theme")
	sharedPairs := slices.DeleteFunc(
		slices.Clone(pairs),
		func(pair link.Pair) bool { return slices.Contains(dropped, pair.Key) },
	)
	if slices.ContainsFunc(pairs, func(pair link.Pair) bool { return pair.Key == link.ProjectKey }) {
		return sharedPairs // The project contains its release.
	}
	return slices.Insert(sharedPairs, 0, link.Pair{Key: "airflow", Value: parsed.Scenario.Airflow.Name})
}
