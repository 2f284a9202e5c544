package reader

import (
	"cmp"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/internal/lang/python/eval"
)

// A skipRule is the pre_execute that @task.run_if or @task.skip_if gives a task.
type skipRule struct {
	condition, message eval.Value
	skipsIf            bool       // the truth of the condition at which the task is skipped
	before             eval.Value // the task's earlier pre_execute, or None
}

func (*skipRule) Type() string { return "function" }

// decorateCondition is @task.run_if or @task.skip_if, as name says.
func (r *reader) decorateCondition(name string, a eval.Args) eval.Value {
	args := r.t.Unpack(a, 1, "condition", "skip_message")
	return &function{"task." + name, func(a eval.Args) eval.Value {
		d, ok := r.t.Unpack(a, 1, "task")[0].(*taskDecorator)
		if !ok || d.function == nil {
			r.mistyped(a.Get(0, "task"), "what @task."+name+" decorates", "a function under @task")
		}
		rule := &skipRule{args[0], cmp.Or(args[1], eval.None), name == "skip_if", cmp.Or(d.args.get("pre_execute"), eval.None)}
		r.t.Act()
		d.args = d.args.with(arguments{{Name: "pre_execute", Value: rule}})
		return d
	}}
}

// skipRule returns a function that does what the rule does.
func (ex *exporter) skipRule(rule *skipRule) dag.Value {
	const skipWhen = `(truth, condition, message, before):
    """Return a pre_execute that skips the task if the condition has that truth."""
    from airflow.exceptions import AirflowSkipException

    def pre_execute(context):
        if before:
            before(context)
        answer = condition(context)
        answer, reason = answer if isinstance(answer, tuple) else (answer, None)
        if bool(answer) == truth:
            raise AirflowSkipException(reason or message or "The task's condition skips it.")

    return pre_execute`
	args := []eval.Value{eval.Bool(rule.skipsIf), rule.condition, rule.message, rule.before}
	return ex.call(ex.function("skip_when", skipWhen, nil), eval.Args{Pos: args})
}
