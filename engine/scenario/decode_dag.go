package scenario

import (
	"encoding/json"
	"slices"

	"github.com/dagtime/dagtime/engine/internal/message"
)

var (
	// editableDAGKeys are the keys that an edit can set, in the order in which Airflow validates them.
	editableDAGKeys = []string{
		"timezone", "start_date", "end_date", "schedule", "catchup", "max_active_runs", "max_active_tasks",
		"dagrun_timeout", "max_consecutive_failed_dag_runs", "fail_fast", "params", "user_defined_macros",
		"user_defined_filters", "jinja_environment_kwargs", "template_undefined", "render_template_as_native_obj",
		"allowed_run_types", "tasks",
	}
	dagKeys = slices.Concat(
		[]string{"dag_id"}, editableDAGKeys,
		[]string{"already_running", "tags", "owner", "file", "line", "ignored_default_args", "unknown", "caveats"},
	)
)

// NormalizeDAGKey maps Airflow 2's name for a DAG key to the name that the format writes.
func NormalizeDAGKey(key string) string {
	if key == "fail_stop" {
		return "fail_fast"
	}
	return key
}

// readDAGObject reads an object whose keys must be among knownKeys.
func (v jsonValue) readDAGObject(knownKeys []string) jsonObject {
	o := v.readObject()
	for i := range o.members {
		o.members[i].key = NormalizeDAGKey(o.members[i].key)
	}
	return o.checkKeys(knownKeys)
}

func (s *Scenario) readDAGs(v jsonValue) {
	items, taskCount := v.readList(MaxDAGs), 0
	if len(items) == 0 {
		v.reportTypeError(message.NewFieldError("scenario.no_dags"))
	}
	if len(v.raw) > MaxTotalTasks*len(`{"task_id":"a"}`) && !checkListedTasks(items) {
		return
	}
	seenIDs := make(map[string]bool, len(items))
	s.DAGs = slices.Grow(s.DAGs, len(items))
	for i, item := range items {
		o := item.readDAGObject(dagKeys)
		dag := o.readUneditableKeys(DefaultDAGID(i + 1))
		o.getMember("dag_id").reportError(addUniqueDAGID(dag.ID, seenIDs))
		if schedule := o.getMember("schedule"); schedule.raw == "" && !dag.IsUnknown("schedule") {
			schedule.reportTypeError(nil)
		}
		s.readDAG(&dag, o)
		taskCount += CountTaskInstances(dag.Tasks)
		o.getMember("tasks").reportError(checkLength("tasks", taskCount, MaxTotalTasks))
		s.DAGs = append(s.DAGs, dag)
	}
}

// checkListedTasks reports whether dags list at most MaxTotalTasks tasks, and records an error if not. It takes a
// fraction of the time of reading them.
func checkListedTasks(dags []jsonValue) bool {
	taskCount := 0
	for _, dag := range dags {
		if !dag.startsWith('{') {
			continue
		}
		tasks := jsonObject{&dag, dag.splitChildren(MaxListLength)}.getMember("tasks")
		if tasks.startsWith('[') {
			taskCount += len(tasks.splitChildren(MaxTasks))
		}
		if err := checkLength("tasks", taskCount, MaxTotalTasks); err != nil {
			tasks.reportError(err)
			return false
		}
	}
	return true
}

// readUneditableKeys reads the keys that no edit can set. A DAG whose dag_id is unknown gets defaultID.
func (o jsonObject) readUneditableKeys(defaultID string) DAG {
	dag := DAG{
		ID:             defaultID,
		AlreadyRunning: o.getMember("already_running").readBool(),
		Unknown:        deduplicate(readEach(o.getMember("unknown"), MaxListLength, jsonValue.readUnknownKey)),
		Caveats:        readEach(o.getMember("caveats"), MaxListLength, jsonValue.readCaveat),
	}
	dag.File, dag.Line = o.readLocation()
	dag.Tags = readEach(o.getMember("tags"), MaxListLength, jsonValue.readString)
	readInto(&dag.Owner, o.getMember("owner"), jsonValue.readString)
	dag.IgnoredDefaultArgs = readEach(o.getMember("ignored_default_args"), MaxListLength, jsonValue.readSourceName)
	dag.HasNullStartDate = dag.IsImported() && o.getMember("start_date").raw == "null"
	if id := o.getMember("dag_id"); id.isPresent() || !dag.IsUnknown("dag_id") {
		dag.ID = id.readID()
	}
	if dag.ID != defaultID {
		dag.Unknown = slices.DeleteFunc(dag.Unknown, func(key string) bool { return key == "dag_id" })
	}
	return dag
}

// readDAG overwrites the fields of dag whose keys are in o, and validates the result.
func (s *Scenario) readDAG(dag *DAG, o jsonObject) {
	reader := scheduleReader{scenario: s}
	dag.removeAnsweredKeys(func(key string) bool { return o.getMember(key).raw != "" })
	for _, key := range editableDAGKeys {
		switch v := o.getMember(key); {
		case v.raw == "":
		case key == "timezone":
			dag.Timezone = nil
			if v.raw != `""` {
				readInto(&dag.Timezone, v, jsonValue.readZone)
			}
		case key == "start_date":
			dag.StartDate = readOptional(v, jsonValue.readDate)
		case key == "end_date":
			dag.EndDate = readOptional(v, jsonValue.readDate)
		case key == "schedule":
			dag.Schedule = reader.readSchedule(v)
		case key == "catchup":
			dag.Catchup = readOptional(v, jsonValue.readBool)
		case key == "max_active_runs":
			dag.MaxActiveRuns = readOptional(v, readCount)
		case key == "max_active_tasks":
			dag.MaxActiveTasks = readOptional(v, readCount)
		case key == "dagrun_timeout":
			dag.DagrunTimeout = readOptional(v, readSeconds)
		case key == "max_consecutive_failed_dag_runs":
			dag.MaxConsecutiveFailedDagRuns = ValueOr(readOptional(v, readCount), 0)
		case key == "allowed_run_types":
			dag.AllowedRunTypes = readEach(v, MaxListLength, jsonValue.readRunType)
		case key == "fail_fast":
			dag.FailFast = v.readBool()
		case key == "params":
			dag.Params = v.readParams()
		case key == "user_defined_macros":
			dag.UserDefinedMacros = v.readParams()
		case key == "user_defined_filters":
			dag.UserDefinedFilters = v.readParams()
		case key == "jinja_environment_kwargs":
			dag.JinjaEnvironmentKwargs = v.readParams()
		case key == "template_undefined":
			dag.TemplateUndefined = ""
			if v.isPresent() {
				dag.TemplateUndefined = readChoice(v, UndefinedClasses)
			}
		case key == "render_template_as_native_obj":
			dag.RenderTemplateAsNativeObj = v.readBool()
		case key == "tasks":
			dag.Tasks = s.readTasks(v)
		}
	}
	isEmptyText := o.getMember("schedule").raw == `""`
	for _, err := range s.checkDAGArguments(dag, isEmptyText, reader.deferredErrors) {
		o.reportRelativeError(err)
	}
}

func (v jsonValue) readID() string {
	id := v.readString()
	v.reportError(CheckID(id))
	return id
}

func (s *Scenario) readAsset(v jsonValue) string {
	name := v.readString()
	v.reportError(s.checkAsset(name))
	return name
}

// readParams returns the JSON object v in compact form, or nil if v is absent or null.
func (v jsonValue) readParams() json.RawMessage {
	if !v.isPresent() {
		return nil
	}
	compact, err := compactParams([]byte(v.raw))
	v.reportError(err)
	return compact
}
