package dataproc

import (
	"cmp"
	_ "embed"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/internal/platform/runner"
	"github.com/dagmorph/dagmorph/internal/platform/target"
	"github.com/dagmorph/dagmorph/templates/spark"
)

//go:embed run_steps.py
var runSteps string

func (c Config) steps(t target.Task, job spark.Job) error {
	job = c.inheriting(t, job)
	return t.WriteSteps(job, target.Runner{
		Function: runner.Function(runSteps),
		Settings: dag.Dict{
			{Key: "cluster", Value: name(job.Cluster)},
			{Key: "place", Value: c.place(t)},
			{Key: "conf", Value: target.Pairs(c.conf(target.AnyApplication(job)))},
		},
		Operators:   []string{submitOperator},
		Connections: []string{cmp.Or(c.ConnID, "google_cloud_default")},
	})
}
