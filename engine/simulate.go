package engine

import (
	"context"
	"iter"

	"github.com/dagtime/dagtime/engine/internal/export"
	"github.com/dagtime/dagtime/engine/internal/scheduler"
	"github.com/dagtime/dagtime/engine/internal/session"
	"github.com/dagtime/dagtime/engine/internal/template"
	"github.com/dagtime/dagtime/engine/scenario"
)

// SimulateOptions configures Simulate.
type SimulateOptions struct {
	// MaxRuns, unless it is zero, makes Simulate fail as soon as the scenario has more runs.
	MaxRuns int
}

// Simulation is a finished simulation. It fills caches while it is read, so it is not safe for concurrent use.
type Simulation struct {
	engine *Engine
	state  *scheduler.Simulation
}

// RejectedEvent is an event that Airflow rejects.
type RejectedEvent struct {
	// EventIndex is an index into Scenario.Events.
	EventIndex int
	Reason     Message
}

// Assumption is an outcome of a task that the simulation could not compute, such as a wait for a missing DAG.
type Assumption struct {
	DagID, TaskID string
	Description   Message
}

// Simulate validates s and simulates it from s.From to s.Until. The result refers to s, which must not be modified.
func (e *Engine) Simulate(ctx context.Context, s *scenario.Scenario, options SimulateOptions) (*Simulation, error) {
	if err := scenario.Validate(s); err != nil {
		return nil, e.localizeError(err)
	}
	state := template.NewSimulation(s)
	if err := state.RunToEnd(ctx, options.MaxRuns); err != nil {
		return nil, e.localizeError(err)
	}
	return &Simulation{e, state}, nil
}

// Runs yields the runs of each DAG, with the DAGs in the order of their ids. Each run is built on demand.
func (s *Simulation) Runs() iter.Seq[Run] {
	return func(yield func(Run) bool) {
		converter := runConverter{s.engine.catalogue, s.state.Scenario.Templates, session.TemplateCache{}}
		for _, history := range export.SortHistories(s.state) {
			for run := range history.ResultRuns() {
				if !yield(converter.convertRun(history, run)) {
					return
				}
			}
		}
	}
}

// ListRejectedEvents returns the events that Airflow rejects, in chronological order.
func (s *Simulation) ListRejectedEvents() (events []RejectedEvent) {
	for _, event := range s.state.RejectedEvents {
		events = append(events, RejectedEvent{event.EventIndex, s.engine.localizeMessage(event.Reason)})
	}
	return events
}

// ListAssumptions returns what the simulation assumed, with the DAGs in the order of their ids.
func (s *Simulation) ListAssumptions() (assumptions []Assumption) {
	for _, history := range export.SortHistories(s.state) {
		for _, caveat := range history.OperatorCaveats {
			description := s.engine.localizeMessage(caveat.Message)
			assumptions = append(assumptions, Assumption{history.ID, caveat.TaskID, description})
		}
	}
	return assumptions
}

// MarshalJSON returns the result of the JavaScript API's simulate. It lists every run; see SimulateOptions.MaxRuns.
func (s *Simulation) MarshalJSON() ([]byte, error) {
	return export.EncodeResult(s.state, s.engine.catalogue), nil
}
