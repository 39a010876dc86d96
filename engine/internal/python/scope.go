package python

import (
	"strings"

	"github.com/dagtime/dagtime/engine/internal/python/syntax"
)

// Scope contains variables and inherits those of Parent. A nil Scope is empty.
type Scope struct {
	Parent    *Scope
	Variables map[string]Value
}

// Get returns the value of the variable name, or nil if it is undefined.
func (s *Scope) Get(name string) Value {
	for ; s != nil; s = s.Parent {
		if v := s.Variables[name]; v != nil {
			return v
		}
	}
	return nil
}

// Set assigns v to the variable name in s.
func (s *Scope) Set(name string, v Value) {
	if s.Variables == nil {
		s.Variables = map[string]Value{}
	}
	s.Variables[name] = v
}

// Assign binds v to target, which is a Name, or a Tuple or List of targets. It ignores other node kinds.
func (s *Scope) Assign(thread *Thread, target *syntax.Node, v Value) {
	switch target.Kind {
	case syntax.Name:
		s.Set(target.Text, v)
	case syntax.Tuple, syntax.List:
		_, unknown := v.(Unknown)
		var items []Value
		if !unknown {
			items = Unpack(thread, v, len(target.Children))
		}
		for i, child := range target.Children {
			if !unknown {
				v = items[i]
			}
			s.Assign(thread, child, v)
		}
	default:
	}
}

func isChainable(v Value) bool {
	undefined, ok := v.(*Undefined)
	return ok && undefined.Chainable
}

// GetAttributeOrItem evaluates Jinja's v.name: the attribute, otherwise the item, otherwise nil.
func GetAttributeOrItem(thread *Thread, v Value, name string) Value {
	if isChainable(v) {
		return v
	}
	if found := GetAttribute(thread, v, name); found != nil {
		return found
	}
	if found := GetItem(thread, v, name); found != nil {
		return found
	}
	// Airflow's sandbox rejects names with two leading underscores but allows one. No Class lists such names.
	if _, isObject := v.(Object); isObject && strings.HasPrefix(name, "_") && !strings.HasPrefix(name, "__") {
		return NotImplemented
	}
	return nil
}

// GetItemOrAttribute evaluates Jinja's v[key]: the item, otherwise the attribute, otherwise nil.
func GetItemOrAttribute(thread *Thread, v, key Value) Value {
	if isChainable(v) {
		return v
	}
	found := GetItem(thread, v, key)
	if name, ok := key.(string); ok && found == nil {
		return GetAttributeOrItem(thread, v, name)
	}
	return found
}
