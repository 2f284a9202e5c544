// Package local runs the neutral Spark tasks on Airflow's own worker, with
// spark-submit. There are no clusters, and each bucket becomes a folder.
package local

import (
	"cmp"
	"strings"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/dag/airflow"
	"github.com/dagmorph/dagmorph/internal/platform/target"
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
		Disk:     true,
		ArgLists: true,
		Steps:    target.Bind(p, c.steps),
		Job:      target.Bind(p, c.job),
		Wait:     target.Bind(p, target.Stores{}.Wait),
	}.Template(c.Config)
}

func (c Config) job(t target.Task, job spark.Job) error {
	if err := c.checkPaths(t, job); err != nil {
		return err
	}
	t.Offer(job.Cluster, target.Offer{}) // whatever the worker has
	if job.Spark != nil {
		return c.submit(t, job)
	}
	bash, err := command(t, job)
	if err != nil {
		return err
	}
	// By default, exit status 99 would skip the task.
	return t.Write(bashOperator, bash, "skip_on_exit_code", dag.Null{}, "do_xcom_push", false)
}

func (c Config) needSpark(t target.Task) {
	t.Needs("the connection %s (type spark) needs the host local[*], and Airflow's workers need spark-submit", c.ConnID)
}

func (c Config) submit(t target.Task, job spark.Job) error {
	app := job.Spark
	if target.Rendered(app.Class) {
		return t.Refuse("needs the main class before the run, since SparkSubmitOperator does not render it", "Write the class's name out.")
	}
	t.DropImage(app)
	c.needSpark(t)
	conf, env := t.ConfWithoutYARN(c.SparkConf, job), target.DriverEnv(job)
	for _, secret := range app.Secrets {
		env = env.With(secret.Key, airflow.Jinja("conn[$].password", secret.Value))
	}
	checkPython(t, conf, env)
	sizing, conf := target.LiftSubmitFlags(conf)
	return t.Write(submitOperator,
		"application", target.Text(cmp.Or(app.File, target.SettingOrVariable(c.ExamplesJar, "spark_examples_jar"))),
		"java_class", app.Class,
		"application_args", target.WithArgList(target.Texts(app.Args), job, nil),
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
		"pre_execute", t.PreExecute(job),
	)
}

// checkPython warns of a driver whose Python lies in one of the job's archives.
func checkPython(t target.Task, conf, env dag.Dict) {
	python := cmp.Or(conf.Get("spark.pyspark.driver.python"), conf.Get("spark.pyspark.python"), env.Get("PYSPARK_DRIVER_PYTHON"), env.Get("PYSPARK_PYTHON"))
	if python != nil && strings.Index(target.Head(python), "/") > 0 {
		t.Differs("the driver's Python, "+target.Describe(python)+", lies in an archive, which is unpacked only once the driver runs",
			"Unpack it on Airflow's workers, and name its Python as spark.pyspark.driver.python under spark_conf in the configuration.")
	}
}
