// Package hdinsight runs the neutral Spark tasks on Azure HDInsight. The az
// command creates and deletes clusters, Livy runs Spark applications, and every
// other job runs over SSH on the head node.
package hdinsight

import (
	"cmp"

	"github.com/dagmorph/dagmorph/internal/platform/target"
	"github.com/dagmorph/dagmorph/templates/spark"
	"github.com/dagmorph/dagmorph/transform"
)

const (
	bashOperator = "airflow.providers.standard.operators.bash.BashOperator"
	livyOperator = "airflow.providers.apache.livy.operators.livy.LivyOperator"
	sshOperator  = "airflow.providers.ssh.operators.ssh.SSHOperator"
)

// Template returns the template that turns neutral tasks into HDInsight's.
func Template(c Config) transform.Template {
	c.LivyConnID = cmp.Or(c.LivyConnID, "hdinsight_livy")
	c.SSHConnID = cmp.Or(c.SSHConnID, "hdinsight_ssh")
	p := target.Platform{Title: "HDInsight", Master: "the cluster's head node", Defaults: c.Defaults}
	return spark.Platform{
		Name:      "hdinsight",
		Bucket:    target.OnAzure(c.storageAccount(), c.DataLake),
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
	}.Template(c.Config)
}
