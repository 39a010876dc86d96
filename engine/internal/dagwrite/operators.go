package dagwrite

import (
	"slices"
	"strconv"
	"strings"

	"github.com/dagtime/dagtime/engine/internal/input"
	"github.com/dagtime/dagtime/engine/scenario"
)

// operatorModules maps a class to its module, relative to airflow or to the standard provider.
var operatorModules = map[scenario.OperatorClass]string{
	scenario.EmptyOperator:           "operators.empty",
	scenario.LatestOnlyOperator:      "operators.latest_only",
	scenario.PythonOperator:          "operators.python",
	scenario.ShortCircuitOperator:    "operators.python",
	scenario.BranchPythonOperator:    "operators.python",
	scenario.BranchDayOfWeekOperator: "operators.weekday",
	scenario.BranchDateTimeOperator:  "operators.datetime",
	scenario.TriggerDagRunOperator:   "operators.trigger_dagrun",
	scenario.ExternalTaskSensor:      "sensors.external_task",
	scenario.TimeSensor:              "sensors.time_sensor",
	scenario.TimeDeltaSensor:         "sensors.time_delta",
	scenario.DateTimeSensor:          "sensors.date_time",
	scenario.DayOfWeekSensor:         "sensors.weekday",
	scenario.OtherSensor:             "sensors.filesystem",
}

// importOperator imports name from the module of class, and returns name.
func (w *writer) importOperator(name string, class scenario.OperatorClass) string {
	module := operatorModules[class]
	return w.addImport(name, "airflow."+module, "airflow.providers.standard."+strings.TrimSuffix(module, "_sensor"))
}

// formatOperator returns the class name of the task's operator, and its arguments.
func (w *writer) formatOperator(task *scenario.Task) (class string, arguments []string) {
	op := *task.Operator
	class = string(op.Class)
	switch op.Class {
	case scenario.OtherSensor: // BaseSensorOperator is abstract.
		class, arguments = "FileSensor", []string{`filepath="ready"`}
	case scenario.TimeSensor, scenario.TimeDeltaSensor, scenario.DateTimeSensor:
		// Only the Async classes defer in every release.
		if op.Deferrable {
			class, op.Deferrable = class+"Async", false
		}
	case scenario.PythonOperator, scenario.ShortCircuitOperator, scenario.BranchPythonOperator:
		reference := w.functions[op.PythonCallable]
		arguments = append([]string{"python_callable=" + reference.expression}, reference.operatorArguments...)
		if len(task.Templates) > 0 {
			arguments = append(arguments, formatTemplatesDict(task.Templates))
		}
	default:
	}
	members := op.ToObject()
	for _, member := range members[1:] {
		if member.Key == "execution_date_fn" {
			arguments = append(arguments, member.Key+"="+w.functions[op.ExecutionDateFn].expression)
		} else if member.Key != "python_callable" {
			arguments = append(arguments, w.addImportsFor(input.FormatOperatorArgument(member)))
		}
	}
	return w.importOperator(class, op.Class), append(arguments, listEmptyRequiredArguments(op.Class, members)...)
}

// listEmptyRequiredArguments returns the arguments that Airflow requires and that members omits because they are empty.
func listEmptyRequiredArguments(class scenario.OperatorClass, members scenario.Object) (arguments []string) {
	for _, name := range class.ListArgumentNames() {
		switch {
		case members.Get(name) != nil:
		case strings.HasPrefix(name, "follow_task_ids_"):
			arguments = append(arguments, name+"=[]")
		case name == "target_lower", name == "target_upper":
			arguments = append(arguments, name+"=None")
		}
	}
	return arguments
}

func formatTemplatesDict(templates []string) string {
	items := quoteStrings(templates)
	for i := range items {
		items[i] = `"` + strconv.Itoa(i+1) + `": ` + items[i]
	}
	return "templates_dict={" + strings.Join(items, ", ") + "}"
}

// formatAssignment returns the statement that creates the task and assigns it to variable.
func formatAssignment(variable, class string, arguments []string, mappedCount *int) string {
	if mappedCount == nil {
		return formatBracketed(indent, variable+" = "+class+"(", arguments, ")")
	}
	expansion := "expand_kwargs([{}] * " + strconv.Itoa(*mappedCount) + ")"
	// A list has one dict for each instance.
	index := slices.IndexFunc(arguments, func(text string) bool { return strings.HasPrefix(text, "op_kwargs=[") })
	if index >= 0 {
		expansion = "expand(" + arguments[index] + ")"
		arguments = slices.Concat(arguments[:index], arguments[index+1:])
	}
	return formatBracketed(indent, variable+" = "+class+".partial(", arguments, ")."+expansion)
}

// formatRoleStatements returns the statements that make the task in variable a setup or a teardown.
func formatRoleStatements(task *scenario.Task, variable string) []string {
	switch {
	case task.IsSetup:
		return []string{variable + ".as_setup()"}
	case !task.IsTeardown:
		return nil
	}
	statements := []string{variable + ".as_teardown()"}
	if task.OnFailureFailDagrun {
		statements[0] = variable + ".as_teardown(on_failure_fail_dagrun=True)"
	}
	if task.TriggerRule != scenario.AllDoneSetupSuccess { // as_teardown replaces the constructor's trigger_rule.
		statements = append(statements, variable+".trigger_rule = "+quoteString(string(task.TriggerRule)))
	}
	return statements
}

// losesTemplates reports whether the task has a template that is no argument of its written operator.
func losesTemplates(task scenario.Task) bool {
	if task.Operator == nil || task.Operator.Class.AcceptsAssumption() {
		return false
	}
	written := []string{task.Operator.LogicalDate, task.Operator.TriggerRunID, task.Operator.TargetDateTime}
	return slices.ContainsFunc(task.Templates, func(source string) bool { return !slices.Contains(written, source) })
}

// findFirstPlainTask returns the index of the task that renders the scenario's templates, or -1.
func findFirstPlainTask(tasks []scenario.Task) int {
	return slices.IndexFunc(tasks, func(task scenario.Task) bool { return task.Operator == nil })
}
