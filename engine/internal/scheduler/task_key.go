package scheduler

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/dagtime/dagtime/engine/scenario"
)

// Unmapped is the map_index of a task that is not mapped, or is mapped over no values.
const Unmapped = -1

// TaskKey identifies a task instance within a run.
type TaskKey struct {
	ID       string
	MapIndex int
}

// String returns the task id, followed by the map_index in brackets if there is one.
func (k TaskKey) String() string {
	if k.MapIndex == Unmapped {
		return k.ID
	}
	return k.ID + "[" + strconv.Itoa(k.MapIndex) + "]"
}

// Compare orders keys by task id, then by map_index.
func (k TaskKey) Compare(other TaskKey) int {
	return cmp.Or(cmp.Compare(k.ID, other.ID), cmp.Compare(k.MapIndex, other.MapIndex))
}

func listTaskKeys(task *scenario.Task) []TaskKey {
	count := scenario.ValueOr(task.MappedCount, 0)
	if count == 0 {
		return []TaskKey{{task.ID, Unmapped}}
	}
	keys := make([]TaskKey, count)
	for i := range keys {
		keys[i] = TaskKey{task.ID, i}
	}
	return keys
}

// FindTaskIndex returns the index of the first instance of the task id, or -1.
func (h *History) FindTaskIndex(id string) int {
	return slices.IndexFunc(h.TaskKeys, func(key TaskKey) bool { return key.ID == id })
}

// indexTasks assigns an index to every task instance of spec and of its later edits.
func (d *dag) indexTasks(spec *scenario.DAG) {
	d.taskIndexByKey, d.firstIndexByID = map[TaskKey]int{}, map[string]int{}
	addTasks := func(tasks []scenario.Task) {
		for i := range tasks {
			for _, key := range listTaskKeys(&tasks[i]) {
				d.addTaskKey(key)
			}
		}
	}
	addTasks(spec.Tasks)
	for _, event := range d.sim.Scenario.Events {
		if event.EditedDAG != nil && event.DagID == spec.ID && slices.Contains(event.EditedKeys, "tasks") {
			addTasks(event.EditedDAG.Tasks)
		}
	}
}

func (d *dag) addTaskKey(key TaskKey) {
	if _, exists := d.firstIndexByID[key.ID]; !exists {
		d.firstIndexByID[key.ID] = len(d.TaskKeys)
	}
	if _, exists := d.taskIndexByKey[key]; !exists {
		d.taskIndexByKey[key] = len(d.TaskKeys)
		d.TaskKeys, d.TaskIDs = append(d.TaskKeys, key), append(d.TaskIDs, key.String())
	}
}
