package explain

import (
	"github.com/dagtime/dagtime/engine/internal/message"
	"github.com/dagtime/dagtime/engine/internal/scheduler"
)

// findLastPastRun returns the index of the last run that was due before `from` and that no event created, or -1.
func (r *initialRuns) findLastPastRun() int {
	index := r.FirstIndex - 1
	for index >= 0 && r.runs.At(index).Reason == scheduler.Backfilled {
		index--
	}
	return index
}

// describeNextRun returns the headline of an already running DAG whose next scheduled run is in the simulated range.
func (r *initialRuns) describeNextRun() message.Message {
	run := r.runs.At(r.firstOnTime)
	if IsPhaseUnknown(r.scenario, run.Version.DAG.ID, run.RunAfter) {
		return message.New("headline.next_run_unanchored", "when", r.formatInstant(run.RunAfter))
	}
	if run.StartedAt.IsSet() {
		return r.describeRun("headline.next_run", r.firstOnTime)
	}
	return newRunMessage("headline.next_run_queued", r.formatInstant(run.RunAfter), run)
}

// describeNoNextRun returns the variant of explainNoOnTimeRun for an already running DAG.
func (r *initialRuns) describeNoNextRun() message.Message {
	reason := r.explainNoOnTimeRun()
	switch reason.ID {
	case "headline.ended", "headline.no_more", "headline.after_until", "headline.paused_first":
		reason.ID += "_running"
	}
	return reason
}

// describeLatestRun returns a sentence on the last run before `from`, if the answer has no later run.
func (r *initialRuns) describeLatestRun() []message.Message {
	index := r.findLastPastRun()
	if index < 0 || index != r.selectRunIndex() || formatDS(r.runs.At(index)) == "" {
		return nil
	}
	return []message.Message{r.describeRun("headline.last_run", index)}
}
