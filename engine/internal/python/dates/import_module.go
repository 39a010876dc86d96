package dates

import (
	py "github.com/dagtime/dagtime/engine/internal/python"
	"github.com/dagtime/dagtime/engine/internal/tz"
)

var (
	datetimeModule = newModule(
		"datetime",
		"datetime timedelta date(year,month,day) time("+timeParameters+") timezone UTC",
		"tzinfo MINYEAR MAXYEAR",
		evalDatetimeModule,
	)
	pendulumModule = newModule(
		"pendulum",
		"datetime(year,month,day,"+timeParameters+",tz?,fold?) naive(year,month,day,"+timeParameters+`)
		date(year,month,day) timezone(name) instance(obj,tz?) parse(text,tz?) now(tz?) today(tz?) yesterday(tz?)
		tomorrow(tz?) from_timestamp(timestamp,tz?) UTC duration(`+timedeltaParameters+",years?,months?)",
		"Date DateTime Duration Time Timezone WeekDay from_format interval local local_timezone time tz",
		evalPendulumModule,
	)
	zoneinfoModule = newModule(
		"zoneinfo",
		"ZoneInfo(key)",
		"available_timezones",
		func(_ *py.Thread, a *py.Args) py.Value { return getZoneInstances(loadZone(a.Str(0))).zoneInfo },
	)
)

// ImportModule returns the date module called name, or nil. Templates access these modules only through macros.
func ImportModule(name string) py.Value {
	switch name {
	case "datetime":
		return datetimeModule
	case "pendulum":
		return pendulumModule
	case "zoneinfo":
		return zoneinfoModule
	case "dateutil":
		return Dateutil
	case "time":
		return TimeModule
	}
	return nil
}

func evalDatetimeModule(thread *py.Thread, a *py.Args) py.Value {
	switch a.Name {
	case "datetime":
		return DateTimeType
	case "timedelta":
		return TimedeltaType
	case "date":
		return &DateTime{Wall: buildWall(a.Values, 0), kind: dateOnly}
	case "time":
		return &DateTime{Wall: buildWall(a.Values, 3), kind: timeOnly}
	case "timezone":
		return newModule(a.Name, "(offset,name?) utc", "min max", evalDatetimeModule)
	case "":
		offset, ok := a.Get(0).(*Timedelta)
		if !ok {
			py.RaiseWrongType(a.Get(0), "timedelta")
		}
		tzinfo := newStandardOffset(thread, offset.Length/tz.Second)
		if a.Has(1) {
			return &Timezone{Zone: tzinfo.Zone, class: tzinfo.class, label: a.Str(1), str: a.Str(1)}
		}
		return tzinfo
	}
	return StandardUTC
}

func evalPendulumModule(thread *py.Thread, a *py.Args) py.Value {
	getZoneArgument := func(i int) *Timezone {
		if a.Get(i) == py.None {
			return nil
		}
		return asPendulumZone(thread, a.GetOr(i, "UTC"), nil)
	}
	switch a.Name {
	case "UTC":
		return PendulumUTC
	case "datetime":
		return localizeWall(buildWall(a.Values, 0), getZoneArgument(7), a.Int(8, 1) == 1)
	case "naive":
		return localizeWall(buildWall(a.Values, 0), nil, true)
	case "date":
		return &DateTime{Wall: buildWall(a.Values, 0), kind: dateOnly, isPendulum: true}
	case "timezone":
		if seconds, ok := a.Get(0).(int); ok {
			return newPendulumOffset(thread, seconds)
		}
		return asPendulumZone(thread, a.Str(0), nil)
	case "instance":
		return asDate(a.Get(0)).toPendulum(thread, getZoneArgument(1))
	case "parse":
		if d := parseISO(thread, a.Str(0), newStandardOffset); d != nil {
			d.fold = true
			return d.toPendulum(thread, getZoneArgument(1))
		}
		return nil
	case "from_timestamp":
		return fromInstant(convertTimestamp(thread, a.Get(0)), getZoneArgument(1), true)
	case "duration":
		if a.Bool(7) || a.Bool(8) {
			return nil
		}
		days := sumUnits(thread, []py.Value{a.Get(6), a.Get(0)}, addUnits) / tz.Day
		return &Timedelta{
			Length:       sumUnits(thread, a.Values[:min(7, len(a.Values))], timedeltaUnits),
			isPendulum:   true,
			calendarDays: days,
		}
	}
	now := fromInstant(thread.Now(), asPendulumZone(thread, a.GetOr(0, py.None), nil), true)
	if a.Name == "now" {
		return now
	}
	return now.getUnitBoundary(thread, "day", false).
		addDuration(0, py.AsInt(a.Name == "tomorrow")-py.AsInt(a.Name == "yesterday"), 0)
}
