package migrate

import (
	"slices"
	"strings"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/internal/airflow/jinja"
)

// Successor tells whether Airflow 3 removed a name from the context of tasks. If
// so, operand is the Jinja that gives the same value there, or "" if none does.
func Successor(name string) (operand string, removed bool) {
	switch name {
	case "execution_date":
		return "logical_date", true
	case "next_execution_date":
		return "data_interval_end", true
	case "next_ds":
		return "(data_interval_end | ds)", true
	case "next_ds_nodash":
		return "(data_interval_end | ds_nodash)", true
	case "yesterday_ds":
		return "macros.ds_add(ds, -1)", true
	case "yesterday_ds_nodash":
		return "macros.ds_add(ds, -1).replace('-', '')", true
	case "tomorrow_ds":
		return "macros.ds_add(ds, 1)", true
	case "tomorrow_ds_nodash":
		return "macros.ds_add(ds, 1).replace('-', '')", true
	case "prev_ds", "prev_ds_nodash", "prev_execution_date", "prev_execution_date_success", "conf", "triggering_dataset_events":
		return "", true
	}
	return "", false
}

// Removed returns the warning for a use of a name that Airflow 3 removed from
// the context of tasks.
func Removed(pos dag.Pos, name string) dag.Diagnostic {
	instead, _ := Successor(name[strings.LastIndexByte(name, '.')+1:])
	switch {
	case name == "conf":
		instead = "airflow.configuration.conf, or dag_run.conf for the run's own"
	case name == "triggering_dataset_events":
		instead = "triggering_asset_events"
	case name == "dag_run.external_trigger":
		instead = "dag_run.run_type"
	case instead == "":
		instead = "data_interval_start or prev_data_interval_start_success"
	}
	return dag.Warningf(pos, "context-removed", "Airflow 3 does not give tasks %s, so this will fail or find nothing", name).
		WithRemedy("Use %s in the source.", instead)
}

// PullWithoutTask returns the warning for an xcom_pull that names no task.
func PullWithoutTask(pos dag.Pos) dag.Diagnostic {
	return dag.Warningf(pos, "pull-without-task", "xcom_pull without task_ids searches every task in Airflow 2, but only the pulling task in Airflow 3").
		WithRemedy("Give it task_ids in the source.")
}

// Leftovers returns a warning for each part of a split template that Airflow 3
// no longer renders as Airflow 2 did. macros holds the DAG's own names.
func Leftovers(pos dag.Pos, v dag.Value, macros dag.Dict) dag.Diagnostics {
	var found dag.Diagnostics
	for use := range jinja.Uses(v) {
		if _, removed := Successor(use.Path[0]); removed && macros.Get(use.Path[0]) == nil {
			found = append(found, Removed(pos, use.Path[0]))
		} else if len(use.Path) > 1 && use.Path[1] == "execution_date" && hasLogicalDate(use.Path[0]) {
			found = append(found, Removed(pos, use.Path[0]+".execution_date"))
		}
	}
	for pull := range jinja.Pulls(v) {
		if pull.NoTask {
			found = append(found, PullWithoutTask(pos))
		}
	}
	return found
}

// RenameRunDate gives the date of the run its new name in a split template.
// macros holds the DAG's own names.
func RenameRunDate(v dag.Value, macros dag.Dict) dag.Value {
	successors := map[string]string{}
	for use := range jinja.Uses(v, "ti", "task_instance", "dag_run") {
		if len(use.Path) > 1 && use.Path[1] == "execution_date" && macros.Get(use.Path[0]) == nil {
			successors[use.Path[0]+".execution_date"] = "dag_run.logical_date"
		}
	}
	if len(successors) == 0 {
		return v
	}
	return jinja.Rename(v, successors)
}

// LeftoversInText is Leftovers for text that may be a template.
func LeftoversInText(pos dag.Pos, text string) dag.Diagnostics {
	if !strings.Contains(text, "{{") && !strings.Contains(text, "{%") || !mentionsContext(text) {
		return nil
	}
	split, _ := jinja.Split(dag.String(text), jinja.Options{}) // what is not Jinja uses nothing
	return Leftovers(pos, split, nil)
}

func hasLogicalDate(name string) bool {
	return name == "ti" || name == "task_instance" || name == "dag_run"
}

func (s Setting) losesContext() bool { return s.Major >= 3 && s.Era < 3 }

// mentionsContext is a quick test for code that checkContext may find fault with.
func mentionsContext(code string) bool {
	return slices.ContainsFunc([]string{
		"execution_date", "next_ds", "prev_ds", "yesterday_ds", "tomorrow_ds", `"conf"`, "'conf'", "{ conf", "{conf", "xcom_pull", "_dataset_events", "external_trigger",
	}, func(word string) bool {
		return strings.Contains(code, word)
	})
}
