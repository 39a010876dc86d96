package findings

import (
	"slices"
	"strings"
	"testing"

	"github.com/dagtime/dagtime/engine/internal/job"
	"github.com/dagtime/dagtime/engine/internal/link"
	"github.com/dagtime/dagtime/engine/internal/message/catalogues"
	"github.com/dagtime/dagtime/engine/internal/scheduler"
	"github.com/dagtime/dagtime/engine/internal/template"
	"github.com/dagtime/dagtime/engine/internal/trial"
	"github.com/dagtime/dagtime/engine/internal/tz"
	"github.com/dagtime/dagtime/engine/scenario"
)

var english = catalogues.Load("en")

// simulateLink simulates link keys, which are not URL-escaped. Later keys replace earlier ones.
func simulateLink(t testing.TB, keys string) (*scheduler.Simulation, []*tz.Zone) {
	t.Helper()
	var pairs []link.Pair
	for text := range strings.SplitSeq("from=2024-01-10T12:00&start_date=2024-01-08&schedule=0 10 * * *&"+keys, "&") {
		key, value, _ := strings.Cut(text, "=")
		pairs = append(
			slices.DeleteFunc(pairs, func(p link.Pair) bool { return p.Key == key && key != "template" }),
			link.Pair{Key: key, Value: value},
		)
	}
	parsed := link.Parse(slices.DeleteFunc(pairs, func(p link.Pair) bool { return p.Key == "" }), 0)
	if parsed.Scenario == nil {
		t.Fatal(keys, english.FormatText(parsed.Errors[0].Message))
	}
	if parsed.UntilAbsent {
		parsed.Scenario.Until = scheduler.ComputeHorizon(parsed.Scenario)
	}
	return simulateScenario(t, parsed.Scenario), parsed.Zones
}

func simulateScenario(t testing.TB, s *scenario.Scenario) *scheduler.Simulation {
	t.Helper()
	sim, fieldError := trial.Simulate(job.NoYield, s)
	if fieldError != nil {
		t.Fatal(english.FormatText(fieldError.Message))
	}
	return sim
}

func findAll(sim *scheduler.Simulation, zones []*tz.Zone) []*Finding {
	return Find(job.NoYield, sim, zones)
}

func findByID(findings []*Finding, id, dagID string) *Finding {
	index := slices.IndexFunc(findings, func(f *Finding) bool { return f.ID == id && f.DagID == dagID })
	if index >= 0 {
		return findings[index]
	}
	return nil
}

func formatFinding(f *Finding) string {
	sentences := []string{english.FormatText(f.Title)}
	for _, detail := range f.Details {
		sentences = append(sentences, english.FormatText(detail))
	}
	return strings.Join(sentences, " ")
}

const (
	newYork          = "timezone=America/New_York&"
	seoul            = "timezone=Asia/Seoul&"
	blockedByFailure = "schedule=@daily&max_active_runs=1&tasks=load&task.load.depends_on_past=true&" +
		"task.load.fails=2024-01-08 x1&"
	cleared          = "event1.do=clear&event1.at=2024-01-10T14:00&event1.logical_date=2024-01-08&"
	paused           = "event1.do=pause&event1.at=2024-01-12&event2.do=unpause&event2.at=2024-01-15T12:00&"
	manualTrigger    = "event1.do=trigger&event1.at=2024-01-10T13:00&event1.logical_date="
	intervalTemplate = "template={{ data_interval_start }} {{ data_interval_end }}&"
)

// Each case has a finding id, the keys that raise it, a substring of its text, the label of its fix, and the keys that
// must remove it.
var findingCases = []struct{ id, keys, expectedText, fixLabel, negativeKeys string }{
	{
		"ds-not-local-date", seoul + "schedule=0 5 * * *", "two days behind the calendar in Seoul",
		"Use the Seoul date", "schedule=0 9 * * *",
	},
	{
		"ds-not-local-date", seoul + "airflow=3.1&schedule=59 8 * * *&template=t_{{ ds_nodash }}",
		"changes at 09:00 Seoul", "Use the Seoul date", "airflow=3.1&timezone=UTC",
	},
	{
		"ds-not-local-date", newYork + "schedule=0 21 * * *", "changes at 19:00 New York, and at 20:00 after",
		"Use the New York date", "template={{ ts }}",
	},
	{
		"ds-not-local-date", "timezone=Europe/London&schedule=@daily", "Tue 2 Apr, 00:00 London", "Use the London date",
		"end_date=2024-03-01",
	},
	{"ds-not-local-date", "zones=Asia/Tokyo&schedule=0 20 * * *", "Tokyo", "Use the Tokyo date", "zones=Europe/Paris"},
	{"ds-not-local-date", seoul + "schedule=* * * * *", "a day behind", "Use the Seoul date", "schedule=* 9-23 * * *"},
	{"ds-repeats", "timezone=Europe/London&schedule=@daily", "2024-03-31", "Use 0 2 * * *", "schedule=0 0,12 * * *"},
	{
		"ds-repeats", newYork + "airflow=3.1&schedule=30 19 * * *", "2024-03-10", "Use 30 20 * * *",
		"schedule=30 18 * * *",
	},
	{"catchup-flood", "start_date=2023-12-24", "17 runs are due at once", "Turn catchup off", "start_date=2023-12-25"},
	{
		"catchup-flood",
		"airflow=3.1&catchup=true&start_date=2023-12-25&tasks=a&max_active_runs=1&until=2024-01-10T12:01", "17 runs",
		"Turn catchup off", "catchup=",
	},
	{
		"catchup-flood", paused + "schedule=@hourly&start_date=2024-01-10T11:00", "85 runs", "Turn catchup off",
		"event2.at=2024-01-12T15:00",
	},
	{
		"catchup-flood", "schedule=timedelta(hours=5)&start_date=2023-01-01T00:10", "1,797 runs",
		"Set start_date to Wed 10 Jan, 09:10 UTC", "catchup=false",
	},
	{
		"run-on-switch-on", "catchup=false", "due on Wed 10 Jan, 10:00 UTC starts on Wed 10 Jan, 12:00",
		"Set start_date to Wed 10 Jan, 10:00 UTC", "start_date=2024-01-10",
	},
	{"run-on-switch-on", "airflow=3.1", "on deploying", "Set start_date to Thu 11 Jan, 10:00 UTC", "schedule=@once"},
	{
		"run-on-switch-on", paused + "airflow=3.1&start_date=&schedule=0 5 * * *", "on unpausing",
		"Move start_date before each unpause", "event2.at=2024-01-12T04:00",
	},
	{
		"run-on-switch-on", paused + "catchup=false", "on unpausing", "Move start_date before each unpause",
		"catchup=true",
	},
	{
		"run-on-switch-on", "airflow=3.1&schedule=timedelta(days=1)", "counts from the present",
		"Set start_date to Thu 11 Jan", "start_date=2024-01-11",
	},
	{"never-runs", "schedule=0 0 30 2 *", "finds no date", "Use 0 0 L 2 *", "schedule=0 0 29 2 *&until=2024-01-11"},
	{
		"never-runs", "end_date=2024-01-08T09:00", "comes before the first run", "Remove end_date",
		"end_date=2024-01-08T10:00",
	},
	{"never-runs", "end_date=2024-01-08T12:00&catchup=false", "has passed", "Turn catchup on", "schedule=None"},
	{
		"never-runs", "schedule=@weekly&start_date=days_ago(1)", "days_ago(1)",
		"Set start_date to Tue 9 Jan, 00:00 UTC", "start_date=2030-01-01&until=2024-02-01",
	},
	{
		"moving-start-date", "schedule=@weekly&start_date=days_ago(1)", "Sun 21 Jan, 00:00 UTC",
		"Set start_date to Tue 9 Jan", "start_date=days_ago(8)",
	},
	{
		"moving-start-date", "schedule=@yearly&start_date=days_ago(1)&until=2024-01-11", "2026",
		"Set start_date to Tue 9 Jan", "schedule=@hourly",
	},
	{
		"moving-start-date", paused + "start_date=days_ago(1)", "Fri 12 Jan, 10:00", "Set start_date to Tue 9 Jan",
		"start_date=days_ago(5)",
	},
	{
		"dst-shift", newYork + "schedule=30 2 * * *",
		"skips Sun 10 Mar, 02:30 New York, so the run starts on Sun 10 Mar, 03:30", "Use 30 3 * * *",
		"schedule=30 1 * * *",
	},
	{"dst-shift", newYork + "airflow=3.1&schedule=0 2,3 * * *", "loses a run", "Use 0 4,3 * * *", "schedule=* * * * *"},
	{
		"dst-shift", newYork + "schedule=timedelta(days=1)", "Mon 11 Mar, 01:00 New York", "Use 0 0 * * *",
		"schedule=timedelta(hours=1)",
	},
	{"dst-shift", newYork + "schedule=0 */2 * * *", "moves a run", "Use 0 1-23/2 * * *", "end_date=2024-03-01"},
	{
		"dst-shift", "timezone=Europe/Berlin&schedule=30 2 * * *&start_date=2025-10-23&from=2025-10-23T12:00",
		"at the second Sun 26 Oct, 02:30 Berlin, which is Sun 26 Oct, 01:30 UTC", "Use 30 3 * * *",
		"schedule=30 4 * * *",
	},
	{
		"empty-interval", intervalTemplate + "airflow=3.1", "CronTriggerTimetable", "Use CronDataIntervalTimetable",
		"airflow=2.10",
	},
	{
		"empty-interval", intervalTemplate + "timetable=CronTriggerTimetable", "are both",
		"Use CronDataIntervalTimetable", "interval=1 day",
	},
	{
		"empty-interval", "schedule=@once&template={{ data_interval_end }}&template={{ dag_run.data_interval_start }}",
		"no length", "", "schedule=@daily",
	},
	{"removed-variable", "template={{ execution_date }}", "after the upgrade", "Replace it", ""},
	{
		"removed-variable", "airflow=3.1&template={{ next_ds }}{{ prev_ds }}", "logical_date.subtract(days=1) | ds",
		"Replace them, and keep the dates", "",
	},
	{"removed-variable", "schedule=0 10 * * 1-5&template={{ prev_ds }}", "No simple expression", "", ""},
	{
		"logical-date-taken", manualTrigger + "2024-01-10T10:00", "due on Thu 11 Jan, 10:00 UTC", "Make the manual run",
		"event1.logical_date=2024-01-10T10:01",
	},
	{
		"logical-date-taken",
		"airflow=3.1&event1.do=edit&event1.at=2024-01-12T12:00&" +
			"event1.set.schedule=CronDataIntervalTimetable('0 10 * * *', timezone='UTC')",
		"After the edit",
		"",
		"event1.set.schedule=0 11 * * *",
	},
	{
		"manual-interval", manualTrigger + "2024-01-05T10:00", "covers Thu 4 Jan, 10:00 UTC to Fri 5 Jan, 10:00 UTC",
		"", "event1.logical_date=",
	},
	{
		"manual-interval", newYork + manualTrigger + "2024-03-10T03:30&schedule=0 2 * * *", "no length", "",
		"timetable=CronTriggerTimetable",
	},
	{
		"manual-interval", newYork + manualTrigger + "2024-11-03T05:30Z&schedule=0 1 * * *", "not over", "",
		"event1.logical_date=",
	},
	{
		"day-or-weekday", "schedule=0 9 1-7 * 1", "Mon 15 Jan, 09:00 UTC matches only the weekday", "Use 0 9 * * 1#1",
		"schedule=0 9 1-7 * *",
	},
	{
		"day-or-weekday", "schedule=0 9 13 * FRI", "Sat 13 Jan, 09:00 UTC matches only the day", "",
		"schedule=0 9 * * FRI",
	},
	{
		"delta-drift", "schedule=timedelta(days=1)&start_date=2024-01-01T05:00&catchup=false", "1970", "Use 0 5 * * *",
		"catchup=true",
	},
	{
		"delta-drift", "airflow=3.1&schedule=timedelta(hours=6)&from=2024-01-10T13:07", "unpaused",
		"Use 0 0,6,12,18 * * *", "catchup=true",
	},
	{
		"delta-drift", "schedule=relativedelta(months=1)&start_date=2024-01-31", "Fri 29 Mar", "Use 0 0 L * *",
		"start_date=2024-01-28",
	},
	{
		"delta-drift", "schedule=timedelta(weeks=1)&start_date=2023-12-04&catchup=false", "weekday", "Use 0 0 * * 1",
		"start_date=2023-12-07",
	},
	{
		"task-dates", "tasks=a >> b&task.a.end_date=2024-01-09", "so b never starts", "Remove the task's end_date",
		"tasks=b >> a",
	},
	{
		"task-dates", "tasks=a >> b&task.a.start_date=2024-01-10", "start_date of a", "Remove the task's start_date",
		"catchup=false&from=2024-01-15",
	},
	{
		"deadlock", blockedByFailure + cleared, "load of 01-09 waits for load of 01-08", "Raise max_active_runs to 2",
		"event1.do=mark_success&event1.task_id=load",
	},
	{
		"deadlock", blockedByFailure + cleared + "airflow=3.1&catchup=true", "max_active_runs is 1",
		"Raise max_active_runs to 2", "max_active_runs=16",
	},
	{
		"delta-drift", "schedule=timedelta(days=3)&start_date=2023-12-01T05:00&catchup=false", "1970",
		"Set start_date to Tue 9 Jan, 05:00", "catchup=true",
	},
	{
		"scheduler-stalls",
		manualTrigger + "2024-01-12T10:00&airflow=3.4&catchup=true&timetable=CronDataIntervalTimetable",
		"no scheduled run follows", "Make the manual run", "event1.logical_date=2024-01-12T11:00",
	},
	{
		"scheduler-stalls", "schedule=@hourly&catchup=false&timezone=Australia/Lord_Howe&from=2024-04-06T22:00",
		"raises an exception", "", "catchup=true",
	},
}

func TestFindingsWithFixesAndNegativeCases(t *testing.T) {
	for _, row := range findingCases {
		sim, zones := simulateLink(t, row.keys)
		f := findByID(findAll(sim, zones), row.id, "my_dag")
		if f == nil {
			t.Errorf("%s: no %s", row.keys, row.id)
			continue
		}
		label := ""
		if f.Fix != nil {
			label = english.FormatText(f.FixLabel)
		}
		if !strings.Contains(formatFinding(f), row.expectedText) || !strings.HasPrefix(label, row.fixLabel) ||
			(label == "") != (row.fixLabel == "") {
			t.Errorf("%s: %s [%s]", row.keys, formatFinding(f), label)
		}
		if row.negativeKeys != "" {
			if f := findByID(findAll(simulateLink(t, row.keys+"&"+row.negativeKeys)), row.id, "my_dag"); f != nil {
				t.Errorf("%s, with %s: %s", row.keys, row.negativeKeys, formatFinding(f))
			}
		}
	}
}

func TestValidScenariosHaveNoFindings(t *testing.T) {
	for _, keys := range []string{
		"", seoul, newYork, "airflow=3.1&catchup=true", "airflow=3.1&start_date=&schedule=@daily",
		"schedule=None", "schedule=@once", "airflow=3.1&schedule=@once",
		"schedule=timedelta(hours=6)", "schedule=@monthly", "tasks=a >> b&default_args.depends_on_past=true",
		paused, blockedByFailure,
		"template={{ logical_date }} execution_date {% set next_ds = 1 %}{{ next_ds }}{{ params.prev_ds }}",
		"airflow=3.1&catchup=true&template={{ data_interval_end }}",
		newYork + "schedule=@hourly&start_date=2024-01-10&template={{ ts }}",
		"schedule=@continuous&max_active_runs=1&tasks=a",
	} {
		for _, f := range findAll(simulateLink(t, keys)) {
			t.Errorf("%s: %s", keys, formatFinding(f))
		}
	}
}

func TestFindingsAreSortedBySeverity(t *testing.T) {
	var ids []string
	keys := seoul + intervalTemplate + "airflow=3.1&schedule=0 5 * * *&template={{ ds }}"
	for _, f := range findAll(simulateLink(t, keys)) {
		ids = append(ids, f.ID)
	}
	if expected := []string{"empty-interval", "ds-not-local-date", "run-on-switch-on"}; !slices.Equal(ids, expected) {
		t.Error(ids)
	}
}

// renderTemplates returns the run_after and the rendered text of each template, for each run.
func renderTemplates(sim *scheduler.Simulation) (texts []string) {
	h := sim.DAGs[0]
	for _, run := range h.Runs.Window(0, h.Runs.Len()) {
		for _, source := range sim.Scenario.Templates {
			texts = append(
				texts, run.RunAfter.String()+" "+template.Compile(source).Render(template.NewContext(h, run)).Text,
			)
		}
	}
	return texts
}

func TestReplacingRemovedVariablesKeepsTheValuesOfAirflow2(t *testing.T) {
	const templates = "catchup=true&template=é😀 {{ execution_date }} {{ next_ds[:7] }} " +
		"{{ prev_ds_nodash }} {{ yesterday_ds_nodash }}&" +
		"template={{ next_execution_date.hour }} {{ prev_execution_date }} " +
		"{{ dag_run.execution_date }} {{ tomorrow_ds }}&"
	for _, keys := range []string{
		"", newYork + "until=2024-04-01", "schedule=@monthly", "schedule=timedelta(hours=6)",
	} {
		airflow2, _ := simulateLink(t, templates+keys)
		for _, release := range []string{"2.10", "3.1"} {
			sim, _ := simulateLink(t, templates+keys+"&airflow="+release)
			f := findByID(findAll(sim, nil), "removed-variable", "my_dag")
			if f.Fix == nil {
				t.Errorf("%s in %s: no fix: %s", keys, release, formatFinding(f))
				continue
			}
			f.Fix.Until = airflow2.Scenario.Until
			actual, expected := renderTemplates(simulateScenario(t, f.Fix)), renderTemplates(airflow2)
			if !slices.Equal(actual, expected) {
				t.Errorf("%s in %s:\n%q\n%q", keys, release, actual[0], expected[0])
			}
		}
	}
}

func TestUnpauseFixPreservesLaterRuns(t *testing.T) {
	for _, keys := range []string{
		"", "from=2024-01-10T10:00", paused,
		paused + "schedule=*/5 * * * *&from=2024-01-10T12:01&event2.at=2024-01-15T12:02",
		seoul + "schedule=timedelta(hours=6)&from=2024-01-10T12:30", "start_date=days_ago(3)",
		"timetable=CronTriggerTimetable&interval=2h",
	} {
		for _, release := range scenario.ListReleaseNames() {
			sim, _ := simulateLink(t, "catchup=false&airflow="+release+"&"+keys)
			f := findByID(findAll(sim, nil), "run-on-switch-on", "my_dag")
			if f == nil || f.Fix == nil {
				t.Errorf("%s in %s: no fix", keys, release)
				continue
			}
			listIntervals := func(h *scheduler.History, includeUnpause bool) (all []string) {
				for _, run := range h.Runs.Window(0, h.Runs.Len()) {
					if includeUnpause || !isDeployOrUnpause(h, run.StartedAt) {
						all = append(all, run.Interval.Start.String()+run.Interval.End.String())
					}
				}
				return all
			}
			actual := listIntervals(simulateScenario(t, f.Fix).DAGs[0], true)
			expected := listIntervals(sim.DAGs[0], false)
			if !slices.Equal(actual, expected) {
				t.Errorf(
					"%s in %s: %d runs from %s, not %d from %s", keys, release, len(actual), actual[0], len(expected),
					expected[0],
				)
			}
		}
	}
}

func TestLocalDateFixPreservesSurroundingText(t *testing.T) {
	keys := seoul + "schedule=0 5 * * *&template=ds/{{ds}}/{{ macros.ds_add(ds, 1) }}/{{ run_id }}"
	f := findAll(simulateLink(t, keys))[0]
	const local = "logical_date.in_timezone('Asia/Seoul') | ds"
	expected := "ds/{{" + local + "}}/{{ macros.ds_add((" + local + "), 1) }}/{{ run_id }}"
	if f.Fix.Templates[0] != expected {
		t.Error(f.Fix.Templates[0])
	}
}

func TestIncrementalSearchMatchesFindAndCanBeCancelled(t *testing.T) {
	sim, _ := simulateLink(t, newYork+"schedule=30 2 * * *&start_date=2020-01-01")
	var actual []*Finding
	compute := func(yield job.YieldFunc) { actual = Find(yield, sim, nil) }
	search, steps := job.New(compute), 0
	for ; !search.Step(iterationsPerYield); steps++ {
	}
	if expected := findAll(sim, nil); steps < 10 || len(actual) != len(expected) || actual[0].Fix == nil {
		t.Error(steps, len(actual), len(expected))
	}
	for stopAt := range steps {
		search = job.New(compute)
		search.Step(stopAt * iterationsPerYield)
		search.Cancel()
		if !search.Step(1) {
			t.Fatal("the search continues after Cancel at step", stopAt)
		}
	}
}

func BenchmarkFind(b *testing.B) {
	for name, keys := range map[string]string{
		"daily":    seoul + "schedule=0 5 * * *&catchup=false",
		"minutely": newYork + "schedule=* * * * *&start_date=2014-01-01",
		"running": newYork + "schedule=* * * * *&start_date=2014-01-01&already_running=true&" +
			"tasks=a&template={{ ds }}{{ next_ds }}",
		"new": newYork + "schedule=* * * * *&start_date=2024-01-10T11:59&tasks=a&template={{ ds }}{{ next_ds }}",
		"tasks": newYork + "schedule=@hourly&start_date=2023-12-01&tasks=a >> [b, c, d] >> e&" +
			"template={{ execution_date }}{{ ds }}",
	} {
		sim, _ := simulateLink(b, keys)
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				findAll(sim, nil)
			}
		})
	}
}
