package dagimport

import (
	"strings"

	py "github.com/dagtime/dagtime/engine/internal/python"
	"github.com/dagtime/dagtime/engine/internal/python/syntax"
)

var enumClass = &py.Class{Name: "Enum", Members: "name value"}

// autoValue is the result of enum.auto().
type autoValue struct{ object }

// buildEnumMembers replaces the attributes of c with enum members.
func (r *interpreter) buildEnumMembers(c *class, span syntax.Span) {
	formatsAsValue := c.derivesFrom("StrEnum") || c.derivesFrom("IntEnum")
	hasMixin, lastNumber := formatsAsValue || c.derivesFrom("str") || c.derivesFrom("int"), 0
	for _, name := range c.attributeNames {
		v := c.attributes.Variables[name]
		if _, isMethod := v.(*function); isMethod || strings.HasPrefix(name, "_") {
			continue
		}
		switch _, isAuto := v.(autoValue); {
		case !isAuto:
		case c.findAttribute("_generate_next_value_") != nil, c.derivesFrom("str"):
			v = r.newUnknownAt("dagfile.unknown.not_computed", span)
		case c.derivesFrom("StrEnum"):
			v = strings.ToLower(name)
		default:
			v = lastNumber + 1
		}
		lastNumber, _ = v.(int)
		self := &instance{class: c, attributes: &py.Scope{Variables: map[string]value{"name": name, "value": v}}}
		var member value = self
		if hasMixin {
			member = r.tryCompute(span, func() value {
				if formatsAsValue && !c.hasMethods() {
					return py.NewEnumMember(r.thread, enumClass, name, v)
				}
				return &mixinEnumMember{py.NewEnumMember(r.thread, enumClass, name, v), self, formatsAsValue}
			})
		} else if initialize := c.findAttribute("__init__"); initialize != nil {
			arguments, _ := asSequence(r.thread, v)
			r.callValue(initialize, &call{values: append([]value{self}, arguments...), span: span})
		}
		c.attributes.Set(name, member)
		c.members = append(c.members, member)
	}
}

func (c *class) hasMethods() bool {
	for _, v := range c.attributes.Variables {
		if _, isMethod := v.(*function); isMethod {
			return true
		}
	}
	return len(c.parents) > 0
}

// findEnumMember evaluates `Class(value)`.
func (r *interpreter) findEnumMember(c *class, arguments *call) value {
	for _, member := range c.members {
		if r.tryCompute(arguments.span, func() value {
			return py.Equal(
				r.thread, r.getAttribute(member, "value", arguments.span), arguments.getArgument(0, "value"),
			)
		}) == value(true) {
			return member
		}
	}
	return firstNonNil(
		r.findUnknown(arguments.values...), r.newUnknownAt("dagfile.unknown.not_computed", arguments.span),
	)
}

// mixinEnumMember is a member of a `class X(str, Enum)`. It compares equal to its value.
type mixinEnumMember struct {
	member *py.Derived
	// self has the member's attributes and methods.
	self *instance
	// formatsAsValue is set for StrEnum and IntEnum. For other classes, the format depends on the Python version.
	formatsAsValue bool
}

func (m *mixinEnumMember) Class() *py.Class { return enumClass }
func (m *mixinEnumMember) EvalMember(thread *py.Thread, a *py.Args) value {
	return m.member.EvalMember(thread, a)
}

// Compare implements py.Ordered.
func (m *mixinEnumMember) Compare(thread *py.Thread, other value, _ bool) (int, bool) {
	return 0, py.Equal(thread, toPlainValue(m), toPlainValue(other))
}

// HashKey implements py.Ordered.
func (m *mixinEnumMember) HashKey(*py.Thread) any { return m.member.Base }

// FormatText implements py.Printer.
func (m *mixinEnumMember) FormatText(thread *py.Thread, repr bool) string {
	switch {
	case m.self.class.findAttribute("__str__") != nil:
		return m.self.FormatText(thread, repr)
	case repr || !m.formatsAsValue:
		py.NotImplemented.Raise()
	}
	return py.Str(thread, m.member)
}

// getAttribute implements libraryObject.
func (m *mixinEnumMember) getAttribute(r *interpreter, name string, span syntax.Span) value {
	return firstNonNil(r.getInstanceAttribute(m.self, name, span), py.GetAttribute(r.thread, m.member.Base, name))
}
