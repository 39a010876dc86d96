package template

import (
	"encoding/json"

	"github.com/dagtime/dagtime/engine/internal/jinja"
	py "github.com/dagtime/dagtime/engine/internal/python"
	"github.com/dagtime/dagtime/engine/internal/python/syntax"
	"github.com/dagtime/dagtime/engine/scenario"
)

// loadObject converts a JSON object of a scenario, which may be empty or contain unknown markers, to a dict.
func loadObject(thread *py.Thread, text json.RawMessage) *py.Dict {
	if len(text) == 0 {
		return &py.Dict{}
	}
	dict, isDict := convertMarkers(thread, py.LoadJSON(thread, string(text))).(*py.Dict)
	if !isDict {
		return &py.Dict{Partial: true}
	}
	return dict
}

// convertMarkers replaces each object that has scenario.UnknownMarker with an unknown value or a partial dict.
func convertMarkers(thread *py.Thread, v py.Value) py.Value {
	switch v := v.(type) {
	case *py.List:
		for i, item := range v.Items {
			v.Items[i] = convertMarkers(thread, item)
		}
	case *py.Dict:
		converted := &py.Dict{Partial: v.HasKey(thread, scenario.UnknownMarker)}
		if converted.Partial && py.Len(thread, v) == 1 {
			return py.UnknownValue
		}
		for _, key := range py.ListItems(thread, v) {
			if key != scenario.UnknownMarker {
				converted.Set(thread, key, convertMarkers(thread, v.Get(thread, key)))
			}
		}
		return converted
	}
	return v
}

// Settings implements jinja.Context.
func (c *Context) Settings() *jinja.Settings { return c.settings }

// loadSettings reads the DAG's Jinja settings and macros once. It returns false if a setting is not simulated.
func (c *Context) loadSettings() bool {
	if c.settings != nil {
		return c.hasKnownSettings
	}
	dag := c.run.Version.DAG
	c.settings = &jinja.Settings{UndefinedClass: dag.TemplateUndefined, Native: dag.RenderTemplateAsNativeObj}
	c.macros = &py.Dict{}
	if dag.IsUnknown("template_undefined") {
		c.settings.UndefinedClass = scenario.UnknownMarker
	} else if dag.TemplateUndefined == "StrictUndefined" {
		c.settings.UndefinedClass = ""
	}
	thread := &c.settingsThread
	err := thread.Run(func() {
		if len(dag.UserDefinedMacros) > 0 {
			c.macros = c.loadUserFunctions(thread, dag.UserDefinedMacros)
		}
		if len(dag.UserDefinedFilters) > 0 {
			c.settings.Filters = c.loadUserFunctions(thread, dag.UserDefinedFilters)
		}
		if len(dag.JinjaEnvironmentKwargs) > 0 {
			applyEnvironmentKwargs(thread, c.settings, loadObject(thread, dag.JinjaEnvironmentKwargs))
		}
	})
	c.hasKnownSettings = err == nil
	return c.hasKnownSettings
}

// applyEnvironmentKwargs raises for an unknown value, and for an option that is not simulated.
func applyEnvironmentKwargs(thread *py.Thread, settings *jinja.Settings, kwargs *py.Dict) {
	for _, name := range py.ListItems(thread, kwargs) {
		value := kwargs.Get(thread, name)
		isSimulated := true
		switch name {
		case "trim_blocks":
			settings.TrimBlocks = py.IsTruthy(value)
		case "lstrip_blocks":
			settings.LStripBlocks = py.IsTruthy(value)
		case "keep_trailing_newline":
			settings.KeepTrailingNewline = py.IsTruthy(value)
		case "autoescape", "enable_async":
			isSimulated = !py.IsTruthy(value)
		case "newline_sequence":
			isSimulated = value == "\n"
		case "cache_size", "auto_reload", "bytecode_cache", "optimized", "loader":
		default:
			isSimulated = false
		}
		if !isSimulated {
			jinja.UnknownSettings.Raise()
		}
	}
}

// IsUserDefined reports whether name resolves to one of the DAG's user_defined_macros.
// Airflow's own variables take precedence over those.
func (c *Context) IsUserDefined(name string) (found bool) {
	c.loadSettings()
	for _, key := range c.macros.ListKnownKeys() {
		found = found || key == name
	}
	return found && c.release.context.FindMember(name) == nil
}

// findMacro returns the value of name in user_defined_macros, or nil.
func (c *Context) findMacro(thread *py.Thread, name string) py.Value {
	if !c.macros.HasKey(thread, name) {
		return nil
	}
	value := c.macros.Get(thread, name)
	if _, isUnknown := value.(py.Unknown); isUnknown {
		return py.Unknown{Reason: "template.unknown.user_macro"}
	}
	return value
}

// isLiteral reports whether ast.literal_eval accepts text.
func isLiteral(text string) bool {
	root, err := syntax.Parse(text, syntax.Python)
	accepted := err == nil
	if accepted {
		root.Walk(func(n *syntax.Node) bool {
			switch n.Kind {
			case syntax.Constant, syntax.Opaque, syntax.Unary:
			case syntax.List, syntax.Tuple, syntax.Set, syntax.Dict, syntax.Pair:
			default:
				accepted = false
			}
			return accepted
		})
	}
	return accepted
}
