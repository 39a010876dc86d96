package scheduler

// heapEntry references a run or a task instance by index. It contains no pointer, because in WASM the garbage
// collector's write barrier is enabled for long periods and makes moving pointers expensive.
type heapEntry struct {
	// sortKey orders entries lexicographically.
	sortKey [3]int64
	// index is an index into Simulation.runs or, in a heap of DAGs or task queues, into dags or taskQueues.
	// taskIndex is a Node.Index, or noTask.
	index, taskIndex int32
	// lastChange is TaskInstance.lastChange when the entry was created. The next change makes the entry stale.
	lastChange int32
	willFail   bool
}

const noTask = -1

func (e *heapEntry) isBefore(other *heapEntry) bool {
	a, b := &e.sortKey, &other.sortKey
	return a[0] < b[0] || a[0] == b[0] && (a[1] < b[1] || a[1] == b[1] && a[2] < b[2])
}

func (ti *TaskInstance) newHeapEntry(first, second int64) heapEntry {
	run, task := ti.run.index, int32(ti.Node.Index)
	return heapEntry{
		sortKey:    [3]int64{first, second, int64(run)<<32 | int64(task)},
		index:      run,
		taskIndex:  task,
		lastChange: ti.lastChange,
	}
}

func (s *Simulation) getInstance(e *heapEntry) *TaskInstance {
	return &s.runs[e.index].Tasks[e.taskIndex]
}

func (s *Simulation) isStale(e *heapEntry) bool {
	if e.taskIndex == noTask {
		return !s.runs[e.index].IsActive()
	}
	return s.getInstance(e).lastChange != e.lastChange
}

// minHeap is a binary min-heap. container/heap would allocate for every entry.
type minHeap []heapEntry

func (h *minHeap) push(e heapEntry) {
	*h = append(*h, e)
	entries, index := *h, len(*h)-1
	for ; index > 0 && e.isBefore(&entries[(index-1)/2]); index = (index - 1) / 2 {
		entries[index] = entries[(index-1)/2]
	}
	entries[index] = e
}

func (h *minHeap) pop() heapEntry {
	entries, last := *h, len(*h)-1
	first, index := entries[0], 0
	for child := 1; child < last; index, child = child, 2*child+1 {
		if child+1 < last && entries[child+1].isBefore(&entries[child]) {
			child++
		}
		if !entries[child].isBefore(&entries[last]) {
			break
		}
		entries[index] = entries[child]
	}
	entries[index], *h = entries[last], (*h)[:last]
	return first
}
