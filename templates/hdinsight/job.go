package hdinsight

import (
	"slices"
	"strings"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/internal/lang/shell"
	"github.com/dagmorph/dagmorph/internal/platform/target"
	"github.com/dagmorph/dagmorph/templates/spark"
)

func headNode() target.Host {
	return target.Host{
		FS:        "hadoop fs",
		SparkHome: "/usr/hdp/current/spark3-client",
		DistCp:    true,
		MakeFolder: func(path dag.Value) dag.Value {
			return shell.Format(`test -d %s || sudo install -d -o "$(id -un)" %s`, path, path)
		},
	}
}

func (c *converter) job(t target.Task, job spark.Job) error {
	job = withHDP(c.withoutHDFS(t, job))
	t.NeedsOnMaster(job)
	c.checkCatalog(t, job)
	host := headNode()
	switch {
	case job.Spark != nil:
		job.Cluster = t.Inherit(job.Cluster, target.SparkDefaults)
		return c.spark(t, job)
	case job.Hadoop != nil:
		return c.overSSH(t, job, host.Hadoop(job.Hadoop))
	case job.Hive != nil:
		return c.overSSH(t, job, beeline(host, job.Hive))
	case job.Shell != nil:
		return c.overSSH(t, job, host.Shell(job.Shell))
	case job.Copy != nil:
		command, err := host.Copy(t, job.Copy)
		if err != nil {
			return err
		}
		return c.overSSH(t, job, command)
	}
	return c.overSSH(t, job, host.FileSystem(job.FS))
}

// withHDP points a job at HDInsight's copy of a jar that comes with MapReduce.
func withHDP(job spark.Job) spark.Job {
	const usual = "/usr/lib/hadoop-mapreduce/"
	if job.Hadoop != nil {
		if path, _ := target.DiskPath(job.Hadoop.Jar); strings.HasPrefix(target.Head(path), usual) {
			job.Hadoop = new(*job.Hadoop) // the caller keeps its own
			job.Hadoop.Jar = dag.Join(dag.String("/usr/hdp/current/hadoop-mapreduce-client/"), target.Trim(path, len(usual), 0))
		}
	}
	return job
}

func (c *converter) overSSH(t target.Task, job spark.Job, command dag.Value) error {
	return t.Write(sshOperator, "command", command, c.ssh(t, job.Cluster))
}

// ssh returns the arguments that each SSHOperator for a cluster takes.
func (c *converter) ssh(t target.Task, cluster spark.Cluster) dag.Dict {
	t.ReportOnce(c.needsSSH)
	return target.Dict("remote_host", dag.Join(c.name(cluster), c.sshSuffix), c.sshArguments)
}

func sshArguments(connection string) dag.Dict {
	return target.Dict(
		"ssh_conn_id", connection,
		"cmd_timeout", dag.Null{}, // the default gives up after ten silent seconds
		"get_pty", true, // so that stopping the task stops the command
		"do_xcom_push", false, // or all output would go into Airflow's database
	)
}

func beeline(host target.Host, hive *spark.Hive) dag.Value {
	var fetch dag.Value
	source := dag.List{dag.String("-e"), hive.Query}
	if hive.Script != nil {
		source[0] = dag.String("-f")
		fetch, source[1] = host.Fetch(hive.Script, "script.hql")
	}
	return shell.All(fetch, shell.Format("beeline -u %s %s", dag.String("jdbc:hive2://headnodehost:10001/;transportMode=http"),
		slices.Concat(target.Assignments("--hivevar", hive.Variables), target.Assignments("--hiveconf", hive.Properties), source)))
}
