package scenario

import (
	"math"
	"slices"

	"github.com/dagtime/dagtime/engine/internal/delta"
	"github.com/dagtime/dagtime/engine/internal/message"
	"github.com/dagtime/dagtime/engine/internal/tz"
)

// Keyword is a keyword argument of timedelta or relativedelta.
type Keyword struct {
	Name  string
	Value float64
	// Nth is the n of weekday=MO(n).
	Nth int
}

var (
	// TimedeltaKeywords are in the order of Python's positional arguments.
	TimedeltaKeywords     = []string{"days", "seconds", "microseconds", "milliseconds", "minutes", "hours", "weeks"}
	relativedeltaKeywords = []string{
		"years", "months", "weeks", "days", "hours", "minutes", "seconds", "microseconds", "leapdays",
		"year", "month", "day", "hour", "minute", "second", "microsecond", "weekday", "yearday", "nlyearday",
	}
	unitLengths = map[string]float64{
		"weeks": 7 * tz.Day, "days": tz.Day, "hours": tz.Hour, "minutes": tz.Minute, "seconds": tz.Second,
		"milliseconds": 1000, "microseconds": 1,
	}
)

// absoluteField is a field of a date that a relativedelta can replace.
type absoluteField struct {
	name             string
	field            **int
	minimum, maximum int
}

func listAbsoluteFields(d *delta.Delta) []absoluteField {
	return []absoluteField{
		{"year", &d.Year, 1, 9999}, {"month", &d.Month, 1, 12}, {"day", &d.Day, 1, 366}, {"hour", &d.Hour, 0, 23},
		{"minute", &d.Minute, 0, 59}, {"second", &d.Second, 0, 59}, {"microsecond", &d.Microsecond, 0, 0},
	}
}

// GetDeltaClassName returns the name of the Python class of d.
func GetDeltaClassName(d delta.Delta) string {
	if d.IsRelative {
		return "relativedelta"
	}
	return "timedelta"
}

// NewDelta returns timedelta(**keywords), or relativedelta(**keywords) if relative is true.
func NewDelta(relative bool, keywords []Keyword) (delta.Delta, *FieldError) {
	d, known := delta.Delta{IsRelative: relative}, TimedeltaKeywords
	if relative {
		known = relativedeltaKeywords
	}
	var length, months float64
	for i, keyword := range keywords {
		switch name := keyword.Name; {
		case !slices.Contains(known, name):
			return d, NewUnknownKeyError(name, known)
		case slices.ContainsFunc(keywords[:i], func(k Keyword) bool { return k.Name == name }):
			return d, message.NewFieldError("scenario.repeated_key", "key", name)
		case unitLengths[name] != 0:
			length += keyword.Value * unitLengths[name]
		case (name == "years" || name == "months") && keyword.Value != math.Trunc(keyword.Value):
			return d, message.NewFieldError("scenario.fractional_months")
		case name == "years":
			months += 12 * keyword.Value
		case name == "months":
			months += keyword.Value
		default:
			if err := setCalendarField(&d, keyword); err != nil {
				return d, err
			}
		}
	}
	if inRange := math.Abs(length) <= MaxSeconds*tz.Second && math.Abs(months) <= 12*MaxYears; !inRange {
		return d, message.NewFieldError("scenario.delta_too_long", "limit", MaxYears)
	}
	d.Length, d.Months = int64(math.RoundToEven(length)), int(months)
	if d.Length%tz.Second != 0 {
		return d, message.NewFieldError("scenario.fraction")
	}
	return d, nil
}

func setCalendarField(d *delta.Delta, keyword Keyword) *FieldError {
	number, minimum, maximum := int(keyword.Value), 1, 365
	switch keyword.Name {
	case "year", "month", "day":
		if keyword.Value == 0 { // dateutil treats 0 as None.
			return nil
		}
	case "leapdays":
		d.Leapdays, minimum = number, -maximum
	case "weekday":
		d.Weekday, minimum, maximum = &delta.Weekday{Day: number, N: keyword.Nth}, 0, 6
		if keyword.Nth < -53 || keyword.Nth > 53 {
			return message.NewFieldError("scenario.keyword_out_of_range", "key", "n", "min", -53, "max", 53)
		}
	case "yearday", "nlyearday":
		_, month, day := tz.Date(2001, 1, min(number, 365)).ToTime().Date() // Any year that is not a leap year.
		d.Month, d.Day, maximum = new(int(month)), new(day+max(number-365, 0)), 366
		if keyword.Name == "yearday" && number > 59 {
			d.Leapdays = -1
		}
	}
	for _, r := range listAbsoluteFields(d) {
		if r.name == keyword.Name {
			*r.field, minimum, maximum = &number, r.minimum, r.maximum
		}
	}
	switch {
	case (integerRange{minimum, maximum}).checkFloat(keyword.Value) == nil:
		return nil
	case keyword.Name == "microsecond":
		return message.NewFieldError("scenario.fraction")
	}
	return message.NewFieldError(
		"scenario.keyword_out_of_range", "key", keyword.Name, "min", minimum, "max", maximum,
	)
}

// ListDeltaKeywords returns the constructor arguments of d, largest unit first.
func ListDeltaKeywords(d delta.Delta) []Keyword {
	var keywords []Keyword
	add := func(name string, number int64) {
		if number != 0 {
			keywords = append(keywords, Keyword{Name: name, Value: float64(number)})
		}
	}
	add("years", int64(d.Months/12))
	add("months", int64(d.Months%12))
	remainder := d.Length
	for _, name := range []string{"days", "hours", "minutes", "seconds", "microseconds"} {
		unit := int64(unitLengths[name])
		add(name, remainder/unit)
		remainder %= unit
	}
	add("leapdays", int64(d.Leapdays))
	for _, r := range listAbsoluteFields(&d) {
		if *r.field != nil {
			keywords = append(keywords, Keyword{Name: r.name, Value: float64(**r.field)})
		}
	}
	if d.Weekday != nil {
		keywords = append(keywords, Keyword{"weekday", float64(d.Weekday.Day), d.Weekday.N})
	}
	return keywords
}
