package findings

import (
	"github.com/dagtime/dagtime/engine/internal/job"
	"github.com/dagtime/dagtime/engine/internal/scheduler"
	"github.com/dagtime/dagtime/engine/internal/template"
	"github.com/dagtime/dagtime/engine/scenario"
)

// Limits on the additional simulations, in scheduler iterations.
const (
	iterationsPerYield      = 20
	maxSimulationIterations = 300_000
	// maxFixIterations limits the search for all fixes together. An iteration counts once for each DAG. Once it is
	// exceeded, the remaining findings get no fix.
	maxFixIterations = 1_000_000
)

// iterationBudget counts the iterations of a search for findings, and yields to its job.
type iterationBudget struct {
	yield            job.YieldFunc
	iterationCount   int
	isSearchingFixes bool
	// abortedCount is the number of simulations that exceeded a limit.
	abortedCount int
}

// yieldAndCheckBudget yields to the job. It returns false once the search for fixes exceeds maxFixIterations.
func (b *iterationBudget) yieldAndCheckBudget() bool {
	for range iterationsPerYield {
		b.yield()
	}
	return !b.isSearchingFixes || b.iterationCount <= maxFixIterations
}

// addScenarioCost counts the work of validating s and compiling its templates, which grows with the size of s.
func (b *iterationBudget) addScenarioCost(s *scenario.Scenario) {
	const templateBytesPerIteration = 20
	addTemplates := func(sources []string) {
		for _, source := range sources {
			b.iterationCount += len(source) / templateBytesPerIteration
		}
	}
	b.iterationCount += len(s.DAGs) + len(s.Events)
	addTemplates(s.Templates)
	for i := range s.DAGs {
		tasks := s.DAGs[i].Tasks
		b.iterationCount += len(tasks)
		for j := range tasks {
			addTemplates(tasks[j].Templates)
		}
	}
}

// AddSteps implements rewrite.Runner.
func (b *iterationBudget) AddSteps(stepCount int) bool {
	const stepsPerIteration = 20
	b.iterationCount += 1 + stepCount/stepsPerIteration
	return b.yieldAndCheckBudget()
}

// TrySimulate implements rewrite.Runner.
func (b *iterationBudget) TrySimulate(s *scenario.Scenario) *scheduler.Simulation {
	sim := template.NewSimulation(s)
	for range maxSimulationIterations / iterationsPerYield {
		if !b.yieldAndCheckBudget() {
			break
		}
		b.iterationCount += iterationsPerYield * len(s.DAGs)
		if !sim.Step(iterationsPerYield) {
			continue
		}
		if sim.Err() == nil {
			return sim
		}
		if sim.Err().Message.ID == "scheduler.continuous_without_tasks" { // It has no schedule to check.
			return nil
		}
		break
	}
	b.abortedCount++
	return nil
}
