package main

import (
	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/dag/airflow"
	"github.com/dagmorph/dagmorph/templates/spark"
	"github.com/dagmorph/dagmorph/transform"
)

// serverless runs PySpark applications as batches of Dataproc Serverless.
func serverless(region string) spark.Platform {
	return spark.Platform{
		Name:   "serverless",
		Bucket: func(bucket dag.Value) dag.Value { return dag.Join(dag.String("gs://"), bucket) },
		Job: func(rw *transform.Rewriter, n dag.Node, job spark.Job) error {
			app := job.Spark
			if app == nil || app.Language != spark.Python {
				return dag.Errorf(n.Pos, "not-pyspark", "task %q is no PySpark application", n.ID).
					WithRemedy("Convert to dataproc.")
			}
			if len(app.Env) > 0 || len(app.Secrets) > 0 || app.ProxyUser != nil || app.Image != nil {
				rw.Report(dag.Warningf(n.Pos, "dropped", "task %q loses its environment, user and image", n.ID))
			}
			program := dag.Dict{
				{Key: "main_python_file_uri", Value: app.File},
				{Key: "args", Value: app.Args},
				{Key: "python_file_uris", Value: app.PyFiles},
				{Key: "jar_file_uris", Value: app.Jars},
				{Key: "file_uris", Value: app.Files},
				{Key: "archive_uris", Value: app.Archives},
			}
			rw.Add(dag.Node{
				ID:    n.ID,
				Class: airflow.Class("airflow.providers.google.cloud.operators.dataproc.DataprocCreateBatchOperator"),
				Attrs: dag.Dict{
					{Key: "region", Value: dag.String(region)},
					{Key: "batch", Value: dag.Dict{
						{Key: "pyspark_batch", Value: program},
						{Key: "runtime_config", Value: dag.Dict{{Key: "properties", Value: app.Conf}}},
					}},
				},
			})
			return nil
		},
	}
}
