package overview

import (
	"cmp"
	"slices"

	"github.com/dagtime/dagtime/engine/internal/dependency"
	"github.com/dagtime/dagtime/engine/internal/job"
	"github.com/dagtime/dagtime/engine/internal/message"
)

// maxIndentedLane is the last lane to which a node is indented past its upstream nodes.
const maxIndentedLane = 6

// network is the content of Dependencies. Each node has a row, and a lane in which its outgoing edges run, so that the
// drawing fits any width and can be split into pages.
type network struct {
	*View
	graph *dependency.Graph
	// order lists the nodes of the selected components, upstream first. positions is indexed by node.
	order     []int
	positions []position
}

type position struct {
	row, lane int
	// The node's lane is occupied from firstRow to lastRow.
	firstRow, lastRow int
	// component is the row of the first node of the node's component.
	component int
}

type taskKey struct{ dagID, taskID string }

// MarkBrokenSensor marks a sensor that requests a logical date that the upstream DAG does not have. It affects the
// views that are built afterwards.
func (o *Overview) MarkBrokenSensor(dagID, taskID string) {
	o.brokenSensors[taskKey{dagID, taskID}] = true
}

func newNetwork(yield job.YieldFunc, v *View) *network {
	graph := dependency.NewGraph(v.scenario)
	n := &network{View: v, graph: graph, positions: make([]position, len(graph.Nodes))}
	isSelected, partialCount := make([]bool, len(graph.Nodes)), 0
	for _, row := range v.rows {
		isSelected[graph.FindDAG(row.DAG.ID)] = true
		if row.DAG.IsUnknown("tasks") {
			partialCount++
		}
	}
	components := slices.DeleteFunc(graph.ListComponents(), func(nodes []int) bool {
		return !slices.ContainsFunc(nodes, func(node int) bool { return isSelected[node] })
	})
	// priorities is indexed by a component's first node. The worst problem comes first, then the largest size.
	priorities, isolatedCount := make([]int, len(graph.Nodes)), len(v.rows)
	var problemCounts [brokenEdge + 1]int
	for _, nodes := range components {
		var worst edgeClass
		for _, node := range nodes {
			yield()
			if isSelected[node] {
				isolatedCount--
			}
			for _, edge := range graph.Nodes[node].Incoming {
				class := n.findEdgeProblem(&graph.Edges[edge]).class
				worst = max(worst, class)
				problemCounts[class]++
			}
		}
		priorities[nodes[0]] = int(worst)*len(graph.Nodes) + len(nodes)
	}
	slices.SortStableFunc(components, func(a, b []int) int { return cmp.Compare(priorities[b[0]], priorities[a[0]]) })
	waitCounts := make([]int, len(graph.Nodes))
	for _, nodes := range components {
		first := len(n.order)
		n.appendInOrder(nodes, waitCounts)
		n.assignLanes(yield, first)
	}
	v.Title, v.PageCount = message.New("overview.title.dependencies"), countPages(len(n.order))
	if len(components) == 0 {
		v.addNote("overview.no_dependencies")
	} else {
		v.addNote("overview.components", "count", len(components))
	}
	if len(components) > 0 && isolatedCount > 0 {
		v.addNote("overview.isolated", "dags", describeDAGCount(isolatedCount))
	}
	if count := problemCounts[brokenEdge]; count > 0 {
		v.addNote("overview.broken", "count", count)
	}
	if count := problemCounts[unresolvedEdge]; count > 0 {
		v.addNote("overview.unresolved", "count", count)
	}
	if partialCount > 0 {
		v.addNote("overview.partial_graphs", "count", partialCount)
	}
	return n
}

// appendInOrder appends the nodes of a component to n.order, in a depth-first topological order. It breaks a cycle at
// its first node. waitCounts holds each node's number of edges from nodes that are not appended yet.
func (n *network) appendInOrder(nodes, waitCounts []int) {
	graph := n.graph
	for _, node := range nodes {
		for _, edge := range graph.Nodes[node].Incoming {
			if graph.Edges[edge].Upstream != node {
				waitCounts[node]++
			}
		}
	}
	const appended = -1
	for _, breaksCycles := range []bool{false, true} {
		for _, start := range nodes {
			if waitCounts[start] == appended || waitCounts[start] > 0 && !breaksCycles {
				continue
			}
			for stack := []int{start}; len(stack) > 0; {
				node := stack[len(stack)-1]
				stack, waitCounts[node] = stack[:len(stack)-1], appended
				n.positions[node].row, n.order = len(n.order), append(n.order, node)
				for _, edge := range slices.Backward(graph.Nodes[node].Outgoing) {
					next := graph.Edges[edge].Downstream
					if waitCounts[next] == 1 {
						stack = append(stack, next)
					}
					if waitCounts[next] > 0 {
						waitCounts[next]--
					}
				}
			}
		}
	}
}

// assignLanes assigns a free lane to each node of the component that starts at firstRow and ends n.order.
func (n *network) assignLanes(yield job.YieldFunc, firstRow int) {
	var lastRows []int // by lane
	for _, node := range n.order[firstRow:] {
		yield()
		p := &n.positions[node]
		p.component, p.firstRow, p.lastRow = firstRow, p.row, p.row
		for _, edge := range n.graph.Nodes[node].Outgoing {
			row := n.positions[n.graph.Edges[edge].Downstream].row
			p.firstRow, p.lastRow = min(p.firstRow, row), max(p.lastRow, row)
		}
		for _, edge := range n.graph.Nodes[node].Incoming {
			if upstream := n.positions[n.graph.Edges[edge].Upstream]; upstream.row < p.row {
				p.lane = min(max(p.lane, upstream.lane+1), maxIndentedLane)
			}
		}
		for p.lane < len(lastRows) && lastRows[p.lane] >= p.firstRow {
			p.lane++
		}
		for len(lastRows) <= p.lane {
			lastRows = append(lastRows, -1)
		}
		lastRows[p.lane] = p.lastRow
	}
}

// edgeClass is the kind of an edge without a problem, or else the severity of its problem.
type edgeClass int

const (
	assetEdge edgeClass = iota
	triggerEdge
	sensorEdge
	// unresolvedEdge refers to a DAG or a producer that may be defined outside the scenario.
	unresolvedEdge
	brokenEdge
)

// problem has the zero class if there is none.
type problem struct {
	class       edgeClass
	description message.Message
}

// findNodeProblem returns the problem that the node at index causes for the edges that refer to it.
func (n *network) findNodeProblem(index int) problem {
	switch node := &n.graph.Nodes[index]; {
	case node.Kind == dependency.MissingDAG:
		return problem{unresolvedEdge, message.New("overview.problem.missing_dag")}
	case node.Kind == dependency.AssetNode && len(node.Incoming) == 0:
		return problem{unresolvedEdge, message.New("overview.problem.no_producer")}
	case node.Kind == dependency.DAGNode && n.Rows[index].Status == Rejected:
		return problem{brokenEdge, n.Rows[index].Note}
	}
	return problem{}
}

// findSensorProblem returns why the sensor of edge does not succeed, although its upstream DAG exists.
func (n *network) findSensorProblem(edge *dependency.Edge) problem {
	upstream, downstream := n.graph.Nodes[edge.Upstream].Name, n.graph.Nodes[edge.Downstream].Name
	switch {
	case edge.MissingTaskID != "":
		description := message.New("overview.problem.missing_task", "dag", upstream, "task", edge.MissingTaskID)
		return problem{brokenEdge, description}
	case edge.Kind == dependency.Sensor && n.brokenSensors[taskKey{downstream, edge.Task.ID}]:
		return problem{brokenEdge, message.New("overview.problem.sensor_misses", "dag", upstream, "task", edge.Task.ID)}
	}
	return problem{}
}

func (n *network) findEdgeProblem(edge *dependency.Edge) problem {
	target := edge.Upstream
	if edge.Kind == dependency.Trigger {
		target = edge.Downstream
	}
	if found := n.findNodeProblem(target); found.class > 0 {
		return found
	}
	return n.findSensorProblem(edge)
}
