package input

import (
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/dagtime/dagtime/engine/internal/delta"
	"github.com/dagtime/dagtime/engine/internal/message"
	"github.com/dagtime/dagtime/engine/internal/tz"
	"github.com/dagtime/dagtime/engine/scenario"
)

// Each row of units contains a delta keyword followed by its aliases.
var units = [][]string{
	{"seconds", "s", "sec", "secs", "second", "초", "秒"},
	{"minutes", "m", "min", "mins", "minute", "분", "分"},
	{"hours", "h", "hr", "hrs", "hour", "시간", "時間"},
	{"days", "d", "day", "일", "日", "日間"},
	{"weeks", "w", "wk", "week", "주", "週", "週間"},
	{"months", "mo", "month", "개월", "달", "か月", "ヶ月", "カ月"},
	{"years", "y", "yr", "year", "년", "年"},
	{"milliseconds", "ms"},
}

var dateutilWeekdays = []string{"MO", "TU", "WE", "TH", "FR", "SA", "SU"}

// ParseDelta parses timedelta(hours=6), relativedelta(months=1), 1h30m, 01:30:00, or a number of seconds.
func ParseDelta(text string) (delta.Delta, *message.FieldError) {
	text = ParseText(ExtractArgument(text))
	if parsed := parseExpression(text); parsed != nil && parsed.isDelta() {
		return parsed.toDelta()
	}
	keywords := parseShortDelta(text)
	if keywords == nil {
		return delta.Delta{}, message.NewFieldError("typed.delta", "text", scenario.TruncateText(text))
	}
	return scenario.NewDelta(hasMonths(keywords), keywords)
}

func hasMonths(keywords []scenario.Keyword) bool {
	return slices.ContainsFunc(
		keywords, func(k scenario.Keyword) bool { return k.Name == "months" || k.Name == "years" },
	)
}

// parseShortDelta parses a duration such as 1h30m or 01:30:00. It returns nil if text is not one.
func parseShortDelta(text string) []scenario.Keyword {
	if parts := strings.Split(text, ":"); len(parts) == 3 {
		text = parts[0] + "h" + parts[1] + "m" + parts[2] + "s"
	}
	var keywords []scenario.Keyword
	rest, negative := strings.CutPrefix(strings.ToLower(text), "-")
	for rest != "" && len(keywords) <= len(units) {
		digits, tail := cutWhile(rest, func(r rune) bool { return r == '.' || '0' <= r && r <= '9' })
		unit, tail := cutWhile(strings.TrimSpace(tail), unicode.IsLetter)
		if unit == "" && tail == "" && keywords == nil {
			unit = "seconds"
		}
		number, err := strconv.ParseFloat(digits, 64)
		row := slices.IndexFunc(units, func(row []string) bool { return slices.Contains(row, unit) })
		if err != nil || row < 0 {
			return nil
		}
		if negative {
			number = -number
		}
		keywords = append(keywords, scenario.Keyword{Name: units[row][0], Value: number})
		rest = strings.TrimLeft(tail, ", ")
	}
	return keywords
}

func (e *expression) isDelta() bool { return e.isCallTo("timedelta", "relativedelta", "duration") }

func (e *expression) toDelta() (delta.Delta, *message.FieldError) {
	keywords, ok := e.toDeltaKeywords()
	switch {
	case !ok || !e.isDelta():
		return delta.Delta{}, message.NewFieldError("typed.delta", "text", scenario.TruncateText(e.source))
	case e.isCallTo("duration") && hasMonths(keywords):
		return delta.Delta{}, e.newUnsupportedError()
	}
	d, fieldError := scenario.NewDelta(e.isCallTo("relativedelta"), keywords)
	if fieldError != nil && hasMonths(keywords) && e.isCallTo("timedelta") {
		if fixed, relativeErr := scenario.NewDelta(true, keywords); relativeErr == nil {
			return d, message.NewFieldError("typed.timedelta_months").WithFixes(FormatDelta(fixed))
		}
	}
	return d, fieldError
}

func (e *expression) toDeltaKeywords() ([]scenario.Keyword, bool) {
	keywords := make([]scenario.Keyword, len(e.items))
	for i, item := range e.items {
		keyword := scenario.Keyword{Name: item.keyword, Value: item.number}
		if keyword.Name == "" && e.isCallTo("timedelta", "duration") && i < len(scenario.TimedeltaKeywords) {
			keyword.Name = scenario.TimedeltaKeywords[i]
		}
		if day := slices.Index(dateutilWeekdays, item.text); keyword.Name == "weekday" && day >= 0 {
			keyword.Value = float64(day)
			if len(item.items) > 0 {
				keyword.Nth = int(max(min(item.items[0].number, 99), -99))
			}
		} else if item.kind != numberKind || keyword.Name == "" {
			return nil, false
		}
		keywords[i] = keyword
	}
	return keywords, true
}

func (e *expression) newUnsupportedError() *message.FieldError {
	return message.NewFieldError("typed.unsupported", "text", scenario.TruncateText(e.source))
}

// FormatDelta formats d as a Python call, such as timedelta(hours=6).
func FormatDelta(d delta.Delta) string {
	var arguments []string
	for _, keyword := range scenario.ListDeltaKeywords(d) {
		value := strconv.Itoa(int(keyword.Value))
		if keyword.Name == "weekday" {
			value = dateutilWeekdays[d.Weekday.Day]
			if keyword.Nth != 0 {
				value += "(" + strconv.Itoa(keyword.Nth) + ")"
			}
		}
		arguments = append(arguments, keyword.Name+"="+value)
	}
	if arguments == nil && !d.IsRelative {
		arguments = []string{"0"}
	}
	return scenario.GetDeltaClassName(d) + "(" + strings.Join(arguments, ", ") + ")"
}

// ParseSeconds parses a non-negative delta of fixed length, and returns it in seconds.
func ParseSeconds(text string) (int, *message.FieldError) {
	d, fieldError := ParseDelta(text)
	switch {
	case fieldError != nil:
		return 0, fieldError
	case !d.IsFixed():
		return 0, message.NewFieldError("typed.not_fixed")
	case d.Length < 0:
		return 0, message.NewFieldError("typed.negative")
	}
	return int(d.Length / tz.Second), nil
}

// FormatSeconds formats a non-negative number of seconds as a duration, such as 1h30m.
func FormatSeconds(seconds int) string {
	if seconds == 0 {
		return "0s"
	}
	var text strings.Builder
	for _, keyword := range scenario.ListDeltaKeywords(delta.Delta{Length: int64(seconds) * tz.Second}) {
		text.WriteString(strconv.Itoa(int(keyword.Value)) + keyword.Name[:1])
	}
	return text.String()
}

// FormatTimedelta formats seconds as a timedelta call.
func FormatTimedelta(seconds int) string {
	return FormatDelta(delta.Delta{Length: int64(seconds) * tz.Second})
}
