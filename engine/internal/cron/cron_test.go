package cron

import (
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/dagtime/dagtime/engine/internal/tz"
)

func mustParse(t interface{ Fatalf(string, ...any) }, text string) *Expression {
	e, err := Parse(text)
	if err != nil {
		t.Fatalf("%q: %v", text, err)
	}
	return e
}

func TestTicks(t *testing.T) {
	for text, expected := range map[string]string{
		"@Daily":            "01-02 00:00:00, 01-03 00:00:00, 01-04 00:00:00",
		"０　５ * * *":         "01-01 05:00:00, 01-02 05:00:00, 01-03 05:00:00",
		"50-10/7 3 * * *":   "01-01 03:05:00, 01-01 03:50:00, 01-01 03:57:00",
		"0 9-9 * * *":       "01-01 01:00:00, 01-01 02:00:00, 01-01 03:00:00",
		"0 0 L * *":         "01-31 00:00:00, 02-29 00:00:00, 03-31 00:00:00",
		"0 0 31W * *":       "01-31 00:00:00, 02-29 00:00:00, 03-29 00:00:00",
		"0 0 * * L5,1#1":    "01-26 00:00:00, 02-05 00:00:00, 02-23 00:00:00",
		"0 0 13 * 5":        "01-05 00:00:00, 01-12 00:00:00, 01-13 00:00:00",
		"0 0 * * 7 ":        "01-07 00:00:00, 01-14 00:00:00, 01-21 00:00:00",
		"0 0 * * * */30":    "01-01 00:00:30, 01-02 00:00:00, 01-02 00:00:30",
		"0 0 30 2 1":        "",
		"0 0 15 * 2#1":      "",
		"0 0 1 6 * 0 2024":  "06-01 00:00:00",
		"0 0 1 1 * 0 2099 ": "",
	} {
		e := mustParse(t, text)
		var actual []string
		for w, found := e.Next(tz.Date(2024, 1, 1)); found && len(actual) < 3; w, found = e.Next(w) {
			actual = append(actual, w.ToTime().Format("01-02 15:04:05"))
		}
		if strings.Join(actual, ", ") != expected {
			t.Errorf("%q: got %q", text, actual)
		}
	}
}

func TestErrorsIncludeCauseAndFix(t *testing.T) {
	for _, row := range [][3]string{
		{"0 0 12 * * ?", "cron.quartz", "0 12 * * *"},
		{"0 15 10 ? * 6L", "cron.quartz", "15 10 * * L5"},
		{"30 0 9 ? * 2-6 2025", "cron.quartz", "0 9 * * 1-5 30 2025"},
		{"0 18 ? * MON-FRI *", "", ""},
		{"0 18 ? * 2-6 2025", "cron.eventbridge", "0 18 * * 1-5 0 2025"},
		{"0 0 * * 5L", "cron.spelling", "0 0 * * L5"},
		{"0 0 * * Lfri", "cron.spelling", "0 0 * * L5"},
		{"0 0 1 january monday-friday", "cron.spelling", "0 0 1 JAN MON-FRI"},
		{"0, 30 9 * * *", "cron.inner_space", "0,30 9 * * *"},
		{"0 5 * * * /bin/job", "cron.command", "0 5 * * *"},
		{"CRON_TZ=UTC 0 0 * * *", "cron.zone_prefix", "0 0 * * *"},
		{"daily", "cron.preset_spelling", "@daily"},
		{"@daily ", "cron.preset_spelling", "@daily"},
		{"@dialy", "cron.unknown_preset", "@daily"},
		{"0 5 * *", "cron.field_count", "0 5 * * *"},
		{"60 * * * *", "cron.out_of_range", ""},
		{"R 0 * * *", "cron.random", ""},
		{"0 0 * * 1#1,3", "cron.nth_mixed", ""},
		{"", "cron.field_count", ""},
	} {
		var actual [3]string
		if _, err := Parse(row[0]); err != nil {
			actual[1], actual[2] = err.Message.ID, strings.Join(err.Fixes, "|")
		}
		actual[0] = row[0]
		if actual != row {
			t.Errorf("got %q, expected %q", actual, row)
		}
	}
}

func TestCounterMatchesNext(t *testing.T) {
	texts := []string{
		"*/7 * * * *", "30 2 * * 1-5", "0 0 L * *", "5 4 13 * 5", "0 */6 15W * *", "0 0 * * * */20", "0 9 * 2 *",
	}
	rapid.Check(t, func(t *rapid.T) {
		from := tz.Date(2023, time.December, 1) + tz.Wall(rapid.Int64Range(0, 90*86400).Draw(t, "from"))*tz.Second
		to := from + tz.Wall(rapid.Int64Range(0, 80*tz.Day).Draw(t, "length"))
		var expressions []*Expression
		var expected []tz.Wall
		for _, text := range rapid.SliceOfN(rapid.SampledFrom(texts), 1, 3).Draw(t, "texts") {
			e := mustParse(t, text)
			expressions = append(expressions, e)
			for w, _ := e.Next(from - 1); w < to; w, _ = e.Next(w) {
				expected = append(expected, w)
			}
		}
		slices.Sort(expected)
		expected = slices.Compact(expected)
		ticks := NewCounter(expressions).IndexTicks(from, to)
		if ticks.Len() != len(expected) {
			t.Fatalf("counted %d, stepped over %d", ticks.Len(), len(expected))
		}
		for i := range expected {
			if j := i * 7 % len(expected); ticks.At(i) != expected[i] || ticks.At(j) != expected[j] {
				t.Fatalf("tick %d or %d differs", i, j)
			}
		}
	})
}

func FuzzParse(f *testing.F) {
	for _, seed := range []string{"0 5 * * *", "*/5 22-2 L,15 jan-mar mon-fri#1 0 2024", "0 0 12 ? * 6L", "@daily",
		"0 0 15W * *"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		e, err := Parse(text)
		if err != nil {
			return
		}
		now := tz.Date(2024, 2, 28)
		next, found := e.Next(now)
		previous, foundPrevious := e.Previous(next + 1)
		if found && (next <= now || foundPrevious && previous != next) {
			t.Errorf("next is %v, and before that comes %v", next, previous)
		}
	})
}
