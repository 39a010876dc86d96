package scheduler

import (
	"slices"

	"github.com/dagtime/dagtime/engine/internal/tz"
)

// ChainStatus is the state of the root of a Chain.
type ChainStatus uint8

// The values of ChainStatus.
const (
	// Progressing means that the root is running or waits only for an instant, or that a sensor will time out.
	Progressing ChainStatus = iota
	// Blocked means that the root cannot change without user action.
	Blocked
	// Deadlock means that the last Blocker occurs earlier in the chain.
	Deadlock
)

// Chain is the transitive unmet dependencies of an instance: each Blocker is the Instance of the next.
type Chain struct {
	Deps   []DepStatus
	Status ChainStatus
}

// Root returns the last dependency. Deps must not be empty.
func (c Chain) Root() DepStatus { return c.Deps[len(c.Deps)-1] }

// BuildChain follows the unmet dependencies of ti. It prefers the shortest path to a progressing instance, so any other
// Status means that no blocker of ti can progress.
func (snap *Snapshot) BuildChain(ti *TaskInstance) Chain {
	if statuses := snap.findPathToProgress(ti); statuses != nil {
		return Chain{statuses, Progressing}
	}
	var statuses []DepStatus
	for seen := map[*TaskInstance]bool{}; !seen[ti]; {
		status := snap.FailedDepStatus(ti)
		if status.Kind == "" && statuses == nil {
			return Chain{}
		}
		if status.Kind != "" {
			seen[ti], statuses = true, append(statuses, status)
		}
		ti = status.Blocker
		if ti != nil {
			continue
		}
		if slices.ContainsFunc(statuses, snap.hasDeadline) {
			return Chain{statuses, Progressing}
		}
		return Chain{statuses, Blocked}
	}
	return Chain{statuses, Deadlock}
}

// findPathToProgress searches breadth first from start for a progressing instance. It returns nil if there is none.
func (snap *Snapshot) findPathToProgress(start *TaskInstance) []DepStatus {
	reachedBy, expanded := map[*TaskInstance]DepStatus{start: {}}, map[*runGroup]bool{}
	for queue := []*TaskInstance{start}; len(queue) > 0; queue = queue[1:] {
		ti := queue[0]
		status := snap.FailedDepStatus(ti)
		if ti.StateAt(snap.At) == TaskRunning && status.Kind == "" || status.isTransient() {
			var statuses []DepStatus
			if status.Kind != "" {
				statuses = append(statuses, status)
			}
			for ; ti != start; ti = reachedBy[ti].Instance {
				statuses = append(statuses, reachedBy[ti])
			}
			slices.Reverse(statuses)
			return statuses
		}
		for _, blocker := range snap.listBlockers(status, expanded) {
			if _, reached := reachedBy[blocker]; !reached {
				if status.isSlotLimit() {
					status = snap.addSlotHolder(DepStatus{Kind: status.Kind, Instance: ti, Limit: status.Limit}, ti,
						func(other *TaskInstance) bool { return other == blocker })
				}
				status.BlockingRun, status.Blocker = blocker.run, blocker
				reachedBy[blocker], queue = status, append(queue, blocker)
			}
		}
	}
	return nil
}

// isTransient reports whether the dependency will be met without a change to another instance.
func (d DepStatus) isTransient() bool {
	return d.Kind == FutureLogicalDate || d.Kind == RetryDelay || d.Kind == BackfillBatch || d.Kind.isOperatorTimer() ||
		d.Kind == MaxActiveRuns && d.Blocker == nil && d.BlockingRun != nil
}

// listBlockers returns the instances whose progress can resolve status. expanded records the run groups already listed.
func (snap *Snapshot) listBlockers(status DepStatus, expanded map[*runGroup]bool) (instances []*TaskInstance) {
	if status.Blocker == nil {
		return nil
	}
	instances = append(instances, status.Blocker)
	add := func(run *DagRun, nodes []*Node) {
		for _, node := range nodes {
			if run.TaskStateAt(node.Index, snap.At).IsUnfinished() {
				instances = append(instances, &run.Tasks[node.Index])
			}
		}
	}
	run := status.Instance.run
	if status.isSlotLimit() {
		instances = append(instances, snap.listOtherHolders(status)...)
	}
	if status.Kind == AwaitsRun {
		add(status.BlockingRun, status.Target.VersionAt(snap.At).Graph.Order)
	}
	if status.Kind == UpstreamTask {
		add(run, snap.FindNode(status.Instance).Parents)
	}
	if group := snap.findRunGroup(run); status.Kind == MaxActiveRuns && !expanded[group] {
		expanded[group] = true
		for _, other := range snap.runningRuns {
			if snap.findRunGroup(other) == group {
				add(other, run.dag.VersionAt(snap.At).Graph.Order)
			}
		}
	}
	return instances
}

// FindFailureOrigin returns the failed instance that made ti upstream_failed, or ti if there is none.
func (snap *Snapshot) FindFailureOrigin(ti *TaskInstance) *TaskInstance {
	for current := ti; current.StateAt(snap.At) == TaskUpstreamFailed && snap.FindNode(current) != nil; {
		parents := snap.FindNode(current).Parents
		failedIndex := slices.IndexFunc(parents, func(parent *Node) bool {
			return ti.run.TaskStateAt(parent.Index, snap.At).IsFailedState()
		})
		if failedIndex < 0 {
			break
		}
		current = &ti.run.Tasks[parents[failedIndex].Index]
		if current.StateAt(snap.At) == TaskFailed {
			return current
		}
	}
	return ti
}

// FindTimeoutInstant returns the instant at which dagrun_timeout ends a running run, or tz.MaxInstant.
func (snap *Snapshot) FindTimeoutInstant(run *DagRun) tz.Instant {
	attempt, timeout := run.AttemptAt(snap.At), run.dag.VersionAt(snap.At).timeout
	if attempt.State != RunRunning || timeout == 0 || snap.isInBackfillJob(run) || run.dag.IsPausedAt(snap.At) {
		return tz.MaxInstant
	}
	return attempt.StartedAt + timeout
}

// maxDeadlockSearches bounds the deadlock searches, because each may visit every unfinished instance.
const maxDeadlockSearches = 8

// FindBlockedChain returns a deadlock in h or else the earliest Blocked chain, ignoring pauses. Deps is empty if there
// is neither.
func (snap *Snapshot) FindBlockedChain(h *History) (found Chain) {
	searchesLeft := maxDeadlockSearches
	for _, run := range h.store.listed {
		attempt := run.AttemptAt(snap.At)
		if !attempt.IsActive() || attempt.State == RunQueued && snap.checkRunDeps(run).Kind != BackfillJobEnded {
			continue
		}
		for i := range run.Tasks {
			switch status := snap.FailedDepStatus(&run.Tasks[i]); {
			case status.Kind == "" || status.Kind == DAGPaused || status.isTransient():
			case status.Blocker == nil || !status.BlockingRun.AttemptAt(snap.At).IsActive() ||
				!status.Blocker.StateAt(snap.At).IsUnfinished():
				if found.Deps != nil {
					continue
				}
				if chain := snap.BuildChain(status.Instance); chain.Status == Blocked {
					found = chain
				}
			// Cycles include a queued run.
			case searchesLeft > 0 && status.BlockingRun.AttemptAt(snap.At).State == RunQueued:
				searchesLeft--
				if chain := snap.BuildChain(status.Instance); chain.Status == Deadlock {
					return chain
				}
			}
		}
	}
	return found
}
