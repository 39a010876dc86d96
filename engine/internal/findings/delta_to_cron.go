package findings

import (
	"strconv"
	"strings"
	"time"

	"github.com/dagtime/dagtime/engine/internal/cron"
	"github.com/dagtime/dagtime/engine/internal/delta"
	"github.com/dagtime/dagtime/engine/internal/message"
	"github.com/dagtime/dagtime/engine/internal/scheduler"
	"github.com/dagtime/dagtime/engine/internal/tz"
	"github.com/dagtime/dagtime/engine/scenario"
)

// formatStepValues returns the cron field of all values in [first, first+count) that are congruent to value modulo
// step.
func formatStepValues(value, step, first, count int) string {
	if step == 1 {
		return "*"
	}
	var values []string
	for offset := (value - first) % step; offset < count; offset += step {
		values = append(values, strconv.Itoa(first+offset))
	}
	return strings.Join(values, ",")
}

// inferCronText returns the cron expression that step implies when counted from start, or "".
func inferCronText(step delta.Delta, start time.Time) string {
	minute, hour := strconv.Itoa(start.Minute()), strconv.Itoa(start.Hour())
	switch months := inferMonthCount(step); {
	case months > 0 && 12%months == 0:
		day := strconv.Itoa(start.Day())
		if start.Day() == 31 {
			day = "L"
		} else if start.Day() > 28 {
			return "" // February would have no run.
		}
		return minute + " " + hour + " " + day + " " + formatStepValues(int(start.Month()), months, 1, 12) + " *"
	case !step.IsFixed() || step.Length <= 0:
		return ""
	case step.Length == week:
		return minute + " " + hour + " * * " + strconv.Itoa(int(start.Weekday()))
	case step.Length%tz.Hour == 0 && tz.Day%step.Length == 0:
		return minute + " " + formatStepValues(start.Hour(), int(step.Length/tz.Hour), 0, 24) + " * * *"
	case step.Length%tz.Minute == 0 && tz.Hour%step.Length == 0:
		return formatStepValues(start.Minute(), int(step.Length/tz.Minute), 0, 60) + " * * * *"
	}
	return ""
}

// listCronRemedies replaces a delta by a cron expression, under the same kind of timetable.
func (rc *ruleContext) listCronRemedies(dagVersion *scheduler.DagVersion) []remedy {
	start := dagVersion.RestrictionAt(dagVersion.DeployedAt).Earliest
	if !start.IsSet() {
		start = dagVersion.DeployedAt
	}
	e, fieldError := cron.Parse(inferCronText(dagVersion.Schedule.Delta, dagVersion.Zone.ToTime(start)))
	if fieldError != nil {
		return nil
	}
	r := rc.newDAGRemedy(message.New("findings.fix.cron", "cron", e.Text), func(dag *scenario.DAG) {
		old := dag.Schedule
		if !isSameDelta(old.Delta, dagVersion.Schedule.Delta) {
			return
		}
		replacement := scenario.Schedule{
			Kind:     scenario.CronSchedule,
			Crons:    []*cron.Expression{e},
			Interval: old.Interval,
		}
		switch old.Kind {
		case scenario.DeltaDataIntervalTimetable:
			replacement.Kind, replacement.Timezone = scenario.CronDataIntervalTimetable, dagVersion.Zone
		case scenario.DeltaTriggerTimetable:
			replacement.Kind, replacement.Timezone = scenario.CronTriggerTimetable, dagVersion.Zone
		}
		dag.Schedule = old.WithTimetable(replacement)
	})
	return []remedy{r.withPostcondition(requireNoFinding(checkNeverRuns))}
}

func isSameDelta(a, b delta.Delta) bool { return a.Months == b.Months && a.Length == b.Length }
