package compare

import (
	"slices"

	"github.com/dagtime/dagtime/engine/internal/message"
	"github.com/dagtime/dagtime/engine/internal/scheduler"
	"github.com/dagtime/dagtime/engine/internal/trial"
	"github.com/dagtime/dagtime/engine/internal/tz"
	"github.com/dagtime/dagtime/engine/scenario"
)

// cutoverDiff is the difference between the first runs after a cutover and the baseline's.
type cutoverDiff struct {
	rows []Row
	// missing and extra contain the run_after of runs that only the baseline has, and that only the upgrade has.
	missing, extra []tz.Instant
	// skipped contains the baseline's logical dates that no run gets after the upgrade.
	skipped            []tz.Instant
	hasChangedInterval bool
}

// runsAfterCutover is the number of baseline runs that a cutoverDiff covers.
const runsAfterCutover = 3

func (u *Upgrade) diffCutover(instant tz.Instant, edits ...scenario.Event) *cutoverDiff {
	unchanged := trial.CopyScenario(u.older)
	unchanged.Until = trial.ClampInstant(max(instant, trial.GetEffectiveStart(unchanged)) + trial.Year)
	baseline, fieldError := trial.SimulateDAG(u.Yield, unchanged)
	if fieldError != nil || baseline.Runs.Search(instant) == baseline.Runs.Len() {
		return nil
	}
	runs, next := baseline.Runs, baseline.Runs.Search(instant)
	last := runs.At(min(next+runsAfterCutover, runs.Len()) - 1).RunAfter
	changed := u.simulateUpgrade(unchanged.Until, edits...)
	if changed == nil {
		return nil
	}
	diff, from := &cutoverDiff{}, instant
	if next > 0 {
		from = runs.At(next - 1).RunAfter
	}
	for i, j := runs.Search(from), changed.Runs.Search(from); len(diff.rows) < 4*runsAfterCutover; {
		row := Row{LastRunAfter: tz.MaxInstant}
		row.Runs = [2]*scheduler.DagRun{getRun(runs, i), getRun(changed.Runs, j)}
		for _, run := range row.Runs {
			if run != nil {
				row.LastRunAfter = min(row.LastRunAfter, truncateToSecond(run.RunAfter))
			}
		}
		if row.LastRunAfter > last {
			break
		}
		for side, index := range []*int{&i, &j} {
			if row.Runs[side] != nil && truncateToSecond(row.Runs[side].RunAfter) == row.LastRunAfter {
				*index++
			} else {
				row.Runs[side] = nil
			}
		}
		diff.addRow(row, changed)
	}
	return diff
}

func (diff *cutoverDiff) addRow(row Row, changed *scheduler.History) {
	diff.rows = append(diff.rows, row)
	older, newer := row.Runs[0], row.Runs[1]
	switch {
	case newer == nil:
		diff.missing = append(diff.missing, row.LastRunAfter)
	case older == nil:
		diff.extra = append(diff.extra, row.LastRunAfter)
	case older.Interval != newer.Interval:
		diff.hasChangedInterval = true
	}
	if older != nil && older.LogicalDate.IsSet() {
		if _, found := changed.FindRun(older.LogicalDate); !found {
			diff.skipped = append(diff.skipped, older.LogicalDate)
		}
	}
}

func (diff *cutoverDiff) isEmpty() bool {
	return diff.missing == nil && diff.extra == nil && !diff.hasChangedInterval
}

// differsBefore reports whether the sides differ before cutoverTime. simulateUpgrade applies the newer release's rules
// to those runs too, so the run that the upgrade continues from is then wrong.
func (diff *cutoverDiff) differsBefore(cutoverTime tz.Instant) bool {
	return slices.ContainsFunc(diff.rows, func(row Row) bool {
		older, newer := row.Runs[0], row.Runs[1]
		return row.LastRunAfter < cutoverTime && (older == nil || newer == nil || older.Interval != newer.Interval)
	})
}

func (u *Upgrade) describeCutover() []trial.Proposal {
	diff := u.diffCutover(u.cutoverTime, newEditEvent(u.cutoverTime, u.newer.DAGs[0]))
	if diff == nil {
		return nil
	}
	if diff.differsBefore(u.cutoverTime) {
		return []trial.Proposal{{
			Title: message.New("compare.upgrade.title"), Verdict: trial.VerdictInfo,
			Notes: []message.Message{
				message.New("compare.upgrade.unknown", "older", u.Older.Name, "newer", u.Newer.Name),
			},
		}}
	}
	p := trial.Proposal{
		Title: message.New("compare.upgrade.title"), Verdict: trial.VerdictPartial,
		Verification: message.New("compare.upgrade.checked", "when", trial.DescribeInstant(u.cutoverTime, u.Zone)),
		Table: &trial.Table{Header: []any{
			message.New("backward.falls_due"), message.New("compare.upgrade.staying", "version", u.Older.Name),
			message.New("compare.upgrade.upgraded"),
		}},
	}
	for _, row := range diff.rows {
		cells := []any{trial.DescribeInstant(row.LastRunAfter, u.Zone)}
		for _, run := range row.Runs {
			if run == nil {
				cells = append(cells, message.New("compare.no_run"))
			} else if partition, hasPartition := run.GetPartition(); hasPartition {
				cells = append(cells, partition.Key)
			} else {
				cells = append(cells, run.LogicalDate.String())
			}
		}
		p.Table.Rows = append(p.Table.Rows, cells)
	}
	switch {
	case diff.isEmpty():
		p.Verdict = trial.VerdictPassed
		p.AddNote(message.New("compare.upgrade.smooth"))
	case diff.missing == nil && diff.extra == nil:
		p.AddNote(message.New("compare.upgrade.same_starts"))
	}
	if diff.missing != nil {
		p.AddNote(message.New(
			"compare.upgrade.lost", "count", len(diff.missing), "when", trial.DescribeInstant(diff.missing[0], u.Zone),
		))
	}
	if diff.extra != nil {
		p.AddNote(message.New(
			"compare.upgrade.extra", "count", len(diff.extra), "when", trial.DescribeInstant(diff.extra[0], u.Zone),
		))
	}
	if diff.skipped != nil {
		p.AddNote(message.New("compare.upgrade.skipped", "date", diff.skipped[0].String()))
	}
	last := diff.rows[len(diff.rows)-1].Runs
	if diff.hasChangedInterval && last[1] != nil && last[1].Interval.Start == last[1].Interval.End {
		p.AddNote(message.New("compare.upgrade.empty_intervals"))
	}
	return []trial.Proposal{p}
}
