package databricks

import (
	"regexp"
	"slices"
	"strings"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/internal/airflow/text"
	"github.com/dagmorph/dagmorph/internal/platform/source"
	"github.com/dagmorph/dagmorph/internal/platform/source/step"
	"github.com/dagmorph/dagmorph/internal/platform/target"
	"github.com/dagmorph/dagmorph/templates/spark"
)

// This file reads one task of a run, with its cluster.

// readTask returns the job of a run's task, and gives t its cluster.
func readTask(r *source.Reading, t *source.Task, task *source.Fields) spark.Job {
	app := &spark.Application{}
	switch kind := task.Kind("_task"); kind {
	case "spark_python_task":
		fields := task.Dict(kind)
		app.Language, app.File = spark.Python, fields.Take("python_file")
		app.Args, app.ArgList = fields.Arguments("parameters")
		fields.Drop("source")
	case "spark_jar_task":
		fields := task.Dict(kind)
		app.Language, app.Class = spark.JVM, fields.Take("main_class_name")
		app.Args, app.ArgList = fields.Arguments("parameters")
		fields.Drop("run_as_repl")
	case "spark_submit_task":
		app = commandLine(r, t, task.Dict(kind).List("parameters"))
	case "":
		t.Unsupported("Give it a spark_jar_task or a spark_python_task.", "its run does not say what to run")
	default:
		t.Unsupported("Move the code into a jar or a Python file, write a rule that converts the task, or list it under keep in the configuration.",
			"its %s has no counterpart off Databricks", kind)
	}
	own := app.Conf
	app.Conf = nil
	listed := task.Dicts("libraries")
	conf := libraries(app, listed)
	if app.File == nil && len(app.Jars) > 0 && app.Class != nil { // any jar can be the main one, since all are on the class path
		app.File, app.Jars = app.Jars[0], app.Jars[1:]
	}
	if app.File == nil {
		t.Unsupported("Name the script, or the jar under libraries.", "it names no file to run")
	}
	if id := task.Take("existing_cluster_id"); id != nil {
		r.FindCluster(t, id, false)
	} else {
		fields := task.Dict("new_cluster")
		cluster := newCluster(t, fields)
		cluster.Packages = fromPyPI(listed)
		t.LoseImage(app, fields.Dict("docker_image").Take("url"))
		conf = target.Merge(clusterConf(t, fields), conf)
		environment(t, app, fields)
		fields.KeepRest(&cluster)
		t.OwnCluster(cluster)
	}
	task.Configure(app, target.Merge(conf, own), "spark.databricks.")
	task.Drop("description")
	source.MapFiles(app, location)
	checkReferences(t, app)
	return spark.Job{Spark: app}
}

func commandLine(r *source.Reading, t *source.Task, parameters dag.List) *spark.Application {
	var words []text.Text
	for _, parameter := range parameters {
		words = append(words, text.Of(parameter))
	}
	app, findings := step.Submit(words, false, step.Scope{Params: text.ParamsOf(r.Graph, t.Node), Definition: r.Definition})
	if app == nil {
		t.Refuse(t.About(findings[0]))
		return &spark.Application{}
	}
	for _, d := range findings {
		t.Report(t.About(d))
	}
	return app
}

// libraries gives an application those that are files, and returns the properties that name the packages.
func libraries(app *spark.Application, all []*source.Fields) dag.Dict {
	var packages, repositories, exclusions dag.List
	add := func(list dag.List, items ...dag.Value) dag.List {
		for _, item := range items {
			if item != nil && !slices.ContainsFunc(list, func(other dag.Value) bool { return dag.Equal(item, other) }) {
				list = append(list, item)
			}
		}
		return list
	}
	for _, library := range all {
		app.Jars = add(app.Jars, library.Take("jar"))
		app.PyFiles = add(app.PyFiles, library.Take("whl"), library.Take("egg"))
		maven := library.Dict("maven")
		packages = add(packages, maven.Take("coordinates"))
		repositories = add(repositories, maven.Take("repo"))
		exclusions = add(exclusions, maven.List("exclusions")...)
	}
	return target.Dict(
		"spark.jars.packages", target.Joined(packages, ","),
		"spark.jars.repositories", target.Joined(repositories, ","),
		"spark.jars.excludes", target.Joined(exclusions, ","))
}

// fromPyPI returns the requirements among the libraries.
func fromPyPI(libraries []*source.Fields) (packages []string) {
	for _, library := range libraries {
		requirement := text.Of(library.Dict("pypi").Take("package")).Known
		switch {
		case source.IsRequirement(requirement):
			packages = append(packages, requirement)
		case requirement != "":
			library.Lose("libraries.pypi.package")
		}
	}
	return packages
}

func newCluster(t *source.Task, fields *source.Fields) spark.Cluster {
	c := spark.Cluster{Disk: workspace, Labels: fields.Entries("custom_tags").Without("ResourceClass")}
	target.DatabricksRuntimes().Named(fields.Text("spark_version")).Describe(&c)
	count := fields.Take("num_workers")
	if autoscale := fields.Dict("autoscale"); autoscale.Has("max_workers") {
		count = autoscale.Take("max_workers")
		c.Dynamic = true
		autoscale.Drop("min_workers")
	}
	c.Workers = t.Machines(fields.Take("node_type_id"), count)
	c.Master = c.Workers
	if fields.Has("driver_node_type_id") {
		c.Master = t.Machines(fields.Take("driver_node_type_id"), nil)
	}
	c.Master.Count = dag.Int(1)
	for _, cloud := range []string{"aws", "azure", "gcp"} {
		attributes := fields.Dict(cloud + "_attributes")
		availability := attributes.Text("availability")
		c.Workers.Spot = c.Workers.Spot || availability != "" && !strings.HasPrefix(availability, "ON_DEMAND")
		attributes.DropRest()
	}
	for _, script := range fields.Dicts("init_scripts") {
		for _, kind := range []string{"s3", "abfss", "gcs", "dbfs"} {
			place := script.Dict(kind)
			if place.Has("destination") {
				c.Bootstrap = append(c.Bootstrap, spark.Shell{Script: place.Take("destination")})
			}
			place.DropRest()
		}
	}
	fields.Drop("cluster_name", "data_security_mode", "single_user_name", "runtime_engine", "enable_elastic_disk", "cluster_log_conf", "ssh_public_keys")
	return c
}

// ofHadoop matches the keys that Hadoop, Hive and the file formats are known to read.
var ofHadoop = regexp.MustCompile(`^(fs|dfs|io|hadoop|mapred|mapreduce|hive|javax\.jdo|datanucleus|parquet|orc|avro)\.`)

// clusterConf returns a cluster's Spark properties. Databricks hands each to Hadoop as it
// is, where spark-submit ignores any that does not start with "spark.".
func clusterConf(t *source.Task, cluster *source.Fields) (conf dag.Dict) {
	for _, e := range cluster.Entries("spark_conf").Without("spark.databricks.cluster.profile") {
		if strings.HasPrefix(e.Key, "spark.") {
			conf = conf.With(e.Key, e.Value)
			continue
		}
		conf = conf.With("spark.hadoop."+e.Key, e.Value)
		if !ofHadoop.MatchString(e.Key) && !t.KeepsOwn() {
			t.Report(dag.Warningf(t.Pos, "source-not-carried", "the property %s of task %q becomes spark.hadoop.%[1]s, since spark-submit would ignore it", e.Key, t.ID).
				WithRemedy("If the job reads it from spark.conf, give it a name that starts with \"spark.\", there and here."))
		}
	}
	return conf
}

// secretReference matches what Databricks replaces with a secret. Its group is the secret's key.
var secretReference = regexp.MustCompile(`^\{\{secrets/[^/]+/(.+)\}\}$`)

func environment(t *source.Task, app *spark.Application, cluster *source.Fields) {
	for _, e := range cluster.Entries("spark_env_vars") {
		value := text.Of(e.Value)
		switch secret := secretReference.FindStringSubmatchIndex(value.Known); {
		case secret != nil:
			app.Secrets = app.Secrets.With(e.Key, value.Slice(secret[2], secret[3]).Value())
			t.Dropped("the scope of the secret in " + e.Key)
		case e.Key == "PYSPARK_PYTHON" && strings.HasPrefix(value.Known, "/databricks/"): // every platform has its own Python
		default:
			app.Env = app.Env.With(e.Key, target.Text(e.Value))
		}
	}
}

// valueReference matches what Databricks fills in when a task starts.
var valueReference = regexp.MustCompile(`\{\{\s*(secrets/|(job|task|tasks|workspace|input|backfill)\.|(job_id|run_id|start_date|start_time|task_key|task_retry_count|parent_run_id)\s*\}\})`)

func checkReferences(t *source.Task, app *spark.Application) {
	values := slices.Concat(target.Files(app), app.Args)
	for _, e := range slices.Concat(app.Conf, app.Env) {
		values = append(values, e.Value)
	}
	for _, v := range values {
		if valueReference.MatchString(text.Of(v).Known) {
			t.Unsupported("Pass Airflow's own values, such as {{ run_id }}. Put a secret into spark_env_vars.", "only Databricks fills in %s", text.Show(v))
		}
	}
}

// location returns the usual name of a file that has two: DBFS is also a folder on each
// machine, and the volumes, which are no part of it, also answer to its scheme.
func location(file dag.Value) dag.Value {
	switch head := target.Head(file); {
	case strings.HasPrefix(head, "/dbfs/"):
		return dag.Join(dag.String("dbfs:"), target.Trim(file, len("/dbfs"), 0))
	case strings.HasPrefix(head, "dbfs:/Volumes/"):
		return target.Trim(file, len("dbfs:"), 0)
	}
	return file
}
