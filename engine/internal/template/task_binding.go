package template

import (
	"slices"

	py "github.com/dagtime/dagtime/engine/internal/python"
	"github.com/dagtime/dagtime/engine/internal/tz"
	"github.com/dagtime/dagtime/engine/scenario"
)

// Source is a template's text with its task. Task is nil for a scenario-level template.
type Source struct {
	Text string
	Task *scenario.Task
}

// ListSources returns the scenario-level templates that no task of s has, then those of each task of dag.
func ListSources(s *scenario.Scenario, dag *scenario.DAG) (sources []Source) {
	for _, text := range s.Templates {
		if !hasOwner(s, text) {
			sources = append(sources, Source{Text: text})
		}
	}
	for i := range dag.Tasks {
		for _, text := range dag.Tasks[i].Templates {
			sources = append(sources, Source{text, &dag.Tasks[i]})
		}
	}
	return sources
}

// findOwner returns the first task of dag that has source, or nil.
func findOwner(dag *scenario.DAG, source string) *scenario.Task {
	for i := range dag.Tasks {
		if slices.Contains(dag.Tasks[i].Templates, source) {
			return &dag.Tasks[i]
		}
	}
	return nil
}

func hasOwner(s *scenario.Scenario, source string) bool {
	for i := range s.DAGs {
		if findOwner(&s.DAGs[i], source) != nil {
			return true
		}
	}
	return false
}

// ForTask returns the context of one task in the same run. It returns c if task is nil.
// A task of another version of the DAG is replaced with the one that has its ID.
func (c *Context) ForTask(task *scenario.Task) *Context {
	if task == nil {
		return c
	}
	c.loadSettings()
	bound := *c
	bound.Task, bound.isTaskBound, bound.params, bound.conf = task, true, nil, nil
	tasks := c.getTasks()
	for offset := range tasks {
		index := (c.lastTaskIndex + offset) % len(tasks)
		if tasks[index].ID == task.ID {
			bound.Task, c.lastTaskIndex = &tasks[index], index
			break
		}
	}
	return &bound
}

// getRenderTime returns when Airflow renders the templates, or tz.Unset if the run or the task has not started.
func (c *Context) getRenderTime() tz.Instant {
	if c.clock != nil {
		return *c.clock
	}
	if !c.isTaskBound {
		return c.run.ExecutionStart()
	}
	instances, index := c.history.WithTasks(&c.run).Tasks, c.history.FindTaskIndex(c.Task.ID)
	if index < 0 || index >= len(instances) {
		return c.run.ExecutionStart()
	}
	tries := instances[index].AppendTries(nil)
	if len(tries) == 0 {
		return tz.Unset
	}
	return tries[0].StartedAt
}

// mergeParams returns the DAG's params, updated with those of task.
func (c *Context) mergeParams(thread *py.Thread, task *scenario.Task) *py.Dict {
	params, overrides := loadObject(thread, c.run.Version.DAG.Params), loadObject(thread, task.Params)
	if overrides.Partial {
		return overrides // Any key of the DAG's may be overridden.
	}
	for _, key := range py.ListItems(thread, overrides) {
		params.Set(thread, key, overrides.Get(thread, key))
	}
	return params
}
