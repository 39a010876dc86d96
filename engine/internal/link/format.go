package link

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/dagtime/dagtime/engine/internal/input"
	"github.com/dagtime/dagtime/engine/internal/tz"
	"github.com/dagtime/dagtime/engine/scenario"
)

type writer struct {
	scenario *scenario.Scenario
	zone     *tz.Zone
	pairs    []Pair
}

// Format returns pairs that Parse converts back to s. Empty templates, tags, owners and the locations of tasks
// are omitted.
func Format(s *scenario.Scenario) []Pair {
	w := writer{scenario: s, zone: cmp.Or(s.DAGs[0].Timezone, s.GetDefaultZone())}
	root := s.ToObject()
	w.addPair("airflow", s.Airflow.Name)
	for i := range s.DAGs {
		dag, prefix := &s.DAGs[i], FormatDAGPrefix(i+1)
		if dag.ID != scenario.DefaultDAGID(i+1) {
			w.addPair(prefix+"dag_id", input.FormatText(dag.ID))
		}
		w.writeDAG(prefix, dag, dag.ToObject()[1:], nil)
	}
	w.writeFields("", root, []field{{"from", asInstant}, {"until", asInstant}, {"pools", asPools}})
	config, _ := root.Get("config").(scenario.Object)
	w.writeFields("", config, configFields)
	w.writeEvents()
	for _, template := range s.Templates {
		w.addPair("template", template)
	}
	zoneNames := make([]string, len(s.Zones))
	for i, displayZone := range s.Zones {
		zoneNames[i] = displayZone.Name()
	}
	w.addPair("zones", strings.Join(zoneNames, ","))
	return w.pairs
}

func (w *writer) addPair(key, text string) {
	if text != "" {
		w.pairs = append(w.pairs, Pair{key, text})
	}
}

func (w *writer) writeFields(prefix string, o scenario.Object, fields []field) {
	for _, f := range fields {
		w.addPair(prefix+f.name, f.format.format(o.Get(f.name), w.zone))
	}
}

// writeDAG writes the keys of dag listed in members. For an edit, before is the DAG before the edit.
func (w *writer) writeDAG(prefix string, dag *scenario.DAG, members scenario.Object, before *scenario.DAG) {
	for _, member := range members {
		switch member.Key {
		case "schedule":
			w.writeSchedule(prefix, dag)
		case "tasks":
			w.writeTasks(prefix, dag, before)
		case "tags", "owner": // They affect neither the simulation nor the findings.
		case "ignored_default_args":
			w.addPair(prefix+member.Key, input.FormatSourceNames(dag.IgnoredDefaultArgs))
		case "caveats":
			w.addPair(prefix+member.Key, input.FormatCaveats(dag.Caveats))
		case "dagrun_timeout":
			w.addPair(prefix+member.Key, cmp.Or(asSeconds.format(member.Value, w.zone), noneText))
		default:
			w.addPair(prefix+member.Key, cmp.Or(asName.format(member.Value, w.zone), noneText))
		}
	}
}

func (w *writer) writeSchedule(prefix string, dag *scenario.DAG) {
	schedule := dag.Schedule
	w.addPair(prefix+"schedule", input.FormatSchedule(schedule, w.zone))
	if schedule.Kind.Arguments() == nil || schedule.AssetMode != "" {
		return
	}
	w.addPair(prefix+"timetable", string(schedule.Kind))
	explicit, _ := schedule.ToJSONValue().(scenario.Object)
	for _, name := range timetableKeys {
		value := explicit.Get(strings.TrimPrefix(name, "timetable_"))
		if value != nil && value != any(cmp.Or(dag.Timezone, w.scenario.GetDefaultZone())) {
			w.addPair(prefix+name, formatOption(schedule, name))
		}
	}
}

func formatOption(schedule scenario.Schedule, name string) string {
	switch {
	case name == "timetable_timezone":
		return schedule.Timezone.Name()
	case name == "interval":
		return input.FormatDelta(schedule.Interval)
	case name == "run_offset":
		return strconv.Itoa(schedule.RunOffset)
	case name == "key_format":
		return input.FormatText(schedule.KeyFormat)
	case name == "restrict_to_events":
		return strconv.FormatBool(schedule.RestrictToEvents)
	case schedule.RunImmediatelyWithin != nil:
		return input.FormatDelta(*schedule.RunImmediatelyWithin)
	}
	return strconv.FormatBool(schedule.RunImmediately)
}

func formatGraph(tasks []scenario.Task) string { return strings.Join(input.FormatGraph(tasks), "; ") }

// writeTasks writes the task graph of dag, and the task arguments that differ from those in before.
func (w *writer) writeTasks(prefix string, dag, before *scenario.DAG) {
	w.addPair(prefix+"tasks", cmp.Or(formatGraph(dag.Tasks), noneText))
	var old []Pair
	if before != nil {
		old = w.formatTaskSettings(before.Tasks)
	}
	inherited := make(map[string]string, len(old))
	for _, pair := range old {
		inherited[pair.Key] = pair.Value
	}
	for _, pair := range w.formatTaskSettings(dag.Tasks) {
		if inherited[pair.Key] != pair.Value {
			w.addPair(prefix+pair.Key, pair.Value)
		}
		delete(inherited, pair.Key)
	}
	for _, pair := range old {
		if inherited[pair.Key] != "" {
			w.addPair(prefix+pair.Key, noneText)
		}
	}
}

// formatTaskSettings returns the arguments of tasks as pairs. A value common to all tasks becomes a default_args key.
func (w *writer) formatTaskSettings(tasks []scenario.Task) []Pair {
	objects := make([]scenario.Object, len(tasks))
	for i := range tasks {
		objects[i] = tasks[i].ToObject()
	}
	settings, texts := writer{}, make([]string, len(tasks))
	for _, f := range taskFields {
		for i := range tasks {
			switch f.format {
			case asFailures:
				texts[i] = input.FormatFailures(tasks[i].Fails, w.zone)
			case asSourceNames:
				texts[i] = input.FormatSourceNames(tasks[i].ContextUses)
			default:
				texts[i] = f.format.format(objects[i].Get(f.name), w.zone)
			}
		}
		isCommon := !slices.ContainsFunc(texts, func(text string) bool { return text != texts[0] })
		if len(texts) > 1 && isCommon && !slices.Contains(perTaskKeys, f.name) {
			settings.addPair(defaultsPrefix+f.name, texts[0])
			continue
		}
		for i := range tasks {
			settings.addPair(taskPrefix+tasks[i].ID+"."+f.name, texts[i])
		}
	}
	return settings.pairs
}

func (w *writer) writeEvents() {
	s := w.scenario
	before, latest := map[int]*scenario.DAG{}, map[string]*scenario.DAG{}
	for _, i := range scenario.SortEditIndices(s.Events) {
		event := &s.Events[i]
		before[i] = cmp.Or(latest[event.DagID], s.FindDAG(event.DagID))
		if event.At >= s.From {
			latest[event.DagID] = event.EditedDAG
		}
	}
	for i := range s.Events {
		event, prefix := &s.Events[i], FormatEventPrefix(i+1)
		o := slices.DeleteFunc(
			event.ToObject(), func(m scenario.Member) bool { return m.Key == "dag_id" && len(s.DAGs) == 1 },
		)
		w.writeFields(prefix, o, eventFields)
		if set, isEdit := o.Get("set").(scenario.Object); isEdit {
			w.writeDAG(prefix+editPrefix, event.EditedDAG, set, before[i])
		}
	}
}
