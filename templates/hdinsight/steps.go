package hdinsight

import (
	_ "embed"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/internal/platform/runner"
	"github.com/dagmorph/dagmorph/internal/platform/target"
	"github.com/dagmorph/dagmorph/templates/spark"
)

//go:embed run_steps.py
var runSteps string

func (c *converter) steps(t target.Task, job spark.Job) error {
	job.Cluster = t.Inherit(job.Cluster, target.SparkDefaults)
	settings := target.Dict(
		"cluster", target.Text(c.name(job.Cluster)),
		"container", c.container(),
		"proxy_user", target.Setting(c.ProxyUser),
		"livy", c.livy(t),
		"ssh", c.ssh(t, job.Cluster),
	)
	return t.WriteSteps(job, target.Runner{
		Function: runner.Function(runSteps),
		Settings: append(settings,
			dag.Entry{Key: "conf", Value: target.Pairs(target.Conf(c.SparkConf, target.AnyApplication(job)))},
			dag.Entry{Key: "env", Value: target.Pairs(target.Prefixed("", job.Cluster.Env))}),
		Operators:   []string{livyOperator, sshOperator},
		Connections: []string{c.LivyConnID, c.SSHConnID},
	})
}
