package scenario

import (
	"bytes"
	"encoding/json"
	"maps"
	"slices"
	"strconv"

	"github.com/dagtime/dagtime/engine/internal/delta"
	"github.com/dagtime/dagtime/engine/internal/tz"
)

// Object is a JSON object that keeps the order of its keys.
type Object []Member

// Member is a key and its value: nil, bool, int, string, Instant, *Zone, Date, Delta, Schedule, json.RawMessage,
// EncodedJSON, TimeTarget, Object, or a []any of these.
type Member struct {
	Key   string
	Value any
}

// Get returns the value of key, or nil.
func (o Object) Get(key string) any {
	for _, member := range o {
		if member.Key == key {
			return member.Value
		}
	}
	return nil
}

// putNonDefault appends key to o unless value equals defaultValue.
func putNonDefault[T comparable](o *Object, key string, value, defaultValue T) {
	if value != defaultValue {
		*o = append(*o, Member{key, value})
	}
}

func putNonNil[T any](o *Object, key string, value *T) {
	if value != nil {
		*o = append(*o, Member{key, *value})
	}
}

func putList[T any](o *Object, key string, items []T, convert func(T) any) {
	if len(items) > 0 {
		list := make([]any, len(items))
		for i, item := range items {
			list[i] = convert(item)
		}
		*o = append(*o, Member{key, list})
	}
}

func putJSON(o *Object, key string, value json.RawMessage) {
	if len(value) > 0 {
		*o = append(*o, Member{key, value})
	}
}

func toAny[T any](item T) any { return item }

// Encode returns s as single-line JSON with a fixed key order. Unset keys are omitted.
func Encode(s *Scenario) []byte { return AppendJSON(nil, s.ToObject()) }

// ToObject returns the JSON members of the options that are set.
func (c Config) ToObject() (config Object) {
	putNonDefault(&config, "default_timezone", c.DefaultTimezone, nil)
	putNonNil(&config, "parallelism", c.Parallelism)
	putNonNil(&config, "create_cron_data_intervals", c.CreateCronDataIntervals)
	putNonNil(&config, "create_delta_data_intervals", c.CreateDeltaDataIntervals)
	putNonNil(&config, "batch_asset_events", c.BatchAssetEvents)
	return config
}

// ToObject returns the JSON members of the scenario.
func (s *Scenario) ToObject() Object {
	o := Object{{"airflow", s.Airflow.Name}, {"from", s.From}, {"until", s.Until}}
	var pools Object
	if config := s.Config.ToObject(); config != nil {
		o = append(o, Member{"config", config})
	}
	for _, name := range slices.Sorted(maps.Keys(s.Pools)) {
		pools = append(pools, Member{name, s.Pools[name]})
	}
	if pools != nil {
		o = append(o, Member{"pools", pools})
	}
	putList(&o, "dags", s.DAGs, func(dag DAG) any { return dag.ToObject() })
	putList(&o, "events", s.Events, func(event Event) any { return event.ToObject() })
	putList(&o, "templates", s.Templates, toAny)
	putList(&o, "zones", s.Zones, toAny)
	return o
}

// ToObject returns the JSON members of the DAG.
func (d *DAG) ToObject() Object {
	o := Object{{"dag_id", d.ID}}
	if !d.IsUnknown("schedule") {
		o = append(o, Member{"schedule", d.Schedule})
	}
	putNonNil(&o, "start_date", d.StartDate)
	if d.StartDate == nil && d.HasNullStartDate {
		o = append(o, Member{"start_date", nil})
	}
	putNonNil(&o, "end_date", d.EndDate)
	putNonDefault(&o, "timezone", d.Timezone, nil)
	putNonNil(&o, "catchup", d.Catchup)
	putNonNil(&o, "max_active_runs", d.MaxActiveRuns)
	putNonNil(&o, "max_active_tasks", d.MaxActiveTasks)
	putNonNil(&o, "dagrun_timeout", d.DagrunTimeout)
	putNonDefault(&o, "max_consecutive_failed_dag_runs", d.MaxConsecutiveFailedDagRuns, 0)
	putNonDefault(&o, "fail_fast", d.FailFast, false)
	putList(&o, "allowed_run_types", d.AllowedRunTypes, toAny)
	putNonDefault(&o, "already_running", d.AlreadyRunning, false)
	putJSON(&o, "params", d.Params)
	putJSON(&o, "user_defined_macros", d.UserDefinedMacros)
	putJSON(&o, "user_defined_filters", d.UserDefinedFilters)
	putJSON(&o, "jinja_environment_kwargs", d.JinjaEnvironmentKwargs)
	putNonDefault(&o, "template_undefined", d.TemplateUndefined, "")
	putNonDefault(&o, "render_template_as_native_obj", d.RenderTemplateAsNativeObj, false)
	putList(&o, "tasks", d.Tasks, func(task Task) any { return task.ToObject() })
	putList(&o, "tags", d.Tags, toAny)
	putNonDefault(&o, "owner", d.Owner, "")
	putNonDefault(&o, "file", d.File, "")
	putNonDefault(&o, "line", d.Line, 0)
	putList(&o, "ignored_default_args", d.IgnoredDefaultArgs, encodeSourceName)
	putList(&o, "unknown", d.Unknown, toAny)
	putList(&o, "caveats", d.Caveats, func(caveat Caveat) any { return caveat.ToObject() })
	return o
}

// ToObject returns the JSON members of the task, omitting default values.
func (t *Task) ToObject() Object {
	o, defaults := Object{{"task_id", t.ID}}, NewTask("")
	putList(&o, "upstream", t.Upstream, toAny)
	putNonDefault(&o, "duration", t.Duration, defaults.Duration)
	putNonDefault(&o, "depends_on_past", t.DependsOnPast, false)
	putNonDefault(&o, "wait_for_downstream", t.WaitForDownstream, false)
	putNonDefault(&o, "priority_weight", t.PriorityWeight, defaults.PriorityWeight)
	putNonDefault(&o, "weight_rule", string(t.WeightRule), string(defaults.WeightRule))
	putNonDefault(&o, "pool", t.Pool, defaults.Pool)
	putNonDefault(&o, "pool_slots", t.PoolSlots, defaults.PoolSlots)
	putNonDefault(&o, "trigger_rule", string(t.TriggerRule), string(t.getDefaultTriggerRule()))
	putNonDefault(&o, "retries", t.Retries, defaults.Retries)
	putNonDefault(&o, "retry_delay", t.RetryDelay, defaults.RetryDelay)
	putNonNil(&o, "max_active_tis_per_dag", t.MaxActiveTIsPerDAG)
	putList(&o, "outlets", t.Outlets, toAny)
	putList(&o, "fails", t.Fails, func(failure Failure) any { return failure.ToObject() })
	putNonNil(&o, "start_date", t.StartDate)
	putNonNil(&o, "end_date", t.EndDate)
	putNonNil(&o, "max_retry_delay", t.MaxRetryDelay)
	putNonNil(&o, "execution_timeout", t.ExecutionTimeout)
	putList(&o, "templates", t.Templates, toAny)
	putJSON(&o, "params", t.Params)
	putJSON(&o, "attributes", t.Attributes)
	putList(&o, "context_keys", t.ContextKeys, toAny)
	if t.Operator != nil {
		o = append(o, Member{"operator", t.Operator.ToObject()})
	}
	putList(&o, "assume", t.Assume, toAny)
	putNonNil(&o, "mapped_count", t.MappedCount)
	putNonDefault(&o, "is_setup", t.IsSetup, false)
	putNonDefault(&o, "is_teardown", t.IsTeardown, false)
	putNonDefault(&o, "on_failure_fail_dagrun", t.OnFailureFailDagrun, false)
	putList(&o, "context_uses", t.ContextUses, encodeSourceName)
	putNonDefault(&o, "file", t.File, "")
	putNonDefault(&o, "line", t.Line, 0)
	return o
}

// ToObject returns the JSON members of the failure.
func (f Failure) ToObject() Object {
	if f.LogicalDate == nil {
		return Object{{"from", f.From}, {"until", f.Until}}
	}
	o := Object{{"logical_date", *f.LogicalDate}}
	putNonNil(&o, "tries", f.Tries)
	return o
}

// ToObject returns the JSON members of the event.
func (e *Event) ToObject() Object {
	o := Object{{"do", string(e.Action)}, {"at", e.At}, {"dag_id", e.DagID}}
	putNonNil(&o, "logical_date", e.LogicalDate)
	putNonDefault(&o, "run_id", e.RunID, "")
	putNonDefault(&o, "via", string(e.Via), "")
	putNonDefault(&o, "task_id", e.TaskID, "")
	putNonDefault(&o, "downstream", !e.ExcludeDownstream, true)
	switch e.Action {
	case Edit:
		dagObject, set := e.EditedDAG.ToObject(), Object{}
		for _, key := range e.EditedKeys {
			set = append(set, Member{key, dagObject.Get(key)})
		}
		o = append(o, Member{"set", set})
	case Backfill:
		o = append(o, Member{"start_date", e.Backfill.StartDate}, Member{"end_date", e.Backfill.EndDate})
		putNonDefault(&o, "run_backwards", e.Backfill.RunBackwards, false)
		putNonDefault(&o, "reset_dagruns", e.Backfill.ResetDagruns, false)
		putNonDefault(&o, "rerun_failed_tasks", e.Backfill.RerunFailedTasks, false)
		putNonDefault(&o, "reprocess_behavior", string(e.Backfill.Reprocess), "")
		putNonNil(&o, "max_active_runs", e.Backfill.MaxActiveRuns)
	}
	return o
}

// ToJSONValue returns the schedule as nil, a string, a Delta or an Object.
func (s Schedule) ToJSONValue() any {
	if s.Kind == AssetTriggered || s.AssetMode != "" {
		return s.toAssetObject()
	}
	var o Object
	var crons []string
	for _, expression := range s.Crons {
		crons = append(crons, expression.Text)
	}
	switch s.Kind {
	case NoSchedule:
		return nil
	case Once, Continuous:
		return string(s.Kind)
	case CronSchedule:
		return crons[0]
	case DeltaSchedule:
		return s.Delta
	}
	o = Object{{"timetable", string(s.Kind)}}
	switch key := s.Kind.Arguments()[0]; key {
	case "cron":
		o = append(o, Member{key, crons[0]})
	case "crons":
		putList(&o, key, crons, toAny)
	case "delta":
		o = append(o, Member{key, s.Delta})
	default:
		putList(&o, key, s.EventDates, toAny)
		if len(s.EventDates) == 0 {
			o = append(o, Member{key, []any{}})
		}
	}
	putNonDefault(&o, "timezone", s.Timezone, nil)
	putNonDefault(&o, "interval", s.Interval, delta.Delta{})
	putNonDefault(&o, "run_offset", s.RunOffset, 0)
	putNonDefault(&o, "key_format", s.KeyFormat, "")
	putNonDefault(&o, "run_immediately", s.RunImmediately, false)
	putNonNil(&o, "run_immediately", s.RunImmediatelyWithin)
	putNonDefault(&o, "restrict_to_events", s.RestrictToEvents, false)
	return o
}

func deltaToObject(d delta.Delta) Object {
	keywords := Object{}
	for _, keyword := range ListDeltaKeywords(d) {
		if keyword.Nth != 0 {
			keywords = append(keywords, Member{keyword.Name, []any{int(keyword.Value), keyword.Nth}})
		} else {
			keywords = append(keywords, Member{keyword.Name, int(keyword.Value)})
		}
	}
	return Object{{GetDeltaClassName(d), keywords}}
}

// EncodedJSON is a result of AppendJSON. Unlike a json.RawMessage, it is appended without being validated again.
type EncodedJSON []byte

// AppendJSON appends the JSON encoding of value, which has one of the types of Member.Value, to text.
func AppendJSON(text []byte, value any) []byte {
	switch value := value.(type) {
	case string:
		if isPlainASCII(value) {
			return append(append(append(text, '"'), value...), '"')
		}
	case EncodedJSON:
		return append(text, value...)
	case bool:
		return strconv.AppendBool(text, value)
	case int:
		return strconv.AppendInt(text, int64(value), 10)
	case Object:
		text = append(text, '{')
		for _, member := range value {
			text = append(AppendJSON(append(AppendJSON(text, member.Key), ':'), member.Value), ',')
		}
		return append(bytes.TrimSuffix(text, []byte(",")), '}')
	case []any:
		text = append(text, '[')
		for _, item := range value {
			text = append(AppendJSON(text, item), ',')
		}
		return append(bytes.TrimSuffix(text, []byte(",")), ']')
	case Schedule:
		return AppendJSON(text, value.ToJSONValue())
	case delta.Delta:
		return AppendJSON(text, deltaToObject(value))
	case Date:
		if value.IsRelative {
			return AppendJSON(text, Object{{dateBaseKeys[value.Base], value.DaysAgo + value.SecondsAgo}})
		}
		return AppendJSON(text, value.Wall.String())
	case tz.Instant:
		return AppendJSON(text, value.String())
	case TimeTarget:
		return AppendJSON(text, value.String())
	case *tz.Zone:
		return AppendJSON(text, value.Name())
	}
	buffer := bytes.NewBuffer(text)
	encoder := json.NewEncoder(buffer)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value) // The remaining types cannot fail to encode.
	return bytes.TrimSuffix(buffer.Bytes(), []byte("\n"))
}

// isPlainASCII reports whether a JSON string contains text without escapes.
func isPlainASCII(text string) bool {
	for i := range len(text) {
		if c := text[i]; c < ' ' || c > '~' || c == '"' || c == '\\' {
			return false
		}
	}
	return true
}
