package dagimport

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/dagtime/dagtime/engine/internal/input"
	"github.com/dagtime/dagtime/engine/internal/message"
	py "github.com/dagtime/dagtime/engine/internal/python"
	"github.com/dagtime/dagtime/engine/internal/python/dates"
	"github.com/dagtime/dagtime/engine/internal/python/syntax"
	"github.com/dagtime/dagtime/engine/internal/tz"
	"github.com/dagtime/dagtime/engine/scenario"
)

// resolveDate returns the date name from the DAG's arguments, or else from its default_args, where a string is parsed
// in tzinfo.
func (d dagConverter) resolveDate(name string, tzinfo value) (effective, inDefaults locatedValue) {
	inDefaults = d.findEntry(d.source.defaults, name)
	if inDefaults.value != nil {
		if _, isText := inDefaults.value.(string); isText {
			inDefaults.value = d.parseDate(inDefaults.value, tzinfo, inDefaults.span)
		}
	}
	effective = d.findEntry(d.source.arguments, name)
	if !effective.isSet() {
		effective = inDefaults
	}
	if !effective.isSet() {
		effective.value = nil
	}
	return effective, inDefaults
}

func asDateTime(v value) *dates.DateTime {
	date, ok := v.(*dates.DateTime)
	if !ok || date.Class().FindMember("date") == nil {
		py.RaiseWrongType(v, "datetime")
	}
	return date
}

// isDateTimeOrUnknown is false for the values that users mistake for a datetime: a date, a string and a number.
func isDateTimeOrUnknown(v value) bool {
	switch v := v.(type) {
	case *dates.DateTime:
		return v.Class().FindMember("date") != nil
	case string:
		return v == ""
	case int:
		return v == 0
	}
	return true
}

func isNaive(v value) bool {
	date, ok := v.(*dates.DateTime)
	return ok && date.TZ == nil
}

func (d dagConverter) convertDates() {
	start, inDefaults := d.resolveDate("start_date", py.None)
	timezoneSource := start
	// If the DAG's own date is naive, Airflow 2 takes the zone from default_args, and also the date if it is a string.
	if d.release.DefaultArgsSetTimezone && isNaive(start.value) && inDefaults.isSet() {
		if _, isText := d.source.defaults.GetByName("start_date").(string); isText {
			start = inDefaults
		}
		timezoneSource = inDefaults
	}
	if isNaive(timezoneSource.value) {
		timezoneSource.value = nil
	}
	timezone := d.newSetting("timezone", timezoneSource, "UTC", func(v value) string {
		tzinfo := asDateTime(dates.ToPendulum(d.thread, asDateTime(v))).TZ
		d.result.Timezone = findIANAZone(tzinfo)
		return d.result.Timezone.Name()
	})
	d.result.Settings = append(d.result.Settings, Setting{Key: "start_date"}, Setting{Key: "end_date"}, timezone)
	end, _ := d.resolveDate("end_date", d.findPendulumZone())
	readDate := func(key string, entry locatedValue, field **scenario.Date) {
		if !isDateTimeOrUnknown(entry.value) {
			reason := message.New("dagfile.not_datetime", "name", key, "type", py.GetTypeName(entry.value))
			d.rejectDAG(entry.span, reason)
		}
		entry.value = d.findWallTime(entry.value)
		*d.result.FindSetting(key) = d.newSetting(key, entry, "None", func(v value) string {
			*field = d.convertDate(asDateTime(v), entry.span)
			return input.FormatDate(**field)
		})
	}
	readDate("start_date", start, &d.result.StartDate)
	// Airflow 2 does not require a start_date for its default schedule either.
	hasDefaultSchedule := d.release.DailyScheduleByDefault &&
		d.findEntry(d.source.arguments, "schedule_interval", "schedule", "timetable").value == nil
	d.result.HasNullStartDate = start.value == nil && (inDefaults.value == py.None || hasDefaultSchedule)
	readDate("end_date", end, &d.result.EndDate)
	if date, ok := start.value.(*dates.DateTime); ok && d.isPytz(date.TZ) {
		d.addNote(LevelWarning, start.span, message.New("dagfile.pytz"))
	}
	d.checkTimezone(start.span)
}

// zonesWithDST maps a fixed-offset zone to the regional zone that users often mean by its name.
var zonesWithDST = map[string]string{
	"GMT": "Europe/London", "Etc/GMT": "Europe/London", "EST": "America/New_York", "MST": "America/Denver",
}

// checkTimezone reports a zone in which the cron schedule is probably not meant to be read.
func (d dagConverter) checkTimezone(span syntax.Span) {
	if d.result.Timezone == nil || d.result.Schedule.Kind != scenario.CronSchedule {
		return
	}
	name := d.result.Timezone.Name()
	if regional := zonesWithDST[name]; regional != "" {
		d.addNote(LevelWarning, span, message.New("dagfile.fixed_zone", "name", name, "instead", regional))
	}
	if date, ok := d.findDate("start_date").value.(*dates.DateTime); ok && d.daysAgoDates[date] {
		d.addNote(LevelInfo, span, message.New("dagfile.days_ago_zone"))
	}
}

func (d dagConverter) findPendulumZone() value {
	if d.result.Timezone == nil {
		return py.None
	}
	return dates.GetPendulumZone(d.result.Timezone)
}

// findWallTime returns the wall time of a date whose zone is unknown, if the DAG's zone is unknown too, or else v.
func (d dagConverter) findWallTime(v value) value {
	if o := d.getOrigin(v); o != nil && o.wallTime != nil && d.result.FindSetting("timezone").State == StateUnknown {
		return o.wallTime
	}
	return v
}

// convertDate returns a datetime, or a string from default_args, as a wall time in the DAG's zone. It may raise.
func (d dagConverter) convertDate(v value, span syntax.Span) *scenario.Date {
	if _, isText := v.(string); isText {
		v = d.parseDate(v, d.findPendulumZone(), span)
		py.RequireKnown(v)
	}
	date := asDateTime(v)
	wall := date.Wall // If the zone is unknown, the user supplies the zone of this wall time.
	if d.result.FindSetting("timezone").State != StateUnknown {
		wall = cmp.Or(d.result.Timezone, tz.UTC).ToWall(d.toInstant(date))
	}
	return &scenario.Date{Wall: tz.Floor(wall, tz.Second)}
}

// findDate returns the DAG's own date argument or else that of its default_args, as it is written.
func (d dagConverter) findDate(name string) locatedValue {
	if explicitEntry := d.findEntry(d.source.arguments, name); explicitEntry.isSet() {
		return explicitEntry
	}
	return d.findEntry(d.source.defaults, name)
}

// isInheritedDate reports whether v, the task setting name, is the same object as the DAG's date.
func (d dagConverter) isInheritedDate(name string, v value) bool {
	return (name == "start_date" || name == "end_date") && isIdentical(v, d.findDate(name).value)
}

// widenDatesToTasks handles a DAG whose date is only in default_args. Airflow then schedules from the earliest task's
// start_date to the latest task's end_date, whereas a scenario's DAG bounds the dates of its tasks.
func (d dagConverter) widenDatesToTasks() {
	widen := func(key string, dagDate **scenario.Date, direction int, getField func(*scenario.Task) **scenario.Date) {
		hasOwnDate := func(task scenario.Task) bool { return *getField(&task) != nil }
		if *dagDate == nil || d.findEntry(d.source.arguments, key).isSet() ||
			!slices.ContainsFunc(d.result.Tasks, hasOwnDate) {
			return
		}
		var widest *scenario.Date
		for i := range d.result.Tasks {
			field := getField(&d.result.Tasks[i])
			*field = new(*cmp.Or(*field, *dagDate))
			if widest == nil || cmp.Compare((*field).Wall, widest.Wall) == direction {
				widest = *field
			}
		}
		*dagDate, d.result.FindSetting(key).Text = new(*widest), input.FormatDate(*widest)
	}
	widen("start_date", &d.result.StartDate, -1, func(task *scenario.Task) **scenario.Date { return &task.StartDate })
	widen("end_date", &d.result.EndDate, 1, func(task *scenario.Task) **scenario.Date { return &task.EndDate })
}

func (r *interpreter) toInstant(date *dates.DateTime) tz.Instant {
	if !r.isPytz(date.TZ) {
		return date.Instant()
	}
	meanTime := date.TZ.Zone.FindPeriod(tz.Instant(tz.Date(1700, 1, 1))).Offset
	return tz.Instant(date.Wall) - tz.Floor(tz.Instant(meanTime)+30*tz.Second, tz.Minute)
}

// findIANAZone returns the IANA zone of tzinfo. A fixed offset of whole hours maps to an Etc/GMT zone.
func findIANAZone(tzinfo *dates.Timezone) *tz.Zone {
	if tzinfo.Zone.Name() != "" {
		return tzinfo.Zone
	}
	offset, name := int(tzinfo.Zone.FindPeriod(0).Offset), "Etc/GMT"
	if offset == 0 {
		return tz.UTC
	} else if offset < 0 {
		name += "+"
	}
	found := tz.Load(name + strconv.Itoa(-offset/tz.Hour))
	if found == nil || offset%tz.Hour != 0 {
		py.Raise("dagfile.unknown.offset", "offset", tz.FormatOffset(int64(offset)))
	}
	return found
}
