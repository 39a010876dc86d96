package scheduler

import (
	"cmp"

	"github.com/dagtime/dagtime/engine/internal/tz"
	"github.com/dagtime/dagtime/engine/scenario"
)

// estimateOperatorWait estimates the seconds that operator, which may be nil, waits for time to pass. It is not a
// bound: a sensor's default timeout of a week would dominate every time range.
func estimateOperatorWait(operator *scenario.Operator) int {
	if operator == nil || !operator.Class.IsSensor() && !operator.WaitForCompletion {
		return 0
	}
	var wait tz.Wall
	switch {
	case operator.ExecutionDelta != nil:
		wait = operator.ExecutionDelta.Negate().AddTo(0)
	case operator.Delta != nil:
		wait = operator.Delta.AddTo(0)
	case operator.Class == scenario.TimeSensor || operator.Class == scenario.DateTimeSensor:
		wait = tz.Day
	}
	timeout := scenario.ValueOr(operator.Timeout, scenario.DefaultSensorTimeout)
	return min(int(max(wait, 0)/tz.Second), timeout) +
		scenario.ValueOr(operator.PokeInterval, scenario.DefaultPokeInterval)
}

// addLinkedDurations adds to the duration of each DAG the longest chain of DAGs that it senses or triggers. A cycle
// counts once.
func addLinkedDurations(s *scenario.Scenario, durations []tz.Instant) {
	isVisited := make([]bool, len(s.DAGs))
	indexByID := make(map[string]int, len(s.DAGs))
	for index := range s.DAGs {
		indexByID[s.DAGs[index].ID] = index
	}
	var visitDAG func(index int)
	visitDAG = func(index int) {
		if isVisited[index] {
			return
		}
		isVisited[index] = true
		var longest tz.Instant
		for i := range s.DAGs[index].Tasks {
			operator := s.DAGs[index].Tasks[i].Operator
			if operator == nil {
				continue
			}
			id := cmp.Or(operator.TriggerDagID, operator.ExternalDagID)
			if linked, exists := indexByID[id]; exists && id != "" {
				visitDAG(linked)
				longest = max(longest, durations[linked])
			}
		}
		durations[index] = min(durations[index]+longest, maxDuration)
	}
	for index := range s.DAGs {
		visitDAG(index)
	}
}
