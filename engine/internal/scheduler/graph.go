package scheduler

import (
	"slices"

	"github.com/dagtime/dagtime/engine/scenario"
)

// Graph contains the tasks of a DagVersion. A task's index is that in History.TaskIDs, and is stable across edits.
type Graph struct {
	// Nodes is indexed by Node.Index, with nil for a task that this version lacks.
	Nodes []*Node
	// Order contains the nodes in topological order.
	Order []*Node

	// instancesByID maps a task id to its nodes: one for each map_index.
	instancesByID map[string][]*Node
	// leaves determine the state of a run.
	leaves        []*Node
	dependsOnPast bool
}

// Node is a task in its graph. A mapped task has one Node for each instance.
type Node struct {
	*scenario.Task
	Index, MapIndex   int
	Parents, Children []*Node
	// Priority is the effective priority_weight: the task's own plus those of ListPriorityContributors.
	Priority int

	graph          *Graph
	deps           depMasks
	resumptionDeps uint32
	// isDeadlockExempt is true if an instance may wait for other runs, which disables Airflow's deadlock check.
	isDeadlockExempt bool
	// fileIndex is the task's index in scenario.DAG.Tasks.
	fileIndex int
	// firstIndex is the lowest Index with the same task id. It indexes the counters that mapped instances share.
	firstIndex int
	pool       *Pool
	queue      *taskQueue
	// includedTasks, if not nil, selects by task index the tasks that count towards Priority.
	includedTasks []bool
	// nextRunDependents are the tasks of the next run that wait for this one.
	nextRunDependents []*Node
	// setups are the setup tasks whose scope contains this task.
	setups []*Node
	// indirectUpstream are the tasks besides Parents that must finish first: setups, or the scope of a teardown task.
	// indirectDependents is the inverse relation.
	indirectUpstream, indirectDependents []*Node
}

// GetKey returns the task id and the map_index.
func (n *Node) GetKey() TaskKey { return TaskKey{n.ID, n.MapIndex} }

// listInstances returns the nodes with the task id of n.
func (n *Node) listInstances() []*Node {
	if n.MapIndex == Unmapped {
		return n.graph.Nodes[n.Index : n.Index+1 : n.Index+1]
	}
	return n.graph.instancesByID[n.ID]
}

// HasPastDependency reports whether depends_on_past is set, or implied by wait_for_downstream.
func (n *Node) HasPastDependency() bool { return n.DependsOnPast || n.WaitForDownstream }

func (n *Node) getNeighbors(direction scenario.WeightRule) []*Node {
	if direction == scenario.Upstream {
		return n.Parents
	}
	return n.Children
}

// ListAncestors returns the direct and indirect upstream tasks.
func (n *Node) ListAncestors() []*Node { return n.listRelatives(scenario.Upstream) }

// listRelatives returns all descendants or all ancestors, by direction, in breadth-first order.
func (n *Node) listRelatives(direction scenario.WeightRule) []*Node {
	found, seen := []*Node{n}, make([]bool, len(n.graph.Nodes))
	for i := 0; i < len(found); i++ {
		for _, next := range found[i].getNeighbors(direction) {
			if !seen[next.Index] {
				found, seen[next.Index] = append(found, next), true
			}
		}
	}
	return found[1:]
}

// markReachable returns, by task index, whether a task is one of nodes or one of their relatives in direction.
func (g *Graph) markReachable(nodes []*Node, direction scenario.WeightRule) []bool {
	isReached := make([]bool, len(g.Nodes))
	for stack := slices.Clone(nodes); len(stack) > 0; {
		node := stack[len(stack)-1]
		stack = stack[:len(stack)-1]
		if !isReached[node.Index] {
			stack, isReached[node.Index] = append(stack, node.getNeighbors(direction)...), true
		}
	}
	return isReached
}

func (d *dag) newGraph(tasks []scenario.Task) *Graph {
	g := &Graph{Nodes: make([]*Node, len(d.TaskIDs)), instancesByID: make(map[string][]*Node, len(tasks))}
	order, _ := scenario.SortTopologically(tasks)
	for _, index := range order {
		task := &tasks[index]
		pool := d.sim.getPool(task.Pool)
		for _, key := range listTaskKeys(task) {
			g.addNode(&Node{
				Task:       task,
				Index:      d.taskIndexByKey[key],
				MapIndex:   key.MapIndex,
				Priority:   task.PriorityWeight,
				graph:      g,
				fileIndex:  index,
				firstIndex: d.firstIndexByID[task.ID],
				pool:       pool,
				queue:      d.getTaskQueue(pool),
			})
		}
	}
	g.linkSetupScopes(d.sim.release)
	for _, n := range g.Order {
		n.deps, n.resumptionDeps = selectDeps(n)
		n.isDeadlockExempt = n.HasPastDependency() || n.MaxActiveTIsPerDAG != nil
		if n.HasPastDependency() {
			n.nextRunDependents, g.dependsOnPast = slices.Concat(n.listInstances(), n.nextRunDependents), true
		}
	}
	g.leaves = g.listLeaves()
	g.computePriorities(scenario.Upstream, slices.All(g.Order))
	g.computePriorities(scenario.Downstream, slices.Backward(g.Order))
	return g
}

// addNode adds n and its edges. Its upstream tasks must have been added.
func (g *Graph) addNode(n *Node) {
	for _, id := range n.Upstream {
		for _, parent := range g.instancesByID[id] {
			if len(parent.Children) > 0 && parent.Children[len(parent.Children)-1] == n {
				break // A duplicate edge counts once.
			}
			n.Parents, parent.Children = append(n.Parents, parent), append(parent.Children, n)
			if parent.WaitForDownstream {
				n.nextRunDependents = append(n.nextRunDependents, parent)
			}
		}
	}
	g.Nodes[n.Index], g.Order, g.instancesByID[n.ID] = n, append(g.Order, n), append(g.instancesByID[n.ID], n)
}
