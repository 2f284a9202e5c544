package hdinsight

import (
	"errors"
	"slices"

	"github.com/dagmorph/dagmorph/internal/platform/target"
	"github.com/dagmorph/dagmorph/templates/spark"
)

// Config adapts the conversion to one Azure account. The zero Config works:
// what only the user can know is then read from Airflow Variables. [Sample]
// explains each setting and gives its default.
type Config struct {
	spark.Config `yaml:",inline"`

	ResourceGroup   string `yaml:"resource_group"`
	Subscription    string `yaml:"subscription"`
	StorageAccount  string `yaml:"storage_account"`
	DataLake        bool   `yaml:"data_lake"`
	ManagedIdentity string `yaml:"managed_identity"`

	Version      string   `yaml:"version"`
	HeadSize     string   `yaml:"head_size"`
	WorkerSize   string   `yaml:"worker_size"`
	Workers      int      `yaml:"workers"`
	SSHPublicKey string   `yaml:"ssh_public_key"`
	CreateFlags  []string `yaml:"create_flags"`

	LivyConnID string `yaml:"livy_conn_id"`
	SSHConnID  string `yaml:"ssh_conn_id"`
	WasbConnID string `yaml:"wasb_conn_id"`
	ADLSConnID string `yaml:"adls_conn_id"`
	SSHSuffix  string `yaml:"ssh_suffix"`

	ProxyUser string            `yaml:"proxy_user"`
	SparkConf map[string]string `yaml:"spark_conf"`

	Create   *spark.Operator `yaml:"create"`
	Delete   *spark.Operator `yaml:"delete"`
	Defaults spark.Defaults  `yaml:"defaults"`
}

// Validate reports each setting that cannot work.
func (c Config) Validate() error {
	livy := c.Defaults["LivyOperator"]
	interval, polls := livy["polling_interval"]
	seconds, _ := interval.(int)
	return errors.Join(
		target.Validate(c, bashOperator, livyOperator, sshOperator),
		target.Invalid(c.Workers < 0, "workers", "must not be negative"),
		target.Invalid(c.ManagedIdentity != "" && !c.DataLake, "managed_identity", "needs data_lake: true"),
		target.MustWait(slices.Contains(c.CreateFlags, "--no-wait"), "create_flags"),
		target.MustWait(polls && seconds <= 0, "defaults.LivyOperator.polling_interval"),
		target.Invalid(livy["deferrable"] == true, "defaults.LivyOperator.deferrable", "cannot work, since Livy's trigger would not find the cluster"),
	)
}

// Sample is a configuration file that explains HDInsight's own settings.
const Sample = `## Where clusters are made. Default: the Variable hdinsight_resource_group,
## in the subscription that az is logged in to.
# resource_group: analytics
# subscription: production

## The clusters' storage, which also holds a container for each S3 bucket that
## "storage" does not map. Default: the Variable azure_storage_account.
# storage_account: acmelake
## Whether that account is Data Lake Gen2, and then the identity that reaches it.
## Default: Blob Storage; the Variable hdinsight_managed_identity.
# data_lake: true
# managed_identity: hdinsight-storage

## The clusters. Default: version 5.1, sized after the source's.
# version: "5.1"
# head_size: Standard_E8ads_v5
# worker_size: Standard_E8ads_v5
# workers: 4
## The key of the SSH user. Default: the password of the SSH connection.
# ssh_public_key: "{{ var.value.hdinsight_public_key }}"
## More words for az hdinsight create.
# create_flags: [--location, westeurope, --vnet-name, data, --subnet, spark]

## Connections. Default: as shown, except that a DAG's own parameter
## wasb_conn_id comes before wasb_default.
# livy_conn_id: hdinsight_livy
# ssh_conn_id: hdinsight_ssh
# wasb_conn_id: wasb_default
# adls_conn_id: adls_default
## What follows a cluster's name in the host name for SSH.
# ssh_suffix: -ssh.azurehdinsight.net

## The user and the Spark properties of every job that does not set its own.
# proxy_user: etl
# spark_conf:
#   spark.sql.shuffle.partitions: "400"

## Operators of your own, in place of az.
# create:
#   operator: acme.operators.CreateCluster
#   name_argument: cluster_name
#   arguments: {azure_conn_id: azure_default}
# delete:
#   operator: acme.operators.DeleteCluster

## More arguments for each task of an operator.
# defaults:
#   LivyOperator: {polling_interval: 10}
`
