package findings

import (
	"slices"

	"github.com/dagtime/dagtime/engine/internal/explain"
	"github.com/dagtime/dagtime/engine/internal/message"
	"github.com/dagtime/dagtime/engine/internal/scheduler"
	"github.com/dagtime/dagtime/engine/internal/tz"
	"github.com/dagtime/dagtime/engine/scenario"
)

// maxChains limits the queued runs whose dependency chains are followed. The scheduler starts the oldest run first, so
// a cycle includes an early one.
const maxChains = 10

// newDepExplainer returns the explainer of the dependencies that are unmet at t.
func (rc *ruleContext) newDepExplainer(t tz.Instant) explain.DepExplainer {
	runNames := explain.NewRunNames(rc.History, rc.displayZone)
	return explain.DepExplainer{
		Snapshot: rc.sim.SnapshotAt(t),
		Current:  runNames,
		GetRunNames: func(h *scheduler.History) *explain.RunNames {
			if h == rc.History {
				return runNames
			}
			return explain.NewRunNames(h, rc.displayZone)
		},
	}
}

// checkDeadlock searches the dependency chains of queued runs for a cycle. Every other dependency points to something
// earlier, so each cycle includes a queued run.
func checkDeadlock(rc *ruleContext) *Finding {
	queued := slices.DeleteFunc(
		slices.Clone(rc.ListRunsWithTasks()),
		func(run *scheduler.DagRun) bool { return run.State != scheduler.RunQueued },
	)
	if len(queued) == 0 {
		return nil
	}
	explainer := rc.newDepExplainer(rc.scenario.Until)
	for _, run := range queued[:min(len(queued), maxChains)] {
		taskIndex := slices.IndexFunc(
			run.Tasks, func(ti scheduler.TaskInstance) bool { return ti.StateAt(explainer.At).IsUnfinished() },
		)
		if taskIndex < 0 {
			continue
		}
		chain := explainer.BuildChain(&run.Tasks[taskIndex])
		timesOut := func(status scheduler.DepStatus) bool {
			return explainer.FindTimeoutInstant(status.Instance.Run()) != tz.MaxInstant
		}
		if chain.Status == scheduler.Deadlock && !slices.ContainsFunc(chain.Deps, timesOut) {
			return rc.describeDeadlock(explainer, chain)
		}
	}
	return nil
}

func (rc *ruleContext) describeDeadlock(explainer explain.DepExplainer, chain scheduler.Chain) *Finding {
	since := tz.Unset
	for _, status := range chain.Deps {
		since = max(since, status.Instance.Run().QueuedAt, status.Instance.Run().StartedAt)
	}
	f := newFinding(Error, message.New("findings.deadlock.title", "when", rc.describeInstant(since)))
	for _, link := range explainer.ExplainChain(chain).Links {
		f.addDetail(link.Message)
	}
	// A higher limit from the start would only admit more blocking runs, so raise it after the cycle has formed.
	raiseLimit := func(newLimit int) remedy {
		return remedy{
			label: message.New("findings.fix.raise_max_active_runs", "count", newLimit),
			apply: func(s *scenario.Scenario) {
				rc.appendEditEvent(
					s, max(since, rc.VersionAt(s.Until).DeployedAt),
					func(dag *scenario.DAG) { dag.MaxActiveRuns = &newLimit }, "max_active_runs",
				)
			},
		}
	}
	limit := chain.Deps[0].Limit
	return f.setRemedies(raiseLimit(limit+1), raiseLimit(limit+scenario.DefaultMaxActiveRuns))
}
