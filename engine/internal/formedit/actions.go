package formedit

import (
	"cmp"
	"slices"

	"github.com/dagtime/dagtime/engine/internal/explain"
	"github.com/dagtime/dagtime/engine/internal/input"
	"github.com/dagtime/dagtime/engine/internal/link"
	"github.com/dagtime/dagtime/engine/internal/scheduler"
	"github.com/dagtime/dagtime/engine/internal/tz"
	"github.com/dagtime/dagtime/engine/scenario"
)

// ListActions maps the name of each action available for ti at e.At to its changes.
func (e *Editor) ListActions(ti *scheduler.TaskInstance) map[string]Changes {
	actions := map[string]Changes{}
	if ti.Node == nil {
		return actions
	}
	if !ti.Run().IsPast() { // A past run has succeeded by definition.
		e.addFailureAction(actions, ti)
	}
	if ti.StateAt(e.At) == scheduler.TaskAbsent {
		return actions
	}
	for _, action := range []scenario.Action{scenario.Clear, scenario.MarkSuccess, scenario.MarkFailed} {
		actions[string(action)] = e.buildStateChange(action, ti)
	}
	if len(ti.Node.Children) > 0 {
		actions["clear_downstream"] = actions["clear"]
		actions["clear"] = e.buildStateChange(scenario.Clear, ti, "downstream", "false")
	}
	return actions
}

func (e *Editor) buildStateChange(
	action scenario.Action,
	ti *scheduler.TaskInstance,
	extraKeysAndValues ...string,
) Changes {
	key, value := "logical_date", e.formatInstant(ti.Run().Date())
	if id, _ := ti.Run().ID(); !ti.Run().LogicalDate.IsSet() {
		key, value = "run_id", input.FormatText(id)
	}
	keysAndValues := append([]string{key, value, "task_id", input.FormatText(ti.Node.ID)}, extraKeysAndValues...)
	return e.buildEventChanges(action, ti.History(), e.GetActionTime(), keysAndValues...)
}

// buildEventChanges returns the changes that append an event with keysAndValues, and that move `at` and `until` so that
// its effect is visible.
func (e *Editor) buildEventChanges(
	action scenario.Action,
	history *scheduler.History,
	instant tz.Instant,
	keysAndValues ...string,
) Changes {
	parsed, number := e.Session.ParseResult, 0
	if count := len(e.Session.Simulation.Scenario.Events); count > 0 {
		number, _, _ = link.CutNumbered(e.Session.GetEventPrefix(count-1), "event")
	}
	prefix := link.FormatEventPrefix(number + 1)
	c := e.addAbsoluteFrom(Changes{prefix + "do": string(action), prefix + "at": e.formatInstant(instant)})
	if history != e.Session.Simulation.DAGs[0] {
		c[prefix+"dag_id"] = input.FormatText(history.ID)
	}
	for i := 0; i < len(keysAndValues); i += 2 {
		c[prefix+keysAndValues[i]] = keysAndValues[i+1]
	}
	if e.At < e.Session.Simulation.Scenario.Until || e.History.IsAlreadyRunning() {
		c["at"] = e.formatInstant(instant)
	}
	if !parsed.UntilAbsent && instant >= e.Session.Simulation.Scenario.Until {
		c["until"] = e.formatInstant(computeUntilAfter(e.Session.Simulation.Scenario, instant))
	}
	return c
}

// addAbsoluteFrom adds `from` to c if the form lacks it, so that the start time cannot advance past the dates in c.
func (e *Editor) addAbsoluteFrom(c Changes) Changes {
	if e.Session.ParseResult.FromAbsent {
		c["from"] = e.formatInstant(e.Session.Simulation.Scenario.From)
	}
	return c
}

// computeUntilAfter returns the default `until` of original with an additional event at instant.
func computeUntilAfter(original *scenario.Scenario, instant tz.Instant) tz.Instant {
	s := *original
	s.Events = append(slices.Clip(s.Events), scenario.Event{At: instant})
	return scheduler.ComputeHorizon(&s)
}

// addFailureAction adds "fail" or "stop_failing" for ti to actions. Only the initial tries fail, so ti succeeds after a
// clear.
func (e *Editor) addFailureAction(actions map[string]Changes, ti *scheduler.TaskInstance) {
	node, run, tries := ti.Node, ti.Run(), ti.AppendTries(nil)
	failure := scenario.Failure{LogicalDate: new(run.Date()), Tries: new(min(node.Retries+1, scenario.MaxNumber))}
	if !run.LogicalDate.IsSet() {
		if len(tries) == 0 {
			return
		}
		// A run without a logical date is identified by the start times of its tries.
		retrySeconds := min(node.Retries*(node.Duration+node.RetryDelay), scenario.MaxSeconds)
		failure = scenario.Failure{
			From:  tries[0].StartedAt,
			Until: tries[0].StartedAt + tz.Instant(retrySeconds+1)*tz.Second,
		}
	}
	others := slices.DeleteFunc(slices.Clone(node.Fails), func(f scenario.Failure) bool {
		return f == failure || f.LogicalDate != nil && *f.LogicalDate == run.Date()
	})
	name := "stop_failing"
	if len(others) == len(node.Fails) {
		name, others = "fail", append(others, failure)
	}
	key, inherited := e.findFailsKey(ti)
	text := input.FormatFailures(others, e.Session.ParseResult.Zone)
	if inherited {
		text = cmp.Or(text, "None")
	}
	actions[name] = e.addAbsoluteFrom(Changes{key: text})
}

// findFailsKey returns the form key with the `fails` of ti, and whether ti inherits a value if that key is absent.
func (e *Editor) findFailsKey(ti *scheduler.TaskInstance) (key string, inherited bool) {
	parsed, taskKey := e.Session.ParseResult, "task."+ti.Node.ID+".fails"
	prefix := e.Session.GetDAGPrefix(ti.History())
	_, inherited = parsed.Canonical[prefix+"default_args.fails"]
	found := ti.History().Versions[0].Graph.Nodes[ti.Node.Index] != nil
	isSameTask := func(task scenario.Task) bool { return task.ID == ti.Node.ID }
	events, since := e.Session.Simulation.Scenario.Events, max(ti.Run().CreatedAt, e.At)
	for _, i := range scenario.SortEditIndices(events) {
		if events[i].DagID != ti.History().ID || events[i].At > since && found {
			continue
		}
		editPrefix := e.Session.GetEventPrefix(i) + "set."
		_, overrides := parsed.Canonical[editPrefix+taskKey]
		if overrides || !found && slices.ContainsFunc(events[i].EditedDAG.Tasks, isSameTask) {
			prefix, found, inherited = editPrefix, true, true
		}
	}
	return prefix + taskKey, inherited
}

// BuildBackfillChanges returns the changes that backfill the data intervals overlapping fromText to untilText. The
// event follows all other events and the end of those intervals and their runs; otherwise Airflow would skip dates or
// abort.
func (e *Editor) BuildBackfillChanges(fromText, untilText string) (Changes, error) {
	zone, s := e.Session.ParseResult.Zone, e.Session.Simulation.Scenario
	from, fieldError := input.ParseInstant(fromText, zone, s.From)
	until, untilError := input.ParseInstant(untilText, zone, s.From)
	fieldError = cmp.Or(fieldError, untilError)
	if fieldError != nil {
		return nil, fieldError
	}
	instant := s.From
	for _, event := range s.Events {
		instant = max(instant, event.At)
	}
	dagVersion := e.History.VersionAt(instant)
	intervals := explain.SnapToSchedule(e.History, dagVersion, from, until)
	for _, interval := range intervals {
		run, _ := e.History.FindRun(interval.Start)
		instant = max(instant, interval.End)
		if run.State != "" {
			instant = max(instant, run.EndedAt)
		}
	}
	// A range with no intervals or too many is left unchanged, and the simulation reports the error.
	if count := len(intervals); count > 0 && count < scheduler.MaxBackfillRuns {
		options := explain.NewBackfillOptions(dagVersion, intervals[0], intervals[count-1])
		from, until = options.StartDate, options.EndDate
	}
	instant = tz.Floor(instant, tz.Minute) + tz.Minute
	keys := e.buildEventChanges(
		scenario.Backfill,
		e.History,
		instant,
		"start_date", e.formatInstant(from),
		"end_date", e.formatInstant(until),
	)
	// Keep the displayed instant.
	delete(keys, "at")
	return keys, nil
}
