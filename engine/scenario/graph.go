package scenario

import (
	"slices"
	"strings"

	"github.com/dagtime/dagtime/engine/internal/message"
)

// SortTopologically returns the indices of tasks in topological order. It returns an error for a duplicate id, an
// unknown upstream id or a cycle.
func SortTopologically(tasks []Task) ([]int, *FieldError) {
	indexByID := make(map[string]int, len(tasks))
	edgeCount := 0
	for i := range tasks {
		if _, repeated := indexByID[tasks[i].ID]; repeated {
			return nil, message.NewFieldError("scenario.duplicate_task", "id", tasks[i].ID)
		}
		indexByID[tasks[i].ID] = i
		edgeCount += len(tasks[i].Upstream)
	}
	if edgeCount > MaxDependencies {
		return nil, message.NewFieldError("scenario.too_many_dependencies", "limit", MaxDependencies)
	}
	downstream, inDegrees, order := make([][]int, len(tasks)), make([]int, len(tasks)), make([]int, 0, len(tasks))
	for i := range tasks {
		for _, id := range tasks[i].Upstream {
			upstream, known := indexByID[id]
			if !known {
				return nil, message.NewFieldError(
					"scenario.unknown_upstream", "id", tasks[i].ID, "upstream", TruncateText(id),
				)
			}
			downstream[upstream] = append(downstream[upstream], i)
		}
		inDegrees[i] = len(tasks[i].Upstream)
		if inDegrees[i] == 0 {
			order = append(order, i)
		}
	}
	for position := 0; position < len(order); position++ {
		for _, next := range downstream[order[position]] {
			inDegrees[next]--
			if inDegrees[next] == 0 {
				order = append(order, next)
			}
		}
	}
	if len(order) < len(tasks) {
		return nil, message.NewFieldError(
			"scenario.cycle", "cycle", strings.Join(findCycle(tasks, indexByID, inDegrees), " >> "),
		)
	}
	return order, nil
}

// findCycle returns the ids of a cycle. It follows upstream edges among the tasks with nonzero inDegrees until a task
// repeats.
func findCycle(tasks []Task, indexByID map[string]int, inDegrees []int) []string {
	var path []string
	visited := make([]bool, len(tasks))
	index := slices.IndexFunc(inDegrees, func(count int) bool { return count > 0 })
	for !visited[index] {
		visited[index], path = true, append(path, tasks[index].ID)
		upstream := tasks[index].Upstream
		isUnsorted := func(id string) bool { return inDegrees[indexByID[id]] > 0 }
		index = indexByID[upstream[slices.IndexFunc(upstream, isUnsorted)]]
	}
	path = append(path, tasks[index].ID)
	cycle := path[slices.Index(path, tasks[index].ID):]
	slices.Reverse(cycle)
	return cycle
}
