// Package target holds what the built-in platforms share: writing an operator
// in a neutral task's place, object sensors, cluster names, and the commands
// that run a job on a machine.
package target

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/dag/airflow"
	"github.com/dagmorph/dagmorph/internal/airflow/text"
	"github.com/dagmorph/dagmorph/internal/verdict/usage"
	"github.com/dagmorph/dagmorph/templates/spark"
	"github.com/dagmorph/dagmorph/transform"
)

// A Platform is what a platform's tasks have in common.
type Platform struct {
	Title    string // the platform's name in messages
	Master   string // the machine that submits jobs, in messages
	Defaults spark.Defaults
}

// Bind adapts convert to a field of [spark.Platform].
func Bind[T any](p Platform, convert func(Task, T) error) func(*transform.Rewriter, dag.Node, T) error {
	return func(r *transform.Rewriter, n dag.Node, neutral T) error {
		t := Task{Node: n, platform: p, r: r}
		if err := convert(t, neutral); err != nil {
			return err
		}
		if job, isJob := any(neutral).(spark.Job); isJob {
			t.checkFit(job)
		}
		return nil
	}
}

// A Task is a neutral task on its way to a platform.
type Task struct {
	Node     dag.Node
	platform Platform
	r        *transform.Rewriter
}

// Write puts an operator in the task's place. The arguments are as for [Dict].
func (t Task) Write(operator string, args ...any) error {
	class := airflow.Class(operator)
	return t.write(class, t.keepText(class, Dict(args...)))
}

func (t Task) write(class dag.Class, attrs dag.Dict) error {
	if defaults := t.platform.Defaults[class.ShortName()]; len(defaults) > 0 {
		attrs = Merge(attrs, Configured(defaults))
	}
	t.warnOfSecrets(attrs)
	t.r.Add(dag.Node{ID: t.Node.ID, Class: class, Attrs: attrs})
	return nil
}

// WriteOwn puts the user's operator for a cluster in the task's place.
func (t Task) WriteOwn(own *spark.Operator, cluster dag.Value) error {
	t.Needs("%s gets only the cluster's name and the configured arguments; it must wait until its work is done", own.Class)
	return t.Write(own.Class, cmp.Or(own.NameArgument, "cluster_name"), cluster, Configured(own.Arguments))
}

// Provide makes value stand wherever another task uses this one's result.
func (t Task) Provide(value dag.Value) { t.r.Provide(dag.Ref{Node: t.Node.ID}, value) }

// DefineFilter gives the DAG a Jinja filter. Code is as for [airflow.Function].
func (t Task) DefineFilter(name, code string) {
	if !t.first("filter " + name) {
		return
	}
	t.r.EditHeader(func(h dag.Header) dag.Header {
		const key = "user_defined_filters"
		filter := Dict(name, airflow.Function(code))
		switch own := h.Attrs.Get(key).(type) {
		case nil, dag.Null:
			h.Attrs = h.Attrs.With(key, filter)
		case dag.Dict:
			h.Attrs = h.Attrs.With(key, Merge(own, filter))
		default:
			h.Attrs = h.Attrs.With(key, airflow.Python("dict($ or {}, **$)", own, filter))
		}
		return h
	})
}

// declare records what a function that the platform writes needs of Airflow. What
// an operator needs follows from its class and its arguments.
func (t Task) declare(kind, name string) {
	t.r.EditHeader(func(h dag.Header) dag.Header { return usage.Declare(h, kind, name) })
}

// UsesAWSHook records that the task's function makes a hook of Amazon's provider, with some arguments.
func (t Task) UsesAWSHook(arguments dag.Dict) {
	t.declare(usage.Provider, providerOf(s3))
	if arguments.Get("aws_conn_id") == nil {
		t.declare(usage.Connection, "aws_default")
	}
}

// HasParam reports whether the task or its DAG has the given parameter.
func (t Task) HasParam(name string) bool {
	params := text.ParamsOf(t.r.Source(), t.Node)
	return params.Task.Get(name) != nil || params.DAG.Get(name) != nil
}

// Usual returns each value as it is in a run that overrides no parameter.
func (t Task) Usual(values ...dag.Value) dag.List {
	return Each(values, text.ParamsOf(t.r.Source(), t.Node).Resolve)
}

// Report records a finding about the task.
func (t Task) Report(d dag.Diagnostic) { t.r.Report(d.At(t.Node)) }

// Refuse returns the error for work that the platform cannot do. The reason
// completes the sentence "Dataproc ...".
func (t Task) Refuse(reason, remedy string) error {
	return dag.Errorf(t.Node.Pos, "platform-cannot-run", "task %q cannot be converted: %s %s", t.Node.ID, t.platform.Title, reason).
		At(t.Node).WithRemedy("%s", remedy)
}

// Dropped warns that the named things, if any, have no place on the platform.
func (t Task) Dropped(kind string, names []string, remedy string) {
	if len(names) > 0 {
		t.Report(dag.Warningf(t.Node.Pos, "platform-dropped", "task %q loses %s on %s: %s",
			t.Node.ID, kind, t.platform.Title, strings.Join(names, ", ")).WithRemedy("%s", remedy))
	}
}

// Changed notes that the task works in another way, to the same effect.
func (t Task) Changed(format string, args ...any) {
	t.Report(dag.Notef(t.Node.Pos, "platform-changed", "task %q: %s", t.Node.ID, fmt.Sprintf(format, args...)))
}

// Differs warns, once for a DAG, of a way in which the platform may fail work that ran on the source.
func (t Task) Differs(difference, remedy string) {
	if t.first(difference) {
		t.Report(dag.Warningf(t.Node.Pos, "platform-differs", "task %q may fail on %s: %s", t.Node.ID, t.platform.Title, difference).WithRemedy("%s", remedy))
	}
}

// MixesHiveAndSpark notes a job, and reports whether its cluster has had jobs of both kinds by now.
func (t Task) MixesHiveAndSpark(job spark.Job) bool {
	byCluster := jobKinds.Of(t.r)
	had := byCluster[job.Cluster.ID]
	had.hive = had.hive || job.Hive != nil
	had.spark = had.spark || job.Spark != nil
	byCluster[job.Cluster.ID] = had
	return had.hive && had.spark
}

type kinds struct{ hive, spark bool }

// jobKinds holds the kinds of jobs that each cluster has had, by its id.
var jobKinds = &transform.Analysis[map[string]kinds]{Run: func(*dag.Graph) map[string]kinds { return map[string]kinds{} }}

// Needs notes what the user must set up before the DAG runs. Each such need is
// reported once for a DAG.
func (t Task) Needs(format string, args ...any) {
	if need := fmt.Sprintf(format, args...); t.first(need) {
		t.Report(SetupNote(need))
	}
}

// SetupNote returns the note that [Task.Needs] makes of a need.
func SetupNote(need string) dag.Diagnostic { return dag.Notef(dag.Pos{}, "platform-setup", "%s", need) }

// ReportOnce records a finding, unless an earlier task of the DAG has had its message.
func (t Task) ReportOnce(d dag.Diagnostic) {
	if t.first(d.Message) {
		t.Report(d)
	}
}

// said holds the topics on which a pass has reported.
var said = &transform.Analysis[map[string]bool]{Run: func(*dag.Graph) map[string]bool { return map[string]bool{} }}

// first reports whether the topic comes up for the first time in this DAG.
func (t Task) first(topic string) bool {
	topics := said.Of(t.r)
	seen := topics[topic]
	topics[topic] = true
	return !seen
}

// RefuseAllButSpark is the error for a job that is no Spark application, on a
// platform that runs nothing else.
func (t Task) RefuseAllButSpark(job spark.Job) error {
	return t.Refuse("runs only Spark applications, and this is "+KindOf(job),
		"Do that work in a Spark application or in an Airflow task of its own, or convert to dataproc or hdinsight.")
}

// KindOf names, for a message, the work of a job that is no Spark application.
func KindOf(job spark.Job) string {
	kind := "a command of Hadoop's file system"
	switch {
	case job.Hadoop != nil:
		kind = "a Hadoop jar"
	case job.Copy != nil:
		kind = "a copy of files"
	case job.Hive != nil:
		kind = "a Hive script"
	case job.Shell != nil:
		kind = "a shell command"
	}
	return kind
}
