// Package compare aligns the runs of two simulations of a DAG and describes their differences. For two Airflow releases
// it also simulates the upgrade. See docs/guide/comparing.md.
package compare

import (
	"slices"
	"sort"

	"github.com/dagtime/dagtime/engine/internal/job"
	"github.com/dagtime/dagtime/engine/internal/message"
	"github.com/dagtime/dagtime/engine/internal/scheduler"
	"github.com/dagtime/dagtime/engine/internal/template"
	"github.com/dagtime/dagtime/engine/internal/tz"
	"github.com/dagtime/dagtime/engine/scenario"
)

const (
	// MaxRows limits the rows of a comparison. At most half of them are due before the deploy time.
	MaxRows = 10_000
	// maxUncollapsedRuns limits consecutive unpaired runs. A longer sequence collapses into one row.
	maxUncollapsedRuns = 4
	// maxTaskColumns is the number of date expressions of tasks that get a column.
	maxTaskColumns = 3
)

// Side is one operand of a comparison.
type Side struct {
	Name      message.Message
	History   *scheduler.History
	Templates []*template.Template

	tasks map[*template.Template]*scenario.Task
}

// NewSide returns a Side for the finished history, with its templates compiled.
func NewSide(name message.Message, history *scheduler.History) *Side {
	s := &Side{Name: name, History: history, tasks: map[*template.Template]*scenario.Task{}}
	first := history.Versions[0]
	sources := slices.DeleteFunc(template.ListSources(first.Scenario, first.DAG), func(source template.Source) bool {
		return source.Task != nil
	})
	for _, source := range append(sources, template.DateTagCache{}.ListMostUsed(first.DAG, maxTaskColumns)...) {
		t := template.Compile(source.Text)
		s.Templates, s.tasks[t] = append(s.Templates, t), source.Task
	}
	return s
}

// Comparison aligns the runs of two sides by run_after. The older side is first.
type Comparison struct {
	Sides [2]*Side
	Zone  *tz.Zone
	// Incomplete means that rows were omitted because of MaxRows.
	Incomplete bool
	// Columns pairs the templates of the sides. An element is nil if that side lacks the template.
	Columns [][2]*template.Template

	pairs []rowIndex
}

// rowIndex contains a row's run index on each side, or -1. An unpaired row may represent runCount runs.
type rowIndex struct {
	due        tz.Instant
	runIndices [2]int
	runCount   int
}

func (p rowIndex) isPaired() bool { return p.runIndices[0] >= 0 && p.runIndices[1] >= 0 }

// New aligns the runs of older and newer. Messages format times in zone.
func New(yield job.YieldFunc, older, newer *Side, zone *tz.Zone) *Comparison {
	c := &Comparison{
		Sides:   [2]*Side{older, newer},
		Zone:    zone,
		Columns: pairTemplates(older.Templates, newer.Templates),
	}
	runs, deployTime := [2]*scheduler.Runs{older.History.Runs, newer.History.Runs}, newer.History.Versions[0].DeployedAt
	cursors := [2]int{older.History.FirstIndex, newer.History.FirstIndex}
	getRunAfter := func(side, index int) tz.Instant {
		if index >= runs[side].Len() {
			return tz.MaxInstant
		}
		return tz.Floor(runs[side].At(index).RunAfter, tz.Second)
	}
	overdue := [2]int{runs[0].Search(deployTime), runs[1].Search(deployTime)}
	if min(overdue[0]-cursors[0], overdue[1]-cursors[1]) > MaxRows/4 {
		start := max(getRunAfter(0, overdue[0]-MaxRows/4), getRunAfter(1, overdue[1]-MaxRows/4))
		cursors, c.Incomplete = [2]int{runs[0].Search(start), runs[1].Search(start)}, true
	}
	for cursors[0] < runs[0].Len() || cursors[1] < runs[1].Len() {
		yield()
		if len(c.pairs) == MaxRows {
			c.Incomplete = true
			break
		}
		due := [2]tz.Instant{getRunAfter(0, cursors[0]), getRunAfter(1, cursors[1])}
		if due[0] == due[1] {
			c.pairs, cursors = append(c.pairs, rowIndex{due[0], cursors, 1}), [2]int{cursors[0] + 1, cursors[1] + 1}
			continue
		}
		side := 0
		if due[1] < due[0] {
			side = 1
		}
		p := rowIndex{due[side], [2]int{-1, -1}, runs[side].Search(due[1-side]) - cursors[side]}
		p.runIndices[side] = cursors[side]
		if p.runCount <= maxUncollapsedRuns {
			p.runCount = 1
		}
		c.pairs, cursors[side] = append(c.pairs, p), cursors[side]+p.runCount
	}
	return c
}

// pairTemplates pairs templates with equal sources, and then the remaining, edited ones in order.
func pairTemplates(older, newer []*template.Template) (columns [][2]*template.Template) {
	older = slices.Clone(older)
	for _, t := range newer {
		columns = append(columns, [2]*template.Template{nil, t})
		index := slices.IndexFunc(older, func(o *template.Template) bool { return o.Source == t.Source })
		if index >= 0 {
			columns[len(columns)-1][0] = older[index]
			older = slices.Delete(older, index, index+1)
		}
	}
	for i := range columns {
		if columns[i][0] == nil && len(older) > 0 {
			columns[i][0], older = older[0], older[1:]
		}
	}
	for _, t := range older {
		columns = append(columns, [2]*template.Template{t, nil})
	}
	return columns
}

// Len returns the number of rows.
func (c *Comparison) Len() int { return len(c.pairs) }

// GetRunAfter returns the run_after of the first run in row.
func (c *Comparison) GetRunAfter(row int) tz.Instant { return c.pairs[row].due }

// FindFirstFutureRow returns the index of the first row after the deploy time, or Len.
func (c *Comparison) FindFirstFutureRow() int {
	deployTime := c.Sides[1].History.Versions[0].DeployedAt
	return sort.Search(len(c.pairs), func(i int) bool { return c.pairs[i].due > deployTime })
}

// Row contains the runs that are due at one instant. The run of a side is nil if it has none at that instant.
type Row struct {
	Runs [2]*scheduler.DagRun
	// RunCount exceeds 1 for collapsed unpaired runs. LastRunAfter is the run_after of the last of them.
	RunCount     int
	LastRunAfter tz.Instant
}

// At returns the row at index, which must be in [0, Len).
func (c *Comparison) At(index int) Row {
	p := c.pairs[index]
	row := Row{RunCount: p.runCount}
	for side, run := range p.runIndices {
		if runs := c.Sides[side].History.Runs; run >= 0 {
			row.Runs[side], row.LastRunAfter = new(runs.At(run)), runs.At(run+p.runCount-1).RunAfter
		}
	}
	return row
}

// RenderCell renders the template of column for one side of row. It returns nil if the side lacks the run or the
// template.
func (c *Comparison) RenderCell(row Row, column, side int) *template.Result {
	t := c.Columns[column][side]
	if t == nil || row.Runs[side] == nil {
		return nil
	}
	context := template.NewContext(c.Sides[side].History, row.Runs[side])
	return new(t.RenderTags(context.ForTask(c.Sides[side].tasks[t])))
}
