package hdinsight

import (
	"strings"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/internal/platform/record"
	"github.com/dagmorph/dagmorph/internal/platform/target"
	"github.com/dagmorph/dagmorph/templates/spark"
)

// inHDFS starts a URL in HDFS.
const inHDFS = "hdfs:/"

// withoutHDFS rewrites each "hdfs:///path" of a job. Wherever HDFS is the
// default file system, that is the same place as "/path". Here the default is
// the cluster's container, and an hdfs URL without a host is an error.
func (c *converter) withoutHDFS(t target.Task, job spark.Job) spark.Job {
	if !mentionsHDFS(record.Encode(job)) {
		return job
	}
	found := false
	toPath := func(root string) func(dag.Value) dag.Value {
		// The second pair keeps a URL with a host from matching the third.
		replacer := strings.NewReplacer("hdfs:///", root, "hdfs://", "hdfs://", "hdfs:/", root)
		return func(v dag.Value) dag.Value {
			return dag.Replace(v, func(v dag.Value) dag.Value {
				text, ok := v.(dag.String)
				if !ok || !strings.Contains(string(text), inHDFS) {
					return nil
				}
				found = true
				return dag.String(replacer.Replace(string(text)))
			})
		}
	}

	// For a program's own files a mere path would mean the disk.
	toURL := toPath(c.container())
	switch {
	case job.Spark != nil:
		app := job.Spark
		app.File = toURL(app.File)
		for _, files := range []*dag.List{&app.Jars, &app.PyFiles, &app.Files, &app.Archives} {
			*files = target.Each(*files, toURL)
		}
	case job.Hadoop != nil:
		job.Hadoop.Jar = toURL(job.Hadoop.Jar)
	case job.Hive != nil:
		job.Hive.Script = toURL(job.Hive.Script)
	case job.Shell != nil:
		job.Shell.Script = toURL(job.Shell.Script)
	}
	storage := job.Storage // whose entries name the places as the source does
	job.Storage = nil
	node := job.Node(t.Node.ID)
	node.Attrs = toPath("/")(node.Attrs).(dag.Dict)
	if found {
		t.Report(dag.Warningf(t.Node.Pos, "hdinsight-hdfs",
			"task %q uses hdfs:/// paths, which now lead into the cluster's container, HDInsight's default file system", t.Node.ID).
			WithRemedy("Where a job's own code says hdfs:///path, change it to /path."))
	}
	job = spark.TaskOf(node).(spark.Job)
	job.Storage = storage
	return job
}

// mentionsHDFS reports whether a string within v holds a URL in HDFS.
func mentionsHDFS(v dag.Value) bool {
	for part := range dag.Walk(v) {
		if text, ok := part.(dag.String); ok && strings.Contains(string(text), inHDFS) {
			return true
		}
	}
	return false
}

// inContainer rewrites each "hdfs:///path" among a cluster's settings, as withoutHDFS does in a job.
func inContainer(settings dag.Dict) dag.Value {
	return dag.Replace(settings, func(v dag.Value) dag.Value {
		if text, isText := v.(dag.String); isText {
			return dag.String(strings.ReplaceAll(string(text), "hdfs:///", "/"))
		}
		return nil
	})
}

// container returns the URL of the root of a cluster's default file system.
func (c *converter) container() string {
	if c.DataLake {
		return "abfs:///"
	}
	return "wasbs:///"
}
