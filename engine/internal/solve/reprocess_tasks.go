package solve

import (
	"slices"

	"github.com/dagtime/dagtime/engine/internal/explain"
	"github.com/dagtime/dagtime/engine/internal/message"
	"github.com/dagtime/dagtime/engine/internal/scheduler"
	"github.com/dagtime/dagtime/engine/internal/timetable"
	"github.com/dagtime/dagtime/engine/internal/trial"
	"github.com/dagtime/dagtime/engine/internal/tz"
	"github.com/dagtime/dagtime/engine/scenario"
)

// checkWithTasks simulates applied, the full scenario with p's commands. It downgrades p.Verdict if Airflow rejects a
// command or a run of expected does not succeed.
func (r *reprocessRequest) checkWithTasks(
	p *trial.Proposal, applied *scenario.Scenario, expected []timetable.DataInterval,
) {
	sim, fieldError := trial.Simulate(r.Yield, applied)
	if fieldError != nil {
		p.Verdict, p.Applied = trial.VerdictPartial, nil
		p.AddNote(message.New("backward.redo.tasks_unchecked", "why", fieldError.Message))
		return
	}
	history := sim.DAGs[r.DAGIndex]
	getNames := func(other *scheduler.History) *explain.RunNames { return explain.NewRunNames(other, r.zone) }
	explainer := explain.DepExplainer{
		Snapshot:    sim.SnapshotAt(applied.Until),
		Current:     getNames(history),
		GetRunNames: getNames,
	}
	var reasons []message.Message
	for _, rejection := range sim.RejectedEvents {
		if rejection.EventIndex >= len(r.getScenario().Events) && reasons == nil {
			reasons = append(reasons, rejection.Reason)
		}
	}
	hasNewTry, unsuccessfulCount, blockedChain := false, 0, explainer.FindBlockedChain(history)
	for _, interval := range expected {
		r.Yield()
		run, found := history.FindRun(interval.Start)
		var instance *scheduler.TaskInstance
		switch {
		case found:
			hasNewTry = hasNewTry || hasTrySince(&run, r.baseScenario.Until)
			instance = findUnsuccessfulTask(explainer, &run)
		case blockedChain.Deps != nil: // Otherwise the backfill has exited or not yet created the run.
			instance = blockedChain.Deps[0].Instance
		}
		if instance == nil {
			continue
		}
		unsuccessfulCount++
		if unsuccessfulCount == 1 {
			reasons = append(reasons, explainInstance(explainer, instance))
		}
	}
	if reasons == nil {
		return
	}
	if unsuccessfulCount > 0 {
		reasons = slices.Insert(reasons, 0, message.New("backward.redo.unsuccessful", "count", unsuccessfulCount))
	}
	if p.Verdict == trial.VerdictPassed {
		p.Notes = p.Notes[1:] // The first note states that the command is exact.
	}
	p.Verdict, p.Notes = trial.VerdictPartial, append(reasons, p.Notes...)
	if !hasNewTry {
		p.Verdict, p.Code, p.Applied = trial.VerdictFailed, "", nil
	}
}

func hasTrySince(run *scheduler.DagRun, since tz.Instant) bool {
	for i := range run.Tasks {
		tries := run.Tasks[i].AppendTries(nil)
		if len(tries) > 0 && tries[len(tries)-1].StartedAt >= since {
			return true
		}
	}
	return false
}

// findUnsuccessfulTask returns an instance of run that has failed or cannot start, or nil. A pause does not count.
func findUnsuccessfulTask(explainer explain.DepExplainer, run *scheduler.DagRun) *scheduler.TaskInstance {
	if run.State == scheduler.RunSuccess {
		return nil
	}
	for i := range run.Tasks {
		instance := &run.Tasks[i]
		switch {
		case instance.State == scheduler.TaskFailed,
			run.Failure == scheduler.TimedOut && instance.State == scheduler.TaskSkipped:
			return instance
		case instance.State.IsUnfinished():
			chain := explainer.BuildChain(instance)
			if chain.Status != scheduler.Progressing && chain.Root().Kind != scheduler.DAGPaused {
				return instance
			}
		}
	}
	return nil
}

// explainInstance returns the root of instance's dependency chain or, if it is not blocked, the cause of its state.
func explainInstance(explainer explain.DepExplainer, instance *scheduler.TaskInstance) message.Message {
	chain := explainer.BuildChain(instance)
	if chain.Deps == nil {
		return explainer.ExplainState(instance).Message
	}
	links := explainer.ExplainChain(chain).Links
	return links[len(links)-1].Message
}
