package sparksubmit

import (
	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/internal/airflow/model"
	"github.com/dagmorph/dagmorph/internal/airflow/text"
	"github.com/dagmorph/dagmorph/internal/platform/queue"
	"github.com/dagmorph/dagmorph/internal/platform/source"
	"github.com/dagmorph/dagmorph/internal/platform/source/step"
	"github.com/dagmorph/dagmorph/templates/spark"
)

// This file reads a command line of spark-submit, whoever puts it together. Livy does too.

// Cluster returns the policy of a cluster that stands, and starts each job at once.
func Cluster(platform string, disk spark.Disk) queue.Cluster {
	return queue.Cluster{Description: spark.Cluster{PerJob: true, Disk: disk}, Platform: platform, Slots: queue.Unlimited, FreeWhenIdle: true}
}

// Options holds the option of spark-submit that each argument of an operator becomes.
type Options [][2]string

// Arguments returns the names of the arguments.
func (o Options) Arguments() (names []string) {
	for _, option := range o {
		names = append(names, option[0])
	}
	return names
}

// Words returns the options for the arguments that a task sets, and for its conf.
func (o Options) Words(t *source.Task) (words []text.Text) {
	for _, e := range Entries(t, "conf") {
		words = append(words, text.Text{Known: "--conf"}, text.Of(dag.Join(dag.String(e.Key+"="), e.Value)))
	}
	for _, option := range o {
		argument, flag := option[0], option[1]
		v := t.Attrs.Get(argument)
		if items, _ := model.Items(v); len(items) > 0 {
			t.Unsupported("Write one text, with commas between the items.", "its %s are a list, which the operator cannot hand to spark-submit", argument)
		}
		if len(t.Given(argument)) > 0 && v != dag.Int(0) {
			words = append(words, text.Text{Known: flag}, text.Of(v))
		}
	}
	return words
}

// Entries returns an argument that is a dict, with each value as Python prints it.
func Entries(t *source.Task, argument string) (entries dag.Dict) {
	v := model.Argument(t.Node, argument)
	written, isDict := v.(dag.Dict)
	if v != nil && !isDict {
		t.Unsupported("Write its keys out in the DAG file. If it comes from a Variable, give that with --var NAME=VALUE.",
			"its %s is no dict whose keys are written out", argument)
	}
	for _, e := range written {
		switch value := e.Value.(type) {
		case dag.List, dag.Dict:
			t.Unsupported("Write it as text.", "%s in its %s is no text", e.Key, argument)
		case dag.Null:
			e.Value = dag.String("None")
		case dag.Bool:
			e.Value = dag.String("False")
			if value {
				e.Value = dag.String("True")
			}
		}
		entries = append(entries, dag.Entry{Key: e.Key, Value: text.Of(e.Value).Value()})
	}
	return entries
}

// A Request is what a task asks spark-submit to run.
type Request struct {
	Words   []text.Text // after the program
	Example bool        // whether that is run-example
	// Args and ArgList follow the words, and are the application's own whatever they look like.
	Args    dag.List
	ArgList dag.Value
	Env     dag.Dict
	// Tracked says that the task waits for the job even if spark-submit does not.
	Tracked bool
}

// Job returns the job that a task asks for. It refuses the task if there is none.
func (q Request) Job(r *source.Reading, t *source.Task) (_ spark.Job, ok bool) {
	app, findings := step.Submit(q.Words, q.Example, step.Scope{Params: text.ParamsOf(r.Graph, t.Node), Definition: r.Definition})
	report(t, findings)
	if t.Refused() {
		return spark.Job{}, false
	}
	app.Args = append(app.Args, q.Args...)
	app.ArgList = q.ArgList
	app.Env = q.Env
	fit(t, app, q.Tracked)
	return spark.Job{Name: app.Conf.Get("spark.app.name"), Spark: app}, true
}

func report(t *source.Task, findings dag.Diagnostics) {
	for _, d := range findings {
		if d.Severity == dag.Error {
			t.Refuse(t.About(d))
		} else {
			t.Report(t.About(d))
		}
	}
}

// Submit lifts a task that sends a job to its cluster.
func Submit(t *source.Task, job spark.Job, waits bool) {
	t.NoteDefaults()
	op := t.Submit(job)
	op.Waits = waits
	t.Op = op
}
