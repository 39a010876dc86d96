package overview

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/dagtime/dagtime/engine/internal/explain"
	"github.com/dagtime/dagtime/engine/internal/input"
	"github.com/dagtime/dagtime/engine/internal/job"
	"github.com/dagtime/dagtime/engine/internal/message"
	"github.com/dagtime/dagtime/engine/internal/tz"
	"github.com/dagtime/dagtime/engine/scenario"
)

// Status classifies a DAG by what starts its next run. Only a Scheduled DAG has a date for it.
type Status string

// The values of Status.
const (
	Scheduled      Status = "scheduled"
	Continuous     Status = "continuous"
	AssetTriggered Status = "assets"
	Manual         Status = "manual"
	Ended          Status = "ended"
	Never          Status = "never" // it has a schedule, for which Airflow creates no run
	Unknown        Status = "unknown"
	Rejected       Status = "rejected" // Airflow does not load or find it
)

// statuses is the sort order of the rows without a next run.
var statuses = []Status{Scheduled, Continuous, AssetTriggered, Manual, Ended, Never, Unknown, Rejected}

// FindingCounts is the number of a DAG's findings of each severity.
type FindingCounts struct{ Errors, Warnings, Notes int }

// Row summarizes one DAG.
type Row struct {
	DAG    *scenario.DAG
	Status Status
	// Schedule is the schedule in words, and Source is its form value, such as "0 5 * * *".
	Schedule message.Message
	Source   string
	// Zone is the zone of the DAG's cron expressions or dates. It is nil if it is unknown or has no effect.
	Zone *tz.Zone
	// NextRun is the first scheduled run due at or after Now, or tz.Unset. DS is empty if it has no logical date.
	NextRun tz.Instant
	DS      string
	// Note is the reason why NextRun is not set. Otherwise it qualifies NextRun, or is zero.
	Note message.Message
	// Findings is set by the caller.
	Findings FindingCounts

	// class is nil if the times of the DAG's runs cannot be computed.
	class *scheduleClass
}

// FormatLocation returns "file:line", or as much of it as is known.
func FormatLocation(file string, line int) string {
	if file == "" || line == 0 {
		return file
	}
	return file + ":" + strconv.Itoa(line)
}

// FormatLocation returns the location of the DAG's definition.
func (r *Row) FormatLocation() string { return FormatLocation(r.DAG.File, r.DAG.Line) }

// DescribeWithZone returns r.Schedule, with the zone of its cron expressions.
func (r *Row) DescribeWithZone() message.Message {
	if r.Zone == nil || len(r.DAG.Schedule.Crons) == 0 {
		return r.Schedule
	}
	return message.New("words.in_zone", "text", r.Schedule, "zone", r.Zone.FormatCity())
}

func (o *Overview) newRow(yield job.YieldFunc, dag *scenario.DAG, classes map[classKey]*scheduleClass) Row {
	s, row := o.copyWithoutTasks(*dag), Row{DAG: dag, NextRun: tz.Unset}
	if err := message.AsFieldError(scenario.Validate(s)); err != nil {
		row.Status, row.Schedule, row.Note = Unknown, message.New("overview.unknown"), err.Message
		return row
	}
	schedule := s.ResolveTimetable(dag)
	row.Source = input.FormatCompleteSchedule(dag.Schedule)
	row.Schedule = describeSchedule(dag, row.Source)
	hasTimes := schedule.Kind != scenario.NoSchedule && schedule.Kind != scenario.AssetTriggered &&
		schedule.Kind != scenario.Continuous
	if hasTimes && !dag.HasUnknownSchedule() {
		row.Zone = cmp.Or(schedule.Timezone, s.ResolveZone(dag))
	}
	switch {
	case slices.ContainsFunc(dag.Caveats, isRejection):
		row.Status, row.Note = Rejected, message.New("overview.note.rejected")
	case dag.HasUnknownSchedule():
		row.Status, row.Note = Unknown, describeUnknownKey(dag, "schedule", "start_date", "timezone")
	case schedule.Kind == scenario.NoSchedule:
		row.Status, row.Note = Manual, message.New("overview.note.manual")
	case schedule.Kind == scenario.AssetTriggered:
		row.Status, row.Note = AssetTriggered, message.New("overview.note.assets")
	default:
		class := findClass(yield, &row, s, classes)
		row.Status, row.NextRun, row.DS, row.Note = class.status, class.nextRun, class.ds, class.note
		if class.status != Unknown && class.status != Continuous {
			row.class = class
		}
	}
	if row.Status == Scheduled {
		row.Note = qualifyNextRun(dag, schedule.Kind == scenario.DeltaTriggerTimetable && !s.ResolveCatchup(dag))
	}
	return row
}

func isRejection(caveat scenario.Caveat) bool {
	return caveat.Kind == scenario.CaveatNotLoaded || caveat.Kind == scenario.CaveatNotFound
}

// describeUnknownKey names the first of keys that is unknown in dag. It returns the zero Message if none is.
func describeUnknownKey(dag *scenario.DAG, keys ...string) message.Message {
	index := slices.IndexFunc(keys, dag.IsUnknown)
	if index < 0 {
		return message.Message{}
	}
	return message.New("overview.note.unknown", "key", keys[index])
}

func qualifyNextRun(dag *scenario.DAG, countsFromUnpause bool) message.Message {
	switch {
	case countsFromUnpause:
		return message.New("overview.note.if_unpaused")
	case dag.Schedule.AssetMode == scenario.AssetAndTime:
		return message.New("overview.note.not_before")
	case dag.Schedule.AssetMode == scenario.AssetOrTime:
		return message.New("overview.note.or_earlier")
	}
	return describeUnknownKey(dag, "end_date")
}

func describeSchedule(dag *scenario.DAG, source string) message.Message {
	words := explain.DescribeSchedule(dag.Schedule)
	switch {
	case dag.Schedule.Kind == scenario.NoSchedule && dag.HasUnknownSchedule():
		return message.New("overview.unknown")
	case dag.Schedule.Kind == scenario.AssetTriggered && dag.Schedule.AssetCondition != nil:
		return message.New("overview.assets", "condition", words.GetArg("condition"))
	case words.IsZero():
		return message.New("overview.source", "source", source)
	case dag.Schedule.AssetMode == scenario.AssetOrTime:
		return message.New("overview.or_assets", "schedule", words)
	case dag.Schedule.AssetMode == scenario.AssetAndTime:
		return message.New("overview.and_assets", "schedule", words)
	}
	return words
}
