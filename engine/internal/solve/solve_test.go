package solve

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/dagtime/dagtime/engine/internal/input"
	"github.com/dagtime/dagtime/engine/internal/link"
	"github.com/dagtime/dagtime/engine/internal/scheduler"
	"github.com/dagtime/dagtime/engine/internal/template"
	"github.com/dagtime/dagtime/engine/internal/trial"
	"github.com/dagtime/dagtime/engine/internal/tz"
	"github.com/dagtime/dagtime/engine/scenario"
)

// These tests parse the code of each proposal, simulate it independently, and check the result with package time.

var (
	zoneGenerator = rapid.SampledFrom(
		[]string{
			"UTC", "Asia/Tokyo", "America/New_York", "Europe/Berlin", "Asia/Kolkata", "Australia/Sydney",
			"America/Santiago",
		},
	)
	releaseGenerator = rapid.SampledFrom(scenario.ListReleaseNames())
	cronGenerator    = rapid.Custom(func(t *rapid.T) string {
		hours := rapid.SampledFrom([]string{"0", "1", "2", "5", "9", "23", "*/6", "*"}).Draw(t, "hours")
		days := rapid.SampledFrom([]string{"* * *", "* * *", "* * 1-5", "* * 0", "1 * *"}).Draw(t, "days")
		return rapid.SampledFrom([]string{"0", "30", "*/20"}).Draw(t, "minutes") + " " + hours + " " + days
	})
)

// drawDAGKeys returns the link keys of a random DAG, each with prefix.
func drawDAGKeys(t *rapid.T, prefix string) string {
	return fmt.Sprintf("&%[1]sschedule=%[2]s&%[1]stimezone=%[3]s&%[1]scatchup=%[4]t&%[1]sstart_date=2023-11-01",
		prefix, cronGenerator.Draw(t, "cron"), zoneGenerator.Draw(t, "zone"), rapid.Bool().Draw(t, "catchup"))
}

func drawDeploymentKeys(t *rapid.T) string {
	return "airflow=" + releaseGenerator.Draw(t, "airflow") + "&from=2024-01-10T07:07:07Z"
}

func simulateScenario(t *rapid.T, s *scenario.Scenario) *scheduler.Simulation {
	sim, fieldError := scheduler.Simulate(s)
	if fieldError != nil {
		t.Fatal(fieldError)
	}
	return sim
}

func simulateLink(t *rapid.T, fragment string) *scheduler.Simulation {
	pairs, _ := link.Split("#" + fragment)
	parsed := link.Parse(pairs, 0)
	if parsed.Scenario == nil {
		t.Fatal(fragment, parsed.Errors[0])
	}
	return simulateScenario(t, parsed.Scenario)
}

func solveLink(t *rapid.T, fragment string, keys map[string]string) []trial.Proposal {
	solver := &Solver{
		Simulation: simulateLink(t, fragment+"&until=2024-01-20T00:00Z"),
		Form:       trial.NewForm(keys, 0),
		Yield:      func() {},
	}
	proposals := solver.Solve()
	if len(proposals) == 0 {
		t.Fatal("no proposal:", solver.Form.Errors[0])
	}
	return proposals
}

func listRuns(history *scheduler.History) (runs []scheduler.DagRun) {
	for _, run := range history.Runs.Window(0, history.Runs.Len()) {
		runs = append(runs, *run)
	}
	return runs
}

func TestFirstRunProposalsMatchSimulation(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		deploymentKeys, name := drawDeploymentKeys(t), zoneGenerator.Draw(t, "local")
		frequency := rapid.SampledFrom([]string{hourly, daily, weekdays, weekly, monthly}).Draw(t, "every")
		first := time.Date(
			2024, time.Month(rapid.IntRange(2, 12).Draw(t, "month")), rapid.IntRange(1, 26).Draw(t, "day"),
			rapid.IntRange(4, 22).Draw(t, "hour"), 15*rapid.IntRange(0, 3).Draw(t, "minute"), 0, 0,
			tz.Load(name).ToTime(0).Location(),
		)
		for first.Weekday()%6 == 0 {
			first = first.AddDate(0, 0, 1)
		}
		proposals := solveLink(t, deploymentKeys+drawDAGKeys(t, ""), map[string]string{
			"view.first.at": first.Format(time.DateTime), "view.zone": name, "view.first.every": frequency,
		})
		if proposals[len(proposals)-1].Verdict != trial.VerdictPassed {
			t.Fatal("no proposal is exact")
		}
		for _, p := range proposals {
			until := first.AddDate(1, 0, 0).UTC().Format(time.RFC3339)
			fragment := deploymentKeys + "&until=" + until + "&" + strings.ReplaceAll(p.Code, "\n", "&")
			runs := listRuns(simulateLink(t, fragment).DAGs[0])
			if runs[0].StartedAt != tz.InstantOf(first) {
				t.Fatalf("%s first runs at %s", p.Code, runs[0].StartedAt)
			}
			expected, exact := first, true
			for _, run := range runs {
				exact = exact && run.StartedAt == tz.InstantOf(expected)
				friday := expected.Weekday() == time.Friday
				expected = map[string]time.Time{
					hourly:   expected.Add(time.Hour),
					daily:    expected.AddDate(0, 0, 1),
					weekly:   expected.AddDate(0, 0, 7),
					monthly:  expected.AddDate(0, 1, 0),
					weekdays: expected.AddDate(0, 0, map[bool]int{false: 1, true: 3}[friday]),
				}[frequency]
			}
			if exact != (p.Verdict == trial.VerdictPassed) {
				t.Fatalf("%s has the verdict %s", p.Code, p.Verdict)
			}
		}
	})
}

func TestDateProposalsRenderExpectedDate(t *testing.T) {
	formats := map[string]func(time.Time) string{
		"same_day":             func(d time.Time) string { return d.Format(time.DateOnly) },
		"day_before":           func(d time.Time) string { return d.AddDate(0, 0, -1).Format(time.DateOnly) },
		"previous_month":       func(d time.Time) string { return d.AddDate(0, 0, -d.Day()).Format("2006-01") },
		"previous_month_start": func(d time.Time) string { return d.AddDate(0, 0, -d.Day()).Format("2006-01") + "-01" },
		"previous_month_end":   func(d time.Time) string { return d.AddDate(0, 0, -d.Day()).Format(time.DateOnly) },
	}
	rapid.Check(t, func(t *rapid.T) {
		fragment := drawDeploymentKeys(t) + drawDAGKeys(t, "")
		name := zoneGenerator.Draw(t, "local")
		ruleName := rapid.SampledFrom(listDateRules()).Draw(t, "rule").name
		proposals := solveLink(
			t, fragment, map[string]string{"view.ask": "date", "view.zone": name, "view.date.want": ruleName},
		)
		if proposals[len(proposals)-1].Verdict != trial.VerdictPassed {
			t.Fatal("no proposal is correct for manual runs")
		}
		triggerSeconds := rapid.Int64Range(1706000000, 1735000000).Draw(t, "trigger")/60*60 + 29
		trigger := time.Unix(triggerSeconds, 0).UTC().Format(time.RFC3339)
		history := simulateLink(t, fragment+"&until=2025-01-10T00:00Z&event1.do=trigger&event1.at="+trigger).DAGs[0]
		runs := listRuns(history)[trial.FindFirstFutureIndex(history):]
		for _, p := range proposals {
			compiled := template.Compile(p.Code)
			for i, run := range runs {
				if run.Type == scheduler.Manual && p.Verdict != trial.VerdictPassed ||
					run.Type != scheduler.Manual && i%(1+len(runs)/1000) != 0 {
					continue
				}
				year, month, day := tz.Load(name).ToTime(run.RunAfter).Date()
				expected := formats[ruleName](time.Date(year, month, day, 0, 0, 0, 0, time.UTC))
				if actual := compiled.Render(template.NewContext(history, &run)).Text; actual != expected {
					t.Fatalf("%s renders %q at %s, expected %s", p.Code, actual, run.RunAfter, expected)
				}
			}
		}
	})
}

func TestBackfillReprocessesOnlyRequestedDays(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		fragment, zone := drawDeploymentKeys(t)+drawDAGKeys(t, ""), tz.Load(zoneGenerator.Draw(t, "local"))
		first := time.Date(2024, 1, rapid.IntRange(-20, 18).Draw(t, "day"), 0, 0, 0, 0, zone.ToTime(0).Location())
		last := first.AddDate(0, 0, rapid.IntRange(0, 8).Draw(t, "more"))
		proposals := solveLink(t, fragment, map[string]string{
			"view.ask":       "redo",
			"view.zone":      zone.Name(),
			"view.redo.from": first.Format(time.DateOnly),
			"view.redo.to":   last.Format(time.DateOnly),
			"view.redo.data": dataOfSameDay,
		})
		expected := map[tz.Instant]bool{}
		caughtUp := strings.Replace(fragment, "catchup=false", "catchup=true", 1) + "&until=2024-03-01T00:00Z"
		reference := simulateLink(t, caughtUp).DAGs[0]
		if len(reference.SchedulingErrors) > 0 {
			t.Skip("Airflow stalls, as on `30 * * * 1-5` in New York over the weekend of a DST transition")
		}
		for _, run := range listRuns(reference) {
			if run.RunAfter >= tz.InstantOf(first) && run.RunAfter < tz.InstantOf(last.AddDate(0, 0, 1)) {
				expected[run.LogicalDate] = true
			}
		}
		if (len(expected) == 0) != (len(proposals) == 1) {
			t.Fatalf("%d runs, %d proposals", len(expected), len(proposals))
		} else if len(expected) == 0 {
			return
		}
		var dates []string
		for word := range strings.FieldsSeq(proposals[1].Code) {
			if date, isTimestamp := strings.CutSuffix(word, "+00:00"); isTimestamp {
				dates = append(dates, date+"Z")
			}
		}
		reprocessKey := "reprocess_behavior=completed"
		if strings.Contains(proposals[1].Code, "--reset-dagruns") {
			reprocessKey = "reset_dagruns=true"
		}
		sim := simulateLink(
			t,
			fragment+"&until=2024-03-02T00:00Z&event1.do=backfill&event1.at=2024-03-01T03:03:03Z"+
				"&event1.start_date="+dates[0]+"&event1.end_date="+dates[1]+"&event1."+reprocessKey,
		)
		for _, run := range listRuns(sim.DAGs[0]) {
			if (run.StartedAt == sim.Scenario.Events[0].At) != expected[run.LogicalDate] {
				t.Fatalf("%s is wrong about %s", proposals[1].Code, run.LogicalDate)
			}
			delete(expected, run.LogicalDate)
		}
		if len(expected) > 0 || proposals[1].Verdict != trial.VerdictPassed {
			t.Fatalf("%s, with the verdict %s, omits %v", proposals[1].Code, proposals[1].Verdict, expected)
		}
	})
}

func TestSensorProposalsMatchUpstreamRuns(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		fragment := drawDeploymentKeys(t) + drawDAGKeys(t, "") + drawDAGKeys(t, "dag2.")
		proposals := solveLink(t, fragment, map[string]string{"view.ask": "wait"})
		sim := simulateLink(t, fragment+"&until=2025-01-10T07:07:07Z")
		downstreamRuns := listRuns(sim.DAGs[0])[trial.FindFirstFutureIndex(sim.DAGs[0]):]
		upstreamRuns := listRuns(sim.DAGs[1])
		text, negative := strings.CutPrefix(strings.TrimPrefix(proposals[0].Code, "execution_delta="), "-")
		length, _ := input.ParseDelta(strings.TrimSuffix(text, ","))
		if negative {
			length = length.Negate()
		}
		var function *template.Template
		if _, body, found := strings.Cut(proposals[len(proposals)-1].Code, ": "); found {
			function = template.Compile(
				"{{ " + strings.TrimSuffix(body, ",") + ".in_timezone('UTC').to_iso8601_string() }}",
			)
		}
		missed, latest := 0, 0
		for i, run := range downstreamRuns {
			for latest+1 < len(upstreamRuns) && upstreamRuns[latest+1].RunAfter <= run.RunAfter {
				latest++
			}
			expected := upstreamRuns[latest].LogicalDate
			if upstreamRuns[latest].RunAfter > run.RunAfter {
				continue
			}
			if run.LogicalDate-tz.Instant(length.Length) != expected {
				missed++
			}
			if function != nil && i%(1+len(downstreamRuns)/1000) == 0 &&
				function.Render(template.NewContext(sim.DAGs[0], &run)).Text != expected.String() {
				t.Fatalf("%s misses at %s", function.Source, run.RunAfter)
			}
		}
		for _, note := range proposals[0].Notes {
			if note.GetArg("total") != nil {
				missed -= note.GetArg("count").(int)
			}
		}
		if missed != 0 {
			t.Fatalf("the misses of %s are miscounted by %d", proposals[0].Code, missed)
		}
	})
}
