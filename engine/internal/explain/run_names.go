package explain

import (
	"slices"
	"sort"
	"strings"
	"time"

	"github.com/dagtime/dagtime/engine/internal/input"
	"github.com/dagtime/dagtime/engine/internal/message"
	"github.com/dagtime/dagtime/engine/internal/scheduler"
	"github.com/dagtime/dagtime/engine/internal/tz"
)

// MaxPastRuns is the maximum number of runs before `from` that RunNames indexes. Browsers cannot scroll a much wider
// grid.
const MaxPastRuns = 500_000

// RunNames indexes a DAG's runs with tasks, and formats their shortest unambiguous names: "01-03", or "2024-01-03
// 05:00". The past runs of an already running DAG come first, and get their tasks on demand.
type RunNames struct {
	History *scheduler.History
	// Simulated are the runs whose tasks were simulated, by date.
	Simulated []*scheduler.DagRun
	// PastCount is the number of runs due before `from`. They start at pastOffset in History.Runs.
	PastCount int
	Zone      *tz.Zone

	pastOffset int
	// upcoming are the simulated runs that PastCount does not include.
	upcoming []*scheduler.DagRun
	withYear bool
}

// NewRunNames returns the RunNames of history, with dates formatted in zone.
func NewRunNames(history *scheduler.History, zone *tz.Zone) *RunNames {
	n := &RunNames{History: history, Simulated: history.ListRunsWithTasks(), Zone: zone}
	n.upcoming = n.Simulated
	if history.FirstIndex > 0 && len(history.Versions[0].Graph.Order) > 0 {
		n.PastCount = min(history.FirstIndex, MaxPastRuns)
		n.pastOffset = history.FirstIndex - n.PastCount
		n.upcoming = slices.DeleteFunc(slices.Clone(n.Simulated), func(run *scheduler.DagRun) bool {
			return history.Runs.Search(run.RunAfter) < history.FirstIndex
		})
	}
	n.withYear = n.Len() > 0 && n.getDate(n.Len()-1)-n.getDate(0) > 364*tz.Day
	return n
}

// Len is the number of runs.
func (n *RunNames) Len() int { return n.PastCount + len(n.upcoming) }

// At returns the run with an index from 0 up to Len, with its tasks.
func (n *RunNames) At(index int) *scheduler.DagRun {
	if index >= n.PastCount {
		return n.upcoming[index-n.PastCount]
	}
	return n.History.WithTasks(new(n.History.Runs.At(n.pastOffset + index)))
}

// Peek is At without the cost of a past run's Tasks. TaskStateAt works on the result; pointer identity does not.
func (n *RunNames) Peek(index int) *scheduler.DagRun {
	if index >= n.PastCount {
		return n.upcoming[index-n.PastCount]
	}
	return new(n.History.Runs.At(n.pastOffset + index))
}

func (n *RunNames) getDate(index int) tz.Instant { return n.Peek(index).Date() }

// IndexOf returns the index of run, or -1.
func (n *RunNames) IndexOf(run *scheduler.DagRun) int {
	first := sort.Search(len(n.upcoming), func(i int) bool { return n.upcoming[i].Date() >= run.Date() })
	for i := first; i < len(n.upcoming) && n.upcoming[i].Date() == run.Date(); i++ {
		if n.upcoming[i] == run {
			return n.PastCount + i
		}
	}
	first = n.History.Runs.Search(tz.Floor(run.RunAfter, tz.Second)) - n.pastOffset
	for i := max(first, 0); i < n.PastCount && n.Peek(i).RunAfter <= run.RunAfter; i++ {
		if n.Peek(i).LogicalDate == run.LogicalDate {
			return i
		}
	}
	return -1
}

// FindByID returns the run with runID, or nil.
func (n *RunNames) FindByID(runID string) *scheduler.DagRun {
	var id []byte
	hasID := func(run *scheduler.DagRun) bool {
		id, _ = run.AppendID(id[:0])
		return string(id) == runID
	}
	if index := slices.IndexFunc(n.Simulated, hasID); index >= 0 {
		return n.Simulated[index]
	}
	// A past run's id holds its logical date or its run_after.
	_, timestamp, _ := strings.Cut(runID, "__")
	date, err := input.ParseInstant(timestamp[:min(len(timestamp), len("2006-01-02T15:04:05"))], tz.UTC, 0)
	if err != nil || n.PastCount == 0 {
		return nil
	}
	byLogicalDate, _ := n.History.FindFirstFrom(date)
	for _, runAfter := range []tz.Instant{date, byLogicalDate.RunAfter} {
		index := n.History.Runs.Search(runAfter) - n.pastOffset
		if index >= 0 && index < n.PastCount && hasID(n.Peek(index)) {
			return n.At(index)
		}
	}
	return nil
}

// FormatParts returns the date of run and, unless it is the only run on that date, its time.
func (n *RunNames) FormatParts(run *scheduler.DagRun) (day, clock string) {
	local := n.Zone.ToTime(run.Date())
	day = local.Format(time.DateOnly)
	if !n.withYear {
		day = day[len("2006-"):]
	}
	index, midnight := n.IndexOf(run), n.Zone.ToWall(run.Date()).TruncateToDay()
	for _, neighbor := range []int{index - 1, index + 1} {
		if neighbor >= 0 && neighbor < n.Len() && n.Zone.ToWall(n.getDate(neighbor)).TruncateToDay() == midnight {
			return day, message.FormatTimeOfDay(local)
		}
	}
	return day, ""
}

// FormatName joins the results of FormatParts.
func (n *RunNames) FormatName(run *scheduler.DagRun) string {
	day, clock := n.FormatParts(run)
	if clock == "" {
		return day
	}
	return day + " " + clock
}
