package template

import (
	py "github.com/dagtime/dagtime/engine/internal/python"
	"github.com/dagtime/dagtime/engine/scenario"
)

// releaseClasses lists the names available to templates in one series of Airflow releases, as reported by dir().
type releaseClasses struct {
	taskSDK                                  bool
	context, dag, dagRun, task, taskInstance *py.Class
	macros                                   *py.Instance
}

func getReleaseClasses(release *scenario.Release) *releaseClasses {
	switch {
	case release.HasPartitionVariables:
		return &airflow33
	case release.HasPartitions:
		return &airflow32
	case release.HasTriggeringUserName:
		return &airflow31
	case !release.HasExecutionDate:
		return &airflow3
	}
	return &airflow2
}

const (
	dateVariables = `ds ds_nodash ts ts_nodash ts_nodash_with_tz logical_date data_interval_start data_interval_end
		run_id task_instance_key_str prev_data_interval_start_success prev_data_interval_end_success
		prev_start_date_success prev_end_date_success`
	legacyVariables = `execution_date next_ds next_ds_nodash next_execution_date prev_ds prev_ds_nodash
		prev_execution_date prev_execution_date_success yesterday_ds yesterday_ds_nodash tomorrow_ds
		tomorrow_ds_nodash`
	objectVariables = " macros params dag_run dag task ti task_instance var inlets outlets map_index_template "
)

// The members common to all releases.
var (
	dagClass = &py.Class{
		Members: `dag_id dag_display_name start_date end_date timezone catchup max_active_runs max_active_tasks
			dagrun_timeout params task_ids owner description doc_md tags default_args tasks get_task(task_id)
			timetable`,
		Unimplemented: `access_control add_task add_tasks auto_register cli edge_info fileloc folder get_edge_info
			get_serialized_fields get_template_env has_on_failure_callback has_on_success_callback has_task
			has_task_group is_paused_upon_creation jinja_environment_kwargs last_loaded leaves
			max_consecutive_failed_dag_runs on_failure_callback on_success_callback owner_links param partial
			partial_subset relative_fileloc render_template_as_native_obj resolve_template_files roots
			set_dependency set_edge_info sla_miss_callback task task_dict task_group task_group_dict
			tasks_upstream_of_teardowns teardowns template_searchpath template_undefined test topological_sort
			user_defined_filters user_defined_macros validate validate_setup_teardown`,
	}
	taskClass = &py.Class{
		Members: `task_id task_display_name label dag dag_id start_date end_date params retries retry_delay pool
			pool_slots priority_weight depends_on_past wait_for_downstream trigger_rule inlets outlets owner queue
			doc_md email execution_timeout upstream_task_ids downstream_task_ids`,
		Unimplemented: `HIDE_ATTRS_FROM_UI add_inlets add_outlets allow_nested_operators as_setup as_teardown defer
			do_xcom_push doc doc_json doc_rst doc_yaml downstream_list dry_run email_on_failure email_on_retry
			execute executor executor_config expand_start_trigger_args get_closest_mapped_task_group get_dag
			get_direct_relative_ids get_direct_relatives get_flat_relative_ids get_flat_relatives
			get_needs_expansion get_parse_time_mapped_ti_count get_serialized_fields get_template_env
			get_upstreams_follow_setups get_upstreams_only_setups get_upstreams_only_setups_and_teardowns has_dag
			ignore_first_depends_on_past inherits_from_empty_operator is_setup is_teardown iter_mapped_dependants
			iter_mapped_task_groups leaves log map_index_template max_active_tis_per_dag max_active_tis_per_dagrun
			max_retry_delay multiple_outputs node_id on_execute_callback on_failure_callback on_failure_fail_dagrun
			on_kill on_retry_callback on_skipped_callback on_success_callback operator_class operator_extra_links
			operator_name output partial post_execute pre_execute prepare_for_execution prepare_template
			render_template render_template_fields resolve_template_files resources resume_execution
			retry_exponential_backoff roots run_as_user serialize_for_task_group set_downstream set_upstream
			shallow_copy_attrs start_from_trigger start_trigger_args task_group task_type template_ext
			template_fields template_fields_renderers ui_color ui_fgcolor unmap update_relative upstream_list
			wait_for_past_depends_before_skipping weight_rule`,
	}
	taskInstanceClass = &py.Class{
		Members: "task_id dag_id run_id try_number max_tries map_index start_date end_date task xcom_pull(...)",
		Unimplemented: `get_previous_dagrun get_relevant_upstream_map_indexes get_template_context hostname log_url
			mark_success_url render_templates rendered_map_index xcom_push`,
	}
	dagRunClass = &py.Class{
		Members: `run_id run_type logical_date data_interval_start data_interval_end start_date end_date conf
			dag_id state clear_number`,
	}
)

var airflow2 = releaseClasses{
	context: &py.Class{
		Members:       dateVariables + objectVariables + legacyVariables + " test_mode expanded_ti_count",
		Unimplemented: "conn conf inlet_events outlet_events triggering_dataset_events",
	},
	macros: &py.Instance{
		Type: &py.Class{
			Name:          "macros",
			Members:       macroMembers,
			Unimplemented: "yaml hive Locale LC_TIME format_datetime",
		},
		Dispatch: evalMacro,
	},
	dag: &py.Class{
		Name: "DAG", Base: dagClass,
		Members: "safe_dag_id concurrency schedule_interval previous_schedule(dttm) following_schedule(dttm)",
		Unimplemented: `allow_future_exec_dates bulk_sync_to_db bulk_write_to_db clear clear_dags
			concurrency_reached create_dagrun date_range deactivate_stale_dags deactivate_unknown_dags default_view
			execute_callback fail_stop fetch_callback fetch_dagrun filepath full_filepath get_active_runs
			get_concurrency_reached get_dagrun get_dagruns_between get_default_view get_doc_md get_is_active
			get_is_paused get_last_dagrun get_latest_execution_date get_next_data_interval get_num_active_runs
			get_num_task_instances get_run_data_interval get_run_dates get_task_instances get_task_instances_before
			get_tree_view handle_callback has_dag_runs infer_automated_data_interval is_fixed_time_schedule
			is_paused is_subdag iter_dagrun_infos_between iter_invalid_owner_links latest_execution_date log logger
			next_dagrun_after_date next_dagrun_info normalize_schedule normalized_schedule_interval orientation
			parent_dag pickle pickle_id pickle_info run set_dag_runs_state set_task_group_state
			set_task_instance_state sub_dag subdags sync_to_db task_count tree_view validate_executor_field
			validate_schedule_and_params`,
	},
	task: &py.Class{
		Name: "BaseOperator", Base: taskClass,
		Unimplemented: `clear deps expand_mapped_task expand_start_from_trigger extra_links get_extra_links
			get_inlet_defs get_mapped_ti_count get_outlet_defs get_task_instances global_operator_extra_link_dict
			logger operator_extra_link_dict priority_weight_total run set_xcomargs_dependencies sla subdag
			supports_lineage xcom_pull xcom_push`,
	},
	taskInstance: &py.Class{
		Name: "TaskInstance", Base: taskInstanceClass,
		Members: `prev_attempted_tries execution_date dag_run state test_mode pool pool_slots priority_weight queue
			task_display_name`,
		Unimplemented: `are_dependencies_met are_dependents_done check_and_change_state_before_execution
			clear_db_references clear_next_method_args clear_xcom_data command_as_list current_state
			custom_operator_name dag_model defer_task dry_run duration email_alert emit_state_change_metric
			ensure_dag error executor executor_config external_executor_id fetch_handle_failure_context
			filter_for_tis generate_command get_dagrun get_email_subject_content get_failed_dep_statuses
			get_num_running_task_instances get_previous_execution_date get_previous_start_date get_previous_ti
			get_rendered_k8s_spec get_rendered_template_fields get_task_instance get_truncated_error_traceback
			handle_failure init_on_load init_run_context insert_mapping is_eligible_to_retry is_premature
			is_trigger_log_context job_id key log logger metadata next_kwargs next_method next_retry_datetime
			next_try_number note operator operator_name overwrite_params_with_dag_run_conf pid
			previous_start_date_success previous_ti previous_ti_success queued_by_job queued_by_job_id queued_dttm
			raw ready_for_retry refresh_from_db refresh_from_task registry render_k8s_pod_yaml
			rendered_task_instance_fields run run_as_user save_to_db schedule_downstream_tasks set_duration
			set_state stats_tags task_instance_note ti_selector_condition trigger trigger_id trigger_timeout
			triggerer_job unixname updated_at`,
	},
	dagRun: &py.Class{
		Name: "DagRun", Base: dagRunClass,
		Members: "execution_date external_trigger is_backfill dag",
		Unimplemented: `DEFAULT_DAGRUNS_TO_EXAMINE active_runs_of_dags consumed_dataset_events creating_job
			creating_job_id dag_hash dag_model dag_run_note fetch_task_instance fetch_task_instances find
			find_duplicate generate_run_id get_dag get_latest_runs get_log_filename_template get_log_template
			get_previous_dagrun get_previous_scheduled_dagrun get_run get_state get_task_instance get_task_instances
			id last_scheduling_decision log log_template_id logger metadata next_dagruns_to_examine note
			notify_dagrun_state_changed queued_at refresh_from_db registry schedule_tis serialized_dag set_state
			stats_tags task_instance_scheduling_decisions task_instances update_state updated_at validate_run_id
			verify_integrity`,
	},
}

var airflow3 = releaseClasses{
	taskSDK: true,
	context: &py.Class{
		Members:       dateVariables + objectVariables + "task_reschedule_count",
		Unimplemented: "conn inlet_events outlet_events triggering_asset_events",
	},
	macros: &py.Instance{
		Type:     &py.Class{Name: "macros", Members: macroMembers, Unimplemented: "yaml"},
		Dispatch: evalMacro,
	},
	dag: &py.Class{
		Name: "DAG", Base: dagClass,
		Members:       "schedule",
		Unimplemented: "check_cycle deadline disable_bundle_releaseing fail_fast timetable_summary",
	},
	task: &py.Class{
		Name: "BaseOperator", Base: taskClass,
		Unimplemented: `default_args has_on_execute_callback has_on_failure_callback has_on_retry_callback
			has_on_skipped_callback has_on_success_callback inherits_from_skipmixin is_mapped logger_name
			overwrite_rtif_after_execution task_concurrency`,
	},
	taskInstance: &py.Class{
		Name: "TaskInstance", Base: taskInstanceClass,
		Unimplemented: `construct context_carrier copy dict from_orm get_dagrun_state get_dr_count
			get_first_reschedule_date get_task_states get_ti_count id is_mapped json model_computed_fields
			model_config model_construct model_copy model_dump model_dump_json model_extra model_fields
			model_fields_set model_json_schema model_parametrized_name model_post_init model_rebuild model_validate
			model_validate_json model_validate_strings parse_file parse_obj parse_raw schema schema_json state
			update_forward_refs validate`,
	},
	dagRun: &py.Class{
		Name: "DagRun", Base: dagRunClass,
		Members: "run_after",
		Unimplemented: `construct consumed_asset_events copy dict from_orm json model_computed_fields model_config
			model_construct model_copy model_dump model_dump_json model_extra model_fields model_fields_set
			model_json_schema model_parametrized_name model_post_init model_rebuild model_validate
			model_validate_json model_validate_strings parse_file parse_obj parse_raw schema schema_json
			update_forward_refs validate`,
	},
}

var (
	airflow31 = airflow3.withMembers("", "triggering_user_name")
	airflow32 = airflow31.withMembers("", "partition_key note")
	airflow33 = airflow32.withMembers(
		"partition_key partition_date task_state_store asset_state_store", "partition_date team_name",
	)
)

// withMembers returns a copy of r whose context and dag_run have the additional members.
func (r releaseClasses) withMembers(contextMembers, dagRunMembers string) releaseClasses {
	r.context = &py.Class{Base: r.context, Members: contextMembers}
	r.dagRun = &py.Class{Name: r.dagRun.Name, Base: r.dagRun, Members: dagRunMembers}
	return r
}
