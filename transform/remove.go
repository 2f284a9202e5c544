package transform

import (
	"errors"
	"slices"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/transform/flow"
)

// sweep removes the nodes that no live node needs, in a pass of its own.
func (a *application) sweep(t Template) error {
	if !isSet(t.Live) {
		return nil
	}
	if !t.Values {
		return errors.New("the template " + t.Name + " has Live, and so needs Values")
	}
	g := a.Graph
	var needed []bool // nil if no node is live
	for node := dag.Index(g.Len()) - 1; node >= 0; node-- {
		isNeeded := needed != nil && needed[node]
		if !isNeeded && !t.Live.Matches(g.Node(node)) {
			continue
		}
		if needed == nil {
			needed = make([]bool, g.Len())
		}
		needed[node] = true
		for _, parent := range g.Parents(node) {
			needed[parent] = true
		}
	}
	if !slices.Contains(needed, false) {
		return nil
	}
	const name = "sweep"
	p := newPass(a, t)
	for node := range dag.Index(g.Len()) {
		if needed[node] {
			p.copy(node)
			continue
		}
		p.rewrite(name, []dag.Index{node}, func(rw *Rewriter) error {
			rw.Drop(g.Inputs(node)...)
			return nil
		})
	}
	return a.finish(t, name, p, nil)
}

// bypass takes out no-ops and joins their parents to their children, in a pass of
// its own. The checker decides: a no-op to which it objects stays, with a note.
func (a *application) bypass(name string, ids []string) {
	g := a.Graph
	for len(ids) > 0 {
		cert := flow.Certificate{Blocks: make([]flow.Block, len(ids))}
		gone := make([]bool, g.Len())
		for i, id := range ids {
			node, _ := g.Index(id)
			cert.Blocks[i] = flow.Block{Rule: name, Source: []flow.Member{{Node: node}}}
			gone[node] = true
		}
		done, found := checked(name, g, without(g, gone), cert)
		if len(found) == 0 {
			a.record(done)
			return
		}
		ids = a.noteNeeded(ids, found)
	}
}

// noteNeeded reports the no-ops to which the checker objects, and returns the
// others. If it objects to none in particular, all stay.
func (a *application) noteNeeded(ids []string, found dag.Diagnostics) (others []string) {
	note := func(id, reason string) {
		n, _ := a.Graph.Lookup(id)
		a.Diagnostics = append(a.Diagnostics, dag.Notef(dag.Pos{}, "noop-kept", "a no-op stays in the place of %s: %s", id, reason).At(n))
	}
	reasons := map[string]string{}
	for _, d := range found {
		reasons[d.Node] = d.Message
	}
	for _, id := range ids {
		if reason, ok := reasons[id]; ok {
			note(id, reason)
		} else {
			others = append(others, id)
		}
	}
	if len(others) < len(ids) {
		return others
	}
	for _, id := range ids {
		note(id, found[0].Message)
	}
	return nil
}

// without returns g with edges around the nodes that are gone. Where such a node
// has just one input, the edges that left it take that input's port.
func without(g *dag.Graph, gone []bool) *dag.Graph {
	type upstream struct {
		nodes []dag.Index
		out   string
	}
	b := dag.Builder{Header: g.Header()}
	above := make([]upstream, g.Len()) // by node: what its children follow
	for node, n := range g.Nodes() {
		if !gone[node] {
			above[node].nodes = []dag.Index{node}
			b.Add(n)
			for _, e := range g.Inputs(node) {
				parent, _ := g.Index(e.From)
				if gone[parent] {
					e.Out = above[parent].out
				}
				for _, from := range above[parent].nodes {
					e.From = g.Node(from).ID
					b.AddEdge(e)
				}
			}
			continue
		}
		parents := g.Parents(node)
		if inputs := g.Inputs(node); len(inputs) == 1 {
			above[node] = above[parents[0]]
			if !gone[parents[0]] {
				above[node].out = inputs[0].Out
			}
			continue
		}
		var nodes []dag.Index
		for _, parent := range parents {
			nodes = append(nodes, above[parent].nodes...)
		}
		slices.Sort(nodes)
		above[node].nodes = slices.Compact(nodes)
	}
	target, err := b.Build()
	if err != nil {
		panic(err) // its ids are those of g, and its edges follow paths of g
	}
	return target
}
