package scheduler

import (
	"maps"
	"slices"
	"strconv"

	"github.com/dagtime/dagtime/engine/internal/timetable"
	"github.com/dagtime/dagtime/engine/internal/tz"
)

// evaluateOutcomes returns, by task index, the outcomes that skip a task in the past run of interval. Each operator
// executes at the time that it does in baseline, the prototype in which no operator skips.
func (p *pastRuns) evaluateOutcomes(interval timetable.DataInterval, baseline *DagRun) map[int]tryOutcome {
	// A function can read the previous run, whose outcomes would otherwise be evaluated recursively.
	p.isEvaluating = true
	defer func() { p.isEvaluating = false }()
	run, start := p.dag.Versions[0].newScheduledRun(interval, OnTime), truncateToSecond(interval.End)
	run.CreatedAt = start
	run.RunAttempt = RunAttempt{State: RunRunning, QueuedAt: start, StartedAt: start, EndedAt: tz.Unset}
	outcomes := map[int]tryOutcome{}
	for _, node := range p.skippingNodes {
		end := start + baseline.Tasks[node.Index].changeAt(tz.MaxInstant).At - baseline.CreatedAt
		outcome := p.dag.executeOperator(&run, node, end)
		if outcome.exception == EvalRaisedSkip || len(outcome.skipped) > 0 {
			outcomes[node.Index] = outcome
		}
	}
	return outcomes
}

// appendOutcomes appends a text that identifies outcomes to key.
func appendOutcomes(key []byte, outcomes map[int]tryOutcome) []byte {
	for _, taskIndex := range slices.Sorted(maps.Keys(outcomes)) {
		key = strconv.AppendInt(append(key, ';'), int64(taskIndex), 10)
		for _, skippedIndex := range outcomes[taskIndex].skipped {
			key = strconv.AppendInt(append(key, ','), int64(skippedIndex), 10)
		}
	}
	return key
}
