package syntax

import "github.com/dagtime/dagtime/engine/internal/message"

// ParseAll parses every statement, and returns the first error for which Python would not compile the file, or nil.
func (f *File) ParseAll() *Error {
	f.parseBlock(f.Statements)
	return f.firstError
}

func (f *File) parseBlock(block []*Statement) {
	for _, s := range block {
		if f.FailureCount > MaxFailures {
			return
		}
		if f.ParseStatement(s).Keyword == DictEntry {
			f.recordError(s.Span(), "python.unexpected", "found", ":")
		}
		f.parseBlock(s.Body)
	}
}

func (f *File) recordError(span Span, id string, namesAndValues ...any) {
	f.keepFirstError(&Error{Span: span, Message: message.New(id, namesAndValues...)})
}

func (f *File) keepFirstError(err *Error) {
	if f.firstError == nil || err.Span.Start < f.firstError.Span.Start {
		f.firstError = err
	}
}

// Relocate adds base to the span of every statement and node, so that the spans of several files are distinct. Call it
// once, after ParseAll has returned nil.
func (f *File) Relocate(base int) {
	f.base = base
	f.relocateBlock(f.Statements)
}

func (f *File) relocateBlock(block []*Statement) {
	relocate := func(span *Span) { span.Start, span.End = span.Start+f.base, span.End+f.base }
	relocateNode := func(n *Node) bool {
		relocate(&n.Span)
		return true
	}
	for _, s := range block {
		for i := range s.tokens {
			relocate(&s.tokens[i].Span)
		}
		for _, n := range s.Targets {
			n.Walk(relocateNode)
		}
		for _, n := range s.Values {
			n.Walk(relocateNode)
		}
		if s.Keyword == "=" { // Any other annotation is in Values.
			s.Annotation.Walk(relocateNode)
		}
		f.relocateBlock(s.Body)
	}
}
