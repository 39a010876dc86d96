package dagimport

import (
	"cmp"
	"math"
	"slices"
	"strings"

	py "github.com/dagtime/dagtime/engine/internal/python"
	pyfunction "github.com/dagtime/dagtime/engine/internal/python/function"
	"github.com/dagtime/dagtime/engine/internal/words"
)

// globals is the result of globals().
type globals struct {
	object
	module *module
}

// builtinNames contains the import paths of the functions that callBuiltin implements.
var builtinNames = words.NewSet(`dict print globals locals vars super getattr setattr hasattr isinstance issubclass exec
	callable type staticmethod classmethod property object range len str repr format int float bool abs round chr ord
	divmod list tuple set frozenset iter next sorted reversed enumerate zip map filter min max sum any all copy.copy
	copy.deepcopy textwrap.dedent json.loads typing.cast functools.partial functools.reduce functools.wraps
	functools.cache functools.lru_cache functools.cached_property itertools.product itertools.chain
	itertools.chain.from_iterable itertools.pairwise itertools.groupby itertools.zip_longest itertools.islice
	itertools.batched collections.OrderedDict collections.defaultdict collections.ChainMap collections.deque
	contextlib.contextmanager collections.namedtuple types.SimpleNamespace types.MappingProxyType
	dataclasses.dataclass dataclasses.field dataclasses.asdict dataclasses.replace attrs.define attrs.frozen
	attrs.field pydantic.Field enum.auto enum.member enum.unique
	operator.itemgetter operator.attrgetter math.ceil math.floor
	operator.add operator.iadd operator.concat operator.or_ operator.and_ operator.lshift operator.rshift
	abc.abstractmethod typing.final typing.override typing.overload typing_extensions.override
	airflow.utils.decorators.apply_defaults`)

func returnFirstArgument(c *call) value { return c.getArgument(0, "") }

// callBuiltin evaluates the built-in function name. Those that need known arguments are delegated to callCommonBuiltin
// and callSequenceBuiltin.
func (r *interpreter) callBuiltin(name string, c *call) value {
	first := c.getArgument(0, "")
	f, _ := first.(*function)
	switch name {
	case "print":
		return py.None
	case "globals", "locals", "vars":
		if m, isModule := first.(*module); isModule {
			return globals{module: m}
		} else if first == nil && (name == "globals" || r.frame.scope.Parent == nil) {
			return globals{module: r.getCurrentModule()}
		}
		if first == nil {
			return r.copyLocals(c.span)
		}
		return r.getAttribute(first, "__dict__", c.span)
	case "abstractmethod", "final", "override", "overload", "apply_defaults", "MappingProxyType", "member", "unique":
		return first
	case "ChainMap":
		maps := slices.Clone(c.values)
		slices.Reverse(maps)
		return r.mergeDicts(c.span, append([]value{c.unknownValues}, maps...)...)
	case "add", "iadd", "concat", "or_", "and_", "lshift", "rshift":
		return r.callOperatorFunction(name, c)
	case "itemgetter", "attrgetter":
		return r.newGetter(name, c)
	case "dict", "OrderedDict":
		return r.mergeDicts(c.span, first, r.buildKeywordDict(c))
	case "defaultdict":
		dict := r.mergeDicts(c.span, c.getArgument(1, ""), r.buildKeywordDict(c))
		r.defaultFactories[dict] = first
		return dict
	case "contextmanager":
		return &nativeFunction{
			name: name, captured: []value{first},
			call: func(arguments *call) value { return &contextManager{function: first, call: arguments} },
		}
	case "copy", "deepcopy":
		if name == "copy" {
			return r.mapContainer(first, c.span, func(item value) value { return item })
		}
		return r.deepCopy(first, c.span)
	case "next":
		if i, isIterator := first.(iterator); isIterator {
			return firstNonNil(i.takeNext(), c.getArgument(1, ""))
		}
	case "isinstance":
		return r.isInstance(first, c.getArgument(1, ""))
	case "cast":
		return c.getArgument(1, "val")
	case "partial":
		bound := *c
		bound.values = c.values[min(1, len(c.values)):]
		return r.newPartial(first, &bound)
	case "wraps":
		return &nativeFunction{call: func(c *call) value {
			if wrapper, ok := returnFirstArgument(c).(*function); ok && f != nil {
				wrapper.name = f.name
			}
			return returnFirstArgument(c)
		}}
	case "cache", "lru_cache", "staticmethod", "classmethod", "property", "cached_property":
		switch {
		case f == nil:
			if name == "lru_cache" && !isInterpreterObject(first) && !isUnknown(first) { // It has options.
				return r.resolvePath("functools.cache", c.span)
			}
			return first
		case !strings.HasSuffix(name, "cache"):
			f.binding = name
		default:
			f.results = &py.Dict{}
		}
		return f
	case "exec":
		r.markScopeUnknown(r.getCurrentModule().scope, r.newUnknownAt("dagfile.unknown.changed", c.span))
		return py.None
	case "super", "dataclass", "define", "frozen", "field", "Field", "auto", "asdict", "replace", "namedtuple",
		"SimpleNamespace", "type", "callable", "issubclass", "getattr", "setattr", "hasattr", "__setattr__":
		return r.callObjectBuiltin(name, c)
	case "len":
		if length := r.callSpecialMethod(first, "__len__", c.span); length != nil {
			return length
		} else if o, isInstance := first.(*instance); isInstance && o.base != nil {
			return r.callBuiltin(name, &call{values: []value{o.base}, span: c.span})
		} else if enum, isClass := first.(*class); isClass && enum.members != nil {
			return len(enum.members)
		}
	case "bool":
		isTrue, unknown := r.evalTruth(firstNonNil(first, false))
		return firstNonNil(unknown, isTrue)
	case "list", "tuple":
		if list, ok := first.(*py.List); ok && r.unknownItems[list] != nil {
			return r.newList(slices.Clone(list.Items), r.unknownItems[list])
		}
	}
	if unknown := r.findUnknown(c.listValues()...); unknown != nil && name != "map" {
		if name == "dedent" || name == "str" {
			return r.derivePartialText(unknown, c.values, func(values []value) value {
				return r.callCommonBuiltin(name, &call{values: values})
			})
		}
		return r.deriveUnknown(unknown)
	}
	return firstNonNil(r.callCommonBuiltin(name, c), r.callSequenceBuiltin(name, c))
}

// callOperatorFunction evaluates a binary function of module operator.
func (r *interpreter) callOperatorFunction(name string, c *call) value {
	if len(c.values) != 2 {
		return nil
	}
	if list, isList := c.values[0].(*py.List); isList && name == "iadd" {
		r.callListMethod(list, "extend", &call{values: c.values[1:], span: c.span})
		return list
	}
	operator := map[string]string{"or_": "|", "and_": "&", "lshift": "<<", "rshift": ">>"}[name]
	return r.applyBinaryOperator(cmp.Or(operator, "+"), c.values[0], c.values[1], c.span)
}

// newGetter evaluates operator.itemgetter or operator.attrgetter with one key.
func (r *interpreter) newGetter(name string, c *call) value {
	if len(c.values) != 1 {
		return nil
	}
	return &nativeFunction{name: name, captured: c.values, call: func(inner *call) value {
		owner := firstNonNil(inner.getArgument(0, ""), py.None)
		if name == "itemgetter" {
			return r.getItem(owner, c.values[0], inner.span)
		}
		return r.getAttribute(owner, py.AsStr(c.values[0]), inner.span)
	}}
}

// callCommonBuiltin evaluates dedent, ceil, floor or a function of pyfunction.Builtins. It returns nil for any other.
func (r *interpreter) callCommonBuiltin(name string, c *call) value {
	a := &py.Args{Values: c.values, Keywords: c.keywords}
	switch name {
	case "dedent":
		return dedent(a.Str(0))
	case "ceil":
		return py.Truncate(r.thread, math.Ceil(py.AsFloat(a.GetOr(0, py.None))))
	case "floor":
		return py.Truncate(r.thread, math.Floor(py.AsFloat(a.GetOr(0, py.None))))
	}
	return pyfunction.Builtins{Thread: r.thread, Host: builtinHost{r, c.span}}.Call(name, a)
}

func dedent(text string) string {
	lines, margin, hasMargin := strings.Split(text, "\n"), "", false
	for i, line := range lines {
		content := strings.TrimLeft(line, " \t")
		if content == "" {
			lines[i] = ""
			continue
		}
		if !hasMargin {
			margin, hasMargin = line[:len(line)-len(content)], true
		}
		for !strings.HasPrefix(line, margin) {
			margin = margin[:len(margin)-1]
		}
	}
	for i, line := range lines {
		lines[i] = strings.TrimPrefix(line, margin)
	}
	return strings.Join(lines, "\n")
}

// getBuiltinMethod returns object.__setattr__ or dict.fromkeys.
func (r *interpreter) getBuiltinMethod(name string) value {
	return &nativeFunction{call: func(c *call) value {
		if name == "fromkeys" {
			return r.callContainerMethod(&py.Dict{}, name, c)
		}
		return r.callBuiltin(name, c)
	}}
}
