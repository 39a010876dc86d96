package dagimport

import (
	"slices"

	py "github.com/dagtime/dagtime/engine/internal/python"
	pyfunction "github.com/dagtime/dagtime/engine/internal/python/function"
	"github.com/dagtime/dagtime/engine/internal/python/syntax"
	"github.com/dagtime/dagtime/engine/internal/words"
)

// tryState describes the exceptions in the body of the innermost `try` statement.
type tryState struct {
	frame *frame
	// branchID is that of the interpreter at the start of the body.
	branchID int
	// raisedClass is the class of the exception that certainly ends the body, or empty.
	raisedClass string
	// cause is the first unknown value that determines whether the body raises, or nil.
	cause value
	// exceptionCount is possibleExceptionCount at the start of the body.
	exceptionCount int
}

// addPossibleException records an operation that may raise, depending on the unknown value cause.
func (r *interpreter) addPossibleException(cause value) {
	r.possibleExceptionCount++
	if r.try != nil {
		r.try.cause = firstNonNil(r.try.cause, cause)
	}
}

// recordException records that the current statement raises className. If that is the first possible exception of a
// `try` body, the body ends after the statement.
func (r *interpreter) recordException(className string) {
	t := r.try
	if t != nil && t.frame == r.frame && t.exceptionCount == r.possibleExceptionCount && t.branchID == r.branchID {
		t.raisedClass = className
	}
	r.possibleExceptionCount++
}

// raise is recordException for an expression. It returns the value to use until the statement ends.
func (r *interpreter) raise(className string, span syntax.Span) value {
	r.recordException(className)
	return r.newUnknownAt("dagfile.unknown.exception", span)
}

func (r *interpreter) execRaise(s *syntax.Statement) py.Flow {
	className := ""
	if len(s.Values) > 0 {
		className = s.Values[0].Text
		if s.Values[0].Kind == syntax.Call {
			className = s.Values[0].Children[0].Text
		}
	}
	if r.unknownCondition != nil {
		r.addPossibleException(r.unknownCondition)
	} else {
		r.recordException(className)
	}
	return py.FlowRaise
}

// findHandler returns the `except` clause that catches className. It returns nil if that is unknown.
func (r *interpreter) findHandler(clauses []*syntax.Statement, className string) *syntax.Statement {
	for _, clause := range clauses {
		if clause.Keyword != "except" {
			continue
		}
		classes := r.file.ParseStatement(clause).Values
		if len(classes) == 0 {
			return clause
		} else if classes[0].Kind == syntax.Tuple {
			classes = classes[0].Children
		}
		if slices.ContainsFunc(classes, func(n *syntax.Node) bool {
			return words.Contains("Exception BaseException", n.Text) || pyfunction.IsSubclass(className, n.Text)
		}) {
			return clause
		}
		isUnknownClass := func(n *syntax.Node) bool { return !pyfunction.IsExceptionClass(n.Text) }
		if !pyfunction.IsExceptionClass(className) || slices.ContainsFunc(classes, isUnknownClass) {
			return nil
		}
	}
	return nil
}

// execTry executes a `try` statement. Its handlers are executed only if the body raises or may raise.
func (r *interpreter) execTry(s *syntax.Statement, clauses []*syntax.Statement) py.Flow {
	state := &tryState{frame: r.frame, branchID: r.branchID, exceptionCount: r.possibleExceptionCount}
	mayRaise := false
	result := r.execAndRollBack(nil, func() py.Flow {
		exitFlow := r.execTryBody(s, state)
		mayRaise = r.possibleExceptionCount > state.exceptionCount || exitFlow == py.FlowRaise
		if exitFlow == py.FlowNormal {
			exitFlow = r.ExecClause("else", clauses)
		}
		return exitFlow
	})
	condition := firstNonNil(state.cause, r.newUnknownAt("dagfile.unknown.exception", s.Span()))
	var certainHandler *syntax.Statement
	if state.raisedClass != "" {
		certainHandler = r.findHandler(clauses, state.raisedClass)
	}
	for _, handler := range clauses {
		if handler.Keyword == "except" && mayRaise && certainHandler == nil {
			handlerResult := r.execAndRollBack(condition, func() py.Flow { return r.ExecBlock(handler.Body) })
			previousResult := result
			result = r.execAndRollBack(
				nil, func() py.Flow { return r.mergeBranches(condition, previousResult, handlerResult) },
			)
		}
	}
	exitFlow := r.mergeBranches(condition, result, result)
	if certainHandler != nil {
		r.possibleExceptionCount = state.exceptionCount
		exitFlow = r.ExecBlock(certainHandler.Body)
	}
	if finallyFlow := r.ExecClause("finally", clauses); finallyFlow != py.FlowNormal {
		return finallyFlow
	}
	return exitFlow
}

func (r *interpreter) execTryBody(s *syntax.Statement, state *tryState) py.Flow {
	defer func(outer *tryState) { r.try = outer }(r.try)
	r.try = state
	return r.ExecBlock(s.Body)
}

// isRaising reports whether the last statement has certainly raised in the current `try` body.
func (r *interpreter) isRaising() bool {
	return r.try != nil && r.try.raisedClass != "" && r.try.frame == r.frame
}

// recordError records the exception err of package python.
func (r *interpreter) recordError(err *py.Error) {
	// Other errors of package python may come from a feature that it lacks.
	if className := pyfunction.GetClassName(err); words.Contains("KeyError IndexError", className) {
		r.recordException(className)
	} else {
		r.possibleExceptionCount++
	}
}
