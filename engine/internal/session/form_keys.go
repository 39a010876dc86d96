package session

import (
	"slices"
	"strconv"
	"strings"

	"github.com/dagtime/dagtime/engine/internal/input"
	"github.com/dagtime/dagtime/engine/internal/link"
	"github.com/dagtime/dagtime/engine/internal/message"
	"github.com/dagtime/dagtime/engine/internal/scheduler"
)

// GetFormKey returns the form key for the scenario path list[index].member.
func GetFormKey(parsed *link.ParseResult, list string, index int, member string) string {
	return parsed.FindErrorKey(&message.FieldError{Field: list + "[" + strconv.Itoa(index) + "]." + member})
}

func IsRelativeDate(date string) bool {
	parsedDate, fieldError := input.ParseDate(date)
	return fieldError == nil && parsedDate.Anchor != input.AnchorNone
}

// GetDAGPrefix returns the prefix of the form keys of the DAG with history: "" or, for example, "dag2.".
func (s *Session) GetDAGPrefix(history *scheduler.History) string {
	key := GetFormKey(s.ParseResult, "dags", slices.Index(s.Simulation.DAGs, history), "dag_id")
	return strings.TrimSuffix(key, "dag_id")
}

// GetEventPrefix returns the prefix of the form keys of the event at index, for example "event2.".
func (s *Session) GetEventPrefix(index int) string {
	return strings.TrimSuffix(GetFormKey(s.ParseResult, "events", index, "at"), "at")
}
