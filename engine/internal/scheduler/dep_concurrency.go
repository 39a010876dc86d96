package scheduler

import "github.com/dagtime/dagtime/engine/scenario"

// concurrencyDep requires free slots in the pool, under max_active_tasks and under max_active_tis_per_dag.
type concurrencyDep struct{}

// concurrencyUsage is what the queued and running instances take, of each thing that one more instance needs.
type concurrencyUsage struct{ pool, dag, run, task int }

func (ti *TaskInstance) getUsage() concurrencyUsage {
	d := ti.run.dag
	return concurrencyUsage{
		ti.Node.pool.usedSlots,
		d.slotHolderCount,
		int(ti.run.slotHolderCount),
		d.slotHolderCountByTask[ti.Node.firstIndex],
	}
}

func (*concurrencyDep) appliesTo(*Node) bool { return true }

func (*concurrencyDep) evaluate(c depContext) depVerdict {
	kind, _ := findExceededLimit(c)
	return depVerdict{failure: kind}
}

func (*concurrencyDep) addReason(c depContext, status *DepStatus) {
	snap, run := c.snapshot, c.ti.run
	_, status.Limit = findExceededLimit(c)
	*status = snap.addSlotHolder(*status, status.Instance, func(other *TaskInstance) bool {
		switch status.Kind {
		case PoolFull:
			return other.NodeAt(snap.At).pool == c.node.pool
		case MaxActiveTasks:
			return other.run == run || other.run.dag == run.dag && !snap.sim.release.MaxActiveTasksPerRun
		case MaxActiveTIsPerDAG:
			return other.run.dag == run.dag && other.Node.ID == c.node.ID
		}
		return false
	})
}

// findExceededLimit returns the first limit that starting c.ti would exceed. kind is empty if there is none.
func findExceededLimit(c depContext) (kind DepKind, limit int) {
	d, pool := c.ti.run.dag, c.node.pool
	dagVersion, usage := d.dagVersion, c.ti.getUsage()
	if c.snapshot != nil {
		dagVersion, usage = d.VersionAt(c.getInstant()), c.snapshot.computeUsage(c.ti)
	}
	activeCount := usage.dag
	if d.sim.release.MaxActiveTasksPerRun {
		activeCount = usage.run
	}
	switch current := dagVersion.Graph.Nodes[c.node.Index]; {
	case pool.Missing:
		return PoolMissing, 0
	case c.node.PoolSlots > pool.capacity() || pool.capacity() == 0:
		return PoolTooSmall, pool.capacity()
	case usage.pool+max(c.node.PoolSlots, 1) > pool.capacity():
		return PoolFull, pool.capacity()
	case activeCount >= dagVersion.MaxActiveTasks:
		return MaxActiveTasks, dagVersion.MaxActiveTasks
	case current != nil && usage.task >= scenario.ValueOr(current.MaxActiveTIsPerDAG, unlimited):
		return MaxActiveTIsPerDAG, *current.MaxActiveTIsPerDAG
	}
	return "", 0
}
