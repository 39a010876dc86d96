package findings

import (
	"cmp"
	"slices"

	"github.com/dagtime/dagtime/engine/internal/message"
	"github.com/dagtime/dagtime/engine/internal/scheduler"
	"github.com/dagtime/dagtime/engine/internal/tz"
	"github.com/dagtime/dagtime/engine/scenario"
)

// minPoolDelay is the shortest delay by sensors that is reported.
const minPoolDelay = 15 * tz.Minute

// poolTask is a task instance and the id of its DAG.
type poolTask struct {
	dagID string
	ti    *scheduler.TaskInstance
}

// poolPeriod is a period in which a task instance holds pool slots or waits for them.
type poolPeriod struct {
	poolTask
	from, until tz.Instant
}

// fullPool is a period in which sensors hold every slot of a pool, and blocked waits for one.
type fullPool struct {
	sensors     []poolPeriod
	blocked     poolTask
	from, until tz.Instant
}

func isPokingSensor(node *scheduler.Node) bool {
	return node.GetClass().IsSensor() && node.GetClass() != scenario.OtherSensor && !node.Operator.Deferrable &&
		node.Operator.Mode != scenario.RescheduleMode
}

// checkFullPool reports sensors that hold every slot of a pool while another task waits for one. The finding belongs
// to the DAG of the sensor that started first.
func checkFullPool(rc *ruleContext) *Finding {
	for _, node := range rc.getLastVersion().Graph.Order {
		pool := node.Pool()
		if !isPokingSensor(node) || pool.Slots <= 0 {
			continue
		}
		if _, isCached := rc.fullPools[pool]; !isCached {
			rc.fullPools[pool] = rc.findFullPool(pool)
		}
		if full := rc.fullPools[pool]; full != nil && full.sensors[0].dagID == rc.ID {
			return rc.describeFullPool(pool, full)
		}
	}
	return nil
}

// findFullPool returns the first period in which sensors delay a task of pool by minPoolDelay, or nil.
func (rc *ruleContext) findFullPool(pool *scheduler.Pool) *fullPool {
	waits, queued := rc.listPoolUsage(pool)
	var active []poolPeriod
	for _, wait := range waits {
		rc.budget.yield()
		active = slices.DeleteFunc(active, func(other poolPeriod) bool { return other.until <= wait.from })
		active = append(active, wait)
		slotCount, until := 0, tz.MaxInstant
		for _, other := range active {
			slotCount, until = slotCount+other.ti.Node.PoolSlots, min(until, other.until)
		}
		if slotCount < pool.Slots {
			continue
		}
		for _, other := range queued {
			if min(other.until, until)-max(other.from, wait.from) >= minPoolDelay {
				return &fullPool{active, other.poolTask, wait.from, until}
			}
		}
	}
	return nil
}

// listPoolUsage returns, in chronological order, the periods in which sensors with a computed condition hold slots of
// pool. queued contains the periods of at least minPoolDelay in which a task of pool, other than a sensor,
// is scheduled.
func (rc *ruleContext) listPoolUsage(pool *scheduler.Pool) (waits, queued []poolPeriod) {
	for _, h := range rc.sim.DAGs {
		for _, run := range h.ListRunsWithTasks() {
			rc.budget.yield()
			for i := range run.Tasks {
				ti := &run.Tasks[i]
				if ti.Node == nil || ti.Node.Pool() != pool {
					continue
				}
				changes := append(ti.ListChanges(), scheduler.Change{At: rc.scenario.Until})
				for j, change := range changes[:len(changes)-1] {
					period := poolPeriod{poolTask{h.ID, ti}, change.At, changes[j+1].At}
					switch {
					case period.until-period.from < minPoolDelay:
					case change.To == scheduler.TaskScheduled && !ti.Node.GetClass().IsSensor():
						queued = append(queued, period)
					case change.To == scheduler.TaskRunning && hasComputedWait(ti, change.At):
						waits = append(waits, period)
					}
				}
			}
		}
	}
	slices.SortStableFunc(waits, func(a, b poolPeriod) int { return cmp.Compare(a.from, b.from) })
	return waits, queued
}

// hasComputedWait reports whether ti is a sensor in poke mode whose try at t does not wait for an assumed duration.
func hasComputedWait(ti *scheduler.TaskInstance, t tz.Instant) bool {
	return isPokingSensor(ti.Node) && ti.OperatorResultAt(t).Deadline != tz.MaxInstant
}

func (rc *ruleContext) describeFullPool(pool *scheduler.Pool, full *fullPool) *Finding {
	args := []any{
		"pool", pool.Name, "count", pool.Slots, "from", rc.describeInstant(full.from),
		"until", rc.describeInstant(full.until), "task", full.blocked.ti.Node.ID, "dag", full.blocked.dagID,
	}
	f := newFinding(Warning, message.New("findings.full_pool.title", args...),
		message.New("findings.full_pool.detail", args...))
	f.TaskID = full.sensors[0].ti.Node.ID
	return f.setRemedies(remedy{
		label: message.New("findings.fix.reschedule", args...),
		code:  `mode="reschedule",`,
		apply: func(s *scenario.Scenario) {
			for _, h := range rc.sim.DAGs {
				for _, node := range h.VersionAt(full.from).Graph.Order {
					if node.Pool() == pool && isPokingSensor(node) {
						changeTask(s, h.ID, node.ID, setRescheduleMode)
					}
				}
			}
		},
	})
}

func setRescheduleMode(task *scenario.Task) {
	if task.GetClass().IsSensor() {
		task.Operator.Mode = scenario.RescheduleMode
	}
}
