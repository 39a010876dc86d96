package scheduler

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/dagtime/dagtime/engine/internal/conformancetest"
	"github.com/dagtime/dagtime/engine/internal/tz"
	"github.com/dagtime/dagtime/engine/scenario"
)

func visitRecordedTaskCases(t *testing.T, visit func(name string, sim *Simulation)) {
	for _, kind := range []string{"basictasks", "tasks", "backfill", "assets", "reports", "continuous"} {
		for _, c := range conformancetest.Load(t, kind+"-[0-9].jsonl.gz") {
			s, err := scenario.Decode(c.Scenario)
			if err != nil {
				continue // Some cases record an import error.
			}
			sim, _ := Simulate(s)
			visit(c.Name, sim)
		}
	}
}

// isStatusConsistent checks a DepStatus against the recorded states, independently of taskDeps.
func isStatusConsistent(snap *Snapshot, w DepStatus) bool {
	ti, instant := w.Instance, snap.At
	run, h, node := ti.run, ti.History(), snap.FindNode(ti)
	attempt, blockerState := run.AttemptAt(instant), TaskAbsent
	if w.Blocker != nil {
		blockerState = w.Blocker.StateAt(instant)
	}
	sumSlotHolders := func(getWeight func(*TaskInstance) int) (sum int) {
		for _, runs := range snap.sim.DAGs {
			for _, other := range runs.ListRunsWithTasks() {
				for i := range other.Tasks {
					if other.Tasks[i].StateAt(instant).holdsSlot() {
						sum += getWeight(&other.Tasks[i])
					}
				}
			}
		}
		return sum
	}
	count := func(counts func(*TaskInstance) bool) int {
		return sumSlotHolders(func(other *TaskInstance) int { return map[bool]int{true: 1}[counts(other)] })
	}
	switch w.Kind {
	case DAGPaused:
		return h.IsPausedAt(instant)
	case FutureLogicalDate:
		return run.LogicalDate > instant
	case MaxActiveRuns:
		running := 0
		for _, other := range h.store.listed {
			if other.AttemptAt(instant).State == RunRunning {
				running++
			}
		}
		return attempt.State == RunQueued && running >= w.Limit &&
			(w.Limit == 0 || w.BlockingRun.AttemptAt(instant).State == RunRunning)
	case BackfillJobEnded:
		return run.TypeAt(instant) == Backfill && !snap.sim.release.SchedulerRunsBackfills
	case BackfillBatch:
		return run.TypeAt(instant) == Backfill &&
			slices.ContainsFunc(run.dag.backfillJobs, func(p *backfillJob) bool {
				return p.startedAt <= instant && instant < p.endedAt
			})
	case RunEnded:
		return !attempt.IsActive()
	case UpstreamTask:
		return blockerState.IsUnfinished() && w.BlockingRun == run && slices.Contains(node.Upstream, w.Blocker.Node.ID)
	case TriggerRuleUnmet:
		return len(node.Parents) > 0 &&
			!slices.ContainsFunc(node.Parents, func(p *Node) bool {
				return run.TaskStateAt(p.Index, instant).IsUnfinished()
			})
	case DependsOnPast:
		return node.HasPastDependency() && !blockerState.isSuccessState() && w.Blocker.Node.ID == node.ID &&
			w.BlockingRun.LogicalDate < run.LogicalDate
	case WaitForDownstream:
		return node.WaitForDownstream && !blockerState.isSuccessState() &&
			slices.Contains(snap.FindNode(w.Blocker).Upstream, node.ID) &&
			w.BlockingRun.LogicalDate < run.LogicalDate
	case PreviousInstanceMissing:
		return node.HasPastDependency() && w.BlockingRun.TaskStateAt(node.Index, instant) == TaskAbsent
	case RetryDelay:
		return ti.StateAt(instant) == TaskUpForRetry && w.Until > instant
	case PoolMissing:
		return ti.NodeAt(instant).pool.Missing
	case PoolTooSmall:
		return max(ti.NodeAt(instant).PoolSlots, 1) > ti.NodeAt(instant).pool.Slots
	case PoolFull:
		used := sumSlotHolders(func(other *TaskInstance) int {
			if other.NodeAt(instant).pool != ti.NodeAt(instant).pool {
				return 0
			}
			return other.NodeAt(instant).PoolSlots
		})
		return blockerState.holdsSlot() && w.Blocker.NodeAt(instant).pool == ti.NodeAt(instant).pool &&
			used+ti.NodeAt(instant).PoolSlots > ti.NodeAt(instant).pool.Slots
	case Parallelism:
		return count(func(*TaskInstance) bool { return true }) >= snap.sim.parallelism() &&
			(w.Limit == 0 || blockerState.holdsSlot())
	case MaxActiveTasks:
		return count(func(other *TaskInstance) bool { return other.History() == h }) >= w.Limit &&
			(w.Limit == 0 || blockerState.holdsSlot())
	case MaxActiveTIsPerDAG:
		return count(func(other *TaskInstance) bool {
			return other.History() == h &&
				other.Node.ID == node.ID
		}) >= *node.MaxActiveTIsPerDAG
	case Starved:
		return blockerState.holdsSlot() && w.BlockingRun != run &&
			count(func(other *TaskInstance) bool { return other.run == w.BlockingRun }) >= w.Limit
	}
	return false
}

// startsWithoutEvent reports whether ti starts after snap.At and before the next event, in a DAG
// without dagrun_timeout.
func startsWithoutEvent(snap *Snapshot, ti *TaskInstance) bool {
	nextEventAt := tz.MaxInstant
	for _, event := range snap.sim.Scenario.Events {
		if event.At > snap.At {
			nextEventAt = min(nextEventAt, event.At)
		}
	}
	return ti.History().VersionAt(snap.At).timeout == 0 &&
		slices.ContainsFunc(ti.ListChanges(), func(c Change) bool {
			return c.At > snap.At && c.At < nextEventAt && c.To == TaskRunning
		})
}

// checkChain returns the violation in the chain of ti, or "". It counts each DepKind in kinds.
func checkChain(snap *Snapshot, ti *TaskInstance, blocked Chain, kinds map[DepKind]int) string {
	chain, state := snap.BuildChain(ti), ti.StateAt(snap.At)
	for i, status := range chain.Deps {
		kinds[status.Kind]++
		if !isStatusConsistent(snap, status) {
			return "has an untrue wait: " + string(status.Kind)
		}
		if i > 0 && chain.Deps[i-1].Blocker != status.Instance {
			return "has a broken chain"
		}
	}
	switch {
	case (state.IsUnfinished() && state != TaskRunning) != (chain.Deps != nil):
		return "has a chain or waits, but not both"
	case chain.Status != Progressing && startsWithoutEvent(snap, ti):
		return "starts although it is reported as stuck on " + string(chain.Root().Kind)
	case chain.Status == Deadlock && blocked.Status != Deadlock:
		return "is in a deadlock that Stuck misses"
	}
	return ""
}

func checkAllChains(t *testing.T, name string, sim *Simulation, kinds map[DepKind]int) {
	for _, instant := range sim.BuildReplay(func() {}).Instants {
		snap := sim.SnapshotAt(instant)
		for _, h := range sim.DAGs {
			blocked := snap.FindBlockedChain(h)
			for _, run := range h.ListRunsWithTasks() {
				for i := range run.Tasks {
					if violation := checkChain(snap, &run.Tasks[i], blocked, kinds); violation != "" {
						t.Errorf("%s at %s: %s of %s %s", name, instant, h.TaskIDs[i], run.LogicalDate, violation)
						return
					}
				}
			}
		}
	}
}

func TestDepStatusesMatchStatesInRecordedCases(t *testing.T) {
	kinds := map[DepKind]int{}
	visitRecordedTaskCases(t, func(name string, sim *Simulation) { checkAllChains(t, name, sim, kinds) })
	if len(kinds) < 14 {
		t.Errorf("the cases reach only %v", kinds)
	}
}

func TestDepStatusesMatchStatesUnderContention(t *testing.T) {
	random, kinds := rand.New(rand.NewPCG(1, 2)), map[DepKind]int{}
	pick := func(choices ...string) string { return choices[random.IntN(len(choices))] }
	for range 1500 {
		keys := "schedule=@hourly&start_date=2024-01-01&catchup=true&from=2024-01-01T03:10&until=2024-01-01T07:00" +
			"&pools=p:2" +
			"&airflow=" + pick("2.10", "3.1", "3.4") + "&tasks=" +
			pick("a >> b >> c", "[a, b] >> c", "a >> [b, c]", "a; b; c") +
			"&max_active_runs=" + pick("1", "2", "") + "&max_active_tasks=" + pick("1", "2", "") + "&parallelism=" +
			pick("1", "2", "", "")
		for _, task := range []string{"a", "b", "c"} {
			for range 3 {
				setting := "&task." + task + "." +
					pick("depends_on_past=true", "wait_for_downstream=true", "pool=p", "pool_slots=2", "duration=25m",
						"priority_weight=5", "retries=1", "fails=2024-01-01T01:00 x1", "max_active_tis_per_dag=1",
						"trigger_rule="+pick("one_success", "all_done"))
				if name, _, _ := strings.Cut(setting, "="); !strings.Contains(keys, name+"=") {
					keys += setting
				}
			}
		}
		for _, event := range []string{"&event1.", "&event2."} {
			instance := "&logical_date=2024-01-01T0" + pick("0", "1", "2") + ":00&task_id=" + pick("a", "b", "c")
			do := pick("clear"+instance, "clear"+instance, "mark_failed"+instance, "mark_success"+instance, "pause",
				"trigger", "backfill&start_date=2023-12-31T22:00&end_date=2024-01-01T00:00",
				"edit&set.task.a.pool=p&set.task.a.pool_slots=3", "edit&set.tasks=c >> a >> d; b")
			keys += strings.ReplaceAll("&at=2024-01-01T0"+pick("3:12", "3:40", "4:20", "5:01")+"&do="+do, "&", event)
		}
		checkAllChains(t, keys, simulateLink(t, keys), kinds)
	}
	if kinds[Starved] == 0 || kinds[BackfillBatch] == 0 || kinds[PoolTooSmall] == 0 {
		t.Errorf("the scenarios reach only %v", kinds)
	}
}
