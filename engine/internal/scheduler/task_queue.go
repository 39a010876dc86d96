package scheduler

import (
	"slices"

	"github.com/dagtime/dagtime/engine/internal/tz"
)

// taskQueue is the priority queue of the scheduled instances of one DAG and one pool, so that a query excludes a full
// pool or DAG in constant time.
type taskQueue struct {
	dag  *dag
	pool *Pool
	// index is the queue's index in Simulation.taskQueues.
	index int32
	// isListed is true while pool.queues has an entry with firstKey, which no entry of the queue precedes.
	isListed bool
	firstKey heapEntry
	// front contains the first entries, sorted, because each query reads them again. All precede overflow.
	front    []heapEntry
	overflow minHeap
	// cursor is the current query's index in front, and next is the entry at that index.
	cursor int
	next   *heapEntry
}

const maxFrontLength = 2 * maxTIsPerQuery

func (d *dag) getTaskQueue(pool *Pool) *taskQueue {
	for _, q := range d.taskQueues {
		if q.pool == pool {
			return q
		}
	}
	q := &taskQueue{dag: d, pool: pool, index: int32(len(d.sim.taskQueues))}
	d.taskQueues, d.sim.taskQueues = append(d.taskQueues, q), append(d.sim.taskQueues, q)
	return q
}

// newQueueEntry orders by priority, then by logical date, with null last as in PostgreSQL, then by map_index. Ties,
// which Airflow leaves to its database, are ordered by run creation and task index.
func (ti *TaskInstance) newQueueEntry() *heapEntry {
	date := ti.run.LogicalDate
	if !date.IsSet() {
		date = tz.MaxInstant
	}
	entry := ti.newHeapEntry(-int64(ti.Node.Priority), int64(date))
	const mapIndexShift = 52 // The run index is in the bits below.
	entry.sortKey[2] |= int64(ti.Node.MapIndex+1) << mapIndexShift
	return &entry
}

func (q *taskQueue) addInstance(ti *TaskInstance) {
	if q.dag.sim.belongsToBackfillJob(ti.run) {
		return
	}
	e, index := *ti.newQueueEntry(), len(q.front)
	for index > 0 && e.isBefore(&q.front[index-1]) {
		index--
	}
	if index == 0 && (!q.isListed || e.isBefore(&q.firstKey)) {
		q.listInPool(&e)
	}
	if index == len(q.front) {
		q.overflow.push(e)
		return
	}
	q.front = slices.Insert(q.front, index, e)
	for len(q.front) > maxFrontLength {
		q.overflow.push(q.front[len(q.front)-1])
		q.front = q.front[:len(q.front)-1]
	}
}

func (q *taskQueue) listInPool(first *heapEntry) {
	q.isListed, q.firstKey = true, heapEntry{sortKey: first.sortKey, index: q.index}
	q.pool.queues.push(q.firstKey)
}

// endQuery removes the leading stale entries, and returns the queue to its pool unless it is then empty.
func (q *taskQueue) endQuery() {
	s, staleCount := q.dag.sim, 0
	for staleCount < len(q.front) && s.isStale(&q.front[staleCount]) {
		staleCount++
	}
	q.front = q.front[:copy(q.front, q.front[staleCount:])]
	switch {
	case len(q.front) > 0:
		q.listInPool(&q.front[0])
	case len(q.overflow) > 0:
		q.listInPool(&q.overflow[0])
	}
}

// mayQueue reports whether a query could queue any instance of this queue.
func (q *taskQueue) mayQueue() bool {
	d := q.dag
	return len(q.front)+len(q.overflow) > 0 &&
		(d.sim.release.MaxActiveTasksPerRun || d.slotHolderCount < d.dagVersion.MaxActiveTasks)
}

// peekEntry returns the next entry that the query with queryID has not excluded, or nil.
func (q *taskQueue) peekEntry(queryID int) *heapEntry {
	d, s := q.dag, q.dag.sim
	if d.paused || d.excludedInQuery == queryID || q.pool.excludedInQuery == queryID {
		return nil
	}
	for q.cursor < len(q.front) || len(q.overflow) > 0 {
		if q.cursor == len(q.front) {
			q.front = append(q.front, q.overflow.pop())
		}
		e := &q.front[q.cursor]
		switch run := s.runs[e.index]; {
		case run.Tasks[e.taskIndex].lastChange != e.lastChange:
			q.front = q.front[:q.cursor+copy(q.front[q.cursor:], q.front[q.cursor+1:])]
		case run.State == RunRunning && !s.belongsToBackfillJob(run) && d.taskExcludedInQuery[e.taskIndex] != queryID:
			return e
		default:
			q.cursor++
		}
	}
	return nil
}
