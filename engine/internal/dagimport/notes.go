package dagimport

import (
	"cmp"
	"slices"

	"github.com/dagtime/dagtime/engine/internal/message"
	"github.com/dagtime/dagtime/engine/internal/python/syntax"
)

const maxNotes = 50

func (r *interpreter) appendNote(notes *[]Note, level Level, span syntax.Span, m message.Message) {
	path, line := r.locateSpan(span)
	*notes = appendUniqueNote(*notes, Note{Level: level, Message: m, File: path, Line: line})
}

// appendUniqueNote appends note to notes, unless they contain one with the same message id, file and line. After
// maxNotes of one level, a last note of that level states that the others are omitted.
func appendUniqueNote(notes []Note, note Note) []Note {
	levelCount := 0
	for _, other := range notes {
		if other.Line == note.Line && other.Message.ID == note.Message.ID && other.File == note.File {
			return notes
		} else if other.Level == note.Level {
			levelCount++
		}
	}
	if levelCount > maxNotes {
		return notes
	} else if levelCount == maxNotes {
		note.Message = message.New("dagfile.limit.notes", "limit", maxNotes)
	}
	return append(notes, note)
}

func sortNotes(notes []Note) {
	slices.SortStableFunc(notes, func(a, b Note) int {
		return cmp.Or(cmp.Compare(a.File, b.File), cmp.Compare(a.Line, b.Line))
	})
}

// addFileNote adds a note that applies to the file and not to one DAG.
func (r *interpreter) addFileNote(level Level, span syntax.Span, m message.Message) {
	r.appendNote(&r.notes, level, span, m)
}

// reportLimit adds a warning for the limit with the message id, and returns an unknown value.
func (r *interpreter) reportLimit(id string, limit int, span syntax.Span) value {
	reason := message.New(id, "limit", limit)
	r.addFileNote(LevelWarning, span, reason)
	return r.newUnknown(&origin{reason: reason, span: span})
}
