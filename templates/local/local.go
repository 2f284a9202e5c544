// Package local runs the neutral Spark tasks on Airflow's own worker, with
// spark-submit. There are no clusters, and each bucket becomes a folder.
package local

import (
	"cmp"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/dag/airflow"
	"github.com/dagmorph/dagmorph/internal/target"
	"github.com/dagmorph/dagmorph/templates/spark"
	"github.com/dagmorph/dagmorph/transform"
)

const (
	bashOperator   = "airflow.providers.standard.operators.bash.BashOperator"
	submitOperator = "airflow.providers.apache.spark.operators.spark_submit.SparkSubmitOperator"
)

// Template returns the template that turns neutral tasks into local ones.
func Template(c Config) transform.Template {
	c.ConnID = cmp.Or(c.ConnID, "spark_default")
	p := target.Platform{Title: "local Spark", Defaults: c.Defaults}
	root := target.SettingOrVariable(c.Root, "local_storage_root")
	return spark.Platform{
		Name: "local",
		Bucket: func(bucket dag.Value) dag.Value {
			return dag.Join(dag.String("file://"), target.AsFolder(root), bucket)
		},
		Disk: true,
		Job:  target.Bind(p, c.job),
		Wait: target.Bind(p, target.Stores{}.Wait),
	}.Template(c.Config)
}

func (c Config) job(t target.Task, job spark.Job) error {
	if err := c.checkPaths(t, job); err != nil {
		return err
	}
	// Spark brings Hadoop's file system shell, though no command for it.
	worker := target.Host{FS: "spark-class org.apache.hadoop.fs.FsShell", MakeFolder: target.Mkdir}
	var command dag.Value
	switch {
	case job.Spark != nil:
		return c.submit(t, job)
	case job.Hadoop != nil:
		return t.Refuse("has no MapReduce to run a Hadoop jar", "If the jar is a Spark application, run it with spark-submit; otherwise convert to dataproc or hdinsight.")
	case job.Hive != nil:
		return t.Refuse("has no Hive", "Run the script from a Spark application, or convert to dataproc or hdinsight.")
	case job.Copy != nil:
		var err error
		if command, err = worker.Copy(t, job.Copy); err != nil {
			return err
		}
	case job.Shell != nil:
		command = worker.Shell(job.Shell)
	default:
		command = worker.FileSystem(job.FS)
	}
	if job.Shell != nil {
		t.Report(dag.Warningf(t.Node.Pos, "local-command", "task %q was written for a cluster's machine and now runs on Airflow's worker", t.Node.ID).
			WithRemedy("Check that the paths it changes or deletes are safe to touch there."))
	}
	// By default, exit status 99 would skip the task.
	return t.Write(bashOperator, "bash_command", command, "skip_on_exit_code", dag.Null{}, "do_xcom_push", false)
}

func (c Config) submit(t target.Task, job spark.Job) error {
	app := job.Spark
	if target.Rendered(app.Class) {
		return t.Refuse("needs the main class before the run, since SparkSubmitOperator does not render it", "Write the class's name out.")
	}
	t.DropImage(app)
	t.Needs("the connection %s (type spark) needs the host local[*], and Airflow's workers need spark-submit", c.ConnID)
	conf, env := t.ConfWithoutYARN(c.SparkConf, job), t.DriverEnv(job)
	for _, secret := range app.Secrets {
		env = env.With(secret.Key, airflow.Jinja("conn[$].password", secret.Value))
	}
	sizing, conf := target.LiftSubmitFlags(conf)
	return t.Write(submitOperator,
		"application", target.Text(cmp.Or(app.File, target.SettingOrVariable(c.ExamplesJar, "spark_examples_jar"))),
		"java_class", app.Class,
		"application_args", target.Texts(app.Args),
		"name", target.Text(cmp.Or(conf.Get("spark.app.name"), job.Name, dag.Value(dag.String(t.Node.ID)))),
		"jars", target.Joined(app.Jars, ","),
		"py_files", target.Joined(app.PyFiles, ","),
		"files", target.Joined(app.Files, ","),
		"packages", conf.Get("spark.jars.packages"),
		sizing,
		// The argument for archives is not templated, but their property is.
		"conf", target.Dict(conf.Without("spark.app.name", "spark.jars.packages"), "spark.archives", target.Joined(app.Archives, ",")),
		"proxy_user", target.Text(app.ProxyUser),
		"env_vars", env,
		"conn_id", c.ConnID,
	)
}
