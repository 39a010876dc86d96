package impact

import (
	"slices"
	"strconv"
	"strings"

	"github.com/dagtime/dagtime/engine/internal/input"
	"github.com/dagtime/dagtime/engine/internal/message"
	"github.com/dagtime/dagtime/engine/internal/scheduler"
	"github.com/dagtime/dagtime/engine/internal/trial"
	"github.com/dagtime/dagtime/engine/scenario"
)

// timetableKeys are the keys that determine the scheduled runs of a DAG.
var timetableKeys = [...]string{"schedule", "start_date", "end_date", "timezone", "catchup"}

// formatTimetableKeys returns the effective value of each of timetableKeys, as Python. An unknown one is "?".
func formatTimetableKeys(s *scenario.Scenario, dag *scenario.DAG) (texts [len(timetableKeys)]string) {
	isolated := scenario.Scenario{Airflow: s.Airflow, Config: s.Config, From: s.From, DAGs: []scenario.DAG{*dag}}
	bounded := &scheduler.CopyWithoutTasks(&isolated, dag.ID).DAGs[0] // The tasks' dates bound the timetable.
	formatDate := func(date *scenario.Date) string {
		if date == nil {
			return "None"
		}
		return input.FormatDate(*date)
	}
	texts = [...]string{
		formatSchedule(dag.Schedule), formatDate(bounded.StartDate), formatDate(bounded.EndDate),
		s.ResolveZone(dag).Name(), trial.FormatPythonBool(s.ResolveCatchup(dag)),
	}
	for i, key := range timetableKeys {
		if dag.IsUnknown(key) {
			texts[i] = "?"
		}
	}
	return texts
}

func formatSchedule(schedule scenario.Schedule) string {
	if schedule.Kind == scenario.CronSchedule {
		return strconv.Quote(schedule.Crons[0].Text)
	}
	return input.FormatCompleteSchedule(schedule)
}

func describeSchedule(dag *scenario.DAG) string {
	if dag.IsUnknown("schedule") {
		return "?"
	}
	return scenario.TruncateText(formatSchedule(dag.Schedule))
}

// hasOtherTimetable reports whether after has other timetable arguments than before, which may be nil.
func (c *change) hasOtherTimetable(before, after *scenario.DAG) bool {
	older, newer := c.older.Scenario, c.newer.Scenario
	return before == nil || formatTimetableKeys(older, before) != formatTimetableKeys(newer, after) ||
		older.ResolveTimetable(before).Kind != newer.ResolveTimetable(after).Kind
}

// describeChangedKeys lists the timetable arguments that change, with both values.
func (c *dagChange) describeChangedKeys() (changes []message.Message) {
	oldTexts, texts := formatTimetableKeys(c.older.Scenario, c.before), formatTimetableKeys(c.newer.Scenario, c.after)
	if oldTexts == texts { // Only the release or the configuration selects another timetable.
		oldTexts[0] = string(c.older.Scenario.ResolveTimetable(c.before).Kind)
		texts[0] = string(c.newer.Scenario.ResolveTimetable(c.after).Kind)
	}
	for i, key := range timetableKeys {
		if oldTexts[i] != texts[i] {
			changes = append(changes, message.New("impact.schedule.key", "key", key,
				"old_value", truncateValue(oldTexts[i]), "value", truncateValue(texts[i])))
		}
	}
	return changes
}

// truncateValue shortens a long list of assets or event dates, and keeps a timetable's constructor call.
func truncateValue(text string) string {
	const maxLength = 120
	if len(text) <= maxLength {
		return text
	}
	return strings.ToValidUTF8(text[:maxLength], "") + "…"
}

// encodeBehavior returns dag as JSON, without the keys that only name, describe or locate it.
func encodeBehavior(dag *scenario.DAG) string {
	copied := *dag
	copied.ID, copied.File, copied.Line, copied.Tags, copied.Owner = "", "", 0, nil, ""
	copied.IgnoredDefaultArgs, copied.Tasks = removeLocations(dag.IgnoredDefaultArgs), slices.Clone(dag.Tasks)
	for i := range copied.Tasks {
		task := &copied.Tasks[i]
		task.File, task.Line, task.ContextUses = "", 0, removeLocations(task.ContextUses)
	}
	return string(scenario.AppendJSON(nil, copied.ToObject()))
}

func removeLocations(names []scenario.SourceName) []scenario.SourceName {
	names = slices.Clone(names)
	for i := range names {
		names[i].File, names[i].Line = "", 0
	}
	return names
}

// listTaskIDs returns the sorted ids of dag's tasks.
func listTaskIDs(dag *scenario.DAG) []string {
	ids := make([]string, len(dag.Tasks))
	for i := range dag.Tasks {
		ids[i] = dag.Tasks[i].ID
	}
	slices.Sort(ids)
	return ids
}

// subtractSorted returns the elements of ids that the sorted list others lacks.
func subtractSorted(ids, others []string) []string {
	return slices.DeleteFunc(slices.Clone(ids), func(id string) bool {
		_, isFound := slices.BinarySearch(others, id)
		return isFound
	})
}
