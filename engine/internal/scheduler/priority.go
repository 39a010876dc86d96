package scheduler

import (
	"math/bits"
	"slices"

	"github.com/dagtime/dagtime/engine/scenario"
)

// ListPriorityContributors returns the other tasks whose priority_weight the weight rule adds to that of n.
func (n *Node) ListPriorityContributors() []*Node {
	if n.WeightRule == scenario.Absolute {
		return nil
	}
	return slices.DeleteFunc(n.listRelatives(n.WeightRule), func(other *Node) bool {
		return other.MapIndex > 0 || n.includedTasks != nil && !n.includedTasks[other.Index]
	})
}

// recomputePriorities returns nodes with the priorities that they have in a DAG that contains only retainedNodes.
func recomputePriorities(nodes, retainedNodes []*Node) []*Node {
	included := make([]bool, len(retainedNodes[0].graph.Nodes))
	for _, n := range retainedNodes {
		included[n.Index] = true
	}
	for i, original := range nodes {
		if n := *original; n.WeightRule == scenario.Upstream {
			n.includedTasks, n.Priority, nodes[i] = included, n.PriorityWeight, &n
			for _, other := range n.ListPriorityContributors() {
				n.Priority += other.PriorityWeight
			}
		}
	}
	return nodes
}

// computePriorities sets Priority on the tasks whose weight rule is rule. It stores relatives as bit sets, because a
// traversal from every task would take tasks × edges steps.
func (g *Graph) computePriorities(rule scenario.WeightRule, order func(func(int, *Node) bool)) {
	if !slices.ContainsFunc(g.Order, func(n *Node) bool { return n.WeightRule == rule }) {
		return
	}
	words := (len(g.Nodes) + 63) / 64
	sets := make([]uint64, len(g.Nodes)*words)
	// Most tasks have the weight 1, so their bits are counted a word at a time.
	hasOtherWeight := make([]uint64, words)
	for _, n := range g.Order {
		if n.PriorityWeight != 1 {
			hasOtherWeight[n.Index/64] |= 1 << (n.Index % 64)
		}
	}
	for _, n := range order {
		set := sets[n.Index*words:][:words]
		for _, neighbor := range n.getNeighbors(rule) {
			if neighbor.MapIndex > 0 { // A mapped task counts once.
				continue
			}
			set[neighbor.Index/64] |= 1 << (neighbor.Index % 64)
			for i, word := range sets[neighbor.Index*words:][:words] {
				set[i] |= word
			}
		}
		for i := 0; i < words && n.WeightRule == rule; i++ {
			n.Priority += bits.OnesCount64(set[i] &^ hasOtherWeight[i])
			for word := set[i] & hasOtherWeight[i]; word != 0; word &= word - 1 {
				n.Priority += g.Nodes[i*64+bits.TrailingZeros64(word)].PriorityWeight
			}
		}
	}
}
