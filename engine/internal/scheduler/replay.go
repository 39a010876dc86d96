package scheduler

import (
	"cmp"
	"slices"

	"github.com/dagtime/dagtime/engine/internal/tz"
)

// Replay contains the data for stepping through a finished simulation.
type Replay struct {
	// Instants contains, sorted, From, Until, the events, and every state change of a task or of a run with tasks.
	Instants []tz.Instant
	// SlotUsages are sorted by start. Those that ended before the scenario's From are omitted.
	SlotUsages []SlotUsage
}

// SlotUsage is the period in which a try occupies its pool. Until is tz.MaxInstant if the try has not ended.
type SlotUsage struct {
	Instance    *TaskInstance
	Node        *Node
	From, Until tz.Instant
	Outcome     TaskState
}

// BuildReplay reads every run's log once. Change.sequence orders the tries without sorting. It calls yield
// after every few microseconds of work.
func (s *Simulation) BuildReplay(yield func()) *Replay {
	// The larger allocation is last: it starts a garbage collection, and a further one would have to finish it.
	bySequence, usages := make([]int32, s.sequence+1), make([]SlotUsage, 0, s.taskInstanceCount+s.retryCount)
	instants := []tz.Instant{truncateToSecond(s.Scenario.From), truncateToSecond(s.Scenario.Until)}
	addInstant := func(t tz.Instant) {
		if t != instants[len(instants)-1] && t >= instants[0] && t <= instants[1] {
			instants = append(instants, t)
		}
	}
	for i := range s.Scenario.Events {
		addInstant(truncateToSecond(s.Scenario.Events[i].At))
	}
	for _, h := range s.DAGs {
		for _, run := range h.ListRunsWithTasks() {
			for _, attempt := range append(slices.Clip(run.previousAttempts), run.RunAttempt) {
				addInstant(attempt.QueuedAt)
				addInstant(attempt.StartedAt)
				addInstant(attempt.EndedAt)
			}
			for i := range run.log {
				addInstant(run.log[i].getInstant())
			}
			for i := range run.Tasks {
				yield()
				ti := &run.Tasks[i]
				following := Change{At: tz.MaxInstant, To: TaskRunning, previous: ti.lastChange}
				for following.previous > 0 {
					change := run.getChange(following.previous)
					if change.To == TaskRunning && following.At >= s.from {
						usages = append(usages,
							SlotUsage{ti, ti.NodeAt(change.At), change.At, following.At, following.To})
						bySequence[change.sequence] = int32(len(usages))
					}
					following = change
				}
			}
		}
	}
	comparisonCount := 0
	slices.SortFunc(instants, func(a, b tz.Instant) int {
		comparisonCount++
		if comparisonCount%32 == 0 {
			yield()
		}
		return cmp.Compare(a, b)
	})
	replay := &Replay{Instants: slices.Compact(instants), SlotUsages: make([]SlotUsage, 0, len(usages))}
	for _, position := range bySequence {
		if position > 0 {
			yield()
			replay.SlotUsages = append(replay.SlotUsages, usages[position-1])
		}
	}
	return replay
}
