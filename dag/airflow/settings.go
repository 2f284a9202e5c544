package airflow

import "github.com/dagmorph/dagmorph/transform"

// Settings says where each of BaseOperator's settings goes when a task becomes
// several. Use it as the Settings of a template for Airflow graphs.
//
// It leaves out do_xcom_push and multiple_outputs, whose meaning depends on the
// operator, and the settings that only sensors have.
func Settings() map[string]transform.Place {
	settings := map[string]transform.Place{}
	for place, names := range map[transform.Place][]string{
		// What happens once at the start, and what describes the task that had the id.
		transform.Entry: {
			"inlets", "pre_execute", "on_execute_callback", "on_skipped_callback",
			"task_display_name", "doc", "doc_md", "doc_json", "doc_yaml", "doc_rst",
		},
		// What happens once, when all the work has succeeded.
		transform.Exit: {"outlets", "on_success_callback", "sla"},
		// What is given the result of the task.
		transform.Output: {"post_execute"},
		transform.Each: {
			// Any part may be the one that fails.
			"retries", "retry_delay", "retry_exponential_backoff", "max_retry_delay", "retry_policy",
			"execution_timeout", "on_failure_callback", "on_retry_callback",
			"email", "email_on_failure", "email_on_retry",
			// On the entry alone, these would let work follow a run in which that work failed.
			"depends_on_past", "ignore_first_depends_on_past", "wait_for_past_depends_before_skipping",
			"wait_for_downstream", "start_date", "end_date",
			// Where and how work runs.
			"owner", "pool", "pool_slots", "queue", "priority_weight", "weight_rule", "resources", "run_as_user",
			"executor", "executor_config", "max_active_tis_per_dag", "max_active_tis_per_dagrun",
			"params", "render_template_as_native_obj", "map_index_template", "logger_name", "allow_nested_operators",
		},
	} {
		for _, name := range names {
			settings[name] = place
		}
	}
	return settings
}
