package scenario

import (
	"github.com/dagtime/dagtime/engine/internal/delta"
	"github.com/dagtime/dagtime/engine/internal/tz"
)

// OperatorClass is the class name of a simulated operator.
type OperatorClass string

// The simulated operator classes.
const (
	EmptyOperator           OperatorClass = "EmptyOperator"
	LatestOnlyOperator      OperatorClass = "LatestOnlyOperator"
	PythonOperator          OperatorClass = "PythonOperator"
	ShortCircuitOperator    OperatorClass = "ShortCircuitOperator"
	BranchPythonOperator    OperatorClass = "BranchPythonOperator"
	BranchDayOfWeekOperator OperatorClass = "BranchDayOfWeekOperator"
	BranchDateTimeOperator  OperatorClass = "BranchDateTimeOperator"
	TriggerDagRunOperator   OperatorClass = "TriggerDagRunOperator"

	ExternalTaskSensor OperatorClass = "ExternalTaskSensor"
	TimeSensor         OperatorClass = "TimeSensor"
	TimeDeltaSensor    OperatorClass = "TimeDeltaSensor"
	DateTimeSensor     OperatorClass = "DateTimeSensor"
	DayOfWeekSensor    OperatorClass = "DayOfWeekSensor"
	// OtherSensor is any other sensor. Its condition becomes true Task.Duration after its first poke.
	OtherSensor OperatorClass = "BaseSensorOperator"
)

// SensorMode is the mode argument of a sensor.
type SensorMode string

// The values of SensorMode.
const (
	PokeMode       SensorMode = "poke"
	RescheduleMode SensorMode = "reschedule"
)

// Airflow's defaults for operator arguments, in seconds.
const (
	DefaultPokeInterval  = 60
	DefaultSensorTimeout = 7 * 24 * 3600
)

// Operator is the class of a task and the arguments that affect scheduling. Class determines which fields apply.
// The zero value of a field means that the argument is omitted. Durations are in seconds.
type Operator struct {
	Class OperatorClass

	// PythonCallable is stand-alone Python source whose last statement is the function. It is empty if the function is
	// unknown.
	PythonCallable string
	// RespectsTriggerRules is ignore_downstream_trigger_rules=False of a ShortCircuitOperator.
	RespectsTriggerRules bool

	// BranchDayOfWeekOperator and BranchDateTimeOperator.

	FollowTaskIDsIfTrue, FollowTaskIDsIfFalse []string
	// WeekDays contains ISO weekdays: Monday is 1. It and UseTaskLogicalDate also apply to a DayOfWeekSensor.
	WeekDays                 []int
	UseTaskLogicalDate       bool
	TargetLower, TargetUpper *TimeTarget

	// Sensors. Deferrable and PokeInterval also apply to a TriggerDagRunOperator.

	// Mode is empty for the default, PokeMode.
	Mode SensorMode
	// Deferrable also represents the Async classes, such as TimeSensorAsync.
	Deferrable            bool
	PokeInterval, Timeout *int
	SoftFail              bool

	// ExternalTaskSensor. AllowedStates and FailedStates also apply to a TriggerDagRunOperator.

	ExternalDagID string
	// ExternalTaskIDs is external_task_id or external_task_ids. If it is empty, the sensor waits for the run.
	ExternalTaskIDs []string
	ExecutionDelta  *delta.Delta
	// ExecutionDateFn is Python source, like PythonCallable.
	ExecutionDateFn                            string
	AllowedStates, SkippedStates, FailedStates []string
	// PollInterval and ExecutionTimeout apply only while the sensor is deferred.
	PollInterval, ExecutionTimeout *int

	// TargetTime is the time of day of a TimeSensor.
	TargetTime *TimeTarget
	// TargetDateTime is target_time of a DateTimeSensor: ISO 8601 text or a Jinja template.
	TargetDateTime string
	// Delta is the argument of a TimeDeltaSensor.
	Delta *delta.Delta

	// TriggerDagRunOperator.

	TriggerDagID string
	// TriggerRunID is text or a Jinja template. LogicalDate is ISO 8601 text or a Jinja template.
	TriggerRunID, LogicalDate string
	// HasNullLogicalDate is an explicit logical_date=None. Airflow 2 treats it as omitted.
	HasNullLogicalDate                                    bool
	ResetDagRun, SkipWhenAlreadyExists, WaitForCompletion bool
}

// TimeTarget is a Python time or datetime.
type TimeTarget struct {
	// Wall is on 1970-01-01 unless HasDate is set, so it is then the time since midnight.
	Wall    tz.Wall
	HasDate bool
	// Zone is nil if the value is naive.
	Zone *tz.Zone
}

// IsSensor reports whether the class derives from BaseSensorOperator.
func (c OperatorClass) IsSensor() bool {
	switch c {
	case ExternalTaskSensor, TimeSensor, TimeDeltaSensor, DateTimeSensor, DayOfWeekSensor, OtherSensor:
		return true
	}
	return false
}

// GetClass returns the class of the task's operator, or "" for a plain task.
func (t *Task) GetClass() OperatorClass {
	if t.Operator == nil {
		return ""
	}
	return t.Operator.Class
}

// The values of Task.Assume for a ShortCircuitOperator or a PythonOperator, and AssumeSkip for a branch.
const (
	// AssumeRun means that no task is skipped.
	AssumeRun = "(run)"
	// AssumeSkip means that a short circuit returns False, that a branch returns None, or that a PythonOperator raises
	// AirflowSkipException.
	AssumeSkip = "(skip)"
)

// GetLinkedDagID returns the id of the DAG that the task senses or triggers, or "".
func (t *Task) GetLinkedDagID() string {
	switch t.GetClass() {
	case ExternalTaskSensor:
		return t.Operator.ExternalDagID
	case TriggerDagRunOperator:
		return t.Operator.TriggerDagID
	default:
		return ""
	}
}
