// Package livy is the source for the batches of Apache Livy, which hands each to spark-submit.
package livy

import (
	"cmp"
	"slices"
	"strings"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/internal/airflow/model"
	"github.com/dagmorph/dagmorph/internal/airflow/text"
	"github.com/dagmorph/dagmorph/internal/platform/queue"
	"github.com/dagmorph/dagmorph/internal/platform/source"
	"github.com/dagmorph/dagmorph/internal/platform/source/sparksubmit"
	"github.com/dagmorph/dagmorph/internal/platform/store"
	"github.com/dagmorph/dagmorph/internal/platform/target"
	"github.com/dagmorph/dagmorph/templates/spark"
)

const (
	provider = "airflow.providers.apache.livy."
	// clusterProperty holds the cluster of a job that a conversion to HDInsight has written.
	clusterProperty = "spark.hdinsight.cluster"
)

var options = sparksubmit.Options{
	{"class_name", "--class"},
	{"jars", "--jars"},
	{"py_files", "--py-files"},
	{"files", "--files"},
	{"archives", "--archives"},
	{"driver_memory", "--driver-memory"},
	{"driver_cores", "--driver-cores"},
	{"executor_memory", "--executor-memory"},
	{"executor_cores", "--executor-cores"},
	{"num_executors", "--num-executors"},
	{"queue", "--queue"},
	{"name", "--name"},
	{"proxy_user", "--proxy-user"},
}

// client returns the arguments that only say how a task talks to the server.
func client() []string {
	return []string{"livy_conn_auth_type", "livy_endpoint_prefix", "endpoint_prefix", "extra_options", "extra_headers", "retry_args", "durable"}
}

// Platform returns the source.
func Platform() *source.Platform {
	const title, connection, byDefault = "Livy", "livy_conn_id", "livy_default"
	const wait = "give the LivyOperator a polling_interval."
	return &source.Platform{
		Name: "livy", Title: title, Place: "server", Work: "job",
		Operators: []source.Operator{
			{
				Class: provider + "operators.livy.LivyOperator", Role: source.Submits, ID: connection, Default: byDefault,
				Reads: slices.Concat(options.Arguments(), client(), []string{"file", "args", "conf", "polling_interval", "deferrable"}),
				Read:  readBatch,
			},
			{Class: provider + "sensors.livy.LivySensor", Role: source.Senses, ID: connection, Default: byDefault, Read: readSensor},
		},
		Owns:     func(class string) bool { return strings.HasPrefix(class, provider) },
		Existing: sparksubmit.Cluster(title, spark.OwnDisk),
		Stores:   store.Buckets(),
		Remedies: map[string]string{
			"emr-fail-fast": "Drop fail_fast, or " + wait,
			"emr-unwatched": "A LivySensor succeeds however its job ends. To have such a failure fail the run, " + wait,
			"emr-retries":   "To retry the job, " + wait,
		},
	}
}

func readBatch(r *source.Reading, t *source.Task) {
	joinFiles(t, "jars", "spark.jars")
	joinFiles(t, "py_files", "spark.submit.pyFiles")
	joinFiles(t, "files", "spark.files")
	joinFiles(t, "archives", "spark.archives")
	q := sparksubmit.Request{Words: append(options.Words(t), text.Of(inHDFS(model.Argument(t.Node, "file")))), Tracked: true}
	q.Args, q.ArgList = r.Arguments(t, "args", t.Attrs.Get("args"))
	waits := t.Flag("deferrable") || polls(t)
	job, ok := q.Job(r, t)
	if !ok {
		return
	}
	if cluster := job.Spark.Conf.Get(clusterProperty); cluster != nil {
		job.Spark.Conf = job.Spark.Conf.Without(clusterProperty)
		r.FindCluster(t, cluster, false)
		if t.Refused() {
			return
		}
	}
	// The operator keeps its queue for YARN. Only one in default_args reaches Airflow too.
	defaults, _ := r.Header().Attrs.Get("default_args").(dag.Dict)
	if !dag.Equal(t.Attrs.Get("queue"), defaults.Get("queue")) {
		t.Omit("queue")
		if defaults.Get("queue") != nil {
			t.Lost("the queue in default_args")
		}
	}
	t.Dropped(t.Given(client()...)...)
	sparksubmit.Submit(t, job, waits)
}

// polls reports whether the operator waits for its batch.
func polls(t *source.Task) bool {
	switch interval := model.Argument(t.Node, "polling_interval").(type) {
	case nil:
	case dag.Int:
		return interval > 0
	case dag.Float:
		return interval > 0
	default:
		t.RefuseUnknown("polling_interval")
	}
	return false
}

// joinFiles turns a list of files into the text that spark-submit takes. Livy adds
// the list to those that a property names, where spark-submit would replace them.
func joinFiles(t *source.Task, argument, property string) {
	v := model.Argument(t.Node, argument)
	if v == nil {
		return
	}
	files, isWritten := model.Items(v)
	if !isWritten {
		t.Unsupported("Write a list with one text for each file. If it comes from a Variable, give that with --var NAME=VALUE.", "its %s are no list that is written out", argument)
	}
	conf, _ := t.Argument("conf").(dag.Dict)
	var parts []dag.Value
	for i, file := range slices.Concat(target.Split(conf.Get(property)), files) {
		if i > 0 {
			parts = append(parts, dag.String(","))
		}
		parts = append(parts, inHDFS(file))
	}
	t.Attrs = t.Attrs.With(argument, dag.Join(parts...))
}

// inHDFS returns a path without a scheme as Livy takes it: in the cluster's own file system.
func inHDFS(file dag.Value) dag.Value {
	if strings.HasPrefix(text.Of(file).Known, "/") {
		return dag.Join(dag.String("hdfs://"), file)
	}
	return cmp.Or(file, dag.Value(dag.String("")))
}

// readSensor reads a LivySensor, which succeeds however its batch ends.
func readSensor(r *source.Reading, t *source.Task) {
	t.CheckSensor()
	id := source.StepID{Argument: "batch_id", Value: model.Argument(t.Node, "batch_id"), Remedy: "Give it the output of the LivyOperator."}
	switch submitter, ref := r.Submitter(t, id); {
	case submitter == nil:
	case len(ref.Path) > 0:
		t.Refuse(id.Wrong(t, id.Remedy, "is only a part of the id that %q returns", submitter.ID))
	default:
		t.Dropped(t.Given(client()...)...)
		t.Op = queue.AwaitStep{Cluster: t.Cluster.Cluster, Submitter: submitter.ID, Failed: queue.Succeed, Cancelled: queue.Succeed, Limit: t.TimeLimit()}
	}
}
