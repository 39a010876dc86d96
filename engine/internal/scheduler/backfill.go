package scheduler

import (
	"slices"

	"github.com/dagtime/dagtime/engine/internal/message"
	"github.com/dagtime/dagtime/engine/internal/timetable"
	"github.com/dagtime/dagtime/engine/internal/tz"
	"github.com/dagtime/dagtime/engine/scenario"
)

// orphanedBackfillTimeout is the age at which Airflow completes a backfill that has created no run.
const orphanedBackfillTimeout = 2 * tz.Minute

// ListBackfillIntervals returns the intervals of a backfill between the logical dates from and to, ignoring the DAG's
// start_date, end_date and catchup. It returns at most MaxBackfillRuns + 1.
func (d *DagVersion) ListBackfillIntervals(from, to, now tz.Instant) (intervals []timetable.DataInterval) {
	if d.IsPartitioned() && d.Scenario.Airflow.BackfillsByPartitionDate {
		from, to = d.partitioned.LocalizeBound(from), d.partitioned.LocalizeBound(to)
	}
	r, last := timetable.TimeRestriction{Earliest: from, Latest: to, Catchup: true, Now: now}, timetable.None
	for len(intervals) <= MaxBackfillRuns {
		info := d.Timetable.NextDagRunInfo(last, r)
		if info.Outcome != timetable.Planned || info.End <= last.End {
			break
		}
		last, intervals = info.DataInterval, append(intervals, info.DataInterval)
	}
	return intervals
}

func (d *dag) startBackfill(event pendingEvent) message.Message {
	s, options := d.sim, &event.Backfill
	if flag := findUnsupportedFlag(options, s.release); flag != "" {
		return message.New("scheduler.backfill_flag", "flag", flag, "version", s.release.Name)
	}
	intervals := d.dagVersion.ListBackfillIntervals(options.StartDate, options.EndDate, s.now)
	s.backfillDateCount += len(intervals)
	if s.backfillDateCount > MaxBackfillRuns {
		s.err = message.NewFieldError("scheduler.backfill_too_long", "limit", MaxBackfillRuns).
			WithField(event.formatFieldPath("end_date"))
		return message.Message{}
	}
	start := d.startBackfillJob
	if s.release.SchedulerRunsBackfills {
		start = d.queueBackfill
	}
	if s.release.SchedulerRunsBackfills && !d.dagVersion.IsPartitioned() {
		intervals = slices.DeleteFunc(intervals, func(i timetable.DataInterval) bool { return !s.isDue(i.End) })
	}
	summary := newBackfillSummary(event.index, len(intervals))
	rejection := start(options, intervals, summary)
	if rejection.IsZero() {
		s.Backfills = append(s.Backfills, summary)
	}
	return rejection
}

// findUnsupportedFlag returns a flag set in options that the backfill command of release lacks, or "".
func findUnsupportedFlag(options *scenario.BackfillOptions, release *scenario.Release) string {
	switch queued := release.SchedulerRunsBackfills; {
	case queued && options.ResetDagruns:
		return "--reset-dagruns"
	case queued && options.RerunFailedTasks:
		return "--rerun-failed-tasks"
	case !queued && options.Reprocess != "":
		return "--reprocess-behavior"
	case !queued && options.MaxActiveRuns != nil:
		return "--max-active-runs"
	}
	return ""
}

func (d *dag) newBackfillRun(interval timetable.DataInterval) DagRun {
	run := d.dagVersion.newScheduledRun(interval, Backfilled)
	run.Type, run.idType, run.idDate, run.backfilledAt = Backfill, Backfill, interval.Start, d.sim.instant
	if d.sim.release.RunAfterOrdersRuns {
		run.idDate = interval.End
	}
	if run.partitioned != nil && d.sim.release.BackfillsByPartitionDate {
		run.partitionDate = interval.End // A backfill ignores run_offset.
	}
	return run
}

// convertToBackfill sets the type of run to Backfill. The run keeps its id, and its Reason unless it is rerun.
func (d *dag) convertToBackfill(run *DagRun) {
	if run.Type != Backfill {
		run.Type, run.backfilledAt = Backfill, d.sim.instant
	}
	d.needsParse, run.isModified = true, true
	d.store.updateLatest(run)
	d.invalidateNextRuns(run)
}

// queueBackfill implements Airflow 3's backfill, which only queues runs.
func (d *dag) queueBackfill(
	options *scenario.BackfillOptions, intervals []timetable.DataInterval, summary *BackfillSummary,
) message.Message {
	rejection := d.checkBackfill(options)
	switch {
	case !rejection.IsZero():
		return rejection
	case len(intervals) == 0:
		if d.sim.release.EmptyBackfillBlocksOthers {
			d.backfillBlockedUntil = d.sim.instant + orphanedBackfillTimeout
		}
		return message.New("scheduler.backfill_empty")
	case !d.dagVersion.hasValidRunID(intervals[0].End):
		d.backfillBlockedUntil = d.sim.instant + orphanedBackfillTimeout
		return message.New("releases.partition_run_id")
	}
	group := &runGroup{maxActiveRuns: scenario.ValueOr(options.MaxActiveRuns, scenario.DefaultBackfillMaxActiveRuns)}
	d.groups, d.unfinishedBackfill = append(d.groups, group), group
	if options.RunBackwards {
		slices.Reverse(intervals)
	}
	isReprocessed := func(existing *DagRun) bool {
		return options.Reprocess == scenario.ReprocessCompleted && !existing.IsActive() ||
			options.Reprocess == scenario.ReprocessFailed && existing.State == RunFailed
	}
	if d.dagVersion.IsPartitioned() {
		d.queuePartitions(intervals, isReprocessed, group, summary)
		return message.Message{}
	}
	for ordinal, interval := range intervals {
		existing, exists := d.store.findRun(interval.Start)
		switch {
		case d.sim.err != nil:
		case !exists:
			run := d.newBackfillRun(interval)
			run.ordinal, run.isFirstInBackfill = ordinal, ordinal == 0
			summary.recordCreated(d.addRun(run, group))
		case isReprocessed(&existing):
			run := d.loadMutableRun(interval.Start)
			run.group, run.ordinal, run.isFirstInBackfill = group, ordinal, ordinal == 0
			d.convertToBackfill(run)
			d.clearRun(run, ByBackfill)
			summary.recordRerun(run)
		}
	}
	return message.Message{}
}

func (d *dag) checkBackfill(options *scenario.BackfillOptions) message.Message {
	s, kind, dependsOnPast := d.sim, d.dagVersion.Schedule.Kind, d.dagVersion.Graph.dependsOnPast
	strict := s.release.BackfillsAreValidated
	if rejection := d.checkRunType(Backfill); !rejection.IsZero() {
		return rejection
	}
	switch {
	case kind == scenario.NoSchedule,
		strict && (kind == scenario.Once || kind == scenario.Continuous || kind == scenario.AssetTriggered):
		return message.New("scheduler.backfill_without_schedule")
	case d.unfinishedBackfill != nil, s.instant <= d.backfillBlockedUntil:
		return message.New("scheduler.backfill_already_running")
	case dependsOnPast && options.RunBackwards:
		return message.New("scheduler.backfill_backwards")
	case dependsOnPast && options.Reprocess != scenario.ReprocessFailed &&
		options.Reprocess != scenario.ReprocessCompleted:
		return message.New("scheduler.backfill_needs_reprocess")
	case min(options.StartDate, options.EndDate) > s.instant:
		return message.New("scheduler.backfill_in_future")
	case strict && scenario.ValueOr(options.MaxActiveRuns, 1) < 1:
		return message.New("scheduler.backfill_without_room")
	}
	return message.Message{}
}
