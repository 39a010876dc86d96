package export

import (
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/dagtime/dagtime/engine/internal/message"
)

// Markdown builds a document that GitHub, Python-Markdown and MyST render identically. It escapes all input and emits
// no HTML, which hosts handle inconsistently.
type Markdown struct{ body strings.Builder }

// Line is a paragraph, a list item or a cell.
type Line = []message.Part

// Link is a hyperlink with a plain text label.
type Link struct{ Text, URL string }

// String returns the document.
func (m *Markdown) String() string { return strings.TrimSuffix(m.body.String(), "\n") }

// WriteHeading appends a heading of level, which is from 1 to 6.
func (m *Markdown) WriteHeading(level int, line Line) {
	text := formatInline(line, formatCodeSpan)
	if trimmed, isClosed := strings.CutSuffix(strings.TrimRight(text, " "), "#"); isClosed {
		text = trimmed + formatEntity('#')
	}
	m.body.WriteString(strings.Repeat("#", level) + " " + text + "\n\n")
}

// WriteParagraph appends line as a paragraph, unless it is empty.
func (m *Markdown) WriteParagraph(line Line) {
	if len(line) > 0 {
		m.body.WriteString(formatBlock(line) + "\n\n")
	}
}

// WriteList writes a bulleted list.
func (m *Markdown) WriteList(items []Line) {
	for _, item := range items {
		m.body.WriteString("- " + formatBlock(item) + "\n")
	}
	m.body.WriteString("\n")
}

// WriteCodeBlock writes text exactly, line breaks included.
func (m *Markdown) WriteCodeBlock(language, text string) {
	fence := buildFence(text, 3)
	m.body.WriteString(fence + language + "\n" + strings.TrimSuffix(text, "\n") + "\n" + fence + "\n\n")
}

// WriteTable appends a table whose header is rows[0] and whose first column is numeric. It pads short rows.
func (m *Markdown) WriteTable(rows [][]Line) { m.writeTable(rows, "--:", nil) }

// WriteTextTable is WriteTable with a left-aligned first column. A non-empty urls[i] makes the first cell of rows[i] a
// link. urls may be shorter than rows.
func (m *Markdown) WriteTextTable(rows [][]Line, urls []string) { m.writeTable(rows, "---", urls) }

func (m *Markdown) writeTable(rows [][]Line, firstAlignment string, urls []string) {
	columnCount := len(rows[0])
	for i, row := range rows {
		for j, cell := range row {
			text := formatInline(cell, formatCellCode)
			if j == 0 && i < len(urls) && urls[i] != "" {
				text = formatLink(text, urls[i])
			}
			m.body.WriteString("| " + text + " ")
		}
		m.body.WriteString(strings.Repeat("|  ", columnCount-len(row)) + "|\n")
		if i == 0 {
			m.body.WriteString("| " + firstAlignment + " |" + strings.Repeat(" --- |", columnCount-1) + "\n")
		}
	}
	m.body.WriteString("\n")
}

// WriteLink appends a paragraph with one link.
func (m *Markdown) WriteLink(text, url string) { m.WriteLinks(Link{text, url}) }

// WriteLinks appends a paragraph of links, unless there are none.
func (m *Markdown) WriteLinks(links ...Link) {
	for i, link := range links {
		separator := " · "
		if i == len(links)-1 {
			separator = "\n\n"
		}
		m.body.WriteString(formatLink(escapeMarkdown(link.Text), link.URL) + separator)
	}
}

// WriteImage appends a paragraph with the image at url.
func (m *Markdown) WriteImage(description, url string) {
	m.body.WriteString("!" + formatLink(escapeMarkdown(description), url) + "\n\n")
}

func formatLink(escapedText, url string) string {
	return "[" + escapedText + "](" + escapeURL(url) + ")"
}

// formatBlock is formatInline for the start of a block, where further characters are markup: "#", "-", "1.", ">", and
// the ":::", "%", "!!!" and "(target)=" of MyST and MkDocs.
func formatBlock(line Line) string {
	text := strings.TrimLeft(formatInline(line, formatCodeSpan), " ")
	rest := strings.TrimLeft(text, "0123456789")
	isListNumber := rest != text && (strings.HasPrefix(rest+" ", ". ") || strings.HasPrefix(rest+" ", ") "))
	if isListNumber || text != "" && strings.ContainsAny(text[:1], "#-+>=:%!?(/") {
		return text[:len(text)-len(rest)] + formatEntity(rune(rest[0])) + rest[1:]
	}
	return text
}

func formatInline(line Line, code func(string) string) string {
	var text strings.Builder
	strong := false
	for _, part := range line {
		if part.Strong != strong {
			last, _ := utf8.DecodeLastRuneInString(text.String())
			strong = part.Strong
			text.WriteString("**")
			// GitHub does not close bold text between a bracket and a letter, a common sequence in Korean and Japanese.
			next, size := utf8.DecodeRuneInString(part.Text)
			if !strong && !part.Code && unicode.IsPunct(last) && unicode.IsLetter(next) {
				text.WriteString(formatEntity(next))
				part.Text = part.Text[size:]
			}
		}
		if part.Code {
			text.WriteString(code(part.Text))
		} else {
			text.WriteString(escapeMarkdown(part.Text))
		}
	}
	if strong {
		text.WriteString("**")
	}
	return text.String()
}

// escapeMarkdown escapes text. It uses entities for characters that some dialects cannot escape with a backslash.
func escapeMarkdown(text string) string {
	var escaped strings.Builder
	previous := ' '
	for _, r := range CollapseLines(text) {
		switch {
		case r == '@' && !unicode.IsLetter(previous) && !unicode.IsDigit(previous):
			// GitHub notifies the user that "@daily" names, unless a word joiner follows the "@".
			escaped.WriteString("@" + formatEntity('\u2060'))
		case strings.ContainsRune("\\`*_[]{}", r):
			escaped.WriteString(`\` + string(r))
		case strings.ContainsRune("<&|~$", r):
			escaped.WriteString(formatEntity(r))
		default:
			escaped.WriteRune(r)
		}
		previous = r
	}
	return escaped.String()
}

func formatEntity(r rune) string { return "&#" + strconv.Itoa(int(r)) + ";" }

func formatCodeSpan(text string) string {
	text = CollapseLines(text)
	if strings.TrimSpace(text) == "" {
		return text
	}
	// Parsers strip one space from each end of a span that has both.
	if strings.ContainsAny(text[:1]+text[len(text)-1:], "` \\") {
		text = " " + text + " "
	}
	fence := buildFence(text, 1)
	return fence + text + fence
}

// formatCellCode splits the code span at each "|", because GitHub requires a backslash there and Python-Markdown prints
// it.
func formatCellCode(text string) string {
	segments := strings.Split(text, "|")
	for i, segment := range segments {
		segments[i] = formatCodeSpan(segment)
	}
	return strings.Join(segments, escapeMarkdown("|"))
}

// buildFence returns at least minLength backticks, and more than any backtick sequence in text.
func buildFence(text string, minLength int) string {
	run := 0
	for _, c := range []byte(text) {
		run++
		if c != '`' {
			run = 0
		}
		minLength = max(minLength, run+1)
	}
	return strings.Repeat("`", minLength)
}

// CollapseLines replaces each line break in text with an arrow, and any other control character with a space. Those
// include the overrides of writing direction, which reorder the text around them.
func CollapseLines(text string) string {
	return strings.Map(func(r rune) rune {
		switch {
		case r == '\n', r == '\r', r == '\u0085', r == '\u2028', r == '\u2029':
			return '↵'
		case unicode.IsControl(r), r >= '\u202a' && r <= '\u202e', r >= '\u2066' && r <= '\u2069':
			return ' '
		}
		return r
	}, strings.ReplaceAll(text, "\r\n", "\n"))
}
