package overview

import (
	"cmp"
	"slices"

	"github.com/dagtime/dagtime/engine/internal/job"
	"github.com/dagtime/dagtime/engine/internal/message"
	"github.com/dagtime/dagtime/engine/internal/scheduler"
	"github.com/dagtime/dagtime/engine/internal/svg"
	"github.com/dagtime/dagtime/engine/internal/tz"
)

// load is the content of a Day or Week: the starts in each hour, and those of each DAG.
type load struct {
	*View
	startsByClass map[*scheduleClass]classStarts
	// frequentCounts is the part of each bucket's RunCount from frequent DAGs.
	frequentCounts []int
	// peakIndex is the index of the first bucket with the most runs.
	peakIndex int
	shifts    []shift
}

// classStarts is the runs of one DAG in the period. isFrequent is true if they average at least one an hour.
type classStarts struct {
	ranges     []runRange
	count      int
	isFrequent bool
}

func newLoad(yield job.YieldFunc, v *View, sortsByStart bool) *load {
	boundaries := v.listBoundaries(tz.Hour)
	v.createBuckets(boundaries)
	if v.Kind == Day { // A day is drawn at a resolution that shows the runs within an hour.
		boundaries = v.listBoundaries(10 * tz.Minute)
	}
	l := &load{View: v, startsByClass: map[*scheduleClass]classStarts{}, frequentCounts: make([]int, len(v.Buckets))}
	notes := v.simulateClasses(yield, func(row *Row, history *scheduler.History, dagCount int) {
		ranges := v.listRunRanges(yield, history.Runs, boundaries)
		count := v.countRuns(history)
		l.startsByClass[row.class] = classStarts{ranges, count, count >= len(v.Buckets)}
		v.addRuns(ranges, dagCount)
		if l.startsByClass[row.class].isFrequent {
			v.visitBuckets(ranges, func(index, runCount int) { l.frequentCounts[index] += runCount * dagCount })
		}
	})
	if sortsByStart {
		slices.SortStableFunc(v.rows, l.compareStarts)
	}
	v.PageCount = countPages(len(v.rows))
	v.Notes = []message.Message{notes[0]}
	l.addExtremeNotes()
	v.Notes = append(v.Notes, notes[1:]...)
	v.addDayLengthNotes()
	l.shifts = v.addShiftNotes()
	return l
}

// compareStarts orders rows by their first start. The frequent ones follow, and then those without a start, by status.
func (l *load) compareStarts(a, b *Row) int {
	getKey := func(row *Row) tz.Instant {
		switch starts := l.startsByClass[row.class]; {
		case starts.count == 0:
			return tz.MaxInstant + tz.Instant(slices.Index(statuses, row.Status))
		case starts.isFrequent:
			return l.until + tz.Instant(starts.count)
		default:
			return starts.ranges[0].first
		}
	}
	return cmp.Compare(getKey(a), getKey(b))
}

// addExtremeNotes describes the busiest hour, and the longest sequence of the hours with the fewest starts.
func (l *load) addExtremeNotes() {
	buckets, quietFirst, quietEnd := l.Buckets, 0, 0
	for first, end := 0, 0; first < len(buckets); first = end {
		count := buckets[first].RunCount
		for end < len(buckets) && buckets[end].RunCount == count {
			end++
		}
		if count > buckets[l.peakIndex].RunCount {
			l.peakIndex = first
		}
		minCount := buckets[quietFirst].RunCount
		if count < minCount || count == minCount && end-first > quietEnd-quietFirst {
			quietFirst, quietEnd = first, end
		}
	}
	peak, minCount, tieCount := buckets[l.peakIndex], buckets[quietFirst].RunCount, 0
	if peak.RunCount == minCount {
		return
	}
	for _, bucket := range buckets[l.peakIndex+1:] {
		if bucket.RunCount == peak.RunCount {
			tieCount++
		}
	}
	window := l.formatWindow(peak.From, peak.Until)
	if tieCount > 0 {
		window = message.New("overview.tied", "window", window, "count", tieCount)
	}
	l.addNote("overview.busiest", "window", window, "runs", describeRunCount(peak.RunCount))
	window = l.formatWindow(buckets[quietFirst].From, buckets[quietEnd-1].Until)
	if minCount == 0 {
		l.addNote("overview.idle", "window", window)
	} else {
		l.addNote("overview.quietest", "window", window, "runs", describeRunCount(minCount))
	}
}

// formatWindow returns "02:00–03:00", with the days in a Week.
func (l *load) formatWindow(from, until tz.Instant) message.Message {
	first, last := l.Zone.ToWall(from).TruncateToDay(), l.Zone.ToWall(until-1).TruncateToDay()
	var start, end any = svg.FormatTimeOfDay(from, l.Zone), svg.FormatTimeOfDay(until, l.Zone)
	if l.Zone.ToWall(until) == last+tz.Day {
		end = "24:00"
	}
	if l.Kind == Week {
		start = message.New("time.moment", "day", message.FormatDay(first.ToTime(), false), "clock", start)
	}
	if last != first {
		end = message.New("time.moment", "day", message.FormatDay(last.ToTime(), false), "clock", end)
	}
	return message.New("words.range", "first", start, "last", end)
}
