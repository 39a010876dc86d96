package scenario

import (
	"github.com/dagtime/dagtime/engine/internal/cron"
	"github.com/dagtime/dagtime/engine/internal/delta"
	"github.com/dagtime/dagtime/engine/internal/tz"
)

// ScheduleKind is the form of a DAG's schedule argument.
type ScheduleKind string

// The values of ScheduleKind. The value for a timetable is its class name.
const (
	NoSchedule     ScheduleKind = ""
	Once           ScheduleKind = "@once"
	Continuous     ScheduleKind = "@continuous"
	CronSchedule   ScheduleKind = "cron"
	DeltaSchedule  ScheduleKind = "delta"
	AssetTriggered ScheduleKind = "assets"

	CronDataIntervalTimetable    ScheduleKind = "CronDataIntervalTimetable"
	DeltaDataIntervalTimetable   ScheduleKind = "DeltaDataIntervalTimetable"
	CronTriggerTimetable         ScheduleKind = "CronTriggerTimetable"
	DeltaTriggerTimetable        ScheduleKind = "DeltaTriggerTimetable"
	MultipleCronTriggerTimetable ScheduleKind = "MultipleCronTriggerTimetable"
	EventsTimetable              ScheduleKind = "EventsTimetable"
	CronPartitionTimetable       ScheduleKind = "CronPartitionTimetable"
)

// DefaultKeyFormat is the default key_format of a CronPartitionTimetable.
const DefaultKeyFormat = "%Y-%m-%dT%H:%M:%S"

// Schedule is the schedule argument of a DAG. Kind determines which other fields apply.
type Schedule struct {
	Kind ScheduleKind
	// Crons contains one expression, or several for a MultipleCronTriggerTimetable.
	Crons []*cron.Expression
	// Timezone is the timezone argument of a cron timetable.
	Timezone *tz.Zone
	Delta    delta.Delta
	// Interval is the length of a trigger timetable's data interval.
	Interval delta.Delta
	// RunImmediately and RunImmediatelyWithin are the boolean and the timedelta form of one argument.
	RunImmediately       bool
	RunImmediatelyWithin *delta.Delta
	EventDates           []tz.Instant
	RestrictToEvents     bool
	// RunOffset is the number of ticks from a run to its partition date.
	RunOffset int
	// KeyFormat is the strftime format of a partition key. It is empty for DefaultKeyFormat.
	KeyFormat string
	// Assets lists every asset that the schedule depends on. All are required unless AssetCondition is set.
	Assets []string
	// AssetCondition is nil unless the condition contains `|`. See SetAssetCondition.
	AssetCondition *AssetCondition
	// AssetMode is set if the schedule combines Assets with the timetable that Kind names.
	AssetMode AssetMode
	// BatchAssetEvents is the argument of AssetTriggeredTimetable and AssetOrTimeSchedule.
	BatchAssetEvents *bool
}

// Timetables lists the timetable classes.
var Timetables = []ScheduleKind{
	CronDataIntervalTimetable, CronTriggerTimetable, MultipleCronTriggerTimetable,
	DeltaDataIntervalTimetable, DeltaTriggerTimetable, EventsTimetable, CronPartitionTimetable,
}

// Arguments returns the argument names of the timetable constructor, or nil if kind is not a timetable. The first
// argument defines the ticks.
func (kind ScheduleKind) Arguments() []string { return timetableArguments[kind] }

var timetableArguments = map[ScheduleKind][]string{
	CronDataIntervalTimetable:    {"cron", "timezone"},
	CronTriggerTimetable:         {"cron", "timezone", "interval", "run_immediately"},
	MultipleCronTriggerTimetable: {"crons", "timezone", "interval", "run_immediately"},
	DeltaDataIntervalTimetable:   {"delta"},
	DeltaTriggerTimetable:        {"delta", "interval"},
	EventsTimetable:              {"event_dates", "restrict_to_events"},
	CronPartitionTimetable:       {"cron", "timezone", "run_offset", "run_immediately", "key_format"},
}
