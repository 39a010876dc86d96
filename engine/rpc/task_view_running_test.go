package rpc

import (
	"strings"
	"testing"
)

const runningForTenYears = "schedule=@daily&start_date=2014-01-01&already_running=true&from=2024-01-04T10:00" +
	"&tasks=a >> b&"

func TestAlreadyRunningDefaultsToCurrentTime(t *testing.T) {
	p := openTasks(t, runningForTenYears+"airflow=2.10")
	var position struct {
		Words, At string
		Runs      int
	}
	p.callMethod("taskPosition", struct{}{}, &position)
	if !strings.Contains(position.Words, "4 Jan 2024, 10:00") || position.At != "" || position.Runs != 3655+10 {
		t.Errorf("the tab opens on %+v", position)
	}
	cell := p.callTaskMethod("taskMove", "").Cell
	if cell.Run != "scheduled__2024-01-03T00:00:00+00:00" {
		t.Errorf("the first cell selected is in %s", cell.Run)
	}
	if svg := p.callTaskMethod("taskGrid", "", "reveal", "position").SVG; !strings.Contains(svg, "2024-01-0") {
		t.Errorf("the grid does not show the present: %s", svg)
	}
	first := p.callTaskMethod("taskMove", "a 01-03", "columns", -1e6).Cell
	if !strings.Contains(first.Run, "2014-01-01") {
		t.Errorf("the first column is %s", first.Run)
	}
}

func TestPastRunCanBeClearedAndMarked(t *testing.T) {
	const runID = "scheduled__2017-06-05T00:00:00+00:00"
	for _, release := range []string{"2.10", "3.1", "3.4"} {
		p := openTasks(t, runningForTenYears+"airflow="+release)
		getDetails := func() decodedTaskResponse { return p.callTaskMethod("taskDetails", "b", "run", runID) }
		if reason := getDetails().Why; len(reason.Notes) != 1 || !strings.Contains(reason.Notes[0].Message, "assumed") {
			t.Fatalf("%s: the past run has %+v", release, reason)
		}
		for _, step := range [][2]string{{"mark_failed", "was marked failed"}, {"clear", "has been running"}} {
			p.applyChanges(getDetails().Actions[step[0]])
			if reason := getDetails().Why.Links[0].Message; !strings.Contains(reason, step[1]) ||
				len(p.getNotes()) > 0 {
				t.Errorf("%s, after %s: %s %v", release, step[0], reason, p.getNotes())
			}
		}
		const dates = "--start-date 2017-06-05T00:00:00+00:00 --end-date 2017-06-05T00:00:00+00:00"
		if command := p.getCommand("event2."); !strings.Contains(command, dates) {
			t.Errorf("%s: the command is %q", release, command)
		}
	}
}

func TestUpcomingRunWaitsOnPastRun(t *testing.T) {
	p := openTasks(t, runningForTenYears+"task.b.depends_on_past=true")
	p.applyChanges(p.callTaskMethod("taskDetails", "b 01-03").Actions["mark_failed"])
	p.keys["at"] = "2024-01-06"
	if reason := p.getExplanation("b 01-04"); !strings.Contains(reason, "waits for b of 2024-01-03, which failed") {
		t.Error(reason)
	}
	if remedies := p.listRemedies("b 01-04"); len(remedies) != 2 {
		t.Errorf("remedies: %v", remedies)
	}
}

func TestTaskDatesFailFastAndAutoPauseAreExplained(t *testing.T) {
	const autoPause = "max_consecutive_failed_dag_runs=1&task.a.fails=2024-01-03&"
	for _, row := range []struct{ keys, cell, expected string }{
		{"tasks=a; b&task.b.start_date=2024-01-03", "b 01-02", "before the task's start_date, Wed 3 Jan 2024"},
		{"tasks=a; b&task.b.end_date=2024-01-02", "b 01-03", "after the task's end_date, Tue 2 Jan 2024"},
		{"tasks=a >> b&task.a.end_date=2024-01-02", "b 01-03", "no instance of a: its logical date is after"},
		{"tasks=a; b&fail_fast=true&task.b.duration=1h&task.a.fails=always", "b 01-02",
			"because a of 01-02 failed and the DAG has fail_stop"},
		{autoPause + "tasks=a", "a 01-03", "It creates no runs until it is unpaused"},
		{autoPause + "tasks=a&event1.do=clear&event1.at=2024-01-05&event1.logical_date=2024-01-01", "a 01-01",
			"waits because Airflow paused the DAG"},
	} {
		if reason := openTasks(t, dailyDAG+row.keys).getExplanation(row.cell); !strings.Contains(reason, row.expected) {
			t.Errorf("%s\n%s: %s", row.keys, row.cell, reason)
		}
	}
}

func TestReprocessVerdictAccountsForTasksAndHistory(t *testing.T) {
	const days = "&view.ask=redo&view.redo.from=2023-08-02&view.redo.to=2023-08-03&view.redo.data=same_day"
	const failing = "&tasks=a&task.a.depends_on_past=true&task.a.fails=2023-08-01"
	assertResponses(t, "backward", [][]string{
		{seoulDAG + days + failing, "[partly] Backfill", "The backfill quits at once", "a of 08-01 failed"},
		{seoulDAG + days + failing + " x1", "[holds] Or clear"},
		{seoulDAG + days + failing + "&airflow=3.1", "[fails] Backfill", "do not succeed"},
		{seoulDAG + days + "&tasks=a >> b&default_args.depends_on_past=true", "[holds] Backfill", "[holds] Or clear"},
		{seoulDAG + days + "&airflow=3.1", "already has that logical date"},
		{
			"airflow=3.1&schedule=@daily&start_date=2023-01-01&from=2023-08-04T10:00" + days,
			"would get another data interval",
		},
		{
			runningForTenYears + days, "has a run", "[holds] Backfill", "[holds] Or clear",
			"airflow tasks clear --start-date 2023-08-01T00:00:00+00:00 --end-date 2023-08-02T00:00:00+00:00 my_dag",
		},
		{runningForTenYears + "airflow=3.1" + days, "[holds] Backfill", "[holds] Or clear"},
	})
}

func BenchmarkTasksOfRunningDAG(b *testing.B) {
	p := openTasks(b, runningForTenYears+"schedule=*/15 * * * *")
	for _, method := range []string{"taskPosition", "taskGrid", "taskDetails", "taskGantt"} {
		b.Run(method, func(b *testing.B) {
			for b.Loop() {
				p.server.currentSession.tasks = nil
				p.callTaskMethod(method, "b", "run", "scheduled__2017-06-05T00:00:00+00:00", "reveal", "cell")
			}
		})
	}
}
