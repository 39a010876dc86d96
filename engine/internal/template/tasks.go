package template

import (
	"cmp"
	"slices"

	py "github.com/dagtime/dagtime/engine/internal/python"
	"github.com/dagtime/dagtime/engine/scenario"
)

var (
	defaultTasks = []scenario.Task{scenario.NewTask("task")}
	setClass     = &py.Class{Name: "set", Unimplemented: `add copy difference discard intersection isdisjoint
		issubset issuperset union update`}
)

// newSet returns a set of at most one name. A larger set is NotImplemented, because its order varies between processes.
func newSet(thread *py.Thread, names []string) py.Value {
	text := "set()"
	if len(names) > 1 {
		return py.NotImplemented
	} else if len(names) == 1 {
		text = "{" + py.Repr(thread, names[0]) + "}"
	}
	dict := py.CallMethod(thread, &py.Dict{}, "fromkeys", py.NewStringList(thread, names))
	keys := py.CallMethod(thread, dict, "keys")
	return &py.Derived{Type: setClass, Repr: text, Base: keys, Str: text}
}

func (c *Context) getTasks() []scenario.Task {
	if tasks := c.run.Version.DAG.Tasks; len(tasks) > 0 {
		return tasks
	}
	return defaultTasks
}

// findTasks evaluates the DAG member task_ids, tasks or get_task.
func (c *Context) findTasks(thread *py.Thread, a *py.Args) py.Value {
	var found []py.Value
	tasks := c.getTasks()
	thread.AddSteps(len(tasks))
	for i := range tasks {
		switch {
		case a.Name == "task_ids":
			found = append(found, tasks[i].ID)
		case a.Name == "tasks":
			found = append(found, c.newTaskObject(&tasks[i]))
		case tasks[i].ID == a.Str(0):
			return c.newTaskObject(&tasks[i])
		}
	}
	if a.Name == "get_task" {
		return py.NotImplemented // The real DAG may have tasks that the scenario omits.
	}
	return py.NewList(thread, found)
}

// operator is the value of `task`.
type operator struct {
	py.Instance
	task *scenario.Task
}

func (c *Context) newTaskObject(task *scenario.Task) py.Value {
	getMember := func(thread *py.Thread, a *py.Args) py.Value { return c.evalTaskMember(thread, task, a) }
	return &operator{py.Instance{Type: c.release.task, Dispatch: getMember}, task}
}

// getTaskDate returns start_date or end_date of task. DAG.add_task narrows them to the DAG's.
func (c *Context) getTaskDate(thread *py.Thread, task *scenario.Task, a *py.Args) py.Value {
	d, taskDate := c.run.Version, task.EndDate
	if a.Name == "start_date" {
		taskDate = task.StartDate
	}
	if taskDate == nil || isUnknownDAGAttribute(d.DAG, a.Name) {
		return c.evalDAGMember(thread, a)
	}
	parseTime := max(c.run.ExecutionStart(), c.run.RunAfter)
	date := d.Scenario.ResolveDate(d.DAG, taskDate, parseTime)
	if a.Name == "start_date" && d.DAG.StartDate != nil {
		date = max(date, d.Scenario.ResolveDate(d.DAG, d.DAG.StartDate, parseTime))
	} else if a.Name == "end_date" && d.DAG.EndDate != nil {
		date = min(date, d.Scenario.ResolveDate(d.DAG, d.DAG.EndDate, parseTime))
	}
	return c.newPendulumDate(date)
}

func (c *Context) evalTaskMember(thread *py.Thread, task *scenario.Task, a *py.Args) py.Value {
	if isUnknownTaskAttribute(c.run.Version.DAG, a.Name) {
		return cmp.Or(findAttribute(thread, task, a.Name), py.Value(py.UnknownValue))
	}
	switch a.Name {
	case "task_id", "task_display_name", "label":
		return task.ID
	case "dag":
		return c.newObject("dag")
	case "dag_id":
		return c.evalDAGMember(thread, a)
	case "start_date", "end_date":
		return c.getTaskDate(thread, task, a)
	case "params":
		if task == c.Task {
			return c.getParams(thread)
		}
		return c.mergeParams(thread, task)
	case "retries":
		return task.Retries
	case "retry_delay":
		return toTimedeltaOrNone(&task.RetryDelay)
	case "execution_timeout":
		return cmp.Or(findAttribute(thread, task, a.Name), toTimedeltaOrNone(task.ExecutionTimeout))
	case "pool":
		return task.Pool
	case "pool_slots":
		return task.PoolSlots
	case "priority_weight":
		return task.PriorityWeight
	case "depends_on_past":
		return task.DependsOnPast || task.WaitForDownstream
	case "wait_for_downstream":
		return task.WaitForDownstream
	case "trigger_rule":
		return c.newEnumValue(thread, triggerRuleClass, string(task.TriggerRule))
	case "upstream_task_ids":
		return newSet(thread, task.Upstream)
	case "downstream_task_ids":
		var ids []string
		for _, other := range c.getTasks() {
			if slices.Contains(other.Upstream, task.ID) {
				ids = append(ids, other.ID)
			}
		}
		return newSet(thread, ids)
	case "inlets", "outlets":
		if a.Name == "outlets" && len(task.Outlets) > 0 {
			return deploymentValue
		}
		return &py.List{}
	}
	return cmp.Or(findAttribute(thread, task, a.Name), getDefaultMember(a.Name))
}
