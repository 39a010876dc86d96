package dagimport

import py "github.com/dagtime/dagtime/engine/internal/python"

// dagFactory is a function decorated with @dag.
type dagFactory struct {
	object
	function value
	options  *call
	isCalled bool
}

func getFunctionName(f value) value {
	if f, ok := f.(*function); ok {
		return f.name
	}
	return f
}

func (r *interpreter) newDAGFactory(decorator string, f value, options *call) value {
	factory := &dagFactory{function: f, options: options}
	if decorator == "dag" {
		r.dagFactories = append(r.dagFactories, factory)
		return factory
	}
	// @asset immediately creates a DAG with one task that updates the asset.
	name := firstNonNil(options.getArgument(-1, "name"), getFunctionName(f))
	asset := r.newAsset(&call{
		values: []value{name, firstNonNil(options.getArgument(-1, "uri"), name)}, span: options.span,
	})
	d := r.newDAG(
		options.prependArguments(&call{keywords: []py.Keyword{
			{Name: "dag_id", Value: name, Span: options.span}, {Name: "catchup", Value: false, Span: options.span},
		}}),
	)
	defer r.enterContext(d, options.span)()
	keywords := []py.Keyword{{Name: "task_id", Value: getFunctionName(f)}, {Name: "outlets", Value: py.Tuple{asset}}}
	r.newTask("", nil, &call{keywords: keywords, span: options.span}, false)
	return asset
}

func (r *interpreter) callDAGFactory(factory *dagFactory, c *call) value {
	factory.isCalled = true
	d := r.newDAG(factory.options)
	r.checkDAGCall(d, factory.options)
	if id := d.arguments.GetByName("dag_id"); id == nil || id == value("") {
		d.arguments.Set(r.thread, "dag_id", getFunctionName(factory.function))
	}
	defer r.enterContext(d, c.span)()
	f, ok := factory.function.(*function)
	if !ok {
		d.markIncomplete(c.span)
		return d
	}
	// The arguments become DAG params, and the function receives placeholders that resolve only in a DAG run.
	scope, params := r.bindArguments(f, c), r.mergeDicts(c.span, d.arguments.GetByName("params"))
	for _, parameter := range f.parameters {
		o := r.getOrigin(scope.Variables[parameter.Text])
		if o != nil && o.reason.ID == "python.missing_argument" && o.span == c.span {
			r.rejectMissingArgument(f.name, parameter.Text, c.span)
		}
		params.Set(r.thread, parameter.Text, scope.Variables[parameter.Text])
		scope.Set(parameter.Text, r.newDAGParam(factory.options.span))
		d.arguments.Set(r.thread, "params", params)
	}
	r.execFunction(&frame{scope: scope, function: f}, c.span)
	return d
}
