// Package hdinsight runs the neutral Spark tasks on Azure HDInsight. The az
// command creates and deletes clusters, Livy runs Spark applications, and every
// other job runs over SSH on the head node.
package hdinsight

import (
	"cmp"
	"strings"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/internal/platform/target"
	"github.com/dagmorph/dagmorph/templates/spark"
	"github.com/dagmorph/dagmorph/transform"
)

const (
	bashOperator = "airflow.providers.standard.operators.bash.BashOperator"
	livyOperator = "airflow.providers.apache.livy.operators.livy.LivyOperator"
	sshOperator  = "airflow.providers.ssh.operators.ssh.SSHOperator"
)

// A converter is a configuration, with what follows from it for every task.
type converter struct {
	Config
	resourceGroup, storageAccount dag.Value

	which  string    // the flags of az that name a cluster
	settle dag.Value // the start of the script that creates one
	access []input   // its storage and its users
	scope  dag.Dict  // the variables for the flags of which, but for the name

	sshSuffix                   dag.Value
	sshArguments, livyArguments dag.Dict // those that all such operators take

	needsAz, needsLivy, needsSSH target.Need
}

func newConverter(config Config) *converter {
	c := &converter{Config: config}
	c.LivyConnID = cmp.Or(c.LivyConnID, "hdinsight_livy")
	c.SSHConnID = cmp.Or(c.SSHConnID, "hdinsight_ssh")
	c.resourceGroup = target.SettingOrVariable(c.ResourceGroup, "hdinsight_resource_group")
	c.storageAccount = target.SettingOrVariable(c.StorageAccount, "azure_storage_account")
	c.which = `--name "$CLUSTER_NAME" --resource-group "$RESOURCE_GROUP"`
	if c.Subscription != "" {
		c.which += ` --subscription "$SUBSCRIPTION"`
	}
	c.settle = dag.String(strings.ReplaceAll(settle, "WHICH", c.which))
	c.access = c.accessInputs()
	c.scope = target.Dict("RESOURCE_GROUP", target.Text(c.resourceGroup), "SUBSCRIPTION", target.Text(target.Setting(c.Subscription)))
	c.sshSuffix = target.Setting(cmp.Or(c.SSHSuffix, "-ssh.azurehdinsight.net"))
	c.sshArguments = sshArguments(c.SSHConnID)
	c.livyArguments = livyArguments(c.LivyConnID)
	c.needsAz = target.NewNeed("Airflow's workers need the Azure CLI, logged in with the right to create and delete HDInsight clusters")
	c.needsLivy = target.NewNeed("the connection %s (type livy) needs the login and password of the clusters' HTTP user; leave its host empty", c.LivyConnID)
	c.needsSSH = target.NewNeed(`the connection %s (type ssh) needs the login and the password or key of the clusters' SSH user, `+
		`and, since a new cluster has a new host key, the extra {"no_host_key_check": true}`, c.SSHConnID)
	return c
}

// Template returns the template that turns neutral tasks into HDInsight's.
func Template(config Config) transform.Template {
	c := newConverter(config)
	p := target.Platform{Title: "HDInsight", Master: "the cluster's head node", Defaults: c.Defaults}
	return spark.Platform{
		Name:      "hdinsight",
		Bucket:    target.OnAzure(c.storageAccount, c.DataLake),
		HDFS:      true,
		Disk:      true,
		Clusters:  true,
		ArgLists:  true,
		Bootstrap: true,
		Steps:     target.Bind(p, c.steps),
		Create:    target.Bind(p, c.create),
		Delete:    target.Bind(p, c.delete),
		Job:       target.Bind(p, c.job),
		Wait:      target.Bind(p, target.Stores{Blob: c.WasbConnID, DataLake: c.ADLSConnID}.Wait),
	}.Template(config.Config)
}
