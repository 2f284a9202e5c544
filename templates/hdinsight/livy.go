package hdinsight

import (
	"cmp"
	"slices"
	"strings"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/internal/platform/target"
	"github.com/dagmorph/dagmorph/templates/spark"
)

func (c *converter) spark(t target.Task, job spark.Job) error {
	job.Spark = new(*job.Spark) // the caller keeps its own
	app := job.Spark
	if err := t.RefuseSecrets(app); err != nil {
		return err
	}
	t.DropImage(app)
	t.WarnOfPasswords(app.Env)
	app.ProxyUser = cmp.Or(app.ProxyUser, target.Setting(c.ProxyUser))
	conf, env := target.Conf(c.SparkConf, job), target.Merge(target.Prefixed("", job.Cluster.Env), app.Env)
	if reason := notForLivy(t, app, conf); reason != "" {
		if err := t.RefuseArgList(app, reason); err != nil {
			return err
		}
		t.Changed("it runs spark-submit over SSH, since %s", reason)
		t.FitDriver(job, conf, t.InClusterMode(conf))
		return c.overSSH(t, job, headNode().Submit(app, conf, env))
	}
	t.FitDriver(job, conf, true) // Livy runs every driver on a worker
	t.WarnOfWaiting(conf)
	if dag.Equal(conf.Get(target.DeployMode), dag.String("client")) {
		t.Changed("Livy runs the driver on a worker, where it cannot read the head node's disk")
	}

	sizing, conf := target.LiftSubmitFlags(target.Merge(target.EnvOnYARN(env), conf.Without(target.DeployMode)))
	// Livy refuses a name that another of its batches has had, as on a retry.
	conf = target.Merge(target.Dict("spark.app.name", target.Text(job.Name)), conf)
	return t.Write(livyOperator,
		"file", target.Text(app.File),
		"class_name", target.Text(app.Class),
		"args", target.WithArgList(target.Texts(app.Args), job, target.Dict("hdfs:///", "/")),
		"jars", target.Texts(app.Jars),
		"py_files", target.Texts(app.PyFiles),
		"files", target.Texts(app.Files),
		"archives", target.Texts(app.Archives),
		sizing,
		"proxy_user", target.Text(app.ProxyUser),
		"conf", conf.With("spark.hdinsight.cluster", target.Text(c.name(job.Cluster))),
		c.livy(t),
		"pre_execute", t.PreExecute(job, target.UseCluster()),
	)
}

// livy returns the arguments that each LivyOperator takes.
func (c *converter) livy(t target.Task) dag.Dict {
	t.ReportOnce(c.needsLivy)
	return c.livyArguments
}

func livyArguments(connection string) dag.Dict {
	return target.Dict(
		"livy_conn_id", connection,
		"livy_endpoint_prefix", "livy",
		"extra_headers", target.Dict("X-Requested-By", "airflow"),
		"polling_interval", 30, // with 0, the task would not wait for its job
		"deferrable", false, // the trigger knows neither the cluster nor the prefix
	)
}

// notForLivy returns why Livy cannot run an application, or "" if it can.
func notForLivy(t target.Task, app *spark.Application, conf dag.Dict) string {
	if t.Node.Attrs.Get("queue") != nil {
		return "LivyOperator would take the task's Airflow queue for a queue of YARN"
	}
	if t.Node.Attrs.Get("pre_execute") != nil && app.ArgList == nil {
		return "a LivyOperator needs pre_execute to find its cluster, and the task has its own"
	}
	if app.File == nil {
		return "Spark's examples lie on the head node's disk, which Livy does not read"
	}
	if slices.ContainsFunc(t.Usual(target.Files(app)...), target.OnDisk) {
		return "Livy does not read files from the head node's disk"
	}
	if !dag.Equal(conf.Get(target.DeployMode), dag.String("cluster")) {
		switch args := t.Usual(app.Args...); {
		case slices.ContainsFunc(args, namesDisk):
			return "an argument names the head node's disk, and Livy would run the driver elsewhere"
		case slices.ContainsFunc(args, target.ChangedByYARN):
			return "Livy has YARN start the driver, and YARN rewrites double braces in arguments"
		}
	}
	for _, e := range conf {
		if target.IsEmpty(e.Value) || slices.Contains([]string{"spark.yarn.jar", "spark.yarn.jars", "spark.yarn.archive"}, e.Key) {
			return "Livy does not take the property " + e.Key + " as it is"
		}
	}
	return ""
}

func namesDisk(arg dag.Value) bool {
	text := target.Head(arg)
	if _, value, isOption := strings.Cut(text, "="); isOption {
		text = value
	}
	return slices.ContainsFunc([]string{"file:", "/home/", "/mnt/", "/tmp/", "/opt/", "/usr/", "/etc/", "/var/"},
		func(prefix string) bool { return strings.HasPrefix(text, prefix) })
}
