package link

import (
	"encoding/json"
	"slices"
	"strconv"
	"strings"

	"github.com/dagtime/dagtime/engine/internal/input"
	"github.com/dagtime/dagtime/engine/internal/message"
	"github.com/dagtime/dagtime/engine/internal/tz"
	"github.com/dagtime/dagtime/engine/scenario"
)

// valueFormat is the text syntax of a value.
type valueFormat uint8

const (
	asName valueFormat = iota
	asChoice
	asBool
	asInteger
	asSeconds
	asInstant
	asZone
	asPools
	asParams
	asAssets
	asFailures
	asNames
	asCaveats
	asSourceNames
	asTemplates
	asOperator
	// asDate requires the DAG's zone, so parser.parseDate parses it.
	asDate
)

// field is a link key that maps to the JSON key of the same name.
type field struct {
	name   string
	format valueFormat
}

var (
	configFields = []field{
		{"default_timezone", asZone}, {"parallelism", asInteger},
		{"create_cron_data_intervals", asBool}, {"create_delta_data_intervals", asBool}, {"batch_asset_events", asBool},
	}
	dagFields = []field{
		{"catchup", asBool}, {"max_active_runs", asInteger}, {"max_active_tasks", asInteger},
		{"dagrun_timeout", asSeconds}, {"params", asParams},
		{"max_consecutive_failed_dag_runs", asInteger}, {"fail_fast", asBool}, {"allowed_run_types", asNames},
		{"user_defined_macros", asParams}, {"user_defined_filters", asParams}, {"jinja_environment_kwargs", asParams},
		{"template_undefined", asName}, {"render_template_as_native_obj", asBool},
	}
	// uneditableFields are the DAG keys, besides dag_id, that no edit can set.
	uneditableFields = []field{
		{"already_running", asBool}, {"file", asName}, {"line", asInteger},
		{"ignored_default_args", asSourceNames}, {"unknown", asNames}, {"caveats", asCaveats},
	}
	taskFields = []field{
		{"duration", asSeconds}, {"depends_on_past", asBool}, {"wait_for_downstream", asBool},
		{"priority_weight", asInteger}, {"weight_rule", asChoice}, {"pool", asName}, {"pool_slots", asInteger},
		{"trigger_rule", asChoice}, {"retries", asInteger}, {"retry_delay", asSeconds},
		{"max_active_tis_per_dag", asInteger}, {"outlets", asAssets}, {"fails", asFailures},
		{"start_date", asDate}, {"end_date", asDate}, {"max_retry_delay", asSeconds},
		{"execution_timeout", asSeconds}, {"templates", asTemplates}, {"params", asParams}, {"attributes", asParams},
		{"context_keys", asNames}, {"context_uses", asSourceNames},
		{"operator", asOperator}, {"assume", asNames}, {"mapped_count", asInteger},
		{"is_setup", asBool}, {"is_teardown", asBool}, {"on_failure_fail_dagrun", asBool},
	}
	// perTaskKeys are the task keys that Format never moves to default_args, because the form shows them only for one
	// task.
	perTaskKeys = []string{"operator", "assume", "mapped_count", "is_setup", "is_teardown", "on_failure_fail_dagrun"}
	eventFields = []field{
		{"do", asChoice}, {"at", asInstant}, {"dag_id", asName},
		{"logical_date", asInstant}, {"run_id", asName}, {"task_id", asName}, {"downstream", asBool},
		{"start_date", asInstant}, {"end_date", asInstant}, {"run_backwards", asBool}, {"reset_dagruns", asBool},
		{"rerun_failed_tasks", asBool}, {"reprocess_behavior", asChoice}, {"max_active_runs", asInteger},
		{"via", asChoice},
	}

	// timetableKeys are the keys of a timetable's options. The argument name is the key without "timetable_".
	timetableKeys = []string{
		"timetable_timezone", "interval", "run_immediately", "restrict_to_events", "run_offset", "key_format",
	}
	scheduleKeys = slices.Concat([]string{"schedule", "timetable"}, timetableKeys)
	editableKeys = slices.Concat(
		scheduleKeys, []string{"start_date", "end_date", "timezone", "tasks"}, listFieldNames(dagFields),
	)
	dagKeys    = slices.Concat([]string{"dag_id"}, editableKeys, listFieldNames(uneditableFields))
	globalKeys = slices.Concat(
		[]string{"airflow", "from", "until", "pools", "template", ProjectKey, OmissionsKey},
		listFieldNames(configFields),
	)
	viewKeys = []string{
		"zones", "lang", "embed", "theme", "inputs", "tab", "window", "run", "at", "label", "dag", "compare",
	}
)

const (
	defaultsPrefix = "default_args."
	taskPrefix     = "task."
	editPrefix     = "set."
	// noneText is the value that removes a key in an edit.
	noneText = "None"
)

func listFieldNames(fields []field) []string {
	names := make([]string, len(fields))
	for i, f := range fields {
		names[i] = f.name
	}
	return names
}

// IsViewKey reports whether key is a display option rather than a scenario key.
func IsViewKey(key string) bool {
	return slices.Contains(viewKeys, key) || strings.HasPrefix(key, "view.")
}

func isTaskKey(name string) bool {
	return strings.HasPrefix(name, taskPrefix) || strings.HasPrefix(name, defaultsPrefix)
}

// FormatDAGPrefix returns the key prefix of the DAG with the given 1-based number.
func FormatDAGPrefix(number int) string {
	if number == 1 {
		return ""
	}
	return "dag" + strconv.Itoa(number) + "."
}

// FormatEventPrefix returns the key prefix of the event with the given number.
func FormatEventPrefix(number int) string { return "event" + strconv.Itoa(number) + "." }

// parse converts text to a scenario.Member value. Lists keep their element type.
func (s valueFormat) parse(text string, clock input.Clock) (any, *message.FieldError) {
	switch s {
	case asChoice:
		return input.ParseChoice(text), nil
	case asBool:
		return input.ParseBool(text)
	case asInteger:
		return input.ParseInteger(text)
	case asSeconds:
		return input.ParseSeconds(text)
	case asInstant:
		return input.ParseInstant(text, clock.Zone, clock.Now)
	case asZone:
		return input.ParseZone(text)
	case asPools:
		return input.ParsePools(text)
	case asParams:
		return input.ParseParams(text)
	case asAssets:
		return input.ParseAssets(text)
	case asFailures:
		return input.ParseFailures(text, clock)
	case asNames:
		return input.ParseNames(text), nil
	case asCaveats:
		return input.ParseCaveats(text), nil
	case asSourceNames:
		return input.ParseSourceNames(text)
	case asTemplates:
		return input.ParseTemplates(text), nil
	case asOperator:
		return input.ParseOperator(text)
	default:
		return input.ParseText(text), nil
	}
}

// format is the inverse of parse.
func (s valueFormat) format(value any, zone *tz.Zone) string {
	switch value := value.(type) {
	case string:
		if s == asChoice {
			return value
		}
		return input.FormatText(value)
	case bool:
		return strconv.FormatBool(value)
	case int:
		if s == asSeconds {
			return input.FormatSeconds(value)
		}
		return strconv.Itoa(value)
	case tz.Instant:
		return input.FormatInstant(value, zone)
	case *tz.Zone:
		return value.Name()
	case scenario.Date:
		return input.FormatDate(value)
	case input.OperatorCall:
		return input.FormatOperator(value)
	case scenario.Object:
		if s == asOperator {
			return input.FormatOperator(input.OperatorCall(value))
		}
		return input.FormatPools(value)
	case json.RawMessage:
		return string(value)
	case []any:
		return s.format(toStrings(value), zone)
	case []string:
		if s == asTemplates {
			return input.FormatTemplates(value)
		}
		return input.FormatNames(value)
	case []scenario.Caveat:
		return input.FormatCaveats(value)
	case []scenario.SourceName:
		return input.FormatSourceNames(value)
	case []scenario.Failure:
		return input.FormatFailures(value, zone)
	}
	return ""
}

func toStrings(items []any) []string {
	texts := make([]string, len(items))
	for i, item := range items {
		texts[i], _ = item.(string)
	}
	return texts
}
