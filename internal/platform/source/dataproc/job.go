package dataproc

import (
	"cmp"
	"slices"
	"strings"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/internal/airflow/text"
	"github.com/dagmorph/dagmorph/internal/platform/source"
	"github.com/dagmorph/dagmorph/internal/platform/target"
	"github.com/dagmorph/dagmorph/templates/spark"
)

// This file reads the tasks that submit jobs and batches.

const elsewhere = "Do that work in a Spark job, write a rule that converts the task, or list it under keep in the configuration."

func readJob(r *source.Reading, t *source.Task) {
	if t.Argument("cancel_on_kill") == dag.Bool(false) {
		t.Lost("cancel_on_kill=False")
	}
	submitJob(r, t, t.Request("job", message(t, "job")))
}

// submitJob reads a Job.
func submitJob(r *source.Reading, t *source.Task, request *source.Fields) {
	placement, reference := request.Dict("placement"), request.Dict("reference")
	if !placement.Has("cluster_name") {
		t.Unsupported("Set job.placement.cluster_name.", "its job names no cluster")
	}
	if t.Refused() {
		return
	}
	r.FindByName(t, placement.Take("cluster_name"))
	r.NameJob(t, reference.Take("job_id"))
	placement.Drop("cluster_uuid")
	reference.Drop("project_id")
	request.Drop("labels", "job_uuid")

	var job spark.Job
	switch kind := request.Kind("_job"); kind {
	case "spark_job", "pyspark_job", "spark_r_job":
		fields := request.Dict(kind)
		job.Spark = application(t, kind, fields, fields.Entries("properties"))
	case "hadoop_job":
		job = hadoopJob(t, request.Dict(kind))
	case "hive_job":
		job.Hive = hiveJob(t, request.Dict(kind))
	case "pig_job":
		job = pigJob(r, t, request.Dict(kind))
	case "":
		t.Unsupported("Give it one of spark_job, pyspark_job, spark_r_job, hadoop_job and hive_job.", "its job does not say what to run")
	default:
		t.Unsupported(elsewhere, "its %s has no counterpart off Dataproc", kind)
	}
	request.Close()

	op := t.Submit(job)
	op.Waits = !t.Flag("asynchronous") || t.Flag("deferrable")
	if op.Waits {
		op.Limit = t.LimitTo("wait_timeout", t.Argument("wait_timeout"))
	}
	t.Op = op
}

func readBatch(r *source.Reading, t *source.Task) {
	request := t.Request("batch", message(t, "batch"))
	runtime := request.Dict("runtime_config")
	var job spark.Job
	switch kind := request.Kind("_batch"); kind {
	case "spark_batch", "pyspark_batch", "spark_r_batch":
		job.Spark = application(t, kind, request.Dict(kind), runtime.Entries("properties"))
	case "":
		t.Unsupported("Give it one of spark_batch, pyspark_batch and spark_r_batch.", "its batch does not say what to run")
	default:
		t.Unsupported(elsewhere, "its %s has no counterpart off Dataproc", kind)
	}
	place := spark.Cluster{Dynamic: true, Labels: request.Entries("labels")}
	batchRuntimes().Named(runtime.Text("version")).Describe(&place)
	t.LoseImage(job.Spark, runtime.Take("container_image"))
	environment := request.Dict("environment_config")
	execution := environment.Dict("execution_config")
	execution.Drop("service_account", "network_uri", "subnetwork_uri", "network_tags", "staging_bucket")
	environment.Dict("peripherals_config").Drop("spark_history_server_config")
	limit := seconds(execution, "ttl")
	request.Close()

	t.OwnCluster(place)
	r.NameJob(t, t.Argument("batch_id"))
	t.Dropped(t.Given("batch_id")...)
	op := t.Submit(job)
	op.Waits = !t.Flag("asynchronous") // unlike a job's operator, even if it is deferrable
	op.Limit = t.LimitTo("ttl", limit)
	t.Op = op
}

// batchRuntimes returns the runtime versions of batches.
func batchRuntimes() target.Runtimes {
	return target.Runtimes{
		{Name: "1.1", Spark: "3.3", Scala: "2.12", Java: "11"},
		{Name: "1.2", Spark: "3.5", Scala: "2.12", Java: "17"},
		{Name: "2.0", Spark: "3.3", Scala: "2.13", Java: "17"},
		{Name: "2.1", Spark: "3.4", Scala: "2.13", Java: "17"},
		{Name: "2.2", Spark: "3.5", Scala: "2.13", Java: "17"},
		{Name: "2.3", Spark: "3.5", Scala: "2.13", Java: "17"},
		{Name: "3.0", Spark: "4.0", Scala: "2.13", Java: "21"},
	}
}

// application reads a job or a batch of one of Spark's kinds.
func application(t *source.Task, kind string, fields *source.Fields, properties dag.Dict) *spark.Application {
	app := &spark.Application{
		Jars: fields.List("jar_file_uris"), PyFiles: fields.List("python_file_uris"), Files: fields.List("file_uris"), Archives: fields.List("archive_uris"),
	}
	switch {
	case strings.HasPrefix(kind, "pyspark_"):
		app.Language, app.File = spark.Python, fields.Take("main_python_file_uri")
	case strings.HasPrefix(kind, "spark_r_"):
		app.Language, app.File = spark.R, fields.Take("main_r_file_uri")
	default:
		app.Language = spark.JVM
		app.File, app.Class, app.Jars = mainJar(fields, app.Jars)
	}
	if app.File == nil {
		t.Unsupported("Name the main file, or the jar that holds the main class first in jar_file_uris.", "its %s names no file to run", kind)
	}
	source.MapFiles(app, location)
	app.Args, app.ArgList = fields.Arguments("args")
	fields.Drop("logging_config")

	properties = slices.Clone(properties)
	for i, e := range properties {
		if strings.HasSuffix(kind, "_batch") { // Spark ignores a job's property with that prefix
			properties[i].Key = strings.TrimPrefix(e.Key, "spark:")
		}
	}
	fields.Configure(app, withoutEnv(t, app, properties), "spark.dataproc.", "dataproc.", "dataproc:")
	return app
}

// withoutEnv returns the properties less those that give the driver and the executors the
// same variable, which it gives the application.
func withoutEnv(t *source.Task, app *spark.Application, properties dag.Dict) dag.Dict {
	for _, e := range properties {
		variable, isForBatch := strings.CutPrefix(e.Key, "spark.dataproc.driverEnv.")
		variable, isForJob := strings.CutPrefix(variable, "spark.yarn.appMasterEnv.")
		reachesDriver := isForJob && properties.Get(target.DeployMode) == dag.String("cluster")
		if isForBatch || reachesDriver && dag.Equal(properties.Get("spark.executorEnv."+variable), e.Value) {
			app.Env = app.Env.With(variable, target.Text(e.Value))
			properties = properties.Without(e.Key)
		}
	}
	return t.ShareEnv(app, properties)
}

// mainJar returns the program of a JVM's job, and its other jars. With a main class any jar
// can be the main one, since all are on the class path.
func mainJar(fields *source.Fields, jars dag.List) (jar, class dag.Value, others dag.List) {
	if !fields.Has("main_jar_file_uri") && fields.Has("main_class") && len(jars) > 0 {
		return jars[0], fields.Take("main_class"), jars[1:]
	}
	return fields.Take("main_jar_file_uri"), fields.Take("main_class"), jars
}

// location returns where a job's file is. To Dataproc, a mere path lies in HDFS.
func location(uri dag.Value) dag.Value {
	if strings.HasPrefix(target.Head(uri), "/") {
		return dag.Join(dag.String("hdfs://"), uri)
	}
	path, _ := target.DiskPath(uri)
	return path
}

func hadoopJob(t *source.Task, fields *source.Fields) spark.Job {
	jar, class, others := mainJar(fields, fields.List("jar_file_uris"))
	args := target.Texts(fields.List("args"))
	fields.Drop("logging_config")
	isPlainCopy := len(args) == 3 && args[0] == dag.String("-overwrite")
	switch {
	case len(others)+len(fields.List("file_uris"))+len(fields.List("archive_uris")) > 0:
		t.Unsupported("Build all that it needs into one jar.", "its hadoop_job has further jars, files or archives, which only Dataproc fetches")
	case jar != nil:
		return spark.Job{Hadoop: &spark.Hadoop{Jar: location(jar), Class: class, Args: args}}
	case class == dag.String(target.FsShell) && len(args) > 0:
		return spark.Job{FS: args}
	case class == dag.String(target.DistCp) && isPlainCopy:
		return spark.Job{Copy: &spark.Copy{From: args[1], To: args[2], Tree: true}}
	case class != nil: // one of Hadoop's own
		return spark.Job{Shell: &spark.Shell{Args: slices.Concat(dag.List{dag.String("hadoop"), class}, args)}}
	default:
		t.Unsupported("Set main_jar_file_uri or main_class.", "its hadoop_job names nothing to run")
	}
	return spark.Job{}
}

func hiveJob(t *source.Task, fields *source.Fields) *spark.Hive {
	hive := &spark.Hive{Variables: fields.Entries("script_variables"), Properties: fields.Entries("properties")}
	queries := fields.Dict("query_list").List("queries")
	if script := fields.Take("query_file_uri"); script != nil {
		hive.Script = location(script)
	}
	// A comment may end a query, so the semicolon has a line of its own.
	hive.Query = target.Joined(queries, "\n;\n")
	if (hive.Script == nil) == (hive.Query == nil) {
		t.Unsupported("Give it one of them.", "its hive_job needs either query_file_uri or query_list")
	}
	if goesOn := fields.Take("continue_on_failure"); goesOn != nil && goesOn != dag.Bool(false) {
		t.Unsupported("Make a task of each query.", "its hive_job has continue_on_failure, which has no counterpart off Dataproc")
	}
	return hive
}

// formerOperators returns those that each submitted one kind of job, in Airflow 1.10 and
// in early providers.
func formerOperators() (all []source.Operator) {
	renamed := target.Synonyms{
		{Own: "main", Neutral: "main_python_file_uri"}, {Own: "main_jar", Neutral: "main_jar_file_uri"}, {Own: "main_class", Neutral: "main_class"},
		{Own: "arguments", Neutral: "args"}, {Own: "pyfiles", Neutral: "python_file_uris"}, {Own: "files", Neutral: "file_uris"},
		{Own: "archives", Neutral: "archive_uris"}, {Own: "dataproc_jars", Neutral: "jar_file_uris"}, {Own: "dataproc_properties", Neutral: "properties"},
		{Own: "query_uri", Neutral: "query_file_uri"}, {Own: "variables", Neutral: "script_variables"},
	}
	reads := []string{"cluster_name", "query", "asynchronous"}
	for _, field := range renamed {
		reads = append(reads, field.Own)
	}
	for _, kind := range []string{"PySpark", "Spark", "Hadoop", "Hive", "Pig"} {
		read := func(r *source.Reading, t *source.Task) {
			var fields dag.Dict
			for _, field := range renamed {
				fields = fields.With(field.Neutral, t.Argument(field.Own))
			}
			if query := t.Argument("query"); query != nil {
				fields = target.Dict(fields, "query_list", target.Dict("queries", dag.List{query}))
			}
			if main := t.Argument("main"); main != nil && target.OnDisk(main) {
				t.Unsupported("Put the script into storage, and give its URL.", "its operator uploads %s from Airflow's disk", text.Show(main))
			}
			cluster := cmp.Or(t.Argument("cluster_name"), dag.Value(dag.String("cluster-1")))
			submitJob(r, t, t.Request("job", target.Dict("placement", target.Dict("cluster_name", cluster), strings.ToLower(kind)+"_job", fields)))
		}
		all = append(all, source.Operator{Class: operators + "Submit" + kind + "JobOperator", Role: source.Submits, Read: read, Reads: reads})
	}
	return all
}
