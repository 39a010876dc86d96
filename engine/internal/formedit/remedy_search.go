package formedit

import (
	"maps"
	"slices"
	"strconv"

	"github.com/dagtime/dagtime/engine/internal/explain"
	"github.com/dagtime/dagtime/engine/internal/job"
	"github.com/dagtime/dagtime/engine/internal/link"
	"github.com/dagtime/dagtime/engine/internal/message"
	"github.com/dagtime/dagtime/engine/internal/scheduler"
	"github.com/dagtime/dagtime/engine/internal/session"
	"github.com/dagtime/dagtime/engine/internal/template"
	"github.com/dagtime/dagtime/engine/internal/tz"
	"github.com/dagtime/dagtime/engine/scenario"
)

// Remedy is an action that unblocked a task instance in a simulation.
type Remedy struct {
	Description message.Message
	Changes     Changes
}

// RemedySearch is a job that simulates candidate remedies one at a time.
type RemedySearch struct {
	*job.Job
	// Verified grows as the job runs.
	Verified []Remedy
}

// NewRemedySearch returns a search among candidates. Each simulation applies a candidate's changes to pairs, the form's
// keys, so that it verifies exactly what the page would apply. now resolves relative dates in pairs.
func (e *Editor) NewRemedySearch(candidates []explain.Remedy, pairs []link.Pair, now tz.Instant) *RemedySearch {
	search := &RemedySearch{}
	search.Job = job.New(func(yield job.YieldFunc) {
		for _, candidate := range candidates {
			changes := e.buildRemedyChanges(candidate)
			variant := e.newTrialSimulation(pairs, changes, now)
			if variant == nil {
				continue
			}
			yield.RunSteps(variant.Step)
			if variant.Err() == nil && candidate.UnblocksInstance(variant, e.GetActionTime()) {
				search.Verified = append(search.Verified, Remedy{candidate.Description, changes})
			}
		}
	})
	return search
}

// newTrialSimulation applies c to original and drops events after the action time, so that only c can unblock the task.
// It returns nil if the result does not parse.
func (e *Editor) newTrialSimulation(original []link.Pair, c Changes, now tz.Instant) *scheduler.Simulation {
	pairs := slices.DeleteFunc(slices.Clone(original), func(pair link.Pair) bool { return c[pair.Key] != "" })
	for _, key := range slices.Sorted(maps.Keys(c)) {
		pairs = append(pairs, link.Pair{Key: key, Value: c[key]})
	}
	parsed := link.Parse(pairs, now)
	changed := parsed.Scenario
	if changed == nil {
		return nil
	}
	session.ResolveScheduleDefaults(parsed)
	instant := e.GetActionTime()
	changed.Events = slices.DeleteFunc(changed.Events, func(event scenario.Event) bool { return event.At > instant })
	changed.Until = computeUntilAfter(changed, instant)
	return template.NewSimulation(changed)
}

func (e *Editor) buildRemedyChanges(remedy explain.Remedy) Changes {
	target := remedy.Target
	switch history, instant := target.History(), e.GetActionTime(); remedy.Action {
	case scenario.Clear, scenario.MarkSuccess:
		return e.buildStateChange(remedy.Action, target)
	case scenario.Edit:
		return e.buildEventChanges(remedy.Action, history, instant, "set.max_active_runs", strconv.Itoa(remedy.Limit))
	case scenario.Backfill:
		date := e.formatInstant(target.Run().Date())
		return e.buildEventChanges(remedy.Action, history, instant, "start_date", date, "end_date", date)
	case scenario.Unpause:
		return e.buildEventChanges(remedy.Action, history, instant)
	}
	return ResizePool(e.Session.Simulation.Scenario, target.NodeAt(e.At).Pool().Name, remedy.Limit)
}
