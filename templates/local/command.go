package local

import (
	"strings"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/internal/airflow/text"
	"github.com/dagmorph/dagmorph/internal/shell"
	"github.com/dagmorph/dagmorph/internal/target"
	"github.com/dagmorph/dagmorph/templates/spark"
)

// command returns the shell command for a job that is no Spark application.
func command(t target.Task, job spark.Job) (dag.Value, error) {
	// Spark brings Hadoop's file system shell, though neither a command for it nor
	// the core-site.xml without which it stops. BashOperator's folder is temporary.
	worker := target.Host{FS: "fs", MakeFolder: target.Mkdir}
	const defineFS = `echo '<configuration/>' >core-site.xml
export HADOOP_CONF_DIR="${HADOOP_CONF_DIR:-$PWD}"
fs() { spark-class org.apache.hadoop.fs.FsShell "$@"; }
`
	var script dag.Value
	switch {
	case job.Hadoop != nil:
		return nil, t.Refuse("has no MapReduce to run a Hadoop jar",
			"If the jar is a Spark application, run it with spark-submit; otherwise convert to dataproc or hdinsight.")
	case job.Hive != nil:
		return nil, t.Refuse("has no Hive", "Run the script from a Spark application, or convert to dataproc or hdinsight.")
	case job.Shell != nil:
		t.Report(dag.Warningf(t.Node.Pos, "local-command", "task %q was written for a cluster's machine and now runs on Airflow's worker", t.Node.ID).
			WithRemedy("Check that the paths it changes or deletes are safe to touch there."))
		if job.Shell.Script == nil {
			return worker.Shell(job.Shell), nil
		}
		if path, ok := plainPath(job.Shell.Script); ok {
			// An object in a bucket has no permission to run, so a copy gets it.
			return shell.Format("install %s script && exec ./script %s", path, job.Shell.Args), nil
		}
		script = worker.Shell(job.Shell)
	case job.Copy != nil:
		var err error
		if script, err = worker.Copy(t, job.Copy); err != nil {
			return nil, err
		}
		if plain := plainCopy(job.Copy); plain != nil {
			return plain, nil
		}
	default:
		script = worker.FileSystem(job.FS)
	}
	return dag.Join(dag.String(defineFS), script), nil
}

// plainCopy returns a copy that needs no Hadoop, or nil if there is none.
func plainCopy(c *spark.Copy) dag.Value {
	from, fromDisk := plainPath(c.From)
	to, toDisk := plainPath(c.To)
	if !fromDisk || !toDisk {
		return nil
	}
	var remove dag.Value
	if c.Move {
		remove = shell.Format("rm -r %s", from)
	}
	if c.Tree {
		contents := dag.Join(target.AsFolder(from), dag.String("."))
		return shell.All(target.Mkdir(to), shell.Format("if test -d %s; then cp -R %s %s; else cp %s %s; fi", from, contents, to, from, to), remove)
	}
	if !strings.HasSuffix(target.Tail(to), "/") {
		return shell.All(shell.Format(`mkdir -p "$(dirname %s)" && cp %s %s`, to, from, to), remove)
	}
	return shell.All(target.Mkdir(to), shell.Format("cp %s %s", from, to), remove)
}

// plainPath returns the path on the worker's disk that v names, unless v names
// another place or is one of Hadoop's globs.
func plainPath(v dag.Value) (dag.Value, bool) {
	path, isURL := target.DiskPath(v)
	return path, (isURL || strings.HasPrefix(target.Head(v), "/")) && !strings.ContainsAny(text.Of(v).Known, `*?[{`)
}
