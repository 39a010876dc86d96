package template

import (
	"strings"

	py "github.com/dagtime/dagtime/engine/internal/python"
	"github.com/dagtime/dagtime/engine/internal/python/dates"
	"github.com/dagtime/dagtime/engine/internal/scheduler"
	"github.com/dagtime/dagtime/engine/internal/timetable"
	"github.com/dagtime/dagtime/engine/internal/tz"
	"github.com/dagtime/dagtime/engine/scenario"
)

var (
	runTypeClass = &py.Class{
		Name:          "DagRunType",
		Members:       "name value",
		Unimplemented: "MANUAL SCHEDULED BACKFILL_JOB ASSET_TRIGGERED",
	}
	runStateClass = &py.Class{
		Name:          "DagRunState",
		Members:       "name value",
		Unimplemented: "QUEUED RUNNING SUCCESS FAILED",
	}
	timetableClass = &py.Class{
		Name: "Timetable", Members: "summary",
		Unimplemented: `active_runs_limit asset_condition can_be_scheduled can_run dataset_condition description
			deserialize generate_run_id infer_manual_data_interval next_dagrun_info periodic run_ordering serialize
			validate`,
	}
	sdkTimetableClass = &py.Class{
		Name: "Timetable",
		Unimplemented: `active_runs_limit asset_condition asset_gated asset_triggered can_be_scheduled expression
			interval partitioned_at_runtime run_immediately timezone validate`,
	}
	triggerRuleClass = &py.Class{Name: "TriggerRule", Members: "name value"}
)

func (c *Context) newObject(name string) py.Value {
	switch name {
	case "dag":
		return &py.Instance{Type: c.release.dag, Dispatch: c.evalDAGMember, Repr: "<DAG: " + c.history.ID + ">"}
	case "dag_run":
		return &py.Instance{Type: c.release.dagRun, Dispatch: c.evalDagRunMember}
	case "task":
		return c.newTaskObject(c.Task)
	}
	return &py.Instance{Type: c.release.taskInstance, Dispatch: c.evalTaskInstanceMember}
}

// newEnumValue returns value as a member of the enum class in Airflow 3, and as a plain string in Airflow 2.
func (c *Context) newEnumValue(thread *py.Thread, class *py.Class, value string) py.Value {
	if !c.release.taskSDK {
		return value
	}
	name := strings.Replace(strings.ToUpper(value), "BACKFILL", "BACKFILL_JOB", 1)
	member := py.NewEnumMember(thread, class, name, value)
	member.Str = class.Name + "." + name
	return member
}

func toTimedeltaOrNone(seconds *int) py.Value {
	if seconds == nil {
		return py.None
	}
	return dates.NewTimedelta(py.Multiply(*seconds, tz.Second))
}

func (c *Context) evalDAGMember(thread *py.Thread, a *py.Args) py.Value {
	d := c.run.Version
	if isUnknownDAGAttribute(d.DAG, a.Name) {
		return py.UnknownValue
	}
	switch a.Name {
	case "dag_id", "dag_display_name":
		return c.history.ID
	case "safe_dag_id":
		return strings.ReplaceAll(c.history.ID, ".", "__dot__")
	case "start_date":
		return c.newPendulumDate(d.RestrictionAt(max(c.run.ExecutionStart(), c.run.RunAfter)).Earliest)
	case "end_date":
		return c.newPendulumDate(d.RestrictionAt(max(c.run.ExecutionStart(), c.run.RunAfter)).Latest)
	case "timezone":
		return dates.GetPendulumZone(d.Zone)
	case "catchup":
		return d.Catchup
	case "max_active_runs":
		return d.MaxActiveRuns
	case "max_active_tasks", "concurrency":
		return scenario.ValueOr(d.DAG.MaxActiveTasks, scenario.DefaultMaxActiveTasks)
	case "dagrun_timeout":
		return toTimedeltaOrNone(d.DAG.DagrunTimeout)
	case "params":
		if len(c.Task.Params) > 0 {
			return loadObject(thread, d.DAG.Params)
		}
		return c.getParams(thread)
	case "task_ids", "tasks", "get_task":
		return c.findTasks(thread, a)
	case "tags":
		if c.release.taskSDK {
			return newSet(thread, nil)
		}
		return &py.List{}
	case "default_args":
		return &py.Dict{}
	case "timetable":
		if d.Scenario.Airflow.TemplatesUseSDKTimetable && d.DAG.Schedule.Kind == scenario.CronSchedule {
			return &py.Instance{Type: sdkTimetableClass}
		}
		return &py.Instance{
			Type:     timetableClass,
			Dispatch: func(*py.Thread, *py.Args) py.Value { return getTimetableSummary(d.Schedule) },
		}
	case "schedule", "schedule_interval":
		return getScheduleArgument(thread, d.DAG.Schedule)
	case "previous_schedule", "following_schedule":
		return c.getAdjacentSchedule(a)
	}
	return getDefaultMember(a.Name)
}

// getDefaultMember returns Airflow's default for a DAG or task attribute that a scenario cannot specify, or nil.
func getDefaultMember(name string) py.Value {
	switch name {
	case "owner":
		return "airflow"
	case "queue":
		return "default"
	case "description", "doc_md", "email":
		return py.None
	}
	return nil
}

func getScheduleArgument(thread *py.Thread, s scenario.Schedule) py.Value {
	switch s.Kind {
	case scenario.NoSchedule:
		return py.None
	case scenario.Once, scenario.Continuous:
		return string(s.Kind)
	case scenario.CronSchedule:
		return s.Crons[0].Text
	case scenario.DeltaSchedule:
		return dates.FromDelta(thread, s.Delta)
	}
	return nil
}

func getTimetableSummary(s scenario.Schedule) py.Value {
	if len(s.Crons) == 1 && s.AssetMode == "" && !strings.HasPrefix(s.Crons[0].Text, "@") {
		return s.Crons[0].Text
	}
	return nil
}

// getAdjacentSchedule returns Airflow 2's previous_schedule or following_schedule, for a date in UTC.
func (c *Context) getAdjacentSchedule(a *py.Args) py.Value {
	d := c.run.Version
	date, ok := py.Unwrap(a.Get(0)).(*dates.DateTime)
	switch {
	case !ok || date.TZ != dates.PendulumUTC || d.Schedule.AssetMode != "":
		return nil
	case a.Name == "previous_schedule":
		return dates.NewPendulumDateTime(timetable.GetPreviousTick(d.Timetable, date.Instant()))
	case d.Schedule.Kind == scenario.CronDataIntervalTimetable, d.Schedule.Kind == scenario.DeltaDataIntervalTimetable:
		return dates.NewPendulumDateTime(
			getNextInterval(d, timetable.DataInterval{Start: date.Instant(), End: date.Instant()}, c.run.RunAfter).End,
		)
	case d.Schedule.Kind == scenario.NoSchedule,
		d.Schedule.Kind == scenario.Once,
		d.Schedule.Kind == scenario.AssetTriggered:
		return py.None
	}
	return py.Raise("template.needs_intervals", "name", a.Name)
}

// newDatabaseDate returns t as a datetime.datetime, the type of a DagRun's date columns.
func (c *Context) newDatabaseDate(t tz.Instant) py.Value {
	if c.release.taskSDK {
		return dates.NewStandardDateTime(t, dates.StandardUTC)
	}
	return dates.NewStandardDateTime(t, dates.PendulumUTC)
}

func (c *Context) newStartDate(t tz.Instant) py.Value {
	if !t.IsSet() {
		return notYetStarted
	}
	return c.newDatabaseDate(c.addSampleFraction(t))
}

func (c *Context) evalDagRunMember(thread *py.Thread, a *py.Args) py.Value {
	run := &c.run
	if isUnknownRunValue(run.Version.DAG, a.Name) {
		return py.UnknownValue
	}
	switch a.Name {
	case "dag_id":
		return c.history.ID
	case "run_id":
		return c.getRunID()
	case "run_type":
		return c.newEnumValue(thread, runTypeClass, string(run.Type))
	case "state":
		return c.newEnumValue(thread, runStateClass, string(scheduler.RunRunning))
	case "logical_date", "execution_date":
		return c.newDatabaseDate(c.resolveStoredDate(run.LogicalDate))
	case "data_interval_start":
		return c.newDatabaseDate(c.resolveStoredDate(run.Interval.Start))
	case "data_interval_end":
		return c.newDatabaseDate(c.resolveStoredDate(run.Interval.End))
	case "run_after":
		if run.Type == scheduler.Manual {
			return c.newDatabaseDate(c.addSampleFraction(run.RunAfter))
		}
		return c.newDatabaseDate(c.resolveStoredDate(run.RunAfter))
	case "start_date":
		return c.newStartDate(run.StartedAt)
	case "end_date":
		return py.None
	case "external_trigger":
		return run.Type == scheduler.Manual
	case "is_backfill":
		return run.Type == scheduler.Backfill
	case "dag":
		return c.newObject("dag")
	case "conf":
		if c.conf == nil {
			c.conf = &py.Dict{Partial: c.hasUnknownConf()}
		}
		return c.conf
	case "clear_number":
		return c.requireFirstTry(0)
	}
	return c.getAddedDagRunMember(a.Name)
}

// requireFirstTry returns v if the DAG lists no tasks. Otherwise a retry or a clear is possible, so it returns an
// Unknown.
func (c *Context) requireFirstTry(v py.Value) py.Value {
	if len(c.run.Version.DAG.Tasks) > 0 {
		return py.Unknown{Reason: "template.unknown.try"}
	}
	return v
}

func (c *Context) evalTaskInstanceMember(thread *py.Thread, a *py.Args) py.Value {
	switch a.Name {
	case "dag_id", "run_id", "execution_date", "end_date":
		return c.evalDagRunMember(thread, a)
	case "task", "dag_run":
		return c.newObject(a.Name)
	case "try_number", "prev_attempted_tries":
		return c.requireFirstTry(1)
	case "max_tries":
		return c.requireFirstTry(0)
	case "map_index":
		if c.Task.MappedCount != nil || mayBeMapped(c.run.Version.DAG, c.Task) {
			return py.UnknownValue
		}
		return -1
	case "test_mode":
		return false
	case "state":
		return string(scheduler.RunRunning)
	case "priority_weight":
		return c.requireFirstTry(1)
	case "start_date":
		if c.release.taskSDK {
			return c.requireFirstTry(c.newStartDate(c.run.ExecutionStart()))
		}
		return c.requireFirstTry(c.newStartDate(c.run.StartedAt))
	case "xcom_pull":
		return deploymentValue
	}
	return c.evalTaskMember(thread, c.Task, a)
}
