package local

import (
	"cmp"
	_ "embed"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/dag/airflow"
	"github.com/dagmorph/dagmorph/internal/platform/runner"
	"github.com/dagmorph/dagmorph/internal/platform/target"
	"github.com/dagmorph/dagmorph/templates/spark"
)

//go:embed run_steps.py
var runSteps string

func (c Config) steps(t target.Task, job spark.Job) error {
	t.Report(dag.Warningf(t.Node.Pos, "local-command", "any command among the steps of task %q was written for a cluster's machine and now runs on Airflow's worker", t.Node.ID).
		WithRemedy("Check that the paths they change or delete are safe to touch there."))
	c.needSpark(t)
	folders := dag.List{}
	for _, folder := range c.folders() {
		folders = append(folders, target.Setting(folder))
	}
	shared := target.AnyApplication(job)
	return t.WriteSteps(job, target.Runner{
		Function: runner.Function(runSteps),
		Settings: dag.Dict{
			{Key: "conn_id", Value: dag.String(c.ConnID)},
			{Key: "examples_jar", Value: cmp.Or(target.Setting(c.ExamplesJar), airflow.Jinja("var.value.get('spark_examples_jar', '')"))},
			{Key: "folders", Value: folders},
			{Key: "conf", Value: target.Pairs(t.ConfWithoutYARN(c.SparkConf, shared))},
			{Key: "env", Value: target.Pairs(target.DriverEnv(shared))},
		},
		Operators:   []string{submitOperator, bashOperator},
		Connections: []string{c.ConnID},
	})
}
