package explain

import (
	"time"

	"github.com/dagtime/dagtime/engine/internal/message"
	"github.com/dagtime/dagtime/engine/internal/scheduler"
	"github.com/dagtime/dagtime/engine/internal/tz"
	"github.com/dagtime/dagtime/engine/scenario"
)

// initialRuns summarizes the first runs of a DAG or, if it is already running, its next runs.
type initialRuns struct {
	*scheduler.History
	// runs contains each run's first attempt, so that a later clear or backfill does not change the headline.
	runs     *scheduler.Runs
	scenario *scenario.Scenario
	zone     *tz.Zone
	// unpausedAt is when the DAG is first unpaused, or tz.MaxInstant.
	unpausedAt tz.Instant
	// overdueCount counts the runs that were due before unpausedAt.
	overdueCount int
	// These are indices into runs, or -1. firstUnscheduled is the first run that no timetable created.
	firstOverdue, lastOverdue, firstOnTime, firstUnscheduled int
}

func newInitialRuns(sim *scheduler.Simulation, history *scheduler.History) *initialRuns {
	r := &initialRuns{
		History: history, runs: history.FirstAttempts(), scenario: sim.Scenario, zone: DisplayTimezone(history),
		unpausedAt: sim.Scenario.From, firstOverdue: -1, lastOverdue: -1, firstOnTime: -1, firstUnscheduled: -1,
	}
	for _, pause := range history.Pauses {
		if pause.From <= r.unpausedAt {
			r.unpausedAt = pause.Until
		}
	}
	due := r.runs.Search(r.unpausedAt + 1)
	for _, span := range r.runs.Spans() {
		if span.IsPast {
			continue
		}
		switch span.Reason {
		case scheduler.OnTime:
			if r.firstOnTime < 0 {
				r.firstOnTime = span.First
			}
		case scheduler.CatchUp, scheduler.Late:
			if count := min(span.Count, due-span.First); count > 0 {
				if r.overdueCount == 0 {
					r.firstOverdue = span.First
				}
				r.overdueCount, r.lastOverdue = r.overdueCount+count, span.First+count-1
			}
			// The next run of a running DAG may be delayed by max_active_runs.
			if r.firstOnTime < 0 && r.IsAlreadyRunning() && span.First+span.Count > due {
				r.firstOnTime = max(span.First, due)
			}
		default:
			if r.firstUnscheduled < 0 {
				r.firstUnscheduled = span.First
			}
		}
	}
	return r
}

// formatInstant formats t with the zone's name, and with the year if it differs from that of the scenario's From.
func (r *initialRuns) formatInstant(t tz.Instant) message.Message {
	local := r.zone.ToTime(t)
	withYear := local.Year() != r.zone.ToTime(r.scenario.From).Year()
	return message.New("headline.moment", "time", message.FormatDateTime(local, withYear),
		"zone", r.zone.FormatCity())
}

func formatDS(run scheduler.DagRun) string {
	if !run.LogicalDate.IsSet() {
		return ""
	}
	return run.LogicalDate.UTC().Format(time.DateOnly)
}

// describeRun returns the message with id, with the start and ds of the run at index as arguments.
func (r *initialRuns) describeRun(id string, index int) message.Message {
	run := r.runs.At(index)
	start := run.StartedAt
	if !start.IsSet() {
		start = run.RunAfter
	}
	return newRunMessage(id, r.formatInstant(start), run)
}

// newRunMessage returns the message with id, which names the ds of run, or its variant that names the partition key.
func newRunMessage(id string, formattedTime message.Message, run scheduler.DagRun) message.Message {
	if partition, hasPartition := run.GetPartition(); hasPartition {
		return message.New(id+"_partition", "when", formattedTime, "key", partition.Key)
	}
	return message.New(id, "when", formattedTime, "ds", formatDS(run))
}

func (r *initialRuns) selectRunIndex() int {
	for _, index := range []int{r.firstOnTime, r.lastOverdue, r.firstUnscheduled, r.findLastPastRun()} {
		if index >= 0 {
			return index
		}
	}
	return min(0, r.runs.Len()-1)
}
