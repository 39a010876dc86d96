package input

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/dagtime/dagtime/engine/internal/delta"
	"github.com/dagtime/dagtime/engine/internal/message"
	"github.com/dagtime/dagtime/engine/internal/tz"
	"github.com/dagtime/dagtime/engine/scenario"
)

var datetimeFields = []string{"year", "month", "day", "hour", "minute", "second", "microsecond"}

// toDate evaluates e as a date. The fixes of an error replace fullText.
func (e *expression) toDate(fullText string) (ParsedDate, *message.FieldError) {
	switch {
	case e.kind == stringKind:
		parsedDate, fieldError := parseTextDate(e.text)
		return parsedDate, ExpandFixes(fullText, e.text, fieldError)
	case e.kind == binaryKind && (e.text == "+" || e.text == "-"):
		d, fieldError := e.items[1].toDelta()
		if fieldError != nil {
			return ParsedDate{}, e.newUnsupportedError()
		}
		return shiftDate(fullText, e.items[0], d, e.text == "-")
	case e.isCallTo("add", "subtract") && e.owner != nil:
		keywords, ok := e.toDeltaKeywords()
		d, fieldError := scenario.NewDelta(true, keywords)
		if !ok || fieldError != nil ||
			slices.ContainsFunc(keywords, func(k scenario.Keyword) bool { return !strings.HasSuffix(k.Name, "s") }) {
			return ParsedDate{}, e.newUnsupportedError()
		}
		return shiftDate(fullText, e.owner, d, e.isCallTo("subtract"))
	case e.isCallTo("datetime", "date", "naive") && (e.owner == nil || e.owner.isModule()):
		return e.evalDatetimeCall(fullText)
	case e.isCallTo("parse", "fromisoformat", "Timestamp") && len(e.items) > 0 && e.items[0].kind == stringKind:
		return e.evalParseCall(fullText)
	case e.isCallTo("strptime") && len(e.items) == 2 && strings.HasPrefix(e.items[1].text, "%Y-%m-%d"):
		return e.items[0].toDate(fullText)
	case e.isCallTo("days_ago") && len(e.items) == 1 && e.items[0].isInteger(scenario.MaxYears*366):
		return ParsedDate{Anchor: AnchorUTCToday, Wall: tz.Wall(-e.items[0].number) * tz.Day}, nil
	case e.isCallTo("now", "utcnow"), e.isCallTo("today") && (e.isFromModule("datetime") || e.isFromModule("dt")):
		zone, fieldError := e.getZoneArgument(fullText)
		return ParsedDate{Anchor: AnchorNow, Zone: zone, IsDynamic: true}, fieldError
	case e.isCallTo("local_days_ago") && len(e.items) == 1 && e.items[0].isInteger(scenario.MaxYears*366):
		return ParsedDate{Anchor: AnchorToday, Wall: tz.Wall(-e.items[0].number) * tz.Day, IsDynamic: true}, nil
	case e.isCallTo("yesterday", "today", "tomorrow"):
		zone, fieldError := e.getZoneArgument(fullText)
		distance := relativeDays[strings.ToLower(e.text)]
		if zone == nil || zone == tz.UTC {
			return ParsedDate{Anchor: AnchorUTCToday, Wall: distance}, fieldError
		}
		return ParsedDate{Anchor: AnchorToday, Wall: distance, Zone: zone, IsDynamic: true}, nil
	case e.isCallTo("replace", "start_of", "in_timezone", "astimezone") && e.owner != nil:
		if parsedDate, fieldError := e.owner.toDate(fullText); fieldError == nil && parsedDate.Anchor == AnchorNow {
			return ParsedDate{}, message.NewFieldError("typed.moving_now")
		}
	}
	return ParsedDate{}, message.NewFieldError("typed.unsupported", "text", scenario.TruncateText(fullText))
}

// getZoneArgument returns the zone argument of a call such as now() or today(), or nil if it has none.
func (e *expression) getZoneArgument(fullText string) (*tz.Zone, *message.FieldError) {
	if len(e.items) == 0 {
		return nil, nil
	}
	zone, fieldError := e.items[0].toZone()
	return zone, ExpandFixes(fullText, e.items[0].source, fieldError)
}

// isModule distinguishes the owner in pendulum.datetime(...) from that in local_tz.datetime(...), whose zone is
// unknown.
func (e *expression) isModule() bool {
	return e.kind == nameKind && slices.Contains([]string{"datetime", "dt", "pendulum", "timezone"}, e.text)
}

func (e *expression) isInteger(maxMagnitude float64) bool {
	return e.kind == numberKind && e.number == math.Trunc(e.number) && math.Abs(e.number) <= maxMagnitude
}

func shiftDate(fullText string, base *expression, d delta.Delta, isSubtraction bool) (ParsedDate, *message.FieldError) {
	parsedDate, fieldError := base.toDate(fullText)
	if fieldError != nil {
		return parsedDate, fieldError
	}
	if isSubtraction {
		d = d.Negate()
	}
	// Across a DST transition, pendulum and datetime add hours differently.
	daysOnly := parsedDate.Anchor == AnchorUTCToday || parsedDate.Anchor == AnchorToday ||
		parsedDate.Anchor == AnchorNone && parsedDate.Zone != nil && parsedDate.Zone != tz.UTC
	if daysOnly && d.Length%tz.Day != 0 || parsedDate.Anchor != AnchorNone && !d.IsFixed() {
		return parsedDate, message.NewFieldError("typed.unsupported", "text", scenario.TruncateText(fullText))
	}
	parsedDate.Wall = d.AddTo(parsedDate.Wall)
	return parsedDate, checkYear(parsedDate.Wall)
}

func (e *expression) evalDatetimeCall(fullText string) (ParsedDate, *message.FieldError) {
	arguments, ok := e.bindArguments(slices.Concat(datetimeFields, []string{"tzinfo"})...)
	var fields [7]int
	fixed := fullText
	for i, name := range datetimeFields {
		switch argument := arguments[name]; {
		case argument == nil:
			ok = ok && i > 2
		case !argument.isInteger(1e6):
			ok = false
		default:
			fields[i] = int(argument.number)
			if argument.text[0] == '0' && fields[i] != 0 {
				for _, before := range []string{" ", ",", "="} {
					fixed = strings.Replace(fixed, before+argument.text, before+strconv.Itoa(fields[i]), 1)
				}
			}
		}
		delete(arguments, name)
	}
	if !ok || fields[3] == 24 {
		return ParsedDate{}, newDateError(fullText)
	}
	if fixed != fullText {
		return ParsedDate{}, message.NewFieldError("typed.leading_zero").WithFixes(fixed)
	}
	wall, fieldError := makeWall([6]int(fields[:6]))
	if fieldError != nil {
		return ParsedDate{}, fieldError
	}
	return e.applyZoneArgument(fullText, ParsedDate{Wall: wall, HasFraction: fields[6] != 0}, arguments)
}

func (e *expression) evalParseCall(fullText string) (ParsedDate, *message.FieldError) {
	arguments, ok := e.bindArguments("text")
	parsedDate, fieldError := e.items[0].toDate(fullText)
	delete(arguments, "text")
	switch {
	case fieldError != nil || parsedDate.Zone != nil:
		return parsedDate, fieldError
	case !ok || parsedDate.Anchor != AnchorNone:
		return parsedDate, e.newUnsupportedError()
	}
	return e.applyZoneArgument(fullText, parsedDate, arguments)
}

// applyZoneArgument applies the remaining arguments of a call, of which only tz or tzinfo is supported.
func (e *expression) applyZoneArgument(
	fullText string, parsedDate ParsedDate, arguments map[string]*expression,
) (ParsedDate, *message.FieldError) {
	if e.isFromModule("pendulum") && e.isCallTo("datetime", "parse") && e.text != "DateTime" {
		parsedDate.Zone = tz.UTC
	}
	for name, argument := range arguments {
		if name != "tz" && name != "tzinfo" || len(arguments) > 1 {
			return parsedDate, message.NewFieldError("typed.unsupported", "text", scenario.TruncateText(fullText))
		}
		if argument.kind == nameKind && argument.text == "None" {
			parsedDate.Zone = nil
			continue
		}
		zone, fieldError := argument.toZone()
		switch {
		case fieldError != nil && fieldError.Message.ID == "typed.zone_variable":
			return parsedDate, fieldError.WithFixes(FormatWall(parsedDate.Wall))
		case fieldError != nil:
			return parsedDate, ExpandFixes(fullText, argument.source, fieldError)
		case name == "tzinfo" && argument.isFromModule("pytz") && zone != tz.UTC:
			return parsedDate, message.NewFieldError("typed.pytz").WithFixes(FormatPythonDate(parsedDate.Wall, zone))
		}
		parsedDate.Zone, parsedDate.IsFirstOccurrence = zone, name == "tzinfo"
	}
	return parsedDate, nil
}

// FormatPythonDate formats w as pendulum.datetime(2023, 8, 1, tz="Asia/Seoul") or, if zone is nil, as datetime(2023, 8,
// 1).
func FormatPythonDate(w tz.Wall, zone *tz.Zone) string {
	t := w.ToTime()
	fields := []int{t.Year(), int(t.Month()), t.Day(), t.Hour(), t.Minute(), t.Second()}
	for fields[len(fields)-1] == 0 {
		fields = fields[:len(fields)-1]
	}
	arguments := make([]string, len(fields))
	for i, field := range fields {
		arguments[i] = strconv.Itoa(field)
	}
	if zone == nil {
		return "datetime(" + strings.Join(arguments, ", ") + ")"
	}
	return "pendulum.datetime(" + strings.Join(arguments, ", ") + ", tz=" + quoteString(zone.Name()) + ")"
}
