package spark

import (
	"cmp"
	"slices"
	"strings"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/internal/airflow/text"
)

// withoutYARNFiles moves the files that YARN hands to an application into the
// application's own lists. On YARN, spark-submit joins the two.
func withoutYARNFiles(job Job) Job {
	const file = "spark-defaults"
	app := job.Spark
	defaults, _ := job.Cluster.Properties.Get(file).(dag.Dict)
	for _, kind := range []struct {
		files          *dag.List
		onYARN, always string
	}{
		{&app.Jars, "spark.yarn.dist.jars", "spark.jars"},
		{&app.PyFiles, "spark.yarn.dist.pyFiles", "spark.submit.pyFiles"},
		{&app.Files, "spark.yarn.dist.files", "spark.files"},
		{&app.Archives, "spark.yarn.dist.archives", "spark.archives"},
	} {
		listed := cmp.Or(app.Conf.Get(kind.onYARN), defaults.Get(kind.onYARN))
		if listed == nil {
			continue
		}
		if len(*kind.files) == 0 { // a list of the job's own hides the cluster's
			*kind.files = withFiles(nil, defaults.Get(kind.always))
		}
		*kind.files = withFiles(*kind.files, listed)
		app.Conf = app.Conf.Without(kind.onYARN)
		if defaults != nil {
			defaults = defaults.Without(kind.onYARN)
			job.Cluster.Properties = job.Cluster.Properties.With(file, defaults)
		}
	}
	return job
}

// checkMaster warns of an argument with which a job may well choose YARN for its session.
func (f fitting) checkMaster(job Job) {
	if f.HDFS || job.Spark == nil {
		return
	}
	for _, value := range job.arguments(text.ParamsOf(f.rw.Source(), f.node)) {
		if slices.Contains([]string{"yarn", "yarn-client", "yarn-cluster"}, value.Known) {
			f.warn("platform-differs", "If the job makes that its session's master, have it leave the master to the platform.",
				"a job is given the argument %s, and %s has no YARN", value.Known, f.Name)
		}
	}
}

// withFiles adds to files those that they lack of a text with commas, which may be nil.
func withFiles(files dag.List, listed dag.Value) dag.List {
	if listed == nil {
		return files
	}
	files = slices.Clone(files)
	rest := text.Of(listed)
	for more := true; more; {
		var item text.Text
		item, rest, more = rest.Cut(",")
		name := strings.TrimSpace(item.Known)
		start := strings.Index(item.Known, name)
		file := item.Slice(start, start+len(name)).Value()
		if name != "" && !slices.ContainsFunc(files, func(v dag.Value) bool { return dag.Equal(v, file) }) {
			files = append(files, file)
		}
	}
	return files
}
