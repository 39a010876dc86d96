package scheduler

import (
	"slices"
	"sort"
	"strconv"

	"github.com/dagtime/dagtime/engine/internal/timetable"
	"github.com/dagtime/dagtime/engine/internal/tz"
	"github.com/dagtime/dagtime/engine/scenario"
)

// cronsPerStep is the number of cron evaluations that cost about as much as one scheduler iteration.
const cronsPerStep = 4

// dag is the scheduler's mutable state for one DAG.
type dag struct {
	*History
	sim *Simulation
	// index is the DAG's index in Simulation.dags.
	index      uint
	dagVersion *DagVersion
	// restriction is the result of the last parse, at parsedAt.
	restriction timetable.TimeRestriction
	parsedAt    tz.Instant
	nextRunInfo timetable.DagRunInfo
	// atMaxActiveRuns is true while max_active_runs prevents the creation of runs.
	atMaxActiveRuns, paused bool
	// draining is true from a drain event until the DAG is paused or unpaused. No run is scheduled meanwhile.
	draining bool
	// resumesFromManualRun is true if planning has continued from a manual run since the last scheduled run.
	resumesFromManualRun bool
	// stalled is true while the timetable repeatedly returns a run that cannot be created.
	stalled bool
	// needsParse is true if the DAG or its runs have changed since the last parse.
	needsParse bool
	// datesExpireAt is the first instant at which a parse can evaluate a dynamic date differently from the last parse.
	datesExpireAt tz.Instant
	// dueAt and parseTimerAt are the instants of the DAG's last entries in Simulation.dueTimers and parseTimers.
	dueAt, parseTimerAt tz.Instant
	// eventTimes are the instants of the DAG's pending events.
	eventTimes []tz.Instant
	// precomputedUntil is the last instant that a span of on-time runs covers.
	precomputedUntil tz.Instant
	// activatesAt is when the loop starts to schedule the DAG: the scenario's From, or earlier for a warm-up.
	activatesAt  tz.Instant
	pastRunCount int
	manualIDs    map[string]bool
	// waiters are the operators that wait for a run of this DAG, by its logical date.
	waiters    map[tz.Instant][]*operatorTry
	assetQueue assetDagRunQueue
	// scheduleAssets are the distinct identities of the assets in the current schedule.
	scheduleAssets []string
	taskQueues     []*taskQueue

	// groups contains the default group, then one group for each Airflow 3 backfill.
	groups             []*runGroup
	unfinishedBackfill *runGroup
	// backfillBlockedUntil is when Airflow completes the row that a failed backfill command has left.
	backfillBlockedUntil tz.Instant
	backfillJobs         []*backfillJob
	// mayStartRuns is true if a queued run may have become able to start.
	mayStartRuns               bool
	dirtyRuns, dirtyRunsBuffer []*DagRun

	taskIndexByKey map[TaskKey]int
	firstIndexByID map[string]int
	// isIsolated is true in the simulation of a past run. fixedOutcomes, by task index, then replaces the execution of
	// the operators that can skip.
	isIsolated    bool
	fixedOutcomes map[int]tryOutcome
	// slotHolderCount counts the instances that hold a slot.
	slotHolderCount       int
	slotHolderCountByTask []int
	// excludedInQuery is the last queueing query that excluded the DAG. taskExcludedInQuery is the same by task.
	excludedInQuery     int
	taskExcludedInQuery []int
}

func newDAG(sim *Simulation, spec *scenario.DAG) *dag {
	d := &dag{
		History: &History{ID: spec.ID, RunningSince: tz.Unset}, sim: sim, activatesAt: sim.from,
		index: uint(len(sim.dags)), dueAt: tz.MaxInstant, parseTimerAt: tz.MaxInstant, datesExpireAt: tz.MaxInstant,
		needsParse: true, precomputedUntil: tz.Unset, backfillBlockedUntil: tz.Unset, groups: []*runGroup{{}},
		manualIDs: map[string]bool{}, assetQueue: assetDagRunQueue{map[string][]tz.Instant{}, tz.Unset},
		waiters: map[tz.Instant][]*operatorTry{},
	}
	d.indexTasks(spec)
	d.slotHolderCountByTask, d.taskExcludedInQuery = make([]int, len(d.TaskIDs)), make([]int, len(d.TaskIDs))
	d.deployVersion(spec, true)
	return d
}

func (d *dag) formatFieldPath(key string) string {
	return "dags[" + strconv.Itoa(int(d.index)) + "]." + key
}

func (d *dag) deployVersion(spec *scenario.DAG, newTasks bool) {
	dagVersion := newDagVersion(d.sim.Scenario, spec, d.sim.instant)
	if newTasks {
		dagVersion.Graph = d.newGraph(spec.Tasks)
	} else {
		dagVersion.Graph = d.dagVersion.Graph
	}
	d.dagVersion, d.Versions = dagVersion, append(d.Versions, dagVersion)
	d.subscribeToAssets()
	d.markActive()
}

// invalidateRunningRuns marks every running DagRun for rescheduling. Call it after an edit or unpause event.
func (d *dag) invalidateRunningRuns() {
	d.sim.sequence++
	d.mayStartRuns, d.sim.slotsChanged = true, true
	d.markActive()
	for _, group := range d.groups {
		for _, run := range group.running {
			run.invalidateAllDeps()
			d.setRunTimers(run)
			for _, node := range d.dagVersion.Graph.Order {
				if run.TaskStateAt(node.Index, tz.MaxInstant) == TaskUpForRetry {
					d.sim.setTaskTimer(run.Tasks[node.Index].getRetryInstant(node, tz.MaxInstant),
						&run.Tasks[node.Index])
				}
			}
		}
	}
}

// isParseDue reports whether a parse at this instant could change nextRunInfo although no run has changed.
func (d *dag) isParseDue() bool { return d.sim.isDue(d.findNextParse()) }

// findNextParse returns the instant from which isParseDue is true.
func (d *dag) findNextParse() tz.Instant {
	switch {
	case d.atMaxActiveRuns && !d.sim.release.KeepsNextDagRunAtMaxActiveRuns:
	case d.nextRunInfo.RetryAt != 0:
		return tz.Unset
	case d.nextRunInfo.Outcome == timetable.Planned:
		return min(d.datesExpireAt, d.nextRunInfo.End)
	}
	return d.datesExpireAt
}

// parseFile recomputes nextRunInfo from the scheduled or backfill run with the latest logical date.
func (d *dag) parseFile() {
	if d.sim.instant <= d.precomputedUntil {
		return
	}
	d.restriction, d.parsedAt = d.dagVersion.RestrictionAt(d.sim.now), d.sim.now
	d.datesExpireAt = d.dagVersion.findNextDateChange(d.dagVersion.dynamicDates, d.parsedAt)
	if d.sim.isWarmingUp() {
		d.restriction = d.readPastRestriction()
	}
	d.calculateDagRunDateFields(d.store.getLastPlannedInterval(d.dagVersion))
	d.needsParse = false
}

// isEndDateRetryDue reports whether a dynamic end_date changes at this instant, after the initial parse.
func (d *dag) isEndDateRetryDue() bool {
	return d.nextRunInfo.Outcome == timetable.PastEndDate && d.nextRunInfo.RetryAt == d.sim.instant
}

// findEndDateRetry returns the first instant at which a dynamic end_date admits the run after last.
func (d *dag) findEndDateRetry(last timetable.DataInterval) tz.Instant {
	r, first := d.restriction, max(d.sim.instant, d.sim.from)
	return first + secondsToDuration(sort.Search(int((d.sim.Scenario.Until-first)/tz.Second)+1, func(offset int) bool {
		r.Latest = d.dagVersion.RestrictionAt(first + secondsToDuration(offset)).Latest
		return d.dagVersion.Timetable.NextDagRunInfo(last, r).Outcome != timetable.PastEndDate
	}))
}

// calculateDagRunDateFields updates atMaxActiveRuns and sets nextRunInfo to the run after last.
func (d *dag) calculateDagRunDateFields(last timetable.DataInterval) {
	d.atMaxActiveRuns, d.stalled, d.needsParse = d.hasMaxActiveRuns(), false, true
	d.markActive()
	if d.atMaxActiveRuns && !d.sim.release.KeepsNextDagRunAtMaxActiveRuns {
		return
	}
	d.sim.countIdleSteps(len(d.dagVersion.Schedule.Crons) / cronsPerStep)
	d.restriction.Now = d.sim.now
	d.nextRunInfo = d.dagVersion.Timetable.NextDagRunInfo(last, d.restriction)
	if d.nextRunInfo.Outcome == timetable.PastEndDate && slices.ContainsFunc(d.dagVersion.endDates, isDynamicDate) {
		d.nextRunInfo.RetryAt = d.findEndDateRetry(last)
	}
	if d.nextRunInfo.Outcome == timetable.Raises {
		d.recordSchedulingError(TimetableRaises, tz.Unset)
	}
}

func (d *dag) hasNextRun() bool {
	return !d.paused && !d.draining && !d.atMaxActiveRuns && d.nextRunInfo.Outcome == timetable.Planned
}

// findNextInstant returns the next instant at which nextRunInfo is due or can change.
func (d *dag) findNextInstant() tz.Instant {
	s, next := d.sim, tz.MaxInstant
	switch {
	case d.paused:
		return s.minFutureInstant(next, d.activatesAt)
	case d.atMaxActiveRuns, d.draining:
	case d.stalled && (d.dagVersion.Schedule.Kind == scenario.Continuous || d.dagVersion.IsPartitioned()):
	case d.stalled && !d.restriction.Catchup: // nextRunInfo depends on the current time.
		next = tz.Floor(s.instant, tz.Minute) + tz.Minute
	case d.nextRunInfo.Outcome == timetable.Planned:
		next = s.minFutureInstant(next, d.nextRunInfo.End)
	case d.nextRunInfo.RetryAt != 0:
		next = s.minFutureInstant(next, d.nextRunInfo.RetryAt)
	}
	return next
}

func (d *dag) recordSchedulingError(kind SchedulingErrorKind, date tz.Instant) {
	if last := len(d.SchedulingErrors) - 1; last < 0 || d.SchedulingErrors[last].Kind != kind ||
		d.store.lastCreatedAt > d.SchedulingErrors[last].At {
		d.SchedulingErrors = append(d.SchedulingErrors, SchedulingError{kind, d.sim.instant, date})
	}
}

// finalizeHistory completes d.History at the end of the simulation.
func (d *dag) finalizeHistory() {
	d.NextRunInfo, d.AtMaxActiveRuns = d.nextRunInfo, d.atMaxActiveRuns
	if !d.paused && !d.draining && !d.atMaxActiveRuns && !d.stalled {
		next := timetable.DataInterval{Start: tz.MaxInstant, End: d.sim.Scenario.Until + 1}
		if d.nextRunInfo.Outcome == timetable.Planned {
			next = timetable.DataInterval{Start: d.nextRunInfo.Start, End: min(next.End, d.nextRunInfo.End)}
		}
		d.recordGap(next)
	}
	for _, job := range d.backfillJobs {
		if !job.hasEnded() {
			if job.batch == nil { // The job is still polling for a free run slot.
				job.claimedAt, job.claimSequence = truncateToSecond(d.sim.Scenario.Until), d.sim.sequence
			}
			job.setUnclaimedStartDates()
		}
	}
	d.Runs = mergeRuns(d.store.listed, d.store.spans)
	if d.IsAlreadyRunning() {
		d.FirstIndex = d.Runs.Search(d.sim.from)
	}
}
