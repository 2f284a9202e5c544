package kubernetes

import (
	"cmp"
	"slices"
	"strings"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/internal/lang/shell"
	"github.com/dagmorph/dagmorph/internal/platform/target"
	"github.com/dagmorph/dagmorph/templates/spark"
)

func (c Config) job(t target.Task, job spark.Job) error {
	app := job.Spark
	if app == nil {
		return t.RefuseAllButSpark(job)
	}
	t.Needs("Kubernetes needs Kubeflow's Spark operator, and an image whose Spark can reach the jobs' storage")
	c.needImages(t, job)
	conf, env := t.ConfWithoutYARN(c.SparkConf, job), target.DriverEnv(job)
	t.WarnOfPasswords(env)

	driver, conf := target.Lift(conf, target.PodSizings("driver")...)
	executor, conf := target.Lift(withExecutors(t, job.Cluster, conf), target.PodSizings("executor")...)

	deps := target.Dict("jars", uris(app.Jars), "pyFiles", uris(app.PyFiles), "files", uris(app.Files), "archives", uris(app.Archives))
	for _, field := range target.PackageFields() {
		deps = target.Dict(deps, field.Own, target.Split(conf.Get(field.Neutral)))
		conf = conf.Without(field.Neutral)
	}
	conf = conf.Without("spark.app.name")
	if deps.Get("packages") != nil {
		// Spark's images have no home folder in which to keep them.
		conf = target.Dict("spark.jars.ivy", "/tmp/.ivy", conf)
	}

	args := target.Each(app.Args, func(arg dag.Value) dag.Value { return unexpanded(arg, env) })
	spec := target.Dict(
		"type", kind(app),
		"mode", "cluster",
		"image", target.Text(cmp.Or(app.Image, target.SettingOrVariable(c.Image, "spark_image"))),
		"sparkVersion", target.Setting(cmp.Or(c.SparkVersion, job.Cluster.SparkVersion, "3.5")),
		"mainApplicationFile", uri(cmp.Or(app.File, dag.Value(dag.String("/opt/spark/examples/jars/spark-examples.jar")))),
		"mainClass", target.Text(app.Class),
		"arguments", target.WithArgList(args, job, target.Dict("$", "$$")),
		"proxyUser", target.Text(app.ProxyUser),
		"deps", deps,
		"sparkConf", target.Merge(environment(env, app.Secrets), conf),
		"restartPolicy", target.Dict("type", "Never"), // retries are Airflow's
		"driver", target.Dict(driver, "serviceAccount", target.Setting(cmp.Or(c.ServiceAccount, "spark-operator-spark"))),
		"executor", executor,
		target.Configured(c.Spec),
	)
	t.Offer(job.Cluster, c.offer(job, spec))
	return t.Write(submitOperator,
		"template_spec", target.Dict(
			"apiVersion", "sparkoperator.k8s.io/v1beta2",
			"kind", "SparkApplication",
			"metadata", target.Dict("name", name(t.Node.ID)),
			"spec", spec),
		"namespace", target.Setting(cmp.Or(c.Namespace, "default")),
		"kubernetes_conn_id", c.ConnID,
		"pre_execute", t.PreExecute(job, target.OutlastFaults()),
		"on_finish_action", c.finishAction(),
		"do_xcom_push", false, // or the task would wait for a sidecar that the driver lacks
	)
}

// finishAction has the operator mark a driver that it is told to leave. A cleared task
// would otherwise find that pod, and take its success for its own.
func (c Config) finishAction() string {
	if c.Defaults["SparkKubernetesOperator"]["delete_on_termination"] == false {
		return "keep_pod"
	}
	return ""
}

// name leaves room, within 63 characters, for the operator's random suffix and
// for "-driver". It holds no "-driver" itself: the operator removes each of
// those from the pod's name to find the application that it must delete.
func name(task string) string {
	return strings.ReplaceAll(target.Slug(task, "-", 63-len("-12345678-driver")), "-driver", "driver")
}

// kind returns the application's type. Spark itself goes by the file's ending.
func kind(app *spark.Application) string {
	switch {
	case app.Language == spark.Python, app.Language == "" && app.Class == nil:
		return "Python"
	case app.Language == spark.R:
		return "R"
	}
	return "Scala"
}

// environment returns the properties that set variables. Unlike the env of a
// pod's spec, they work without the Spark operator's webhook. A secret is
// "NAME:KEY", or a NAME whose key is the variable's own name.
func environment(env, secrets dag.Dict) dag.Dict {
	var values, references dag.Dict
	for _, e := range env {
		values = append(values, dag.Entry{Key: e.Key, Value: unexpanded(e.Value, env)})
	}
	for _, e := range secrets {
		if !shell.MayHold(e.Value, ":") {
			e.Value = dag.Join(e.Value, dag.String(":"+e.Key))
		}
		references = append(references, e)
	}
	return slices.Concat(
		target.Prefixed("spark.kubernetes.driverEnv.", values), target.Prefixed("spark.executorEnv.", values),
		target.Prefixed("spark.kubernetes.driver.secretKeyRef.", references), target.Prefixed("spark.kubernetes.executor.secretKeyRef.", references))
}

// unexpanded protects an argument or a variable of a container from Kubernetes,
// which turns $$ into $, and $(NAME) into the value of a variable that exists.
// Spark's and Kubernetes' own variables are in capitals.
func unexpanded(v dag.Value, env dag.Dict) dag.Value {
	v = target.Text(v)
	text, known := v.(dag.String)
	expands := !known || strings.Contains(string(text), "$$")
	for _, after := range strings.Split(string(text), "$(")[1:] {
		name, _, _ := strings.Cut(after, ")")
		expands = expands || name == strings.ToUpper(name) || env.Get(name) != nil
	}
	if !expands {
		return v
	}
	return shell.Replace(v, "$", "$$")
}

// uri returns where a program's file is. A mere path lies within the image.
func uri(file dag.Value) dag.Value {
	if path, _ := target.DiskPath(file); strings.HasPrefix(target.Head(path), "/") {
		return dag.Join(dag.String("local://"), path)
	}
	return target.Text(file)
}

func uris(files dag.List) dag.List { return target.Each(files, uri) }
