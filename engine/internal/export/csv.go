package export

import (
	"encoding/csv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// CSV builds a file whose cells are escaped so that spreadsheets do not evaluate them as formulas.
type CSV struct {
	body   strings.Builder
	writer *csv.Writer
}

// WriteRecord appends a row. It may modify cells.
func (c *CSV) WriteRecord(cells []string) {
	if c.writer == nil {
		c.writer = csv.NewWriter(&c.body)
	}
	defer c.writer.Flush()
	for i, cell := range cells {
		if isFormula(cell) {
			cells[i] = "'" + cell
		}
	}
	// Writing to a strings.Builder cannot fail.
	_ = c.writer.Write(cells)
}

// String returns the file.
func (c *CSV) String() string { return c.body.String() }

// isFormula reports whether a spreadsheet evaluates cell. East Asian editions of Excel also accept full-width
// operators.
func isFormula(cell string) bool {
	first, _ := utf8.DecodeRuneInString(strings.TrimLeftFunc(cell, unicode.IsSpace))
	if first == '-' && len(cell) > 1 && strings.Trim(cell[1:], "0123456789") == "" {
		return false
	}
	return strings.ContainsRune("=+-@＝＋－＠", first)
}
