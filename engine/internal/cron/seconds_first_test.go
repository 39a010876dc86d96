package cron

import (
	"slices"
	"testing"
)

func TestSecondsFirstSuggestsAirflowOrder(t *testing.T) {
	for text, expectedFixes := range map[string][]string{
		"0 0 5 * * *":      {"0 5 * * *", "0 0 5 * *"},
		"*/10 * * * * *":   {"* * * * * */10", "*/10 * * * *"},
		"0 0 5 * * 1-5":    {"0 5 * * 1-5"},
		"0 0 5 * * * *":    {"0 5 * * *"},
		"0 30 9 * * *":     {"30 9 * * *"},
		"0 0 12 * * MON":   {"0 12 * * MON"},
		"* * * * * *":      {"* * * * *"},
		"0 5 * * *":        nil,
		"0 5 * * * 30":     nil,
		"0 5 * * * 0":      nil,
		"* * * * * */10":   nil,
		"0 0 * * * 0 2030": nil,
	} {
		expression, err := Parse(text)
		if err == nil {
			err = expression.CheckSecondsFirst()
		}
		switch {
		case err == nil && expectedFixes == nil:
		case err == nil || err.Message.ID != "cron.sixth_field" || !slices.Equal(err.Fixes, expectedFixes):
			t.Errorf("%s: got %+v, expected fixes %q", text, err, expectedFixes)
		}
	}
}
