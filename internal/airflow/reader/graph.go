package reader

import (
	"cmp"
	"slices"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/internal/airflow/model"
	"github.com/dagmorph/dagmorph/internal/lang/python/eval"
)

// A graphBuilder turns the DAGs of a file into graphs.
type graphBuilder struct {
	*exporter
	callables *callables
	surveyor  *surveyor
	inquiry   *inquiry
	rendered  map[rendering]dag.Value
	templates map[template]dag.Value // how each was split, if that gave nothing to report or to load
	mutated   eval.Clock             // when the file last changed an object
}

func newGraphBuilder(ex *exporter) *graphBuilder {
	return &graphBuilder{
		exporter: ex, callables: newCallables(ex.r), surveyor: newSurveyor(ex), inquiry: newInquiry(ex),
		rendered: map[rendering]dag.Value{}, templates: map[template]dag.Value{}, mutated: ex.t.Mutated(),
	}
}

func (b *graphBuilder) graph(w *workflow) *dag.Graph {
	r := b.r
	r.t.MoveTo(w.pos)
	builder := dag.Builder{Header: dag.Header{Name: w.id, Attrs: b.attributes(w.args), Pos: r.position(w.pos)}}
	var hint arguments
	for key, v := range r.t.Mapping(w.defaults, "default_args").All() {
		if name, ok := key.(eval.Str); ok && name != "params" && !isPlacement(string(name)) {
			hint = append(hint, eval.Named{Name: string(name), Value: v})
		}
	}
	if len(hint) > 0 {
		builder.Header.Attrs = builder.Header.Attrs.With("default_args", b.attributes(hint))
	}
	for _, g := range w.groups {
		builder.Header.Groups = append(builder.Header.Groups, b.group(g))
	}
	if r.Like != nil {
		return r.build(&builder, w, b.node)
	}
	return b.surveyor.withUses(w, r.build(&builder, w, b.describedNode))
}

// skeletons returns the graphs of DAGs without the values, which are most of the work.
func (r *reader) skeletons(workflows []*workflow) (graphs []*dag.Graph) {
	node := func(t *task) dag.Node { return dag.Node{ID: t.id, Trigger: t.trigger, Pos: r.position(t.pos)} }
	for _, w := range workflows {
		builder := dag.Builder{Header: dag.Header{Name: w.id, Pos: r.position(w.pos)}}
		graphs = append(graphs, r.build(&builder, w, node))
	}
	return graphs
}

// build adds the tasks and the edges of w to a builder that has its header.
func (r *reader) build(builder *dag.Builder, w *workflow, node func(*task) dag.Node) *dag.Graph {
	builder.Grow(len(w.tasks), len(w.edges))
	for _, t := range w.tasks {
		builder.Add(node(t))
	}
	labels := map[[2]*task]bool{}
	for _, e := range slices.Backward(w.edges) { // the last label of an edge counts
		if pair := [2]*task{e.from, e.to}; e.label != "" && !labels[pair] {
			labels[pair] = true
			builder.AddEdge(dag.Edge{From: e.from.id, To: e.to.id, Label: e.label})
		}
	}
	for _, e := range w.edges {
		builder.Link(dag.Handle(e.from.index), dag.Handle(e.to.index))
	}
	g, err := builder.Build()
	if err != nil {
		r.t.Fail(err)
	}
	return g
}

func (b *graphBuilder) attributes(args arguments) dag.Dict {
	attrs := slices.Grow(dag.Dict(nil), len(args))
	for _, arg := range args {
		attrs = append(attrs, dag.Entry{Key: arg.Name, Value: b.argument(arg)})
	}
	return attrs
}

func (b *graphBuilder) group(g *group) dag.Group {
	b.t.MoveTo(g.pos)
	attrs := b.attributes(g.args)
	if g.mapping != nil {
		attrs = attrs.With(model.GroupArguments, b.attributes(g.mapping))
	} else if g.kwargs != nil {
		attrs = attrs.With(model.ExpandKwargs, b.argument(eval.Named{Name: "kwargs", Value: g.kwargs}))
	}
	return dag.Group{ID: g.id, Parent: g.parent.id, Attrs: attrs}
}

func (b *graphBuilder) node(t *task) dag.Node {
	b.t.MoveTo(t.pos)
	n := dag.Node{ID: t.id, Class: b.lineage(cmp.Or(t.class.narrows, t.class)), Trigger: t.trigger, Role: t.role, Group: t.group.id, Pos: b.r.position(t.pos)}
	b.mayShare = t.passesDataOn()
	defer func() { b.mayShare = false }()
	n.Attrs = make(dag.Dict, 0, len(t.args))
	for _, arg := range t.args {
		if arg.Name != "trigger_rule" {
			b.checkUnchanged(t, arg)
			n.Attrs = append(n.Attrs, dag.Entry{Key: arg.Name, Value: b.templated(t, arg)})
		}
	}
	if t.sub != nil && t.sub.alters {
		given := b.attributes(t.constructorArguments())
		n.Attrs = n.Attrs.With(model.Constructor, b.splitPulls(t, append(dag.Dict{}, given...)))
	}
	return n
}

// describedNode returns the node of a task with what is known of its code, and notes its style.
func (b *graphBuilder) describedNode(t *task) dag.Node {
	n := b.node(t)
	n.Code = b.callables.describe(t)
	if n.Code != nil {
		n.Code.Origin = &Wrapper{inquiry: b.inquiry, dag: t.workflow.id, task: t.id, definitions: t.definitions(), Attrs: n.Attrs}
	}
	b.noteStyle(t)
	return n
}

// noteStyle records how the source presents a task.
func (b *graphBuilder) noteStyle(t *task) {
	style := t.style
	if style.Variable == "" {
		style.Variable = b.variableOf(t.value())
	}
	if style != (model.TaskStyle{}) {
		b.source.Tasks[[2]string{t.workflow.id, t.id}] = style
	}
}

// checkUnchanged warns of a list or a dict that changed after a task received it.
// Nearly all operators keep the very object, so the task has its final content.
func (b *graphBuilder) checkUnchanged(t *task, arg eval.Named) {
	switch arg.Value.(type) {
	case *eval.List, *eval.Dict:
		if b.mutated > t.made && b.lastChange(arg.Value) > t.made {
			b.r.report(t.finding(dag.Warningf(b.r.here(), "argument-changed",
				"the %s given as %s changes after the task is made; the task is read with its final content", arg.Value.Type(), arg.Name).
				WithRemedy("Give each task a copy of its own, and complete it first.")))
		}
	}
}

// lineage returns a class as nodes have it.
func (b *graphBuilder) lineage(c *class) dag.Class {
	if c.lineage != (dag.Class{}) {
		return c.lineage
	}
	if c.heir == nil && c.name == c.Name {
		return c.Class()
	}
	var names []string
	if c.heir != nil {
		for _, own := range c.heir.Lineage() {
			names = append(names, b.symbol(own).String())
		}
		if !c.partly {
			b.source.Templating[names[0]] = model.Templating{Fields: c.Templated, Extensions: c.Extensions}
		}
	}
	if c.name != c.Name {
		names = append(names, c.name)
	}
	names = append(append(names, c.Name), c.Ancestors...)
	c.lineage = dag.NewClass(names[0], names[1:]...)
	return c.lineage
}
