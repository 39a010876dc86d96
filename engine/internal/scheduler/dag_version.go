package scheduler

import (
	"slices"

	"github.com/dagtime/dagtime/engine/internal/timetable"
	"github.com/dagtime/dagtime/engine/internal/tz"
	"github.com/dagtime/dagtime/engine/scenario"
)

// DagVersion is one version of a DAG's file, with defaults applied. Each edit event creates another.
type DagVersion struct {
	Scenario *scenario.Scenario
	DAG      *scenario.DAG
	// DeployedAt is the instant of the deployment or the edit.
	DeployedAt tz.Instant
	// Schedule identifies the timetable that Airflow selects, and Timetable implements it.
	Schedule  scenario.Schedule
	Timetable timetable.Timetable
	// Zone is the DAG's timezone.
	Zone                          *tz.Zone
	Catchup                       bool
	MaxActiveRuns, MaxActiveTasks int
	Graph                         *Graph

	// partitioned is Timetable, if that is a CronPartitionTimetable.
	partitioned *timetable.Partitioned
	bounds      timetable.TimeRestriction
	// startDates and endDates are the results of listBoundingDates.
	startDates, endDates []*scenario.Date
	// dynamicBounds are those of them that depend on the parse time, one for each Base. dynamicDates includes task
	// dates.
	dynamicBounds, dynamicDates []*scenario.Date
	// timeout is dagrun_timeout, or 0 if there is none.
	timeout tz.Instant
}

func newDagVersion(s *scenario.Scenario, dag *scenario.DAG, deployedAt tz.Instant) *DagVersion {
	d := &DagVersion{
		Scenario:       s,
		DAG:            dag,
		DeployedAt:     deployedAt,
		Schedule:       s.ResolveTimetable(dag),
		Timetable:      timetable.New(s, dag),
		Zone:           s.ResolveZone(dag),
		Catchup:        s.ResolveCatchup(dag),
		MaxActiveRuns:  scenario.ValueOr(dag.MaxActiveRuns, scenario.DefaultMaxActiveRuns),
		MaxActiveTasks: scenario.ValueOr(dag.MaxActiveTasks, scenario.DefaultMaxActiveTasks),
		timeout:        secondsToDuration(scenario.ValueOr(dag.DagrunTimeout, 0)),
	}
	d.partitioned, _ = d.Timetable.(*timetable.Partitioned)
	d.startDates, d.endDates = listBoundingDates(dag)
	d.dynamicBounds = appendDynamicDates(appendDynamicDates(nil, d.startDates...), d.endDates...)
	d.dynamicDates = slices.Clip(d.dynamicBounds)
	for i := range dag.Tasks {
		d.dynamicDates = appendDynamicDates(d.dynamicDates, dag.Tasks[i].StartDate, dag.Tasks[i].EndDate)
	}
	d.bounds = d.evaluateRestriction(deployedAt)
	return d
}

// RestrictionAt returns start_date, end_date and catchup as evaluated by a parse at parsedAt.
func (d *DagVersion) RestrictionAt(parsedAt tz.Instant) timetable.TimeRestriction {
	if d.HasDynamicBounds() {
		return d.evaluateRestriction(parsedAt)
	}
	r := d.bounds
	r.Now = parsedAt
	return r
}

func (d *DagVersion) evaluateRestriction(now tz.Instant) timetable.TimeRestriction {
	r := timetable.TimeRestriction{Earliest: tz.Unset, Latest: tz.Unset, Catchup: d.Catchup, Now: now}
	for i, date := range d.startDates {
		if start := d.Scenario.ResolveDate(d.DAG, date, now); i == 0 || start < r.Earliest {
			r.Earliest = start
		}
	}
	for _, date := range d.endDates {
		r.Latest = max(r.Latest, d.Scenario.ResolveDate(d.DAG, date, now))
	}
	return r
}

// HasDynamicBounds reports whether the DAG's start_date or end_date depends on when its file is parsed.
func (d *DagVersion) HasDynamicBounds() bool { return len(d.dynamicBounds) > 0 }

// findNextDateChange returns the earliest instant after t at which one of dynamicDates can change.
func (d *DagVersion) findNextDateChange(dynamicDates []*scenario.Date, t tz.Instant) tz.Instant {
	next := tz.MaxInstant
	for _, date := range dynamicDates {
		switch {
		case date.Base == scenario.ParseTime:
			return t + tz.Second
		case date.Base == scenario.LocalMidnight && d.DAG.Timezone != nil:
			midnight := d.DAG.Timezone.ToWall(t).TruncateToDay() + tz.Day
			next = min(next, max(d.DAG.Timezone.Resolve(midnight).Earlier, t+tz.Second))
		default:
			next = min(next, tz.Floor(t, tz.Day)+tz.Day)
		}
	}
	return next
}

// newScheduledRun returns an unstarted run for interval.
func (d *DagVersion) newScheduledRun(interval timetable.DataInterval, reason Reason) (run DagRun) {
	d.initScheduledRun(&run, interval, reason)
	return run
}

func (d *DagVersion) initScheduledRun(run *DagRun, interval timetable.DataInterval, reason Reason) {
	*run = DagRun{}
	run.Version, run.Type, run.idType, run.Reason = d, Scheduled, Scheduled, reason
	run.Interval, run.LogicalDate, run.idDate, run.RunAfter = interval, interval.Start, interval.Start, interval.End
	run.CreatedAt, run.QueuedAt, run.StartedAt, run.EndedAt = tz.Unset, tz.Unset, tz.Unset, tz.Unset
	if d.Scenario.Airflow.ScheduledRunIDUsesRunAfter {
		run.idDate = interval.End
	}
	if d.IsPartitioned() && interval.IsSet() {
		run.LogicalDate, run.Interval = tz.Unset, timetable.None
		run.partitioned, run.partitionDate = d.partitioned, d.partitioned.GetPartitionDate(interval.End)
	}
}
