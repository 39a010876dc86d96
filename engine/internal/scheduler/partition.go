package scheduler

import (
	"cmp"
	"slices"
	"sort"

	"github.com/dagtime/dagtime/engine/internal/timetable"
	"github.com/dagtime/dagtime/engine/internal/tz"
)

// Partition is the partition_key and partition_date of a run.
type Partition struct {
	Key  string
	Date tz.Instant
}

// IsPartitioned reports whether the DAG has a CronPartitionTimetable.
func (d *DagVersion) IsPartitioned() bool { return d.partitioned != nil }

// GetPartition returns the run's partition. Only a scheduled or backfill run of a partitioned DAG has one.
func (r *DagRun) GetPartition() (partition Partition, hasPartition bool) {
	if r.partitioned == nil || !r.partitionDate.IsSet() {
		return Partition{Date: tz.Unset}, false
	}
	return Partition{r.partitioned.FormatKey(r.partitionDate), r.partitionDate}, true
}

// GetPlannedInterval returns the interval by which the timetable represents the run.
func (r *DagRun) GetPlannedInterval() timetable.DataInterval {
	if r.partitioned != nil {
		return timetable.DataInterval{Start: r.RunAfter, End: r.RunAfter}
	}
	return r.Interval
}

// comparePartitions orders runs as Airflow does when it selects the run that a partitioned schedule continues from.
func comparePartitions(a, b *DagRun) int {
	return cmp.Or(cmp.Compare(a.partitionDate, b.partitionDate), cmp.Compare(a.RunAfter, b.RunAfter))
}

// hasValidRunID reports whether Airflow accepts the id of the run at tick, which contains its partition key, if any.
func (d *DagVersion) hasValidRunID(tick tz.Instant) bool {
	return !d.IsPartitioned() || hasOnlyRunIDCharacters(d.partitioned.FormatKey(tick))
}

// getPartitionIdentity returns the part of the run's partition by which a backfill finds an existing run.
func (s *Simulation) getPartitionIdentity(run *DagRun) Partition {
	if s.release.BackfillsByPartitionDate {
		return Partition{Date: run.partitionDate}
	}
	partition, _ := run.GetPartition()
	return Partition{Key: partition.Key}
}

// queuePartitions queues a backfill run in group for each of intervals whose partition has no run, or one that
// isReprocessed accepts. Airflow keeps the existing run and adds another.
func (d *dag) queuePartitions(
	intervals []timetable.DataInterval, isReprocessed func(*DagRun) bool, group *runGroup, summary *BackfillSummary,
) {
	s, lastStarted := d.sim, map[Partition]*DagRun{}
	runs := slices.DeleteFunc(slices.Clone(d.store.listed), func(run *DagRun) bool { return run.partitioned == nil })
	slices.SortStableFunc(runs, func(a, b *DagRun) int { return cmp.Compare(a.StartedAt, b.StartedAt) })
	for _, run := range runs {
		lastStarted[s.getPartitionIdentity(run)] = run
	}
	for ordinal, interval := range intervals {
		run := d.newBackfillRun(interval)
		identity := s.getPartitionIdentity(&run)
		existing := cmp.Or(lastStarted[identity], d.store.findPastPartition(run.partitionDate))
		if s.err == nil && (existing == nil || isReprocessed(existing)) {
			run.ordinal, run.isFirstInBackfill = ordinal, ordinal == 0
			lastStarted[identity] = d.addRun(run, group)
			summary.recordCreated(lastStarted[identity])
		}
	}
}

// findPastPartition returns the run in a span whose partition date is date, or nil.
func (store *runStore) findPastPartition(date tz.Instant) *DagRun {
	for i := range store.spans {
		s := &store.spans[i]
		if !s.dagVersion.IsPartitioned() {
			continue
		}
		index, found := sort.Find(s.count, func(i int) int {
			return cmp.Compare(date, s.dagVersion.partitioned.GetPartitionDate(s.intervalAt(i).End))
		})
		if found {
			return new(s.runAt(index))
		}
	}
	return nil
}
