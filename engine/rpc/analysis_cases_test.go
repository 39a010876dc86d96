package rpc

import (
	"testing"

	"github.com/dagtime/dagtime/engine/internal/conformancetest"
	"github.com/dagtime/dagtime/engine/internal/link"
	"github.com/dagtime/dagtime/engine/scenario"
)

// Recorded scenarios cover every kind of timetable and event.
func TestSolversAndComparisonAcceptRecordedScenarios(t *testing.T) {
	const casesPerFile = 12
	for _, path := range conformancetest.ListFiles(t, "r*-[23].jsonl.gz") {
		cases := conformancetest.Load(t, path)
		for _, recorded := range cases[:min(len(cases), casesPerFile)] {
			s, err := scenario.Decode(recorded.Scenario)
			if err == nil {
				assertAnalysesSucceed(t, s)
			}
		}
	}
}

func assertAnalysesSucceed(t *testing.T, s *scenario.Scenario) {
	t.Helper()
	fragment, _ := link.Join(link.Format(s))
	for _, question := range []string{"first", "date", "redo", "wait", ""} {
		method := "backward"
		if question == "" {
			method = "compare"
		}
		_, response := runAnalysis(t, method, "view.ask="+question+"&"+fragment[len("v1&"):])
		if response.formatText() == "" || len(response.Problems) > 0 {
			t.Errorf("%s %s of %s: %q", method, question, fragment, response.formatText())
		}
	}
}
