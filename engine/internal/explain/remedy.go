package explain

import (
	"github.com/dagtime/dagtime/engine/internal/message"
	"github.com/dagtime/dagtime/engine/internal/scheduler"
	"github.com/dagtime/dagtime/engine/internal/tz"
	"github.com/dagtime/dagtime/engine/scenario"
)

// Remedy is a candidate action to unblock an instance. UnblocksInstance verifies it against a simulation.
type Remedy struct {
	Description message.Message
	// Action is applied to Target or to its DAG. An edit sets max_active_runs to Limit. If Action is empty, Target's
	// pool gets Limit slots.
	Action scenario.Action
	Target *scheduler.TaskInstance
	Limit  int
	// BlockedInstance is the instance that the remedy should unblock.
	BlockedInstance *scheduler.TaskInstance
}

// ListRemedies returns the candidate remedies for a Deadlock or Blocked chain, least invasive first.
func (e DepExplainer) ListRemedies(chain scheduler.Chain) (remedies []Remedy) {
	if chain.Status == scheduler.Progressing {
		return nil
	}
	root := chain.Root()
	waiter := root.Instance
	add := func(id string, action scenario.Action, target *scheduler.TaskInstance, limit int) {
		description := message.New(id, "instance", e.FormatInstance(target), "limit", limit,
			"pool", target.NodeAt(e.At).Pool().Name, "count", limit)
		remedies = append(remedies, Remedy{description, action, target, limit, waiter})
	}
	switch {
	case chain.Status == scheduler.Deadlock:
		for i, status := range chain.Deps {
			// The last status of this kind is in the cycle. So is the status that it blocks: the previous one, or the
			// root.
			if status.Kind == scheduler.MaxActiveRuns {
				remedies, waiter = nil, root.Instance
				if root.Blocker != status.Instance && i > 0 {
					waiter = chain.Deps[i-1].Instance
				}
				add("wait.remedy.raise_limit", scenario.Edit, status.Instance, status.Limit+1)
				add("wait.remedy.mark_success", scenario.MarkSuccess, status.Instance, 0)
			}
		}
	case root.Blocker != nil:
		add("wait.remedy.clear", scenario.Clear, e.FindFailureOrigin(root.Blocker), 0)
		add("wait.remedy.mark_success", scenario.MarkSuccess, e.FindFailureOrigin(root.Blocker), 0)
	case root.Kind == scheduler.DAGPaused:
		add("wait.remedy.unpause", scenario.Unpause, waiter, 0)
	case root.Kind == scheduler.PoolMissing, root.Kind == scheduler.PoolTooSmall:
		add("wait.remedy.pool", "", waiter, max(waiter.NodeAt(e.At).PoolSlots, 1))
	case root.Kind == scheduler.BackfillJobEnded:
		add("wait.remedy.backfill", scenario.Backfill, waiter, 0)
	case root.Kind == scheduler.RunEnded:
		add("wait.remedy.clear", scenario.Clear, waiter, 0)
	default:
		add("wait.remedy.mark_success", scenario.MarkSuccess, waiter, 0)
	}
	return remedies
}

// UnblocksInstance reports whether BlockedInstance starts or succeeds in variant at or after since. A pool size applies
// to the whole simulation, so since is then ignored.
func (r Remedy) UnblocksInstance(variant *scheduler.Simulation, since tz.Instant) bool {
	id, _ := r.BlockedInstance.Run().ID()
	for _, history := range variant.DAGs {
		if history.ID != r.BlockedInstance.History().ID {
			continue
		}
		for _, run := range history.ListRunsWithTasks() {
			if other, _ := run.ID(); other != id || len(run.Tasks) <= r.BlockedInstance.Node.Index {
				continue
			}
			for _, change := range run.Tasks[r.BlockedInstance.Node.Index].ListChanges() {
				if (change.At >= since || r.Action == "") &&
					(change.To == scheduler.TaskRunning || change.To == scheduler.TaskSuccess) {
					return true
				}
			}
		}
	}
	return false
}
