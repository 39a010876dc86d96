package dagimport

import (
	"slices"
	"strings"
	"unicode"

	py "github.com/dagtime/dagtime/engine/internal/python"
	"github.com/dagtime/dagtime/engine/internal/python/dates"
	"github.com/dagtime/dagtime/engine/internal/python/syntax"
	"github.com/dagtime/dagtime/engine/internal/tz"
	"github.com/dagtime/dagtime/engine/scenario"
)

// timetable is a call of one of Airflow's timetable classes.
type timetable struct {
	object
	kind scenario.ScheduleKind
	// assetMode is set instead of kind for a class that combines a timetable with assets.
	assetMode scenario.AssetMode
	call      *call
}

// callAirflow evaluates a call of the Airflow callable or operator class at path. It returns nil for any other path.
func (r *interpreter) callAirflow(path string, c *call) value {
	name, owner := getLastName(path), getOwnerName(path)
	if getRootName(path) == "airflow" {
		v := firstNonNil(
			r.callDefinition(name, owner, c), r.callTimezone(name, owner, c), r.callContextFunction(name, owner, c),
		)
		if v != nil {
			return v
		}
	}
	hasID := slices.ContainsFunc(c.keywords, func(k py.Keyword) bool { return k.Name == "task_id" })
	switch isClass := isClassName(name); {
	case name == "partial" && hasID:
		classPath := strings.TrimSuffix(path, ".partial")
		return r.callValue(r.newOperatorPartial(owner, findOperatorSpec(classPath), newOperatorType(classPath)), c)
	case strings.HasSuffix(name, "Operator"),
		strings.HasSuffix(name, "Sensor"),
		isClass && hasID && !isHelperClassName(name):
		t := r.newTask(name, findOperatorSpec(path), c, false)
		t.operatorType = newOperatorType(path)
		r.checkOperatorCall(t, c)
		if subDAG, isDAG := unwrapInstance(c.getArgument(-1, "subdag")).(*dag); isDAG {
			subDAG.isSubDAG = true
		}
		return t
	case isClass && (strings.HasSuffix(name, "DAG") || strings.HasSuffix(name, "Dag")):
		// An imported subclass may set any argument that the call omits, and may add tasks.
		rest := r.newUnknown(&origin{reason: describeUnknownCall(path), span: c.span})
		d := r.newDAG(&call{
			values: c.values, keywords: c.keywords, nodes: c.nodes, unknownKeywords: rest, span: c.span,
		})
		d.markIncomplete(c.span)
		return d
	case strings.HasSuffix(name, "Timetable"), strings.HasSuffix(name, "TimeSchedule"), name == "PartitionedAtRuntime":
		return r.newUnknownAt("dagfile.unknown.timetable", c.span)
	}
	return nil
}

func (r *interpreter) callDefinition(name, owner string, c *call) value {
	if owner == "task" && (name == "run_if" || name == "skip_if") {
		return &nativeFunction{call: func(inner *call) value { return addRunCondition(inner.getArgument(0, "")) }}
	}
	if owner == "task" || name == "task" || name == "task_group" || name == "setup" || name == "teardown" {
		return r.applyDecorator(c, func(f value, options *call) value { return r.newFactory(name, f, options) })
	}
	if owner == "Asset" && name == "ref" {
		return r.newAssetReference(c)
	}
	switch kind := scenario.ScheduleKind(name); name {
	case "DAG":
		d := r.newDAG(c)
		r.checkDAGCall(d, c)
		return d
	case "dag", "asset":
		return r.applyDecorator(c, func(f value, options *call) value { return r.newDAGFactory(name, f, options) })
	case "TaskGroup":
		r.checkKeywords(name, name, "", c)
		return r.newGroup(c, false)
	case "chain", "chain_linear", "cross_downstream":
		r.callChain(name, c)
		return py.None
	case "Label", "EdgeModifier":
		return &label{}
	case "XComArg":
		return r.getAttribute(c.getArgument(0, "operator"), "output", c.span)
	case "Param":
		return r.newParam(c)
	case "Dataset", "Asset":
		return r.newAsset(c)
	case "DatasetAll", "AssetAll", "DatasetAny", "AssetAny":
		return r.combineAssets(firstNonNil(c.unknownValues, py.Tuple(c.values)), strings.HasSuffix(name, "Any"), c.span)
	case "DatasetAlias", "AssetAlias":
		return r.newUnknownAt("dagfile.unknown.asset_alias", c.span)
	case "DatasetTriggeredTimetable", "AssetTriggeredTimetable":
		return &timetable{kind: scenario.AssetTriggered, call: c}
	case "DatasetOrTimeSchedule", string(scenario.AssetOrTime):
		return &timetable{assetMode: scenario.AssetOrTime, call: c}
	case string(scenario.AssetAndTime):
		return &timetable{assetMode: scenario.AssetAndTime, call: c}
	case "NullTimetable":
		return py.None
	case "OnceTimetable":
		return string(scenario.Once)
	case "ContinuousTimetable":
		return string(scenario.Continuous)
	default:
		if slices.Contains(scenario.Timetables, kind) {
			return &timetable{kind: kind, call: c}
		}
	}
	return nil
}

// callTimezone evaluates days_ago and airflow.utils.timezone. A date in Airflow's default timezone is treated as naive.
func (r *interpreter) callTimezone(name, owner string, c *call) value {
	if name != "days_ago" && owner != "timezone" {
		return nil
	}
	if name == "days_ago" && owner == "dates" && !strings.Contains(r.getSource(c.span).Text, "dates import") {
		r.checkImport("airflow.utils.dates.days_ago", c.span) // Only the module was imported.
	}
	first := c.getArgument(0, "")
	return r.tryCompute(c.span, func() value {
		switch name {
		case "days_ago":
			today := tz.Floor(r.thread.Now(), tz.Day)
			for i, unit := range []string{"hour", "minute", "second"} {
				today += tz.Instant(
					py.Multiply(
						py.AsInt(firstNonNil(c.getArgument(i+1, unit), 0)), []int{tz.Hour, tz.Minute, tz.Second}[i],
					),
				)
			}
			days := py.Call(r.thread, dates.TimedeltaType, []value{firstNonNil(c.getArgument(0, "n"), py.None)}, nil)
			date := py.ApplyBinary(r.thread, "-", dates.NewPendulumDateTime(today), days)
			r.daysAgoDates[date] = true
			return date
		case "utcnow":
			return dates.NewStandardDateTime(r.thread.Now(), dates.PendulumUTC)
		case "datetime":
			return r.callValue(dates.DateTimeType, c)
		case "parse":
			return r.parseDate(first, firstNonNil(c.getArgument(1, "timezone"), py.None), c.span)
		case "make_aware":
			return r.replaceZone(first, r.toPendulumZone(firstNonNil(c.getArgument(1, "timezone"), py.None)), c.span)
		}
		return nil
	})
}

func (r *interpreter) parseDate(text, tzinfo value, span syntax.Span) value {
	return r.callValue(r.resolvePath("pendulum.parse", span), &call{values: []value{text, tzinfo}, span: span})
}

// applyDecorator supports both `@name` and `@name(options)`.
func (r *interpreter) applyDecorator(c *call, wrap func(f value, options *call) value) value {
	switch f := r.unwrapDecorated(c.getArgument(0, "python_callable")).(type) {
	case *function, *taskFactory:
		return wrap(f, &call{keywords: c.keywords, span: c.span})
	}
	return &nativeFunction{
		call: func(inner *call) value { return wrap(r.unwrapDecorated(inner.getArgument(0, "")), c) },
	}
}

// enterContext makes v the current DAG or group for a `with` block, and returns a function that restores the previous
// one.
func (r *interpreter) enterContext(v value, span syntax.Span) func() {
	if result, isResult := v.(*xcom); isResult {
		v = result.tasks[0]
	}
	if t, isTask := unwrapInstance(v).(*task); isTask && (t.isSetup || t.isTeardown) {
		return r.enterRoleContext(t, span)
	}
	outerDAG, outerGroup := r.dag, r.group
	switch v := unwrapInstance(v).(type) {
	case *dag:
		r.dag, r.group = v, nil
		if v.arguments.GetByName("auto_register") != value(false) {
			v.isRegistered = true
		}
	case *group:
		r.group = v
	case libraryObject:
	default:
		if o := r.getOrigin(v); r.dag != nil && (o == nil || !o.sideEffectFree) {
			r.dag.markIncomplete(span)
		}
	}
	return func() { r.dag, r.group = outerDAG, outerGroup }
}

// getContextMethod returns __enter__ or __exit__ of the DAG or group v.
func (r *interpreter) getContextMethod(v value, name string) value {
	return &nativeFunction{call: func(c *call) value {
		if name == "__exit__" {
			r.exitContext()
			return py.None
		}
		r.contextExits = append(r.contextExits, r.enterContext(v, c.span))
		return v
	}}
}

// exitContext undoes the last explicit call of __enter__.
func (r *interpreter) exitContext() {
	if last := len(r.contextExits) - 1; last >= 0 {
		r.contextExits[last]()
		r.contextExits = r.contextExits[:last]
	}
}

// callContextFunction evaluates the functions that return the state of Airflow's parser, and returns nil for others.
func (r *interpreter) callContextFunction(name, owner string, c *call) value {
	switch {
	case name == "get_parsing_context": // Only a worker sets its fields.
		arguments := &call{values: []value{py.None, py.None}, span: c.span}
		return r.instantiateClass(r.newRecordClass([]string{"dag_id", "task_id"}), arguments)
	case owner == "DagContext" && strings.HasPrefix(name, "get_current") && r.dag != nil:
		return r.dag
	case owner == "TaskGroupContext" && strings.HasPrefix(name, "get_current") && r.group != nil:
		return r.group
	}
	return nil
}

func isClassName(name string) bool { return strings.IndexFunc(name, unicode.IsUpper) == 0 }

// isHelperClassName reports whether a class that takes a task_id is, by its name, not an operator.
func isHelperClassName(name string) bool {
	for suffix := range strings.FieldsSeq("TaskInstance Builder Hook Trigger Key Config Ref Context Exception Error") {
		if strings.HasSuffix(name, suffix) {
			return true
		}
	}
	return false
}
