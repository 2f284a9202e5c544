package writer

import (
	"slices"
	"strings"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/internal/airflow/key"
	"github.com/dagmorph/dagmorph/internal/airflow/model"
)

// maxGroupDepth leaves a margin under Python's limit of 20 nested blocks.
const maxGroupDepth = 18

// A group is a TaskGroup, or the DAG as the holder of all.
type group struct {
	dag.Group
	parent   *group
	depth    int
	members  []member // in the order in which they first appear
	prefixes bool     // Airflow puts its id before those of its members
	mapped   *group   // the mapped group that it is, or lies in

	variable string
	opened   bool
	params   []string // of a mapped group's function
}

// A member is a group or, if that is nil, a task.
type member struct {
	group *group
	task  dag.Index
}

func (g *group) descendants(yield func(*group) bool) {
	for _, m := range g.members {
		if m.group != nil && yield(m.group) {
			m.group.descendants(yield)
		}
	}
}

// tasks calls visit for each task within g, group by group.
func (g *group) tasks(visit func(dag.Index)) {
	for _, m := range g.members {
		if m.group != nil {
			m.group.tasks(visit)
		} else {
			visit(m.task)
		}
	}
}

// label returns the id to give a member, so that Airflow makes the full one of it.
func (g *group) label(id string) string {
	if g.prefixes {
		return id[len(g.ID)+1:]
	}
	return id
}

func (g *group) add(m member, id string) {
	g.members = append(g.members, m)
	g.prefixes = g.prefixes && strings.HasPrefix(id, g.ID+".") && len(id) > len(g.ID)+1
}

func (w *writer) planGroups(p *plan) {
	listed := map[string]dag.Group{}
	for _, g := range p.graph.Header().Groups {
		listed[g.ID] = g
	}
	p.groups = map[string]*group{"": {}}
	var find func(id string, depth int) *group
	find = func(id string, depth int) *group {
		if g := p.groups[id]; g != nil {
			return g
		}
		g := &group{Group: listed[id], parent: p.groups[""]}
		if depth <= maxGroupDepth {
			g.parent = find(g.Parent, depth+1)
		}
		g.ID = id
		g.depth = g.parent.depth + 1
		g.mapped = g.parent.mapped
		g.prefixes = !dag.Equal(g.Attrs.Get("prefix_group_id"), dag.Bool(false))
		if model.IsMappedGroup(g.Group) {
			g.mapped = g
		}
		p.groups[id] = g
		g.parent.add(member{group: g}, id)
		return g
	}
	for i := range p.tasks {
		find(p.tasks[i].Group, 0).add(member{task: dag.Index(i)}, p.tasks[i].ID)
	}
	for g := range p.groups[""].descendants {
		w.checkID(key.Group, g.parent.label(g.ID))
		if g.depth == maxGroupDepth+1 {
			w.unwritable("the group %q lies within more than %d others, which Python cannot nest", g.ID, maxGroupDepth)
		}
		if p.lookup(g.ID) != nil {
			w.report(dag.Errorf(w.pos, "invalid-id", "a task and a group both have the id %q", g.ID).WithRemedy("Rename one of them."))
		}
	}
}

// order returns the tasks group by group, except that a task must follow those
// whose XComArgs it takes. A mapped group is a function, so it stays in one piece.
func (p *plan) order() []dag.Index {
	var (
		order   = make([]dag.Index, 0, len(p.tasks))
		seen    = make([]bool, len(p.tasks))
		entered = map[*group]bool{}
		visit   func(dag.Index)
	)
	visit = func(i dag.Index) {
		if g := p.groups[p.tasks[i].Group].mapped; g != nil && !entered[g] {
			entered[g] = true
			for v := range dag.Walk(g.Attrs) {
				if ref, ok := v.(dag.Ref); ok {
					if producer, ok := p.graph.Index(ref.Node); ok {
						visit(producer)
					}
				}
			}
			g.tasks(func(i dag.Index) {
				for _, producer := range p.tasks[i].producers {
					if p.groups[p.tasks[producer].Group].mapped != g {
						visit(producer)
					}
				}
			})
			g.tasks(visit)
		}
		if !seen[i] {
			seen[i] = true
			for _, producer := range p.tasks[i].producers {
				visit(producer)
			}
			order = append(order, i)
		}
	}
	p.groups[""].tasks(visit)
	return order
}

// A block is the body of a group that is being written.
type block struct {
	group *group
	head  *statement
	tasks map[*task]*statement // within a mapped group
}

// dagStatement writes a DAG, which may be one of several in the file.
func (w *writer) dagStatement(p *plan, several bool) *statement {
	w.dag, w.node, w.pos = p, "", p.graph.Header().Pos
	defer w.nameVariables(p, several)()

	args := append(dag.Dict{{Key: "dag_id", Value: dag.String(p.graph.Header().Name)}}, p.args...)
	head := call(w.airflow("airflow.sdk.DAG"), keywords(args, w.headerArgument)...)
	top := &statement{with: []*code{sequence(head, atom(" as "+p.variable))}}

	open := []*block{{group: p.groups[""], head: top}}
	for n, i := range p.order() {
		if w.cancelled(n) {
			return top
		}
		t := &p.tasks[i]
		w.focus(t)
		open = w.enter(open, p.groups[t.Group])
		s, inner := w.taskStatements(t), open[len(open)-1].head
		inner.body = append(inner.body, s...)
		if p.mapping != nil {
			open[p.mapping.depth].tasks[t] = s[0]
		}
	}
	w.enter(open, p.groups[""])
	top.body = append(top.body, w.edgeStatements(p)...)
	return top
}

func (w *writer) headerArgument(arg dag.Entry) (name string, value *code) {
	doc, _ := arg.Value.(dag.String)
	if arg.Key == "doc_md" && doc != "" && !strings.Contains(string(doc), `\`) && strings.HasSuffix(w.preamble(), `"""`+string(doc)+`"""`) {
		return arg.Key, atom("__doc__")
	}
	own := w.dag.original != nil && dag.Equal(w.dag.original.Header().Attrs.Get(arg.Key), arg.Value)
	return arg.Key, w.argument(arg.Value, place{argument: arg.Key, own: own})
}

// enter closes and opens blocks until that of g is the innermost.
func (w *writer) enter(open []*block, g *group) []*block {
	if g.depth < len(open) && open[g.depth].group == g {
		for len(open) > g.depth+1 {
			inner, outer := open[len(open)-1], open[len(open)-2]
			open = open[:len(open)-1]
			if inner.group.mapped == inner.group {
				outer.head.body = append(outer.head.body, w.finishMapped(inner)...)
			}
		}
		return open
	}
	open = w.enter(open, g.parent)
	b := &block{group: g, head: &statement{}}
	switch {
	case g.mapped == g:
		if g.opened || w.dag.mapping != nil {
			w.unwritable("the mapped group %q cannot be written as one function", g.ID)
		}
		b.head.code = sequence(atom("@"), call(w.airflow("airflow.sdk.task_group"), w.groupArguments(g)...))
		b.tasks, w.dag.mapping = map[*task]*statement{}, g
		mapped, _ := g.Attrs.Get(model.GroupArguments).(dag.Dict)
		for _, e := range mapped {
			g.params = append(g.params, e.Key)
		}
	case g.opened:
		b.head.with = []*code{atom(g.variable)}
	default:
		b.head.with = []*code{call(w.airflow("airflow.sdk.TaskGroup"), w.groupArguments(g)...)}
		if g.mapped == nil {
			b.head.with[0] = sequence(b.head.with[0], atom(" as "+g.variable))
		}
	}
	g.opened = true
	outer := open[len(open)-1].head
	outer.body = append(outer.body, b.head)
	return append(open, b)
}

func (w *writer) groupArguments(g *group) []*code {
	args := dag.Dict{{Key: "group_id", Value: dag.String(g.parent.label(g.ID))}}
	if !g.prefixes {
		args = args.With("prefix_group_id", dag.Bool(false))
	}
	// The tasks hold what they took from the group's default_args.
	rest := g.Attrs.Without("prefix_group_id", "default_args", "add_suffix_on_collision", model.GroupArguments, model.ExpandKwargs)
	args = append(args, w.adaptArguments("airflow.sdk.TaskGroup", rest)...)
	return keywords(args, func(e dag.Entry) (string, *code) { return e.Key, w.value(e.Value, place{argument: e.Key}) })
}

// groupArgument returns the name of a parameter of the mapped group that is
// being written, or "".
func (w *writer) groupArgument(e dag.Expr) string {
	id, _ := e.Holes[0].(dag.String)
	name, _ := e.Holes[1].(dag.String)
	if w.dag == nil || w.dag.mapping == nil || w.dag.mapping.ID != string(id) {
		return ""
	}
	if g := w.dag.mapping; !slices.Contains(g.params, string(name)) {
		g.params = append(g.params, string(name))
	}
	return string(name)
}

// finishMapped completes the function of a mapped group, and returns the
// statements that expand it and fetch its tasks, whose variables were local.
func (w *writer) finishMapped(b *block) []*statement {
	g, at := b.group, place{argument: "expand", late: true, own: true}
	w.dag.mapping = nil
	b.head.define = "def " + g.variable + "(" + strings.Join(g.params, ", ") + ")"

	mapped, _ := g.Attrs.Get(model.GroupArguments).(dag.Dict)
	expand := call(g.variable+".expand", keywords(mapped, func(e dag.Entry) (string, *code) { return e.Key, w.value(e.Value, at) })...)
	if kwargs := g.Attrs.Get(model.ExpandKwargs); kwargs != nil {
		expand = call(g.variable+".expand_kwargs", w.value(kwargs, at))
	}
	after := []*statement{{code: expand}}
	g.tasks(func(i dag.Index) {
		t := &w.dag.tasks[i]
		if s := b.tasks[t]; s != nil && !t.read {
			s.code = s.code.assigned() // a local variable that nothing reads
		}
		t.fetched = true
		after = append(after, &statement{code: assignment(t.variable, call(w.dag.variable+".get_task", text(t.ID)))})
	})
	return after
}
