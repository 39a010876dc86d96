package dagimport

import (
	"slices"

	"github.com/dagtime/dagtime/engine/internal/message"
	py "github.com/dagtime/dagtime/engine/internal/python"
	"github.com/dagtime/dagtime/engine/internal/python/syntax"
	"github.com/dagtime/dagtime/engine/internal/words"
)

// dagSettings are the DAG arguments that affect scheduling.
const dagSettings = `dag_id schedule schedule_interval timetable start_date end_date catchup max_active_runs
	max_active_tasks concurrency dagrun_timeout params default_args max_consecutive_failed_dag_runs fail_fast fail_stop
	allowed_run_types`

// isSetting contains the names whose source spans are recorded in slotSpans.
var isSetting = words.NewSet(
	dagSettings + " template_undefined render_template_as_native_obj " + taskSettings + " " + dagOnlyOptions,
)

// dag is a DAG object.
type dag struct {
	object
	arguments, defaults *py.Dict
	span                syntax.Span
	// callSpans is the result of listCallSpans for the constructor's call.
	callSpans []syntax.Span
	tasks     []*task
	tasksByID map[string]*task
	// taskDict is the Python view of tasksByID. It is updated on access.
	taskDict   py.Dict
	groupsByID map[string]*group
	// maxSuffixes maps each id prefix to the highest n among the ids of the form prefix__n.
	maxSuffixes map[string]int
	// isRegistered is set if DagBag collects the DAG.
	isRegistered bool
	// unknownCondition and branchID are those of the interpreter at the DAG's construction.
	unknownCondition value
	branchID         int
	// extraInstanceCount is the number of mapped instances in addition to one for each task.
	extraInstanceCount int
	// isImported is set if the top level of another module constructed it.
	isImported bool
	// isSubDAG is set if a SubDagOperator runs the DAG, so that the scheduler does not.
	isSubDAG bool
	// isConditional is set if the constructor call may not run, or may have its exception caught.
	isConditional, hasConditionalEdges bool
	// incompleteSpans are the spans of code that may add unknown tasks or dependencies.
	incompleteSpans []syntax.Span
	// unknownTaskID is the unknown value of the first task id that is unknown, or nil.
	unknownTaskID value
	notes         []Note
}

const maxIncompleteSpans = 5

func (d *dag) markIncomplete(span syntax.Span) {
	if len(d.incompleteSpans) < maxIncompleteSpans && !slices.Contains(d.incompleteSpans, span) {
		d.incompleteSpans = append(d.incompleteSpans, span)
	}
}

// dagSteps and taskSteps are the costs of a DAG and of a task, which bound their number in a file. taskBytes is the
// memory that the code for one task may use in addition to py.MaxMemoryBytes.
const (
	dagSteps  = 100
	taskSteps = 20
	taskBytes = 4 << 10
)

func (r *interpreter) newDAG(c *call) *dag {
	r.thread.AddSteps(dagSteps)
	d := &dag{
		arguments:        r.buildKeywordDict(c),
		callSpans:        r.listCallSpans(c.span),
		isImported:       r.importer != r.main,
		span:             c.span,
		unknownCondition: r.unknownCondition,
		branchID:         r.branchID,
		isConditional:    !r.isUnconditional(),
		tasksByID:        map[string]*task{},
		groupsByID:       map[string]*group{},
		maxSuffixes:      map[string]int{},
	}
	// The third positional parameter is schedule, or schedule_interval in Airflow 1.10 and early 2.x.
	for i, name := range []string{"dag_id", "description", "schedule"} {
		if i < len(c.values) {
			span := c.span
			if i < len(c.nodes) {
				span = c.nodes[i].Span
			}
			d.arguments.Set(r.thread, name, c.values[i])
			r.slotSpans[slot{dict: d.arguments, name: name}] = span
		}
	}
	r.applyConfigDefaults(d.arguments, r.config.DAGArguments)
	d.defaults = r.mergeDicts(c.span, r.lookupEntry(d.arguments, "default_args"))
	if params, ok := d.arguments.GetByName("params").(*py.Dict); ok {
		d.arguments.Set(r.thread, "params", r.mergeDicts(c.span, params))
	}
	r.dags = append(r.dags, d)
	return d
}

// applyConfigDefaults adds each of defaults that arguments certainly lacks.
func (r *interpreter) applyConfigDefaults(arguments *py.Dict, defaults []py.Keyword) {
	for _, keyword := range defaults {
		if r.lookupEntry(arguments, keyword.Name) == nil {
			arguments.Set(r.thread, keyword.Name, keyword.Value)
		}
	}
}

// findOwningDAG returns v if it is a DAG, the DAG that contains v, or nil.
func findOwningDAG(v value) *dag {
	switch v := unwrapInstance(v).(type) {
	case *dag:
		return v
	case *task:
		return v.dag
	case *group:
		return v.dag
	case *xcom:
		return v.tasks[0].dag
	}
	return nil
}

func (r *interpreter) getDAGAttribute(d *dag, name string, span syntax.Span) value {
	switch name {
	case "task":
		return &nativeFunction{call: func(c *call) value {
			return r.callDefinition(
				name, "", c.prependArguments(&call{keywords: []py.Keyword{{Name: "dag", Value: d}}}),
			)
		}}
	case "add_task", "add_tasks":
		return &nativeFunction{call: func(c *call) value {
			for _, t := range r.resolveEndpoints(c.getArgument(0, name[len("add_"):]), true, c.span) {
				r.addTaskToDAG(d, t)
			}
			return py.None
		}}
	case "get_task", "set_dependency":
		return &nativeFunction{call: func(c *call) value {
			findTask := func(id value) value {
				return py.GetItem(r.thread, r.getDAGAttribute(d, "task_dict", span), id)
			}
			if name == "get_task" {
				return findTask(c.getArgument(0, "task_id"))
			}
			return r.applyShiftOperator(
				">>", findTask(c.getArgument(0, "upstream_task_id")), findTask(c.getArgument(1, "downstream_task_id")),
				c.span,
			)
		}}
	case "task_dict":
		for _, t := range d.tasks[min(py.Len(r.thread, &d.taskDict), len(d.tasks)):] {
			d.taskDict.Set(r.thread, t.id, t)
		}
		return &d.taskDict
	case "tasks":
		return newTaskList(r.thread, d.tasks)
	case "roots", "leaves":
		return newTaskList(r.thread, findBoundaryTasks(r.thread, d.tasks, name == "leaves"))
	case "default_args":
		return d.defaults
	case "params":
		if d.arguments.GetByName(name) == nil {
			d.arguments.Set(r.thread, name, &py.Dict{})
		}
		return d.arguments.GetByName(name)
	case "param":
		return &nativeFunction{call: func(c *call) value {
			if defaultValue := c.getArgument(1, "default"); defaultValue != nil {
				r.setItem(
					r.getDAGAttribute(d, "params", span), firstNonNil(c.getArgument(0, "name"), py.None), defaultValue,
					c.span,
				)
			}
			return r.newDAGParam(c.span)
		}}
	case "dag_id", "start_date", "end_date", "tags", "description", "catchup", "max_active_runs", "dagrun_timeout",
		"user_defined_macros":
		return d.arguments.GetByName(name)
	case "task_ids":
		return r.listTaskIDs(d.tasks)
	case "has_task":
		return &nativeFunction{call: func(c *call) value {
			existing := d.tasksByID[py.AsStr(firstNonNil(c.getArgument(0, "task_id"), py.None))]
			if existing != nil {
				return firstNonNil(existing.unknownCondition, true)
			}
			return firstNonNil(d.unknownTaskID, false)
		}}
	case "__enter__", "__exit__":
		return r.getContextMethod(d, name)
	case "test", "cli", "run", "clear":
		return &nativeFunction{call: func(*call) value { return py.None }}
	}
	return nil
}

// newDAGParam returns the placeholder for a param, which has a value only in a run.
func (r *interpreter) newDAGParam(span syntax.Span) value {
	return r.newUnknown(&origin{reason: message.New("dagfile.unknown.dag_param"), span: span, sideEffectFree: true})
}
