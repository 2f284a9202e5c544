package emr

import (
	"slices"
	"strings"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/internal/usage"
)

// This file checks the user's code on an EMR task: its class, its hooks and its
// callbacks. A job takes the task's place, with the steps that the task had when
// the file was loaded.

func (r *reading) checkCode(t *task) {
	for _, e := range t.Attrs {
		switch {
		case e.Key == "pre_execute" || e.Key == "on_execute_callback":
			r.checkHook(t, e)
			fallthrough
		case e.Key == "post_execute" || strings.HasSuffix(e.Key, "_callback"):
			r.checkCallback(t, e)
		}
	}
	if t.Class.Name() != t.kind {
		r.checkClass(t)
	}
}

// checkClass refuses a task whose class may do other work on EMR than its arguments say.
func (r *reading) checkClass(t *task) {
	base := dag.NewClass(t.kind).ShortName()
	senses := t.kind == stepSensorClass || t.kind == clusterSensorClass
	for _, use := range usage.OfClass(r.Graph, t.Class) {
		switch {
		case changesWork(use):
			t.refuseCode(use, "its class %s may set %s when the task runs", t.Class.ShortName(), use.Name)
		case use.Kind == usage.EMR && directsEMR(use.Name):
			t.refuseCode(use, "its class %s calls %s", t.Class.ShortName(), use.Name)
		case use.Kind == usage.OwnExecute && !senses:
			t.refuseCode(use, "its class %s does not simply run the execute of %s", t.Class.ShortName(), base)
		}
	}
	if t.refusal == nil {
		t.report(dag.Warningf(t.Pos, "emr-subclass", "task %q is converted as a plain %s; what its class %s adds is lost", t.ID, base, t.Class.Name()).
			WithRemedy("If that matters, write a rule for the class."))
	}
}

// checkHook refuses a task whose hook may change it before it runs.
func (r *reading) checkHook(t *task, hook dag.Entry) {
	hasSteps := t.kind == createClass || t.kind == addClass
	for _, use := range usage.Of(r.Graph, hook.Value) {
		switch {
		case changesWork(use):
			t.refuseCode(use, "its %s may set %s", hook.Key, use.Name)
		case use.Kind == usage.Unseen && hasSteps:
			t.refuseCode(use, "its %s hands the task to %s, which is not in the DAG folder and may set its steps", hook.Key, use.Name)
		}
	}
}

// checkCallback warns of code that asks a job's operator for an argument of EMR's.
func (r *reading) checkCallback(t *task, callback dag.Entry) {
	uses := usage.Of(r.Graph, callback.Value)
	i := slices.IndexFunc(uses, func(use dag.Use) bool { return use.Kind == usage.Argument })
	if i >= 0 && t.refusal == nil {
		t.report(dag.Warningf(t.Pos, "emr-callback-lost", "the %s of task %q uses %s at %v, which the new task does not have", callback.Key, t.ID, uses[i].Name, uses[i].Pos).
			WithRemedy("If it takes that from the task, change it or remove it."))
	}
}

// changesWork reports whether a use may change an argument that says what a task
// runs. A list or a dict can be changed by whoever gets hold of it.
func changesWork(use dag.Use) bool {
	mutable := use.Name == "steps" || use.Name == "job_flow_overrides"
	return use.Kind == usage.Argument && (use.Sure || mutable)
}

// directsEMR reports whether a call starts or ends work.
func directsEMR(call string) bool {
	return slices.ContainsFunc([]string{"add_job_flow_steps", "run_job_flow", "create_job_flow", "terminate_job_flow", "cancel_steps"},
		func(method string) bool { return strings.Contains(call, method) })
}

func (t *task) refuseCode(use dag.Use, format string, args ...any) {
	d := t.about(dag.Errorf(t.Pos, "emr-steps-in-code", format, args...))
	t.refuse(d.WithRemedy("See %v. Give the task its steps as an argument, which may hold Jinja, or write a rule that converts it.", use.Pos))
}

// definition returns how the file computes one of its variables.
func (r *reading) definition(variable dag.Symbol) (dag.Use, bool) {
	uses := usage.Of(r.Graph, variable)
	i := slices.IndexFunc(uses, func(use dag.Use) bool { return use.Kind == usage.Computed })
	if i < 0 {
		return dag.Use{}, false
	}
	return uses[i], true
}
