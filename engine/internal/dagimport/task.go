package dagimport

import (
	"slices"
	"strconv"
	"strings"

	"github.com/dagtime/dagtime/engine/internal/message"
	py "github.com/dagtime/dagtime/engine/internal/python"
	"github.com/dagtime/dagtime/engine/internal/python/syntax"
	"github.com/dagtime/dagtime/engine/internal/words"
	"github.com/dagtime/dagtime/engine/scenario"
)

// taskSettings are the operator arguments that affect scheduling.
const taskSettings = `depends_on_past wait_for_downstream priority_weight weight_rule pool pool_slots trigger_rule
	retries retry_delay max_active_tis_per_dag task_concurrency outlets max_retry_delay start_date end_date`

var isTaskSetting = words.NewSet(taskSettings)

// task is an operator.
type task struct {
	object
	// id is empty if it is unknown.
	id        string
	class     string
	arguments *py.Dict
	span      syntax.Span
	// callSpans is the result of listCallSpans for span, or nil if span is in the DAG file.
	callSpans            []syntax.Span
	dag                  *dag
	group                *group
	upstream, downstream []*task
	taskRole
	operatorType operatorType
	// unknownKeywords is the unknown operand of ** in its call, or nil.
	unknownKeywords value
	// hasRunCondition is set by @task.run_if and @task.skip_if.
	hasRunCondition           bool
	isMapped, isInMappedGroup bool
	// mappedInputs are the arguments of expand(). mappedArguments maps their names to an unknown value.
	mappedInputs    []value
	mappedArguments map[string]value
	// mappedKeywords are the arguments of expand() with their names, or nil if a name is unknown.
	mappedKeywords []py.Keyword
	// spec is nil for an operator that is not one of Airflow's own.
	spec              *operatorSpec
	operatorArguments []operatorArgument
	// defaults are the default_args of its DAG, its groups and its own call.
	defaults *py.Dict
	// callable is the function that a TaskFlow decorator wraps.
	callable value
	// unknownCondition is interpreter.unknownCondition at the task's construction.
	unknownCondition          value
	isConditional, isSubclass bool
	// isImported is set if the top level of another module constructed it.
	isImported bool
}

// operatorArgument is an argument or an attribute of a task.
type operatorArgument struct {
	name  string
	value value
	span  syntax.Span
	// texts are the strings in value that contain a brace.
	texts []string
}

// xcom is an XComArg: the output of one task, or of several combined by zip or concat.
type xcom struct {
	object
	tasks []*task
	// isReturnValue is set for the whole result of a TaskFlow function.
	isReturnValue bool
}

// findDAGAndGroup returns the DAG and the group to which the call c adds its task or group.
func (r *interpreter) findDAGAndGroup(c *call, groupKey string) (*dag, *group) {
	d, g := r.dag, r.group
	if explicit, ok := unwrapInstance(c.getArgument(-1, "dag")).(*dag); ok && explicit != d {
		d, g = explicit, nil
	}
	if explicit, ok := unwrapInstance(c.getArgument(-1, groupKey)).(*group); ok {
		g = explicit
	}
	if d == nil && g != nil {
		d = g.dag
	}
	return d, g
}

// resolveDefaultArgs returns the default_args of g, or else of d, merged with those of the call c.
func (r *interpreter) resolveDefaultArgs(d *dag, g *group, c *call) *py.Dict {
	var defaults *py.Dict
	switch {
	case g != nil:
		defaults = g.defaults
	case d != nil:
		defaults = d.defaults
	default:
		defaults = &py.Dict{}
	}
	if explicitArgs := c.getArgument(-1, "default_args"); explicitArgs != nil {
		return r.mergeDicts(c.span, defaults, explicitArgs)
	}
	return defaults
}

var taskSettingNames = strings.Fields(taskSettings)

func (r *interpreter) newTask(class string, spec *operatorSpec, c *call, addsSuffix bool) *task {
	r.thread.AddSteps(taskSteps)
	if len(r.tasks) < scenario.MaxTotalTasks {
		r.thread.AddBytes(-taskBytes)
	}
	d, g := r.findDAGAndGroup(c, "task_group")
	defaults := r.resolveDefaultArgs(d, g, c)
	t := &task{
		class: class, spec: spec, span: c.span, group: g, defaults: defaults, unknownCondition: r.unknownCondition,
		isConditional: !r.isUnconditional(), unknownKeywords: c.unknownKeywords,
		isImported: r.importer != r.main,
	}
	if getSourceIndex(c.span) > 0 {
		t.callSpans = r.listCallSpans(c.span)
	}
	unknownDefaults := r.unknownItems[defaults]
	t.arguments = r.buildDict(func(dict *py.Dict) {
		for _, name := range taskSettingNames {
			if i := slices.IndexFunc(c.keywords, func(k py.Keyword) bool { return k.Name == name }); i >= 0 {
				r.setItem(dict, name, c.keywords[i].Value, c.keywords[i].Span)
			} else if v := firstNonNil(c.unknownKeywords, defaults.GetByName(name), unknownDefaults); v != nil {
				r.setItem(dict, name, v, r.slotSpans[slot{dict: defaults, name: name}])
			}
		}
	})
	r.applyConfigDefaults(t.arguments, r.config.TaskArguments)
	id := c.getArgument(0, "task_id")
	if id == nil {
		id = r.newUnknownAt("dagfile.unknown.not_computed", c.span)
	}
	if name, ok := toPlainValue(id).(string); ok && (g == nil || g.unknownID == nil) {
		t.id = g.formatChildID(r.thread, name)
		if addsSuffix && d != nil && d.tasksByID[t.id] != nil {
			base, _ := cutNumericSuffix(t.id)
			t.id = base + "__" + strconv.Itoa(d.maxSuffixes[base]+1)
		}
	} else if d != nil {
		d.markIncomplete(c.span)
		if g != nil {
			id = firstNonNil(g.unknownID, id)
		}
		d.unknownTaskID = firstNonNil(d.unknownTaskID, r.findUnknown(id))
	}
	r.tasks = append(r.tasks, t)
	if d != nil {
		r.addTaskToDAG(d, t)
	}
	isRepeat := d != nil && t.id != "" && d.tasksByID[t.id] != t
	for ; g != nil && !isRepeat; g = g.parent {
		g.tasks = append(g.tasks, t)
	}
	r.setArguments(t, d, c)
	return t
}

// setArguments records the keywords of an operator's call, and what default_args add to them.
func (r *interpreter) setArguments(t *task, d *dag, c *call) {
	t.operatorArguments = make([]operatorArgument, 0, len(c.keywords)+1) // default_args usually add owner.
	for _, key := range py.ListItems(r.thread, t.defaults) {
		name, _ := key.(string)
		effect := r.signatures["BaseOperator"][name]
		isTemplateField := t.spec != nil && words.Contains(t.spec.templateFields, name)
		if effect == noEffect || effect == unknownEffect || isTemplateField {
			r.setArgument(t, name, t.defaults.Get(r.thread, key), c.span)
		}
	}
	for _, keyword := range c.keywords {
		r.setArgument(t, keyword.Name, keyword.Value, keyword.Span)
	}
	// The params in a DAG's default_args belong to the DAG. Those in a group's or in the task's own belong to the task.
	explicit, inherited := c.getArgument(-1, "params"), t.defaults.GetByName("params")
	if d != nil && isIdentical(inherited, d.defaults.GetByName("params")) {
		inherited = nil
	}
	if ownDefaults, ok := c.getArgument(-1, "default_args").(*py.Dict); ok &&
		ownDefaults.GetByName("params") != nil {
		r.setArgument(t, "params", r.mergeParams(explicit, inherited), c.span)
	} else if explicit != nil {
		r.setArgument(t, "params", r.mergeParams(explicit), c.span)
	} else if inherited != nil {
		r.setArgument(t, "params", r.mergeParams(inherited), c.span)
	}
}

// cutNumericSuffix splits an id such as load__2.
func cutNumericSuffix(id string) (string, int) {
	if before, after, ok := strings.CutLast(id, "__"); ok {
		if number, err := strconv.ParseUint(after, 10, 31); err == nil {
			return before, int(number)
		}
	}
	return id, 0
}

// addTaskToDAG adds t to d, unless t already belongs to a DAG.
func (r *interpreter) addTaskToDAG(d *dag, t *task) {
	if t.dag != nil {
		return
	}
	t.dag = d
	existing := d.tasksByID[t.id]
	if r.findConditionSince(d.branchID) != nil && (existing == nil || existing.unknownCondition != nil) {
		d.markIncomplete(t.span)
	}
	switch {
	case t.id == "":
	case existing == nil:
		if d.groupsByID[t.id] != nil {
			r.reportImportError(t.span, message.New("dagfile.duplicate_group", "id", t.id))
		}
		d.tasks, d.tasksByID[t.id] = append(d.tasks, t), t
		if base, number := cutNumericSuffix(t.id); number > d.maxSuffixes[base] {
			d.maxSuffixes[base] = number
		}
	case r.unknownCondition == nil && existing.unknownCondition != nil:
		// The import succeeds only if existing was never constructed.
	case !t.isCertainlyOperator() || !existing.isCertainlyOperator():
		d.markIncomplete(t.span)
	case r.unknownCondition == nil:
		r.reportImportError(t.span, message.New("scenario.duplicate_task", "id", t.id))
	default: // Several branches of an unknown condition create a task with this id.
		if joined, ok := r.joinValues(r.unknownCondition, existing.arguments, t.arguments).(*py.Dict); ok {
			existing.arguments = joined
		}
	}
}

// isCertainlyOperator is false for an imported class that is taken for an operator only because it has a task_id.
func (t *task) isCertainlyOperator() bool {
	return isOperatorName(t.class) || !isClassName(t.class)
}

func isOperatorName(name string) bool {
	return strings.Contains(name, "Operator") || strings.Contains(name, "Sensor")
}

// setArgument records an argument of t, and adds a dependency on each task whose XComArg is in v.
func (r *interpreter) setArgument(t *task, name string, v value, span syntax.Span) {
	argument := operatorArgument{name: name, value: v, span: span}
	if r.signatures["BaseOperator"][name] == 0 {
		r.walkArgument(v, func(part value) {
			if result, isResult := part.(*xcom); isResult {
				r.addDependencies(result, t, span)
			}
			text, isText := part.(string)
			if isText && strings.Contains(text, "{") && r.unknownCondition == t.unknownCondition {
				argument.texts = append(argument.texts, text)
			}
		})
	}
	if r.unknownCondition != t.unknownCondition { // A conditional assignment leaves the value unknown.
		argument.value = r.unknownCondition
	}
	if index := t.findArgument(r.thread, name); index >= 0 {
		t.operatorArguments[index] = argument
	} else {
		t.operatorArguments = append(t.operatorArguments, argument)
	}
}

func (t *task) findArgument(thread *py.Thread, name string) int {
	thread.AddSteps(len(t.operatorArguments) / 32)
	return slices.IndexFunc(t.operatorArguments, func(a operatorArgument) bool { return a.name == name })
}

// getArgument returns nil for an argument that t lacks.
func (t *task) getArgument(thread *py.Thread, name string) value {
	if index := t.findArgument(thread, name); index >= 0 {
		return t.operatorArguments[index].value
	}
	return nil
}

// walkArgument visits the strings and the task results in v, at any depth.
func (r *interpreter) walkArgument(v value, visit func(part value)) {
	r.thread.Enter()
	defer r.thread.Leave()
	var children []value
	switch v := v.(type) {
	case string:
		r.thread.CheckTextSize(len(v))
		visit(v)
	case *xcom:
		visit(v)
	case py.Tuple, *py.List:
		children = py.ListItems(r.thread, v)
	case *py.Dict:
		children = py.ListItems(r.thread, py.Tuple(v.ListKnownValues()))
	case py.Unknown:
		o := r.getOrigin(v)
		if o.partialText != "" {
			visit(o.partialText)
		}
		for _, operand := range o.operands { // Items of a list concatenated with an unknown list remain exact.
			_, isList := operand.(*py.List)
			if o.isListSum && (isList || isUnknown(operand)) {
				children = append(children, operand)
			}
		}
	}
	for _, child := range children {
		r.walkArgument(child, visit)
	}
}
