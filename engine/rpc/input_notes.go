package rpc

import (
	"slices"

	"github.com/dagtime/dagtime/engine/internal/formedit"
)

// inputNote reports an event that Airflow rejects, or an input that has no effect.
type inputNote struct {
	LocalizedError
	// Subject names the event or the setting.
	Subject string    `json:"subject"`
	Fix     *inputFix `json:"fix,omitempty"`
}

type inputFix struct {
	LocalizedMessage
	Changes formedit.Changes `json:"changes"`
}

type inputNotesResponse struct {
	Notes []inputNote `json:"notes"`
}

// listInputNotes returns the notes on every event and every `fails` key of the current session.
func (e *Server) listInputNotes(dagRequest) (inputNotesResponse, error) {
	s := e.currentSession.Session
	notes := append(slices.Concat(formedit.CheckEvents(s)...), formedit.CheckFailures(s)...)
	return inputNotesResponse{e.localizeInputNotes(notes)}, nil
}

func (e *Server) localizeInputNotes(notes []formedit.Note) []inputNote {
	localized := make([]inputNote, len(notes))
	for i, note := range notes {
		localized[i] = inputNote{
			LocalizedError: e.localizeError(note.Error),
			Subject:        e.catalogue.FormatText(note.Subject),
		}
		if note.Fix != nil {
			localized[i].Fix = &inputFix{e.localizeMessage(note.FixLabel), note.Fix}
		}
	}
	return localized
}
