package link

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/dagtime/dagtime/engine/internal/input"
	"github.com/dagtime/dagtime/engine/internal/message"
	"github.com/dagtime/dagtime/engine/internal/tz"
	"github.com/dagtime/dagtime/engine/scenario"
)

// parseDAG returns the JSON members that the pairs in explicit affect: all keys of a DAG, or the keys that an edit
// sets.
func (r *parser) parseDAG(keys, explicit scope, path, prefix string) scenario.Object {
	r.origins[path] = prefix
	o := scenario.Object{}
	hasKey := func(name string) bool { return explicit[name].Key != "" }
	zone := r.resolveDAGZone(keys, explicit, prefix)
	r.parseUnknown(explicit)
	if hasKey("timezone") {
		appendMember(&o, "timezone", r.values[keys["timezone"].Key])
	}
	for _, name := range []string{"start_date", "end_date"} {
		if hasKey(name) {
			appendMember(&o, name, r.parseDate(keys[name], zone))
		}
	}
	if slices.ContainsFunc(scheduleKeys, hasKey) && keys["schedule"].Key != "" &&
		r.addCost(len(keys["schedule"].Value)/bytesPerTask) {
		if schedule, ok := r.parseSchedule(keys, cmp.Or(zone, r.defaultZone), path+".schedule"); ok {
			appendMember(&o, "schedule", schedule)
			for _, cron := range schedule.Crons {
				r.addNote(
					keys["schedule"].Key,
					input.ExpandFixes(keys["schedule"].Value, cron.Text, cron.CheckSecondsFirst()),
				)
			}
			if schedule.Kind == scenario.CronSchedule && keys["start_date"].Key == "" && zone != nil &&
				zone != r.defaultZone {
				r.addNote(
					keys["timezone"].Key,
					message.NewFieldError("link.zone_needs_start_date", "zone", r.defaultZone.Name()),
				)
			}
		}
	}
	for _, f := range dagFields {
		if hasKey(f.name) {
			appendMember(&o, f.name, r.parseValue(keys[f.name], f))
		}
	}
	if hasKey("tasks") || slices.ContainsFunc(slices.Collect(maps.Keys(explicit)), isTaskKey) {
		appendMember(&o, "tasks", r.parseTasks(keys, explicit, zone, path+".tasks"))
	}
	return o
}

// resolveDAGZone returns the zone of a DAG's dates, or nil if they are naive. As in Airflow, a zone in start_date takes
// precedence.
func (r *parser) resolveDAGZone(keys, explicit scope, prefix string) *tz.Zone {
	selectedZone, _ := r.parseValue(keys["timezone"], field{"timezone", asZone}).(*tz.Zone)
	start := explicit["start_date"]
	namedZone := r.parseStartDateZone(start, selectedZone)
	if namedZone == nil || namedZone == selectedZone {
		return selectedZone
	}
	if selectedZone != nil {
		parsedDate, _ := input.ParseDate(start.Value)
		parsedDate.Zone = nil
		withoutZone, _ := parsedDate.ToDAGDate(selectedZone, false, r.now)
		note := message.NewFieldError("link.zone_overruled", "zone", namedZone.Name(), "chosen", selectedZone.Name())
		r.addNote(start.Key, note.WithFixes(input.FormatDate(withoutZone)))
	}
	// Set the timezone key, so that later edits inherit the zone.
	implied := Pair{prefix + "timezone", namedZone.Name()}
	keys["timezone"], explicit["timezone"], r.values[implied.Key] = implied, implied, namedZone
	r.Implied = append(r.Implied, implied)
	return namedZone
}

// parseStartDateZone returns the zone in the start_date pair, or nil. A numeric offset counts only if selectedZone is
// nil.
func (r *parser) parseStartDateZone(pair Pair, selectedZone *tz.Zone) *tz.Zone {
	if pair.Key == "" {
		return nil
	}
	switch parsedDate, err := input.ParseDate(pair.Value); {
	case err != nil || parsedDate.Zone == nil || parsedDate.OffsetOnly && selectedZone != nil:
		return nil
	case !parsedDate.OffsetOnly:
		return parsedDate.Zone
	default:
		offset := tz.FormatOffset(parsedDate.Zone.FindPeriod(0).Offset)
		found, err := input.ParseZone(offset)
		if err != nil {
			r.reportError(pair.Key, message.NewFieldError("link.offset_needs_zone", "offset", offset))
		}
		return found
	}
}

func (r *parser) parseDate(pair Pair, zone *tz.Zone) any {
	if input.IsNone(input.ExtractArgument(pair.Value, "start_date", "end_date")) {
		r.Canonical[pair.Key] = noneText
		return nil
	}
	parsedDate, err := input.ParseDate(pair.Value)
	if !r.reportError(pair.Key, err) {
		return nil
	}
	date, err := parsedDate.ToDAGDate(cmp.Or(zone, r.defaultZone), zone == nil, r.now)
	if !r.reportError(pair.Key, err) {
		return nil
	}
	if date.IsRelative && date.Base == scenario.UTCMidnight && zone != nil && zone != tz.UTC &&
		strings.HasSuffix(pair.Key, "start_date") {
		r.addNote(pair.Key, message.NewFieldError("link.days_ago_is_utc", "chosen", zone.Name()))
	}
	r.Canonical[pair.Key] = input.FormatDate(date)
	prefix, isStart := strings.CutSuffix(pair.Key, "start_date")
	if isStart && zone != nil && slices.Contains(r.Implied, Pair{prefix + "timezone", zone.Name()}) {
		r.Canonical[pair.Key] = input.FormatDateWithZone(date, zone)
	}
	return date
}

func (r *parser) parseSchedule(keys scope, zone *tz.Zone, path string) (scenario.Schedule, bool) {
	pair, class := keys["schedule"], keys["timetable"]
	r.origins[path] = pair.Key
	schedule, err := input.ParseSchedule(pair.Value, r.getClock())
	isConstructorCall := schedule.Kind.Arguments() != nil
	if class.Key != "" && !input.IsNone(class.Value) {
		kind, unknown := input.ParseTimetableKind(class.Value)
		if !r.reportError(class.Key, unknown) {
			r.reportError(pair.Key, err)
			return scenario.Schedule{}, true
		}
		r.Canonical[class.Key], r.origins[path+".timetable"] = string(kind), class.Key
		if !isConstructorCall {
			subject, subjectErr := input.ParseTimetableArgument(kind, pair.Value, r.getClock())
			if subjectErr != nil && err == nil {
				r.acceptWithoutTimetable(keys, schedule, kind)
				return schedule, true
			}
			schedule, err = subject, subjectErr
		} else if kind != schedule.Kind {
			r.reportError(
				class.Key,
				message.NewFieldError("link.two_timetables", "class", string(schedule.Kind)).
					WithFixes(string(schedule.Kind)),
			)
		}
	}
	if !r.reportError(pair.Key, err) {
		return schedule, false
	}
	r.Canonical[pair.Key] = input.FormatSchedule(schedule, r.Zone)
	if isConstructorCall {
		r.Canonical[pair.Key] = input.FormatTimetable(schedule)
	} else if slices.Contains(schedule.Kind.Arguments(), "timezone") {
		schedule.Timezone = zone
	}
	for _, name := range timetableKeys {
		if option := keys[name]; option.Key != "" && !input.IsNone(option.Value) {
			r.origins[path+"."+strings.TrimPrefix(name, "timetable_")] = option.Key
			r.parseTimetableOption(&schedule, name, option)
		}
	}
	return schedule, true
}

// acceptWithoutTimetable records a valid schedule that the timetable class cannot take, such as None or @once.
// The timetable's keys stay in the form for a later schedule, each with a note.
func (r *parser) acceptWithoutTimetable(keys scope, schedule scenario.Schedule, class scenario.ScheduleKind) {
	r.Canonical[keys["schedule"].Key] = input.FormatSchedule(schedule, r.Zone)
	r.addNote(
		keys["schedule"].Key,
		message.NewFieldError("form.timetable_unused", "class", string(class), "key", "timetable"),
	)
	for _, name := range append([]string{"timetable"}, timetableKeys...) {
		if key := keys[name].Key; key != "" {
			r.addNote(
				key, message.NewFieldError("form.timetable_unused", "class", string(class), "key", name).WithFixes(""),
			)
		}
	}
}

func (r *parser) parseTimetableOption(schedule *scenario.Schedule, name string, pair Pair) {
	argument, changed := strings.TrimPrefix(name, "timetable_"), *schedule
	err := input.ParseTimetableOption(&changed, argument, input.ExtractArgument(pair.Value, argument))
	if schedule.Kind.Arguments() == nil {
		err = message.NewFieldError("link.needs_timetable", "key", name)
	}
	if !slices.Contains(schedule.Kind.Arguments(), argument) {
		err.AddFix("")
	}
	if r.reportError(pair.Key, err) {
		*schedule = changed
		r.Canonical[pair.Key] = formatOption(changed, name)
	}
}

func (r *parser) parseTasks(keys, explicit scope, zone *tz.Zone, path string) []any {
	graph := keys["tasks"]
	var tasks []scenario.Task
	if input.IsNone(input.Normalize(graph.Value)) {
		r.Canonical[graph.Key] = noneText
	} else if graph.Key != "" && r.addCost(len(graph.Value)/bytesPerTask) {
		var err *message.FieldError
		tasks, err = input.ParseGraph(graph.Value)
		if !r.reportError(graph.Key, err) {
			return nil
		}
		r.Canonical[graph.Key], r.origins[path] = cmp.Or(formatGraph(tasks), noneText), graph.Key
	}
	if !r.addCost(0) {
		return nil
	}
	r.checkTaskKeys(explicit, tasks, zone)
	list := make([]any, len(tasks))
	defaults, hasOwnKeys := make([]Pair, len(taskFields)), map[string]bool{}
	for i, f := range taskFields {
		defaults[i] = keys[defaultsPrefix+f.name]
	}
	for name := range keys {
		if rest, isTask := strings.CutPrefix(name, taskPrefix); isTask {
			hasOwnKeys[rest[:max(strings.LastIndexByte(rest, '.'), 0)]] = true
		}
	}
	for i, task := range tasks {
		r.reportWork(len(task.ID))
		o := task.ToObject()
		r.addCost(1 + len(task.Upstream)/20)
		isCustomized := hasOwnKeys[task.ID]
		for fieldIndex, f := range taskFields {
			var pair Pair
			if isCustomized {
				pair = keys[taskPrefix+task.ID+"."+f.name]
			}
			if pair.Key == "" {
				pair = defaults[fieldIndex]
			}
			if value := r.parseTaskValue(pair, f, zone); value != nil && !input.IsNone(pair.Value) {
				appendMember(&o, f.name, value)
				r.origins[path+"["+strconv.Itoa(i)+"]."+f.name] = pair.Key
				r.addCost(len(pair.Value) / bytesPerTask)
			}
		}
		list[i] = o
	}
	return list
}

// parseTaskValue parses one task argument. zone is the DAG's zone, or nil if its dates are naive.
func (r *parser) parseTaskValue(pair Pair, f field, zone *tz.Zone) any {
	if f.format == asDate && pair.Key != "" {
		return r.parseDate(pair, zone)
	}
	return r.parseValue(pair, f)
}

// checkTaskKeys rejects keys for an undefined task, and validates default_args even if no task uses them.
func (r *parser) checkTaskKeys(explicit scope, tasks []scenario.Task, zone *tz.Zone) {
	ids := make(map[string]bool, len(tasks))
	for _, task := range tasks {
		ids[task.ID] = true
	}
	for _, name := range slices.Sorted(maps.Keys(explicit)) {
		id, setting := splitTaskKey(name)
		switch pair := explicit[name]; {
		case !isTaskKey(name) || input.IsNone(pair.Value):
		case id == "":
			r.parseTaskValue(pair, taskFields[slices.Index(listFieldNames(taskFields), setting)], zone)
			if tasks == nil {
				r.addNote(pair.Key, message.NewFieldError("link.no_tasks"))
			}
		case !ids[id]:
			r.reportError(
				pair.Key, message.NewFieldError("link.unknown_task", "id", scenario.TruncateText(id)).WithFixes(""),
			)
		}
	}
}
