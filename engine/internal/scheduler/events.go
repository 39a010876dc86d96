package scheduler

import (
	"slices"
	"strconv"
	"strings"

	"github.com/dagtime/dagtime/engine/internal/message"
	"github.com/dagtime/dagtime/engine/internal/timetable"
	"github.com/dagtime/dagtime/engine/internal/tz"
	"github.com/dagtime/dagtime/engine/scenario"
)

type pendingEvent struct {
	*scenario.Event
	index int
	dag   *dag
}

func (e pendingEvent) formatFieldPath(key string) string {
	return "events[" + strconv.Itoa(e.index) + "]." + key
}

// applyEvent applies event. It returns the reason if Airflow rejects it, and otherwise the zero Message.
func (d *dag) applyEvent(event pendingEvent) message.Message {
	switch event.Action {
	case scenario.Pause:
		d.pause(PausedByEvent)
	case scenario.Unpause:
		d.unpause()
	case scenario.Drain:
		d.startDraining()
	case scenario.Edit:
		d.deployVersion(event.EditedDAG, slices.Contains(event.EditedKeys, "tasks"))
		d.parseFile()
		d.invalidateRunningRuns()
	case scenario.Trigger:
		return d.triggerRun(event.Event)
	case scenario.Clear, scenario.MarkSuccess, scenario.MarkFailed:
		return d.clearOrMark(event.Event)
	case scenario.Backfill:
		return d.startBackfill(event)
	}
	return message.Message{}
}

func (d *dag) pause(cause PauseCause) {
	d.stopDraining()
	if !d.paused {
		d.paused, d.Pauses = true, append(d.Pauses, Pause{d.sim.instant, tz.MaxInstant, cause})
	}
}

func (d *dag) unpause() {
	d.stopDraining()
	if d.paused {
		d.paused, d.Pauses[len(d.Pauses)-1].Until = false, d.sim.instant
		d.invalidateRunningRuns()
	}
}

// startDraining also unpauses the DAG, so that its unfinished runs can finish.
func (d *dag) startDraining() {
	if !d.draining {
		d.unpause()
		d.draining, d.Drains = true, append(d.Drains, Pause{d.sim.instant, tz.MaxInstant, Draining})
	}
}

func (d *dag) stopDraining() {
	if d.draining {
		d.draining, d.Drains[len(d.Drains)-1].Until = false, d.sim.instant
	}
}

// triggerRun implements `airflow dags trigger`, and a trigger from the UI or the REST API.
func (d *dag) triggerRun(event *scenario.Event) message.Message {
	s := d.sim
	if rejection := d.checkRunType(Manual); !rejection.IsZero() {
		return rejection
	}
	run := d.dagVersion.newScheduledRun(timetable.None, Triggered)
	run.IsTriggeredFromUI = event.Via == scenario.ViaUI
	run.Type, run.idType, run.explicitID = Manual, Manual, event.RunID
	run.RunAfter, run.LogicalDate = s.now, truncateToSecond(scenario.ValueOr(event.LogicalDate, tz.Unset))
	// The run_id derives from idDate: the logical date, or the trigger time.
	run.idDate = s.now
	if !s.release.RunAfterOrdersRuns {
		run.LogicalDate = truncateToSecond(scenario.ValueOr(event.LogicalDate, s.now))
		if run.IsTriggeredFromUI && event.LogicalDate == nil {
			run.LogicalDate = s.now
		}
		run.idDate = run.LogicalDate
	}
	if run.LogicalDate.IsSet() {
		if rejection := d.inferManualInterval(&run); !rejection.IsZero() {
			return rejection
		}
	}
	if rejection := d.checkRunID(event.RunID); !rejection.IsZero() {
		return rejection
	}
	if existingRun, exists := d.store.findRun(run.LogicalDate); exists {
		id, _ := existingRun.ID()
		return message.New("scheduler.trigger_date_taken", "run", id)
	}
	id, _ := run.ID()
	if d.manualIDs[id] {
		return message.New("scheduler.trigger_id_taken", "run", id)
	}
	d.manualIDs[id] = true
	d.addRun(run, d.defaultGroup())
	return message.Message{}
}

// inferManualInterval sets the interval of a manual run that has a logical date. The UI infers it from that date, and
// the command line from idDate.
func (d *dag) inferManualInterval(run *DagRun) message.Message {
	release, schedule, reference := d.sim.release, &d.dagVersion.Schedule, run.idDate
	switch {
	case run.IsTriggeredFromUI:
		reference = run.LogicalDate
	case release.HourlyCLITriggerRaises && schedule.Kind == scenario.CronDataIntervalTimetable &&
		schedule.Crons[0].CoversEveryHour():
		return message.New("releases.hourly_trigger_raises", "version", release.Name)
	}
	run.Interval = d.dagVersion.Timetable.InferManualDataInterval(reference)
	if !run.Interval.IsSet() {
		return message.New("scheduler.trigger_without_interval")
	}
	if run.IsTriggeredFromUI && release.UITriggerSetsRunAfter {
		run.RunAfter = run.Interval.End
	}
	return message.Message{}
}

// checkRunType returns a rejection if the DAG's allowed_run_types lacks runType.
func (d *dag) checkRunType(runType RunType) message.Message {
	if !d.dagVersion.DAG.AllowsRunType(string(runType)) {
		return message.New("releases.run_type_not_allowed", "type", string(runType))
	}
	return message.Message{}
}

func hasOnlyRunIDCharacters(text string) bool {
	return strings.Trim(text, "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_.~:+-") == ""
}

func (d *dag) checkRunID(id string) message.Message {
	if !hasOnlyRunIDCharacters(id) {
		return message.New("scheduler.trigger_id_characters", "run", id)
	}
	if prefix, _, found := strings.Cut(id, "__"); found &&
		slices.Contains([]RunType{Scheduled, Backfill, d.sim.getAssetRunType()}, RunType(prefix)) {
		return message.New("scheduler.trigger_id_reserved", "prefix", prefix+"__")
	}
	return message.Message{}
}
