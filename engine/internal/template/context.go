package template

import (
	"strings"

	"github.com/dagtime/dagtime/engine/internal/jinja"
	py "github.com/dagtime/dagtime/engine/internal/python"
	"github.com/dagtime/dagtime/engine/internal/python/dates"
	"github.com/dagtime/dagtime/engine/internal/scheduler"
	"github.com/dagtime/dagtime/engine/internal/timetable"
	"github.com/dagtime/dagtime/engine/internal/tz"
	"github.com/dagtime/dagtime/engine/scenario"
)

// Context is Airflow's template context for one run. It computes variables lazily, and is not safe for concurrent use.
type Context struct {
	// Task is the task being rendered. It defaults to the DAG's first task, or to one named "task" if there is none.
	Task *scenario.Task
	// MaxSteps, unless it is zero, replaces python.MaxSteps for each rendering.
	MaxSteps int

	history *scheduler.History
	run     scheduler.DagRun
	release *releaseClasses

	// isTaskBound is set by ForTask. The clock then reads the start of the task's first try.
	isTaskBound bool
	// lastTaskIndex is where ForTask resumes its search, so that visiting all tasks in order takes linear time.
	lastTaskIndex int
	// settings and macros are the DAG's. They are nil until loadSettings.
	settings         *jinja.Settings
	macros           *py.Dict
	hasKnownSettings bool
	// hasUserFunctions is set if a macro or a filter is a function, which can mutate its arguments.
	hasUserFunctions bool
	// settingsThread loads settings and macros, so that their steps do not count towards a rendering.
	settingsThread py.Thread

	// clock, unless nil, is the render time. Evaluator sets it while the simulation is in progress.
	clock *tz.Instant
	// sources is nil until getSources.
	sources *sourceCache

	sample *nondeterministicSample
	// usedSample is set when a rendering reads sample.
	usedSample   bool
	params, conf py.Value
	mayBeMutated bool
	// mapIndex is EvalRequest.MapIndex.
	mapIndex int
}

// nondeterministicSample replaces the sub-second clock readings and random characters of a real Airflow run. A text is
// known only if it is identical for lowSample and highSample, which differ in every digit.
type nondeterministicSample struct {
	fraction  tz.Instant
	character string
}

var lowSample, highSample = &nondeterministicSample{12_345, "0"}, &nondeterministicSample{987_654, "9"}

// Unknown values: those that only an Airflow deployment has, and the start time of a run that has not started.
var (
	deploymentValue = py.Unknown{Reason: "template.unknown.site"}
	notYetStarted   = py.Unknown{Reason: "template.unknown.not_started"}
)

// NewContext returns the context of run, which may also represent a skipped interval.
func NewContext(history *scheduler.History, run *scheduler.DagRun) *Context {
	c := &Context{
		history: history,
		run:     *run,
		release: getReleaseClasses(run.Version.Scenario.Airflow),
		sample:  lowSample,
	}
	c.Task = &c.getTasks()[0]
	return c
}

// Now implements python.Clock. It returns the time at which Airflow renders the templates.
func (c *Context) Now() tz.Instant {
	renderTime := c.getRenderTime()
	if !renderTime.IsSet() {
		notYetStarted.Raise()
	}
	return c.addSampleFraction(renderTime)
}

// beginRendering selects sample. It reloads params, conf and macros if the previous rendering may have mutated them, or
// if this one may: the contexts from ForTask share the macros.
func (c *Context) beginRendering(sample *nondeterministicSample, mutates bool) {
	mutates = mutates || c.hasUserFunctions
	if c.mayBeMutated || mutates {
		c.params, c.conf = nil, nil
		thread := &c.settingsThread
		// loadSettings reports errors.
		_ = thread.Run(func() { c.macros = c.loadUserFunctions(thread, c.run.Version.DAG.UserDefinedMacros) })
	}
	c.sample, c.usedSample, c.mayBeMutated = sample, false, mutates
}

// addSampleFraction replaces the fractional seconds of the clock reading t with those of c.sample.
func (c *Context) addSampleFraction(t tz.Instant) tz.Instant {
	if !t.IsSet() {
		return t
	}
	c.usedSample = true
	return tz.Floor(t, tz.Second) + c.sample.fraction
}

// resolveStoredDate applies addSampleFraction to t if it has fractional seconds, which only a clock reading has.
func (c *Context) resolveStoredDate(t tz.Instant) tz.Instant {
	if t%tz.Second == 0 {
		return t
	}
	return c.addSampleFraction(t)
}

func (c *Context) newPendulumDate(t tz.Instant) py.Value {
	return dates.NewPendulumDateTime(c.resolveStoredDate(t))
}

func (c *Context) getRunID() string {
	id, exact := c.run.ID()
	if exact {
		return id
	}
	c.usedSample = true
	return strings.ReplaceAll(id, "?", c.sample.character)
}

// needsLogicalDate reports whether Airflow 3 omits the variable name for a run without a logical date.
func needsLogicalDate(name string) bool {
	return strings.HasPrefix(name, "ds") || strings.HasPrefix(name, "ts") || name == "logical_date" ||
		strings.Contains(name, "data_interval")
}

// GetVariable implements jinja.Context.
func (c *Context) GetVariable(thread *py.Thread, name string) py.Value {
	m := c.release.context.FindMember(name)
	switch {
	case name == scenario.UnknownMarker:
		return py.UnknownValue // The importer writes it for the part of a string that it cannot compute.
	case m == nil, !c.run.LogicalDate.IsSet() && needsLogicalDate(name):
		return c.findMacro(thread, name)
	case m.IsUnimplemented:
		return deploymentValue
	case isUnknownRunValue(c.run.Version.DAG, name):
		return py.UnknownValue
	}
	switch name {
	case "logical_date", "execution_date":
		return c.newPendulumDate(c.run.LogicalDate)
	case "ds", "ds_nodash", "ts", "ts_nodash", "ts_nodash_with_tz":
		return jinja.ApplyDateFilter(thread, c.newPendulumDate(c.run.LogicalDate), name)
	case "data_interval_start":
		return c.newPendulumDate(c.run.Interval.Start)
	case "data_interval_end":
		return c.newPendulumDate(c.run.Interval.End)
	case "run_id":
		return c.getRunID()
	case "task_instance_key_str":
		if !c.run.LogicalDate.IsSet() {
			return c.history.ID + "__" + c.Task.ID + "__" + c.getRunID()
		}
		return c.history.ID + "__" + c.Task.ID + "__" + py.Str(thread, c.GetVariable(thread, "ds_nodash"))
	case "macros":
		return c.release.macros
	case "params":
		return c.getParams(thread)
	case "var":
		accessors := []py.Keyword{{Name: "json", Value: deploymentValue}, {Name: "value", Value: deploymentValue}}
		return py.NewDict(thread, &py.Args{Keywords: accessors})
	case "dag", "dag_run", "task", "ti", "task_instance":
		return c.newObject(name)
	case "map_index_template", "expanded_ti_count":
		if c.run.Version.DAG.IsImported() {
			return py.UnknownValue
		}
		return py.None
	case "partition_key", "partition_date", "task_state_store", "asset_state_store":
		return c.getPartitionVariable(name)
	case "test_mode":
		return false
	case "task_reschedule_count":
		return 0
	case "inlets", "outlets":
		return c.evalTaskMember(thread, c.Task, &py.Args{Name: name})
	}
	if strings.HasSuffix(name, "_success") {
		return c.getPreviousSuccessDate(name)
	}
	direction, form, _ := strings.Cut(name, "_")
	if form == "execution_date" {
		return c.newPendulumDate(c.getAdjacentDate(direction))
	}
	return jinja.ApplyDateFilter(thread, c.newPendulumDate(c.getAdjacentDate(direction)), form)
}

// getAdjacentDate returns the date for Airflow 2's variables with the prefix direction: yesterday, tomorrow, prev or
// next.
func (c *Context) getAdjacentDate(direction string) tz.Instant {
	run := &c.run
	switch {
	case direction == "yesterday":
		return run.LogicalDate - tz.Day
	case direction == "tomorrow":
		return run.LogicalDate + tz.Day
	case run.Type == scheduler.Manual:
		return run.LogicalDate
	case direction == "prev" && run.Version.Schedule.AssetMode != "": // Airflow 2 tests the outer timetable's class.
		return tz.Unset
	case direction == "prev":
		return timetable.GetPreviousTick(run.Version.Timetable, run.LogicalDate)
	}
	return getNextInterval(run.Version, run.Interval, run.RunAfter).Start
}

// getNextInterval returns the data interval after last, with catchup and without start_date and end_date.
func getNextInterval(d *scheduler.DagVersion, last timetable.DataInterval, now tz.Instant) timetable.DataInterval {
	info := d.Timetable.NextDagRunInfo(
		last,
		timetable.TimeRestriction{Earliest: tz.Unset, Latest: tz.Unset, Catchup: true, Now: now},
	)
	if info.Outcome != timetable.Planned {
		return timetable.None
	}
	return info.DataInterval
}

var proxyClass = &py.Class{Name: "Proxy"}

func (c *Context) getPreviousSuccessDate(name string) py.Value {
	t := tz.Unset
	previous, isKnown := c.findPreviousSuccess()
	if !isKnown {
		return py.Unknown{Reason: "template.unknown.clock"}
	}
	if previous != nil {
		switch name {
		case "prev_data_interval_start_success":
			t = c.resolveStoredDate(previous.Interval.Start)
		case "prev_data_interval_end_success":
			t = c.resolveStoredDate(previous.Interval.End)
		case "prev_start_date_success":
			t = c.addSampleFraction(previous.StartedAt)
		case "prev_end_date_success":
			t = c.addSampleFraction(previous.EndedAt)
		default:
			t = c.resolveStoredDate(previous.LogicalDate)
		}
	}
	if c.release.taskSDK {
		return &py.Derived{Type: proxyClass, Base: dates.NewPendulumDateTime(t)}
	}
	return dates.NewPendulumDateTime(t)
}

// findPreviousSuccess returns the run that the prev_*_success variables refer to at render time. isKnown is false if
// that run ends in the same second in which a later task of this run starts.
func (c *Context) findPreviousSuccess() (previous *scheduler.DagRun, isKnown bool) {
	renderTime := c.getRenderTime()
	if !renderTime.IsSet() || renderTime == c.run.ExecutionStart() {
		return c.history.FindPreviousSuccess(&c.run), true
	}
	shifted := c.run
	shifted.StartedAt = renderTime + tz.Second/2
	previous = c.history.FindPreviousSuccess(&shifted)
	return previous, previous == nil || previous.EndedAt < renderTime
}

func (c *Context) getParams(thread *py.Thread) py.Value {
	if c.params == nil && c.hasUnknownConf() {
		c.params = &py.Dict{Partial: true}
	}
	if c.params == nil {
		c.params = c.mergeParams(thread, c.Task)
	}
	return c.params
}
