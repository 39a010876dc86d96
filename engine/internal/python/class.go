package python

import (
	"strings"
	"sync"
)

// Class lists the public attributes of a type. The list must be complete, because accessing an unlisted name is an
// error. A Class must not be modified after its first use, and is safe for concurrent use.
type Class struct {
	Name string
	Base *Class
	// Members lists the implemented members, separated by whitespace:
	//
	//	year                 a property
	//	at(hour,minute?)     a method; ? marks an optional parameter
	//	zfill(/width)        a method with positional-only parameters
	//	format(...)          a variadic method
	//	(days?)              the signature of __call__
	Members string
	// Unimplemented lists the members that exist in Python but evaluate to NotImplemented.
	Unimplemented string

	// The index is built on first use, because most classes are never used. It is immutable afterwards.
	indexOnce sync.Once
	members   []*Member
	byName    map[string]*Member
}

// Member is a property or a method of a Class.
type Member struct {
	Name       string
	IsMethod   bool
	Parameters []string
	// IsUnimplemented is set for a member listed in Class.Unimplemented.
	IsUnimplemented bool

	index, requiredCount         int
	isPositionalOnly, isVariadic bool
	// noArguments is shared by all calls without arguments, to avoid an allocation.
	noArguments Args
}

func (c *Class) buildIndex() {
	c.byName = map[string]*Member{}
	for i, text := range strings.Fields(c.Members) {
		m := parseMember(text)
		m.index = i
		c.addMember(m)
	}
	for name := range strings.FieldsSeq(c.Unimplemented) {
		c.addMember(&Member{Name: name, IsUnimplemented: true})
	}
	if c.Base != nil {
		for _, m := range c.Base.ListMembers() {
			c.addMember(m)
		}
	}
}

func (c *Class) addMember(m *Member) {
	if c.byName[m.Name] == nil {
		c.members, c.byName[m.Name] = append(c.members, m), m
	}
}

func parseMember(text string) *Member {
	m := &Member{}
	m.Name, text, m.IsMethod = strings.Cut(strings.TrimSuffix(text, ")"), "(")
	text, m.isPositionalOnly = strings.CutPrefix(text, "/")
	m.isVariadic = text == "..."
	if !m.isVariadic && text != "" {
		m.Parameters = strings.Split(strings.ReplaceAll(text, "?", ""), ",")
		m.requiredCount = len(m.Parameters) - strings.Count(text, "?")
	}
	m.noArguments = Args{Name: m.Name}
	return m
}

// ListMembers returns the members of c, followed by the inherited ones.
func (c *Class) ListMembers() []*Member {
	c.indexOnce.Do(c.buildIndex)
	return c.members
}

// FindMember returns the member called name, or nil.
func (c *Class) FindMember(name string) *Member {
	c.ListMembers()
	return c.byName[name]
}

// ListNames returns the names of all members.
func (c *Class) ListNames() []string {
	var names []string
	for _, m := range c.ListMembers() {
		names = append(names, m.Name)
	}
	return names
}

var (
	noneClass = &Class{Name: "NoneType"}
	intClass  = &Class{
		Name: "int", Members: "real imag numerator denominator conjugate() bit_length() is_integer()",
		Unimplemented: "as_integer_ratio bit_count from_bytes to_bytes",
	}
	boolClass  = &Class{Name: "bool", Base: intClass}
	floatClass = &Class{
		Name:          "float",
		Members:       "real imag conjugate() is_integer()",
		Unimplemented: "as_integer_ratio fromhex hex",
	}
	methodClass = &Class{Name: "method", Members: "(...)"}
)

// GetClass returns type(v). It raises for an Unknown or an Undefined, so those never cause a type error.
func GetClass(v Value) *Class {
	switch v := v.(type) {
	case Object:
		return v.Class()
	case string:
		return strClass
	case int:
		return intClass
	case bool:
		return boolClass
	case float64:
		return floatClass
	case Tuple:
		return tupleClass
	case *List:
		return listClass
	case *Dict:
		return dictClass
	}
	RequireKnown(v)
	return noneClass
}

// GetTypeName returns the class name of Unwrap(v).
func GetTypeName(v Value) string { return GetClass(Unwrap(v)).Name }
