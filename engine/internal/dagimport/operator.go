package dagimport

import (
	"slices"
	"strings"

	"github.com/dagtime/dagtime/engine/internal/python/syntax"
	"github.com/dagtime/dagtime/engine/scenario"
)

// operatorType is the imported class of a task, or the class that its TaskFlow decorator instantiates.
type operatorType struct {
	name string
	// isStandard is set for Airflow's core and its standard provider. Any other class is known only by its name.
	isStandard bool
	// subclass is the class of the file that derives from the imported class, or nil.
	subclass *class
}

// newOperatorType returns the type for an import path. In a fragment without imports, path is a bare name.
func newOperatorType(path string) operatorType {
	return operatorType{name: getLastName(path), isStandard: isStandardPath(path) || !strings.Contains(path, ".")}
}

func isStandardPath(path string) bool {
	isProvider := strings.HasPrefix(path, "airflow.providers.") &&
		!strings.HasPrefix(path, "airflow.providers.standard.")
	return getRootName(path) == "airflow" && !isProvider
}

// newDecoratorType returns the type for the last name of a TaskFlow decorator.
func newDecoratorType(decorator string) operatorType {
	name := scenario.PythonOperator
	switch {
	case strings.HasPrefix(decorator, "branch"):
		name = scenario.BranchPythonOperator
	case decorator == "short_circuit":
		name = scenario.ShortCircuitOperator
	case decorator == "sensor":
		name = scenario.OtherSensor
	}
	return operatorType{name: string(name), isStandard: true}
}

// behaviorMethods are the methods of the simulated operators that determine their outcome.
const behaviorMethods = `execute execute_complete execute_callable pre_execute poke choose_branch do_branch skip
	skip_all_except determine_kwargs get_count _get_dttm_filter _handle_execution_date_fn`

// listOverrides returns the subclass's definitions of behaviorMethods.
func (o operatorType) listOverrides() (methods []value) {
	if o.subclass == nil {
		return nil
	}
	for name := range strings.FieldsSeq(behaviorMethods) {
		if method := o.subclass.findAttribute(name); method != nil {
			methods = append(methods, method)
		}
	}
	return methods
}

// findStandardClass returns the simulated class with the behaviour of Airflow's class name, or "".
func findStandardClass(name string) scenario.OperatorClass {
	switch class := scenario.OperatorClass(strings.TrimSuffix(name, "Async")); class {
	case "DummyOperator", "ExternalTaskMarker":
		return scenario.EmptyOperator
	case "PythonVirtualenvOperator", "ExternalPythonOperator":
		return scenario.PythonOperator
	case "BranchPythonVirtualenvOperator", "BranchExternalPythonOperator":
		return scenario.BranchPythonOperator
	case scenario.EmptyOperator, scenario.LatestOnlyOperator, scenario.PythonOperator, scenario.ShortCircuitOperator,
		scenario.BranchPythonOperator, scenario.BranchDayOfWeekOperator, scenario.BranchDateTimeOperator,
		scenario.TriggerDagRunOperator:
		return class
	default:
		if class.IsSensor() {
			return class
		}
	}
	return ""
}

// findClassByName returns the class that represents an operator of which only the name is known, or "".
func findClassByName(name string) scenario.OperatorClass {
	switch {
	case strings.Contains(name, "Sensor"):
		return scenario.OtherSensor
	case strings.Contains(name, "ShortCircuit"):
		return scenario.ShortCircuitOperator
	case strings.Contains(name, "Branch"), strings.Contains(name, "LatestOnly"):
		return scenario.BranchPythonOperator
	case strings.Contains(name, "TriggerDagRun"), strings.Contains(name, "SubDag"):
		return scenario.TriggerDagRunOperator
	}
	return ""
}

// convertOperator sets the Operator of task, and adds a caveat if the file does not determine its outcome.
func (d dagConverter) convertOperator(t *task, task *scenario.Task) {
	reader := &operatorReader{dagConverter: d, task: t}
	var class scenario.OperatorClass
	if t.operatorType.isStandard {
		class = findStandardClass(t.operatorType.name)
	}
	// The scheduler does not execute a subclass of EmptyOperator either.
	if class == scenario.EmptyOperator {
		if !reader.requiresWorker() {
			task.Operator = &scenario.Operator{Class: class}
		}
		return
	}
	overrides := t.operatorType.listOverrides()
	isKnown := class != "" && len(overrides) == 0 && !t.hasRunCondition && (!t.isMapped || isMappable(class))
	if !isKnown {
		class = findClassByName(t.operatorType.name)
	}
	if class == "" {
		class = reader.findSkippingClass(overrides)
	}
	if class == "" {
		return
	}
	task.Operator = &scenario.Operator{Class: class}
	reader.operator = task.Operator
	if class.IsSensor() {
		reader.readSensorArguments()
	}
	if !isKnown || class == scenario.OtherSensor || !reader.readArguments() {
		d.result.markOutcomeUnknown(task)
	} else if class == scenario.PythonOperator && task.Operator.PythonCallable == "" {
		task.Operator = nil
	}
}

// requiresWorker reports whether the scheduler sends an EmptyOperator to a worker.
func (o *operatorReader) requiresWorker() bool {
	return o.release.TaskSDK && o.mayBeTruthy(o.task.getArgument(o.thread, "inlets")) || slices.ContainsFunc([]value{
		o.task.arguments.GetByName("outlets"), o.task.getArgument(o.thread, "on_execute_callback"),
		o.task.getArgument(o.thread, "on_success_callback"),
	}, o.mayBeTruthy)
}

// findSkippingClass returns the class that represents another operator's ability to skip tasks, or "".
func (o *operatorReader) findSkippingClass(methods []value) scenario.OperatorClass {
	maySkip := o.task.hasRunCondition || o.mayBeTruthy(o.task.getArgument(o.thread, "skip_on_exit_code"))
	for _, method := range append(methods, o.task.callable, o.task.getArgument(o.thread, "python_callable")) {
		f, isFunction := o.unwrapDecorated(method).(*function)
		if !isFunction {
			continue
		}
		text := o.getText(syntax.BlockSpan(f.body))
		o.thread.AddSteps(len(text) / 256)
		if strings.Contains(text, "self.skip(") || strings.Contains(text, "self.skip_all_except(") {
			return scenario.BranchPythonOperator
		}
		maySkip = maySkip || o.maySkip(f)
	}
	if maySkip {
		return scenario.PythonOperator
	}
	return ""
}

// markOutcomeUnknown reduces the operator of task to the class that represents an unknown outcome, with its caveat.
func (d *DAG) markOutcomeUnknown(task *scenario.Task) {
	operator, kind := task.Operator, scenario.CaveatAssumedOutcome
	switch class := operator.Class; {
	case class.IsSensor():
		kind = scenario.CaveatAssumedWait
		task.Operator = &scenario.Operator{
			Class: scenario.OtherSensor, Mode: operator.Mode, Deferrable: operator.Deferrable,
			PokeInterval: operator.PokeInterval, Timeout: operator.Timeout, SoftFail: operator.SoftFail,
		}
		if operator.Timeout != nil { // The assumed wait must not cause a timeout.
			task.Duration = min(task.Duration, *operator.Timeout)
		}
	case class == scenario.TriggerDagRunOperator:
		task.Operator, kind = nil, scenario.CaveatTrigger
	case class == scenario.PythonOperator, class == scenario.ShortCircuitOperator:
		task.Operator = &scenario.Operator{Class: class, RespectsTriggerRules: operator.RespectsTriggerRules}
	default:
		task.Operator = &scenario.Operator{Class: scenario.BranchPythonOperator}
	}
	d.addCaveat(kind, task.ID)
}
