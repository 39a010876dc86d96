package message

import (
	"errors"
	"strings"
)

// FieldError is an error in one input field. Internal functions return the concrete type, with nil for success.
// Convert it with ToError: assigning a nil *FieldError to an error makes a non-nil error.
type FieldError struct {
	// Field is a JSON path such as "dags[0].schedule", or a link key.
	Field   string
	Message Message
	// Fixes are suggested replacement values for the field.
	Fixes []string
}

// NewFieldError returns an error with the message New(id, namesAndValues...) and an empty Field.
//
//go:noinline
func NewFieldError(id string, namesAndValues ...any) *FieldError {
	return &FieldError{Message: New(id, namesAndValues...)}
}

// AsFieldError returns the *FieldError in the chain of err. It returns nil for nil, and for any other error
// a FieldError whose message id is the text of err.
func AsFieldError(err error) *FieldError {
	if err == nil {
		return nil
	}
	if fieldError, ok := errors.AsType[*FieldError](err); ok {
		return fieldError
	}
	return NewFieldError(err.Error())
}

// ToError returns e as an error, which is nil if e is nil.
func (e *FieldError) ToError() error {
	if e == nil {
		return nil
	}
	return e
}

// Error returns the field, the message id and the arguments: "until: scenario.missing (key=until)".
// Use Catalogue.FormatText for a localized sentence.
func (e *FieldError) Error() string {
	var arguments []string
	for _, arg := range e.Message.Args {
		arguments = append(arguments, arg.Name+"={"+arg.Name+"}")
	}
	pattern := e.Message.ID
	if arguments != nil {
		pattern += " (" + strings.Join(arguments, ", ") + ")"
	}
	text := Catalogue{e.Message.ID: pattern, "list.separator": " "}.FormatText(e.Message)
	if e.Field == "" {
		return text
	}
	return e.Field + ": " + text
}

// WithField sets e.Field and returns e. It returns nil if e is nil.
func (e *FieldError) WithField(field string) *FieldError {
	if e != nil {
		e.Field = field
	}
	return e
}

// WithFixes appends fixes to e.Fixes and returns e.
//
//go:noinline
func (e *FieldError) WithFixes(fixes ...string) *FieldError {
	e.Fixes = append(e.Fixes, fixes...)
	return e
}

// AddFix appends fix to e.Fixes.
func (e *FieldError) AddFix(fix string) { e.Fixes = append(e.Fixes, fix) }
