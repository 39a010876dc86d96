package cron

import (
	"slices"

	"github.com/dagtime/dagtime/engine/internal/message"
)

// CheckSecondsFirst returns a note if a valid expression was probably written with the seconds first, as in Spring or
// Quartz, and nil otherwise.
func (e *Expression) CheckSecondsFirst() *message.FieldError {
	fields := e.SplitFields()
	if len(fields) <= secondField {
		return nil
	}
	seconds := fields[secondField]
	// "0 0 5 * * 1-5": a zero in the position of Spring's seconds, and weekday numbers in the position of Airflow's.
	const weekdayNumbers = 1<<8 - 1
	resemblesWeekdays := fields[minuteField] == "0" && e.seconds&^weekdayNumbers == 0 && seconds != "0"
	if seconds != "*" && !resemblesWeekdays {
		return nil
	}
	note := message.NewFieldError("cron.sixth_field", "text", seconds)
	if reordered := moveSecondsLast(fields); !slices.Equal(reordered, fields) {
		note = addFixIfValid(note, reordered)
	}
	if seconds == "*" && len(fields) == secondField+1 {
		note = addFixIfValid(note, fields[:secondField])
	}
	return note
}

// diagnoseSecondsFirst explains an invalid expression that is valid with its first field as the seconds.
func diagnoseSecondsFirst(fields []string) *message.FieldError {
	if len(fields) <= secondField || len(fields) > len(fieldSpecs) {
		return nil
	}
	return requireValidFix(
		message.NewFieldError("cron.sixth_field", "text", fields[secondField]), moveSecondsLast(fields),
	)
}

// moveSecondsLast converts 6 or 7 fields to Airflow's order, and omits trailing fields that have their default.
func moveSecondsLast(fields []string) []string {
	reordered := slices.Concat(fields[1:secondField+1], fields[:1], fields[secondField+1:])
	if len(reordered) > yearField && reordered[yearField] == "*" {
		reordered = reordered[:yearField]
	}
	if len(reordered) == secondField+1 && reordered[secondField] == "0" {
		reordered = reordered[:secondField]
	}
	return reordered
}
