package scenario

var taskKeys = []string{
	"task_id", "upstream", "duration", "depends_on_past", "wait_for_downstream", "priority_weight", "weight_rule",
	"pool", "pool_slots", "trigger_rule", "retries", "retry_delay", "max_active_tis_per_dag", "outlets", "fails",
	"start_date", "end_date", "max_retry_delay", "templates", "params", "attributes", "context_keys",
	"operator", "assume", "mapped_count", "is_setup", "is_teardown", "on_failure_fail_dagrun",
	"context_uses", "file", "line", "execution_timeout",
}

func (s *Scenario) readTasks(v jsonValue) []Task {
	tasks := readEach(v, MaxTasks, s.readTask)
	if _, err := SortTopologically(tasks); err != nil {
		v.reportError(err)
	} else if err := validateTaskRelations(tasks); err != nil {
		jsonObject{self: v.parent}.reportRelativeError(err)
	}
	return tasks
}

func (s *Scenario) readTask(v jsonValue) Task {
	o := v.readObject().checkKeys(taskKeys)
	task := NewTask(o.getMember("task_id").readID())
	task.Upstream = deduplicate(readEach(o.getMember("upstream"), MaxTasks, jsonValue.readString))
	readInto(&task.Duration, o.getMember("duration"), readSeconds)
	task.DependsOnPast = o.getMember("depends_on_past").readBool()
	task.WaitForDownstream = o.getMember("wait_for_downstream").readBool()
	readInto(&task.PriorityWeight, o.getMember("priority_weight"), readInt32)
	readInto(
		&task.WeightRule, o.getMember("weight_rule"),
		func(v jsonValue) WeightRule { return readChoice(v, WeightRules) },
	)
	readInto(&task.Pool, o.getMember("pool"), jsonValue.readString)
	o.getMember("pool").reportError(s.Airflow.CheckPoolName(task.Pool))
	if task.Pool == "" {
		task.Pool = DefaultPool
	}
	readInto(&task.PoolSlots, o.getMember("pool_slots"), readPositive)
	task.IsSetup, task.IsTeardown = o.getMember("is_setup").readBool(), o.getMember("is_teardown").readBool()
	task.OnFailureFailDagrun = o.getMember("on_failure_fail_dagrun").readBool()
	task.TriggerRule = task.getDefaultTriggerRule()
	readInto(&task.TriggerRule, o.getMember("trigger_rule"), s.readTriggerRule)
	readInto(&task.Retries, o.getMember("retries"), readCount)
	readInto(&task.RetryDelay, o.getMember("retry_delay"), readSeconds)
	task.MaxActiveTIsPerDAG = readOptional(o.getMember("max_active_tis_per_dag"), readCount)
	task.Outlets = readEach(o.getMember("outlets"), MaxListLength, s.readAsset)
	task.Fails = readEach(o.getMember("fails"), MaxListLength, jsonValue.readFailure)
	task.StartDate = readOptional(o.getMember("start_date"), jsonValue.readDate)
	task.EndDate = readOptional(o.getMember("end_date"), jsonValue.readDate)
	task.MaxRetryDelay = readOptional(o.getMember("max_retry_delay"), readSeconds)
	task.ExecutionTimeout = readOptional(o.getMember("execution_timeout"), readSeconds)
	task.Templates = readEach(o.getMember("templates"), MaxTemplates, jsonValue.readTemplate)
	task.Params, task.Attributes = o.getMember("params").readParams(), o.getMember("attributes").readParams()
	task.ContextKeys = readEach(o.getMember("context_keys"), MaxListLength, jsonValue.readString)
	task.ContextUses = readEach(o.getMember("context_uses"), MaxListLength, jsonValue.readSourceName)
	task.File, task.Line = o.readLocation()
	errorCount := len(v.fieldErrors)
	task.Operator = readOptional(o.getMember("operator"), jsonValue.readOperator)
	task.Assume = readEach(o.getMember("assume"), MaxTasks, jsonValue.readString)
	task.MappedCount = readOptional(o.getMember("mapped_count"), mappedCountRange.read)
	if err := validateTaskBehavior(&task); err != nil && len(v.fieldErrors) == errorCount {
		o.reportRelativeError(err)
	}
	return task
}

// deduplicate removes repeated elements of ids in place, preserving order.
func deduplicate(ids []string) []string {
	if len(ids) < 2 {
		return ids
	}
	seen, unique := make(map[string]bool, len(ids)), ids[:0]
	for _, id := range ids {
		if !seen[id] {
			seen[id], unique = true, append(unique, id)
		}
	}
	return unique
}

func (s *Scenario) readTriggerRule(v jsonValue) TriggerRule {
	name := v.readString()
	if renamed := RenamedTriggerRules[name]; renamed != "" && s.Airflow.AcceptsRenamedTriggerRules {
		return renamed
	}
	v.reportError(s.checkTriggerRule(TriggerRule(name)))
	return readChoice(v, TriggerRules)
}

func (v jsonValue) readFailure() Failure {
	o := v.readObject()
	if date := o.getMember("logical_date"); date.isPresent() || o.getMember("tries").isPresent() {
		o.checkKeys([]string{"logical_date", "tries"})
		return Failure{LogicalDate: new(date.readInstant()), Tries: readOptional(o.getMember("tries"), readCount)}
	}
	o.checkKeys([]string{"from", "until", "logical_date", "tries"})
	failure := Failure{From: o.getMember("from").readInstant(), Until: o.getMember("until").readInstant()}
	o.getMember("until").reportError(checkTimeRange(failure.From, failure.Until))
	return failure
}
