package main

import (
	"cmp"
	"context"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/dagtime/dagtime/cmd/dagtime/internal/terminal"
	"github.com/dagtime/dagtime/engine"
	"github.com/dagtime/dagtime/engine/scenario"
)

var sortKeys = []string{"dag_id", "next_run", "schedule", "zone", "ds", "tags", "owner", "file"}

func (a *app) newListCommand() *cobra.Command {
	command := a.newCommand("list [PATH...]", "cli.help.list", -1, `dagtime list dags/
dagtime list . --sort next_run --timezone seoul
dagtime list . --search billing --format json
dagtime list . --env ENVIRONMENT=production --format ical > runs.ics`)
	var query engine.OverviewQuery
	sortKey := sortKeys[0]
	a.addLocalFlag(command, &query.Search, flagSpec{name: "search", placeholder: "TEXT", helpID: "cli.flag.search"})
	a.addLocalFlag(command, &sortKey, flagSpec{
		name: "sort", placeholder: "KEY", helpID: "cli.flag.sort", choices: sortKeys,
	})
	a.addFormatFlag(command, formatJSON, formatMarkdown, formatCSV, formatICal)
	command.RunE = func(command *cobra.Command, paths []string) error {
		choice, err := a.parseChoice(strings.ReplaceAll(sortKey, "-", "_"), sortKeys)
		if err != nil {
			return labelError("--sort", err)
		}
		query.Sort = engine.SortKey(choice)
		return a.listDAGs(command.Context(), paths, query)
	}
	return command
}

func (a *app) listDAGs(ctx context.Context, paths []string, query engine.OverviewQuery) error {
	p, err := a.loadProject(ctx, paths, importOptions{selectionOnly: true})
	if err != nil {
		return err
	}
	s := a.newDeployment(p).Scenario
	if a.flags.format != formatText && a.flags.format != formatJSON {
		s = p.copyWithPrintedPaths(s)
	}
	zone := a.selectDisplayZone(s)
	overviewOptions := engine.OverviewOptions{Zone: zone}
	if a.flags.format == formatCSV { // It has a column for each severity.
		overviewOptions.Findings, err = a.countFindings(ctx, p)
		if err != nil {
			return err
		}
	}
	overview, err := a.engine.NewOverview(ctx, s, overviewOptions)
	if err != nil {
		return err
	}
	defer a.reportContext(p)
	switch a.flags.format {
	case formatText:
		a.printDAGTable(p, overview.ListDAGs(query), zone)
		return nil
	case formatJSON:
		return a.printDAGsJSON(p, overview.ListDAGs(query))
	}
	request, options := engine.OverviewRequest{Kind: engine.TableView, Query: query}, engine.ExportOptions{}
	if a.flags.format != formatICal {
		options.Rows = len(s.DAGs)
	}
	document, err := overview.Export(ctx, request, engine.Format(a.flags.format), options)
	a.stdout.PrintLines(document.Text)
	for _, note := range document.Notes {
		a.stderr.PrintParagraph(0, terminal.Line{{Text: note.Text, Style: terminal.Yellow}})
	}
	return err
}

// countFindings returns the findings of check by DAG id.
func (a *app) countFindings(ctx context.Context, p *project) (map[string]engine.FindingCounts, error) {
	filter, err := a.newFilter(p.config)
	if err != nil {
		return nil, err
	}
	report, err := a.buildCheckReport(ctx, p, filter)
	if err != nil {
		return nil, err
	}
	countsByID := map[string]engine.FindingCounts{}
	for _, d := range report.findings {
		counts := countsByID[d.DagID]
		switch d.Severity {
		case severityError:
			counts.Errors++
		case severityWarning:
			counts.Warnings++
		default:
			counts.Notes++
		}
		countsByID[d.DagID] = counts
	}
	return countsByID, nil
}

func (p *project) copyWithPrintedPaths(s *scenario.Scenario) *scenario.Scenario {
	copied := *s
	copied.DAGs = slices.Clone(s.DAGs)
	for index := range copied.DAGs {
		copied.DAGs[index].File = p.formatFile(s.DAGs[index].File)
	}
	return &copied
}

// selectDisplayZone returns the zone of a table of DAGs: --timezone, or else the zone that all scheduled DAGs of s
// have, or else Airflow's default_timezone.
func (a *app) selectDisplayZone(s *scenario.Scenario) *scenario.Zone {
	var commonZone *scenario.Zone
	for index := range s.DAGs {
		dag := &s.DAGs[index]
		if dag.HasUnknownSchedule() || dag.Schedule.Kind == scenario.NoSchedule {
			continue
		}
		zone := cmp.Or(dag.Schedule.Timezone, s.ResolveZone(dag))
		if commonZone != nil && commonZone.Name() != zone.Name() {
			return cmp.Or(a.zone, s.GetDefaultZone())
		}
		commonZone = zone
	}
	return cmp.Or(a.zone, commonZone, s.GetDefaultZone())
}

// formatNextRun returns the weekday and the time of summary's next run, or "".
func (a *app) formatNextRun(summary engine.DAGSummary) string {
	if summary.NextRun.IsZero() {
		return ""
	}
	layout := "2006-01-02 15:04"
	if summary.NextRun.Second() != 0 {
		layout = time.DateTime
	}
	weekday := a.localize("time.weekday." + strconv.Itoa(int(summary.NextRun.Weekday())))
	return weekday.String() + " " + summary.NextRun.Format(layout)
}

func (a *app) printDAGTable(p *project, summaries []engine.DAGSummary, zone *scenario.Zone) {
	columns := []terminal.Column{
		{Header: a.newLine(terminal.Bold, "cli.column.dag")},
		{Header: a.newLine(terminal.Bold, "cli.column.next_run", "zone", zone.FormatCity()), CanWrap: true},
		{Header: terminal.NewWord("ds", terminal.Bold)},
		{Header: a.newLine(terminal.Bold, "cli.column.schedule"), CanWrap: true, IsDetail: true},
		{Header: a.newLine(terminal.Bold, "cli.column.zone"), IsDetail: true},
		{Header: a.newLine(terminal.Bold, "cli.column.file"), IsDetail: true},
	}
	rows := mapSlice(summaries, func(summary engine.DAGSummary) []terminal.Line {
		noteStyle := terminal.Dim
		if summary.Status == "unknown" || summary.Status == "never" || summary.Status == "rejected" {
			noteStyle = terminal.Yellow
		}
		nextRun := terminal.NewWord(a.formatNextRun(summary), terminal.Plain)
		return []terminal.Line{
			terminal.NewWord(summary.DAG.ID, terminal.Cyan),
			terminal.Join(" ", nextRun, terminal.NewLine(summary.Note, noteStyle)),
			terminal.NewWord(summary.DS, terminal.Plain),
			terminal.NewLine(summary.Schedule, terminal.Plain),
			terminal.NewWord(summary.Zone, terminal.Plain),
			terminal.NewWord(formatLocation(p.formatFile(summary.DAG.File), summary.DAG.Line), terminal.Dim),
		}
	})
	if len(rows) > 0 {
		a.stdout.PrintTable(columns, rows)
		a.stderr.PrintBlankLine()
	}
	a.stderr.PrintParagraph(0, a.newLine(terminal.Plain, "cli.list.count", "count", len(rows)))
}

type jsonDAG struct {
	DagID       string   `json:"dag_id"`
	Status      string   `json:"status"`
	Schedule    *string  `json:"schedule"`
	Description string   `json:"description"`
	Timezone    *string  `json:"timezone"`
	NextRun     *string  `json:"next_run"`
	DS          *string  `json:"ds"`
	Note        string   `json:"note,omitempty"`
	File        string   `json:"file"`
	Line        int      `json:"line"`
	Tags        []string `json:"tags,omitempty"`
	Owner       string   `json:"owner,omitempty"`
	Unknown     []string `json:"unknown,omitempty"`
}

func (a *app) printDAGsJSON(p *project, summaries []engine.DAGSummary) error {
	dags := mapSlice(summaries, func(summary engine.DAGSummary) jsonDAG {
		dag := summary.DAG
		if dag.IsUnknown("schedule") {
			summary.Source = ""
		}
		return jsonDAG{
			DagID: dag.ID, Status: summary.Status, Schedule: formatJSONString(summary.Source),
			Description: summary.Schedule.String(), Timezone: formatJSONString(summary.Zone),
			NextRun: formatJSONTime(summary.NextRun), DS: formatJSONString(summary.DS), Note: summary.Note.String(),
			File: p.formatFile(dag.File), Line: dag.Line, Tags: dag.Tags, Owner: dag.Owner, Unknown: dag.Unknown,
		}
	})
	return a.printJSON(struct {
		jsonContext
		DAGs   []jsonDAG        `json:"dags"`
		Errors []jsonDiagnostic `json:"errors"`
	}{a.newJSONContext(p), dags, a.convertDiagnostics(p.source, a.listProblems(p))})
}
