package export

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/dagtime/dagtime/engine/internal/link"
	"github.com/dagtime/dagtime/engine/internal/message"
	"github.com/dagtime/dagtime/engine/internal/scheduler"
	"github.com/dagtime/dagtime/engine/internal/table"
	"github.com/dagtime/dagtime/engine/scenario"
)

const (
	defaultMarkdownRows, maxMarkdownRows = 20, 1000
	// leadingRowCount is the number of initial rows that a truncated table keeps before it skips to the selected run.
	leadingRowCount = 3

	maxInputCount, maxMarkdownTemplates = 30, 10
	maxInputLength, maxCellLength       = 300, 200
	// maxHeadingLength is the maximum length of a template used as a column header. Longer ones are numbered.
	maxHeadingLength = 40
)

func (x *exporter) exportMarkdown() (Document, error) {
	limit, rowsError := validateRange("rows", x.Rows, defaultMarkdownRows, 1, maxMarkdownRows)
	result, fieldError := x.buildShareURL()
	fieldError = cmp.Or(rowsError, fieldError)
	if fieldError != nil {
		return Document{}, fieldError
	}
	if strings.HasPrefix(result.Text, "#") {
		return Document{}, message.NewFieldError("export.needs_base").WithField("base")
	}
	var document Markdown
	document.WriteParagraph(x.formatTitle())
	document.WriteParagraph(x.formatLine(x.headline.Answer...))
	document.WriteParagraph(x.formatLine(slices.Concat(x.headline.Warnings, x.headline.Reasons)...))
	for _, caveat := range x.headline.Caveats.ListAll() {
		document.WriteParagraph(x.formatLine(caveat))
	}

	cells := x.newCellRenderer(x.session.ListColumns(x.history), maxCellLength)
	omittedCount := max(len(cells.columns)-maxMarkdownTemplates, 0)
	cells.columns = cells.columns[:len(cells.columns)-omittedCount]
	document.WriteList(x.listInputs(omittedCount))
	header := []Line{
		{{Text: "#"}},
		x.formatLine(message.New("export.starts", "zone", x.table.Zone.FormatCity())),
		x.formatLine(message.New("export.why")),
		{{Text: "{{ ds }}", Code: true}},
	}
	for i, t := range cells.columns {
		heading := message.New("export.cell", "text", t.Source)
		if len(t.Source) > maxHeadingLength || strings.ContainsAny(t.Source, "|\r\n") {
			heading = message.New("export.template", "number", i+1)
			document.WriteParagraph(x.formatLine(heading))
			document.WriteCodeBlock("jinja", t.Source)
		}
		header = append(header, x.formatLine(heading))
	}
	rows, rowCount := x.formatMarkdownRows(cells, limit)
	if x.table.Len() > 0 {
		header = append(header, x.formatLine(message.New("export.interval", "zone", x.table.Zone.FormatCity())))
		document.WriteTable(append([][]Line{header}, rows...))
	}
	footer := []message.Message{x.describeContext()}
	if x.table.Len() > rowCount {
		truncationNote := message.New("export.rows_cut", "limit", rowCount, "total", x.table.Len())
		footer, result.Notes = slices.Insert(footer, 0, truncationNote), append(result.Notes, truncationNote)
	}
	document.WriteParagraph(x.formatLine(footer...))
	document.WriteLink(x.catalogue.FormatText(message.New("export.open")), result.Text)
	result.Text = document.String()
	return result, nil
}

// listInputs returns a list item for each scenario key that is not printed elsewhere. omittedCount is the number of
// inputs that the caller has already omitted.
func (x *exporter) listInputs(omittedCount int) (items []Line) {
	for _, pair := range x.buildAbsolutePairs() {
		switch {
		case link.IsViewKey(pair.Key), slices.Contains([]string{"airflow", "from", "until", "template"}, pair.Key):
		case x.history.Versions[0].DAG.IsImported() && !isScheduleKey(pair.Key):
			omittedCount++
		case len(items) == maxInputCount:
			omittedCount++
		default:
			// The canonical value of any other key would undo the redaction.
			if strings.HasSuffix(pair.Key, "tasks") {
				pair.Value = cmp.Or(x.session.ParseResult.Canonical[pair.Key], pair.Value)
			}
			items = append(items, x.formatLine(describeFormInput(pair, maxInputLength)))
		}
	}
	if omittedCount > 0 {
		items = append(items, x.formatLine(message.New("export.more_inputs", "count", omittedCount)))
	}
	if len(x.session.Simulation.DAGs) > 1 {
		items = append(items, x.formatLine(message.New("export.dag_shown", "dag", x.history.ID)))
	}
	return items
}

// isScheduleKey is false for the link keys that describe an imported DAG's tasks, templates, caveats and location.
func isScheduleKey(key string) bool {
	return strings.HasPrefix(key, "event") || !strings.Contains(key, "task.") && slices.Contains([]string{
		"dag_id", "schedule", "timetable", "start_date", "end_date", "timezone", "catchup", "max_active_runs",
	}, key[strings.LastIndexByte(key, '.')+1:])
}

// formatMarkdownRows returns the first limit rows or, if they exclude the selected run, leadingRowCount rows and those
// around it. For an already running DAG the rows start near the current time.
func (x *exporter) formatMarkdownRows(cells cellRenderer, limit int) (rows [][]Line, rowCount int) {
	total, leadingCount, skip := x.table.Len(), min(leadingRowCount, limit-1), 0
	selectedRow := x.table.FindRowIndex(max(x.selected, 0))
	if x.history.IsAlreadyRunning() {
		leadingCount, skip = 0, max(x.table.FindRowIndex(x.getFirstExportedRun(limit)), selectedRow-limit+1)
	} else if selectedRow >= limit {
		skip = min(selectedRow-leadingCount-(limit-leadingCount)/2, total-limit)
	}
	rowCount = max(min(limit, total-skip), 0)
	ellipsis := []Line{{{Text: "…"}}}
	for i := range rowCount {
		if i == leadingCount && skip > 0 {
			rows = append(rows, ellipsis)
		}
		if i >= leadingCount {
			i += skip
		}
		rows = append(rows, x.formatMarkdownRow(cells, x.table.At(i)))
	}
	if skip+limit < total {
		rows = append(rows, ellipsis)
	}
	return rows, rowCount
}

func (x *exporter) formatMarkdownRow(cells cellRenderer, row table.Row) []Line {
	text := func(text string) Line { return Line{{Text: cmp.Or(text, "–")}} }
	reason, interval, ds := x.formatLine(row.Description), text(row.IntervalStart), text("")
	if row.IntervalEnd != row.IntervalStart {
		interval = text(row.IntervalStart + " → " + row.IntervalEnd)
	}
	if row.RunIndex < 0 {
		return slices.Concat([]Line{nil, nil, reason}, make([]Line, 1+len(cells.columns)), []Line{interval})
	}
	if row.State != scheduler.RunSuccess {
		reason = x.formatLine(message.New("export.why_and_state", "why", row.Description, "state", string(row.State)))
	}
	if row.DS != "" {
		ds = Line{{Text: row.DS, Code: true}}
	}
	startTimeCell := text(strings.TrimSpace(x.catalogue.FormatText(row.Weekday) + " " + row.StartTime))
	startTimeCell[0].Strong = row.RunIndex == x.selected
	line := []Line{text(strconv.Itoa(row.RunIndex + 1)), startTimeCell, reason, ds}
	run := x.history.Runs.At(row.RunIndex)
	for _, rendered := range cells.renderCells(&run) {
		cell := x.formatLine(rendered)
		for i := range cell {
			cell[i].Text = scenario.TruncateRunes(cell[i].Text, maxCellLength)
		}
		line = append(line, cell)
	}
	return append(line, interval)
}
