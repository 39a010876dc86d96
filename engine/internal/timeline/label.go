package timeline

import (
	"strings"

	"github.com/dagtime/dagtime/engine/internal/message"
	"github.com/dagtime/dagtime/engine/internal/template"
)

const (
	// maxCachedLabels is the size at which a labelCache is emptied.
	maxCachedLabels = 1000
	// maxLabelSourceBytes and maxLabelSteps keep a label for each row of a waterfall within a frame or two.
	maxLabelSourceBytes, maxLabelSteps = 4096, 1000
)

// labelCache caches one template's output by run index. A template may be slow, and a pan redraws the same runs.
type labelCache struct {
	source string
	// template is nil if source is longer than maxLabelSourceBytes.
	template *template.Template
	rendered map[int]message.Message
}

// SetLabelTemplate labels the bars with one of the scenario's templates or, for any other index, with ds.
func (t *Track) SetLabelTemplate(index int) {
	switch sources := t.history.Versions[0].Scenario.Templates; {
	case index < 0 || index >= len(sources):
		t.labels = nil
	case t.labels == nil || t.labels.source != sources[index]:
		t.labels = &labelCache{source: sources[index], rendered: map[int]message.Message{}}
		if len(sources[index]) <= maxLabelSourceBytes {
			t.labels.template = template.Compile(sources[index])
		}
	}
}

// renderTemplate returns the label template's output for e on one line, or the zero Message if there is no template.
func (t *Track) renderTemplate(e *indexedRun) message.Message {
	if t.labels == nil || getRunKind(e).isSkipped() {
		return message.Message{}
	}
	label, known := t.labels.rendered[e.index]
	if !known {
		label = t.labels.renderLabel(template.NewContext(t.history, &e.DagRun))
		if len(t.labels.rendered) == maxCachedLabels {
			t.labels.rendered = map[int]message.Message{}
		}
		t.labels.rendered[e.index] = label
	}
	return label
}

func (c *labelCache) renderLabel(context *template.Context) message.Message {
	if c.template == nil {
		return message.New("timeline.template_too_large")
	}
	context.MaxSteps = maxLabelSteps
	result := c.template.Render(context)
	switch {
	case result.Failure == nil:
		text := labelFont.TruncateText(strings.TrimSpace(result.Text), 4*maxLabelWidth)
		return message.New("timeline.rendered", "text", strings.Join(strings.Fields(text), " "))
	case result.Steps > maxLabelSteps:
		return message.New("timeline.template_too_large")
	}
	return message.New("timeline.template_fails")
}

// formatRunName returns the ds of run, or a message that it has no logical date.
func formatRunName(run *indexedRun) message.Message {
	if run.LogicalDate.IsSet() {
		return message.New("timeline.ds", "ds", formatDS(run))
	}
	return message.New("timeline.no_logical_date")
}

// formatBarLabel returns the label of e, and a shorter one for a narrow bar.
func (p *painter) formatBarLabel(e *indexedRun) (text, shortText string) {
	label := p.renderTemplate(e)
	if label.IsZero() {
		label = formatRunName(e)
		if e.LogicalDate.IsSet() {
			return p.Catalogue.FormatText(label), formatDS(e)
		}
	}
	text = p.Catalogue.FormatText(label)
	return text, text
}
