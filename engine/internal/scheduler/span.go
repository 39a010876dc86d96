package scheduler

import (
	"math"
	"slices"
	"sort"
	"strings"

	"github.com/dagtime/dagtime/engine/internal/timetable"
	"github.com/dagtime/dagtime/engine/internal/tz"
)

// minSpanLength is the minimum number of runs in a span. Fewer are cheaper to list.
const minSpanLength = 4

// span is a sequence of scheduled runs that never wait, or of skipped intervals, computed on demand by index.
type span struct {
	intervals    timetable.IntervalSequence
	first, count int
	dagVersion   *DagVersion
	reason       Reason
	// createdAt is the start and end of catch-up runs. sequence orders them within that instant.
	createdAt tz.Instant
	sequence  int
	// past is set for runs that were due before the scenario's From.
	past *pastRuns
}

func (s *span) intervalAt(index int) timetable.DataInterval { return s.intervals.At(s.first + index) }

func (s *span) lastInterval() timetable.DataInterval { return s.intervalAt(s.count - 1) }

func (s *span) runAt(index int) (run DagRun) {
	s.loadRun(&run, index)
	return run
}

// loadRun sets run to the run at index. A DagRun is large, so a loop avoids the copies that runAt makes.
func (s *span) loadRun(run *DagRun, index int) {
	s.loadRunStart(run, index)
	if s.past != nil {
		run.prototype = s.past.getPrototype(run.Interval)
	}
	if run.prototype != nil {
		run.EndedAt += run.prototype.EndedAt - run.prototype.StartedAt
	}
}

// loadRunStart is loadRun without the tasks of a past run and their duration, which need a simulation.
func (s *span) loadRunStart(run *DagRun, index int) {
	s.dagVersion.initScheduledRun(run, s.intervalAt(index), s.reason)
	switch s.reason {
	case OnTime:
		run.CreatedAt = truncateToSecond(run.RunAfter)
	case CatchUp:
		run.CreatedAt, run.startSequence, run.endSequence = s.createdAt, s.sequence, s.sequence
	default:
		return
	}
	run.RunAttempt = RunAttempt{
		State:     RunSuccess,
		QueuedAt:  run.CreatedAt,
		StartedAt: run.CreatedAt,
		EndedAt:   run.CreatedAt,
	}
	run.isPast = s.past != nil
}

// countStartsBefore and countEndsBefore count the intervals that start or end before t.
func (s *span) countStartsBefore(t tz.Instant) int {
	return s.countBefore(t, func(index int) tz.Instant { return s.intervalAt(index).Start })
}

func (s *span) countEndsBefore(t tz.Instant) int {
	return s.countBefore(t, func(index int) tz.Instant { return s.intervalAt(index).End })
}

// countBefore searches the ascending values of getBound. They are nearly uniform, so it starts by interpolating.
func (s *span) countBefore(t tz.Instant, getBound func(index int) tz.Instant) int {
	first, last := getBound(0), getBound(s.count-1)
	switch {
	case t <= first:
		return 0
	case t > last:
		return s.count
	}
	low, high := 1, s.count-1
	estimate := int(math.Ceil(float64(t-first) / float64(last-first) * float64(high)))
	for _, index := range [...]int{estimate, estimate - 1, estimate + 3, estimate - 4} {
		switch {
		case index < low || index >= high:
		case getBound(index) >= t:
			high = index
		default:
			low = index + 1
		}
	}
	return low + sort.Search(high-low, func(i int) bool { return getBound(low+i) >= t })
}

// findRunByID searches the span for the run with id. Ids contain a date, so they are sorted.
func (s *span) findRunByID(id string) (DagRun, bool) {
	index, found := sort.Find(s.count, func(i int) int {
		other, _ := new(s.runAt(i)).ID()
		return strings.Compare(id, other)
	})
	return s.runAt(min(index, s.count-1)), found
}

func (s span) slice(from, to int) span {
	s.first, s.count = s.first+from, to-from
	return s
}

// catchUpInOneSpan creates the overdue runs as one span. It applies only after the first catch-up run, when all other
// queued runs have started.
func (d *dag) catchUpInOneSpan() {
	latest := d.store.latest
	if d.dagVersion.Catchup && d.nextRunInfo.End < d.sim.instant && latest != nil && latest.Reason == CatchUp &&
		latest.CreatedAt == d.sim.instant {
		d.createSpan(CatchUp, d.sim.instant-1)
	}
}

// precomputeOnTimeRuns creates the on-time runs up to the DAG's next event as one span. It applies only after an
// on-time run, because only then does nextRunInfo equal the result of a later parse.
func (d *dag) precomputeOnTimeRuns() {
	s := d.sim
	if !d.hasNextRun() || d.stalled || len(d.dagVersion.DAG.Tasks) > 0 || s.instant <= d.precomputedUntil ||
		truncateToSecond(d.store.getLastAutomatedInterval().End) != s.instant {
		return
	}
	until := s.Scenario.Until
	if len(d.eventTimes) > 0 {
		until = min(until, d.eventTimes[0]-1)
	}
	until = min(until, d.dagVersion.findNextDateChange(d.dagVersion.dynamicBounds, s.instant)-1)
	if d.createSpan(OnTime, until) {
		d.precomputedUntil = truncateToSecond(d.store.getLastAutomatedInterval().End)
	}
}

// createSpan stores nextRunInfo and the following regular intervals as a span, except the last. That becomes
// nextRunInfo, so that the loop always resumes with a listed run.
func (d *dag) createSpan(reason Reason, until tz.Instant) bool {
	s, planned := d.sim, d.nextRunInfo.DataInterval
	if d.spansDisabled || d.dagVersion.IsPartitioned() || !d.runsEndImmediately() || !d.store.endsBefore(planned) {
		return false
	}
	created := span{dagVersion: d.dagVersion, reason: reason, createdAt: s.instant, sequence: s.sequence + 1}
	if !created.fillIntervals(planned, d.restriction, until, d.store.findNextListedDate(planned.Start)) {
		return false
	}
	s.sequence++
	d.recordGap(planned)
	d.store.appendSpan(created)
	d.notifyAllWaiters()
	d.nextRunInfo.DataInterval = created.intervalAt(created.count)
	return true
}

// fillIntervals sets the span to the regular intervals from planned that end by until and start before existingDate,
// except the last. It reports whether there are at least minSpanLength.
func (s *span) fillIntervals(
	planned timetable.DataInterval, r timetable.TimeRestriction, until, existingDate tz.Instant,
) bool {
	// Counting far past existingDate would take quadratic time in the number of manual runs.
	s.intervals = timetable.BuildRegularSequence(s.dagVersion.Timetable, planned, r,
		min(until, existingDate+planned.End-planned.Start))
	s.count = s.intervals.Len()
	if s.count > 0 && s.lastInterval().Start >= existingDate {
		s.count = s.countStartsBefore(existingDate)
	}
	s.count--
	return s.count >= minSpanLength
}

// runsEndImmediately reports whether a new run would start and end in the loop that creates it, and
// affect nothing else.
func (d *dag) runsEndImmediately() bool {
	backfilling := d.unfinishedBackfill != nil ||
		slices.ContainsFunc(d.backfillJobs, func(job *backfillJob) bool { return !job.hasEnded() })
	return len(d.dagVersion.DAG.Tasks) == 0 && !d.hasMaxActiveRuns() && !backfilling &&
		d.dagVersion.Schedule.AssetMode == ""
}

// findSpanEnd returns the last interval of the span that contains interval, or interval if the span cannot be skipped.
func (d *dag) findSpanEnd(interval timetable.DataInterval) timetable.DataInterval {
	s := d.store.findEnclosingSpan(interval.Start)
	if s != nil && s.dagVersion == d.dagVersion && d.dagVersion.Catchup &&
		!d.dagVersion.HasDynamicBounds() {
		return s.lastInterval()
	}
	return interval
}
