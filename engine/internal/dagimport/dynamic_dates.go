package dagimport

import (
	"cmp"
	"slices"

	"github.com/dagtime/dagtime/engine/internal/input"
	"github.com/dagtime/dagtime/engine/internal/message"
	"github.com/dagtime/dagtime/engine/internal/tz"
	"github.com/dagtime/dagtime/engine/scenario"
)

// parseTimes differ in every date and time field. A value that differs between the imports at each is dynamic.
var parseTimes = [2]tz.Instant{
	tz.Instant(tz.Date(2026, 3, 10) + 3*tz.Hour + 7*tz.Minute + 11*tz.Second),
	tz.Instant(tz.Date(2031, 11, 23) + 21*tz.Hour + 44*tz.Minute + 52*tz.Second),
}

// inferDynamicDate returns the dynamic date that evaluates to walls at parseTimes, or nil. timezone is nil for naive
// dates.
func inferDynamicDate(walls [2]tz.Wall, timezone *tz.Zone) *scenario.Date {
	zone := cmp.Or(timezone, tz.UTC)
	var beforeUTCMidnight, beforeLocalMidnight, beforeParse [2]int
	for i, clock := range parseTimes {
		instant := zone.Resolve(walls[i]).Earlier
		beforeUTCMidnight[i] = int(tz.Floor(clock, tz.Day) - instant)
		beforeLocalMidnight[i] = int(zone.ToWall(clock).TruncateToDay() - walls[i])
		beforeParse[i] = int(clock - instant)
	}
	isConstant := func(distances [2]int, unit int) bool {
		isInRange := max(distances[0], -distances[0])/tz.Second <= scenario.MaxSeconds
		return distances[0] == distances[1] && distances[0]%unit == 0 && isInRange
	}
	switch {
	case timezone != nil && isConstant(beforeUTCMidnight, tz.Day):
		return &scenario.Date{IsRelative: true, Base: scenario.UTCMidnight, DaysAgo: beforeUTCMidnight[0] / tz.Day}
	case isConstant(beforeLocalMidnight, tz.Day):
		return &scenario.Date{IsRelative: true, Base: scenario.LocalMidnight, DaysAgo: beforeLocalMidnight[0] / tz.Day}
	case isConstant(beforeParse, tz.Second):
		return &scenario.Date{IsRelative: true, Base: scenario.ParseTime, SecondsAgo: beforeParse[0] / tz.Second}
	}
	return nil
}

// mergeDynamicDate replaces date and later with one dynamic date if they differ and one can be inferred. It reports
// whether they differed.
func (d *DAG) mergeDynamicDate(date, later *scenario.Date) bool {
	if date == nil || later == nil || *date == *later {
		return false
	}
	dynamic := inferDynamicDate([2]tz.Wall{date.Wall, later.Wall}, d.Timezone)
	if dynamic != nil && d.FindSetting("timezone").State != StateUnknown {
		*date, *later = *dynamic, *dynamic
	}
	return true
}

func describeDynamicDate(key string, date *scenario.Date) message.Message {
	switch {
	case key == "end_date":
		return message.New("dagfile.moving_end")
	case date.IsRelative && date.Base != scenario.ParseTime:
		return message.New("dagfile.days_ago")
	}
	return message.New("dagfile.moving_start")
}

// mergeLaterImport merges into d the same DAG imported at the second parse time.
func (d *DAG) mergeLaterImport(later *DAG) {
	mergeSetting := func(key string, date, laterDate *scenario.Date) {
		if !d.mergeDynamicDate(date, laterDate) {
			return
		}
		setting := d.FindSetting(key)
		d.Notes = append(d.Notes, Note{LevelWarning, setting.File, setting.Line, describeDynamicDate(key, date)})
		if date.IsRelative {
			setting.Text = input.FormatDate(*date)
			later.FindSetting(key).Text = setting.Text
		}
	}
	mergeSetting("start_date", d.StartDate, later.StartDate)
	mergeSetting("end_date", d.EndDate, later.EndDate)
	for i := range min(len(d.Tasks), len(later.Tasks)) {
		d.mergeLaterTask(&d.Tasks[i], &later.Tasks[i])
	}
	d.markDifferencesUnknown(later, func(s *Setting) { s.Reason = message.New("dagfile.unknown.clock") })
}

func (d *DAG) mergeLaterTask(task, later *scenario.Task) {
	mergeSetting := func(key string, date **scenario.Date, laterDate **scenario.Date) {
		if !d.mergeDynamicDate(*date, *laterDate) {
			return
		}
		isTaskSetting := func(s Setting) bool { return s.Key == key && slices.Contains(s.Tasks, task.ID) }
		index := slices.IndexFunc(d.Settings, isTaskSetting)
		if index >= 0 {
			d.updateDynamicSetting(&d.Settings[index], *date)
		}
		if !(*date).IsRelative {
			*date, *laterDate, d.UnknownTasks = nil, nil, true
		}
	}
	mergeSetting("start_date", &task.StartDate, &later.StartDate)
	mergeSetting("end_date", &task.EndDate, &later.EndDate)
}

// updateDynamicSetting updates the Setting of a task date that depends on the clock, and adds one note for it.
func (d *DAG) updateDynamicSetting(setting *Setting, date *scenario.Date) {
	note := Note{LevelWarning, setting.File, setting.Line, describeDynamicDate(setting.Key, date)}
	d.Notes = appendUniqueNote(d.Notes, note)
	if date.IsRelative {
		setting.Text = input.FormatDate(*date)
	} else {
		setting.State, setting.Text, setting.Reason = StateUnknown, "", message.New("dagfile.unknown.clock")
	}
}
