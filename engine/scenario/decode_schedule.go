package scenario

import (
	"slices"
	"strings"

	"github.com/dagtime/dagtime/engine/internal/cron"
	"github.com/dagtime/dagtime/engine/internal/delta"
	"github.com/dagtime/dagtime/engine/internal/message"
)

// scheduleReader decodes a schedule argument.
type scheduleReader struct {
	scenario *Scenario
	// deferredErrors are those that Airflow raises in DAG.validate, after it has checked start_date.
	// Their fields are relative to the DAG.
	deferredErrors []*FieldError
}

func (r *scheduleReader) deferError(v jsonValue, err *FieldError) {
	if err != nil {
		path := v.formatPath()
		r.deferredErrors = append(r.deferredErrors, err.WithField(path[strings.Index(path, ".schedule")+1:]))
	}
}

func (r *scheduleReader) readSchedule(v jsonValue) Schedule {
	switch {
	case !v.isPresent():
		return Schedule{}
	case v.startsWith('"'):
		return r.readText(v)
	case !v.startsWith('{'):
		v.reportError(message.NewFieldError("scenario.expected_schedule"))
		return Schedule{}
	}
	o := v.readObject()
	if class := o.getMember("timetable"); class.isPresent() {
		if mode := AssetMode(class.readString()); slices.Contains(AssetModes, mode) {
			return r.readAssetSchedule(o, mode)
		}
		return r.readTimetable(o)
	}
	if o.getMember("assets").isPresent() {
		return r.readAssetSchedule(o, "")
	}
	o.checkKeys([]string{"timedelta", "relativedelta", "assets", "timetable"})
	return Schedule{Kind: DeltaSchedule, Delta: r.readPeriod(v)}
}

func (r *scheduleReader) readText(v jsonValue) Schedule {
	text := v.readString()
	for _, kind := range []ScheduleKind{Once, Continuous} {
		if text == string(kind) {
			return Schedule{Kind: kind}
		}
		if strings.EqualFold(strings.Trim(text, "@ \t\r\n"), string(kind[1:])) {
			r.deferError(
				v, message.NewFieldError("scenario.exact_preset", "preset", string(kind)).WithFixes(string(kind)),
			)
			return Schedule{Kind: CronSchedule}
		}
	}
	return Schedule{Kind: CronSchedule, Crons: []*cron.Expression{r.readCron(v)}}
}

func (r *scheduleReader) readCron(v jsonValue) *cron.Expression {
	expression, err := cron.Parse(v.readString())
	r.deferError(v, err)
	return expression
}

// readPeriod reads the delta between a schedule's runs.
func (r *scheduleReader) readPeriod(v jsonValue) delta.Delta {
	errorCount := len(v.fieldErrors)
	period := v.readDelta()
	if len(v.fieldErrors) == errorCount {
		r.deferError(v, r.scenario.checkPeriod(period))
	}
	return period
}

func (r *scheduleReader) readTimetable(o jsonObject) Schedule {
	kind := readChoice(o.getMember("timetable"), Timetables)
	if kind == NoSchedule {
		return Schedule{}
	}
	o.getMember("timetable").reportError(r.scenario.checkTimetableClass(kind))
	schedule := Schedule{Kind: kind}
	o.checkKeys(slices.Concat(kind.Arguments(), []string{"timetable"}))
	for _, key := range kind.Arguments() {
		switch v := o.getMember(key); key {
		case "cron":
			schedule.Crons = []*cron.Expression{r.readCron(v)}
		case "crons":
			schedule.Crons = readEach(v, maxCrons, r.readCron)
			if schedule.Crons == nil {
				v.reportTypeError(message.NewFieldError("scenario.empty_list", "key", key))
			}
		case "timezone":
			schedule.Timezone = v.readZone()
		case "delta":
			schedule.Delta = r.readPeriod(v)
		case "interval":
			readInto(&schedule.Interval, v, jsonValue.readDelta)
		case "run_immediately":
			r.readRunImmediately(&schedule, v)
		case "event_dates":
			schedule.EventDates = readEach(v, MaxListLength, jsonValue.readInstant)
			if !v.isPresent() {
				v.reportTypeError(message.NewFieldError("scenario.expected_list"))
			}
		case "run_offset":
			readInto(&schedule.RunOffset, v, runOffsetRange.read)
		case "key_format":
			readInto(&schedule.KeyFormat, v, jsonValue.readKeyFormat)
		case "restrict_to_events":
			schedule.RestrictToEvents = v.readBool()
		}
	}
	return schedule
}

func (r *scheduleReader) readRunImmediately(schedule *Schedule, v jsonValue) {
	if !v.isPresent() {
		return
	}
	v.reportError(r.scenario.checkRunImmediately(nil))
	if !v.startsWith('{') {
		schedule.RunImmediately = v.readBool()
		return
	}
	schedule.RunImmediatelyWithin = new(v.readDelta())
	v.reportError(r.scenario.checkRunImmediately(schedule.RunImmediatelyWithin))
}

func (v jsonValue) readKeyFormat() string {
	format := v.readString()
	v.reportError(checkKeyFormat(format))
	return format
}
