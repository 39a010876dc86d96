package solve

import (
	"slices"
	"strings"

	"github.com/dagtime/dagtime/engine/internal/explain"
	"github.com/dagtime/dagtime/engine/internal/message"
	"github.com/dagtime/dagtime/engine/internal/scheduler"
	"github.com/dagtime/dagtime/engine/internal/timetable"
	"github.com/dagtime/dagtime/engine/internal/trial"
	"github.com/dagtime/dagtime/engine/internal/tz"
	"github.com/dagtime/dagtime/engine/scenario"
)

// maxEvents limits the number of trigger commands, and of events that a proposal adds to the form.
const maxEvents = 12

func (r *reprocessRequest) newEvent(action scenario.Action, logicalDate *tz.Instant) scenario.Event {
	return scenario.Event{At: r.baseScenario.Until, Action: action, DagID: r.getDAG().ID, LogicalDate: logicalDate}
}

func (r *reprocessRequest) formatCommand(event scenario.Event) string {
	return explain.BuildCommand(r.baseScenario, &event).Text
}

// splitRanges splits intervals at each manual run's logical date, which a command's date range would otherwise include.
func (r *reprocessRequest) splitRanges(intervals []timetable.DataInterval) (ranges [][]timetable.DataInterval) {
	var manualDates []tz.Instant
	for _, span := range r.baseHistory.Runs.Spans() {
		for i := 0; span.Reason == scheduler.Triggered && i < span.Count; i++ {
			manualDates = append(manualDates, r.baseHistory.Runs.At(span.First+i).LogicalDate)
		}
	}
	slices.Sort(manualDates)
	first := 0
	for i, interval := range intervals {
		next, _ := slices.BinarySearch(manualDates, interval.Start+1)
		if i+1 == len(intervals) || next < len(manualDates) && manualDates[next] < intervals[i+1].Start {
			ranges, first = append(ranges, intervals[first:i+1]), i+1
		}
	}
	return ranges
}

func (r *reprocessRequest) proposeBackfill() []trial.Proposal {
	var events []scenario.Event
	var commands []string
	ranges := [][]timetable.DataInterval{r.intervals}
	if !r.baseScenario.Airflow.SchedulerRunsBackfills { // --reset-dagruns clears every run in its range.
		ranges = r.splitRanges(r.intervals)
	}
	for _, intervals := range ranges {
		event := r.newEvent(scenario.Backfill, nil)
		event.Backfill = explain.NewBackfillOptions(
			r.baseHistory.VersionAt(event.At), intervals[0], intervals[len(intervals)-1],
		)
		event.Backfill.ResetDagruns = !r.baseScenario.Airflow.SchedulerRunsBackfills
		if !event.Backfill.ResetDagruns {
			event.Backfill.Reprocess = scenario.ReprocessCompleted
		}
		events, commands = append(events, event), append(commands, r.formatCommand(event))
	}
	return []trial.Proposal{r.verifyCommands(message.New("backward.redo.backfill"), events, commands, r.intervals)}
}

func (r *reprocessRequest) proposeClear() []trial.Proposal {
	existing := slices.DeleteFunc(
		slices.Clone(r.intervals), func(i timetable.DataInterval) bool { return !r.hasRun(i) },
	)
	if len(existing) == 0 {
		return nil
	}
	var events []scenario.Event
	var commands []string
	for _, intervals := range r.splitRanges(existing) {
		first := len(events)
		for _, interval := range intervals {
			events = append(events, r.newEvent(scenario.Clear, &interval.Start))
		}
		// One command clears the range from the start of the first interval to the end of the last.
		const endFlag = " --end-date"
		head, _, _ := strings.Cut(r.formatCommand(events[first]), endFlag)
		_, tail, _ := strings.Cut(r.formatCommand(events[len(events)-1]), endFlag)
		commands = append(commands, head+endFlag+tail)
	}
	p := r.verifyCommands(message.New("backward.redo.clear"), events, commands, existing)
	if missing := len(r.intervals) - len(existing); missing > 0 && p.Verdict == trial.VerdictPassed {
		p.Verdict = trial.VerdictPartial
		p.AddNote(message.New("backward.redo.clear_leaves", "count", missing))
	}
	return []trial.Proposal{p}
}

// proposeTrigger verifies manual triggers, a common first attempt, and explains the result if they fail.
func (r *reprocessRequest) proposeTrigger() []trial.Proposal {
	if len(r.intervals) > maxEvents {
		return nil
	}
	var events []scenario.Event
	var commands []string
	for i, interval := range r.intervals {
		event := r.newEvent(scenario.Trigger, &interval.Start)
		// Airflow 3 builds the run id from the time of the trigger, and commands never share an instant.
		event.At += tz.Instant(i) * tz.Second
		events, commands = append(events, event), append(commands, r.formatCommand(event))
	}
	p := r.verifyCommands(message.New("backward.redo.trigger"), events, commands, r.intervals)
	if p.Verdict != trial.VerdictPassed {
		p.Title = message.New("backward.redo.no_trigger")
		p.Verdict = trial.VerdictFailed
		p.Code = ""
		p.Applied = nil
		p.Notes = p.Notes[:1]
		r.addTriggerAtEndNote(&p)
	}
	return []trial.Proposal{p}
}

// addTriggerAtEndNote verifies a common workaround: a trigger soon after a run, with its interval's end as the logical
// date.
func (r *reprocessRequest) addTriggerAtEndNote(p *trial.Proposal) {
	expected, variant := r.intervals[len(r.intervals)-1], trial.CopyScenario(r.baseScenario)
	event := r.newEvent(scenario.Trigger, &expected.End)
	event.At = max(expected.End, variant.From) + 30*tz.Second
	variant.Events = append(variant.Events, event)
	variant.Until = trial.ClampInstant(event.At + 2*(expected.End-expected.Start))
	history, fieldError := trial.SimulateDAG(r.Yield, variant)
	if fieldError != nil || expected.Start == expected.End {
		return
	}
	if run, found := history.FindRun(expected.End); found && run.Type == scheduler.Manual && run.Interval == expected {
		p.AddNote(message.New(
			"backward.redo.trigger_at_end", "date", expected.End.String(), "ds", trial.FormatDS(expected.End),
		))
	}
}

// verifyCommands simulates events, and compares the runs that they queue with expected.
func (r *reprocessRequest) verifyCommands(
	title message.Message, events []scenario.Event, commands []string, expected []timetable.DataInterval,
) trial.Proposal {
	p := trial.Proposal{Title: title, Verdict: trial.VerdictFailed}
	variant, instant := trial.CopyScenario(r.baseScenario), r.baseScenario.Until
	variant.Events, variant.Until = append(variant.Events, events...), events[len(events)-1].At
	sim, fieldError := trial.Simulate(r.Yield, variant)
	if fieldError != nil {
		p.AddNote(fieldError.Message)
		return p
	}
	for _, rejection := range sim.RejectedEvents {
		if rejection.EventIndex >= len(r.baseScenario.Events) {
			p.AddNote(rejection.Reason)
			return p
		}
	}
	p.Code = strings.Join(commands, "\n")
	p.Verification = message.New(
		"backward.redo.checked", "version", variant.Airflow.Name, "when", trial.DescribeInstant(instant, r.zone),
	)
	queued, hasQueuedRun := map[tz.Instant]timetable.DataInterval{}, false
	runs := sim.DAGs[0].Runs
	for _, span := range runs.Spans() {
		// The runs of a span start together or each on time, so the first shows whether the commands affected it.
		for _, run := range runs.Window(span.First, span.First+span.Count) {
			r.Yield()
			if max(run.QueuedAt, run.StartedAt) < instant {
				break
			}
			if run.Type != scheduler.Scheduled || run.CreatedAt < instant {
				queued[run.LogicalDate], hasQueuedRun = run.Interval, hasQueuedRun || run.State == scheduler.RunQueued
			}
		}
	}
	missingCount := 0
	for _, interval := range expected {
		switch actual, found := queued[interval.Start]; {
		case !found:
			missingCount++
		case actual != interval && p.Notes == nil:
			p.AddNote(message.New(
				"backward.redo.other_interval", "date", interval.Start.String(),
				"from", trial.DescribeInstant(actual.Start, r.zone), "until", trial.DescribeInstant(actual.End, r.zone),
			))
		}
		delete(queued, interval.Start)
	}
	if missingCount > 0 {
		p.AddNote(message.New("backward.redo.misses", "count", missingCount))
	}
	if len(queued) > 0 {
		p.AddNote(message.New("backward.redo.others", "count", len(queued)))
	}
	p.Verdict = trial.VerdictPartial
	if p.Notes == nil {
		p.Verdict = trial.VerdictPassed
		p.AddNote(message.New("backward.redo.exact", "count", len(expected)))
	}
	if missingCount == len(expected) {
		p.Verdict, p.Code = trial.VerdictFailed, ""
		return p
	}
	if hasQueuedRun && r.baseHistory.IsPausedAt(instant) {
		p.AddNote(message.New("backward.redo.paused"))
	}
	applied := trial.CopyScenario(r.getScenario())
	applied.Events = append(applied.Events, events...)
	applied.Until = scheduler.ComputeHorizon(applied)
	if len(events) <= maxEvents {
		p.Applied = applied
	}
	if len(r.getHistory().TaskIDs) > 0 {
		r.checkWithTasks(&p, applied, expected)
	}
	return p
}
