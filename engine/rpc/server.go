// Package rpc implements the JSON protocol between the page and the WASM module. It reads neither a clock nor files.
package rpc

import (
	"encoding/json"
	"strings"

	"github.com/dagtime/dagtime/engine/internal/export"
	"github.com/dagtime/dagtime/engine/internal/message"
)

//go:generate go run ./protocolgen ../../web/client/protocol.d.ts

// Server handles requests in one language and stores the page's session. It is not safe for concurrent use.
type Server struct {
	// Attachment is the binary part of the next request, for data that would be slow to pass as JSON.
	Attachment []byte

	methods   map[string]method
	catalogue message.Catalogue
	openJob   *openJob
	// pendingSession is being simulated. currentSession is the last one whose simulation finished.
	pendingSession, currentSession *Session
	// analysisJobs maps a method name to its latest job.
	analysisJobs   map[string]*analysisJob
	findingSearch  *findingSearch
	remedySearch   *remedySearch
	releaseDiffJob *releaseDiffJob
	project        *projectState
	result         *resultReader
}

// ErrorResponse replaces the response of a method that fails.
type ErrorResponse struct {
	Error LocalizedError `json:"error"`
}

// Call runs the method with name on the JSON in request. It returns the JSON of the response or of an ErrorResponse.
func (e *Server) Call(name string, request []byte) []byte {
	response, err := e.dispatchRequest(name, request)
	if err != nil {
		return export.EncodeJSON(ErrorResponse{e.localizeError(message.AsFieldError(err))})
	}
	if encoded, ok := response.(interface{ getJSON() []byte }); ok {
		return encoded.getJSON()
	}
	return export.EncodeJSON(response)
}

func (e *Server) dispatchRequest(name string, request []byte) (any, error) {
	method, found := e.methods[name]
	if !found {
		return nil, newBadRequestError(name)
	}
	if method.requiresSession && e.currentSession == nil {
		return nil, message.NewFieldError("page.nothing_shown")
	}
	return method.handle(e, request)
}

func newBadRequestError(detail string) *message.FieldError {
	return message.NewFieldError("engine.bad_request", "detail", detail)
}

// scenarioJSON is a request that is passed on undecoded, because scenario.Decode reports its errors by field.
type scenarioJSON []byte

// decodeRequest stores text in request, which is a pointer.
func decodeRequest(text []byte, request any) error {
	if raw, ok := request.(*scenarioJSON); ok {
		*raw = text
		return nil
	}
	if err := json.Unmarshal(text, request); err != nil {
		return newBadRequestError(err.Error())
	}
	return nil
}

// encodedJSON is a response that its handler has already encoded. Schema describes text to protocolgen.
type encodedJSON[Schema any] struct {
	_    [0]Schema
	text []byte
}

func (j encodedJSON[Schema]) getJSON() []byte { return j.text }

// Catalogue returns the messages of the server's language.
func (e *Server) Catalogue() message.Catalogue { return e.catalogue }

// SetCatalogue takes alternating ids and patterns, separated by NUL. Decoding JSON would delay the first answer.
func (e *Server) SetCatalogue(text string) {
	fields := strings.Split(text, "\x00")
	e.catalogue = make(message.Catalogue, len(fields)/2)
	for index := 1; index < len(fields); index += 2 {
		e.catalogue[fields[index-1]] = fields[index]
	}
}
