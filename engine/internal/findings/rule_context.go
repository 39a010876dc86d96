package findings

import (
	"cmp"
	"iter"
	"slices"

	"github.com/dagtime/dagtime/engine/internal/explain"
	"github.com/dagtime/dagtime/engine/internal/rewrite"
	"github.com/dagtime/dagtime/engine/internal/scheduler"
	"github.com/dagtime/dagtime/engine/internal/trial"
	"github.com/dagtime/dagtime/engine/internal/tz"
	"github.com/dagtime/dagtime/engine/scenario"
)

// ruleContext is the input of a rule: one DAG of a finished simulation, with cached additional simulations.
type ruleContext struct {
	*scheduler.History
	// project contains the DAGs that sim lacks too.
	project  *Project
	sim      *scheduler.Simulation
	scenario *scenario.Scenario
	dagIndex int
	// displayZone is the time zone in which messages format times.
	displayZone *tz.Zone
	extraZones  []*tz.Zone
	budget      *iterationBudget
	// isVariant is set for the context of a modified scenario.
	isVariant bool

	groups                        []rewrite.Group
	scheduleHistory, eventHistory *scheduler.History
	// targetHistories caches getTargetHistory by dag_id, and sensorYears getSensorYear by task_id.
	targetHistories map[string]*scheduler.History
	sensorYears     map[string]*sensorYear
	// fullPools caches findFullPool. The contexts of one simulation can share it.
	fullPools map[*scheduler.Pool]*fullPool
}

func newRuleContext(
	project *Project, sim *scheduler.Simulation, index int, extraZones []*tz.Zone, budget *iterationBudget,
) *ruleContext {
	history := sim.DAGs[index]
	return &ruleContext{
		History:     history,
		project:     project,
		sim:         sim,
		scenario:    sim.Scenario,
		dagIndex:    index,
		displayZone: explain.DisplayTimezone(history),
		extraZones:  extraZones,
		budget:      budget,

		targetHistories: map[string]*scheduler.History{},
		sensorYears:     map[string]*sensorYear{},
		fullPools:       map[*scheduler.Pool]*fullPool{},
	}
}

func (rc *ruleContext) getDAG() *scenario.DAG { return &rc.scenario.DAGs[rc.dagIndex] }

// getGroups returns the templates of the DAG.
func (rc *ruleContext) getGroups() []rewrite.Group {
	if rc.groups == nil {
		rc.groups = rewrite.ListGroups(rc.scenario, rc.ID)
	}
	return rc.groups
}

// isAssumed reports whether t is in the history that already_running assumes, which ends at From.
func (rc *ruleContext) isAssumed(t tz.Instant) bool {
	return rc.getDAG().AlreadyRunning && t <= rc.scenario.From
}

// getYearStart returns the start of the DAG's first year: the later of the deploy time and start_date.
func (rc *ruleContext) getYearStart() tz.Instant {
	return max(rc.scenario.From, rc.Versions[0].RestrictionAt(rc.scenario.From).Earliest)
}

// getScheduleHistory returns at least a year of runs, simulated without tasks and with only the edit events.
func (rc *ruleContext) getScheduleHistory() *scheduler.History {
	if rc.scheduleHistory == nil {
		rc.scheduleHistory = rc.simulateWithoutTasks(tz.Unset, scenario.Edit)
	}
	return rc.scheduleHistory
}

// getEventHistory is getScheduleHistory with the pause, unpause, trigger and backfill events too. Without tasks,
// max_active_runs delays no run.
func (rc *ruleContext) getEventHistory() *scheduler.History {
	switch {
	case rc.eventHistory != nil:
	case !rc.hasEvent(scenario.Pause, scenario.Drain, scenario.Trigger, scenario.Backfill) &&
		rc.scenario.Until <= rc.getYearStart()+trial.Year:
		rc.eventHistory = rc.getScheduleHistory()
	default:
		rc.eventHistory = rc.simulateWithoutTasks(
			rc.scenario.Until, scenario.Edit, scenario.Pause, scenario.Unpause, scenario.Trigger, scenario.Backfill,
			scenario.Drain,
		)
	}
	return rc.eventHistory
}

func (rc *ruleContext) hasEvent(actions ...scenario.Action) bool {
	return slices.ContainsFunc(
		rc.scenario.Events,
		func(e scenario.Event) bool { return e.DagID == rc.ID && slices.Contains(actions, e.Action) },
	)
}

// simulateWithoutTasks simulates the DAG without tasks, so that a year of runs is a few spans, and with only the events
// in actions. If that simulation fails, it returns rc.History.
func (rc *ruleContext) simulateWithoutTasks(until tz.Instant, actions ...scenario.Action) *scheduler.History {
	return cmp.Or(rc.budget.simulateSchedule(rc.scenario, rc.ID, until, actions...), rc.History)
}

// simulateSchedule simulates DAG dagID of s for at least a year and up to until, without tasks and with only the events
// in actions. It returns nil if that simulation fails.
func (b *iterationBudget) simulateSchedule(
	s *scenario.Scenario, dagID string, until tz.Instant, actions ...scenario.Action,
) *scheduler.History {
	s = scheduler.CopyWithoutTasks(s, dagID)
	s.Events = slices.DeleteFunc(s.Events, func(event scenario.Event) bool {
		return !slices.Contains(actions, event.Action) || event.At > s.Until
	})
	s.Until = min(
		max(until, trial.GetEffectiveStart(s)+trial.Year, scheduler.ComputeHorizon(s)),
		tz.Floor(tz.Instant(tz.MaxWall), tz.Second),
	)
	if sim := b.TrySimulate(s); sim != nil {
		return sim.DAGs[0]
	}
	return nil
}

// iterateHistories yields rc.History and then getScheduleHistory, which is simulated only if the iteration continues.
func (rc *ruleContext) iterateHistories(yield func(*scheduler.History) bool) {
	if yield(rc.History) {
		yield(rc.getScheduleHistory())
	}
}

// iterateTransitions yields the offset transitions of z in the DAG's first year.
func (rc *ruleContext) iterateTransitions(z *tz.Zone) iter.Seq[tz.Transition] {
	return trial.IterateTransitions(z, rc.getYearStart())
}

// sampleRuns yields groupSize runs of h at both ends of each span, and around edits and DST transitions.
func (rc *ruleContext) sampleRuns(h *scheduler.History, groupSize int) iter.Seq[*scheduler.DagRun] {
	return trial.SampleRuns(h, rc.displayZone, groupSize)
}

// findNextRun returns the first run due after From or, if there is none within a year, the latest one.
func (rc *ruleContext) findNextRun() trial.Sample {
	for h := range rc.iterateHistories {
		if run := trial.FindRunAfter(h, rc.scenario.From); run != nil {
			return rc.newSample(h, run)
		}
	}
	return rc.newSample(rc.History, trial.FindNearestRun(rc.History, rc.scenario.From))
}

// findNearestRun returns the run due nearest to t, which may be after Until.
func (rc *ruleContext) findNearestRun(t tz.Instant) trial.Sample {
	h := rc.History
	if h.Runs.Search(t) == h.Runs.Len() && rc.getScheduleHistory().Runs.Len() > 0 {
		h = rc.getScheduleHistory()
	}
	return rc.newSample(h, trial.FindNearestRun(h, t))
}

func (rc *ruleContext) newSample(h *scheduler.History, run *scheduler.DagRun) trial.Sample {
	return trial.Sample{Scenario: rc.scenario, History: h, Run: run}
}

func truncateToSecond(t tz.Instant) tz.Instant { return tz.Floor(t, tz.Second) }

func isScheduled(reason scheduler.Reason) bool {
	return reason == scheduler.OnTime || reason == scheduler.CatchUp || reason == scheduler.Late
}

func countScheduledRuns(h *scheduler.History) (count int) {
	for _, span := range h.Runs.Spans() {
		if isScheduled(span.Reason) {
			count += span.Count
		}
	}
	return count
}

func hasDataIntervals(dagVersion *scheduler.DagVersion) bool {
	return dagVersion.Schedule.Kind == scenario.CronDataIntervalTimetable ||
		dagVersion.Schedule.Kind == scenario.DeltaDataIntervalTimetable
}

func hasDelta(dagVersion *scheduler.DagVersion) bool {
	return dagVersion.Schedule.Kind == scenario.DeltaDataIntervalTimetable ||
		dagVersion.Schedule.Kind == scenario.DeltaTriggerTimetable
}

func (rc *ruleContext) getLastVersion() *scheduler.DagVersion {
	return rc.Versions[len(rc.Versions)-1]
}
