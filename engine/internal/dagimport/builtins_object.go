package dagimport

import (
	"maps"
	"slices"
	"strings"

	py "github.com/dagtime/dagtime/engine/internal/python"
	"github.com/dagtime/dagtime/engine/internal/python/syntax"
	"github.com/dagtime/dagtime/engine/internal/words"
)

// callObjectBuiltin evaluates a function that creates or inspects classes and instances. It returns nil if the result
// is unknown.
func (r *interpreter) callObjectBuiltin(name string, c *call) value {
	first := c.getArgument(0, "")
	self, isInstance := first.(*instance)
	switch name {
	case "super":
		return r.newSuper()
	case "dataclass", "define", "frozen":
		if record, ok := first.(*class); ok {
			record.isRecord = true
			record.attributes.Set(dataclassMarker, true)
			return record
		}
		return &nativeFunction{call: func(c *call) value { return r.callObjectBuiltin(name, c) }}
	case "field", "Field":
		return &fieldOptions{call: c}
	case "auto":
		return autoValue{}
	case "asdict":
		if isInstance && self.class.isRecord {
			return r.convertRecordToDict(self, true, c.span)
		}
	case "replace":
		if isInstance && self.class.isRecord {
			return r.replaceFields(self, c)
		}
	case "namedtuple":
		return r.newNamedTuple(c)
	case "SimpleNamespace":
		var names []string
		for _, keyword := range c.keywords {
			names = append(names, keyword.Name)
		}
		return r.instantiateClass(r.newRecordClass(names), c)
	case "type":
		return r.findType(c)
	case "callable":
		return r.isCallable(first)
	case "issubclass":
		subclass, isClass := first.(*class)
		if base, bothClasses := c.getArgument(1, "").(*class); isClass && bothClasses {
			return subclass.isSubclassOf(base)
		}
	default:
		return r.callAttributeBuiltin(name, c)
	}
	return nil
}

func (r *interpreter) newSuper() value {
	f := r.frame.function
	if f == nil || f.class == nil || len(f.parameters) == 0 {
		return nil
	}
	switch self := r.frame.scope.Get(f.parameters[0].Text).(type) {
	case *instance:
		return &super{class: f.class, owner: self.class, self: self}
	case *class:
		return &super{class: f.class, owner: self}
	}
	return nil
}

func (r *interpreter) findType(c *call) value {
	if len(c.values) != 1 {
		return nil
	}
	switch v := c.values[0].(type) {
	case *instance:
		return v.class
	case string, int, bool, float64, py.Tuple, *py.List, *py.Dict:
		return r.resolvePath(py.GetTypeName(v), c.span)
	}
	return r.findUnknown(c.values...)
}

func (r *interpreter) isCallable(v value) value {
	switch v.(type) {
	case *function, *nativeFunction, *class, *taskFactory, *dagFactory:
		return true
	case py.NoneType, string, int, bool, float64, py.Tuple, *py.List, *py.Dict:
		return false
	}
	return r.findUnknown(v)
}

// callAttributeBuiltin evaluates getattr, hasattr or setattr.
func (r *interpreter) callAttributeBuiltin(builtin string, c *call) value {
	owner := c.getArgument(0, "")
	name, isKnown := toPlainValue(c.getArgument(1, "")).(string)
	switch {
	case builtin == "setattr" || builtin == "__setattr__":
		if m, isModule := owner.(*module); isModule {
			r.setItem(globals{module: m}, c.getArgument(1, ""), c.getArgument(2, ""), c.span)
		} else if isKnown {
			r.setAttribute(owner, name, c.getArgument(2, ""), c.span)
		} else {
			r.markUnknown(owner, r.newUnknownAt("dagfile.unknown.changed", c.span))
		}
		return py.None
	case !isKnown || owner == nil:
		return r.findUnknown(c.values...)
	}
	switch exists := r.hasAttribute(owner, name, c.span); {
	case builtin == "hasattr":
		return exists
	case exists == value(false):
		return c.getArgument(2, "")
	}
	return r.getAttribute(owner, name, c.span)
}

// hasAttribute returns a bool, an unknown value or nil.
func (r *interpreter) hasAttribute(owner value, name string, span syntax.Span) value {
	var isFound bool
	isComplete := !strings.HasPrefix(name, "_")
	switch o := owner.(type) {
	case py.Unknown:
		return r.deriveUnknown(o)
	case *module:
		isFound = o.scope.Variables[name] != nil
		isComplete = isComplete && !o.hasUnknownNames && o.directories == nil && o.scope.Get("__getattr__") == nil
	case *class:
		isFound = o.findAttribute(name) != nil
		isComplete = isComplete && o.hasOnlyKnownAttributes()
	case *instance:
		v := firstNonNil(o.attributes.Variables[name], o.class.findAttribute(name))
		isFound, isComplete = v != nil, !strings.HasPrefix(name, "__") && o.class.hasOnlyKnownAttributes()
		if !isFound && o.base != nil {
			return r.hasAttribute(o.base, name, span)
		}
	case *dag:
		isFound = words.Contains("dag_id doc_md catchup tags params default_args tasks start_date end_date", name)
		isComplete = false
	case *task:
		isFound, isComplete = words.Contains("task_id dag", name) || o.getArgument(r.thread, name) != nil, false
	case py.NoneType, string, int, bool, py.Tuple, *py.Dict:
		isFound = py.GetAttribute(r.thread, o, name) != nil
	default:
		return nil
	}
	if isFound || isComplete {
		return isFound
	}
	return nil
}

func (c *class) hasOnlyKnownAttributes() bool {
	return c.externalBase == nil && c.findAttribute("__getattr__") == nil && !c.derivesFrom(pydanticModel)
}

// copyLocals evaluates locals() in a function.
func (r *interpreter) copyLocals(span syntax.Span) value {
	variables := r.frame.scope.Variables
	return r.buildDict(func(dict *py.Dict) {
		for _, name := range slices.Sorted(maps.Keys(variables)) {
			if variables[name] != nil {
				r.setItem(dict, name, variables[name], span)
			}
		}
	})
}
