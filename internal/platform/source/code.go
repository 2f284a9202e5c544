package source

import (
	"slices"
	"strings"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/internal/airflow/catalog"
	"github.com/dagmorph/dagmorph/internal/verdict/usage"
)

// This file checks the user's code on a platform's task: its class, its hooks and its
// callbacks. A job takes the task's place, with the steps that the task had when
// the file was loaded.

func (r *Reading) checkCode(t *Task) {
	for _, e := range t.Attrs {
		if usage.RunsBefore(e.Key) {
			r.checkHook(t, e)
		}
	}
	for _, e := range t.Attrs {
		if usage.IsHook(e.Key) {
			r.checkCallback(t, e)
		}
	}
	if t.Class.Name() != t.operator.Class {
		r.checkClass(t)
	}
}

// checkClass refuses a task whose class may do other work than its arguments say.
func (r *Reading) checkClass(t *Task) {
	base := dag.NewClass(t.operator.Class).ShortName()
	for _, use := range usage.OfClass(r.Graph, t.Class) {
		switch {
		case changesWork(use), use.Kind == usage.Touch && t.hasWork() && t.isChangedBy(use):
			t.refuseCode(use, "its class %s may set %s when the task runs", t.Class.ShortName(), use.Name)
		case use.Kind == usage.EMR && directsEMR(use.Name):
			t.refuseCode(use, "its class %s calls %s", t.Class.ShortName(), use.Name)
		case use.Kind == usage.OwnExecute && !t.is(Senses):
			t.refuseCode(use, "its class %s does not simply run the execute of %s", t.Class.ShortName(), base)
		}
	}
	if !t.Refused() {
		t.Report(dag.Warningf(t.Pos, "emr-subclass", "task %q is converted as a plain %s; what its class %s adds is lost", t.ID, base, t.Class.Name()).
			WithRemedy("If that matters, write a rule for the class."))
	}
}

// checkHook refuses a task whose hook may change it before it runs.
func (r *Reading) checkHook(t *Task, hook dag.Entry) {
	for _, use := range usage.Of(r.Graph, hook.Value) {
		switch {
		case changesWork(use):
			t.refuseCode(use, "its %s may set %s", hook.Key, use.Name)
		case use.Kind == usage.Unseen && t.hasWork():
			t.refuseCode(use, "its %s hands the task to %s, which is not in the DAG folder and may set its steps", hook.Key, use.Name)
		}
	}
	for _, use := range usage.OfHook(r.Graph, hook.Value) {
		if t.isChangedBy(use) {
			t.refuseCode(use, "its %s may set %s", hook.Key, use.Name)
		}
	}
}

// hasWork reports whether the task's arguments say what a platform is to run.
func (t *Task) hasWork() bool { return t.is(Creates) || t.is(Submits) }

// isChangedBy reports whether a touch may change an argument of the task's own.
func (t *Task) isChangedBy(touch dag.Use) bool {
	isDropped := onlyReachesAWS(touch.Name) || slices.Contains(t.operator.Drops, touch.Name)
	return touch.Sure && (touch.Name == usage.AnyAttribute || t.takes(touch.Name) && !isDropped)
}

// checkCallback warns of code that asks a job's operator for what only the old one had.
func (r *Reading) checkCallback(t *Task, callback dag.Entry) {
	uses := slices.Concat(usage.Of(r.Graph, callback.Value), usage.OfHook(r.Graph, callback.Value))
	i := slices.IndexFunc(uses, func(use dag.Use) bool {
		if use.Kind != usage.Touch {
			return use.Kind == usage.Argument
		}
		return t.takes(use.Name) || !use.Sure && !usage.IsHookState(r.Graph, t.Node, use.Name)
	})
	if i >= 0 && !t.Refused() {
		t.Report(dag.Warningf(t.Pos, "emr-callback-lost", "the %s of task %q uses %s at %v, which the new task does not have", callback.Key, t.ID, uses[i].Name, uses[i].Pos).
			WithRemedy("If it takes that from the task, change it or remove it."))
	}
}

// takes reports whether the task's operator has an argument of its own by that name.
func (t *Task) takes(name string) bool {
	operator, _ := catalog.Lookup(t.operator.Class)
	_, ok := operator.Arg(strings.TrimPrefix(name, "_")) // as some operators keep it
	return (ok || name == "spark_params") && !usage.EveryOperatorHas(name)
}

// onlyReachesAWS reports whether an argument says how to reach AWS, and nothing of the work.
func onlyReachesAWS(argument string) bool {
	return slices.Contains([]string{"aws_conn_id", "region_name", "verify", "botocore_config", "execution_role_arn"}, argument)
}

// changesWork reports whether a use may change an argument that says what a task
// runs. A list or a dict can be changed by whoever gets hold of it.
func changesWork(use dag.Use) bool {
	mutable := slices.Contains([]string{"steps", "job_flow_overrides", "job_driver", "configuration_overrides"}, use.Name)
	return use.Kind == usage.Argument && (use.Sure || mutable)
}

// directsEMR reports whether a call starts or ends work.
func directsEMR(call string) bool {
	return slices.ContainsFunc([]string{"add_job_flow_steps", "run_job_flow", "create_job_flow", "terminate_job_flow", "cancel_steps"},
		func(method string) bool { return strings.Contains(call, method) })
}

func (t *Task) refuseCode(use dag.Use, format string, args ...any) {
	d := t.About(dag.Errorf(t.Pos, "emr-steps-in-code", format, args...))
	t.Refuse(d.WithRemedy("See %v. Give the task its steps as an argument, which may hold Jinja, or write a rule that converts it.", use.Pos))
}

// Definition returns how the file computes one of its variables.
func (r *Reading) Definition(variable dag.Symbol) (dag.Use, bool) {
	uses := usage.Of(r.Graph, variable)
	i := slices.IndexFunc(uses, func(use dag.Use) bool { return use.Kind == usage.Computed })
	if i < 0 {
		return dag.Use{}, false
	}
	return uses[i], true
}
