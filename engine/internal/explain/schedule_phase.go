package explain

import (
	"github.com/dagtime/dagtime/engine/internal/scheduler"
	"github.com/dagtime/dagtime/engine/internal/tz"
	"github.com/dagtime/dagtime/engine/scenario"
)

// IsPhaseUnknown reports whether the next run of an already running DAG, simulated at runAfter, depends on when the DAG
// was unpaused. That is possible only for a delta schedule without a fixed start_date.
func IsPhaseUnknown(s *scenario.Scenario, dagID string, runAfter tz.Instant) bool {
	variant := scheduler.CopyWithoutTasks(s, dagID)
	dag := &variant.DAGs[0]
	if dag.StartDate != nil && !dag.StartDate.IsRelative {
		return false
	}
	if kind := variant.ResolveTimetable(dag).Kind; kind != scenario.DeltaDataIntervalTimetable {
		return kind == scenario.DeltaTriggerTimetable
	}
	// The offset is not a multiple of a common delta, in days or in seconds.
	variant.From, variant.Until, variant.Events = variant.From-tz.Day-7*tz.Second, runAfter, nil
	sim, fieldError := scheduler.Simulate(variant)
	if fieldError != nil {
		return true
	}
	runs := sim.DAGs[0].Runs
	index := runs.Search(runAfter)
	return index == runs.Len() || runs.At(index).RunAfter != runAfter
}
