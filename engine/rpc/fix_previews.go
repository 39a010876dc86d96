package rpc

import (
	"github.com/dagtime/dagtime/engine/internal/message"
	"github.com/dagtime/dagtime/engine/internal/template"
	"github.com/dagtime/dagtime/engine/internal/trial"
	"github.com/dagtime/dagtime/engine/internal/tz"
)

// maxPreviewBytes is the maximum length of a rendered value in a preview.
const maxPreviewBytes = 80

func getTaskID(source template.Source) string {
	if source.Task == nil {
		return ""
	}
	return source.Task.ID
}

// pagePreviews is the previews of one fix, which share a run.
type pagePreviews struct {
	Caption string           `json:"caption"`
	Rows    []pagePreviewRow `json:"rows"`
}

type pagePreviewRow struct {
	TaskID    string    `json:"task"`
	Before    tableCell `json:"before"`
	After     tableCell `json:"after"`
	IsChanged bool      `json:"changed"`
}

// localizePreviews returns nil if there are no previews.
func (e *Server) localizePreviews(previews []trial.Preview, displayZone *tz.Zone) *pagePreviews {
	if len(previews) == 0 {
		return nil
	}
	formatResult := func(result *template.Result) tableCell {
		switch {
		case result == nil:
			return tableCell{Text: e.catalogue.FormatText(message.New("compare.no_run"))}
		case result.Failure != nil:
			return tableCell{Text: e.catalogue.FormatText(message.New("findings.preview.error"))}
		}
		return tableCell{result.Excerpt(maxPreviewBytes), true}
	}
	caption := message.New(
		"findings.preview.caption", "when", trial.DescribeInstant(previews[0].Run.RunAfter, displayZone),
	)
	localized := &pagePreviews{Caption: e.catalogue.FormatText(caption)}
	for _, p := range previews {
		row := pagePreviewRow{getTaskID(p.Source), formatResult(p.Before), formatResult(p.After), p.IsChanged()}
		localized.Rows = append(localized.Rows, row)
	}
	return localized
}
