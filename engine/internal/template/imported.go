package template

// This file decides what is unknown about a DAG that was read from a file. A DAG typed into the form is complete,
// so a name that it lacks is an error. An imported one may have more than the scenario contains.

import (
	"slices"
	"strings"

	py "github.com/dagtime/dagtime/engine/internal/python"
	"github.com/dagtime/dagtime/engine/internal/scheduler"
	"github.com/dagtime/dagtime/engine/scenario"
)

// isUnknownDAGAttribute reports whether the file may assign dag.NAME a value that the scenario does not contain.
func isUnknownDAGAttribute(dag *scenario.DAG, name string) bool {
	switch name {
	case "dag_display_name", "owner", "description", "doc_md", "tags", "default_args":
		return dag.IsImported()
	case "task_ids":
		name = "tasks"
	case "schedule_interval", "timetable", "previous_schedule", "following_schedule":
		name = "schedule"
	case "safe_dag_id":
		name = "dag_id"
	case "concurrency":
		name = "max_active_tasks"
	case "params":
		return false // Unknown params are marked in their JSON.
	}
	return dag.IsUnknown(name)
}

// isUnknownRunValue reports whether the variable or dag_run attribute name depends on a key that the file lacks.
func isUnknownRunValue(dag *scenario.DAG, name string) bool {
	switch name {
	case "dag_id", "task_instance_key_str":
		return dag.IsUnknown("dag_id")
	case "data_interval_start", "data_interval_end":
		return dag.HasUnknownSchedule()
	}
	return strings.HasSuffix(name, "_success") && dag.HasUnknownSchedule()
}

// isUnknownTaskAttribute reports whether only Task.Attributes can determine task.NAME.
func isUnknownTaskAttribute(dag *scenario.DAG, name string) bool {
	switch name {
	case "task_id", "dag", "dag_id", "params":
		return false
	case "task_display_name", "label", "owner", "queue", "doc_md", "email", "execution_timeout", "inlets", "outlets":
		return dag.IsImported()
	}
	return dag.IsUnknown("tasks")
}

func mayBeMapped(dag *scenario.DAG, task *scenario.Task) bool {
	return slices.ContainsFunc(dag.Caveats, func(caveat scenario.Caveat) bool {
		isInGroup := caveat.Subject == "" || strings.HasPrefix(task.ID, caveat.Subject+".")
		return caveat.Kind == scenario.CaveatMapping && (isInGroup || caveat.Subject == task.ID)
	})
}

// FindFallback implements jinja.Context.
func (c *Context) FindFallback(thread *py.Thread, owner py.Value, name string) py.Value {
	dag := c.run.Version.DAG
	switch owner := owner.(type) {
	case nil:
		if c.macros.Partial || dag.IsUnknown("user_defined_macros") {
			return py.Unknown{Reason: "template.unknown.user_macro"}
		}
	case *operator:
		attribute := findAttribute(thread, owner.task, name)
		if attribute == nil && dag.IsImported() {
			return py.UnknownValue
		}
		return attribute
	case *py.Instance:
		if owner == c.release.macros && dag.IsImported() {
			return py.Unknown{Reason: "template.unknown.plugin"}
		}
	}
	return nil
}

// hasUnknownConf reports whether a TriggerDagRunOperator may have passed a conf, which also overrides params.
func (c *Context) hasUnknownConf() bool {
	return c.run.IsTriggeredByOperator && c.run.Version.DAG.IsImported()
}

// isTriggerInput reports whether owner is params or dag_run.conf in a run to which a user can pass a conf.
func (c *Context) isTriggerInput(owner py.Value) bool {
	dict, isDict := owner.(*py.Dict)
	acceptsConf := c.run.Type == scheduler.Manual || c.run.IsTriggeredByOperator || c.run.Type == scheduler.Backfill
	return isDict && acceptsConf && c.run.Version.DAG.IsImported() && (c.params == dict || c.conf == dict)
}

// findAttribute returns the operator's attribute from task.Attributes, or nil.
func findAttribute(thread *py.Thread, task *scenario.Task, name string) py.Value {
	value := loadObject(thread, task.Attributes).Get(thread, name)
	if value == nil {
		return nil
	}
	return maskTemplates(thread, value)
}

// maskTemplates makes unknown each string of v that is itself a template, or names a template file.
// Airflow renders fields in place, so the value depends on the order of the operator's template_fields.
func maskTemplates(thread *py.Thread, v py.Value) py.Value {
	switch v := v.(type) {
	case string:
		isFile := strings.HasSuffix(v, ".sql") || strings.HasSuffix(v, ".sh")
		if isFile || hasJinjaSyntax(v) {
			return py.Unknown{Reason: "template.unknown.field_order"}
		}
	case *py.List:
		for i, item := range v.Items {
			v.Items[i] = maskTemplates(thread, item)
		}
	case *py.Dict:
		for _, key := range v.ListKnownKeys() {
			v.Set(thread, key, maskTemplates(thread, v.Get(thread, key)))
		}
	}
	return v
}
