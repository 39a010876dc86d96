// Package terminal prints wrapped paragraphs, tables and progress. It replaces the control characters in all text.
package terminal

import (
	"io"
	"strings"

	"github.com/mattn/go-runewidth"

	"github.com/dagtime/dagtime/engine"
)

// Style is the parameter of an ANSI "select graphic rendition" sequence.
type Style string

// The styles.
const (
	Plain  Style = ""
	Bold   Style = "1"
	Dim    Style = "2"
	Red    Style = "1;31"
	Green  Style = "32"
	Yellow Style = "33"
	Cyan   Style = "36"
)

// maxUnbrokenCodeBytes is the length above which code is wrapped like other text.
const maxUnbrokenCodeBytes = 64

// Span is text with one style.
type Span struct {
	Text  string
	Style Style
	// IsUnbroken prevents line breaks inside Text, so that a path or a date can be copied.
	IsUnbroken bool
}

// Line is a paragraph or a table cell, before wrapping.
type Line []Span

// NewWord returns a line that is never wrapped. It is empty if text is.
func NewWord(text string, style Style) Line {
	if text == "" {
		return nil
	}
	return Line{{text, style, true}}
}

// NewLine returns text in style. Code is coloured only if style is Plain.
func NewLine(text engine.Text, style Style) (line Line) {
	for _, span := range text {
		converted := Span{span.Text, style, span.Code && len(span.Text) <= maxUnbrokenCodeBytes}
		if style == Plain && span.Code {
			converted.Style = Cyan
		} else if style == Plain && span.Strong {
			converted.Style = Bold
		}
		line = append(line, converted)
	}
	return line
}

// Join concatenates the lines that are not empty, with separator between them.
func Join(separator string, lines ...Line) (joined Line) {
	for _, line := range lines {
		if len(joined) > 0 && len(line) > 0 {
			joined = append(joined, Span{Text: separator})
		}
		joined = append(joined, line...)
	}
	return joined
}

func (l Line) measureWidth() (width int) {
	for _, span := range l {
		width += runewidth.StringWidth(engine.CollapseLines(span.Text))
	}
	return width
}

// Printer writes to a stream, and retains the first write error.
type Printer struct {
	Writer io.Writer
	// Width is the number of columns, or 0 to disable wrapping.
	Width     int
	IsColored bool

	err error
}

// Write writes data unchanged, unless an earlier write has failed.
func (p *Printer) Write(data []byte) (count int, err error) {
	if p.err == nil {
		count, p.err = p.Writer.Write(data)
	}
	return count, p.err
}

// Err returns the first write error.
func (p *Printer) Err() error { return p.err }

// PrintRaw writes text unchanged. Err returns any error.
func (p *Printer) PrintRaw(text string) { _, _ = p.Write([]byte(text)) }

// PrintLines writes SanitizeLines(text).
func (p *Printer) PrintLines(text string) { p.PrintRaw(SanitizeLines(text)) }

// SanitizeLines replaces the control characters in text, other than line endings.
func SanitizeLines(text string) string {
	var sanitized strings.Builder
	for line := range strings.Lines(text) {
		content := strings.TrimSuffix(strings.TrimSuffix(line, "\n"), "\r")
		sanitized.WriteString(engine.CollapseLines(content) + line[len(content):])
	}
	return sanitized.String()
}

// PrintBlankLine prints an empty line.
func (p *Printer) PrintBlankLine() { p.PrintRaw("\n") }

// PrintParagraph prints line, indented by indent columns. It prints nothing for an empty line.
func (p *Printer) PrintParagraph(indent int, line Line) { p.PrintHanging(indent, indent, line) }

// PrintHanging is PrintParagraph with a separate indentation for the lines after the first.
func (p *Printer) PrintHanging(firstIndent, indent int, line Line) {
	firstWidth, width := unlimitedWidth, unlimitedWidth
	if p.Width > 0 {
		firstWidth, width = p.Width-firstIndent, p.Width-indent
	}
	for _, wrapped := range wrapLine(line, firstWidth, width) {
		p.PrintRaw(strings.Repeat(" ", firstIndent) + p.formatLine(wrapped) + "\n")
		firstIndent = indent
	}
}

// PrintCode prints each line of code without wrapping, indented by indent columns.
func (p *Printer) PrintCode(indent int, code string, style Style) {
	for line := range strings.Lines(code) {
		text := strings.ReplaceAll(strings.TrimRight(line, "\r\n"), "\t", "    ")
		p.PrintRaw(strings.TrimRight(strings.Repeat(" ", indent)+p.formatLine(NewWord(text, style)), " ") + "\n")
	}
}

func (p *Printer) formatLine(line Line) string {
	var text strings.Builder
	for _, span := range line {
		if p.IsColored && span.Style != Plain {
			text.WriteString("\x1b[" + string(span.Style) + "m" + engine.CollapseLines(span.Text) + "\x1b[0m")
		} else {
			text.WriteString(engine.CollapseLines(span.Text))
		}
	}
	return text.String()
}
