package input

import (
	"slices"
	"strconv"
	"strings"

	"github.com/dagtime/dagtime/engine/internal/cron"
	"github.com/dagtime/dagtime/engine/internal/delta"
	"github.com/dagtime/dagtime/engine/internal/message"
	"github.com/dagtime/dagtime/engine/internal/tz"
	"github.com/dagtime/dagtime/engine/scenario"
)

// ParseTimetableKind parses a timetable class name, ignoring case. The suffix "Timetable" is optional.
func ParseTimetableKind(text string) (scenario.ScheduleKind, *message.FieldError) {
	text = ParseText(text)
	var names []string
	for _, kind := range scenario.Timetables {
		if name := string(kind); strings.EqualFold(text, name) || strings.EqualFold(text+"Timetable", name) {
			return kind, nil
		}
		names = append(names, string(kind))
	}
	return "", scenario.NewInvalidChoiceError(text, names)
}

// ParseTimetableArgument parses the primary argument of a timetable: cron, crons, delta or event_dates. Lists are
// ";"-separated.
func ParseTimetableArgument(
	kind scenario.ScheduleKind, text string, clock Clock,
) (scenario.Schedule, *message.FieldError) {
	schedule := scenario.Schedule{Kind: kind}
	items := []string{extractScheduleArgument(text)}
	if strings.HasSuffix(kind.Arguments()[0], "s") {
		items = SplitList(text, ";\n")
	}
	for _, item := range items {
		if fieldError := addPrimaryArgument(&schedule, item, clock); fieldError != nil {
			if len(items) > 1 {
				fieldError = ExpandFixes(text, item, fieldError)
			}
			return schedule, fieldError
		}
	}
	return schedule, nil
}

func addPrimaryArgument(schedule *scenario.Schedule, text string, clock Clock) (fieldError *message.FieldError) {
	switch schedule.Kind.Arguments()[0] {
	case "delta":
		schedule.Delta, fieldError = ParseDelta(text)
	case "event_dates":
		if text != "[]" {
			var date tz.Instant
			date, fieldError = ParseInstant(text, clock.Zone, clock.Now)
			schedule.EventDates = append(schedule.EventDates, date)
		}
	default:
		var expression *cron.Expression
		expression, fieldError = cron.Parse(ParseText(text))
		schedule.Crons = append(schedule.Crons, expression)
	}
	return fieldError
}

// ParseTimetableOption parses text as the timetable argument name, and stores it in schedule.
func ParseTimetableOption(schedule *scenario.Schedule, name, text string) (fieldError *message.FieldError) {
	if !slices.Contains(schedule.Kind.Arguments(), name) {
		return message.NewFieldError(
			"typed.no_such_argument", "class", string(schedule.Kind), "name", scenario.TruncateText(name),
		)
	}
	switch name {
	case "timezone":
		schedule.Timezone, fieldError = ParseZone(text)
	case "interval":
		schedule.Interval, fieldError = ParseDelta(text)
	case "run_offset":
		if !IsNone(text) {
			schedule.RunOffset, fieldError = ParseInteger(text)
		}
	case "key_format":
		schedule.KeyFormat = ParseText(text)
	case "restrict_to_events":
		schedule.RestrictToEvents, fieldError = ParseBool(text)
	case "run_immediately":
		schedule.RunImmediatelyWithin = nil
		schedule.RunImmediately, fieldError = ParseBool(text)
		if fieldError != nil {
			tolerance, deltaErr := ParseDelta(text)
			schedule.RunImmediatelyWithin, fieldError = &tolerance, deltaErr
		}
	}
	return fieldError
}

func (e *expression) toTimetable(fullText string, clock Clock) (scenario.Schedule, *message.FieldError) {
	kind, fieldError := ParseTimetableKind(e.text)
	if fieldError != nil {
		return scenario.Schedule{}, ExpandFixes(fullText, e.text, fieldError)
	}
	schedule, names := scenario.Schedule{Kind: kind}, kind.Arguments()
	hasPrimaryArgument := false
	for i, argument := range e.items {
		name := argument.keyword
		if name == "" && (kind == scenario.MultipleCronTriggerTimetable || i < len(names)) {
			name = names[0]
			if kind != scenario.MultipleCronTriggerTimetable {
				name = names[i]
			}
		}
		switch {
		case name == "description" || name == "presorted":
		case name == names[0] && (!hasPrimaryArgument || kind == scenario.MultipleCronTriggerTimetable):
			hasPrimaryArgument, fieldError = true, argument.addPrimaryArguments(&schedule, clock)
		case name == "timezone" && slices.Contains(names, name):
			schedule.Timezone, fieldError = argument.toZone()
		case name == "" || name == names[0]:
			fieldError = e.newUnsupportedError()
		default:
			fieldError = ParseTimetableOption(&schedule, name, argument.source)
		}
		if fieldError != nil {
			return schedule, ExpandFixes(fullText, argument.source, fieldError)
		}
	}
	switch {
	case !hasPrimaryArgument:
		fieldError = message.NewFieldError("scenario.missing", "key", names[0])
	case schedule.Timezone == nil && slices.Contains(names, "timezone"):
		opening := strings.TrimRight(strings.TrimSuffix(fullText, ")"), ", \r\n\t")
		fieldError = message.NewFieldError("scenario.missing", "key", "timezone").
			WithFixes(opening + ", timezone=" + quoteString(clock.Zone.Name()) + ")")
	}
	return schedule, fieldError
}

// addPrimaryArguments adds e, or each item of an event list, to schedule. The fixes of an error replace e.source.
func (e *expression) addPrimaryArguments(schedule *scenario.Schedule, clock Clock) *message.FieldError {
	items := []*expression{e}
	if e.kind == listKind && schedule.Kind == scenario.EventsTimetable {
		items = e.items
	}
	for _, item := range items {
		if fieldError := addPrimaryArgument(schedule, item.source, clock); fieldError != nil {
			if item.kind == stringKind {
				return ExpandFixes(e.source, item.text, fieldError)
			}
			return ExpandFixes(e.source, item.source, fieldError)
		}
	}
	return nil
}

// FormatTimetable formats a timetable as a Python constructor call.
func FormatTimetable(schedule scenario.Schedule) string {
	if schedule.AssetMode != "" {
		return FormatAssetSchedule(schedule, "Asset")
	}
	var arguments []string
	object, _ := schedule.ToJSONValue().(scenario.Object)
	for i, member := range object[1:] {
		if i > 0 {
			arguments = append(arguments, member.Key+"="+formatPython(member.Value))
		} else if text := formatPython(member.Value); member.Key == "crons" {
			arguments = append(arguments, text[1:len(text)-1])
		} else {
			arguments = append(arguments, text)
		}
	}
	return string(schedule.Kind) + "(" + strings.Join(arguments, ", ") + ")"
}

func formatPython(value any) string {
	switch value := value.(type) {
	case string:
		return quoteString(value)
	case int:
		return strconv.Itoa(value)
	case *tz.Zone:
		return quoteString(value.Name())
	case delta.Delta:
		return FormatDelta(value)
	case tz.Instant:
		return FormatPythonDate(tz.Wall(value), tz.UTC)
	case []any:
		items := make([]string, len(value))
		for i, item := range value {
			items[i] = formatPython(item)
		}
		return "[" + strings.Join(items, ", ") + "]"
	case bool:
		if !value {
			return "False"
		}
	}
	return "True"
}
