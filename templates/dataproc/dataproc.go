// Package dataproc runs the neutral Spark tasks on Google Cloud Dataproc. Each
// job becomes a Dataproc job of its kind; a command becomes a Pig job, which is
// how Dataproc runs one on the master.
package dataproc

import (
	"cmp"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/internal/platform/target"
	"github.com/dagmorph/dagmorph/templates/spark"
	"github.com/dagmorph/dagmorph/transform"
)

const (
	operators      = "airflow.providers.google.cloud.operators.dataproc."
	createOperator = operators + "DataprocCreateClusterOperator"
	deleteOperator = operators + "DataprocDeleteClusterOperator"
	submitOperator = operators + "DataprocSubmitJobOperator"
)

// Template returns the template that turns neutral tasks into Dataproc's.
func Template(c Config) transform.Template {
	p := target.Platform{Title: "Dataproc", Master: "the cluster's master", Defaults: c.Defaults}
	return spark.Platform{
		Name:      "dataproc",
		Bucket:    target.OnGCS,
		HDFS:      true,
		Disk:      true,
		Clusters:  true,
		ArgLists:  true,
		Bootstrap: true,
		Steps:     target.Bind(p, c.steps),
		Create:    target.Bind(p, c.create),
		Delete:    target.Bind(p, c.delete),
		Job:       target.Bind(p, c.job),
		Wait:      target.Bind(p, target.Stores{GCS: c.ConnID}.Wait),
	}.Template(c.Config)
}

// deferral keeps Airflow's default_deferrable from a task that names no project. The
// provider's triggers cannot take that from the connection, and fail.
func (c Config) deferral() dag.Dict {
	if c.Project != "" {
		return nil
	}
	return target.Dict("deferrable", false)
}

// place returns the arguments that every operator takes.
func (c Config) place(t target.Task) dag.Dict {
	if c.Project == "" {
		t.Needs("the connection %s needs a project, in which the clusters are", cmp.Or(c.ConnID, "google_cloud_default"))
	}
	return target.Dict(
		"project_id", target.Setting(c.Project),
		"region", target.SettingOrVariable(c.Region, "dataproc_region"),
		"gcp_conn_id", c.ConnID,
	)
}
