package trial

import (
	"strconv"
	"time"

	"github.com/dagtime/dagtime/engine/internal/delta"
	"github.com/dagtime/dagtime/engine/internal/input"
	"github.com/dagtime/dagtime/engine/internal/message"
	"github.com/dagtime/dagtime/engine/internal/tz"
	"github.com/dagtime/dagtime/engine/scenario"
)

// FormatPythonSchedule returns the Python source of a cron string or timetable, for a DAG's schedule argument.
func FormatPythonSchedule(schedule scenario.Schedule) string {
	if schedule.Kind == scenario.CronSchedule {
		return strconv.Quote(schedule.Crons[0].Text)
	}
	return input.FormatTimetable(schedule)
}

// FormatPythonCatchup returns the Python source of a DAG's catchup argument.
func FormatPythonCatchup(catchup bool) string { return "catchup=" + FormatPythonBool(catchup) + "," }

// FormatPythonBool returns "True" or "False".
func FormatPythonBool(value bool) string {
	if value {
		return "True"
	}
	return "False"
}

// DescribeInstant returns a message that formats t in zone, with the year and the zone's city.
func DescribeInstant(t tz.Instant, zone *tz.Zone) message.Message {
	return message.New(
		"proposal.moment", "time", message.FormatDateTime(zone.ToTime(t), true), "zone", zone.FormatCity(),
	)
}

// DescribeDay returns a message that formats the date of w, with the year.
func DescribeDay(w tz.Wall) message.Message { return message.FormatDay(w.ToTime(), true) }

// FormatDS returns Airflow's ds for logicalDate: its date in UTC.
func FormatDS(logicalDate tz.Instant) string { return logicalDate.UTC().Format(time.DateOnly) }

// FormatExecutionDelta returns the Python source of a timedelta of length, which may be negative.
func FormatExecutionDelta(length tz.Instant) string {
	if length < 0 {
		return "-" + FormatExecutionDelta(-length)
	}
	return input.FormatDelta(delta.Delta{Length: int64(length)})
}
