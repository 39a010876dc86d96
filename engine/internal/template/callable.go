package template

import (
	"slices"
	"strconv"
	"strings"

	"github.com/dagtime/dagtime/engine/internal/jinja"
	py "github.com/dagtime/dagtime/engine/internal/python"
	"github.com/dagtime/dagtime/engine/internal/python/function"
	"github.com/dagtime/dagtime/engine/internal/python/syntax"
	"github.com/dagtime/dagtime/engine/scenario"
)

// sourceCache parses each function and templated argument once. The zero value is valid.
type sourceCache struct {
	programs  map[string]*function.Program
	templates map[string]*Template
}

func (c *Context) getSources() *sourceCache {
	if c.sources == nil {
		c.sources = &sourceCache{}
	}
	if c.sources.programs == nil {
		*c.sources = sourceCache{map[string]*function.Program{}, map[string]*Template{}}
	}
	return c.sources
}

// loadFunction executes source, and returns its function and its module scope.
func (c *Context) loadFunction(thread *py.Thread, source string, env *environment) (py.Value, *py.Scope) {
	programs := c.getSources().programs
	program, found := programs[source]
	if !found {
		program, _ = function.Compile(source)
		programs[source] = program
	}
	if program == nil {
		py.Unknown{Reason: "function.unknown.syntax"}.Raise()
	}
	return program.Load(thread, env)
}

func hasJinjaSyntax(text string) bool {
	return strings.Contains(text, "{{") || strings.Contains(text, "{%") || strings.Contains(text, "{#")
}

// renderArgument renders a templated argument with the current sample. It raises if any part is unknown.
func (c *Context) renderArgument(thread *py.Thread, source string) string {
	if !hasJinjaSyntax(source) {
		return source
	}
	if !c.loadSettings() {
		jinja.UnknownSettings.Raise()
	}
	templates := c.getSources().templates
	if templates[source] == nil {
		templates[source] = Compile(source)
	}
	parsed, err := templates[source].getParsed(c.settings.Whitespace)
	if err != nil {
		panic(err)
	}
	if parsed == nil {
		panic(&py.Error{Message: templates[source].Failure.Message})
	}
	output, err := parsed.Render(c, false, py.MaxSteps)
	thread.AddSteps(output.Steps)
	switch {
	case err != nil:
		panic(err)
	case len(output.Marks) > 0:
		panic(&py.Error{Kind: py.UnknownResult, Message: output.Marks[0].Unknown})
	}
	return string(output.Text)
}

// renderNested returns v with each string in it rendered, or replaced with an Unknown.
func (c *Context) renderNested(thread *py.Thread, v py.Value) py.Value {
	thread.Enter()
	defer thread.Leave()
	renderItems := func(items []py.Value) (rendered []py.Value) {
		for _, item := range items {
			rendered = append(rendered, c.renderNested(thread, item))
		}
		return rendered
	}
	switch typed := v.(type) {
	case string:
		err := thread.Try(func() { v = c.renderArgument(thread, typed) })
		switch {
		case err != nil && err.Kind != py.UnknownResult:
			panic(err)
		case err != nil:
			return py.Unknown{Reason: err.Message.ID}
		case c.run.Version.DAG.RenderTemplateAsNativeObj && (hasJinjaSyntax(typed) || isLiteral(typed)):
			return parseNativeText(py.AsStr(v))
		}
	case py.Tuple:
		return py.Tuple(renderItems(typed))
	case *py.List:
		return py.NewList(thread, renderItems(typed.Items))
	case *py.Dict:
		rendered := &py.Dict{}
		for _, key := range typed.ListKnownKeys() {
			rendered.Set(thread, key, c.renderNested(thread, typed.Get(thread, key)))
		}
		return rendered
	}
	return v
}

// parseNativeText returns the value that render_template_as_native_obj produces for a bool or an int rendered as text.
// Any other text does not determine the type.
func parseNativeText(text string) py.Value {
	if text == "True" || text == "False" {
		return text == "True"
	}
	if number, isInt := py.ParseInt(text, 10); isInt && strconv.Itoa(number) == text {
		return number
	}
	return jinja.UnknownSettings
}

// environment implements function.Environment for one call.
type environment struct {
	*Context
	source string
	// extraKeys are added to the task context: op_kwargs and templates_dict. It is nil in a macro or a filter.
	extraKeys *py.Dict
}

// hasKey reports whether the task context has the key name.
func (e *environment) hasKey(thread *py.Thread, name string) bool {
	return e.extraKeys.HasKey(thread, name) ||
		e.release.context.FindMember(name) != nil && (e.run.LogicalDate.IsSet() || !needsLogicalDate(name))
}

func (e *environment) getKey(thread *py.Thread, name string) py.Value {
	if v := e.extraKeys.Get(thread, name); v != nil {
		return v
	}
	return e.GetVariable(thread, name)
}

// GetContext implements function.Environment. It computes only the values whose keys occur in the source.
func (e *environment) GetContext(thread *py.Thread) py.Value {
	if e.extraKeys == nil {
		py.NotImplemented.Raise()
	}
	context := &py.Dict{}
	for _, m := range e.release.context.ListMembers() {
		switch {
		case !e.hasKey(thread, m.Name):
		case strings.Contains(e.source, m.Name):
			context.Set(thread, m.Name, e.GetVariable(thread, m.Name))
		default:
			context.Set(thread, m.Name, py.NotImplemented)
		}
	}
	py.CallMethod(thread, context, "update", e.extraKeys)
	return context
}

// GetMacros implements function.Environment.
func (e *environment) GetMacros() py.Value { return e.release.macros }

// ResolveMissing implements function.Environment.
func (e *environment) ResolveMissing(thread *py.Thread, owner py.Value, name string) py.Value {
	if e.isTriggerInput(owner) || py.GetClass(owner) == e.release.dagRun && !strings.HasPrefix(name, "_") {
		panic(e.NewUndefinedError(thread, owner, name))
	}
	return e.FindFallback(thread, owner, name)
}

// callFunction calls the function of source as a PythonOperator does or, if isDateFunction is set, as an
// ExternalTaskSensor calls execution_date_fn.
func (c *Context) callFunction(thread *py.Thread, source string, isDateFunction bool) py.Value {
	env := &environment{Context: c, source: source, extraKeys: &py.Dict{}}
	callee, module := c.loadFunction(thread, source, env)
	closure, isClosure := callee.(*function.Closure)
	if !isClosure {
		py.NotImplemented.Raise()
	}
	var values []py.Value
	if isDateFunction {
		values = []py.Value{c.getSensorDate(thread)}
	} else {
		if opArgs := module.Get(function.OpArgs); opArgs != nil {
			values = py.ListItems(thread, c.renderNested(thread, opArgs))
		}
		if opKwargs := module.Get(function.OpKwargs); opKwargs != nil {
			env.extraKeys = py.AsDict(c.renderNested(thread, c.selectInstanceKeywords(opKwargs)))
		}
		env.extraKeys.Set(thread, "templates_dict", py.UnknownValue)
	}
	return closure.Call(thread, values, env.selectKeywords(thread, closure.Parameters, len(values), isDateFunction))
}

// selectInstanceKeywords returns opKwargs or, if it is a list, the element for the mapped instance.
func (c *Context) selectInstanceKeywords(opKwargs py.Value) py.Value {
	list, isList := opKwargs.(*py.List)
	if !isList {
		return opKwargs
	}
	if scenario.ValueOr(c.Task.MappedCount, -1) != len(list.Items) || c.mapIndex < 0 {
		py.UnknownValue.Raise()
	}
	return list.Items[c.mapIndex]
}

// getSensorDate returns the positional argument of execution_date_fn.
func (c *Context) getSensorDate(thread *py.Thread) py.Value {
	if c.run.LogicalDate.IsSet() {
		return c.GetVariable(thread, "logical_date")
	}
	return c.evalDagRunMember(thread, &py.Args{Name: "run_after"})
}

// selectKeywords returns the entries of the task context that parameters accept after positionalCount arguments.
func (e *environment) selectKeywords(
	thread *py.Thread, parameters []*syntax.Node, positionalCount int, isDateFunction bool,
) (keywords []py.Keyword) {
	// execution_date_fn also receives the whole context as `context`, and its date only by position.
	isOmitted := func(name string) bool {
		return isDateFunction && (name == "logical_date" || name == "execution_date")
	}
	for i, parameter := range parameters {
		name := parameter.Text
		isContext := isDateFunction && name == "context"
		switch {
		case parameter.Kind == syntax.DoubleStar:
			keywords = nil
			context := py.AsDict(e.GetContext(thread))
			for _, key := range context.ListKnownKeys() {
				keywords = append(keywords, py.Keyword{Name: py.AsStr(key), Value: context.Get(thread, key)})
			}
			if isDateFunction {
				keywords = append(keywords, py.Keyword{Name: "context", Value: context})
			}
			return slices.DeleteFunc(keywords, func(k py.Keyword) bool { return isOmitted(k.Name) })
		case isOmitted(name) || !isContext && !e.hasKey(thread, name):
		case i < positionalCount:
			py.Raise("function.reserved_parameter", "name", name)
		case isContext:
			keywords = append(keywords, py.Keyword{Name: name, Value: e.GetContext(thread)})
		default:
			keywords = append(keywords, py.Keyword{Name: name, Value: e.getKey(thread, name)})
		}
	}
	return keywords
}

var userFunctionClass = &py.Class{Name: "function", Members: "(...)"}

// loadUserFunctions is loadObject for user_defined_macros and user_defined_filters. It replaces each object that has
// scenario.FunctionMarker with a callable.
func (c *Context) loadUserFunctions(thread *py.Thread, text []byte) *py.Dict {
	object := loadObject(thread, text)
	for _, key := range object.ListKnownKeys() {
		entry, isDict := object.Get(thread, key).(*py.Dict)
		if !isDict || !entry.HasKey(thread, scenario.FunctionMarker) {
			continue
		}
		source, _ := entry.Get(thread, scenario.FunctionMarker).(string)
		c.hasUserFunctions = true
		object.Set(thread, key, &py.Instance{
			Type:     userFunctionClass,
			Dispatch: func(thread *py.Thread, a *py.Args) py.Value { return c.callUserFunction(thread, source, a) },
		})
	}
	return object
}

// callUserFunction calls a macro or a filter. Airflow loads its module once for all templates of a task, so the result
// of one that mutates its module or its defaults depends on the order of template_fields, and is unknown.
func (c *Context) callUserFunction(thread *py.Thread, source string, a *py.Args) py.Value {
	callee, _ := c.loadFunction(thread, source, &environment{Context: c})
	state := function.RecordState(thread, callee)
	result := py.Call(thread, callee, a.Values, a.Keywords)
	if state.HasChanged(thread) {
		py.Unknown{Reason: "template.unknown.macro_state"}.Raise()
	}
	return result
}
