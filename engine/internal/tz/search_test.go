package tz

import (
	"slices"
	"testing"
)

func TestSearchRanks(t *testing.T) {
	summer := Instant(Date(2023, 8, 1))
	for text, expected := range map[string][]Match{
		"":       {{"UTC", "+00:00"}, {"Asia/Seoul", "+09:00"}},
		"seo":    {{"Asia/Seoul", "+09:00"}},
		"new y":  {{"America/New_York", "-04:00"}},
		"lon":    {{"Europe/London", "+01:00"}},
		"IST":    {{"Asia/Kolkata", "+05:30"}, {"Asia/Jerusalem", "+03:00"}, {"Europe/Dublin", "+01:00"}},
		"+9":     {{"Etc/GMT-9", "+09:00"}, {"Asia/Seoul", "+09:00"}, {"Asia/Tokyo", "+09:00"}},
		"tokio":  {{"Asia/Tokyo", "+09:00"}},
		"도쿄":     {{"Asia/Tokyo", "+09:00"}},
		"-03:30": nil,
	} {
		if actual := Search(text, summer, max(len(expected), 1)); !slices.Equal(actual, expected) {
			t.Errorf("%q: got %v, expected %v", text, actual, expected)
		}
	}
}

func TestEveryAliasMapsToLoadableZones(t *testing.T) {
	for _, a := range loadAliases() {
		if slices.ContainsFunc(a.zones, func(name string) bool { return Load(name) == nil }) {
			t.Errorf("%s maps to %v", a.key, a.zones)
		}
	}
}

func TestFindByOffsetReturnsFixedOffsetZone(t *testing.T) {
	for minutes := -12 * 60; minutes <= 14*60; minutes += 15 {
		offset, since := int64(minutes)*Minute, Instant(Date(2023, 1, 1))
		for _, name := range Find(FormatOffset(offset)) {
			if z := Load(name); z.FindPeriod(since).Offset != offset || z.FindNextTransition(since).At != MaxInstant {
				t.Errorf("%s finds %s", FormatOffset(offset), name)
			}
		}
	}
}
