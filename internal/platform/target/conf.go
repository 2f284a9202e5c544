package target

import (
	"regexp"
	"slices"
	"strings"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/internal/airflow/text"
	"github.com/dagmorph/dagmorph/templates/spark"
)

// SparkDefaults names Spark's own file among a cluster's properties.
const SparkDefaults = "spark-defaults"

// DeployMode is the property that says where the driver runs.
const DeployMode = "spark.submit.deployMode"

// Conf returns all of a job's Spark properties: those configured for every job,
// below the cluster's, below its own.
func Conf(configured map[string]string, job spark.Job) dag.Dict {
	cluster, _ := job.Cluster.Properties.Get(SparkDefaults).(dag.Dict)
	return Capped(Prefixed("", Merge(Merge(Configured(configured), cluster), job.Spark.Conf)))
}

// MaxExecutors is the property that bounds dynamic allocation.
const MaxExecutors = "spark.dynamicAllocation.maxExecutors"

// StartingExecutors returns the properties that say with how many executors a job starts.
func StartingExecutors() []string {
	return []string{"spark.executor.instances", "spark.dynamicAllocation.minExecutors", "spark.dynamicAllocation.initialExecutors"}
}

// Capped returns conf with no more executors at the start than it allows. Spark refuses such a job.
func Capped(conf dag.Dict) dag.Dict {
	enabled, _ := conf.Get("spark.dynamicAllocation.enabled").(dag.String)
	most, _ := Number(conf.Get(MaxExecutors))
	if most <= 0 || strings.EqualFold(strings.TrimSpace(string(enabled)), "false") {
		return conf
	}
	for _, key := range StartingExecutors() {
		if n, _ := Number(conf.Get(key)); n > most {
			conf = conf.With(key, Text(dag.Int(most)))
		}
	}
	return conf
}

// ConfWithoutYARN returns [Conf] for a Spark with no Hadoop cluster below it.
// Hadoop's and Hive's client settings become Spark properties, and YARN's go.
func (t Task) ConfWithoutYARN(configured map[string]string, job spark.Job) dag.Dict {
	var hadoop, conf dag.Dict
	var files, yarn, shipped []string
	for _, file := range job.Cluster.Properties {
		settings, isDict := file.Value.(dag.Dict)
		switch {
		case isDict && slices.Contains([]string{"core-site", "hive-site", "spark-hive-site"}, file.Key):
			hadoop = Merge(hadoop, Prefixed("spark.hadoop.", settings))
		case !isDict || file.Key != SparkDefaults:
			files = append(files, file.Key)
		}
	}
	all := Merge(hadoop, Conf(configured, job))
	for _, e := range all {
		switch renamed := strings.Replace(e.Key, ".yarn.", ".", 1); {
		case e.Key == "spark.yarn.executor.memoryOverhead", e.Key == "spark.yarn.driver.memoryOverhead":
			if all.Get(renamed) == nil { // Spark takes the old name only where the new one is missing
				conf = append(conf, dag.Entry{Key: renamed, Value: e.Value})
			}
		case e.Key == "spark.eventLog.enabled" && all.Get("spark.eventLog.dir") == nil:
			yarn = append(yarn, e.Key) // Spark would not start without the folder that the cluster had for it
		case e.Key == DeployMode, strings.HasPrefix(e.Key, driverEnvOnYARN):
		case listsFilesOnYARN.MatchString(e.Key): // those of a known job are among its own files by now
			shipped = append(shipped, e.Key)
		case strings.HasPrefix(e.Key, "spark.yarn."), strings.HasPrefix(e.Key, "spark.shuffle.service."):
			yarn = append(yarn, e.Key)
		default:
			conf = append(conf, e)
		}
	}
	t.WarnOfWaiting(all)
	if t.first("files of " + job.Cluster.ID) {
		t.Dropped("the cluster's configuration files", files, "Set what the jobs need of them as Spark properties, under spark_conf.")
	}
	t.Dropped("files that only YARN hands to a job", shipped, "Name them as spark.jars, spark.submit.pyFiles, spark.files or spark.archives.")
	if len(yarn) > 0 {
		t.Changed("there is no YARN on %s, so these properties are left out: %s", t.platform.Title, strings.Join(yarn, ", "))
	}
	return conf
}

// WarnOfWaiting warns if conf has spark-submit return as soon as YARN accepts the
// application. It is for a platform whose task waits for the end in any case.
func (t Task) WarnOfWaiting(conf dag.Dict) {
	const key = "spark.yarn.submit.waitAppCompletion"
	waits := conf.Get(key)
	if waits == nil || !t.InClusterMode(conf) || strings.EqualFold(strings.TrimSpace(text.Of(waits).Known), "true") {
		return
	}
	t.Report(dag.Warningf(t.Node.Pos, "platform-waits", "task %q only started its job, since it sets %s; on %s it waits for the job's end, and fails with it", t.Node.ID, key, t.platform.Title).
		WithRemedy("If the job never ends, as a stream does, start it outside this DAG. Otherwise remove that property from the source."))
}

const driverEnvOnYARN = "spark.yarn.appMasterEnv."

var listsFilesOnYARN = regexp.MustCompile(`^spark\.yarn\.dist\.(jars|pyFiles|files|archives)$`)

// DriverEnv returns every variable that a job's driver has, where no YARN sets them.
func DriverEnv(job spark.Job) dag.Dict {
	var fromYARN dag.Dict
	for _, e := range Conf(nil, job) {
		if name, ok := strings.CutPrefix(e.Key, driverEnvOnYARN); ok {
			fromYARN = append(fromYARN, dag.Entry{Key: name, Value: e.Value})
		}
	}
	return Prefixed("", Merge(Merge(job.Cluster.Env, fromYARN), job.Spark.Env))
}

// EnvOnYARN returns the properties that set env in the executors, and in a
// driver that runs within the cluster.
func EnvOnYARN(env dag.Dict) dag.Dict {
	return append(Prefixed(driverEnvOnYARN, env), Prefixed("spark.executorEnv.", env)...)
}

// ChangedByYARN reports whether YARN is known to change an argument of a driver
// that it starts: it takes {{NAME}} for a variable, and drops every }}.
func ChangedByYARN(arg dag.Value) bool {
	known := text.Of(arg).Known
	return strings.Contains(known, "{{") || strings.Contains(known, "}}")
}

// A Sizing is a Spark property for which an API has a field of its own.
type Sizing struct{ Property, Field string }

var memorySize = regexp.MustCompile(`^\d+[kmgtKMGT]$`)

// Lift moves each sizing that is a plain number or memory size out of conf and
// into its field. What is known only later stays a property, which may be text.
func Lift(conf dag.Dict, sizings ...Sizing) (fields, rest dag.Dict) {
	for _, s := range sizings {
		size, _ := conf.Get(s.Property).(dag.String)
		n, isNumber := Number(size)
		switch isMemory := strings.Contains(s.Property, "memory"); {
		case isMemory && memorySize.MatchString(string(size)):
			fields = fields.With(s.Field, size)
		case !isMemory && isNumber && n > 0:
			fields = fields.With(s.Field, dag.Int(n))
		default:
			continue
		}
		conf = conf.Without(s.Property)
	}
	return fields, conf
}

// LiftSubmitFlags is [Lift] for the operators that name their arguments after
// the flags of spark-submit.
func LiftSubmitFlags(conf dag.Dict) (args, rest dag.Dict) {
	return Lift(conf,
		Sizing{"spark.driver.memory", "driver_memory"},
		Sizing{"spark.executor.memory", "executor_memory"},
		Sizing{"spark.executor.cores", "executor_cores"},
		Sizing{"spark.executor.instances", "num_executors"})
}

// DropImage warns that a job's container image is not used.
func (t Task) DropImage(app *spark.Application) {
	if app.Image != nil {
		t.Dropped("its container image", []string{Describe(app.Image)}, "Install what the job needs where Spark runs.")
	}
}
