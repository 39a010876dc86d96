package scheduler

// maxTIsPerQuery is the number of scheduled instances that Airflow fetches in one query.
const maxTIsPerQuery = 16

// enqueueTaskInstances assigns free slots to scheduled instances. Airflow repeats its query, without the excluded
// instances, only if it could queue no instance of a full result.
func (s *Simulation) enqueueTaskInstances() {
	if !s.slotsChanged {
		return
	}
	s.slotsChanged = false
	length := min(maxTIsPerQuery, s.parallelism()-s.executor.runningCount)
	if length <= 0 {
		return
	}
	s.queryCount++
	s.queriedPools, s.queriedQueues = s.queriedPools[:0], s.queriedQueues[:0]
	freeSlots := 0
	for _, pool := range s.Pools {
		freeSlots += max(0, pool.capacity()-pool.usedSlots)
		if len(pool.queues) > 0 && (pool.usedSlots < pool.capacity() || pool.Missing) {
			s.queriedPools = append(s.queriedPools, pool)
		}
	}
	length = min(length, freeSlots)
	if length == 0 || !s.mayQueueAny() {
		return
	}
	var list [maxTIsPerQuery]*TaskInstance
	for queued, fetchedCount := false, length; !queued && fetchedCount == length; {
		fetchedCount = s.fetchCandidates(list[:length])
		for _, ti := range list[:fetchedCount] {
			queued = s.tryQueueInstance(ti) || queued
		}
	}
	for _, q := range s.queriedQueues {
		q.endQuery()
	}
}

func (s *Simulation) mayQueueAny() bool {
	for _, pool := range s.queriedPools {
		for i := range pool.queues {
			if s.taskQueues[pool.queues[i].index].mayQueue() {
				return true
			}
		}
	}
	return false
}

// fetchCandidates fills list with the next instances of all task queues, and returns their count.
func (s *Simulation) fetchCandidates(list []*TaskInstance) int {
	for _, q := range s.queriedQueues {
		q.next = q.peekEntry(s.queryCount)
	}
	for count := range list {
		first := s.findFirstQueue()
		if first == nil {
			return count
		}
		list[count] = s.getInstance(first.next)
		first.cursor++
		first.next = first.peekEntry(s.queryCount)
	}
	return len(list)
}

// findFirstQueue returns the task queue with the first next entry, or nil. It adds a queue to queriedQueues only if
// the queue could have that entry, so a query takes no time for the DAGs that it does not reach.
func (s *Simulation) findFirstQueue() (first *taskQueue) {
	for _, q := range s.queriedQueues {
		if q.next != nil && (first == nil || q.next.isBefore(first.next)) {
			first = q
		}
	}
	for _, pool := range s.queriedPools {
		for len(pool.queues) > 0 && pool.excludedInQuery != s.queryCount &&
			(first == nil || pool.queues[0].isBefore(first.next)) {
			entry := pool.queues.pop()
			q := s.taskQueues[entry.index]
			if !q.isListed || entry.sortKey != q.firstKey.sortKey {
				continue
			}
			q.isListed, q.cursor, s.queriedQueues = false, 0, append(s.queriedQueues, q)
			q.next = q.peekEntry(s.queryCount)
			if q.next != nil && (first == nil || q.next.isBefore(first.next)) {
				first = q
			}
		}
	}
	return first
}

// tryQueueInstance starts ti, or excludes from the query all instances that the same limit blocks.
func (s *Simulation) tryQueueInstance(ti *TaskInstance) bool {
	d := ti.run.dag
	switch ti.checkDeps(stageQueue, false).failure {
	case "":
		s.startTry(ti, &s.executor, false)
		return true
	case PoolMissing:
		ti.Node.pool.excludedInQuery = s.queryCount
	case MaxActiveTasks: // Airflow excludes the whole DAG, even if the limit is per run.
		d.excludedInQuery = s.queryCount
	default:
		d.taskExcludedInQuery[ti.Node.Index] = s.queryCount
	}
	return false
}
