package link

import (
	"bytes"
	"encoding/json"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/dagtime/dagtime/engine/internal/tz"
	"github.com/dagtime/dagtime/engine/scenario"
)

// frozenDirectory contains released links and a scenario file. Existing entries must never change.
const frozenDirectory = "../../../e2e/frozen/"

type frozenLinks struct {
	Now   time.Time
	Links []struct {
		Name, Link string
		// Means is the expected scenario. It omits "until" if the link does.
		Means json.RawMessage
		View  map[string]string
	}
}

func readFrozenLinks(t testing.TB) (frozen frozenLinks) {
	t.Helper()
	data, _ := os.ReadFile(frozenDirectory + "links.json")
	if err := json.Unmarshal(data, &frozen); err != nil {
		t.Fatal(err)
	}
	return frozen
}

func TestFrozenLinksParseToStoredScenarios(t *testing.T) {
	frozen := readFrozenLinks(t)
	for _, c := range frozen.Links {
		pairs, err := Split(c.Link)
		result := Parse(pairs, tz.InstantOf(frozen.Now))
		if err != nil || result.Errors != nil {
			t.Errorf("%s: %v", c.Name, append(result.Errors, err)[0])
			continue
		}
		var expectedFields map[string]json.RawMessage
		jsonErr := json.Unmarshal(c.Means, &expectedFields)
		if jsonErr != nil || result.UntilAbsent != (expectedFields["until"] == nil) {
			t.Fatalf("%s: until is absent from only one of the link and its meaning (%v)", c.Name, jsonErr)
		}
		if result.UntilAbsent {
			expectedFields["until"] = expectedFields["from"]
		}
		text, _ := json.Marshal(expectedFields)
		expected, decodeErr := scenario.Decode(text)
		if decodeErr != nil {
			t.Fatalf("%s: %v", c.Name, decodeErr)
		}
		actualJSON, expectedJSON := scenario.Encode(result.Scenario), scenario.Encode(expected)
		if !bytes.Equal(actualJSON, expectedJSON) {
			t.Errorf("%s\ngot  %s\nexpected %s", c.Name, actualJSON, expectedJSON)
		}
		view := map[string]string{}
		for _, pair := range result.View {
			view[pair.Key] = pair.Value
		}
		if !maps.Equal(view, c.View) {
			t.Errorf("%s has the view %v, not %v", c.Name, view, c.View)
		}
	}
}

func TestFrozenLinksUseEveryKey(t *testing.T) {
	var used []string
	for _, c := range readFrozenLinks(t).Links {
		pairs, _ := Split(c.Link)
		for _, pair := range pairs {
			first, _, _ := strings.Cut(pair.Key, ".")
			used = append(
				used, strings.TrimPrefix(pair.Key, "dag2."), pair.Key,
				strings.TrimRight(first, "0123456789")+"."+pair.Key[strings.LastIndex(pair.Key, ".")+1:],
			)
			used = append(used, strings.Split(pair.Value, ",")...)
		}
	}
	expected := slices.Concat(
		globalKeys, dagKeys, viewKeys, OverviewKeys, OverviewTabs,
		[]string{DisplayZoneKey, "view.broken", "dag2.schedule", "default_args.duration", "event9.set.schedule"},
	)
	for _, omission := range Omissions {
		expected = append(expected, string(omission))
	}
	for _, f := range eventFields {
		expected = append(expected, "event."+f.name)
	}
	for _, f := range taskFields[1:] { // default_args.duration covers the first field.
		expected = append(expected, taskPrefix+f.name)
	}
	for _, action := range scenario.Actions {
		expected = append(expected, string(action))
	}
	for _, key := range expected {
		if !slices.Contains(used, key) {
			t.Errorf("no link in %slinks.json has %s", frozenDirectory, key)
		}
	}
}

func TestFrozenFileRoundTrips(t *testing.T) {
	file, _ := os.ReadFile(frozenDirectory + "scenario.json")
	s, err := scenario.Decode(file)
	if err != nil {
		t.Fatal(err)
	}
	var actual, expected any
	if json.Unmarshal(scenario.Encode(s), &actual) != nil || json.Unmarshal(file, &expected) != nil {
		t.Fatal("not JSON")
	}
	actualText, _ := json.Marshal(actual)
	expectedText, _ := json.Marshal(expected)
	if !bytes.Equal(actualText, expectedText) {
		t.Errorf("got  %s\nexpected %s", actualText, expectedText)
	}
	checkRoundTrip(t, s)
}
