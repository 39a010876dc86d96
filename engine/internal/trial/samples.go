package trial

import (
	"iter"
	"slices"

	"github.com/dagtime/dagtime/engine/internal/scheduler"
	"github.com/dagtime/dagtime/engine/internal/tz"
)

const maxSampledRuns = 2_000

// IterateTransitions yields a zone's offset transitions in the Year from start.
func IterateTransitions(z *tz.Zone, start tz.Instant) iter.Seq[tz.Transition] {
	return func(yield func(tz.Transition) bool) {
		for transition := z.FindNextTransition(start - 1); transition.At < start+Year && yield(transition); {
			transition = z.FindNextTransition(transition.At)
		}
	}
}

// SampleRuns yields groupSize consecutive runs at both ends of each span, after each edit, and around each offset
// transition of z in the DAG's first year. It omits the past runs of a DAG that is already running.
func SampleRuns(h *scheduler.History, z *tz.Zone, groupSize int) iter.Seq[*scheduler.DagRun] {
	var startIndexes []int
	for _, dagVersion := range h.Versions[1:] {
		startIndexes = append(startIndexes, h.Runs.Search(dagVersion.DeployedAt))
	}
	first := h.Versions[0]
	yearStart := max(first.DeployedAt, first.RestrictionAt(first.DeployedAt).Earliest)
	for transition := range IterateTransitions(z, yearStart) {
		startIndexes = append(startIndexes, h.Runs.Search(transition.At)-groupSize/2)
	}
	for _, span := range h.Runs.Spans() {
		startIndexes = append(startIndexes, span.First, span.First+span.Count-1)
	}
	slices.Sort(startIndexes)
	return func(yield func(*scheduler.DagRun) bool) {
		next, count := h.FirstIndex, 0
		for _, start := range startIndexes {
			for index, run := range h.Runs.Window(max(start, next), max(start+groupSize, next)) {
				next, count = index+1, count+1
				if count > maxSampledRuns || !yield(run) {
					return
				}
			}
		}
	}
}

// FindRunAfter returns the first run with a logical date that is due after t, or nil.
func FindRunAfter(h *scheduler.History, t tz.Instant) *scheduler.DagRun {
	for _, run := range h.Runs.Window(h.Runs.Search(t+1), h.Runs.Len()) {
		if run.LogicalDate.IsSet() {
			return new(*run)
		}
	}
	return nil
}

// FindNearestRun returns the run whose run_after is nearest to t, or nil if the DAG has no run.
func FindNearestRun(h *scheduler.History, t tz.Instant) *scheduler.DagRun {
	index, count := h.Runs.Search(t), h.Runs.Len()
	if count == 0 {
		return nil
	}
	if index == count || index > 0 && t-h.Runs.At(index-1).RunAfter < h.Runs.At(index).RunAfter-t {
		index--
	}
	return new(h.Runs.At(index))
}
