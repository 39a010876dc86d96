// Package scheduler simulates Airflow's scheduler in virtual time. New creates a Simulation, Step advances it
// incrementally, and each DAG's History then contains its runs and skipped intervals, with their reasons.
// docs/reference/airflow-scheduler.md documents the rules.
package scheduler

import (
	"cmp"
	"maps"
	"slices"

	"github.com/dagtime/dagtime/engine/internal/message"
	"github.com/dagtime/dagtime/engine/internal/tz"
	"github.com/dagtime/dagtime/engine/scenario"
)

// Limits on stepwise simulation. Runs in a span do not count towards them.
const (
	MaxListedRuns    = 200_000
	MaxTaskInstances = 500_000
	MaxBackfillRuns  = 20_000
	// MaxRetries counts the tries after each instance's first.
	MaxRetries = 200_000
	// MaxIdleSteps limits the instants without a state change plus the skipped duplicate dates.
	MaxIdleSteps = 1_000_000
)

// Simulation is the state of simulating one scenario.
type Simulation struct {
	Scenario *scenario.Scenario
	// DAGs are in the scenario's order. They are complete once Step has reported the end.
	DAGs []*History
	// RejectedEvents are the events that Airflow rejected, in chronological order.
	RejectedEvents []RejectedEvent
	// Pools are the configured pools, then any others that tasks reference.
	Pools []*Pool
	// Backfills are those that Airflow accepted, in chronological order.
	Backfills []*BackfillSummary

	release *scenario.Release
	dags    []*dag
	events  []pendingEvent
	err     *message.FieldError
	phase   phase
	// evaluator is nil if every function and templated argument is unknown.
	evaluator Evaluator

	// instant is a whole second. now is slightly later and increases with every iteration, because a real scheduler
	// never reads a whole second, or the same time twice.
	instant, now tz.Instant
	// from is the scenario's From in whole seconds. instant is earlier during the warm-up.
	from tz.Instant
	// changed is true if this iteration changed any state, and runsChanged if a run has since the last parse.
	changed, runsChanged bool
	// slotsChanged is true if an instance may have become able to start since the last queueing query.
	slotsChanged bool
	// hasActivity is true if any state has changed at this instant.
	hasActivity bool
	// sequence counts state changes, and queryCount the queueing queries.
	sequence, queryCount int

	// awakeDAGs may need a parse or a new timer at this instant. changedDAGs have changed since their last pass.
	awakeDAGs, changedDAGs dagSet
	// dueTimers contains the dueAt of each DAG. A timer in parseTimers wakes a DAG, but does not stop the clock.
	dueTimers, parseTimers minHeap

	dagsByID     map[string]*dag
	poolsByName  map[string]*Pool
	taskQueues   []*taskQueue
	executor     executor
	backfillJobs []*backfillJob
	timers       minHeap
	// polls are the checks of waiting operators, which follow the scheduler's passes. They last ran at polledAt.
	polls    minHeap
	polledAt tz.Instant
	// rescheduled contains the open tries that have been up_for_reschedule.
	rescheduled   []*operatorTry
	triggerDepths map[*DagRun]triggerDepth
	// runs contains every listed run, in the order of creation.
	runs        []*DagRun
	assetEvents map[string][]assetEvent
	// assetConsumers maps the identity of each asset to the DAGs whose current schedule has it.
	assetConsumers map[string][]*dag
	// queriedQueues are the task queues that the current queueing query has removed from Pool.queues.
	queriedQueues []*taskQueue
	// queriedPools are the pools in which the current queueing query can find an instance.
	queriedPools []*Pool
	// readyBuffer is reused by findReadyInstances. endTries processes rejectedInstances and stoppedExecutors.
	readyBuffer, rejectedInstances []*TaskInstance
	stoppedExecutors               []*executor

	taskInstanceCount, retryCount, backfillDateCount, idleStepCount int
	// maxResultRuns is the argument of RunToEnd. hasForecast is true once forecastLimit has been called.
	maxResultRuns int
	hasForecast   bool
}

type phase uint8

const (
	phaseBeginInstant phase = iota
	phaseLoop
	phaseFinished
)

// RejectedEvent is an event that Airflow rejected, or a backfill that aborted.
type RejectedEvent struct {
	// EventIndex is an index into the scenario's events.
	EventIndex int
	Reason     message.Message
}

// New returns a Simulation of s, which must be valid and must not be modified afterwards.
// It evaluates no function or template: template.NewSimulation returns one that does.
func New(s *scenario.Scenario) *Simulation { return NewWithEvaluator(s, nil, func(int) {}) }

// NewWithEvaluator is New with the evaluator for the tasks' functions and templated arguments. It calls
// onDAGLoaded with each DAG's number of tasks, so that a coroutine can be suspended.
func NewWithEvaluator(s *scenario.Scenario, evaluator Evaluator, onDAGLoaded func(taskCount int)) *Simulation {
	sim := newSimulation(s, onDAGLoaded)
	sim.evaluator = evaluator
	sim.loadPastRuns()
	return sim
}

func newSimulation(s *scenario.Scenario, onDAGLoaded func(taskCount int)) *Simulation {
	sim := &Simulation{
		Scenario: s, release: s.Airflow, instant: truncateToSecond(s.From), from: truncateToSecond(s.From),
		poolsByName: map[string]*Pool{}, assetEvents: map[string][]assetEvent{},
		dagsByID: map[string]*dag{}, triggerDepths: map[*DagRun]triggerDepth{}, polledAt: tz.Unset,
		awakeDAGs: newDAGSet(len(s.DAGs)), changedDAGs: newDAGSet(len(s.DAGs)), assetConsumers: map[string][]*dag{},
	}
	sim.getPool(scenario.DefaultPool)
	for _, name := range slices.Sorted(maps.Keys(s.Pools)) {
		sim.getPool(name)
	}
	for i := range s.DAGs {
		d := newDAG(sim, &s.DAGs[i])
		sim.dags, sim.DAGs, sim.dagsByID[d.ID] = append(sim.dags, d), append(sim.DAGs, d.History), d
		onDAGLoaded(len(s.DAGs[i].Tasks))
	}
	for i := range s.Events {
		switch event := &s.Events[i]; {
		case event.At < s.From:
			sim.RejectedEvents = append(sim.RejectedEvents,
				RejectedEvent{i, message.New("scheduler.event_before_from")})
		case event.At <= s.Until:
			sim.events = append(sim.events, pendingEvent{event, i, sim.dagsByID[event.DagID]})
		}
	}
	slices.SortStableFunc(sim.events, func(a, b pendingEvent) int { return cmp.Compare(a.At, b.At) })
	for _, event := range sim.events {
		event.dag.eventTimes = append(event.dag.eventTimes, truncateToSecond(event.At))
		if event.EditedDAG != nil {
			sim.disableTriggeredSpans(event.EditedDAG.Tasks)
		}
	}
	for i := range s.DAGs {
		sim.disableTriggeredSpans(s.DAGs[i].Tasks)
	}
	return sim
}

// Simulate simulates s to its end.
func Simulate(s *scenario.Scenario) (*Simulation, *message.FieldError) {
	sim := New(s)
	for !sim.Step(1 << 20) {
	}
	return sim, sim.err
}

// RunToEnd steps s until it ends, ctx is done, or it has more than a non-zero maxRuns runs.
func (s *Simulation) RunToEnd(ctx interface{ Err() error }, maxRuns int) error {
	const iterationsPerStep = 1000
	s.maxResultRuns = maxRuns
	for isDone := false; !isDone; {
		if err := ctx.Err(); err != nil {
			return err
		}
		isDone = s.Step(iterationsPerStep)
		if maxRuns > 0 && s.RunCount() > maxRuns {
			return newResultRunLimit(maxRuns).newError()
		}
	}
	return s.err.ToError()
}

// Step executes at most budget iterations, of a few microseconds each, and reports whether the simulation has ended.
func (s *Simulation) Step(budget int) bool {
	for ; budget > 0 && s.phase != phaseFinished && s.err == nil; budget-- {
		switch {
		case s.phase == phaseLoop:
			s.runLoopIteration()
		case s.instant > s.Scenario.Until:
			s.finalizeHistories()
		default:
			s.beginInstant()
		}
	}
	return s.phase == phaseFinished || s.err != nil
}

// Err returns the error that stopped the simulation, or nil.
func (s *Simulation) Err() *message.FieldError { return s.err }

// Progress returns the simulated fraction of the scenario's time range, from 0 to 1.
func (s *Simulation) Progress() float64 {
	return min(1, float64(max(s.instant-s.Scenario.From, 0))/float64(max(s.Scenario.Until-s.Scenario.From, 1)))
}

// RunCount returns the number of runs created so far, excluding past runs.
func (s *Simulation) RunCount() (count int) {
	for _, d := range s.dags {
		count += d.store.countRuns() - d.pastRunCount
	}
	return count
}

func (s *Simulation) finalizeHistories() {
	for _, d := range s.dags {
		d.finalizeHistory()
	}
	s.phase = phaseFinished
}
