// Package kubernetes runs the neutral Spark tasks on Kubernetes. Each
// application becomes a SparkApplication for Kubeflow's Spark operator, so no
// task creates or deletes a cluster.
package kubernetes

import (
	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/internal/platform/target"
	"github.com/dagmorph/dagmorph/templates/spark"
	"github.com/dagmorph/dagmorph/transform"
)

const submitOperator = "airflow.providers.cncf.kubernetes.operators.spark_kubernetes.SparkKubernetesOperator"

// Template returns the template that turns neutral tasks into SparkApplications.
func Template(c Config) transform.Template {
	p := target.Platform{Title: "Kubernetes", Defaults: c.Defaults}
	return spark.Platform{
		Name: "kubernetes",
		// The data stays on S3, which Apache's Hadoop reaches only as s3a.
		Bucket:   func(bucket dag.Value) dag.Value { return dag.Join(dag.String("s3a://"), bucket) },
		Keeps:    []string{"gs", "wasbs", "abfss"},
		ArgLists: true,
		Job:      target.Bind(p, c.job),
		Wait:     target.Bind(p, target.Stores{}.Wait),
	}.Template(c.Config)
}
