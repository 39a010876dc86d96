package findings

import (
	"slices"
	"strconv"
	"strings"

	"github.com/dagtime/dagtime/engine/internal/cron"
	"github.com/dagtime/dagtime/engine/internal/message"
	"github.com/dagtime/dagtime/engine/internal/scheduler"
	"github.com/dagtime/dagtime/engine/internal/tz"
)

// weeksOfMonth contains the day-of-month ranges that are meant as "the first Monday", "the second Monday" and so on.
var weeksOfMonth = []string{"1-7", "8-14", "15-21", "22-28", "29-31"}

func checkDayOrWeekday(rc *ruleContext) *Finding {
	for _, dagVersion := range rc.Versions {
		if index := slices.IndexFunc(dagVersion.Schedule.Crons, (*cron.Expression).MatchesDayOrWeekday); index >= 0 {
			return rc.describeDayOrWeekday(dagVersion, dagVersion.Schedule.Crons[index])
		}
	}
	return nil
}

func (rc *ruleContext) describeDayOrWeekday(dagVersion *scheduler.DagVersion, e *cron.Expression) *Finding {
	days, weekdays := e.SplitFields()[dayField], e.SplitFields()[weekdayField]
	f := newFinding(Warning, message.New("findings.either.title"),
		message.New("findings.either.detail", "cron", e.Text, "days", days, "weekdays", weekdays))
	byDay := replaceCronFields(e, map[int]string{weekdayField: "*"})
	byWeekday := replaceCronFields(e, map[int]string{dayField: "*"})
	if t := rc.findFirstUnmatchedRun(dagVersion, byDay); t.IsSet() {
		f.addDetail(
			message.New("findings.either.only_weekday", "when", rc.describeInstantIn(dagVersion.Schedule.Timezone, t)),
		)
	}
	if t := rc.findFirstUnmatchedRun(dagVersion, byWeekday); t.IsSet() {
		f.addDetail(
			message.New("findings.either.only_day", "when", rc.describeInstantIn(dagVersion.Schedule.Timezone, t)),
		)
	}
	weekIndex := slices.Index(weeksOfMonth, days)
	if weekIndex < 0 || strings.ContainsAny(weekdays, "-/#") {
		f.addDetail(message.New("findings.either.no_cron"))
		return f
	}
	suffix := "#" + strconv.Itoa(weekIndex+1)
	nthWeekday := replaceCronFields(
		e, map[int]string{dayField: "*", weekdayField: strings.ReplaceAll(weekdays, ",", suffix+",") + suffix},
	)
	return f.setRemedies(rc.listCronReplacementRemedies(e, nthWeekday)...)
}

// findFirstUnmatchedRun returns the first run_after of dagVersion on a day that e does not match, or tz.Unset.
func (rc *ruleContext) findFirstUnmatchedRun(dagVersion *scheduler.DagVersion, e *cron.Expression) tz.Instant {
	runs, z := rc.getScheduleHistory().Runs, dagVersion.Schedule.Timezone
	index := runs.Search(dagVersion.DeployedAt)
	for dayCount := 0; e != nil && index < runs.Len() && dayCount < maxDays; dayCount++ {
		run := runs.At(index)
		if run.Version.DeployedAt != dagVersion.DeployedAt {
			index++
			continue
		}
		midnight := z.ToWall(run.RunAfter).TruncateToDay()
		if findNextTick([]*cron.Expression{e}, midnight-tz.Second).TruncateToDay() != midnight {
			return run.RunAfter
		}
		index = max(index+1, runs.Search(z.ToInstant(midnight+tz.Day)))
	}
	return tz.Unset
}
