package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"strings"
	"time"
	"unicode"

	"github.com/dagtime/dagtime/engine"
)

// printJSON prints value. It also escapes the control characters that JSON allows, because a terminal interprets them.
func (a *app) printJSON(value any) error {
	var encoded bytes.Buffer
	encoder := json.NewEncoder(&encoded)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	if err := encoder.Encode(value); err != nil {
		return err
	}
	var escaped strings.Builder
	escaped.Grow(encoded.Len())
	for _, r := range encoded.String() {
		if r > '~' && (unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r)) {
			fmt.Fprintf(&escaped, `\u%04x`, r)
		} else {
			escaped.WriteRune(r)
		}
	}
	a.stdout.PrintRaw(escaped.String())
	return nil
}

// formatJSONString returns nil for "".
func formatJSONString(text string) *string {
	if text == "" {
		return nil
	}
	return &text
}

// formatJSONTime returns nil for the zero time.
func formatJSONTime(t time.Time) *string {
	if t.IsZero() {
		return nil
	}
	return new(t.Format(time.RFC3339))
}

// jsonContext contains the keys that every command's JSON has for a project.
type jsonContext struct {
	Airflow       string         `json:"airflow"`
	AirflowSource string         `json:"airflow_source"`
	Now           string         `json:"now"`
	Variables     []jsonVariable `json:"unanswered_variables,omitempty"`
}

type jsonVariable struct {
	Key      string   `json:"key"`
	Defaults []string `json:"defaults,omitempty"`
	DagIDs   []string `json:"dag_ids,omitempty"`
}

func (a *app) newJSONContext(p *project) jsonContext {
	context := jsonContext{
		Airflow: p.result.Airflow.Name, AirflowSource: string(p.result.Project.ReleaseSource),
		Now: *formatJSONTime(a.now.UTC()),
	}
	for _, variable := range p.result.Project.Variables {
		if !variable.IsAnswered {
			context.Variables = append(
				context.Variables, jsonVariable{variable.Key, variable.Defaults, variable.DagIDs},
			)
		}
	}
	return context
}

// jsonDiagnostic has the keys of the JavaScript API's Finding.
type jsonDiagnostic struct {
	ID       string   `json:"id"`
	Severity string   `json:"severity"`
	DagID    string   `json:"dag_id,omitempty"`
	TaskID   string   `json:"task_id,omitempty"`
	File     string   `json:"file,omitempty"`
	Line     int      `json:"line,omitempty"`
	Message  string   `json:"message"`
	Fix      *jsonFix `json:"fix,omitempty"`
	// IsPrevented is set only by upgrade.
	IsPrevented bool `json:"prevented_by_airflow_cfg,omitempty"`
}

type jsonFix struct {
	Label string `json:"label,omitempty"`
	Code  string `json:"code,omitempty"`
}

func (a *app) convertDiagnostics(s *source, diagnostics []engine.Diagnostic) []jsonDiagnostic {
	return mapSlice(diagnostics, func(d engine.Diagnostic) jsonDiagnostic {
		converted := jsonDiagnostic{
			ID: d.ID, Severity: d.Severity, DagID: d.DagID, TaskID: d.TaskID, File: s.formatFile(d.File), Line: d.Line,
			Message: a.joinSentences(d.Title, d.Details).String(), IsPrevented: d.IsPrevented,
		}
		if len(d.FixLabel) > 0 || d.Code != "" {
			converted.Fix = &jsonFix{d.FixLabel.String(), d.Code}
		}
		return converted
	})
}
