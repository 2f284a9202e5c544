package sim

import (
	"cmp"
	"math"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/internal/airflow/model"
)

// This file is the model of spark-submit and of Livy. Their clusters always stand and
// start each job at once, so one stands for all.

// SparkSubmit returns the platform whose tasks run spark-submit, and end as that does.
func SparkSubmit() Platform { return readWith(nil, (*emrReader).submitAction) }

// Livy returns the platform Apache Livy.
func Livy() Platform { return readWith(nil, (*emrReader).livyAction) }

func (r *emrReader) submitAction(i dag.Index, n dag.Node) action {
	if !n.Class.Is(providers+"apache.spark.operators.spark_submit.SparkSubmitOperator") &&
		!n.Class.Is(providers+"standard.operators.bash.BashOperator") &&
		!n.Class.Is(providers+"ssh.operators.ssh.SSHOperator") {
		return nil
	}
	return r.submitted(i, n, n.Attrs, true)
}

const providers = "airflow.providers."

func (r *emrReader) livyAction(i dag.Index, n dag.Node) action {
	switch {
	case n.Class.Is(providers + "apache.livy.operators.livy.LivyOperator"):
		interval := cmp.Or(model.Argument(n, "polling_interval"), dag.Value(dag.Int(0))).String()
		polls := interval != "0" && interval != "0.0" && interval[0] != '-'
		defaultScheme := dag.String("hdfs") // which the server gives a path that has none
		return r.submitted(i, n, dag.List{n.Attrs, defaultScheme}, polls || model.MayBeSet(n, "deferrable"))
	case n.Class.Is(providers + "apache.livy.sensors.livy.LivySensor"):
		return r.jobSensor(r.sharedCluster(), n.Attrs.Get("batch_id"), watch{targets: []string{"COMPLETED", "FAILED", "CANCELLED"}})
	}
	return nil
}

// sharedCluster returns the cluster of the jobs that name none. It always exists, and runs any number at once.
func (r *emrReader) sharedCluster() handle {
	h := r.existing("standing")
	r.Clusters[h.cluster].Slots = math.MaxInt
	return h
}

// submitted returns the action of a task that starts the job which a request describes.
func (r *emrReader) submitted(i dag.Index, n dag.Node, request dag.Value, waits bool) *addSteps {
	a := &addSteps{handle: r.sharedCluster(), steps: []int{len(r.Steps)}}
	r.lists[i] = stepList{steps: a.steps}
	r.Steps = append(r.Steps, Step{Task: i, Name: n.ID, Cluster: a.cluster, written: dag.List{request, r.params.Resolve(request)}})
	if waits {
		a.each = new(jobWatch(nil))
	}
	return a
}
