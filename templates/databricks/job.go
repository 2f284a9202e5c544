package databricks

import (
	"cmp"
	"slices"
	"strings"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/dag/airflow"
	"github.com/dagmorph/dagmorph/internal/platform/target"
	"github.com/dagmorph/dagmorph/templates/spark"
)

func (c Config) job(t target.Task, job spark.Job) error {
	job.Spark = c.withListedFiles(t, job)
	app := job.Spark
	if err := refusal(t, job); err != nil {
		return err
	}
	for _, arg := range app.Args {
		if text, _ := arg.(dag.String); strings.Contains(string(text), "{{") {
			t.Report(dag.Warningf(t.Node.Pos, "databricks-reference", "Databricks may take the argument %s of task %q for a dynamic value reference", arg, t.Node.ID).
				WithRemedy("If the job needs the braces themselves, hand them over in a file."))
		}
	}
	conf := t.ConfWithoutYARN(c.SparkConf, job)

	args := target.WithArgList(target.Texts(app.Args), job, nil)
	var program dag.Dict
	var libraries dag.List
	if app.Language == spark.Python {
		program = target.Dict("spark_python_task", target.Dict("python_file", target.Text(app.File), "parameters", args))
		t.Needs("a script on Databricks must not stop its session, which can keep the run from ending")
	} else {
		program = target.Dict("spark_jar_task", target.Dict("main_class_name", target.Text(app.Class), "parameters", args))
		libraries = library("jar", dag.List{cmp.Or(app.File, target.SettingOrVariable(c.ExamplesJar, "spark_examples_jar"))})
		t.Needs("a jar on Databricks must take its session from getOrCreate, and neither stop it nor call System.exit")
	}
	libraries = slices.Concat(libraries, library("jar", app.Jars), library("whl", app.PyFiles), maven(t, conf), pypi(job.Cluster))
	runName := cmp.Or(conf.Get("spark.app.name"), target.Text(job.Name))
	conf = conf.Without("spark.app.name", "spark.jars", "spark.submit.pyFiles", "spark.jars.packages", "spark.jars.repositories", "spark.jars.excludes")

	return t.Write(submitOperator,
		"run_name", runName,
		"tasks", dag.List{target.Dict("task_key", target.Slug(t.Node.ID, "_", 100), program, "libraries", libraries, c.cluster(t, job, conf))},
		"databricks_conn_id", c.ConnID,
		"databricks_retry_limit", 10, // some eight minutes, where the default gives up after three seconds
		// A submission that is repeated within one try starts no second run.
		"idempotency_token", dag.Join(airflow.Jinja("macros.uuid.uuid4()")),
		"pre_execute", t.PreExecute(job, target.RunAnew()),
	)
}

// withListedFiles returns a job's application, if it has one, with the libraries that its
// properties list. Only spark-submit reads those, and only where the job has no list of its own.
func (c Config) withListedFiles(t target.Task, job spark.Job) *spark.Application {
	if job.Spark == nil {
		return nil
	}
	app, conf := *job.Spark, target.Conf(c.SparkConf, job)
	listedIn := func(property string) (files dag.List) {
		for _, file := range split(t, conf, property) {
			if isOnMachine(file) {
				t.Dropped("a library on the source's machines", []string{target.Describe(file)}, "Copy it to storage, and map its folder there under storage in the configuration.")
			} else {
				files = append(files, file)
			}
		}
		return files
	}
	if len(app.Jars) == 0 {
		app.Jars = listedIn("spark.jars")
	}
	if len(app.PyFiles) == 0 {
		app.PyFiles = listedIn("spark.submit.pyFiles")
	}
	return &app
}

// isOnMachine reports whether a file is a path that does not lead into the workspace or a volume.
func isOnMachine(file dag.Value) bool {
	head := target.Head(file)
	return target.OnDisk(file) && !strings.HasPrefix(head, "/Workspace/") && !strings.HasPrefix(head, "/Volumes/")
}

// refusal returns why no kind of Databricks task can run a job, or nil.
func refusal(t target.Task, job spark.Job) error {
	notWheel := func(file dag.Value) bool { return !strings.HasSuffix(target.Tail(file), ".whl") }
	switch app := job.Spark; {
	case app == nil:
		return t.RefuseAllButSpark(job)
	case app.Language == spark.R:
		return t.Refuse("has no task for an R script", "Put it into a notebook, or convert to another platform.")
	case app.Language == "" && app.Class == nil:
		return t.Refuse("must know whether the application is a jar or a Python script, and only the run tells its name",
			"Write the ending of the file's name out, as in {{ params.job }}.py.")
	case app.Language != spark.Python && app.Class == nil:
		return t.Refuse("does not read the main class from a jar's manifest", "Add --class to spark-submit.")
	case slices.ContainsFunc(app.PyFiles, notWheel):
		return t.Refuse("installs Python code only from wheels, and has nothing like --py-files for other files", "Build the code into a .whl file.")
	case len(app.Files) > 0 || len(app.Archives) > 0:
		return t.Refuse("does not put --files or --archives into a job's working folder", "Let the job read them from storage, and pass their URLs as arguments.")
	case t.FirstOnWeb(app) != nil:
		return t.Refuse("fetches no program or library from the web, and the job needs "+target.Describe(t.FirstOnWeb(app)),
			"Copy it to storage, and map its folder there under storage in the configuration.")
	case app.ProxyUser != nil:
		return t.Refuse("has no proxy user", "Remove --proxy-user, and connect as the principal that should run the job.")
	}
	return nil
}

func library(kind string, files dag.List) dag.List {
	return target.Each(files, func(file dag.Value) dag.Value { return target.Dict(kind, target.Text(file)) })
}

func pypi(cluster spark.Cluster) (libraries dag.List) {
	for _, requirement := range cluster.Packages {
		libraries = append(libraries, target.Dict("pypi", target.Dict("package", requirement)))
	}
	return libraries
}

// split returns the items of a property that lists several, since Databricks takes each by
// itself. A parameter that holds several gives way to its default.
func split(t target.Task, conf dag.Dict, property string) dag.List {
	items := target.Split(conf.Get(property))
	if len(items) == 0 {
		return nil
	}
	usual := target.Split(t.Usual(conf.Get(property))[0])
	if len(usual) > len(items) {
		t.Dropped("the choice of a run", []string{property}, "To keep it, give each item a parameter of its own.")
		items = usual
	}
	isUnknown := func(item dag.Value) bool { return target.Head(item)+target.Tail(item) == "" }
	if slices.ContainsFunc(usual, isUnknown) {
		t.Differs(property+" has a part that is known only later, and must then be one item", "If it may be several, write them out.")
	}
	return items
}

func maven(t target.Task, conf dag.Dict) dag.List {
	var repository dag.Value
	if all := split(t, conf, "spark.jars.repositories"); len(all) > 0 {
		repository = all[0]
		var others []string
		for _, other := range all[1:] {
			others = append(others, target.Describe(other))
		}
		t.Dropped("all Maven repositories but the first", others, "Name one repository that holds every package.")
	}
	exclusions := split(t, conf, "spark.jars.excludes")
	return target.Each(split(t, conf, "spark.jars.packages"), func(coordinates dag.Value) dag.Value {
		return target.Dict("maven", target.Dict("coordinates", coordinates, "repo", repository, "exclusions", exclusions))
	})
}
