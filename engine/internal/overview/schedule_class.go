package overview

import (
	"strings"
	"time"

	"github.com/dagtime/dagtime/engine/internal/explain"
	"github.com/dagtime/dagtime/engine/internal/job"
	"github.com/dagtime/dagtime/engine/internal/message"
	"github.com/dagtime/dagtime/engine/internal/scheduler"
	"github.com/dagtime/dagtime/engine/internal/timetable"
	"github.com/dagtime/dagtime/engine/internal/tz"
	"github.com/dagtime/dagtime/engine/scenario"
)

// scheduleClass is shared by the DAGs that have the same runs, so that each view simulates them once.
type scheduleClass struct {
	// scenario has one DAG, without tasks.
	scenario *scenario.Scenario
	status   Status
	nextRun  tz.Instant
	ds       string
	note     message.Message
}

// classKey contains the arguments that determine the runs of a DAG without tasks.
type classKey struct {
	source, allowedRunTypes    string
	scheduleZone, dateZone     *tz.Zone
	startDate, endDate         scenario.Date
	catchup, allowsNoActiveRun bool
}

// copyWithoutTasks returns a scenario of only dag, without its tasks, templates and events. It starts at o.Now.
func (o *Overview) copyWithoutTasks(dag scenario.DAG) *scenario.Scenario {
	dag.Params, dag.UserDefinedMacros, dag.UserDefinedFilters, dag.AlreadyRunning = nil, nil, nil, true
	s := o.scenario
	single := scenario.Scenario{
		Airflow: s.Airflow, Config: s.Config, From: o.Now, Until: o.Now, DAGs: []scenario.DAG{dag},
	}
	return scheduler.CopyWithoutTasks(&single, dag.ID)
}

// findClass returns the element of classes for row, and adds it if there is none. s is the row's copyWithoutTasks.
func findClass(
	yield job.YieldFunc, row *Row, s *scenario.Scenario, classes map[classKey]*scheduleClass,
) *scheduleClass {
	dag, absent := &s.DAGs[0], scenario.Date{DaysAgo: -1}
	// The zone of a cron expression depends on the DAG's own start_date, which the copy may have taken from a task.
	dag.Schedule = s.ResolveTimetable(row.DAG).WithoutAssets()
	key := classKey{
		source: row.Source, scheduleZone: row.Zone, dateZone: dag.Timezone,
		allowedRunTypes: strings.Join(dag.AllowedRunTypes, " "),
		startDate:       scenario.ValueOr(dag.StartDate, absent), endDate: scenario.ValueOr(dag.EndDate, absent),
		catchup: s.ResolveCatchup(dag), allowsNoActiveRun: scenario.ValueOr(dag.MaxActiveRuns, 1) == 0,
	}
	class := classes[key]
	if class == nil {
		class = &scheduleClass{scenario: s, nextRun: tz.Unset}
		class.status, class.note = class.findNextRun(yield, s.From)
		classes[key] = class
	}
	return class
}

// simulate returns a history that covers [from, until]. It starts at from if that is in the past, because a dynamic
// start_date hides earlier runs.
func (c *scheduleClass) simulate(
	yield job.YieldFunc, from, until tz.Instant,
) (*scheduler.History, *message.FieldError) {
	s := *c.scenario
	if s.DAGs[0].AlreadyRunning && len(s.Events) == 0 {
		s.From = min(s.From, from)
	}
	s.Until = max(until, s.From)
	sim := scheduler.New(&s)
	yield.RunSteps(sim.Step)
	return sim.DAGs[0], sim.Err()
}

// findNextRun sets c.nextRun and c.ds, or returns the reason why there is no next run.
func (c *scheduleClass) findNextRun(yield job.YieldFunc, now tz.Instant) (Status, message.Message) {
	dag := &c.scenario.DAGs[0]
	if dag.Schedule.Kind == scenario.Continuous {
		if end := c.scenario.ResolveDate(dag, dag.EndDate, now); !end.IsSet() || end >= now {
			return Continuous, message.New("overview.note.continuous")
		}
	}
	history, err := c.simulate(yield, now, scheduler.ComputeHorizon(c.scenario))
	if err != nil {
		return Unknown, err.Message
	}
	index, found := history.FindNextRun()
	switch outcome := history.NextRunInfo.Outcome; {
	case found && explain.IsPhaseUnknown(c.scenario, dag.ID, history.Runs.At(index).RunAfter):
		return Unknown, message.New("overview.note.unanchored")
	case found:
		run := history.Runs.At(index)
		c.nextRun, c.ds = tz.Floor(run.RunAfter, tz.Second), formatDS(&run)
		return Scheduled, message.Message{}
	case outcome == timetable.PastEndDate:
		return Ended, message.New("overview.note.end_date")
	case history.Versions[0].HasDynamicBounds():
		return Never, message.New("overview.note.dynamic_start")
	case outcome == timetable.NoTick && history.Runs.Len() == 0:
		return Never, message.New("overview.note.no_tick")
	case outcome == timetable.NoTick, outcome == timetable.Exhausted:
		return Ended, message.New("overview.note.exhausted")
	}
	return Never, message.New("overview.note.stalled")
}

func formatDS(run *scheduler.DagRun) string {
	if !run.LogicalDate.IsSet() {
		return ""
	}
	return formatDate(tz.Wall(run.LogicalDate))
}

func formatDate(day tz.Wall) string { return day.String()[:len(time.DateOnly)] }
