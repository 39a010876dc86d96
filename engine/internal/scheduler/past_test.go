package scheduler

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/dagtime/dagtime/engine/internal/tz"
	"github.com/dagtime/dagtime/engine/scenario"
)

// describeRuns returns a line for every run, with its task instances.
func describeRuns(h *History) (lines []string) {
	for _, listed := range h.Runs.Window(0, h.Runs.Len()) {
		run := h.WithTasks(listed)
		id, _ := run.ID()
		previous := tz.Unset
		if success := h.FindPreviousSuccess(run); success != nil {
			previous = success.LogicalDate
		}
		line := fmt.Sprintln(id, run.Type, truncateToSecond(run.Interval.Start), truncateToSecond(run.Interval.End),
			run.RunAttempt, truncateToSecond(previous))
		for i := range run.Tasks {
			line += fmt.Sprintln(run.Tasks[i].State, run.Tasks[i].AppendTries(nil))
		}
		lines = append(lines, line)
	}
	return lines
}

func TestAlreadyRunningAgreesWithSimulationFromStartDate(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		keys := drawLink(t) + rapid.SampledFrom([]string{
			"", "&tasks=a>>b&task.a.duration=7s&task.b.duration=5s",
			"&tasks=a>>b&task.a.duration=7s&task.b.duration=5s&task.a.wait_for_downstream=true",
		}).Draw(t, "tasks")
		running := parseScenario(t, keys+"&already_running=true")
		dag := &running.DAGs[0]
		start := running.ResolveDate(dag, dag.StartDate, running.From)
		if dag.StartDate.IsRelative || start >= running.From {
			t.Skip("no fixed start_date before from")
		}
		if strings.Contains(keys, "interval=") && strings.Contains(keys, "wait_for_downstream") {
			t.Skip("the first runs have no task instances, for which Airflow 3's later runs wait for ever")
		}
		running.Events = slices.DeleteFunc(running.Events, func(e scenario.Event) bool { return e.At < running.From })
		plain := *running
		plain.From, plain.DAGs = start, slices.Clone(running.DAGs)
		plain.DAGs[0].AlreadyRunning = false
		expectedSim, err := Simulate(&plain)
		if err != nil {
			t.Skip(err)
		}
		h := expectedSim.DAGs[0]
		isLate := func(span Span) bool {
			return span.Reason != OnTime && h.Runs.At(span.First).CreatedAt < running.From
		}
		if slices.ContainsFunc(h.Runs.Spans(), isLate) || len(h.SchedulingErrors) > 0 {
			t.Skip("Airflow does not run every past run on time, as at Lord Howe's half-hour DST change")
		}
		actualSim, err := Simulate(running)
		if err != nil {
			t.Fatalf("%s: %v", keys, err)
		}
		expected, actual := describeRuns(h), append(describeRuns(actualSim.DAGs[0]), "end")
		for i, line := range append(expected, "end") {
			if actual[i] != line {
				t.Fatalf("%s\nrun %d of %d:\nactual   %s\nexpected %s", keys, i, len(expected), actual[i], line)
			}
		}
	})
}

// drawLinkedDAGs draws two producers that share a pool, and a consumer of their assets.
func drawLinkedDAGs(t *rapid.T) string {
	producer := func(id string, schedules ...string) string {
		return fmt.Sprintf(`{"dag_id":%q,"schedule":%q,"start_date":"2024-01-01","already_running":true,`+
			`"tasks":[{"task_id":"a","pool":"db","duration":%d,"outlets":[%[1]q]}]}`,
			id, rapid.SampledFrom(schedules).Draw(t, "schedule"), rapid.IntRange(1, 25).Draw(t, "minutes")*60)
	}
	from := tz.Date(2024, 1, 6) + tz.Wall(rapid.IntRange(0, 300).Draw(t, "from"))*5*tz.Minute
	return fmt.Sprintf(`{"airflow":%q,"from":"%sZ","until":"2024-01-09T00:00:00Z","pools":{"db":%d},"dags":[%s,%s,`+
		`{"dag_id":"z","schedule":%s,"start_date":"2024-01-01","already_running":true,"tasks":[{"task_id":"a"}]}]}`,
		rapid.SampledFrom([]string{"2.10", "3.1"}).Draw(t, "version"), from, rapid.IntRange(1, 2).Draw(t, "slots"),
		producer("x", "0 * * * *", "0 */6 * * *"),
		producer("y", "0 * * * *", "30 * * * *", "10 */2 * * *", "0 0 * * *"),
		rapid.SampledFrom([]string{`{"assets":["y"]}`, `{"assets":["x","y"]}`, "null"}).Draw(t, "consumer"))
}

func TestAlreadyRunningCarriesOverPoolsAndAssetEvents(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		source := drawLinkedDAGs(t)
		running, err := scenario.Decode([]byte(source))
		if err != nil {
			t.Fatal(source, err)
		}
		plain := *running
		plain.From = tz.Instant(tz.Date(2024, 1, 1))
		expectedSim, _ := Simulate(&plain)
		actualSim, _ := Simulate(running)
		describeUpcoming := func(h *History) (text string) {
			for _, run := range h.Runs.Window(h.Runs.Search(running.From), h.Runs.Len()) {
				text += fmt.Sprintln(truncateToSecond(run.Interval.Start), truncateToSecond(run.Interval.End),
					run.RunAttempt)
			}
			return text
		}
		for i, h := range actualSim.DAGs {
			if actual, expected := describeUpcoming(h), describeUpcoming(expectedSim.DAGs[i]); actual != expected {
				t.Fatalf("%s\nDAG %s:\nactual   %.200s\nexpected %.200s", source, h.ID, actual, expected)
			}
		}
	})
}

const runningDaily = "airflow=2.10&schedule=@daily&start_date=2014-01-01&already_running=true&tasks=a>>b" +
	"&from=2024-01-10 06:00&until=2024-01-12 06:00"

func describeResult(h *History) string {
	var lines []string
	for run := range h.ResultRuns() {
		lines = append(lines, run.LogicalDate.UTC().Format("2006-01-02 ")+string(run.Reason)+" "+string(run.State))
	}
	return strings.Join(lines, ", ")
}

func TestResultListsUpcomingAndModifiedRuns(t *testing.T) {
	const upcoming = "2024-01-10 on_time success, 2024-01-11 on_time success"
	const event = "&event1.at=2024-01-10 07:00&event1.do="
	for keys, expected := range map[string]string{
		"":                    upcoming,
		"&task.a.duration=7h": "2024-01-10 on_time success, 2024-01-11 on_time running",
		event + "clear&event1.logical_date=2016-05-05":   "2016-05-05 on_time success, " + upcoming,
		event + "trigger&event1.logical_date=2016-05-05": upcoming,
		event + "backfill&event1.start_date=2013-12-31&event1.end_date=2014-01-01": "2013-12-31 backfill success, " +
			"2014-01-01 on_time success, " + upcoming,
	} {
		if actual := describeResult(simulateLink(t, runningDaily+keys).DAGs[0]); actual != expected {
			t.Errorf("%s: %s", keys, actual)
		}
	}
}

func TestPastRunsAreCountedNotListed(t *testing.T) {
	const minuteCount = 3652*24*60 - 1
	sim := simulateLink(t, tenYearBacklog+"&already_running=true&tasks=a>>b&airflow=2.10")
	h := sim.DAGs[0]
	index, found := h.FindNextRun()
	if !found || index != minuteCount || h.FirstIndex != index || h.Runs.At(index).RunAfter != sim.Scenario.From {
		t.Errorf("NextRun is %d, %v and FirstIndex is %d", index, found, h.FirstIndex)
	}
	if len(sim.runs) > 20 || sim.RunCount() != 11 || h.Skipped().Len() != 0 {
		t.Errorf("%d runs are listed, %d counted and %d skipped", len(sim.runs), sim.RunCount(), h.Skipped().Len())
	}
	run := h.WithTasks(new(h.Runs.At(1_000_000)))
	expected := []Try{{run.RunAfter + tz.Minute, run.RunAfter + 2*tz.Minute, TaskSuccess}}
	if !slices.Equal(run.Tasks[1].AppendTries(nil), expected) || run != h.WithTasks(new(h.Runs.At(1_000_000))) {
		t.Errorf("the second task's tries are %v", run.Tasks[1].AppendTries(nil))
	}
}

func TestPastRunsSucceedDespiteBlockingSettings(t *testing.T) {
	for _, keys := range []string{
		"&task.a.pool=missing", "&max_active_tasks=0", "&dagrun_timeout=30s", "&task.a.end_date=2015-01-01",
	} {
		h := simulateLink(t, runningDaily+keys).DAGs[0]
		run := h.WithTasks(new(h.Runs.At(1000)))
		if run.State != RunSuccess || run.Tasks[1].State != TaskSuccess {
			t.Errorf("%s: the run is %s and its last task %s", keys, run.State, run.Tasks[1].State)
		}
	}
}

func TestFirstResultRunOfEachKindOfSchedule(t *testing.T) {
	const common = "already_running=true&from=2024-01-10 00:02&until=2024-01-11 12:00&"
	for keys, expected := range map[string]string{
		"airflow=3.1&schedule=@daily":                                             "2024-01-11 on_time success",
		"airflow=3.1&schedule=@once&start_date=2020-01-01":                        "",
		"airflow=3.1&schedule=@daily&start_date=2020-01-01&end_date=2021-01-01":   "",
		"airflow=3.1&schedule=@daily&start_date=2024-01-11":                       "2024-01-11 on_time success",
		"airflow=2.10&schedule=@daily&start_date=days_ago(3)":                     "2024-01-10 on_time success",
		"airflow=2.10&schedule=@daily&start_date=days_ago(1)&tasks=a>>b>>c>>d>>e": "2024-01-10 on_time success",
	} {
		if actual := describeResult(simulateLink(t, common+keys).DAGs[0]); actual != expected {
			t.Errorf("%s: %s", keys, actual)
		}
	}
}

func TestAlreadyRunningKeepsThePlanFromBeforeADSTGap(t *testing.T) {
	const keys = "airflow=2.10&schedule=*/10 1-3 * * *&timezone=America/New_York&start_date=2011-03-13T03:00" +
		"&catchup=false&until=2011-03-14T02:00"
	expected := describeRuns(simulateLink(t, keys+"&from=2011-03-13T03:00").DAGs[0])
	actual := describeRuns(simulateLink(t, keys+"&from=2011-03-13T03:16&already_running=true").DAGs[0])
	if len(expected) == 0 || !slices.Equal(actual, expected) {
		t.Errorf("actual %v\nexpected %v", actual, expected)
	}
}

func BenchmarkTenYearsOfHistory(b *testing.B) {
	for name, keys := range map[string]string{
		"daily":        "schedule=0 5 * * *&timezone=UTC",
		"daily_dst":    "schedule=0 5 * * *&timezone=America/New_York",
		"hourly_dst":   "schedule=0 * * * *&timezone=America/New_York",
		"minutely":     "schedule=* * * * *&timezone=UTC",
		"minutely_dst": "schedule=* * * * *&timezone=America/New_York",
		"delta":        "schedule=timedelta(hours=1)&timezone=UTC",
		"weekly_dst":   "schedule=0 5 * * 1&timezone=America/New_York",
		"weekdays_dst": "schedule=*/5 * * * 1-5&timezone=America/New_York",
	} {
		for _, isRunning := range []string{"false", "true"} {
			s := parseScenario(b, keys+"&airflow=2.10&start_date=2014-01-01&catchup=false&from=2024-01-01 12:00:30"+
				"&tasks=a>>b>>c>>d>>e&already_running="+isRunning)
			b.Run(name+"/already_running="+isRunning, func(b *testing.B) {
				for b.Loop() {
					_, err := Simulate(s)
					if err != nil {
						b.Fatal(err)
					}
				}
			})
		}
	}
}
