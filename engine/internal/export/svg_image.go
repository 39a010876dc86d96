package export

import (
	"cmp"

	"github.com/dagtime/dagtime/engine/internal/link"
	"github.com/dagtime/dagtime/engine/internal/message"
	"github.com/dagtime/dagtime/engine/internal/svg"
	"github.com/dagtime/dagtime/engine/internal/timeline"
	"github.com/dagtime/dagtime/engine/scenario"
)

const defaultImageWidth, maxImageInputLength = 880, 80

// exportSVG returns an image of the headline and the timeline.
func (x *exporter) exportSVG() (Document, error) {
	width, fieldError := validateRange("width", x.Width, defaultImageWidth, minImageSize, maxImageSize)
	fieldError = cmp.Or(fieldError, checkTheme(x.Theme))
	if fieldError != nil {
		return Document{}, fieldError
	}
	chart := timeline.NewController(timeline.Listeners{})
	chart.Catalogue, chart.Palette = x.catalogue, selectPalette(x.Theme)
	track := chart.SetHistory(x.session.ParseResult, x.history, x.GetKey("window"))
	chart.AddLinkedDAGs(x.session.Simulation)
	track.Selected = x.selected
	track.SetLabelTemplate(x.parseIndexKey("label"))
	chart.Resize(float64(width - 2*StandaloneMargin))
	drawing := chart.Draw()

	var limits []Line
	for _, limit := range x.headline.Caveats.Limits {
		limits = append(limits, x.formatLine(limit))
	}
	document, height := Standalone{
		Palette:       chart.Palette,
		Width:         float64(width),
		Drawing:       drawing.SVG,
		DrawingHeight: drawing.Height,
		Answer:        x.formatLine(x.headline.Answer...),
		Warnings:      x.formatLine(x.headline.Warnings...),
		Reasons:       []Line{x.formatLine(x.headline.Reasons...)},
		Title:         x.formatTitle(),
		Errors:        x.formatLine(x.headline.Caveats.Errors...),
		Limits:        limits,
		Inputs:        x.formatImageInputs(),
		Summary:       x.formatLine(x.describeContext()),
	}.Draw()
	return Document{Text: document + "\n", Width: float64(width), Height: height}, nil
}

func selectPalette(theme string) *svg.Palette {
	if theme == "dark" {
		return svg.DarkPalette
	}
	return svg.LightPalette
}

// formatImageInputs returns the schedule keys of the selected DAG and the label template.
func (x *exporter) formatImageInputs() (line Line) {
	parsed := x.session.ParseResult
	prefix := x.session.GetDAGPrefix(x.history)
	var pairs []link.Pair
	for _, name := range []string{
		"dag_id", "schedule", "timetable", "start_date", "end_date", "catchup", "max_active_runs",
	} {
		pairs = append(pairs, link.Pair{Key: name, Value: parsed.Canonical[prefix+name]})
	}
	if templates, label := parsed.Scenario.Templates, x.parseIndexKey("label"); label >= 0 && label < len(templates) {
		pairs = append(pairs, link.Pair{Key: "template", Value: templates[label]})
	}
	for _, pair := range pairs {
		if pair.Value == "" {
			continue
		}
		if line != nil {
			line = append(line, message.Part{Text: "  ·  "})
		}
		line = append(
			line,
			message.Part{Text: pair.Key + "=" + scenario.TruncateRunes(pair.Value, maxImageInputLength), Code: true},
		)
	}
	return line
}
