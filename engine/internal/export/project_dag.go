package export

import (
	"slices"

	"github.com/dagtime/dagtime/engine/internal/dependency"
	"github.com/dagtime/dagtime/engine/internal/link"
	"github.com/dagtime/dagtime/engine/internal/message"
	"github.com/dagtime/dagtime/engine/scenario"
)

// maxOpenedDAGs limits the DAGs of FormatDAGPairs, because the page simulates their tasks after every edit.
const maxOpenedDAGs = 20

// FormatDAGPairs returns the form keys of the DAG dagID of s and of the DAGs that it waits for, without `from` and
// `until`. If those do not fit in a link, it keeps the nearest, and returns a note.
func FormatDAGPairs(s *scenario.Scenario, dagID string) ([]link.Pair, []message.Message, error) {
	graph := dependency.NewGraph(s)
	if graph.FindDAG(dagID) < 0 {
		return nil, nil, message.NewFieldError("link.no_such_dag", "id", scenario.TruncateText(dagID))
	}
	required := graph.ListRequired(graph.FindDAG(dagID))
	for count := min(len(required), maxOpenedDAGs); ; count /= 2 {
		extracted := dependency.Extract(s, required[:count])
		extracted.Pools = selectUsedPools(extracted)
		pairs, err := FormatPairs(extracted)
		if count > 1 && (err != nil || !fitsInLink(pairs)) {
			continue
		}
		var notes []message.Message
		if count < len(required) {
			notes = append(notes, message.New("link.omitted_upstreams", "count", len(required)-count))
		}
		isTimeRange := func(pair link.Pair) bool { return pair.Key == "from" || pair.Key == "until" }
		return slices.DeleteFunc(pairs, isTimeRange), notes, err
	}
}

func fitsInLink(pairs []link.Pair) bool {
	_, fieldError := link.Join(RedactPairs(pairs))
	return fieldError == nil
}

func selectUsedPools(s *scenario.Scenario) map[string]int {
	pools := map[string]int{}
	for i := range s.DAGs {
		for _, task := range s.DAGs[i].Tasks {
			if slots, isDeclared := s.Pools[task.Pool]; isDeclared {
				pools[task.Pool] = slots
			}
		}
	}
	return pools
}
