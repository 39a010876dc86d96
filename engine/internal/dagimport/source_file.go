package dagimport

import (
	"slices"
	"strings"

	"github.com/dagtime/dagtime/engine/internal/message"
	pyfunction "github.com/dagtime/dagtime/engine/internal/python/function"
	"github.com/dagtime/dagtime/engine/internal/python/syntax"
)

// sourceFile is a Python file.
type sourceFile struct {
	// File is nil if readError is set.
	*syntax.File
	// path is empty for a file that is not part of a project.
	path                  string
	readError             *message.FieldError
	syntaxError           *syntax.Error
	mentionsSkipException bool
}

func newSizeError() *message.FieldError {
	return message.NewFieldError("dagfile.limit.bytes", "limit", MaxBytes>>20)
}

func splitSource(path, text string) *sourceFile {
	source := &sourceFile{path: path}
	if len(text) > MaxBytes {
		source.readError = newSizeError()
		return source
	}
	source.File, source.readError = syntax.SplitStatements(text)
	source.mentionsSkipException = strings.Contains(text, pyfunction.SkipException)
	return source
}

// getSource returns the file that contains span.
func (r *interpreter) getSource(span syntax.Span) *sourceFile {
	if index := getSourceIndex(span); index > 0 {
		return r.loader.sources[index]
	}
	return r.file
}

func (r *interpreter) getText(span syntax.Span) string { return r.getSource(span).GetText(span) }

// locateSpan returns the path of the file that contains span, and the line on which span starts.
func (r *interpreter) locateSpan(span syntax.Span) (path string, line int) {
	source := r.getSource(span)
	return source.path, source.FindLine(span)
}

// listCallSpans returns the spans of the active calls and imports from the outermost, the current statement, and span.
func (r *interpreter) listCallSpans(span syntax.Span) []syntax.Span {
	return slices.Concat(r.callSpans, []syntax.Span{r.currentSpan, span})
}

// findInnermostSpan returns the last of spans that is in the file with sourceIndex, or the zero span.
func findInnermostSpan(spans []syntax.Span, sourceIndex int) syntax.Span {
	for _, span := range slices.Backward(spans) {
		if getSourceIndex(span) == sourceIndex {
			return span
		}
	}
	return syntax.Span{}
}

// findTaskSpan returns the code that adds a task to d, given the callSpans of its construction. That is the call of a
// helper in another module, unless one call of that module builds both the DAG and the task.
func findTaskSpan(d *dag, spans []syntax.Span) syntax.Span {
	index := 0
	for index < min(len(spans), len(d.callSpans))-1 && spans[index] == d.callSpans[index] {
		index++
	}
	return findInnermostSpan(spans, getSourceIndex(spans[index]))
}
