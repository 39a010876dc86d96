package engine

import (
	"cmp"
	"context"
	"time"

	"github.com/dagtime/dagtime/engine/internal/export"
	"github.com/dagtime/dagtime/engine/internal/link"
	"github.com/dagtime/dagtime/engine/internal/session"
)

// Format is an output format of Export.
type Format string

// The output formats.
const (
	SVG          Format = "svg"
	Markdown     Format = "markdown"
	CSV          Format = "csv"
	ScenarioJSON Format = "scenario"
	ShareURL     Format = "link"
	EmbedURL     Format = "embed"
	IFrame       Format = "iframe"
)

// ExportOptions configures Export. A zero field selects its default, and a format ignores fields that do not apply.
type ExportOptions struct {
	// Now resolves relative dates and an absent `from`. Set it unless the link has only absolute dates.
	Now time.Time
	// BaseURL is the page that links open. The default is the page of the exported link.
	BaseURL string
	// FromNow keeps the dates of links relative to the reader's current time.
	FromNow bool
	// Inputs adds the form to an embed.
	Inputs bool
	// Theme is "light" or "dark".
	Theme string
	// Width is that of an SVG, and Height that of an embed, in pixels.
	Width, Height int
	// Rows is the maximum number of rows in Markdown and CSV.
	Rows int
	// WholeTemplates is as in LinkOptions.
	WholeTemplates bool
}

// Document is the result of Export.
type Document struct {
	Text string
	// Notes report truncated content and links that may stop working.
	Notes []Message
	// Width and Height are in pixels. They are zero for formats without a size.
	Width, Height float64
}

// Export simulates the scenario in url and returns it in format. The view keys of url select the DAG and the run.
func (e *Engine) Export(ctx context.Context, url string, format Format, options ExportOptions) (Document, error) {
	pairs, parsed, err := parseURL(url, options.Now)
	if err != nil {
		return Document{}, e.localizeError(err)
	}
	s := session.New(parsed)
	err = s.Simulation.RunToEnd(ctx, 0)
	if err != nil {
		return Document{}, e.localizeError(cmp.Or(s.Err(), err))
	}
	options.BaseURL = cmp.Or(options.BaseURL, export.GetBaseURL(url))
	return e.exportSession(s, pairs, format, options)
}

// exportSession exports s, whose simulation has finished. pairs are the keys from which s was parsed.
func (e *Engine) exportSession(
	s *session.Session, pairs []link.Pair, format Format, options ExportOptions,
) (Document, error) {
	request := export.Options{
		Format: string(format), Pairs: pairs, Base: options.BaseURL,
		Now: options.Now.Unix(), FromNow: options.FromNow, Inputs: options.Inputs, Theme: options.Theme,
		Width: options.Width, Height: options.Height, Rows: options.Rows, WholeTemplates: options.WholeTemplates,
	}
	request.Language = request.GetKey("lang")
	exported, err := export.BuildDocument(s, e.catalogue, request)
	return e.convertDocument(exported), e.localizeError(err)
}

func (e *Engine) convertDocument(exported export.Document) Document {
	document := Document{Text: exported.Text, Width: exported.Width, Height: exported.Height}
	for _, note := range exported.Notes {
		document.Notes = append(document.Notes, e.localizeMessage(note))
	}
	return document
}
