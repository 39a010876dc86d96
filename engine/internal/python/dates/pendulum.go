package dates

import (
	"slices"
	"strings"
	"time"

	"github.com/dagtime/dagtime/engine/internal/delta"
	py "github.com/dagtime/dagtime/engine/internal/python"
	"github.com/dagtime/dagtime/engine/internal/tz"
)

const pendulumDateMembers = ` format(fmt,locale?) start_of(unit) end_of(unit) first_of(unit,day_of_week?)
	last_of(unit,day_of_week?) nth_of(unit,nth,day_of_week) to_date_string() to_formatted_date_string() for_json()
	day_of_week day_of_year week_of_year week_of_month days_in_month quarter age diff(dt?,abs?)
	diff_for_humans(other?,absolute?,locale?) average(dt?) closest(...) farthest(...) is_future() is_past()
	is_leap_year() is_long_year() is_same_day(dt) is_anniversary(dt?) is_birthday(dt?)`

var pendulumClasses = [...]*py.Class{
	dateAndTime: {
		Name: "DateTime", Base: dateTimeClass,
		Members: `in_timezone(tz) in_tz(tz) add(years?,months?,weeks?,days?,hours?,minutes?,seconds?,microseconds?)
			subtract(years?,months?,weeks?,days?,hours?,minutes?,seconds?,microseconds?)
			set(year?,month?,day?,hour?,minute?,second?,microsecond?,tz?) at(hour,minute?,second?,microsecond?)
			on(year,month,day) next(day_of_week?,keep_time?) previous(day_of_week?,keep_time?) naive() int_timestamp
			float_timestamp offset offset_hours get_offset() timezone tz timezone_name is_dst() is_utc() is_local()
			to_datetime_string() to_time_string() to_iso8601_string() to_day_datetime_string() to_atom_string()
			to_cookie_string() to_rfc822_string() to_rfc850_string() to_rfc1036_string() to_rfc1123_string()
			to_rfc2822_string() to_rfc3339_string() to_rss_string() to_w3c_string() now(tz?) utcnow() today()
			strptime(time,fmt) fromtimestamp(t,tz?) EPOCH` + pendulumDateMembers,
		Unimplemented: "create instance",
	},
	dateOnly: {
		Name: "Date", Base: dateClass,
		Members: `add(years?,months?,weeks?,days?) subtract(years?,months?,weeks?,days?) set(year?,month?,day?)
			next(day_of_week?) previous(day_of_week?) today()` + pendulumDateMembers,
	},
	timeOnly: {
		Name: "Time", Base: timeClass,
		Members: `for_json() format(fmt,locale?) add(hours?,minutes?,seconds?,microseconds?)
			subtract(hours?,minutes?,seconds?,microseconds?)`,
		Unimplemented: "add_timedelta closest diff diff_for_humans farthest instance subtract_timedelta",
	},
}

var weekDayClass = &py.Class{Name: "WeekDay", Members: `name value MONDAY TUESDAY WEDNESDAY THURSDAY FRIDAY
	SATURDAY SUNDAY`}

func newWeekDay(thread *py.Thread, day int) py.Value {
	name := strings.ToUpper(time.Weekday((day + 1) % 7).String())
	member := py.NewEnumMember(thread, weekDayClass, name, day)
	dispatchEnum := member.Dispatch
	member.Dispatch = func(thread *py.Thread, a *py.Args) py.Value {
		if memberIndex := slices.Index(weekDayClass.ListNames()[2:], a.Name); memberIndex >= 0 {
			return newWeekDay(thread, memberIndex)
		}
		return dispatchEnum(thread, a)
	}
	return member
}

// localizeWall returns w as a pendulum.DateTime. In a DST gap, w shifts forward if fold is set, and otherwise backward.
func localizeWall(w tz.Wall, tzinfo *Timezone, fold bool) *DateTime {
	d := &DateTime{Wall: w, TZ: tzinfo, fold: fold && (tzinfo == nil || tzinfo.class != fixedClass), isPendulum: true}
	if tzinfo == nil || tzinfo.Zone == tz.UTC {
		return d
	}
	if resolution := tzinfo.Zone.Resolve(w); resolution.Occurrence == tz.Gap {
		d.Wall, d.fold = tzinfo.Zone.ToWall(resolution.Earlier), false
		if fold {
			d.Wall = tzinfo.Zone.ToWall(resolution.Later)
		}
	}
	return d
}

// toPendulum returns pendulum.instance(d, tz).
func (d *DateTime) toPendulum(thread *py.Thread, tzinfo *Timezone) *DateTime {
	if d.isPendulum || d.kind != dateAndTime {
		return d.withPendulum(true)
	}
	if d.TZ != nil {
		tzinfo = asPendulumZone(thread, d.TZ, d)
	}
	return localizeWall(d.Wall, tzinfo, d.fold)
}

// getPendulumZone returns the timezone property, which is nil for a tzinfo of another library.
func (d *DateTime) getPendulumZone() *Timezone {
	if d.TZ.isPendulum() {
		return d.TZ
	}
	return nil
}

// setWall returns d.set(...) with the fields of w.
func (d *DateTime) setWall(w tz.Wall) *DateTime {
	if d.kind == dateOnly {
		return d.withWall(checkWallRange(w).TruncateToDay())
	}
	return localizeWall(checkWallRange(w), d.getPendulumZone(), d.fold)
}

// addDuration shifts the wall time if months or days is nonzero, and otherwise the instant.
func (d *DateTime) addDuration(months, days, micros int) *DateTime {
	return d.shiftBy(months, days, micros, months != 0 || days != 0)
}

func (d *DateTime) shiftBy(months, days, micros int, onCalendar bool) *DateTime {
	w := d.Wall
	if !onCalendar {
		w = tz.Wall(d.Instant())
	}
	w = shiftWall(addMonths(w, months), py.Add(py.Multiply(days, tz.Day), micros))
	switch {
	case d.kind == dateOnly:
		return d.withWall(w.TruncateToDay())
	case onCalendar || d.getPendulumZone() == nil:
		return localizeWall(w, d.getPendulumZone(), true)
	}
	return fromInstant(tz.Instant(w), d.TZ, true)
}

func addMonths(w tz.Wall, months int) tz.Wall {
	if months == 0 {
		return w
	}
	if py.Abs(months) > 12*9999 {
		py.Raise("python.date_out_of_range")
	}
	return checkWallRange(delta.Delta{Months: months}.AddTo(w))
}

var addUnits = []int{7 * tz.Day, tz.Day, tz.Hour, tz.Minute, tz.Second, 1}

func (d *DateTime) addArguments(thread *py.Thread, a *py.Args, sign int) *DateTime {
	if d.kind == timeOnly {
		_, timeOfDay := py.DivMod(py.Add(int(d.Wall), sign*sumUnits(thread, a.Values, addUnits[2:])), tz.Day)
		return &DateTime{Wall: timeOnlyDay + tz.Wall(timeOfDay), kind: timeOnly, isPendulum: true}
	}
	months := py.Add(py.Multiply(a.Int(0, 0), 12), a.Int(1, 0))
	length := sumUnits(thread, a.Values[min(2, len(a.Values)):], addUnits)
	onCalendar := a.Bool(0) || a.Bool(1) || a.Bool(2) || a.Bool(3)
	if d.kind == dateOnly {
		return d.addDuration(sign*months, int(tz.FloorDiv(int64(sign*length), tz.Day)), 0)
	}
	return d.shiftBy(sign*months, 0, sign*length, onCalendar)
}

// getNow returns the current time with the kind and the zone of d.
func (d *DateTime) getNow(thread *py.Thread) *DateTime {
	if d.kind == dateOnly {
		return fromInstant(thread.Now(), nil, true).toDate()
	}
	return fromInstant(thread.Now(), asPendulumZone(thread, d.getPendulumZone().orNone(), nil), true)
}

// getOtherOrNow returns the first argument of a comparison method such as diff, or the current time if it is omitted.
func (d *DateTime) getOtherOrNow(thread *py.Thread, a *py.Args) *DateTime {
	switch {
	case !a.Has(0):
		return d.getNow(thread)
	case d.kind == dateOnly, a.Name == "is_birthday":
		return asDate(a.Get(0)).toDate()
	}
	return asDateTime(a.Get(0))
}

func (d *DateTime) evalPendulumMember(thread *py.Thread, a *py.Args) py.Value {
	switch a.Name {
	case "in_timezone", "in_tz":
		tzinfo := asPendulumZone(thread, a.Get(0), nil)
		if d.TZ == nil {
			return localizeWall(d.Wall, tzinfo, true)
		}
		if d.getPendulumZone() == nil {
			return d.evalReplace(thread, &py.Args{}).convertToZone(tzinfo)
		}
		return d.convertToZone(tzinfo)
	case "add":
		return d.addArguments(thread, a, 1)
	case "subtract":
		return d.addArguments(thread, a, -1)
	case "set", "on":
		if a.Has(7) {
			return localizeWall(replaceFields(d.Wall, a.Values, 0), asPendulumZone(thread, a.Get(7), nil), d.fold)
		}
		return d.setWall(replaceFields(d.Wall, a.Values, 0))
	case "at":
		return d.setWall(replaceFields(d.Wall.TruncateToDay(), a.Values, 3))
	case "naive":
		return &DateTime{Wall: d.Wall, isPendulum: true}
	case "now", "utcnow", "today":
		if d.kind == dateOnly {
			return d.getNow(thread)
		}
		return fromInstant(thread.Now(), asPendulumZone(thread, a.GetOr(0, py.None), nil), true)
	case "strptime":
		return ToPendulum(thread, Strptime(thread, a.Str(0), a.Str(1)))
	case "fromtimestamp":
		return fromInstant(convertTimestamp(thread, a.Get(0)), asPendulumZone(thread, a.GetOr(1, py.None), nil), true)
	case "EPOCH":
		return NewPendulumDateTime(0)
	case "start_of", "end_of":
		return d.getUnitBoundary(thread, a.Str(0), a.Name == "end_of")
	case "next", "previous":
		return d.seekWeekday(thread, getWeekdayArgument(thread, a, 0, d.getWeekday()), a.Name == "next", a.Bool(1))
	case "first_of", "last_of", "nth_of":
		return d.findOccurrence(thread, a)
	case "format":
		return d.formatLocalizedTokens(thread, a.Str(0), a.GetOr(1, py.None))
	case "diff", "diff_for_humans", "average", "closest", "farthest", "is_same_day", "is_anniversary", "is_birthday":
		return d.evalComparisonMethod(thread, a)
	}
	if format, found := findNamedFormat(a.Name); found {
		return d.formatTokens(thread, format)
	}
	return d.evalPendulumProperty(thread, a.Name)
}

func (d *DateTime) evalPendulumProperty(thread *py.Thread, name string) py.Value {
	t := d.Wall.ToTime()
	switch name {
	case "for_json", "to_rfc3339_string":
		return py.CallMethod(thread, d, "isoformat")
	case "to_iso8601_string":
		if d.TZ == PendulumUTC {
			return strings.Replace(d.formatISO(thread, "T", "auto"), "+00:00", "Z", 1)
		}
		return d.formatISO(thread, "T", "auto")
	case "day_of_week":
		return newWeekDay(thread, d.getWeekday())
	case "day_of_year":
		return t.YearDay()
	case "week_of_year":
		_, week := t.ISOWeek()
		return week
	case "week_of_month":
		return (t.Day()+d.withWall(tz.Date(t.Year(), t.Month(), 1)).getWeekday()-1)/7 + 1
	case "days_in_month":
		return tz.CountDaysInMonth(t.Year(), t.Month())
	case "quarter":
		return (int(t.Month()) + 2) / 3
	case "is_leap_year":
		return tz.CountDaysInMonth(t.Year(), time.February) == 29
	case "is_long_year":
		_, week := tz.Date(t.Year(), time.December, 28).ToTime().ISOWeek()
		return week == 53
	case "age":
		return newInterval(thread, d.toDate(), d.getNow(thread).toDate(), false).months / 12
	case "is_future":
		return py.Compare(thread, ">", d, d.getNow(thread))
	case "is_past":
		return py.Compare(thread, "<", d, d.getNow(thread))
	case "timezone", "tz":
		return d.getPendulumZone().orNone()
	case "timezone_name":
		if d.getPendulumZone() == nil {
			return py.None
		}
		return py.GetAttribute(thread, d.TZ, "name")
	case "is_dst":
		return d.getDSTFlag() != 0
	case "is_utc", "is_local":
		return d.TZ != nil && d.getOffset() == 0
	case "int_timestamp":
		if d.TZ == nil {
			py.Raise("python.naive_and_aware")
		}
		return int(tz.FloorDiv(d.Instant(), tz.Second))
	case "offset", "get_offset", "offset_hours":
		if d.TZ == nil {
			return py.None
		}
		if name == "offset_hours" {
			return toSeconds(d.getOffset()) / 60 / 60
		}
		return d.getOffset() / tz.Second
	}
	return nil
}

func (d *DateTime) evalComparisonMethod(thread *py.Thread, a *py.Args) py.Value {
	other := d.getOtherOrNow(thread, a)
	switch a.Name {
	case "diff":
		return newInterval(thread, d, other, py.IsTruthy(a.GetOr(1, true)))
	case "diff_for_humans":
		requireEnglish(a.GetOr(2, py.None))
		return newInterval(thread, d, other, true).formatForHumans(!a.Has(0), a.Bool(1))
	case "average":
		difference := newInterval(thread, d, other, false)
		if d.kind == dateOnly {
			return d.addDuration(0, difference.interval.dayCount/2, 0)
		}
		return d.addDuration(0, 0, difference.Length>>1)
	case "is_same_day":
		return d.Wall.TruncateToDay() == other.Wall.TruncateToDay()
	case "is_anniversary", "is_birthday":
		return d.Strftime(thread, "%m%d") == other.Strftime(thread, "%m%d")
	}
	if d.kind == dateOnly || len(a.Values) == 0 {
		return nil
	}
	ranked := make([]py.Value, len(a.Values))
	for i, v := range a.Values {
		candidate := asDateTime(v).toPendulum(thread, PendulumUTC)
		ranked[i] = py.Tuple{py.Abs(d.subtractDate(thread, candidate).Length), candidate}
	}
	py.SortItems(thread, ranked, py.Unwrap, a.Name == "farthest")
	return py.GetItem(thread, ranked[0], 1)
}
