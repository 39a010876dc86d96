package formedit

import (
	"github.com/dagtime/dagtime/engine/internal/explain"
	"github.com/dagtime/dagtime/engine/internal/message"
	"github.com/dagtime/dagtime/engine/internal/scheduler"
	"github.com/dagtime/dagtime/engine/internal/session"
	"github.com/dagtime/dagtime/engine/internal/table"
	"github.com/dagtime/dagtime/engine/scenario"
)

// EventDescription is the Airflow command for an event, with notes on its effect.
type EventDescription struct {
	// Command is empty if the event has no command or Airflow rejects it.
	Command    string
	Notes      []message.Message
	IsRejected bool
}

// DescribeEvent describes the event at index in the scenario of s.
func DescribeEvent(s *session.Session, index int) EventDescription {
	sim := s.Simulation
	event, rejection := &sim.Scenario.Events[index], findRejection(sim, index)
	description := EventDescription{IsRejected: !rejection.IsZero()}
	if isCommandRejected(rejection) {
		return description
	}
	if event.Action == scenario.Backfill {
		description.Notes = append(
			describeBackfillRange(s.FindHistory(event.DagID), event),
			describeBackfill(sim, index)...)
	}
	command := explain.BuildCommand(sim.Scenario, event)
	description.Command = command.Text
	if !command.Fallback.IsZero() && event.Action != scenario.Edit {
		description.Notes = append(description.Notes, command.Fallback)
	}
	return description
}

// isCommandRejected reports whether Airflow rejects the command outright, as opposed to starting and then failing.
func isCommandRejected(rejection message.Message) bool {
	switch rejection.ID {
	case "", "scheduler.backfill_deadlocked", "scheduler.backfill_failed", "scheduler.backfill_pool_missing":
		return false
	}
	return true
}

// describeBackfill returns a note with the number of existing runs that a backfill leaves unchanged, if it also runs
// other dates.
func describeBackfill(sim *scheduler.Simulation, eventIndex int) []message.Message {
	summary, options := findBackfillSummary(sim, eventIndex), &sim.Scenario.Events[eventIndex].Backfill
	unchangedCount := summary.DateCount - summary.CreatedCount - summary.RerunCount
	isAbandoned := !findRejection(sim, eventIndex).IsZero()
	if unchangedCount <= 0 || unchangedCount == summary.DateCount || rerunsAllRuns(options) || isAbandoned {
		return nil
	}
	flag, _, _ := getRerunFlag(sim.Scenario.Airflow, true)
	return []message.Message{message.New("notes.backfill_leaves", "count", unchangedCount, "flag", flag)}
}

func describeBackfillRange(history *scheduler.History, event *scenario.Event) []message.Message {
	dagVersion, zone := history.VersionAt(event.At), explain.DisplayTimezone(history)
	intervals := dagVersion.ListBackfillIntervals(event.Backfill.StartDate, event.Backfill.EndDate, event.At)
	skipsOpenIntervals := dagVersion.Scenario.Airflow.SchedulerRunsBackfills
	for skipsOpenIntervals && len(intervals) > 0 && intervals[len(intervals)-1].End > event.At {
		intervals = intervals[:len(intervals)-1]
	}
	if len(intervals) == 0 {
		return nil
	}
	first, last := intervals[0].Start, intervals[len(intervals)-1].Start
	return []message.Message{message.New(
		"tasks.backfill_covers", "count", len(intervals), "zone", zone.FormatCity(),
		"first", table.FormatTimestamp(first, zone), "last", table.FormatTimestamp(last, zone),
	)}
}
