package export

import (
	"github.com/dagtime/dagtime/engine/internal/message"
	"github.com/dagtime/dagtime/engine/internal/template"
	"github.com/dagtime/dagtime/engine/scenario"
)

// Rendered is the outcome of a template: an Error, or Text in which the Unknown expressions are not evaluated.
type Rendered struct {
	Text    string
	Error   string
	Unknown []string
}

// NewRendered converts result, and localizes its error with catalogue.
func NewRendered(result template.Result, catalogue message.Catalogue) Rendered {
	if result.Failure != nil {
		return Rendered{Error: catalogue.FormatText(result.Failure.ToMessage())}
	}
	return Rendered{Text: result.Text, Unknown: result.Unknown}
}

// RenderTemplate returns the value that a task receives for t in context.
func RenderTemplate(t *template.Template, context *template.Context, catalogue message.Catalogue) Rendered {
	return newTaskValue(t, t.Render(context), catalogue)
}

func newTaskValue(t *template.Template, result template.Result, catalogue message.Catalogue) Rendered {
	if result.IsLiteral {
		result.Unknown = []string{t.Source} // The task receives a Python value, which a string cannot represent.
	}
	return NewRendered(result, catalogue)
}

// MarshalJSON returns a string, {"error"} or {"unknown", "text"}.
func (r Rendered) MarshalJSON() ([]byte, error) { return r.appendJSON(nil), nil }

func (r Rendered) appendJSON(text []byte) []byte {
	switch {
	case r.Error != "":
		return append(scenario.AppendJSON(append(text, `{"error":`...), r.Error), '}')
	case r.Unknown != nil:
		text = append(text, `{"unknown":[`...)
		for _, expression := range r.Unknown {
			text = scenario.AppendJSON(AppendComma(text), expression)
		}
		return append(scenario.AppendJSON(append(text, `],"text":`...), r.Text), '}')
	}
	return scenario.AppendJSON(text, r.Text)
}
