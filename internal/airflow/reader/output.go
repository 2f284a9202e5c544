package reader

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/internal/lang/python/eval"
)

// An output is an XComArg: a result of a task, or something derived from several.
type output struct {
	r    *reader
	task *task  // nil if it is derived
	key  string // "" for the return value

	// A derived output is source.method(args).
	source *output
	method string
	args   eval.Args
}

func (r *reader) newOutput(a eval.Args) eval.Value {
	args := r.t.Unpack(a, 1, "operator", "key")
	o := &output{r: r, task: r.taskOf(args[0])}
	if args[1] != nil {
		return o.Index(r.t, args[1])
	}
	return o
}

func (*output) Type() string { return "XComArg" }

func (o *output) Describe() string { return fmt.Sprintf("the output of task %q", o.ends(true)[0].id) }

func (o *output) ends(bool) []*task {
	if o.task != nil {
		return []*task{o.task}
	}
	defer o.r.t.Descend()()
	tasks := o.source.ends(true)
	for _, arg := range o.args.Pos {
		if other, ok := arg.(*output); ok {
			tasks = append(tasks, other.ends(true)...)
		}
	}
	o.r.t.Spend(len(tasks))
	return tasks
}

func (o *output) notice(node, bool) {}

func (o *output) relate(others []node, upstream bool, by *label) {
	for _, t := range o.ends(true) {
		t.relate(others, upstream, by)
	}
}

func (o *output) Binary(_ *eval.Thread, op string, other eval.Value, reflected bool) eval.Value {
	return o.r.shift(o, op, other, reflected)
}

func (o *output) Index(t *eval.Thread, key eval.Value) eval.Value {
	if o.task == nil {
		t.Raise("TypeError", "the result of %s() is not subscriptable", o.method)
	}
	keyed := &output{r: o.r, task: o.task, key: t.String(key, "the key of an output")}
	if keyed.key == "return_value" {
		keyed.key = ""
	}
	return keyed
}

// Text returns the template that Airflow makes of an output. Unlike the output, it implies no edge.
func (o *output) Text(t *eval.Thread) eval.Value {
	if o.task == nil {
		t.Unsupported("the text of the result of %s()", o.method)
	}
	arguments := []string{"task_ids='" + o.task.id + "'"}
	if w := o.task.workflow; w != nil {
		arguments = append(arguments, "dag_id='"+w.id+"'")
	}
	arguments = append(arguments, "key='"+cmp.Or(o.key, "return_value")+"'")
	return eval.Str("{{ task_instance.xcom_pull(" + strings.Join(arguments, ", ") + ") }}")
}

func (o *output) Enter(t *eval.Thread) eval.Value { return o.r.enterSetup(o.r.taskOf(o)) }
func (o *output) Exit(*eval.Thread)               { o.r.exitSetup() }

func (o *output) Attr(_ *eval.Thread, name string) eval.Value {
	switch {
	case name == "operator" && o.task != nil:
		return o.task.value()
	case name == "key" && o.task != nil:
		return eval.Str(cmp.Or(o.key, "return_value"))
	case name == "map" || name == "zip" || name == "concat":
		return method(o, name, func(a eval.Args) eval.Value { return &output{r: o.r, source: o, method: name, args: a} })
	case name == "__str__":
		return method(o, name, func(eval.Args) eval.Value { return o.Text(o.r.t) })
	case name == "roots" || name == "leaves":
		return o.r.listOf(o.ends(true))
	}
	return cmp.Or(o.r.edgeMethod(o, name), o.r.roleMethod(o, o.ends(true), name))
}

func (o *output) SetAttr(t *eval.Thread, name string, v eval.Value) {
	if name == "is_setup" || name == "is_teardown" || name == "on_failure_fail_dagrun" {
		o.r.taskOf(o).SetAttr(t, name, v)
		return
	}
	o.r.report(o.r.taskOf(o).finding(dag.Warningf(o.r.here(), "attribute-dropped", "%s is set on a task's output, where it has no effect", name).
		WithRemedy("Set it on the output's .operator, or give it to .override().")))
}

// producers appends the tasks whose outputs v holds.
func (r *reader) producers(tasks []*task, v eval.Value) []*task {
	r.t.Spend(1)
	switch v := v.(type) {
	case *output:
		return append(tasks, v.ends(true)...)
	case *expanded:
		return r.producers(tasks, v.over)
	case *groupArgument:
		return append(tasks, v.group.producers...)
	case *eval.List, *eval.Tuple, *eval.Dict:
		if r.t.IsLargeData(v) {
			break
		}
		defer r.t.Descend()()
		for inner := range eval.Contents(v) {
			tasks = r.producers(tasks, inner)
		}
	}
	return tasks
}
