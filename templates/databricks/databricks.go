// Package databricks runs the neutral Spark tasks on Databricks. Each
// application is a one-time run, on a cluster of its own or on an existing one,
// so no task creates or deletes a cluster.
package databricks

import (
	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/internal/platform/target"
	"github.com/dagmorph/dagmorph/templates/spark"
	"github.com/dagmorph/dagmorph/transform"
)

const submitOperator = "airflow.providers.databricks.operators.databricks.DatabricksSubmitRunOperator"

// Template returns the template that turns neutral tasks into Databricks runs.
func Template(c Config) transform.Template {
	c.Cloud = c.cloud()
	var bucket func(dag.Value) dag.Value
	switch c.Cloud {
	case "azure":
		bucket = target.OnAzure(target.SettingOrVariable(c.StorageAccount, "azure_storage_account"), true)
	case "gcp":
		bucket = target.OnGCS
	}
	p := target.Platform{Title: "Databricks", Defaults: c.Defaults}
	return spark.Platform{
		Name:        "databricks",
		Bucket:      bucket,
		Keeps:       []string{"dbfs"},
		Clusters:    true,
		JobClusters: true,
		ArgLists:    true,
		Bootstrap:   true,
		Packages:    true,
		Job:         target.Bind(p, c.job),
		Wait:        target.Bind(p, target.Stores{GCS: c.GCPConnID, DataLake: c.ADLSConnID}.Wait),
	}.Template(c.Config)
}
