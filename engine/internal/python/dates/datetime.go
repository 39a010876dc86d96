package dates

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"time"

	py "github.com/dagtime/dagtime/engine/internal/python"
	"github.com/dagtime/dagtime/engine/internal/tz"
)

const secondsPerDay = 86400

// dateKind distinguishes datetime, date and time.
type dateKind uint8

const (
	dateAndTime dateKind = iota
	dateOnly
	timeOnly // Wall is on 1 January 1900, as in strftime
)

const timeOnlyDay tz.Wall = -25567 * tz.Day

// DateTime is an immutable datetime, date or time of the standard library or of pendulum.
type DateTime struct {
	Wall tz.Wall
	// TZ is nil for a naive value.
	TZ               *Timezone
	kind             dateKind
	fold, isPendulum bool
}

// NewPendulumDateTime returns t as a pendulum.DateTime in UTC, or None if t is unset.
func NewPendulumDateTime(t tz.Instant) py.Value {
	if !t.IsSet() {
		return py.None
	}
	return &DateTime{Wall: tz.Wall(t), TZ: PendulumUTC, isPendulum: true}
}

// NewStandardDateTime returns t as a datetime.datetime with the tzinfo utc, or None if t is unset.
func NewStandardDateTime(t tz.Instant, utc *Timezone) py.Value {
	if !t.IsSet() {
		return py.None
	}
	return &DateTime{Wall: tz.Wall(t), TZ: utc}
}

func asDateTime(v py.Value) *DateTime {
	d, ok := py.Unwrap(v).(*DateTime)
	if !ok || d.kind != dateAndTime {
		py.RaiseWrongType(v, "datetime")
	}
	return d
}

func asDate(v py.Value) *DateTime {
	d, ok := py.Unwrap(v).(*DateTime)
	if !ok || d.kind == timeOnly {
		py.RaiseWrongType(v, "date")
	}
	return d
}

func checkWallRange(w tz.Wall) tz.Wall {
	if w < tz.MinWall || w > tz.MaxWall {
		py.Raise("python.date_out_of_range")
	}
	return w
}

func shiftWall(w tz.Wall, micros int) tz.Wall { return checkWallRange(tz.Wall(py.Add(int(w), micros))) }

// dateFields are a wall time's year, month, day, hour, minute, second and microsecond.
type dateFields [7]int

var (
	fieldNames    = []string{"year", "month", "day", "hour", "minute", "second", "microsecond"}
	fieldMaximums = dateFields{9999, 12, 31, 23, 59, 59, 999999}
)

func splitWall(w tz.Wall) dateFields {
	year, month, day := w.ToTime().Date()
	timeOfDay := int(w - w.TruncateToDay())
	return dateFields{
		year, int(month), day,
		timeOfDay / tz.Hour, timeOfDay / tz.Minute % 60, timeOfDay / tz.Second % 60, timeOfDay % tz.Second,
	}
}

func (f *dateFields) toWall() tz.Wall {
	for i, value := range f {
		minimum, maximum := 0, fieldMaximums[i]
		if i < 3 {
			minimum = 1
		}
		if i == 2 && value > 28 {
			maximum = tz.CountDaysInMonth(f[0], time.Month(f[1]))
		}
		if value < minimum || value > maximum {
			py.Raise("python.field_out_of_range", "name", fieldNames[i], "value", strconv.Itoa(value),
				"lowest", minimum, "highest", strconv.Itoa(maximum))
		}
	}
	return tz.Date(f[0], time.Month(f[1]), f[2]) + tz.Wall(f[3]*tz.Hour+f[4]*tz.Minute+f[5]*tz.Second+f[6])
}

// replaceFields returns w with its fields replaced by values, starting at the index firstField.
func replaceFields(w tz.Wall, values []py.Value, firstField int) tz.Wall {
	f := splitWall(w)
	for i, v := range values[:min(len(values), len(f)-firstField)] {
		if v != nil && v != py.None {
			f[firstField+i] = py.AsInt(v)
		}
	}
	return f.toWall()
}

// buildWall converts constructor arguments to a wall time. values[0] is the field at the index firstField.
func buildWall(values []py.Value, firstField int) tz.Wall {
	return replaceFields(timeOnlyDay, values, firstField)
}

func (d *DateTime) withWall(w tz.Wall) *DateTime {
	copied := *d
	copied.Wall = w
	return &copied
}

func (d *DateTime) withPendulum(isPendulum bool) *DateTime {
	copied := *d
	copied.isPendulum = isPendulum
	return &copied
}

func (d *DateTime) getOffset() int {
	if d.TZ == nil {
		return 0
	}
	return d.TZ.getOffset(d.Wall, d.fold)
}

// Instant returns d as an instant. A naive value is interpreted as UTC.
func (d *DateTime) Instant() tz.Instant { return tz.Instant(int(d.Wall) - d.getOffset()) }

func (d *DateTime) getWeekday() int { return (int(d.Wall.ToTime().Weekday()) + 6) % 7 }

func (d *DateTime) toDate() *DateTime {
	return &DateTime{Wall: d.Wall.TruncateToDay(), kind: dateOnly, isPendulum: d.isPendulum}
}

func fromInstant(t tz.Instant, tzinfo *Timezone, isPendulum bool) *DateTime {
	d := &DateTime{Wall: checkWallRange(tz.Wall(t)), TZ: tzinfo, isPendulum: isPendulum}
	if tzinfo != nil && tzinfo.Zone != tz.UTC {
		d.Wall = checkWallRange(tzinfo.Zone.ToWall(t))
		d.fold = d.Instant() != t
	}
	return d
}

// convertToZone returns astimezone(tz).
func (d *DateTime) convertToZone(tzinfo *Timezone) *DateTime {
	if d.TZ == tzinfo {
		return d
	}
	t := d.Instant()
	if d.isPendulum && (tzinfo.class == tzfileClass || tzinfo.class == tzoffsetClass && tzinfo != dateutilUTC) {
		// dateutil adds the offset with +. pendulum's + subtracts it again and drops a non-pendulum tzinfo.
		unshifted := &DateTime{Wall: tz.Wall(t), TZ: tzinfo, isPendulum: true}
		return unshifted.addDuration(0, 0, int(tzinfo.Zone.FindPeriod(t).Offset))
	}
	return fromInstant(t, tzinfo, d.isPendulum)
}

const (
	dateMembers = `year month day strftime(format) isoformat() weekday() isoweekday() isocalendar() toordinal()
		ctime() timetuple()`
	timeMembers  = "hour minute second microsecond tzinfo fold utcoffset() dst() tzname()"
	classMembers = "min max resolution today fromtimestamp fromordinal fromisoformat fromisocalendar"
)

var (
	dateClass = &py.Class{
		Name:          "date",
		Members:       dateMembers + " replace(year?,month?,day?)",
		Unimplemented: classMembers,
	}
	dateTimeClass = &py.Class{
		Name: "datetime", Base: dateClass,
		Members: timeMembers + ` isoformat(sep?,timespec?) date() time() timetz() timestamp() astimezone(tz?)
			utctimetuple() replace(year?,month?,day?,hour?,minute?,second?,microsecond?,tzinfo?,fold?)`,
		Unimplemented: "now utcnow strptime combine utcfromtimestamp",
	}
	timeClass = &py.Class{
		Name: "time",
		Members: timeMembers + ` strftime(format) isoformat(timespec?)
			replace(hour?,minute?,second?,microsecond?,tzinfo?,fold?)`,
		Unimplemented: "min max resolution fromisoformat",
	}
	isoCalendarClass = &py.Class{Name: "IsoCalendarDate", Members: "year week weekday"}
	structTimeClass  = &py.Class{
		Name: "struct_time", Members: "tm_year tm_mon tm_mday tm_hour tm_min tm_sec tm_wday tm_yday tm_isdst",
		Unimplemented: "tm_zone tm_gmtoff n_fields n_sequence_fields n_unnamed_fields",
	}

	standardClasses = [...]*py.Class{dateTimeClass, dateClass, timeClass}
)

// Class implements python.Object.
func (d *DateTime) Class() *py.Class {
	if d.isPendulum {
		return pendulumClasses[d.kind]
	}
	return standardClasses[d.kind]
}

// EvalMember implements python.Object.
func (d *DateTime) EvalMember(thread *py.Thread, a *py.Args) py.Value {
	switch a.Name {
	case "year", "month", "day", "hour", "minute", "second", "microsecond":
		return splitWall(d.Wall)[slices.Index(fieldNames, a.Name)]
	case "tzinfo":
		return d.TZ.orNone()
	case "fold":
		return py.AsInt(d.fold)
	case "strftime":
		return d.Strftime(thread, a.Str(0))
	case "ctime":
		return d.Strftime(thread, "%c")
	case "isoformat":
		if d.kind == timeOnly {
			return d.formatISO(thread, "", py.AsStr(a.GetOr(0, "auto")))
		}
		separator := py.AsStr(a.GetOr(0, "T"))
		if py.Len(thread, separator) != 1 {
			py.RaiseBadValue(thread, a.Name, separator)
		}
		return d.formatISO(thread, separator, py.AsStr(a.GetOr(1, "auto")))
	case "weekday":
		return d.getWeekday()
	case "isoweekday":
		return d.getWeekday() + 1
	case "isocalendar":
		year, week := d.Wall.ToTime().ISOWeek()
		return newNamedTuple("datetime.", isoCalendarClass, year, week, d.getWeekday()+1)
	case "toordinal":
		return int((d.Wall-tz.MinWall)/tz.Day) + 1
	case "timetuple":
		return d.toTimeTuple()
	case "utctimetuple":
		return fromInstant(d.Instant(), PendulumUTC, false).toTimeTuple()
	case "utcoffset", "dst", "tzname":
		return d.TZ.evalZoneMethod(a.Name, d.Wall, d.fold)
	case "date":
		return d.toDate()
	case "time":
		return &DateTime{Wall: timeOnlyDay + d.Wall - d.Wall.TruncateToDay(), kind: timeOnly, isPendulum: d.isPendulum}
	case "timetz":
		if d.TZ != nil && d.TZ.Zone != tz.UTC {
			return nil
		}
		return &DateTime{Wall: timeOnlyDay + d.Wall - d.Wall.TruncateToDay(), TZ: d.TZ, kind: timeOnly}
	case "timestamp", "float_timestamp":
		return toSeconds(int(d.Instant()))
	case "astimezone":
		return d.convertToZone(cmp.Or(asTimezone(a.GetOr(0, py.None)), localZone))
	case "replace":
		return d.evalReplace(thread, a)
	}
	return d.evalPendulumMember(thread, a)
}

func newNamedTuple(module string, class *py.Class, numbers ...int) py.Value {
	items, parts := make(py.Tuple, len(numbers)), make([]string, len(numbers))
	for i, number := range numbers {
		items[i], parts[i] = number, class.ListMembers()[i].Name+"="+strconv.Itoa(number)
	}
	return py.NewNamedTuple(class, module+class.Name+"("+strings.Join(parts, ", ")+")", items)
}

// getDSTFlag returns the tm_isdst field of struct_time.
func (d *DateTime) getDSTFlag() int {
	if dstOffset := d.TZ.evalZoneMethod("dst", d.Wall, d.fold); dstOffset != py.None {
		return py.AsInt(py.IsTruthy(dstOffset))
	}
	return -1
}

func (d *DateTime) toTimeTuple() py.Value {
	f := splitWall(d.Wall)
	return newNamedTuple("time.", structTimeClass,
		f[0], f[1], f[2], f[3], f[4], f[5], d.getWeekday(), d.Wall.ToTime().YearDay(), d.getDSTFlag())
}

func (d *DateTime) evalReplace(thread *py.Thread, a *py.Args) *DateTime {
	firstField := 0
	if d.kind == timeOnly {
		firstField = 3
	}
	if !d.isPendulum && slices.Contains(a.Values[:min(len(a.Values), 7-firstField)], py.None) {
		py.RaiseWrongType(py.None, "int")
	}
	changed := d.withWall(replaceFields(d.Wall, a.Values, firstField))
	changed.fold = a.OptionalInt(8-firstField, py.AsInt(d.fold)) == 1
	tzinfo := a.GetOr(7-firstField, d.TZ.orNone())
	switch {
	case !d.isPendulum || d.kind != dateAndTime:
		changed.TZ = asTimezone(tzinfo)
		if d.kind == timeOnly && changed.TZ != nil && changed.TZ.Zone != tz.UTC {
			py.NotImplemented.Raise()
		}
		return changed
	case tzinfo == py.None:
		return localizeWall(changed.Wall, nil, changed.fold)
	}
	return localizeWall(changed.Wall, asPendulumZone(thread, tzinfo, nil), changed.fold)
}

// Compare implements python.Ordered. Within one tzinfo, Python compares the wall times.
func (d *DateTime) Compare(_ *py.Thread, v py.Value, equality bool) (int, bool) {
	other, ok := v.(*DateTime)
	switch {
	case !ok || other.kind != d.kind:
		return 0, false
	case d.TZ == other.TZ:
		return cmp.Compare(d.Wall, other.Wall), true
	case d.TZ != nil && other.TZ != nil:
		return cmp.Compare(d.Instant(), other.Instant()), !equality || !d.isAmbiguous() && !other.isAmbiguous()
	case !equality:
		py.Raise("python.naive_and_aware")
	}
	return 0, false
}

// isAmbiguous reports whether the offset of d depends on fold. By PEP 495, d is then unequal to any value in another
// zone.
func (d *DateTime) isAmbiguous() bool { return d.TZ.getOffset(d.Wall, !d.fold) != d.getOffset() }

// HashKey implements python.Ordered.
func (d *DateTime) HashKey(*py.Thread) any {
	return [3]int{int(d.Instant()), int(d.kind), py.AsInt(d.TZ == nil)}
}

// ApplyOperator implements python.Operand.
func (d *DateTime) ApplyOperator(thread *py.Thread, operator string, v py.Value, reflected bool) py.Value {
	if d.kind == timeOnly {
		if d.isPendulum {
			return py.NotImplemented
		}
		return nil
	}
	switch other := v.(type) {
	case *Timedelta:
		if operator == "+" || operator == "-" && !reflected {
			return d.addTimedelta(other, operator == "-")
		}
	case *DateTime:
		if operator == "-" && !reflected && other.kind == d.kind {
			return d.subtractDate(thread, other)
		}
		if operator == "-" && !reflected && d.isPendulum && d.kind == dateOnly && other.kind == dateAndTime {
			return d.subtractDate(thread, other.toDate())
		}
	}
	return nil
}

func (d *DateTime) addTimedelta(t *Timedelta, subtract bool) *DateTime {
	sign := 1
	if subtract {
		sign = -1
	}
	switch {
	case d.isPendulum:
		months, days, micros := t.splitForAddition(d.kind, subtract)
		return d.addDuration(sign*months, sign*days, sign*micros)
	case d.kind == dateOnly:
		return d.withWall(shiftWall(d.Wall, sign*t.floorDays()*tz.Day))
	}
	return &DateTime{Wall: shiftWall(d.Wall, sign*t.Length), TZ: d.TZ}
}

func (d *DateTime) subtractDate(thread *py.Thread, other *DateTime) *Timedelta {
	switch {
	case (d.TZ == nil) != (other.TZ == nil):
		py.Raise("python.naive_and_aware")
	case d.isPendulum || other.isPendulum && d.kind == dateAndTime:
		return newInterval(thread, other, d, false)
	case d.TZ == other.TZ:
		return NewTimedelta(int(d.Wall - other.Wall))
	}
	return NewTimedelta(int(d.Instant() - other.Instant()))
}
