package rpc

import "github.com/dagtime/dagtime/engine/internal/message"

// LocalizedMessage is a message in the server's language.
type LocalizedMessage struct {
	ID      string         `json:"id"`
	Message string         `json:"message"`
	Parts   []message.Part `json:"parts"`
}

func (e *Server) localizeMessage(m message.Message) LocalizedMessage {
	return LocalizedMessage{m.ID, e.catalogue.FormatText(m), e.catalogue.FormatParts(m)}
}

// LocalizedError is a message about one field, in the server's language.
type LocalizedError struct {
	Field string `json:"field"`
	LocalizedMessage
	Fixes []string `json:"fixes,omitempty"`
}

func (e *Server) localizeError(fieldError *message.FieldError) LocalizedError {
	return LocalizedError{fieldError.Field, e.localizeMessage(fieldError.Message), fieldError.Fixes}
}

func (e *Server) localizeMessages(messages []message.Message) []LocalizedMessage {
	localized := make([]LocalizedMessage, len(messages))
	for i, m := range messages {
		localized[i] = e.localizeMessage(m)
	}
	return localized
}

func (e *Server) localizeErrors(fieldErrors []*message.FieldError) []LocalizedError {
	localized := make([]LocalizedError, len(fieldErrors))
	for i, fieldError := range fieldErrors {
		localized[i] = e.localizeError(fieldError)
	}
	return localized
}
