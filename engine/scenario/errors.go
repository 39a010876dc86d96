package scenario

import (
	"strings"

	"github.com/dagtime/dagtime/engine/internal/message"
	"github.com/dagtime/dagtime/engine/internal/tz"
)

// TruncateText truncates text to 60 runes, for use in a message.
func TruncateText(text string) string { return TruncateRunes(text, 60) }

// TruncateRunes returns text or, if it is longer, its first maxCount runes and an ellipsis.
func TruncateRunes(text string, maxCount int) string {
	for offset := range text {
		maxCount--
		if maxCount < 0 {
			return text[:offset] + "…"
		}
	}
	return text
}

// NewInvalidChoiceError returns the error for a name that is not in choices. The nearest choice, if any, is the
// suggested fix.
func NewInvalidChoiceError(name string, choices []string) *FieldError {
	err := message.NewFieldError("scenario.not_one_of", "text", TruncateText(name), "choices", choices)
	if nearest := message.FindNearest(name, choices); nearest != "" {
		err.AddFix(nearest)
	}
	return err
}

// NewUnknownKeyError returns the error for a key that is not in known.
func NewUnknownKeyError(key string, known []string) *FieldError {
	if nearest := message.FindNearest(key, known); nearest != "" {
		return message.NewFieldError("scenario.misspelt_key", "key", TruncateText(key), "nearest", nearest)
	}
	return message.NewFieldError("scenario.unknown_key", "key", TruncateText(key), "known", known)
}

func toStrings[T ~string](values []T) []string {
	texts := make([]string, len(values))
	for i, value := range values {
		texts[i] = string(value)
	}
	return texts
}

// moveToArgument changes the Field of an error inside a schedule to the DAG argument that Airflow reports:
// timezone for an unknown zone, and schedule otherwise.
func moveToArgument(err *FieldError) *FieldError {
	dagPath, _, isInSchedule := strings.Cut(err.Field, ".schedule.")
	switch {
	case isInSchedule && err.Message.ID == "scenario.unknown_zone":
		err.Field = dagPath + ".timezone"
	case isInSchedule:
		err.Field = dagPath + ".schedule"
	}
	return err
}

func newUnknownZoneError(name string) *FieldError {
	err := message.NewFieldError("scenario.unknown_zone", "text", TruncateText(name))
	return err.WithFixes(tz.ListCandidates(name)...)
}
