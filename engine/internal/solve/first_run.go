package solve

import (
	"slices"
	"strings"

	"github.com/dagtime/dagtime/engine/internal/cron"
	"github.com/dagtime/dagtime/engine/internal/input"
	"github.com/dagtime/dagtime/engine/internal/message"
	"github.com/dagtime/dagtime/engine/internal/scheduler"
	"github.com/dagtime/dagtime/engine/internal/template"
	"github.com/dagtime/dagtime/engine/internal/timetable"
	"github.com/dagtime/dagtime/engine/internal/trial"
	"github.com/dagtime/dagtime/engine/internal/tz"
	"github.com/dagtime/dagtime/engine/scenario"
)

// solveFirstRun proposes the cron expression and start_date for a first run at a local time. If the DAG's zone cannot
// keep that time all year, it tries the user's zone, and then CronTriggerTimetable.
func (solver *Solver) solveFirstRun() []trial.Proposal {
	localZone := solver.parseLocalZone()
	first, frequency := solver.inferRecurrence(localZone)
	r := recurrence{
		zone:      localZone,
		frequency: solver.Form.ParseChoice("view.first.every", frequency, hourly, daily, weekdays, weekly, monthly),
	}
	for r.frequency == weekdays && isWeekend(localZone.ToWall(first)) {
		first = localZone.ToInstant(localZone.ToWall(first) + tz.Day)
	}
	r.first = solver.Form.ParseInstant("view.first.at", first, localZone, tz.Minute)
	dagZone := solver.Form.ParseZone("view.first.dag_zone", solver.getScenario().ResolveZone(solver.getDAG()))
	if monday := r.getFirstWall(); r.frequency == weekdays && isWeekend(monday) {
		for isWeekend(monday) {
			monday += tz.Day
		}
		fieldError := message.NewFieldError("backward.first.weekend", "day", trial.DescribeDay(r.getFirstWall()))
		solver.Form.RecordError("view.first.at", fieldError.WithFixes(input.FormatWall(monday)))
	}
	if solver.hasFormErrors() {
		return nil
	}
	expected := r.listInstants()
	var proposals []trial.Proposal
	minMismatchCount := len(expected) + 1
	strategies := []scheduleStrategy{
		{dagZone, scenario.CronSchedule},
		{localZone, scenario.CronSchedule},
		{localZone, scenario.CronTriggerTimetable},
	}
	for _, strategy := range slices.Compact(strategies) {
		best := solver.findBestCandidate(r, strategy, expected)
		if best == nil || best.mismatches.DayCount >= minMismatchCount {
			continue
		}
		proposals = append(proposals, solver.describeFirstRun(r, strategy, best, len(proposals) > 0))
		minMismatchCount = best.mismatches.DayCount
		if minMismatchCount == 0 {
			break
		}
	}
	if proposals == nil {
		return trial.NewEmptyResult(
			message.New("backward.first.impossible", "when", trial.DescribeInstant(r.first, localZone)),
		)
	}
	return proposals
}

// inferRecurrence returns the first instant and the frequency that best match the DAG's current schedule.
func (solver *Solver) inferRecurrence(localZone *tz.Zone) (first tz.Instant, frequency string) {
	runs, startIndex := solver.getHistory().Runs, trial.FindFirstFutureIndex(solver.getHistory())
	var due []tz.Instant
	for _, run := range runs.Window(startIndex, startIndex+8) {
		if run.Type == scheduler.Scheduled {
			due = append(due, run.RunAfter)
		}
	}
	if len(due) < 2 {
		nextDay := localZone.ToWall(solver.getScenario().From).TruncateToDay() + tz.Day
		return localZone.ToInstant(nextDay + 9*tz.Hour), daily
	}
	switch meanInterval := (due[len(due)-1] - due[0]) / tz.Instant(len(due)-1); {
	case meanInterval < 12*tz.Hour:
		return due[0], hourly
	case meanInterval < 26*tz.Hour:
		return due[0], daily
	case meanInterval < 3*tz.Day:
		return due[0], weekdays
	case meanInterval < 20*tz.Day:
		return due[0], weekly
	}
	return due[0], monthly
}

// scheduleStrategy is a schedule kind and the time zone in which it is evaluated.
type scheduleStrategy struct {
	zone *tz.Zone
	kind scenario.ScheduleKind
}

// scheduleCandidate is a DAG with the requested first run, its simulated year, and the days that differ from the
// request.
type scheduleCandidate struct {
	variant    *scenario.Scenario
	history    *scheduler.History
	mismatches trial.DayRanges
}

func (solver *Solver) findBestCandidate(
	r recurrence, strategy scheduleStrategy, expected []tz.Instant,
) (best *scheduleCandidate) {
	for _, text := range r.listCronCandidates(strategy.zone) {
		expression, _ := cron.Parse(text)
		schedule := scenario.Schedule{Kind: strategy.kind, Crons: []*cron.Expression{expression}}
		if strategy.kind != scenario.CronSchedule {
			schedule.Timezone = strategy.zone
		}
		variant, _ := solver.findStartDate(r.first, solver.getScenario().Airflow, schedule, strategy.zone)
		if variant == nil {
			continue
		}
		variant.Until = r.first + trial.Year + tz.Day
		if history, fieldError := trial.SimulateDAG(solver.Yield, variant); fieldError == nil {
			mismatches := r.findMismatchedDays(solver.Yield, expected, history.Runs)
			if best == nil || mismatches.DayCount < best.mismatches.DayCount {
				best = &scheduleCandidate{variant, history, mismatches}
			}
		}
	}
	return best
}

// findStartDate returns a scenario whose first run is due at first, and that run. It prefers a start_date at midnight.
// The scenario is nil if no start_date matches.
func (solver *Solver) findStartDate(
	first tz.Instant, release *scenario.Release, schedule scenario.Schedule, zone *tz.Zone,
) (*scenario.Scenario, scheduler.DagRun) {
	s := solver.getScenario()
	variant := trial.IsolateDAG(
		s,
		scenario.DAG{
			ID:        solver.getDAG().ID,
			Schedule:  schedule,
			Timezone:  zone,
			StartDate: &scenario.Date{},
			Catchup:   new(s.ResolveCatchup(solver.getDAG())),
		},
	)
	variant.Airflow, variant.Until = release, first
	if s.From >= first {
		variant.From = first - tz.Hour
	}
	dag := &variant.DAGs[0]
	logicalDate := timetable.New(variant, dag).InferManualDataInterval(first).Start
	if !logicalDate.IsSet() {
		return nil, scheduler.DagRun{}
	}
	wall := zone.ToWall(logicalDate)
	for _, dag.StartDate.Wall = range []tz.Wall{wall.TruncateToDay(), wall, wall - tz.Hour, wall - 2*tz.Hour} {
		history, fieldError := trial.SimulateDAG(solver.Yield, variant)
		if fieldError == nil && history.Runs.Len() == 1 && history.Runs.At(0).RunAfter == first {
			return variant, history.Runs.At(0)
		}
	}
	return nil, scheduler.DagRun{}
}

func (solver *Solver) describeFirstRun(
	r recurrence, strategy scheduleStrategy, candidate *scheduleCandidate, isAlternative bool,
) trial.Proposal {
	dag, run := &candidate.variant.DAGs[0], candidate.history.Runs.At(0)
	p := trial.Proposal{
		Title:      message.New("backward.first.title", "zone", strategy.zone.Name()),
		Verdict:    trial.VerdictPassed,
		Exceptions: candidate.mismatches.DescribeRanges(),
		Code: strings.Join([]string{
			"schedule=" + trial.FormatPythonSchedule(dag.Schedule) + ",",
			"start_date=" + input.FormatPythonDate(dag.StartDate.Wall, strategy.zone) + ",",
			trial.FormatPythonCatchup(*dag.Catchup),
		}, "\n"),
		Verification: message.New(
			"backward.first.checked", "version", candidate.variant.Airflow.Name,
			"count", candidate.history.Runs.Search(r.first+trial.Year),
		),
		Table: solver.buildReleaseTable(r, dag),
	}
	if isAlternative {
		p.Title = message.New("backward.first.title_instead", "zone", strategy.zone.Name())
	}
	if strategy.kind != scenario.CronSchedule {
		p.Title = message.New("backward.first.title_trigger")
	}
	p.AddNote(message.New(
		"backward.first.starts", "when", trial.DescribeInstant(r.first, r.zone), "ds", trial.FormatDS(run.LogicalDate),
	))
	if run.LogicalDate < run.RunAfter && !isAlternative {
		p.AddNote(message.New("backward.first.interval_earlier"))
	}
	if day := r.getFirstWall().ToTime().Day(); r.frequency == monthly && day > 28 {
		p.AddNote(message.New("backward.first.short_months", "day", day))
		if day == 31 {
			p.Notes[len(p.Notes)-1] = message.New("backward.first.last_day")
		}
	}
	if !isAlternative {
		solver.addLateUnpauseNote(&p, r, candidate)
	}
	if candidate.mismatches.DayCount > 0 {
		p.Verdict = trial.VerdictPartial
		p.AddNote(message.New(
			"backward.first.off", "count", candidate.mismatches.DayCount,
			"clock", message.FormatTimeOfDay(r.getFirstWall().ToTime()), "zone", r.zone.FormatCity(),
		))
	}

	p.Applied = trial.CopyScenario(solver.getScenario())
	applied := &p.Applied.DAGs[solver.DAGIndex]
	applied.Schedule, applied.StartDate, applied.Timezone = dag.Schedule, dag.StartDate, dag.Timezone
	if solver.getHistory().IsAlreadyRunning() && !isAlternative {
		p.AddNote(message.New("proposal.needs_new_dag_id"))
	}
	applied.AlreadyRunning, p.DisplayZone = false, r.zone
	p.Previews = solver.listPreviews(p.Applied, candidate.history)
	end := solver.getScenario().ResolveDate(solver.getDAG(), solver.getDAG().EndDate, candidate.variant.From)
	if end < r.first {
		applied.EndDate = nil
	} else if !applied.EndDate.IsRelative {
		applied.EndDate = &scenario.Date{Wall: strategy.zone.ToWall(end)}
	}
	p.Applied.From = candidate.variant.From
	if p.Applied.From != solver.getScenario().From || p.Applied.Until < r.first {
		p.Applied.Until = scheduler.ComputeHorizon(p.Applied)
	}
	return p
}

// listPreviews renders the user's templates for the first run of proposed, and for the current schedule's nearest run.
func (solver *Solver) listPreviews(applied *scenario.Scenario, proposed *scheduler.History) []trial.Preview {
	if len(template.ListSources(solver.getScenario(), solver.getDAG())) == 0 {
		return nil
	}
	first, current := proposed.Runs.At(0), trial.IsolateDAG(solver.getScenario(), *solver.getDAG())
	current.Until = trial.ClampInstant(max(current.Until, first.RunAfter+trial.Year))
	history, fieldError := trial.SimulateDAG(solver.Yield, current)
	if fieldError != nil {
		return nil
	}
	run := trial.FindNearestRun(history, first.RunAfter)
	return trial.ListPreviews(
		trial.Sample{Scenario: solver.getScenario(), History: history, Run: run},
		trial.Sample{Scenario: applied, History: proposed, Run: &first},
	)
}

// addLateUnpauseNote notes how many runs a late unpause creates. It simulates the scenario's From if that is not before
// the first run, and otherwise an unpause after the third run.
func (solver *Solver) addLateUnpauseNote(p *trial.Proposal, r recurrence, candidate *scheduleCandidate) {
	lateVariant, id := trial.CopyScenario(candidate.variant), "backward.first.switched_on_late"
	lateVariant.From = solver.getScenario().From
	if lateVariant.From < r.first {
		lateVariant.From = candidate.history.Runs.At(min(2, candidate.history.Runs.Len()-1)).RunAfter + 10*tz.Minute
		id = "backward.first.switch_on_before"
	}
	lateVariant.Until = lateVariant.From
	if history, fieldError := trial.SimulateDAG(solver.Yield, lateVariant); fieldError == nil {
		p.AddNote(message.New(id, "when", trial.DescribeInstant(lateVariant.From, r.zone), "count", history.Runs.Len()))
	}
}

// buildReleaseTable returns a row for each range of consecutive releases that need the same start_date.
func (solver *Solver) buildReleaseTable(r recurrence, dag *scenario.DAG) *trial.Table {
	table := &trial.Table{Header: []any{"Airflow", "start_date", message.New("backward.first.first_ds")}}
	var firstName string
	var previousRow []any
	for _, release := range scenario.Releases {
		variant, run := solver.findStartDate(r.first, release, dag.Schedule, dag.Timezone)
		if variant == nil {
			previousRow = nil
			continue
		}
		row := []any{
			release.Name, input.FormatPythonDate(variant.DAGs[0].StartDate.Wall, dag.Timezone),
			trial.FormatDS(run.LogicalDate),
		}
		if previousRow != nil && slices.Equal(row[1:], previousRow[1:]) {
			previousRow[0] = firstName + "–" + release.Name
			continue
		}
		table.Rows, previousRow, firstName = append(table.Rows, row), row, release.Name
	}
	return table
}
