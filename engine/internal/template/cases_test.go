package template

import (
	"cmp"
	"os"
	"testing"

	"github.com/dagtime/dagtime/engine/internal/conformancetest"
	"github.com/dagtime/dagtime/engine/internal/message/catalogues"
	"github.com/dagtime/dagtime/engine/internal/scheduler"
	"github.com/dagtime/dagtime/engine/scenario"
)

var english = catalogues.Load("en")

func simulateScenario(t testing.TB, text []byte) *scheduler.Simulation {
	s, err := scenario.Decode(text)
	if err != nil {
		t.Fatal(err)
	}
	sim, fieldError := scheduler.Simulate(s)
	if fieldError != nil {
		t.Fatal(english.FormatText(fieldError.Message))
	}
	return sim
}

func formatResult(result Result) string {
	switch {
	case result.Failure != nil:
		return "error: " + english.FormatText(result.Failure.ToMessage())
	case result.Unknown != nil:
		return "unknown: " + result.Text
	}
	return result.Text
}

// Unlike check.mjs, this test reports each mismatched template once.
// The environment variable TEMPLATE_CASES overrides the glob pattern of the case files.
func TestRenderMatchesRecordings(t *testing.T) {
	seen, mismatched := map[string]bool{}, map[string]bool{}
	for _, recorded := range conformancetest.Load(t, cmp.Or(os.Getenv("TEMPLATE_CASES"), "templates-*.jsonl.gz")) {
		var recording struct{ Runs []struct{ Rendered []any } }
		recorded.DecodeExpected(t, &recording)
		sim := simulateScenario(t, recorded.Scenario)
		runs := sim.DAGs[0].Runs
		if runs.Len() != len(recording.Runs) {
			t.Errorf("%s: expected %d runs, got %d", recorded.Name, len(recording.Runs), runs.Len())
			continue
		}
		for i, run := range runs.Window(0, runs.Len()) {
			context := NewContext(sim.DAGs[0], run)
			for j, expected := range recording.Runs[i].Rendered {
				source := sim.Scenario.Templates[j]
				actual := Compile(source).Render(context)
				_, isText := expected.(string)
				seen[source] = true
				if !mismatched[source] && (isText == (actual.Failure != nil) || isText && actual.Text != expected) {
					mismatched[source] = true
					t.Errorf("%s, run %d: %s\nexpected %v\ngot %s",
						recorded.Name, i, source, expected, formatResult(actual))
				}
			}
		}
	}
	t.Logf("%d of %d templates match", len(seen)-len(mismatched), len(seen))
	if len(seen) == 0 {
		t.Error("the cases contain no templates")
	}
}
