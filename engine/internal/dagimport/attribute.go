package dagimport

import (
	py "github.com/dagtime/dagtime/engine/internal/python"
	"github.com/dagtime/dagtime/engine/internal/python/syntax"
)

func (r *interpreter) getAttribute(owner value, name string, span syntax.Span) value {
	var found value
	switch o := owner.(type) {
	case py.Unknown:
		if path := r.getOrigin(o).path; name == "__init__" && getRootName(path) == "airflow" {
			return r.newBaseInitializer()
		} else if name == "__name__" && getRootName(path) == "airflow" && isClassName(getLastName(path)) {
			return getLastName(path)
		} else if path != "" {
			return r.resolvePath(path+"."+name, span)
		}
		return r.deriveUnknown(o)
	case *instance, *class, *super:
		found = r.getMember(owner, name, span)
	case *module:
		if name == "__dict__" {
			return globals{module: o}
		}
		found = r.getModuleAttribute(o, name, span)
	case libraryObject:
		found = o.getAttribute(r, name, span)
	case *function:
		switch name {
		case "__name__":
			return o.name
		case "setter":
			return &nativeFunction{call: func(c *call) value { o.setter = c.getArgument(0, ""); return o }}
		}
	case *nativeFunction:
		if name == "__name__" && o.name != "" {
			return o.name
		} else if o.name == "object" && name == "__setattr__" || o.name == "dict" && name == "fromkeys" {
			return r.getBuiltinMethod(name)
		}
	case *dag:
		found = r.getDAGAttribute(o, name, span)
	case *taskFactory:
		found = r.getFactoryAttribute(o, name)
	case *task, *xcom, *group, *label:
		found = r.getNodeAttribute(owner, name, span)
	case *assets:
		found = o.getAttribute(name)
	case *py.Dict, *py.List, globals:
		return &nativeFunction{call: func(c *call) value { return r.callContainerMethod(owner, name, c) }}
	default:
		if module, ok := owner.(*py.Instance); ok && module.Type.Name == "pendulum" && pendulumExtras[name] {
			return r.resolvePath("pendulum."+name, span)
		}
		if method := r.findPytzMethod(owner, name); method != nil {
			return method
		}
		return r.tryCompute(span, func() value {
			if v := py.GetAttribute(r.thread, owner, name); v != nil {
				return v
			}
			panic(py.NewAttributeError(r.thread, owner, name))
		})
	}
	if found == nil {
		return r.newUnknownAt("dagfile.unknown.not_computed", span)
	}
	return found
}

// getItem evaluates `owner[key]`.
func (r *interpreter) getItem(owner, key value, span syntax.Span) value {
	name, _ := key.(string)
	switch o := owner.(type) {
	case py.Unknown:
		if r.getOrigin(o).path == "os.environ" {
			return r.readEnvironmentItem(key, span)
		}
		if m := r.findLoadedModule(name); m != nil && r.getOrigin(o).path == "sys.modules" {
			r.markUncacheable()
			return m
		}
		return r.deriveUnknown(o)
	case *patternMatch:
		return r.tryCompute(span, func() value { return o.getGroup(key, py.None) })
	case subscriptableObject:
		return o.getItem(r, key, span)
	case *xcom:
		return &xcom{tasks: o.tasks}
	case globals:
		return firstNonNil(o.module.scope.Variables[name], r.newUnknownAt("dagfile.unknown.not_computed", span))
	case *class:
		if o.members == nil { // A type parameter.
			return o
		}
		return firstNonNil(r.findUnknown(key), r.getAttribute(o, name, span))
	case *instance:
		if v := r.callSpecialMethod(o, "__getitem__", span, key); v != nil {
			return v
		} else if o.base != nil {
			return r.getItem(o.base, key, span)
		}
	case *py.Dict:
		return r.tryCompute(span, func() value {
			if v := r.lookupEntry(o, key); v != nil {
				return v
			} else if factory := r.defaultFactories[o]; factory != nil {
				v = r.callValue(factory, &call{span: span})
				o.Set(r.thread, key, v)
				return v
			}
			panic(py.NewItemError(r.thread, o, key))
		})
	}
	return firstNonNil(r.findUnknown(owner), r.tryCompute(span, func() value {
		if v := py.GetItem(r.thread, owner, key); v != nil {
			return v
		}
		panic(py.NewItemError(r.thread, owner, key))
	}))
}
