package target

import (
	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/dag/airflow"
	"github.com/dagmorph/dagmorph/internal/airflow/model"
	"github.com/dagmorph/dagmorph/templates/spark"
	"github.com/dagmorph/dagmorph/transform"
)

// This file is about runs that take an unusual course: a task is cleared, or the
// run is out of time.

// RunAnew returns the hook, for [Task.PreExecute], of an operator that remembers its
// job from try to try. The argument durable would do the same, but older providers
// refuse it.
func RunAnew() dag.Value {
	return airflow.Function(`def run_anew(context: dict) -> None:
    """Submit the job, where a cleared task would take its last job's success for its own."""
    context["task"].durable = False
`)
}

// deleted holds the ids of the clusters that a task deletes.
var deleted = &transform.Analysis[map[string]bool]{Run: func(g *dag.Graph) map[string]bool {
	ids := map[string]bool{}
	for _, n := range g.Nodes() {
		if task, ok := spark.TaskOf(n).(spark.DeleteCluster); ok {
			ids[task.Cluster.ID] = true
		}
	}
	return ids
}}

// deletionTimeout returns the DAG's dagrun_timeout if a task is to delete the cluster,
// and otherwise nil. At that time Airflow skips all tasks that are left, even teardowns.
func (t Task) deletionTimeout(cluster spark.Cluster) dag.Value {
	timeout := t.r.Source().Header().Attrs.Get("dagrun_timeout")
	if _, none := timeout.(dag.Null); timeout == nil || none || !deleted.Of(t.r)[cluster.ID] {
		return nil
	}
	return timeout
}

// IdleSeconds returns how long a cluster may stand idle, or nil for no limit. No run
// needs an idle cluster for longer than its dagrun_timeout, so that is the limit of a
// cluster that has none of its own.
func (t Task) IdleSeconds(cluster spark.Cluster) dag.Value {
	timeout := t.deletionTimeout(cluster)
	if cluster.IdleSeconds != nil || timeout == nil {
		return cluster.IdleSeconds
	}
	seconds, known := model.SecondsOf(timeout)
	if !known || cluster.Shared {
		t.WarnOfTimeout(cluster)
		return nil
	}
	t.Changed("the cluster deletes itself after %d idle seconds, since no task does once the run is past its dagrun_timeout", seconds)
	return dag.Int(seconds)
}

// WarnOfTimeout warns if the DAG's dagrun_timeout would leave a cluster running.
func (t Task) WarnOfTimeout(cluster spark.Cluster) {
	if t.deletionTimeout(cluster) == nil {
		return
	}
	t.Report(dag.Warningf(t.Node.Pos, "platform-cluster-left",
		"the cluster of task %q keeps running on %s if a run reaches its dagrun_timeout, since Airflow then skips the task that deletes it",
		t.Node.ID, t.platform.Title).
		WithRemedy("Limit the tasks with execution_timeout instead, or delete the cluster in the DAG's on_failure_callback."))
}
