package cron

import (
	"math/bits"
	"strings"
	"unicode"

	robfig "github.com/robfig/cron/v3"

	"github.com/dagtime/dagtime/engine/internal/message"
)

// MaxLength is the maximum length of an expression, in bytes.
const MaxLength = 2000

// presets are croniter's case-insensitive aliases. Airflow adds @quarterly, in lower case only.
var presets = map[string]string{
	"@hourly": "0 * * * *", "@daily": "0 0 * * *", "@midnight": "0 0 * * *", "@weekly": "0 0 * * 0",
	"@monthly": "0 0 1 * *", "@yearly": "0 0 1 1 *", "@annually": "0 0 1 1 *",
}

var parser = robfig.NewParser(robfig.Second | robfig.Minute | robfig.Hour | robfig.Dom | robfig.Month | robfig.Dow)

// Parse parses an expression or a preset. If Airflow rejects text, it returns an error, with fixes where possible.
func Parse(text string) (*Expression, *message.FieldError) {
	if len(text) > MaxLength {
		return nil, message.NewFieldError("cron.too_long", "limit", MaxLength)
	}
	expression, err := parseExpression(text)
	if err != nil {
		return nil, diagnose(text, err)
	}
	return expression, nil
}

// SplitFields returns the fields in lower case, with presets expanded. The optional second and year fields are last.
func (e *Expression) SplitFields() []string { return splitFields(e.Text) }

func splitFields(text string) []string {
	if text == "@quarterly" {
		text = "0 0 1 */3 *"
	}
	text = strings.Map(normalizeRune, text)
	if preset, found := presets[text]; found {
		text = preset
	}
	return strings.Fields(text)
}

// normalizeRune lowercases r, and converts a Unicode digit to ASCII as Python's int does.
func normalizeRune(r rune) rune {
	if r > unicode.MaxASCII && unicode.IsDigit(r) {
		zero := r
		for unicode.IsDigit(zero - 1) {
			zero--
		}
		return '0' + (r-zero)%10
	}
	return unicode.ToLower(r)
}

func parseExpression(text string) (*Expression, *message.FieldError) {
	texts := splitFields(text)
	if len(texts) < 5 || len(texts) > len(fieldSpecs) {
		return nil, message.NewFieldError("cron.field_count", "count", len(texts))
	}
	fields := [len(fieldSpecs)]field{secondField: {ranges: []stepRange{{0, 0, 1}}}, yearField: {hasWildcard: true}}
	for i, fieldText := range texts {
		fields[i] = field{fieldSpec: &fieldSpecs[i], index: i, fieldCount: len(texts)}
		if err := fields[i].parse(fieldText); err != nil {
			return nil, err
		}
	}
	var spec []string
	for _, i := range []int{secondField, minuteField, hourField, dayField, monthField, weekdayField} {
		spec = append(spec, fields[i].formatRanges())
	}
	schedule, err := parser.Parse(strings.Join(spec, " "))
	sets, parsed := schedule.(*robfig.SpecSchedule)
	if err != nil || !parsed {
		return nil, message.NewFieldError("cron.unreadable", "text", text)
	}
	return buildExpression(text, texts, &fields, sets)
}

// buildExpression constructs the Expression, applying croniter's rules for fields equivalent to "*".
func buildExpression(
	text string, texts []string, fields *[len(fieldSpecs)]field, sets *robfig.SpecSchedule,
) (*Expression, *message.FieldError) {
	day, weekday, hour := &fields[dayField], &fields[weekdayField], &fields[hourField]
	// A complete list equals "*" only if the other day field contains "*", so "1-31 * 1" sets dayOr.
	anyDay := day.hasWildcard || day.isFull(sets.Dom) && strings.Contains(texts[weekdayField], "*")
	fullWeek := weekday.isFull(sets.Dow)
	anyWeekday := weekday.hasWildcard || fullWeek && strings.Contains(texts[dayField], "*")

	e := &Expression{
		Text:           text,
		years:          fields[yearField].toYearSet(),
		seconds:        fields[secondField].toBitset(sets.Second, false),
		minutes:        fields[minuteField].toBitset(sets.Minute, false),
		hours:          hour.toBitset(sets.Hour, false),
		months:         fields[monthField].toBitset(sets.Month, false),
		days:           day.toBitset(sets.Dom, anyDay),
		weekdays:       weekday.toBitset(sets.Dow, anyWeekday),
		lastDay:        day.hasLastDay,
		nearestWeekday: day.nearestWeekday,
		nthWeekdays:    weekday.nth,
		dayOr:          !anyDay && !anyWeekday,
		everyHour:      hour.isFull(sets.Hour) || len(hour.ranges) == 0,
	}
	if e.nthWeekdays != [7]uint8{} && !fullWeek {
		for number, nth := range e.nthWeekdays {
			if nth == 0 && hasBit(weekday.getExplicitBits(sets.Dow), number) {
				return nil, message.NewFieldError("cron.nth_mixed", "text", texts[weekdayField])
			}
		}
	}
	return e, nil
}

// getExplicitBits returns the bitset of the values listed individually or in ranges.
func (f *field) getExplicitBits(parsed uint64) uint64 {
	if len(f.ranges) == 0 {
		return 0
	}
	return parsed
}

// isFull reports whether the field has as many members as it has values. croniter counts "*" and "L" as members.
func (f *field) isFull(parsed uint64) bool {
	members := bits.OnesCount64(f.getExplicitBits(parsed))
	for _, extra := range []bool{f.hasWildcard, f.hasLastDay} {
		if extra {
			members++
		}
	}
	return members == f.max-f.min+1
}

func (f *field) toBitset(parsed uint64, all bool) uint64 {
	if all || f.hasWildcard {
		return 1<<(f.max+1) - 1<<f.min
	}
	return f.getExplicitBits(parsed)
}

func (f *field) toYearSet() map[int]bool {
	if f.hasWildcard {
		return nil
	}
	years := map[int]bool{}
	for _, r := range f.ranges {
		for year := r.low; year <= r.high; year += r.step {
			years[year] = true
		}
	}
	if len(years) == f.max-f.min+1 {
		return nil
	}
	return years
}
