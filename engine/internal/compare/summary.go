package compare

import (
	"github.com/dagtime/dagtime/engine/internal/job"
	"github.com/dagtime/dagtime/engine/internal/message"
	"github.com/dagtime/dagtime/engine/internal/scheduler"
	"github.com/dagtime/dagtime/engine/internal/trial"
	"github.com/dagtime/dagtime/engine/internal/tz"
	"github.com/dagtime/dagtime/engine/scenario"
)

// maxRenderedPairs limits the run pairs that a summary renders, over all columns.
const maxRenderedPairs = 600

// differenceCounts counts the rows that differ, by attribute.
type differenceCounts struct {
	paired, ds, logicalDate, interval, id, start, state int
	unpaired                                            [2]int
	// dayShifts is the set of differences, in days, from the older ds to the newer.
	dayShifts map[int]bool
}

func (counts *differenceCounts) addPair(older, newer *scheduler.DagRun) {
	countIf := func(counter *int, differs bool) {
		if differs {
			*counter++
		}
	}
	olderID, _ := older.ID()
	newerID, _ := newer.ID()
	counts.paired++
	countIf(&counts.logicalDate, truncateToSecond(older.LogicalDate) != truncateToSecond(newer.LogicalDate))
	countIf(
		&counts.interval,
		truncateToSecond(older.Interval.Start) != truncateToSecond(newer.Interval.Start) ||
			truncateToSecond(older.Interval.End) != truncateToSecond(newer.Interval.End),
	)
	countIf(&counts.id, olderID != newerID)
	countIf(&counts.start, older.StartedAt != newer.StartedAt)
	countIf(&counts.state, older.State != newer.State)
	shift := int(tz.FloorDiv(newer.LogicalDate, tz.Day) - tz.FloorDiv(older.LogicalDate, tz.Day))
	countIf(&counts.ds, shift != 0)
	if older.LogicalDate.IsSet() != newer.LogicalDate.IsSet() {
		counts.dayShifts[0] = true // The shift is undefined if one side has no ds.
		shift = 1
	}
	counts.dayShifts[shift] = true
}

// truncateToSecond removes the fraction of t, which represents unknown scheduler latency.
func truncateToSecond(t tz.Instant) tz.Instant { return tz.Floor(t, tz.Second) }

// Summarize returns sentences on how the sides differ. The first is usable as a headline.
func (c *Comparison) Summarize(yield job.YieldFunc) []message.Message {
	counts := differenceCounts{dayShifts: map[int]bool{}}
	for index, p := range c.pairs {
		yield()
		switch {
		case p.isPaired():
			row := c.At(index)
			counts.addPair(row.Runs[0], row.Runs[1])
		case p.runIndices[0] >= 0:
			counts.unpaired[0] += p.runCount
		default:
			counts.unpaired[1] += p.runCount
		}
	}
	sentences := append(c.describeDifferences(counts), c.describeTemplateDifferences(yield)...)
	switch {
	case len(c.pairs) == 0:
		return []message.Message{message.New("compare.no_runs")}
	case len(sentences) == 0:
		sentences = append(sentences, message.New("compare.same", "count", counts.paired))
	case counts.unpaired == [2]int{} && counts.start == 0:
		sentences = append(sentences, message.New("compare.same_times", "count", counts.paired))
	}
	if c.Incomplete {
		sentences = append(sentences, message.New(
			"compare.incomplete", "from", trial.DescribeInstant(c.pairs[0].due, c.Zone),
			"until", trial.DescribeInstant(c.At(c.Len()-1).LastRunAfter, c.Zone),
		))
	}
	return sentences
}

func (c *Comparison) describeDifferences(counts differenceCounts) (sentences []message.Message) {
	addSentence := func(id string, count int, side *Side) {
		if count > 0 {
			sentences = append(sentences, message.New(id, "count", count, "total", counts.paired, "side", side.Name))
		}
	}
	newer := c.Sides[1]
	switch {
	case counts.ds > 0 && len(counts.dayShifts) == 1:
		for shift := range counts.dayShifts {
			addSentence("compare.ds_later", shift, newer)
			addSentence("compare.ds_earlier", -shift, newer)
		}
	case counts.ds > 0:
		addSentence("compare.ds", counts.ds, newer)
	case counts.logicalDate > 0:
		addSentence("compare.logical_date", counts.logicalDate, newer)
	default:
		addSentence("compare.interval", counts.interval, newer)
	}
	if counts.paired == 0 && counts.unpaired[0] > 0 && counts.unpaired[1] > 0 {
		sentences = append(sentences, message.New("compare.none_together"))
	}
	addSentence("compare.only", counts.unpaired[0], c.Sides[0])
	addSentence("compare.only", counts.unpaired[1], newer)
	addSentence("compare.start", counts.start, newer)
	addSentence("compare.state", counts.state, newer)
	addSentence("compare.id", counts.id, newer)
	return sentences
}

// describeTemplateDifferences compares the rendered templates of up to maxRenderedPairs pairs, starting with those
// after the deploy time.
func (c *Comparison) describeTemplateDifferences(yield job.YieldFunc) (sentences []message.Message) {
	firstFutureRow := c.FindFirstFutureRow()
	for column, templates := range c.Columns {
		if templates[0] == nil || templates[1] == nil {
			continue
		}
		source, renderedCount, differingCount, failingCount := scenario.TruncateText(templates[1].Source), 0, 0, 0
		for i := 0; i < c.Len() && renderedCount <= maxRenderedPairs/len(c.Columns); i++ {
			index := (firstFutureRow + i) % c.Len()
			if !c.pairs[index].isPaired() {
				continue
			}
			yield()
			row := c.At(index)
			older, newer := c.RenderCell(row, column, 0), c.RenderCell(row, column, 1)
			renderedCount++
			switch {
			case newer.Failure != nil && older.Failure == nil:
				failingCount++
			case older.Text != newer.Text || older.Failure != nil && newer.Failure == nil:
				differingCount++
			}
		}
		if failingCount > 0 {
			sentences = append(
				sentences, message.New("compare.template_fails", "template", source, "side", c.Sides[1].Name),
			)
		} else if differingCount > 0 {
			sentences = append(
				sentences,
				message.New("compare.template", "template", source, "count", differingCount, "total", renderedCount),
			)
		}
	}
	return sentences
}
