// Package inherit moves a cluster's settings into its jobs, for a platform that cannot keep
// them on the cluster. Each job's task then renders what the creating task rendered once.
package inherit

import (
	"slices"
	"strings"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/internal/airflow/templating"
	"github.com/dagmorph/dagmorph/internal/airflow/text"
)

// Params returns the settings of the cluster with that id for the task of a job. A parameter
// that meant something else to the task that created the cluster gives way to its default there.
func Params(g *dag.Graph, job dag.Node, cluster string, settings dag.Value) (_ dag.Value, found dag.Diagnostics) {
	creator, isCreated := g.Lookup(cluster)
	if !isCreated {
		return settings, nil
	}
	there, here := text.ParamsOf(g, creator), text.ParamsOf(g, job)
	if len(there.Task)+len(here.Task) == 0 {
		return settings, nil
	}
	var differing dag.Dict
	for name := range text.ParamsIn(settings) {
		if !dag.Equal(there.Declared(name), here.Declared(name)) {
			differing = differing.With(name, there.Declared(name))
		}
	}
	settings = text.Params{Task: differing}.Resolve(settings)
	const remedy = "Declare it once, in the params of the DAG."
	for _, param := range differing {
		found = append(found, dag.Warningf(job.Pos, "source-not-carried",
			"the settings of the cluster %q move into its jobs, which lack its parameter %s; a run can no longer override that", cluster, param.Key).
			WithRemedy(remedy))
	}
	for name := range text.ParamsIn(settings) {
		if differing.Get(name) != nil {
			return settings, append(found, dag.Errorf(job.Pos, "task-unsupported",
				"task %q cannot render the settings of the cluster %q, which compute with its parameter %s", job.ID, cluster, name).
				WithRemedy(remedy))
		}
	}
	return settings, found
}

// Check warns of the properties and variables of a cluster that get another value in a job.
func Check(job dag.Node, cluster string, properties, env dag.Dict) (found dag.Diagnostics) {
	if cluster == job.ID { // the job has had them all along
		return nil
	}
	for use := range templating.Uses(dag.List{properties, env}) {
		if variesByTask(use) {
			found = append(found, dag.Warningf(job.Pos, "emr-template-task",
				"the settings of the cluster %q move into its jobs, so %s, which was rendered once, now has another value in each", cluster, nameOf(use)).
				WithRemedy("Use a value of the run, such as run_id or ts_nodash, or compute it in a task above and pull it."))
		}
	}
	for _, e := range env {
		if value := text.Of(e.Value).Known; strings.ContainsAny(value, "$`'\"\\") || strings.HasPrefix(value, "~") {
			found = append(found, dag.Warningf(job.Pos, "source-not-carried",
				"a shell read the variable %s in the spark-env of the cluster %q; the jobs now get its text as it is, with nothing expanded or unquoted", e.Key, cluster).
				WithRemedy("Write out the value that the jobs need."))
		}
	}
	return found
}

// variesByTask reports whether two tasks of one run may render a use differently.
func variesByTask(use templating.Use) bool {
	names := strings.Split(nameOf(use), ".")
	hasAny := func(list string) bool {
		return slices.ContainsFunc(strings.Fields(list), func(name string) bool { return slices.Contains(names[1:], name) })
	}
	switch names[0] {
	case "task_instance_key_str":
		return true
	case "task", "ti", "task_instance":
		return !hasAny("dag dag_id dag_run get_dagrun run_id execution_date logical_date owner xcom_pull")
	case "var", "params", "conn", "dag_run": // the user chooses the names within these
		return false
	}
	return hasAny("uuid1 uuid4 random now utcnow today time_ns") || nameOf(use) == "macros.time.time"
}

func nameOf(use templating.Use) string {
	return strings.TrimSuffix(strings.Join(use.Path, ".")+"."+use.Method, ".")
}
