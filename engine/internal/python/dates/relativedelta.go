package dates

import (
	"cmp"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/dagtime/dagtime/engine/internal/delta"
	py "github.com/dagtime/dagtime/engine/internal/python"
	"github.com/dagtime/dagtime/engine/internal/tz"
)

// Relativedelta is dateutil's relativedelta.
type Relativedelta struct {
	// amounts are added to the fields, and non-nil replacements overwrite them. Both are in the order of fieldNames.
	amounts      [7]py.Value
	replacements [7]*int
	leapdays     int
	weekday      *delta.Weekday
}

const relativedeltaParameters = `(dt1?,dt2?,years?,months?,days?,leapdays?,weeks?,` +
	`hours?,minutes?,seconds?,microseconds?,` +
	`year?,month?,day?,weekday?,yearday?,nlyearday?,hour?,minute?,second?,microsecond?)`

var (
	relativedeltaClass = &py.Class{
		Name: "relativedelta",
		Members: `years months days hours minutes seconds microseconds weeks leapdays year month day hour minute
			second microsecond weekday normalized()`,
	}
	weekdayClass = &py.Class{Name: "weekday", Members: "(n) weekday n"}
	weekdayNames = strings.Fields("MO TU WE TH FR SA SU")
)

// Weekday is dateutil's MO, or MO(-1).
type Weekday delta.Weekday

// Class implements python.Object.
func (w Weekday) Class() *py.Class { return weekdayClass }

// EvalMember implements python.Object.
func (w Weekday) EvalMember(_ *py.Thread, a *py.Args) py.Value {
	switch {
	case a.Name == "weekday":
		return w.Day
	case a.Name == "":
		return Weekday{w.Day, min(max(a.OptionalInt(0, 0), -1e6), 1e6)}
	case w.N == 0:
		return py.None
	}
	return w.N
}

// FormatText implements python.Printer.
func (w Weekday) FormatText(thread *py.Thread, _ bool) string {
	if w.N == 0 {
		return weekdayNames[w.Day]
	}
	return weekdayNames[w.Day] + "(" + py.Format(thread, w.N, "+d") + ")"
}

func newRelativedelta(thread *py.Thread, a *py.Args) py.Value {
	if a.Bool(0) && a.Bool(1) {
		return computeRelativeDiff(thread, asDate(a.Get(0)), asDate(a.Get(1)))
	}
	r := &Relativedelta{leapdays: a.Int(5, 0)}
	for i, index := range []int{2, 3, 4, 7, 8, 9, 10} {
		r.amounts[i] = py.ApplyUnary(thread, "+", a.GetOr(index, 0))
		if float := py.AsFloat(r.amounts[i]); i < 2 {
			r.amounts[i] = py.Truncate(thread, float)
			if float != math.Trunc(float) {
				py.RaiseBadValue(thread, "relativedelta", float)
			}
		}
	}
	r.amounts[2] = py.ApplyBinary(thread, "+", r.amounts[2], py.ApplyBinary(thread, "*", a.GetOr(6, 0), 7))
	for i, index := range []int{11, 12, 13, 17, 18, 19, 20} {
		if a.Has(index) {
			r.replacements[i] = new(a.Int(index, 0))
		}
	}
	if weekday, ok := a.Get(14).(Weekday); ok {
		r.weekday = (*delta.Weekday)(&weekday)
	} else if day := a.OptionalInt(14, 0); day < -7 || day > 6 {
		py.RaiseBadValue(thread, "relativedelta", day)
	} else if a.Has(14) {
		r.weekday = &delta.Weekday{Day: (day + 7) % 7}
	}
	if day := a.OptionalInt(16, a.OptionalInt(15, 0)); day < 0 || day > 366 {
		py.RaiseBadValue(thread, "relativedelta", day)
	} else if day > 0 {
		f := splitWall(tz.Date(2001, time.January, min(day, 365)))
		r.replacements[1], r.replacements[2] = &f[1], new(f[2]+day/366)
		if day > 59 && !a.Has(16) {
			r.leapdays = -1
		}
	}
	return r.carryOverflow(thread)
}

// carryOverflow carries the overflow of each unit into the next larger one. Days do not carry into months.
func (r *Relativedelta) carryOverflow(thread *py.Thread) *Relativedelta {
	for i, size := range slices.Backward([]int{0, 12, 0, 24, 60, 60, tz.Second}) {
		if amount := py.AsFloat(r.amounts[i]); size > 0 && math.Abs(amount) > float64(size-1) {
			sign := int(math.Copysign(1, amount))
			quotient := py.ApplyBinary(thread, "//", py.ApplyUnary(thread, "abs", r.amounts[i]), size)
			carry := py.ApplyBinary(thread, "*", quotient, sign)
			r.amounts[i] = py.ApplyBinary(thread, "-", r.amounts[i], py.ApplyBinary(thread, "*", carry, size))
			r.amounts[i-1] = py.ApplyBinary(thread, "+", r.amounts[i-1], carry)
		}
	}
	return r
}

func newMonthsDelta(thread *py.Thread, months int) *Relativedelta {
	return (&Relativedelta{amounts: [7]py.Value{0, months, 0, 0, 0, 0, 0}}).carryOverflow(thread)
}

// computeRelativeDiff returns relativedelta(to, from): the maximum number of whole months, plus the remainder.
func computeRelativeDiff(thread *py.Thread, to, from *DateTime) *Relativedelta {
	if to.kind != from.kind {
		to, from = to.toDateTime(), from.toDateTime()
	}
	a, b := splitWall(to.Wall), splitWall(from.Wall)
	months, overshootOperator, correction := (a[0]-b[0])*12+a[1]-b[1], "<", -1
	if py.Compare(thread, "<", to, from) {
		overshootOperator, correction = ">", 1
	}
	for py.Compare(thread, overshootOperator, to, newMonthsDelta(thread, months).addToDate(thread, from)) {
		months += correction
	}
	r := newMonthsDelta(thread, months)
	return r.addTimedelta(thread, to.subtractDate(thread, r.addToDate(thread, from)), true)
}

// toDateTime converts a date to a datetime.datetime at midnight. It returns other kinds unchanged.
func (d *DateTime) toDateTime() *DateTime {
	if d.kind == dateOnly {
		return &DateTime{Wall: d.Wall}
	}
	return d
}

func (r Relativedelta) addTimedelta(thread *py.Thread, t *Timedelta, daysAsSeconds bool) *Relativedelta {
	days, seconds := py.GetAttribute(thread, t, "days"), py.GetAttribute(thread, t, "seconds")
	if daysAsSeconds {
		days, seconds = 0, py.AsInt(days)*secondsPerDay+py.AsInt(seconds)
	}
	r.amounts[2] = py.ApplyBinary(thread, "+", r.amounts[2], days)
	r.amounts[5] = py.ApplyBinary(thread, "+", r.amounts[5], seconds)
	r.amounts[6] = py.ApplyBinary(thread, "+", r.amounts[6], py.GetAttribute(thread, t, "microseconds"))
	return r.carryOverflow(thread)
}

// FromDelta converts d to a timedelta or a relativedelta.
func FromDelta(thread *py.Thread, d delta.Delta) py.Value {
	if !d.IsRelative {
		return NewTimedelta(int(d.Length))
	}
	return (&Relativedelta{
		amounts: [7]py.Value{0, d.Months, 0, 0, 0, 0, int(d.Length)}, leapdays: d.Leapdays, weekday: d.Weekday,
		replacements: [7]*int{d.Year, d.Month, d.Day, d.Hour, d.Minute, d.Second, d.Microsecond},
	}).carryOverflow(thread)
}

// ToDelta converts r to a delta.Delta.
func (r *Relativedelta) ToDelta(thread *py.Thread) delta.Delta {
	p := r.replacements
	return delta.Delta{
		IsRelative: true, Months: py.Add(py.Multiply(py.AsInt(r.amounts[0]), 12), py.AsInt(r.amounts[1])),
		Length: int64(sumUnits(thread, r.amounts[2:], addUnits[1:])), Leapdays: r.leapdays, Weekday: r.weekday,
		Year: p[0], Month: p[1], Day: p[2], Hour: p[3], Minute: p[4], Second: p[5], Microsecond: p[6],
	}
}

// addToDate uses the replace method and + operator of d, as dateutil does, so pendulum counts a day as 24 hours.
func (r *Relativedelta) addToDate(thread *py.Thread, d *DateTime) *DateTime {
	if slices.ContainsFunc(r.amounts[3:], py.IsTruthy) || [4]*int(r.replacements[3:]) != [4]*int{} {
		d = d.toDateTime()
	}
	total, f := r.ToDelta(thread), splitWall(d.Wall)
	for i, value := range r.replacements {
		if value != nil && (i > 2 || *value != 0) {
			f[i] = *value
		}
	}
	day := f[2]
	f[2] = min(day, 1)
	f = splitWall(addMonths(f.toWall(), total.Months))
	f[2] = min(day, tz.CountDaysInMonth(f[0], time.Month(f[1])))
	length := int(total.Length)
	if f[1] > 2 && tz.CountDaysInMonth(f[0], time.February) == 29 {
		length = py.Add(length, py.Multiply(r.leapdays, tz.Day))
	}
	d = d.withWall(f.toWall()).evalReplace(thread, &py.Args{}).addTimedelta(NewTimedelta(length), false)
	if r.weekday != nil {
		d = d.addTimedelta(NewTimedelta(int(delta.Delta{Weekday: r.weekday}.AddTo(d.Wall)-d.Wall)), false)
	}
	return d
}

// Class implements python.Object.
func (r *Relativedelta) Class() *py.Class { return relativedeltaClass }

// EvalMember implements python.Object.
func (r *Relativedelta) EvalMember(thread *py.Thread, a *py.Args) py.Value {
	index := slices.Index(fieldNames, strings.TrimSuffix(a.Name, "s"))
	switch {
	case a.Name == "weeks":
		return py.Truncate(thread, py.AsFloat(r.amounts[2])/7)
	case a.Name == "leapdays":
		return r.leapdays
	case a.Name == "normalized":
		if slices.ContainsFunc(r.amounts[:], func(v py.Value) bool { return py.GetTypeName(v) == "float" }) {
			return nil
		}
		return r
	case a.Name == "weekday" && r.weekday != nil:
		return Weekday(*r.weekday)
	case strings.HasSuffix(a.Name, "s"):
		return r.amounts[index]
	case index >= 0 && r.replacements[index] != nil:
		return *r.replacements[index]
	}
	return py.None
}

// FormatText implements python.Printer.
func (r *Relativedelta) FormatText(thread *py.Thread, _ bool) string {
	var parts []string
	for name := range strings.FieldsSeq(`years months days leapdays hours minutes seconds microseconds
		year month day weekday hour minute second microsecond`) {
		switch v := py.GetAttribute(thread, r, name); {
		case strings.HasSuffix(name, "s") && py.IsTruthy(v):
			parts = append(parts, name+"="+py.Format(thread, v, "+g"))
		case !strings.HasSuffix(name, "s") && v != py.None:
			parts = append(parts, name+"="+py.Repr(thread, v))
		}
	}
	return "relativedelta(" + strings.Join(parts, ", ") + ")"
}

// IsTruthy implements python.TruthTester.
func (r *Relativedelta) IsTruthy() bool {
	hasAmount := slices.ContainsFunc(r.amounts[:], py.IsTruthy)
	return hasAmount || r.leapdays != 0 || r.weekday != nil || r.replacements != [7]*int{}
}

// HashKey implements python.Ordered.
func (r *Relativedelta) HashKey(thread *py.Thread) any {
	return [1]string{strings.Replace(r.FormatText(thread, true), "(+1)", "", 1)}
}

// Compare implements python.Ordered. It supports equality only.
func (r *Relativedelta) Compare(thread *py.Thread, v py.Value, equality bool) (int, bool) {
	other, ok := v.(*Relativedelta)
	return 0, ok && equality && r.HashKey(thread) == other.HashKey(thread)
}

func (r Relativedelta) mapAmounts(thread *py.Thread, transform func(i int, amount py.Value) py.Value) *Relativedelta {
	for i, amount := range r.amounts {
		r.amounts[i] = transform(i, amount)
	}
	return r.carryOverflow(thread)
}

// ApplyOperator implements python.Operand.
func (r *Relativedelta) ApplyOperator(thread *py.Thread, operator string, v py.Value, reflected bool) py.Value {
	switch other := v.(type) {
	case nil:
		if operator == "-" || operator == "abs" {
			return r.mapAmounts(
				thread,
				func(_ int, amount py.Value) py.Value { return py.ApplyUnary(thread, operator, amount) },
			)
		}
	case *Relativedelta:
		if operator == "+" || operator == "-" {
			return r.combineAmounts(thread, operator, other)
		}
	case *DateTime, *Timedelta:
		if operator == "-" && reflected {
			return py.ApplyBinary(thread, "+", py.ApplyUnary(thread, "-", r), v)
		}
		if d, isDate := v.(*DateTime); operator == "+" && isDate {
			return r.addToDate(thread, asDate(d))
		}
		if t, isDelta := v.(*Timedelta); operator == "+" && isDelta {
			return r.addTimedelta(thread, t, false)
		}
	case int, float64:
		if operator == "/" && !reflected {
			return r.ApplyOperator(thread, "*", py.ApplyBinary(thread, "/", 1, other), false)
		}
		if operator == "*" {
			return r.mapAmounts(thread, func(_ int, amount py.Value) py.Value {
				return py.Truncate(thread, py.AsFloat(amount)*py.AsFloat(other))
			})
		}
	}
	return nil
}

// combineAmounts returns r + other or r - other. If both replace a field, other takes precedence in a sum, and r in a
// difference.
func (r *Relativedelta) combineAmounts(thread *py.Thread, operator string, other *Relativedelta) *Relativedelta {
	result := r.mapAmounts(thread, func(i int, amount py.Value) py.Value {
		return py.ApplyBinary(thread, operator, amount, other.amounts[i])
	})
	if operator == "+" {
		r, other = other, r
	}
	for i := range result.replacements {
		result.replacements[i] = cmp.Or(r.replacements[i], other.replacements[i])
	}
	result.leapdays, result.weekday = cmp.Or(r.leapdays, other.leapdays), cmp.Or(r.weekday, other.weekday)
	return result
}
