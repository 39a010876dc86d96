package rpc

import (
	"context"
	"encoding/json"
	"maps"
	"slices"
	"time"

	"github.com/dagtime/dagtime/engine"
	"github.com/dagtime/dagtime/engine/internal/message"
	"github.com/dagtime/dagtime/engine/scenario"
)

// linkRequest is an export call of the JavaScript API. Options contains a subset of the JSON keys of export.Options.
type linkRequest struct {
	Format  string                     `json:"format"`
	Link    any                        `json:"link"`
	Now     int64                      `json:"now"`
	Options map[string]json.RawMessage `json:"options"`
}

func (r linkRequest) parseOptions() (exportRequest, *message.FieldError) {
	request := exportRequest{Format: r.Format, Now: r.Now}
	validNames := []string{"base", "fromNow", "height", "inputs", "now", "rows", "theme", "wholeTemplates", "width"}
	for _, name := range slices.Sorted(maps.Keys(r.Options)) {
		if !slices.Contains(validNames, name) {
			return request, scenario.NewUnknownKeyError(name, validNames).WithField(name)
		}
		if json.Unmarshal([]byte(`{"`+name+`":`+string(r.Options[name])+`}`), &request) != nil {
			text := scenario.TruncateText(string(r.Options[name]))
			return request, message.NewFieldError("export.bad_option", "name", name, "text", text).WithField(name)
		}
	}
	return request, nil
}

type scenarioLinkRequest struct {
	// Scenario is an object, or a string of JSON text.
	Scenario json.RawMessage            `json:"scenario"`
	Options  map[string]json.RawMessage `json:"options"`
}

// exportLink exports call.Link without changing the current session.
func (e *Server) exportLink(call linkRequest) (exportResponse, error) {
	url, isText := call.Link.(string)
	if !isText {
		return exportResponse{}, message.NewFieldError("export.not_a_link")
	}
	request, fieldError := call.parseOptions()
	if fieldError != nil {
		return exportResponse{}, fieldError
	}
	document, err := e.newEngine().Export(context.Background(), url, engine.Format(call.Format), engine.ExportOptions{
		Now:            time.Unix(request.Now, 0),
		BaseURL:        request.Base,
		FromNow:        request.FromNow,
		Inputs:         request.Inputs,
		Theme:          request.Theme,
		Width:          request.Width,
		Height:         request.Height,
		Rows:           request.Rows,
		WholeTemplates: request.WholeTemplates,
	})
	response := exportResponse{Text: document.Text, Width: document.Width, Height: document.Height}
	for _, note := range document.Notes {
		parts := []message.Part{{Text: note.Text}}
		response.Notes = append(response.Notes, LocalizedMessage{note.ID, note.Text, parts})
	}
	return response, err
}

func (e *Server) linkScenario(call scenarioLinkRequest) (exportResponse, error) {
	options, fieldError := linkRequest{Options: call.Options}.parseOptions()
	if fieldError != nil {
		return exportResponse{}, fieldError
	}
	file, text := []byte(call.Scenario), ""
	err := json.Unmarshal(file, &text)
	if err == nil && text != "" {
		file = []byte(text)
	}
	s, err := scenario.Decode(file)
	if err != nil {
		return exportResponse{}, err
	}
	fragment, err := e.newEngine().FormatLink(s, engine.LinkOptions{WholeTemplates: options.WholeTemplates})
	return exportResponse{Text: fragment}, err
}
