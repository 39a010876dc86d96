package findings

import (
	"slices"

	"github.com/dagtime/dagtime/engine/internal/job"
	"github.com/dagtime/dagtime/engine/internal/message"
	"github.com/dagtime/dagtime/engine/internal/scheduler"
	"github.com/dagtime/dagtime/engine/internal/timetable"
	"github.com/dagtime/dagtime/engine/internal/tz"
	"github.com/dagtime/dagtime/engine/scenario"
)

// RunQuery asks for the run at the instant At, with a tolerance from From to Until.
type RunQuery struct {
	At, From, Until tz.Instant
	// IsDate means that the query is a date without a time, which may also be meant as a ds.
	IsDate bool
}

// Explanation states why no run starts at an instant, or which run does.
type Explanation struct {
	// At is the instant explained: the run or tick nearest to the query within its tolerance, or else the query's At.
	At            tz.Instant
	FormattedTime message.Message
	// Reason is a short summary. Details contains complete sentences.
	Reason  message.Message
	Details []message.Message
	// RunIndex is the index of the last run that Details mentions, or -1.
	RunIndex int
}

func newExplanation(reason message.Message, details ...message.Message) *Explanation {
	return &Explanation{Reason: reason, Details: details, RunIndex: -1}
}

func (e *Explanation) addDetail(detail message.Message) { e.Details = append(e.Details, detail) }

// ExplainMissingRun evaluates q for history, one DAG of the finished sim. It extends the simulation if q ends after
// Until.
func ExplainMissingRun(sim *scheduler.Simulation, history *scheduler.History, q RunQuery) *Explanation {
	budget := &iterationBudget{yield: job.NoYield}
	original := newRuleContext(NewProject(sim.Scenario), sim, slices.Index(sim.DAGs, history), nil, budget)
	if original.getDAG().HasUnknownSchedule() {
		explanation := newExplanation(message.New("why.unknown_schedule"))
		explanation.At, explanation.FormattedTime = q.At, original.describeInstant(q.At)
		return explanation
	}
	rc := original
	if q.Until > sim.Scenario.Until {
		rc = original.simulateVariant(func(s *scenario.Scenario) { s.Until = truncateToSecond(q.Until) })
	}
	if rc == nil && q.At <= sim.Scenario.Until {
		rc, q.Until = original, sim.Scenario.Until
	}
	explanation := newExplanation(
		message.New("why.too_far"),
		message.New("why.too_far_detail", "until", original.describeInstant(sim.Scenario.Until)),
	)
	explanation.At = q.At
	if rc != nil {
		explanation = rc.explainQuery(q)
	}
	explanation.FormattedTime = original.describeInstant(explanation.At)
	if explanation.RunIndex >= history.Runs.Len() {
		explanation.RunIndex = -1
	}
	return explanation
}

// findNearestIndex returns the index of the element of instants nearest to q.At, or -1 if none is within the tolerance.
func (q RunQuery) findNearestIndex(instants ...tz.Instant) int {
	best := -1
	distance := func(t tz.Instant) tz.Instant { return max(truncateToSecond(t)-q.At, q.At-truncateToSecond(t)) }
	for i, t := range instants {
		if t.IsSet() && q.From <= truncateToSecond(t) && truncateToSecond(t) <= q.Until &&
			(best < 0 || distance(t) < distance(instants[best])) {
			best = i
		}
	}
	return best
}

// getRunAfter returns the run_after of the run at index, or tz.Unset if index is out of range.
func getRunAfter(runs *scheduler.Runs, index int) tz.Instant {
	if index < 0 || index >= runs.Len() {
		return tz.Unset
	}
	return runs.At(index).RunAfter
}

func (rc *ruleContext) explainQuery(q RunQuery) (explanation *Explanation) {
	skipped := rc.Skipped()
	runIndex, skippedIndex := rc.Runs.Search(q.At), skipped.Search(q.At)
	tickBefore, tickAfter := rc.findAdjacentTicks(q.At)
	instants := []tz.Instant{
		getRunAfter(rc.Runs, runIndex-1), getRunAfter(rc.Runs, runIndex), getRunAfter(skipped, skippedIndex-1),
		getRunAfter(skipped, skippedIndex), tickBefore, tickAfter,
	}
	instant, nearestIndex := q.At, q.findNearestIndex(instants...)
	if nearestIndex >= 0 {
		instant = truncateToSecond(instants[nearestIndex])
	}
	switch startedIndex := rc.findStartedRun(q); {
	case nearestIndex == 0 || nearestIndex == 1:
		explanation = rc.explainRun(runIndex - 1 + nearestIndex)
	case nearestIndex == 2 || nearestIndex == 3:
		explanation = rc.explainSkipped(new(skipped.At(skippedIndex - 3 + nearestIndex)))
	case nearestIndex < 0 && startedIndex >= 0:
		instant, explanation = rc.Runs.At(startedIndex).StartedAt, newExplanation(message.New("why.runs"))
		rc.addRunStart(explanation, startedIndex)
	default:
		explanation = rc.explainInstant(instant, nearestIndex >= 0)
	}
	run := rc.findSkippedByDate(q)
	if run != nil && nearestIndex != 2 && nearestIndex != 3 && explanation.Reason.ID != "why.not_over" {
		instant, explanation = truncateToSecond(run.RunAfter), rc.explainSkipped(run)
	}
	explanation.At = instant
	return explanation
}

// findStartedRun returns the index of a run that was due earlier but starts within the tolerance of q, or -1.
func (rc *ruleContext) findStartedRun(q RunQuery) int {
	for _, span := range rc.Runs.Spans() {
		if q.findNearestIndex(rc.Runs.At(span.First).StartedAt) == 0 {
			return span.First
		}
	}
	return -1
}

// findAdjacentTicks returns the last tick at or before t and the first at or after t. Either may be tz.Unset. Cron
// ticks are independent of start_date. The ticks of other schedules come from the simulation.
func (rc *ruleContext) findAdjacentTicks(t tz.Instant) (before, after tz.Instant) {
	before, after = tz.Unset, tz.MaxInstant
	recordTick := func(tick tz.Instant) {
		if tick.IsSet() && tick <= t {
			before = max(before, tick)
		}
		if tick >= t {
			after = min(after, tick)
		}
	}
	schedule := rc.VersionAt(t).Schedule
	for i := range schedule.Crons {
		singleCron := scenario.Schedule{
			Kind:     scenario.CronDataIntervalTimetable,
			Crons:    schedule.Crons[i : i+1],
			Timezone: schedule.Timezone,
		}
		ticks := timetable.New(rc.scenario, &scenario.DAG{Schedule: singleCron})
		recordTick(ticks.InferManualDataInterval(t).End)
		restriction := timetable.TimeRestriction{Earliest: t, Latest: tz.Unset, Catchup: true, Now: t}
		nextRun := ticks.NextDagRunInfo(timetable.None, restriction)
		if nextRun.Outcome == timetable.Planned {
			recordTick(nextRun.Start)
		}
	}
	if len(schedule.Crons) == 0 {
		const searchRadius = 20
		for _, runs := range []*scheduler.Runs{rc.Runs, rc.Skipped()} {
			for _, run := range runs.Window(runs.Search(t)-searchRadius, runs.Search(t)+searchRadius) {
				if run.Type == scheduler.Scheduled {
					recordTick(run.RunAfter)
				}
			}
		}
		if rc.NextRunInfo.Outcome == timetable.Planned {
			recordTick(rc.NextRunInfo.End)
		}
	}
	if after == tz.MaxInstant {
		after = tz.Unset
	}
	return before, after
}
