package scheduler

import (
	"slices"

	"github.com/dagtime/dagtime/engine/scenario"
)

func (n *Node) listTeardowns() []*Node {
	return slices.DeleteFunc(slices.Clone(n.Children), func(child *Node) bool { return !child.IsTeardown })
}

// linkSetupScopes sets Node.setups, indirectUpstream and indirectDependents. The scope of a setup task contains its
// descendants that precede one of its teardown tasks, or all its descendants if it has none.
func (g *Graph) linkSetupScopes(release *scenario.Release) {
	for _, setup := range g.Order {
		if !setup.IsSetup {
			continue
		}
		teardowns := setup.listTeardowns()
		precedesTeardown := g.markReachable(teardowns, scenario.Upstream)
		for _, node := range setup.listRelatives(scenario.Downstream) {
			if !node.IsTeardown && (len(teardowns) == 0 || precedesTeardown[node.Index]) {
				node.setups = append(node.setups, setup)
			}
		}
	}
	for _, node := range g.Order {
		switch {
		case !node.IsTeardown:
			node.addIndirectUpstream(node.setups)
		case release.TeardownWaitsForScope:
			node.addIndirectUpstream(node.listTeardownScope())
		}
	}
}

// listTeardownScope returns the tasks between the teardown task n and its setup tasks.
func (n *Node) listTeardownScope() []*Node {
	var firstTasks []*Node
	for _, parent := range n.Parents {
		if parent.IsSetup {
			firstTasks = append(firstTasks, parent.Children...)
		}
	}
	followsSetup := n.graph.markReachable(firstTasks, scenario.Downstream)
	return slices.DeleteFunc(n.listRelatives(scenario.Upstream), func(other *Node) bool {
		return !followsSetup[other.Index]
	})
}

// addIndirectUpstream makes n depend on those of nodes that are not its parents.
func (n *Node) addIndirectUpstream(nodes []*Node) {
	for _, other := range nodes {
		if n.TriggerRule != scenario.Always && !slices.Contains(n.Parents, other) {
			n.indirectUpstream = append(n.indirectUpstream, other)
			other.indirectDependents = append(other.indirectDependents, n)
		}
	}
}

// listLeaves returns the tasks whose states determine that of a run. It ignores teardown tasks without
// on_failure_fail_dagrun, unless there is no other task.
func (g *Graph) listLeaves() []*Node {
	isRelevant := func(n *Node) bool { return !n.IsTeardown || n.OnFailureFailDagrun }
	leaves := slices.DeleteFunc(slices.Clone(g.Order), func(n *Node) bool {
		return !isRelevant(n) || slices.ContainsFunc(n.Children, isRelevant)
	})
	if len(leaves) > 0 {
		return leaves
	}
	return slices.DeleteFunc(slices.Clone(g.Order), func(n *Node) bool { return len(n.Children) > 0 })
}

// addSetupsAndTeardowns returns the tasks that Airflow clears when nodes are selected: they, their setup tasks and the
// teardown tasks of those.
func (g *Graph) addSetupsAndTeardowns(nodes []*Node) []*Node {
	isIncluded := make([]bool, len(g.Nodes))
	for _, node := range nodes {
		isIncluded[node.Index] = true
	}
	all := slices.Clone(nodes)
	for _, node := range nodes {
		setups := node.setups
		if node.IsSetup {
			setups = []*Node{node}
		}
		for _, setup := range setups {
			for _, other := range append(setup.listTeardowns(), setup) {
				if !isIncluded[other.Index] {
					all, isIncluded[other.Index] = append(all, other), true
				}
			}
		}
	}
	return all
}
