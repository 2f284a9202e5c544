// Package dataproc is the source for Google Cloud Dataproc, which is also called Managed
// Spark. A DAG names its clusters itself, and a cluster starts each job at once.
package dataproc

import (
	"strings"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/internal/platform/queue"
	"github.com/dagmorph/dagmorph/internal/platform/source"
	"github.com/dagmorph/dagmorph/internal/platform/store"
	"github.com/dagmorph/dagmorph/internal/verdict/usage"
	"github.com/dagmorph/dagmorph/templates/spark"
)

const (
	name      = "dataproc"
	title     = "Dataproc"
	operators = "airflow.providers.google.cloud.operators.dataproc.Dataproc"
	sensors   = "airflow.providers.google.cloud.sensors.dataproc.Dataproc"
)

// Platform returns the source.
func Platform() *source.Platform {
	all := []source.Operator{
		{
			Class: operators + "CreateClusterOperator", Role: source.Creates, Name: "cluster_name", Read: readCreate,
			Reads: append(generatorArguments(), "cluster_config", "virtual_cluster_config", "labels"),
		},
		{Class: operators + "SubmitJobOperator", Role: source.Submits, Read: readJob, Reads: []string{"job", "asynchronous", "wait_timeout", "cancel_on_kill"}},
		{Class: operators + "CreateBatchOperator", Role: source.Submits, Read: readBatch, Reads: []string{"batch", "batch_id", "asynchronous"}},
		{Class: operators + "DeleteClusterOperator", Role: source.Deletes, Read: readDelete, Reads: []string{"cluster_name"}},
		{Class: operators + "DeleteBatchOperator", Role: source.Changes, Read: readBatchDeletion},
		{Class: sensors + "JobSensor", Role: source.Senses, Read: sensorOf("dataproc_job_id"), Reads: append(source.SensorArguments(), "dataproc_job_id")},
		{Class: sensors + "BatchSensor", Role: source.Senses, Read: sensorOf("batch_id"), Reads: append(source.SensorArguments(), "batch_id")},
	}
	all = append(all, formerOperators()...)
	for i := range all {
		all[i].Drops = []string{
			"project_id", "region", "gcp_conn_id", "impersonation_chain", "deferrable", "start_from_trigger", "polling_interval_seconds",
			"retry", "result_retry", "timeout", "wait_timeout", "metadata", "num_retries_if_resource_is_not_ready",
			"use_if_exists", "delete_on_error", "cluster_uuid", "job_name", "labels",
			"zone", "network_uri", "subnetwork_uri", "internal_ip_only", "tags", "storage_bucket", "service_account", "service_account_scopes",
			"master_disk_type", "worker_disk_type", "init_action_timeout",
		}
	}
	return &source.Platform{
		Name: name, Title: title, Place: "cluster", Work: "job",
		Operators: all,
		Owns:      func(class string) bool { return usage.PlatformOfImport(class) == name },
		Existing:  policy(spark.Cluster{Disk: spark.OwnDisk}),
		Stores:    []store.Store{store.GCS},
		Remedies: map[string]string{
			"emr-cluster-gone":    "Submit the job before the cluster is deleted.",
			"emr-terminate-waits": "Submit the job without asynchronous=True, and put this task directly below it.",
			"emr-fail-fast":       "Drop fail_fast, or submit the job without asynchronous=True.",
			"emr-unwatched":       "To have such a failure fail the run, submit the job without asynchronous=True.",
			"emr-retries":         "To retry the job, submit it without asynchronous=True.",
		},
	}
}

func policy(description spark.Cluster) queue.Cluster {
	return queue.Cluster{Description: description, Platform: title, Slots: queue.Unlimited}
}

func readDelete(r *source.Reading, t *source.Task) {
	r.FindByName(t, t.Argument("cluster_name"))
	if t.Cluster != nil {
		t.Op = queue.Delete{Cluster: t.Cluster.Cluster, Waits: true, MayBeGone: true}
	}
}

func readBatchDeletion(_ *source.Reading, t *source.Task) {
	t.Report(dag.Notef(t.Pos, "source-dropped", "task %q only deletes Dataproc's record of a batch, and becomes an empty task", t.ID))
}

func sensorOf(argument string) func(*source.Reading, *source.Task) {
	return func(r *source.Reading, t *source.Task) { r.AwaitJob(t, argument) }
}

// message returns an argument with a dict in place of each message of Google's client
// library. Airflow renders nothing within those, and their text is read as it stands.
func message(t *source.Task, argument string) dag.Value {
	if t.Argument(argument) == nil {
		return nil
	}
	var asDict func(dag.Value) dag.Value
	asDict = func(v dag.Value) dag.Value {
		call, isCall := v.(dag.Call)
		if !isCall || !strings.HasPrefix(call.Func.String(), "google.cloud.dataproc") || len(call.Args) > 0 {
			return nil
		}
		return dag.Replace(call.Kwargs, asDict)
	}
	return dag.Replace(t.Argument(argument), asDict)
}
