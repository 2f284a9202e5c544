package target

import (
	"slices"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/dag/airflow"
	"github.com/dagmorph/dagmorph/internal/airflow/catalog"
	"github.com/dagmorph/dagmorph/internal/airflow/model"
	"github.com/dagmorph/dagmorph/internal/platform/runner"
	"github.com/dagmorph/dagmorph/internal/verdict/usage"
	"github.com/dagmorph/dagmorph/templates/spark"
)

// This file writes the tasks whose steps or arguments are known only later.

// A Runner is how a platform runs [spark.Steps].
type Runner struct {
	Function    dag.Value // see [runner.Function]
	Settings    dag.Dict  // for that function
	Operators   []string  // the classes that it may use
	Connections []string
}

// WriteSteps puts the task that runs a job's Steps in the task's place.
func (t Task) WriteSteps(job spark.Job, r Runner) error {
	defaults := dag.Dict{}
	for _, operator := range r.Operators {
		name := airflow.Class(operator).ShortName()
		if arguments := Configured(t.platform.Defaults[name]); arguments != nil {
			defaults = defaults.With(name, arguments)
		}
		t.declare(usage.Provider, catalog.Provider(operator))
	}
	for _, id := range r.Connections {
		t.declare(usage.Connection, id)
	}
	queue := Dict("storage", job.Storage, "retries", job.Steps.Retries, "timeout", job.Steps.Timeout)
	for _, flag := range Dict("mapped", job.Steps.Mapped, "concurrent", job.Steps.Concurrent, "waits", job.Steps.Waits) {
		if flag.Value == dag.Bool(true) {
			queue = append(queue, flag)
		}
	}
	t.r.Forward(t.Node.ID, t.Node.ID)
	// The function takes what is rendered in either form, so no text is kept as such.
	return t.write(airflow.Class(runner.Operator), Dict("python_callable", r.Function, "op_kwargs", dag.Dict{
		{Key: "steps", Value: job.Steps.List},
		{Key: "queue", Value: queue},
		{Key: "settings", Value: r.Settings.With("defaults", defaults)},
	}))
}

// AnyApplication returns a job on the cluster of another that sets nothing of its
// own, and so has the properties and the environment that all jobs there share.
func AnyApplication(job spark.Job) spark.Job {
	return spark.Job{Cluster: job.Cluster, Spark: &spark.Application{}}
}

// Pairs returns "KEY=VALUE" for each entry of d. Unlike a mere value, that stays
// text under native rendering.
func Pairs(d dag.Dict) dag.List {
	pairs := dag.List{}
	for _, e := range d {
		pairs = append(pairs, dag.Join(dag.String(e.Key+"="), Text(e.Value)))
	}
	return pairs
}

// WithArgList returns the written arguments of a job's application, and after them
// the item that stands for its ArgList, if it has one. The operator then needs
// [Task.PreExecute]. In each of those arguments, the run replaces the keys of
// replace with their values, in order.
func WithArgList(args dag.List, job spark.Job, replace dag.Dict) dag.List {
	if job.Spark.ArgList == nil {
		return args
	}
	return append(slices.Clip(args), Dict(runner.Splice(job.Spark.ArgList), "storage", job.Storage, "replace", replace))
}

// PreExecute returns the pre_execute of the operator for a job, or nil if
// it needs none but the task's own. It ends with the platform's hooks.
func (t Task) PreExecute(job spark.Job, hooks ...dag.Value) dag.Value {
	if job.Spark != nil && job.Spark.ArgList != nil {
		hooks = slices.Insert(hooks, 0, runner.SpliceHook())
	}
	if len(hooks) == 0 {
		return nil
	}
	if own := model.Argument(t.Node, "pre_execute"); own != nil {
		hooks = slices.Insert(hooks, 0, own)
	}
	if len(hooks) == 1 {
		return hooks[0]
	}
	return airflow.Python("lambda context: [hook(context) for hook in $]", dag.List(hooks))
}

// RefuseArgList is the error for an application with an ArgList that must run as a
// command, for the given reason.
func (t Task) RefuseArgList(app *spark.Application, reason string) error {
	if app.ArgList == nil {
		return nil
	}
	return t.Refuse("takes no list of arguments that is known only later where it runs spark-submit as a command, as it must since "+reason,
		"Write the list out, or remove that cause.")
}
