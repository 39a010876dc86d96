package dagimport

import (
	"slices"
	"strings"

	py "github.com/dagtime/dagtime/engine/internal/python"
	"github.com/dagtime/dagtime/engine/internal/python/dates"
	"github.com/dagtime/dagtime/engine/internal/python/syntax"
	"github.com/dagtime/dagtime/engine/internal/words"
)

// callSpecialMethod calls a method such as __iter__. It returns nil unless v is an instance whose class defines it.
func (r *interpreter) callSpecialMethod(v value, name string, span syntax.Span, arguments ...value) value {
	self, isInstance := v.(*instance)
	if !isInstance {
		return nil
	}
	method := self.class.findAttribute(name)
	if method == nil {
		return nil
	}
	return r.callValue(method, &call{values: append([]value{self}, arguments...), span: span})
}

var operatorMethodNames = map[string]string{
	">>": "rshift__", "<<": "lshift__", "+": "add__", "|": "or__", "&": "and__", "/": "truediv__",
}

// callOperatorMethod returns nil unless an operand overloads operator.
func (r *interpreter) callOperatorMethod(operator string, left, right value, span syntax.Span) value {
	_, leftIsInstance := left.(*instance)
	_, rightIsInstance := right.(*instance)
	if !leftIsInstance && !rightIsInstance {
		return nil
	}
	name := operatorMethodNames[operator]
	if v := r.callSpecialMethod(left, "__"+name, span, right); v != nil || findOwningDAG(left) != nil {
		return v
	}
	return r.callSpecialMethod(right, "__r"+name, span, left)
}

// FormatText implements py.Printer for str().
func (o *instance) FormatText(thread *py.Thread, repr bool) string {
	var text value
	if r := o.class.interpreter; !repr && thread == r.thread {
		text = r.callSpecialMethod(o, "__str__", r.currentSpan)
		if text == nil && o.class.members != nil {
			text = o.class.name + "." + py.AsStr(firstNonNil(o.attributes.Variables["name"], py.None))
		}
	}
	return py.AsStr(firstNonNil(text, py.NotImplemented))
}

// HasIdentityEquality implements py.Identifiable.
func (o *instance) HasIdentityEquality() bool {
	return !o.class.isRecord && o.class.findAttribute("__eq__") == nil && !o.class.derivesFrom("dict")
}

// HasIdentityEquality implements py.Identifiable. Each access of a method or a built-in creates a new value.
func (*nativeFunction) HasIdentityEquality() bool { return false }

// resolveTruthValue returns the value whose truth is that of v.
func (r *interpreter) resolveTruthValue(v value) value {
	if _, isInstance := v.(*instance); !isInstance {
		return v
	}
	if result := r.callSpecialMethod(v, "__bool__", r.currentSpan); result != nil {
		return result
	}
	return firstNonNil(r.callSpecialMethod(v, "__len__", r.currentSpan), unwrapInstance(v))
}

// compareObjects evaluates the comparisons that package python cannot, and returns nil for any other.
func (r *interpreter) compareObjects(operator string, left, right value, span syntax.Span) value {
	isNegated := strings.Contains(operator, "not") || operator == "!="
	leftBuiltin, _ := left.(*nativeFunction)
	rightBuiltin, _ := right.(*nativeFunction)
	var result value
	switch {
	case strings.HasSuffix(operator, "in"):
		result = r.callSpecialMethod(right, "__contains__", span, left)
		self, isInstance := right.(*instance)
		if result == nil && isInstance && self.base != nil && r.findUnknown(left, self.base) == nil {
			result = r.tryCompute(span, func() value { return py.Contains(r.thread, self.base, left) })
		} else if o := r.getOrigin(right); o != nil && o.path == "os.environ" && r.loader != nil {
			result = r.containsEnvironmentVariable(left, span)
		}
	case !words.Contains("== != is", strings.TrimSuffix(operator, " not")):
	case right == py.None && r.isCertainlyNotNone(left):
		result = false
	case leftBuiltin != nil && rightBuiltin != nil && leftBuiltin.name != "" && rightBuiltin.name != "":
		result = leftBuiltin.name == rightBuiltin.name
	case operator[0] == 'i' && isEnumMemberOrObject(left) && isEnumMemberOrObject(right):
		result = left == right
	case operator[0] == 'i' && isValueEnumMember(left) && isValueEnumMember(right):
		result = py.Repr(r.thread, left) == py.Repr(r.thread, right)
	case operator[0] != 'i':
		result = r.callSpecialMethod(left, "__eq__", span, right)
	}
	if result == nil {
		return nil
	}
	isTrue, unknown := r.evalTruth(result)
	return firstNonNil(unknown, isTrue != isNegated)
}

func (r *interpreter) containsEnvironmentVariable(name value, span syntax.Span) value {
	text, isText := name.(string)
	if !isText {
		return nil
	}
	v := r.readVariable(EnvironmentPrefix+text, py.None, false, span)
	return firstNonNil(r.findUnknown(v), v != py.None)
}

// isValueEnumMember reports whether v is a member of a StrEnum, of an IntEnum or of one of Airflow's enums.
func isValueEnumMember(v value) bool {
	member, isDerived := v.(*py.Derived)
	return isDerived && member.Type == enumClass
}

func isEnumMemberOrObject(v value) bool {
	_, isMember := v.(*mixinEnumMember)
	return isMember || isInterpreterObject(v)
}

// isCertainlyNotNone reports whether v is a container or a string, of which a part may be unknown.
func (r *interpreter) isCertainlyNotNone(v value) bool {
	switch v.(type) {
	case *py.List, *py.Dict:
		return true
	case py.Unknown:
		o := r.getOrigin(v)
		return o.partialText != "" || o.isListSum || o.wallTime != nil
	}
	return false
}

func (c *class) isSubclassOf(base *class) bool { return c == base || slices.Contains(c.parents, base) }

// isInstance implements isinstance. The result is unknown for most classes that are not in the project.
func (r *interpreter) isInstance(v, classInfo value) value {
	r.thread.Enter()
	defer r.thread.Leave()
	if classes, isTuple := classInfo.(py.Tuple); isTuple {
		var result value = false
		for _, class := range classes {
			if matches := r.isInstance(v, class); matches == value(true) {
				return true
			} else if matches != value(false) {
				result = matches
			}
		}
		return result
	}
	if member, isMember := v.(*mixinEnumMember); isMember {
		return firstNonNil(omitFalse(r.isInstance(member.self, classInfo)), r.isInstance(member.member.Base, classInfo))
	}
	if o := r.getOrigin(v); o != nil && o.partialText != "" {
		v = o.partialText
	}
	py.RequireKnown(v)
	o, isInstance := v.(*instance)
	if base, isClass := classInfo.(*class); isClass {
		if _, isDerived := v.(*py.Derived); isDerived && base.members != nil {
			return slices.ContainsFunc(base.members, func(member value) bool { return member == v })
		}
		return isInstance && o.class.isSubclassOf(base)
	}
	name := r.getClassName(classInfo)
	if isInstance && o.class.derivesFrom(name) {
		return true
	}
	return matchClassName(unwrapInstance(v), name)
}

// getClassName returns the name of a built-in class or of one from the standard library or Airflow, or "".
func (r *interpreter) getClassName(classInfo value) string {
	if builtin, isBuiltin := classInfo.(*nativeFunction); isBuiltin {
		return builtin.name
	}
	if o := r.getOrigin(classInfo); o != nil && (o.sideEffectFree || !strings.Contains(o.path, ".")) {
		return getLastName(o.path)
	}
	switch classInfo {
	case dates.DateTimeType:
		return "datetime"
	case dates.TimedeltaType:
		return "timedelta"
	}
	return ""
}

// listClassNames returns the names, among knownClassNames, of the classes of v. isComplete is false if it may have
// others of them.
func listClassNames(v value) (names string, isComplete bool) {
	switch v := py.Unwrap(v).(type) {
	case py.NoneType, *function:
		return "", true
	case string:
		return "str Sequence Iterable", true
	case bool:
		return "bool int", true
	case int, float64:
		return py.GetTypeName(v), true
	case py.Tuple:
		return "tuple Sequence Iterable", true
	case *py.List: // A set is represented as a list.
		return "list Sequence Iterable", true
	case *py.Dict:
		return "dict Mapping Iterable", true
	case *dates.Timedelta:
		return "timedelta", true
	case *dates.DateTime:
		if v.Class().FindMember("date") != nil {
			return "datetime", true
		}
		return "", true
	case *dag:
		return "DAG", true
	case *group:
		return "TaskGroup", true
	case *xcom:
		return "XComArg", true
	case *task:
		if v.isMapped {
			return "", false
		}
		return "BaseOperator " + v.class, true
	case *instance:
		return "", v.class.externalBase == nil && v.class.findAttribute("__iter__") == nil
	}
	return "", false
}

const knownClassNames = `str bool int float tuple list set frozenset dict Sequence Iterable Mapping timedelta datetime
	DAG TaskGroup XComArg BaseOperator`

// matchClassName returns whether v is an instance of the class name, or py.NotImplemented.
func matchClassName(v value, name string) value {
	names, isComplete := listClassNames(v)
	_, isList := v.(*py.List)
	switch {
	case words.Contains(names, name):
		return true
	case isComplete && words.Contains(knownClassNames, name) && (!isList || !strings.HasSuffix(name, "set")):
		return false
	}
	return py.NotImplemented
}
