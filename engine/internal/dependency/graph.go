// Package dependency builds the graph of sensors, triggers and assets between the DAGs of a scenario.
package dependency

import (
	"slices"
	"strings"

	"github.com/dagtime/dagtime/engine/scenario"
)

// NodeKind classifies a Node.
type NodeKind uint8

// The values of NodeKind.
const (
	DAGNode    NodeKind = iota
	AssetNode           // an asset in some DAG's schedule
	MissingDAG          // a dag_id that a task refers to and the scenario does not have
	UnknownDAG          // a templated dag_id
)

// Node is a DAG or an asset. Assets are nodes so that the number of edges is linear in the input.
type Node struct {
	Kind NodeKind
	Name string
	// Incoming and Outgoing are indices into Graph.Edges.
	Incoming, Outgoing []int
}

// EdgeKind is the mechanism of a dependency.
type EdgeKind string

// The values of EdgeKind.
const (
	Sensor   EdgeKind = "sensor"   // a task of Downstream waits for Upstream
	Trigger  EdgeKind = "trigger"  // a task of Upstream starts Downstream
	Outlet   EdgeKind = "outlet"   // a task of Upstream updates the asset Downstream
	Schedule EdgeKind = "schedule" // the asset Upstream is in the schedule of Downstream
)

// Edge is one dependency. Upstream and Downstream are indices into Graph.Nodes.
type Edge struct {
	Kind                 EdgeKind
	Upstream, Downstream int
	// Task is the sensor, the trigger or the producer. It is nil for a Schedule edge.
	Task *scenario.Task
	// MissingTaskID is the first task that a sensor refers to and that the complete graph of Upstream lacks.
	MissingTaskID string
}

// Graph contains the dependencies of a scenario. The first nodes are the scenario's DAGs, with the same indices.
type Graph struct {
	Nodes []Node
	Edges []Edge

	dagIndices map[string]int
}

// NewGraph returns the graph of s, before any edit event, in linear time.
func NewGraph(s *scenario.Scenario) *Graph {
	g := &Graph{Nodes: make([]Node, len(s.DAGs)), dagIndices: map[string]int{}}
	assetIndices := map[string]int{}
	for i := range s.DAGs {
		g.Nodes[i].Name, g.dagIndices[s.DAGs[i].ID] = s.DAGs[i].ID, i
		for _, asset := range s.DAGs[i].Schedule.Assets {
			node := g.addNode(assetIndices, s.Airflow.GetAssetKey(asset), AssetNode)
			g.addEdge(Edge{Kind: Schedule, Upstream: node, Downstream: i})
		}
	}
	taskIDs := make([]map[string]bool, len(s.DAGs))
	for i := range s.DAGs {
		for j := range s.DAGs[i].Tasks {
			task := &s.DAGs[i].Tasks[j]
			for _, asset := range task.Outlets {
				if node, found := assetIndices[s.Airflow.GetAssetKey(asset)]; found {
					g.addEdge(Edge{Kind: Outlet, Upstream: i, Downstream: node, Task: task})
				}
			}
			id, kind := task.GetLinkedDagID(), MissingDAG
			if id == "" {
				continue
			}
			if strings.Contains(id, "{") {
				kind = UnknownDAG
			}
			other := g.addNode(g.dagIndices, id, kind)
			edge := Edge{Kind: Trigger, Upstream: i, Downstream: other, Task: task}
			if task.GetClass() == scenario.ExternalTaskSensor {
				edge = Edge{Kind: Sensor, Upstream: other, Downstream: i, Task: task}
				if other < len(s.DAGs) {
					edge.MissingTaskID = findMissingTask(&s.DAGs[other], &taskIDs[other], task.Operator.ExternalTaskIDs)
				}
			}
			g.addEdge(edge)
		}
	}
	return g
}

// findMissingTask returns the first of ids that dag is known to lack, or "". cache holds the ids of its tasks.
func findMissingTask(dag *scenario.DAG, cache *map[string]bool, ids []string) string {
	if len(dag.Tasks) == 0 || dag.IsUnknown("tasks") {
		return ""
	}
	if *cache == nil {
		*cache = map[string]bool{}
		for i := range dag.Tasks {
			(*cache)[dag.Tasks[i].ID] = true
		}
	}
	for _, id := range ids {
		if !(*cache)[id] && !strings.Contains(id, "{") {
			return id
		}
	}
	return ""
}

// addNode returns indices[name], and adds a node of kind if there is none.
func (g *Graph) addNode(indices map[string]int, name string, kind NodeKind) int {
	index, found := indices[name]
	if !found {
		index = len(g.Nodes)
		indices[name], g.Nodes = index, append(g.Nodes, Node{Kind: kind, Name: name})
	}
	return index
}

func (g *Graph) addEdge(edge Edge) {
	upstream, downstream := &g.Nodes[edge.Upstream], &g.Nodes[edge.Downstream]
	upstream.Outgoing = append(upstream.Outgoing, len(g.Edges))
	downstream.Incoming = append(downstream.Incoming, len(g.Edges))
	g.Edges = append(g.Edges, edge)
}

// FindDAG returns the index of the scenario's DAG with id, or -1.
func (g *Graph) FindDAG(id string) int {
	index, found := g.dagIndices[id]
	if !found || g.Nodes[index].Kind != DAGNode {
		return -1
	}
	return index
}

// ListRequired returns dagIndex and the DAGs that it transitively waits for, nearest first: those that it senses,
// that produce its assets, that trigger it, and that it triggers with wait_for_completion.
func (g *Graph) ListRequired(dagIndex int) []int {
	nodes := g.traverse(dagIndex, map[int]bool{}, func(edge *Edge) bool {
		return edge.Kind == Trigger && edge.Task.Operator.WaitForCompletion
	})
	return slices.DeleteFunc(nodes, func(node int) bool { return g.Nodes[node].Kind != DAGNode })
}

// ListComponents returns the node indices of each connected component that has an edge, in the order of the DAGs.
func (g *Graph) ListComponents() (components [][]int) {
	visited := map[int]bool{}
	for i, node := range g.Nodes {
		if !visited[i] && len(node.Incoming)+len(node.Outgoing) > 0 {
			components = append(components, g.traverse(i, visited, func(*Edge) bool { return true }))
		}
	}
	return components
}

// traverse returns the nodes reachable from start, in breadth-first order. It follows every incoming edge, and the
// outgoing edges that satisfy followsOutgoing.
func (g *Graph) traverse(start int, visited map[int]bool, followsOutgoing func(*Edge) bool) []int {
	queue := []int{start}
	visited[start] = true
	visit := func(node int) {
		if !visited[node] {
			visited[node], queue = true, append(queue, node)
		}
	}
	for i := 0; i < len(queue); i++ { //nolint:intrange // The loop appends to queue.
		node := &g.Nodes[queue[i]]
		for _, edge := range node.Incoming {
			visit(g.Edges[edge].Upstream)
		}
		for _, edge := range node.Outgoing {
			if followsOutgoing(&g.Edges[edge]) {
				visit(g.Edges[edge].Downstream)
			}
		}
	}
	return queue
}

// Extract returns a shallow copy of s with only the DAGs at dagIndices, in that order, and their events.
func Extract(s *scenario.Scenario, dagIndices []int) *scenario.Scenario {
	extracted, isIncluded := *s, map[string]bool{}
	extracted.DAGs, extracted.Events = make([]scenario.DAG, len(dagIndices)), nil
	for i, index := range dagIndices {
		extracted.DAGs[i], isIncluded[s.DAGs[index].ID] = s.DAGs[index], true
	}
	for _, event := range s.Events {
		if isIncluded[event.DagID] {
			extracted.Events = append(extracted.Events, event)
		}
	}
	return &extracted
}
