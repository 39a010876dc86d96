package input

import (
	"slices"
	"strings"

	"github.com/dagtime/dagtime/engine/internal/cron"
	"github.com/dagtime/dagtime/engine/internal/message"
	"github.com/dagtime/dagtime/engine/internal/tz"
	"github.com/dagtime/dagtime/engine/scenario"
)

// Clock is the context for resolving a ParsedDate to an instant.
type Clock struct {
	// Zone applies to dates that specify no zone.
	Zone *tz.Zone
	Now  tz.Instant
}

// ParseSchedule parses a cron expression, a preset, None, a delta, a list of assets or a timetable constructor call.
// scenario.Decode checks whether a release supports the result.
func ParseSchedule(text string, clock Clock) (scenario.Schedule, *message.FieldError) {
	text = extractScheduleArgument(text)
	parsed := parseExpression(text)
	switch {
	case IsNone(text):
		return scenario.Schedule{}, nil
	case parsed == nil && strings.Contains(text, "(") && !strings.ContainsAny(text[:1], "@*0123456789") &&
		!strings.HasPrefix(text, "cron("):
		return scenario.Schedule{}, message.NewFieldError("typed.not_python", "text", scenario.TruncateText(text))
	case parsed == nil:
	case parsed.kind == stringKind:
		return parseCronSchedule(parsed.text)
	case parsed.kind == listKind && len(parsed.items) == 0:
		return scenario.Schedule{}, nil
	case parsed.kind == listKind && parsed.items[0].kind == stringKind:
		return scenario.Schedule{}, parsed.rejectStringList(clock)
	case parsed.isDelta():
		d, fieldError := parsed.toDelta()
		return scenario.Schedule{Kind: scenario.DeltaSchedule, Delta: d}, fieldError
	case parsed.kind == listKind, parsed.isAsset(), parsed.kind == binaryKind && strings.Contains(text, "("):
		return parsed.toAssetSchedule()
	case parsed.isAssetTimetable():
		return parsed.toAssetTimetable(text, clock)
	case parsed.kind == callKind:
		return parsed.toTimetable(text, clock)
	}
	return parseCronSchedule(text)
}

// rejectStringList returns the error for a list of strings, with a fix that treats them as cron expressions or as
// assets.
func (e *expression) rejectStringList(clock Clock) *message.FieldError {
	fieldError := message.NewFieldError("typed.list_of_texts")
	crons := scenario.Schedule{Kind: scenario.MultipleCronTriggerTimetable, Timezone: clock.Zone}
	isInvalidCron := func(item *expression) bool { return addPrimaryArgument(&crons, item.source, clock) != nil }
	if !slices.ContainsFunc(e.items, isInvalidCron) {
		return fieldError.WithFixes(FormatTimetable(crons))
	}
	if names, assetErr := e.toAssetNames(); assetErr == nil {
		fieldError.AddFix(FormatSchedule(scenario.Schedule{Kind: scenario.AssetTriggered, Assets: names}, nil))
	}
	return fieldError
}

func extractScheduleArgument(text string) string {
	return ExtractArgument(text, "schedule", "schedule_interval", "timetable")
}

func parseCronSchedule(text string) (scenario.Schedule, *message.FieldError) {
	word := strings.ToLower(strings.Trim(text, "@ "))
	for _, kind := range []scenario.ScheduleKind{scenario.Once, scenario.Continuous} {
		if text == string(kind) {
			return scenario.Schedule{Kind: kind}, nil
		} else if word == string(kind[1:]) {
			return scenario.Schedule{}, message.NewFieldError("scenario.exact_preset", "preset", string(kind)).
				WithFixes(string(kind))
		}
	}
	expression, fieldError := cron.Parse(text)
	if fieldError == nil {
		return scenario.Schedule{Kind: scenario.CronSchedule, Crons: []*cron.Expression{expression}}, nil
	}
	if IsNone(word) {
		return scenario.Schedule{}, message.NewFieldError("typed.quoted_none").WithFixes("None")
	}
	length, hasEveryPrefix := strings.CutPrefix(word, "every ")
	if hasEveryPrefix || strings.ContainsAny(word, "smhdwy") {
		if length != "" && !isDigit(length[0]) && hasEveryPrefix {
			length = "1 " + length
		}
		if d, deltaErr := ParseDelta(length); deltaErr == nil {
			fieldError = message.NewFieldError("typed.delta_as_text", "delta", FormatDelta(d)).WithFixes(FormatDelta(d))
		}
	}
	return scenario.Schedule{}, fieldError
}

// FormatSchedule formats schedule. For a timetable it formats only the primary argument, for ParseTimetableArgument.
func FormatSchedule(schedule scenario.Schedule, zone *tz.Zone) string {
	if schedule.Kind == scenario.AssetTriggered || schedule.AssetMode != "" {
		return FormatAssetSchedule(schedule, "Asset")
	}
	var items []string
	switch schedule.Kind {
	case scenario.NoSchedule:
		return "None"
	case scenario.Once, scenario.Continuous:
		return string(schedule.Kind)
	case scenario.DeltaSchedule, scenario.DeltaDataIntervalTimetable, scenario.DeltaTriggerTimetable:
		return FormatDelta(schedule.Delta)
	}
	for _, date := range schedule.EventDates {
		items = append(items, FormatInstant(date, zone))
	}
	for _, expression := range schedule.Crons {
		text := expression.Text
		if extractScheduleArgument(text) != text || strings.Contains(text, "\n") {
			text = quoteString(text)
		}
		items = append(items, text)
	}
	if items == nil {
		return "[]"
	}
	return strings.Join(items, "; ")
}

// FormatCompleteSchedule is FormatSchedule, except that it formats a timetable as a constructor call.
func FormatCompleteSchedule(schedule scenario.Schedule) string {
	if schedule.Kind.Arguments() != nil {
		return FormatTimetable(schedule)
	}
	return FormatSchedule(schedule, tz.UTC)
}
