package dagimport

import (
	"slices"

	"github.com/dagtime/dagtime/engine/internal/message"
	py "github.com/dagtime/dagtime/engine/internal/python"
	"github.com/dagtime/dagtime/engine/internal/python/syntax"
)

// label is an Airflow Label, which connects its upstream nodes to its downstream nodes.
type label struct {
	object
	upstream, downstream []value
}

func newTaskList(thread *py.Thread, tasks []*task) *py.List {
	items := make([]value, len(tasks))
	for i, t := range tasks {
		items[i] = t
	}
	return py.NewList(thread, items)
}

// listTaskIDs returns nil if an id is unknown.
func (r *interpreter) listTaskIDs(tasks []*task) value {
	ids := make([]string, len(tasks))
	for i, t := range tasks {
		ids[i] = t.id
	}
	if slices.Contains(ids, "") {
		return nil
	}
	return py.NewStringList(r.thread, ids)
}

// findBoundaryTasks returns the leaves of tasks if selectLeaves is set, or else the roots. A teardown task is never a leaf;
// its direct upstream tasks may be.
func findBoundaryTasks(thread *py.Thread, tasks []*task, selectLeaves bool) []*task {
	isMember := make(map[*task]bool, len(tasks))
	for _, t := range tasks {
		thread.AddSteps(1 + (len(t.upstream)+len(t.downstream))/8)
		isMember[t] = true
	}
	return slices.DeleteFunc(slices.Clone(tasks), func(t *task) bool {
		if selectLeaves {
			isSuccessor := func(next *task) bool { return isMember[next] && (!next.isTeardown || t.isSetup) }
			return t.isTeardown || slices.ContainsFunc(t.downstream, isSuccessor)
		}
		return slices.ContainsFunc(t.upstream, func(upstream *task) bool { return isMember[upstream] })
	})
}

// resolveEndpoints returns the leaf tasks of v if selectLeaves is set, or else its root tasks.
func (r *interpreter) resolveEndpoints(v value, selectLeaves bool, span syntax.Span) []*task {
	switch v := unwrapInstance(v).(type) {
	case *task:
		return []*task{v}
	case *xcom:
		return v.tasks
	case *group:
		return findBoundaryTasks(r.thread, v.tasks, selectLeaves)
	}
	items, isSequence := asSequence(r.thread, v)
	if d := r.findCurrentDAG(); d != nil && (!isSequence || r.findUnknown(v) != nil) {
		d.markIncomplete(span)
	}
	if !isSequence {
		return nil
	}
	r.thread.Enter()
	defer r.thread.Leave()
	var tasks []*task
	for _, item := range items {
		tasks = append(tasks, r.resolveEndpoints(item, selectLeaves, span)...)
	}
	r.thread.CheckItemCount(len(tasks))
	return tasks
}

// findCurrentDAG returns the DAG of the enclosing `with`, or else the last DAG created, or nil.
func (r *interpreter) findCurrentDAG() *dag {
	if r.dag != nil || len(r.dags) == 0 {
		return r.dag
	}
	return r.dags[len(r.dags)-1]
}

// addDependencies executes `from >> to`.
func (r *interpreter) addDependencies(from, to value, span syntax.Span) {
	sourceLabel, startsAtLabel := from.(*label)
	targetLabel, endsAtLabel := to.(*label)
	switch d, isDAG := unwrapInstance(from).(*dag); {
	case isDAG: // Airflow 1.10's dag >> task.
		for _, t := range r.resolveEndpoints(to, false, span) {
			r.addTaskToDAG(d, t)
		}
	case startsAtLabel && endsAtLabel:
	case startsAtLabel:
		items, _ := asSequence(r.thread, to)
		sourceLabel.downstream = append(sourceLabel.downstream, items...)
		r.addLabelDependencies(sourceLabel, span)
	case endsAtLabel:
		items, _ := asSequence(r.thread, from)
		targetLabel.upstream = append(targetLabel.upstream, items...)
		r.addLabelDependencies(targetLabel, span)
	default:
		upstreamTasks, downstreamTasks := r.resolveEndpoints(from, true, span), r.resolveEndpoints(to, false, span)
		for _, upstream := range upstreamTasks {
			for _, downstream := range downstreamTasks {
				r.addEdge(upstream, downstream, span)
			}
		}
	}
}

// addLabelDependencies connects the upstream nodes of l to its downstream nodes. Across task groups, Airflow connects
// the groups.
func (r *interpreter) addLabelDependencies(l *label, span syntax.Span) {
	groups := map[*group]bool{}
	getGroup := func(v value) *group {
		switch v := unwrapInstance(v).(type) {
		case *task:
			return v.group
		case *group:
			return v.parent
		case *xcom:
			return v.tasks[0].group
		}
		return nil
	}
	for _, v := range slices.Concat(l.upstream, l.downstream) {
		r.thread.AddSteps(1)
		groups[getGroup(v)] = true
	}
	if l.upstream == nil || l.downstream == nil {
		return
	}
	for _, side := range [][]value{l.upstream, l.downstream} {
		for i, v := range side {
			if _, isResult := v.(*xcom); len(groups) > 1 && getGroup(v) != nil && !isResult {
				side[i] = getGroup(v)
			}
		}
	}
	r.addDependencies(py.Tuple(l.upstream), py.Tuple(l.downstream), span)
}

func (r *interpreter) addEdge(upstream, downstream *task, span syntax.Span) {
	r.thread.AddSteps(1)
	d := upstream.dag
	if d == nil {
		d = downstream.dag
	}
	if d != nil {
		r.addTaskToDAG(d, upstream)
		r.addTaskToDAG(d, downstream)
		if upstream.dag != downstream.dag {
			r.reportImportError(span, message.New("dagfile.across_dags"))
			return
		}
		if upstream.id != "" && downstream.id != "" {
			upstream, downstream = d.tasksByID[upstream.id], d.tasksByID[downstream.id]
		}
	}
	if edge := [2]*task{upstream, downstream}; !r.edges[edge] {
		r.edges[edge] = true
		if d != nil && r.findConditionSince(d.branchID) != nil {
			d.hasConditionalEdges = true
			d.markIncomplete(span)
		}
		downstream.upstream = append(downstream.upstream, upstream)
		upstream.downstream = append(upstream.downstream, downstream)
	}
}

func (r *interpreter) applyShiftOperator(operator string, left, right value, span syntax.Span) value {
	_, fromList := asSequence(r.thread, left)
	items, toList := asSequence(r.thread, right)
	if fromList && toList {
		r.reportImportError(span, message.New("dagfile.list_to_list"))
	}
	from, to := left, right
	if operator == "<<" {
		from, to = right, left
	}
	if len(items) > 0 && slices.ContainsFunc(items, isLabel) && toList {
		for _, item := range items {
			r.applyShiftOperator(operator, left, item, span)
		}
		return right
	}
	items, _ = asSequence(r.thread, left)
	if fromList && slices.ContainsFunc(items, isLabel) {
		for _, item := range items {
			r.applyShiftOperator(operator, item, right, span)
		}
		return right
	}
	r.addDependencies(from, to, span)
	return right
}

func isLabel(v value) bool {
	_, ok := v.(*label)
	return ok
}

// callChain evaluates chain, chain_linear or cross_downstream.
func (r *interpreter) callChain(name string, c *call) {
	steps := c.values
	if name == "cross_downstream" {
		steps = []value{c.getArgument(0, "from_tasks"), c.getArgument(1, "to_tasks")}
	}
	if c.unknownValues != nil {
		r.resolveEndpoints(c.unknownValues, true, c.span)
	}
	for i := 1; i < len(steps); i++ {
		upstreamTasks, fromList := asSequence(r.thread, steps[i-1])
		downstreamTasks, toList := asSequence(r.thread, steps[i])
		switch {
		case !fromList || !toList:
			r.applyShiftOperator(">>", steps[i-1], steps[i], c.span)
		case name != "chain":
			r.addDependencies(steps[i-1], steps[i], c.span)
		case r.findUnknown(steps[i-1], steps[i]) != nil:
			r.resolveEndpoints(r.findUnknown(steps[i-1], steps[i]), true, c.span)
		case len(upstreamTasks) != len(downstreamTasks):
			r.reportImportError(c.span, message.New("dagfile.uneven_chain"))
		default:
			for j := range upstreamTasks {
				r.addDependencies(upstreamTasks[j], downstreamTasks[j], c.span)
			}
		}
	}
}

// getNodeAttribute returns an attribute of a task, an XComArg, a group or a label, or nil if it is not implemented.
func (r *interpreter) getNodeAttribute(node value, name string, span syntax.Span) value {
	newMethod := func(action func(c *call)) value {
		return &nativeFunction{call: func(c *call) value { action(c); return node }}
	}
	switch name {
	case "set_upstream":
		return newMethod(func(c *call) {
			r.addDependencies(firstNonNil(c.getArgument(0, "task_or_task_list"), py.None), node, c.span)
		})
	case "set_downstream":
		return newMethod(func(c *call) {
			r.addDependencies(node, firstNonNil(c.getArgument(0, "task_or_task_list"), py.None), c.span)
		})
	case "as_setup", "as_teardown":
		return newMethod(func(c *call) { r.callRoleMethod(node, name[len("as_"):], c) })
	case "roots", "leaves":
		return newTaskList(r.thread, r.resolveEndpoints(node, name == "leaves", span))
	}
	switch node := node.(type) {
	case *task:
		return r.getTaskAttribute(node, name)
	case *group:
		return r.getGroupAttribute(node, name)
	case *xcom:
		switch name {
		case "operator":
			return node.tasks[0]
		case "map", "zip", "concat":
			return &nativeFunction{call: func(c *call) value {
				joined := &xcom{tasks: slices.Clip(node.tasks)}
				for _, v := range c.values {
					if other, ok := v.(*xcom); ok {
						joined.tasks = append(joined.tasks, other.tasks...)
					}
				}
				r.thread.CheckItemCount(len(joined.tasks))
				return joined
			}}
		}
	}
	return nil
}

func (r *interpreter) getTaskAttribute(t *task, name string) value {
	switch {
	case name == "output":
		return &xcom{tasks: []*task{t}}
	case name == "task_id" && t.id != "":
		return t.id
	case name == "dag" && t.dag != nil:
		return t.dag
	case name == "dag_id" && t.dag != nil:
		return t.dag.arguments.GetByName(name)
	case name == "task_group" && t.group != nil:
		return t.group
	case name == "log":
		return r.newPureUnknown(t.span)
	case name == "upstream_task_ids":
		return r.listTaskIDs(t.upstream)
	case name == "downstream_task_ids":
		return r.listTaskIDs(t.downstream)
	case name == "upstream_list":
		return newTaskList(r.thread, t.upstream)
	case name == "downstream_list":
		return newTaskList(r.thread, t.downstream)
	case name == "outlets" && t.arguments.GetByName(name) == nil: // The file may append to it.
		t.arguments.Set(r.thread, name, &py.List{})
	case name == "params" && t.getArgument(r.thread, name) == nil:
		r.setArgument(t, name, r.mergeParams(), t.span)
	}
	return firstNonNil(t.arguments.GetByName(name), t.getArgument(r.thread, name))
}
