package scheduler

import (
	"fmt"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/dagtime/dagtime/engine/internal/tz"
	"github.com/dagtime/dagtime/engine/scenario"
)

// drawTaskLink draws an hourly DAG with tasks, a consumer of its asset, and events in any combination.
func drawTaskLink(t *rapid.T) string {
	pick := func(options ...string) string { return rapid.SampledFrom(options).Draw(t, "option") }
	hour := func() string { return fmt.Sprintf("2024-01-01 %02d:00", rapid.IntRange(0, 9).Draw(t, "hour")) }
	release := pick("2.10", "3.1", "3.4")
	keys := "airflow=" + release +
		"&schedule=@hourly&start_date=2024-01-01 01:00&from=2024-01-01 03:10&until=2024-01-01 12:00" +
		"&catchup=" + pick("true", "false") + "&pools=db:2&parallelism=" + pick("1", "3", "32") +
		"&max_active_runs=" + pick("1", "2", "16") + "&max_active_tasks=" + pick("1", "16") + "&dagrun_timeout=" +
		pick("", "", "40m") +
		"&tasks=" + pick("a >> b >> c", "a >> [b, c]", "[a, b] >> c") +
		"&task.a.outlets=x&dag2.schedule=[Asset('x')]&dag2.start_date=2024-01-01&dag2.tasks=z&dag2.task.z.pool=db"
	for _, task := range []string{"a", "b", "c"} {
		keys += strings.ReplaceAll("&T.duration="+pick("0", "5m", "35m")+"&T.pool="+pick("", "db")+"&T.fails="+pick("",
			"", hour(), hour()+" x1")+"&T."+pick("retries=1", "depends_on_past=true", "wait_for_downstream=true",
			"pool_slots=2", "max_active_tis_per_dag=1", "trigger_rule=one_failed", "trigger_rule=all_done",
			"priority_weight=5")+"&T."+pick("mapped_count=", "mapped_count=", "mapped_count=0", "mapped_count=2",
			"operator=EmptyOperator()", "operator=LatestOnlyOperator()"), "&T.", "&task."+task+".")
	}
	flags := "reprocess_behavior=" + pick("failed", "completed")
	if release == "2.10" {
		flags = pick("reset_dagruns=true", "rerun_failed_tasks=true", "run_backwards=true")
	}
	for i := range rapid.IntRange(0, 6).Draw(t, "events") {
		instance := "&E.logical_date=" + hour() + "&E.task_id=a"
		action := pick("pause", "unpause", "trigger", "trigger&E.logical_date="+hour(), "clear&E.logical_date="+hour(),
			"clear"+instance, "mark_success"+instance, "mark_failed"+instance,
			"edit&E.set.tasks="+pick("a", "a >> d", "c >> b >> a"),
			"backfill&E.start_date="+pick("2024-01-01", "2024-01-01 02:00")+"&E.end_date=2024-01-01 06:00&E."+flags)
		eventTime := fmt.Sprintf("2024-01-01 %02d:%d0", rapid.IntRange(4, 8).Draw(t, "hour"),
			rapid.IntRange(0, 5).Draw(t, "minute"))
		keys += strings.ReplaceAll("&E.at="+eventTime+"&E.do="+action, "&E.", fmt.Sprintf("&event%d.", i+1))
	}
	return keys
}

// The loop maintains counters instead of visiting every instance. They must match the instances.
func TestCountersMatchInstancesAndPoolLimits(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		keys := drawTaskLink(t)
		sim := New(parseScenario(t, keys))
		for steps := 0; !sim.Step(1); steps++ {
			used := map[*Pool]int{}
			for _, d := range sim.dags {
				for _, run := range d.store.listed {
					if violation := checkCounters(run, used); violation != "" || steps > 50_000 {
						t.Fatalf("%s\nstep %d, at %v, run %v: %s", keys, steps, sim.instant, run.LogicalDate, violation)
					}
				}
			}
			for _, pool := range sim.Pools {
				if pool.usedSlots != used[pool] || pool.usedSlots > pool.Slots {
					t.Fatalf("%s\nat %v %s counts %d of %d slots, and %d are taken", keys, sim.instant, pool.Name,
						pool.usedSlots, pool.Slots, used[pool])
				}
			}
		}
		if sim.Err() != nil {
			t.Fatalf("%s: %v", keys, sim.Err())
		}
	})
}

func checkCounters(run *DagRun, used map[*Pool]int) string {
	unfinished := 0
	for i := range run.Tasks {
		ti := &run.Tasks[i]
		if ti.State.holdsSlot() {
			used[ti.Node.pool] += ti.Node.PoolSlots
		}
		if node := run.Version.Graph.Nodes[i]; node != nil && ti.State.IsUnfinished() {
			unfinished++
			expected := run.countUpstreamStates(node, tz.MaxInstant)
			if expected != ti.upstream {
				return "wrong tally of " + node.ID
			}
		}
	}
	if unfinished != int(run.unfinishedCount) {
		return "wrong count of unfinished instances"
	}
	return ""
}

// newLayeredScenario returns a graph of the given width, in which every task has two upstream tasks in the previous
// layer.
func newLayeredScenario(b fatalReporter, tasks, width, runs int) *scenario.Scenario {
	s := parseScenario(b, "schedule=@daily&start_date=2000-01-01&catchup=true&from=2000-01-01&until=2000-01-01")
	s.From += tz.Instant(runs/2) * tz.Day
	s.Until += tz.Instant(runs)*tz.Day + 20*tz.Hour
	for i := range tasks {
		task := scenario.NewTask(fmt.Sprint("t", i))
		task.Duration += i * 7 % 23
		if layer := i - i%width - width; layer >= 0 {
			task.Upstream = []string{fmt.Sprint("t", layer+i%width), fmt.Sprint("t", layer+(i+1)%width)}
		}
		s.DAGs[0].Tasks = append(s.DAGs[0].Tasks, task)
	}
	return s
}

func BenchmarkTasks(b *testing.B) {
	for _, size := range [][3]int{{100, 1, 365}, {100, 10, 365}, {100, 100, 365}, {100, 10, 3650}, {2000, 500, 240}} {
		s := newLayeredScenario(b, size[0], size[1], size[2])
		b.Run(fmt.Sprintf("%d tasks, %d wide, %d runs", size[0], size[1], size[2]), func(b *testing.B) {
			for b.Loop() {
				if _, err := Simulate(s); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
