package dagimport

import (
	"slices"

	py "github.com/dagtime/dagtime/engine/internal/python"
)

// taskFactory is a function decorated with @task or @task_group, or the result of an operator's partial().
type taskFactory struct {
	object
	// kind is the decorator's last name, or the operator's class.
	kind     string
	spec     *operatorSpec
	function value
	options  *call
	// partial contains the arguments passed before expand().
	partial *call
	taskRole
	operatorType    operatorType
	hasRunCondition bool
}

func (r *interpreter) newFactory(kind string, f value, options *call) value {
	factory, isFactory := f.(*taskFactory)
	isRole := kind == "setup" || kind == "teardown"
	if isFactory { // @setup or @teardown over @task.
		factory = new(*factory)
	} else {
		factory = &taskFactory{
			kind: kind, operatorType: newDecoratorType(kind), function: f, options: options, partial: &call{},
		}
		if class := decoratorClasses[kind]; class != "" {
			factory.spec = new(operatorSpecs[class])
		}
	}
	if isRole {
		factory.setRole(kind, options)
	}
	return factory
}

// addRunCondition evaluates @task.run_if or @task.skip_if over decorated.
func addRunCondition(decorated value) value {
	factory, isFactory := decorated.(*taskFactory)
	if !isFactory {
		return decorated
	}
	copied := *factory
	copied.hasRunCondition = true
	return &copied
}

func (r *interpreter) newOperatorPartial(class string, spec *operatorSpec, base operatorType) value {
	return &nativeFunction{call: func(c *call) value {
		return &taskFactory{kind: class, spec: spec, operatorType: base, options: c, partial: &call{}}
	}}
}

func (r *interpreter) getFactoryAttribute(f *taskFactory, name string) value {
	copied := *f
	switch name {
	case "function", "__wrapped__":
		return f.function
	case "__name__":
		return getFunctionName(f.function)
	case "override":
		return &nativeFunction{
			call: func(c *call) value { copied.options = c.prependArguments(f.options); return new(copied) },
		}
	case "partial":
		return &nativeFunction{
			call: func(c *call) value { copied.partial = c.prependArguments(f.partial); return new(copied) },
		}
	case "expand", "expand_kwargs":
		return &nativeFunction{call: func(c *call) value { return r.callFactory(f, c, name) }}
	case "loop": // The iterations of a task loop and its gate task are not simulated.
		return &nativeFunction{call: func(c *call) value {
			if r.dag != nil {
				r.dag.markIncomplete(c.span)
			}
			return r.callFactory(f, &call{span: c.span}, "")
		}}
	}
	return nil
}

// callFactory calls f or, unless expandMethod is empty, that method of f.
func (r *interpreter) callFactory(f *taskFactory, c *call, expandMethod string) value {
	mapped := expandMethod != ""
	idKey := "task_id"
	if f.kind == "task_group" {
		idKey = "group_id"
	}
	options := f.options.prependArguments(
		&call{keywords: []py.Keyword{{Name: idKey, Value: getFunctionName(f.function)}}},
	)
	options.span = c.span
	if f.kind == "task_group" {
		return r.callGroup(f, options, c, mapped)
	}
	if f.function != nil {
		options.values = nil
		if options.getArgument(-1, idKey) == py.None {
			defaultID := py.Keyword{Name: idKey, Value: getFunctionName(f.function)}
			options = (&call{keywords: []py.Keyword{defaultID}, span: c.span}).prependArguments(options)
		}
	}
	t := r.newTask(f.kind, f.spec, options, f.function != nil)
	if f.spec != nil && f.spec.isComplete && (f.function == nil || f.kind == "task") {
		r.checkOperatorKeywords(t, options)
	}
	t.taskRole, t.operatorType, t.hasRunCondition = f.taskRole, f.operatorType, f.hasRunCondition
	for _, v := range slices.Concat(f.partial.listValues(), c.listValues()) {
		if o := r.getOrigin(v); o != nil && !o.sideEffectFree && o.reason.ID == "dagfile.unknown.call" && t.dag != nil {
			t.dag.markIncomplete(o.span) // It may be the result of an imported task.
		}
	}
	arguments := c.prependArguments(f.partial)
	if mapped { // Airflow does not render the values that it maps over.
		arguments = f.partial
		r.expandTask(t, expandMethod, c)
		r.walkArgument(py.Tuple(c.listValues()), func(part value) {
			if result, isResult := part.(*xcom); isResult {
				r.addDependencies(result, t, c.span)
			}
		})
	}
	if f.function == nil {
		return t
	}
	t.callable = f.function
	r.setArgument(t, "op_args", py.Tuple(arguments.values), c.span)
	r.setArgument(t, "op_kwargs", r.buildKeywordDict(arguments), c.span)
	if function, ok := f.function.(*function); ok && f.kind == "bash" {
		r.setArgument(t, "bash_command", py.Tuple(r.listReturnedStrings(function.body)), c.span)
	}
	return &xcom{tasks: []*task{t}, isReturnValue: !mapped && f.kind != "bash"}
}
