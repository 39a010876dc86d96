package dagimport

import (
	"encoding/csv"
	"strings"

	"github.com/dagtime/dagtime/engine/internal/message"
	py "github.com/dagtime/dagtime/engine/internal/python"
	"github.com/dagtime/dagtime/engine/internal/words"
)

// requireKeywords raises if the call has a keyword that is not among names, and so may change the result.
func (f fileCall) requireKeywords(names string) {
	for _, keyword := range f.keywords {
		if !words.Contains(names, keyword.Name) {
			py.NotImplemented.Raise()
		}
	}
}

// readSource returns the text of the first argument, which is a file or a string, and the file's path in the project.
func (f fileCall) readSource(name string) (text, projectPath string) {
	source := firstNonNil(f.getArgument(0, name), py.None)
	if file, isFile := source.(*textFile); isFile {
		return file.readAll(), file.projectPath
	}
	return py.AsStr(source), ""
}

func (f fileCall) loadJSON() (v value) {
	f.requireKeywords("fp")
	text, projectPath := f.readSource("fp")
	err := f.thread.Try(func() { v = py.LoadJSON(f.thread, text) })
	if err != nil && err.Message.ID == "python.bad_json" {
		reason := message.New("project_import.unknown.invalid_json", "path", projectPath)
		f.reportImportError(f.span, message.New("dagfile.raises", "why", reason))
		f.raiseUnknown(reason)
	} else if err != nil {
		panic(err)
	}
	return v
}

// listIterator is an iterator over known items, such as a csv.reader.
type listIterator struct {
	object
	rows []value
}

func (i *listIterator) takeNext() (row value) {
	if len(i.rows) > 0 {
		row, i.rows = i.rows[0], i.rows[1:]
	}
	return row
}

func (i *listIterator) isExhausted() bool                { return len(i.rows) == 0 }
func (i *listIterator) listItems(r *interpreter) []value { return takeRemaining(r, i) }

// readCSV supports rows of equal length. Package csv drops blank lines, as only DictReader does.
func (f fileCall) readCSV(hasHeader bool) value {
	f.requireKeywords("delimiter")
	py.RequireKnown(f.getArgument(0, ""))
	file, isFile := f.getArgument(0, "").(*textFile)
	delimiter := py.AsStr(firstNonNil(f.getArgument(-1, "delimiter"), ","))
	if !isFile || len(f.values) > 1 || len(delimiter) != 1 ||
		!hasHeader && strings.Contains("\n"+file.remaining, "\n\n") {
		return nil
	}
	reader := csv.NewReader(strings.NewReader(file.readAll()))
	reader.Comma = rune(delimiter[0])
	records, err := reader.ReadAll()
	if err != nil {
		return nil
	}
	rows := &listIterator{}
	for i, record := range records {
		f.thread.AddSteps(len(record))
		if !hasHeader {
			rows.rows = append(rows.rows, py.NewStringList(f.thread, record))
		} else if i > 0 {
			row := &py.Dict{}
			for column, name := range records[0] {
				row.Set(f.thread, name, record[column])
			}
			rows.rows = append(rows.rows, row)
		}
	}
	return rows
}
