package dagimport

import (
	"cmp"
	"slices"
	"strings"

	"github.com/dagtime/dagtime/engine/internal/message"
	"github.com/dagtime/dagtime/engine/internal/python/syntax"
	"github.com/dagtime/dagtime/engine/internal/tz"
	"github.com/dagtime/dagtime/engine/internal/words"
	"github.com/dagtime/dagtime/engine/scenario"
)

// rejectDAG reports an error in a finished DAG, at a lower level if the DAG itself may not be constructed.
func (d dagConverter) rejectDAG(span syntax.Span, m message.Message) {
	if d.source.isConditional {
		d.addNote(LevelWarning, span, m)
	} else {
		d.addNote(LevelError, span, m)
		d.result.raisesOnImport = true
	}
}

func (d dagConverter) rejectFieldError(span syntax.Span, fieldError *message.FieldError) {
	m := message.New("dagfile.raises", "why", fieldError.Message)
	if len(fieldError.Fixes) > 0 {
		m = message.New("dagfile.raises_with_fix", "why", fieldError.Message, "fix", fieldError.Fixes[0])
	}
	raisedBefore := d.result.raisesOnImport
	d.rejectDAG(span, m)
	if words.Contains("scenario.cycle operator.setup_trigger_rule", fieldError.Message.ID) ||
		strings.HasPrefix(fieldError.Message.ID, "cron.") {
		d.result.raisesOnImport = raisedBefore // DagBag finds these after the import, and keeps the file's other DAGs.
	}
}

// validateSchedule applies the scenario format's checks of a DAG's id, schedule and dates, which are Airflow's.
func (d dagConverter) validateSchedule() {
	probe := scenario.DAG{
		ID: d.result.ID, Schedule: d.result.Schedule, StartDate: d.result.StartDate, Catchup: d.result.Catchup,
		MaxActiveRuns: d.result.MaxActiveRuns, Unknown: d.result.listUnknownKeys(),
		AllowedRunTypes: d.result.AllowedRunTypes,
	}
	if probe.IsUnknown("dag_id") || d.source.arguments.GetByName("dag_id") == nil {
		probe.ID = "probe"
	}
	// Airflow 2 needs a start_date only for an explicit schedule, and any release accepts `"start_date": None`.
	if d.result.FindSetting("schedule").State == StateDefault || d.source.defaults.GetByName("start_date") != nil {
		probe.Unknown = append(probe.Unknown, "start_date")
	}
	s := &scenario.Scenario{
		Airflow: d.release, DAGs: []scenario.DAG{probe},
		From: tz.Instant(tz.Date(2030, 1, 1)), Until: tz.Instant(tz.Date(2030, 1, 2)),
	}
	if scenario.Validate(s) == nil {
		return
	}
	_, decodeErr := scenario.Decode(scenario.Encode(s)) // Only the decoder explains an invalid cron expression.
	fieldError := message.AsFieldError(decodeErr)
	// These limits are dagtime's, not Airflow's.
	if fieldError == nil || words.Contains("run_offset key_format", getLastName(fieldError.Field)) ||
		words.Contains("cron.random cron.too_long scenario.too_many scenario.too_deep", fieldError.Message.ID) {
		return
	}
	span := d.source.span
	if strings.Contains(fieldError.Field, "schedule") {
		span = d.findEntry(d.source.arguments, "schedule_interval", "schedule", "timetable").span
	}
	d.rejectFieldError(span, fieldError)
}

// validateTasks applies Airflow's checks of task ids, trigger rules and cycles.
func (d dagConverter) validateTasks() {
	for i, t := range d.source.tasks {
		setupIndex := slices.IndexFunc(t.upstream, func(upstream *task) bool { return upstream.isSetup })
		task := &d.result.Tasks[i]
		fieldError := scenario.CheckID(task.ID)
		switch {
		case t.isConditional:
			continue
		case fieldError != nil:
		case t.isTeardown:
		case d.result.FailFast && task.TriggerRule != scenario.AllSuccess:
			fieldError = message.NewFieldError(
				"scenario.fail_fast_trigger_rule", "id", task.ID, "rule", string(task.TriggerRule),
			)
		case setupIndex >= 0 && task.TriggerRule != scenario.AllSuccess:
			fieldError = message.NewFieldError(
				"operator.setup_trigger_rule", "id", task.ID, "setup", t.upstream[setupIndex].id,
			)
		case task.PoolSlots < 1:
			fieldError = message.NewFieldError("dagfile.pool_slots", "id", task.ID)
		default:
			fieldError = cmp.Or(d.checkTriggerRule(task.TriggerRule), d.release.CheckPoolName(task.Pool))
		}
		if fieldError != nil {
			d.rejectFieldError(t.span, fieldError)
		}
	}
	_, fieldError := scenario.SortTopologically(d.result.Tasks)
	if fieldError != nil && fieldError.Message.ID == "scenario.cycle" && !d.source.hasConditionalEdges {
		d.rejectFieldError(d.source.span, fieldError)
	}
}

func (d dagConverter) checkTriggerRule(rule scenario.TriggerRule) *message.FieldError {
	if rule == scenario.AllSuccess {
		return nil
	}
	var names []string
	for _, candidate := range scenario.TriggerRules {
		if candidate != scenario.AllDoneMinOneSuccess || d.release.AllDoneMinOneSuccess {
			names = append(names, string(candidate))
		}
	}
	if slices.Contains(names, string(rule)) {
		return nil
	}
	fieldError := scenario.NewInvalidChoiceError(string(rule), names)
	if replacement := scenario.RenamedTriggerRules[string(rule)]; replacement != "" {
		fieldError.Fixes = []string{string(replacement)}
	}
	return fieldError
}
