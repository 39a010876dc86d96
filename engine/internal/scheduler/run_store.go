package scheduler

import (
	"slices"
	"sort"

	"github.com/dagtime/dagtime/engine/internal/timetable"
	"github.com/dagtime/dagtime/engine/internal/tz"
)

// runStore models the dag_run table for one DAG.
type runStore struct {
	// listed is sorted by logical date, so runs without one come first.
	listed []*DagRun
	// spans are sorted by logical date and by run_after. Listed runs can lie between a span's runs.
	spans        []span
	spanRunCount int
	// latest is the scheduled or backfill run with the greatest logical date.
	latest *DagRun
	// latestPartitioned is the last run in the order of comparePartitions.
	latestPartitioned *DagRun
	lastCreatedAt     tz.Instant
}

func (store *runStore) countRuns() int { return len(store.listed) + store.spanRunCount }

// countListedBefore returns the number of listed runs with a logical date before date.
func (store *runStore) countListedBefore(date tz.Instant) int {
	if last := len(store.listed) - 1; last < 0 || store.listed[last].LogicalDate < date {
		return last + 1
	}
	return sort.Search(len(store.listed), func(i int) bool { return store.listed[i].LogicalDate >= date })
}

func (store *runStore) insertRun(run *DagRun) {
	store.listed = slices.Insert(store.listed, store.countListedBefore(run.LogicalDate+1), run)
	store.lastCreatedAt = max(store.lastCreatedAt, run.CreatedAt)
	store.updateLatest(run)
}

func (store *runStore) updateLatest(run *DagRun) {
	if run.isAutomated() && (store.latest == nil || run.LogicalDate >= store.latest.LogicalDate) {
		store.latest = run
	}
	if run.partitioned != nil &&
		(store.latestPartitioned == nil || comparePartitions(run, store.latestPartitioned) >= 0) {
		store.latestPartitioned = run
	}
}

func (store *runStore) appendSpan(s span) {
	store.spans, store.spanRunCount = append(store.spans, s), store.spanRunCount+s.count
	store.latest = new(s.runAt(s.count - 1))
}

// setSpans replaces the spans of a store that has no listed run.
func (store *runStore) setSpans(spans []span) {
	store.spans, store.latest, store.latestPartitioned = spans, nil, nil
	for i := range spans {
		store.spanRunCount += spans[i].count
	}
	if len(spans) > 0 {
		last := &spans[len(spans)-1]
		// runAt would simulate the tasks of a past run, which latest does not need.
		store.updateLatest(new(last.dagVersion.newScheduledRun(last.lastInterval(), last.reason)))
	}
}

func (store *runStore) getLastAutomatedInterval() timetable.DataInterval {
	if store.latest == nil {
		return timetable.None
	}
	return store.latest.Interval
}

// getLastPlannedInterval returns the interval from which the timetable of dagVersion continues.
func (store *runStore) getLastPlannedInterval(dagVersion *DagVersion) timetable.DataInterval {
	switch {
	case !dagVersion.IsPartitioned():
		return store.getLastAutomatedInterval()
	case store.latestPartitioned == nil:
		return timetable.None
	}
	return store.latestPartitioned.GetPlannedInterval()
}

// endsBefore reports whether appending a span that starts with interval keeps the spans sorted.
func (store *runStore) endsBefore(interval timetable.DataInterval) bool {
	return interval.Start > store.getLastAutomatedInterval().Start &&
		(len(store.spans) == 0 || interval.End > store.spans[len(store.spans)-1].lastInterval().End)
}

// findNextListedDate returns the earliest logical date of a listed run at or after date, or tz.MaxInstant.
func (store *runStore) findNextListedDate(date tz.Instant) tz.Instant {
	if index := store.countListedBefore(date); index < len(store.listed) {
		return store.listed[index].LogicalDate
	}
	return tz.MaxInstant
}

// countSpansUpTo returns the number of spans whose first logical date is at or before date.
func (store *runStore) countSpansUpTo(date tz.Instant) int {
	if last := len(store.spans) - 1; last < 0 || store.spans[last].intervalAt(0).Start <= date {
		return last + 1
	}
	return sort.Search(len(store.spans), func(i int) bool { return store.spans[i].intervalAt(0).Start > date })
}

// findEnclosingSpan returns the span whose range of logical dates contains date, or nil.
func (store *runStore) findEnclosingSpan(date tz.Instant) *span {
	if store.latest == nil || date > store.latest.LogicalDate {
		return nil
	}
	if index := store.countSpansUpTo(date) - 1; index >= 0 && date <= store.spans[index].lastInterval().Start {
		return &store.spans[index]
	}
	return nil
}

func (store *runStore) findListed(date tz.Instant) *DagRun {
	if date.IsSet() && store.findNextListedDate(date) == date {
		return store.listed[store.countListedBefore(date)]
	}
	return nil
}

// findFirstFrom returns the run with the earliest logical date at or after date.
func (store *runStore) findFirstFrom(date tz.Instant) (first DagRun, found bool) {
	if index := store.countListedBefore(date); date.IsSet() && index < len(store.listed) {
		first, found = *store.listed[index], true
	}
	if !date.IsSet() || store.latest == nil || date > store.latest.LogicalDate {
		return first, found
	}
	for index := max(store.countSpansUpTo(date)-1, 0); index < len(store.spans); index++ {
		if s := &store.spans[index]; s.lastInterval().Start >= date {
			if run := s.runAt(s.countStartsBefore(date)); !found || run.LogicalDate < first.LogicalDate {
				return run, true
			}
			break
		}
	}
	return first, found
}

// mayContainDate is false if date is after every logical date. It is much faster than findRun.
func (store *runStore) mayContainDate(date tz.Instant) bool {
	return store.countListedBefore(date) < len(store.listed) || store.latest != nil && date <= store.latest.LogicalDate
}

// findRun returns the run whose logical date is date.
func (store *runStore) findRun(date tz.Instant) (DagRun, bool) {
	run, found := store.findFirstFrom(date)
	return run, found && run.LogicalDate == date
}

// extractFromSpan removes the run with the logical date from its span and returns it, or nil if no span has it.
func (store *runStore) extractFromSpan(date tz.Instant) *DagRun {
	s := store.findEnclosingSpan(date)
	if s == nil || s.intervalAt(s.countStartsBefore(date)).Start != date {
		return nil
	}
	index, spanIndex := s.countStartsBefore(date), store.countSpansUpTo(date)-1
	run, parts := s.runAt(index), []span{s.slice(0, index), s.slice(index+1, s.count)}
	parts = slices.DeleteFunc(parts, func(part span) bool { return part.count == 0 })
	store.spans = slices.Replace(store.spans, spanIndex, spanIndex+1, parts...)
	store.spanRunCount--
	return &run
}

// listNextRuns returns the listed runs whose previous run can be run: up to the first that is not manual.
func (store *runStore) listNextRuns(run *DagRun) []*DagRun {
	if !run.LogicalDate.IsSet() {
		return nil
	}
	remaining := store.listed[store.countListedBefore(run.LogicalDate+1):]
	if index := slices.IndexFunc(remaining, func(next *DagRun) bool { return next.Type != Manual }); index >= 0 {
		return remaining[:index+1]
	}
	return remaining
}

// findLastBefore returns the accepted run with the latest logical date before date, or nil. Within a span, accept must
// be true for a prefix of the runs.
func (store *runStore) findLastBefore(date tz.Instant, accept func(*DagRun) bool) (best *DagRun) {
	for index := store.countListedBefore(date) - 1; index >= 0 && store.listed[index].LogicalDate.IsSet(); index-- {
		if accept(store.listed[index]) {
			best = store.listed[index]
			break
		}
	}
	for index := store.countSpansUpTo(date) - 1; index >= 0; index-- {
		s := &store.spans[index]
		if s.dagVersion.IsPartitioned() || best != nil && s.lastInterval().Start < best.LogicalDate {
			break
		}
		count := sort.Search(s.count, func(i int) bool {
			run := s.runAt(i)
			return run.LogicalDate >= date || !accept(&run)
		})
		if count > 0 && (best == nil || s.intervalAt(count-1).Start > best.LogicalDate) {
			return new(s.runAt(count - 1))
		}
	}
	return best
}

// findSpanRun returns a copy of the run with the logical date if a span contains it, and otherwise nil.
func (store *runStore) findSpanRun(date tz.Instant) *DagRun {
	s := store.findEnclosingSpan(date)
	if s == nil {
		return nil
	}
	if index := s.countStartsBefore(date); s.intervalAt(index).Start == date {
		return new(s.runAt(index))
	}
	return nil
}
