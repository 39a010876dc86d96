package export

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"github.com/dagtime/dagtime/engine/internal/link"
	"github.com/dagtime/dagtime/engine/internal/message/catalogues"
	"github.com/dagtime/dagtime/engine/internal/session"
)

func formatPairs(pairs []link.Pair) string {
	text, _ := json.Marshal(pairs)
	return string(text)
}

func TestRedactPairsOmitsSecrets(t *testing.T) {
	for name, extra := range map[string][]link.Pair{
		"valid":                {},
		"error in another key": {{Key: "timezone", Value: "Nowhere"}},
		"invalid task params":  {{Key: "task.extract.params", Value: `{"key": "SECRET`}},
		"removed task":         {{Key: "task.gone.templates", Value: "SECRET {{ ts }}"}},
		"earlier scenario":     {{Key: beforeKey, Value: joinUnmarked(buildImportedPairs())}},
		"copied task template": {{Key: "template", Value: "curl -u SECRET {# SECRET #} {{ params.table }}/{{ ds }}"}},
		"further DAG":          {{Key: "dag2.file", Value: "b.py"}, {Key: "dag2.params", Value: `table="SECRET"`}},
		"edit": {
			{Key: "event1.set.params", Value: `table="other", key="SECRET"`},
			{Key: "event1.set.task.extract.templates", Value: "SECRET"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			redacted := RedactPairs(buildImportedPairs(extra...))
			text := formatPairs(redacted)
			if strings.Contains(text, "SECRET") {
				t.Errorf("the link has a secret: %s", text)
			}
			for _, expected := range []string{" @daily", "Aug 1 2023", "{{ ds }}", "sales", "4217", "eu-west"} {
				if !strings.Contains(text, expected) {
					t.Errorf("the link lacks %q: %s", expected, text)
				}
			}
			if secondPass := RedactPairs(redacted); !slices.Equal(secondPass, redacted) {
				t.Errorf("a second redaction changed %s to %s", text, formatPairs(secondPass))
			}
		})
	}
}

func TestRedactPairsKeepsTypedScenario(t *testing.T) {
	for _, params := range []string{`table="sales", unused=1`, `table="sal`} {
		pairs := []link.Pair{
			{Key: "schedule", Value: "@daily"}, {Key: "params", Value: params}, {Key: "tasks", Value: "a >> b"},
			{Key: "template", Value: "select {{ ds }}"}, {Key: beforeKey, Value: "schedule=%40hourly"},
		}
		if redacted := RedactPairs(pairs); !slices.Equal(redacted, pairs) {
			t.Errorf("got %s, expected %s", formatPairs(redacted), formatPairs(pairs))
		}
	}
}

func TestListRedactedDecodesTemplates(t *testing.T) {
	pairs := buildImportedPairs(link.Pair{Key: beforeKey, Value: joinUnmarked(buildImportedPairs())})
	listed := ListRedactedPairs(pairs)
	for _, key := range []string{"task.load.v2.templates", "view.before: task.load.v2.templates"} {
		expected := link.Pair{Key: key, Value: "psql SECRET {{ params.limit }} {{ region }}\nSECRET {{ oops"}
		if !slices.Contains(listed, expected) {
			t.Errorf("%s lacks %q", formatPairs(listed), expected)
		}
	}
}

// buildImportedPairs has "SECRET" in every position that a link must omit.
func buildImportedPairs(extra ...link.Pair) []link.Pair {
	return append([]link.Pair{
		{
			Key:   "schedule",
			Value: " @daily",
		},
		{Key: "start_date", Value: "Aug 1 2023"},
		{Key: "from", Value: "2023-08-04"},
		{Key: "line", Value: "7"},
		{Key: "tasks", Value: "extract >> load.v2"},
		{Key: "params", Value: `table="sales", password="SECRET"`},
		{Key: "user_defined_macros", Value: `{"region":"eu-west","token":"SECRET"}`},
		{Key: "task.extract.templates", Value: "curl -u SECRET {# SECRET #} {{ params.table }}/{{ ds }}"},
		{Key: "task.load.v2.templates", Value: `["psql SECRET {{ params.limit }} {{ region }}","SECRET {{ oops"]`},
		{Key: "task.load.v2.attributes", Value: `{"key":"SECRET"}`},
		{Key: "default_args.params", Value: `{"limit":4217,"key":"SECRET"}`},
	}, extra...)
}

func TestExportsRedactUnlessWholeTemplates(t *testing.T) {
	pairs := buildImportedPairs(link.Pair{Key: beforeKey, Value: joinUnmarked(buildImportedPairs())})
	for _, format := range []string{"link", "embed", "iframe", "markdown"} {
		for _, fromNow := range []bool{false, true} {
			for _, isWhole := range []bool{false, true} {
				text := exportPairs(t, Options{Format: format, Pairs: pairs, FromNow: fromNow, WholeTemplates: isWhole})
				if strings.Contains(text, "SECRET") != isWhole {
					t.Errorf("%s with fromNow=%t, wholeTemplates=%t: %s", format, fromNow, isWhole, text)
				}
			}
		}
	}
	redacted, _ := link.Split(exportPairs(t, Options{Format: "link", Pairs: pairs}))
	exportPairs(t, Options{Format: "scenario", Pairs: redacted}) // The redacted link is valid.
}

// exportPairs simulates options.Pairs and returns the exported text.
func exportPairs(t *testing.T, options Options) string {
	t.Helper()
	parsed := link.Parse(options.Pairs, 0)
	if parsed.Scenario == nil {
		t.Fatal(parsed.Errors)
	}
	s := session.New(parsed)
	s.Simulation.Step(1 << 30)
	options.Base = "https://docs.example/"
	document, err := BuildDocument(s, catalogues.Load("en"), options)
	if err != nil {
		t.Fatal(err)
	}
	return document.Text
}
