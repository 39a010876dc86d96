package jinja

import (
	py "github.com/dagtime/dagtime/engine/internal/python"
	"github.com/dagtime/dagtime/engine/internal/python/syntax"
)

// Whitespace contains the options of jinja2.Environment that change parsing.
type Whitespace struct{ TrimBlocks, LStripBlocks, KeepTrailingNewline bool }

// Settings is a DAG's Jinja environment. The zero value is Airflow's default.
type Settings struct {
	Whitespace
	// UndefinedClass is the class name in template_undefined. It is empty for StrictUndefined.
	UndefinedClass string
	// Filters contains user_defined_filters, or is nil.
	Filters *py.Dict
	// Native is render_template_as_native_obj.
	Native bool
}

// UnknownSettings replaces output that depends on a Jinja setting that is not simulated.
var UnknownSettings = py.Unknown{Reason: "template.unknown.settings"}

func (s *Settings) hasFilter(thread *py.Thread, name py.Value) bool {
	_, isString := name.(string)
	return isString && s.Filters != nil && s.Filters.Get(thread, name) != nil
}

// CheckFunctions returns the compilation error for the first filter or test that neither Jinja nor settings defines.
func (t *Template) CheckFunctions(settings *Settings) *py.Error {
	thread := &py.Thread{}
	return thread.Run(func() {
		for _, n := range t.missingFunctions {
			if n.Kind == syntax.Test || !settings.hasFilter(thread, n.Text) {
				panic(newMissingFunctionError(getFunctionTable(n.Kind), n.Text, n.TextSpan))
			}
		}
	})
}

// isStrict reports whether using a StrictUndefined is certain to raise in Airflow too.
// A native template of one node returns its value without using it.
func (r *renderer) isStrict() bool {
	return r.settings.UndefinedClass == "" && (!r.settings.Native || len(r.template.body) > 1)
}

// newUndefined returns an instance of the DAG's undefined class for the missing name, attribute or item n.
func (r *renderer) newUndefined(n *syntax.Node, buildError func() *py.Error) *py.Undefined {
	undefined := &py.Undefined{BuildError: buildError}
	switch r.settings.UndefinedClass {
	case "Undefined":
		undefined.Lenient = true
	case "ChainableUndefined":
		undefined.Lenient, undefined.Chainable = true, true
	case "DebugUndefined":
		undefined.Lenient, undefined.DebugText = true, UnknownSettings
		if n.Kind == syntax.Name {
			undefined.DebugText = "{{ " + n.Text + " }}"
		}
	}
	return undefined
}
