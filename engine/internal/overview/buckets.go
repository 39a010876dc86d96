package overview

import (
	"github.com/dagtime/dagtime/engine/internal/job"
	"github.com/dagtime/dagtime/engine/internal/message"
	"github.com/dagtime/dagtime/engine/internal/scheduler"
	"github.com/dagtime/dagtime/engine/internal/svg"
	"github.com/dagtime/dagtime/engine/internal/tz"
	"github.com/dagtime/dagtime/engine/scenario"
)

// Bucket counts the scheduled runs that are due in [From, Until).
type Bucket struct {
	From, Until tz.Instant
	// SkippedCount is the number of intervals that end in a day and get no run. It is 0 for an hour.
	RunCount, DAGCount, SkippedCount int
}

// runRange is the consecutive runs of one DAG that are due between two adjacent boundaries.
type runRange struct {
	// first and last are the run_after of the first and the last run.
	first, last       tz.Instant
	firstIndex, count int
}

// listRunRanges partitions the runs of the period at boundaries. Its cost depends on the number
// of non-empty ranges, not on the number of runs.
func (v *View) listRunRanges(yield job.YieldFunc, runs *scheduler.Runs, boundaries []tz.Instant) (ranges []runRange) {
	getDue := func(index int) tz.Instant {
		if index >= runs.Len() {
			return tz.MaxInstant
		}
		return runs.At(index).RunAfter
	}
	index, count := runs.Search(v.from), 1
	first := getDue(index)
	for _, boundary := range boundaries {
		if first >= boundary {
			continue
		}
		yield()
		// Most ranges have as many runs as the previous one, which saves the search.
		last, next := first, getDue(index+count)
		if count > 1 {
			last = getDue(index + count - 1)
		}
		if last >= boundary || next < boundary {
			count = runs.Search(boundary) - index
			last, next = getDue(index+count-1), getDue(index+count)
		}
		ranges = append(ranges, runRange{first, last, index, count})
		index, first = index+count, next
	}
	return ranges
}

// countRuns returns the number of runs of history that are due in the period.
func (v *View) countRuns(history *scheduler.History) int {
	return history.Runs.Search(v.until) - history.Runs.Search(v.from)
}

// listBoundaries returns the end of each unit of length in the period.
func (v *View) listBoundaries(length tz.Instant) (boundaries []tz.Instant) {
	unit := svg.NewUnit(length)
	for t := v.from; t < v.until; {
		t = unit.Next(t, v.Zone)
		boundaries = append(boundaries, t)
	}
	return boundaries
}

func (v *View) createBuckets(boundaries []tz.Instant) {
	from := v.from
	for _, until := range boundaries {
		v.Buckets, from = append(v.Buckets, Bucket{From: from, Until: until}), until
	}
}

// visitBuckets calls visit with the index of each bucket that has some of ranges, and with their number of runs.
func (v *View) visitBuckets(ranges []runRange, visit func(bucketIndex, runCount int)) {
	for i := 0; len(ranges) > 0; i++ {
		runCount := 0
		for ; len(ranges) > 0 && ranges[0].first < v.Buckets[i].Until; ranges = ranges[1:] {
			runCount += ranges[0].count
		}
		if runCount > 0 {
			visit(i, runCount)
		}
	}
}

// addRuns adds ranges to the buckets, once for each of dagCount DAGs.
func (v *View) addRuns(ranges []runRange, dagCount int) {
	v.visitBuckets(ranges, func(index, runCount int) {
		v.Buckets[index].RunCount += runCount * dagCount
		v.Buckets[index].DAGCount += dagCount
	})
}

// simulateClasses simulates the period once for each class of the selected rows, and calls visit with its first row
// and its number of rows. It returns the notes on the total and on the DAGs whose runs are not counted.
func (v *View) simulateClasses(
	yield job.YieldFunc, visit func(row *Row, history *scheduler.History, dagCount int),
) (notes []message.Message) {
	dagCounts := map[*scheduleClass]int{}
	for _, row := range v.rows {
		dagCounts[row.class]++
	}
	var runCount, activeCount, unknownCount, eventCount int
	var failures []message.Message
	for _, row := range v.rows {
		dagCount := dagCounts[row.class]
		if row.Status == AssetTriggered || row.Status == Continuous ||
			row.DAG.Schedule.AssetMode == scenario.AssetOrTime {
			eventCount++
		} else if row.class == nil && row.Status == Unknown {
			unknownCount++
		}
		if row.class == nil || dagCount == 0 {
			continue
		}
		delete(dagCounts, row.class)
		history, err := row.class.simulate(yield, v.from, v.until)
		if err != nil {
			failures = append(failures, message.New("overview.failed", "dag", row.DAG.ID, "error", err.Message))
			continue
		}
		if errors := history.SchedulingErrors; len(errors) > 0 && errors[0].At < v.until {
			timestamp := svg.FormatInstant(errors[0].At, v.Zone)
			failures = append(failures, message.New("overview.stalls", "dag", row.DAG.ID, "when", timestamp))
		}
		if count := v.countRuns(history); count > 0 {
			runCount, activeCount = runCount+count*dagCount, activeCount+dagCount
		}
		visit(row, history, dagCount)
	}
	total := message.New("overview.total", "runs", describeRunCount(runCount), "dags", describeDAGCount(activeCount))
	switch {
	case len(v.rows) == 1 && v.rows[0].class == nil:
		return []message.Message{message.New("overview.no_dates", "dag", v.rows[0].DAG.ID, "note", v.rows[0].Note)}
	case len(v.rows) == 1 && runCount == 0 && failures != nil:
		return failures
	case len(v.rows) == 1:
		row := v.rows[0]
		total = message.New("overview.dag_total", "runs", describeRunCount(runCount), "dag", row.DAG.ID,
			"schedule", row.DescribeWithZone())
	case runCount == 0:
		total = message.New("overview.no_runs")
	}
	notes = append(notes, total)
	var omitted []message.Message
	if eventCount > 0 {
		omitted = append(omitted, message.New("overview.omits_events", "count", eventCount))
	}
	if unknownCount > 0 {
		omitted = append(omitted, message.New("overview.omits_unknown", "count", unknownCount))
	}
	if omitted != nil {
		notes = append(notes, message.New("overview.omits", "items", omitted))
	}
	if len(failures) > maxListedFailures {
		overflowNote := message.New("overview.more_failures", "count", len(failures)-maxListedFailures)
		failures = append(failures[:maxListedFailures], overflowNote)
	}
	return append(notes, failures...)
}

// maxListedFailures is the number of stalled or failed simulations that get a note of their own.
const maxListedFailures = 3

func describeRunCount(count int) message.Message { return message.New("overview.runs", "count", count) }

func describeDAGCount(count int) message.Message { return message.New("overview.dags", "count", count) }
