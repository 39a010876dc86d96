package rpc

import (
	"github.com/dagtime/dagtime/engine/internal/compare"
	"github.com/dagtime/dagtime/engine/internal/message"
	"github.com/dagtime/dagtime/engine/internal/svg"
	"github.com/dagtime/dagtime/engine/internal/table"
	"github.com/dagtime/dagtime/engine/internal/timeline"
	"github.com/dagtime/dagtime/engine/internal/trial"
	"github.com/dagtime/dagtime/engine/internal/tz"
)

// maxComparedRows is the maximum number of rows in one response.
const maxComparedRows = 100

// maxComparedCellBytes is the length of a template's value in the table.
const maxComparedCellBytes = 60

type compareRowsRequest struct {
	First int     `json:"first"`
	Count int     `json:"count"`
	Width float64 `json:"width"`
	// Follow centers the chart on the requested rows instead of the deploy time.
	Follow bool `json:"follow"`
}

// comparedRun is one side of a row. Its cells are the start, ds, the interval, the run id and the templates.
type comparedRun struct {
	Cells []string `json:"cells"`
	// Failures maps a cell index to the error of its template.
	Failures map[int]string `json:"failures"`
}

type comparedRow struct {
	RunAfter     string         `json:"due"`
	Weekday      string         `json:"weekday"`
	RunCount     int            `json:"count"`
	LastRunAfter string         `json:"last"`
	Runs         []*comparedRun `json:"runs"`
}

type compareRowsResponse struct {
	Rows []comparedRow `json:"rows"`
	SVG  string        `json:"svg"`
}

// listComparisonRows returns a range of the comparison's rows, and a chart of both sides on one axis.
func (e *Server) listComparisonRows(request compareRowsRequest) (compareRowsResponse, error) {
	analysis := e.analysisJobs["compare"]
	if analysis == nil || analysis.comparison == nil {
		return compareRowsResponse{}, message.NewFieldError("page.nothing_shown")
	}
	c, rows := analysis.comparison, []comparedRow{}
	first := min(max(request.First, 0), c.Len())
	end := min(first+min(max(request.Count, 0), maxComparedRows), c.Len())
	for index := first; index < end; index++ {
		row := c.At(index)
		rows = append(rows, comparedRow{
			RunAfter:     table.FormatTimestamp(c.GetRunAfter(index), c.Zone),
			Weekday:      e.catalogue.FormatText(message.FormatWeekday(c.Zone.ToTime(c.GetRunAfter(index)))),
			RunCount:     row.RunCount,
			LastRunAfter: table.FormatTimestamp(row.LastRunAfter, c.Zone),
			Runs:         []*comparedRun{e.formatComparedRun(c, row, 0), e.formatComparedRun(c, row, 1)},
		})
	}
	chart := timeline.Chart{Tracks: c.tracks, Palette: svg.PagePalette}
	chart.Width, chart.Catalogue = min(max(request.Width, 200), maxWindowSize), e.catalogue
	chart.Zones = svg.ListDisplayZones([]*tz.Zone{c.Zone}, analysis.session.ParseResult.Zones)
	for side, track := range c.tracks {
		track.Title = e.catalogue.FormatText(c.Sides[side].Name)
	}
	chart.Window = chart.DefaultWindow()
	if request.Follow && end > first {
		from, until := c.GetRunAfter(first), c.At(end-1).LastRunAfter
		margin := max((until-from)/tz.Instant(end-first), tz.Minute)
		chart.Window = svg.Window{From: from - 2*margin, Until: until + margin/2}.Clamp()
	}
	return compareRowsResponse{Rows: rows, SVG: chart.Draw().SVG}, nil
}

func (e *Server) formatComparedRun(c *comparisonResult, row compare.Row, side int) *comparedRun {
	run := row.Runs[side]
	if run == nil {
		return nil
	}
	id, _ := run.ID()
	start, ds := table.FormatTimestamp(run.StartedAt, c.Zone), ""
	interval := table.FormatTimestamp(run.Interval.Start, c.Zone)
	if run.LogicalDate.IsSet() {
		ds = trial.FormatDS(run.LogicalDate)
	}
	if run.Interval.IsSet() {
		interval += " → " + table.FormatTimestamp(run.Interval.End, c.Zone)
	}
	formatted := &comparedRun{[]string{start, ds, interval, id}, map[int]string{}}
	for column := range c.Columns {
		var text string
		if result := c.RenderCell(row, column, side); result != nil {
			text = result.Excerpt(maxComparedCellBytes)
			if result.Failure != nil {
				formatted.Failures[len(formatted.Cells)] = e.catalogue.FormatText(result.Failure.ToMessage())
			}
		}
		formatted.Cells = append(formatted.Cells, text)
	}
	return formatted
}
