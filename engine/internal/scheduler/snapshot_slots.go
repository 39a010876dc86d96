package scheduler

import "slices"

// findExecutorLimit returns the reason why ti is not running although all its dependencies are met.
func (snap *Snapshot) findExecutorLimit(ti *TaskInstance) DepStatus {
	d, isInJob := ti.run.dag, snap.isInBackfillJob(ti.run)
	sameExecutor := func(other *TaskInstance) bool {
		return other.StateAt(snap.At) == TaskRunning && snap.isInBackfillJob(other.run) == isInJob
	}
	if limit := snap.sim.parallelism(); snap.countSlotHolders(sameExecutor) >= limit {
		return snap.addSlotHolder(DepStatus{Kind: Parallelism, Limit: limit}, ti, sameExecutor)
	}
	if isInJob {
		return DepStatus{Kind: BackfillBatch}
	}
	countByRun, limit := map[*DagRun]int{}, d.VersionAt(snap.At).MaxActiveTasks
	for _, other := range snap.SlotHolders {
		countByRun[other.run]++
	}
	return snap.addSlotHolder(DepStatus{Kind: Starved, Limit: limit}, ti, func(other *TaskInstance) bool {
		return other.run.dag == d && countByRun[other.run] >= limit
	})
}

// computeUsage is the equivalent of TaskInstance.getUsage at snap.At.
func (snap *Snapshot) computeUsage(ti *TaskInstance) (usage concurrencyUsage) {
	for _, other := range snap.SlotHolders {
		if node := other.NodeAt(snap.At); node.pool == ti.Node.pool {
			usage.pool += node.PoolSlots
		}
		if other.run.dag != ti.run.dag {
			continue
		}
		usage.dag++
		if other.run == ti.run {
			usage.run++
		}
	}
	for _, other := range snap.listHolders(MaxActiveTIsPerDAG) {
		if other.run.dag == ti.run.dag && other.Node.ID == ti.Node.ID {
			usage.task++
		}
	}
	return usage
}

// listHolders returns the instances that can count towards the limit of kind.
func (snap *Snapshot) listHolders(kind DepKind) []*TaskInstance {
	if kind == MaxActiveTIsPerDAG && len(snap.deferred) > 0 {
		return slices.Concat(snap.SlotHolders, snap.deferred)
	}
	return snap.SlotHolders
}

func (snap *Snapshot) countSlotHolders(matches func(*TaskInstance) bool) (count int) {
	for _, other := range snap.SlotHolders {
		if matches(other) {
			count++
		}
	}
	return count
}

// addSlotHolder sets status.Blocker to the most recently queued slot holder for which competes is true.
func (snap *Snapshot) addSlotHolder(status DepStatus, ti *TaskInstance, competes func(*TaskInstance) bool) DepStatus {
	var latest int32
	for _, other := range snap.listHolders(status.Kind) {
		if sequence := other.changeAt(snap.At).sequence; sequence > latest && other != ti && competes(other) {
			status.BlockingRun, status.Blocker, latest = other.run, other, sequence
		}
	}
	status.BlockerQueuedFirst = status.Blocker != nil && latest > ti.changeAt(snap.At).sequence
	if status.BlockerQueuedFirst {
		date, otherDate := ti.run.LogicalDate, status.BlockingRun.LogicalDate
		waiter, holder := snap.copyInstanceAsOf(ti), snap.copyInstanceAsOf(status.Blocker)
		status.IsTied = waiter.Node.Priority == holder.Node.Priority && !snap.isInBackfillJob(ti.run) &&
			(date == otherDate || !date.IsSet() || !otherDate.IsSet())
		status.IsOutOfOrder = waiter.newQueueEntry().isBefore(holder.newQueueEntry())
	}
	return status
}

// copyInstanceAsOf returns a copy of ti with its Node and State at snap.At.
func (snap *Snapshot) copyInstanceAsOf(ti *TaskInstance) *TaskInstance {
	copied := *ti
	copied.Node, copied.State = ti.NodeAt(snap.At), ti.StateAt(snap.At)
	return &copied
}
