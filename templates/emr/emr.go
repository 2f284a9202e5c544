// Package emr converts Airflow's EMR tasks, and its S3 sensors, to the neutral
// tasks of package spark. It takes those of clusters on EC2, of EMR Serverless and
// of EMR on EKS.
//
// On EMR a task only submits steps. They wait in the cluster's queue, and a
// failure shows only to a task that watches for it. Neutral jobs block, so the
// conversion spells the queue out in edges and trigger rules. It then runs the
// source and the result through a model of Airflow and EMR, with no failure and
// with each step failing, and takes its verdict from that.
package emr

import (
	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/internal/platform/passes"
	"github.com/dagmorph/dagmorph/internal/platform/source"
	"github.com/dagmorph/dagmorph/internal/platform/source/emr"
	"github.com/dagmorph/dagmorph/templates/spark"
	"github.com/dagmorph/dagmorph/transform"
)

// Config holds what a DAG file does not say of its clusters. The zero Config
// is ready for use.
type Config struct {
	// Connections holds the extras of each connection that an emr_conn_id names.
	// A task's job_flow_overrides replace their keys, as in Airflow.
	Connections map[string]dag.Dict `yaml:"connections"`

	// ClusterChecks names functions of the user's that look for a running
	// cluster, beside those that are known.
	ClusterChecks []string `yaml:"cluster_checks"`

	// Partial turns work that cannot be converted into a task that fails with
	// the reason, where otherwise the whole graph is refused.
	Partial bool `yaml:"-"`

	// Keep lists what stays on EMR on purpose. Each is a glob for the id of a DAG,
	// for that of a task, or for DAG.TASK.
	Keep []string `yaml:"-"`

	// Target holds the traits of the platform whose template follows this one.
	Target spark.Traits `yaml:"-"`
}

// Template returns the template that converts EMR tasks. It copies all others,
// and refuses those whose code still reaches EMR at the end of the chain.
func Template(config Config) transform.Template {
	told := passes.Config{
		Options: source.Options{Keep: config.Keep, Partial: config.Partial, Target: config.Target},
		EMR:     emr.Config{Connections: config.Connections, ClusterChecks: config.ClusterChecks},
	}
	sources, _ := passes.From(told, nil, "") // only a name can be wrong
	return passes.New(told.Options, sources).Template()
}
