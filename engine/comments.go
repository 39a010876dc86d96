package engine

import (
	"strings"

	"github.com/dagtime/dagtime/engine/internal/python/syntax"
)

// Comment is a comment in Python source. Lines are numbered from 1.
type Comment struct {
	// Text starts with "#".
	Text string
	Line int
	// FirstLine and LastLine enclose the statement that contains the comment or, if it is on a line of its own between
	// statements, that follows it. The statement includes its decorators, and excludes its indented block.
	FirstLine, LastLine int
}

// ListComments returns the comments of the Python code in source, which may have syntax errors.
func ListComments(source string) (comments []Comment) {
	source = strings.NewReplacer("\r\n", "\n", "\r", "\n", "\ufeff", "").Replace(source)
	offset, line, firstLine, pendingIndex := 0, 1, 0, 0
	isLineStart, isDecorator := true, false
	for _, token := range syntax.Tokenize(source, 0, syntax.Python, "") {
		for gap := range strings.Lines(source[offset:max(offset, token.Span.Start)]) {
			if index := strings.IndexByte(gap, '#'); index >= 0 {
				comments = append(comments, Comment{Text: strings.TrimSpace(gap[index:]), Line: line})
			}
			line += strings.Count(gap, "\n")
		}
		isLineEnd := token.Kind == syntax.Newline || token.Kind == syntax.End
		if isLineStart && !isLineEnd {
			isDecorator = token.Text == "@"
			if firstLine == 0 {
				firstLine = line
			}
		}
		if isLineEnd && firstLine > 0 && !isDecorator {
			for ; pendingIndex < len(comments); pendingIndex++ {
				comments[pendingIndex].FirstLine, comments[pendingIndex].LastLine = firstLine, line
			}
			firstLine = 0
		}
		isLineStart, offset = isLineEnd, max(offset, token.Span.End)
		line += strings.Count(source[token.Span.Start:token.Span.End], "\n")
	}
	return comments
}
