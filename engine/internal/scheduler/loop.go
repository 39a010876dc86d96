package scheduler

import (
	"slices"

	"github.com/dagtime/dagtime/engine/internal/message"
	"github.com/dagtime/dagtime/engine/internal/timetable"
	"github.com/dagtime/dagtime/engine/scenario"
)

// runSchedulerPass executes one iteration of each backfill job and one pass of Airflow's scheduler, then ends the tries
// of zero duration.
func (s *Simulation) runSchedulerPass() {
	for _, job := range s.backfillJobs {
		if !job.hasEnded() {
			job.runIteration()
		}
	}
	if len(s.backfillJobs) > 0 {
		s.backfillJobs = slices.DeleteFunc(s.backfillJobs, (*backfillJob).hasEnded)
	}
	for d := s.findNextDAG(s.changedDAGs, nil); d != nil; d = s.findNextDAG(s.changedDAGs, d) {
		if !d.paused && !d.draining && d.unfinishedBackfill == nil { // finishSchedulerPass needs the others.
			s.changedDAGs.remove(d)
		}
		if d.paused {
			continue
		}
		// These conditions save calls, which are expensive in WASM. Airflow creates one kind of run in one pass.
		hasAssetRun := len(d.assetQueue.queuedAt) > 0 && d.createAssetTriggeredRuns()
		if !hasAssetRun && s.isDue(d.nextRunInfo.End) && d.hasNextRun() {
			d.createDagRun()
		}
		if d.mayStartRuns {
			d.startQueuedRuns()
		}
		if len(d.dirtyRuns) > 0 {
			d.visitDirtyRuns()
		}
	}
	s.enqueueTaskInstances()
	s.finishSchedulerPass()
	s.endTries()
}

// finishSchedulerPass updates the runs of paused DAGs, and completes the backfills and drains without active runs.
func (s *Simulation) finishSchedulerPass() {
	for d := s.findNextDAG(s.changedDAGs, nil); d != nil; d = s.findNextDAG(s.changedDAGs, d) {
		if d.paused {
			s.changedDAGs.remove(d)
			d.visitDirtyRuns()
		}
		if d.unfinishedBackfill != nil && d.unfinishedBackfill.size() == 0 {
			d.unfinishedBackfill = nil
		}
		if d.draining && d.countActiveRuns() == 0 {
			d.pause(PausedByDrain)
		}
	}
}

// createDagRun creates the run of nextRunInfo, which is due.
func (d *dag) createDagRun() {
	s := d.sim
	if d.stalled || d.waitsForAssets() {
		return
	}
	if d.dagVersion.Schedule.Kind == scenario.Continuous && !d.dagVersion.Graph.usesWorkers() {
		s.err = message.NewFieldError("scheduler.continuous_without_tasks", "dag", d.ID).
			WithField(d.formatFieldPath("schedule"))
		return
	}
	if d.store.mayContainDate(d.nextRunInfo.Start) && !d.dagVersion.IsPartitioned() {
		if existingRun, exists := d.store.findRun(d.nextRunInfo.Start); exists {
			d.skipExistingDate(&existingRun)
			return
		}
	}
	if !d.dagVersion.hasValidRunID(d.nextRunInfo.End) {
		d.stalled = true
		d.recordSchedulingError(RunIDRejected, d.nextRunInfo.End)
		return
	}
	d.catchUpInOneSpan()
	d.recordGap(d.nextRunInfo.DataInterval)
	reason := d.classifyReason(d.nextRunInfo.DataInterval)
	if d.dagVersion.Schedule.AssetMode == scenario.AssetAndTime {
		d.assetQueue.consumedAt = d.dequeueAssetEvents()
		if reason != OnTime && truncateToSecond(d.assetQueue.consumedAt) == s.instant {
			reason = AssetReady
		}
	}
	d.addRun(d.dagVersion.newScheduledRun(d.nextRunInfo.DataInterval, reason), d.defaultGroup())
	d.resumesFromManualRun = false
	d.calculateDagRunDateFields(d.nextRunInfo.DataInterval)
}

func (d *dag) classifyReason(interval timetable.DataInterval) Reason {
	kind := d.dagVersion.Schedule.Kind
	switch {
	case truncateToSecond(interval.End) == d.sim.instant || kind == scenario.Continuous:
		return OnTime
	case d.dagVersion.Catchup && kind != scenario.Once:
		return CatchUp
	}
	return Late
}

// skipExistingDate advances nextRunInfo past a logical date that existingRun already has. Airflow logs nothing.
func (d *dag) skipExistingDate(existingRun *DagRun) {
	s, skipped := d.sim, d.nextRunInfo.DataInterval
	s.countIdleSteps(1)
	last := skipped
	switch {
	case d.dagVersion.Schedule.Kind == scenario.Continuous && s.release.ResumesAfterConflictingRun:
		last = existingRun.Interval
	case existingRun.Interval == skipped && existingRun.isAutomated():
		last = d.findSpanEnd(skipped)
	case s.release.ResumesAfterConflictingRun:
		last, d.resumesFromManualRun = existingRun.Interval, d.resumesFromManualRun || !existingRun.isAutomated()
		fallthrough
	default:
		d.recordDuplicateDate(skipped)
	}
	d.calculateDagRunDateFields(last)
	repeatsDate := s.release.ResumesAfterConflictingRun && d.nextRunInfo.Start == skipped.Start
	if d.hasNextRun() && (d.nextRunInfo.End <= skipped.End || repeatsDate) {
		_, d.stalled = d.store.findRun(d.nextRunInfo.Start)
		if d.stalled {
			d.recordSchedulingError(TimetableStalls, d.nextRunInfo.Start)
		}
	}
	s.changed = s.changed || !d.stalled
}
