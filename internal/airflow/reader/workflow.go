package reader

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/internal/airflow/key"
	"github.com/dagmorph/dagmorph/internal/lang/python/eval"
)

// A workflow is an instance of Airflow's class DAG.
type workflow struct {
	r        *reader
	id       string
	pos      eval.Pos
	site     Site
	args     arguments  // all but the id and default_args
	defaults *eval.Dict // default_args
	root     *group
	tagged   eval.Clock // when it was given its tags

	tasks    []*task
	byID     map[string]*task
	views    taskViews
	record   *record         // task_dict, or nil
	groups   []*group        // all but the root
	groupIDs map[string]bool // of groups
	suffixes map[string]int  // for each stem, the highest n among the ids "stem__n" of tasks
	edges    []edge

	registers bool // a with statement makes Airflow find it
	found     bool
	nested    bool // it is the subdag of a task
}

type edge struct {
	from, to *task
	label    string
	site     *Site
}

// fewTasks is about how many a small DAG has.
const fewTasks = 8

// workflowClass is the class DAG.
type workflowClass struct{ r *reader }

func (workflowClass) Type() string     { return "type" }
func (workflowClass) Describe() string { return "DAG" }

func (workflowClass) Has(v eval.Value) bool { _, ok := v.(*workflow); return ok }

func (c workflowClass) Call(_ *eval.Thread, a eval.Args) eval.Value {
	w := &workflow{r: c.r}
	w.init(a)
	return w
}

func (c workflowClass) New(_ *eval.Thread, self *eval.Instance, _ *eval.Args) eval.Value {
	c.r.refuseOverrides(self.Class, "add_task", "get_task")
	return &workflow{r: c.r}
}

func (w *workflow) init(a eval.Args) {
	r, t := w.r, w.r.t
	t.Act()
	t.Spend(64)
	args := r.keywords("DAG", a, "dag_id", "description", "schedule")
	id := args.take("dag_id")
	if id == nil {
		r.reject("the DAG has no dag_id")
	}
	w.id, w.pos = t.String(id, "the DAG's id"), t.Pos()
	r.checkID(key.DAG, w.id)
	w.registers = r.flag(args.take("auto_register"), "auto_register", true)
	w.defaults = r.merged("default_args", args.take("default_args"))
	w.byID = map[string]*task{}
	w.groupIDs = map[string]bool{}
	w.suffixes = map[string]int{}
	w.tasks = make([]*task, 0, fewTasks)
	w.edges = make([]edge, 0, fewTasks)
	w.root = &group{r: r, workflow: w, members: make([]node, 0, fewTasks)}
	w.site = r.newSite()
	w.site.Keywords = args.names()
	w.args = slices.Grow(w.args, len(args))
	for _, n := range args {
		w.set(n.Name, n.Value)
	}
	if shared := w.defaults.Lookup("params"); shared != nil && shared != eval.None {
		w.args.set("params", r.merged("params", w.args.take("params"), shared))
	}
	r.workflows = append(r.workflows, w)
}

// set sets an argument under its name in Airflow 3.
func (w *workflow) set(name string, v eval.Value) {
	switch name {
	case "schedule_interval", "timetable":
		w.r.era.two, name = true, "schedule"
	case "concurrency":
		name = "max_active_tasks"
	case "tags":
		w.checkTags()
		w.tagged = w.r.t.Now()
	case "params":
		if d, ok := v.(*eval.Dict); ok {
			v = w.r.t.CopyDict(d)
		}
	}
	w.args.set(name, v)
}

// checkID refuses an id that Airflow would.
func (r *reader) checkID(kind key.Kind, id string) {
	if !kind.Accepts(id) {
		r.reject("%.300q cannot be the id of a %s, which has %s", id, kind, kind.Rule())
	}
}

func (*workflow) Type() string       { return "DAG" }
func (w *workflow) Describe() string { return fmt.Sprintf("the DAG %q", w.id) }

func (w *workflow) Text(*eval.Thread) eval.Value { return eval.Str("<DAG: " + w.id + ">") }

func (w *workflow) Enter(t *eval.Thread) eval.Value {
	r := w.r
	w.check()
	t.Act()
	if len(r.openWorkflows) == 0 {
		r.spans = append(r.spans, [2]eval.Clock{t.Now()})
	}
	r.openWorkflows = append(r.openWorkflows, w)
	return w
}

func (w *workflow) Exit(t *eval.Thread) {
	r := w.r
	r.openWorkflows = closed(r, r.openWorkflows, w)
	r.spans[len(r.spans)-1][1] = t.Now()
	w.found = w.found || w.registers
}

// openWorkflow returns the DAG of the innermost with statement, or None.
func (r *reader) openWorkflow() eval.Value {
	if len(r.openWorkflows) == 0 {
		return eval.None
	}
	return r.openWorkflows[len(r.openWorkflows)-1]
}

// check refuses the use of a subclass's instance that has not been set up.
func (w *workflow) check() *workflow {
	if w.root == nil {
		w.r.reject("the DAG is used before DAG.__init__ has run")
	}
	return w
}

// workflowOf returns the DAG that an argument names, or else the open one, or nil.
func (r *reader) workflowOf(v eval.Value) *workflow {
	if v == nil {
		return last(r.openWorkflows)
	}
	w, ok := eval.Native(v).(*workflow)
	if !ok {
		r.mistyped(v, "the argument dag", "a DAG")
	}
	return w.check()
}

// mistyped stops because what is not the wanted kind of thing, or not known to be.
func (r *reader) mistyped(v eval.Value, what, want string) {
	if !eval.IsKnown(v) {
		r.t.Undecided(v, what)
	}
	r.reject("%s must be %s, not %s", what, want, eval.Describe(v))
}

// closed returns a stack of open with statements, less the one on top.
func closed[E any](r *reader, stack []*E, top *E) []*E {
	r.t.Act()
	if last(stack) != top {
		r.t.Unsupported("leaving a context other than the innermost")
	}
	return stack[:len(stack)-1]
}

func last[E any](stack []*E) *E {
	if len(stack) == 0 {
		return nil
	}
	return stack[len(stack)-1]
}

// Binary is Airflow 1's "dag >> task", which puts the task in the DAG.
func (w *workflow) Binary(_ *eval.Thread, op string, other eval.Value, reflected bool) eval.Value {
	task, ok := eval.Native(other).(*task)
	if !ok || op != ">>" && op != "<<" {
		return nil
	}
	w.r.noteRelic(2, op+" between a DAG and a task")
	w.check().add(task)
	if reflected {
		return w
	}
	return other
}

func (w *workflow) Attr(t *eval.Thread, name string) eval.Value {
	if name == "__init__" {
		return method(w, name, func(a eval.Args) eval.Value { w.init(a); return eval.None })
	}
	r := w.check().r
	switch name {
	case "dag_id":
		return eval.Str(w.id)
	case "default_args":
		return w.defaults
	case "params":
		return w.params()
	case "schedule_interval":
		r.noteRelic(3, "a DAG's schedule_interval")
		return w.args.get("schedule")
	case "tags":
		r.noteTagsRead()
		return w.collection(name, func() eval.Value { return t.NewList(nil) })
	case "tasks":
		return t.ListOf(&w.listed().tasks)
	case "roots":
		t.Spend(len(w.tasks))
		return r.listOf(slices.DeleteFunc(slices.Clone(w.tasks), func(t *task) bool { return len(t.upstream) > 0 }))
	case "leaves":
		t.Spend(len(w.tasks))
		return r.listOf(slices.DeleteFunc(slices.Clone(w.tasks), func(t *task) bool { return len(t.downstream) > 0 }))
	case "task_ids":
		return t.ListOf(&w.listed().ids)
	case "task_dict":
		return w.taskDict()
	case "task_group":
		return w.root
	case "task":
		return &taskDecorator{r: r, name: "task", args: arguments{{Name: "dag", Value: w}}}
	case "get_task", "has_task", "add_task", "add_tasks", "set_dependency", "param":
		return method(w, name, func(a eval.Args) eval.Value { return w.call(name, a) })
	}
	return cmp.Or(managerMethod(w, name), w.args.get(name))
}

func (w *workflow) call(name string, a eval.Args) eval.Value {
	r, t := w.r, w.r.t
	lookup := func(v eval.Value) *task {
		id := t.String(v, "the task's id")
		if w.byID[id] == nil {
			t.RaiseClass(t.ExceptionClass("Exception", "AirflowException", "TaskNotFound"), "task %s is not in the DAG", id)
		}
		return w.byID[id]
	}
	switch name {
	case "get_task":
		return lookup(t.Unpack(a, 1, "task_id")[0]).value()
	case "has_task":
		return eval.Bool(w.byID[t.String(t.Unpack(a, 1, "task_id")[0], "the task's id")] != nil)
	case "add_task":
		w.add(r.taskOf(t.Unpack(a, 1, "task")[0]))
	case "add_tasks":
		for _, v := range t.Items(t.Unpack(a, 1, "tasks")[0]) {
			w.add(r.taskOf(v))
		}
	case "set_dependency":
		ids := t.Unpack(a, 2, "upstream_task_id", "downstream_task_id")
		r.link(lookup(ids[0]), lookup(ids[1]), nil)
	case "param":
		args := t.Unpack(a, 1, "name", "default")
		return w.param(t.String(args[0], "the parameter's name"), args[1])
	}
	return eval.None
}

func (w *workflow) SetAttr(t *eval.Thread, name string, v eval.Value) {
	t.Act()
	if name == "_dag_id" || name == "concurrency" {
		w.r.noteRelic(3, "a DAG's "+name)
	}
	switch {
	case name == "default_args":
		w.defaults = t.Mapping(v, "default_args")
	case name == "dag_id" || name == "_dag_id":
		w.id = t.String(v, "the DAG's id")
	case isWorkflowArgument(name) && w.root != nil:
		w.set(name, v)
	case name == "schedule" || name == "schedule_interval" || name == "timetable" || name == "start_date" || name == "task_dict":
		t.Unsupported("setting %s after the DAG is made", name)
	}
}

// isWorkflowArgument reports whether setting an attribute of a DAG is the same
// as giving the argument of that name.
func isWorkflowArgument(name string) bool {
	const names = " access_control catchup concurrency dag_display_name dagrun_timeout default_view description doc_md end_date" +
		" is_paused_upon_creation jinja_environment_kwargs max_active_runs max_active_tasks max_consecutive_failed_dag_runs" +
		" on_failure_callback on_success_callback orientation owner_links params render_template_as_native_obj sla_miss_callback" +
		" tags template_searchpath template_undefined user_defined_filters user_defined_macros "
	return strings.Contains(names, " "+name+" ")
}

func (w *workflow) params() eval.Value {
	return w.collection("params", func() eval.Value { return w.r.t.NewDict() })
}

// collection returns an argument for which the DAG has an empty collection if it is not given.
func (w *workflow) collection(name string, empty func() eval.Value) eval.Value {
	if v := w.args.get(name); v == nil || v == eval.None {
		w.set(name, empty())
	}
	return w.args.get(name)
}

// A parameter is the value that a run gives to one of a DAG's params.
type parameter struct{ name string }

func (*parameter) Type() string       { return "DagParam" }
func (p *parameter) Describe() string { return fmt.Sprintf("the DAG's parameter %q", p.name) }

// param declares a parameter. Its default may be nil.
func (w *workflow) param(name string, otherwise eval.Value) *parameter {
	if t := w.r.t; otherwise != nil {
		t.Put(t.Mapping(w.params(), "params"), eval.Str(name), otherwise)
	}
	return &parameter{name}
}

// add puts a task in the DAG.
func (w *workflow) add(t *task) {
	r := w.r
	switch other := w.byID[t.id]; {
	case other == t:
		return
	case t.workflow != nil:
		r.reject("task %q is already in %s", t.id, t.workflow.Describe())
	case other != nil:
		d := r.usedTwice("task", t.id, other.pos, t.pos)
		d.Node = t.id
		r.t.Fail(d)
	case w.groupIDs[t.id]:
		r.reject("%q is the id of both a task and a group", t.id)
	}
	r.t.Act()
	t.workflow, t.index, w.byID[t.id], w.tasks = w, len(w.tasks), t, append(w.tasks, t)
	if stem, n := cutSuffix(t.id); n > 0 {
		w.suffixes[stem] = max(w.suffixes[stem], n)
	}
	w.record.put(r.t, t.id, t.value())
	if t.group != nil {
		return
	}
	if open := last(r.openGroups); open != nil && open.workflow == w {
		r.t.Unsupported("adding an older task to a DAG within a group") // Airflow files it under two ids
	}
	t.group = w.root
	w.root.add(t)
}

// usedTwice returns the error for two tasks, or two DAGs, that have one id.
func (r *reader) usedTwice(kind, id string, first, second eval.Pos) dag.Diagnostic {
	d := dag.Errorf(r.position(second), "duplicate-id", "the %s id %q is used twice", kind, id)
	if first == second {
		d.Message += ", since this call runs twice with it"
		return d.WithRemedy("Make the id differ in each round of the loop, or each call of the function, that runs this.")
	}
	d.Message += ", first at " + r.position(first).String()
	return d.WithRemedy("Give one of the two another id.")
}

func (w *workflow) isIn(v *eval.Var) bool { return eval.Native(v.Value) == eval.Value(w) }

// discover returns the DAGs that Airflow finds in the file, in order and by id.
func (r *reader) discover() (found []*workflow, ids map[string]*workflow) {
	for _, v := range r.main.Variables() {
		if w, ok := eval.Native(v.Value).(*workflow); ok {
			w.found = true
		}
	}
	ids = map[string]*workflow{}
	for _, w := range r.workflows {
		switch {
		case !w.found && !w.nested && w.pos.Module != r.main && slices.ContainsFunc(w.pos.Module.Variables(), w.isIn):
			// It belongs to the DAG file that this one imports.
		case !w.found && !w.nested:
			r.report(dag.Warningf(r.position(w.pos), "dag-not-found", "Airflow does not find %s, so it is left out", w.Describe()).
				WithRemedy("If it is meant to run, assign it to a top-level variable or use it in a with statement."))
		case ids[w.id] != nil:
			r.t.Fail(r.usedTwice("DAG", w.id, ids[w.id].pos, w.pos))
		default:
			ids[w.id] = w
			found = append(found, w)
		}
	}
	for _, t := range r.tasks {
		if t.workflow == nil {
			r.report(dag.Warningf(r.position(t.pos), "task-without-dag", "task %q is in no DAG, so it is left out", t.id).
				WithRemedy("If it is meant to run, give it dag=, or make it within the DAG's with statement."))
		}
	}
	return found, ids
}
