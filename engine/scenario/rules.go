package scenario

import (
	"bytes"
	"encoding/json"
	"math"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/dagtime/dagtime/engine/internal/message"
	"github.com/dagtime/dagtime/engine/internal/tz"
)

// This file contains the validation rules. Validate applies them to a Scenario. Decode applies each one as it reads
// the value, so that rule errors and JSON type errors are reported in one order.

// integerRange is an inclusive range of valid values.
type integerRange struct{ minimum, maximum int }

var (
	int32Range      = integerRange{-MaxNumber - 1, MaxNumber}
	countRange      = integerRange{0, MaxNumber}
	positiveRange   = integerRange{1, MaxNumber}
	secondsRange    = integerRange{0, MaxSeconds}
	poolSlotsRange  = integerRange{UnlimitedSlots, MaxNumber}
	secondsAgoRange = integerRange{-MaxSeconds, MaxSeconds}
	daysAgoRange    = integerRange{-MaxYears * 366, MaxYears * 366}
)

func (r integerRange) checkFloat(number float64) *FieldError {
	if number != math.Trunc(number) || number < float64(r.minimum) || number > float64(r.maximum) {
		return message.NewFieldError("scenario.out_of_range", "min", r.minimum, "max", r.maximum)
	}
	return nil
}

func checkLength(key string, length, limit int) *FieldError {
	if length > limit {
		return message.NewFieldError("scenario.too_many", "key", key, "limit", limit)
	}
	return nil
}

func checkChoice[T ~string](choice T, choices []T) *FieldError {
	if !slices.Contains(choices, choice) {
		return NewInvalidChoiceError(string(choice), toStrings(choices))
	}
	return nil
}

func checkTimeRange(from, until Instant) *FieldError {
	if until < from {
		return message.NewFieldError("scenario.until_before_from")
	}
	return nil
}

func checkTemplate(source string) *FieldError {
	if len(source) > MaxTemplateBytes {
		return message.NewFieldError("scenario.too_large", "limit", MaxTemplateBytes>>10)
	}
	return nil
}

// compactParams returns raw without whitespace. raw must be a JSON object within the size and depth limits.
func compactParams(raw []byte) (json.RawMessage, *FieldError) {
	var compact bytes.Buffer
	err := json.Compact(&compact, raw)
	switch {
	case err != nil || compact.Bytes()[0] != '{':
		return nil, message.NewFieldError("scenario.expected_object")
	case compact.Len() > MaxParamsBytes:
		return nil, message.NewFieldError("scenario.too_large", "limit", MaxParamsBytes>>10)
	case measureDepth(compact.String()) > maxParamsDepth:
		return nil, message.NewFieldError("scenario.too_deep", "limit", maxParamsDepth)
	}
	return compact.Bytes(), nil
}

// addUniqueDAGID adds id to seenIDs, or returns an error if it is there already.
func addUniqueDAGID(id string, seenIDs map[string]bool) *FieldError {
	if seenIDs[id] {
		return message.NewFieldError("scenario.duplicate_dag", "id", id)
	}
	seenIDs[id] = true
	return nil
}

func (s *Scenario) checkDAGExists(id string) *FieldError {
	if s.FindDAG(id) != nil {
		return nil
	}
	ids := make([]string, len(s.DAGs))
	for i := range s.DAGs {
		ids[i] = s.DAGs[i].ID
	}
	return NewInvalidChoiceError(id, ids)
}

// checkRunSelector requires logical_date or run_id in an event that applies to an existing run.
func checkRunSelector(event *Event) *FieldError {
	needsRun := event.Action == Clear || event.Action == MarkSuccess || event.Action == MarkFailed
	if needsRun && event.LogicalDate == nil && event.RunID == "" {
		return message.NewFieldError("scenario.needs_run")
	}
	return nil
}

func (s *Scenario) checkAsset(name string) *FieldError {
	hasName := s.Airflow.AssetsHaveNames
	switch {
	case strings.TrimSpace(name) == "":
		return message.NewFieldError("scenario.empty_name")
	case hasName && utf8.RuneCountInString(name) > maxAssetLength:
		return message.NewFieldError("scenario.name_too_long", "limit", maxAssetLength)
	case !hasName && utf8.RuneCountInString(name) < len(name):
		return message.NewFieldError("scenario.asset_not_ascii", "name", TruncateText(name))
	case strings.HasPrefix(strings.ToLower(name), "airflow:"), hasName && (name == "self" || name == "context"):
		return message.NewFieldError("scenario.asset_reserved", "name", TruncateText(name))
	}
	return nil
}

func (s *Scenario) newUnsupportedError(name string) *FieldError {
	return message.NewFieldError("scenario.not_in_version", "name", name, "version", s.Airflow.Name)
}

func (s *Scenario) checkTriggerRule(rule TriggerRule) *FieldError {
	switch renamed := RenamedTriggerRules[string(rule)]; {
	case renamed != "":
		return s.newUnsupportedError(string(rule)).WithFixes(string(renamed))
	case rule == AllDoneMinOneSuccess && !s.Airflow.AllDoneMinOneSuccess:
		return s.newUnsupportedError(string(rule))
	}
	return checkChoice(rule, TriggerRules)
}

func (s *Scenario) checkTimetableClass(kind ScheduleKind) *FieldError {
	if kind == DeltaTriggerTimetable && !s.Airflow.HasDeltaTriggerTimetable ||
		kind == MultipleCronTriggerTimetable && !s.Airflow.DeltaTriggers ||
		kind == CronPartitionTimetable && !s.Airflow.HasPartitions {
		return s.newUnsupportedError(string(kind))
	}
	return nil
}

// checkRunImmediately checks a run_immediately argument. tolerance is nil for the boolean form.
func (s *Scenario) checkRunImmediately(tolerance *Delta) *FieldError {
	switch {
	case !s.Airflow.DeltaTriggers:
		return s.newUnsupportedError("run_immediately")
	case tolerance != nil && tolerance.IsRelative:
		return message.NewFieldError("scenario.needs_timedelta", "key", "run_immediately")
	}
	return nil
}

// checkPeriod requires that period advances the time at which the DAG file is parsed, as Airflow does.
func (s *Scenario) checkPeriod(period Delta) *FieldError {
	parseTime := tz.Wall(s.From - tz.Second)
	if period.AddTo(parseTime) <= parseTime {
		return message.NewFieldError("scenario.delta_not_positive")
	}
	return nil
}

// checkDAGArguments returns the errors that involve several arguments of dag, merged with scheduleErrors in the order
// in which Airflow raises them. Fields are relative to dag. hasEmptyScheduleText is true for schedule="".
func (s *Scenario) checkDAGArguments(dag *DAG, hasEmptyScheduleText bool, scheduleErrors []*FieldError) []*FieldError {
	continuousErr := checkContinuous(dag).WithField("schedule")
	startDateErr := s.checkStartDate(dag).WithField("start_date")
	var fieldErrors []*FieldError
	switch {
	case s.Airflow.StartDateOptional: // These releases check max_active_runs first.
		fieldErrors, continuousErr = []*FieldError{continuousErr, startDateErr}, nil
	case !hasEmptyScheduleText:
		fieldErrors = []*FieldError{startDateErr}
	}
	fieldErrors = append(fieldErrors, s.checkAllowedRunTypes(dag).WithField("allowed_run_types"))
	fieldErrors = append(fieldErrors, s.checkPreset(&dag.Schedule).WithField("schedule"))
	fieldErrors = append(fieldErrors, scheduleErrors...)
	fieldErrors = append(fieldErrors, continuousErr, checkFailFast(dag).WithField("fail_fast"))
	return slices.DeleteFunc(fieldErrors, func(err *FieldError) bool { return err == nil })
}

func checkFailFast(dag *DAG) *FieldError {
	for i := range dag.Tasks {
		task := &dag.Tasks[i]
		if dag.FailFast && task.TriggerRule != AllSuccess && task.TriggerRule != AllDoneSetupSuccess {
			return message.NewFieldError(
				"scenario.fail_fast_trigger_rule", "id", task.ID, "rule", string(task.TriggerRule),
			)
		}
	}
	return nil
}

func checkContinuous(dag *DAG) *FieldError {
	runs := ValueOr(dag.MaxActiveRuns, DefaultMaxActiveRuns)
	if dag.Schedule.Kind == Continuous && runs > 1 && !dag.IsUnknown("max_active_runs") {
		return message.NewFieldError("scenario.continuous_runs", "count", runs)
	}
	return nil
}

func (s *Scenario) checkStartDate(dag *DAG) *FieldError {
	schedule := dag.Schedule
	// Airflow 2 requires start_date only for a truthy schedule. A zero delta fails in DAG.validate instead.
	falsy := schedule.Kind == DeltaSchedule && len(ListDeltaKeywords(schedule.Delta)) == 0
	switch {
	case dag.StartDate != nil, dag.HasNullStartDate, schedule.Kind == NoSchedule, dag.IsUnknown("start_date"):
		return nil
	case !s.Airflow.StartDateOptional && !falsy:
		return message.NewFieldError("scenario.start_date_required", "version", s.Airflow.Name)
	case s.Airflow.StartDateOptional && s.ResolveCatchup(dag):
		return message.NewFieldError("scenario.start_date_for_catchup")
	}
	return nil
}

// IsIDRune reports whether r is valid in a dag_id or task_id: Python's \w, a dot or a dash.
func IsIDRune(r rune) bool {
	return unicode.IsLetter(r) || unicode.IsNumber(r) || r == '_' || r == '.' || r == '-'
}

// CheckID returns an error if Airflow rejects id as a dag_id or task_id.
func CheckID(id string) *FieldError {
	isOther := func(r rune) bool { return !IsIDRune(r) }
	switch {
	case id == "":
		return message.NewFieldError("scenario.empty_name")
	case utf8.RuneCountInString(id) > maxIDLength:
		return message.NewFieldError("scenario.name_too_long", "limit", maxIDLength)
	case !strings.ContainsFunc(id, isOther):
		return nil
	}
	err := message.NewFieldError("scenario.bad_id", "id", TruncateText(id))
	if words := strings.FieldsFunc(id, isOther); len(words) > 0 {
		err.AddFix(strings.Join(words, "_"))
	}
	return err
}
