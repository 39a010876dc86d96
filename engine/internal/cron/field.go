package cron

import (
	"slices"
	"strconv"
	"strings"

	"github.com/dagtime/dagtime/engine/internal/message"
)

const (
	minuteField = iota
	hourField
	dayField
	monthField
	weekdayField
	secondField
	yearField
)

type fieldSpec struct {
	name     message.Message
	min, max int
	names    []string
}

var fieldSpecs = [...]fieldSpec{
	minuteField: {message.New("cron.field.minute"), 0, 59, nil},
	hourField:   {message.New("cron.field.hour"), 0, 23, nil},
	dayField:    {message.New("cron.field.day"), 1, 31, nil},
	monthField: {
		message.New("cron.field.month"), 1, 12, strings.Fields("jan feb mar apr may jun jul aug sep oct nov dec"),
	},
	weekdayField: {message.New("cron.field.weekday"), 0, 6, strings.Fields("sun mon tue wed thu fri sat")},
	secondField:  {message.New("cron.field.second"), 0, 59, nil},
	yearField:    {message.New("cron.field.year"), 1970, 2099, nil},
}

// field is a parsed cron field: the croniter extensions, and plain ranges for robfig/cron.
type field struct {
	*fieldSpec
	index, fieldCount int

	ranges                  []stepRange
	hasWildcard, hasLastDay bool
	nearestWeekday          int
	nth                     [7]uint8
}

type stepRange struct{ low, high, step int }

// formatRanges returns f.ranges in robfig/cron syntax.
func (f *field) formatRanges() string {
	if len(f.ranges) == 0 {
		return "*"
	}
	terms := make([]string, len(f.ranges))
	for i, r := range f.ranges {
		terms[i] = strconv.Itoa(r.low) + "-" + strconv.Itoa(r.high) + "/" + strconv.Itoa(r.step)
	}
	return strings.Join(terms, ",")
}

func (f *field) parse(text string) *message.FieldError {
	isDay := f.index == dayField
	switch {
	case text == "?" && (isDay || f.index == weekdayField):
		text = "*"
	case strings.Contains(text, "?"):
		return message.NewFieldError("cron.question_mark", "field", f.name)
	case isHashed(text, "r"):
		return message.NewFieldError("cron.random", "field", f.name)
	case isHashed(text, "h"):
		return message.NewFieldError("cron.hashed", "field", f.name)
	}
	terms := strings.Split(text, ",")
	for _, term := range terms {
		if day, isNearest := parseNearestWeekday(term); isDay && isNearest {
			if len(terms) > 1 {
				return message.NewFieldError("cron.nearest_alone", "text", text)
			}
			f.nearestWeekday, term = day, strconv.Itoa(day)
			if day == 0 {
				return f.newRangeError(term)
			}
		}
		if err := f.parseTerm(term); err != nil {
			return err
		}
	}
	return nil
}

func isHashed(text, letter string) bool {
	return text == letter || strings.HasPrefix(text, letter+"/") || strings.HasPrefix(text, letter+"(")
}

func parseNearestWeekday(term string) (day int, found bool) {
	digits, found := strings.CutSuffix(term, "w")
	if !found {
		digits, found = strings.CutPrefix(term, "w")
	}
	day, isNumber := parseNumber(digits)
	return day, found && isNumber
}

func (f *field) parseTerm(term string) *message.FieldError {
	switch {
	case term == "":
		return message.NewFieldError("cron.empty_term", "field", f.name)
	case term == "*":
		f.hasWildcard = true
	case term == "l" && f.index == dayField:
		f.hasLastDay = true
	case f.index == weekdayField && (term[0] == 'l' || strings.Contains(term, "#")):
		return f.parseNthWeekday(term)
	default:
		return f.parseRange(term)
	}
	return nil
}

// parseNthWeekday parses terms such as L5, 1#2 and mon-fri#1.
func (f *field) parseNthWeekday(term string) *message.FieldError {
	days, ordinal, isNth := strings.Cut(term, "#")
	nth, _ := parseNumber(ordinal)
	if !isNth {
		days = term[1:]
	}
	_, isNumber := parseNumber(days)
	first, second, isRange := strings.Cut(days, "-")
	named := slices.Contains(f.names, first) && (!isRange || slices.Contains(f.names, second))
	if !isNumber && (!isNth || !named) {
		return f.newSyntaxError(term)
	}
	if isNth && (nth < 1 || nth > 5) {
		return message.NewFieldError("cron.nth_range", "text", term)
	}
	before := len(f.ranges)
	err := f.parseRange(days)
	for _, r := range f.ranges[before:] {
		for day := r.low; day <= r.high; day++ {
			f.nth[day] |= 1 << nth
		}
	}
	return err
}

func (f *field) parseRange(term string) *message.FieldError {
	bounds, stepText, stepped := strings.Cut(term, "/")
	lowText, highText, ranged := strings.Cut(bounds, "-")
	step, stepOK := parseNumber(stepText)
	switch {
	case !stepped:
		step = 1
	case !stepOK:
		return f.newSyntaxError(term)
	case step == 0:
		return message.NewFieldError("cron.zero_step", "field", f.name)
	}
	switch {
	case bounds == "*":
		lowText, highText = strconv.Itoa(f.min), strconv.Itoa(f.max)
	case !ranged && !stepped:
		highText = lowText
	case !ranged, highText == "l" && f.index == dayField:
		highText = strconv.Itoa(f.max)
	}
	low, lowOK := f.parseValue(lowText)
	high, highOK := f.parseValue(highText)
	coversField := low == high && (ranged || stepped)
	switch {
	case !lowOK || !highOK:
		return f.newSyntaxError(term)
	case max(low, high) > f.max, low < f.min && !coversField:
		return f.newRangeError(term)
	case coversField:
		f.ranges = append(f.ranges, stepRange{f.min, f.max, step})
	case low > high:
		f.addWrappedRange(low, high, step)
	default:
		f.ranges = append(f.ranges, stepRange{low, high, step})
	}
	return nil
}

// addWrappedRange adds a range with low > high. croniter does not preserve step at the wraparound: minutes 50-10/7 are
// 50, 57 and 5.
func (f *field) addWrappedRange(low, high, step int) {
	f.ranges = append(f.ranges, stepRange{low, f.max, step})
	resume := f.min
	if overshoot := step - (f.max-low)%step; overshoot > 1 {
		resume += overshoot
	}
	if resume <= high {
		f.ranges = append(f.ranges, stepRange{resume, high, step})
	}
}

func (f *field) parseValue(text string) (int, bool) {
	if index := slices.Index(f.names, text); index >= 0 {
		return f.min + index, true
	}
	value, ok := parseNumber(text)
	switch {
	case f.index == weekdayField && value == 7 && f.fieldCount == 5:
		value = 0
	case f.index == dayField && value == 0 && f.fieldCount == 6:
		value = 1
	}
	return value, ok
}

// parseNumber parses an unsigned decimal integer. It saturates on overflow.
func parseNumber(text string) (int, bool) {
	if text == "" || strings.Trim(text, "0123456789") != "" {
		return 0, false
	}
	value, _ := strconv.ParseUint(text, 10, 30)
	return int(value), true
}

func (f *field) newSyntaxError(term string) *message.FieldError {
	return message.NewFieldError("cron.bad_term", "text", term, "field", f.name)
}

func (f *field) newRangeError(term string) *message.FieldError {
	return message.NewFieldError(
		"cron.out_of_range", "text", term, "field", f.name, "min", strconv.Itoa(f.min), "max", strconv.Itoa(f.max),
	)
}
