// Package emrserverless runs the neutral Spark tasks on EMR Serverless. A cluster
// becomes an application, and each Spark application a job run in it.
//
// The passes before it must know its traits:
//
//	emr.Template(emr.Config{Target: config.Traits()}).Then(emrserverless.Template(config))
package emrserverless

import (
	"github.com/dagmorph/dagmorph/internal/platform/target"
	"github.com/dagmorph/dagmorph/templates/spark"
	"github.com/dagmorph/dagmorph/transform"
)

const (
	jobOperator    = "airflow.providers.amazon.aws.operators.emr.EmrServerlessStartJobOperator"
	pythonOperator = "airflow.providers.standard.operators.python.PythonOperator"
)

// Template returns the template that turns neutral tasks into job runs.
func Template(c Config) transform.Template {
	p := target.Platform{Title: "EMR Serverless", Defaults: c.Defaults}
	return spark.Platform{
		Name:     "emr-serverless",
		Traits:   c.Traits(),
		Clusters: c.ApplicationID == "",
		ArgLists: true,
		Create:   target.Bind(p, c.create),
		Delete:   target.Bind(p, c.delete),
		Job:      target.Bind(p, c.job),
		Wait:     target.Bind(p, target.Stores{}.Wait),
	}.Template(c.Config)
}
