package message

import (
	"slices"
	"testing"
)

var sampleCatalogue = Catalogue{
	"runs":           "**{count} runs** of `{{ ds }}` in `* * * * *`",
	"runs.one":       "one run",
	"says":           "{who} says {what}",
	"list.separator": "; ",
}

func TestFormatText(t *testing.T) {
	for expected, m := range map[string]Message{
		"5,260,320 runs of {{ ds }} in * * * * *": New("runs", "count", 5260320),
		"-100 runs of {{ ds }} in * * * * *":      New("runs", "count", int64(-100)),
		"one run":                                 New("runs", "count", 1),
		"a; b says one run": New("says", "who", []string{"a", "b"}, "what",
			New("runs", "count", 1)),
		"{what} says `**x**`": New("says", "who", "{what}", "what", "`**x**`"),
		"missing":             New("missing"),
	} {
		if actual := sampleCatalogue.FormatText(m); actual != expected {
			t.Errorf("got %q, expected %q", actual, expected)
		}
	}
}

func TestFormatPartsPreservesStyles(t *testing.T) {
	expected := []Part{
		{"2 runs", false, true}, {" of ", false, false}, {"{{ ds }}", true, false}, {" in ", false, false},
		{"* * * * *", true, false},
	}
	if actual := sampleCatalogue.FormatParts(New("runs", "count", 2)); !slices.Equal(actual, expected) {
		t.Errorf("got %v", actual)
	}
}

func TestFindNearest(t *testing.T) {
	names := []string{"ds", "catchup", "start_date", "end_date"}
	for input, expected := range map[string]string{"cathcup": "" +
		"catchup", "startDate": "start_date", "DS": "ds", "dss": "ds", "owner": "", "x": ""} {
		if actual := FindNearest(input, names); actual != expected {
			t.Errorf("Nearest(%q) = %q, expected %q", input, actual, expected)
		}
	}
}
