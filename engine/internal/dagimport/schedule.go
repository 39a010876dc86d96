package dagimport

import (
	"slices"

	"github.com/dagtime/dagtime/engine/internal/cron"
	"github.com/dagtime/dagtime/engine/internal/delta"
	"github.com/dagtime/dagtime/engine/internal/input"
	py "github.com/dagtime/dagtime/engine/internal/python"
	"github.com/dagtime/dagtime/engine/internal/python/dates"
	"github.com/dagtime/dagtime/engine/internal/tz"
	"github.com/dagtime/dagtime/engine/scenario"
)

func (d dagConverter) convertSchedule() {
	entry := d.findEntry(d.source.arguments, "schedule_interval", "schedule", "timetable")
	if timetable := d.source.arguments.GetByName("timetable"); timetable != nil && timetable != py.None {
		entry = d.findEntry(d.source.arguments, "timetable")
	}
	if entry.value == nil && d.release.DailyScheduleByDefault {
		d.result.Schedule = scenario.Schedule{Kind: scenario.DeltaSchedule, Delta: delta.Delta{Length: tz.Day}}
	}
	d.addSetting("schedule", entry, input.FormatCompleteSchedule(d.result.Schedule), func(v value) string {
		d.result.Schedule = d.toSchedule(v, entry)
		return input.FormatCompleteSchedule(d.result.Schedule)
	})
}

func (r *interpreter) toSchedule(v value, entry locatedValue) scenario.Schedule {
	switch v := v.(type) {
	case py.NoneType:
		return scenario.Schedule{}
	case string:
		if kind := scenario.ScheduleKind(v); kind == scenario.Once || kind == scenario.Continuous {
			return scenario.Schedule{Kind: kind}
		}
		return scenario.Schedule{Kind: scenario.CronSchedule, Crons: []*cron.Expression{parseCron(v)}}
	case *dates.Timedelta, *dates.Relativedelta:
		return scenario.Schedule{Kind: scenario.DeltaSchedule, Delta: toDelta(r.thread, v)}
	case *timetable:
		if v.assetMode != "" || v.kind == scenario.AssetTriggered {
			return r.convertAssetTimetable(v)
		}
		return r.convertTimetable(v)
	case *assets, *py.List, py.Tuple:
		if !r.mayBeTruthy(v) {
			return scenario.Schedule{}
		}
		schedule := scenario.Schedule{Kind: scenario.AssetTriggered}
		schedule.SetAssetCondition(r.toAssetCondition(v, entry.span))
		return schedule
	}
	py.Raise("dagfile.unknown.timetable")
	return scenario.Schedule{}
}

// parseCron returns an invalid expression with only its Text, so that validation reports it and can suggest a fix.
func parseCron(text string) *cron.Expression {
	expression, fieldError := cron.Parse(text)
	if fieldError != nil {
		return &cron.Expression{Text: text}
	}
	return expression
}

func toDelta(thread *py.Thread, v value) delta.Delta {
	if relative, ok := v.(*dates.Relativedelta); ok {
		return relative.ToDelta(thread)
	}
	return delta.Delta{Length: int64(timedeltaToSeconds(v)) * tz.Second}
}

var cronPresets = map[string]string{
	"@hourly": "0 * * * *", "@daily": "0 0 * * *", "@weekly": "0 0 * * 0", "@monthly": "0 0 1 * *",
	"@quarterly": "0 0 1 */3 *", "@yearly": "0 0 1 1 *",
}

func (r *interpreter) convertTimetable(t *timetable) scenario.Schedule {
	schedule := scenario.Schedule{Kind: t.kind}
	addCron := func(v value) {
		text := py.AsStr(toPlainValue(v))
		if preset, found := cronPresets[text]; found { // A timetable stores the expanded preset.
			text = preset
		}
		schedule.Crons = append(schedule.Crons, parseCron(text))
	}
	for i, name := range t.kind.Arguments() {
		if name == "crons" {
			py.RequireKnown(t.call.unknownValues)
			for _, v := range t.call.values {
				addCron(v)
			}
			continue
		} else if t.kind == scenario.MultipleCronTriggerTimetable {
			i = -1
		}
		v := toPlainValue(t.call.getArgument(i, name))
		if v == nil && (i == 0 || name == "timezone") {
			py.Raise("python.missing_argument", "function", string(t.kind), "name", name)
		} else if v == nil {
			continue
		}
		switch _, isBool := v.(bool); name {
		case "cron":
			addCron(v)
		case "timezone":
			schedule.Timezone = r.toZone(v, t)
		case "delta":
			schedule.Delta = toDelta(r.thread, v)
		case "interval":
			schedule.Interval = toDelta(r.thread, v)
		case "run_immediately":
			schedule.RunImmediately = v == value(true)
			if !isBool {
				schedule.RunImmediatelyWithin = new(toDelta(r.thread, v))
			}
		case "run_offset":
			if v != py.None {
				schedule.RunOffset = py.AsInt(v)
			}
		case "key_format":
			if format := py.AsStr(v); format != scenario.DefaultKeyFormat {
				schedule.KeyFormat = format
			}
		case "restrict_to_events":
			schedule.RestrictToEvents = py.IsTruthy(v)
		case "event_dates":
			for _, date := range r.requireItems(v, t.call.span) {
				schedule.EventDates = append(schedule.EventDates, r.toInstant(asDateTime(date)))
			}
			slices.Sort(schedule.EventDates)
		}
	}
	return schedule
}

func (r *interpreter) toZone(v value, t *timetable) *tz.Zone {
	if name, ok := v.(string); ok {
		v = r.callValue(
			r.resolvePath("pendulum.timezone", t.call.span), &call{values: []value{name}, span: t.call.span},
		)
	}
	tzinfo, ok := v.(*dates.Timezone)
	if !ok {
		py.RaiseWrongType(v, "Timezone")
	}
	return findIANAZone(tzinfo)
}
