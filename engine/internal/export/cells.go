package export

import (
	"github.com/dagtime/dagtime/engine/internal/message"
	"github.com/dagtime/dagtime/engine/internal/scheduler"
	"github.com/dagtime/dagtime/engine/internal/session"
	"github.com/dagtime/dagtime/engine/internal/template"
)

// cellRenderer renders the template columns of consecutive runs within the total size and step limits.
type cellRenderer struct {
	*renderer
	session *session.Session
	history *scheduler.History
	columns []session.Column
	// maxBytes, unless it is 0, reduces a longer text to the part around its dates.
	maxBytes int
}

// renderCells returns the text of each column for run, or a placeholder for an error or an exceeded limit.
func (c cellRenderer) renderCells(run *scheduler.DagRun) (rendered []message.Message) {
	if len(c.columns) == 0 {
		return nil
	}
	context := template.NewContext(c.history, run)
	for _, column := range c.columns {
		if c.limitError != nil {
			rendered = append(rendered, message.New("export.cell_not_rendered"))
			continue
		}
		compiled := c.session.CompileTemplate(column.Source)
		render := compiled.Render
		if c.maxBytes > 0 {
			render = compiled.RenderTags
		}
		result := render(context.ForTask(column.Task))
		c.addUsage(len(result.Text), result.Steps)
		if c.maxBytes > 0 && len(result.Text) > c.maxBytes {
			result.Text = result.Excerpt(c.maxBytes)
		}
		switch {
		case result.Failure != nil:
			rendered = append(rendered, message.New("export.cell_fails", "why", result.Failure.ToMessage()))
		case result.Unknown != nil:
			rendered = append(rendered, message.New("export.cell_partial", "text", result.Text))
		default:
			rendered = append(rendered, message.New("export.cell", "text", result.Text))
		}
	}
	return rendered
}

func (x *exporter) newCellRenderer(columns []session.Column, maxBytes int) cellRenderer {
	return cellRenderer{
		newRenderer(x.session.Simulation.Scenario, x.catalogue),
		x.session,
		x.history,
		columns,
		maxBytes,
	}
}
