package dagimport

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	py "github.com/dagtime/dagtime/engine/internal/python"
	"github.com/dagtime/dagtime/engine/internal/python/syntax"
	"github.com/dagtime/dagtime/engine/internal/words"
)

// class is a class defined in the project: a namespace, a record, an enum, or a subclass of an operator or of DAG.
type class struct {
	object
	// interpreter executes the special methods that package python calls, such as __str__.
	interpreter *interpreter
	name        string
	attributes  *py.Scope
	// parents are the base classes defined in the project, in lookup order. externalBase is an imported base class.
	parents      []*class
	externalBase value
	// libraryBases are the names of the built-in and standard library classes that it derives from, such as "Enum".
	libraryBases []string
	// attributeNames lists the names assigned in the class body, and fields lists the annotated ones.
	attributeNames []string
	fields         []field
	isRecord       bool
	// members is nil unless the class is an enum.
	members []value
}

// instance is an instance of a class. base is the task, DAG, tuple or dict that its base class constructed, or nil.
type instance struct {
	object
	class      *class
	attributes *py.Scope
	base       value
	// span is the call that constructed it.
	span syntax.Span
}

// super is the result of super() in a method of class. self is nil in a class method, which owner receives.
type super struct {
	object
	class, owner *class
	self         *instance
}

// unwrapInstance returns the base of v if v is an instance that has one, or else v.
func unwrapInstance(v value) value {
	if o, ok := v.(*instance); ok && o.base != nil {
		return o.base
	}
	return v
}

func (r *interpreter) newClass(s *syntax.Statement) *class {
	c := &class{interpreter: r, name: s.Name, attributes: &py.Scope{Parent: r.frame.scope}}
	for _, n := range s.Values {
		if n.Kind == syntax.Item { // Generic[T] and Base[T] derive from their unsubscripted class.
			n = n.Children[0]
		}
		for _, base := range r.evalArguments([]*syntax.Node{n}, s.Span()).values {
			r.addBaseClass(c, base)
		}
	}
	outer := r.frame
	r.frame = &frame{scope: c.attributes, class: c}
	defer func() { r.frame = outer }()
	r.ExecBlock(s.Body)
	c.isRecord = c.isRecord || c.derivesFrom("NamedTuple")
	if slices.ContainsFunc(c.libraryBases, func(name string) bool { return strings.HasSuffix(name, "Enum") }) {
		r.buildEnumMembers(c, s.Span())
	}
	return c
}

func (r *interpreter) addBaseClass(c *class, base value) {
	o := r.getOrigin(base)
	switch base := base.(type) {
	case *class:
		r.thread.AddSteps(len(c.parents)*len(base.parents) + len(base.parents) + len(base.fields))
		// A shared ancestor comes after all of its subclasses.
		c.parents = slices.DeleteFunc(c.parents, func(parent *class) bool {
			return parent == base || slices.Contains(base.parents, parent)
		})
		c.parents = slices.Concat(c.parents, []*class{base}, base.parents)
		c.fields, c.isRecord = slices.Concat(base.fields, c.fields), c.isRecord || base.isRecord
		for _, name := range base.libraryBases {
			if !c.derivesFrom(name) {
				c.libraryBases = append(c.libraryBases, name)
			}
		}
		c.externalBase = firstNonNil(c.externalBase, base.externalBase)
	case *nativeFunction:
		c.libraryBases = append(c.libraryBases, base.name)
		if !words.Contains("object dict str int", base.name) {
			c.externalBase = firstNonNil(c.externalBase, r.newPureUnknown(r.currentSpan))
		}
	default:
		switch {
		case o == nil:
			c.externalBase = firstNonNil(c.externalBase, base)
		case words.Contains("typing typing_extensions enum abc", getRootName(o.path)), o.path == "pydantic.BaseModel":
			c.libraryBases = append(c.libraryBases, getLastName(o.path))
		case getRootName(o.path) != "airflow" || !strings.HasSuffix(strings.ToLower(o.path), "mixin"):
			c.externalBase = firstNonNil(c.externalBase, base)
		}
	}
}

func (c *class) derivesFrom(libraryBase string) bool {
	return slices.Contains(c.libraryBases, libraryBase)
}

// toPlainValue returns the underlying value of an enum member or an instance, or else v.
func toPlainValue(v value) value {
	if m, ok := v.(*mixinEnumMember); ok {
		return m.member.Base
	}
	return py.Unwrap(unwrapInstance(v))
}

func findInheritedAttribute(classes []*class, name string) value {
	for _, c := range classes {
		if v := c.attributes.Variables[name]; v != nil {
			return v
		}
	}
	return nil
}

func (c *class) findAttribute(name string) value {
	return firstNonNil(c.attributes.Variables[name], findInheritedAttribute(c.parents, name))
}

// getMember returns an attribute of a class, an instance or super(), or nil if it is absent or unknown.
func (r *interpreter) getMember(owner value, name string, span syntax.Span) value {
	switch o := owner.(type) {
	case *class:
		return r.getClassAttribute(o, name, span)
	case *super:
		return r.getSuperAttribute(o, name, span)
	case *instance:
		return r.getInstanceAttribute(o, name, span)
	}
	return nil
}

func (r *interpreter) getClassAttribute(c *class, name string, span syntax.Span) value {
	switch found := c.findAttribute(name); {
	case found != nil:
		return r.bindMethod(found, nil, c, span)
	case name == "__name__":
		return c.name
	case name == "__module__" && c.attributes.Parent != nil:
		return r.findModule(c.attributes).scope.Variables["__name__"]
	case name == "partial" && c.externalBase != nil:
		return r.newOperatorPartial(c.name, nil, r.findMappedSubclassType(c))
	case name == "__init__":
		return r.newBaseInitializer()
	case c.derivesFrom(pydanticModel) && words.Contains("model_validate parse_obj", name):
		return &nativeFunction{call: func(arguments *call) value {
			return r.convertToModel(c, arguments.getArgument(0, "obj"), arguments.span)
		}}
	}
	return nil
}

func (r *interpreter) getSuperAttribute(s *super, name string, span syntax.Span) value {
	if found := findInheritedAttribute(s.owner.parents[slices.Index(s.owner.parents, s.class)+1:], name); found != nil {
		return r.bindMethod(found, s.self, s.owner, span)
	}
	switch {
	case s.self == nil:
	case name == "__init__":
		return &nativeFunction{call: func(c *call) value { return r.initializeBase(s.self, c) }}
	case s.self.base != nil:
		return r.getAttribute(s.self.base, name, span)
	}
	return nil
}

func (r *interpreter) getInstanceAttribute(o *instance, name string, span syntax.Span) value {
	if v := o.attributes.Variables[name]; v != nil {
		return v
	}
	if v := o.class.findAttribute(name); v != nil {
		bound := r.bindMethod(v, o, o.class, span)
		if f, isFunction := v.(*function); isFunction && f.binding == "cached_property" {
			r.storeSlot(slot{scope: o.attributes, name: name}, bound)
		}
		return bound
	}
	switch method := r.findRecordMethod(o, name); {
	case method != nil:
		return method
	case name == "__class__":
		return o.class
	case name == "__dict__" && o.class.isRecord:
		return r.convertRecordToDict(o, false, span)
	case o.base != nil && (!o.class.derivesFrom("dict") || py.GetAttribute(r.thread, o.base, name) != nil):
		return r.getAttribute(o.base, name, span)
	}
	return r.callSpecialMethod(o, "__getattr__", span, name)
}

// bindMethod binds the class attribute v to self. self is nil for an access through the class.
func (r *interpreter) bindMethod(v value, self *instance, owner *class, span syntax.Span) value {
	f, isMethod := v.(*function)
	first := &call{values: []value{self}, span: span}
	switch {
	case !isMethod || f.binding == "staticmethod":
		return v
	case f.binding == "classmethod":
		first.values[0] = owner
	case self == nil:
		return v
	case f.binding != "":
		return r.callValue(f, first)
	}
	return r.newPartial(f, first)
}

func (r *interpreter) newPartial(callee value, first *call) *nativeFunction {
	return &nativeFunction{
		call:    func(c *call) value { return r.callValue(callee, c.prependArguments(first)) },
		wrapped: callee, boundArguments: first,
	}
}

func (r *interpreter) instantiateClass(c *class, arguments *call) value {
	switch {
	case c.members != nil:
		return r.findEnumMember(c, arguments)
	case c.derivesFrom("TypedDict"):
		return r.callBuiltin("dict", arguments)
	case c.derivesFrom(pydanticModel):
		return r.instantiateModel(c, arguments)
	}
	r.thread.AddBytes(2 * objectBytes)
	self := &instance{class: c, attributes: &py.Scope{}, span: arguments.span}
	if c.derivesFrom("dict") {
		self.base = &py.Dict{}
	}
	if initialize := c.findAttribute("__init__"); initialize != nil && !c.generatesInitializer() {
		r.callValue(initialize, arguments.prependArguments(&call{values: []value{self}}))
	} else if c.isRecord {
		r.initializeRecord(self, arguments)
	} else {
		r.initializeBase(self, arguments)
	}
	if t, isTask := self.base.(*task); isTask {
		r.applyOperatorSubclass(t, self, arguments.span)
	}
	if isUnknown(self.base) {
		return r.deriveUnknown(self.base)
	}
	return self
}

// applyOperatorSubclass copies to t the template fields of an operator subclass, and the attributes that its __init__
// set before it called the base class.
func (r *interpreter) applyOperatorSubclass(t *task, self *instance, span syntax.Span) {
	for _, name := range slices.Sorted(maps.Keys(self.attributes.Variables)) {
		v, isReserved := self.attributes.Variables[name], isSetting[name] && !words.Contains(dagOnlyOptions, name)
		if v != nil && t.findArgument(r.thread, name) < 0 && !isReserved {
			r.setArgument(t, name, v, span)
		}
	}
	for _, name := range []string{"template_fields", "template_ext"} {
		if v := self.class.findAttribute(name); v != nil && t.findArgument(r.thread, name) < 0 {
			r.setArgument(t, name, v, span)
		}
	}
	t.isSubclass, t.operatorType.subclass = true, self.class
}

func (r *interpreter) isOperatorClass(c *class) bool {
	o := r.getOrigin(c.externalBase)
	return o != nil && isOperatorName(getLastName(o.path))
}

// applyDefaultArgs returns c with the entries of default_args for the parameters of f that c omits. Airflow does this
// for the __init__ of every operator class.
func (r *interpreter) applyDefaultArgs(f *function, c *call) *call {
	d, g := r.findDAGAndGroup(c, "task_group")
	defaults, inherited := r.resolveDefaultArgs(d, g, c), &call{}
	for _, parameter := range f.parameters[min(len(c.values), len(f.parameters)):] {
		name := parameter.Text
		isSet := defaults.GetByName(name) != nil || isTaskSetting[name] && r.unknownItems[defaults] != nil
		if isSet && parameter.Kind == syntax.Keyword && c.unknownKeywords == nil && name != "params" {
			entry := r.findEntry(defaults, name)
			keyword := py.Keyword{Name: name, Value: entry.value, Span: entry.span}
			inherited.keywords = append(inherited.keywords, keyword)
		}
	}
	return c.prependArguments(inherited)
}

// findMappedSubclassType returns the type for c.partial(). Airflow calls __init__ only on the worker, so the arguments
// of a subclass that defines it are unknown.
func (r *interpreter) findMappedSubclassType(c *class) operatorType {
	var result operatorType
	if o := r.getOrigin(c.externalBase); o != nil {
		result = newOperatorType(o.path)
	}
	result.isStandard, result.subclass = result.isStandard && c.findAttribute("__init__") == nil, c
	return result
}

// newBaseInitializer returns `Base.__init__` for a class that does not define it.
func (r *interpreter) newBaseInitializer() value {
	return &nativeFunction{call: func(c *call) value {
		self, isInstance := c.getArgument(0, "").(*instance)
		if !isInstance {
			return nil
		}
		arguments := *c
		arguments.values, arguments.nodes = c.values[1:], nil
		return r.initializeBase(self, &arguments)
	}}
}

func (r *interpreter) initializeBase(self *instance, c *call) value {
	if self.class.derivesFrom("dict") {
		return r.callContainerMethod(self.base, "update", c)
	}
	if self.class.externalBase == nil {
		return py.None
	}
	arguments := *c
	arguments.span = cmp.Or(self.span, c.span)
	self.base = r.callValue(self.class.externalBase, &arguments)
	if _, isInstance := self.base.(*instance); isInstance { // It may be self.
		self.base = r.newUnknownAt("dagfile.unknown.not_computed", c.span)
	}
	if _, isTimetable := self.base.(*timetable); isTimetable || strings.Contains(self.class.name, "Timetable") {
		self.base = r.newUnknownAt("dagfile.unknown.timetable", c.span)
	}
	return py.None
}
