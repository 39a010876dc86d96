package scheduler

import (
	"github.com/dagtime/dagtime/engine/internal/timetable"
	"github.com/dagtime/dagtime/engine/internal/tz"
	"github.com/dagtime/dagtime/engine/scenario"
)

const (
	horizonOnTimeRuns = 10
	// horizonRunsAfterEvent is the number of runs to include after the last event.
	horizonRunsAfterEvent = 3
)

// ComputeHorizon returns the default Until for s. It covers about ten on-time runs of the first scheduled DAG,
// horizonRunsAfterEvent runs after the last event, and the tasks of the last run.
func ComputeHorizon(s *scenario.Scenario) tz.Instant {
	lastEvent := s.From
	for _, event := range s.Events {
		lastEvent = max(lastEvent, event.At)
	}
	var totalDuration tz.Instant
	for _, duration := range estimateRunDurations(s) {
		totalDuration = max(totalDuration, duration)
	}
	for i := range s.DAGs {
		first, last := &s.DAGs[i], &s.DAGs[i]
		for _, index := range scenario.SortEditIndices(s.Events) {
			if edit := &s.Events[index]; edit.DagID == first.ID && edit.At >= s.From {
				last = edit.EditedDAG
			}
		}
		if first.Schedule.Kind == scenario.Continuous && !first.HasUnknownSchedule() {
			start := s.ResolveDate(first, first.StartDate, s.From)
			return clampInstant(max(start+horizonOnTimeRuns*totalDuration, s.From+horizonOnTimeRuns*totalDuration,
				lastEvent+horizonRunsAfterEvent*totalDuration))
		}
		end := max(newDagVersion(s, first, s.From).findNthRunAfter(horizonOnTimeRuns),
			newDagVersion(s, last, lastEvent).findNthRunAfter(horizonRunsAfterEvent))
		if end > lastEvent {
			return clampInstant(truncateToSecond(end) + totalDuration)
		}
	}
	return clampInstant(lastEvent + max(tz.Day, totalDuration))
}

func clampInstant(t tz.Instant) tz.Instant { return min(t, truncateToSecond(tz.Instant(tz.MaxWall))) }

// findNthRunAfter returns the run_after of the count-th run due after DeployedAt, or of the last if there are fewer.
func (d *DagVersion) findNthRunAfter(count int) tz.Instant {
	r, last := d.RestrictionAt(d.DeployedAt), timetable.None
	r.Catchup = false
	if d.HasDynamicBounds() { // A dynamic start_date may postpone every run, which the timeline should show.
		r.Earliest = min(r.Earliest, d.DeployedAt)
	}
	// Without catchup, the first interval can be overdue.
	for overdueAllowance := 2; count > 0 && overdueAllowance >= 0; {
		info := d.Timetable.NextDagRunInfo(last, r)
		if info.Outcome != timetable.Planned {
			break
		}
		last = info.DataInterval
		if info.End > d.DeployedAt {
			count--
		} else {
			overdueAllowance--
		}
	}
	return last.End
}
