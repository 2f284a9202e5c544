package local

import (
	"strings"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/internal/airflow/text"
	"github.com/dagmorph/dagmorph/internal/lang/shell"
	"github.com/dagmorph/dagmorph/internal/platform/target"
	"github.com/dagmorph/dagmorph/templates/spark"
)

// command returns the arguments of the BashOperator for a job that is no Spark
// application.
func command(t target.Task, job spark.Job) (dag.Dict, error) {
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
			return target.Dict("bash_command", worker.Shell(job.Shell)), nil
		}
		if path, ok := plainPath(job.Shell.Script); ok {
			// An object in a bucket has no permission to run, so a copy gets it.
			return target.Dict("bash_command", shell.Format("install %s script && exec ./script %s", path, job.Shell.Args)), nil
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
	return target.Dict("bash_command", dag.Join(dag.String(defineFS), script)), nil
}

// plainCopy returns a copy that needs no Hadoop, or nil if there is none.
func plainCopy(c *spark.Copy) dag.Dict {
	from, fromDisk := plainPath(c.From)
	to, toDisk := plainPath(c.To)
	if !fromDisk || !toDisk {
		return nil
	}
	script := `mkdir -p "$(dirname "$TO")" && cp "$FROM" "$TO"`
	if c.MayBeEmpty {
		script = `mkdir -p "$TO" && cp -R "$FROM/." "$TO"`
	} else if c.Tree {
		script = `mkdir -p "$TO" && if test -d "$FROM"; then cp -R "$FROM/." "$TO"; else cp "$FROM" "$TO"; fi`
	} else if strings.HasSuffix(target.Tail(to), "/") {
		script = `mkdir -p "$TO" && cp "$FROM" "$TO"`
	}
	if c.Move {
		script += ` && rm -r "$FROM"`
	}
	if c.MayBeEmpty {
		script = `if test -d "$FROM"; then ` + script + "; fi"
	}
	return target.Dict("bash_command", script, "env", target.Dict("FROM", target.Text(from), "TO", target.Text(to)), "append_env", true)
}

// plainPath returns the path on the worker's disk that v names, unless v names
// another place or is one of Hadoop's globs.
func plainPath(v dag.Value) (dag.Value, bool) {
	path, isURL := target.DiskPath(v)
	return path, (isURL || strings.HasPrefix(target.Head(v), "/")) && !strings.ContainsAny(text.Of(v).Known, `*?[{`)
}
