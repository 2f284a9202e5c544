package dataproc

import (
	"errors"

	"github.com/dagmorph/dagmorph/internal/platform/target"
	"github.com/dagmorph/dagmorph/templates/spark"
)

// Config adapts the conversion to one Google Cloud project. The zero Config
// works: what only the user can know is then read from Airflow's Variables and
// connections. [Sample] explains each setting and gives its default.
type Config struct {
	spark.Config `yaml:",inline"`

	Project string `yaml:"project"`
	Region  string `yaml:"region"`
	ConnID  string `yaml:"gcp_conn_id"`

	ImageVersion  string         `yaml:"image_version"`
	MasterType    string         `yaml:"master_type"`
	WorkerType    string         `yaml:"worker_type"`
	Workers       int            `yaml:"workers"`
	ClusterConfig map[string]any `yaml:"cluster_config"`

	SparkConf map[string]string `yaml:"spark_conf"`

	Create   *spark.Operator `yaml:"create"`
	Delete   *spark.Operator `yaml:"delete"`
	Defaults spark.Defaults  `yaml:"defaults"`
}

// Validate reports each setting that cannot work.
func (c Config) Validate() error {
	return errors.Join(
		target.Validate(c, createOperator, deleteOperator, submitOperator),
		target.Invalid(c.Workers < 0 || c.Workers == 1, "workers", "must be at least 2"),
		target.MustWait(c.Defaults["DataprocSubmitJobOperator"]["asynchronous"] == true, "defaults.DataprocSubmitJobOperator.asynchronous"),
		c.checkDeferral("DataprocCreateClusterOperator"),
		c.checkDeferral("DataprocSubmitJobOperator"),
		c.checkDeferral("DataprocDeleteClusterOperator"),
	)
}

// checkDeferral reports an operator that is to be deferred without a project. See [Config.deferral].
func (c Config) checkDeferral(operator string) error {
	own := c.Defaults[operator]
	lacksProject := c.Project == "" && own["project_id"] == nil
	return target.Invalid(own["deferrable"] == true && lacksProject,
		"defaults."+operator+".deferrable", "needs project, since Dataproc's triggers do not take it from the connection")
}

// Sample is a configuration file that explains Dataproc's own settings.
const Sample = `## Where clusters are. Default: the connection's project; the Variable dataproc_region.
# project: acme-analytics
# region: europe-west1
# gcp_conn_id: google_cloud_default

## The clusters. Default: image 2.2-debian12, sized after the source's.
# image_version: 2.2-debian12
# master_type: n2-standard-4
# worker_type: n2-highmem-8
# workers: 4
## Laid over each cluster's ClusterConfig.
# cluster_config:
#   gce_cluster_config: {subnetwork_uri: spark, service_account: etl@acme-analytics.iam.gserviceaccount.com}
#   initialization_actions:
#     - executable_file: gs://acme-scripts/install.sh

## The Spark properties of every job that does not set its own.
# spark_conf:
#   spark.sql.shuffle.partitions: "400"

## Operators of your own, in place of the provider's.
# create:
#   operator: acme.operators.CreateCluster
#   name_argument: cluster_name
#   arguments: {team: analytics}
# delete:
#   operator: acme.operators.DeleteCluster

## More arguments for each task of an operator. To be deferred, a task needs "project".
# defaults:
#   DataprocSubmitJobOperator: {deferrable: true}
`
