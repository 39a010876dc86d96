package findings

import (
	"slices"

	"github.com/dagtime/dagtime/engine/internal/job"
	"github.com/dagtime/dagtime/engine/internal/message"
	"github.com/dagtime/dagtime/engine/internal/trial"
	"github.com/dagtime/dagtime/engine/scenario"
)

// maxJointDAGs limits the scenarios that are simulated as a whole, as does scenario.MaxTasks.
const maxJointDAGs = 100

// FindInScenario returns the findings of s, which must be valid, sorted by severity. It simulates the DAGs together if
// they can affect each other and are few, and otherwise one at a time. It only returns an error for a single DAG that
// is not imported and running.
func FindInScenario(yield job.YieldFunc, s *scenario.Scenario) (findings []*Finding, _ *message.FieldError) {
	isSmall := isSmallScenario(s)
	if isSmall && !isRunningProject(s) {
		sim, fieldError := trial.Simulate(yield, s)
		switch {
		case fieldError == nil:
			return Find(yield, sim, nil), nil
		case len(s.DAGs) == 1:
			return nil, fieldError
		}
	}
	p := NewProject(s)
	for _, dagID := range p.dagIDs {
		found := p.FindInDAG(yield, dagID)
		findFixes(found, true)
		for _, f := range found {
			switch {
			case f.Fix == nil:
			case isSmall:
				p.addDAGs(f.Fix, p.dagIDs)
			default: // A copy of all DAGs in each fix would be quadratic.
				p.addDAGs(f.Fix, append([]string{dagID}, p.listLinkedDAGs(dagID)...))
			}
			f.context, f.check, f.listRemedies, f.previewRun = nil, nil, nil, nil // They retain simulations.
		}
		findings = append(findings, found...)
	}
	sortBySeverity(findings)
	return findings, nil
}

func isSmallScenario(s *scenario.Scenario) bool {
	taskCount := 0
	for i := range s.DAGs {
		taskCount += scenario.CountTaskInstances(s.DAGs[i].Tasks)
	}
	return len(s.DAGs) <= maxJointDAGs && taskCount <= scenario.MaxTasks
}

// isRunningProject reports whether s only contains imported DAGs that are already running, and no limit that they
// share.
func isRunningProject(s *scenario.Scenario) bool {
	for _, slots := range s.Pools {
		if slots != scenario.UnlimitedSlots {
			return false
		}
	}
	return len(s.Events)+len(s.Templates) == 0 && s.Config.Parallelism == nil &&
		!slices.ContainsFunc(s.DAGs, func(dag scenario.DAG) bool { return !dag.IsImported() || !dag.AlreadyRunning })
}

// listLinkedDAGs returns the ids of the project's other DAGs that DAG dagID senses or triggers.
func (p *Project) listLinkedDAGs(dagID string) (ids []string) {
	tasks := p.dagsByID[dagID].Tasks
	for i := range tasks {
		id := tasks[i].GetLinkedDagID()
		if id != dagID && p.dagsByID[id] != nil && !slices.Contains(ids, id) {
			ids = append(ids, id)
		}
	}
	return ids
}

// addDAGs extends isolated, a scenario of one of dagIDs, to all of them.
func (p *Project) addDAGs(isolated *scenario.Scenario, dagIDs []string) {
	targetDAG := isolated.DAGs[0]
	isolated.Until = p.Scenario.Until
	isolated.DAGs, isolated.Pools = make([]scenario.DAG, len(dagIDs)), p.Scenario.Pools
	for i, id := range dagIDs {
		isolated.DAGs[i] = targetDAG
		if id != targetDAG.ID {
			isolated.DAGs[i], isolated.Events = *p.dagsByID[id], append(isolated.Events, p.eventsByDAG[id]...)
		}
	}
}
