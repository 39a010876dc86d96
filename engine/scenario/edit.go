package scenario

import (
	"cmp"
	"slices"
)

// ReapplyEdits recomputes the EditedDAG of every edit event from s.DAGs and the values of its EditedKeys.
// Call it after changing s.DAGs, s.Events or s.From. It replaces s.Events with a copy, so s can be a shallow copy.
func (s *Scenario) ReapplyEdits() {
	original := s.Events
	s.Events = slices.Clone(original)
	s.applyEdits(func(i int, dag *DAG) {
		event := &original[i]
		if event.EditedDAG == nil { // Validate reports it.
			s.Events[i].EditedDAG = nil
			return
		}
		dag.removeAnsweredKeys(func(key string) bool { return slices.Contains(event.EditedKeys, key) })
		for _, key := range event.EditedKeys {
			dag.copyKey(key, event.EditedDAG)
		}
	})
}

// applyEdits visits the edit events chronologically. It sets each EditedDAG to a copy of the DAG before the edit,
// and passes it to modify with the event's index.
func (s *Scenario) applyEdits(modify func(eventIndex int, dag *DAG)) {
	latestByID := map[string]*DAG{}
	for _, i := range SortEditIndices(s.Events) {
		event := &s.Events[i]
		previous := cmp.Or(latestByID[event.DagID], s.FindDAG(event.DagID))
		if previous == nil {
			continue
		}
		event.EditedDAG = new(*previous)
		modify(i, event.EditedDAG)
		if event.At >= s.From { // Events before From are never applied.
			latestByID[event.DagID] = event.EditedDAG
		}
	}
}

// copyKey copies the value of key, one of editableDAGKeys, from source.
func (d *DAG) copyKey(key string, source *DAG) {
	switch key {
	case "timezone":
		d.Timezone = source.Timezone
	case "start_date":
		d.StartDate = source.StartDate
	case "end_date":
		d.EndDate = source.EndDate
	case "schedule":
		d.Schedule = source.Schedule
	case "catchup":
		d.Catchup = source.Catchup
	case "max_active_runs":
		d.MaxActiveRuns = source.MaxActiveRuns
	case "max_active_tasks":
		d.MaxActiveTasks = source.MaxActiveTasks
	case "dagrun_timeout":
		d.DagrunTimeout = source.DagrunTimeout
	case "max_consecutive_failed_dag_runs":
		d.MaxConsecutiveFailedDagRuns = source.MaxConsecutiveFailedDagRuns
	case "allowed_run_types":
		d.AllowedRunTypes = source.AllowedRunTypes
	case "fail_fast":
		d.FailFast = source.FailFast
	case "params":
		d.Params = source.Params
	case "user_defined_macros":
		d.UserDefinedMacros = source.UserDefinedMacros
	case "user_defined_filters":
		d.UserDefinedFilters = source.UserDefinedFilters
	case "jinja_environment_kwargs":
		d.JinjaEnvironmentKwargs = source.JinjaEnvironmentKwargs
	case "template_undefined":
		d.TemplateUndefined = source.TemplateUndefined
	case "render_template_as_native_obj":
		d.RenderTemplateAsNativeObj = source.RenderTemplateAsNativeObj
	case "tasks":
		d.Tasks = source.Tasks
	}
}
