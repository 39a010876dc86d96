package scheduler

// emptyMappingDep skips a task that is mapped over no values. It follows the other dependencies, because Airflow
// expands a task only once they are met.
type emptyMappingDep struct{}

func (*emptyMappingDep) appliesTo(node *Node) bool {
	return node.MappedCount != nil && *node.MappedCount == 0
}

func (*emptyMappingDep) evaluate(c depContext) depVerdict {
	if c.snapshot != nil { // No instance waits for this dependency.
		return depVerdict{}
	}
	return depVerdict{mappingEmpty, TaskSkipped}
}

func (*emptyMappingDep) addReason(depContext, *DepStatus) {}
