package scheduler

import (
	"github.com/dagtime/dagtime/engine/internal/tz"
	"github.com/dagtime/dagtime/engine/scenario"
)

// slotLimit is a pool, parallelism or one DAG's max_active_tasks.
type slotLimit struct {
	size int
	// The DAGs from firstDAG up to endDAG share it.
	firstDAG, endDAG int
	// pool is empty for a limit on the number of tasks.
	pool string
}

func (l *slotLimit) countSlots(task *scenario.Task) int {
	switch l.pool {
	case "":
		return 1
	case task.Pool:
		return task.PoolSlots
	}
	return 0
}

func listSlotLimits(s *scenario.Scenario) []slotLimit {
	count := len(s.DAGs)
	limits := []slotLimit{{scenario.ValueOr(s.Config.Parallelism, scenario.DefaultParallelism), 0, count, ""}}
	for name, size := range s.Pools {
		limits = append(limits, slotLimit{size, 0, count, name})
	}
	for i := range s.DAGs {
		size := scenario.ValueOr(s.DAGs[i].MaxActiveTasks, scenario.DefaultMaxActiveTasks)
		limits = append(limits, slotLimit{size, i, i + 1, ""})
	}
	return limits
}

// estimateRunDurations bounds, for each DAG, how long a run takes if every DAG starts one at the same instant.
// For a DAG with an asset schedule, it includes the runs that trigger it. It also includes the DAGs that a DAG
// senses or triggers.
func estimateRunDurations(s *scenario.Scenario) []tz.Instant {
	durations := make([]tz.Instant, len(s.DAGs))
	for i := range s.DAGs {
		durations[i] = computeCriticalPath(&s.DAGs[i], nil)
	}
	for _, limit := range listSlotLimits(s) {
		dagIndices, duration := limit.estimateContention(s)
		for _, i := range dagIndices {
			durations[i] = max(durations[i], duration)
		}
	}
	addLinkedDurations(s, durations)
	var producerDuration, consumerDurations tz.Instant
	for i := range s.DAGs {
		if len(s.DAGs[i].Schedule.Assets) > 0 {
			consumerDurations = min(consumerDurations+durations[i], maxDuration)
			continue
		}
		for j := range s.DAGs[i].Tasks {
			if s.DAGs[i].Tasks[j].Outlets != nil {
				producerDuration = max(producerDuration, durations[i])
			}
		}
	}
	for i := range s.DAGs {
		if len(s.DAGs[i].Schedule.Assets) > 0 {
			durations[i] = min(producerDuration+consumerDurations, maxDuration)
		}
	}
	return durations
}

const maxDuration = scenario.MaxSeconds * tz.Second

// estimateContention returns the DAGs that use the limit and Graham's bound on the time that they take together:
// the time to pass all work through the slots, plus the rest of the longest path. It returns none if no task can wait.
func (l *slotLimit) estimateContention(s *scenario.Scenario) (dagIndices []int, duration tz.Instant) {
	slotCount := 0
	for i := l.firstDAG; i < l.endDAG && l.size > 0; i++ {
		before := slotCount
		for j := range s.DAGs[i].Tasks {
			task := &s.DAGs[i].Tasks[j]
			for range scenario.ValueOr(task.MappedCount, 1) {
				slotCount, duration = slotCount+l.countSlots(task), min(duration+l.getSlotShare(task), maxDuration)
			}
		}
		if slotCount > before {
			dagIndices = append(dagIndices, i)
		}
	}
	if slotCount <= l.size {
		return nil, 0
	}
	var path tz.Instant
	for _, i := range dagIndices {
		path = max(path, computeCriticalPath(&s.DAGs[i], l))
	}
	return dagIndices, truncateToSecond(min(duration+path, maxDuration))
}

// getSlotShare returns the duration of task divided by the number of its copies that fit in l. l may be nil.
func (l *slotLimit) getSlotShare(task *scenario.Task) tz.Instant {
	if l == nil || l.countSlots(task) == 0 {
		return 0
	}
	return getWorstCaseDuration(task) / tz.Instant(max(l.size/l.countSlots(task), 1))
}

// getWorstCaseDuration returns the duration of task, including every retry if the scenario can fail it.
func getWorstCaseDuration(task *scenario.Task) tz.Instant {
	total := task.Duration + estimateOperatorWait(task.Operator)
	if len(task.Fails) > 0 {
		total += task.Retries * (task.Duration + task.RetryDelay)
	}
	if limit := scenario.ValueOr(task.MaxActiveTIsPerDAG, 0); limit > 0 && task.MappedCount != nil {
		total = min(total, scenario.MaxSeconds) * ((*task.MappedCount + limit - 1) / limit)
	}
	return secondsToDuration(min(total, scenario.MaxSeconds))
}

// computeCriticalPath returns the duration of the longest path in dag, minus each task's share of limit, which may be
// nil.
func computeCriticalPath(dag *scenario.DAG, limit *slotLimit) (duration tz.Instant) {
	order, _ := scenario.SortTopologically(dag.Tasks)
	endTimes := make(map[string]tz.Instant, len(order))
	for _, index := range order {
		task := &dag.Tasks[index]
		var start tz.Instant
		for _, upstream := range task.Upstream {
			start = max(start, endTimes[upstream])
		}
		endTimes[task.ID] = min(start+getWorstCaseDuration(task)-limit.getSlotShare(task), maxDuration)
		duration = max(duration, endTimes[task.ID])
	}
	return duration
}
