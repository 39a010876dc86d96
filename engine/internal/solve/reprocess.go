package solve

import (
	"cmp"
	"slices"

	"github.com/dagtime/dagtime/engine/internal/message"
	"github.com/dagtime/dagtime/engine/internal/scheduler"
	"github.com/dagtime/dagtime/engine/internal/timetable"
	"github.com/dagtime/dagtime/engine/internal/trial"
	"github.com/dagtime/dagtime/engine/internal/tz"
	"github.com/dagtime/dagtime/engine/scenario"
)

// The values of view.redo.data, which selects the data that a run processes.
const (
	dataOfInterval  = "interval"
	dataOfSameDay   = "same_day"
	dataOfDayBefore = "day_before"
)

// reprocessRequest is a range of local days, and the runs that process their data.
type reprocessRequest struct {
	*Solver
	zone        *tz.Zone
	from, until tz.Instant
	byInterval  bool
	// baseScenario is the DAG without tasks, up to the instant of the commands. baseHistory is its simulation.
	baseScenario *scenario.Scenario
	baseHistory  *scheduler.History
	intervals    []timetable.DataInterval
	// exceedsRunLimit means that the range has more than scheduler.MaxBackfillRuns runs.
	exceedsRunLimit bool
}

// solveReprocess proposes the commands that rerun or create exactly the runs that process a range of local days.
func (solver *Solver) solveReprocess() []trial.Proposal {
	if solver.getHistory().Versions[0].IsPartitioned() {
		return trial.NewEmptyResult(message.New("backward.partitioned", "dag", solver.getHistory().ID))
	}
	r := &reprocessRequest{Solver: solver, zone: solver.parseLocalZone()}
	dataMode, defaultStart := dataOfInterval, solver.getScenario().From
	if runs := solver.getHistory().Runs; runs.Len() > 0 {
		run := runs.At(max(trial.FindFirstFutureIndex(solver.getHistory())-1, 0))
		defaultStart = max(run.Interval.Start, defaultStart-trial.Year)
		if run.Interval.Start == run.Interval.End {
			dataMode = dataOfSameDay
		}
	}
	first := solver.Form.ParseInstant("view.redo.from", defaultStart, r.zone, tz.Day)
	last := solver.Form.ParseInstant("view.redo.to", first, r.zone, tz.Day)
	dataMode = solver.Form.ParseChoice("view.redo.data", dataMode, dataOfInterval, dataOfSameDay, dataOfDayBefore)
	if last < first && !solver.hasFormErrors() {
		solver.Form.RecordError(
			"view.redo.to",
			message.NewFieldError("backward.redo.backwards").WithFixes(solver.Form.GetCanonicalText("view.redo.from")),
		)
	}
	if solver.hasFormErrors() {
		return nil
	}
	getShiftedDayStart := func(t tz.Instant, days tz.Wall) tz.Instant {
		if dataMode == dataOfDayBefore {
			days++
		}
		return trial.GetDayStart(r.zone.ToWall(t).TruncateToDay()+days*tz.Day, r.zone)
	}
	r.from = getShiftedDayStart(first, 0)
	r.until = getShiftedDayStart(last, 1)
	r.byInterval = dataMode == dataOfInterval
	if fieldError := r.findRuns(); fieldError != nil {
		return trial.NewEmptyResult(fieldError.Message)
	}
	if len(r.intervals) == 0 {
		return trial.NewEmptyResult(message.New("backward.redo.no_runs"))
	}
	return slices.Concat([]trial.Proposal{r.describeRuns()}, r.proposeBackfill(), r.proposeClear(), r.proposeTrigger())
}

func (r *reprocessRequest) includesInterval(i timetable.DataInterval) bool {
	if r.byInterval && i.Start < i.End {
		return i.Start < r.until && i.End > r.from
	}
	return r.from <= i.End && i.End < r.until
}

// findRuns sets r.intervals from the scenario's created and skipped runs and, outside their range, from the runs that a
// backfill would create.
func (r *reprocessRequest) findRuns() *message.FieldError {
	dagVersions := r.getHistory().Versions
	limitError := message.NewFieldError("backward.redo.too_many", "limit", scheduler.MaxBackfillRuns)
	oldest, newest := dagVersions[0], dagVersions[len(dagVersions)-1]
	expected := slices.Concat(
		r.listTimetableIntervals(oldest, timetable.None), r.listTimetableIntervals(newest, timetable.None),
	)
	if r.exceedsRunLimit {
		return limitError
	}
	if fieldError := r.simulateBase(expected); fieldError != nil {
		return fieldError
	}
	first, last := timetable.None, timetable.None
	for _, runs := range []*scheduler.Runs{r.baseHistory.Runs, r.baseHistory.Skipped()} {
		// Without catchup, the intervals that a delta skips before its first run are not aligned with its runs.
		since := first.Start
		for _, span := range runs.Spans() {
			firstRun, lastRun := runs.At(span.First), runs.At(span.First+span.Count-1)
			if isTimetableRun(&firstRun) && !since.IsSet() && (!first.IsSet() || firstRun.LogicalDate < first.Start) {
				first = firstRun.Interval
			}
			if isTimetableRun(&lastRun) && lastRun.LogicalDate > last.Start {
				last = lastRun.Interval
			}
		}
		for _, run := range runs.Window(runs.Search(r.from), runs.Len()) {
			r.Yield()
			if run.Interval.Start >= r.until && isTimetableRun(run) {
				break
			}
			if isTimetableRun(run) && run.LogicalDate >= since && r.includesInterval(run.Interval) {
				r.intervals = append(r.intervals, run.Interval)
			}
		}
	}
	r.intervals = slices.Concat(
		r.intervals,
		slices.DeleteFunc(
			r.listTimetableIntervals(oldest, first),
			func(i timetable.DataInterval) bool { return i.Start >= first.Start },
		),
		slices.DeleteFunc(
			r.listTimetableIntervals(newest, last),
			func(i timetable.DataInterval) bool { return i.Start <= last.Start },
		),
	)
	slices.SortFunc(r.intervals, func(a, b timetable.DataInterval) int { return cmp.Compare(a.Start, b.Start) })
	r.intervals = slices.Compact(r.intervals)
	if len(r.intervals) > scheduler.MaxBackfillRuns {
		return limitError
	}
	return nil
}

// listTimetableIntervals returns the intervals of dagVersion in the requested range. A delta counts from the backfill's
// start, so it is aligned with known, which is possible only for a fixed length.
func (r *reprocessRequest) listTimetableIntervals(
	dagVersion *scheduler.DagVersion, known timetable.DataInterval,
) []timetable.DataInterval {
	previousStart := dagVersion.Timetable.InferManualDataInterval(r.from).Start
	start := dagVersion.Timetable.InferManualDataInterval(previousStart).Start
	length := tz.Instant(dagVersion.Schedule.Delta.Length)
	switch {
	case !start.IsSet(), known.IsSet() && !dagVersion.Schedule.Delta.IsFixed():
		return nil
	case known.IsSet() && length > 0:
		start = known.End + tz.Floor(start-known.End, length)
	}
	// For a trigger timetable the range selects ticks, and intervals may start long before their ticks.
	intervals := dagVersion.ListBackfillIntervals(start, r.until+r.from-previousStart, r.until)
	r.exceedsRunLimit = r.exceedsRunLimit || len(intervals) > scheduler.MaxBackfillRuns
	return slices.DeleteFunc(intervals, func(i timetable.DataInterval) bool { return !r.includesInterval(i) })
}

// simulateBase simulates the DAG up to an instant after the scenario's end at which all runs of expected are due.
func (r *reprocessRequest) simulateBase(expected []timetable.DataInterval) (fieldError *message.FieldError) {
	r.baseScenario = scheduler.CopyWithoutTasks(r.getScenario(), r.getDAG().ID)
	instant := max(r.getScenario().Until, r.until)
	for _, event := range r.baseScenario.Events {
		instant = max(instant, event.At)
	}
	for _, interval := range expected {
		instant = max(instant, interval.End)
	}
	// A five-field cron expression has no tick at second 30.
	r.baseScenario.Until = tz.Floor(instant, tz.Minute) + 10*tz.Minute + 30*tz.Second
	r.baseHistory, fieldError = trial.SimulateDAG(r.Yield, r.baseScenario)
	return fieldError
}

func isTimetableRun(run *scheduler.DagRun) bool {
	return run.Type == scheduler.Scheduled || run.Type == scheduler.Backfill
}

func (r *reprocessRequest) hasRun(i timetable.DataInterval) bool {
	run, found := r.baseHistory.FindRun(i.Start)
	return found && run.Interval == i
}

func (r *reprocessRequest) describeRuns() trial.Proposal {
	const maxRows = 6
	p := trial.Proposal{
		Title:   message.New("backward.redo.runs", "count", len(r.intervals)),
		Verdict: trial.VerdictInfo,
		Table: &trial.Table{
			Header: []any{
				message.New("backward.falls_due"), "logical_date", "ds", message.New("backward.redo.in_scenario"),
			},
		},
	}
	for i, interval := range r.intervals {
		switch {
		case len(r.intervals) <= maxRows || i < maxRows-2 || i == len(r.intervals)-1:
			state := message.New("backward.redo.missing")
			if r.hasRun(interval) {
				state = message.New("backward.redo.exists")
			}
			p.Table.Rows = append(
				p.Table.Rows,
				[]any{
					trial.DescribeInstant(interval.End, r.zone), interval.Start.String(),
					trial.FormatDS(interval.Start), state,
				},
			)
		case i == maxRows-2:
			p.Table.Rows = append(
				p.Table.Rows, []any{message.New("backward.redo.more", "count", len(r.intervals)-maxRows+1), "", "", ""},
			)
		}
	}
	start, end := r.intervals[0].Start, r.intervals[len(r.intervals)-1].End
	if r.byInterval && r.intervals[0].End > start && (start < r.from || end > r.until) {
		p.AddNote(message.New(
			"backward.redo.wider", "from", trial.DescribeInstant(start, r.zone),
			"until", trial.DescribeInstant(end, r.zone),
		))
	}
	if r.intervals[0].End%tz.Second != 0 {
		p.AddNote(message.New("backward.redo.from_clock"))
	}
	return p
}
