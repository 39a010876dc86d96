// Package table formats a DAG's runs as rows of text, with one row for each range of skipped intervals. A table can
// have millions of rows, so they are computed on demand.
package table

import (
	"sort"
	"strings"
	"time"

	"github.com/dagtime/dagtime/engine/internal/message"
	"github.com/dagtime/dagtime/engine/internal/scheduler"
	"github.com/dagtime/dagtime/engine/internal/tz"
)

// Table is the rows of one DAG, with times in one zone.
type Table struct {
	Zone    *tz.Zone
	history *scheduler.History
	gaps    []gap
}

// gap is a range of skipped intervals with no run between them. Its row precedes the run at nextRunIndex.
type gap struct{ nextRunIndex, first, count int }

// Row is a run or, if SkippedCount is not 0, a range of skipped intervals. Absent values are empty.
type Row struct {
	// RunIndex is an index into the history's runs, or -1.
	RunIndex, SkippedCount int
	Reason                 scheduler.Reason
	State                  scheduler.RunState
	// Description is the localized Reason, and Weekday is the weekday of StartTime.
	Description, Weekday                      message.Message
	StartTime, IntervalStart, IntervalEnd, DS string
	// FirstStart is the start of the first attempt of a run that was rerun. StartTime is that of the last.
	FirstStart string
	// IsPast is true if the run last started before the scenario's From.
	IsPast bool
}

// New returns the table of history, with times formatted in zone.
func New(history *scheduler.History, zone *tz.Zone) *Table {
	t, runs, skipped := &Table{Zone: zone, history: history}, history.Runs, history.Skipped()
	for _, span := range skipped.Spans() {
		for first, end := span.First, span.First+span.Count; first < end; {
			nextRunIndex, next := runs.Search(skipped.At(first).RunAfter+1), end
			if nextRunIndex < runs.Len() {
				next = min(end, skipped.Search(runs.At(nextRunIndex).RunAfter))
			}
			if last := len(t.gaps) - 1; last >= 0 && t.gaps[last].nextRunIndex == nextRunIndex &&
				skipped.At(first-1).Reason == span.Reason {
				t.gaps[last].count += next - first
			} else {
				t.gaps = append(t.gaps, gap{nextRunIndex, first, next - first})
			}
			first = next
		}
	}
	return t
}

// Len is the number of rows.
func (t *Table) Len() int { return t.history.Runs.Len() + len(t.gaps) }

// FindRowIndex returns the row index of the run with the index run.
func (t *Table) FindRowIndex(run int) int {
	return run + sort.Search(len(t.gaps), func(i int) bool { return t.gaps[i].nextRunIndex > run })
}

// At returns the row at index, which must be less than Len.
func (t *Table) At(index int) Row {
	gapCount := sort.Search(len(t.gaps), func(i int) bool { return t.gaps[i].nextRunIndex+i >= index })
	if gapCount < len(t.gaps) && t.gaps[gapCount].nextRunIndex+gapCount == index {
		g, skipped := t.gaps[gapCount], t.history.Skipped()
		first, last := skipped.At(g.first), skipped.At(g.first+g.count-1)
		return Row{
			RunIndex:      -1,
			SkippedCount:  g.count,
			Reason:        first.Reason,
			Description:   message.New("table."+string(first.Reason), "count", g.count),
			IntervalStart: FormatTimestamp(first.GetPlannedInterval().Start, t.Zone),
			IntervalEnd:   FormatTimestamp(last.GetPlannedInterval().End, t.Zone),
		}
	}
	run := scheduler.GetExecutedRun(t.history.Runs, index-gapCount)
	row := Row{
		RunIndex:      index - gapCount,
		Reason:        run.Reason,
		State:         run.State,
		Description:   message.New("table." + string(run.Reason)),
		StartTime:     FormatTimestamp(run.StartedAt, t.Zone),
		IntervalStart: FormatTimestamp(run.Interval.Start, t.Zone),
		IntervalEnd:   FormatTimestamp(run.Interval.End, t.Zone),
	}
	row.IsPast = run.IsPast() && !run.IsRerun()
	switch {
	case run.IsTriggeredFromUI:
		row.Description = message.New("table.manual_ui")
	case run.Reason == scheduler.Triggered && run.Version.Scenario.Airflow.RunAfterOrdersRuns:
		row.Description = message.New("table.manual_cli") // In Airflow 3, its data interval differs from the UI's.
	}
	if run.IsRerun() {
		row.Description = message.New("table.rerun." + run.RerunCause.String())
		row.FirstStart = FormatTimestamp(run.FirstAttempt().StartedAt, t.Zone)
	}
	if run.StartedAt.IsSet() {
		row.Weekday = message.FormatWeekday(t.Zone.ToWall(run.StartedAt).ToTime())
	}
	if run.LogicalDate.IsSet() {
		row.DS = tz.UTC.ToWall(run.LogicalDate).String()[:len(time.DateOnly)]
	}
	return row
}

// FormatTimestamp formats t as "2023-08-04 10:00", with the UTC offset if that time is ambiguous in zone. It returns ""
// for tz.Unset.
func FormatTimestamp(t tz.Instant, zone *tz.Zone) string {
	if !t.IsSet() {
		return ""
	}
	wall := zone.ToWall(t)
	buffer := wall.Append(make([]byte, 0, len(time.DateTime)))
	buffer[len(time.DateOnly)] = ' '
	text := strings.TrimSuffix(string(buffer), ":00")
	if zone.Resolve(wall).Occurrence == tz.Fold {
		text += " " + tz.FormatOffset(zone.FindPeriod(t).Offset)
	}
	return text
}
