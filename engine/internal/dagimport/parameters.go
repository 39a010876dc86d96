package dagimport

import (
	"slices"
	"strings"
	"sync"

	"github.com/dagtime/dagtime/engine/internal/words"
	"github.com/dagtime/dagtime/engine/scenario"
)

// parameterEffect is what a constructor parameter does to the answer.
type parameterEffect uint8

const (
	simulatedEffect parameterEffect = iota + 1
	// noEffect changes neither runs nor templates.
	noEffect
	// unknownEffect may change runs and is not simulated, so a value other than the default adds a caveat.
	unknownEffect
)

// The releases whose signatures conformance/signatures.json records.
const (
	airflow2Releases = "2.10 2.11"
	airflow3Releases = "3.0 " + releasesFrom31
	releasesFrom31   = "3.1 " + releasesFrom32
	releasesFrom32   = "3.2 " + releasesFrom33
	releasesFrom33   = "3.3 3.4"
	allReleases      = airflow2Releases + " " + airflow3Releases
)

// parameterTable classifies every parameter of DAG, BaseOperator and TaskGroup.
var parameterTable = []struct {
	class    string
	effect   parameterEffect
	releases string
	names    string
}{
	{"DAG", simulatedEffect, allReleases, `dag_id schedule start_date end_date catchup default_args max_active_runs
		max_active_tasks max_consecutive_failed_dag_runs dagrun_timeout auto_register params user_defined_macros
		user_defined_filters jinja_environment_kwargs template_undefined render_template_as_native_obj`},
	{"DAG", simulatedEffect, airflow2Releases, "schedule_interval timetable concurrency fail_stop"},
	{"DAG", simulatedEffect, airflow3Releases, "fail_fast"},
	// A scenario starts when the DAG is unpaused, and contains the text of its template files.
	{"DAG", noEffect, allReleases, `description doc_md tags owner_links dag_display_name access_control
		on_success_callback on_failure_callback sla_miss_callback is_paused_upon_creation template_searchpath`},
	{"DAG", noEffect, airflow2Releases, "default_view orientation full_filepath"},
	{"DAG", noEffect, airflow3Releases, "disable_bundle_versioning"},
	{"DAG", noEffect, releasesFrom31, "deadline"},
	{"DAG", noEffect, releasesFrom33, "rerun_with_latest_version"},
	{"DAG", simulatedEffect, releasesFrom32, "allowed_run_types"},
	{"DAG", unknownEffect, airflow3Releases, "task_group"},

	{"BaseOperator", simulatedEffect, allReleases, `task_id dag task_group default_args params start_date end_date
		depends_on_past wait_for_downstream trigger_rule retries retry_delay max_retry_delay priority_weight weight_rule
		pool pool_slots max_active_tis_per_dag outlets`},
	{"BaseOperator", simulatedEffect, airflow2Releases, "task_concurrency"},
	// The last line applies only to mapped tasks. convertMapping adds a caveat for max_active_tis_per_dagrun.
	{"BaseOperator", noEffect, allReleases, `owner email email_on_retry email_on_failure sla queue executor
		executor_config resources run_as_user on_execute_callback on_failure_callback on_success_callback
		on_retry_callback on_skipped_callback post_execute do_xcom_push multiple_outputs inlets doc doc_md doc_json
		doc_yaml doc_rst task_display_name logger_name allow_nested_operators
		map_index_template max_active_tis_per_dagrun`},
	{"BaseOperator", unknownEffect, allReleases, `execution_timeout retry_exponential_backoff pre_execute
		ignore_first_depends_on_past wait_for_past_depends_before_skipping`},
	{"BaseOperator", unknownEffect, releasesFrom32, "render_template_as_native_obj"},
	{"BaseOperator", unknownEffect, releasesFrom33, "retry_policy"},

	{"TaskGroup", simulatedEffect, allReleases,
		"group_id prefix_group_id parent_group dag default_args add_suffix_on_collision"},
	{"TaskGroup", noEffect, allReleases, "tooltip ui_color ui_fgcolor"},
	{"TaskGroup", noEffect, airflow3Releases, "group_display_name"},
	{"TaskGroup", noEffect, releasesFrom33, "doc_md"},
}

// renamedParameters maps a parameter that Airflow 3 removed to its replacement.
var renamedParameters = map[string]string{
	"schedule_interval": "schedule", "timetable": "schedule", "concurrency": "max_active_tasks",
	"fail_stop": "fail_fast", "task_concurrency": "max_active_tis_per_dag",
}

// signature maps the parameters of one constructor in one release to their effects.
type signature map[string]parameterEffect

// signatures maps a class name to its signature.
type signatures map[string]signature

// getSignatures returns the signatures of each release series, which callers must not modify.
var getSignatures = sync.OnceValue(func() map[*scenario.Release]signatures {
	result := map[*scenario.Release]signatures{}
	for _, release := range scenario.Releases {
		result[release.GetSeries()] = buildSignatures(release)
	}
	return result
})

func buildSignatures(release *scenario.Release) signatures {
	result := signatures{"DAG": {}, "BaseOperator": {}, "TaskGroup": {}}
	for _, row := range parameterTable {
		if words.Contains(row.releases, release.GetSeries().Name) {
			for name := range strings.FieldsSeq(row.names) {
				result[row.class][name] = row.effect
			}
		}
	}
	return result
}

// listNames returns the sorted names of the parameters that have one of effects.
func (s signature) listNames(effects ...parameterEffect) []string {
	var names []string
	for name, effect := range s {
		if slices.Contains(effects, effect) {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return names
}

// findFirstReleaseWith returns the oldest release in which class has the parameter name, or nil.
func findFirstReleaseWith(class, name string) *scenario.Release {
	for _, row := range parameterTable {
		if row.class == class && words.Contains(row.names, name) {
			return scenario.FindRelease(strings.Fields(row.releases)[0])
		}
	}
	return nil
}

// operatorSpec describes one of Airflow's own operators. Each field is a list of words.
type operatorSpec struct {
	templateFields, templateExtensions string
	// parameters are those that the operator adds to BaseOperator's. They are listed only if isComplete.
	parameters string
	isComplete bool
}

// templateFieldsFrom34 maps a class to the template fields that the standard provider of Airflow 3.4 adds.
var templateFieldsFrom34 = map[string]string{"FileSensor": "fs_conn_id", "TimeDeltaSensor": "delta"}

// hasTemplateField reports whether class, which spec describes, renders its argument name in release.
func (spec *operatorSpec) hasTemplateField(release *scenario.Release, class, name string) bool {
	return words.Contains(spec.templateFields, name) ||
		words.Contains(templateFieldsFrom34[class], name) && !release.Precedes(scenario.Airflow34)
}

const (
	callableFields     = "op_args op_kwargs templates_dict"
	callableParameters = callableFields + " python_callable show_return_value_in_logs templates_exts"
)

// operatorSpecs is keyed by class name. A word that one release lacks is harmless there.
var operatorSpecs = map[string]operatorSpec{
	"BaseOperator":       {isComplete: true},
	"EmptyOperator":      {isComplete: true},
	"DummyOperator":      {isComplete: true},
	"LatestOnlyOperator": {isComplete: true},
	"BashOperator": {
		"bash_command cwd env", ".bash .sh",
		"append_env bash_command cwd env output_encoding output_processor skip_exit_code skip_on_exit_code", true,
	},
	"PythonOperator":           {callableFields, "", callableParameters, true},
	"BranchPythonOperator":     {callableFields, "", callableParameters, true},
	"ShortCircuitOperator":     {callableFields, "", callableParameters + " ignore_downstream_trigger_rules", true},
	"PythonSensor":             {templateFields: callableFields},
	"ExternalPythonOperator":   {templateFields: callableFields + " python"},
	"PythonVirtualenvOperator": {templateFields: callableFields + virtualenvFields, templateExtensions: ".txt"},
	"BashSensor":               {templateFields: "bash_command env"},
	"BaseSensorOperator":       {},
	"TimeSensor":               {},
	"TimeDeltaSensor":          {},
	"DateTimeSensor":           {templateFields: "target_time"},
	"FileSensor":               {templateFields: "filepath"},
	"ExternalTaskSensor": {
		templateFields: "external_dag_id external_task_group_id external_task_id external_task_ids",
	},
	"TriggerDagRunOperator": {
		// execution_date is Airflow 2's alias of logical_date.
		templateFields: `conf execution_date logical_date skip_when_already_exists trigger_dag_id trigger_run_id
			wait_for_completion`,
	},
}

const virtualenvFields = " index_urls index_urls_from_connection_ids requirements venv_cache_path"

// decoratorClasses maps the last name of a TaskFlow decorator to the operator with the same template fields.
var decoratorClasses = map[string]string{
	"task": "PythonOperator", "python": "PythonOperator", "setup": "PythonOperator", "teardown": "PythonOperator",
	"branch": "BranchPythonOperator", "short_circuit": "ShortCircuitOperator", "sensor": "PythonSensor",
	"virtualenv": "PythonVirtualenvOperator", "external_python": "ExternalPythonOperator", "bash": "BashOperator",
}

// findOperatorSpec returns nil unless path imports one of Airflow's own operators.
func findOperatorSpec(path string) *operatorSpec {
	spec, found := operatorSpecs[getLastName(path)]
	if !found || !isStandardPath(path) {
		return nil
	}
	return &spec
}
