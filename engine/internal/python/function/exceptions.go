package function

import (
	"slices"
	"strings"

	py "github.com/dagtime/dagtime/engine/internal/python"
	"github.com/dagtime/dagtime/engine/internal/python/syntax"
)

// The exception classes that Airflow treats specially, as values of python.Error.ClassName.
const (
	SkipException = "AirflowSkipException"
	FailException = "AirflowFailException"
)

// findBaseClass returns the base of an implemented exception class, or "" for any other name.
func findBaseClass(name string) string {
	switch name {
	case SkipException, FailException:
		return "AirflowException"
	case "KeyError", "IndexError":
		return "LookupError"
	case "ZeroDivisionError":
		return "ArithmeticError"
	case "ModuleNotFoundError":
		return "ImportError"
	case "FileNotFoundError":
		return "OSError"
	case "NotImplementedError":
		return "RuntimeError"
	case "AirflowException", "LookupError", "ArithmeticError", "RuntimeError", "ValueError", "TypeError",
		"AttributeError", "AssertionError", "ImportError", "OSError":
		return "Exception"
	case "Exception":
		return "BaseException"
	}
	return ""
}

// IsExceptionClass reports whether name is an implemented exception class.
func IsExceptionClass(name string) bool { return findBaseClass(name) != "" }

// IsSubclass reports whether the implemented exception class name is base or derives from it.
func IsSubclass(name, base string) bool {
	for name != "" && name != base {
		name = findBaseClass(name)
	}
	return name != ""
}

// GetClassName returns the Python class of the Exception err, or "" if its message does not determine one.
func GetClassName(err *py.Error) string {
	switch strings.TrimPrefix(err.Message.ID, "python.") {
	case "no_key":
		return "KeyError"
	case "index_out_of_range":
		return "IndexError"
	case "division_by_zero":
		return "ZeroDivisionError"
	case "no_attribute":
		return "AttributeError"
	case "time_mismatch", "field_out_of_range", "bad_value", "unpack":
		return "ValueError"
	case "bad_operands", "naive_and_aware", "not_iterable", "not_subscriptable", "not_callable":
		return "TypeError"
	}
	return err.ClassName
}

func newException(className string) *py.Error {
	err := py.NewError("function.raised", "class", className)
	err.ClassName = className
	return err
}

// exception is an exception instance. Its text and attributes are unknown.
type exception struct {
	opaque
	err *py.Error
}

func (f *frame) evalRaise(s *syntax.Statement) *py.Error {
	var raised py.Value
	if len(s.Values) > 0 {
		raised = f.evalException(s.Values[0])
	} else if f.handledError != nil {
		return f.handledError
	}
	if instance, isInstance := raised.(*exception); isInstance {
		return instance.err
	}
	return newException(requireExceptionClass(raised))
}

// evalException evaluates the operand of `raise`. It returns the class if only a constructor argument is unknown.
func (f *frame) evalException(n *syntax.Node) (v py.Value) {
	err := f.Thread.Try(func() { v = f.Eval(n, f.scope) })
	if err == nil {
		return v
	}
	if err.Kind != py.UnknownResult || n.Kind != syntax.Call || refersToClosure(n, f.scope) {
		panic(err)
	}
	return f.Eval(n.Children[0], f.scope)
}

func requireExceptionClass(v py.Value) string {
	class, isLibrary := v.(*library)
	if !isLibrary || findBaseClass(class.path) == "" {
		py.NotImplemented.Raise()
	}
	return class.path
}

// tryBlock calls execute and returns the Exception that it raises, or nil. Other errors propagate.
func (f *frame) tryBlock(execute func()) *py.Error {
	err := f.Thread.Try(execute)
	if err != nil && err.Kind != py.Exception {
		panic(err)
	}
	return err
}

func (f *frame) execTry(s *syntax.Statement, clauses []*syntax.Statement) (flow py.Flow) {
	outerError := f.handledError
	unhandled := f.tryBlock(func() {
		err := f.tryBlock(func() { flow = f.executor.ExecBlock(s.Body) })
		if err != nil {
			flow = f.handleException(err, clauses)
		} else if flow == py.FlowNormal {
			flow = f.executor.ExecClause("else", clauses)
		}
	})
	f.handledError = outerError
	finalFlow := f.executor.ExecClause("finally", clauses)
	if finalFlow != py.FlowNormal {
		return finalFlow
	}
	if unhandled != nil {
		panic(unhandled)
	}
	return flow
}

func (f *frame) handleException(err *py.Error, clauses []*syntax.Statement) py.Flow {
	for _, clause := range clauses {
		if clause.Keyword == "except" && (clause.Values == nil || isCaught(err, f.Eval(clause.Values[0], f.scope))) {
			f.handledError = err
			f.scope.Set(clause.Name, &exception{err: err})
			return f.executor.ExecBlock(clause.Body)
		}
	}
	panic(err)
}

// isCaught reports whether err is an instance of classInfo, which is a class or a tuple of classes.
func isCaught(err *py.Error, classInfo py.Value) bool {
	return slices.ContainsFunc(listClasses(classInfo), func(class py.Value) bool {
		expected, name := requireExceptionClass(class), GetClassName(err)
		if name == "" && expected != "Exception" && !strings.HasPrefix(expected, "Airflow") {
			py.NotImplemented.Raise()
		}
		return IsSubclass(name, expected) || expected == "Exception"
	})
}

func listClasses(classInfo py.Value) py.Tuple {
	if classes, isTuple := classInfo.(py.Tuple); isTuple {
		return classes
	}
	return py.Tuple{classInfo}
}
