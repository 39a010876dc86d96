package session

import (
	"iter"
	"slices"
	"strconv"

	"github.com/dagtime/dagtime/engine/internal/input"
	"github.com/dagtime/dagtime/engine/internal/link"
	"github.com/dagtime/dagtime/engine/internal/scheduler"
	"github.com/dagtime/dagtime/engine/internal/template"
	"github.com/dagtime/dagtime/engine/internal/tz"
	"github.com/dagtime/dagtime/engine/scenario"
)

// maxPreviewSteps bounds the simulation without tasks that resolves a day to a logical date.
const maxPreviewSteps = 50_000

// ResolveScheduleDefaults sets the values that depend on the schedule: the default `until`, and logical dates entered
// without a time. parsed.Scenario must not be nil.
func ResolveScheduleDefaults(parsed *link.ParseResult) {
	s := parsed.Scenario
	if parsed.UntilAbsent {
		s.Until = scheduler.ComputeHorizon(s)
	}
	resolver := dayResolver{parsed, map[string]*scheduler.History{}}
	for list := range ListFailures(parsed) {
		for _, failure := range list.Task.Fails {
			if resolver.resolveDay(list.DagID, failure.LogicalDate) {
				parsed.Canonical[list.Key] = input.FormatFailures(list.Task.Fails, parsed.Zone)
			}
		}
	}
	for i, event := range s.Events {
		if event.Action != scenario.Trigger && resolver.resolveDay(event.DagID, event.LogicalDate) {
			key := GetFormKey(parsed, "events", i, "logical_date")
			parsed.Canonical[key] = input.FormatInstant(*event.LogicalDate, parsed.Zone)
		}
	}
}

// FailureList is a task's `fails`, with the form key that sets it.
type FailureList struct {
	Key, DagID string
	Task       *scenario.Task
}

// ListFailures yields every task that has `fails`, in the DAGs and in the edits that set tasks.
func ListFailures(parsed *link.ParseResult) iter.Seq[FailureList] {
	return func(yield func(FailureList) bool) {
		yieldTasks := func(dag *scenario.DAG, list string, index int, member string) bool {
			for i := range dag.Tasks {
				if len(dag.Tasks[i].Fails) == 0 {
					continue
				}
				key := GetFormKey(parsed, list, index, member+"["+strconv.Itoa(i)+"].fails")
				if !yield(FailureList{key, dag.ID, &dag.Tasks[i]}) {
					return false
				}
			}
			return true
		}
		for i := range parsed.Scenario.DAGs {
			if !yieldTasks(&parsed.Scenario.DAGs[i], "dags", i, "tasks") {
				return
			}
		}
		for i, event := range parsed.Scenario.Events {
			if slices.Contains(event.EditedKeys, "tasks") && !yieldTasks(event.EditedDAG, "events", i, "set.tasks") {
				return
			}
		}
	}
}

// dayResolver caches, by dag_id, each DAG's runs without tasks. An entry is nil if that simulation does not finish.
type dayResolver struct {
	reading  *link.ParseResult
	previews map[string]*scheduler.History
}

// resolveDay moves a logicalDate at midnight to the first logical date of that day, and reports whether it moved.
// A run at midnight itself comes first, so a date that names a run keeps its meaning.
func (r dayResolver) resolveDay(dagID string, logicalDate *tz.Instant) bool {
	if logicalDate == nil {
		return false
	}
	day := r.reading.Zone.ToWall(*logicalDate)
	if day != day.TruncateToDay() {
		return false
	}
	preview, isCached := r.previews[dagID]
	if !isCached {
		preview = simulateWithoutTasks(r.reading.Scenario, dagID)
		r.previews[dagID] = preview
	}
	if preview == nil {
		return false
	}
	run, found := preview.FindFirstFrom(*logicalDate)
	if !found || run.Date() == *logicalDate || r.reading.Zone.ToWall(run.Date()).TruncateToDay() != day {
		return false
	}
	*logicalDate = run.Date()
	return true
}

func simulateWithoutTasks(s *scenario.Scenario, dagID string) *scheduler.History {
	sim := template.NewSimulation(scheduler.CopyWithoutTasks(s, dagID))
	if !sim.Step(maxPreviewSteps) || sim.Err() != nil {
		return nil
	}
	return sim.DAGs[0]
}
