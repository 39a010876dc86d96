package rpc

import (
	"cmp"
	"slices"
	"strings"

	"github.com/dagtime/dagtime/engine/internal/link"
	"github.com/dagtime/dagtime/engine/internal/message"
	"github.com/dagtime/dagtime/engine/internal/overview"
	"github.com/dagtime/dagtime/engine/internal/svg"
)

const (
	rowsPerPage                      = 50
	minDrawingWidth, maxDrawingWidth = 320, 1500
)

// viewSelection contains the view keys of an overview.
type viewSelection struct {
	zoneRequest
	// Tab is one of link.OverviewTabs. Range is "week" for the tab "load", or "year" for "calendar"; any other value
	// selects the day or the month. Day is a date in that period.
	Tab   string `json:"tab"`
	Range string `json:"range"`
	Day   string `json:"day"`
	// Search is overview.Query.Search. DAG, if it is not empty, is the only dag_id to show.
	Search string `json:"search"`
	DAG    string `json:"dag"`
	// Sort is an overview.SortKey, after "-" for descending order.
	Sort string `json:"sort"`
	// BrokenSensors replaces findingMarks.brokenSensors in an embed, which has no findings. It is a list with commas.
	BrokenSensors string `json:"brokenSensors"`
	// OlderRelease and NewerRelease are those of the upgrade report.
	OlderRelease string `json:"olderRelease"`
	NewerRelease string `json:"newerRelease"`
}

func (s viewSelection) toRequest() overview.Request {
	request := overview.Request{Kind: overview.Table, Query: overview.Query{Search: s.Search}, Date: s.Day}
	if s.DAG != "" {
		request.Query.DagIDs = []string{s.DAG}
	}
	switch {
	case s.Tab == "load" && s.Range == "week", s.Tab == "calendar" && s.Range == "year":
		request.Kind = overview.Kind(s.Range)
	case s.Tab == "load":
		request.Kind = overview.Day
	case s.Tab == "calendar":
		request.Kind = overview.Month
	case s.Tab == "dependencies":
		request.Kind = overview.Dependencies
	default:
		key, isDescending := strings.CutPrefix(s.Sort, "-")
		request.Query.Sort, request.Query.Descending = overview.SortKey(key), isDescending
	}
	return request
}

// stepView returns the view of selection, or nil if it is not ready.
func (c *projectCall) stepView(taskName string, selection viewSelection) *overview.View {
	o := c.stepOverview(selection.zoneRequest)
	if o == nil {
		return nil
	}
	request, s := selection.toRequest(), c.loaded.scenario
	marks := c.loaded.marks
	if request.Kind != overview.Table && request.Kind != overview.Dependencies {
		marks = nil // The other views do not change when the findings arrive.
	}
	view, _ := c.stepTask(taskName, [...]any{o, selection, marks}, func(task *projectTask) (any, error) {
		applyMarks(o, cmp.Or(c.loaded.marks, &findingMarks{brokenSensors: strings.Split(selection.BrokenSensors, ",")}))
		if c.loaded.form != nil && selection.Tab == "calendar" && s.FindDAG(selection.DAG) != nil {
			view, fieldError := overview.BuildDAGCalendar(task.yield, s, selection.DAG, o.Options, request)
			return view, fieldError.ToError()
		}
		view, fieldError := o.BuildView(task.yield, request)
		return view, fieldError.ToError()
	}).(*overview.View)
	return view
}

func applyMarks(o *overview.Overview, marks *findingMarks) {
	for i := range o.Rows {
		o.Rows[i].Findings = marks.counts[o.Rows[i].DAG.ID]
	}
	for _, sensor := range marks.brokenSensors {
		if dagID, taskID, isPair := strings.Cut(sensor, ":"); isPair {
			o.MarkBrokenSensor(dagID, taskID)
		}
	}
}

type projectViewRequest struct {
	projectRequest
	viewSelection
	// Page counts from 0. Width is in pixels.
	Page  int `json:"page"`
	Width int `json:"width"`
}

type projectViewResponse struct {
	projectStatus
	PageCount int `json:"pageCount,omitzero"`
	// Rows and EmptyColumns are set for the table, and the remaining fields for a drawing.
	Rows []projectRow `json:"rows,omitzero"`
	// EmptyColumns lists the optional columns in which no DAG of the project has a value.
	EmptyColumns []overview.SortKey `json:"emptyColumns,omitzero"`
	Title        *LocalizedMessage  `json:"title,omitzero"`
	Notes        []LocalizedMessage `json:"notes,omitzero"`
	SVG          string             `json:"svg,omitzero"`
	// Previous and Next are the values of Day for the adjacent periods, or empty if there is none.
	Previous string `json:"previous,omitzero"`
	Next     string `json:"next,omitzero"`
}

type projectRow struct {
	ID       string           `json:"id"`
	Status   overview.Status  `json:"status"`
	Schedule LocalizedMessage `json:"schedule"`
	// Source is the cron expression or preset, if Schedule does not contain it.
	Source   string            `json:"source"`
	Zone     string            `json:"zone"`
	NextRun  string            `json:"nextRun"`
	DS       string            `json:"ds"`
	Note     *LocalizedMessage `json:"note,omitzero"`
	Tags     []string          `json:"tags,omitzero"`
	Owner    string            `json:"owner"`
	Findings severityCounts    `json:"findings"`
	Location string            `json:"location"`
}

type severityCounts struct {
	Errors   int `json:"error"`
	Warnings int `json:"warning"`
	Notes    int `json:"note"`
}

// getProjectView returns one page of the table or of a drawing.
func (e *Server) getProjectView(request projectViewRequest) (projectViewResponse, error) {
	c := e.loadProject(request.projectRequest)
	view := c.stepView("view", request.viewSelection)
	response := projectViewResponse{projectStatus: c.status}
	if view == nil {
		return response, c.err
	}
	if view.Kind == overview.Table {
		indices := view.Select(request.toRequest().Query)
		response.PageCount = (len(indices) + rowsPerPage - 1) / rowsPerPage
		start := max(min(request.Page, response.PageCount-1), 0) * rowsPerPage
		for _, index := range indices[start:min(start+rowsPerPage, len(indices))] {
			response.Rows = append(response.Rows, e.localizeRow(view.Overview, &view.Rows[index]))
		}
		response.EmptyColumns = listEmptyColumns(view.Rows)
		return response, nil
	}
	notes := slices.Clip(view.Notes)
	switch {
	case view.Kind != overview.Dependencies || request.BrokenSensors != "" && c.loaded.marks == nil:
	case c.loaded.marks == nil:
		notes = append(notes, message.New("project.sensors_unchecked"))
	case slices.Contains(c.loaded.omissions, link.OmitsFunctions):
		notes = append(notes, link.OmitsFunctions.Describe())
	}
	response.Title, response.Notes = new(e.localizeMessage(view.Title)), e.localizeMessages(notes)
	response.PageCount, response.Previous, response.Next = view.PageCount, view.Previous, view.Next
	response.SVG = view.Draw(overview.DrawOptions{
		Width: float64(min(max(request.Width, minDrawingWidth), maxDrawingWidth)), Palette: svg.PagePalette,
		Page: max(min(request.Page, view.PageCount-1), 0),
	}).SVG
	return response, nil
}

func (e *Server) localizeRow(o *overview.Overview, row *overview.Row) projectRow {
	localized := projectRow{
		ID: row.DAG.ID, Status: row.Status, Schedule: e.localizeMessage(row.Schedule), Zone: row.GetZoneName(),
		DS: row.DS, Note: e.localizeOptional(row.Note), Tags: row.DAG.Tags, Owner: row.DAG.Owner,
		Findings: severityCounts(row.Findings), Location: row.FormatLocation(),
	}
	if len(row.DAG.Schedule.Crons) > 0 && !strings.Contains(localized.Schedule.Message, row.Source) {
		localized.Source = row.Source
	}
	if row.NextRun.IsSet() {
		localized.NextRun = e.catalogue.FormatText(formatRunTime(o, row.NextRun))
	}
	return localized
}

// localizeOptional returns nil for the zero Message.
func (e *Server) localizeOptional(m message.Message) *LocalizedMessage {
	if m.IsZero() {
		return nil
	}
	return new(e.localizeMessage(m))
}

func listEmptyColumns(rows []overview.Row) []overview.SortKey {
	hasValue := map[overview.SortKey]bool{}
	for i := range rows {
		dag := rows[i].DAG
		hasValue[overview.ByTags] = hasValue[overview.ByTags] || len(dag.Tags) > 0
		hasValue[overview.ByOwner] = hasValue[overview.ByOwner] || dag.Owner != ""
		hasValue[overview.ByFile] = hasValue[overview.ByFile] || dag.File != ""
	}
	optionalKeys := []overview.SortKey{overview.ByTags, overview.ByOwner, overview.ByFile}
	return slices.DeleteFunc(optionalKeys, func(key overview.SortKey) bool { return hasValue[key] })
}
