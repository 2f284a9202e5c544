package reader

import (
	"slices"
	"strings"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/internal/airflow/catalog"
	"github.com/dagmorph/dagmorph/internal/airflow/model"
	"github.com/dagmorph/dagmorph/internal/lang/python/eval"
)

// A taskDecorator is @task or a variant or, once it has a function, what it makes of that.
type taskDecorator struct {
	r        *reader
	name     string // such as "task.bash"
	args     arguments
	function eval.Value
	role     dag.Role
	fixed    arguments // what partial() was given
}

func (*taskDecorator) Type() string { return "task decorator" }

func (d *taskDecorator) Describe() string {
	if d.function != nil {
		return "the task function " + eval.Describe(d.function)
	}
	return "@" + d.name
}

func (d *taskDecorator) Call(t *eval.Thread, a eval.Args) eval.Value {
	if d.function != nil {
		return d.make(a.Pos, a.Named, nil)
	}
	next := *d
	next.args = d.args.with(d.r.keywords("@"+d.name, a, "python_callable", "multiple_outputs"))
	next.function = next.args.take("python_callable")
	return &next
}

func (d *taskDecorator) Attr(t *eval.Thread, name string) eval.Value {
	r, next := d.r, *d
	if d.function == nil && d.name == "task" && (name == "run_if" || name == "skip_if") {
		return &function{"task." + name, func(a eval.Args) eval.Value { return r.decorateCondition(name, a) }}
	}
	if d.function == nil {
		next.name += "." + name
		if _, ok := catalog.Decorated(next.name); !ok {
			t.Unsupported("the decorator @%s", next.name)
		}
		return &next
	}
	switch name {
	case "function", "__wrapped__":
		return d.function
	case "__name__", "__doc__":
		return t.Attr(d.function, name)
	case "override":
		return method(d, name, func(a eval.Args) eval.Value {
			next := next
			next.args = d.args.with(r.keywords(name, a))
			return &next
		})
	case "partial":
		return method(d, name, func(a eval.Args) eval.Value {
			next := next
			next.fixed = d.fixed.with(r.keywords(name, a))
			return &next
		})
	case "expand":
		return method(d, name, func(a eval.Args) eval.Value { return d.make(nil, r.expansion(name, a), nil) })
	case "expand_kwargs":
		return method(d, name, func(a eval.Args) eval.Value { return d.make(nil, nil, r.expansion(name, a)) })
	}
	return nil
}

// SetAttr sets what would be an argument on a task, and is nothing on its function.
func (d *taskDecorator) SetAttr(t *eval.Thread, name string, _ eval.Value) {
	if d.function == nil || !isGeneral(d.r, name) {
		t.Unsupported("setting %s on %s", name, d.Describe())
	}
	d.r.report(dag.Warningf(d.r.here(), "attribute-dropped", "%s is set on %s, where it has no effect", name, d.Describe()).
		WithRemedy("Give it to the decorator, or to .override()."))
}

// make makes a task that calls the function with the given arguments, and returns its output.
func (d *taskDecorator) make(positional []eval.Value, named, more arguments) eval.Value {
	r := d.r
	operator, _ := catalog.Decorated(d.name)
	t := r.newTask(r.catalogued(operator.Name))
	t.isMapped = more != nil || slices.ContainsFunc(named, isExpanded)
	args := d.args.with(more)
	if args.get("task_id") == nil {
		args.set("task_id", r.nameOf(d.function))
	}
	args.set("python_callable", d.function)
	args.set("op_args", r.t.NewList(slices.Clone(positional)))
	args.set("op_kwargs", r.dictOf(d.fixed.with(named)))
	if d.role.Has(dag.Teardown) {
		args.set("trigger_rule", eval.Str(dag.AllDoneSetupSuccess.String()))
	}
	t.role |= d.role
	if fails := args.take("on_failure_fail_dagrun"); fails != nil {
		t.setRole(dag.FailsRun, r.t.Truth(fails, "on_failure_fail_dagrun"))
	}
	t.init(args)
	t.followOutputs()
	return &output{r: r, task: t}
}

// nameOf returns the __name__ of a function. The decorators of well-known
// libraries keep that of the function which they wrap.
func (r *reader) nameOf(f eval.Value) eval.Value {
	if u, ok := f.(*eval.Unknown); ok && u.Kind == eval.Called && len(u.Operands) == 2 && foreignModule(u) == "" {
		if _, wraps := u.Operands[1].(*eval.Function); wraps {
			f = u.Operands[1]
		}
	}
	return r.t.Attr(f, "__name__")
}

// decorateRole is @setup or @teardown.
func (r *reader) decorateRole(role dag.Role, a eval.Args) eval.Value {
	args := r.keywords("the decorator", a, "func")
	f := args.take("func")
	if r.flag(args.take("on_failure_fail_dagrun"), "on_failure_fail_dagrun", false) {
		role |= dag.FailsRun
	}
	if f == nil {
		return &function{"airflow.sdk.teardown", func(a eval.Args) eval.Value { return r.decorateRole(role, a) }}
	}
	next := taskDecorator{r: r, name: "task", function: f}
	if d, ok := f.(*taskDecorator); ok {
		next = *d
	}
	next.role |= role
	return &next
}

// decorateWorkflow is @dag.
func (r *reader) decorateWorkflow(a eval.Args) eval.Value {
	args := r.keywords("@dag", a, "dag_id", "description", "schedule")
	decorate := func(a eval.Args) eval.Value {
		f, ok := r.t.Unpack(a, 1, "function")[0].(*eval.Function)
		if !ok {
			r.mistyped(a.Get(0, "function"), "what @dag decorates", "a function")
		}
		pos := r.t.Pos()
		return &function{f.Name, func(a eval.Args) eval.Value { return r.runWorkflow(f, pos, args, a) }}
	}
	if f, bare := args.get("dag_id").(*eval.Function); bare {
		args.take("dag_id")
		return decorate(eval.Args{Pos: []eval.Value{f}})
	}
	return &function{"airflow.sdk.dag", decorate}
}

// runWorkflow calls a @dag function. Each of its parameters becomes one of the DAG's.
func (r *reader) runWorkflow(f *eval.Function, pos eval.Pos, args arguments, a eval.Args) eval.Value {
	t := r.t
	values := t.Bind(f, a)
	args = slices.Clone(args)
	if id := args.get("dag_id"); id == nil || id == eval.Str("") || id == eval.None {
		args.set("dag_id", t.Attr(f, "__name__"))
	}
	if doc := t.Attr(f, "__doc__"); doc != eval.None && !r.flag(args.get("doc_md"), "doc_md", false) {
		args.set("doc_md", doc)
	}
	t.MoveTo(pos)
	w := &workflow{r: r}
	w.init(eval.Args{Named: args})
	w.Enter(t)
	defer w.Exit(t)
	var params arguments
	for i, p := range f.Params {
		params.set(p.Name, w.param(p.Name, values[i]))
	}
	t.Call(f, eval.Args{Named: params})
	return w
}

// A groupDecorator is what @task_group makes of a function.
type groupDecorator struct {
	r           *reader
	function    eval.Value
	args, fixed arguments
}

func (r *reader) decorateGroup(a eval.Args) eval.Value {
	args := r.keywords("@task_group", a, "group_id")
	if f, bare := args.get("group_id").(*eval.Function); bare {
		args.take("group_id")
		return &groupDecorator{r: r, function: f, args: args}
	}
	return &function{"airflow.sdk.task_group", func(a eval.Args) eval.Value {
		return &groupDecorator{r: r, function: r.t.Unpack(a, 1, "function")[0], args: args}
	}}
}

func (*groupDecorator) Type() string       { return "task_group decorator" }
func (d *groupDecorator) Describe() string { return "the group function " + eval.Describe(d.function) }

func (d *groupDecorator) Call(_ *eval.Thread, a eval.Args) eval.Value { return d.run(d.newGroup(), a) }

func (d *groupDecorator) newGroup() *group {
	r := d.r
	args := d.args.with(arguments{{Name: "add_suffix_on_collision", Value: eval.Bool(true)}})
	if id := args.get("group_id"); id == nil || id == eval.None {
		args.set("group_id", r.nameOf(d.function))
	}
	if doc, ok := r.t.Attr(d.function, "__doc__").(eval.Str); ok && args.get("tooltip") == nil {
		args.set("tooltip", doc)
	}
	g := &group{r: r}
	g.init(args)
	return g
}

func (d *groupDecorator) run(g *group, a eval.Args) eval.Value {
	t := d.r.t
	g.Enter(t)
	defer g.Exit(t)
	result := t.Call(d.function, a)
	d.r.linkAll(g.producers, g.ends(false))
	if result != eval.None {
		return result
	}
	return g
}

// A groupArgument is a parameter of a mapped group.
type groupArgument struct {
	group *group
	name  string
}

func (*groupArgument) Type() string       { return "MappedArgument" }
func (a *groupArgument) Describe() string { return "the mapped argument " + a.name }

func (d *groupDecorator) Attr(t *eval.Thread, name string) eval.Value {
	r := d.r
	switch name {
	case "function":
		return d.function
	case "override":
		return method(d, name, func(a eval.Args) eval.Value {
			return &groupDecorator{r, d.function, d.args.with(r.keywords(name, a)), d.fixed}
		})
	case "partial":
		return method(d, name, func(a eval.Args) eval.Value {
			return &groupDecorator{r, d.function, d.args, d.fixed.with(r.keywords(name, a))}
		})
	case "expand", model.ExpandKwargs:
		return method(d, name, func(a eval.Args) eval.Value { return d.expand(name, a) })
	}
	if strings.HasPrefix(name, "__") {
		return t.Attr(d.function, name)
	}
	return nil
}

func (d *groupDecorator) expand(how string, a eval.Args) eval.Value {
	r, g, args := d.r, d.newGroup(), slices.Clone(d.fixed)
	if how == "expand" {
		g.mapping = r.keywords(how, a)
		for _, arg := range g.mapping {
			args.set(arg.Name, &groupArgument{g, arg.Name})
			g.producers = r.producers(g.producers, arg.Value)
		}
		return d.run(g, eval.Args{Named: args})
	}
	g.kwargs = r.t.Unpack(a, 1, "kwargs")[0]
	g.producers = r.producers(nil, g.kwargs)
	f, ok := d.function.(*eval.Function)
	if !ok {
		r.mistyped(d.function, "what @task_group decorates", "a function")
	}
	for _, p := range f.Params {
		if args.get(p.Name) == nil {
			args.set(p.Name, &groupArgument{g, p.Name})
		}
	}
	return d.run(g, eval.Args{Named: args})
}
