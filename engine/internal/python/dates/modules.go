package dates

import (
	"slices"
	"strings"

	py "github.com/dagtime/dagtime/engine/internal/python"
	"github.com/dagtime/dagtime/engine/internal/tz"
)

const (
	timeParameters      = "hour?,minute?,second?,microsecond?"
	timedeltaParameters = "days?,seconds?,microseconds?,milliseconds?,minutes?,hours?,weeks?"
)

func newModule(name, members, unimplemented string, dispatch func(*py.Thread, *py.Args) py.Value) *py.Instance {
	return &py.Instance{Type: &py.Class{Name: name, Members: members, Unimplemented: unimplemented}, Dispatch: dispatch}
}

// The classes and modules that Python code can reference.
var (
	// DateTimeType is datetime.datetime.
	DateTimeType = &py.Instance{
		Type: &py.Class{
			Name: "datetime",
			Members: "(year,month,day," + timeParameters + `,tzinfo?,fold?) now(tz?) utcnow() today()
				strptime(/text,format) fromisoformat(/text) fromtimestamp(timestamp,tz?)
				utcfromtimestamp(/timestamp) fromordinal(/ordinal) fromisocalendar(year,week,day)
				combine(date,time,tzinfo?) min max strftime(...) isoformat(...) date(...) time(...) timestamp(...)
				weekday(...) isoweekday(...) replace(...)`,
			Unimplemented: `astimezone ctime day dst fold hour isocalendar microsecond minute month resolution
				second timetuple timetz toordinal tzinfo tzname utcoffset utctimetuple year`,
		},
		Dispatch: evalDateTimeType, Repr: "<class 'datetime.datetime'>",
	}
	// TimedeltaType is datetime.timedelta.
	TimedeltaType = &py.Instance{
		Type: &py.Class{Name: "timedelta", Members: "(" + timedeltaParameters + ")", Unimplemented: `min max
			resolution days seconds microseconds total_seconds`},
		Dispatch: func(thread *py.Thread, a *py.Args) py.Value {
			return NewTimedelta(sumUnits(thread, a.Values, timedeltaUnits))
		},
		Repr: "<class 'datetime.timedelta'>",
	}
	// Dateutil is the package dateutil.
	Dateutil = newModule(
		"dateutil",
		"relativedelta parser tz easter",
		"rrule utils zoneinfo",
		func(_ *py.Thread, a *py.Args) py.Value {
			return map[string]py.Value{
				"relativedelta": relativedeltaModule, "parser": parserModule, "tz": tzModule, "easter": easterModule,
			}[a.Name]
		},
	)
	// TimeModule is the module time.
	TimeModule = newModule("time", `time() time_ns() mktime(/tuple) gmtime(/seconds?) localtime(/seconds?)
		strftime(/format,tuple?) strptime(/text,format)`,
		`altzone asctime clock_getres clock_gettime clock_gettime_ns ctime daylight get_clock_info monotonic
			monotonic_ns perf_counter perf_counter_ns process_time process_time_ns sleep struct_time thread_time
			thread_time_ns timezone tzname tzset`, evalTimeModule)

	relativedeltaModule = newModule(
		"dateutil.relativedelta",
		"relativedelta"+relativedeltaParameters+" MO TU WE TH FR SA SU",
		"weekday weekdays calendar datetime operator",
		func(thread *py.Thread, a *py.Args) py.Value {
			if a.Name == "relativedelta" {
				return newRelativedelta(thread, a)
			}
			return Weekday{Day: slices.Index(weekdayNames, a.Name)}
		},
	)
	parserModule = newModule("dateutil.parser", "parse(...) isoparse(dt_str)",
		`parser parserinfo isoparser ParserError UnknownTimezoneWarning DEFAULTPARSER
			DEFAULTTZPARSER`, evalParserModule)
	easterModule = newModule(
		"dateutil.easter",
		"easter(year,method?)",
		"EASTER_JULIAN EASTER_ORTHODOX EASTER_WESTERN",
		computeEaster,
	)
	tzModule = newModule("dateutil.tz", "gettz(name?) UTC tzutc() tzlocal() tzoffset(name,offset)",
		`datetime_ambiguous datetime_exists enfold resolve_imaginary tz tzfile tzical tzrange tzstr tzwin
			tzwinlocal`, evalTZModule)
)

func convertTimestamp(thread *py.Thread, timestamp py.Value) tz.Instant {
	return tz.Instant(sumUnits(thread, []py.Value{timestamp}, []int{tz.Second}))
}

func evalDateTimeType(thread *py.Thread, a *py.Args) py.Value {
	switch a.Name {
	case "":
		return &DateTime{Wall: buildWall(a.Values, 0), TZ: asTimezone(a.GetOr(7, py.None)), fold: a.Int(8, 0) == 1}
	case "now", "utcnow", "today":
		return fromInstant(thread.Now(), asTimezone(a.GetOr(0, py.None)), false)
	case "strptime":
		return Strptime(thread, a.Str(0), a.Str(1))
	case "fromisoformat":
		if d := parseISO(thread, a.Str(0), newStandardOffset); d != nil {
			return d
		}
		if strings.Contains(a.Str(0), "W") {
			return nil
		}
		return py.RaiseBadValue(thread, a.Name, a.Get(0))
	case "fromtimestamp", "utcfromtimestamp":
		return fromInstant(convertTimestamp(thread, a.Get(0)), asTimezone(a.GetOr(1, py.None)), false)
	case "fromordinal":
		return &DateTime{Wall: shiftWall(tz.MinWall-tz.Day, py.Multiply(a.Int(0, 0), tz.Day))}
	case "fromisocalendar":
		return &DateTime{Wall: resolveISOWeekDate(thread, a.Int(0, 0), a.Int(1, 0), a.Int(2, 0))}
	case "combine":
		timeOfDay, ok := a.Get(1).(*DateTime)
		if !ok || timeOfDay.kind != timeOnly {
			py.RaiseWrongType(a.Get(1), "time")
		}
		return &DateTime{
			Wall: asDate(a.Get(0)).Wall.TruncateToDay() + timeOfDay.Wall - timeOnlyDay,
			TZ:   asTimezone(a.GetOr(2, timeOfDay.TZ.orNone())),
		}
	case "min":
		return &DateTime{Wall: tz.MinWall}
	case "max":
		return &DateTime{Wall: tz.MaxWall}
	}
	// A method called on the class, as in datetime.strftime(date, format).
	method := py.GetAttribute(thread, asDateTime(a.GetOr(0, py.None)).withPendulum(false), a.Name)
	return py.Call(thread, method, a.Values[1:], a.Keywords)
}

func evalTimeModule(thread *py.Thread, a *py.Args) py.Value {
	switch a.Name {
	case "time":
		return toSeconds(int(thread.Now()))
	case "time_ns":
		return py.Multiply(int(thread.Now()), 1000)
	case "strptime":
		return Strptime(thread, a.Str(0), a.Str(1)).withoutZone().toTimeTuple()
	case "gmtime", "localtime":
		if a.Has(0) {
			return fromInstant(convertTimestamp(thread, a.Get(0)), PendulumUTC, false).toTimeTuple()
		}
		return fromInstant(thread.Now(), PendulumUTC, false).toTimeTuple()
	case "mktime":
		parts := py.Unpack(thread, a.Get(0), 9)
		if py.AsInt(parts[8]) > 0 {
			return nil
		}
		return toSeconds(int(buildWall(parts[:6], 0)))
	}
	switch format := a.Str(0); {
	case strings.Contains(format, "%f") || strings.Contains(strings.ToLower(format), "%z"):
		return nil
	case a.Has(1):
		return (&DateTime{Wall: buildWall(py.Unpack(thread, a.Get(1), 9)[:6], 0)}).Strftime(thread, format)
	default:
		return fromInstant(thread.Now(), nil, false).Strftime(thread, format)
	}
}

func evalTZModule(thread *py.Thread, a *py.Args) py.Value {
	switch a.Name {
	case "UTC", "tzutc":
		return dateutilUTC
	case "tzlocal":
		return dateutilLocal
	case "tzoffset":
		if t, ok := a.Get(1).(*Timedelta); ok {
			return newDateutilOffset(thread, a.Get(0), t.Length/tz.Second)
		}
		return newDateutilOffset(thread, a.Get(0), py.Truncate(thread, py.AsFloat(a.Get(1))))
	}
	if !a.Bool(0) {
		return nil
	}
	if z := tz.Load(strings.ReplaceAll(a.Str(0), " ", "_")); z != nil {
		return getZoneInstances(z).dateutil
	}
	if strings.ContainsAny(a.Str(0), "0123456789:") { // A POSIX rule, such as UTC+3.
		return nil
	}
	return py.None
}

// dateutilFormats lists the supported formats other than ISO 8601, in dateutil's order of precedence.
var dateutilFormats = strings.Split(
	"%Y-%m-%d|%Y/%m/%d|%Y.%m.%d|%d %B %Y|%d %b %Y|%B %d, %Y|%b %d, %Y|%B %d %Y|%b %d %Y|%m/%d/%Y|%d/%m/%Y",
	"|",
)

// evalParserModule implements dateutil's parse and isoparse. It returns nil for an unsupported format.
func evalParserModule(thread *py.Thread, a *py.Args) py.Value {
	dayFirst := len(a.Keywords) == 1 && a.Keywords[0].Name == "dayfirst"
	if len(a.Values) != 1 || len(a.Keywords) > 0 && !dayFirst {
		return nil
	}
	text := strings.TrimSpace(a.Str(0))
	if dayFirst && py.IsTruthy(a.Keywords[0].Value) {
		return parseFirstMatch(thread, text, []string{"%d/%m/%Y", "%m/%d/%Y", "%d.%m.%Y", "%d-%m-%Y"})
	}
	d := parseISO(thread, text, func(thread *py.Thread, seconds int) *Timezone {
		switch {
		case seconds != 0:
			return newDateutilOffset(thread, py.None, seconds)
		case a.Name == "parse":
			return dateutilLocal
		}
		return dateutilUTC
	})
	if d != nil && (len(text) <= len("2006-01-02") || strings.ContainsAny(text[8:11], "T ")) {
		return d
	}
	if a.Name == "isoparse" {
		return nil
	}
	return parseFirstMatch(thread, text, dateutilFormats)
}

func parseFirstMatch(thread *py.Thread, text string, formats []string) py.Value {
	for _, date := range formats {
		for _, timeOfDay := range []string{"", " %H:%M", " %H:%M:%S"} {
			if d := tryStrptime(thread, text, date+timeOfDay); d != nil {
				return d
			}
		}
	}
	return nil
}

// ToPendulum returns pendulum.instance(v).
func ToPendulum(thread *py.Thread, v py.Value) py.Value {
	return asDate(v).toPendulum(thread, PendulumUTC)
}

// computeEaster returns the date of Western Easter, using the anonymous Gregorian algorithm.
func computeEaster(_ *py.Thread, a *py.Args) py.Value {
	year := a.Int(0, 0)
	if a.Int(1, 3) != 3 || year < 1583 || year > 4099 {
		return nil
	}
	goldenNumber, century := year%19, year/100
	fullMoonOffset := (19*goldenNumber + century - century/4 - (8*century+13)/25 + 15) % 30
	toSunday := (32 + 2*(century%4) + 2*(year%100/4) - fullMoonOffset - year%4) % 7
	return &DateTime{
		Wall: tz.Date(year, 3, 22+fullMoonOffset+toSunday-7*((goldenNumber+11*fullMoonOffset+22*toSunday)/451)),
		kind: dateOnly,
	}
}
