package scenario

import (
	"slices"
	"strings"
)

// ArgumentKind is the type of an operator argument.
type ArgumentKind uint8

// The argument kinds. Each comment names the type of the argument's Member.Value.
const (
	TextArgument     ArgumentKind = iota // string
	DateTextArgument                     // string, ISO 8601 or a Jinja template; nil for None
	FunctionArgument                     // string of Python source
	BoolArgument                         // bool
	SecondsArgument                      // int
	DeltaArgument                        // Delta
	TimeArgument                         // TimeTarget
	NamesArgument                        // []any of task ids
	StatesArgument                       // []any of state names
	WeekDaysArgument                     // []any of WeekDayNames
)

// OperatorArgument describes one constructor argument. Name is Airflow's, and is also the JSON key.
type OperatorArgument struct {
	Name       string
	Kind       ArgumentKind
	IsRequired bool
	// getField returns a pointer to the field that stores the argument.
	getField func(*Operator) any
}

// OperatorClasses lists the simulated classes.
var OperatorClasses = []OperatorClass{
	EmptyOperator, LatestOnlyOperator, PythonOperator, ShortCircuitOperator, BranchPythonOperator,
	BranchDayOfWeekOperator, BranchDateTimeOperator, TriggerDagRunOperator,
	ExternalTaskSensor, TimeSensor, TimeDeltaSensor, DateTimeSensor, DayOfWeekSensor, OtherSensor,
}

// WeekDayNames contains the name of each ISO weekday, at the weekday's number minus 1.
var WeekDayNames = strings.Fields("Monday Tuesday Wednesday Thursday Friday Saturday Sunday")

const (
	sensorArguments = " mode poke_interval timeout soft_fail"
	followArguments = " follow_task_ids_if_true follow_task_ids_if_false use_task_logical_date"
)

// classArguments maps a class to its space-separated argument names, in encoding order.
var classArguments = map[OperatorClass]string{
	PythonOperator:          "python_callable",
	ShortCircuitOperator:    "python_callable ignore_downstream_trigger_rules",
	BranchPythonOperator:    "python_callable",
	BranchDayOfWeekOperator: "week_day" + followArguments,
	BranchDateTimeOperator:  "target_lower target_upper" + followArguments,
	TriggerDagRunOperator: "trigger_dag_id trigger_run_id logical_date reset_dag_run skip_when_already_exists " +
		"wait_for_completion poke_interval allowed_states failed_states deferrable",
	ExternalTaskSensor: "external_dag_id external_task_ids execution_delta execution_date_fn allowed_states " +
		"skipped_states failed_states" + sensorArguments + " deferrable poll_interval execution_timeout",
	TimeSensor:      "target_time" + sensorArguments + " deferrable",
	TimeDeltaSensor: "delta" + sensorArguments + " deferrable",
	DateTimeSensor:  "target_time" + sensorArguments + " deferrable",
	DayOfWeekSensor: "week_day use_task_logical_date" + sensorArguments,
	OtherSensor:     sensorArguments + " deferrable",
}

// negatedBool is the field of an argument that defaults to True.
type negatedBool bool

var operatorArguments = []OperatorArgument{
	{"python_callable", FunctionArgument, false, func(o *Operator) any { return &o.PythonCallable }},
	{
		"ignore_downstream_trigger_rules", BoolArgument, false,
		func(o *Operator) any { return (*negatedBool)(&o.RespectsTriggerRules) },
	},
	{"follow_task_ids_if_true", NamesArgument, false, func(o *Operator) any { return &o.FollowTaskIDsIfTrue }},
	{"follow_task_ids_if_false", NamesArgument, false, func(o *Operator) any { return &o.FollowTaskIDsIfFalse }},
	{"week_day", WeekDaysArgument, true, func(o *Operator) any { return &o.WeekDays }},
	{"use_task_logical_date", BoolArgument, false, func(o *Operator) any { return &o.UseTaskLogicalDate }},
	{"target_lower", TimeArgument, false, func(o *Operator) any { return &o.TargetLower }},
	{"target_upper", TimeArgument, false, func(o *Operator) any { return &o.TargetUpper }},
	{"mode", TextArgument, false, func(o *Operator) any { return (*string)(&o.Mode) }},
	{"deferrable", BoolArgument, false, func(o *Operator) any { return &o.Deferrable }},
	{"poke_interval", SecondsArgument, false, func(o *Operator) any { return &o.PokeInterval }},
	{"timeout", SecondsArgument, false, func(o *Operator) any { return &o.Timeout }},
	{"soft_fail", BoolArgument, false, func(o *Operator) any { return &o.SoftFail }},
	{"external_dag_id", TextArgument, true, func(o *Operator) any { return &o.ExternalDagID }},
	{"external_task_ids", NamesArgument, false, func(o *Operator) any { return &o.ExternalTaskIDs }},
	{"execution_delta", DeltaArgument, false, func(o *Operator) any { return &o.ExecutionDelta }},
	{"execution_date_fn", FunctionArgument, false, func(o *Operator) any { return &o.ExecutionDateFn }},
	{"allowed_states", StatesArgument, false, func(o *Operator) any { return &o.AllowedStates }},
	{"skipped_states", StatesArgument, false, func(o *Operator) any { return &o.SkippedStates }},
	{"failed_states", StatesArgument, false, func(o *Operator) any { return &o.FailedStates }},
	{"poll_interval", SecondsArgument, false, func(o *Operator) any { return &o.PollInterval }},
	{"execution_timeout", SecondsArgument, false, func(o *Operator) any { return &o.ExecutionTimeout }},
	{"target_time", TimeArgument, true, func(o *Operator) any { return &o.TargetTime }},
	{"delta", DeltaArgument, true, func(o *Operator) any { return &o.Delta }},
	{"trigger_dag_id", TextArgument, true, func(o *Operator) any { return &o.TriggerDagID }},
	{"trigger_run_id", TextArgument, false, func(o *Operator) any { return &o.TriggerRunID }},
	{"logical_date", DateTextArgument, false, func(o *Operator) any { return &o.LogicalDate }},
	{"reset_dag_run", BoolArgument, false, func(o *Operator) any { return &o.ResetDagRun }},
	{"skip_when_already_exists", BoolArgument, false, func(o *Operator) any { return &o.SkipWhenAlreadyExists }},
	{"wait_for_completion", BoolArgument, false, func(o *Operator) any { return &o.WaitForCompletion }},
}

// ListArgumentNames returns the names of the class's simulated arguments.
func (c OperatorClass) ListArgumentNames() []string { return strings.Fields(classArguments[c]) }

// ListArguments returns the class's simulated arguments.
func (c OperatorClass) ListArguments() []OperatorArgument {
	var arguments []OperatorArgument
	for _, name := range c.ListArgumentNames() {
		index := slices.IndexFunc(operatorArguments, func(a OperatorArgument) bool { return a.Name == name })
		argument := operatorArguments[index]
		if c == DateTimeSensor && name == "target_time" {
			argument.Kind, argument.getField = DateTextArgument, func(o *Operator) any { return &o.TargetDateTime }
		}
		arguments = append(arguments, argument)
	}
	return arguments
}

// AcceptsAssumption reports whether Task.Assume applies to the class.
func (c OperatorClass) AcceptsAssumption() bool {
	return c == PythonOperator || c == ShortCircuitOperator || c == BranchPythonOperator
}
