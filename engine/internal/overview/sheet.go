package overview

import (
	"strconv"
	"strings"
	"time"

	"github.com/dagtime/dagtime/engine/internal/message"
	"github.com/dagtime/dagtime/engine/internal/table"
	"github.com/dagtime/dagtime/engine/internal/tz"
)

// The maximum number of DAG ids in one cell, for people and for programs. A spreadsheet's cell holds 32,767 characters.
const maxListedIDs, maxRawListedIDs = 5, 500

// Sheet is a table of styled cells. Rows[0] is its header.
type Sheet struct {
	// Heading and Note precede the table, and can be empty.
	Heading, Note []message.Part
	Rows          [][][]message.Part
	// MaxImageColumnCount, unless it is 0, is the number of columns after which an image puts cells below their row.
	MaxImageColumnCount int
}

// sheetBuilder builds the sheets of a view.
type sheetBuilder struct {
	*View
	// isRaw selects the form for programs: English keys, RFC 3339 times, plain numbers, and the empty rows too.
	isRaw  bool
	sheets []Sheet
}

// code is a cell in a monospaced font.
type code string

// ListSheets returns the view as tables. If isRaw is true, it returns one, whose header contains stable keys.
func (v *View) ListSheets(isRaw bool) []Sheet {
	b := &sheetBuilder{View: v, isRaw: isRaw}
	switch {
	case v.content != nil:
		v.content.listSheets(b)
	case isRaw:
		b.listRawRows()
	default:
		b.listRows()
	}
	return b.sheets
}

// addSheet starts a sheet with the columns in keys, which are separated by spaces.
func (b *sheetBuilder) addSheet(keys string) {
	b.sheets = append(b.sheets, Sheet{})
	var cells []any
	for key := range strings.FieldsSeq(keys) {
		if b.isRaw {
			cells = append(cells, key)
		} else {
			cells = append(cells, message.New("overview.column."+key, "zone", b.Zone.FormatCity()))
		}
	}
	b.addRow(cells...)
}

// addRow appends a row to the last sheet. A value is a string, a code, an int, a tz.Instant or a message.Message.
func (b *sheetBuilder) addRow(values ...any) {
	cells := make([][]message.Part, len(values))
	for i, value := range values {
		var part message.Part
		switch value := value.(type) {
		case string:
			part.Text = value
		case code:
			part = message.Part{Text: string(value), Code: true}
		case int:
			part.Text = strconv.Itoa(value)
		case tz.Instant:
			part.Text = b.formatInstant(value)
		case message.Message:
			cells[i] = b.Catalogue.FormatParts(value)
		}
		if part.Text != "" {
			cells[i] = []message.Part{part}
		}
	}
	sheet := &b.sheets[len(b.sheets)-1]
	sheet.Rows = append(sheet.Rows, cells)
}

func (b *sheetBuilder) formatInstant(t tz.Instant) string {
	if b.isRaw && t.IsSet() {
		return b.Zone.ToTime(t).Format(time.RFC3339)
	}
	return table.FormatTimestamp(t, b.Zone)
}

func (b *sheetBuilder) listRawRows() {
	b.addSheet("dag_id status schedule source timezone next_run ds note tags owner errors warnings notes file line")
	for _, row := range b.rows {
		dag, counts := row.DAG, row.Findings
		var line any
		if dag.Line > 0 {
			line = dag.Line
		}
		b.addRow(dag.ID, string(row.Status), row.Schedule, row.Source, row.GetZoneName(), row.NextRun, row.DS, row.Note,
			strings.Join(dag.Tags, ", "), dag.Owner, counts.Errors, counts.Warnings, counts.Notes, dag.File, line)
	}
}

func (b *sheetBuilder) listRows() {
	b.addSheet("dag_id schedule timezone next_run ds tags owner findings file")
	for _, row := range b.rows {
		nextRun := row.Note
		if row.NextRun.IsSet() {
			nextRun = message.New("words.value", "value", b.formatInstant(row.NextRun))
			if !row.Note.IsZero() {
				nextRun = message.New("words.in_zone", "text", nextRun, "zone", row.Note)
			}
		}
		b.addRow(code(row.DAG.ID), row.Schedule, row.GetZoneName(), nextRun, code(row.DS),
			strings.Join(row.DAG.Tags, ", "), row.DAG.Owner, row.Findings.describe(), code(row.FormatLocation()))
	}
}

// describe returns the positive counts, such as "1 error, 2 notes".
func (c FindingCounts) describe() message.Message {
	var items []message.Message
	ids := [...]string{"overview.errors", "overview.warnings", "overview.notes"}
	for i, count := range [...]int{c.Errors, c.Warnings, c.Notes} {
		if count > 0 {
			items = append(items, message.New(ids[i], "count", count))
		}
	}
	return message.New("words.value", "value", items)
}

func (l *load) listSheets(b *sheetBuilder) {
	maxIDCount := maxListedIDs
	if b.isRaw {
		maxIDCount = maxRawListedIDs
	}
	// The frequent DAGs come last, because they are in every hour.
	ids := make([][]string, len(l.Buckets))
	for _, listsFrequent := range []bool{false, true} {
		for _, row := range l.rows {
			if starts := l.startsByClass[row.class]; starts.isFrequent == listsFrequent {
				l.visitBuckets(starts.ranges, func(index, _ int) { ids[index] = append(ids[index], row.DAG.ID) })
			}
		}
	}
	b.addSheet("hour runs dags dag_ids")
	for i, bucket := range l.Buckets {
		if b.isRaw || bucket.RunCount > 0 {
			b.addRow(bucket.From, bucket.RunCount, bucket.DAGCount, truncateList(ids[i], maxIDCount))
		}
	}
	if b.isRaw {
		return
	}
	b.addSheet("dag_id schedule runs first_run last_run")
	for _, row := range l.rows {
		if starts := l.startsByClass[row.class]; starts.count > 0 {
			first, last := starts.ranges[0].first, starts.ranges[len(starts.ranges)-1].last
			b.addRow(code(row.DAG.ID), row.DescribeWithZone(), starts.count, first, last)
		}
	}
}

func (c *calendar) listSheets(b *sheetBuilder) {
	if c.details == nil {
		b.addSheet("date runs dags not_daily skipped")
	} else {
		b.addSheet("date runs first_run first_ds last_ds skipped")
	}
	for i, bucket := range c.Buckets {
		day := c.Zone.ToWall(bucket.From)
		var date, skipped any = formatDate(day), bucket.SkippedCount
		if !b.isRaw {
			date, skipped = message.FormatDay(day.ToTime(), true), nil
			if bucket.SkippedCount > 0 {
				skipped = c.describeSkipped(i)
			}
		}
		switch {
		case bucket.RunCount == 0 && skipped == nil:
		case c.details == nil:
			b.addRow(date, bucket.RunCount, bucket.DAGCount, c.occasional[i].describe(), skipped)
		case bucket.RunCount == 0:
			b.addRow(date, 0, nil, nil, nil, skipped)
		default:
			detail := &c.details[i]
			b.addRow(date, bucket.RunCount, detail.firstStart, code(detail.firstDS), code(detail.lastDS), skipped)
		}
	}
}

func (n *network) listSheets(b *sheetBuilder) {
	b.addSheet("upstream downstream kind task_id problem")
	for _, node := range n.order {
		for _, index := range n.graph.Nodes[node].Incoming {
			edge := &n.graph.Edges[index]
			var kind, taskID any = string(edge.Kind), nil
			if !b.isRaw {
				kind = message.New("overview.edge." + string(edge.Kind))
			}
			if edge.Task != nil {
				taskID = code(edge.Task.ID)
			}
			upstream, downstream := code(n.graph.Nodes[edge.Upstream].Name), code(n.graph.Nodes[node].Name)
			b.addRow(upstream, downstream, kind, taskID, n.findEdgeProblem(edge).description)
		}
	}
}
