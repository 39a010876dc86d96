package findings

import (
	"slices"

	"github.com/dagtime/dagtime/engine/internal/message"
	"github.com/dagtime/dagtime/engine/internal/rewrite"
	"github.com/dagtime/dagtime/engine/internal/scheduler"
	"github.com/dagtime/dagtime/engine/scenario"
)

// intervalSampleSize is the number of consecutive runs to inspect. It exceeds a week of days and a year of months.
const intervalSampleSize = 14

var intervalStartVariables = [...]string{"data_interval_start", "dag_run.data_interval_start"}

// findIntervalReader returns a group that reads a range up to data_interval_end, or nil.
func (rc *ruleContext) findIntervalReader() rewrite.Group {
	startVariables := intervalStartVariables[:]
	logicalDates := []string{"logical_date", "execution_date", "ds", "ds_nodash", "ts", "ts_nodash"}
	isStartShared := slices.ContainsFunc(rc.getGroups(), func(g rewrite.Group) bool {
		return g.GetTaskID() == "" && g.Reads(startVariables...)
	})
	for _, group := range rc.getGroups() {
		readsStart := group.Reads(startVariables...) || group.ReadsAsValue(logicalDates...) ||
			isStartShared && group.GetTaskID() == ""
		if readsStart && group.Reads("data_interval_end", "dag_run.data_interval_end") {
			return group
		}
	}
	return nil
}

func checkEmptyInterval(rc *ruleContext) *Finding {
	group := rc.findIntervalReader()
	if group == nil {
		return nil
	}
	for h := range rc.iterateHistories {
		for run := range rc.sampleRuns(h, intervalSampleSize) {
			if run.Interval.IsSet() && run.Interval.Start == run.Interval.End {
				f := rc.describeEmptyInterval(run)
				f.TaskID = group.GetTaskID()
				if f.TaskID != "" && !group.Reads(intervalStartVariables[:]...) {
					f.Severity = Warning // The logical date may be a separate argument, not the start of a range.
				}
				return f
			}
		}
	}
	return nil
}

func (rc *ruleContext) describeEmptyInterval(run *scheduler.DagRun) *Finding {
	f := newFinding(
		Error, message.New("findings.empty.title"),
		message.New("findings.empty.detail", "when", rc.describeInstant(run.Interval.End), "run", getRunID(run)),
	)
	kind := run.Version.Schedule.Kind
	if kind != scenario.CronTriggerTimetable && kind != scenario.DeltaTriggerTimetable {
		return f
	}
	if run.Version.DAG.Schedule.Kind != kind {
		f.addDetail(message.New("findings.empty.by_default", "timetable", string(kind)))
	}
	label := message.New(
		"findings.fix.timetable", "timetable", string(convertToIntervalTimetable(run.Version.Schedule).Kind),
	)
	return f.setRemedies(rc.newDAGRemedy(label, func(dag *scenario.DAG) {
		schedule := rc.scenario.ResolveTimetable(dag)
		if schedule.Kind == kind && schedule.Interval.Length == 0 && schedule.Interval.Months == 0 {
			dag.Schedule = schedule.WithTimetable(convertToIntervalTimetable(schedule))
		}
	}).withPostcondition(requireNoFinding(checkNeverRuns)))
}

// convertToIntervalTimetable returns the data interval timetable with the cron or delta of a trigger timetable.
func convertToIntervalTimetable(schedule scenario.Schedule) scenario.Schedule {
	if schedule.Kind == scenario.DeltaTriggerTimetable {
		return scenario.Schedule{Kind: scenario.DeltaDataIntervalTimetable, Delta: schedule.Delta}
	}
	return scenario.Schedule{
		Kind:     scenario.CronDataIntervalTimetable,
		Crons:    schedule.Crons,
		Timezone: schedule.Timezone,
	}
}
