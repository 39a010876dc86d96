package rpc

import (
	"cmp"
	"slices"
	"strings"

	"github.com/dagtime/dagtime/engine"
	"github.com/dagtime/dagtime/engine/internal/export"
	"github.com/dagtime/dagtime/engine/internal/input"
	"github.com/dagtime/dagtime/engine/internal/link"
	"github.com/dagtime/dagtime/engine/internal/message"
	"github.com/dagtime/dagtime/engine/internal/overview"
	"github.com/dagtime/dagtime/engine/internal/tz"
)

// encodedProject is the result of export.ProjectLink.FormatPairs.
type encodedProject struct {
	pairs     []link.Pair
	omissions []link.Omission
}

// stepLink returns the project's keys for a link, or nil if they are not ready.
func (c *projectCall) stepLink(includesAnswers bool) *encodedProject {
	if c.loaded == nil {
		return nil
	}
	content, taskName := export.ProjectLink{Scenario: c.loaded.scenario, Omissions: c.loaded.omissions}, "link"
	if len(c.Settings.Answers) > 0 && !includesAnswers {
		settings := c.Settings
		settings.Answers = nil
		unanswered := c.stepLoad("unanswered", settings)
		if unanswered == nil {
			return nil
		}
		content.Unanswered, taskName = unanswered.scenario, "unanswered link"
	}
	encoded, _ := c.stepTask(taskName, c.loaded, func(task *projectTask) (any, error) {
		pairs, omissions, fieldError := content.FormatPairs(task.yield)
		return &encodedProject{pairs, omissions}, fieldError.ToError()
	}).(*encodedProject)
	return encoded
}

type projectPairsResponse struct {
	projectStatus
	Pairs []link.Pair        `json:"pairs,omitzero"`
	Notes []LocalizedMessage `json:"notes,omitzero"`
}

// getProjectLink returns the pairs that represent the project in the page's address.
func (e *Server) getProjectLink(request projectRequest) (projectPairsResponse, error) {
	c := e.loadProject(request)
	encoded := c.stepLink(false)
	if encoded == nil {
		return projectPairsResponse{projectStatus: c.status}, c.err
	}
	return projectPairsResponse{projectStatus: c.status, Pairs: encoded.pairs}, nil
}

type projectDAGRequest struct {
	projectRequest
	zoneRequest
	DAG string `json:"dag"`
}

// getProjectDAG returns the form's pairs for request.DAG and the DAGs that it waits for.
func (e *Server) getProjectDAG(request projectDAGRequest) (projectPairsResponse, error) {
	c := e.loadProject(request.projectRequest)
	if c.loaded == nil {
		return projectPairsResponse{projectStatus: c.status}, c.err
	}
	s := *c.loaded.scenario
	if zone, _ := c.resolveZone(request.zoneRequest); s.FindDAG(request.DAG) != nil &&
		zone != s.ResolveZone(s.FindDAG(request.DAG)) {
		s.Zones = []*tz.Zone{zone}
	}
	pairs, notes, err := export.FormatDAGPairs(&s, request.DAG)
	if c.loaded.isPinned {
		pairs = append(pairs, formatFromPair(c.now))
	}
	notes = append(notes, c.loaded.explainUnknownSchedule(request.DAG)...)
	notes = append(notes, c.loaded.describeOmissions(affectsOnlyFindings)...)
	return projectPairsResponse{c.status, pairs, e.localizeMessages(notes)}, err
}

// explainUnknownSchedule returns the import's reason for each unknown key of the schedule of the DAG dagID.
func (p *loadedProject) explainUnknownSchedule(dagID string) (notes []message.Message) {
	if p.imported == nil {
		return nil
	}
	for _, note := range p.imported.Notes {
		if note.ID == "project_import.unknown_setting" && note.DAG != nil && note.DAG.ID == dagID {
			location := overview.FormatLocation(note.File, note.Line)
			notes = append(notes, message.New("project.note_at", "location", location, "text", note.Message))
		}
	}
	return notes
}

func formatFromPair(now tz.Instant) link.Pair {
	return link.Pair{Key: "from", Value: input.FormatInstant(now, tz.UTC) + "Z"}
}

type exportProjectRequest struct {
	projectRequest
	viewSelection
	// Options.Pairs contains the view keys for a link.
	Options export.Options `json:"options"`
	// IncludesAnswers allows a link to contain the values that depend on projectSettings.Answers.
	IncludesAnswers bool `json:"includesAnswers"`
}

type exportProjectResponse struct {
	projectStatus
	exportResponse
	// Omissions describe what a link lacks. FrameURL is the URL in an iframe snippet.
	Omissions []LocalizedMessage `json:"omissions,omitzero"`
	FrameURL  string             `json:"frameUrl,omitzero"`
}

// exportProject exports the selected view in request.Options.Format.
func (e *Server) exportProject(request exportProjectRequest) (exportProjectResponse, error) {
	c := e.loadProject(request.projectRequest)
	var response exportProjectResponse
	var document *export.Document
	if slices.Contains([]string{"link", "embed", "iframe"}, request.Options.Format) {
		document = e.stepShareLink(c, request, &response)
	} else {
		document = c.stepDocument(request)
	}
	response.projectStatus = c.status
	if document != nil {
		response.exportResponse = exportResponse{
			document.Text, e.localizeMessages(document.Notes), document.Width, document.Height,
		}
	}
	return response, c.err
}

// stepDocument returns the selected view as a file, or nil if it is not ready.
func (c *projectCall) stepDocument(request exportProjectRequest) *export.Document {
	options := export.ViewOptions{
		Format: request.Options.Format, Theme: request.Options.Theme, Width: request.Options.Width,
		Rows: request.Options.Rows,
	}
	var report *projectReport
	var view *overview.View
	switch {
	case request.Tab == "findings" || request.Tab == "upgrade":
		countRows := func(group engine.DiagnosticGroup) int { return len(group.Diagnostics) }
		report = c.stepReportWithFixes("exported fixes", request.viewSelection, countRows)
	case request.Tab == "load" || request.Tab == "calendar" || c.stepFindings() != nil:
		view = c.stepView("exported view", request.viewSelection)
	}
	if report == nil && view == nil {
		return nil
	}
	key := [...]any{c.loaded, c.now, request.viewSelection, options}
	document, _ := c.stepTask("document", key, func(task *projectTask) (any, error) {
		if report != nil {
			return c.exportReport(task, report, options)
		}
		noted := *view
		noted.Notes = slices.Concat(view.Notes, c.loaded.describeOmissions(affectsEveryView))
		document, err := export.ExportView(task.yield, &noted, options)
		return &document, err
	}).(*export.Document)
	return document
}

func (c *projectCall) exportReport(
	task *projectTask, report *projectReport, options export.ViewOptions,
) (*export.Document, error) {
	e := engine.NewWithCatalogue(c.catalogue)
	var notes []engine.Text
	limits := slices.Concat(c.loaded.describeOmissions(affectsEveryView), c.loaded.describeReportLimits(report))
	for _, limit := range limits {
		notes = append(notes, c.catalogue.FormatParts(limit))
	}
	format := engine.Format(options.Format)
	exportOptions := engine.ExportOptions{Theme: options.Theme, Width: options.Width, Rows: options.Rows}
	var document engine.Document
	var err error
	if report.From == nil {
		document, err = e.ExportFindings(task.newContext(), report.Groups, notes, format, exportOptions)
	} else {
		document, err = e.ExportUpgrade(task.newContext(), report, notes, format, exportOptions)
	}
	converted := &export.Document{Text: document.Text, Width: document.Width, Height: document.Height}
	for _, note := range document.Notes {
		converted.Notes = append(converted.Notes, message.New("impact.text", "text", note.Text))
	}
	return converted, err
}

// stepShareLink returns the link or the embed of the selected view, or nil if it is not ready. It sets the fields of
// response that only those have.
func (e *Server) stepShareLink(
	c *projectCall, request exportProjectRequest, response *exportProjectResponse,
) *export.Document {
	options := request.Options
	isEmbeddedGraph := options.Format != "link" && request.Tab == "dependencies"
	if c.loaded == nil || isEmbeddedGraph && c.stepFindings() == nil {
		return nil
	}
	zone, _ := c.resolveZone(request.zoneRequest)
	pairs := []link.Pair{{Key: "tab", Value: request.Tab}, {Key: link.DisplayZoneKey, Value: zone.Name()}}
	pairs = append(pairs, slices.DeleteFunc(options.Pairs, func(pair link.Pair) bool {
		return !slices.Contains(link.OverviewKeys, pair.Key) || options.FromNow && pair.Key == "view.day"
	})...)
	var projectPairs []link.Pair
	if c.loaded.form != nil {
		projectPairs = export.FormatSharedPairs(c.loaded.formPairs, c.loaded.form, options.FromNow)
	} else {
		encoded := c.stepLink(request.IncludesAnswers)
		if encoded == nil {
			return nil
		}
		for _, omission := range encoded.omissions {
			response.Omissions = append(response.Omissions, e.localizeMessage(omission.Describe()))
		}
		if !options.FromNow {
			pairs = append(pairs, formatFromPair(c.now))
		}
		projectPairs = encoded.pairs
		// The ids of sensors could contain answers.
		isEmbeddedGraph = isEmbeddedGraph && !slices.Contains(encoded.omissions, link.OmitsAnswers)
	}
	if isEmbeddedGraph {
		sensors := cmp.Or(strings.Join(c.loaded.marks.brokenSensors, ","), "none")
		pairs = append(pairs, link.Pair{Key: "view.broken", Value: sensors})
	}
	pairs = slices.Concat(pairs, []link.Pair{{Key: "lang", Value: options.Language}}, projectPairs)
	title := e.catalogue.FormatText(message.New("project.frame_title", "version", c.loaded.scenario.Airflow.Name))
	document, err := export.FormatShareLink(pairs, options, title)
	if options.Format == "iframe" && err == nil {
		options.Format = "embed"
		frame, _ := export.FormatShareLink(pairs, options, title) // It has the same inputs.
		response.FrameURL = frame.Text
	}
	// The only note is on the length, and recommends a scenario file, which an overview does not have.
	isLong := len(document.Notes) > 0
	document.Notes, c.err = nil, err
	if isLong && request.Options.Format == "link" {
		document.Notes = []message.Message{message.New("project.long_link", "length", len(document.Text))}
	}
	return &document
}
