package migrate

import (
	"slices"
	"strings"
	"sync"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/internal/airflow/catalog"
)

// The catalogue lists what Airflow 3 removed. This file says what took the place of some of it.

// A keySuccessor gives the value of a key that the context has lost.
type keySuccessor struct {
	jinja       string // an operand
	key, suffix string // in Python: the key to look up, and what to do to its value
}

const dashed, compact = ".to_date_string()", ".format('YYYYMMDD')"

var keySuccessors = map[string]keySuccessor{
	"execution_date":      {"logical_date", "logical_date", ""},
	"next_execution_date": {"data_interval_end", "data_interval_end", ""},
	"next_ds":             {"(data_interval_end | ds)", "data_interval_end", dashed},
	"next_ds_nodash":      {"(data_interval_end | ds_nodash)", "data_interval_end", compact},
	"yesterday_ds":        {"macros.ds_add(ds, -1)", "logical_date", ".subtract(days=1)" + dashed},
	"yesterday_ds_nodash": {"macros.ds_add(ds, -1).replace('-', '')", "logical_date", ".subtract(days=1)" + compact},
	"tomorrow_ds":         {"macros.ds_add(ds, 1)", "logical_date", ".add(days=1)" + dashed},
	"tomorrow_ds_nodash":  {"macros.ds_add(ds, 1).replace('-', '')", "logical_date", ".add(days=1)" + compact},
}

// successorOfKey returns the zero value if nothing gives the same.
func successorOfKey(name string) keySuccessor { return keySuccessors[name] }

// An attributeSuccessor gives the value of an attribute that an object has lost.
// It is spelled alike in Jinja and in Python.
type attributeSuccessor struct {
	owner     catalog.Kind // the object that has it now
	attribute string       // or "" for that object itself
	test      string       // if it is a comparison, what follows the attribute
}

// successorOfAttribute returns the zero value if nothing gives the same.
func successorOfAttribute(kind catalog.Kind, name string) attributeSuccessor {
	switch string(kind) + "." + name {
	case "ti.execution_date", "ti.logical_date", "dag_run.execution_date":
		return attributeSuccessor{owner: catalog.DAGRun, attribute: "logical_date"}
	case "ti.dag_run":
		return attributeSuccessor{owner: catalog.DAGRun}
	case "ti.pool", "ti.pool_slots", "ti.executor_config", "ti.run_as_user", "ti.task_display_name", "ti.operator_name":
		return attributeSuccessor{owner: catalog.Task, attribute: name}
	case "ti.operator":
		return attributeSuccessor{owner: catalog.Task, attribute: "task_type"}
	case "dag_run.external_trigger":
		return attributeSuccessor{catalog.DAGRun, "run_type", " in ('manual', 'operator_triggered')"}
	case "dag_run.is_backfill":
		return attributeSuccessor{catalog.DAGRun, "run_type", " == 'backfill'"}
	case "dag.concurrency":
		return attributeSuccessor{owner: catalog.DAG, attribute: "max_active_tasks"}
	case "dag.fail_stop":
		return attributeSuccessor{owner: catalog.DAG, attribute: "fail_fast"}
	case "dag.full_filepath":
		return attributeSuccessor{owner: catalog.DAG, attribute: "fileloc"}
	}
	return attributeSuccessor{}
}

// operand returns s as a template spells it, or "".
func (s attributeSuccessor) operand() string {
	path := strings.TrimSuffix(string(s.owner)+"."+s.attribute, ".")
	if s.test != "" {
		return "(" + path + s.test + ")"
	}
	return path
}

// objectKeys holds the keys under which the context has an object of Airflow's, with its kind.
var objectKeys = map[string]catalog.Kind{
	"ti": catalog.TaskInstance, "task_instance": catalog.TaskInstance, "dag_run": catalog.DAGRun, "dag": catalog.DAG, "task": catalog.Task,
}

// kindOfKey returns the kind of object that the context has under a key, or "".
func kindOfKey(key string) catalog.Kind { return objectKeys[key] }

// changedKeys returns the keys of the context that Airflow 3 removed, or whose objects it changed.
var changedKeys = sync.OnceValue(func() []string {
	keys := slices.Concat(slices.Collect(catalog.Context.AllRemoved()), sortedKeys(keySuccessors), sortedKeys(objectKeys))
	slices.Sort(keys)
	return slices.Compact(keys)
})

// lostAttributes returns the attributes that any object of the context has lost.
var lostAttributes = sync.OnceValue(func() map[string]bool {
	lost := map[string]bool{}
	for _, kind := range objectKeys {
		for name := range kind.AllRemoved() {
			lost[name] = true
		}
	}
	for _, name := range tellingAttributes {
		lost[name] = true
	}
	return lost
})

// kindOfAttribute returns the kind of object that an attribute of another holds, or "".
func kindOfAttribute(owner catalog.Kind, name string) catalog.Kind {
	switch string(owner) + "." + name {
	case "ti.task", "ti.dag_run", "task.dag", "dag_run.dag":
		return kindOfKey(name)
	}
	return ""
}

// removed returns the warning for a use of a key or an attribute that Airflow 3 removed.
func removed(pos dag.Pos, kind catalog.Kind, name string) dag.Diagnostic {
	spelled := string(kind) + "." + name
	if kind == catalog.Context {
		spelled = name
	}
	return dag.Warningf(pos, "context-removed", "Airflow 3 does not give tasks %s, so this will fail or find nothing", spelled).
		WithRemedy("Use %s in the source.", advice(kind, name))
}

// removedInCode is removed for a use in Python.
func removedInCode(pos dag.Pos, kind catalog.Kind, name string) dag.Diagnostic {
	d := removed(pos, kind, name)
	if s := successorOfKey(name); s.key != "" && kind == catalog.Context {
		return d.WithRemedy("Use context['%s']%s in the source.", s.key, s.suffix)
	}
	return d
}

// tellingAttributes are those that runs have lost, and that hardly anything else has.
var tellingAttributes = []string{"execution_date", "external_trigger"}

func isTellingAttribute(name string) bool { return slices.Contains(tellingAttributes, name) }

// perhapsRemoved returns the warning for such an attribute of an object that is not known.
func perhapsRemoved(pos dag.Pos, name string) dag.Diagnostic {
	return dag.Warningf(pos, "context-removed", "if this reads the %s of a run or a task instance, it will fail in Airflow 3", name).
		WithRemedy("If so, use %s in the source.", advice(catalog.DAGRun, name))
}

// removedOnPath returns the first of a chain of attributes that Airflow 3 removed, with its owner; or "".
func removedOnPath(kind catalog.Kind, path []string) (catalog.Kind, string) {
	for _, name := range path {
		switch {
		case kind.Removed(name):
			return kind, name
		case kind == catalog.Context:
			kind = kindOfKey(name)
		default:
			kind = kindOfAttribute(kind, name)
		}
	}
	return "", ""
}

// advice says what to use in the place of something removed.
func advice(kind catalog.Kind, name string) string {
	if operand := successorOfKey(name).jinja; operand != "" && kind == catalog.Context {
		return operand
	}
	if operand := successorOfAttribute(kind, name).operand(); operand != "" {
		return operand
	}
	switch name {
	case "conf":
		return "airflow.configuration.conf, or dag_run.conf for the run's own"
	case "triggering_dataset_events":
		return "triggering_asset_events"
	case "consumed_dataset_events":
		return "dag_run.consumed_asset_events"
	case "prev_ds", "prev_ds_nodash", "prev_execution_date", "prev_execution_date_success":
		return "data_interval_start or prev_data_interval_start_success"
	case "following_schedule", "previous_schedule", "schedule_interval", "normalized_schedule_interval":
		return "data_interval_start and data_interval_end, or dag.timetable,"
	case "get_task_instance", "get_task_instances", "task_instances", "current_state":
		return "ti.get_task_states"
	case "get_dagrun":
		return "the context's dag_run"
	case "get_last_dagrun", "get_previous_dagrun", "get_previous_scheduled_dagrun":
		return "ti.get_previous_dagrun"
	case "xcom_pull", "xcom_push":
		return "ti." + name
	case "duration":
		return "the time since ti.start_date"
	}
	return "what the task's context still has, or Airflow's REST API,"
}

func pullWithoutTask(pos dag.Pos) dag.Diagnostic {
	return dag.Warningf(pos, "pull-without-task", "xcom_pull without task_ids searches every task in Airflow 2, but only the pulling task in Airflow 3").
		WithRemedy("Give it task_ids in the source.")
}

func pullWithoutKey(pos dag.Pos) dag.Diagnostic {
	return dag.Warningf(pos, "pull-without-key", "xcom_pull with key=None takes a value under any key in Airflow 2, but fails in Airflow 3").
		WithRemedy("Name the key in the source.")
}
