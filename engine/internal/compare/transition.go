package compare

import (
	"cmp"
	"slices"

	"github.com/dagtime/dagtime/engine/internal/job"
	"github.com/dagtime/dagtime/engine/internal/message"
	"github.com/dagtime/dagtime/engine/internal/scheduler"
	"github.com/dagtime/dagtime/engine/internal/trial"
	"github.com/dagtime/dagtime/engine/internal/tz"
	"github.com/dagtime/dagtime/engine/scenario"
)

// maxTransitionRuns limits the runs that are searched for losses.
const maxTransitionRuns = 2_000

// PinDefaults returns dag with the timetable and the catchup that the release and configuration of s select.
func PinDefaults(s *scenario.Scenario, dag scenario.DAG) scenario.DAG {
	dag.Schedule, dag.Catchup = s.ResolveTimetable(&dag), new(s.ResolveCatchup(&dag))
	return dag
}

// Transition is a year of a running DAG whose definition, release or both are replaced at the scenario's From.
type Transition struct {
	// Before is the history without the change, and Actual the history with it.
	Before, Actual *scheduler.History
	// FirstIndex is the index in both of the first run after the past runs.
	FirstIndex int

	yield job.YieldFunc
	// older and newer each contain the DAG alone, without tasks.
	older, newer *scenario.Scenario
}

// NewTransition simulates the replacement of before, a DAG of older, by after, a DAG of newer.
func NewTransition(
	yield job.YieldFunc, older, newer *scenario.Scenario, before, after scenario.DAG,
) (*Transition, *message.FieldError) {
	t := &Transition{yield: yield, older: trial.IsolateDAG(older, before), newer: trial.IsolateDAG(newer, after)}
	t.older.Until = max(t.older.Until, t.newer.Until)
	var beforeError, actualError *message.FieldError
	t.Before, beforeError = trial.SimulateDAG(yield, t.older)
	t.Actual, actualError = t.SimulateAlternative(newer, after)
	if fieldError := cmp.Or(beforeError, actualError); fieldError != nil {
		return nil, fieldError
	}
	t.FirstIndex = t.Before.Runs.Search(older.From)
	return t, nil
}

// SimulateAlternative returns what Actual would be with after, a DAG of newer.
func (t *Transition) SimulateAlternative(
	newer *scenario.Scenario, after scenario.DAG,
) (*scheduler.History, *message.FieldError) {
	s := trial.IsolateDAG(newer, after)
	s.Events, s.Until = []scenario.Event{newEditEvent(s.From, s.DAGs[0])}, t.older.Until
	s.DAGs[0] = PinDefaults(t.older, t.older.DAGs[0])
	sim, fieldError := trial.Simulate(t.yield, s)
	return sim.DAGs[0], fieldError
}

// IsKnown reports whether both releases give the old definition the same last run, from which Actual continues.
func (t *Transition) IsKnown() bool {
	runs, index := t.Actual.Runs, t.FirstIndex-1
	return index < 0 || index < runs.Len() && isSameRun(new(t.Before.Runs.At(index)), new(runs.At(index)))
}

// FindDifference returns the first runs in which Before and actual differ. One is nil if its history has ended there,
// and both are nil if the histories are equal.
func (t *Transition) FindDifference(actual *scheduler.History) (before, after *scheduler.DagRun) {
	index := findFirstDifference(t.yield, t.Before.Runs, actual.Runs, t.FirstIndex, t.older.From)
	return getRun(t.Before.Runs, index), getRun(actual.Runs, index)
}

// getRun returns nil if index is out of range.
func getRun(runs *scheduler.Runs, index int) *scheduler.DagRun {
	if index < 0 || index >= runs.Len() {
		return nil
	}
	return new(runs.At(index))
}

func isSameRun(a, b *scheduler.DagRun) bool {
	partitionA, _ := a.GetPartition()
	partitionB, _ := b.GetPartition()
	return a.Interval == b.Interval && a.RunAfter == b.RunAfter && partitionA.Key == partitionB.Key
}

// findFirstDifference returns the first index from firstIndex on at which expected and actual differ, or -1. It
// compares the run at firstIndex, and the first and last run of each day from the instant from on.
func findFirstDifference(yield job.YieldFunc, expected, actual *scheduler.Runs, firstIndex int, from tz.Instant) int {
	differsAt := func(index int) bool {
		return index >= actual.Len() || !isSameRun(new(expected.At(index)), new(actual.At(index)))
	}
	if firstIndex < expected.Len() && differsAt(firstIndex) {
		return firstIndex
	}
	for day := range trial.IterateDays(expected, expected.Search(from), tz.UTC) {
		yield()
		if differsAt(day.FirstIndex) || day.EndIndex-1 > day.FirstIndex && differsAt(day.EndIndex-1) {
			index := day.FirstIndex
			for !differsAt(index) {
				index++
			}
			return index
		}
	}
	if actual.Len() > expected.Len() {
		return expected.Len()
	}
	return -1
}

// CountImmediateRuns returns the number of runs from firstIndex on that are overdue when h is deployed or edited at
// instant, and therefore start at once.
func CountImmediateRuns(h *scheduler.History, firstIndex int, instant tz.Instant) int {
	end := h.Runs.Search(instant)
	// DeltaTriggerTimetable uses the scheduler's clock, which has a fraction, as its first tick.
	if run := getRun(h.Runs, end); run != nil && run.RunAfter > instant && run.RunAfter < instant+tz.Second {
		end++
	}
	return max(end-firstIndex, 0)
}

// Cutover is what a Transition loses or repeats: what would happen neither with the old definition nor if the DAG had
// always had the new one.
type Cutover struct {
	// LostRuns contains run_after values. LostDates contains logical dates; if IsDSLost, no run has their ds either.
	LostRuns, LostDates []tz.Instant
	IsDSLost            bool
	// Last is the last past run, and Next the first run after it. Either can be nil.
	Last, Next *scheduler.DagRun
	// RepeatsDS means that Next has the ds of Last, although each definition has one run for that ds.
	RepeatsDS bool
	// HasGap and HasOverlap compare the data intervals of Last and Next.
	HasGap, HasOverlap bool
}

// AnalyzeCutover compares the runs around the change with those of both definitions.
func (t *Transition) AnalyzeCutover() (*Cutover, *message.FieldError) {
	c := &Cutover{Last: getRun(t.Actual.Runs, t.FirstIndex-1), Next: getRun(t.Actual.Runs, t.FirstIndex)}
	if c.Last == nil || c.Next == nil {
		return c, nil
	}
	runs := t.Actual.Runs
	end := runs.At(min(runs.Search(t.older.From)+runsAfterCutover, runs.Len()) - 1).RunAfter
	steadyState := trial.CopyScenario(t.newer)
	steadyState.Until = t.older.Until
	after, fieldError := trial.SimulateDAG(t.yield, steadyState)
	if fieldError != nil {
		return nil, fieldError
	}
	t.findLosses(c, after, end)
	if day := tz.Floor(c.Last.LogicalDate, tz.Day); c.Last.LogicalDate.IsSet() {
		c.RepeatsDS = hasSeveralRunsOn(t.Actual, day) && !hasSeveralRunsOn(t.Before, day) &&
			!hasSeveralRunsOn(after, day)
	}
	if hasContiguousIntervals(c.Last) && hasContiguousIntervals(c.Next) {
		lastEnd, nextStart := truncateToSecond(c.Last.Interval.End), truncateToSecond(c.Next.Interval.Start)
		c.HasGap, c.HasOverlap = lastEnd < nextStart, lastEnd > nextStart
	}
	return c, nil
}

// findLosses sets the lost runs and dates of c up to the instant end. after is the history of only the new definition.
func (t *Transition) findLosses(c *Cutover, after *scheduler.History, end tz.Instant) {
	// Both definitions have each lost run or date, so the one with fewer runs can be searched.
	searched, other, firstIndex := t.Before, after, t.FirstIndex
	if searched.Runs.Search(end)-firstIndex > maxTransitionRuns {
		searched, other, firstIndex = after, t.Before, after.Runs.Search(t.older.From)
	}
	var lostDays []tz.Instant
	for _, run := range searched.Runs.Window(firstIndex, firstIndex+maxTransitionRuns) {
		t.yield()
		if run.RunAfter > end {
			break
		}
		if hasRunAt(other, run.RunAfter) && !hasRunAt(t.Actual, run.RunAfter) {
			c.LostRuns = append(c.LostRuns, run.RunAfter)
		}
		date, day := run.LogicalDate, tz.Floor(run.LogicalDate, tz.Day)
		switch {
		case !date.IsSet(), slices.Contains(lostDays, day):
		case hasDateIn(other, day, day+tz.Day) && !hasDateIn(t.Actual, day, day+tz.Day):
			lostDays = append(lostDays, day)
		case hasDateIn(other, date, date+1) && !hasDateIn(t.Actual, date, date+1):
			c.LostDates = append(c.LostDates, date)
		}
	}
	if lostDays != nil {
		c.LostDates, c.IsDSLost = lostDays, true
	}
}

func hasRunAt(h *scheduler.History, runAfter tz.Instant) bool {
	second := truncateToSecond(runAfter)
	return h.Runs.Search(second+tz.Second) > h.Runs.Search(second)
}

// hasDateIn reports whether h has a logical date in [from, until).
func hasDateIn(h *scheduler.History, from, until tz.Instant) bool {
	run, isFound := h.FindFirstFrom(from)
	return isFound && run.LogicalDate < until
}

// hasSeveralRunsOn reports whether several runs of h have the ds that starts at day.
func hasSeveralRunsOn(h *scheduler.History, day tz.Instant) bool {
	first, isFound := h.FindFirstFrom(day)
	return isFound && hasDateIn(h, first.LogicalDate+1, day+tz.Day)
}

// hasContiguousIntervals reports whether the timetable of run covers all time with its data intervals.
func hasContiguousIntervals(run *scheduler.DagRun) bool {
	kind := run.Version.Schedule.Kind
	return kind == scenario.CronDataIntervalTimetable || kind == scenario.DeltaDataIntervalTimetable
}

// FormatPinnedSchedule returns the import and the schedule argument of a data interval or trigger timetable.
func FormatPinnedSchedule(schedule scenario.Schedule) string {
	module := "interval"
	if schedule.Kind == scenario.CronTriggerTimetable || schedule.Kind == scenario.DeltaTriggerTimetable {
		module = "trigger"
	}
	return "from airflow.timetables." + module + " import " + string(schedule.Kind) +
		"\n\nschedule=" + trial.FormatPythonSchedule(schedule) + ","
}
