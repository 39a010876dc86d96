package dagimport

import (
	"slices"
	"strings"

	py "github.com/dagtime/dagtime/engine/internal/python"
	"github.com/dagtime/dagtime/engine/internal/python/syntax"
	"github.com/dagtime/dagtime/engine/internal/words"
)

// field is an annotated name in a class body. annotation is nil for a class that a function created.
type field struct {
	name       string
	annotation *syntax.Node
	scope      *py.Scope
}

// fieldOptions is a call of dataclasses.field or of its equivalent in attrs or pydantic.
type fieldOptions struct {
	object
	call *call
}

// declareField adds the target of the annotated statement s to the fields of the class being defined.
func (r *interpreter) declareField(s *syntax.Statement) {
	c := r.frame.class
	if c == nil || s.Annotation == nil {
		return
	}
	annotation := s.Annotation
	if annotation.Kind == syntax.Item {
		annotation = annotation.Children[0]
	}
	if annotation.Text != "ClassVar" && annotation.Text != "KW_ONLY" {
		c.fields = append(c.fields, field{s.Targets[0].Text, s.Annotation, c.attributes})
	}
}

// listFields returns the fields of c. One that a subclass declares again keeps its position.
func (c *class) listFields() (fields []field) {
	c.interpreter.thread.AddSteps(len(c.fields) * len(c.fields) / 16)
	for _, declared := range c.fields {
		if index := slices.IndexFunc(fields, func(f field) bool { return f.name == declared.name }); index >= 0 {
			fields[index] = declared
		} else {
			fields = append(fields, declared)
		}
	}
	return fields
}

// generatesInitializer reports whether c is a dataclass whose __init__ hides that of a base class.
func (c *class) generatesInitializer() bool {
	return c.attributes.Variables[dataclassMarker] != nil && c.attributes.Variables["__init__"] == nil
}

const dataclassMarker = "__dataclass_fields__"

func (r *interpreter) newRecordClass(fieldNames []string, libraryBases ...string) *class {
	record := &class{interpreter: r, attributes: &py.Scope{}, isRecord: true, libraryBases: libraryBases}
	for _, name := range fieldNames {
		record.fields = append(record.fields, field{name: name})
	}
	return record
}

// newNamedTuple evaluates collections.namedtuple.
func (r *interpreter) newNamedTuple(c *call) value {
	names, isText := c.getArgument(1, "field_names").(string)
	if !isText {
		names = py.JoinStrs(r.thread, " ", r.requireItems(c.getArgument(1, "field_names"), c.span))
	}
	record := r.newRecordClass(strings.Fields(strings.ReplaceAll(names, ",", " ")), "NamedTuple")
	defaults := r.requireItems(firstNonNil(omitNone(c.getArgument(-1, "defaults")), py.Tuple{}), c.span)
	for i, f := range record.fields[max(len(record.fields)-len(defaults), 0):] {
		record.attributes.Set(f.name, defaults[i])
	}
	return record
}

// initializeRecord implements __init__ for a dataclass or a named tuple.
func (r *interpreter) initializeRecord(self *instance, c *call) {
	var items py.Tuple
	position := 0
	for _, f := range self.class.listFields() {
		declared := self.class.findAttribute(f.name)
		options, _ := declared.(*fieldOptions)
		var v value
		if options == nil || options.call.getArgument(-1, "init") != value(false) {
			v, position = c.getArgument(position, f.name), position+1
		}
		if options != nil {
			v = r.applyFieldOptions(options.call, v, c.span)
		}
		if v == nil && options == nil {
			v = declared
		}
		if v == nil {
			v = r.newUnknownAt("dagfile.unknown.not_computed", c.span)
		}
		self.attributes.Set(f.name, v)
		items = append(items, v)
	}
	if self.class.derivesFrom("NamedTuple") {
		self.base = items
	}
	r.callSpecialMethod(self, "__post_init__", c.span)
	r.callSpecialMethod(self, "__attrs_post_init__", c.span)
}

// applyFieldOptions returns the value of a field for its argument, which may be nil. It returns nil if it is unknown.
func (r *interpreter) applyFieldOptions(options *call, argument value, span syntax.Span) value {
	factory := firstNonNil(options.getArgument(-1, "default_factory"), options.getArgument(-1, "factory"))
	switch {
	case slices.ContainsFunc(options.keywords, func(k py.Keyword) bool {
		return words.Contains("converter alias validation_alias", k.Name)
	}):
		return nil
	case argument != nil:
		return argument
	case factory != nil:
		return r.callValue(factory, &call{span: span})
	}
	return options.getArgument(0, "default")
}

// convertRecordToDict returns the fields of o. With isDeep, it copies them and converts nested records too.
func (r *interpreter) convertRecordToDict(o *instance, isDeep bool, span syntax.Span) value {
	r.thread.Enter()
	defer r.thread.Leave()
	convertNested := func(nested *instance) value { return r.convertRecordToDict(nested, true, span) }
	return r.buildDict(func(dict *py.Dict) {
		for _, f := range o.class.listFields() {
			v := o.attributes.Variables[f.name]
			if isDeep {
				v = r.copyDeeply(v, span, convertNested)
			}
			r.setItem(dict, f.name, v, span)
		}
	})
}

// replaceFields evaluates dataclasses.replace.
func (r *interpreter) replaceFields(o *instance, changes *call) value {
	arguments, fields := &call{span: changes.span}, r.convertRecordToDict(o, false, changes.span)
	r.unpackKeywords(arguments, r.mergeDicts(changes.span, fields, r.buildKeywordDict(changes)), changes.span)
	return r.instantiateClass(o.class, arguments)
}

// findRecordMethod returns a method that a named tuple or a pydantic model inherits, or nil.
func (r *interpreter) findRecordMethod(o *instance, name string) value {
	isTuple, isModel := o.class.derivesFrom("NamedTuple"), o.class.derivesFrom(pydanticModel)
	switch {
	case isTuple && name == "_replace":
		return &nativeFunction{call: func(c *call) value { return r.replaceFields(o, c) }}
	case isTuple && name == "_asdict", isModel && words.Contains("model_dump dict", name):
		return &nativeFunction{call: func(c *call) value {
			if len(c.listValues()) > 0 {
				return nil
			}
			return r.convertRecordToDict(o, isModel, c.span)
		}}
	}
	return nil
}

const pydanticModel = "BaseModel"

// instantiateModel constructs a pydantic model. A field is unknown if validation may convert its value.
func (r *interpreter) instantiateModel(c *class, arguments *call) value {
	for _, definition := range append([]*class{c}, c.parents...) {
		for name, v := range definition.attributes.Variables {
			_, isValidator := r.unwrapDecorated(v).(*function)
			if isValidator && isUnknown(v) || words.Contains("__init__ model_post_init model_config Config", name) {
				return r.newUnknownAt("dagfile.unknown.not_computed", arguments.span)
			}
		}
	}
	self := &instance{class: c, attributes: &py.Scope{}}
	r.initializeRecord(self, arguments)
	for _, f := range c.listFields() {
		v := self.attributes.Variables[f.name]
		if arguments.getArgument(-1, f.name) == nil { // A default is copied, and is not validated.
			v = r.deepCopy(v, arguments.span)
		} else if !isUnknown(v) {
			v = r.validateField(v, f.annotation, f.scope, arguments.span)
		}
		self.attributes.Set(f.name, firstNonNil(v, r.newUnknownAt("dagfile.unknown.not_computed", arguments.span)))
	}
	return self
}

func (r *interpreter) convertToModel(c *class, v value, span syntax.Span) value {
	if o, isInstance := v.(*instance); isInstance && o.class.isSubclassOf(c) {
		return o
	}
	if _, isDict := v.(*py.Dict); !isDict {
		return nil
	}
	arguments := &call{span: span}
	r.unpackKeywords(arguments, v, span)
	return r.instantiateClass(c, arguments)
}

// validateField returns the value that pydantic stores for v in a field with annotation, or nil if that is unknown.
func (r *interpreter) validateField(v value, annotation *syntax.Node, scope *py.Scope, span syntax.Span) value {
	r.thread.Enter()
	defer r.thread.Leave()
	name, arguments := annotation.Text, []*syntax.Node(nil)
	switch annotation.Kind {
	case syntax.Item:
		name, arguments = annotation.Children[0].Text, annotation.Children[1:]
		if arguments[0].Kind == syntax.Tuple {
			arguments = arguments[0].Children
		}
	case syntax.Binary:
		name, arguments = "Union", annotation.Children
	default:
	}
	model, isClass := scope.Get(name).(*class)
	switch {
	case v == py.None, isUnknown(v), words.Contains("Any Literal", name):
		return v
	case words.Contains("Optional Union", name):
		for _, alternative := range arguments {
			if validated := r.validateField(v, alternative, scope, span); validated != nil {
				return validated
			}
		}
		return nil
	case isClass && model.members != nil:
		return r.findEnumMember(model, &call{values: []value{v}, span: span})
	case isClass:
		return r.convertToModel(model, v, span)
	case !strings.EqualFold(name, py.GetTypeName(v)):
		return nil
	}
	if len(arguments) == 0 {
		return v
	}
	validateItem := func(item value) value {
		validated := r.validateField(item, arguments[len(arguments)-1], scope, span)
		return firstNonNil(validated, r.newUnknownAt("dagfile.unknown.not_computed", span))
	}
	return r.mapContainer(v, span, validateItem)
}
