package dagimport

import (
	"slices"

	py "github.com/dagtime/dagtime/engine/internal/python"
	"github.com/dagtime/dagtime/engine/internal/python/syntax"
	"github.com/dagtime/dagtime/engine/scenario"
)

// taskRole marks a setup or a teardown task.
type taskRole struct {
	isSetup, isTeardown bool
	// failsDagRun is on_failure_fail_dagrun, or nil.
	failsDagRun value
}

// setRole applies a decorator or a method. name is "setup" or "teardown", and c contains its arguments.
func (role *taskRole) setRole(name string, c *call) {
	if name == "setup" {
		role.isSetup = true
		return
	}
	role.isTeardown = true
	role.failsDagRun = firstNonNil(omitNone(c.getArgument(-1, "on_failure_fail_dagrun")), role.failsDagRun)
}

// callRoleMethod evaluates node.as_setup() or node.as_teardown().
func (r *interpreter) callRoleMethod(node value, name string, c *call) {
	for _, t := range r.resolveEndpoints(node, true, c.span) {
		t.setRole(name, c)
		if t.dag != nil && r.unknownCondition != t.unknownCondition {
			t.dag.markIncomplete(c.span)
		}
	}
	if setups := omitNone(c.getArgument(-1, "setups")); setups != nil {
		r.addDependencies(setups, node, c.span)
		for _, t := range r.resolveEndpoints(setups, true, c.span) {
			t.isSetup = true
		}
	}
}

// enterRoleContext evaluates `with t:` for a setup or a teardown task. The returned function puts the tasks of the
// block between t and its direct counterparts.
func (r *interpreter) enterRoleContext(t *task, span syntax.Span) func() {
	setups, teardowns := []*task{t}, []*task{t}
	var hasOtherRelatives bool
	if t.isTeardown {
		setups = slices.DeleteFunc(slices.Clone(t.upstream), func(other *task) bool { return !other.isSetup })
		hasOtherRelatives = len(setups) == 0 && len(t.upstream) > 0
	} else {
		teardowns = slices.DeleteFunc(slices.Clone(t.downstream), func(other *task) bool { return !other.isTeardown })
		hasOtherRelatives = len(teardowns) == 0 && len(t.downstream) > 0
	}
	firstIndex := len(r.tasks)
	return func() {
		tasks := r.tasks[firstIndex:]
		roots := slices.DeleteFunc(slices.Clone(tasks), func(other *task) bool { return len(other.upstream) > 0 })
		leaves := slices.DeleteFunc(slices.Clone(tasks), func(other *task) bool { return len(other.downstream) > 0 })
		isNested := slices.ContainsFunc(tasks, func(other *task) bool { return other.isSetup || other.isTeardown })
		if isNested || hasOtherRelatives || len(roots) == 0 || len(leaves) == 0 {
			if t.dag != nil {
				t.dag.markIncomplete(span)
			}
			return
		}
		r.addDependencies(newTaskList(r.thread, setups), newTaskList(r.thread, roots), span)
		r.addDependencies(newTaskList(r.thread, leaves), newTaskList(r.thread, teardowns), span)
	}
}

func (d dagConverter) convertRole(t *task, task *scenario.Task) {
	task.IsSetup, task.IsTeardown = t.isSetup && !t.isTeardown, t.isTeardown
	for _, name := range []string{"is_setup", "is_teardown"} { // An assignment to the attribute.
		if t.getArgument(d.thread, name) != nil {
			d.addArgumentCaveat(name, t.span)
		}
	}
	if !t.isTeardown {
		return
	}
	task.TriggerRule = scenario.AllDoneSetupSuccess
	const name = "on_failure_fail_dagrun"
	if v := firstNonNil(t.getArgument(d.thread, name), t.failsDagRun); isUnknown(v) {
		d.addArgumentCaveat(name, t.span)
	} else if v != nil {
		task.OnFailureFailDagrun = py.IsTruthy(v)
	}
}
