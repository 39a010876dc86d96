package dates

import (
	"cmp"
	"math"
	"strconv"
	"strings"

	py "github.com/dagtime/dagtime/engine/internal/python"
	"github.com/dagtime/dagtime/engine/internal/tz"
)

// Timedelta is a datetime.timedelta, or one of its subclasses: pendulum's Duration and Interval.
type Timedelta struct {
	// Length is in microseconds.
	Length     int
	isPendulum bool
	// calendarDays is the part of a Duration that was passed as days or weeks. It shifts the wall time.
	calendarDays int
	// months is an Interval's whole months, years included.
	months   int
	interval *interval
}

var (
	timedeltaClass = &py.Class{
		Name:          "timedelta",
		Members:       "days seconds microseconds total_seconds()",
		Unimplemented: "min max resolution",
	}
	durationClass = &py.Class{
		Name: "Duration", Base: timedeltaClass,
		Members: `in_weeks() in_days() in_hours() in_minutes() in_seconds() in_words(locale?,separator?)
			total_weeks() total_days() total_hours() total_minutes() years months weeks remaining_days hours minutes
			remaining_seconds invert as_timedelta()`,
	}
	intervalClass = &py.Class{Name: "Interval", Base: durationClass, Members: `start end in_years() in_months()
		range(unit,amount?) as_duration()`}

	timedeltaUnits = []int{tz.Day, tz.Second, 1, 1000, tz.Minute, tz.Hour, 7 * tz.Day}
	unitLengths    = map[string]int{
		"weeks":   7 * tz.Day,
		"days":    tz.Day,
		"hours":   tz.Hour,
		"minutes": tz.Minute,
		"seconds": tz.Second,
	}
)

// NewTimedelta returns a datetime.timedelta of micros microseconds.
func NewTimedelta(micros int) *Timedelta { return &Timedelta{Length: micros} }

// sumUnits returns the sum of counts[i] * units[i] in microseconds. Fractions are rounded once, with ties to even.
func sumUnits(thread *py.Thread, counts []py.Value, units []int) int {
	sum, fraction := 0, 0.0
	for i, count := range counts {
		if count == nil {
			continue
		}
		integer, isInteger := py.TryInt(count)
		if !isInteger {
			integral, part := math.Modf(py.AsFloat(count))
			micros, remainder := math.Modf(part * float64(units[i]))
			integer, sum, fraction = py.Truncate(thread, integral), py.Add(sum, int(micros)), fraction+remainder
		}
		sum = py.Add(sum, py.Multiply(integer, units[i]))
	}
	parity := float64(sum & 1)
	return py.Add(sum, int(math.RoundToEven(fraction+parity)-parity))
}

func toSeconds(micros int) float64 { return py.Divide(micros, tz.Second) }

func (t *Timedelta) floorDays() int { return int(tz.FloorDiv(int64(t.Length), tz.Day)) }

// splitForAddition returns the components of t that pendulum adds to, or subtracts from, a value of the given kind.
func (t *Timedelta) splitForAddition(to dateKind, subtract bool) (months, days, micros int) {
	switch {
	case to == dateOnly && !t.isPendulum:
		return 0, t.floorDays(), 0
	case to == dateOnly:
		return t.months, t.getComponent("weeks")*7 + t.getComponent("days"), 0
	case subtract: // pendulum subtracts an Interval's months in addition to its full length.
		return t.months, 0, t.Length
	case t.interval != nil:
		micros = t.getComponent("hours")*tz.Hour + t.getComponent("minutes")*tz.Minute + t.Length%tz.Minute
		return t.months, t.getComponent("weeks")*7 + t.getComponent("days"), micros
	}
	return 0, t.calendarDays, t.Length - t.calendarDays*tz.Day
}

// Class implements python.Object.
func (t *Timedelta) Class() *py.Class {
	switch {
	case t.interval != nil:
		return intervalClass
	case t.isPendulum:
		return durationClass
	}
	return timedeltaClass
}

// EvalMember implements python.Object. In pendulum every component has the sign of the total; in the standard library,
// seconds and microseconds are non-negative.
func (t *Timedelta) EvalMember(thread *py.Thread, a *py.Args) py.Value {
	remainder := t.Length - t.floorDays()*tz.Day
	if t.isPendulum {
		remainder = t.Length % tz.Day
	}
	switch a.Name {
	case "days":
		if t.interval != nil {
			return t.Length / tz.Day
		}
		return t.floorDays()
	case "seconds":
		return remainder / tz.Second
	case "microseconds":
		return remainder % tz.Second
	case "total_seconds":
		return toSeconds(t.Length)
	case "total_weeks":
		return toSeconds(t.Length) / secondsPerDay / 7
	case "total_days", "total_hours", "total_minutes":
		return toSeconds(t.Length) / toSeconds(unitLengths[a.Name[len("total_"):]])
	case "in_weeks", "in_days", "in_hours", "in_minutes", "in_seconds":
		unit := unitLengths[a.Name[len("in_"):]]
		if t.interval != nil && unit >= tz.Day {
			return t.interval.dayCount * tz.Day / unit
		}
		return t.Length / unit
	case "in_years":
		return t.months / 12
	case "in_months":
		return t.months
	case "in_words":
		requireEnglish(a.GetOr(0, py.None))
		return t.formatInWords(thread, py.AsStr(a.GetOr(1, " ")))
	case "invert":
		return t.Length < 0 || t.interval != nil && t.interval.inverted
	case "as_timedelta":
		return NewTimedelta(t.Length)
	case "as_duration":
		return &Timedelta{Length: t.Length, isPendulum: true}
	case "start":
		return t.interval.start
	case "end":
		return t.interval.end
	case "range":
		return py.NewGenerator(t.listRange(thread, a.Str(0), a.GetOr(1, 1)))
	}
	return t.getComponent(strings.TrimPrefix(a.Name, "remaining_"))
}

var componentNames = []string{"years", "months", "weeks", "days", "hours", "minutes", "seconds"}

// getComponent returns the count of unit that remains after the larger units are subtracted.
func (t *Timedelta) getComponent(unit string) int {
	remainder := t.Length
	if t.interval != nil {
		remainder = t.interval.remainder
	}
	switch unit {
	case "years":
		return t.months / 12
	case "months":
		return t.months % 12
	case "weeks":
		return remainder / tz.Day / 7
	case "days":
		if t.Length > -tz.Day {
			return py.Abs(remainder / tz.Day % 7)
		}
		return remainder / tz.Day % 7
	case "hours":
		return remainder / tz.Hour % 24
	case "minutes":
		return remainder / tz.Minute % 60
	}
	return t.Length / tz.Second % 60
}

// IsTruthy implements python.TruthTester.
func (t *Timedelta) IsTruthy() bool { return t.Length != 0 }

// HashKey implements python.Ordered.
func (t *Timedelta) HashKey(*py.Thread) any { return [1]int{t.Length} }

// Compare implements python.Ordered.
func (t *Timedelta) Compare(thread *py.Thread, v py.Value, equality bool) (int, bool) {
	other, ok := v.(*Timedelta)
	hasStarts := ok && t.interval != nil && other.interval != nil
	if !ok || equality && hasStarts && !py.Equal(thread, t.interval.start, other.interval.start) {
		return 0, false
	}
	return cmp.Compare(t.Length, other.Length), true
}

// FormatText implements python.Printer.
func (t *Timedelta) FormatText(thread *py.Thread, repr bool) string {
	days := t.floorDays()
	remainder := t.Length - days*tz.Day
	switch {
	case t.interval != nil:
		return "<Interval [" + py.Str(thread, t.interval.start) + " -> " + py.Str(thread, t.interval.end) + "]>"
	case t.isPendulum && repr:
		py.NotImplemented.Raise()
	case t.isPendulum:
		return t.formatInWords(thread, " ")
	case repr && t.Length == 0:
		return "datetime.timedelta(0)"
	case repr:
		var parts []string
		for i, count := range []int{days, remainder / tz.Second, remainder % tz.Second} {
			if count != 0 {
				parts = append(parts, timedeltaClass.ListMembers()[i].Name+"="+strconv.Itoa(count))
			}
		}
		return "datetime.timedelta(" + strings.Join(parts, ", ") + ")"
	}
	asTime := &DateTime{Wall: tz.Wall(remainder), kind: timeOnly}
	timeOfDay := strings.TrimPrefix(asTime.formatISO(thread, "", "auto"), "0")
	if days == 0 {
		return timeOfDay
	}
	return formatCount(days, "days") + ", " + timeOfDay
}

// ApplyOperator implements python.Operand.
func (t *Timedelta) ApplyOperator(thread *py.Thread, operator string, v py.Value, reflected bool) py.Value {
	result := &Timedelta{isPendulum: t.isPendulum}
	other, isDelta := v.(*Timedelta)
	_, isNumber := py.TryFloat(v)
	integer, isInteger := py.TryInt(v)
	switch {
	case v == nil:
		return t.applyUnary(thread, operator)
	case isDelta && !reflected:
		return t.applyBinary(thread, operator, other)
	case !isNumber || reflected && operator != "*":
		return nil
	case operator == "*" && isInteger:
		result.Length = py.Multiply(t.Length, integer)
	case operator == "/" && isInteger:
		result.Length = py.DivideRounding(t.Length, integer)
	case operator == "//" && isInteger:
		result.Length, _ = py.DivMod(t.Length, integer)
	case operator == "*" || operator == "/":
		length := py.AsFloat(py.ApplyBinary(thread, operator, float64(t.Length), v))
		result.Length = py.Truncate(thread, math.RoundToEven(length))
	default:
		return nil
	}
	return result
}

func (t *Timedelta) applyUnary(thread *py.Thread, operator string) py.Value {
	switch {
	case operator == "~":
		return nil
	case operator == "-" && t.interval != nil:
		return newInterval(thread, t.interval.end, t.interval.start, t.interval.absolute)
	case operator == "abs" && t.interval != nil:
		return newInterval(thread, t.interval.start, t.interval.end, true)
	case operator == "-":
		return &Timedelta{Length: -t.Length, isPendulum: t.isPendulum, calendarDays: -t.Length / tz.Day}
	case operator == "abs":
		return NewTimedelta(py.Abs(t.Length))
	}
	return NewTimedelta(t.Length)
}

func (t *Timedelta) applyBinary(thread *py.Thread, operator string, other *Timedelta) py.Value {
	if operator != "+" && operator != "-" && t.isPendulum && !other.isPendulum {
		py.Raise("python.no_attribute", "type", "timedelta", "name", "_to_microseconds") // Reproduces a pendulum bug.
	}
	switch operator {
	case "+", "-", "%":
		length := py.AsInt(py.ApplyBinary(thread, operator, t.Length, other.Length))
		return &Timedelta{Length: length, isPendulum: t.isPendulum || other.isPendulum && operator == "+"}
	case "/", "//":
		return py.ApplyBinary(thread, operator, t.Length, other.Length)
	}
	return nil
}
