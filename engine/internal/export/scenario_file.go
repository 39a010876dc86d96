package export

import (
	"bytes"
	"encoding/json"

	"github.com/dagtime/dagtime/engine/internal/link"
	"github.com/dagtime/dagtime/engine/scenario"
)

func (x *exporter) exportScenarioFile() (Document, error) {
	s := *x.session.Simulation.Scenario
	s.Zones = x.session.ParseResult.Zones
	var text bytes.Buffer
	if err := json.Indent(&text, scenario.Encode(&s), "", "  "); err != nil {
		panic(err) // Encode writes JSON.
	}
	return Document{Text: text.String() + "\n"}, nil
}

// FormatPairs returns the form keys of s, or an error if the form cannot represent s.
func FormatPairs(s *scenario.Scenario) ([]link.Pair, error) {
	pairs := link.Format(s)
	if fieldErrors := link.Parse(pairs, s.From).Errors; fieldErrors != nil {
		return nil, fieldErrors[0]
	}
	return pairs, nil
}
