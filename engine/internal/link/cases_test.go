package link

import (
	"bytes"
	"slices"
	"testing"

	"github.com/dagtime/dagtime/engine/internal/conformancetest"
	"github.com/dagtime/dagtime/engine/scenario"
)

type testingT interface {
	Helper()
	Fatalf(format string, args ...any)
}

func checkRoundTrip(t testingT, s *scenario.Scenario) {
	t.Helper()
	s.Templates = slices.DeleteFunc(s.Templates, func(source string) bool { return source == "" })
	written := Format(s)
	fragment, _ := Join(written)
	pairs, err := Split("#" + fragment)
	if err != nil || !slices.Equal(pairs, written) {
		t.Fatalf("%s splits into %q: %v", fragment, pairs, err)
	}
	result := Parse(pairs, 0)
	if result.Errors != nil {
		t.Fatalf("%q: %v", pairs, result.Errors[0])
	}
	if actual, expected := scenario.Encode(result.Scenario), scenario.Encode(s); !bytes.Equal(actual, expected) {
		t.Fatalf("%q\ngot  %s\nexpected %s", pairs, actual, expected)
	}
	for _, pair := range pairs {
		if text, found := result.Canonical[pair.Key]; found && text != pair.Value {
			t.Fatalf("%s=%s is echoed as %s", pair.Key, pair.Value, text)
		}
	}
}

func TestRecordedScenariosRoundTrip(t *testing.T) {
	validCount := 0
	for _, c := range append(conformancetest.Load(t, "*-[0-9].jsonl.gz"), conformancetest.Load(t, "fresh-sch*")...) {
		if s, err := scenario.Decode(c.Scenario); err == nil {
			checkRoundTrip(t, s)
			validCount++
		}
	}
	if validCount < 5000 {
		t.Errorf("only %d valid scenarios", validCount)
	}
}
