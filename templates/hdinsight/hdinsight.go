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

// A converter is a configuration, with what follows from it for every task. All DAGs
// share it, so nothing in it changes once it is made.
type converter struct {
	Config
	resourceGroup, storageAccount dag.Value

	which  string    // the flags of az that name a cluster
	scope  dag.Dict  // the variables that those flags read, except the cluster's name
	settle dag.Value // the start of the script that creates a cluster
	access []input   // what gives a cluster its storage and its users

	sshSuffix     dag.Value
	sshArguments  dag.Dict // what every SSHOperator takes
	livyArguments dag.Dict // what every LivyOperator takes

	needsAz, needsLivy, needsSSH dag.Diagnostic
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
	c.needsAz = target.SetupNote("Airflow's workers need the Azure CLI, logged in with the right to create and delete HDInsight clusters")
	c.needsLivy = target.SetupNote("the connection " + c.LivyConnID + " (type livy) needs the login and password of the clusters' HTTP user; leave its host empty")
	c.needsSSH = target.SetupNote("the connection " + c.SSHConnID + " (type ssh) needs the login and the password or key of the clusters' SSH user, " +
		`and, since a new cluster has a new host key, the extra {"no_host_key_check": true}`)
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
