package databricks

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"github.com/dagmorph/dagmorph/internal/platform/target"
	"github.com/dagmorph/dagmorph/templates/spark"
)

// Config adapts the conversion to one workspace. The zero Config suits a
// workspace on AWS, where the data stays on S3. [Sample] explains each setting
// and gives its default.
type Config struct {
	spark.Config `yaml:",inline"`

	Cloud          string `yaml:"cloud"`
	StorageAccount string `yaml:"storage_account"`
	ConnID         string `yaml:"databricks_conn_id"`
	ADLSConnID     string `yaml:"adls_conn_id"`
	GCPConnID      string `yaml:"gcp_conn_id"`

	Runtime    string         `yaml:"runtime"`
	NodeType   string         `yaml:"node_type"`
	Workers    int            `yaml:"workers"`
	NewCluster map[string]any `yaml:"new_cluster"`

	SecretScope string            `yaml:"secret_scope"`
	ExamplesJar string            `yaml:"examples_jar"`
	SparkConf   map[string]string `yaml:"spark_conf"`
	Defaults    spark.Defaults    `yaml:"defaults"`
}

// Validate reports each setting that cannot work.
func (c Config) Validate() error {
	return errors.Join(
		target.Validate(c, submitOperator),
		target.Invalid(!slices.Contains([]string{"aws", "azure", "gcp"}, c.cloud()), "cloud", "must be aws, azure or gcp"),
		target.Invalid(c.StorageAccount != "" && c.cloud() != "azure", "storage_account", "needs cloud: azure"),
		target.Invalid(c.Workers < 0, "workers", "must not be negative"),
		target.MustWait(c.Defaults["DatabricksSubmitRunOperator"]["wait_for_termination"] == false, "defaults.DatabricksSubmitRunOperator.wait_for_termination"),
	)
}

func (c Config) cloud() string { return cmp.Or(strings.ToLower(c.Cloud), "aws") }

// Sample is a configuration file that explains Databricks' own settings.
const Sample = `## The workspace's cloud: aws (the default), azure or gcp. It decides the machines,
## and where S3 buckets go that "storage" does not map.
# cloud: azure
## On Azure, the Data Lake account. Default: the Variable azure_storage_account.
# storage_account: acmelake

## Connections; the last two are for sensors.
# databricks_conn_id: databricks_default
# adls_conn_id: adls_default
# gcp_conn_id: google_cloud_default

## Each job's cluster. Default: runtime 15.4.x-scala2.12, sized after the source's.
# runtime: 15.4.x-scala2.12
# node_type: Standard_D8ds_v5
# workers: 4
## Laid over each new_cluster.
# new_cluster:
#   policy_id: D0012345ABCDE
#   aws_attributes: {zone_id: auto}

## The secret scope that holds jobs' credentials. Default: the Variable databricks_secret_scope.
# secret_scope: pipelines

## Spark's own examples, if a job runs one. Default: the Variable spark_examples_jar.
# examples_jar: /Volumes/main/default/jars/spark-examples.jar

## The Spark properties of every job that does not set its own.
# spark_conf:
#   spark.sql.shuffle.partitions: "400"

## More arguments for each task of an operator.
# defaults:
#   DatabricksSubmitRunOperator: {deferrable: true}
`
