// Package lower holds what every template needs that replaces Airflow tasks
// with others.
package lower

import (
	"strings"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/dag/airflow"
	"github.com/dagmorph/dagmorph/internal/shell"
	"github.com/dagmorph/dagmorph/transform"
)

// Settings says where each argument that all operators take goes when a task is
// replaced.
func Settings() map[string]transform.Place {
	places := map[string]transform.Place{}
	for place, names := range map[transform.Place]string{
		transform.Entry: `depends_on_past ignore_first_depends_on_past wait_for_past_depends_before_skipping
			wait_for_downstream inlets pre_execute on_execute_callback on_skipped_callback
			doc doc_md doc_json doc_yaml doc_rst task_display_name`,
		transform.Exit: `outlets post_execute on_success_callback sla`,
		transform.Each: `owner start_date end_date params email email_on_retry email_on_failure
			retries retry_delay retry_exponential_backoff max_retry_delay retry_policy execution_timeout
			on_failure_callback on_retry_callback priority_weight weight_rule queue pool pool_slots
			executor executor_config resources run_as_user max_active_tis_per_dag max_active_tis_per_dagrun`,
	} {
		for name := range strings.FieldsSeq(names) {
			places[name] = place
		}
	}
	return places
}

// Failing returns a task that stands for work that cannot be converted: it fails
// with the reason. It also returns the warning that says so.
func Failing(id string, reason dag.Diagnostic) (dag.Node, dag.Diagnostic) {
	message := strings.TrimSpace("dagmorph: " + reason.Message + ". " + reason.Remedy)
	n := dag.Node{ID: id, Class: airflow.Class("airflow.providers.standard.operators.bash.BashOperator"), Attrs: dag.Dict{
		{Key: "bash_command", Value: dag.Join(dag.String(`printf '%s\n' `), shell.Quote(dag.String(message)), dag.String(" >&2; exit 1"))},
		{Key: "retries", Value: dag.Int(0)},
	}}
	warning := dag.Warningf(reason.Pos, "partial", "task %q fails whenever it runs, since %s [%s]", id, reason.Message, reason.Code)
	warning.Node, warning.Remedy = reason.Node, reason.Remedy
	return n, warning
}
