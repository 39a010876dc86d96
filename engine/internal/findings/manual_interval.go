package findings

import (
	"github.com/dagtime/dagtime/engine/internal/message"
	"github.com/dagtime/dagtime/engine/internal/scheduler"
)

// checkManualInterval reports a manual run whose data interval is empty, unfinished or does not start at its logical
// date.
func checkManualInterval(rc *ruleContext) *Finding {
	for _, span := range rc.Runs.Spans() {
		if span.Reason != scheduler.Triggered {
			continue
		}
		for _, run := range rc.Runs.Window(span.First, span.First+span.Count) {
			if f := rc.checkManualRun(run); f != nil {
				f.DisplayOnly = true
				return f
			}
		}
	}
	return nil
}

func (rc *ruleContext) checkManualRun(run *scheduler.DagRun) *Finding {
	if !run.Interval.IsSet() || !hasDataIntervals(rc.VersionAt(run.CreatedAt)) {
		return nil
	}
	start, end := run.Interval.Start, run.Interval.End
	args := []any{
		"run", getRunID(run), "date", rc.describeInstant(run.LogicalDate), "start", rc.describeInstant(start),
		"end", rc.describeInstant(end),
	}
	switch {
	case start == end:
		return newFinding(
			Warning, message.New("findings.manual.title_empty"), message.New("findings.manual.empty", args...),
		)
	case end > max(run.RunAfter, run.LogicalDate):
		return newFinding(
			Warning, message.New("findings.manual.title_future"), message.New("findings.manual.future", args...),
		)
	case truncateToSecond(start) == truncateToSecond(run.LogicalDate),
		truncateToSecond(run.LogicalDate) == run.CreatedAt:
		return nil
	case rc.scenario.Airflow.RunAfterOrdersRuns:
		return newFinding(
			Note, message.New("findings.manual.title"), message.New("findings.manual.from_trigger", args...),
		)
	}
	return newFinding(Note, message.New("findings.manual.title"), message.New("findings.manual.from_date", args...))
}
