package export

import (
	"github.com/dagtime/dagtime/engine/internal/message"
	"github.com/dagtime/dagtime/engine/internal/scheduler"
	"github.com/dagtime/dagtime/engine/internal/template"
	"github.com/dagtime/dagtime/engine/scenario"
)

// Total limits for the templates of one result. After one is exceeded, every template renders as an error that names
// it.
const (
	maxRenderedBytes = 32_000_000
	maxRenderSteps   = 6_000_000
)

// renderer writes the rendered templates of a result.
type renderer struct {
	catalogue    message.Catalogue
	templates    []*template.Template
	bytes, steps int
	// limitError is the JSON that replaces every template once a limit is exceeded.
	limitError []byte
}

func newRenderer(s *scenario.Scenario, catalogue message.Catalogue) *renderer {
	r := &renderer{catalogue: catalogue}
	for _, source := range s.Templates {
		r.templates = append(r.templates, template.Compile(source))
	}
	return r
}

// appendRunRendered adds `,"rendered":[...]` if the scenario has templates.
func (r *renderer) appendRunRendered(text []byte, history *scheduler.History, run *scheduler.DagRun) []byte {
	if len(r.templates) == 0 {
		return text
	}
	context := template.NewContext(history, run)
	text = append(text, `,"rendered":[`...)
	for _, t := range r.templates {
		text = r.appendRendering(AppendComma(text), t, context)
	}
	return append(text, ']')
}

func (r *renderer) appendRendering(text []byte, t *template.Template, context *template.Context) []byte {
	if r.limitError != nil {
		return append(text, r.limitError...)
	}
	start, result := len(text), t.Render(context)
	text = newTaskValue(t, result, r.catalogue).appendJSON(text)
	r.addUsage(len(text)-start, result.Steps)
	return text
}

func (r *renderer) encodeError(reason message.Message) []byte {
	return Rendered{Error: r.catalogue.FormatText(reason)}.appendJSON(nil)
}

func (r *renderer) addUsage(bytes, steps int) {
	r.bytes += bytes
	r.steps += steps
	switch {
	case r.bytes > maxRenderedBytes:
		r.limitError = r.encodeError(message.New("template.limit.total_text", "limit", maxRenderedBytes))
	case r.steps > maxRenderSteps:
		r.limitError = r.encodeError(message.New("template.limit.total_steps", "limit", maxRenderSteps))
	}
}
