package dagimport

import (
	"slices"
	"strings"

	"github.com/dagtime/dagtime/engine/internal/message"
	py "github.com/dagtime/dagtime/engine/internal/python"
	"github.com/dagtime/dagtime/engine/internal/python/syntax"
)

// resolveDAGs determines which DAGs DagBag collects. If there are none, it falls back to unregistered DAGs, and then to
// a fragment.
func (r *interpreter) resolveDAGs() {
	for _, v := range r.main.scope.Variables {
		if d, ok := unwrapInstance(v).(*dag); ok {
			d.isRegistered = true
		}
	}
	r.dags = slices.DeleteFunc(r.dags, func(d *dag) bool { return d.isSubDAG || d.isImported && !d.isRegistered })
	hasExternalDAGs := r.reportExternalDAGs()
	if slices.ContainsFunc(r.dags, func(d *dag) bool { return d.isRegistered }) {
		r.dropUnregisteredDAGs()
	} else {
		r.recoverUnregisteredDAGs()
	}
	if len(r.dags) == 0 && !hasExternalDAGs && r.loader == nil {
		r.buildFragmentDAG()
		if len(r.dags) == 0 {
			r.reportLastExternalCall()
		}
	}
	for _, t := range r.tasks {
		// In a project, a file without DAGs may define tasks for the files that import it.
		if t.dag == nil && !t.isImported && (r.loader == nil || len(r.dags) > 0) {
			r.addFileNote(LevelWarning, t.span, message.New("dagfile.no_dag_for_task"))
		}
	}
}

func (r *interpreter) dropUnregisteredDAGs() {
	for _, factory := range r.dagFactories {
		if !factory.isCalled {
			r.addFileNote(LevelWarning, factory.options.span, message.New("dagfile.never_called"))
		}
	}
	for _, d := range r.dags {
		if !d.isRegistered {
			r.addFileNote(LevelWarning, d.span, message.New("dagfile.not_found"))
		}
	}
	r.dags = slices.DeleteFunc(r.dags, func(d *dag) bool { return !d.isRegistered })
}

func (r *interpreter) recoverUnregisteredDAGs() {
	r.suppressesErrors = true
	defer func() { r.suppressesErrors = false }()
	for _, d := range r.dags {
		r.addFileNote(LevelWarning, d.span, message.New("dagfile.not_found"))
	}
	for _, factory := range r.dagFactories {
		if !factory.isCalled {
			r.addFileNote(LevelWarning, factory.options.span, message.New("dagfile.never_called"))
			r.callDAGFactory(factory, &call{span: factory.options.span})
		}
	}
	for _, d := range r.dags {
		d.isRegistered = false
	}
}

// buildFragmentDAG builds a DAG from top-level settings and tasks, for a source that is an excerpt without a DAG call.
func (r *interpreter) buildFragmentDAG() {
	c, defaults := &call{}, r.mergeDicts(syntax.Span{}, r.main.scope.Variables["default_args"], r.fragmentEntries)
	for name := range strings.FieldsSeq(dagSettings) {
		variableSlot := slot{scope: r.main.scope, name: name}
		v := variableSlot.get()
		if tuple, ok := v.(py.Tuple); ok && len(tuple) == 1 { // The line ended in a comma.
			v = tuple[0]
		}
		if v != nil && name != "default_args" {
			c.keywords = append(c.keywords, py.Keyword{Name: name, Value: v, Span: r.slotSpans[variableSlot]})
		}
	}
	if len(c.keywords)+py.Len(r.thread, defaults)+len(r.tasks) == 0 {
		return
	}
	d := r.newDAG(c)
	d.defaults, d.isRegistered, d.isConditional = defaults, true, true
	absent := r.newUnknownAt("dagfile.unknown.not_in_fragment", syntax.Span{})
	if r.findEntry(d.arguments, "schedule", "schedule_interval", "timetable").value == nil {
		d.arguments.Set(r.thread, "schedule", absent)
	}
	if firstNonNil(d.arguments.GetByName("start_date"), r.lookupEntry(defaults, "start_date")) == nil {
		d.arguments.Set(r.thread, "start_date", absent)
	}
	r.addFileNote(LevelInfo, d.span, message.New("dagfile.fragment"))
	for _, t := range r.tasks {
		t.arguments = r.mergeDicts(t.span, defaults, t.arguments)
		r.addTaskToDAG(d, t)
	}
}
