package flow

import (
	"slices"

	"github.com/dagmorph/dagmorph/dag"
)

// checkEdges ticks off each target edge that a source edge or a dependency
// accounts for, and objects to those that are missing or left over.
func (c *checker) checkEdges() {
	t := &c.target
	first := make([]int, t.Len()+1) // the edges into i are first[i] to first[i+1]
	for i := range dag.Index(t.Len()) {
		first[i+1] = first[i] + len(t.Parents(i))
	}
	ticked := make([]bool, first[t.Len()])
	tick := func(from, to dag.Index) {
		if at, ok := slices.BinarySearch(t.Parents(to), from); ok {
			ticked[first[to]+at] = true
		} else {
			c.violateEdge(from, to, "is missing")
		}
	}
	c.eachImage(func(_, _, from, to dag.Index) { tick(from, to) })
	for _, d := range c.Added {
		tick(d.From, d.To)
		c.checkDependency(d.From, d.To)
	}
	for to := range dag.Index(t.Len()) {
		for at, from := range t.Parents(to) {
			switch {
			case ticked[first[to]+at]:
			case !t.together(from, to):
				c.violateEdge(from, to, "is new, and not declared")
			case c.background[from]:
				c.checkDependency(from, to)
			}
		}
	}
	if !c.source.Plain() || !t.Plain() {
		c.checkPorts()
	}
}

// eachImage visits the target edges from -> to that each source edge u -> v
// between blocks calls for.
func (c *checker) eachImage(visit func(u, v, from, to dag.Index)) {
	for v := range dag.Index(c.source.Len()) {
		for _, u := range c.source.Parents(v) {
			if c.source.together(u, v) {
				continue
			}
			for _, from := range c.out(u) {
				for _, to := range c.in(v) {
					visit(u, v, from, to)
				}
			}
		}
	}
}

// checkPorts compares the ports, slots and labels of edges with their images'.
func (c *checker) checkPorts() {
	type pair [2]dag.Index
	bare := func(g *dag.Graph, from, to dag.Index) (edges []dag.Edge) {
		for e := range g.EdgesBetween(from, to) {
			e.From, e.To = "", ""
			if e != (dag.Edge{}) {
				edges = append(edges, e)
			}
		}
		return edges
	}
	want := map[pair][]dag.Edge{}
	c.eachImage(func(u, v, from, to dag.Index) {
		if edges := bare(c.source.Graph, u, v); edges != nil {
			want[pair{from, to}] = append(want[pair{from, to}], edges...)
		}
	})
	declared := map[pair]bool{}
	for _, d := range c.Added {
		declared[pair{d.From, d.To}] = true
	}
	c.eachImage(func(_, _, from, to dag.Index) {
		want, got := want[pair{from, to}], bare(c.target.Graph, from, to)
		if !subset(want, got) || !declared[pair{from, to}] && !subset(got, want) {
			c.violateEdge(from, to, "has other ports, slots or labels than in the source")
		}
	})
}

func subset(some, all []dag.Edge) bool {
	return !slices.ContainsFunc(some, func(e dag.Edge) bool { return !slices.Contains(all, e) })
}

func (c *checker) violateEdge(from, to dag.Index, problem string) {
	t := &c.target
	c.violate(Edges, t.Node(to), []blockID{t.block[to], t.block[from]}, "the edge %s -> %s %s", t.id(from), t.id(to), problem)
}

// checkDependency requires that an edge which the source lacks can only hold its
// end back, and never start it.
func (c *checker) checkDependency(from, to dag.Index) {
	t := &c.target
	if c.background[to] {
		return
	}
	switch t.rule[to] {
	case dag.AllSuccess, dag.AllDone, dag.AllDoneSetupSuccess, dag.NoneFailed, dag.NoneSkipped:
	default:
		c.violate(TriggerRules, t.Node(to), []blockID{t.block[to], t.block[from]},
			"%s has the rule %s, so its new parent %s changes when it runs", t.id(to), t.rule[to], t.id(from))
	}
}
