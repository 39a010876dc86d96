package formedit

import (
	"reflect"
	"slices"

	"github.com/dagtime/dagtime/engine/internal/explain"
	"github.com/dagtime/dagtime/engine/internal/input"
	"github.com/dagtime/dagtime/engine/internal/message"
	"github.com/dagtime/dagtime/engine/internal/scheduler"
	"github.com/dagtime/dagtime/engine/internal/session"
	"github.com/dagtime/dagtime/engine/internal/table"
	"github.com/dagtime/dagtime/engine/internal/tz"
	"github.com/dagtime/dagtime/engine/scenario"
)

// Note reports an event that Airflow rejects, or an input that has no effect.
type Note struct {
	Error *message.FieldError
	// Subject names the event or the setting.
	Subject message.Message
	// FixLabel describes Fix. Both are zero if there is no fix.
	FixLabel message.Message
	Fix      Changes
}

// eventChecker builds the notes on one event.
type eventChecker struct {
	session *session.Session
	*scenario.Event
	index   int
	prefix  string
	history *scheduler.History
	notes   []Note
}

// CheckEvents returns the notes on each event, indexed as Scenario.Events is.
func CheckEvents(s *session.Session) [][]Note {
	sim := s.Simulation
	notes := make([][]Note, len(sim.Scenario.Events))
	for i := range sim.Scenario.Events {
		event := &sim.Scenario.Events[i]
		checker := eventChecker{
			session: s,
			Event:   event,
			index:   i,
			prefix:  s.GetEventPrefix(i),
			history: s.FindHistory(event.DagID),
		}
		checker.checkEvent(sim)
		notes[i] = checker.notes
	}
	return notes
}

func (c *eventChecker) addNote(text message.Message) {
	subject := message.New(
		"notes.event", "do", string(c.Action), "when", table.FormatTimestamp(c.At, c.session.ParseResult.Zone),
	)
	fieldError := &message.FieldError{Field: c.prefix + "at", Message: text}
	c.notes = append(c.notes, Note{Error: fieldError, Subject: subject})
}

// addFix attaches a fix to the last note.
func (c *eventChecker) addFix(label message.Message, keys Changes) {
	note := &c.notes[len(c.notes)-1]
	note.FixLabel, note.Fix = label, keys
}

func (c *eventChecker) checkEvent(sim *scheduler.Simulation) {
	if c.At > sim.Scenario.Until {
		zone := c.session.ParseResult.Zone
		c.addNote(message.New("notes.after_until", "until", table.FormatTimestamp(sim.Scenario.Until, zone)))
		until := input.FormatInstant(scheduler.ComputeHorizon(sim.Scenario), zone)
		c.addFix(message.New("notes.fix.extend_until"), Changes{"until": until})
		return
	}
	if rejection := findRejection(sim, c.index); !rejection.IsZero() {
		c.addNote(rejection)
		c.addRejectionFix(rejection)
		return
	}
	switch c.Action {
	case scenario.Pause, scenario.Unpause:
		c.checkPause(sim)
	case scenario.Edit:
		c.checkEdit()
	case scenario.Clear, scenario.MarkSuccess, scenario.MarkFailed:
		c.checkClearOrMark()
	case scenario.Backfill:
		c.checkBackfill(sim)
	}
}

// findRejection returns the reason that Airflow rejects or aborts the event with eventIndex, or the zero Message.
func findRejection(sim *scheduler.Simulation, eventIndex int) message.Message {
	for _, rejection := range sim.RejectedEvents {
		if rejection.EventIndex == eventIndex {
			return rejection.Reason
		}
	}
	return message.Message{}
}

func (c *eventChecker) addRejectionFix(rejection message.Message) {
	switch rejection.ID {
	case "scheduler.no_such_run":
		if c.LogicalDate == nil || c.RunID != "" {
			return
		}
		date := findNearestDate(c.history, *c.LogicalDate, c.At)
		if date.IsSet() {
			text := input.FormatInstant(date, c.session.ParseResult.Zone)
			c.addFix(message.New("notes.fix.use_date", "date", text), Changes{c.prefix + "logical_date": text})
		}
	case "scheduler.backfill_needs_reprocess":
		c.addRerunFix(Changes{}, true)
	case "scheduler.backfill_flag":
		c.addFlagFix(rejection)
	}
}

// addFlagFix replaces the other major version's backfill flags with this version's closest one.
func (c *eventChecker) addFlagFix(rejection message.Message) {
	options, keys := c.Backfill, Changes{}
	rerunsAll := options.ResetDagruns || options.Reprocess == scenario.ReprocessCompleted
	rerunsFailed := options.RerunFailedTasks || options.Reprocess == scenario.ReprocessFailed
	unsupported := []string{"reprocess_behavior", "max_active_runs"}
	if c.session.Simulation.Scenario.Airflow.SchedulerRunsBackfills {
		unsupported = []string{"reset_dagruns", "rerun_failed_tasks"}
	}
	for _, name := range unsupported {
		keys[c.prefix+name] = ""
	}
	if rerunsAll || rerunsFailed {
		c.addRerunFix(keys, rerunsAll)
	} else {
		c.addFix(message.New("notes.fix.remove_flag", "flag", rejection.GetArg("flag")), keys)
	}
}

func (c *eventChecker) addRerunFix(keys Changes, rerunsAll bool) {
	flag, name, value := getRerunFlag(c.session.Simulation.Scenario.Airflow, rerunsAll)
	keys[c.prefix+name] = value
	c.addFix(message.New("notes.fix.use_flag", "flag", flag), keys)
}

// getRerunFlag returns the backfill flag that reruns all existing runs, or the failed ones, and its form key and value.
func getRerunFlag(release *scenario.Release, rerunsAll bool) (flag, name, value string) {
	switch {
	case release.SchedulerRunsBackfills && rerunsAll:
		return "--reprocess-behavior completed", "reprocess_behavior", string(scenario.ReprocessCompleted)
	case release.SchedulerRunsBackfills:
		return "--reprocess-behavior failed", "reprocess_behavior", string(scenario.ReprocessFailed)
	case rerunsAll:
		return "--reset-dagruns", "reset_dagruns", "true"
	}
	return "--rerun-failed-tasks", "rerun_failed_tasks", "true"
}

// checkPause adds a note if the event does not change the DAG's paused state.
func (c *eventChecker) checkPause(sim *scheduler.Simulation) {
	instant, transitionCount := tz.Floor(c.At, tz.Second), 0
	for _, pause := range c.history.Pauses {
		if pause.From == instant && c.Action == scenario.Pause ||
			pause.Until == instant && c.Action == scenario.Unpause {
			transitionCount++
		}
	}
	for _, drain := range c.history.Drains {
		if drain.Until == instant {
			transitionCount++
		}
	}
	for i := range c.index {
		earlier := &sim.Scenario.Events[i]
		if earlier.At == c.At && earlier.Action == c.Action && earlier.DagID == c.DagID {
			transitionCount--
		}
	}
	if transitionCount <= 0 {
		c.addNote(message.New("notes.redundant_" + string(c.Action)))
	}
}

func (c *eventChecker) checkEdit() {
	dagVersions := c.history.Versions
	index := slices.IndexFunc(dagVersions, func(d *scheduler.DagVersion) bool { return d.DAG == c.EditedDAG })
	if index > 0 && reflect.DeepEqual(dagVersions[index-1].DAG, c.EditedDAG) {
		c.addNote(message.New("notes.redundant_edit"))
	}
}

func (c *eventChecker) checkClearOrMark() {
	if c.ExcludeDownstream && c.TaskID == "" {
		c.addNote(message.New("notes.downstream_without_task"))
		c.addFix(message.New("notes.fix.remove_flag", "flag", "downstream"), Changes{c.prefix + "downstream": ""})
	}
	run, cause := c.findTargetRun(), scheduler.ByMark
	if run == nil || run.AttemptAt(c.At).QueuedAt == c.At && run.CreatedAt < c.At {
		return
	}
	if c.Action == scenario.Clear {
		cause = scheduler.ByClear
	}
	isOwnChange := func(change scheduler.Change) bool { return change.Cause == cause && change.At == c.At }
	for i := range run.Tasks {
		if run.Tasks[i].Node != nil && slices.ContainsFunc(run.Tasks[i].ListChanges(), isOwnChange) {
			return
		}
	}
	c.addNote(message.New("notes.redundant_"+cause.String(), "task", c.TaskID))
}

// findTargetRun returns the run that a clear or a mark names, or nil if it has no task instances.
func (c *eventChecker) findTargetRun() *scheduler.DagRun {
	if c.RunID != "" {
		return explain.NewRunNames(c.history, c.session.ParseResult.Zone).FindByID(c.RunID)
	}
	run, found := c.history.FindFirstFrom(scenario.ValueOr(c.LogicalDate, tz.Unset))
	if !found || run.Tasks == nil {
		return nil
	}
	return &run
}

func (c *eventChecker) checkBackfill(sim *scheduler.Simulation) {
	summary := findBackfillSummary(sim, c.index)
	if summary.DateCount == 0 || summary.CreatedCount+summary.RerunCount > 0 {
		return
	}
	if rerunsAllRuns(&c.Backfill) {
		c.addNote(message.New("notes.backfill_active_runs"))
		return
	}
	flag, _, _ := getRerunFlag(sim.Scenario.Airflow, true)
	c.addNote(message.New("notes.backfill_reruns_nothing", "count", summary.DateCount, "flag", flag))
	c.addRerunFix(Changes{}, true)
}

func rerunsAllRuns(options *scenario.BackfillOptions) bool {
	return options.ResetDagruns || options.Reprocess == scenario.ReprocessCompleted
}

// findBackfillSummary returns the zero summary if the event with eventIndex is not an accepted backfill.
func findBackfillSummary(sim *scheduler.Simulation, eventIndex int) scheduler.BackfillSummary {
	for _, summary := range sim.Backfills {
		if summary.EventIndex == eventIndex {
			return *summary
		}
	}
	return scheduler.BackfillSummary{}
}

// findNearestDate returns the logical date closest to date among the runs created before createdBy, or tz.Unset.
func findNearestDate(history *scheduler.History, date, createdBy tz.Instant) tz.Instant {
	exists := func(run *scheduler.DagRun) bool { return run.CreatedAt < createdBy }
	nearest := tz.Unset
	if before := history.FindLastBefore(date, exists); before != nil {
		nearest = before.Date()
	}
	after, found := history.FindFirstFrom(date)
	if found && exists(&after) && (!nearest.IsSet() || after.Date()-date < date-nearest) {
		nearest = after.Date()
	}
	return nearest
}
