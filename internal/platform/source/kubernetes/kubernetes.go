// Package kubernetes is the source for the SparkApplications of Kubeflow's Spark operator.
package kubernetes

import (
	"cmp"
	"strings"

	"github.com/dagmorph/dagmorph/internal/airflow/text"
	"github.com/dagmorph/dagmorph/internal/platform/queue"
	"github.com/dagmorph/dagmorph/internal/platform/source"
	"github.com/dagmorph/dagmorph/internal/platform/store"
	"github.com/dagmorph/dagmorph/internal/verdict/usage"
	"github.com/dagmorph/dagmorph/templates/spark"
)

const (
	name     = "kubernetes"
	title    = "Spark on Kubernetes"
	provider = "airflow.providers.cncf.kubernetes."
)

// Platform returns the source.
func Platform() *source.Platform {
	placing := []string{"namespace", "kubernetes_conn_id", "in_cluster", "config_file", "cluster_context"}
	return &source.Platform{
		Name: name, Title: title, Place: "namespace", Work: "SparkApplication",
		Operators: []source.Operator{
			{
				Class: provider + "operators.spark_kubernetes.SparkKubernetesOperator", Role: source.Submits, Read: readApplication,
				Reads: []string{"application_file", "template_spec", "name", "image", "code_path"},
				Drops: append(placing, "get_logs", "log_events_on_failure", "startup_timeout_seconds", "success_run_history_limit", "reattach_on_restart",
					"delete_on_termination", "on_finish_action", "random_name_suffix", "deferrable", "poll_interval", "labels"),
			},
			{
				Class: provider + "sensors.spark_kubernetes.SparkKubernetesSensor", Role: source.Senses,
				Read:  func(r *source.Reading, t *source.Task) { r.AwaitJob(t, "application_name") },
				Reads: append(source.SensorArguments(), "application_name"),
				Drops: append(placing, "attach_log", "container_name", "api_group", "api_version"),
			},
		},
		Owns:     func(class string) bool { return usage.PlatformOfImport(class) == name },
		Existing: queue.Cluster{Platform: title, Slots: queue.Unlimited},
		Stores:   store.Buckets(),
		Remedies: map[string]string{"emr-fail-fast": "Drop fail_fast."},
	}
}

// readApplication takes the operator to wait for its application, as today's provider does.
func readApplication(r *source.Reading, t *source.Task) {
	argument := "application_file"
	if len(t.Given(argument)) == 0 {
		argument = "template_spec"
	}
	request := t.Request(argument, t.Document(argument, t.Argument(argument)))
	resource := request
	if request.Has("spark") {
		resource = request.Dict("spark")
	}
	resource.Take("apiVersion")
	if kind := resource.Text("kind"); kind != "" && kind != "SparkApplication" {
		t.Unsupported("Let Airflow's schedule start a SparkApplication.", "its resource is a %s, and no SparkApplication", strings.ReplaceAll(kind, text.Hole, "…"))
	}
	metadata := resource.Dict("metadata")
	jobName := cmp.Or(t.Argument("name"), metadata.Take("name"))
	metadata.DropRest()

	spec := resource.Dict("spec")
	place := spark.Cluster{Disk: "the job's old image"}
	if version := strings.Split(spec.Text("sparkVersion"), "."); len(version) > 1 && !strings.Contains(version[0]+version[1], text.Hole) {
		place.SparkVersion = version[0] + "." + version[1]
	}
	job := spark.Job{Spark: application(t, spec)}
	request.Close()

	t.OwnCluster(place)
	r.NameJob(t, jobName)
	op := t.Submit(job)
	op.Waits = true
	t.Op = op
}
