package dagimport

import (
	"slices"

	"github.com/dagtime/dagtime/engine/internal/message"
	"github.com/dagtime/dagtime/engine/scenario"
)

// markDifferencesUnknown marks each setting of d unknown that has a different value in other.
func (d *DAG) markDifferencesUnknown(other *DAG, setReason func(*Setting)) {
	for i := range d.Settings {
		s := &d.Settings[i]
		if s.Tasks != nil || s.Key == "params" {
			continue
		}
		otherSetting := other.FindSetting(s.Key)
		if s.State != StateUnknown &&
			(otherSetting == nil || otherSetting.State == StateUnknown || otherSetting.Text != s.Text) {
			s.State, s.Text = StateUnknown, ""
			setReason(s)
			d.clearSetting(s.Key)
		}
	}
	d.markTemplateDifferences(other)
	d.markOperatorDifferences(other)
	if encodeTasks(d.Tasks) != encodeTasks(other.Tasks) {
		d.Partial, d.UnknownTasks = true, true
		d.Notes = append(d.Notes, Note{LevelWarning, d.File, d.Line, message.New("dagfile.tasks_vary")})
	}
}

// encodeTasks returns the JSON of tasks without their locations.
func encodeTasks(tasks []scenario.Task) string {
	dag := scenario.DAG{Tasks: slices.Clone(tasks)}
	for i := range dag.Tasks {
		task := &dag.Tasks[i]
		task.File, task.Line, task.ContextUses = "", 0, nil
	}
	return string(scenario.AppendJSON(nil, dag.ToObject().Get("tasks")))
}

// markTemplateDifferences removes the templates, and marks the values for templates, that differ in other.
func (d *DAG) markTemplateDifferences(other *DAG) {
	if string(d.Params) != string(other.Params) {
		d.Params = markDifferences(d.Params, other.Params)
		d.FindSetting("params").Text = string(d.Params)
	}
	d.UserDefinedMacros = markDifferences(d.UserDefinedMacros, other.UserDefinedMacros)
	d.UserDefinedFilters = markDifferences(d.UserDefinedFilters, other.UserDefinedFilters)
	d.JinjaEnvironmentKwargs = markDifferences(d.JinjaEnvironmentKwargs, other.JinjaEnvironmentKwargs)
	for i := range min(len(d.Tasks), len(other.Tasks)) {
		task, otherTask := &d.Tasks[i], &other.Tasks[i]
		if task.ID != otherTask.ID {
			continue
		}
		isAbsent := func(source string) bool { return !slices.Contains(otherTask.Templates, source) }
		task.Templates = slices.DeleteFunc(task.Templates, isAbsent)
		task.Params = markDifferences(task.Params, otherTask.Params)
		task.Attributes = markDifferences(task.Attributes, otherTask.Attributes)
		otherTask.Templates, otherTask.Params, otherTask.Attributes = task.Templates, task.Params, task.Attributes
	}
}

// markOperatorDifferences makes the outcome of each operator unknown whose arguments differ in other.
func (d *DAG) markOperatorDifferences(other *DAG) {
	encodeOperator := func(task *scenario.Task) string {
		return string(scenario.AppendJSON(nil, task.Operator.ToObject()))
	}
	for i := range min(len(d.Tasks), len(other.Tasks)) {
		task, otherTask := &d.Tasks[i], &other.Tasks[i]
		if task.ID == otherTask.ID && task.Operator != nil && task.GetClass() == otherTask.GetClass() &&
			encodeOperator(task) != encodeOperator(otherTask) {
			d.markOutcomeUnknown(task)
			other.markOutcomeUnknown(otherTask)
		}
	}
}

func (d *DAG) clearSetting(key string) {
	switch key {
	case "dag_id":
		d.ID = ""
	case "schedule":
		d.Schedule = scenario.Schedule{}
	case "start_date":
		d.StartDate = nil
	case "end_date":
		d.EndDate = nil
	case "timezone":
		d.Timezone = nil
	case "catchup":
		d.Catchup = nil
	case "max_active_runs":
		d.MaxActiveRuns = nil
	case "max_active_tasks":
		d.MaxActiveTasks = nil
	case "dagrun_timeout":
		d.DagrunTimeout = nil
	case "max_consecutive_failed_dag_runs":
		d.MaxConsecutiveFailedDagRuns = 0
	case "allowed_run_types":
		d.AllowedRunTypes = nil
	case "fail_fast":
		d.FailFast = false
	case "template_undefined":
		d.TemplateUndefined = ""
	case "render_template_as_native_obj":
		d.RenderTemplateAsNativeObj = false
	}
}
