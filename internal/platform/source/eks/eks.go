// Package eks is the source for EMR on EKS.
package eks

import (
	"cmp"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/internal/airflow/model"
	"github.com/dagmorph/dagmorph/internal/platform/queue"
	"github.com/dagmorph/dagmorph/internal/platform/source"
	"github.com/dagmorph/dagmorph/internal/platform/source/emr"
	"github.com/dagmorph/dagmorph/internal/platform/source/jobrun"
	"github.com/dagmorph/dagmorph/internal/platform/store"
	"github.com/dagmorph/dagmorph/templates/spark"
)

const (
	name  = "emr-eks"
	title = "EMR on EKS"
)

// Platform returns the source.
func Platform() *source.Platform {
	const id = "virtual_cluster_id"
	return &source.Platform{
		Name: name, Title: title, Place: "virtual cluster", Work: "job",
		Operators: []source.Operator{
			{Class: emr.Operators + "EmrEksCreateClusterOperator", Role: source.Creates, Read: readCreate},
			{Class: emr.Operators + "EmrContainerOperator", Role: source.Submits, ID: id, Read: readJob},
			{Class: emr.Sensors + "EmrContainerSensor", Role: source.Senses, ID: id, Read: readSensor},
		},
		Owns:     emr.Owns(name),
		Existing: jobrun.Place(title, spark.Cluster{PerJob: true}),
		Lookups:  []string{"list_virtual_clusters", "describe_virtual_cluster"},
		Stores:   []store.Store{store.S3},
		Remedies: jobrun.Remedies(),
	}
}

func readCreate(r *source.Reading, t *source.Task) {
	s := emr.Settings{Target: r.Target, Dropped: []string{"eks_cluster_name", "eks_namespace"}}
	s.ID = t.ID
	s.Name = model.Argument(t.Node, "virtual_cluster_name")
	s.Labels = s.Entries("tags", model.Argument(t.Node, "tags"))
	s.Report(t, "the virtual cluster of task")
	t.Report(dag.Notef(t.Pos, "emr-size-default", "the virtual cluster of task %q has no size of its own, so its cluster gets the platform's default", t.ID).
		WithRemedy("Set the size in the configuration."))
	t.Cluster = r.Create(t, jobrun.Place(title, s.Cluster))
	t.Op = queue.Create{Cluster: t.Cluster.Cluster}
}

func readJob(r *source.Reading, t *source.Task) {
	const defaultInterval = 30
	run := jobrun.Read(r, t)
	release := run.Params.Text(model.Argument(t.Node, "release_label")).Known
	emr.SetVersions(&run.Cluster, release)
	if place := &t.Cluster.Description; !place.Existing { // a cluster has one Spark for all its jobs
		emr.SetVersions(place, release)
	}
	run.Waits = run.Waits || t.Flag("deferrable")
	if run.Waits {
		run.Limit = cmp.Or(
			t.PollingLimit("max_polling_attempts", "poll_interval", defaultInterval),
			t.PollingLimit("max_tries", "poll_interval", defaultInterval), // as early providers call it
		)
	}
	if model.MayBeSet(t.Node, "job_retry_max_attempts") {
		run.Lost = append(run.Lost, "job_retry_max_attempts")
	}
	if model.Argument(t.Node, "tags") != nil {
		run.Dropped = append(run.Dropped, "tags")
	}
	run.Submit(map[string]jobrun.Driver{"sparkSubmitJobDriver": jobrun.SparkSubmit})
}

func readSensor(r *source.Reading, t *source.Task) {
	const defaultInterval = 10
	limit := t.TimeLimit()
	// Unless it is deferred, the sensor starts anew after its last attempt.
	if model.MayBeSet(t.Node, "deferrable") && model.MayBeSet(t.Node, "max_retries") {
		if polling := t.PollingLimit("max_retries", "poll_interval", defaultInterval); polling != nil {
			limit = polling
		}
	}
	jobrun.Await(r, t, "job_id", limit)
}
