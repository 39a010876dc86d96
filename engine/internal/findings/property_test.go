package findings

import (
	"fmt"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/dagtime/dagtime/engine/internal/conformancetest"
	"github.com/dagtime/dagtime/engine/internal/job"
	"github.com/dagtime/dagtime/engine/internal/message"
	"github.com/dagtime/dagtime/engine/internal/scheduler"
	"github.com/dagtime/dagtime/engine/internal/trial"
	"github.com/dagtime/dagtime/engine/internal/tz"
	"github.com/dagtime/dagtime/engine/scenario"
)

func isFullyLocalized(sentence string) bool {
	return !strings.Contains(sentence, "findings.") && !strings.Contains(sentence, "why.") &&
		!strings.Contains(strings.ReplaceAll(sentence, "{{", ""), "{")
}

// checkFixes verifies that every fix can be simulated and removes its finding. It returns the findings.
func checkFixes(t interface{ Errorf(string, ...any) }, sim *scheduler.Simulation, zones []*tz.Zone) []*Finding {
	findings := findAll(sim, zones)
	for _, f := range findings {
		if !isFullyLocalized(formatFinding(f)) {
			t.Errorf("%s: %s", scenario.Encode(sim.Scenario), formatFinding(f))
		}
		if f.Fix == nil {
			continue
		}
		s, err := scenario.Decode(scenario.Encode(f.Fix))
		fieldError := message.AsFieldError(err)
		var fixed *scheduler.Simulation
		if fieldError == nil {
			fixed, fieldError = trial.Simulate(job.NoYield, s)
		}
		if fieldError != nil || findByID(findAll(fixed, zones), f.ID, f.DagID) != nil {
			t.Errorf("%s: the fix of %s fails: %v", scenario.Encode(sim.Scenario), f.ID, fieldError)
		}
	}
	return findings
}

// simulateRecordedCases simulates every stride-th scenario of each case file that matches pattern.
func simulateRecordedCases(t *testing.T, pattern string, stride int) (sims []*scheduler.Simulation) {
	for _, path := range conformancetest.ListFiles(t, pattern+".jsonl.gz") {
		cases := conformancetest.Load(t, path)
		for i := 0; i < len(cases); i += stride {
			s, err := scenario.Decode(cases[i].Scenario)
			if err == nil {
				sims = append(sims, simulateScenario(t, s))
			}
		}
	}
	if len(sims) == 0 {
		t.Fatal("no recorded cases:", pattern)
	}
	return sims
}

func TestEveryFixOfARecordedScenarioRemovesItsFinding(t *testing.T) {
	raised, fixed := map[string]int{}, map[string]int{}
	for pattern, stride := range map[string]int{"runs-*": 3, "reports-*": 1, "tasks-*": 3, "backfill-*": 3} {
		for _, sim := range simulateRecordedCases(t, pattern, stride) {
			for _, f := range checkFixes(t, sim, nil) {
				raised[f.ID]++
				if f.Fix != nil {
					fixed[f.ID]++
				}
			}
		}
	}
	t.Log("raised", raised, "fixed", fixed)
}

func TestEveryFixOfARandomScenarioRemovesItsFinding(t *testing.T) {
	rapid.Check(t, func(r *rapid.T) {
		drawChoice := func(choices ...string) string { return rapid.SampledFrom(choices).Draw(r, "choice") }
		drawDate := func(from, to int) string {
			day := tz.Date(2024, 3, 1) + tz.Wall(rapid.IntRange(from*48, to*48).Draw(r, "half hours"))*30*tz.Minute
			return day.String()
		}
		cron := fmt.Sprint(
			drawChoice("0", "30", "*/20"), " ", drawChoice("0", "1", "2", "5", "19", "23", "1-3", "*"), " ",
			drawChoice("*", "*", "1-7", "31"), " * ", drawChoice("*", "*", "0"),
		)
		schedule := drawChoice(
			cron, cron, "timedelta(days=1)", "timedelta(hours=7)", "relativedelta(months=1)", "@once",
		)
		keys := []string{
			"airflow=" + drawChoice("2.10", "3.1", "3.4"),
			"schedule=" + schedule,
			"from=" + drawDate(0, 9),
			"catchup=" + drawChoice("", "true", "false"),
			"start_date=" + drawChoice(drawDate(-40, 12), drawDate(-3, 3), "days_ago(2)"),
			"end_date=" + drawChoice("", "", drawDate(12, 60)),
			"timezone=" + drawChoice("", "Asia/Seoul", "America/New_York", "Europe/London", "Australia/Lord_Howe"),
			"zones=" + drawChoice("", "Asia/Kolkata"),
			drawChoice("", "template={{ ds }}", intervalTemplate, "template={{ next_ds }} {{ prev_ds }}"),
			drawChoice("", "", "tasks=a >> b&max_active_runs=1"),
			"until=" + drawDate(15, 16),
			drawChoice(
				"", "event1.do=pause&event1.at="+drawDate(9, 11)+"&event2.do=unpause&event2.at="+drawDate(11, 15),
			),
			drawChoice("", "event3.do=trigger&event3.at="+drawDate(9, 11)+"&event3.logical_date="+drawDate(8, 12)),
			drawChoice("", "", "event4.do=edit&event4.at="+drawDate(9, 14)+"&event4.set.schedule=0 5 * * *"),
		}
		sim, zones := simulateLink(t, strings.Join(keys, "&"))
		checkFixes(r, sim, zones)
	})
}
