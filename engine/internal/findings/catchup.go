package findings

import (
	"slices"

	"github.com/dagtime/dagtime/engine/internal/message"
	"github.com/dagtime/dagtime/engine/internal/scheduler"
	"github.com/dagtime/dagtime/engine/internal/tz"
	"github.com/dagtime/dagtime/engine/scenario"
)

// maxCatchupRuns is the maximum number of runs that can be due at once without a finding.
const maxCatchupRuns = scenario.DefaultMaxActiveRuns

// runBatch is a group of scheduled runs that were created at one instant.
type runBatch struct {
	createdAt   tz.Instant
	runCount    int
	first, last scheduler.DagRun
}

// listCatchupBatches returns the batches of overdue runs that were created up to until.
func listCatchupBatches(h *scheduler.History, until tz.Instant) (batches []runBatch) {
	for _, span := range h.Runs.Spans() {
		first, last := h.Runs.At(span.First), len(batches)-1
		if !isScheduled(span.Reason) || first.CreatedAt > until {
			continue
		}
		isSameBatch := last >= 0 && batches[last].createdAt == first.CreatedAt
		if span.Reason == scheduler.OnTime {
			if isSameBatch {
				batches[last].runCount, batches[last].last = batches[last].runCount+1, first
			}
			continue
		}
		if !isSameBatch {
			batches, last = append(batches, runBatch{createdAt: first.CreatedAt, first: first}), last+1
		}
		batches[last].runCount += span.Count
		batches[last].last = h.Runs.At(span.First + span.Count - 1)
	}
	return batches
}

func checkCatchupSize(rc *ruleContext) *Finding {
	h := rc.History
	if len(rc.TaskIDs) > 0 { // With tasks, max_active_runs delays the creation of overdue runs.
		h = rc.getEventHistory()
	}
	batches := listCatchupBatches(h, rc.scenario.Until)
	index := slices.IndexFunc(
		batches, func(batch runBatch) bool { return batch.runCount > maxCatchupRuns && !rc.isAssumed(batch.createdAt) },
	)
	if index < 0 {
		return nil
	}
	batch, dagVersion := batches[index], batches[index].first.Version
	f := newFinding(
		Warning,
		message.New("findings.flood.title", "count", batch.runCount),
		message.New(
			selectMessageID("findings.flood.detail", &batch.first), "when", rc.describeInstant(batch.createdAt),
			"first", formatDS(&batch.first), "last", formatDS(&batch.last),
		),
	)
	if dagVersion.DAG.Catchup == nil && dagVersion.Catchup {
		f.addDetail(message.New("findings.flood.by_default", "version", rc.scenario.Airflow.Name))
	}
	remedies := []remedy{rc.newCatchupRemedy(false).withPostcondition(rc.keepsOnTimeRuns)}
	if start, exists := findStartDateAfter(&batch.last); exists && batch.createdAt == rc.scenario.From {
		remedies = append(remedies, rc.newStartDateRemedy(start).withPostcondition(rc.keepsOnTimeRuns))
	}
	return f.setRemedies(append(remedies, rc.newCatchupRemedy(false))...)
}
