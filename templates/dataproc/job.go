package dataproc

import (
	"slices"
	"strings"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/internal/platform/target"
	"github.com/dagmorph/dagmorph/templates/spark"
)

func (c Config) job(t target.Task, job spark.Job) error {
	t.NeedsOnMaster(job)
	work, err := c.work(t, job)
	if err != nil {
		return err
	}
	placement := target.Dict("cluster_name", name(job.Cluster))
	return t.Write(submitOperator, "job", target.Dict("placement", placement, work), c.place(t), c.deferral(), "pre_execute", t.PreExecute(job))
}

// work returns the field of a Job that says what it runs.
func (c Config) work(t target.Task, job spark.Job) (dag.Dict, error) {
	switch {
	case job.Spark != nil:
		return c.sparkJob(t, job)
	case job.Hadoop != nil && (len(job.Hadoop.Properties) > 0 || hasNoURI(t, job.Hadoop.Jar)):
		// A hadoop_job's properties configure Hadoop, not Java.
		return command(t, target.DataprocMaster().Hadoop(job.Hadoop)), nil
	case job.Hadoop != nil:
		return target.Dict("hadoop_job", target.Dict(mainJar(job.Hadoop.Jar, job.Hadoop.Class, nil), "args", target.Texts(job.Hadoop.Args))), nil
	case job.Hive != nil:
		return hiveJob(job.Hive), nil
	case job.Shell != nil:
		return command(t, target.DataprocMaster().Shell(job.Shell)), nil
	case job.Copy != nil:
		return copyJob(t, job.Copy)
	}
	return hadoopTool(target.FsShell, job.FS...), nil
}

func (c Config) sparkJob(t target.Task, job spark.Job) (dag.Dict, error) {
	app := job.Spark
	if err := t.RefuseSecrets(app); err != nil {
		return nil, err
	}
	t.DropImage(app)
	t.WarnOfPasswords(app.Env)
	c.checkMaven(t, job)
	job = c.inheriting(t, job)
	conf, reason := c.conf(job), needsSparkSubmit(t, app)
	all := target.Conf(c.SparkConf, job)
	t.FitDriver(job, all, t.InClusterMode(all) || reason == "" && len(app.Env) > 0)
	if reason != "" {
		t.Changed("it runs spark-submit as a command, since %s", reason)
		return command(t, target.DataprocMaster().Submit(app, conf, app.Env)), t.RefuseArgList(app, reason)
	}
	if len(app.Env) > 0 {
		// A job can set the environment only of a driver that YARN starts.
		if dag.Equal(all.Get(target.DeployMode), dag.String("client")) {
			t.Changed("its driver runs on a worker and not in client mode, since only there a job can give it variables")
		}
		conf = target.Merge(target.EnvOnYARN(app.Env), conf).With(target.DeployMode, dag.String("cluster"))
	}
	args := target.WithArgList(target.Texts(app.Args), job, nil)
	rest := target.Dict("args", args, "file_uris", uris(app.Files), "archive_uris", uris(app.Archives), "properties", conf)
	switch {
	case app.File == nil:
		examples := dag.String("/usr/lib/spark/examples/jars/spark-examples.jar")
		return target.Dict("spark_job", target.Dict(mainJar(examples, app.Class, app.Jars), rest)), nil
	case app.Language == spark.Python:
		return target.Dict("pyspark_job", target.Dict(
			"main_python_file_uri", uri(app.File), "python_file_uris", uris(app.PyFiles), "jar_file_uris", uris(app.Jars), rest)), nil
	case app.Language == spark.R:
		return target.Dict("spark_r_job", target.Dict("main_r_file_uri", uri(app.File), rest)), nil
	}
	rest = target.Merge(rest, target.Dict("properties", target.Dict("spark.submit.pyFiles", target.Joined(uris(app.PyFiles), ","))))
	return target.Dict("spark_job", target.Dict(mainJar(app.File, app.Class, app.Jars), rest)), nil
}

// needsSparkSubmit returns why no kind of job fits an application, or "" if one does.
func needsSparkSubmit(t target.Task, app *spark.Application) string {
	switch {
	case app.File != nil && app.Language == "":
		return "only the run tells whether it is a jar or a script"
	case app.ProxyUser != nil:
		return "a Dataproc job has no proxy user"
	case len(app.Jars) > 0 && app.Language == spark.R:
		return "an R job takes no jars"
	case hasNoURI(t, target.Files(app)...):
		return "a Dataproc job takes its files only from absolute paths and Hadoop's file systems"
	case len(app.Env) > 0 && slices.ContainsFunc(t.Usual(app.Args...), target.ChangedByYARN):
		return "YARN would have to start the driver, and it rewrites double braces in arguments"
	}
	return ""
}

// inheriting returns a job that takes spark-defaults from its cluster, if the user's operator creates that.
func (c Config) inheriting(t target.Task, job spark.Job) spark.Job {
	if c.Create != nil {
		job.Cluster.Env = nil // neither that operator nor the job gets it
		job.Cluster = t.Inherit(job.Cluster, target.SparkDefaults)
	}
	return job
}

// conf returns a job's properties, less those that its cluster is created with.
func (c Config) conf(job spark.Job) dag.Dict {
	conf := target.Conf(c.SparkConf, job)
	if defaults, ok := job.Cluster.Properties.Get(target.SparkDefaults).(dag.Dict); ok && c.Create == nil && !job.Cluster.Existing {
		defaults = target.Prefixed("", defaults)
		conf = slices.DeleteFunc(conf, func(e dag.Entry) bool {
			return dag.Equal(defaults.Get(e.Key), e.Value) && job.Spark.Conf.Get(e.Key) == nil
		})
	}
	return conf
}

// mainJar names a JVM program. A job has either a main class or a main jar.
func mainJar(jar, class dag.Value, more dag.List) dag.Dict {
	if class == nil {
		return target.Dict("main_jar_file_uri", uri(jar), "jar_file_uris", uris(more))
	}
	return target.Dict("main_class", target.Text(class), "jar_file_uris", uris(slices.Concat(dag.List{jar}, more)))
}

// uri returns where a program's file is. To Dataproc, a mere path lies in HDFS.
func uri(file dag.Value) dag.Value {
	if strings.HasPrefix(target.Head(file), "/") {
		return dag.Join(dag.String("file://"), file)
	}
	return target.Text(file)
}

// hasNoURI reports whether one of the files lies on the web, or on the disk at a
// path that uri cannot rewrite: a relative one, or one that a parameter holds.
func hasNoURI(t target.Task, files ...dag.Value) bool {
	return slices.ContainsFunc(t.Usual(uris(files)...), func(file dag.Value) bool {
		scheme, known := target.Scheme(file)
		return known && slices.Contains([]string{"", "http", "https", "ftp"}, scheme)
	})
}

func uris(files dag.List) dag.List { return target.Each(files, uri) }

func hiveJob(hive *spark.Hive) dag.Dict {
	var source dag.Dict
	if hive.Script != nil {
		source = target.Dict("query_file_uri", uri(hive.Script))
	} else {
		source = queries(hive.Query)
	}
	return target.Dict("hive_job", target.Dict(source,
		"script_variables", target.Prefixed("", hive.Variables), "properties", target.Prefixed("", hive.Properties)))
}

// copyJob is plain DistCp where the source is a folder. A single file
// needs its folder made first, and a folder that may be empty a look at it, which takes a second command.
func copyJob(t target.Task, c *spark.Copy) (dag.Dict, error) {
	_, fromDisk := target.DiskPath(c.From)
	_, toDisk := target.DiskPath(c.To)
	if t.CopiesFolder(c) && c.Pattern == nil && !c.Move && !c.MayBeEmpty && !fromDisk && !toDisk {
		return hadoopTool(target.DistCp, dag.String("-overwrite"), c.From, c.To), nil
	}
	script, err := target.DataprocMaster().Copy(t, c)
	if err != nil {
		return nil, err
	}
	return command(t, script), nil
}

func hadoopTool(class string, args ...dag.Value) dag.Dict {
	return target.Dict("hadoop_job", target.Dict("main_class", class, "args", target.Texts(args)))
}

func queries(query dag.Value) dag.Dict {
	return target.Dict("query_list", target.Dict("queries", dag.List{target.Text(query)}))
}
