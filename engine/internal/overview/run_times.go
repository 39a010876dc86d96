package overview

import (
	"sort"

	"github.com/dagtime/dagtime/engine/internal/job"
	"github.com/dagtime/dagtime/engine/internal/message"
	"github.com/dagtime/dagtime/engine/internal/scheduler"
	"github.com/dagtime/dagtime/engine/internal/tz"
)

// RunTime is one scheduled run of a DAG.
type RunTime struct {
	Row      *Row
	RunAfter tz.Instant
	DS       string
}

// ListRunTimes returns at most maxCount runs of the view's period, by DAG. Above maxCount it omits the last runs of the
// DAGs that have the most. notes state the total and what is omitted.
func (v *View) ListRunTimes(yield job.YieldFunc, maxCount int) (times []RunTime, notes []message.Message) {
	// The runs are counted first, so that no more than maxCount are ever held.
	runCounts := map[*scheduleClass]int{}
	notes = v.simulateClasses(yield, func(row *Row, history *scheduler.History, _ int) {
		runCounts[row.class] = v.countRuns(history)
	})
	countUpTo := func(perDAG int) (total int) {
		for _, row := range v.rows {
			total += min(runCounts[row.class], perDAG)
		}
		return total
	}
	perDAG := max(sort.Search(maxCount+1, func(perDAG int) bool { return countUpTo(perDAG) > maxCount })-1, 1)
	timesByClass := map[*scheduleClass][]RunTime{}
	v.simulateClasses(yield, func(row *Row, history *scheduler.History, _ int) {
		first := history.Runs.Search(v.from)
		for _, run := range history.Runs.Window(first, first+min(runCounts[row.class], perDAG)) {
			yield()
			timesByClass[row.class] = append(timesByClass[row.class], RunTime{row, run.RunAfter, formatDS(run)})
		}
	})
	total := 0
	for _, row := range v.rows {
		total += runCounts[row.class]
		for _, t := range timesByClass[row.class] {
			times = append(times, RunTime{row, t.RunAfter, t.DS})
		}
	}
	times = times[:min(len(times), maxCount)]
	if len(times) < total {
		notes = append(notes, message.New("overview.runs_cut", "limit", len(times), "count", perDAG))
	}
	return times, notes
}
