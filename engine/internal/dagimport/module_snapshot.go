package dagimport

import (
	"maps"
	"slices"

	py "github.com/dagtime/dagtime/engine/internal/python"
	"github.com/dagtime/dagtime/engine/internal/python/dates"
	"github.com/dagtime/dagtime/engine/internal/python/syntax"
)

// snapshot contains the state of the objects that are reachable from a module's variables.
type snapshot struct {
	objects []savedObject
	// sideTables contains the entries for those objects.
	sideTables
}

// savedObject is a shallow copy of a mutable object.
type savedObject struct {
	isCurrent func(r *interpreter) bool
	restore   func()
}

func (s *snapshot) isCurrent(r *interpreter) bool {
	for _, saved := range s.objects {
		if !saved.isCurrent(r) {
			return false
		}
	}
	return true
}

func (s *snapshot) restore() {
	for _, saved := range s.objects {
		saved.restore()
	}
}

func (s *snapshot) addSideTables(r *interpreter) {
	maps.Copy(r.origins, s.origins)
	maps.Copy(r.unknownItems, s.unknownItems)
	maps.Copy(r.defaultFactories, s.defaultFactories)
	maps.Copy(r.slotSpans, s.slotSpans)
	for zone := range s.pytzZones {
		r.pytzZones[zone] = true
	}
}

func areIdentical(a, b []value) bool { return slices.EqualFunc(a, b, isIdentical) }

// snapshotBuilder traverses the objects of a module.
type snapshotBuilder struct {
	*interpreter
	result  *snapshot
	visited map[any]bool
	pending []value
}

// takeSnapshot returns nil if m refers to an object whose state cannot be saved.
func (r *interpreter) takeSnapshot(m *module) *snapshot {
	b := &snapshotBuilder{interpreter: r, result: &snapshot{sideTables: newSideTables()}, visited: map[any]bool{}}
	hasUnknownNames, importsDAG := m.hasUnknownNames, m.importsDAG
	b.addObject(
		func(*interpreter) bool { return m.hasUnknownNames == hasUnknownNames && m.importsDAG == importsDAG },
		func() { m.hasUnknownNames, m.importsDAG = hasUnknownNames, importsDAG },
	)
	b.saveScope(m.scope)
	for len(b.pending) > 0 {
		v := b.pending[len(b.pending)-1]
		b.pending = b.pending[:len(b.pending)-1]
		if !b.saveValue(v) {
			return nil
		}
	}
	return b.result
}

func (b *snapshotBuilder) addObject(isCurrent func(*interpreter) bool, restore func()) {
	b.result.objects = append(b.result.objects, savedObject{isCurrent, restore})
}

func (b *snapshotBuilder) enqueue(values ...value) { b.pending = append(b.pending, values...) }

func (b *snapshotBuilder) enqueueCall(c *call) {
	if c != nil {
		b.enqueue(c.listValues()...)
	}
}

// saveValue saves v and enqueues the values that it refers to. It returns false if it cannot save v.
func (b *snapshotBuilder) saveValue(v value) bool {
	key := v
	switch v := v.(type) {
	case nil, py.NoneType, bool, int, float64, string:
		return true
	case py.Tuple:
		if len(v) == 0 {
			return true
		}
		key = [2]any{&v[0], len(v)}
	}
	if b.visited[key] {
		return true
	}
	b.visited[key] = true
	switch v := v.(type) {
	case py.Tuple:
		b.enqueue(v...)
	case *py.List:
		b.saveList(v)
	case *py.Dict:
		b.saveDict(v)
	case *py.Scope:
		if b.modulesByScope[v] == nil { // The scope of a module is in that module's snapshot.
			b.saveScope(v)
		}
	case py.Unknown:
		if o := b.origins[v.Reason]; o != nil {
			b.result.origins[v.Reason] = o
			b.enqueue(o.defaultValue, o.wallTime, py.Tuple(o.operands))
		}
	case *py.Derived:
		b.enqueue(v.Base)
	case *mixinEnumMember:
		b.enqueue(v.self)
	case *py.View:
		return py.GetTypeName(v) == "range"
	case *dates.DateTime:
		if v.TZ != nil {
			b.enqueue(v.TZ)
		}
	case *dates.Timezone:
		if b.pytzZones[v] {
			b.result.pytzZones[v] = true
		}
	case iterator:
		return v.isExhausted()
	case interface{ isImmutable() }:
	default:
		return !isInterpreterObject(v) && !isLibraryObject(v) || b.saveInterpreterObject(v)
	}
	return true
}

func isLibraryObject(v value) bool {
	_, ok := v.(libraryObject)
	return ok
}

func (b *snapshotBuilder) saveInterpreterObject(v value) bool {
	switch v := v.(type) {
	case *module, *assets:
	case *function:
		saved := *v
		b.addObject(
			func(*interpreter) bool {
				return v.name == saved.name && v.binding == saved.binding && v.results == saved.results &&
					isIdentical(v.setter, saved.setter)
			},
			func() {
				v.name, v.binding, v.results, v.setter = saved.name, saved.binding, saved.results, saved.setter
			},
		)
		b.enqueue(v.scope, v.setter, py.Tuple(v.defaults))
		if v.results != nil {
			b.enqueue(v.results)
		}
		if v.class != nil {
			b.enqueue(v.class)
		}
	case *class:
		isRecord := v.isRecord
		b.addObject(func(*interpreter) bool { return v.isRecord == isRecord }, func() { v.isRecord = isRecord })
		b.enqueue(v.attributes, v.externalBase, py.Tuple(v.members))
		for _, parent := range v.parents {
			b.enqueue(parent)
		}
	case *instance:
		base := v.base
		b.addObject(func(*interpreter) bool { return isIdentical(v.base, base) }, func() { v.base = base })
		b.enqueue(v.class, v.attributes, base)
	case *nativeFunction:
		b.enqueue(v.wrapped, py.Tuple(v.captured))
		b.enqueueCall(v.boundArguments)
		return v.name != "" || v.wrapped != nil // Any other may have captured a value that is not listed.
	case *taskFactory:
		b.enqueue(v.function, v.failsDagRun)
		b.enqueueCall(v.options)
		b.enqueueCall(v.partial)
		return v.operatorType.subclass == nil
	case *dagFactory:
		b.enqueue(v.function)
		b.enqueueCall(v.options)
	case *timetable:
		b.enqueueCall(v.call)
	case *param:
		b.enqueue(v.defaultValue, v.schema)
	case *fieldOptions:
		b.enqueueCall(v.call)
	default:
		return false
	}
	return true
}

func (b *snapshotBuilder) saveScope(scope *py.Scope) {
	variables := maps.Clone(scope.Variables)
	b.addObject(
		func(*interpreter) bool { return maps.EqualFunc(scope.Variables, variables, isIdentical) },
		func() { scope.Variables = maps.Clone(variables) },
	)
	for _, v := range variables {
		b.enqueue(v)
	}
	if scope.Parent != nil {
		b.enqueue(scope.Parent)
	}
}

// saveUnknownItems returns the entry of unknownItems for container, or nil.
func (b *snapshotBuilder) saveUnknownItems(container value) value {
	unknown := b.unknownItems[container]
	if unknown != nil {
		b.result.unknownItems[container] = unknown
		b.enqueue(unknown)
	}
	return unknown
}

func (b *snapshotBuilder) saveList(list *py.List) {
	items, unknown := slices.Clone(list.Items), b.saveUnknownItems(list)
	b.addObject(
		func(r *interpreter) bool { return r.unknownItems[list] == unknown && areIdentical(list.Items, items) },
		func() { list.Items = slices.Clone(items) },
	)
	b.enqueue(items...)
}

func (b *snapshotBuilder) saveDict(dict *py.Dict) {
	keys, values, unknown := slices.Clone(dict.ListKnownKeys()), slices.Clone(dict.ListKnownValues()),
		b.saveUnknownItems(dict)
	b.addObject(
		func(r *interpreter) bool {
			return r.unknownItems[dict] == unknown && areIdentical(dict.ListKnownKeys(), keys) &&
				areIdentical(dict.ListKnownValues(), values)
		},
		func() {
			*dict = py.Dict{}
			for i, key := range keys {
				dict.Set(&py.Thread{}, key, values[i])
			}
		},
	)
	for _, key := range keys {
		if name, _ := key.(string); isSetting[name] {
			entry := slot{dict: dict, name: name}
			if span := b.slotSpans[entry]; span != (syntax.Span{}) {
				b.result.slotSpans[entry] = span
			}
		}
	}
	if factory := b.defaultFactories[dict]; factory != nil {
		b.result.defaultFactories[dict] = factory
		b.enqueue(factory)
	}
	b.enqueue(py.Tuple(keys), py.Tuple(values))
}
