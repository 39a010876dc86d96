// Package trial simulates variants of a scenario. It contains what findings, solve, compare and rewrite share: request
// parsing, run sampling, template previews and the Proposal result type.
package trial

import (
	"slices"

	"github.com/dagtime/dagtime/engine/internal/job"
	"github.com/dagtime/dagtime/engine/internal/message"
	"github.com/dagtime/dagtime/engine/internal/scheduler"
	"github.com/dagtime/dagtime/engine/internal/template"
	"github.com/dagtime/dagtime/engine/internal/tz"
	"github.com/dagtime/dagtime/engine/scenario"
)

// Year is the period over which proposals are verified. It includes both DST transitions.
const Year = 366 * tz.Day

// Simulate runs the simulation of s to its end, without validating s.
func Simulate(yield job.YieldFunc, s *scenario.Scenario) (*scheduler.Simulation, *message.FieldError) {
	sim := template.NewSimulation(s)
	yield.RunSteps(sim.Step)
	return sim, sim.Err()
}

// SimulateDAG validates s, except for its events, and returns the history of its first DAG.
func SimulateDAG(yield job.YieldFunc, s *scenario.Scenario) (*scheduler.History, *message.FieldError) {
	withoutEvents := *s
	withoutEvents.Events = nil
	if err := scenario.Validate(&withoutEvents); err != nil {
		return nil, message.AsFieldError(err)
	}
	sim, fieldError := Simulate(yield, s)
	return sim.DAGs[0], fieldError
}

// RenderTemplate renders t for run. The text is empty if rendering fails or the result is partly unknown.
func RenderTemplate(
	yield job.YieldFunc, t *template.Template, history *scheduler.History, run *scheduler.DagRun,
) (string, *template.Failure) {
	yield()
	result := t.Render(template.NewContext(history, run))
	if result.Unknown != nil {
		return "", nil
	}
	return result.Text, result.Failure
}

// CopyScenario returns a copy of s with its own DAGs, Events and Templates slices.
func CopyScenario(s *scenario.Scenario) *scenario.Scenario {
	c := *s
	c.DAGs, c.Events, c.Templates = slices.Clone(s.DAGs), slices.Clone(s.Events), slices.Clone(s.Templates)
	return &c
}

// IsolateDAG returns a scenario of dag without tasks or events, which ends a Year after its effective start.
func IsolateDAG(s *scenario.Scenario, dag scenario.DAG) *scenario.Scenario {
	isolated := &scenario.Scenario{Airflow: s.Airflow, Config: s.Config, From: s.From, DAGs: []scenario.DAG{dag}}
	isolated = scheduler.CopyWithoutTasks(isolated, dag.ID)
	isolated.Until = ClampInstant(GetEffectiveStart(isolated) + Year)
	return isolated
}

// IsolateSchedules returns a scenario of the DAGs in dagIDs without tasks, with only the events that create or
// reschedule runs. It ends at least a Year after the first DAG's effective start.
func IsolateSchedules(s *scenario.Scenario, dagIDs []string) *scenario.Scenario {
	isolated := &scenario.Scenario{Airflow: s.Airflow, Config: s.Config, From: s.From}
	for _, id := range dagIDs {
		copied := scheduler.CopyWithoutTasks(s, id)
		isolated.DAGs = append(isolated.DAGs, copied.DAGs...)
		isolated.Events = append(isolated.Events, copied.Events...)
	}
	actions := []scenario.Action{scenario.Edit, scenario.Pause, scenario.Unpause, scenario.Drain, scenario.Trigger}
	isolated.Events = slices.DeleteFunc(isolated.Events, func(event scenario.Event) bool {
		return !slices.Contains(actions, event.Action)
	})
	isolated.Until = ClampInstant(max(s.Until, GetEffectiveStart(isolated)+Year, scheduler.ComputeHorizon(isolated)))
	return isolated
}

// VisitDagVersions calls visit with the initial definition of DAG id and with that of each edit event. visit may modify
// them, so s must come from CopyScenario.
func VisitDagVersions(s *scenario.Scenario, id string, visit func(*scenario.DAG)) {
	visit(s.FindDAG(id))
	for i := range s.Events {
		if event := &s.Events[i]; event.DagID == id && event.EditedDAG != nil {
			event.EditedDAG = new(*event.EditedDAG)
			visit(event.EditedDAG)
		}
	}
}

// GetEffectiveStart returns the later of s.From and the first DAG's start_date.
func GetEffectiveStart(s *scenario.Scenario) tz.Instant {
	return max(s.From, s.ResolveDate(&s.DAGs[0], s.DAGs[0].StartDate, s.From))
}

// ClampInstant limits t to the supported date range.
func ClampInstant(t tz.Instant) tz.Instant {
	return min(t, tz.Floor(tz.Instant(tz.MaxWall), tz.Day)-tz.Day)
}
