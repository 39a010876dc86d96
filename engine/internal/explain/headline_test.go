package explain

import (
	"slices"
	"strings"
	"testing"

	"github.com/dagtime/dagtime/engine/internal/job"
	"github.com/dagtime/dagtime/engine/internal/link"
	"github.com/dagtime/dagtime/engine/internal/message"
	"github.com/dagtime/dagtime/engine/internal/message/catalogues"
	"github.com/dagtime/dagtime/engine/internal/scheduler"
)

// simulateLink simulates a daily DAG in Seoul, with keys overriding its settings.
func simulateLink(t *testing.T, keys string) *scheduler.Simulation {
	t.Helper()
	pairs, _ := link.Split("?schedule=0 5 * * *&start_date=2023-08-01&timezone=Asia/Seoul&from=2023-08-04T10:00#" +
		keys)
	result := link.Parse(pairs, 0)
	if result.Scenario == nil {
		t.Fatalf("%s: %v", keys, result.Errors[0])
	}
	if result.UntilAbsent {
		result.Scenario.Until = scheduler.ComputeHorizon(result.Scenario)
	}
	sim, err := scheduler.Simulate(result.Scenario)
	if err != nil {
		t.Fatalf("%s: %v", keys, err)
	}
	return sim
}

// formatEnglish joins messages into one English text.
func formatEnglish(messages ...message.Message) string {
	var sentences []string
	english := catalogues.Load("en")
	for _, m := range messages {
		sentences = append(sentences, english.FormatText(m))
	}
	return strings.Join(sentences, " ")
}

// formatHeadline returns the headline and the release diff of the link with keys, in English.
func formatHeadline(t *testing.T, keys string) string {
	t.Helper()
	sim := simulateLink(t, keys)
	h, diff := NewHeadline(sim, sim.DAGs[0]), ComputeReleaseDiff(job.NoYield, sim)
	line := []message.Message{diff.Describe(sim.DAGs[0])}
	return formatEnglish(slices.Concat(h.Answer, h.Reasons, h.Warnings, h.Caveats.ListAll(), line)...)
}

func TestHeadlineOfEachSituation(t *testing.T) {
	for _, row := range [][2]string{
		{"catchup=true",
			"3 runs start at once on Fri 4 Aug, 10:00 Seoul. The first on-time run is Sat 5 Aug, 05:00 Seoul, and " +
				"its {{ ds }} is 2023-08-03."},
		{"catchup=true", "On Airflow 3.1, 4 runs are due at once, and the on-time run's ds is 2023-08-04."},
		{"airflow=3.1", "On Airflow 2.10, 3 runs are due at once, and the on-time run's ds is 2023-08-03."},
		{"catchup=false",
			"1 run starts at once on Fri 4 Aug, 10:00 Seoul, with ds 2023-08-02, although catchup is off."},
		{"from=2023-08-04T05:00",
			"2 runs start at once on Fri 4 Aug, 05:00 Seoul. The first on-time run is Fri 4 Aug, 05:00 Seoul, " +
				"exactly when"},
		{"start_date=2024-01-01",
			"The first run is Tue 2 Jan 2024, 05:00 Seoul, and its {{ ds }} is 2023-12-31. Nothing is scheduled " +
				"before start_date, Mon 1 Jan 2024"},
		{"start_date=2024-01-01",
			"On Airflow 3.1, the first on-time run is Mon 1 Jan 2024, 05:00 Seoul, with ds 2023-12-31."},
		{"start_date=2024-01-01&until=2023-09-01",
			"planned for Tue 2 Jan 2024, 05:00 Seoul, after the simulation ends on Fri 1 Sep, 00:00 Seoul."},
		{"schedule=@once",
			"1 run starts at once on Fri 4 Aug, 10:00 Seoul, with ds 2023-07-31. The schedule has no more runs."},
		{"schedule=@once&start_date=2023-09-01",
			"The only run is Fri 1 Sep, 00:00 Seoul, and its {{ ds }} is 2023-08-31."},
		{"schedule=None", "runs only when it is triggered. Airflow 3.1 starts no run either."},
		{"schedule=None&event1.do=trigger&event1.at=2023-08-05T12:00",
			"its {{ ds }} is 2023-08-05. On Airflow 3.1, that run has no logical date"},
		{"schedule=[Asset('a'), Asset('b')]", "when its assets have all been updated: a, b."},
		{"schedule=0 0 30 2 *", "Airflow finds no date that matches this cron."},
		{"schedule=@continuous&max_active_runs=1&tasks=a&start_date=2023-08-04T10:00",
			"Each run starts when the last one ends."},
		{"end_date=2023-08-01T01:00", "the first one would come after end_date."},
		{"end_date=2023-08-02T12:00",
			"2 runs start at once on Fri 4 Aug, 10:00 Seoul. No run follows, because of end_date."},
		{"event1.do=pause&event1.at=2023-08-04T10:00", "the DAG is paused from the start"},
		{"event1.do=pause&event1.at=2023-08-04T10:00&event2.do=unpause&event2.at=2023-08-06T10:00",
			"paused until Sun 6 Aug, 10:00 Seoul. 5 runs start at once on Sun 6 Aug"},
		{"event1.do=pause&event1.at=2023-08-04T11:00", "before the DAG is paused permanently on Fri 4 Aug, 11:00 Seoul."},
		{"schedule=@weekly&start_date=days_ago(1)", "No run starts: start_date moves on at every midnight in UTC"},
		{"start_date=days_ago(2)",
			"The cron is read in UTC, not in Asia/Seoul. Airflow takes a DAG's zone from its start_date, and days_ago"},
		{"airflow=3.1&start_date=None", "this DAG has none. Airflow 2.10 would reject this."},
		{"schedule=@hourly&timezone=Australia/Lord_Howe&start_date=2024-04-06T20:00&from=2024-04-06T20:00" +
			"&until=2024-04-08", "Airflow stalls on"},
		{"tasks=a&event1.do=clear&event1.at=2023-08-06&event1.logical_date=2023-08-03T05:00", "3 runs start at once"},
		{"tasks=a&event1.do=clear&event1.at=2023-08-06&event1.logical_date=2023-08-04T05:00",
			"on-time run is Sat 5 Aug, 05:00 Seoul"},
		{"tasks=a&max_active_runs=3&default_args.duration=2d&until=2023-08-04T11:00", "3 runs start at once"},
		{"tasks=a&max_active_runs=1", "3 runs are due at once on Fri 4 Aug, 10:00 Seoul, and take turns."},
		{"tasks=a&max_active_runs=1&default_args.duration=1d&until=2023-08-05T11:00",
			"More than 2 runs are due at once"},
		{"schedule=* * * * *&timezone=UTC&start_date=2013-08-04T10:00&from=2023-08-04T10:00:30",
			"5,258,880 runs start at once"},
	} {
		if actual := formatHeadline(t, row[0]); !strings.Contains(actual, row[1]) {
			t.Errorf("%s:\n got %s\nexpected %s", row[0], actual, row[1])
		}
	}
}
