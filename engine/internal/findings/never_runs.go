package findings

import (
	"github.com/dagtime/dagtime/engine/internal/message"
	"github.com/dagtime/dagtime/engine/internal/timetable"
	"github.com/dagtime/dagtime/engine/scenario"
)

func checkNeverRuns(rc *ruleContext) *Finding {
	last := rc.getLastVersion()
	kind := last.Schedule.Kind
	if kind == scenario.NoSchedule || kind == scenario.AssetTriggered || countScheduledRuns(rc.History) > 0 {
		return nil
	}
	year := rc.getScheduleHistory()
	if countScheduledRuns(year) > 0 {
		return nil
	}
	f, restriction := newFinding(Error, message.New("findings.never.title")), last.RestrictionAt(rc.scenario.From)
	switch nextRun := year.NextRunInfo; {
	case last.MaxActiveRuns <= 0:
		f.addDetail(message.New("findings.never.no_room"))
		return f.setRemedies(rc.newDAGRemedy(
			message.New("findings.fix.max_active_runs", "count", 1),
			func(dag *scenario.DAG) { dag.MaxActiveRuns = new(1) },
		))
	case checkDynamicStartDate(rc) != nil:
		f.addDetail(message.New("findings.never.moving", "date", rc.formatDynamicStartDate()))
		return f.setRemedies(rc.newStaticStartDateRemedy())
	case nextRun.Outcome == timetable.Planned, nextRun.RetryAt != 0:
		return nil
	case nextRun.Outcome == timetable.PastEndDate:
		removeEndDate := rc.newDAGRemedy(
			message.New("findings.fix.no_end_date"), func(dag *scenario.DAG) { dag.EndDate = nil },
		)
		restriction.Catchup = true
		if last.Timetable.NextDagRunInfo(timetable.None, restriction).Outcome == timetable.Planned {
			f.addDetail(message.New("findings.never.ended", "end", rc.describeInstant(restriction.Latest)))
			return f.setRemedies(rc.newCatchupRemedy(true), removeEndDate)
		}
		f.addDetail(message.New("findings.never.ends_first", "end", rc.describeInstant(restriction.Latest)))
		return f.setRemedies(removeEndDate)
	case nextRun.Outcome == timetable.NoTick && len(last.Schedule.Crons) > 0:
		e := last.Schedule.Crons[0]
		f.addDetail(
			message.New("findings.never.no_tick", "cron", e.Text, "when", rc.describeInstant(rc.getYearStart())),
		)
		return f.setRemedies(rc.listCronReplacementRemedies(e, replaceCronFields(e, map[int]string{dayField: "L"}))...)
	case last.Schedule.Kind == scenario.EventsTimetable:
		f.addDetail(message.New("findings.never.no_event", "when", rc.describeInstant(rc.getYearStart())))
		return f.setRemedies(rc.newCatchupRemedy(true))
	case last.DAG.StartDate == nil:
		f.addDetail(message.New("findings.never.no_start"))
		return f.setRemedies(rc.newStartDateRemedy(rc.scenario.From))
	}
	f.addDetail(message.New("findings.never.other", "when", rc.describeInstant(rc.getYearStart())))
	return f
}
