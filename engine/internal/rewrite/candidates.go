package rewrite

import (
	"strconv"
	"strings"

	"github.com/dagtime/dagtime/engine/internal/explain"
	"github.com/dagtime/dagtime/engine/internal/scheduler"
	"github.com/dagtime/dagtime/engine/internal/template"
	"github.com/dagtime/dagtime/engine/internal/tz"
)

// listCandidates returns expressions that may equal a removed variable for the runs of history, simplest first.
func listCandidates(name string, history *scheduler.History) (expressions []string) {
	if strings.HasSuffix(name, ".execution_date") {
		return []string{"logical_date"}
	}
	if standardReplacement := template.GetReplacement(name); standardReplacement != "" {
		expressions = append(expressions, standardReplacement)
	}
	prefix, filter, _ := strings.Cut(name, "_")
	if prefix != "prev" && prefix != "next" || strings.HasSuffix(name, "_success") {
		return expressions
	}
	method, dates := ".add(", []string{"data_interval_end"}
	if prefix == "prev" {
		method, dates = ".subtract(", nil
	}
	displayZone := explain.DisplayTimezone(history)
	for _, period := range listPeriods(history, displayZone) {
		dates = append(dates, "logical_date"+method+period+")",
			"logical_date.in_timezone('"+displayZone.Name()+"')"+method+period+").in_timezone('UTC')")
	}
	for _, date := range dates { // For a manual run, Airflow 2 returns the logical date itself.
		dates = append(dates, "(logical_date if dag_run.run_type == 'manual' else "+date+")")
	}
	for _, date := range append(dates, "logical_date") {
		if filter != "execution_date" {
			date = "(" + date + " | " + filter + ")"
		}
		expressions = append(expressions, date)
	}
	return expressions
}

// listPeriods returns pendulum arguments that may lead from one run's logical date to the next.
func listPeriods(history *scheduler.History, displayZone *tz.Zone) (periods []string) {
	runs := history.Runs
	if runs.Len() < 2 {
		return nil
	}
	getWall := func(index int) tz.Wall { return displayZone.ToWall(tz.Floor(runs.At(index).LogicalDate, tz.Second)) }
	length := getWall(runs.Len()-1) - getWall(runs.Len()-2)
	for _, unit := range []struct {
		name   string
		length tz.Wall
	}{{"days", tz.Day}, {"hours", tz.Hour}, {"minutes", tz.Minute}, {"seconds", tz.Second}} {
		if length%unit.length == 0 {
			periods = append(periods, unit.name+"="+strconv.Itoa(int(length/unit.length)))
			break
		}
	}
	if months := int((length + 3*tz.Day) / (30 * tz.Day)); months > 0 {
		periods = append(periods, "months="+strconv.Itoa(months))
	}
	return periods
}
