package export

import (
	"bytes"
	"encoding/json"
	"slices"
	"strings"

	"github.com/dagtime/dagtime/engine/internal/link"
	"github.com/dagtime/dagtime/engine/internal/template"
	"github.com/dagtime/dagtime/engine/scenario"
)

const unknownFunction = "lambda *args, **kwargs: " + scenario.UnknownMarker

// answerableKeys are the DAG keys that become unknown if an answer changes them. Other changed keys are only removed.
var answerableKeys = []string{"schedule", "start_date", "end_date", "timezone", "catchup", "max_active_runs"}

// projectRedactor removes source code, addresses and answers from the DAGs of a project's link.
type projectRedactor struct {
	// omissions contains what has been removed so far.
	omissions map[link.Omission]bool
	// expressions caches template.RedactSource.
	expressions map[string][]string
	// sensedTasks contains the {dag_id, task_id} of each task that a sensor names.
	sensedTasks                map[[2]string]bool
	omitsTemplates, omitsTasks bool
}

// isAddress reports whether text can be an email address or a chat handle.
func isAddress(text string) bool { return strings.Contains(text, "@") }

// redactDAG returns the JSON members of dag for a link.
func (r *projectRedactor) redactDAG(dag scenario.DAG) scenario.Object {
	owners := strings.Split(dag.Owner, ",")
	dag.Owner = strings.TrimSpace(strings.Join(slices.DeleteFunc(owners, isAddress), ","))
	dag.Tags = slices.DeleteFunc(slices.Clone(dag.Tags), isAddress)
	for _, object := range []*json.RawMessage{&dag.Params, &dag.UserDefinedMacros, &dag.UserDefinedFilters} {
		r.redactObject(object)
	}
	tasks := make([]scenario.Task, 0, len(dag.Tasks))
	for _, task := range dag.Tasks {
		if r.omitsTasks {
			task.Upstream, task.Assume, r.omissions[link.OmitsTasks] = nil, nil, true
			if task.GetLinkedDagID() == "" && len(task.Outlets) == 0 && !r.sensedTasks[[2]string{dag.ID, task.ID}] {
				continue
			}
		}
		tasks = append(tasks, r.redactTask(task))
	}
	if r.omitsTasks && len(dag.Tasks) > 0 && !dag.IsUnknown("tasks") {
		dag.Unknown = append(slices.Clip(dag.Unknown), "tasks")
	}
	dag.Tasks = tasks
	return dag.ToObject()
}

func (r *projectRedactor) redactObject(object *json.RawMessage) {
	if len(*object) > 0 && string(*object) != scenario.UnknownJSON {
		*object, r.omissions[link.OmitsParams] = json.RawMessage(scenario.UnknownJSON), true
	}
}

func (r *projectRedactor) redactTask(task scenario.Task) scenario.Task {
	r.redactObject(&task.Params)
	task.Attributes, task.Templates = nil, r.redactTemplates(task.Templates)
	if task.Operator == nil {
		return task
	}
	task.Operator = new(*task.Operator)
	if task.Operator.PythonCallable != "" {
		task.Operator.PythonCallable, r.omissions[link.OmitsFunctions] = "", true
	}
	if task.Operator.ExecutionDateFn != "" { // Without a function, the sensor would wait for its own logical date.
		task.Operator.ExecutionDateFn, r.omissions[link.OmitsFunctions] = unknownFunction, true
	}
	return task
}

func (r *projectRedactor) redactTemplates(sources []string) (redacted []string) {
	for _, source := range sources {
		if r.omitsTemplates {
			r.omissions[link.OmitsTemplates] = true
			return nil
		}
		expressions, isCached := r.expressions[source]
		if !isCached {
			expressions = slices.DeleteFunc(template.RedactSource(source), isAddress)
			r.expressions[source] = expressions
		}
		if strings.Contains(source, "{%") {
			r.omissions[link.OmitsParams] = true
		}
		for _, expression := range expressions {
			if len(redacted) < scenario.MaxTemplates && !slices.Contains(redacted, expression) {
				redacted = append(redacted, expression)
			}
		}
	}
	return redacted
}

// removeAnswers returns the members of unanswered, without the values that differ in answered. No part of the result
// comes from answered, because an answer can end up in any text: a cron, a tag, a task's id or a template.
func (r *projectRedactor) removeAnswers(answered, unanswered scenario.Object) scenario.Object {
	isChanged := func(key string) bool {
		return !bytes.Equal(scenario.AppendJSON(nil, answered.Get(key)), scenario.AppendJSON(nil, unanswered.Get(key)))
	}
	unknownKeys, _ := unanswered.Get("unknown").([]any)
	for _, key := range append(slices.Clip(answerableKeys), "tasks") {
		if isChanged(key) && !slices.Contains(unknownKeys, any(key)) {
			unknownKeys = append(unknownKeys, key)
		}
	}
	var retained scenario.Object
	for _, member := range unanswered {
		if member.Key != "unknown" && (member.Key == "tasks" || member.Key == "caveats" || !isChanged(member.Key)) {
			retained = append(retained, member)
		}
	}
	if len(unknownKeys) > 0 {
		retained = append(retained, scenario.Member{Key: "unknown", Value: unknownKeys})
	}
	if !bytes.Equal(scenario.AppendJSON(nil, answered), scenario.AppendJSON(nil, retained)) {
		r.omissions[link.OmitsAnswers] = true
	}
	return retained
}
