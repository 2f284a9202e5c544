package writer

import (
	"strings"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/internal/airflow/catalog"
	"github.com/dagmorph/dagmorph/internal/airflow/key"
	"github.com/dagmorph/dagmorph/internal/airflow/model"
)

const emptyOperator = "airflow.providers.standard.operators.empty.EmptyOperator"

// A plan is a DAG as it will be written.
type plan struct {
	subject
	args     dag.Dict // of DAG(...), with default_args
	defaults dag.Dict
	tasks    []task // by the graph's indexes

	groups  map[string]*group // those that hold tasks; "" is the DAG itself
	mapping *group            // the mapped group that is being written
}

// A task is a node with the arguments that it will be given.
type task struct {
	dag.Node
	operator  *operator
	original  *dag.Node   // the task of the source that has its id and its class
	producers []dag.Index // the tasks whose XComArgs it takes
	computed  []string    // the arguments that a rewrite has changed, although the user's __init__ computes them
	function  *definition // its callable, if that has the decorator above it

	label             dag.Value // what to give as task_id, unless that is plain text
	variable, comment string
	fetched           bool // the variable comes from get_task
	read              bool // another task takes its XComArg
}

// isOutput reports whether the task's variable holds its XComArg, not its operator.
func (t *task) isOutput() bool { return t.operator.decorator != "" && !t.fetched }

// owns reports whether the user wrote this argument of the task.
func (t *task) owns(arg dag.Entry) bool {
	return t.original != nil && dag.Equal(t.original.Attrs.Get(arg.Key), arg.Value)
}

// hadEdge reports whether the source file has an edge between two of its tasks.
func (p *plan) hadEdge(from, to string) bool {
	u, fromOK := p.original.Index(from)
	v, toOK := p.original.Index(to)
	return fromOK && toOK && p.original.HasEdge(u, v)
}

func (p *plan) lookup(id string) *task {
	if p != nil {
		if i, ok := p.graph.Index(id); ok {
			return &p.tasks[i]
		}
	}
	return nil
}

// An operator is what is known of a class of tasks.
type operator struct {
	name      string
	decorator string            // such as "task.bash", if that is how to make its tasks
	base      *catalog.Operator // the nearest class that the catalogue has
	known     bool              // the class is base itself
	model.Templating
	complete bool // Templating is that of the class itself
	required []string
}

// takesDefault reports whether default_args can supply an argument.
func (op *operator) takesDefault(name string) bool {
	arg, _ := op.base.Arg(name)
	return arg.FromDefaults
}

func (w *writer) operatorOf(class dag.Class) *operator {
	if op := w.operators[class]; op != nil {
		return op
	}
	op := &operator{}
	op.name, op.base = catalog.Resolve(class.Name())
	if op.name == dag.NoopClass {
		op.name, op.base = catalog.Resolve(emptyOperator)
	}
	op.known = op.base != nil
	if op.known {
		op.decorator = op.base.Decorator
	} else if base, ok := catalog.Of(class); ok {
		op.base = new(base)
	} else {
		_, op.base = catalog.Resolve(catalog.BaseOperator)
	}
	op.Templating, op.complete = w.source.Templating[op.name]
	if !op.complete {
		op.Templating, op.complete = model.Templating{Fields: op.base.Templated, Extensions: op.base.Extensions}, op.known
	}
	for arg := range op.base.Args() {
		if arg.IsNeeded() {
			op.required = append(op.required, arg.Name)
		}
	}
	w.operators[class] = op
	return op
}

func (w *writer) planAll(graphs []*dag.Graph) []*plan {
	var plans []*plan
	for _, s := range w.subjects(graphs) {
		p := &plan{subject: s}
		p.graph = s.withImpliedEdges()
		h := p.graph.Header()
		w.dag = p
		w.node = ""
		w.pos = h.Pos
		if w.plans[h.Name] != nil {
			w.report(dag.Errorf(h.Pos, "invalid-id", "two DAGs have the id %q", h.Name).WithRemedy("Give each its own id."))
		}
		w.checkID(key.DAG, h.Name)
		w.planTasks(p)
		if w.ctx.Err() != nil {
			return nil
		}
		w.node, w.pos = "", h.Pos
		if w.editor != nil {
			w.editor.keepDefaults(p)
		} else {
			w.planDefaults(p)
		}
		w.planHeader(p)
		w.planGroups(p)
		plans = append(plans, p)
		w.plans[h.Name] = p
	}
	return plans
}

func (w *writer) planTasks(p *plan) {
	p.tasks = make([]task, p.graph.Len())
	for i, n := range p.graph.Nodes() {
		if w.cancelled(int(i)) {
			return
		}
		t := &p.tasks[i]
		t.Node, t.operator = n, w.operatorOf(n.Class)
		if n.Attrs.Get(model.Origin) != nil {
			t.Attrs = n.Attrs.Without(model.Origin)
		}
		w.focus(t)
		if p.original != nil {
			if original, ok := p.original.Lookup(n.ID); ok && original.Class == n.Class {
				t.original = new(original)
			}
		}
		w.editConstructor(t)
		w.checkTask(t)
		w.adaptTask(i, t)
	}
}

// focus makes t the subject of the findings that follow.
func (w *writer) focus(t *task) {
	w.node, w.pos = t.ID, t.Pos
	if t.Pos == (dag.Pos{}) {
		w.pos = w.dag.graph.Header().Pos
	}
}

// checkID reports an id that Airflow refuses.
func (w *writer) checkID(kind key.Kind, id string) {
	if !kind.Accepts(id) {
		w.report(dag.Errorf(w.pos, "invalid-id", "Airflow does not accept %q as the id of a %s", id, kind).
			WithRemedy("Use %s", kind.Rule()))
	}
}

// checkTask reports what would keep Airflow from making the task.
func (w *writer) checkTask(t *task) {
	w.checkID(key.Task, t.ID)
	op := t.operator
	if op.name == "" || strings.HasPrefix(op.name, "dagmorph.") {
		w.report(dag.Errorf(w.pos, "not-an-operator", "the class %q of task %q is not an Airflow operator", op.name, t.ID).
			WithRemedy("Apply a template that turns it into one."))
	}
	if w.major == 2 && t.Trigger == dag.AllDoneMinOneSuccess {
		w.report(dag.Errorf(w.pos, "not-in-airflow", "Airflow 2 has no trigger rule %s", t.Trigger).WithRemedy("Use --airflow 3, or another rule."))
	}
	for ref := range t.Refs() {
		if _, ok := w.dag.graph.Index(ref.Node); !ok {
			w.unwritable("task %q takes the output of %q, which is not in the DAG", t.ID, ref.Node)
		}
	}
	if !op.known {
		return
	}
	// The user's own arguments are left to the providers that the user has.
	for _, arg := range t.Attrs {
		isNew := t.original == nil || t.original.Attrs.Get(arg.Key) == nil
		if isNew && op.decorator == "" && arg.Key != model.ExpandKwargs && !op.base.Takes(arg.Key) {
			w.report(dag.Errorf(w.pos, "wrong-argument", "%s has no argument %s", t.Class.ShortName(), arg.Key).
				WithRemedy("Change the rule or the setting that gives it to task %q.", t.ID))
		}
	}
	for _, name := range op.required {
		if t.original == nil && t.Attrs.Get(name) == nil && t.Attrs.Get(model.ExpandKwargs) == nil {
			w.report(dag.Errorf(w.pos, "wrong-argument", "%s needs the argument %s", t.Class.ShortName(), name).
				WithRemedy("Change the rule or the setting that makes task %q.", t.ID))
		}
	}
}
