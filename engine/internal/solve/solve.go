// Package solve derives a schedule, template, command or sensor argument from a requested result. It verifies each
// proposal by simulation. See docs/guide/working-backwards.md.
package solve

import (
	"github.com/dagtime/dagtime/engine/internal/explain"
	"github.com/dagtime/dagtime/engine/internal/job"
	"github.com/dagtime/dagtime/engine/internal/scheduler"
	"github.com/dagtime/dagtime/engine/internal/trial"
	"github.com/dagtime/dagtime/engine/internal/tz"
	"github.com/dagtime/dagtime/engine/scenario"
)

// Solver solves requests about one DAG of a finished simulation.
type Solver struct {
	Simulation *scheduler.Simulation
	// DAGIndex is an index into the simulation's DAGs.
	DAGIndex int
	// Zones contains the time zones that the user displays.
	Zones []*tz.Zone
	Form  *trial.Form
	Yield job.YieldFunc
}

// Solve returns the proposals for the request in Form. It returns nil if it adds to Form.Errors.
func (solver *Solver) Solve() []trial.Proposal {
	switch solver.Form.ParseChoice("view.ask", "first", "first", "date", "redo", "wait") {
	case "date":
		return solver.solveLocalDate()
	case "redo":
		return solver.solveReprocess()
	case "wait":
		return solver.solveSensor()
	}
	return solver.solveFirstRun()
}

func (solver *Solver) getScenario() *scenario.Scenario { return solver.Simulation.Scenario }

func (solver *Solver) getDAG() *scenario.DAG { return &solver.getScenario().DAGs[solver.DAGIndex] }

func (solver *Solver) getHistory() *scheduler.History { return solver.Simulation.DAGs[solver.DAGIndex] }

func (solver *Solver) hasFormErrors() bool { return len(solver.Form.Errors) > 0 }

func (solver *Solver) parseLocalZone() *tz.Zone {
	return ParseLocalZone(solver.Form, explain.DisplayTimezone(solver.getHistory()), solver.Zones)
}

// ParseLocalZone returns the user's time zone, from view.zone. The default is defaultZone or, if that is UTC, the first
// of displayZones.
func ParseLocalZone(form *trial.Form, defaultZone *tz.Zone, displayZones []*tz.Zone) *tz.Zone {
	if defaultZone.Name() == tz.UTC.Name() && len(displayZones) > 0 {
		defaultZone = displayZones[0]
	}
	return form.ParseZone("view.zone", defaultZone)
}
