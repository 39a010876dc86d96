package scenario

import (
	"cmp"

	"github.com/dagtime/dagtime/engine/internal/tz"
)

// Airflow's defaults that are the same in every release.
const (
	DefaultParallelism           = 32
	DefaultPoolSlots             = 128
	DefaultMaxActiveRuns         = 16
	DefaultMaxActiveTasks        = 16
	DefaultBackfillMaxActiveRuns = 10
)

// ValueOr returns *pointer, or defaultValue if pointer is nil.
func ValueOr[T any](pointer *T, defaultValue T) T {
	if pointer != nil {
		return *pointer
	}
	return defaultValue
}

// GetDefaultZone returns the configured default_timezone, or UTC.
func (s *Scenario) GetDefaultZone() *tz.Zone { return cmp.Or(s.Config.DefaultTimezone, tz.UTC) }

// ResolveCatchup returns dag.Catchup, or the release's default.
func (s *Scenario) ResolveCatchup(dag *DAG) bool {
	return ValueOr(dag.Catchup, s.Airflow.CatchupByDefault)
}

// ResolveZone returns the zone in which the cron schedule of dag is evaluated. Airflow derives it from start_date.
func (s *Scenario) ResolveZone(dag *DAG) *tz.Zone {
	switch {
	case dag.StartDate == nil:
		return s.GetDefaultZone()
	case dag.StartDate.IsRelative && dag.StartDate.Base == UTCMidnight:
		return tz.UTC
	}
	return cmp.Or(dag.Timezone, s.GetDefaultZone())
}

// ResolveDate returns the instant of date when the file of dag is parsed at now. It returns tz.Unset if date is nil.
func (s *Scenario) ResolveDate(dag *DAG, date *Date, now tz.Instant) tz.Instant {
	if date == nil {
		return tz.Unset
	}
	wall := date.Wall
	switch {
	case !date.IsRelative:
	case date.Base == UTCMidnight:
		return tz.Floor(now, tz.Day) - tz.Instant(date.DaysAgo)*tz.Day
	case date.Base == LocalMidnight:
		wall = cmp.Or(dag.Timezone, tz.UTC).ToWall(now).TruncateToDay() - tz.Wall(date.DaysAgo)*tz.Day
	case dag.Timezone != nil:
		return now - tz.Instant(date.SecondsAgo)*tz.Second
	default:
		wall = tz.Wall(now) - tz.Wall(date.SecondsAgo)*tz.Second
	}
	if dag.Timezone != nil {
		return dag.Timezone.ToInstant(wall)
	}
	// A naive datetime has fold=0; pendulum.datetime has fold=1.
	return s.GetDefaultZone().Resolve(wall).Earlier
}

// ResolveTimetable returns dag.Schedule, with a cron or delta schedule converted to the timetable that Airflow selects.
func (s *Scenario) ResolveTimetable(dag *DAG) Schedule {
	schedule := dag.Schedule
	intervals := ValueOr(s.Config.CreateCronDataIntervals, s.Airflow.DataIntervalsByDefault)
	switch {
	case schedule.Kind == CronSchedule && intervals:
		schedule.Kind, schedule.Timezone = CronDataIntervalTimetable, s.ResolveZone(dag)
	case schedule.Kind == CronSchedule:
		schedule.Kind, schedule.Timezone = CronTriggerTimetable, s.ResolveZone(dag)
	case schedule.Kind == DeltaSchedule && (intervals || !s.Airflow.DeltaTriggers):
		schedule.Kind = DeltaDataIntervalTimetable
	case schedule.Kind == DeltaSchedule:
		schedule.Kind = DeltaTriggerTimetable
	}
	return schedule
}
