package emrserverless

import (
	"cmp"
	"slices"
	"strings"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/internal/airflow/text"
	"github.com/dagmorph/dagmorph/internal/platform/target"
	"github.com/dagmorph/dagmorph/templates/spark"
)

// A step on a cluster has no time limit. By default the service cancels a job after
// twelve hours, and the operator after 25 minutes; a week is the most that may be asked for.
const (
	weekInMinutes = 7 * 24 * 60
	pollSeconds   = 30
)

// The limits of a request.
const (
	mostArguments   = 1024
	mostProperties  = 100
	longestProperty = 1024
	longestName     = 256
)

// A run is the part of a request that depends on the engine.
type run struct {
	application    dag.Value
	driver         dag.Dict
	classification string // of the properties
	properties     dag.Dict
}

func (c Config) job(t target.Task, job spark.Job) error {
	job.Cluster = t.Inherit(job.Cluster, target.SparkDefaults, "core-site", "hive-site", "spark-hive-site")
	describe := c.sparkRun
	if job.Hive != nil {
		describe = c.hiveRun
	}
	r, err := describe(t, job)
	if err != nil {
		return err
	}
	t.Needs("the jobs' execution role must trust emr-serverless.amazonaws.com, and have the access that the cluster's instance profile had")
	var classifications dag.List
	if len(r.properties) > 0 {
		classifications = dag.List{target.Dict("classification", r.classification, "properties", r.properties)}
	}
	return t.Write(jobOperator,
		"name", jobName(job),
		"application_id", r.application,
		"execution_role_arn", target.SettingOrVariable(c.ExecutionRole, "emr_serverless_execution_role_arn"),
		"job_driver", r.driver,
		"configuration_overrides", target.Dict(
			"applicationConfiguration", classifications,
			"monitoringConfiguration", target.Dict("s3MonitoringConfiguration", target.Dict("logUri", target.Setting(c.LogURI)))),
		"config", target.Dict("executionTimeoutMinutes", weekInMinutes),
		"wait_for_completion", true,
		"waiter_delay", pollSeconds,
		"waiter_max_attempts", weekInMinutes*60/pollSeconds,
		c.access(job.Cluster),
		"pre_execute", t.PreExecute(job),
	)
}

func (c Config) sparkRun(t target.Task, job spark.Job) (run, error) {
	if err := refusal(t, job); err != nil {
		return run{}, err
	}
	app := job.Spark
	conf, err := c.sized(t, job, c.withJava(t, job.Cluster, c.properties(t, job)))
	if err != nil {
		return run{}, err
	}
	options, conf, err := submitOptions(t, app, conf)
	if err != nil {
		return run{}, err
	}
	t.DropImage(app)
	isCutOff := c.ApplicationID == "" && !job.Cluster.Existing && c.Application["networkConfiguration"] == nil
	if isCutOff && conf.Get("spark.jars.packages") != nil {
		t.Report(dag.Warningf(t.Node.Pos, "platform-dropped", "task %q loses its route to Maven on EMR Serverless, and needs that for its packages", t.Node.ID).
			WithRemedy("Put the jars on S3 and name them with --jars, or set networkConfiguration under application in the configuration."))
	}
	if file := t.FirstOnWeb(app); isCutOff && file != nil {
		t.Report(dag.Warningf(t.Node.Pos, "platform-dropped", "task %q loses its route to the web on EMR Serverless, and needs that for %s", t.Node.ID, target.Describe(file)).
			WithRemedy("Copy the file to S3 and map its folder there under storage, or set networkConfiguration under application in the configuration."))
	}
	return run{
		application: c.applicationID(job.Cluster),
		driver: target.Dict("sparkSubmit", target.Dict(
			"entryPoint", target.Text(cmp.Or(app.File, dag.Value(dag.String("/usr/lib/spark/examples/jars/spark-examples.jar")))),
			"entryPointArguments", target.WithArgList(target.Texts(app.Args), job, nil),
			"sparkSubmitParameters", target.Joined(options, " "))),
		classification: target.SparkDefaults,
		properties:     conf,
	}, nil
}

// refusal returns why no job run can do a job's work, or nil.
func refusal(t target.Task, job spark.Job) error {
	switch app := job.Spark; {
	case app == nil:
		return t.Refuse("runs only Spark applications and Hive scripts, and this is "+target.KindOf(job),
			"Do that work in a Spark application or in an Airflow task of its own, such as one of the provider's operators for S3.")
	case app.Language == spark.R:
		return t.Refuse("has no R", "Port the script to Python, or keep the task on EMR.")
	case app.ProxyUser != nil:
		return t.Refuse("has no proxy user", "Remove --proxy-user: a job acts as its execution role.")
	case len(app.Args) > mostArguments:
		return t.Refuse("takes at most 1,024 arguments", "Hand them over in a file.")
	}
	return t.RefuseSecrets(job.Spark)
}

func jobName(job spark.Job) dag.Value {
	name, isKnown := target.Text(job.Name).(dag.String)
	if !isKnown {
		return target.Text(job.Name)
	}
	letters := []rune(strings.Join(strings.Fields(string(name)), " "))
	if len(letters) == 0 {
		return nil
	}
	return dag.String(letters[:min(len(letters), longestName)])
}

// properties returns a job's Spark properties, with those that set its environment.
func (c Config) properties(t target.Task, job spark.Job) dag.Dict {
	env := target.DriverEnv(job)
	t.WarnOfPasswords(env)
	return target.Dict(
		target.Prefixed("spark.emr-serverless.driverEnv.", env),
		target.Prefixed("spark.executorEnv.", env),
		t.ConfWithoutYARN(c.SparkConf, job).Without("spark.master"))
}

// submitOptions returns the words of sparkSubmitParameters, and the properties that
// are left for the configuration. Those go there if they can: the service splits the
// parameters at spaces, by rules for quotes that it does not state.
func submitOptions(t target.Task, app *spark.Application, conf dag.Dict) (words dag.List, rest dag.Dict, err error) {
	onLine := target.Dict(
		"spark.jars", target.Joined(app.Jars, ","),
		"spark.submit.pyFiles", target.Joined(app.PyFiles, ","),
		"spark.files", target.Joined(app.Files, ","),
		"spark.archives", target.Joined(app.Archives, ","))
	for _, e := range conf {
		switch {
		case onLine.Get(e.Key) != nil: // the job's own files replace the cluster's
		case hasRoom(rest, e):
			rest = append(rest, e)
		default:
			onLine = append(onLine, e)
		}
	}
	if i := slices.IndexFunc(onLine, needsQuotes); i >= 0 {
		return nil, nil, refuseQuotes(t, onLine[i].Key)
	}
	if app.Class != nil {
		words = dag.List{dag.String("--class"), target.Text(app.Class)}
	}
	return append(words, target.Assignments("--conf", onLine)...), rest, nil
}

// hasRoom reports whether the service takes one more property in a classification.
func hasRoom(properties dag.Dict, e dag.Entry) bool {
	known := text.Of(e.Value).Known
	return strings.TrimSpace(known) != "" && len(known) <= longestProperty && len(properties) < mostProperties
}

func refuseQuotes(t target.Task, name string) error {
	return t.Refuse("takes "+name+" only on a command line, where its spaces, quotes or backslashes may not arrive", "Spell its value without them.")
}

func needsQuotes(e dag.Entry) bool {
	return strings.ContainsAny(e.Key+text.Of(e.Value).Known, " \t\r\n'\"\\")
}
