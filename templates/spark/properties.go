package spark

import (
	"regexp"
	"slices"
	"strings"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/internal/airflow/model"
	"github.com/dagmorph/dagmorph/internal/airflow/text"
	"github.com/dagmorph/dagmorph/internal/lang/prefilter"
	"github.com/dagmorph/dagmorph/internal/platform/store"
	"github.com/dagmorph/dagmorph/transform"
)

// This file fits the settings of a cluster or a job to another platform, wherever they
// stand. For steps that only the run tells, properties.py of package runner does the same.

var (
	classOfEMR = prefilter.MustCompile(`^(com\.amazon(aws)?\.(ws\.)?(emr|glue)\.|org\.apache\.\S*\.(SQLEmr|EMRFS))`)
	fileOfEMR  = prefilter.MustCompile(`(?:^|[,:=\s])(?:/docker|//)?(/usr/(?:share/aws|lib/(?:hudi|hadoop-lzo|spark/(?:external|connector)))/[^,:\s]*|/usr/lib/hadoop/(?:lib/)?(?:hadoop-aws|aws-)[^,:\s]*)`)
	// The keys that describe a machine to YARN, or choose among machines by EMR's labels.
	describesMachine = prefilter.MustCompile(`node-labels|node-label-expression|nodeLabelExpression|^yarn\.nodemanager\.resource\.(memory-mb|cpu-vcores)$|^yarn\.scheduler\.maximum-allocation-`)
	namesFolder      = prefilter.MustCompile(`[.-]dirs?$`)
	diskOfEMR        = regexp.MustCompile(`^(file://)?/mnt\d*/`)
)

const (
	s3FileIO     = "org.apache.iceberg.aws.s3.S3FileIO"
	hadoopFileIO = "org.apache.iceberg.hadoop.HadoopFileIO"
)

// A fitting adapts the settings of one task.
type fitting struct {
	*lowering
	rw   *transform.Rewriter
	node dag.Node
}

func (f fitting) cluster(c Cluster) Cluster {
	if !f.Bootstrap {
		for _, action := range c.Bootstrap {
			f.warn("emr-not-carried", "Build what it installs into the image in which the jobs run, or give it to them with --py-files, --archives or --jars.",
				"%s has nothing in place of the bootstrap action %s", f.Name, text.Of(action.Script))
		}
	}
	if !f.Packages && len(c.Packages) > 0 {
		f.warn("source-not-carried", "Install them where the jobs run, or ship them with --archives.",
			"%s does not install the cluster's Python packages: %s", f.Name, strings.Join(c.Packages, ", "))
	}
	var files dag.Dict
	for _, file := range c.Properties {
		if settings, isDict := file.Value.(dag.Dict); isDict {
			settings = f.settings(settings)
			if len(settings) == 0 {
				continue
			}
			file.Value = settings
		}
		files = append(files, file)
	}
	c.Properties, c.Env = files, f.programs(c.Env)
	return c
}

func (f fitting) job(job Job) Job {
	if f.Create == nil {
		job.Cluster = f.inherited(job.Cluster)
	}
	job.Cluster = f.cluster(job.Cluster)
	switch {
	case job.Spark != nil:
		job.Spark.Conf, job.Spark.Env = f.settings(job.Spark.Conf), f.programs(job.Spark.Env)
		if !f.HDFS { // nor is there YARN
			job = withoutYARNFiles(job)
		}
	case job.Hive != nil:
		job.Hive.Properties = f.settings(job.Hive.Properties)
	}
	for _, file := range job.files() {
		f.checkLibraries(f.known(file))
	}
	f.checkArguments(job)
	f.checkMaster(job)
	if model.IsFromFile(f.node) {
		job.keepFinalNewlines()
	}
	return job
}

func (f fitting) known(v dag.Value) string {
	if known, isText := v.(dag.String); isText {
		return string(known)
	}
	return text.ParamsOf(f.rw.Source(), f.node).Text(v).Known
}

func (f fitting) settings(all dag.Dict) (kept dag.Dict) {
	for _, e := range f.programs(all) {
		known := f.known(e.Value)
		f.checkEMRFS(e.Key, known, all)
		f.checkSearchPath(e.Key, known)
		if f.describesSource(e.Key, known) {
			continue
		}
		e.Value = f.withoutEMR(e, all)
		if e.Value != nil {
			kept = append(kept, e)
		}
	}
	return kept
}

// describesSource reports whether a setting is true only of the source's machines. Of a
// place in their HDFS that may hold data it warns, and keeps it.
func (f fitting) describesSource(key, value string) bool {
	inHDFS := strings.HasPrefix(strings.ToLower(value), "hdfs:")
	isLog := key == "spark.eventLog.dir" || key == "spark.history.fs.logDirectory"
	switch {
	case describesMachine.MatchString(key), namesFolder.MatchString(key) && diskOfEMR.MatchString(value), isLog && inHDFS:
		reportOnce(f.rw, dag.Notef(f.node.Pos, "platform-changed", "%s is left out, since it describes the source's machines and %s has its own", key, f.Name))
		return true
	case inHDFS && !f.HDFS && !f.storage.configured(text.Of(dag.String(value))):
		f.warn("cluster-path", "Name a place in object storage, or map the folder under storage in the configuration.",
			"%s names a place in the cluster's HDFS, which %s lacks", key, f.Name)
	}
	return false
}

// withoutEMR returns the value of a setting where EMR's own software is missing, or nil if it has none.
func (f fitting) withoutEMR(e dag.Entry, all dag.Dict) dag.Value {
	if f.Traits.EMRRuntime {
		return e.Value
	}
	value := strings.TrimSpace(f.known(e.Value))
	f.checkLibraries(value)
	f.checkGlueSync(value)
	items := strings.Split(value, ",")
	isOfEMR := func(item string) bool { return classOfEMR.MatchString(strings.TrimSpace(item)) }
	switch {
	case strings.Contains(value, "AWSGlueDataCatalog"):
		f.warn("emr-not-carried", "Move the tables to a metastore that the platform reaches, and name that under spark_conf in the configuration. Until then the jobs do not see them.",
			"the jobs lose the Glue Data Catalog as their metastore on %s", f.Name)
		return nil
	case strings.HasSuffix(value, ".GlueCatalog"), strings.HasPrefix(e.Key, "spark.sql.catalog.") && strings.HasSuffix(e.Key, ".type") && strings.EqualFold(value, "glue"):
		// Without the setting, the jobs would take another catalog in silence.
		f.warn("emr-not-carried", "Register the tables in a catalog that the platform has, or give the jobs Iceberg's runtime, its AWS bundle and AWS credentials.",
			"%s keeps Iceberg's tables in the Glue Data Catalog, for which %s has neither the jars nor the rights", e.Key, f.Name)
	case value == s3FileIO && !f.staysOnS3(all.Get(strings.TrimSuffix(e.Key, "io-impl")+"warehouse")):
		f.warn("emr-not-carried", "A copied Iceberg table still names its files on S3: rewrite its paths, or write it anew.",
			"%s becomes HadoopFileIO, since S3FileIO cannot reach the new storage", e.Key)
		return dag.String(hadoopFileIO)
	case slices.ContainsFunc(items, isOfEMR):
		f.warn("emr-not-carried", "The platform's default takes its place. If the jobs need another class, set that under spark_conf in the configuration.",
			"%s loses a class that only EMR has", e.Key)
		others := strings.Join(slices.DeleteFunc(items, isOfEMR), ",")
		if others == "" || strings.Contains(others, text.Hole) {
			return nil
		}
		return dag.String(others)
	}
	return e.Value
}

// staysOnS3 reports whether a mapped location is on S3. Without one, it tells where buckets go by default.
func (f fitting) staysOnS3(location dag.Value) bool {
	if location == nil {
		return f.storage.stays(store.S3, "")
	}
	in, _ := store.Of(f.known(location))
	return in == store.S3
}

// checkLibraries warns of each library in a text that only EMR's machines have on their disk.
func (f fitting) checkLibraries(known string) {
	if f.Traits.EMRRuntime {
		return
	}
	for _, match := range fileOfEMR.FindAllStringSubmatch(known, -1) {
		if path := match[1]; !f.storage.configured(text.Of(dag.String(path))) {
			f.warn("emr-not-carried", "Put a build for the new version of Spark into storage, and map its folder there under storage in the configuration.",
				"%s comes with EMR, and is not there on %s", strings.ReplaceAll(path, text.Hole, "…"), f.Name)
		}
	}
}

// checkArguments warns of what needs EMR among the words that a job hands to its program.
func (f fitting) checkArguments(job Job) {
	words := job.FS
	switch {
	case job.Spark != nil:
		words = job.Spark.Args
	case job.Hadoop != nil:
		words = job.Hadoop.Args
		for _, e := range job.Hadoop.Properties {
			f.checkEMRFS(e.Key, f.known(e.Value), job.Hadoop.Properties)
		}
	}
	for _, word := range words {
		known := f.known(word)
		f.checkGlueSync(known)
		if key, value, isSetting := strings.Cut(strings.TrimPrefix(known, "-D"), "="); isSetting {
			f.checkEMRFS(key, value, nil)
		}
	}
}

func (f fitting) checkGlueSync(known string) {
	if !f.Traits.EMRRuntime && strings.Contains(known, "AwsGlueCatalogSyncTool") {
		f.warn("emr-not-carried", "Have Hudi sync to a metastore that the platform reaches, as with HiveSyncTool, or give the jobs Hudi's AWS bundle and AWS credentials.",
			"AwsGlueCatalogSyncTool enters Hudi's tables in the Glue Data Catalog, for which %s has neither the jars nor the rights", f.Name)
	}
}

func (f fitting) warn(code, remedy, format string, args ...any) {
	reportOnce(f.rw, dag.Warningf(f.node.Pos, code, format, args...).WithRemedy("%s", remedy))
}
