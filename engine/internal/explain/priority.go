package explain

import (
	"github.com/dagtime/dagtime/engine/internal/message"
	"github.com/dagtime/dagtime/engine/internal/scheduler"
)

// ExplainPriority formats the terms of the effective priority_weight of node.
func ExplainPriority(node *scheduler.Node) message.Message {
	const maxTerms = 12
	others := node.ListPriorityContributors()
	terms, remainder := []message.Message{}, node.Priority-node.PriorityWeight
	for _, other := range others[:min(len(others), maxTerms)] {
		terms = append(terms, message.New("wait.priority_term", "weight", other.PriorityWeight, "task", other.ID))
		remainder -= other.PriorityWeight
	}
	if len(others) > maxTerms {
		terms = append(terms, message.New("wait.priority_rest", "weight", remainder, "count", len(others)-maxTerms))
	}
	args := []any{"priority", node.Priority, "own", node.PriorityWeight, "rule", string(node.WeightRule)}
	if len(terms) == 0 {
		return message.New("wait.priority_own", args...)
	}
	sum := terms[0]
	for _, term := range terms[1:] {
		sum = message.New("wait.plus", "first", sum, "second", term)
	}
	return message.New("wait.priority_sum", append(args, "terms", sum)...)
}
