package compare

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/internal/airflow/text"
	"github.com/dagmorph/dagmorph/internal/platform/source/dataproc"
	"github.com/dagmorph/dagmorph/internal/platform/source/emr"
	"github.com/dagmorph/dagmorph/internal/platform/source/kubernetes"
	"github.com/dagmorph/dagmorph/internal/platform/source/livy"
	"github.com/dagmorph/dagmorph/internal/platform/source/sparksubmit"
	"github.com/dagmorph/dagmorph/internal/platform/target"
)

// This file makes the facets of a job's properties and variables.

func (fs *facets) addEach(prefix string, settings dag.Dict) {
	for _, e := range settings {
		fs.addAs("property-differs", prefix+e.Key, e.Key, spellProperty(e), leewayOf(e))
	}
}

// properties returns a Spark job's own, over those of its cluster.
func (j *job) properties() dag.Dict {
	var conf dag.Dict
	for _, e := range j.Cluster.Properties {
		if settings, isDict := e.Value.(dag.Dict); isDict && isReadByClients(e.Key) {
			conf = target.Merge(conf, target.Prefixed("spark.hadoop.", settings))
		}
	}
	defaults, _ := j.Cluster.Properties.Get(target.SparkDefaults).(dag.Dict)
	conf = target.Merge(target.Merge(conf, defaults), j.Spark.Conf)
	for _, process := range []string{"driver", "executor"} { // Spark takes the old name where the new one is missing
		old, now := "spark.yarn."+process+".memoryOverhead", "spark."+process+".memoryOverhead"
		conf = conf.With(now, cmp.Or(conf.Get(now), conf.Get(old))).Without(old)
	}
	return conf.Without("spark.app.name")
}

// isReadByClients reports whether a cluster's configuration file holds settings for jobs, and not for its own services.
func isReadByClients(file string) bool {
	return file == "core-site" || file == "hive-site" || file == "spark-hive-site"
}

var setsVariable = regexp.MustCompile(`^spark\.(?:(executorEnv)|yarn\.appMasterEnv|(?:kubernetes|emr-serverless|dataproc)\.driverEnv)\.(.+)`)

// addEnvironment adds the job's variables, however they are set, and returns the properties that set none.
func (j *job) addEnvironment(fs *facets, conf dag.Dict) (rest dag.Dict) {
	driver, executors := j.Cluster.Env, dag.Dict(nil)
	for _, e := range conf {
		switch parts := setsVariable.FindStringSubmatch(e.Key); {
		case parts == nil:
			rest = append(rest, e)
		case parts[1] != "":
			executors = executors.With(parts[2], e.Value)
		default:
			driver = driver.With(parts[2], e.Value)
		}
	}
	driver = target.Merge(driver, j.Spark.Env)
	for _, e := range driver {
		fs.addAs("property-differs", "the environment variable "+e.Key, e.Key, asText(e.Value), leewayOfVariable(e))
	}
	shared := target.Merge(j.Cluster.Env, j.Spark.Env)
	if j.setsDriverAlone() {
		shared = j.Cluster.Env
	}
	for _, e := range target.Merge(shared, executors) {
		l := leewayOfVariable(e)
		if dag.Equal(asText(e.Value), asText(driver.Get(e.Key))) { // some platforms cannot set it for the driver alone
			l |= mayAppear | quietly
		}
		if executors.Get(e.Key) == nil { // and what the driver gets does not reach the executors on all
			l |= mayVanish
		}
		fs.addAs("property-differs", "the executors' environment variable "+e.Key, e.Key, asText(e.Value), l)
	}
	return rest
}

// setsDriverAlone reports whether the job's Env stands for what its request gives the driver.
func (j *job) setsDriverAlone() bool {
	return slices.Contains([]string{kubernetes.Platform().Title, dataproc.Platform().Title, livy.Platform().Title}, j.cluster.Platform)
}

var (
	// These say where and how a platform starts Spark, and mean nothing on another.
	placesJob = regexp.MustCompile(`^spark\.(master|submit\.deployMode|jars\.ivy|hdinsight\..*|databricks\.cluster\.profile|shuffle\.service\..*|dynamicAllocation\.shuffleTracking\.enabled)$`)
	// These are a platform's own, or describe its machines.
	ofPlatform = regexp.MustCompile(`^spark\.(yarn|kubernetes|emr|emr-serverless|databricks|dataproc|eventLog|history|kerberos|mesos)\.|^dataproc[.:]|^spark\.(hadoop\.yarn\..*|local\.dir|driver\.(host|bindAddress))$`)
	// These set up the client of one store.
	ofStore = regexp.MustCompile(`^(spark\.(hadoop\.)?)?(fs\.(s3[an]?|gs|azure|abfss?|wasbs?)\.|google\.cloud\.auth\.)|^spark\.sql\.parquet\.fs\.optimized\.`)
	// Delta Lake reads its properties wherever it runs, and all but these may change what a job writes.
	tunesDelta = regexp.MustCompile(`optimizeWrite|autoCompact|\.preview\.`)
	// A platform without machines of its own takes their size from these.
	sizesJob = regexp.MustCompile(`^spark\.(driver|executor)\.(cores|memory|memoryOverhead|instances)$|^spark\.dynamicAllocation\.`)
	// Only EMR has these.
	namesEMR = regexp.MustCompile(`com\.amazon(aws)?\.(ws\.)?(emr|glue)\.|SQLEmr|EMRFS`)
	// A program on the machine's disk is the platform's own.
	namesProgram = regexp.MustCompile(`^/usr/(bin|lib/jvm)/`)
)

// leewayOf returns that of a property.
func leewayOf(property dag.Entry) leeway {
	switch value := text.Of(property.Value).Known; {
	case placesJob.MatchString(property.Key):
		return mayDiffer | quietly
	case strings.HasPrefix(property.Key, "spark.databricks.delta.") && !tunesDelta.MatchString(property.Key):
		return 0
	case ofPlatform.MatchString(property.Key), ofStore.MatchString(property.Key), namesEMR.MatchString(value), namesProgram.MatchString(value):
		return mayAppear | mayVanish
	case sizesJob.MatchString(property.Key):
		return mayAppear
	}
	return 0
}

func leewayOfVariable(variable dag.Entry) leeway {
	if variable.Key == "JAVA_HOME" || sparksubmit.IsClientVariable(variable.Key) || namesProgram.MatchString(text.Of(variable.Value).Known) {
		return mayDiffer
	}
	return 0
}

var (
	namesMemory = regexp.MustCompile(`^spark\.(driver|executor)\.(pyspark\.)?memory(Overhead)?$`)
	hasUnit     = regexp.MustCompile(`(?i)[mgt]b?$`)
)

// spellProperty returns a value in one of the ways that Spark takes for the same.
func spellProperty(e dag.Entry) dag.Value {
	value, isKnown := asText(e.Value).(dag.String)
	written := strings.TrimSpace(string(value))
	switch isUsers := !strings.HasPrefix(e.Key, "spark."); {
	case !isKnown || isUsers:
	case strings.EqualFold(written, "true"), strings.EqualFold(written, "false"):
		return dag.String(strings.ToLower(written))
	case namesMemory.MatchString(e.Key) && target.Mebibytes(value) > 0 && (hasUnit.MatchString(written) || strings.HasSuffix(e.Key, "Overhead")):
		return dag.String(fmt.Sprint(target.Mebibytes(value), "m"))
	case e.Key == "spark.jars.packages":
		packages := strings.Split(strings.ReplaceAll(written, " ", ""), ",")
		return dag.String(strings.Join(slices.Sorted(slices.Values(packages)), ","))
	}
	return asText(e.Value)
}

// addIneffective adds a facet for each property that gives the job a file or a variable on another
// platform, and nothing where it stands. Such a one is copied in a migration.
func (j *job) addIneffective(fs *facets, conf dag.Dict) {
	mayHaveYARN := []string{emr.Title, dataproc.Platform().Title, sparksubmit.Platform().Title, livy.Platform().Title}
	isBatch := j.cluster.Platform == dataproc.Platform().Title && j.Cluster.PerJob
	hasYARN := slices.Contains(mayHaveYARN, j.cluster.Platform) && !isBatch
	mode := cmp.Or(conf.Get(target.DeployMode), dag.Value(dag.String("client")))
	for _, e := range conf {
		var reason string
		switch setsOnYARN := strings.HasPrefix(e.Key, "spark.yarn.appMasterEnv."); {
		case !hasYARN && (setsOnYARN || listsFilesOnYARN.MatchString(e.Key)):
			reason = "there is no YARN"
		case setsOnYARN && mode == dag.String("client"):
			reason = "the driver runs in client mode"
		case strings.Contains(e.Key, ".driverEnv."): // the lift has taken those of the job's platform
			reason = "only another platform reads it"
		default:
			continue
		}
		fs.add("property-differs", e.Key+" without effect", dag.String(reason), mayVanish|mayChange|quietly)
	}
}

var listsFilesOnYARN = regexp.MustCompile(`^spark\.yarn\.dist\.(jars|pyFiles|files|archives)$`)
