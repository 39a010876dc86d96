package scheduler

import (
	"slices"

	"github.com/dagtime/dagtime/engine/internal/tz"
)

// Snapshot is the state of a finished simulation at one instant. It evaluates the same taskDeps as the loop.
type Snapshot struct {
	At tz.Instant
	// SlotHolders are the instances that are queued or running.
	SlotHolders []*TaskInstance

	// deferred are the deferred instances, if Release.DeferredCountsPerTask.
	deferred    []*TaskInstance
	sim         *Simulation
	runningRuns []*DagRun
	// maxActiveRunsCache caches findBlockingRun, whose result is the same for all queued runs of a group.
	maxActiveRunsCache map[*runGroup]DepStatus
}

// SnapshotAt returns the state of the simulation at t.
func (s *Simulation) SnapshotAt(t tz.Instant) *Snapshot {
	snap := &Snapshot{At: t, sim: s, maxActiveRunsCache: map[*runGroup]DepStatus{}}
	for _, d := range s.dags {
		for _, run := range d.store.listed {
			attempt := run.AttemptAt(t)
			if attempt.State == RunRunning {
				snap.runningRuns = append(snap.runningRuns, run)
			}
			// A deadlocked run ends while its tries are still running.
			for i := 0; i < len(run.Tasks) && (attempt.IsActive() || attempt.Failure == Deadlocked); i++ {
				if state := run.Tasks[i].StateAt(t); state.holdsSlot() {
					snap.SlotHolders = append(snap.SlotHolders, &run.Tasks[i])
				} else if state == TaskDeferred && s.release.DeferredCountsPerTask {
					snap.deferred = append(snap.deferred, &run.Tasks[i])
				}
			}
		}
	}
	return snap
}

// FailedDepStatus returns the first unmet dependency of ti, or the zero DepStatus if ti is not waiting.
func (snap *Snapshot) FailedDepStatus(ti *TaskInstance) DepStatus {
	state := ti.StateAt(snap.At)
	// The scheduler must process a run for its rescheduled sensors to poke.
	if state == TaskRunning || state == TaskDeferred ||
		state == TaskUpForReschedule && snap.checkRunDeps(ti.run).Kind == "" {
		return snap.checkOperator(ti)
	}
	if !state.IsUnfinished() {
		return DepStatus{}
	}
	status := snap.checkRunDeps(ti.run)
	switch {
	case status.Kind != "":
	case snap.isInBackfillJob(ti.run):
		status = snap.checkDeps(ti, stageBackfill)
	case state.isSchedulable():
		status = snap.checkDeps(ti, stageSchedule)
	}
	if status.Kind == "" && state != TaskQueued {
		status = snap.checkDeps(ti, stageQueue)
	}
	if status.Kind == "" {
		status = snap.findExecutorLimit(ti)
	}
	status.Instance = ti
	return status
}

// FindNode returns the task of ti in the DAG version at snap.At, or nil if that version lacks it.
func (snap *Snapshot) FindNode(ti *TaskInstance) *Node {
	return ti.run.dag.VersionAt(snap.At).Graph.Nodes[ti.Node.Index]
}

func (snap *Snapshot) isInBackfillJob(run *DagRun) bool {
	return snap.sim.belongsToBackfillJob(run) && run.TypeAt(snap.At) == Backfill
}

// ignoresPast reports whether an active backfill job ignores depends_on_past for run.
func (snap *Snapshot) ignoresPast(run *DagRun) bool {
	return snap.isInBackfillJob(run) && slices.ContainsFunc(run.dag.backfillJobs, func(job *backfillJob) bool {
		return job.isActiveAt(snap.At) && job.ignoresPast(run)
	})
}

// checkRunDeps returns the reason why the loop does not process the task instances of run.
func (snap *Snapshot) checkRunDeps(run *DagRun) DepStatus {
	d, attempt := run.dag, run.AttemptAt(snap.At)
	covers := func(job *backfillJob) bool {
		return job.isActiveAt(snap.At) && job.options.StartDate <= run.LogicalDate &&
			run.LogicalDate <= job.options.EndDate
	}
	switch isInJob := snap.isInBackfillJob(run); {
	case !attempt.IsActive():
		return DepStatus{Kind: RunEnded}
	case isInJob && !slices.ContainsFunc(d.backfillJobs, covers):
		return DepStatus{Kind: BackfillJobEnded}
	case !isInJob && d.IsPausedAt(snap.At):
		return DepStatus{Kind: DAGPaused}
	case truncateToSecond(run.LogicalDate) > snap.At &&
		(attempt.State == RunRunning || !snap.sim.release.RunAfterOrdersRuns):
		return DepStatus{Kind: FutureLogicalDate, Until: run.LogicalDate}
	case attempt.State == RunRunning:
		return DepStatus{}
	case isInJob:
		return DepStatus{Kind: BackfillBatch}
	}
	return snap.findBlockingRun(d, snap.findRunGroup(run))
}

func (snap *Snapshot) findRunGroup(run *DagRun) *runGroup {
	if run.TypeAt(snap.At) != Backfill {
		return run.dag.defaultGroup()
	}
	return run.group
}

// CheckMaxActiveRuns returns the blocking run if max_active_runs prevents the creation of runs for h, and otherwise the
// zero DepStatus.
func (snap *Snapshot) CheckMaxActiveRuns(h *History) DepStatus {
	d, active := snap.sim.dagsByID[h.ID], 0
	for _, run := range d.store.listed {
		if run.AttemptAt(snap.At).IsActive() && snap.findRunGroup(run) == d.defaultGroup() {
			active++
		}
	}
	if active < d.VersionAt(snap.At).MaxActiveRuns {
		return DepStatus{}
	}
	return snap.findBlockingRun(d, d.defaultGroup())
}

// findBlockingRun returns the running run of group that has the unfinished instance with the most advanced state.
func (snap *Snapshot) findBlockingRun(d *dag, group *runGroup) DepStatus {
	if status, known := snap.maxActiveRunsCache[group]; known {
		return status
	}
	status := DepStatus{Kind: MaxActiveRuns, Limit: d.getMaxActiveRuns(group, d.VersionAt(snap.At))}
	maxState := TaskAbsent
	for _, run := range snap.runningRuns {
		if run.dag != d || snap.findRunGroup(run) != group {
			continue
		}
		if status.BlockingRun == nil {
			status.BlockingRun = run
		}
		for _, node := range d.VersionAt(snap.At).Graph.Order {
			if state := run.TaskStateAt(node.Index, snap.At); state.IsUnfinished() && state > maxState {
				status.BlockingRun, status.Blocker, maxState = run, &run.Tasks[node.Index], state
			}
		}
	}
	snap.maxActiveRunsCache[group] = status
	return status
}
