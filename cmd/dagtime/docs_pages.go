package main

import (
	"cmp"
	"context"
	"path"
	"slices"
	"strings"

	"github.com/dagtime/dagtime/engine"
)

// The layout of the output directory.
const (
	indexPage         = "index.md"
	dagDirectory      = "dags"
	overviewDirectory = "overview"
)

// imageWidth is in pixels. It fits the content column of MkDocs and Sphinx themes with little scaling.
const imageWidth = 760

// overviewViews lists the images of the index page.
var overviewViews = []struct {
	kind      engine.ViewKind
	headingID string
}{
	{engine.DayView, "cli.docs.day"},
	{engine.WeekView, "cli.docs.week"},
	{engine.YearView, "cli.docs.year"},
	{engine.DependenciesView, "cli.docs.dependencies"},
}

// listImageNames returns the names of the image that follows the page's colour scheme, the light and the dark one.
func listImageNames(stem string) []string {
	return []string{stem + ".svg", stem + ".light.svg", stem + ".dark.svg"}
}

// writeImages writes the images for stem, and appends them to document, which is in pageDirectory.
func (s *site) writeImages(
	document *engine.MarkdownBuilder, pageDirectory, stem, description string,
	draw func(engine.ExportOptions) (engine.Document, error),
) error {
	light, lightError := draw(engine.ExportOptions{Now: s.now, Width: imageWidth, Theme: "light"})
	dark, darkError := draw(engine.ExportOptions{Now: s.now, Width: imageWidth, Theme: "dark"})
	if err := cmp.Or(lightError, darkError); err != nil {
		return err
	}
	names := listImageNames(stem)
	for index, image := range []string{engine.AddDarkScheme(light.Text), light.Text, dark.Text} {
		if err := s.output.writeFile(path.Join(pageDirectory, names[index]), image); err != nil {
			return err
		}
	}
	document.WriteImage(description, names[0])
	document.WriteLinks(
		engine.MarkdownLink{Text: s.localize("cli.docs.light").String(), URL: names[1]},
		engine.MarkdownLink{Text: s.localize("cli.docs.dark").String(), URL: names[2]},
	)
	return nil
}

func (s *site) writeIndexPage(ctx context.Context) error {
	var document engine.MarkdownBuilder
	zone := s.indexZone
	document.WriteHeading(1, s.localize("cli.docs.title"))
	document.WriteParagraph(s.localize(
		"cli.docs.context", "count", len(s.summaries), "release", s.scenario.Airflow.Name, "zone", zone.Name(),
		"now", zone.ToTime(s.scenario.From).Format("2006-01-02 15:04"),
	))
	if s.baseURL != "" {
		lacksFiles := len(s.listProblems(s.project))+len(s.withheldFiles) > 0
		options := engine.OverviewLinkOptions{Zone: s.zone, HasImportErrors: lacksFiles}
		fragment, _, err := s.engine.FormatOverviewLink(s.scenario, options)
		s.writeHostedLink(&document, fragment, err)
	}
	s.writeOmissions(&document)
	document.WriteHeading(2, s.localize("cli.docs.dags"))
	s.writeDAGTable(&document)
	for _, view := range overviewViews {
		if view.kind == engine.DependenciesView && !slices.ContainsFunc(s.summaries, s.hasNeighbors) {
			continue
		}
		heading := s.localize(view.headingID)
		document.WriteHeading(2, heading)
		draw := func(options engine.ExportOptions) (engine.Document, error) {
			return s.overview.Export(ctx, engine.OverviewRequest{Kind: view.kind}, engine.SVG, options)
		}
		err := s.writeImages(&document, ".", path.Join(overviewDirectory, string(view.kind)), heading.String(), draw)
		if err != nil {
			return err
		}
	}
	return s.output.writeFile(indexPage, document.String())
}

func (s *site) hasNeighbors(summary engine.DAGSummary) bool {
	upstream, _ := s.viewer.ListNeighbors(summary.DAG.ID)
	return len(upstream) > 0
}

// writeHostedLink appends the link for fragment, or the reason err for its absence.
func (s *site) writeHostedLink(document *engine.MarkdownBuilder, fragment string, err error) {
	if err != nil {
		document.WriteParagraph(s.localize("cli.runs.no_link", "why", err.Error()))
		return
	}
	document.WriteLink(s.localize("export.open").String(), s.baseURL+fragment)
}

// writeOmissions lists the files whose DAGs are missing from the pages.
func (s *site) writeOmissions(document *engine.MarkdownBuilder) {
	projectNotes, _ := s.project.listNotes()
	problems := append(s.listProblems(s.project), slices.DeleteFunc(projectNotes, func(d engine.Diagnostic) bool {
		return !slices.Contains(s.project.result.Project.DAGFiles, d.File)
	})...)
	for _, file := range s.withheldFiles {
		problems = append(problems, engine.Diagnostic{File: file, Title: s.localize("cli.docs.withheld")})
	}
	if len(problems) == 0 {
		return
	}
	document.WriteParagraph(s.localize("cli.docs.omissions"))
	document.WriteList(mapSlice(problems, func(d engine.Diagnostic) engine.MarkdownLine {
		return joinTexts(": ", newCode(formatLocation(d.File, d.Line)), d.Title)
	}))
}

func (s *site) writeDAGTable(document *engine.MarkdownBuilder) {
	zone := s.indexZone.FormatCity()
	rows, urls := [][]engine.MarkdownLine{{
		s.localize("cli.column.dag"), s.localize("cli.column.schedule"),
		s.localize("cli.column.next_run", "zone", zone), newCode("ds"),
	}}, []string{""}
	for _, summary := range s.summaries {
		if summary.Zone == s.indexZone.Name() {
			summary.Zone = ""
		}
		rows = append(rows, []engine.MarkdownLine{
			newText(summary.DAG.ID), joinTexts(" · ", summary.Schedule, newText(summary.Zone)),
			joinTexts(" ", newText(s.formatNextRun(summary)), summary.Note), newCode(summary.DS),
		})
		urls = append(urls, path.Join(dagDirectory, formatFileStem(summary.DAG.ID)+".md"))
	}
	document.WriteTextTable(rows, urls)
}

func (s *site) writeDAGPage(ctx context.Context, summary engine.DAGSummary) error {
	var document engine.MarkdownBuilder
	dagID, stem := summary.DAG.ID, formatFileStem(summary.DAG.ID)
	document.WriteHeading(1, newText(dagID))
	view, err := s.viewer.ViewDAG(ctx, engine.ViewOptions{DagID: dagID, Zone: s.zone, RunCount: defaultRunCount})
	if ctx.Err() != nil {
		return ctx.Err()
	}
	s.writeProperties(&document, summary)
	if s.baseURL != "" && view != nil {
		link, err := view.Export(engine.ShareURL, engine.ExportOptions{Now: s.now, FromNow: true})
		s.writeHostedLink(&document, link.Text, err)
	}
	switch {
	case err != nil:
		document.WriteParagraph(s.localize("cli.docs.not_simulated", "why", err.Error()))
	case len(view.Rows) == 0:
		s.writeAnswer(&document, view)
	default:
		// The image contains the answer and the caveats.
		draw := func(options engine.ExportOptions) (engine.Document, error) { return view.Export(engine.SVG, options) }
		if err := s.writeImages(&document, dagDirectory, stem, view.Answer.String(), draw); err != nil {
			return err
		}
		document.WriteHeading(2, s.localize("cli.docs.runs"))
		for _, caveat := range view.Caveats {
			document.WriteParagraph(caveat)
		}
		s.writeRunTable(&document, view)
	}
	upstream, downstream := s.viewer.ListNeighbors(dagID)
	s.writeNeighbors(&document, "cli.docs.upstream", upstream)
	s.writeNeighbors(&document, "cli.docs.downstream", downstream)
	document.WriteLink(s.localize("cli.docs.all").String(), "../"+indexPage)
	return s.output.writeFile(path.Join(dagDirectory, stem+".md"), document.String())
}

func (s *site) writeProperties(document *engine.MarkdownBuilder, summary engine.DAGSummary) {
	var items []engine.MarkdownLine
	addItem := func(labelID string, value engine.Text) {
		if len(value) > 0 {
			items = append(items, joinTexts(": ", s.localize(labelID), value))
		}
	}
	dag, schedule := summary.DAG, summary.Schedule
	if summary.Status == "scheduled" && !strings.Contains(schedule.String(), summary.Source) {
		schedule = joinTexts(" · ", schedule, newCode(summary.Source))
	}
	addItem("cli.column.schedule", schedule)
	addItem("cli.column.zone", newText(summary.Zone))
	addItem("cli.column.owner", newCode(dag.Owner))
	addItem("cli.column.tags", joinTexts(", ", mapSlice(dag.Tags, newCode)...))
	addItem("cli.column.file", newCode(formatLocation(dag.File, dag.Line)))
	document.WriteList(items)
}

func (s *site) writeNeighbors(document *engine.MarkdownBuilder, headingID string, dagIDs []string) {
	if len(dagIDs) > 0 {
		document.WriteHeading(2, s.localize(headingID))
		document.WriteLinks(mapSlice(dagIDs, func(id string) engine.MarkdownLink {
			return engine.MarkdownLink{Text: id, URL: formatFileStem(id) + ".md"}
		})...)
	}
}
