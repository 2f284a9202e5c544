package reader

import (
	"slices"

	"github.com/dagmorph/dagmorph/internal/lang/python/eval"
)

// A node is whatever can stand on either side of >>: a task, an output, a group
// or a label.
type node interface {
	eval.Value
	// ends returns the tasks from which its edges leave, or at which they arrive.
	ends(leaves bool) []*task
	// relate is set_upstream or set_downstream. The label may be nil.
	relate(others []node, upstream bool, by *label)
	// notice tells it that other has made itself its upstream or its downstream.
	notice(other node, upstream bool)
}

// edgeHooks returns the members through which Airflow makes the edges of a task or a group.
func edgeHooks() []string {
	return []string{"set_upstream", "set_downstream", "_set_relatives", "update_relative", "roots", "leaves"}
}

// nodesOf returns what v, one node or a sequence of them, stands for.
func (r *reader) nodesOf(v eval.Value) []node {
	items, several := eval.Sequence(v)
	if !several {
		items = []eval.Value{v}
	}
	r.t.Spend(len(items))
	nodes := make([]node, len(items))
	for i, item := range items {
		n, ok := eval.Native(item).(node)
		if !ok {
			r.mistyped(item, "each end of an edge", "a task or a group")
		}
		if g, ok := n.(*group); ok && g.workflow == nil {
			r.reject("the group is used before TaskGroup.__init__ has run")
		}
		nodes[i] = n
	}
	return nodes
}

// shift carries out >> and <<, and returns nil for any other operator.
func (r *reader) shift(self node, op string, other eval.Value, reflected bool) eval.Value {
	if op != ">>" && op != "<<" {
		return nil
	}
	if _, ok := eval.Native(other).(*workflow); ok {
		return nil
	}
	self.relate(r.nodesOf(other), (op == "<<") != reflected, nil)
	if reflected {
		return self
	}
	return other
}

// edgeMethod returns set_upstream or set_downstream, and nil for any other name.
func (r *reader) edgeMethod(self node, name string) eval.Value {
	if name != "set_upstream" && name != "set_downstream" {
		return nil
	}
	return method(self, name, func(a eval.Args) eval.Value {
		args := r.t.Unpack(a, 1, "task_or_task_list", "edge_modifier")
		by, _ := args[1].(*label)
		self.relate(r.nodesOf(args[0]), name == "set_upstream", by)
		return eval.None
	})
}

// relativesMethod returns get_direct_relatives of a node with the given neighbours.
func (r *reader) relativesMethod(self node, upstream, downstream *[]*task) eval.Value {
	return method(self, "get_direct_relatives", func(a eval.Args) eval.Value {
		if r.flag(r.t.Unpack(a, 0, "upstream")[0], "upstream", false) {
			return r.listOf(*upstream)
		}
		return r.listOf(*downstream)
	})
}

func (t *task) ends(bool) []*task { return []*task{t} }
func (t *task) notice(node, bool) {}

func (t *task) relate(others []node, upstream bool, by *label) {
	for _, other := range others {
		other.notice(t, !upstream)
		for _, end := range other.ends(upstream) {
			if upstream {
				t.r.link(end, t, by)
			} else {
				t.r.link(t, end, by)
			}
		}
	}
}

// link adds an edge. A task that is in no DAG joins that of the other.
func (r *reader) link(from, to *task, by *label) {
	r.t.Act()
	r.t.Spend(8)
	switch {
	case from.id == "" || to.id == "":
		r.reject("a task is used before BaseOperator.__init__ has run")
	case from.workflow == nil && to.workflow == nil:
		r.reject("neither task %q nor task %q is in a DAG", from.id, to.id)
	case from.workflow == nil:
		to.workflow.add(from)
	case to.workflow == nil:
		from.workflow.add(to)
	case from.workflow != to.workflow:
		r.reject("the tasks %q and %q are in different DAGs", from.id, to.id)
	}
	e := edge{from: from, to: to, site: r.edgeSite(from.workflow)}
	if by != nil {
		e.label = by.text
	}
	from.workflow.edges = append(from.workflow.edges, e)
	from.downstream, to.upstream = append(from.downstream, to), append(to.upstream, from)
	from.downstreamIDs.put(r.t, to.id, eval.None)
	to.upstreamIDs.put(r.t, from.id, eval.None)
}

// A label is an EdgeModifier: it joins what stands before it to what follows.
type label struct {
	r                    *reader
	text                 string
	upstream, downstream []node
}

func (r *reader) newLabel(a eval.Args) eval.Value {
	l := &label{r: r}
	if text := r.t.Unpack(a, 0, "label")[0]; text != nil && text != eval.None {
		l.text = r.t.String(text, "the label")
	}
	return l
}

func (*label) Type() string     { return "Label" }
func (*label) Describe() string { return "a Label" }

func (l *label) Binary(_ *eval.Thread, op string, other eval.Value, reflected bool) eval.Value {
	return l.r.shift(l, op, other, reflected)
}

func (l *label) Attr(_ *eval.Thread, name string) eval.Value { return l.r.edgeMethod(l, name) }

// ends is empty, since the label makes the edges itself on noticing a node.
func (l *label) ends(bool) []*task { return nil }

func (l *label) notice(other node, upstream bool) { l.relate([]node{other}, upstream, nil) }

func (l *label) relate(others []node, upstream bool, _ *label) {
	l.r.t.Act()
	if slices.ContainsFunc(others, func(n node) bool { _, ok := n.(*label); return ok }) {
		l.r.reject("a Label cannot follow a Label")
	}
	near, far := &l.downstream, &l.upstream
	if upstream {
		near, far = far, near
	}
	*near = append(*near, others...)
	if len(*far) > 0 {
		l.widen()
	}
	for _, n := range *far {
		n.relate(others, upstream, l)
	}
}

// widen does as Airflow does to a label between groups: it puts each task's
// group in the task's place.
func (l *label) widen() {
	groups := map[*group]bool{}
	for _, n := range slices.Concat(l.upstream, l.downstream) {
		l.r.t.Spend(1)
		g, ok := n.(*group)
		if !ok {
			g = n.ends(false)[0].group
		}
		if g != nil {
			groups[g] = true
		}
	}
	if len(groups) == 1 {
		return
	}
	for _, stream := range [][]node{l.upstream, l.downstream} {
		for i, n := range stream {
			if t, ok := n.(*task); ok && t.group != nil && t.group.parent != nil {
				stream[i] = t.group
			}
		}
	}
}

func (r *reader) chain(a eval.Args) eval.Value {
	r.t.Unpack(eval.Args{Named: a.Named}, 0)
	for i := 1; i < len(a.Pos); i++ {
		_, severalBefore := eval.Sequence(a.Pos[i-1])
		_, severalAfter := eval.Sequence(a.Pos[i])
		before, after := r.nodesOf(a.Pos[i-1]), r.nodesOf(a.Pos[i])
		switch {
		case !severalBefore:
			before[0].relate(after, false, nil)
		case !severalAfter:
			after[0].relate(before, true, nil)
		case len(before) != len(after):
			r.reject("chain cannot pair a list of %d tasks with one of %d", len(before), len(after))
		default:
			for j, n := range before {
				n.relate(after[j:j+1], false, nil)
			}
		}
	}
	return eval.None
}

func (r *reader) chainLinear(a eval.Args) eval.Value {
	r.t.Unpack(eval.Args{Named: a.Named}, 0)
	for i := 1; i < len(a.Pos); i++ {
		r.crossDownstream(eval.Args{Pos: a.Pos[i-1 : i+1]})
	}
	return eval.None
}

func (r *reader) crossDownstream(a eval.Args) eval.Value {
	args := r.t.Unpack(a, 2, "from_tasks", "to_tasks")
	after := r.nodesOf(args[1])
	for _, n := range r.nodesOf(args[0]) {
		n.relate(after, false, nil)
	}
	return eval.None
}
