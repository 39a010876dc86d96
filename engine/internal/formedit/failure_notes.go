package formedit

import (
	"slices"

	"github.com/dagtime/dagtime/engine/internal/input"
	"github.com/dagtime/dagtime/engine/internal/message"
	"github.com/dagtime/dagtime/engine/internal/scheduler"
	"github.com/dagtime/dagtime/engine/internal/session"
	"github.com/dagtime/dagtime/engine/internal/tz"
	"github.com/dagtime/dagtime/engine/scenario"
)

// CheckFailures returns a note for each `fails` key with an entry that matches no run or no try.
func CheckFailures(s *session.Session) (notes []Note) {
	// A default_args key applies to several tasks.
	var lists []session.FailureList
	taskIDs := map[string][]string{}
	for list := range session.ListFailures(s.ParseResult) {
		if taskIDs[list.Key] == nil {
			lists = append(lists, list)
		}
		taskIDs[list.Key] = append(taskIDs[list.Key], list.Task.ID)
	}
	for _, list := range lists {
		fieldError := checkFailureList(s, list, taskIDs[list.Key])
		if fieldError != nil {
			subject := message.New("notes.setting", "key", list.Key)
			notes = append(notes, Note{Error: fieldError.WithField(list.Key), Subject: subject})
		}
	}
	return notes
}

// checkFailureList reports the first entry of list without effect, or returns nil.
func checkFailureList(s *session.Session, list session.FailureList, taskIDs []string) *message.FieldError {
	history, zone := s.FindHistory(list.DagID), s.ParseResult.Zone
	for i, failure := range list.Task.Fails {
		if failure.LogicalDate == nil {
			text := input.FormatFailures(list.Task.Fails[i:i+1], zone)
			if text != "always" && !hasTryInSpan(history, taskIDs, failure) {
				return message.NewFieldError("notes.failure_without_try", "span", text)
			}
			continue
		}
		date := input.FormatInstant(*failure.LogicalDate, zone)
		run, found := history.FindFirstFrom(*failure.LogicalDate)
		if found && run.Date() == *failure.LogicalDate {
			if run.IsPast() && !run.IsModified() {
				return message.NewFieldError("notes.failure_in_past", "date", date)
			}
			continue
		}
		nearest := findNearestDate(history, *failure.LogicalDate, tz.MaxInstant)
		if !nearest.IsSet() {
			return message.NewFieldError("notes.failure_without_dates", "date", date)
		}
		fixed := slices.Clone(list.Task.Fails)
		fixed[i].LogicalDate = &nearest
		nearestText := input.FormatInstant(nearest, zone)
		return message.NewFieldError("notes.failure_without_run", "date", date, "nearest", nearestText).
			WithFixes(input.FormatFailures(fixed, zone))
	}
	return nil
}

// hasTryInSpan reports whether a simulated try of one of taskIDs starts from failure.From up to failure.Until.
func hasTryInSpan(history *scheduler.History, taskIDs []string, failure scenario.Failure) bool {
	runs := history.ListRunsWithTasks()
	isInSpan := func(try scheduler.Try) bool { return failure.From <= try.StartedAt && try.StartedAt < failure.Until }
	var tries []scheduler.Try
	for _, id := range taskIDs {
		number := history.FindTaskIndex(id)
		for i := 0; number >= 0 && i < len(runs); i++ {
			tries = runs[i].Tasks[number].AppendTries(tries[:0])
			if slices.ContainsFunc(tries, isInSpan) {
				return true
			}
		}
	}
	return false
}
