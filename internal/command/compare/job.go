package compare

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/internal/airflow/text"
	"github.com/dagmorph/dagmorph/internal/platform/queue"
	"github.com/dagmorph/dagmorph/internal/platform/source/kubernetes"
	"github.com/dagmorph/dagmorph/internal/platform/source/livy"
	"github.com/dagmorph/dagmorph/internal/platform/source/sparksubmit"
	"github.com/dagmorph/dagmorph/internal/platform/target"
	"github.com/dagmorph/dagmorph/templates/spark"
)

// A job is what a [work] on a platform has beside its task.
type job struct {
	spark.Job
	step     int // its number in the model
	cluster  queue.Cluster
	managed  *managedCluster // or nil
	limit    dag.Value       // the time after which its task or its request ends it, or nil
	waits    bool            // its task does
	settings dag.Dict        // those of Airflow's that reach the job, and not only its submission
}

// runsAnywhere reports whether a platform, by its title, is a way to submit jobs and no cloud's service.
func runsAnywhere(platform string) bool {
	return slices.Contains([]string{sparksubmit.Platform().Title, livy.Platform().Title, kubernetes.Platform().Title}, platform)
}

// isElsewhereThan reports whether two jobs run on different platforms, or may do so.
func (j *job) isElsewhereThan(other *job) bool {
	if j.cluster.Platform != other.cluster.Platform {
		return true
	}
	return runsAnywhere(j.cluster.Platform) && !dag.Equal(j.Cluster.Name, other.Cluster.Name)
}

// asHadoop returns the Hadoop program that a job is, if it is one.
func (j *job) asHadoop() *spark.Hadoop {
	if j.FS != nil {
		return &spark.Hadoop{Class: dag.String("org.apache.hadoop.fs.FsShell"), Args: j.FS}
	}
	if c := j.Copy; c != nil && c.Tree && c.Pattern == nil && !c.Move && !c.MayBeEmpty {
		return &spark.Hadoop{Class: dag.String("org.apache.hadoop.tools.DistCp"), Args: dag.List{dag.String("-overwrite"), c.From, c.To}}
	}
	return j.Hadoop
}

// programName returns the last name of its class or its file.
func (j *job) programName() string {
	var class, file dag.Value
	switch hadoop := j.asHadoop(); {
	case j.Spark != nil:
		class, file = j.Spark.Class, j.Spark.File
	case hadoop != nil:
		class, file = hadoop.Class, hadoop.Jar
	case j.Hive != nil:
		file = cmp.Or(j.Hive.Script, dag.Value(dag.String("Hive")))
	case j.Shell != nil:
		file = j.Shell.Script
		if file == nil && len(j.Shell.Args) > 0 {
			file = j.Shell.Args[0]
		}
	default:
		return "copy"
	}
	if class != nil {
		return dag.NewClass(text.Of(class).String()).ShortName()
	}
	return text.Of(dag.Redact(dag.String(text.Of(file).Base()))).String()
}

func (j *job) facets() []facet {
	var fs facets
	kind := "a copy"
	switch hadoop := j.asHadoop(); {
	case j.Spark != nil:
		kind = "Spark"
		j.addApplication(&fs)
	case hadoop != nil:
		kind = "Hadoop"
		fs.add("program-differs", "the jar", asFile(hadoop.Jar), 0)
		fs.add("program-differs", "the main class", asText(hadoop.Class), 0)
		fs.add("argument-differs", "the arguments", asTexts(hadoop.Args), 0)
		fs.addEach("the property ", hadoop.Properties)
	case j.Hive != nil:
		kind = "Hive"
		fs.add("program-differs", "the script", asFile(j.Hive.Script), 0)
		fs.add("program-differs", "the query", asText(j.Hive.Query), 0)
		fs.addEach("the variable ", j.Hive.Variables)
		fs.addEach("the property ", j.Hive.Properties)
	case j.Shell != nil:
		kind = "a command"
		fs.add("program-differs", "the script", asFile(j.Shell.Script), 0)
		fs.add("argument-differs", "the arguments", asTexts(j.Shell.Args), 0)
	default:
		fs.add("argument-differs", "the source", asText(j.Copy.From), 0)
		fs.add("argument-differs", "the destination", asText(j.Copy.To), 0)
		fs.add("argument-differs", "the pattern", asText(j.Copy.Pattern), 0)
		fs.add("argument-differs", "the way of copying", target.Dict("folder", j.Copy.Tree, "move", j.Copy.Move, "may be empty", j.Copy.MayBeEmpty), 0)
	}
	fs.add("program-differs", kindFacet, dag.String(kind), 0)
	j.addCluster(&fs)
	return fs
}

func (j *job) addApplication(fs *facets) {
	app := j.Spark
	conf := j.properties()
	j.addIneffective(fs, conf)
	listed := func(own dag.List, keys ...string) dag.List {
		files := slices.Clone(own)
		for _, key := range keys {
			if len(own) == 0 || strings.HasPrefix(key, "spark.yarn.") { // a flag replaces its property
				files = append(files, target.Split(conf.Get(key))...)
			}
			conf = conf.Without(key)
		}
		return files
	}
	main, jars := app.File, listed(app.Jars, "spark.jars", "spark.yarn.dist.jars")
	switch {
	case strings.HasPrefix(text.Of(app.Class).Known, "org.apache.spark.examples."): // each platform has them elsewhere
		main = nil
	case app.Class != nil && main != nil && app.Language != spark.Python: // it does not matter which jar holds the class
		main, jars = nil, append(jars, main)
	}
	fs.add("program-differs", "the main file", asFile(main), 0)
	fs.add("program-differs", "the main class", asText(app.Class), 0)
	fs.add("argument-differs", "the arguments", asTexts(app.Args), 0)
	fs.add("argument-differs", "the list of further arguments", app.ArgList, 0)
	fs.add("program-differs", "the jars", asFiles(jars), 0)
	fs.add("program-differs", "the Python files", asFiles(listed(app.PyFiles, "spark.submit.pyFiles", "spark.yarn.dist.pyFiles")), 0)
	fs.add("program-differs", "the files", asFiles(listed(app.Files, "spark.files", "spark.yarn.dist.files")), 0)
	fs.add("program-differs", "the archives", asFiles(listed(app.Archives, "spark.archives", "spark.yarn.dist.archives")), 0)
	fs.add("property-differs", "the proxy user", asText(app.ProxyUser), 0)
	fs.add("property-differs", "the image", asText(app.Image), mayDiffer)
	for _, e := range app.Secrets {
		fs.add("property-differs", "the credential in "+e.Key, asText(e.Value), mayChange)
	}
	fs.addEach("the property ", j.addEnvironment(fs, conf))
}

var packageName = regexp.MustCompile(`^[\w.-]+`)

// addCluster adds what the job's place may give it.
func (j *job) addCluster(fs *facets) {
	for _, e := range j.Cluster.Properties {
		settings, isDict := e.Value.(dag.Dict)
		isForJobs := e.Key == target.SparkDefaults || isReadByClients(e.Key)
		switch {
		case !isDict && isForJobs:
			fs.addAs("property-differs", "the cluster's "+e.Key, e.Key, e.Value, 0)
		case !isForJobs:
			fs.addAs("property-differs", "the cluster's "+e.Key, e.Key, e.Value, mayDiffer)
		case j.Spark == nil && e.Key != target.SparkDefaults:
			fs.addEach("the "+e.Key+" property ", settings)
		}
	}
	for _, requirement := range j.Cluster.Packages { // elsewhere a script or an image may install it
		name := strings.ToLower(packageName.FindString(requirement))
		fs.add("program-differs", "the Python package "+name, dag.String(strings.ToLower(requirement)), mayAppear|mayVanish)
	}
	var scripts dag.List
	for _, action := range j.Cluster.Bootstrap {
		scripts = append(scripts, asTexts(slices.Concat(dag.List{action.Script}, action.Args)))
	}
	fs.add("property-differs", "the cluster's start-up scripts", scripts, mayDiffer)
	if j.Cluster.Existing {
		fs.add("cluster-differs", "the cluster", asText(j.Cluster.Name), mayDiffer|quietly)
	}
}

// asText returns v as a program is given it, or nil.
func asText(v dag.Value) dag.Value {
	if v == nil {
		return nil
	}
	return text.Of(target.Text(v)).Value()
}

func asTexts(values dag.List) dag.List {
	texts := make(dag.List, 0, len(values))
	for _, v := range values {
		if v != nil {
			texts = append(texts, asText(v))
		}
	}
	return texts
}

// asFile returns a program's file with one spelling for those on a machine's disk.
func asFile(v dag.Value) dag.Value {
	switch t := text.Of(v); {
	case strings.HasPrefix(t.Known, "/"):
		return dag.Join(dag.String("file://"), v)
	case strings.HasPrefix(t.Known, "local:///"):
		return dag.Join(dag.String("file"), t.From(len("local")).Value())
	}
	return asText(v)
}

// asFiles returns files in the order of their names, which does not depend on their storage.
func asFiles(values dag.List) dag.List {
	files := target.Each(values, asFile)
	slices.SortStableFunc(files, func(a, b dag.Value) int { return cmp.Compare(text.Of(a).Base(), text.Of(b).Base()) })
	return files
}
