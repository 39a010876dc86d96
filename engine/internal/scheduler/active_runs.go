package scheduler

import (
	"cmp"
	"slices"

	"github.com/dagtime/dagtime/engine/internal/tz"
)

// runGroup contains the active runs that share one max_active_runs: the DAG's own, or those of one Airflow 3 backfill.
type runGroup struct {
	// queued is sorted by compareQueueOrder.
	queued, running []*DagRun
	// maxActiveRuns is set only for a backfill.
	maxActiveRuns int
}

func (g *runGroup) size() int { return len(g.queued) + len(g.running) }

func (d *dag) countActiveRuns() (count int) {
	for _, group := range d.groups {
		count += group.size()
	}
	return count
}

func (d *dag) defaultGroup() *runGroup { return d.groups[0] }

func (d *dag) hasMaxActiveRuns() bool {
	return d.defaultGroup().size() >= d.dagVersion.MaxActiveRuns && !d.ignoresMaxActiveRuns()
}

// addRun stores run in group, in the queued state.
func (d *dag) addRun(run DagRun, group *runGroup) *DagRun {
	s := d.sim
	run.CreatedAt, run.QueuedAt, run.group = s.instant, s.instant, group
	if s.isWarmingUp() {
		run.isPast = true
		d.pastRunCount++
	}
	d.registerRun(&run)
	d.createTaskInstances(&run)
	d.setRunState(&run, RunQueued)
	d.invalidateNextRuns(&run)
	return &run
}

// registerRun inserts run into the run store and into Simulation.runs.
func (d *dag) registerRun(run *DagRun) {
	s := d.sim
	run.dag, run.verifiedVersion, run.index = d, run.Version, int32(len(s.runs))
	d.store.insertRun(run)
	s.runs = append(s.runs, run)
	s.checkSizeLimits()
}

// invalidateNextRuns invalidates the dependencies of the runs whose previous run is now run.
func (d *dag) invalidateNextRuns(run *DagRun) {
	if d.dagVersion.Graph.dependsOnPast {
		for _, next := range d.store.listNextRuns(run) {
			next.invalidateAllDeps()
		}
	}
}

// loadMutableRun returns the listed run with the logical date, extracting it from its span if necessary, or nil.
func (d *dag) loadMutableRun(date tz.Instant) *DagRun {
	if run := d.store.findListed(date); run != nil {
		return run
	}
	run := d.store.extractFromSpan(date)
	if run == nil {
		return nil
	}
	if run.prototype != nil {
		d.past.materializeForChange(run)
	}
	run.group = d.defaultGroup()
	d.registerRun(run)
	return run
}

func (d *dag) setRunState(run *DagRun, state RunState) {
	s, group := d.sim, run.group
	s.sequence++
	s.changed, s.runsChanged, s.slotsChanged, d.mayStartRuns, d.needsParse = true, true, true, true, true
	d.markActive()
	switch run.State {
	case RunQueued:
		group.queued = removeRun(group.queued, run)
	case RunRunning:
		group.running = removeRun(group.running, run)
	case RunSuccess, RunFailed:
		run.previousAttempts = append(run.previousAttempts, run.RunAttempt)
		run.RunAttempt = RunAttempt{QueuedAt: s.instant, StartedAt: tz.Unset, EndedAt: tz.Unset}
	}
	run.State, run.changeSequence = state, s.sequence
	switch state {
	case RunQueued:
		index, _ := slices.BinarySearchFunc(group.queued, run, s.compareQueueOrder)
		group.queued = slices.Insert(group.queued, index, run)
	case RunRunning:
		run.StartedAt, run.startSequence, group.running = s.instant, s.sequence, append(group.running, run)
		run.invalidateAllDeps()
	case RunSuccess, RunFailed:
		run.EndedAt, run.endSequence = s.instant, s.sequence
	}
	d.setRunTimers(run)
	if len(d.waiters) > 0 {
		d.notifyWaiters(run.LogicalDate, "")
	}
	if run.Failure == LeafFailed {
		d.pauseAfterFailures()
	}
}

func (d *dag) setRunTimers(run *DagRun) {
	if run.IsActive() {
		d.sim.setRunTimer(run.LogicalDate, run)
		d.sim.setRunTimer(run.RunAfter, run)
	}
	if run.State == RunRunning && d.dagVersion.timeout > 0 {
		d.sim.setRunTimer(run.StartedAt+d.dagVersion.timeout, run)
	}
}

// removeRun removes run from runs. Removing the first element, the usual case, takes constant time.
func removeRun(runs []*DagRun, run *DagRun) []*DagRun {
	index := slices.Index(runs, run)
	if index == 0 && len(runs) > 1 {
		return runs[1:]
	}
	return slices.Delete(runs, index, index+1)
}

// startQueuedRuns starts the queued runs of each group, up to its max_active_runs.
func (d *dag) startQueuedRuns() {
	s := d.sim
	for i := 0; i < len(d.groups) && d.mayStartRuns; i++ {
		group := d.groups[i]
		limit := d.getMaxActiveRuns(group, d.dagVersion)
		if d.ignoresMaxActiveRuns() {
			limit = unlimited
		}
		for index := 0; index < len(group.queued) && len(group.running) < limit; {
			switch run := group.queued[index]; {
			case s.belongsToBackfillJob(run), s.release.RunAfterOrdersRuns && !s.isDue(run.RunAfter):
				index++
			case !s.release.RunAfterOrdersRuns && !s.isDue(run.LogicalDate):
				index = len(group.queued)
			default:
				d.setRunState(run, RunRunning)
			}
		}
	}
	d.mayStartRuns = false
}

func (d *dag) getMaxActiveRuns(group *runGroup, dagVersion *DagVersion) int {
	if group == d.defaultGroup() {
		return dagVersion.MaxActiveRuns
	}
	return group.maxActiveRuns
}

func (s *Simulation) compareRuns(a, b *DagRun) int {
	if s.release.RunAfterOrdersRuns {
		return cmp.Compare(a.RunAfter, b.RunAfter)
	}
	return cmp.Compare(a.LogicalDate, b.LogicalDate)
}

func (s *Simulation) compareQueueOrder(a, b *DagRun) int {
	return cmp.Or(cmp.Compare(a.ordinal, b.ordinal), s.compareRuns(a, b), cmp.Compare(a.index, b.index))
}
