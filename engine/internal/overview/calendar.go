package overview

import (
	"github.com/dagtime/dagtime/engine/internal/job"
	"github.com/dagtime/dagtime/engine/internal/message"
	"github.com/dagtime/dagtime/engine/internal/scheduler"
	"github.com/dagtime/dagtime/engine/internal/svg"
	"github.com/dagtime/dagtime/engine/internal/tz"
)

// calendar is the content of a Month or Year.
type calendar struct {
	*View
	// details has an element for each bucket if the view has one DAG, and is otherwise nil.
	details []dayDetail
	// minCount and maxCount are the extremes of the positive run counts.
	minCount, maxCount int
	// occasional has an element for each bucket.
	occasional []occasionalDAGs
	shifts     []shift
}

// occasionalDAGs summarizes the DAGs that run on one day but not on every day of the period.
type occasionalDAGs struct {
	// rarestID is the DAG that runs on the fewest days, rarestDayCount.
	rarestID              string
	rarestDayCount, count int
}

func (o occasionalDAGs) describe() message.Message {
	if o.count <= 1 {
		return message.New("words.value", "value", o.rarestID)
	}
	return message.New("overview.and_more", "items", o.rarestID, "count", o.count-1)
}

// dayDetail describes the runs of one DAG that are due on one day.
type dayDetail struct {
	firstStart      tz.Instant
	firstDS, lastDS string
	// isLate is true if the first run starts after it is due, as catch-up does.
	isLate     bool
	skipReason scheduler.Reason
}

func newCalendar(yield job.YieldFunc, v *View) *calendar {
	c, boundaries := &calendar{View: v}, v.listBoundaries(tz.Day)
	v.createBuckets(boundaries)
	c.occasional = make([]occasionalDAGs, len(v.Buckets))
	if len(v.rows) == 1 {
		c.details = make([]dayDetail, len(v.Buckets))
	}
	v.Notes = v.simulateClasses(yield, func(row *Row, history *scheduler.History, dagCount int) {
		ranges := v.listRunRanges(yield, history.Runs, boundaries)
		skipped := v.listRunRanges(yield, history.Skipped(), boundaries)
		v.addRuns(ranges, dagCount)
		v.visitBuckets(skipped, func(index, count int) { v.Buckets[index].SkippedCount += count * dagCount })
		if c.details != nil {
			c.setDetails(history, ranges, skipped)
		} else if len(ranges) < len(v.Buckets)-2 { // A DST transition can leave a daily DAG a day without a run.
			v.visitBuckets(ranges, func(index, _ int) {
				day := &c.occasional[index]
				if day.count == 0 || len(ranges) < day.rarestDayCount {
					day.rarestID, day.rarestDayCount = row.DAG.ID, len(ranges)
				}
				day.count += dagCount
			})
		}
	})
	skippedCount := 0
	for _, bucket := range v.Buckets {
		skippedCount += bucket.SkippedCount
		c.maxCount = max(c.maxCount, bucket.RunCount)
		if bucket.RunCount > 0 && (c.minCount == 0 || bucket.RunCount < c.minCount) {
			c.minCount = bucket.RunCount
		}
	}
	if skippedCount > 0 {
		v.addNote("overview.skipped_total", "count", skippedCount)
	}
	c.shifts = v.addShiftNotes()
	return c
}

// setDetails fills c.details. ranges and skipped have at most one element for each day.
func (c *calendar) setDetails(history *scheduler.History, ranges, skipped []runRange) {
	for i, bucket := range c.Buckets {
		detail := &c.details[i]
		if bucket.RunCount > 0 {
			r := ranges[0]
			first, last := history.Runs.At(r.firstIndex), history.Runs.At(r.firstIndex+r.count-1)
			detail.firstStart, detail.firstDS, detail.lastDS = r.first, formatDS(&first), formatDS(&last)
			detail.isLate, ranges = first.Reason == scheduler.CatchUp || first.Reason == scheduler.Late, ranges[1:]
		}
		if bucket.SkippedCount > 0 {
			detail.skipReason, skipped = history.Skipped().At(skipped[0].firstIndex).Reason, skipped[1:]
		}
	}
}

// formatDS returns the ds of the day's runs, as a range if they differ. It omits the first offset bytes of each.
func (d *dayDetail) formatDS(offset int) string {
	switch {
	case d.firstDS == "" || d.lastDS == "":
		return ""
	case d.firstDS == d.lastDS:
		return d.firstDS[offset:]
	}
	return d.firstDS[offset:] + "…" + d.lastDS[len("2006-"):]
}

// describeDay returns the tooltip of the bucket at index.
func (c *calendar) describeDay(index int) message.Message {
	bucket := c.Buckets[index]
	items := []message.Message{describeRunCount(bucket.RunCount)}
	switch {
	case bucket.RunCount == 0:
	case c.details == nil:
		items = append(items, describeDAGCount(bucket.DAGCount))
		if day := c.occasional[index]; day.count > 0 {
			items = append(items, message.New("overview.not_daily", "dags", day.describe()))
		}
	default:
		detail := &c.details[index]
		items = append(items, message.New("overview.due_at", "count", bucket.RunCount,
			"time", svg.FormatTimeOfDay(detail.firstStart, c.Zone)))
		if ds := detail.formatDS(0); ds != "" {
			items = append(items, message.New("words.value", "value", "ds "+ds))
		}
	}
	if bucket.SkippedCount > 0 {
		items = append(items, c.describeSkipped(index))
	}
	return message.New("overview.row", "dag", message.FormatDay(c.Zone.ToTime(bucket.From), true), "text", items)
}

// describeSkipped returns the number of skipped intervals of the bucket at index, with the reason for a single DAG.
func (c *calendar) describeSkipped(index int) message.Message {
	id := "overview.skipped"
	if c.details != nil {
		id = "table." + string(c.details[index].skipReason)
	}
	return message.New(id, "count", c.Buckets[index].SkippedCount)
}
