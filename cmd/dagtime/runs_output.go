package main

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/dagtime/dagtime/cmd/dagtime/internal/terminal"
	"github.com/dagtime/dagtime/engine"
)

// The limits on the templates that are printed without --task.
const maxPreviewTemplates, maxPreviewLines = 12, 3

func (a *app) printRuns(result runsResult, taskID string) error {
	switch a.flags.format {
	case formatJSON:
		return a.printRunsJSON(result, taskID)
	case formatCSV:
		a.printRunsCSV(result, taskID)
		return nil
	case formatMarkdown:
		var document engine.MarkdownBuilder
		document.WriteHeading(2, describeView(result))
		a.writeAnswer(&document, result.DAGView)
		a.writeRunTable(&document, result.DAGView)
		a.writeTaskTemplates(&document, result.DAGView, taskID)
		if len(result.linkNotes) == 0 {
			document.WriteLink(a.localize("export.open").String(), result.link)
		}
		a.stdout.PrintRaw(document.String())
		return nil
	}
	a.printRunsText(result, taskID)
	return nil
}

func describeView(result runsResult) engine.Text {
	return joinTexts(" · ", newCode(result.DAG.ID), newText("Airflow "+result.Airflow.Name))
}

func (a *app) printRunsText(result runsResult, taskID string) {
	p := a.stdout
	title := terminal.NewLine(describeView(result), terminal.Bold)
	p.PrintParagraph(0, terminal.Join(" · ", title, terminal.NewWord(result.location, terminal.Dim)))
	p.PrintParagraph(0, terminal.NewLine(result.Answer, terminal.Plain))
	p.PrintParagraph(0, terminal.NewLine(result.Details, terminal.Dim))
	for _, caveat := range result.Caveats {
		p.PrintParagraph(0, terminal.NewLine(caveat, terminal.Yellow))
	}
	if len(result.Rows) > 0 {
		p.PrintBlankLine()
		a.printRunTable(result.DAGView)
		a.printTaskTemplates(result.DAGView, taskID)
	}
	p.PrintBlankLine()
	for _, note := range result.linkNotes {
		p.PrintParagraph(0, terminal.NewLine(note, terminal.Dim))
	}
	p.PrintCode(0, result.link, terminal.Plain)
}

func (a *app) writeAnswer(document *engine.MarkdownBuilder, view *engine.DAGView) {
	document.WriteParagraph(a.joinSentences(view.Answer, view.Details))
	for _, caveat := range view.Caveats {
		document.WriteParagraph(caveat)
	}
}

// printTaskTemplates prints the whole templates of the task taskID for every run. If taskID is empty, it prints the
// start of each task's templates for the first run.
func (a *app) printTaskTemplates(view *engine.DAGView, taskID string) {
	p, printedCount := a.stdout, 0
	for _, run := range view.Runs() {
		tasks := selectTasks(run, taskID)
		tasks = slices.DeleteFunc(tasks, func(task engine.TaskInstance) bool { return len(task.Rendered) == 0 })
		if len(tasks) > 0 {
			p.PrintBlankLine()
			p.PrintParagraph(0, a.newLine(terminal.Bold, "cli.runs.templates", "run", run.ID))
		}
		tasks = slices.CompactFunc(tasks, func(a, b engine.TaskInstance) bool { return a.TaskID == b.TaskID })
		for _, task := range tasks {
			if taskID == "" && printedCount >= maxPreviewTemplates {
				p.PrintParagraph(2, a.newLine(terminal.Dim, "cli.runs.more_templates"))
				break
			}
			printedCount += len(task.Rendered)
			p.PrintParagraph(2, terminal.NewWord(task.TaskID, terminal.Plain))
			for _, source := range slices.Sorted(maps.Keys(task.Rendered)) {
				a.printRendered(task.Rendered[source], taskID == "")
			}
		}
		if taskID == "" {
			return
		}
	}
}

// collectTaskTemplates returns the sorted templates of the task taskID, and their text in each run, by run id. Both
// are empty if taskID is.
func (a *app) collectTaskTemplates(
	view *engine.DAGView, taskID string,
) (sources []string, textsByRun map[string]map[string]string) {
	textsByRun = map[string]map[string]string{}
	for _, run := range view.Runs() {
		index := slices.IndexFunc(run.Tasks, func(task engine.TaskInstance) bool { return task.TaskID == taskID })
		if index < 0 {
			continue
		}
		textsByRun[run.ID] = map[string]string{}
		for source, rendered := range run.Tasks[index].Rendered {
			textsByRun[run.ID][source] = a.describeRendered(rendered).String()
			sources = append(sources, source)
		}
	}
	slices.Sort(sources)
	return slices.Compact(sources), textsByRun
}

// writeTaskTemplates appends the whole templates of the task taskID for every run.
func (a *app) writeTaskTemplates(document *engine.MarkdownBuilder, view *engine.DAGView, taskID string) {
	sources, textsByRun := a.collectTaskTemplates(view, taskID)
	for _, run := range view.Runs() {
		if texts := textsByRun[run.ID]; len(texts) > 0 {
			document.WriteHeading(3, a.localize("cli.runs.templates", "run", run.ID))
			for _, source := range sources {
				document.WriteCodeBlock("text", terminal.SanitizeLines(texts[source]))
			}
		}
	}
}

func selectTasks(run engine.Run, taskID string) []engine.TaskInstance {
	return slices.DeleteFunc(run.Tasks, func(task engine.TaskInstance) bool {
		return cmp.Or(taskID, task.TaskID) != task.TaskID
	})
}

func (a *app) printRendered(rendered engine.Rendered, isPreview bool) {
	const indent = 4
	if rendered.Error != "" {
		a.stdout.PrintParagraph(indent, terminal.NewLine(a.describeRendered(rendered), terminal.Red))
		return
	}
	lines := strings.Split(strings.Trim(rendered.Text, "\r\n"), "\n")
	if isPreview && len(lines) > maxPreviewLines+1 {
		lines = append(
			lines[:maxPreviewLines], a.localize("cli.runs.more_lines", "count", len(lines)-maxPreviewLines).String(),
		)
	}
	a.stdout.PrintCode(indent, strings.Join(lines, "\n"), terminal.Cyan)
	if rendered.Unknown != nil {
		a.stdout.PrintParagraph(indent, a.newLine(terminal.Yellow, "cli.runs.unknown", "expressions", rendered.Unknown))
	}
}

// jsonRun has the keys of a run in the JavaScript API's result, and ds.
type jsonRun struct {
	RunID             string         `json:"run_id"`
	RunType           string         `json:"run_type"`
	State             string         `json:"state"`
	Reason            string         `json:"reason"`
	DS                *string        `json:"ds"`
	LogicalDate       *string        `json:"logical_date"`
	RunAfter          *string        `json:"run_after"`
	DataIntervalStart *string        `json:"data_interval_start"`
	DataIntervalEnd   *string        `json:"data_interval_end"`
	StartedAt         *string        `json:"started_at"`
	EndedAt           *string        `json:"ended_at"`
	PartitionKey      string         `json:"partition_key,omitempty"`
	Rendered          map[string]any `json:"rendered,omitempty"`
	Tasks             []jsonTask     `json:"tasks"`
}

type jsonTask struct {
	TaskID   string         `json:"task_id"`
	MapIndex *int           `json:"map_index,omitempty"`
	State    *string        `json:"state"`
	Rendered map[string]any `json:"rendered,omitempty"`
}

func convertRendered(rendered engine.Rendered) any {
	switch {
	case rendered.Error != "":
		return map[string]any{"error": rendered.Error}
	case rendered.Unknown != nil:
		return map[string]any{"unknown": rendered.Unknown, "text": rendered.Text}
	}
	return rendered.Text
}

func convertTask(task engine.TaskInstance) jsonTask {
	converted := jsonTask{TaskID: task.TaskID, State: formatJSONString(task.State), Rendered: map[string]any{}}
	if task.MapIndex >= 0 {
		converted.MapIndex = &task.MapIndex
	}
	for source, rendered := range task.Rendered {
		converted.Rendered[source] = convertRendered(rendered)
	}
	return converted
}

func (a *app) printRunsJSON(result runsResult, taskID string) error {
	runs := []jsonRun{}
	for row, run := range result.Runs() {
		converted := jsonRun{
			RunID: run.ID, RunType: run.Type, State: run.State, Reason: run.Reason, DS: formatJSONString(row.DS),
			LogicalDate: formatJSONTime(run.LogicalDate), RunAfter: formatJSONTime(run.RunAfter),
			DataIntervalStart: formatJSONTime(run.DataIntervalStart),
			DataIntervalEnd:   formatJSONTime(run.DataIntervalEnd),
			StartedAt:         formatJSONTime(run.StartedAt), EndedAt: formatJSONTime(run.EndedAt),
			PartitionKey: run.PartitionKey, Rendered: map[string]any{},
			Tasks: mapSlice(selectTasks(run, taskID), convertTask),
		}
		for index, cell := range row.Cells {
			converted.Rendered[result.Columns[index]] = convertRendered(cell)
		}
		runs = append(runs, converted)
	}
	return a.printJSON(struct {
		Airflow string    `json:"airflow"`
		DagID   string    `json:"dag_id"`
		Answer  string    `json:"answer"`
		Caveats []string  `json:"caveats"`
		Link    *string   `json:"link"`
		Runs    []jsonRun `json:"runs"`
	}{
		result.Airflow.Name, result.DAG.ID, a.joinSentences(result.Answer, result.Details).String(),
		mapSlice(result.Caveats, engine.Text.String), formatJSONString(result.link), runs,
	})
}

// printRunsCSV prints the runs of the table. The header has the JSON keys, and is not localized.
func (a *app) printRunsCSV(result runsResult, taskID string) {
	sources, textsByRun := a.collectTaskTemplates(result.DAGView, taskID)
	var file engine.CSVBuilder
	file.WriteRecord(append([]string{
		"dag_id", "run_id", "run_type", "reason", "state", "ds", "logical_date", "data_interval_start",
		"data_interval_end", "run_after", "started_at", "ended_at",
	}, slices.Concat(result.Columns, sources)...))
	for row, run := range result.Runs() {
		record := []string{run.DagID, run.ID, run.Type, run.Reason, run.State, row.DS}
		for _, t := range []time.Time{
			run.LogicalDate, run.DataIntervalStart, run.DataIntervalEnd, run.RunAfter, run.StartedAt, run.EndedAt,
		} {
			record = append(record, *cmp.Or(formatJSONTime(t), new("")))
		}
		for _, cell := range row.Cells {
			record = append(record, a.describeRendered(cell).String())
		}
		for _, source := range sources {
			record = append(record, textsByRun[run.ID][source])
		}
		file.WriteRecord(record)
	}
	a.stdout.PrintLines(file.String())
	for _, caveat := range result.Caveats {
		a.stderr.PrintParagraph(0, terminal.NewLine(caveat, terminal.Yellow))
	}
}
