// Package engine is the Go API of dagtime. It simulates Airflow's scheduler, reports findings, imports DAG files
// without running them, and converts scenarios to links, SVG, Markdown and CSV. It reads no clock or network, and no
// files but those of an fs.FS that the caller passes.
package engine

import (
	"cmp"
	"errors"
	"slices"

	"github.com/dagtime/dagtime/engine/internal/message"
	"github.com/dagtime/dagtime/engine/internal/message/catalogues"
	"github.com/dagtime/dagtime/engine/scenario"
)

// Engine localizes results in one language. It is immutable and safe for concurrent use.
// Its methods do not modify their arguments.
type Engine struct {
	catalogue message.Catalogue
}

// Options configures an Engine.
type Options struct {
	// Language is "en", "ko" or "ja". The default is "en".
	Language string
}

// New returns an Engine with the built-in messages of options.Language.
func New(options Options) (*Engine, error) {
	language, languages := cmp.Or(options.Language, "en"), []string{"en", "ko", "ja"}
	if !slices.Contains(languages, language) {
		fieldError := scenario.NewInvalidChoiceError(language, languages).WithField("language")
		return nil, NewWithCatalogue(catalogues.Load("en")).localizeError(fieldError)
	}
	return NewWithCatalogue(catalogues.Load(language)), nil
}

// NewWithCatalogue returns an Engine whose messages are in catalogue, which maps message ids to patterns and must not
// be modified afterwards. A binary that does not call New omits the built-in messages.
func NewWithCatalogue(catalogue map[string]string) *Engine {
	return &Engine{catalogue}
}

// Message is a localized text with a language-independent id.
type Message struct {
	ID, Text string
}

func (e *Engine) localizeMessage(m message.Message) Message {
	return Message{m.ID, e.catalogue.FormatText(m)}
}

// Error reports invalid input or an exceeded limit. Engine's methods return either an *Error or the context's error.
type Error struct {
	Message
	// Field is a JSON path such as "dags[0].schedule", a link key or an option name. It can be empty.
	Field string
	// Fixes are suggested replacement values for Field.
	Fixes []string

	cause error
}

// Error returns the localized text, prefixed with Field.
func (e *Error) Error() string {
	if e.Field == "" {
		return e.Text
	}
	return e.Field + ": " + e.Text
}

// Unwrap returns the error before localization.
func (e *Error) Unwrap() error { return e.cause }

// localizeError converts a *message.FieldError in err to an *Error. It returns any other err unchanged.
func (e *Engine) localizeError(err error) error {
	fieldError, ok := errors.AsType[*message.FieldError](err)
	if !ok {
		return err
	}
	return &Error{e.localizeMessage(fieldError.Message), fieldError.Field, fieldError.Fixes, err}
}

// DecodeScenario is scenario.Decode with a localized error.
func (e *Engine) DecodeScenario(data []byte) (*scenario.Scenario, error) {
	s, err := scenario.Decode(data)
	return s, e.localizeError(err)
}
