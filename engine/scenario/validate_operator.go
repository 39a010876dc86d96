package scenario

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/dagtime/dagtime/engine/internal/message"
)

var (
	runStateNames  = strings.Fields("queued running success failed")
	taskStateNames = strings.Fields(
		`success failed skipped upstream_failed removed scheduled queued running restarting up_for_retry
		up_for_reschedule deferred`,
	)
	mappedCountRange = integerRange{0, MaxTasks}
	weekDayRange     = integerRange{1, 7}
)

// validateTaskBehavior checks the operator, mapping, setup and teardown keys of task. Fields are relative to task.
func validateTaskBehavior(task *Task) *FieldError {
	var err *FieldError
	switch {
	case task.IsSetup && task.IsTeardown:
		err = newExclusiveKeysError("is_setup", "is_teardown")
	case task.OnFailureFailDagrun && !task.IsTeardown:
		err = message.NewFieldError("operator.needs_teardown").WithField("on_failure_fail_dagrun")
	}
	return cmp.Or(
		nestError("operator", task.Operator.validate()),
		checkAssumption(task).WithField("assume"),
		mappedCountRange.validate("mapped_count", task.MappedCount),
		err,
	)
}

func newExclusiveKeysError(first, second string) *FieldError {
	return message.NewFieldError("operator.exclusive_keys", "first", first, "second", second).WithField(second)
}

func checkAssumption(task *Task) *FieldError {
	switch class := task.GetClass(); {
	case len(task.Assume) == 0:
		return nil
	case !class.AcceptsAssumption():
		return message.NewFieldError("operator.assume_needs_function").WithFixes("")
	case class != BranchPythonOperator:
		return checkChoice(strings.Join(task.Assume, ", "), []string{AssumeRun, AssumeSkip})
	}
	return checkLength("assume", len(task.Assume), MaxTasks)
}

// validateTaskRelations checks the rules that involve several tasks. The Field of the error starts with "tasks".
func validateTaskRelations(tasks []Task) *FieldError {
	if CountTaskInstances(tasks) > MaxTasks {
		return message.NewFieldError("operator.too_many_instances", "limit", MaxTasks).WithField("tasks")
	}
	tasksByID := make(map[string]*Task, len(tasks))
	for i := range tasks {
		tasksByID[tasks[i].ID] = &tasks[i]
	}
	return validateList("tasks", len(tasks), MaxTasks, func(i int) *FieldError {
		task := &tasks[i]
		for _, id := range task.Assume {
			isKeyword := len(task.Assume) == 1 && (id == AssumeRun || id == AssumeSkip)
			if !isKeyword && tasksByID[id] == nil {
				return message.NewFieldError("operator.assume_unknown_task", "id", TruncateText(id)).WithField("assume")
			}
		}
		for _, id := range task.Upstream {
			upstream := tasksByID[id]
			if upstream != nil && upstream.IsSetup && !task.IsTeardown && task.TriggerRule != AllSuccess {
				return message.NewFieldError("operator.setup_trigger_rule", "id", task.ID, "setup", id).
					WithField("trigger_rule").WithFixes(string(AllSuccess))
			}
		}
		return nil
	})
}

// CheckOperator returns the error that Validate reports for op, or nil.
func CheckOperator(op *Operator) *FieldError { return op.validate() }

// validate returns the error that the operator's constructor raises, or a limit error. A nil operator is valid.
func (op *Operator) validate() *FieldError {
	if op == nil {
		return nil
	}
	err := checkChoice(op.Class, OperatorClasses).WithField("class")
	for _, argument := range op.Class.ListArguments() {
		err = cmp.Or(err, argument.validate(op))
	}
	switch {
	case err != nil:
		return err
	case op.Class == BranchDateTimeOperator && op.TargetLower == nil && op.TargetUpper == nil:
		return message.NewFieldError("operator.needs_bound").WithField("target_lower")
	case op.Class == TimeSensor && op.TargetTime.HasDate:
		return message.NewFieldError("operator.needs_time_of_day").WithField("target_time")
	case op.ExecutionDelta != nil && op.ExecutionDateFn != "":
		return newExclusiveKeysError("execution_delta", "execution_date_fn")
	case op.Class == ExternalTaskSensor:
		err = op.checkStatesAreDisjoint()
	}
	return cmp.Or(checkChoice(cmp.Or(op.Mode, PokeMode), []SensorMode{PokeMode, RescheduleMode}).WithField("mode"), err)
}

func (op *Operator) checkStatesAreDisjoint() *FieldError {
	states := slices.Concat(op.AllowedStates, op.SkippedStates, op.FailedStates)
	if len(op.AllowedStates) == 0 {
		states = append(states, "success")
	}
	for i, state := range states {
		if slices.Contains(states[:i], state) {
			return message.NewFieldError("operator.repeated_state", "state", state).WithField("allowed_states")
		}
	}
	return nil
}

func (a OperatorArgument) validate(op *Operator) (err *FieldError) {
	isOmitted := false
	switch field := a.getField(op).(type) {
	case *string:
		isOmitted, err = *field == "", checkTemplate(*field).WithField(a.Name)
	case **int:
		err = secondsRange.validate(a.Name, *field)
	case **Delta:
		isOmitted, err = *field == nil, validateDelta(a.Name, ValueOr(*field, Delta{}))
	case **TimeTarget:
		isOmitted, err = *field == nil, ValueOr(*field, TimeTarget{}).validate(a.Name)
	case *[]string:
		err = validateStrings(a.Name, *field, MaxTasks, func(name string) *FieldError {
			switch {
			case a.Kind != StatesArgument:
				return checkTemplate(name)
			case len(op.ExternalTaskIDs) > 0:
				return checkChoice(name, taskStateNames)
			}
			return checkChoice(name, runStateNames)
		})
	case *[]int:
		isOmitted = len(*field) == 0
		for i := range *field {
			err = cmp.Or(err, weekDayRange.validate(a.Name+"["+strconv.Itoa(i)+"]", &(*field)[i]))
		}
	}
	if isOmitted && a.IsRequired {
		return newMissingKeyError(a.Name)
	}
	return err
}

func (t TimeTarget) validate(key string) *FieldError {
	if !t.HasDate && (t.Wall < 0 || t.Wall >= Day) {
		return message.NewFieldError("operator.expected_time", "text", t.Wall.String()).WithField(key)
	}
	return cmp.Or(validateDate(key, &Date{Wall: t.Wall}), validateZone(key, t.Zone))
}
