package compare

import (
	"cmp"
	"slices"

	"github.com/dagtime/dagtime/engine/internal/message"
	"github.com/dagtime/dagtime/engine/internal/scheduler"
	"github.com/dagtime/dagtime/engine/internal/trial"
	"github.com/dagtime/dagtime/engine/internal/tz"
)

// proposeDatePreservation proposes the schedule argument, and the airflow.cfg option, that preserve the older release's
// dates on the newer one.
func (u *Upgrade) proposeDatePreservation() []trial.Proposal {
	if u.newer.ResolveTimetable(&u.newer.DAGs[0]).Kind == u.pinned.Schedule.Kind {
		return nil
	}
	byLine, byConfig := trial.CopyScenario(u.Scenario), trial.CopyScenario(u.Scenario)
	byLine.DAGs[u.DAGIndex].Schedule, byConfig.Config.CreateCronDataIntervals = u.pinned.Schedule, new(true)
	line := FormatPinnedSchedule(u.pinned.Schedule)
	proposals := []trial.Proposal{
		{Title: message.New("compare.keep.line"), Code: line, Applied: byLine},
		{
			Title:   message.New("compare.keep.config"),
			Code:    "[scheduler]\ncreate_cron_data_intervals = True",
			Applied: byConfig,
		},
	}
	proposals[1].AddNote(message.New("compare.keep.config_scope"))
	if u.newer.ResolveCatchup(&u.newer.DAGs[0]) != *u.pinned.Catchup {
		byLine.DAGs[u.DAGIndex].Catchup, byConfig.DAGs[u.DAGIndex].Catchup = u.pinned.Catchup, u.pinned.Catchup
		proposals[0].Code += "\n" + trial.FormatPythonCatchup(*u.pinned.Catchup)
		proposals[1].AddNote(message.New("compare.keep.config_catchup"))
	}
	for i := range proposals {
		p := &proposals[i]
		variant := trial.IsolateDAG(p.Applied, p.Applied.DAGs[u.DAGIndex])
		variant.Airflow = u.Newer
		history, fieldError := trial.SimulateDAG(u.Yield, variant)
		if fieldError != nil {
			return trial.NewEmptyResult(fieldError.Message)
		}
		p.Verdict = trial.VerdictPassed
		p.Verification = message.New(
			"compare.keep.checked", "older", u.Older.Name, "newer", u.Newer.Name, "count", u.countRuns(),
		)
		p.Previews = u.listPreviews(p.Applied, history)
		if slices.ContainsFunc(p.Previews, failsAfterFix) {
			p.AddNote(message.New("compare.keep.templates_fail"))
		}
		if differenceTime := u.findFirstDifference(history.Runs); differenceTime.IsSet() {
			p.Verdict = trial.VerdictPartial
			p.AddNote(message.New("compare.keep.differs", "when", trial.DescribeInstant(differenceTime, u.Zone)))
		}
	}
	u.addTimingNote(&proposals[0])
	return proposals
}

func failsAfterFix(p trial.Preview) bool { return p.After != nil && p.After.Failure != nil }

// countRuns returns the number of baseline runs, without the past runs of a DAG that is already running.
func (u *Upgrade) countRuns() int { return u.baseline.Runs.Len() - u.baseline.FirstIndex }

// findFirstDifference returns the first run_after at which runs differs from the baseline, or tz.Unset.
func (u *Upgrade) findFirstDifference(runs *scheduler.Runs) tz.Instant {
	index := findFirstDifference(u.Yield, u.baseline.Runs, runs, u.baseline.FirstIndex, u.older.From)
	if index < 0 {
		return tz.Unset
	}
	return cmp.Or(getRun(u.baseline.Runs, index), getRun(runs, index)).RunAfter
}

// addTimingNote notes the run that is missing if the schedule is changed only after the newer release has created a
// run.
func (u *Upgrade) addTimingNote(p *trial.Proposal) {
	runs := u.baseline.Runs
	next := runs.Search(u.cutoverTime)
	if next+1 >= runs.Len() {
		return
	}
	at := truncateToSecond((runs.At(next).RunAfter + runs.At(next+1).RunAfter) / 2)
	diff := u.diffCutover(at, newEditEvent(u.cutoverTime, u.newer.DAGs[0]), newEditEvent(at, u.pinned))
	if diff != nil && diff.missing != nil {
		p.AddNote(message.New(
			"compare.keep.in_time", "when", trial.DescribeInstant(at, u.Zone),
			"lost", trial.DescribeInstant(diff.missing[0], u.Zone),
		))
	}
}
