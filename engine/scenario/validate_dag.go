package scenario

import (
	"cmp"
	"slices"
)

func (s *Scenario) validateDAGs() *FieldError {
	if len(s.DAGs) == 0 {
		return newMissingKeyError("dags")
	}
	taskCount, seenIDs := 0, make(map[string]bool, min(len(s.DAGs), MaxDAGs))
	return validateList("dags", len(s.DAGs), MaxDAGs, func(i int) *FieldError {
		dag := &s.DAGs[i]
		taskCount += CountTaskInstances(dag.Tasks)
		return cmp.Or(
			validateStrings("unknown", dag.Unknown, MaxListLength, func(key string) *FieldError {
				return checkChoice(key, unknownKeys)
			}),
			validateList("caveats", len(dag.Caveats), MaxListLength, func(j int) *FieldError {
				return checkChoice(dag.Caveats[j].Kind, CaveatKinds).WithField("kind")
			}),
			validateLine(dag.Line),
			validateList("tags", len(dag.Tags), MaxListLength, nil),
			validateSourceNames("ignored_default_args", dag.IgnoredDefaultArgs),
			cmp.Or(CheckID(dag.ID), addUniqueDAGID(dag.ID, seenIDs)).WithField("dag_id"),
			s.validateEditableKeys(dag),
			checkLength("tasks", taskCount, MaxTotalTasks).WithField("tasks"),
		)
	})
}

func (s *Scenario) validateEditableKeys(dag *DAG) *FieldError {
	schedule := &dag.Schedule
	err := cmp.Or(
		validateZone("timezone", dag.Timezone),
		validateDate("start_date", dag.StartDate),
		validateDate("end_date", dag.EndDate),
		nestError("schedule", s.validateSchedule(schedule)),
		countRange.validate("max_active_runs", dag.MaxActiveRuns),
		countRange.validate("max_active_tasks", dag.MaxActiveTasks),
		secondsRange.validate("dagrun_timeout", dag.DagrunTimeout),
		countRange.validate("max_consecutive_failed_dag_runs", &dag.MaxConsecutiveFailedDagRuns),
		validateStrings("allowed_run_types", dag.AllowedRunTypes, MaxListLength, checkRunType),
		validateParams("params", dag.Params),
		validateParams("user_defined_macros", dag.UserDefinedMacros),
		validateParams("user_defined_filters", dag.UserDefinedFilters),
		validateParams("jinja_environment_kwargs", dag.JinjaEnvironmentKwargs),
		checkChoice(cmp.Or(dag.TemplateUndefined, "StrictUndefined"), UndefinedClasses).WithField("template_undefined"),
		s.validateTasks(dag.Tasks),
		validateTaskRelations(dag.Tasks),
	)
	if err != nil {
		return err
	}
	var periodErr *FieldError
	if schedule.Kind == DeltaSchedule || slices.Contains(schedule.Kind.Arguments(), "delta") {
		periodErr = s.checkPeriod(schedule.Delta).WithField("schedule")
	}
	return cmp.Or(s.checkDAGArguments(dag, false, []*FieldError{periodErr})...)
}

func (s *Scenario) validateSchedule(schedule *Schedule) *FieldError {
	if schedule.Kind == AssetTriggered || schedule.AssetMode != "" {
		return s.validateAssetSchedule(schedule)
	}
	switch schedule.Kind {
	case NoSchedule, Once, Continuous:
		return nil
	case CronSchedule:
		return s.validateTimetableArgument(schedule, "cron")
	case DeltaSchedule:
		return validateDelta("", schedule.Delta)
	}
	err := cmp.Or(checkChoice(schedule.Kind, Timetables), s.checkTimetableClass(schedule.Kind))
	for _, key := range schedule.Kind.Arguments() {
		err = cmp.Or(err, s.validateTimetableArgument(schedule, key))
	}
	return err
}

func (s *Scenario) validateTimetableArgument(schedule *Schedule, key string) *FieldError {
	isCron := key == "cron" || key == "crons"
	isUnparsed := func(expression *Cron) bool { return !expression.IsParsed() }
	switch {
	case isCron && (len(schedule.Crons) == 0 || slices.ContainsFunc(schedule.Crons, isUnparsed)),
		key == "timezone" && schedule.Timezone == nil:
		return newMissingKeyError(key)
	case key == "cron":
		return checkLength(key, len(schedule.Crons), 1)
	case key == "crons":
		return checkLength(key, len(schedule.Crons), maxCrons)
	case key == "timezone":
		return validateZone(key, schedule.Timezone)
	case key == "delta":
		return validateDelta(key, schedule.Delta)
	case key == "interval":
		return validateDelta(key, schedule.Interval)
	case key == "run_immediately" && (schedule.RunImmediately || schedule.RunImmediatelyWithin != nil):
		tolerance := schedule.RunImmediatelyWithin
		return cmp.Or(s.checkRunImmediately(tolerance), validateDelta(key, ValueOr(tolerance, Delta{})))
	case key == "run_offset":
		return runOffsetRange.validate(key, &schedule.RunOffset)
	case key == "key_format":
		return checkKeyFormat(cmp.Or(schedule.KeyFormat, DefaultKeyFormat)).WithField(key)
	case key == "event_dates":
		return validateList(key, len(schedule.EventDates), MaxListLength, func(i int) *FieldError {
			return validateInstant("", &schedule.EventDates[i])
		})
	}
	return nil
}

func (s *Scenario) validateTasks(tasks []Task) *FieldError {
	err := validateList("tasks", len(tasks), MaxTasks, func(i int) *FieldError { return s.validateTask(&tasks[i]) })
	if err != nil {
		return err
	}
	_, err = SortTopologically(tasks)
	return err.WithField("tasks")
}

func (s *Scenario) validateTask(task *Task) *FieldError {
	return cmp.Or(
		CheckID(task.ID).WithField("task_id"),
		validateList("upstream", len(task.Upstream), MaxTasks, nil),
		secondsRange.validate("duration", &task.Duration),
		int32Range.validate("priority_weight", &task.PriorityWeight),
		checkChoice(task.WeightRule, WeightRules).WithField("weight_rule"),
		s.Airflow.CheckPoolName(task.Pool).WithField("pool"),
		positiveRange.validate("pool_slots", &task.PoolSlots),
		s.checkTriggerRule(task.TriggerRule).WithField("trigger_rule"),
		countRange.validate("retries", &task.Retries),
		secondsRange.validate("retry_delay", &task.RetryDelay),
		countRange.validate("max_active_tis_per_dag", task.MaxActiveTIsPerDAG),
		validateStrings("outlets", task.Outlets, MaxListLength, s.checkAsset),
		validateList("fails", len(task.Fails), MaxListLength, func(i int) *FieldError {
			return validateFailure(&task.Fails[i])
		}),
		validateDate("start_date", task.StartDate),
		validateDate("end_date", task.EndDate),
		secondsRange.validate("max_retry_delay", task.MaxRetryDelay),
		secondsRange.validate("execution_timeout", task.ExecutionTimeout),
		validateStrings("templates", task.Templates, MaxTemplates, checkTemplate),
		validateParams("params", task.Params),
		validateParams("attributes", task.Attributes),
		validateList("context_keys", len(task.ContextKeys), MaxListLength, nil),
		validateSourceNames("context_uses", task.ContextUses),
		validateLine(task.Line),
		validateTaskBehavior(task),
	)
}

func validateFailure(failure *Failure) *FieldError {
	if failure.LogicalDate != nil {
		return cmp.Or(validateInstant("logical_date", failure.LogicalDate), countRange.validate("tries", failure.Tries))
	}
	return cmp.Or(
		validateInstant("from", &failure.From),
		validateInstant("until", &failure.Until),
		checkTimeRange(failure.From, failure.Until).WithField("until"),
	)
}
