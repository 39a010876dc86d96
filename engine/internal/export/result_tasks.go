package export

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/dagtime/dagtime/engine/internal/scheduler"
	"github.com/dagtime/dagtime/engine/internal/session"
	"github.com/dagtime/dagtime/engine/internal/template"
	"github.com/dagtime/dagtime/engine/scenario"
)

// taskWriter writes the "tasks" key of each run of one DAG.
type taskWriter struct {
	// taskIndexes is sorted by TaskKey. objectPrefixes maps a task index to the start of its JSON object.
	taskIndexes    []int
	objectPrefixes [][]byte
	tries          []scheduler.Try

	history   *scheduler.History
	templates session.TemplateCache
	// context is that of run, once a template has needed it.
	run     *scheduler.DagRun
	context *template.Context
}

func newTaskWriter(history *scheduler.History) *taskWriter {
	w := &taskWriter{history: history, templates: session.TemplateCache{}}
	for taskIndex, key := range history.TaskKeys {
		prefix := scenario.AppendJSON([]byte(`{"task_id":`), key.ID)
		if key.MapIndex != scheduler.Unmapped {
			prefix = strconv.AppendInt(append(prefix, `,"map_index":`...), int64(key.MapIndex), 10)
		}
		w.taskIndexes, w.objectPrefixes = append(w.taskIndexes, taskIndex), append(w.objectPrefixes, prefix)
	}
	slices.SortFunc(w.taskIndexes, func(a, b int) int { return history.TaskKeys[a].Compare(history.TaskKeys[b]) })
	return w
}

func (w *taskWriter) startRun(run *scheduler.DagRun) { w.run, w.context = run, nil }

func (w *taskWriter) appendTasks(text []byte, run *scheduler.DagRun, r *renderer) []byte {
	if run.Tasks == nil {
		return text
	}
	w.startRun(run)
	text = append(text, `,"tasks":[`...)
	for _, taskIndex := range w.taskIndexes {
		if ti := &run.Tasks[taskIndex]; ti.State != scheduler.TaskAbsent {
			text = w.appendTries(w.appendStatus(AppendComma(text), ti), ti)
			text = append(w.appendRendered(text, ti, r), '}')
		}
	}
	return append(text, ']')
}

// appendRendered adds the "rendered" key, which maps each source of the task to its outcome, if there is any.
func (w *taskWriter) appendRendered(text []byte, ti *scheduler.TaskInstance, r *renderer) []byte {
	task := cmp.Or(w.run.Version.Graph.Nodes[ti.Node.Index], ti.Node).Task
	if len(task.Templates) == 0 {
		return text
	}
	if w.context == nil {
		w.context = template.NewContext(w.history, w.run)
	}
	context := w.context.ForTask(task)
	text = append(text, `,"rendered":{`...)
	for i, source := range task.Templates {
		if slices.Index(task.Templates, source) < i {
			continue
		}
		if i > 0 {
			text = append(text, ',')
		}
		start := len(text)
		text = append(scenario.AppendJSON(text, source), ':')
		r.addUsage(len(text)-start, 0)
		text = r.appendRendering(text, w.templates.Compile(source), context)
	}
	return append(text, '}')
}

// appendStatus appends the object of ti up to its priority_weight.
func (w *taskWriter) appendStatus(text []byte, ti *scheduler.TaskInstance) []byte {
	text = append(text, w.objectPrefixes[ti.Node.Index]...)
	if ti.State == scheduler.TaskNoStatus {
		text = append(text, `,"state":null`...)
	} else {
		text = append(append(append(text, `,"state":"`...), ti.State.String()...), '"')
	}
	return strconv.AppendInt(append(text, `,"priority_weight":`...), int64(ti.Node.Priority), 10)
}

// listTries returns the tries of ti, which are valid until the next call.
func (w *taskWriter) listTries(ti *scheduler.TaskInstance) []scheduler.Try {
	w.tries = ti.AppendTries(w.tries[:0])
	return w.tries
}

func (w *taskWriter) appendTries(text []byte, ti *scheduler.TaskInstance) []byte {
	text = append(text, `,"tries":[`...)
	for _, try := range w.listTries(ti) {
		text = appendInstant(AppendComma(text), `{"started_at":`, try.StartedAt)
		text = append(appendInstant(text, `,"ended_at":`, try.EndedAt), '}')
	}
	return append(text, ']')
}
