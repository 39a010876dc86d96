package scheduler

import (
	"context"
	"fmt"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/dagtime/dagtime/engine/internal/message"
	"github.com/dagtime/dagtime/engine/scenario"
)

// drawContendedLink draws DAGs that compete for slots across a DST transition. Most draws keep each key's default.
func drawContendedLink(t *rapid.T) string {
	pick := func(options ...string) string { return rapid.SampledFrom(options).Draw(t, "option") }
	keys := "airflow=" + pick(scenario.ListReleaseNames()...) + "&from=2024-03-08 03:10&until=2024-03-13" +
		"&pools=db:" + pick("128", "1", "3") + "&parallelism=" + pick("32", "32", "1", "3")
	for _, prefix := range []string{"&", "&dag2.", "&dag3."}[:rapid.IntRange(1, 3).Draw(t, "DAGs")] {
		dagKeys := "&schedule=" + pick("@hourly", "*/25 * * * *", "0,5 2,9 * * *", "timedelta(minutes=50)") +
			"&timezone=" + pick("UTC", "America/New_York") + "&start_date=" + pick("2024-03-01", "2024-03-09") +
			"&catchup=" + pick("false", "true") + "&already_running=" + pick("false", "true") +
			"&max_active_runs=" + pick("16", "1", "2") + "&tasks=" + pick("a >> b", "[a, b]", "a >> [b, c]") + "&" +
			pick("end_date=", "end_date=2024-03-11", "max_active_tasks=1", "dagrun_timeout=40m",
				"max_consecutive_failed_dag_runs=1")
		for _, task := range []string{"&task.a.", "&task.b."} {
			dagKeys += task + "duration=" + pick("1m", "0", "10m", "35m", "3h") + task + "retries=" + pick("0", "2") +
				task + "pool=" + pick("", "db") + task + pick("fails=", "fails=", "fails=always", "pool_slots=2",
				"depends_on_past=true", "wait_for_downstream=true", "max_active_tis_per_dag=1", "mapped_count=5",
				"priority_weight=9", "trigger_rule=one_failed", "start_date=2024-03-10", "end_date=2024-03-10",
				"operator=LatestOnlyOperator()", "operator=TimeDeltaSensor(delta=timedelta(hours=9))",
				"operator=TimeDeltaSensor(delta=timedelta(hours=9), timeout=900, poke_interval=600)",
				"operator=BaseSensorOperator(poke_interval=1200)",
				"operator=TimeDeltaSensor(delta=timedelta(hours=9), mode='reschedule')")
		}
		keys += strings.ReplaceAll(dagKeys, "&", prefix)
	}
	return keys + pick("", "", "&event1.at=2024-03-11&event1.do=pause",
		"&event1.at=2024-03-09&event1.do=edit&event1.set.tasks=x >> y >> z")
}

func TestForecastAcceptsLimitThatHolds(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		keys := drawContendedLink(t)
		s := parseScenario(t, keys)
		finished, sim := simulateLink(t, keys), New(s)
		for sim.isWarmingUp() {
			sim.Step(1)
		}
		for _, limit := range []sizeLimit{
			newInstanceLimit(finished.taskInstanceCount), newListedRunLimit(len(finished.runs)),
			newResultRunLimit(finished.RunCount()),
		} {
			f := newForecast(sim)
			if !f.boundSaturation(limit) {
				return
			}
			for i, d := range finished.dags {
				minCount, actual := f.estimateMinRuns(sim.dags[i]), d.store.countRuns()-d.pastRunCount
				if minCount > actual {
					t.Fatalf("%s\n%s: the lower bound is %d, but %s has %d runs", keys, limit.messageID, minCount, d.ID,
						actual)
				}
			}
		}
	})
}

// newHourlyScenario returns dagCount copies of an hourly DAG with the link keys dagKeys.
func newHourlyScenario(t fatalReporter, dagCount int, dagKeys string) *scenario.Scenario {
	s := parseScenario(t, "schedule=@hourly&timezone=America/New_York&start_date=2024-01-01&from=2024-01-01&"+dagKeys)
	for i := 1; i < dagCount; i++ {
		s.DAGs = append(s.DAGs, s.DAGs[0])
		s.DAGs[i].ID = fmt.Sprint("d", i)
	}
	return s
}

func TestExcessIsRejectedAfterSmallFractionOfLimit(t *testing.T) {
	const chain, year = "tasks=a >> b >> c >> d >> e >> f >> g >> h", "&until=2025-01-01"
	const instances, runs = "scheduler.too_many_task_instances", "scheduler.too_many_runs"
	for _, row := range []struct {
		dagCount, maxResultRuns int
		keys, expected          string
	}{
		{100, 0, chain + "&catchup=false&until=2024-02-10", instances},
		{100, 0, chain + "&catchup=true&already_running=true" + year, instances},
		{1000, 0, chain + "&catchup=false" + year, instances},
		{100, 0, chain + "&task.a.fails=always&task.a.retries=1" + year, instances},
		{100, 0, chain + "&task.a.depends_on_past=true&event1.do=pause&event1.at=2024-01-02" + year, instances},
		{100, 0, chain + "&task.a.operator=BaseSensorOperator()" + year, instances},
		{1, 0, "tasks=a&task.a.mapped_count=70" + year, instances},
		{100, 0, "tasks=a" + year, runs},
		{100, 100_000, "tasks=a" + year, "engine.too_many_runs"},
	} {
		sim := New(newHourlyScenario(t, row.dagCount, row.keys))
		err := sim.RunToEnd(context.Background(), row.maxResultRuns)
		if err == nil || message.AsFieldError(err).Message.ID != row.expected {
			t.Errorf("%d DAGs of %s: error %v, expected %s", row.dagCount, row.keys, err, row.expected)
		}
		if sim.taskInstanceCount > MaxTaskInstances/10 || len(sim.runs) > MaxListedRuns/10 {
			t.Errorf("%d DAGs of %s: %d runs were simulated", row.dagCount, row.keys, len(sim.runs))
		}
	}
}
