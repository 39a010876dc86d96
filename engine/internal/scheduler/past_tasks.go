package scheduler

import (
	"slices"

	"github.com/dagtime/dagtime/engine/internal/timetable"
	"github.com/dagtime/dagtime/engine/internal/tz"
	"github.com/dagtime/dagtime/engine/scenario"
)

// WithTasks returns a run with its task instances. For a past run they are created on the first call.
func (h *History) WithTasks(run *DagRun) *DagRun {
	switch {
	case run.Tasks != nil:
		return run.Tasks[0].run
	case run.prototype == nil:
		return run
	}
	materialized := h.past.materialized[run.GetPlannedInterval().Start]
	if materialized == nil {
		materialized = new(*run)
		h.past.materializeTasks(materialized)
		h.past.materialized[run.GetPlannedInterval().Start] = materialized
	}
	return materialized
}

// getPrototype returns a finished run with the same task instances as the past run of interval, or nil without tasks.
func (p *pastRuns) getPrototype(interval timetable.DataInterval) *DagRun {
	if len(p.datedNodes) == 0 {
		return nil
	}
	key, parsedAt := make([]byte, 0, 32), truncateToSecond(interval.End)-tz.Second
	for _, node := range p.datedNodes {
		key = append(key, 0)
		if p.dag.Versions[0].coversDate(node, interval.Start, parsedAt) {
			key[len(key)-1] = 1
		}
	}
	prototype := p.loadPrototype(key, interval, nil)
	if len(p.skippingNodes) == 0 || p.isEvaluating {
		return prototype
	}
	if p.prototypesByDate[interval.Start] == nil {
		outcomes := p.evaluateOutcomes(interval, prototype)
		p.prototypesByDate[interval.Start] = p.loadPrototype(appendOutcomes(key, outcomes), interval, outcomes)
	}
	return p.prototypesByDate[interval.Start]
}

// loadPrototype returns the prototype with key, which it simulates with outcomes on the first call.
func (p *pastRuns) loadPrototype(key []byte, interval timetable.DataInterval, outcomes map[int]tryOutcome) *DagRun {
	prototype := p.prototypes[string(key)]
	if prototype == nil {
		prototype = p.simulateIsolatedRun(interval, outcomes)
		p.prototypes[string(key)] = prototype
	}
	return prototype
}

func (p *pastRuns) getDuration(interval timetable.DataInterval) tz.Instant {
	prototype := p.getPrototype(interval)
	if prototype == nil {
		return 0
	}
	return prototype.EndedAt - prototype.StartedAt
}

// simulateIsolatedRun simulates the run of interval with no other run and no failure, and makes it succeed.
func (p *pastRuns) simulateIsolatedRun(interval timetable.DataInterval, outcomes map[int]tryOutcome) *DagRun {
	isolated, spec := *p.dag.sim.Scenario, *p.dag.Versions[0].DAG
	spec.Schedule, spec.DagrunTimeout = scenario.Schedule{Kind: scenario.NoSchedule}, nil
	spec.Tasks = slices.Clone(spec.Tasks)
	for i := range spec.Tasks {
		spec.Tasks[i].Fails, spec.Tasks[i].Outlets = nil, nil
		if class := spec.Tasks[i].GetClass(); class.IsSensor() || class == scenario.TriggerDagRunOperator {
			spec.Tasks[i].Operator = nil
		}
	}
	isolated.From, isolated.Until = truncateToSecond(interval.End), tz.Instant(tz.MaxWall)
	isolated.DAGs, isolated.Events = []scenario.DAG{spec}, nil
	sim := newSimulation(&isolated, func(int) {})
	sim.evaluator = p.dag.sim.evaluator
	d := sim.dags[0]
	d.isIsolated, d.fixedOutcomes = true, outcomes
	for _, node := range d.dagVersion.Graph.Order {
		if node.pool.Missing || max(node.PoolSlots, 1) > node.pool.capacity() {
			node.pool.Missing, node.pool.Slots = false, scenario.UnlimitedSlots
		}
	}
	sim.beginInstant()
	run := d.addRun(d.dagVersion.newScheduledRun(interval, OnTime), d.defaultGroup())
	for sim.phase != phaseFinished && sim.err == nil {
		sim.Step(forecastSteps)
	}
	run.StartedAt, run.EndedAt = run.CreatedAt, run.CreatedAt
	if len(run.log) > 0 {
		run.EndedAt = run.log[len(run.log)-1].getInstant()
	}
	sim.instant = run.EndedAt
	for i := range run.Tasks {
		if ti := &run.Tasks[i]; ti.State.IsUnfinished() || ti.State.IsFailedState() {
			ti.setState(TaskSuccess, ByScheduler)
		}
	}
	return run
}

// materializeTasks copies the task instances of run.prototype into run, shifted to its start.
func (p *pastRuns) materializeTasks(run *DagRun) {
	prototype, graph := run.prototype, run.Version.Graph
	run.dag, run.group, run.verifiedVersion, run.prototype = p.dag, p.dag.defaultGroup(), run.Version, nil
	run.Tasks, run.log = make([]TaskInstance, len(p.dag.TaskIDs)), slices.Clone(prototype.log)
	run.skipDecisions = slices.Clone(prototype.skipDecisions)
	for i := range run.log {
		run.log[i].shiftInstant(run.CreatedAt - prototype.CreatedAt)
	}
	for i := range run.Tasks {
		if i < len(prototype.Tasks) && prototype.Tasks[i].State != TaskAbsent {
			run.Tasks[i] = prototype.Tasks[i]
			run.Tasks[i].Node, run.Tasks[i].executor, run.Tasks[i].isPending = graph.Nodes[i], nil, false
		}
		run.Tasks[i].run = run
	}
}

// materializeForChange prepares a past run that an event is about to change.
func (p *pastRuns) materializeForChange(run *DagRun) {
	s := p.dag.sim
	p.materializeTasks(run)
	for i := range run.log {
		s.sequence++
		run.log[i].sequence = int32(s.sequence)
	}
	s.taskInstanceCount += len(run.Tasks)
}
