package findings

import (
	"slices"
	"strings"
	"testing"

	"github.com/dagtime/dagtime/engine/internal/scheduler"
)

// listScheduledDays returns the day of the month of each scheduled or backfilled run's logical date.
func listScheduledDays(sim *scheduler.Simulation) (days []int) {
	runs := sim.DAGs[0].Runs
	for _, run := range runs.Window(0, runs.Len()) {
		if run.Reason != scheduler.Triggered {
			days = append(days, run.LogicalDate.UTC().Day())
		}
	}
	slices.Sort(days)
	return days
}

func TestManualRunTrapsHaveVerifiedRemedies(t *testing.T) {
	const daily = "schedule=0 0 * * *&catchup=true&start_date=2024-01-01&from=2024-01-01T06:00&until=2024-01-07T06:00&"
	for _, row := range []struct {
		id, events, expectedText, recoveryEvent string
		expectedDays, recoveredDays             []int
	}{
		{
			"scheduler-stalls", "event1.do=trigger&event1.at=2024-01-02T12:00&event1.logical_date=2024-01-03",
			"catchup=False", "event4.do=edit&event4.at=2024-01-04T12:00&event4.set.catchup=false",
			[]int{1, 2}, []int{1, 2, 4, 5, 6, 7},
		},
		{
			"manual-run-skips-dates",
			"event1.do=pause&event1.at=2024-01-01T12:00&event2.do=trigger&event2.at=2024-01-05T12:00&" +
				"event2.logical_date=2024-01-02&event3.do=unpause&event3.at=2024-01-05T12:01",
			"3 logical dates, from Wed 3 Jan",
			"event4.do=backfill&event4.at=2024-01-06T12:00&event4.start_date=2024-01-03&event4.end_date=2024-01-05",
			[]int{1, 6, 7}, []int{1, 3, 4, 5, 6, 7},
		},
	} {
		keys := daily + row.events
		if f := findByID(findAll(simulateLink(t, keys+"&airflow=3.1")), row.id, "my_dag"); f != nil {
			t.Errorf("%s on 3.1: %s", row.id, formatFinding(f))
		}
		for _, release := range []string{"3.2", "3.3", "3.4"} {
			assertDays := func(subject string, sim *scheduler.Simulation, expected []int) {
				if actual := listScheduledDays(sim); !slices.Equal(actual, expected) {
					t.Errorf("%s on %s, %s: expected %v, actual %v", row.id, release, subject, expected, actual)
				}
			}
			sim, _ := simulateLink(t, keys+"&airflow="+release)
			assertDays("unchanged", sim, row.expectedDays)
			f := findByID(findAll(sim, nil), row.id, "my_dag")
			if f == nil || f.Fix == nil || f.Redundant {
				t.Fatalf("%s on %s: expected a visible finding with a fix, actual %+v", row.id, release, f)
			}
			if text := formatFinding(f); !strings.Contains(text, row.expectedText) {
				t.Errorf("%s on %s: %s", row.id, release, text)
			}
			assertDays("fixed", simulateScenario(t, f.Fix), []int{1, 2, 3, 4, 5, 6, 7})
			recovered, _ := simulateLink(t, keys+"&airflow="+release+"&"+row.recoveryEvent)
			assertDays("recovered", recovered, row.recoveredDays)
		}
	}
}

func TestContinuousStallIsFixedByAPastStartDate(t *testing.T) {
	const keys = "schedule=@continuous&max_active_runs=1&tasks=a&task.a.duration=1h&until=2024-01-11T12:00&"
	for _, release := range []string{"3.2", "3.3", "3.4"} {
		for _, startDate := range []string{"", "2024-01-10T18:00"} {
			sim, _ := simulateLink(t, keys+"airflow="+release+"&start_date="+startDate)
			f := findByID(findAll(sim, nil), "scheduler-stalls", "my_dag")
			if f == nil || f.Fix == nil || !strings.Contains(formatFinding(f), "stops after one run") {
				t.Fatalf("%s with start_date %q: actual %+v", release, startDate, f)
			}
			before, after := sim.DAGs[0].Runs.Len(), simulateScenario(t, f.Fix).DAGs[0].Runs.Len()
			if before != 1 || after < 20 {
				t.Errorf("%s with start_date %q: %d runs before the fix, %d after", release, startDate, before, after)
			}
		}
	}
}
