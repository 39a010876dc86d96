package tz

import (
	"cmp"
	_ "embed"
	"slices"
	"strings"
	"sync"

	"github.com/dagtime/dagtime/engine/internal/message"
)

// aliasTable contains lines of the form "zones:aliases", the most common zones first. The countries are from IANA's
// zone.tab; the other aliases are model-written. Links can contain aliases, so they must not change.
//
//go:embed data/aliases.txt
var aliasTable string

// alias maps a normalized name to one or more zones.
type alias struct {
	key   string
	zones []string
}

// loadAliases returns the aliases in order of precedence: IANA names, aliasTable entries, then the cities in IANA
// names.
var loadAliases = sync.OnceValue(func() []alias {
	var all []alias
	names := slices.Clone(ListNames())
	slices.SortStableFunc(names, compareRanks)
	for i, name := range names {
		all = append(all, alias{normalizeName(name), names[i : i+1]})
	}
	for line := range strings.Lines(aliasTable) {
		zones, others, _ := strings.Cut(strings.TrimSpace(line), ":")
		for other := range strings.SplitSeq(others, ",") {
			all = append(all, alias{normalizeName(other), strings.Fields(zones)})
		}
	}
	for i, name := range names {
		if slash := strings.LastIndexByte(name, '/'); slash >= 0 && !strings.HasPrefix(name, "Etc/") {
			all = append(all, alias{normalizeName(name[slash+1:]), names[i : i+1]})
		}
	}
	return all
})

var loadZoneRanks = sync.OnceValue(func() map[string]int {
	ranks := map[string]int{}
	for line := range strings.Lines(aliasTable) {
		if name, _, _ := strings.Cut(line, ":"); ranks[name] == 0 {
			ranks[name] = len(ranks) + 1
		}
	}
	return ranks
})

var areas = []string{
	"Africa", "America", "Antarctica", "Asia", "Atlantic", "Australia", "Europe", "Indian", "Pacific", "UTC",
}

// getZoneRank returns the sort key of name: common zones first, legacy names last.
func getZoneRank(name string) int {
	const unlistedRank, legacyRank = 1000, 2000
	area, _, _ := strings.Cut(name, "/")
	if !slices.Contains(areas, area) {
		return legacyRank
	}
	return cmp.Or(loadZoneRanks()[name], unlistedRank)
}

func compareRanks(a, b string) int { return getZoneRank(a) - getZoneRank(b) }

// normalizeName lowercases text and removes word separators. It keeps the sign in Etc/GMT-9.
func normalizeName(text string) string {
	text = strings.ToLower(text)
	keepsSign := strings.ContainsAny(text, "0123456789")
	return strings.Map(func(r rune) rune {
		if r <= ' ' || r == '_' || r == '.' || r == '-' && !keepsSign {
			return -1
		}
		return r
	}, text)
}

// Find returns the zones that match text: a case-insensitive IANA name, a city, a country, an abbreviation or an
// offset. Several results mean that text is ambiguous.
func Find(text string) []string {
	if Load(text) != nil {
		return []string{text}
	}
	key := normalizeName(text)
	for _, a := range loadAliases() {
		if a.key == key {
			return slices.Clone(a.zones)
		}
	}
	if seconds, ok := ParseOffset(text); ok {
		if name := findFixedOffsetZone(seconds); name != "" {
			return []string{name}
		}
	}
	return nil
}

// ListCandidates returns IANA names similar to text, for use as suggested fixes.
func ListCandidates(text string) []string {
	if found := Find(text); found != nil {
		return found
	}
	key := normalizeName(text[strings.LastIndexByte(text, '/')+1:])
	if len(key) < 3 || len(key) > 40 {
		return nil
	}
	if found := findMatches(key); found != nil {
		return found[:min(len(found), 5)]
	}
	return findBySpelling(key)
}

// findMatches returns the zones whose alias matches key: exact matches, then prefix matches, then substring matches.
func findMatches(key string) []string {
	var names []string
	seen := map[string]bool{}
	for _, matches := range []func(name, key string) bool{strings.EqualFold, strings.HasPrefix, strings.Contains} {
		start := len(names)
		for _, a := range loadAliases() {
			for _, name := range a.zones {
				if matches(a.key, key) && !seen[name] {
					seen[name], names = true, append(names, name)
				}
			}
		}
		if start > 0 || Find(key) == nil { // Exact matches keep their order.
			slices.SortStableFunc(names[start:], compareRanks)
		}
	}
	return names
}

func findBySpelling(key string) []string {
	var keys []string
	for _, a := range loadAliases() {
		if len(a.key) > 3 {
			keys = append(keys, a.key)
		}
	}
	if nearest := message.FindNearest(key, keys); nearest != "" && len(key) > 3 {
		return Find(nearest)
	}
	return nil
}

// Match is a zone found by Search.
type Match struct {
	Name string `json:"name"`
	// Offset is the current UTC offset: "+09:00".
	Offset string `json:"offset"`
}

// Search returns at most limit zones that match the partial input text, best first. Empty text matches the most common
// zones.
func Search(text string, now Instant, limit int) []Match {
	names := findMatches(normalizeName(text))
	if seconds, ok := ParseOffset(text); ok {
		names = Find(text)
		for _, name := range findMatches("") {
			if getZoneRank(name) < getZoneRank("Etc/UTC") &&
				Load(name).FindPeriod(now).Offset == int64(seconds)*Second &&
				!slices.Contains(names, name) {
				names = append(names, name)
			}
		}
	} else if names == nil {
		names = ListCandidates(text)
	}
	matches := make([]Match, max(min(limit, len(names)), 0))
	for i := range matches {
		matches[i] = Match{names[i], FormatOffset(Load(names[i]).FindPeriod(now).Offset)}
	}
	return matches
}
