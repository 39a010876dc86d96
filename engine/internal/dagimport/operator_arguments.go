package dagimport

import (
	"math"
	"slices"
	"strings"

	"github.com/dagtime/dagtime/engine/internal/message"
	py "github.com/dagtime/dagtime/engine/internal/python"
	"github.com/dagtime/dagtime/engine/internal/python/dates"
	"github.com/dagtime/dagtime/engine/internal/tz"
	"github.com/dagtime/dagtime/engine/internal/words"
	"github.com/dagtime/dagtime/engine/scenario"
)

// operatorReader converts the arguments of one task to a scenario.Operator.
type operatorReader struct {
	dagConverter
	task     *task
	operator *scenario.Operator
	// hasUnknownOutcome is set once an argument that determines the outcome is unknown or invalid.
	hasUnknownOutcome bool
}

// findArgument returns the first of names that the task's call or default_args set, or nil. Unknown default_args are
// not considered, because they already make the DAG's tasks unknown.
func (o *operatorReader) findArgument(names ...string) value {
	var found value
	for _, name := range names {
		v := firstNonNil(
			o.task.mappedArguments[name], o.task.getArgument(o.thread, name), o.task.defaults.GetByName(name),
		)
		if v != nil && (found == nil || found == py.None) {
			found = v
		}
	}
	return firstNonNil(found, o.task.unknownKeywords)
}

// tryConvert calls convert unless v is omitted or None. It returns false if v is unknown or convert raises.
func (o *operatorReader) tryConvert(v value, convert func(v value)) bool {
	if v == nil || v == py.None {
		return true
	}
	isConverted := o.findUnknown(v) == nil && o.thread.Try(func() { convert(toPlainValue(v)) }) == nil
	o.thread.CheckBudget()
	return isConverted
}

// readArgument converts an argument that determines the outcome. names are its name and then its aliases.
func (o *operatorReader) readArgument(convert func(v value), names ...string) {
	if !o.tryConvert(o.findArgument(names...), convert) {
		o.reportUnknownArgument(names[0])
	}
}

// requireArgument is readArgument for an argument without a default.
func (o *operatorReader) requireArgument(convert func(v value), name string) {
	if !(locatedValue{value: o.findArgument(name)}).isSet() {
		o.reportUnknownArgument(name)
	}
	o.readArgument(convert, name)
}

func (o *operatorReader) reportUnknownArgument(name string) {
	if !o.hasUnknownOutcome {
		o.addNote(
			LevelInfo, o.task.span, message.New("dagfile.operator.unknown_argument", "name", name, "id", o.task.id),
		)
	}
	o.hasUnknownOutcome = true
}

// readOption converts an argument for which the default and a caveat are used if it is unknown.
func (o *operatorReader) readOption(convert func(v value), name string) {
	if !o.tryConvert(o.findArgument(name), convert) {
		o.addArgumentCaveat(name, o.task.span)
	}
}

// declareUnsimulated adds a caveat for each of the words in names that the task sets to a truthy value.
func (o *operatorReader) declareUnsimulated(names string) {
	for name := range strings.FieldsSeq(names) {
		v := o.findArgument(name)
		if o.mayBeTruthy(v) && !isIdentical(v, o.task.unknownKeywords) {
			o.addArgumentCaveat(name, o.task.span)
		}
	}
}

// readArguments reads the arguments of the operator's class, and reports whether they determine its outcome.
func (o *operatorReader) readArguments() bool {
	operator := o.operator
	switch operator.Class {
	case scenario.PythonOperator:
		if o.maySkip(o.findCallable()) {
			operator.PythonCallable = o.extractCallable()
			o.hasUnknownOutcome = operator.PythonCallable == ""
		} else if o.mayBeTruthy(o.task.getArgument(o.thread, "skip_on_exit_code")) {
			o.hasUnknownOutcome = true
		}
	case scenario.ShortCircuitOperator:
		storeNegation := func(v value) { operator.RespectsTriggerRules = !py.IsTruthy(v) }
		o.readOption(storeNegation, "ignore_downstream_trigger_rules")
		fallthrough
	case scenario.BranchPythonOperator:
		operator.PythonCallable = o.extractCallable()
		o.hasUnknownOutcome = operator.PythonCallable == ""
	case scenario.BranchDayOfWeekOperator:
		o.readBranches()
		o.readWeekDays()
	case scenario.BranchDateTimeOperator:
		o.readBranches()
		o.readArgument(func(v value) { operator.TargetLower = o.toTimeTarget(v) }, "target_lower")
		o.readArgument(func(v value) { operator.TargetUpper = o.toTimeTarget(v) }, "target_upper")
		if operator.TargetLower == nil && operator.TargetUpper == nil {
			o.reportUnknownArgument("target_lower")
		}
		o.readUseTaskLogicalDate("use_task_execution_date")
	case scenario.TriggerDagRunOperator:
		o.readTriggerArguments()
	case scenario.ExternalTaskSensor:
		o.readExternalTaskArguments()
	case scenario.TimeSensor:
		o.requireArgument(func(v value) {
			operator.TargetTime = o.toTimeTarget(v)
			if operator.TargetTime.HasDate {
				py.RaiseWrongType(v, "time")
			}
		}, "target_time")
	case scenario.TimeDeltaSensor:
		o.requireArgument(func(v value) { operator.Delta = new(toDelta(o.thread, v)) }, "delta")
	case scenario.DateTimeSensor:
		o.requireArgument(func(v value) { operator.TargetDateTime = o.toDateText(v) }, "target_time")
	case scenario.DayOfWeekSensor:
		o.readWeekDays()
	}
	if !o.hasUnknownOutcome {
		o.validateOperator()
	}
	return !o.hasUnknownOutcome
}

// validateOperator makes the outcome unknown if a scenario cannot contain the operator.
func (o *operatorReader) validateOperator() {
	switch fieldError := scenario.CheckOperator(o.operator); {
	case fieldError == nil:
	case words.Contains("operator.exclusive_keys operator.repeated_state", fieldError.Message.ID) &&
		!o.task.isConditional && o.findUnknown(o.task.defaults) == nil: // The constructor raises.
		o.rejectFieldError(o.task.span, fieldError)
		o.hasUnknownOutcome = true
	default:
		o.reportUnknownArgument(cutIdentifier(fieldError.Field))
	}
}

func (o *operatorReader) findCallable() value {
	return firstNonNil(o.task.callable, o.findArgument("python_callable"))
}

func (o *operatorReader) extractCallable() string {
	callee := o.findCallable()
	opArgs, opKwargs := o.findArgument("op_args"), o.findArgument("op_kwargs")
	if callee == nil {
		return ""
	}
	if o.task.isMapped && (o.task.callable != nil || o.task.mappedArguments["op_kwargs"] != nil) {
		instances, isKnown := o.listInstanceKeywords(o.task, opKwargs)
		if !isKnown {
			return ""
		}
		return o.extractFunction(callee, omitNone(opArgs), instances)
	}
	return o.extractFunction(callee, omitNone(opArgs), omitNone(opKwargs))
}

func (o *operatorReader) readBranches() {
	o.readArgument(o.storeNames(&o.operator.FollowTaskIDsIfTrue), "follow_task_ids_if_true")
	o.readArgument(o.storeNames(&o.operator.FollowTaskIDsIfFalse), "follow_task_ids_if_false")
}

// weekDayNames are the members of Airflow's WeekDay, in ISO order.
const weekDayNames = "MONDAY TUESDAY WEDNESDAY THURSDAY FRIDAY SATURDAY SUNDAY"

// findISOWeekday returns 0 unless name is in weekDayNames.
func findISOWeekday(name string) int { return slices.Index(strings.Fields(weekDayNames), name) + 1 }

func (o *operatorReader) readWeekDays() {
	o.requireArgument(func(v value) {
		items, _ := asSequence(o.thread, v)
		for _, item := range items {
			day, isMember := toPlainValue(item).(int)
			if !isMember {
				day = findISOWeekday(strings.ToUpper(py.AsStr(toPlainValue(item))))
			}
			o.operator.WeekDays = append(o.operator.WeekDays, day)
		}
		slices.Sort(o.operator.WeekDays)
		days := slices.Compact(o.operator.WeekDays)
		if len(days) == 0 || days[0] < 1 || days[len(days)-1] > 7 {
			py.NotImplemented.Raise()
		}
		o.operator.WeekDays = days
	}, "week_day")
	o.readUseTaskLogicalDate("use_task_execution_day")
}

// readUseTaskLogicalDate also reads deprecatedName, which takes effect if it is true.
func (o *operatorReader) readUseTaskLogicalDate(deprecatedName string) {
	o.readArgument(storeBool(&o.operator.UseTaskLogicalDate), "use_task_logical_date")
	if o.release.AcceptsDeprecatedArguments && !o.operator.UseTaskLogicalDate {
		o.readArgument(storeBool(&o.operator.UseTaskLogicalDate), deprecatedName)
	}
}

func (o *operatorReader) readTriggerArguments() {
	operator := o.operator
	o.requireArgument(func(v value) { operator.TriggerDagID = toLiteralText(v) }, "trigger_dag_id")
	o.readArgument(func(v value) { operator.TriggerRunID = py.AsStr(v) }, "trigger_run_id")
	dateNames := []string{"logical_date"}
	if o.release.AcceptsDeprecatedArguments {
		dateNames = append(dateNames, "execution_date")
	} else {
		operator.HasNullLogicalDate = o.findArgument("logical_date") == py.None
		o.readArgument(func(value) { py.NotImplemented.Raise() }, "run_after")
	}
	o.readArgument(func(v value) { operator.LogicalDate = o.toDateText(v) }, dateNames...)
	o.readOption(storeBool(&operator.ResetDagRun), "reset_dag_run")
	o.readOption(storeBool(&operator.SkipWhenAlreadyExists), "skip_when_already_exists")
	o.readOption(storeBool(&operator.WaitForCompletion), "wait_for_completion")
	if operator.WaitForCompletion {
		o.readOption(storeBool(&operator.Deferrable), "deferrable")
		o.readOption(storeInterval(&operator.PokeInterval), "poke_interval")
		o.readOption(o.storeNames(&operator.AllowedStates), "allowed_states")
		o.readOption(o.storeNames(&operator.FailedStates), "failed_states")
	}
	o.declareUnsimulated("fail_when_dag_is_paused conf") // The functions of the triggered DAG may read conf.
}

// readSensorArguments reads the arguments of BaseSensorOperator, and whether the sensor defers.
func (o *operatorReader) readSensorArguments() {
	operator := o.operator
	o.readOption(func(v value) {
		if mode := scenario.SensorMode(py.AsStr(v)); mode == scenario.RescheduleMode {
			operator.Mode = mode
		} else if mode != scenario.PokeMode {
			py.NotImplemented.Raise()
		}
	}, "mode")
	o.readOption(storeInterval(&operator.PokeInterval), "poke_interval")
	o.readOption(func(v value) { operator.Timeout = new(toWholeSeconds(v)) }, "timeout")
	o.readOption(storeBool(&operator.SoftFail), "soft_fail")
	o.declareUnsimulated("exponential_backoff silent_fail never_fail start_from_trigger")

	// default_args set `deferrable` only on a class that has the parameter.
	hasParameter := operator.Class == scenario.ExternalTaskSensor ||
		o.release.TaskSDK && (operator.Class == scenario.TimeSensor || operator.Class == scenario.TimeDeltaSensor)
	if strings.HasSuffix(o.task.operatorType.name, "Async") {
		operator.Deferrable = true
	} else if hasParameter || o.task.getArgument(o.thread, "deferrable") != nil {
		o.readOption(storeBool(&operator.Deferrable), "deferrable")
	}
}

func (o *operatorReader) readExternalTaskArguments() {
	operator := o.operator
	o.requireArgument(func(v value) { operator.ExternalDagID = toLiteralText(v) }, "external_dag_id")
	o.readArgument(o.storeNames(&operator.ExternalTaskIDs), "external_task_id", "external_task_ids")
	o.readArgument(func(value) { py.NotImplemented.Raise() }, "external_task_group_id")
	o.readArgument(o.storeNames(&operator.AllowedStates), "allowed_states")
	o.readArgument(o.storeNames(&operator.SkippedStates), "skipped_states")
	o.readArgument(o.storeNames(&operator.FailedStates), "failed_states")
	o.readArgument(func(v value) { operator.ExecutionDelta = new(toDelta(o.thread, v)) }, "execution_delta")
	o.readArgument(func(v value) {
		operator.ExecutionDateFn = o.extractFunction(v, nil, nil)
		if operator.ExecutionDateFn == "" {
			py.NotImplemented.Raise()
		}
	}, "execution_date_fn")
	if operator.Deferrable {
		o.readOption(storeInterval(&operator.PollInterval), "poll_interval")
		o.readOption(storeInterval(&operator.ExecutionTimeout), "execution_timeout")
	}
}

// storeBool rejects a string, which may be a template.
func storeBool(field *bool) func(v value) {
	return func(v value) {
		if _, isText := v.(string); isText || isInterpreterObject(v) {
			py.RaiseWrongType(v, "bool")
		}
		*field = py.IsTruthy(v)
	}
}

// storeInterval accepts only a positive number of seconds.
func storeInterval(field **int) func(v value) {
	return func(v value) {
		seconds := toWholeSeconds(v)
		if seconds == 0 {
			py.NotImplemented.Raise()
		}
		*field = &seconds
	}
}

func (o *operatorReader) storeNames(field *[]string) func(v value) {
	return func(v value) { *field = o.toNames(v) }
}

// toNames accepts one string or a collection of strings. It omits empty strings and duplicates.
func (r *interpreter) toNames(v value) (names []string) {
	items, _ := asSequence(r.thread, v)
	for _, item := range removeDuplicates(r.thread, items) {
		if name := toLiteralText(toPlainValue(item)); name != "" {
			names = append(names, name)
		}
	}
	return names
}

// toLiteralText raises unless v is a string without Jinja.
func toLiteralText(v value) string {
	text := py.AsStr(v)
	if hasJinja(text) {
		py.NotImplemented.Raise()
	}
	return text
}

// toWholeSeconds accepts a timedelta or a number. It raises for a negative value or a fraction of a second.
func toWholeSeconds(v value) int {
	seconds, isNumber := py.TryFloat(v)
	if length, isTimedelta := v.(*dates.Timedelta); isTimedelta {
		seconds = float64(length.Length) / tz.Second
	} else if !isNumber {
		py.RaiseWrongType(v, "timedelta")
	}
	if seconds < 0 || seconds > math.MaxInt32 || seconds != math.Trunc(seconds) {
		py.NotImplemented.Raise()
	}
	return int(seconds)
}

// toDateText returns a string unchanged, and a datetime in ISO 8601 format.
func (r *interpreter) toDateText(v value) string {
	if text, isText := v.(string); isText {
		return text
	}
	if date := asDateTime(v); r.isPytz(date.TZ) {
		v = dates.NewPendulumDateTime(r.toInstant(date))
	}
	return py.AsStr(py.CallMethod(r.thread, v, "isoformat"))
}

// toTimeTarget accepts a time or a datetime.
func (r *interpreter) toTimeTarget(v value) *scenario.TimeTarget {
	date, isDate := v.(*dates.DateTime)
	if !isDate || date.Class().FindMember("hour") == nil || r.isPytz(date.TZ) {
		py.RaiseWrongType(v, "time")
	}
	target := &scenario.TimeTarget{Wall: date.Wall, HasDate: date.Class().FindMember("date") != nil}
	if !target.HasDate {
		target.Wall -= date.Wall.TruncateToDay()
	}
	if date.TZ != nil {
		target.Zone = findIANAZone(date.TZ)
	}
	return target
}
