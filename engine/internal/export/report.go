package export

import (
	"cmp"
	"slices"

	"github.com/dagtime/dagtime/engine/internal/job"
	"github.com/dagtime/dagtime/engine/internal/message"
	"github.com/dagtime/dagtime/engine/internal/overview"
	"github.com/dagtime/dagtime/engine/scenario"
)

// The default and the maximum of ViewOptions.Rows. A CSV file has every row.
const (
	defaultImageRows, defaultReportRows, defaultCalendarEvents = 200, scenario.MaxDAGs, 5000
	maxViewRows                                                = 50_000
)

// ViewOptions configures the export of a view across DAGs. A zero field selects its default.
type ViewOptions struct {
	// Format is "svg", "markdown", "csv" or, for ExportView, "ical".
	Format string
	Theme  string
	Width  int
	// Rows limits the rows of an image or of each Markdown table, or the events of an iCalendar file.
	Rows int
}

// Report is a title with notes and tables, which can be written as SVG, Markdown or CSV.
type Report struct {
	ViewOptions
	Catalogue     message.Catalogue
	Title, Footer Line
	Notes         []Line
	// Config is the lines of an INI file that follow Notes, or is empty.
	Config string
	// ListSheets is as overview.View.ListSheets.
	ListSheets func(isRaw bool) []overview.Sheet

	// draw is nil if the image shows the sheets.
	draw func(overview.DrawOptions) overview.Drawing
}

// ExportView returns v in options.Format.
func ExportView(yield job.YieldFunc, v *overview.View, options ViewOptions) (Document, error) {
	if options.Format == "ical" {
		return exportICalendar(yield, v, options.Rows)
	}
	r := Report{
		ViewOptions: options, Catalogue: v.Catalogue, ListSheets: v.ListSheets,
		Title: v.Catalogue.FormatParts(v.Title), Footer: v.Catalogue.FormatParts(v.DescribeContext()),
	}
	for _, note := range v.Notes {
		r.Notes = append(r.Notes, v.Catalogue.FormatParts(note))
	}
	if v.Kind != overview.Table {
		r.draw = v.Draw
	}
	return r.Export(yield)
}

// Export returns r in r.Format.
func (r Report) Export(yield job.YieldFunc) (Document, error) {
	defaultRows := defaultReportRows
	if r.Format == "svg" {
		defaultRows = defaultImageRows
	}
	var rowsError, widthError *message.FieldError
	r.Rows, rowsError = validateRange("rows", r.Rows, defaultRows, 1, maxViewRows)
	r.Width, widthError = validateRange("width", r.Width, defaultImageWidth, minImageSize, maxImageSize)
	if err := cmp.Or(rowsError, widthError, checkTheme(r.Theme)); err != nil {
		return Document{}, err
	}
	switch r.Format {
	case "svg":
		return r.exportSVG(yield), nil
	case "markdown":
		return r.exportMarkdown(yield), nil
	case "csv":
		return r.exportCSV(yield), nil
	}
	return Document{}, scenario.NewInvalidChoiceError(r.Format, []string{"svg", "markdown", "csv"}).WithField("format")
}

func (r *Report) exportCSV(yield job.YieldFunc) Document {
	var file CSV
	for _, row := range r.ListSheets(true)[0].Rows {
		yield()
		cells := make([]string, len(row))
		for i, cell := range row {
			cells[i] = joinParts(cell)
		}
		file.WriteRecord(cells)
	}
	return Document{Text: file.String()}
}

func (r *Report) exportMarkdown(yield job.YieldFunc) (result Document) {
	var document Markdown
	document.WriteHeading(2, r.Title)
	for _, note := range r.Notes {
		document.WriteParagraph(note)
	}
	if r.Config != "" {
		document.WriteCodeBlock("ini", r.Config)
	}
	totalCount := 0
	for _, sheet := range r.ListSheets(false) {
		yield()
		if sheet.Heading != nil {
			document.WriteHeading(3, sheet.Heading)
		}
		document.WriteParagraph(sheet.Note)
		rows, omittedCount := selectCells(sheet, r.Rows)
		if len(rows) > 1 {
			document.WriteTextTable(rows, nil)
		}
		for _, note := range describeOmittedRows(omittedCount) {
			document.WriteParagraph(r.Catalogue.FormatParts(note))
		}
		totalCount += omittedCount
	}
	document.WriteParagraph(r.Footer)
	return Document{Text: document.String(), Notes: describeOmittedRows(totalCount)}
}

// selectCells returns the header and at most maxRowCount rows of sheet, without the columns that are empty in them.
func selectCells(sheet overview.Sheet, maxRowCount int) (rows [][]Line, omittedCount int) {
	selected := sheet.Rows[:min(len(sheet.Rows), maxRowCount+1)]
	rows = make([][]Line, len(selected))
	for column := range selected[0] {
		if slices.ContainsFunc(selected[1:], func(row []Line) bool { return len(row[column]) > 0 }) {
			for i, row := range selected {
				rows[i] = append(rows[i], row[column])
			}
		}
	}
	return rows, len(sheet.Rows) - len(selected)
}

// describeOmittedRows returns one note, or none if count is 0.
func describeOmittedRows(count int) []message.Message {
	if count == 0 {
		return nil
	}
	return []message.Message{message.New("overview.rows_cut", "count", count)}
}
