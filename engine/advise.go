package engine

import (
	"cmp"
	"context"
	"time"

	"github.com/dagtime/dagtime/engine/internal/export"
	"github.com/dagtime/dagtime/engine/internal/findings"
	"github.com/dagtime/dagtime/engine/internal/job"
	"github.com/dagtime/dagtime/engine/internal/message"
	"github.com/dagtime/dagtime/engine/internal/template"
	"github.com/dagtime/dagtime/engine/scenario"
)

// Finding is a likely mistake in a DAG.
type Finding struct {
	// ID is the rule's stable id, such as "ds-not-local-date".
	ID, DagID string
	// TaskID, File and Line are zero where they do not apply.
	TaskID, File string
	Line         int
	// Severity has the values of the JavaScript API's Finding.severity.
	Severity string
	Message  string
	// Code contains the lines to write instead, or is empty.
	Code string
	// Fix is nil if no verified fix exists.
	Fix *Fix
}

// Fix is a scenario in which a finding no longer occurs. For more than 100 DAGs or 2,000 tasks, it only contains the
// finding's DAG and those that it senses or triggers.
type Fix struct {
	Label    string
	Scenario *scenario.Scenario
	Previews []Preview
}

// Preview is the outcome of a template for one run, before and after a fix.
type Preview struct {
	// TaskID is empty for one of Scenario.Templates.
	Template, TaskID string
	RunAfter         time.Time
	// Before or After is nil if that scenario does not have the run.
	Before, After *Rendered
}

// Advise returns the findings of s, worst first. If a project or a scenario of several DAGs exceeds a limit of the
// simulation, the DAGs that exceed it alone get the finding "not-analyzed", and the others are checked.
func (e *Engine) Advise(ctx context.Context, s *scenario.Scenario) ([]Finding, error) {
	if err := scenario.Validate(s); err != nil {
		return nil, e.localizeError(err)
	}
	var found []*findings.Finding
	var fieldError *message.FieldError
	err := job.Run(ctx, func(yield job.YieldFunc) { found, fieldError = findings.FindInScenario(yield, s) })
	var converted []Finding
	for _, finding := range found {
		if !finding.DisplayOnly {
			converted = append(converted, e.convertFinding(finding))
		}
	}
	return converted, cmp.Or(err, e.localizeError(fieldError.ToError()))
}

func (e *Engine) convertFinding(f *findings.Finding) Finding {
	converted := Finding{
		ID: f.ID, DagID: f.DagID, TaskID: f.TaskID, File: f.File, Line: f.Line, Severity: string(f.Severity),
		Message: e.catalogue.FormatText(joinSentences(f.Title, f.Details)), Code: f.ToDiagnostic().Code,
	}
	if f.Fix == nil {
		return converted
	}
	converted.Fix = &Fix{Label: e.catalogue.FormatText(f.FixLabel), Scenario: f.Fix}
	for _, p := range f.Previews {
		preview := Preview{
			Template: p.Source.Text, RunAfter: toTime(p.Run.RunAfter),
			Before: e.convertResult(p.Before), After: e.convertResult(p.After),
		}
		if p.Source.Task != nil {
			preview.TaskID = p.Source.Task.ID
		}
		converted.Fix.Previews = append(converted.Fix.Previews, preview)
	}
	return converted
}

func (e *Engine) convertResult(result *template.Result) *Rendered {
	if result == nil {
		return nil
	}
	return new(Rendered(export.NewRendered(*result, e.catalogue)))
}

// joinSentences joins whole sentences as the language does.
func joinSentences(first message.Message, rest []message.Message) message.Message {
	for _, next := range rest {
		first = message.New("findings.sentences", "first", first, "second", next)
	}
	return first
}
