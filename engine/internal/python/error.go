package python

import (
	"github.com/dagtime/dagtime/engine/internal/message"
	"github.com/dagtime/dagtime/engine/internal/python/syntax"
)

// ErrorKind classifies an Error.
type ErrorKind uint8

// The values of ErrorKind.
const (
	Exception     ErrorKind = iota // Python raises an exception too
	LimitExceeded                  // a limit such as MaxSteps was exceeded
	UnknownResult                  // the result exists in Python but cannot be computed here
)

// Error describes why an evaluation was aborted.
type Error struct {
	Kind    ErrorKind
	Message message.Message
	// Span is the source span that caused the error. If it is zero, the caller uses that of Evaluator.CurrentNode.
	Span syntax.Span
	// Hint is an optional suggestion. Fix is an optional replacement text for Span.
	Hint message.Message
	Fix  string
	// ClassName is the exception's class, if a `raise` statement raised it.
	ClassName string
	// FromStrictUndefined is set if using an Undefined that is not Lenient raised the error.
	FromStrictUndefined bool
}

// NewError returns an Exception with the message id and its arguments.
func NewError(id string, namesAndValues ...any) *Error {
	return &Error{Message: message.New(id, namesAndValues...)}
}

// Raise panics with an Exception. Its result type only allows callers to write `return Raise(...)`.
func Raise(id string, namesAndValues ...any) Value { panic(NewError(id, namesAndValues...)) }

// Raise panics with an UnknownResult error for u.Reason.
func (u Unknown) Raise() { panic(&Error{Kind: UnknownResult, Message: message.New(u.Reason)}) }

// AddSuggestion sets e.Fix and e.Hint to the entry of candidates that is most similar to name, if there is one.
func (e *Error) AddSuggestion(name string, candidates []string) *Error {
	e.Fix = message.FindNearest(name, candidates)
	if e.Fix != "" {
		e.Hint = message.New("python.did_you_mean", "name", e.Fix)
	}
	return e
}

// RaiseLimit panics with a LimitExceeded error that has the message id and the argument limit.
func RaiseLimit(id string, limit int) {
	panic(&Error{Kind: LimitExceeded, Message: message.New(id, "limit", limit)})
}
