package dagimport

import (
	"slices"
	"strings"

	"github.com/dagtime/dagtime/engine/internal/input"
	"github.com/dagtime/dagtime/engine/internal/message"
	py "github.com/dagtime/dagtime/engine/internal/python"
	"github.com/dagtime/dagtime/engine/internal/python/dates"
	"github.com/dagtime/dagtime/engine/internal/python/syntax"
	"github.com/dagtime/dagtime/engine/internal/words"
	"github.com/dagtime/dagtime/engine/scenario"
)

// maxTaskSettingsListed limits the number of explicit task settings in DAG.Settings, which are for display only.
const maxTaskSettingsListed = 40

// sharedSetting is the key by which tasks are grouped into one Setting.
type sharedSetting struct {
	key, text string
	span      syntax.Span
}

func (d dagConverter) convertTasks() {
	shared := map[sharedSetting]int{}
	d.result.Tasks = make([]scenario.Task, len(d.source.tasks))
	for i, t := range d.source.tasks {
		task := &d.result.Tasks[i]
		*task = scenario.NewTask(t.id)
		location := d.newSourceName("", t.span)
		if t.callSpans != nil {
			location = d.newSourceName("", findTaskSpan(d.source, t.callSpans))
		}
		task.File, task.Line = location.File, location.Line
		for _, upstream := range t.upstream {
			if upstream.id != "" && upstream.dag == t.dag {
				task.Upstream = append(task.Upstream, upstream.id)
			}
		}
		for _, key := range py.ListItems(d.thread, t.arguments) {
			d.addTaskSetting(t, task, py.AsStr(key), shared)
		}
		d.readTemplates(t, task)
		task.DependsOnPast = task.DependsOnPast || task.WaitForDownstream && !t.isMapped
		d.convertOperator(t, task)
		d.convertMapping(t, task)
		d.convertRole(t, task)
	}
	d.result.UnknownTasks = d.result.UnknownTasks || d.source.unknownTaskID != nil
	d.result.Partial = len(d.source.incompleteSpans) > 0
	d.addIncompleteNotes()
	d.addTaskCaveatNotes()
}

// addTaskSetting converts the argument name of t and adds it to Settings. shared maps each setting to its index there.
func (d dagConverter) addTaskSetting(t *task, task *scenario.Task, name string, shared map[sharedSetting]int) {
	entry := d.findEntry(t.arguments, name)
	// Unknown default_args make every setting unknown. The rare settings are not listed for that reason alone.
	isRare := words.Contains("task_concurrency max_retry_delay start_date end_date", name)
	isUnlisted := isRare && isUnknown(entry.value) && entry.span.End == 0
	if isUnlisted || d.isInheritedDate(name, entry.value) {
		return
	}
	result := d.findWallTime(entry.value)
	if !isUnknown(result) {
		entry.value = result
		result = d.tryCompute(entry.span, func() value { d.readTaskSetting(task, name, entry); return py.None })
	}
	s, common := Setting{Key: name, State: StateExplicit}, sharedSetting{key: name, span: entry.span}
	switch unknown := d.getOrigin(result); {
	case unknown != nil:
		d.setUnknownOrigin(&s, unknown)
		d.result.UnknownTasks, common.span = true, unknown.span
	case name == "start_date" && task.StartDate != nil:
		common.text = input.FormatDate(*task.StartDate)
	case name == "end_date" && task.EndDate != nil:
		common.text = input.FormatDate(*task.EndDate)
	default:
		common.text = formatTaskSetting(d.thread, toPlainValue(entry.value), task)
	}
	if _, listed := shared[common]; !listed {
		if s.State == StateExplicit && len(shared) >= maxTaskSettingsListed {
			return
		} else if s.State == StateExplicit {
			s.Text = common.text
			d.setLocation(&s, entry.span)
		}
		shared[common], d.result.Settings = len(d.result.Settings), append(d.result.Settings, s)
	}
	listed := &d.result.Settings[shared[common]]
	listed.Tasks = append(listed.Tasks, task.ID)
}

func formatTaskSetting(thread *py.Thread, v value, task *scenario.Task) string {
	switch v := v.(type) {
	case string, int, bool, float64, py.NoneType:
		return py.Str(thread, v)
	case *dates.Timedelta:
		return input.FormatTimedelta(timedeltaToSeconds(v))
	}
	return strings.Join(task.Outlets, ", ")
}

func (d dagConverter) addIncompleteNotes() {
	for _, span := range d.source.incompleteSpans {
		d.addNote(
			LevelWarning, span,
			message.New("dagfile.partial", "source", scenario.TruncateText(d.getSourceExcerpt(span))),
		)
	}
}

// readTaskSetting stores entry in task. It raises if the value is unknown or Airflow would reject it.
func (d dagConverter) readTaskSetting(task *scenario.Task, name string, entry locatedValue) {
	v := toPlainValue(entry.value)
	py.RequireKnown(v)
	if v == py.None {
		return
	}
	switch name {
	case "depends_on_past":
		task.DependsOnPast = py.IsTruthy(v)
	case "wait_for_downstream":
		task.WaitForDownstream = py.IsTruthy(v)
	case "priority_weight":
		task.PriorityWeight = py.AsInt(v)
	case "weight_rule":
		if !slices.Contains(scenario.WeightRules, scenario.WeightRule(py.AsStr(v))) { // The path of a custom strategy.
			py.NotImplemented.Raise()
		}
		task.WeightRule = scenario.WeightRule(py.AsStr(v))
	case "pool":
		task.Pool = py.AsStr(v)
	case "pool_slots":
		task.PoolSlots = py.AsInt(v)
	case "trigger_rule":
		task.TriggerRule = scenario.TriggerRule(py.AsStr(v))
		if renamed := scenario.RenamedTriggerRules[py.AsStr(v)]; renamed != "" && d.release.AcceptsRenamedTriggerRules {
			task.TriggerRule = renamed
		}
	case "retries":
		task.Retries = convertToCount(d.callCommonBuiltin("int", &call{values: []value{v}}))
	case "retry_delay":
		task.RetryDelay = convertToSeconds(d.thread, v)
	case "max_retry_delay":
		task.MaxRetryDelay = new(convertToSeconds(d.thread, v))
	case "start_date":
		task.StartDate = d.convertDate(v, entry.span)
	case "end_date":
		task.EndDate = d.convertDate(v, entry.span)
	case "max_active_tis_per_dag", "task_concurrency":
		task.MaxActiveTIsPerDAG = new(convertToCount(v))
	case "outlets":
		items, _ := asSequence(d.thread, v)
		py.RequireKnown(d.findUnknown(v))
		for _, item := range items {
			if asset, ok := item.(*assets); ok && asset.operands == nil {
				task.Outlets = append(task.Outlets, d.formatAssetName(asset.id))
			}
			py.RequireKnown(item)
		}
	}
}

// convertToSeconds accepts a timedelta or a number of seconds.
func convertToSeconds(thread *py.Thread, v value) int {
	if number, ok := py.TryFloat(v); ok {
		return py.Truncate(thread, number)
	}
	return timedeltaToSeconds(v)
}
